/* Particles sleep together with the deformables near them. A cloth that went on without its load
 * would spring through them, so neither is ever awake in a step in which the other sleeps. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/parts.h"

typedef struct nearness {
    const tl_sheets *sheets;
    tl_vec3 point;
    double reach;
    bool *near; /* by id */
} nearness;

static void note_near(void *context, size_t id, tl_vec3 shift)
{
    const nearness *it = context;
    const double reach = it->reach + it->sheets->items[id].radius;
    it->near[id] = it->near[id] ||
                   tl_sheet_nearest(it->sheets, id, tl_vec3_add(it->point, shift), reach).count > 0;
}

/* Sets those within reach of the rows. */
static void find_near(const tl_world *world, const tl_particles *particles, const uint32_t *rows,
                      size_t count, bool *near)
{
    nearness it = {world->surfaces.sheets, .reach = tl_slumber_reach(world)};
    it.near = near;
    for (size_t n = 0; n < count; n++) {
        it.point = tl_particle_position(particles, rows[n]);
        tl_sheets_visit(it.sheets,
                        tl_fluid_filter(&world->model->fluids[particles->fluid[rows[n]]]),
                        tl_bounds_widen((tl_bounds){it.point, it.point}, it.reach), note_near, &it);
    }
}

void tl_slumber_find_sheets(const tl_world *world, const tl_ward *ward, const uint32_t *rows,
                            size_t count, tl_sleeper *sleeper)
{
    const tl_sheets *sheets = world->surfaces.sheets;
    if (sheets == NULL) {
        return;
    }
    bool *near = tl_allocate(sheets->count, sizeof *near);
    size_t capacity = 0;
    find_near(world, ward->particles, rows, count, near);
    tl_ranks_any_of(ward->particles->ranks, near, sheets->count);
    for (size_t id = 0; id < sheets->count; id++) {
        if (near[id]) {
            sleeper->sheets =
                tl_reserve(sleeper->sheets, &capacity, sleeper->sheet_count + 1, sizeof id);
            sleeper->sheets[sleeper->sheet_count++] = id;
        }
    }
    free(near);
}

static bool is_restless(const tl_world *world, size_t id)
{
    const tl_deformable *one = &world->deformables.items[id];
    return one->roused ||
           (one->awake && (one->still < world->model->sleep.steps || one->still == 0));
}

/* A region that is not calm holds its sheets, and a sheet that is held stirs its regions. Returns
 * whether that changed anything. */
static bool spread_unrest(const tl_sleeper *region, bool *calm, bool *held)
{
    bool changed = false;
    for (size_t n = 0; n < region->sheet_count; n++) {
        changed |= held[region->sheets[n]] == *calm;
        *calm &= !held[region->sheets[n]];
        held[region->sheets[n]] |= !*calm;
    }
    return changed;
}

void tl_slumber_consult_sheets(tl_world *world, bool *calm)
{
    const tl_ward *wards = world->slumber.wards;
    const size_t count = wards[TL_LIQUID_WARD].ready.count + wards[TL_SOLID_WARD].ready.count;
    bool any = false;
    for (size_t region = 0; region < count; region++) {
        any |= calm[region];
    }
    if (!any || world->surfaces.sheets == NULL) {
        return;
    }
    tl_sleeper *near = tl_allocate(count, sizeof *near);
    tl_sleeper *next = near;
    for (const tl_ward *ward = wards; ward < wards + TL_WARDS; ward++) {
        const tl_regions *regions = &ward->ready;
        for (size_t region = 0; region < regions->count; region++) {
            tl_slumber_find_sheets(world, ward, regions->rows + regions->starts[region],
                                   regions->starts[region + 1] - regions->starts[region], next++);
        }
    }
    for (size_t id = 0; id < world->deformables.count; id++) {
        world->drench.held[id] = is_restless(world, id);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t region = 0; region < count; region++) {
            changed |= spread_unrest(&near[region], &calm[region], world->drench.held);
        }
    }
    for (size_t region = 0; region < count; region++) {
        free(near[region].sheets);
    }
    free(near);
}

static bool keeps_asleep(const tl_ward *ward, size_t id)
{
    for (size_t i = 0; i < ward->dormant.count; i++) {
        for (size_t n = 0; n < ward->sleepers[i].sheet_count; n++) {
            if (ward->sleepers[i].sheets[n] == id) {
                return true;
            }
        }
    }
    return false;
}

bool tl_slumber_keeps_asleep(const tl_world *world, size_t id)
{
    return keeps_asleep(&world->slumber.wards[TL_LIQUID_WARD], id) ||
           keeps_asleep(&world->slumber.wards[TL_SOLID_WARD], id);
}

bool tl_sleeper_has_sheet_in(const tl_world *world, const tl_sleeper *sleeper, tl_bounds box)
{
    bool any = false;
    for (size_t n = 0; n < sleeper->sheet_count; n++) {
        const tl_sheet *sheet = &world->surfaces.sheets->items[sleeper->sheets[n]];
        any |= tl_bounds_overlap(box, tl_bounds_widen(sheet->bounds, 2 * sheet->def->radius));
    }
    return any;
}

bool tl_sleeper_has_stirred_sheet(const tl_world *world, const tl_sleeper *sleeper)
{
    bool any = false;
    for (size_t n = 0; n < sleeper->sheet_count; n++) {
        const tl_deformable *one = &world->deformables.items[sleeper->sheets[n]];
        any |= one->awake || one->roused || one->gone;
    }
    return any;
}

bool tl_sleeper_hangs_from(const tl_world *world, const tl_sleeper *sleeper, size_t body)
{
    bool any = false;
    for (size_t n = 0; n < sleeper->sheet_count; n++) {
        const tl_deformable_def *def = &world->model->deformables[sleeper->sheets[n]];
        for (size_t i = 0; i < def->pin_count; i++) {
            any |= def->pins[i].body == (ptrdiff_t)body;
        }
    }
    return any;
}
