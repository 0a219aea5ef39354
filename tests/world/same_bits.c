/* Runs the sample scenes on each instruction set and several numbers of threads, and compares them
 * with tests/world/hashes.txt under $srcdir. With --print it prints what that file should hold.
 * It needs only libcore and libm, so that it can be built for another architecture. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/lanes_kernel.h"
#include "support/rows.h"
#include "world/body_scenes.h"
#include "world/deformable_scenes.h"
#include "world/scenes.h"
#include "world/world.h"

static void digest(uint64_t *hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *hash = tl_mix_in(*hash, ((const unsigned char *)bytes)[i]);
    }
}

static void digest_step(uint64_t *hash, const tl_world *world, const tl_model *model)
{
    const tl_totals totals = tl_world_totals(world);
    digest(hash, &totals, sizeof totals);
    for (size_t i = 0; i < model->probe_count; i++) {
        const size_t width = (size_t)tl_probe_width(model->probes[i].type, model->dimensions);
        digest(hash, tl_world_probe(world, i), width * sizeof(double));
    }
    const tl_events events = tl_world_events(world);
    for (size_t i = 0; i < events.count; i++) {
        digest(hash, &events.items[i].value, sizeof(double));
    }
}

static void digest_frame(uint64_t *hash, tl_world *world, const tl_model *model)
{
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        const size_t count = (size_t)tl_world_fluid_totals(world, fluid).count;
        const tl_particle_field end =
            model->fluids[fluid].granular != NULL ? TL_PARTICLE_FIELD_COUNT : TL_PARTICLE_STRESS;
        for (tl_particle_field field = 0; field < end; field++) {
            const size_t width = (size_t)tl_particle_field_width(field, model->dimensions);
            const size_t size = field == TL_PARTICLE_ID ? sizeof(int64_t) : width * sizeof(float);
            void *rows = tl_allocate(count, size);
            world_rows(world, fluid, field, rows);
            digest(hash, rows, count * size);
            free(rows);
        }
    }
}

static _Noreturn void fail(const char *subject, const char *cause)
{
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

static void describe_run(tl_buffer *out, const tl_model *model, tl_machine machine)
{
    tl_world *world = NULL;
    tl_error error;
    uint64_t readings = 0;
    tl_status status = tl_world_create(model, machine, &world, &error);
    while (status == TL_OK) {
        digest_step(&readings, world, model);
        if (tl_world_steps(world) == model->step_count) {
            break;
        }
        status = tl_world_step(world, &error);
    }
    if (status != TL_OK) {
        fail(model->title, error.message);
    }
    digest_frame(&readings, world, model);
    tl_buffer_print(out, "%-16s %016" PRIx64 " %016" PRIx64 "\n", model->title,
                    tl_world_hash(world), readings);
    tl_world_destroy(world);
}

static tl_buffer describe_runs(tl_simd simd, int threads)
{
    const tl_machine machine = {.pool = tl_pool_create(threads), .simd = simd};
    tl_buffer text = {0};
    tl_buffer_print(&text,
                    "# Written by \"make renew-hashes\". A sample scene, the hash of its last\n"
                    "# state, and that of its totals, probes, events and last frame.\n"
                    "physics_revision %d\n",
                    TL_PHYSICS_REVISION);
    for (size_t i = 0; i < SAMPLE_SCENE_COUNT + BODY_SCENE_COUNT + DEFORMABLE_SCENE_COUNT; i++) {
        draft *scene = i < SAMPLE_SCENE_COUNT ? sample_scene(i)
                       : i < SAMPLE_SCENE_COUNT + BODY_SCENE_COUNT
                           ? body_scene(i - SAMPLE_SCENE_COUNT)
                           : deformable_scene(i - SAMPLE_SCENE_COUNT - BODY_SCENE_COUNT);
        describe_run(&text, &scene->model, machine);
        draft_destroy(scene);
    }
    tl_pool_destroy(machine.pool);
    return text;
}

/* Reports each line that differs. */
static bool agree(const char *found, const char *right)
{
    const bool equal = strcmp(found, right) == 0;
    while (*found != '\0' || *right != '\0') {
        const int found_length = (int)strcspn(found, "\n");
        const int right_length = (int)strcspn(right, "\n");
        if (found_length != right_length || memcmp(found, right, (size_t)found_length) != 0) {
            fprintf(stderr, "- %.*s\n+ %.*s\n", right_length, right, found_length, found);
        }
        found += found_length + (found[found_length] != '\0');
        right += right_length + (right[right_length] != '\0');
    }
    return equal;
}

/* An emulator and the sanitizers are some twenty times slower. They are there for the instructions
 * and the accesses, so each instruction set runs once, unless TALUS_EFFORT asks for more. */
static bool is_slow(void)
{
#ifdef TL_SANITIZED
    return getenv("TALUS_EFFORT") == NULL;
#else
    return getenv("TALUS_EMULATED") != NULL;
#endif
}

static bool machines_agree(const char *right)
{
    static const int thread_counts[] = {3, 1, 2, 8};
    bool all = true;
    for (tl_simd simd = 0; simd < TL_SIMD_COUNT; simd++) {
        const bool other_name = simd == TL_SIMD_BASELINE && tl_simd_available(TL_SIMD_NEON);
        if (!tl_simd_available(simd) || other_name) {
            continue;
        }
        const char *fault = TL_VARIANT_FOR(lanes_fault, simd)();
        if (fault != NULL) {
            fprintf(stderr, "FAIL %s: %s differs from scalar code\n", tl_simd_name(simd), fault);
            all = false;
        }
        const size_t counts = is_slow() ? 1 : TL_COUNT(thread_counts);
        for (size_t i = 0; i < counts; i++) {
            tl_buffer found = describe_runs(simd, thread_counts[i]);
            const bool same = agree(found.bytes, right);
            fprintf(stderr, "%s %s, threads: %d\n", same ? "PASS" : "FAIL", tl_simd_name(simd),
                    thread_counts[i]);
            all &= same;
            tl_buffer_free(&found);
        }
    }
    return all;
}

static tl_buffer read_hashes(void)
{
    const char *folder = getenv("srcdir");
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/tests/world/hashes.txt", folder != NULL ? folder : ".");
    FILE *file = fopen(path.bytes, "r");
    if (file == NULL) {
        fail(path.bytes, "cannot be read; set srcdir to the top of the sources");
    }
    tl_buffer text = {0};
    for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
        tl_buffer_append_text(&text, line);
    }
    fclose(file);
    tl_buffer_free(&path);
    return text;
}

int main(int argc, char **argv)
{
    const bool print = argc == 2 && strcmp(argv[1], "--print") == 0;
    if (argc > 1 && !print) {
        fail("usage", "same_bits [--print]");
    }
    tl_buffer right = print ? describe_runs(TL_SIMD_BASELINE, 1) : read_hashes();
    const bool same = machines_agree(tl_buffer_text(&right));
    if (print) {
        fputs(right.bytes, stdout);
    } else if (!same) {
        fputs("If the solver's bits were meant to change, run \"make renew-hashes\"; after a "
              "release,\n"
              "raise TL_PHYSICS_REVISION first.\n",
              stderr);
    }
    tl_buffer_free(&right);
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
