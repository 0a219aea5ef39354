/* The tasks of one launch, as the ranks of one run. Rank 0 leads: it runs the command, and reaches
 * the others through record/leader.h. In a process that is alone, all this costs nothing. */
#ifndef TALUS_CLI_TEAM_H
#define TALUS_CLI_TEAM_H

#include "cli/command.h"
#include "cli/json.h"
#include "world/world.h"

/* Before a command runs; `words` are its whole line. Gives TL_BAD_INPUT if several tasks were
 * started that cannot run it together. Only a process that is to run the command returns with
 * TL_OK: a follower exits when the leader is done. */
tl_status tl_team_join(const tl_command *command, tl_words words, tl_error *error);

/* After a failure that every task has alike. Leaves the message to the first, and gives it the time
 * to print, which a launcher would not once another has exited. */
void tl_team_fail_together(tl_error *error);

/* Lets the followers exit, so that the launcher gives this status. */
void tl_team_dismiss(tl_status status);

/* As tl_machine_open, on every rank. The machine has no ranks if the model has no use for them. */
tl_status tl_team_open_machine(const tl_model *model, int threads, bool quiet, tl_machine *machine,
                               tl_error *error);

/* Between steps: a signal that a follower has caught becomes the leader's. Gives whether
 * ranks share the run and one has come.
 *
 * From the opening of a shared machine to tl_team_release, no signal ends the leader by itself,
 * which would leave the others waiting: the caller must stop. */
bool tl_team_gather_signals(void);

/* The followers' work is done, though they stay until they are dismissed. */
void tl_team_release(void);

/* Adds how many ranks the machine has and, if several, what each has used. */
void tl_team_report(tl_json *json, tl_machine machine);

/* Prints an error that is this process's alone, and ends the whole job with TL_SYSTEM. Any thread
 * may call it; it allocates nothing. */
_Noreturn void tl_team_abandon(const char *format, ...) TL_PRINTF(1, 2);

#endif
