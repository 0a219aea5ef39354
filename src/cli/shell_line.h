/* A command line, cut off at the cursor, split into words as a shell would. Nothing is run. */
#ifndef TALUS_CLI_SHELL_LINE_H
#define TALUS_CLI_SHELL_LINE_H

#include <stddef.h>

#include "cli/command.h"

/* The words without their quotes and backslashes. The last is the one being typed, and may be
 * empty. */
tl_words tl_shell_split(const char *line, size_t length, tl_arena *arena);

/* `word` with a leading ~/ as the home folder. */
const char *tl_shell_path(const char *word, tl_arena *arena);

#endif
