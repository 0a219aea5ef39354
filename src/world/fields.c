#include "world/fields.h"

#include "fields/pull.h"
#include "world/parts.h"

void tl_world_read_currents(tl_world *world)
{
    const tl_model *model = world->model;
    for (size_t id = 0; id < model->field_count; id++) {
        const tl_field_def *field = &model->fields[id];
        tl_current *current = &world->fields->currents[id];
        if (field->type != TL_FIELD_FLUID_FLOW || field->water != NULL) {
            continue;
        }
        const tl_particles *particles = tl_world_particles_of(world, (size_t)field->fluid);
        tl_current_empty(current, model->dimensions, field->size, model->particles.spacing);
        for (size_t i = 0; i < particles->count; i++) {
            if (particles->fluid[i] == field->fluid) {
                tl_current_add(current, tl_particle_position(particles, i),
                               tl_particle_velocity(particles, i));
            }
        }
        tl_current_pool(current, particles->ranks);
    }
}

void tl_world_place_fields(tl_world *world)
{
    const tl_model *model = world->model;
    const int64_t steps = world->steps;
    tl_rigid_place_fields(world->bodies.rigid, steps, model->step / TL_LEAST_SAMPLES);
    tl_fields_begin_step(world->fields, (double)steps * model->step);
}

/* What starts asleep has not come to rest under the fields. */
static bool is_pushed(const tl_fields *fields, const tl_subject *subject, const tl_mote *motes,
                      size_t count)
{
    tl_influence felt[TL_MOTES_AT_ONCE];
    bool pushed = false;
    tl_fields_sample(fields, subject, 0, motes, count, felt);
    for (size_t i = 0; i < count; i++) {
        pushed |= tl_vec3_length(felt[i].acceleration) + tl_vec3_length(felt[i].air) > 0;
    }
    return pushed;
}

static bool stirs_deformable(const tl_world *world, const tl_deformable *one)
{
    const tl_deformable_def *def = one->def;
    const tl_subject subject = tl_subject_of_deformable(def);
    tl_mote motes[TL_MOTES_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < def->vertex_count; i++) {
        motes[count++] = (tl_mote){world->deformables.position[one->first + i], 1 / def->masses[i]};
        if (count == TL_MOTES_AT_ONCE || i + 1 == def->vertex_count) {
            if (tl_fields_stir(world->fields, &subject, motes, count) ||
                (world->steps == 0 && !one->awake &&
                 is_pushed(world->fields, &subject, motes, count))) {
                return true;
            }
            count = 0;
        }
    }
    return false;
}

void tl_world_stir_deformables(tl_world *world)
{
    tl_deformables *all = &world->deformables;
    const bool due =
        world->fields->changing || (world->steps == 0 && world->model->field_count > 0);
    for (size_t id = 0; due && id < all->count; id++) {
        if (!all->items[id].gone && !all->items[id].resumes &&
            stirs_deformable(world, &all->items[id])) {
            tl_deformable_wake(all, id);
        }
    }
}

static bool feels_a_rider(const tl_model *model, const tl_subject *subject)
{
    bool feels = false;
    for (size_t id = 0; id < model->field_count; id++) {
        feels |= model->fields[id].body >= 0 && tl_subject_weight(subject, &model->fields[id]) != 0;
    }
    return feels;
}

bool tl_world_stirs_parcel(const tl_world *world, const tl_parcel *parcel)
{
    if ((world->liquid.pulls == NULL && world->granular.pulls == NULL) ||
        !(world->fields->changing || world->fields->ridden)) {
        return false;
    }
    const uint8_t *fluids = tl_parcel_fluids(parcel);
    tl_mote motes[TL_MOTES_AT_ONCE];
    size_t count = 0;
    for (size_t i = 0; i < parcel->count; i++) {
        motes[count++] = (tl_mote){parcel->points[i], 1};
        if (count == TL_MOTES_AT_ONCE || i + 1 == parcel->count || fluids[i + 1] != fluids[i]) {
            const tl_subject subject = tl_subject_of_fluid(world->model, fluids[i]);
            if (feels_a_rider(world->model, &subject) ||
                tl_fields_stir(world->fields, &subject, motes, count)) {
                return true;
            }
            count = 0;
        }
    }
    return false;
}

static bool carries_field(const tl_world *world, size_t id)
{
    for (size_t i = 0; world->fields->ridden && i < world->model->field_count; i++) {
        if (world->model->fields[i].body == (ptrdiff_t)id) {
            return true;
        }
    }
    return false;
}

void tl_world_wake_subjects(tl_world *world)
{
    const tl_model *model = world->model;
    tl_waters_wake_all(world);
    tl_rigid_wake_pulled(world->bodies.rigid);
    for (size_t id = 0; id < model->deformable_count; id++) {
        const tl_subject subject = tl_subject_of_deformable(&model->deformables[id]);
        if (tl_subject_is_pulled(&subject, model) || tl_subject_is_aired(&subject, model)) {
            tl_deformable_wake(&world->deformables, id);
        }
    }
}

void tl_world_note_carrier(tl_world *world, size_t id)
{
    if (carries_field(world, id)) {
        tl_world_wake_subjects(world);
    }
}

tl_status tl_world_check_fields(const tl_world *world, tl_error *error)
{
    const size_t count = world->model->field_count;
    const double own = *world->fields->culprit < count ? (double)*world->fields->culprit : HUGE_VAL;
    const double culprit = count > 0 ? tl_ranks_min(world->particles.ranks, own) : own;
    if (culprit == HUGE_VAL) {
        return TL_OK;
    }
    const tl_field_def *field = &world->model->fields[(size_t)culprit];
    return tl_fail_at(error, TL_FAILED, field->place,
                      "step %lld (t = %g s): fields.%s is not finite; give its %s a value at every "
                      "time%s",
                      (long long)world->steps + 1, (double)(world->steps + 1) * world->model->step,
                      field->name,
                      field->type == TL_FIELD_WIND      ? "velocity and motion"
                      : field->type == TL_FIELD_TEXTURE ? "strength, motion and expressions"
                                                        : "strength and motion",
                      field->type == TL_FIELD_TEXTURE ? " and place" : "");
}
