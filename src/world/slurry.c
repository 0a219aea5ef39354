#include "world/slurry.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "granular/spread.h"
#include "liquid/banks.h"
#include "world/parts.h"

/* Spacings: a site that is nearer than this to a particle of the other kind is taken. No point
 * within a lattice is further from its sites. */
static const double least_gap = 0.9;

typedef struct slurry {
    tl_banks banks; /* first, since the liquid's pointer to them is the only one */
    uint64_t sorts; /* the grains', as the banks were made */
    tl_spreading spreading;
} slurry;

static bool any_meet(const tl_model *model)
{
    bool any = false;
    for (size_t a = 0; a < model->fluid_count; a++) {
        for (size_t b = 0; b < a; b++) {
            any |= tl_fluid_is_solid(model, a) != tl_fluid_is_solid(model, b) &&
                   tl_fluids_meet(model->fluids, a, b);
        }
    }
    return any;
}

static void add_columns(tl_granular *granular)
{
    for (int axis = 0; axis < granular->model->dimensions; axis++) {
        tl_particles_add_column(
            &granular->particles,
            (tl_column){.type = TL_FLOAT32, .pointer = (void *)&granular->borne[axis]});
    }
}

void tl_slurry_init(tl_world *world)
{
    tl_granular *granular = &world->granular;
    if (!any_meet(world->model)) {
        return;
    }
    slurry *made = tl_allocate(1, sizeof *made);
    made->banks.grains = &granular->particles;
    world->liquid.banks = &made->banks;
    add_columns(granular);
}

void tl_slurry_free(tl_world *world)
{
    if (world->liquid.banks != NULL) {
        tl_banks_free(world->liquid.banks);
        free(((slurry *)world->liquid.banks)->spreading.items);
        free(world->liquid.banks);
    }
}

static void forget_pushes(tl_world *world)
{
    const tl_granular *granular = &world->granular;
    for (int axis = 0; world->liquid.banks->touched && axis < world->model->dimensions; axis++) {
        memset(granular->borne[axis], 0, granular->particles.count * sizeof(float));
    }
    world->liquid.banks->touched = false;
}

static tl_bank bank_of(const tl_granular *granular, const tl_cell_block *block)
{
    tl_bank bank = {block->fluid, block->count, .bounds = tl_block_bounds(&granular->cells, block)};
    for (int axis = 0; axis < (granular->particles.dimensions == 3 ? 3 : 2); axis++) {
        bank.origin[axis] = block->origin[axis];
        bank.place[axis] = granular->cells.place[axis] + block->first;
        bank.velocity[axis] = granular->particles.velocity[axis] + block->first;
        bank.push[axis] = granular->borne[axis] + block->first;
    }
    return bank;
}

static void list_banks(tl_banks *banks, const tl_granular *granular)
{
    const tl_cell_grid *cells = &granular->cells;
    banks->count = cells->number_count;
    banks->items = tl_reserve(banks->items, &banks->capacity, banks->count, sizeof *banks->items);
    banks->bounds = tl_bounds_of(NULL, 0);
    for (size_t number = 0; cells->block_count < banks->count && number < banks->count; number++) {
        banks->items[number] = (tl_bank){.bounds = banks->bounds};
    }
    for (size_t index = 0; index < cells->block_count; index++) {
        tl_bank *bank = &banks->items[cells->blocks[index].number];
        *bank = bank_of(granular, &cells->blocks[index]);
        banks->bounds = tl_bounds_join(banks->bounds, bank->bounds);
    }
    banks->bounds = tl_ranks_join(granular->particles.ranks, banks->bounds);
}

static void make_banks(tl_world *world)
{
    const tl_granular *granular = &world->granular;
    slurry *own = (slurry *)world->liquid.banks;
    tl_banks *banks = &own->banks;
    list_banks(banks, granular);
    banks->edition += own->sorts != granular->particles.sorts;
    own->sorts = granular->particles.sorts;
}

/* A grain that is too far from the origin is for the next round to report. */
void tl_slurry_show(tl_world *world)
{
    if (world->liquid.banks != NULL &&
        tl_cell_grid_sort(&world->granular.cells, world->machine.pool)) {
        make_banks(world);
    }
}

void tl_slurry_hide(tl_world *world)
{
    if (world->liquid.banks != NULL) {
        forget_pushes(world);
        world->liquid.banks->count = 0;
        world->liquid.banks->travel = 0;
    }
}

