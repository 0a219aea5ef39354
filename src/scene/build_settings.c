/* The clock, gravity, bounds, solver and output. */
#include "scene/build.h"

#include <stdlib.h>
#include <string.h>

#include "scene/values.h"

static const double standard_gravity = 9.81;     /* m/s² */
static const double usual_frame_interval = 0.05; /* s */
static const double most_steps = 0x1p31;
static const double step_forgiveness = 1e-6;   /* of a step */
static const double multiple_tolerance = 1e-3; /* of an interval */

void *tl_build_keep(tl_loader *loader, void *items, size_t count, size_t size)
{
    void *kept = tl_arena_allocate(&loader->arena, count, size);
    if (count > 0) {
        memcpy(kept, items, count * size);
    }
    free(items);
    return kept;
}

int64_t tl_build_interval(const tl_cursor *record, const char *key, double seconds,
                          const tl_model *model, int64_t fallback)
{
    if (isnan(seconds) || isnan(model->step)) {
        return fallback;
    }
    const double ratio = seconds / model->step;
    const double steps = floor(ratio + 0.5);
    if (steps >= 1 && fabs(ratio - steps) <= multiple_tolerance * steps + step_forgiveness) {
        return (int64_t)tl_min(steps, most_steps);
    }
    TL_FAIL_AT_KEY(record, key,
                   "is %.6g s, which is no multiple of the step of %.6g s; make it %.6g, or set "
                   "step: %.6g",
                   seconds, model->step, tl_max(steps, 1) * model->step, seconds / ceil(ratio));
    return fallback;
}

int64_t tl_build_steps(double seconds, const tl_model *model)
{
    const double steps = ceil(seconds / model->step - step_forgiveness);
    return steps < 0x1p62 ? (int64_t)steps : INT64_MAX;
}

static void build_clock(const tl_cursor *root, const tl_scene_entry *entry, tl_model *model)
{
    const tl_cursor step = tl_cursor_key(root, "step");
    if (!tl_read_field(&step, &model->step)) {
        model->step = NAN;
    }
    const double steps = ceil(entry->duration / model->step - step_forgiveness);
    if (steps > most_steps) {
        TL_FAIL_AT_KEY(root, "duration", "is %.6g steps of %.6g s; the most is 2^31", steps,
                       model->step);
    } else if (!isnan(steps)) {
        model->step_count = (int64_t)tl_max(steps, 1);
    }
}

static void build_gravity(const tl_cursor *root, tl_model *model)
{
    const tl_cursor gravity = tl_cursor_key(root, "gravity");
    model->gravity_place = gravity.place;
    if (gravity.node != NULL) {
        tl_build_track(&gravity, &model->gravity);
    } else {
        model->gravity.formulas[model->dimensions - 1].constant = -standard_gravity;
    }
}

static void build_bounds(const tl_cursor *root, tl_model *model)
{
    const tl_cursor at = tl_cursor_key(root, "bounds");
    const double depth = model->dimensions == 3 ? INFINITY : 0;
    tl_bounds_entry entry = {{-INFINITY, -INFINITY, 0 - depth}, {INFINITY, INFINITY, depth}, 0};
    if (at.node == NULL || !tl_read_record(&at, &entry) ||
        !tl_build_corners(&at, entry.min, entry.max)) {
        return;
    }
    model->bounds = (tl_bounds_def){true, at.place, {entry.min, entry.max}, {false}};
    for (int axis = 0; axis < 3; axis++) {
        const double low = tl_vec3_at(entry.min, axis);
        const double high = tl_vec3_at(entry.max, axis);
        model->bounds.periodic[axis] = (entry.periodic >> axis & 1) != 0;
        if (model->bounds.periodic[axis] && axis >= model->dimensions) {
            TL_FAIL_AT_KEY(&at, "periodic", "names z, which a 2D scene does not have");
        } else if (model->bounds.periodic[axis] && !isfinite(high - low)) {
            TL_FAIL_AT_KEY(&at, "periodic", "names %c, so min and max must be finite on that axis",
                           'x' + axis);
        } else if ((isfinite(low) && low < -TL_LONGEST) || (isfinite(high) && high > TL_LONGEST)) {
            tl_cursor_fail(&at, "must be within %g m of zero, or inf", TL_LONGEST);
        }
    }
}

static void build_compression(const tl_cursor *output, tl_output_def *def)
{
    tl_cursor at = tl_cursor_key(output, "compression");
    tl_compression_entry entry = {0};
    const bool word = at.node != NULL && !tl_cursor_is_map(&at);
    if (word) {
        tl_read_field(&at, &def->compression);
        at.node = NULL;
    }
    tl_read_record(&at, &entry);
    def->compression = word ? def->compression : entry.method;
    def->compression_level = def->compression == TL_COMPRESSION_NONE ? 0 : entry.level;
    if (def->compression == TL_COMPRESSION_GZIP && entry.level > 9) {
        TL_FAIL_AT_KEY(&at, "level", "must be from 1 to 9 for gzip, not %d", entry.level);
    }
}

