/* talus sweep: runs a scene with many values, and gathers a table. sweep/sweep.h has the parts. */
#include "cli/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/job_report.h"
#include "cli/launch.h"
#include "cli/signals.h"
#include "cli/sweep/folder.h"
#include "cli/sweep/slurm.h"
#include "cli/sweep/summary.h"
#include "cli/sweep/trial.h"

typedef tl_sweep_settings settings;

const char *const tl_keep_words[] = {"all", "failed", "none", NULL};

static tl_status read_shard(const char *text, tl_shard *shard, tl_error *error)
{
    *shard = (tl_shard){0, 1};
    if (text == NULL) {
        return TL_OK;
    }
    const size_t length = strspn(text, "0123456789");
    const char *count = text + length + (text[length] == '/');
    *shard = (tl_shard){strtoull(text, NULL, 10), strtoull(count, NULL, 10)};
    if (length == 0 || text[length] != '/' || count[strspn(count, "0123456789")] != '\0' ||
        shard->index >= shard->count || shard->count > TL_MOST_CASES) {
        return tl_fail(error, TL_BAD_INPUT,
                       "--shard: expected I/N with I from 0 to N - 1, such as 0/4, not \"%s\"",
                       text);
    }
    return TL_OK;
}

static bool is_stream(const char *path)
{
    struct stat facts;
    return path != NULL && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
                            (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode)));
}

/* The first reason why the options do not go together, or NULL. */
static const char *find_conflict(const settings *given, const char *scene)
{
    const tl_case_options *cases = &given->cases;
    const tl_job_options *job = &given->job;
    const struct {
        bool holds;
        const char *text;
    } conflicts[] = {
        {given->output == NULL || strcmp(given->output, "-") == 0,
         "a sweep needs a folder for its results; give -o DIR"},
        {cases->table == NULL && cases->varies.count == 0 && cases->seeds == 0,
         "nothing is varied; give --vary, --cases or --seeds"},
        {cases->table != NULL && strcmp(cases->table, "-") == 0 && strcmp(scene, "-") == 0,
         "the scene and the cases cannot both come from standard input"},
        {given->shards > 0 && !given->slurm,
         "--shards is for --slurm; to run one, give --shard I/N"},
        {given->slurm && given->shard != NULL,
         "the script of --slurm picks each job's shard; give their number with --shards N"},
        {given->slurm && (given->merge || job->json),
         "--slurm prints a script, and goes with neither --merge nor --json"},
        {given->slurm && job->force,
         "the jobs of --slurm always resume; in place of --force, remove the folder"},
        {given->slurm && (is_stream(scene) || is_stream(cases->table)),
         "the jobs of --slurm cannot read a pipe; save it as a file"},
        {given->merge && (given->shard != NULL || job->force),
         "--merge only reads all shards, and goes with neither --shard nor --force"},
    };
    for (size_t i = 0; i < TL_COUNT(conflicts); i++) {
        if (conflicts[i].holds) {
            return conflicts[i].text;
        }
    }
    return NULL;
}

static tl_status check_usage(const settings *given, const char *scene, tl_error *error)
{
    const char *conflict = find_conflict(given, scene);
    if (conflict != NULL) {
        return tl_fail(error, TL_BAD_INPUT, "%s", conflict);
    }
    if (tl_launch_find().count != 1 && given->shard == NULL) {
        return tl_fail(
            error, TL_BAD_INPUT,
            "started as several tasks, each of which would run the whole sweep; start one "
            "task with many CPUs, give each its own --shard I/N, or use --slurm");
    }
    if (tl_recording_exists(scene)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = scene},
                          "this is a recording, not a YAML scene");
    }
    struct stat facts;
    const char *scratch = given->slurm || given->merge ? NULL : given->job.scratch;
    if (scratch != NULL && (stat(scratch, &facts) != 0 || !S_ISDIR(facts.st_mode))) {
        return tl_fail(error, TL_BAD_INPUT, "--scratch: there is no folder \"%s\"", scratch);
    }
    return TL_OK;
}

