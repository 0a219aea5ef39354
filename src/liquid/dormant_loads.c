/* What a sleeping parcel presses on. A body can touch several parcels and liquid that is awake, so
 * its last load does not tell. Instead a copy of the parcel takes one round by itself. That depends
 * on nothing but the parcel and the walls that it touches, which stay as they are while it sleeps,
 * so a restored world finds the same figures. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "liquid/dormant.h"
#include "particles/pulls.h"
#include "particles/shares.h"

typedef struct trial {
    tl_parcel *parcel;
    tl_surfaces surfaces;
    tl_particles particles;
    tl_liquid liquid;

    /* Columns, if walls are watched. */
    int64_t *home;   /* the rank that has it in the parcel, times 2³², and its row there */
    float *force[3]; /* N */
} trial;

static void copy_particles(trial *copy, const tl_particles *from)
{
    tl_particles *particles = &copy->particles;
    particles->count = copy->parcel->count;
    for (size_t k = 0; k < particles->column_count; k++) {
        const tl_column *column = &particles->columns[k];
        for (size_t old = 0; column->name != NULL && old < from->column_count; old++) {
            const char *name = from->columns[old].name;
            if (name != NULL && strcmp(name, column->name) == 0) {
                memcpy(tl_column_values(column), copy->parcel->columns[old],
                       particles->count * tl_scalar_size(column->type));
            }
        }
    }
}

static void watch_walls(trial *copy)
{
    tl_particles *particles = &copy->particles;
    tl_particles_add_column(particles,
                            (tl_column){.type = TL_INT64, .pointer = (void *)&copy->home});
    for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
        tl_particles_add_column(
            particles, (tl_column){.type = TL_FLOAT32, .pointer = (void *)&copy->force[axis]});
    }
    for (size_t i = 0; i < particles->count; i++) {
        copy->home[i] = (int64_t)tl_ranks_own(particles->ranks) << 32 | (int64_t)i;
    }
}

static void keep_wall_forces(trial *copy)
{
    tl_particles *particles = &copy->particles;
    if (particles->ranks != NULL) {
        uint32_t *homes = tl_resize(NULL, particles->count, sizeof *homes);
        for (size_t i = 0; i < particles->count; i++) {
            homes[i] = (uint32_t)(copy->home[i] >> 32);
        }
        tl_particles_send(particles, 0, homes);
        free(homes);
    }
    copy->parcel->wall_forces = tl_allocate(particles->count, sizeof *copy->parcel->wall_forces);
    for (size_t i = 0; i < particles->count; i++) {
        for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
            copy->parcel->wall_forces[(uint32_t)copy->home[i]][axis] = copy->force[axis][i];
        }
    }
}

static void add_load(tl_parcel_load **loads, size_t *count, tl_parcel_load given, double duration)
{
    size_t n = 0;
    while (n < *count && ((*loads)[n].body != given.body || (*loads)[n].fluid != given.fluid)) {
        n++;
    }
    if (n == *count) {
        *loads = tl_resize(*loads, ++*count, sizeof **loads);
        (*loads)[n] = (tl_parcel_load){.body = given.body, .fluid = given.fluid};
    }
    (*loads)[n].load = tl_screw_add_scaled((*loads)[n].load, given.load, 1 / duration);
}

void tl_parcel_take_reactions(tl_parcel *parcel, const tl_surfaces *surfaces,
                              const tl_roll *reactions, double duration)
{
    for (size_t i = 0; i < reactions->count; i++) {
        const tl_reaction *reaction = (const tl_reaction *)reactions->items + i;
        if (tl_vec3_length(reaction->impulse.linear) > 0) {
            add_load(&parcel->loads, &parcel->load_count,
                     (tl_parcel_load){surfaces->owners[reaction->slot].body, reaction->fluid,
                                      reaction->impulse},
                     duration);
        }
    }
}