static void refuse_idle_output_keys(const tl_cursor *output, const tl_output_def *def)
{
    const tl_cursor particles = tl_cursor_key(output, "particles");
    if (particles.node != NULL && tl_cursor_count(&particles) == 0 &&
        tl_cursor_has(output, "particles_every")) {
        TL_FAIL_AT_KEY(output, "particles_every", "does nothing with particles: []");
    }
    if (def->precision > 0 && (def->particle_fields >> TL_PARTICLE_POSITION & 1) == 0 &&
        !tl_cursor_has(output->parent, "deformables") &&
        !tl_cursor_has(output->parent, "imports")) {
        TL_FAIL_AT_KEY(output, "precision", "does nothing unless particles lists position");
    }
}

static void build_output(const tl_cursor *root, const tl_output_entry *entry, tl_model *model)
{
    const tl_cursor at = tl_cursor_key(root, "output");
    if (at.failed || (at.node != NULL && !tl_cursor_is_map(&at))) {
        return;
    }
    tl_output_def *def = &model->output;
    const double usual = ceil(usual_frame_interval / model->step * (1 - multiple_tolerance));
    const size_t errors = root->loader->diagnostics.errors;
    def->every = tl_build_interval(&at, "every", entry->every, model,
                                   (int64_t)tl_min(tl_max(usual, 1), most_steps));
    def->particles_every =
        tl_build_interval(&at, "particles_every", entry->particles_every, model, def->every);
    if (def->particles_every % def->every != 0 && errors == root->loader->diagnostics.errors) {
        TL_FAIL_AT_KEY(&at, "particles_every", "must be a multiple of every, which is %.6g s",
                       (double)def->every * model->step);
    }
    def->snapshot = true;
    def->snapshot_every = tl_build_interval(&at, "snapshot_every", entry->snapshot_every, model, 0);
    def->contacts = entry->contacts;
    def->particle_fields = tl_cursor_has(&at, "particles")
                               ? entry->particles
                               : 1U << TL_PARTICLE_ID | 1U << TL_PARTICLE_POSITION |
                                     1U << TL_PARTICLE_VELOCITY | 1U << TL_PARTICLE_PRESSURE;
    def->event_kinds = entry->events;
    def->embed_assets = entry->assets == 0;
    def->precision = entry->precision;
    refuse_idle_output_keys(&at, def);
    build_compression(&at, def);
}

static void check_substeps(const tl_cursor *root, const char *name, int substeps, int most)
{
    const tl_cursor solver = tl_cursor_key(root, "solver");
    const tl_cursor settings = tl_cursor_key(&solver, name);
    if (substeps > most && most > 0 && tl_cursor_has(&settings, "substeps")) {
        TL_FAIL_AT_KEY(&settings, "substeps", "is above solver.max_substeps, which is %d", most);
    }
}

static void build_solver(const tl_cursor *root, const tl_solver_entry *entry, tl_model *model)
{
    model->rigid = entry->rigid;
    model->particles = entry->particles;
    model->deformable_solver = entry->deformables;
    model->max_substeps = entry->max_substeps;
    check_substeps(root, "rigid", entry->rigid.substeps, entry->max_substeps);
    check_substeps(root, "particles", entry->particles.substeps, entry->max_substeps);
    check_substeps(root, "deformables", entry->deformables.substeps, entry->max_substeps);
    if (model->rigid.substeps > model->max_substeps) {
        model->rigid.substeps = model->max_substeps;
    }
}

static void build_sleep(const tl_cursor *root, const tl_sleep_entry *entry, tl_model *model)
{
    const tl_cursor at = tl_cursor_key(root, "sleep");
    model->sleep = (tl_sleep_def){entry->enabled, entry->steps,          entry->wake_speed,
                                  entry->stop,    entry->particle_speed, entry->particle_time};
    root->loader->sleep_speed = entry->linear_speed;
    root->loader->sleep_spin = entry->angular_speed * TL_DEGREE;
    if (entry->stop && !entry->enabled) {
        TL_FORBID(&at, "with enabled: false", "stop");
    }
}

void tl_build_settings(const tl_cursor *root, tl_model *model)
{
    tl_scene_entry entry = {0};
    tl_read_record(root, &entry);
    model->title = entry.title != NULL ? entry.title : "";
    model->seed = entry.seed;
    model->origin = entry.origin;
    build_solver(root, &entry.solver, model);
    build_sleep(root, &entry.sleep, model);
    build_clock(root, &entry, model);
    build_gravity(root, model);
    build_bounds(root, model);
    build_output(root, &entry.output, model);
}