/* Not even --force lets a sweep write over what it reads. */
static tl_status spare_input(const tl_sweep *sweep, const char *input, tl_error *error)
{
    tl_buffer path = {0};
    tl_status status = TL_OK;
    if (tl_file_same(input, tl_folder_path(sweep, "sweep.txt", &path)) ||
        tl_file_same(input, tl_folder_path(sweep, "cases.csv", &path))) {
        status = tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = input},
                            "the sweep's results would replace it; choose another -o");
    } else if (!sweep->given->slurm) {
        const tl_job job = {.options = &sweep->given->job, .input = input, .output = path.bytes};
        status = tl_job_check_reports(&job, error);
    }
    tl_buffer_free(&path);
    return status;
}

static tl_status spare_inputs(const tl_sweep *sweep, tl_error *error)
{
    const char *table = sweep->given->cases.table;
    TL_TRY(spare_input(sweep, sweep->scenes.name, error));
    return table != NULL ? spare_input(sweep, table, error) : TL_OK;
}

static tl_status plan(tl_sweep *sweep, const char *scene, tl_error *error)
{
    const settings *given = sweep->given;
    TL_TRY(check_usage(given, scene, error));
    size_t length = strlen(given->output);
    while (length > 1 && given->output[length - 1] == '/') {
        length--;
    }
    sweep->folder = tl_arena_copy(&sweep->arena, given->output, length);
    TL_TRY(read_shard(given->shard, &sweep->shard, error));
    TL_TRY(tl_collection_read(&sweep->collection, given->collects, &sweep->arena, error));
    TL_TRY(tl_machine_open(given->job.threads, &sweep->machine, error));
    TL_TRY(tl_sweep_scenes_open(&sweep->scenes, scene, given->scene, error));
    TL_TRY(tl_cases_make(&sweep->cases, &given->cases, &sweep->scenes, &sweep->arena, error));
    return tl_sweep_try(sweep, error);
}

/* The folder comes first, since a report may be meant to lie in it. */
static tl_status carry_out(const tl_sweep *sweep, tl_error *error)
{
    const bool runs = !sweep->given->merge;
    bool made = false;
    TL_TRY(runs ? tl_folder_make(sweep->folder, &made, error) : TL_OK);
    tl_status status = spare_inputs(sweep, error);
    if (status != TL_OK) {
        if (made) {
            rmdir(sweep->folder);
        }
        return status;
    }
    tl_ledger ledger;
    tl_notices notices = {.sweep = sweep};
    tl_crew_account account = {0};
    status = tl_ledger_open(&ledger, sweep, error);
    tl_signals_handle(TL_SIGNAL_NOTED);
    if (status == TL_OK && runs) {
        status = tl_crew_run(&ledger, &notices, &account, error);
    }
    if (status == TL_OK) {
        status = tl_sweep_conclude(&ledger, &notices, &account, error);
    }
    tl_ledger_close(&ledger);
    return status;
}

static tl_status run(const void *options, tl_words operands, tl_error *error)
{
    tl_sweep sweep = {.given = options};
    tl_signals_handle(TL_SIGNAL_ENDS);
    tl_status status = plan(&sweep, operands.items[0], error);
    if (status == TL_OK && sweep.given->slurm) {
        status = spare_inputs(&sweep, error);
        status = status ? status : tl_sweep_print_script(&sweep, error);
    } else if (status == TL_OK) {
        status = carry_out(&sweep, error);
    }
    tl_sweep_scenes_free(&sweep.scenes);
    tl_machine_close(&sweep.machine);
    tl_arena_free(&sweep.arena);
    tl_signals_pass_on();
    return status;
}

