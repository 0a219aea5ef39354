#include "cli/sweep/slurm.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/sweep/folder.h"

enum {
    LONGEST_NAME = 40,
    USUAL_MINUTES = 60,
    SPARE_MINUTES = 10, /* beyond the budget; more than the warning's 300 s */
    MOST_MINUTES = 365 * 24 * 60
};

/* One word for Bash, and on one line: sbatch reads a script's lines without regard to quotes. */
static void append_word(tl_buffer *out, const char *text)
{
    bool plain = text[0] != '\0';
    bool printable = true;
    for (const char *at = text; *at != '\0'; at++) {
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,:/", *at) != NULL);
        printable = printable && !iscntrl((unsigned char)*at);
    }
    tl_buffer_append_text(out, plain ? "" : printable ? "'" : "$'");
    for (const char *at = text; *at != '\0'; at++) {
        if (printable && *at == '\'') {
            tl_buffer_append_text(out, "'\\''");
        } else if (!printable && (*at < ' ' || *at > '~' || *at == '\'' || *at == '\\')) {
            tl_buffer_print(out, "\\x%02x", (unsigned)(unsigned char)*at);
        } else {
            tl_buffer_append(out, at, 1);
        }
    }
    tl_buffer_append_text(out, plain ? "" : "'");
}

/* Nothing if `value` is NULL. */
static void append_option(tl_buffer *out, const char *before, const char *name, const char *value)
{
    if (value != NULL) {
        tl_buffer_print(out, "%s--%s=", before, name);
        append_word(out, value);
    }
}

static void append_seconds(tl_buffer *out, const char *name, double seconds)
{
    if (seconds >= 0 && isfinite(seconds)) {
        tl_buffer_print(out, " --%s=", name);
        tl_text_double(out, seconds);
    }
}

/* #SBATCH lines have no quoting that is safe for all text, so they get none of the user's but these
 * letters of the folder's name. */
static void append_job_name(tl_buffer *out, const char *folder)
{
    const char *slash = strrchr(folder, '/');
    const char *name = slash != NULL ? slash + 1 : folder;
    tl_buffer_append_text(out, "talus-");
    for (size_t i = 0; name[i] != '\0' && i < LONGEST_NAME; i++) {
        const bool safe = isalnum((unsigned char)name[i]) || name[i] == '-';
        tl_buffer_append(out, safe ? &name[i] : "_", 1);
    }
}

static void append_directives(tl_buffer *out, const tl_sweep *sweep, uint64_t shards)
{
    const tl_job_options *options = &sweep->given->job;
    const double minutes = isfinite(options->budget)
                               ? fmin(ceil(options->budget / 60) + SPARE_MINUTES, MOST_MINUTES)
                               : USUAL_MINUTES;
    tl_buffer_append_text(out, "#!/bin/bash\n#SBATCH --job-name=");
    append_job_name(out, sweep->folder);
    tl_buffer_print(out,
                    "\n#SBATCH --array=0-%" PRIu64 "\n"
                    "#SBATCH --ntasks=1\n"
                    "#SBATCH --cpus-per-task=%d\n"
                    "#SBATCH --time=%.0f:%02.0f:00\n"
                    "#SBATCH --signal=USR1@300\n"
                    "#SBATCH --requeue\n"
                    "#SBATCH --open-mode=append\n"
                    "#SBATCH --output=",
                    shards - 1, options->threads > 0 ? options->threads : 1, floor(minutes / 60),
                    fmod(minutes, 60));
    append_job_name(out, sweep->folder);
    tl_buffer_print(
        out,
        "-%%A_%%a.log\n\n"
        "# A talus sweep of %" PRIu64 " case%s in %" PRIu64 " shard%s.\n"
        "#\n"
        "#   sbatch SCRIPT      runs what is unfinished; add --partition, --account, --mem, "
        "--time\n"
        "#   bash SCRIPT merge  writes cases.csv from what is finished, as the last job does\n\n",
        sweep->cases.count, tl_console_plural(sweep->cases.count), shards,
        tl_console_plural(shards));
}

/* What makes the cases and their results, which the shards and the merging must agree on. */
static void append_command(tl_buffer *out, const tl_sweep *sweep, const char *program)
{
    static const char line[] = "\n    ";
    const tl_sweep_settings *given = sweep->given;
    const char *scene = sweep->scenes.name;
    tl_buffer_append_text(out, "folder=");
    append_word(out, sweep->folder);
    tl_buffer_print(out, "\nsweep=(%s", line);
    append_word(out, program);
    /* To srun a lone colon parts two commands. */
    tl_buffer_append_text(out, scene[0] == '-' || scene[0] == ':' ? " sweep ./" : " sweep ");
    append_word(out, scene);
    tl_buffer_append_text(out, " --output=\"$folder\"");
    append_option(out, line, "cases", given->cases.table);
    for (size_t i = 0; i < given->cases.varies.count; i++) {
        append_option(out, line, "vary", given->cases.varies.items[i]);
    }
    if (given->cases.seeds > 0) {
        tl_buffer_print(out, "%s--seeds=%d", line, given->cases.seeds);
    }
    for (size_t i = 0; i < given->scene.sets.count; i++) {
        append_option(out, line, "set", given->scene.sets.items[i]);
    }
    append_option(out, line, "seed", given->scene.seed);
    append_option(out, line, "duration", given->scene.duration);
    for (size_t i = 0; i < given->collects.count; i++) {
        append_option(out, line, "collect", given->collects.items[i]);
    }
    append_option(out, line, "keep", tl_keep_words[given->keep]);
    tl_buffer_print(out, "%s\n)\n\n", given->job.quiet ? " --quiet" : "");
}