void tl_slurry_weigh(tl_world *world)
{
    if (tl_liquid_has_banks(&world->liquid) && tl_particles_total(&world->particles) > 0) {
        tl_banks_weigh(&world->liquid);
    }
}

void tl_slurry_follow(tl_world *world)
{
    const tl_granular_round *round = &world->granular.round;
    if (world->liquid.banks != NULL && world->round.liquid && world->round.granular) {
        /* A wall may carry a grain faster than its grid moves. */
        world->liquid.banks->travel +=
            tl_max(round->top_speed, world->surfaces.top_speed) * round->substep;
        forget_pushes(world);
        make_banks(world);
    }
}

void tl_slurry_push(tl_world *world)
{
    if (tl_liquid_has_banks(&world->liquid)) {
        tl_banks_hand_over(&world->liquid);
    }
    slurry *own = (slurry *)world->liquid.banks;
    if (own != NULL && own->banks.touched) {
        tl_granular_spread(&world->granular, &own->spreading);
    }
}

tl_crowd tl_slurry_crowd(const tl_world *world, size_t fluid, tl_bounds box)
{
    const tl_particles *others =
        tl_fluid_is_solid(world->model, fluid) ? &world->particles : &world->granular.particles;
    return world->liquid.banks == NULL
               ? (tl_crowd){0}
               : tl_crowd_gather_met(others, world->model->fluids, fluid, box,
                                     world->surfaces.period, least_gap * others->spacing);
}

void tl_slurry_clear_layer(const tl_world *world, tl_layer *layer)
{
    const tl_nozzle *nozzle = layer->nozzle;
    if (world->liquid.banks == NULL) {
        return;
    }
    double deepest = 0;
    for (int64_t cell = 0; cell < nozzle->cells[0] * nozzle->cells[1]; cell++) {
        deepest = tl_max(deepest, layer->depths[cell]);
    }
    tl_crowd crowd =
        tl_slurry_crowd(world, layer->fluid, tl_mouth_bounds(&layer->mouth, nozzle, deepest));
    tl_layer_clear(layer, &crowd, world->particles.ranks);
    tl_crowd_free(&crowd);
}

void tl_slurry_ease(tl_world *world, tl_bounds box)
{
    const tl_bounds reach = tl_bounds_widen(box, world->liquid.neighbors.radius);
    bool near = false;
    for (size_t i = 0; world->liquid.banks != NULL && i < world->particles.count && !near; i++) {
        near = tl_liquid_is_within(&world->liquid, i, reach);
    }
    if (world->liquid.banks != NULL && tl_ranks_any(world->particles.ranks, near)) {
        tl_slurry_show(world);
        tl_liquid_ease(&world->liquid, box);
        tl_slurry_hide(world);
    }
}

typedef struct still_banks {
    tl_banks banks; /* first, as above */
    tl_granular copy;
} still_banks;

tl_banks *tl_slurry_hold_still(const tl_world *world, tl_bounds box)
{
    const tl_particles *grains = &world->granular.particles;
    if (world->liquid.banks == NULL || tl_particles_total(grains) == 0) {
        return NULL;
    }
    still_banks *made = tl_allocate(1, sizeof *made);
    tl_granular *copy = &made->copy;
    tl_granular_init(copy, world->model, &world->surfaces, 0, world->machine.pool,
                     world->machine.simd);
    copy->particles.ranks = grains->ranks;
    add_columns(copy);
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(box.min, box.max), 0.5);
    box = tl_bounds_widen(box, tl_slumber_reach(world));
    for (size_t row = 0; row < grains->count; row++) {
        const tl_vec3 point = tl_particle_position(grains, row);
        const tl_vec3 image = tl_surfaces_image_near(&world->surfaces, point, middle);
        if (tl_bounds_overlap(box, (tl_bounds){image, image})) {
            tl_granular_add(copy, grains->id[row], grains->fluid[row], point, (tl_vec3){0, 0, 0});
        }
    }
    made->banks = (tl_banks){.grains = &copy->particles, .edition = 1};
    if (tl_cell_grid_sort(&copy->cells, world->machine.pool)) {
        list_banks(&made->banks, copy);
    }
    return &made->banks;
}

void tl_slurry_let_go(tl_banks *banks)
{
    if (banks != NULL) {
        tl_banks_free(banks);
        tl_granular_free(&((still_banks *)banks)->copy);
        free(banks);
    }
}
