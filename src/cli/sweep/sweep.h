/* What the parts of `talus sweep` share. In the order of their work:
 *
 *     scenes   the scene's text and files, read once, and loaded with a case's values
 *     cases    the grid, from values (--vary) and case_table (--cases)
 *     collect  what --collect takes from a recording
 *     trial    refuses what would fail every case
 *     folder   the output's names, and which sweep it belongs to
 *     ledger   the result of each case, appended to a shard's log as it comes
 *     crew     hands the cases to processes, each a worker
 *     summary  the table, the reports and the exit status, from the ledger alone
 *     slurm    prints the array script, in place of the last four */
#ifndef TALUS_CLI_SWEEP_SWEEP_H
#define TALUS_CLI_SWEEP_SWEEP_H

#include "cli/job.h"
#include "cli/load.h"
#include "cli/sweep/cases.h"
#include "cli/sweep/collect.h"
#include "cli/sweep/scenes.h"

typedef enum tl_keep {
    TL_KEEP_ALL,
    TL_KEEP_FAILED,
    TL_KEEP_NONE
} tl_keep;

extern const char *const tl_keep_words[];

typedef struct tl_sweep_settings {
    const char *output;
    tl_case_options cases;
    tl_words collects;
    int keep;     /* a tl_keep */
    int parallel; /* the most cases at once; 0 if not given */
    const char *shard;
    bool merge, slurm;
    int shards; /* of the script; 0 if not given */
    tl_scene_options scene;
    tl_job_options job;
} tl_sweep_settings;

/* It has the cases whose number leaves `index` when divided by `count`. */
typedef struct tl_shard {
    uint64_t index, count;
} tl_shard;

typedef struct tl_sweep {
    const tl_sweep_settings *given;
    const char *folder; /* without a slash at its end */
    tl_shard shard;     /* 0 of 1 for the whole */
    tl_machine machine; /* its threads are only counted */
    tl_sweep_scenes scenes;
    tl_cases cases;
    tl_collection collection;
    double case_memory; /* bytes that the largest case tried will need */
    tl_arena arena;
} tl_sweep;

static inline uint64_t tl_sweep_own_count(const tl_sweep *sweep)
{
    const tl_shard shard = sweep->shard;
    return (sweep->cases.count + shard.count - 1 - shard.index) / shard.count;
}

/* The number of the case that is at `position` among the shard's. */
static inline uint64_t tl_sweep_own_case(const tl_sweep *sweep, uint64_t position)
{
    return position * sweep->shard.count + sweep->shard.index;
}

#endif