/* Each job has a report of its own: times-7.json. */
static void append_report(tl_buffer *out, const char *path)
{
    const char *dot = strrchr(path, '.');
    const char *ending = dot != NULL && strchr(dot, '/') == NULL ? dot : path + strlen(path);
    tl_buffer stem = {0};
    tl_buffer_append(&stem, path, (size_t)(ending - path));
    append_option(out, " ", "report", tl_buffer_text(&stem));
    tl_buffer_append_text(out, "\"-$shard\"");
    append_word(out, ending);
    tl_buffer_free(&stem);
}

static void append_shard(tl_buffer *out, const tl_sweep_settings *given, uint64_t shards)
{
    tl_buffer_print(out,
                    "shards=%" PRIu64 "\n"
                    "shard=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch}\n"
                    "cpus=${SLURM_CPUS_PER_TASK:-1}\n"
                    "summary=$(srun --ntasks=1 --cpus-per-task=\"$cpus\" \"${sweep[@]}\" \\\n"
                    "    --shard=\"$shard/$shards\" --threads=\"$cpus\" --resume --json",
                    shards);
    if (given->parallel > 0) {
        tl_buffer_print(out, " --parallel=%d", given->parallel);
    }
    append_seconds(out, "budget", given->job.budget);
    append_seconds(out, "checkpoint-every", given->job.checkpoint_every);
    append_option(out, " ", "scratch", given->job.scratch);
    if (given->job.report != NULL) {
        append_report(out, given->job.report);
    }
    tl_buffer_append_text(out, ")\nstatus=$?\nprintf '%s\\n' \"$summary\"\n\n");
}

/* The last job of an array has the array's own id, which would requeue them all. A sweep of one
 * shard is whole, and has no table among the shards'. */
static void append_ending(tl_buffer *out, uint64_t shards)
{
    tl_buffer_append_text(
        out,
        "# Slurm requeues nothing by itself. An aborted case makes a 75 a 4.\n"
        "if [[ $status -eq 75 || ($status -eq 4 && $summary == *'\"stopped\": true'*) ]]; then\n"
        "    scontrol requeue \"${SLURM_ARRAY_JOB_ID}_$shard\"\n"
        "    exit \"$status\"\n"
        "fi\n\n");
    tl_buffer_append_text(out, shards == 1
                                   ? "merge\n"
                                   : "# A shard has its table once it has tried all its cases.\n"
                                     "tables=(\"$folder\"/shards/*-of-\"$shards\".csv)\n"
                                     "if [[ ${#tables[@]} -eq $shards ]]; then\n"
                                     "    merge\n"
                                     "fi\n");
    tl_buffer_append_text(out, "exit \"$status\"\n");
}

static void append_script(tl_buffer *out, const tl_sweep *sweep, const char *program,
                          const char *here)
{
    const tl_sweep_settings *given = sweep->given;
    const uint64_t shards = tl_least(sweep->cases.count, given->shards > 0 ? (uint64_t)given->shards
                                                                           : TL_MOST_ARRAY_JOBS);
    append_directives(out, sweep, shards);
    tl_buffer_append_text(out, "cd ");
    append_word(out, here);
    tl_buffer_append_text(out, " || exit 2\n");
    append_command(out, sweep, program);
    tl_buffer_append_text(out, "merge() {\n    \"${sweep[@]}\" --merge");
    append_option(out, " ", "junit", given->job.junit);
    tl_buffer_append_text(out, "\n}\nif [[ ${1-} == merge ]]; then\n    merge\n    exit\nfi\n\n");
    append_shard(out, given, shards);
    append_ending(out, shards);
}

tl_status tl_sweep_print_script(const tl_sweep *sweep, tl_error *error)
{
    TL_TRY(tl_folder_compare(sweep, &(bool){false}, error));
    char *here = getcwd(NULL, 0);
    if (here == NULL) {
        return tl_fail(error, TL_SYSTEM, "cannot name the current folder: %s", strerror(errno));
    }
    char *program = realpath("/proc/self/exe", NULL);
    tl_buffer script = {0};
    append_script(&script, sweep, program != NULL ? program : "talus", here);
    tl_console_drain(&script);
    tl_buffer_free(&script);
    free(program);
    free(here);
    return TL_OK;
}