static const settings defaults = {.job = TL_JOB_DEFAULTS};

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "DIR",
     .help = "The folder for the recordings and cases.csv"},
    {"vary", 0, TL_OPTION_LIST, offsetof(settings, cases.varies), "PATH=VALUES",
     .help = "Give a key each of A,B,C, which are YAML, or of FROM:TO:COUNT or FROM:TO:COUNT:log. "
             "May be repeated"},
    {"cases", 0, TL_OPTION_FILE, offsetof(settings, cases.table), "FILE.csv",
     .help = "Take a case from each row. The header has paths, and may have seed"},
    {"seeds", 0, TL_OPTION_INTEGER, offsetof(settings, cases.seeds), "N", .least = 1,
     .most = TL_MOST_CASES, .help = "Run each with N seeds, counted up from its own"},
    {"collect", 0, TL_OPTION_LIST, offsetof(settings, collects), "SERIES",
     .help = "Add a series' last value to the table; or its :min, :max, :mean, :mean=FROM..TO, "
             ":first or :at=TIME. Also parameters.NAME, events.KIND and time. May be repeated"},
    {"keep", 0, TL_OPTION_CHOICE, offsetof(settings, keep), "WHICH", .choices = tl_keep_words,
     .help = "Whose recordings to keep, by default all"},
    {"parallel", 0, TL_OPTION_INTEGER, offsetof(settings, parallel), "N", .least = 1,
     .most = TL_MOST_THREADS,
     .help = "Cases to run at once. Default: one for each thread, as far as memory allows"},
    {"shard", 0, TL_OPTION_TEXT, offsetof(settings, shard), "I/N",
     .help = "Run only every Nth case, from case I; I counts from 0"},
    {"merge", 0, TL_OPTION_FLAG, offsetof(settings, merge),
     .help = "Run nothing, and write cases.csv from what the shards have finished"},
    {"slurm", 0, TL_OPTION_FLAG, offsetof(settings, slurm),
     .help = "Run nothing, and print a script for sbatch that runs the sweep as a job array"},
    {"shards", 0, TL_OPTION_INTEGER, offsetof(settings, shards), "N", .least = 1,
     .most = TL_MOST_ARRAY_JOBS, .help = "Jobs in that array. Default: one a case, up to 1000"},
    TL_SCENE_OPTIONS(offsetof(settings, scene)),
    TL_THREADS_OPTION(offsetof(settings, job.threads)),
    {"force", 'f', TL_OPTION_FLAG, offsetof(settings, job.force),
     .help = "Start again, in place of what an earlier sweep left in the folder"},
    {"resume", 0, TL_OPTION_FLAG, offsetof(settings, job.resume),
     .help = "Skip the finished cases, of any shard, and go on with the others"},
    {"checkpoint-every", 0, TL_OPTION_TIME, offsetof(settings, job.checkpoint_every), "TIME",
     .help = "Wall time between a case's checkpoints. Default: 5m"},
    {"budget", 0, TL_OPTION_TIME, offsetof(settings, job.budget), "TIME",
     .help = "Wall time after which to checkpoint the running cases and exit with 75"},
    {"scratch", 0, TL_OPTION_FILE, offsetof(settings, job.scratch), "DIR",
     .help = "Keep the journals and the checkpoints there"},
    {"report", 0, TL_OPTION_FILE, offsetof(settings, job.report), "FILE.json",
     .help = "Write times by stage, peak memory, substeps, threads and instruction set"},
    {"junit", 0, TL_OPTION_FILE, offsetof(settings, job.junit), "FILE",
     .help = "Write a JUnit XML test case for each case"},
    {"quiet", 'q', TL_OPTION_FLAG, offsetof(settings, job.quiet),
     .help = "Print only warnings and errors"},
    TL_JSON_OPTION(offsetof(settings, job.json)),
};

const tl_command tl_command_sweep = {
    .name = "sweep",
    .summary = "Run a scene with many values and seeds, and gather a table",
    .usage = "SCENE -o DIR [OPTION]...",
    .description =
        "Runs SCENE for every combination of the rows of --cases, the values of each --vary and "
        "the seeds, on all CPUs. Case 17 is recorded in DIR/000/000017.h5, and DIR/cases.csv has "
        "each case's seed, values, status, hash and what was collected.\n"
        "A case that fails does not stop the others. The exit status is the gravest of theirs: 4, "
        "75, 2, 3, 1, then 0, as for `talus run`.",
    .examples =
        "talus sweep tank.yaml -o depths --vary parameters.depth=0.2:0.6:5 --collect probes.wall\n"
        "talus sweep toss.yaml -o tosses --cases toss.csv --seeds 100 --keep failed\n"
        "talus sweep tank.yaml -o tilts --vary 'gravity=[0,0,-9.8],[1,0,-9.8]' --resume\n"
        "talus sweep toss.yaml -o many --seeds 100000 --slurm --shards 20 -j 8 >many.sh\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_SCENE,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .run = run,
};
