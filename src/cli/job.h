/* A job: a world stepped to its end and recorded, with all that `run`, `fork` and `replay` share.
 * The command loads the scene, names the output, and says how the first world is made. */
#ifndef TALUS_CLI_JOB_H
#define TALUS_CLI_JOB_H

#include "cli/command.h"
#include "cli/machine.h"
#include "record/recorder.h"
#include "scene/scene.h"

typedef struct tl_job_options {
    int threads;
    bool force, quiet, json, resume;
    double checkpoint_every, budget; /* s of wall time; the first is negative if not given */
    const char *scratch, *report, *junit;
} tl_job_options;

/* For a command's defaults. */
#define TL_JOB_DEFAULTS                                                                            \
    {                                                                                              \
        .checkpoint_every = -1, .budget = INFINITY                                                 \
    }

/* Rows of an option table; `base` is the offset of the settings' tl_job_options. */
/* clang-format off */
#define TL_JOB_OPTIONS(base)                                                                       \
    TL_THREADS_OPTION((base) + offsetof(tl_job_options, threads)),                                 \
    TL_FORCE_OPTION((base) + offsetof(tl_job_options, force)),                                     \
    {"resume", 0, TL_OPTION_FLAG, (base) + offsetof(tl_job_options, resume),                       \
     .help = "Go on from the last checkpoint; start if there is none; exit as that run did if "    \
             "it is complete. A longer duration extends a run"},                                   \
    {"checkpoint-every", 0, TL_OPTION_TIME, (base) + offsetof(tl_job_options, checkpoint_every),   \
     "TIME", .help = "Wall time between checkpoints. Default: 5m"},                                \
    {"budget", 0, TL_OPTION_TIME, (base) + offsetof(tl_job_options, budget), "TIME",               \
     .help = "Wall time after which to write a checkpoint and exit with 75"},                      \
    {"scratch", 0, TL_OPTION_FILE, (base) + offsetof(tl_job_options, scratch), "DIR",              \
     .help = "Keep the journal and the checkpoints there"},                                        \
    {"report", 0, TL_OPTION_FILE, (base) + offsetof(tl_job_options, report), "FILE.json",          \
     .help = "Write times by stage, peak memory, substeps, threads and instruction set"},          \
    {"junit", 0, TL_OPTION_FILE, (base) + offsetof(tl_job_options, junit), "FILE",                 \
     .help = "Write the results of `expect` as JUnit XML"},                                        \
    {"quiet", 'q', TL_OPTION_FLAG, (base) + offsetof(tl_job_options, quiet),                       \
     .help = "Print only warnings and errors"},                                                    \
    TL_JSON_OPTION((base) + offsetof(tl_job_options, json))
/* clang-format on */

typedef struct tl_job {
    const tl_job_options *options;
    const tl_scene *scene;
    const char *input; /* the file that the command was given */
    const char *output;
    int64_t first_step; /* that of the first frame */

    /* Makes the world of the first frame. A job that resumes does not call it. */
    tl_status (*start)(void *context, tl_machine machine, tl_world **world, tl_error *error);

    /* Sees the world after each step is recorded, the first included, and may put an equal one in
     * its place; a failure ends the job with that status and no output. May be NULL. */
    tl_status (*observe)(void *context, tl_world **world, tl_error *error);

    /* Sees the recording of a run that has ended, now or earlier. If it clears `*wanted`, no output
     * is built and the journal goes; such a job must be quiet. May be NULL. */
    tl_status (*review)(void *context, tl_recording *recording, const tl_outcome *outcome,
                        bool *wanted, tl_error *error);
    void *context;
    struct tl_tally *tally; /* to count on from, in a process of many jobs. May be NULL */
} tl_job;

/* Prints its results and errors, and returns the exit status. */
tl_status tl_job_run(const tl_job *plan, tl_error *error);

#endif
