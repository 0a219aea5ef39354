/* Prints --help from the commands' declarations. */
#ifndef TALUS_CLI_HELP_H
#define TALUS_CLI_HELP_H

#include "cli/command.h"

void tl_help_overview(void);
void tl_help_command(const tl_command *command);

#endif
