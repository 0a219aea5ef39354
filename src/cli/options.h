/* Reads a command line by GNU conventions: --long=value or --long value, -abc, -ovalue, options
 * anywhere, and -- to end them. A long option is never abbreviated, so that a new one cannot break
 * a script. */
#ifndef TALUS_CLI_OPTIONS_H
#define TALUS_CLI_OPTIONS_H

#include "cli/command.h"

/* Stores the options in `settings` and the rest in `operands`. Lists live in `arena`. */
tl_status tl_options_parse(const tl_command *command, tl_words words, tl_arena *arena,
                           void *settings, tl_words *operands, tl_error *error);

#endif
