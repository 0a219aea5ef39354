#include "world/diary.h"

#include <inttypes.h>
#include <string.h>

#include "base/random.h"
#include "support/crew.h"
#include "world/restore.h"

typedef struct pen {
    tl_world *world;
    tl_buffer text;
    uint64_t hash; /* of the reading in hand */
    size_t row_size;
} pen;

static void digest(pen *it, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        it->hash = tl_mix_in(it->hash, ((const unsigned char *)bytes)[i]);
    }
}

static void note(pen *it, const char *name, const void *bytes, size_t size)
{
    digest(it, bytes, size);
    tl_buffer_print(&it->text, "%" PRId64 " %s %" PRIx64 "\n", tl_world_steps(it->world), name,
                    it->hash);
    it->hash = 0;
}

static void digest_rows(void *context, void *rows, size_t count)
{
    digest(context, rows, count * ((pen *)context)->row_size);
}

static void note_array(void *context, const tl_state_array *array, size_t first, const void *rows,
                       size_t count)
{
    digest(context, rows, count * tl_scalar_size(array->type));
    if (first + count == array->count) {
        note(context, array->name, NULL, 0);
    }
}

static void note_particles(pen *it, const tl_model *model, size_t fluid)
{
    const tl_particle_field end =
        model->fluids[fluid].granular != NULL ? TL_PARTICLE_FIELD_COUNT : TL_PARTICLE_STRESS;
    for (tl_particle_field field = 0; field < end; field++) {
        const size_t width = (size_t)tl_particle_field_width(field, model->dimensions);
        it->row_size = field == TL_PARTICLE_ID ? sizeof(int64_t) : width * sizeof(float);
        tl_world_particles(it->world, fluid, field, digest_rows, it);
    }
    note(it, "particles", NULL, 0);
}

static void note_frame(pen *it, const tl_model *model)
{
    tl_world_save(it->world, note_array, it);
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        size_t count = 0;
        const tl_wet_body *wet = tl_world_wet_bodies(it->world, fluid, &count);
        note(it, "wet bodies", wet, count * sizeof *wet);
        wet = tl_world_wet_deformables(it->world, fluid, &count);
        note(it, "wet deformables", wet, count * sizeof *wet);
        note_particles(it, model, fluid);
    }
}

static void note_step(pen *it, const tl_model *model)
{
    const uint64_t hash = tl_world_hash(it->world);
    const tl_totals totals = tl_world_totals(it->world);
    const tl_events events = tl_world_events(it->world);
    note(it, "hash", &hash, sizeof hash);
    note(it, "totals", &totals, sizeof totals);
    for (size_t i = 0; i < model->probe_count; i++) {
        const double *value = tl_world_probe(it->world, i);
        const size_t width = (size_t)tl_probe_width(model->probes[i].type, model->dimensions);
        note(it, model->probes[i].name, value, value != NULL ? width * sizeof *value : 0);
    }
    for (size_t i = 0; i < events.count; i++) {
        digest(it, &events.items[i].position, sizeof(tl_vec3));
        digest(it, &events.items[i].value, sizeof(double));
    }
    note(it, "events", NULL, 0);
}

static void keep(tl_ranks *ranks, void *context)
{
    diary *run = context;
    tl_machine machine = {.ranks = ranks};
    tl_error error;
    pen it = {0};
    tl_status status = tl_simd_choose(NULL, &machine.simd, &error);
    status = status == TL_OK ? tl_world_create(run->model, machine, &it.world, &error) : status;
    for (int64_t step = 0; status == TL_OK; step++) {
        if (step % run->frame_every == 0 || step == run->steps) {
            note_frame(&it, run->model);
        }
        note_step(&it, run->model);
        if (step == run->steps || tl_world_finished(it.world)) {
            break;
        }
        if (run->renew_every > 0 && (step + 1) % run->renew_every == 0) {
            status = tl_world_renew(&it.world, &error);
        }
        status = status == TL_OK ? tl_world_step(it.world, &error) : status;
    }
    tl_buffer_print(&it.text, "end %s\n", status == TL_OK ? "complete" : error.message);
    tl_world_destroy(it.world);
    if (tl_ranks_own(ranks) == 0) {
        run->text = it.text;
        run->traffic = ranks != NULL ? ranks->traffic : (tl_traffic){0};
    } else {
        tl_buffer_free(&it.text);
    }
}

void diary_keep(diary *run, int ranks)
{
    crew_run(ranks, keep, run);
}

const char *diary_difference(const diary *one, const diary *other)
{
    const char *line = one->text.bytes;
    for (size_t i = 0; i < one->text.length; i++) {
        if (one->text.bytes[i] != other->text.bytes[i]) {
            return line;
        }
        line = one->text.bytes[i] == '\n' ? one->text.bytes + i + 1 : line;
    }
    return NULL;
}
