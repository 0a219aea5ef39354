/* How deep a character stands, and how the water flows round it. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/parts.h"

enum {
    SECTORS = 8,
    MOST_LAYERS = 96
};

/* In spacings: the ring round it in which particles show the level. */
static const double ring_width = 2.5;

/* In radii: where they show the flow, which nearer by is the character's own. */
static const double flow_start = 3;
static const double flow_end = 6;

/* Sums in these units do not depend on the particles' order. */
static const double speed_unit = 0x1p-20;

typedef struct sounding {
    double tops[SECTORS][MOST_LAYERS]; /* m above `floor`, of the highest particle; 0 for none */
    double floor, layer;               /* m */
    int64_t near[TL_MOST_FLUIDS];
    int64_t flow[3], flow_count;
    int64_t grains; /* under its feet */
} sounding;

static int sector_of(tl_vec3 offset, int dimensions)
{
    return dimensions == 2
               ? offset.x > 0
               : (offset.x > 0) + 2 * (offset.y > 0) + 4 * (fabs(offset.x) > fabs(offset.y));
}

static void sound_particle(const tl_world *world, const tl_character_def *def, tl_vec3 feet,
                           const tl_particles *particles, size_t i, sounding *sum)
{
    const int up = particles->dimensions - 1;
    const double spacing = particles->spacing;
    tl_vec3 offset = tl_vec3_sub(tl_particle_position(particles, i), feet);
    const double height = tl_vec3_at(offset, up);
    tl_vec3_set(&offset, up, 0);
    const double square = tl_vec3_dot(offset, offset);
    const double ring = def->radius + ring_width * spacing;
    const double furthest = tl_max(flow_end * def->radius, ring);
    const double layer = (height - sum->floor) / sum->layer;
    const tl_fluid_def *fluid = &world->model->fluids[particles->fluid[i]];
    if (square > furthest * furthest || !(layer > 0 && layer < MOST_LAYERS) ||
        height > 1.5 * def->height ||
        !tl_filters_collide(tl_fluid_filter(fluid),
                            &tl_model_body(world->model, def->body)->colliders->finish.filter)) {
        return;
    }
    if (fluid->granular != NULL) {
        const double under = def->radius - height;
        const double touching = def->radius + 1.25 * spacing;
        sum->grains += under > 0.5 * def->radius && square + under * under < touching * touching;
    } else if (square < ring * ring) {
        double *top = &sum->tops[sector_of(offset, up + 1)][(int)layer];
        *top = tl_max(*top, height - sum->floor);
        sum->near[particles->fluid[i]]++;
    } else if (square > flow_start * flow_start * def->radius * def->radius) {
        const tl_vec3 velocity = tl_particle_velocity(particles, i);
        for (int axis = 0; axis < up; axis++) {
            sum->flow[axis] +=
                (int64_t)(tl_clamp(tl_vec3_at(velocity, axis), -1e3, 1e3) / speed_unit);
        }
        sum->flow_count++;
    }
}

/* m above the feet: the top of the highest run of three layers, or of the lowest layers. So spray
 * does not count. */
static double sector_level(const sounding *sum, int sector, double spacing)
{
    const double *tops = sum->tops[sector];
    for (int layer = MOST_LAYERS - 1; layer >= 0; layer--) {
        if (tops[layer] > 0 && (layer < 4 || (tops[layer - 1] > 0 && tops[layer - 2] > 0))) {
            return tl_max(sum->floor + tops[layer] + spacing / 2, 0);
        }
    }
    return 0;
}

