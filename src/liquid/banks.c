/* What grains add to the liquid's density, and the impulses between the two. */
#include "liquid/banks.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* The shares of a squared slope that count towards a contact's stiffness: for the particle, and for
 * grains of its density, which their grid ties to some layers behind them. */
static const float own_steepness = 0.5F;
static const float grain_steepness = 0.3F;

/* Of the fill beside a lattice: from here on a particle is past the first layer's place. */
static const float deep_fill = 1.5F;

/* A smaller share of a kernel is no contact. */
static const float least_fill = 1e-6F;

void tl_banks_free(tl_banks *banks)
{
    for (size_t i = 0; i < banks->shore_capacity; i++) {
        const tl_shore *shore = &banks->shores[i];
        free(shore->anchors);
        free(shore->grains);
        free(shore->particles);
        free(shore->listed);
        free(shore->pairs);
        free(shore->cover);
    }
    free(banks->shores);
    free(banks->items);
    free(banks->lent);
    tl_roll_free(&banks->pushes);
    tl_banks_give_back(banks);
}

void tl_banks_sorted(tl_banks *banks, size_t block_count)
{
    const size_t before = banks->shore_capacity;
    banks->shores =
        tl_reserve(banks->shores, &banks->shore_capacity, block_count, sizeof *banks->shores);
    memset(banks->shores + before, 0, (banks->shore_capacity - before) * sizeof *banks->shores);
    banks->edition++;
}

static void clear_floats(tl_shore *shore, size_t count)
{
    const size_t length = count + TL_COLUMN_PADDING;
    shore->cover = tl_reserve(shore->cover, &shore->float_capacity, 5 * length, sizeof(float));
    memset(shore->cover, 0, 5 * length * sizeof(float));
    shore->give = shore->cover + length;
    for (size_t axis = 0; axis < 3; axis++) {
        shore->slope[axis] = shore->give + (1 + axis) * length;
    }
}

/* The sums over one particle's pairs. */
typedef struct contact {
    float fill, slope[3];
    float lightness; /* times the fill */
} contact;

/* Writes those of the listed grains that are within a kernel radius as pairs, from `*end` on. */
static contact find_pairs(const tl_liquid_pass *pass, const tl_shore *shore, const float at[3],
                          size_t first_listed, size_t listed_end, uint32_t *end)
{
    tl_shore_pair *const first = shore->pairs + *end;
    tl_shore_pair *last = first;
    for (size_t n = first_listed; n < listed_end; n++) {
        const float *other = shore->grains[shore->listed[n]].at;
        const float way[3] = {at[0] - other[0], at[1] - other[1], at[2] - other[2]};
        const float squared = way[0] * way[0] + way[1] * way[1] + way[2] * way[2];
        *last = (tl_shore_pair){shore->listed[n], squared, {way[0], way[1], way[2]}};
        last += squared < 1;
    }
    contact sum = {0};
    for (tl_shore_pair *pair = first; pair < last; pair++) {
        const float t = 1 - sqrtf(pair->fill);
        const float cubed = t * t * t * pass->inverse_sum;
        pair->fill = cubed * t * (5 - 4 * t);
        sum.fill += pair->fill;
        sum.lightness += pair->fill * shore->grains[pair->grain].lightness;
        for (int axis = 0; axis < 3; axis++) {
            pair->slope[axis] *= 20 * cubed;
            sum.slope[axis] += pair->slope[axis];
        }
    }
    *end = (uint32_t)(last - shore->pairs);
    return sum;
}

/* Liquid pushes with the pressures of both particles of a pair, and a grain has none. So the cover
 * goes as the square of the fill: beside a lattice of grains it is what liquid in their place would
 * add, and has twice the slope. Deeper in, it goes on straight. Further out it tends to the fill
 * itself, so that a lone grain displaces its volume too. */
static void note_contact(const tl_liquid_pass *pass, const tl_block *block, tl_shore *shore,
                         tl_shore_particle *particle, const contact *sum)
{
    const tl_liquid *liquid = pass->liquid;
    const float usual = (float)liquid->kernel.beyond;
    const float curved = sum->fill < deep_fill * usual ? sum->fill : deep_fill * usual;
    const size_t index = particle->index;
    float steepness = 0;
    const float thin = sum->fill < usual ? 1 - sum->fill / usual : 0;
    particle->gain = 2 * curved / usual + thin * (3 * thin - 2);
    shore->cover[index] = curved / usual * (2 * sum->fill - curved) + thin * thin * sum->fill;
    for (int axis = 0; axis < 3; axis++) {
        const float slope = shore->slope[axis][index] = particle->gain * sum->slope[axis];
        steepness += slope * slope;
    }
    const float heft = liquid->rest_density[block->first + index] * sum->lightness / sum->fill;
    steepness *= own_steepness + grain_steepness * heft;
    shore->give[index] = steepness > pass->steepest ? 1 - pass->steepest / steepness : 0;
}