void tl_parcel_take_sheet_loads(tl_parcel *parcel, const tl_sheets *sheets, const tl_roll *loads,
                                double duration)
{
    for (size_t i = 0; i < loads->count; i++) {
        const tl_sheet_load *load = (const tl_sheet_load *)loads->items + i;
        const tl_vec3 impulse = tl_vec3_load(load->impulse);
        const tl_vec3 place = tl_sheet_mix(sheets->position, &load->place);
        add_load(
            &parcel->sheet_loads, &parcel->sheet_load_count,
            (tl_parcel_load){load->sheet, load->fluid, {impulse, tl_vec3_cross(place, impulse)}},
            duration);
    }
}

static void observe(trial *copy, double duration)
{
    tl_liquid *liquid = &copy->liquid;
    const tl_particles *particles = &copy->particles;
    tl_liquid_gather_reactions(liquid);
    tl_liquid_gather_loads(liquid);
    tl_parcel_take_reactions(copy->parcel, &copy->surfaces, &liquid->reactions.given, duration);
    tl_parcel_take_sheet_loads(copy->parcel, copy->surfaces.sheets, &liquid->reactions.loads,
                               duration);
    const double volume = tl_particle_volume(particles->spacing, particles->dimensions);
    for (int axis = 0; axis < 3 && copy->force[axis] != NULL; axis++) {
        for (size_t i = 0; i < particles->count; i++) {
            copy->force[axis][i] +=
                (float)(liquid->rest_density[i] * volume * liquid->wall_kick[axis][i] / duration);
        }
    }
}

tl_surfaces tl_surfaces_held_still(const tl_surfaces *surfaces)
{
    tl_surfaces still = *surfaces;
    still.top_speed = 0;
    still.owners = tl_resize(NULL, still.owner_count, sizeof *still.owners);
    for (size_t slot = 0; slot < still.owner_count; slot++) {
        still.owners[slot] = surfaces->owners[slot];
        still.owners[slot].yields = false;
        still.owners[slot].velocity = still.owners[slot].spin = (tl_vec3){0, 0, 0};
    }
    return still;
}

void tl_parcel_weigh(tl_parcel *parcel, const tl_liquid *liquid, struct tl_banks *banks,
                     tl_vec3 gravity, double time)
{
    const tl_model *model = liquid->model;
    const bool watched = liquid->wall_kick[0] != NULL;
    trial copy = {.parcel = parcel, .surfaces = tl_surfaces_held_still(liquid->surfaces)};
    tl_particles_init(&copy.particles, model->dimensions, model->particles.spacing, parcel->count);
    tl_liquid_init(&copy.liquid, model, &copy.surfaces, &copy.particles, watched, liquid->pool,
                   liquid->simd);
    copy.particles.ranks = liquid->particles->ranks;
    copy.liquid.banks = banks;
    copy_particles(&copy, liquid->particles);
    /* These know of no body and no current, and no liquid sleeps that those push. */
    tl_fields *fields = tl_fields_create(model);
    if (liquid->pulls != NULL) {
        copy.liquid.pulls =
            tl_particle_pulls_create(fields, &copy.particles, liquid->pool, liquid->simd);
        tl_particle_pulls_freeze(copy.liquid.pulls, copy.liquid.strain, time);
    }
    if (watched) {
        watch_walls(&copy);
    }
    copy.liquid.stiffness = parcel->stiffness;
    copy.liquid.stiffness.modulus = parcel->stiffness.applied;
    copy.liquid.stiffness.trim = 0;
    const double h = tl_min(tl_liquid_plan(&copy.liquid, 0, model->step), model->step);
    bool sound = tl_liquid_begin_round(&copy.liquid, h, TL_LONGEST_ROUND) == TL_LIQUID_SOUND;
    copy.liquid.round.modulus = parcel->stiffness.applied;
    for (int i = 0; sound && i < TL_LONGEST_ROUND; i++) {
        sound = tl_liquid_substep(&copy.liquid, gravity) == TL_LIQUID_SOUND;
        if (sound) {
            observe(&copy, h * TL_LONGEST_ROUND);
        }
    }
    if (watched) {
        keep_wall_forces(&copy);
    }
    tl_fields_destroy(fields);
    free(copy.surfaces.owners);
    tl_liquid_free(&copy.liquid);
    tl_particles_free(&copy.particles);
    free(copy.liquid.pulls);
}