static int compare_levels(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

void tl_character_sound(tl_world *world, const tl_character_def *def, tl_vec3 feet,
                        tl_character *character)
{
    const tl_model *model = world->model;
    const double spacing = model->particles.spacing;
    sounding *sum = tl_allocate(1, sizeof *sum);
    sum->layer = tl_max(1.25 * spacing, 1.5 * def->height / (MOST_LAYERS - 2));
    sum->floor = -2 * sum->layer;
    const tl_particles *grains = NULL;
    for (size_t id = 0; id < model->fluid_count && grains == NULL; id++) {
        grains = model->fluids[id].granular != NULL ? tl_world_particles_of(world, id) : NULL;
    }
    for (size_t i = 0; grains != NULL && i < grains->count; i++) {
        sound_particle(world, def, feet, grains, i, sum);
    }
    for (size_t i = 0; i < world->particles.count; i++) {
        sound_particle(world, def, feet, &world->particles, i, sum);
    }
    tl_ranks *ranks = world->particles.ranks;
    tl_ranks_greatest(ranks, (double *)sum->tops, sizeof sum->tops / sizeof(double));
    tl_ranks_add(ranks, sum->near, model->fluid_count);
    tl_ranks_add(ranks, sum->flow, 3);
    tl_ranks_add(ranks, &sum->flow_count, 1);
    tl_ranks_add(ranks, &sum->grains, 1);
    double levels[SECTORS];
    for (int sector = 0; sector < SECTORS; sector++) {
        levels[sector] = sector_level(sum, sector, spacing);
    }
    /* The middle one, since a wall may take half of the ring, and a bow wave some of the rest. */
    qsort(levels, SECTORS, sizeof *levels, compare_levels);
    const double level = model->dimensions == 3 ? levels[3] : (levels[0] + levels[1]) / 2;
    size_t fluid = 0;
    for (size_t id = 1; id < model->fluid_count; id++) {
        fluid = sum->near[id] > sum->near[fluid] ? id : fluid;
    }
    if (level > 0) {
        const double unit = speed_unit / (double)(sum->flow_count > 0 ? sum->flow_count : 1);
        character->liquid =
            (tl_bathe){tl_vec3_at(feet, model->dimensions - 1) + level,
                       {unit * (double)sum->flow[0], unit * (double)sum->flow[1], 0},
                       model->fluids[fluid].density,
                       tl_party_fluid(model, fluid),
                       true};
    }
    character->on_grains = sum->grains > 0;
    free(sum);
}

/* A character drags shallow water along, so that is read on all sides of it. */
static tl_vec3 flow_round(const tl_water *water, tl_vec3 center, double distance, double time,
                          tl_vec3 own)
{
    tl_vec3 sum = {0, 0, 0};
    double count = 0;
    for (int side = 0; side < 2 * (water->dimensions - 1); side++) {
        const tl_vec3 point = tl_vec3_add_scaled(center, tl_vec3_axis(side / 2),
                                                 side % 2 == 0 ? distance : -distance);
        const tl_water_reading reading = tl_water_at(water, point, time);
        sum = tl_vec3_add_scaled(sum, reading.velocity, reading.head > 0);
        count += reading.head > 0;
    }
    return count > 0 ? tl_vec3_scale(sum, 1 / count) : own;
}

tl_bathe tl_character_bathe(tl_world *world, const tl_character_def *def, tl_vec3 feet,
                            const tl_character *character, double time)
{
    const tl_vec3 up = tl_vec3_axis(world->model->dimensions - 1);
    const tl_vec3 center = tl_vec3_add_scaled(feet, up, def->height / 2);
    tl_bathe deepest = character->liquid;
    for (size_t id = 0; id < world->waters.count; id++) {
        const tl_water *water = &world->waters.items[id];
        const tl_floater *floater = tl_waters_floater(world, def->body);
        const tl_float_part *part = floater->form->parts;
        if ((part->collider->finish.filter.physical & water->def->physical) == 0 ||
            !tl_water_holds(water, center, def->radius)) {
            continue;
        }
        const tl_water_reading reading =
            water->read(water, &(tl_water_spot){center, time, &part->spread, def->height});
        if (reading.level > tl_max(deepest.level, tl_vec3_dot(feet, up))) {
            deepest = (tl_bathe){
                reading.level,
                water->def->type == TL_WATER_VOLUME
                    ? reading.velocity
                    : flow_round(water, center, flow_end * def->radius, time, reading.velocity),
                water->def->density, tl_party_water(world->model, id), false};
        }
    }
    return deepest;
}
