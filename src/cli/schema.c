/* talus schema: the keys of scenes, for editors and other programs. */
#include "cli/command.h"
#include "cli/console.h"
#include "scene/describe.h"

typedef struct schema_settings {
    bool roff;
} schema_settings;

static const tl_option options[] = {
    {"roff", 0, TL_OPTION_FLAG, offsetof(schema_settings, roff),
     .help = "Print the key reference of talus-scene(5) in its place, as man page source"},
};

static tl_status run(const void *given, tl_words operands, tl_error *error)
{
    (void)operands;
    (void)error;
    const schema_settings *settings = given;
    tl_buffer text = {0};
    if (settings->roff) {
        tl_describe_manual(&text);
    } else {
        tl_describe_schema(&text);
    }
    tl_console_drain(&text);
    tl_buffer_free(&text);
    return TL_OK;
}

const tl_command tl_command_schema = {
    .name = "schema",
    .summary = "Print the JSON Schema of scenes",
    .usage = "",
    .description =
        "Print a JSON Schema (draft 7) of scene files, with which an editor can complete "
        "keys and show their help. Only talus check finds every error.",
    .examples = "talus schema > talus-scene.schema.json\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .settings_size = sizeof(schema_settings),
    .run = run,
};
