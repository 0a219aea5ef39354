#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/help.h"
#include "cli/options.h"

#define COMMAND(name) extern const tl_command tl_command_##name;
#include "cli/commands.def"
#undef COMMAND

#define COMMAND(name) &tl_command_##name,
static const tl_command *const commands[] = {
#include "cli/commands.def"
    NULL};
#undef COMMAND

const tl_command *const *tl_command_list(size_t *count)
{
    for (*count = 0; commands[*count] != NULL; ++*count) {
    }
    return commands;
}

tl_status tl_command_find(const char *name, const tl_command **command, tl_error *error)
{
    const char *names[sizeof commands / sizeof(const tl_command *)] = {0};
    size_t count = 0;
    for (size_t i = 0; commands[i] != NULL; i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            *command = commands[i];
            return TL_OK;
        }
        if (commands[i]->summary != NULL) {
            names[count++] = commands[i]->name;
        }
    }
    const char *nearest = tl_text_nearest(name, names, count);
    const char *extension = strrchr(name, '.');
    if (extension != NULL) {
        const bool recording = strcmp(extension, ".h5") == 0 || strcmp(extension, ".partial") == 0;
        tl_fail(error, TL_BAD_INPUT, "unknown command \"%s\"; did you mean \"talus %s %s\"?", name,
                recording ? "info" : "run", name);
    } else if (nearest != NULL) {
        tl_fail(error, TL_BAD_INPUT, "unknown command \"%s\"; did you mean \"%s\"?", name, nearest);
    } else {
        tl_fail(error, TL_BAD_INPUT, "unknown command \"%s\"; see \"talus --help\"", name);
    }
    return TL_BAD_INPUT;
}

static tl_status check_operands(const tl_command *command, tl_words operands, tl_error *error)
{
    if (operands.count < command->least_operands) {
        return tl_fail(error, TL_BAD_INPUT, "too few arguments; usage: talus %s %s", command->name,
                       command->usage);
    }
    if (operands.count > command->most_operands) {
        return tl_fail(error, TL_BAD_INPUT, "unexpected argument \"%s\"; usage: talus %s %s",
                       operands.items[command->most_operands], command->name, command->usage);
    }
    return TL_OK;
}

tl_status tl_command_execute(const tl_command *command, tl_words words, tl_error *error)
{
    if (tl_words_have_option(words, "--help") || tl_words_have_option(words, "-h")) {
        tl_help_command(command);
        return TL_OK;
    }
    tl_arena arena = {0};
    void *settings = tl_arena_allocate(&arena, 1, command->settings_size);
    if (command->defaults != NULL) {
        memcpy(settings, command->defaults, command->settings_size);
    }
    tl_words operands = {0};
    tl_status status = tl_options_parse(command, words, &arena, settings, &operands, error);
    if (status == TL_OK) {
        status = check_operands(command, operands, error);
    }
    if (status == TL_OK) {
        status = command->run(settings, operands, error);
    }
    tl_arena_free(&arena);
    return status;
}