const tl_shore *tl_shore_measure(const tl_liquid_pass *pass, size_t block)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_block *own = &liquid->neighbors.grid.blocks[block];
    tl_shore *shore = &liquid->banks->shores[block];
    tl_shore_renew(liquid, block);
    shore->touched = false;
    if (shore->particle_count == 0) {
        return NULL;
    }
    for (size_t n = 0; n < shore->grain_count; n++) {
        tl_shore_place_grain(liquid, &shore->grains[n]);
    }
    clear_floats(shore, own->count);
    uint32_t pair_end = 0;
    for (size_t n = 0, first = 0; n < shore->particle_count; n++) {
        tl_shore_particle *particle = &shore->particles[n];
        float at[3];
        tl_shore_place_particle(liquid, own, particle->index, at);
        const contact sum = find_pairs(pass, shore, at, first, particle->listed_end, &pair_end);
        first = particle->listed_end;
        particle->pair_end = pair_end;
        particle->fill = sum.fill > least_fill ? sum.fill : 0;
        if (particle->fill > 0) {
            note_contact(pass, own, shore, particle, &sum);
            shore->touched = true;
        }
    }
    return shore->touched ? shore : NULL;
}

bool tl_shore_overhangs(const tl_liquid *liquid, size_t block, tl_vec3 up)
{
    const tl_shore *shore = &liquid->banks->shores[block];
    for (size_t n = 0; shore->touched && n < shore->particle_count; n++) {
        const size_t i = shore->particles[n].index;
        const tl_vec3 slope = {shore->slope[0][i], shore->slope[1][i], shore->slope[2][i]};
        if (shore->particles[n].fill > liquid->kernel.beyond / 2 &&
            tl_vec3_dot(slope, up) < -0.7 * tl_vec3_length(slope)) {
            return true;
        }
    }
    return false;
}

/* The share of a particle's slip along the grains that they take in a substep: by the stress of a
 * turbulent boundary layer, as a wall does, and by viscosity across half a spacing. */
static double shear_share(const tl_liquid_pass *pass, size_t row, double layer, double slip)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_fluid_def *fluid = &liquid->model->fluids[liquid->particles->fluid[row]];
    const double viscosity = fluid->traits.viscosity;
    const double friction = tl_min(fluid->friction, viscosity > 0 ? TL_WATER_FRICTION : 1);
    const double viscous =
        2 * fluid->friction * viscosity / (fluid->density * liquid->rules.spacing);
    const double loss = layer * pass->drag * (friction * slip + (1 - friction) * viscous);
    return loss / (loss + (1 - friction) + 0x1p-40);
}

/* kg/(m² s) that a particle gives the grains of its pairs by moving against them. One that has come
 * well past the first layer's place stops without a bounce. */
static tl_vec3 drag(const tl_liquid_pass *pass, const tl_shore *shore, size_t row,
                    const tl_shore_particle *particle, size_t first_pair)
{
    const tl_liquid *liquid = pass->liquid;
    const int dimensions = liquid->particles->dimensions == 3 ? 3 : 2;
    float flow[3] = {0, 0, 0};
    float slope[3] = {0, 0, 0};
    float lightness = 0;
    for (size_t n = first_pair; n < particle->pair_end; n++) {
        const tl_shore_pair *pair = &shore->pairs[n];
        const tl_shore_grain *grain = &shore->grains[pair->grain];
        const tl_bank *bank = &liquid->banks->items[grain->bank];
        lightness += pair->fill * grain->lightness;
        for (int axis = 0; axis < dimensions; axis++) {
            flow[axis] += pair->fill * bank->velocity[axis][grain->index];
            slope[axis] += pair->slope[axis];
        }
    }
    const double layer = particle->fill / liquid->kernel.beyond;
    const tl_vec3 normal = tl_vec3_normalize(tl_vec3_load(slope));
    const tl_vec3 motion = tl_vec3_add_scaled(tl_particle_velocity(liquid->particles, row),
                                              tl_vec3_load(flow), -1.0 / particle->fill);
    const double parting = tl_vec3_dot(motion, normal);
    const tl_vec3 slip = tl_vec3_add_scaled(motion, normal, -parting);
    const double stopped = tl_min(parting, 0) * tl_clamp(layer - deep_fill, 0, 1);
    const double share = shear_share(pass, row, layer, tl_vec3_length(slip));
    const double mass = 1 / (1.0 / liquid->rest_density[row] + (double)lightness / particle->fill);
    return tl_vec3_add_scaled(tl_vec3_scale(slip, mass * share), normal, mass * stopped);
}

