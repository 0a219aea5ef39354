#include "cli/help.h"

#include <string.h>

#include "base/buffer.h"
#include "cli/console.h"

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 26
};

/* Prints `length` bytes as a paragraph, the cursor being `indent` columns in. */
static void print_wrapped(const char *text, size_t length, int indent)
{
    int column = indent;
    for (const char *end = text + length; text < end; text += strspn(text, " ")) {
        const int word = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + word > LINE_WIDTH) {
            tl_console_print("\n%*s", indent, "");
            column = indent;
        }
        tl_console_print("%s%.*s", column > indent ? " " : "", word, text);
        column += word + (column > indent);
        text += word;
    }
    tl_console_print("\n");
}

static const char *after_line(const char *text)
{
    const char *end = text + strcspn(text, "\n");
    return *end == '\n' ? end + 1 : end;
}

static void print_option(const tl_option *option)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, option->letter != 0 ? "  -%c, " : "      ", option->letter);
    tl_buffer_print(&text, "--%s", option->name);
    if (option->value != NULL) {
        tl_buffer_print(&text, " %s", option->value);
    }
    if (text.length + 2 > HELP_COLUMN) {
        tl_console_print("%s\n", text.bytes);
        tl_buffer_truncate(&text, 0);
    }
    tl_console_print("%-*s", HELP_COLUMN, text.bytes);
    tl_buffer_truncate(&text, 0);
    tl_buffer_append_text(&text, option->help);
    for (size_t i = 0; option->type == TL_OPTION_CHOICE && option->choices[i] != NULL; i++) {
        tl_buffer_print(&text, "%s %s", i == 0 ? ":" : ",", option->choices[i]);
    }
    print_wrapped(text.bytes, strcspn(text.bytes, "\n"), HELP_COLUMN);
    tl_buffer_free(&text);
}

void tl_help_command(const tl_command *command)
{
    static const tl_option help = {"help", 'h', .help = "Print this help"};
    tl_console_print("Usage: talus %s %s\n", command->name, command->usage);
    for (const char *text = command->description; text != NULL && *text != '\0';
         text = after_line(text)) {
        if (*text != '\n') {
            tl_console_print("\n");
            print_wrapped(text, strcspn(text, "\n"), 0);
        }
    }
    tl_console_print("\nOptions:\n");
    for (size_t i = 0; i < command->option_count; i++) {
        print_option(&command->options[i]);
    }
    print_option(&help);
    if (command->examples != NULL) {
        tl_console_print("\nExamples:\n");
        for (const char *line = command->examples; *line != '\0'; line = after_line(line)) {
            tl_console_print("  %.*s\n", (int)strcspn(line, "\n"), line);
        }
    }
    tl_console_print("\nThe manual: man talus-%s\n", command->name);
}

void tl_help_overview(void)
{
    tl_console_print("Usage: talus COMMAND [OPTION]... [ARGUMENT]...\n\n"
                     "A batch physics simulator: a YAML scene in, compressed HDF5 out, with the\n"
                     "same bits on every machine.\n\nCommands:\n");
    size_t count = 0;
    const tl_command *const *commands = tl_command_list(&count);
    for (size_t i = 0; i < count; i++) {
        if (commands[i]->summary != NULL) {
            tl_console_print("  %-9s %s\n", commands[i]->name, commands[i]->summary);
        }
    }
    tl_console_print("\nOptions:\n"
                     "  -h, --help     Print this help; after a command, that command's\n"
                     "      --version  Print the version and the instruction set in use\n"
                     "\nExamples:\n"
                     "  talus example dam-break\n"
                     "  talus run dam-break.yaml\n"
                     "  talus render dam-break.h5 -o dam-break.gif\n"
                     "\nThe manual: man talus-tutorial, man talus, man talus-scene\n");
}