const tl_shore *tl_shore_push(const tl_liquid_pass *pass, size_t block)
{
    const tl_liquid *liquid = pass->liquid;
    tl_shore *shore = &liquid->banks->shores[block];
    if (!shore->touched) {
        return NULL;
    }
    for (size_t n = 0, first = 0; n < shore->particle_count;
         first = shore->particles[n++].pair_end) {
        const tl_shore_particle *particle = &shore->particles[n];
        const size_t row = liquid->neighbors.grid.blocks[block].first + particle->index;
        if (particle->fill == 0) {
            continue;
        }
        float dragged[3] = {0, 0, 0};
        if (pass->first) {
            tl_vec3_store(dragged, drag(pass, shore, row, particle, first));
        }
        for (int axis = 0; axis < (liquid->particles->dimensions == 3 ? 3 : 2); axis++) {
            liquid->particles->velocity[axis][row] -= dragged[axis] / liquid->rest_density[row];
            dragged[axis] /= particle->fill;
        }
        const float strength = pass->kick * liquid->pressure[row] * particle->gain;
        for (size_t k = first; k < particle->pair_end; k++) {
            const tl_shore_pair *pair = &shore->pairs[k];
            float *momentum = shore->grains[pair->grain].momentum;
            for (int axis = 0; axis < 3; axis++) {
                momentum[axis] += dragged[axis] * pair->fill - strength * pair->slope[axis];
            }
        }
    }
    return shore;
}

/* What one block has given a grain. */
typedef struct shove {
    uint32_t bank, index;
    float acceleration[3];
} shove;

static void list_shoves(const tl_liquid *liquid, size_t block)
{
    tl_banks *banks = liquid->banks;
    const tl_shore *shore = &banks->shores[block];
    const float rate = (float)(1 / liquid->round.substep);
    shove *shoves = tl_resize(NULL, shore->grain_count, sizeof *shoves);
    for (size_t n = 0; n < shore->grain_count; n++) {
        tl_shore_grain *grain = &shore->grains[n];
        shoves[n] = (shove){.bank = grain->bank, .index = grain->index};
        for (int axis = 0; axis < 3; axis++) {
            shoves[n].acceleration[axis] = grain->momentum[axis] * grain->lightness * rate;
            grain->momentum[axis] = 0;
        }
    }
    tl_roll_add(&banks->pushes, liquid->neighbors.grid.blocks[block].number, shoves,
                shore->grain_count, sizeof *shoves);
    free(shoves);
}

void tl_banks_hand_over(const tl_liquid *liquid)
{
    tl_banks *banks = liquid->banks;
    tl_roll_clear(&banks->pushes);
    for (size_t block = 0; block < liquid->neighbors.grid.block_count; block++) {
        if (banks->shores[block].touched) {
            list_shoves(liquid, block);
        }
    }
    tl_roll_pool(&banks->pushes, liquid->particles->ranks, sizeof(shove));
    const shove *shoves = banks->pushes.items;
    for (size_t n = 0; n < banks->pushes.count; n++) {
        const tl_bank *bank = &banks->items[shoves[n].bank];
        for (int axis = 0; axis < 3 && bank->push[axis] != NULL; axis++) {
            bank->push[axis][shoves[n].index] += shoves[n].acceleration[axis];
        }
    }
    banks->touched |= banks->pushes.count > 0;
}

void tl_banks_weigh(tl_liquid *liquid)
{
    tl_liquid_pass pass = tl_liquid_pass_make(liquid);
    pass.kick *= (float)liquid->rules.iterations;
    for (size_t block = 0; block < liquid->neighbors.grid.block_count; block++) {
        tl_shore_push(&pass, block);
    }
    tl_banks_hand_over(liquid);
}
