/* Walls push particles, not nodes, so a wall may be of any shape and thickness, and need not lie
 * along the grid. A contact is a damped spring, and its friction a second one that slips at
 * Coulomb's limit (Cundall and Strack 1979), so nothing creeps. */
#include "base/memory.h"
#include "coupling/facet_planes.h"
#include "granular/sheet_touches.h"
#include "granular/yield_lanes.h"

/* Spacings a substep at which a particle that is too near a wall is moved away from it. */
static const float way_out = 0.02F;

/* An owner of this many times the mass of the layer that covers it needs no ties. */
static const float ample_heft = 4;

/* A vector of particles, and what walls have done to it so far. */
typedef struct touching {
    const tl_granular_pass *pass;
    tl_cell_block *block;
    size_t row;
    tl_ints active;
    tl_vectors point; /* spacings from the block's origin */
    tl_vectors velocity, grip;
    tl_floats radius, spring, dashpot;

    tl_vectors overlap;  /* summed over walls */
    tl_vectors pressing; /* m/s², as are the next two */
    tl_vectors rubbing;
    tl_floats hardest; /* the push of the wall that holds the grip */
    tl_vectors next_grip;
    tl_floats nearest;
    tl_floats growth; /* of the radius */
} touching;

TL_INLINE void begin(touching *it, int dimensions)
{
    const tl_granular *granular = it->pass->granular;
    const tl_granular_material *material = &granular->materials[it->block->fluid];
    const tl_floats hardness = tl_packed_hardness(material, tl_load(granular->swell + it->row));
    it->velocity = tl_load_vectors(granular->particles.velocity, it->row, dimensions);
    it->grip = tl_load_vectors(granular->grip, it->row, dimensions);
    it->radius = tl_load(granular->radius + it->row);
    it->spring = material->spring * hardness;
    it->dashpot =
        material->packs ? material->dashpot * tl_root(hardness) : tl_splat(material->dashpot);
    it->overlap = it->pressing = it->rubbing = it->next_grip = (tl_vectors){0};
    it->hardest = it->growth = tl_splat(0);
    it->nearest = tl_splat(it->pass->reach);
}

TL_INLINE tl_vectors wall_velocity(const tl_patch *patch, const tl_vectors *point, int dimensions)
{
    tl_vectors velocity = tl_splat_vector(patch->velocity);
    TL_EACH_AXIS (axis, dimensions) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        velocity.at[axis] +=
            patch->spin[next] * point->at[last] - patch->spin[last] * point->at[next];
    }
    return velocity;
}

TL_INLINE void keep_plane(const touching *it, const tl_planes *planes, tl_ints near,
                          tl_floats advance, int dimensions)
{
    tl_block_lists *lists = &it->block->lists;
    if (lists->plane_size + sizeof(tl_kept_plane) > lists->plane_capacity) {
        lists->planes = tl_reserve(lists->planes, &lists->plane_capacity,
                                   lists->plane_size + sizeof(tl_kept_plane), 1);
    }
    tl_kept_plane *kept = (void *)(lists->planes + lists->plane_size);
    const tl_floats least = tl_lesser(TL_LEAST_GAP - planes->distance, tl_splat(way_out)) +
                            advance * (it->pass->substep / it->pass->spacing);
    lists->plane_size += sizeof *kept;
    kept->row = it->row;
    tl_store(kept->distance, tl_select(near, planes->distance, tl_splat(HUGE_VALF)), TL_LANES);
    tl_store(kept->least, tl_select(near, least, tl_splat(-HUGE_VALF)), TL_LANES);
    TL_EACH_AXIS (axis, dimensions) {
        tl_store(kept->normal[axis], tl_select(near, planes->normal.at[axis], tl_splat(0)),
                 TL_LANES);
    }
}

/* What one wall gives. */
typedef struct shove {
    tl_ints lanes;
    tl_floats stuck; /* the friction given, over what would hold them */
    tl_vectors acceleration;
} shove;

/* A particle has one grip, which the wall that pushes hardest holds. Other walls only drag. */
TL_INLINE void rub(touching *it, shove *given, const tl_vectors *normal, const tl_vectors *slip,
                   tl_floats push, tl_floats friction, int dimensions)
{
    const tl_ints holds = given->lanes & (push > it->hardest);
    const tl_floats along = tl_dot(&it->grip, normal, dimensions);
    const tl_floats limit = friction * push;
    tl_vectors grip = {0};
    tl_vectors drag = {0};
    TL_EACH_AXIS (axis, dimensions) {
        grip.at[axis] = it->grip.at[axis] - along * normal->at[axis] +
                        slip->at[axis] * (it->pass->substep / it->pass->spacing);
        drag.at[axis] = tl_select(holds, it->spring * grip.at[axis], tl_splat(0)) +
                        it->dashpot * slip->at[axis];
    }
    const tl_floats tiny = tl_splat(1e-30F);
    const tl_floats wanted = tl_root(tl_dot(&drag, &drag, dimensions));
    const tl_floats stretched = it->spring * tl_root(tl_dot(&grip, &grip, dimensions));
    const tl_floats allowed = limit / tl_greater(tl_greater(wanted, limit), tiny);
    const tl_floats kept = limit / tl_greater(tl_greater(stretched, limit), tiny);
    given->stuck = allowed;
    it->hardest = tl_select(holds, push, it->hardest);
    TL_EACH_AXIS (axis, dimensions) {
        given->acceleration.at[axis] = push * normal->at[axis] - allowed * drag.at[axis];
        it->next_grip.at[axis] = tl_select(holds, kept * grip.at[axis], it->next_grip.at[axis]);
    }
    tl_add_along(&it->pressing, given->lanes, push, normal, dimensions);
    tl_add_along(&it->rubbing, given->lanes, -allowed, &drag, dimensions);
}

/* The share of a particle's mass that makes its push implicit in the wall's velocity. */
TL_INLINE float tied_share(const touching *it, int lane)
{
    const tl_granular_pass *pass = it->pass;
    return pass->substep * (it->spring[lane] * pass->substep / pass->spacing + it->dashpot[lane]);
}

/* Its mass, over that of a layer of the block's particles that covers it. */
static float relative_heft(const touching *it, const tl_patch *patch)
{
    const tl_fluid_def *fluid = &it->pass->granular->model->fluids[it->block->fluid];
    return patch->heft / ((float)fluid->density * it->pass->spacing);
}

/* One by one, so that the width of a vector changes no sum. Friction that slips is tied too, as a
 * dashpot of the same force, or it would throw a light body past the particle's speed. */
static void react(const touching *it, const tl_patch *patch, const tl_vectors *normal,
                  const shove *given, tl_reaction *sum)
{
    const tl_granular_pass *pass = it->pass;
    const float borne = relative_heft(it, patch) / ample_heft;
    tl_screw total = sum->impulse;
    for (unsigned bits = tl_mask_bits(given->lanes); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        const tl_floats *push = given->acceleration.at;
        const float arm[3] = {it->point.at[0][lane] - patch->center[0],
                              it->point.at[1][lane] - patch->center[1],
                              it->point.at[2][lane] - patch->center[2]};
        const tl_vec3 force = {push[0][lane], push[1][lane], push[2][lane]};
        total.linear = tl_vec3_sub(total.linear, force);
        total.angular = tl_vec3_sub(total.angular, tl_vec3_cross(tl_vec3_load(arm), force));
        const float share = patch->yields ? tied_share(it, lane) - borne : 0;
        if (share > 0) {
            const float stuck = share * given->stuck[lane];
            const tl_grain_tie tie = {
                (uint32_t)(it->row + (size_t)lane),
                sum->slot,
                share - stuck,
                stuck,
                {normal->at[0][lane], normal->at[1][lane], normal->at[2][lane]},
                {arm[0], arm[1], arm[2]}};
            tl_granular_tie(pass, it->block, sum, tie);
        }
    }
    sum->impulse = total;
}

/* The counterpart of the stress that the scatter adds for a particle that smears. */
static void slip_at_foot(const touching *it, const tl_vectors *normal, tl_vectors *slip,
                         int dimensions)
{
    const tl_granular *granular = it->pass->granular;
    const tl_floats arm = tl_foot_arm(it->pass, &granular->materials[it->block->fluid], it->row);
    for (int a = 0; a < dimensions && a < 3; a++) {
        for (int b = 0; b < dimensions && b < 3; b++) {
            slip->at[a] -= arm * normal->at[b] *
                           (tl_load(granular->gradient[a][b] + it->row) +
                            tl_load(granular->gradient[b][a] + it->row));
        }
    }
}

/* `slip` is the particles' velocity less the wall's. A negative friction leaves it to them. */
TL_INLINE shove press(touching *it, const tl_planes *planes, tl_ints near, tl_vectors slip,
                      tl_floats friction, int dimensions)
{
    const tl_vectors *normal = &planes->normal;
    it->nearest = tl_select(near, tl_lesser(planes->distance, it->nearest), it->nearest);
    /* A wall that faces as an earlier one does pushes only by what that has left. */
    const tl_floats overlap = it->radius - tl_greater(planes->distance, tl_splat(0)) -
                              tl_positive(tl_dot(&it->overlap, normal, dimensions));
    const tl_floats parting = tl_dot(&slip, normal, dimensions);
    const tl_floats push = it->spring * overlap - it->dashpot * parting;
    shove given = {.lanes = near & (overlap > 0x1p-20F) & (push > 0.0F)};
    if (tl_any(given.lanes)) {
        const float own = it->pass->granular->materials[it->block->fluid].wall_friction;
        tl_add_along(&it->overlap, given.lanes, overlap, normal, dimensions);
        if (it->pass->granular->materials[it->block->fluid].smears) {
            slip_at_foot(it, normal, &slip, it->pass->granular->particles.dimensions);
        }
        tl_add_along(&slip, given.lanes, -tl_dot(&slip, normal, dimensions), normal, dimensions);
        /* A particle that is held at the least gap overlaps by what it would have gone on. */
        it->growth =
            tl_select(given.lanes & (planes->distance < 1.01F * TL_LEAST_GAP),
                      it->growth + tl_positive(-parting) * (it->pass->substep / it->pass->spacing),
                      it->growth);
        rub(it, &given, normal, &slip, push, tl_select(friction < 0.0F, tl_splat(own), friction),
            dimensions);
    }
    return given;
}

TL_INLINE void meet(touching *it, const tl_patch *patch, const tl_planes *planes, tl_ints near,
                    tl_reaction *sum, int dimensions)
{
    const tl_vectors *normal = &planes->normal;
    tl_vectors slip = it->velocity;
    tl_floats advance = tl_splat(0);
    if (patch->moves) {
        const tl_vectors wall = wall_velocity(patch, &it->point, dimensions);
        advance = tl_dot(&wall, normal, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            slip.at[axis] -= wall.at[axis];
        }
    }
    const float firmness =
        patch->yields && patch->span < TL_SMALL_SPAN ? relative_heft(it, patch) / TL_FIRM_HEFT : 1;
    const tl_floats spring = it->spring;
    const tl_floats dashpot = it->dashpot;
    if (firmness < 1) {
        it->spring *= firmness;
        it->dashpot *= firmness;
    } else {
        keep_plane(it, planes, near, advance, dimensions);
    }
    const shove given = press(it, planes, near, slip, tl_splat(patch->friction), dimensions);
    if (tl_any(given.lanes)) {
        react(it, patch, normal, &given, sum);
    }
    it->spring = spring;
    it->dashpot = dashpot;
}

/* The next touch of each particle that has one left. */
static void meet_sheet(touching *it, tl_grain_touch *const touches[TL_LANES], tl_ints near)
{
    tl_planes planes = {0};
    tl_vectors slip = it->velocity;
    tl_floats friction = tl_splat(0);
    for (unsigned bits = tl_mask_bits(near); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        planes.distance[lane] = touches[lane]->distance;
        friction[lane] = touches[lane]->friction;
        TL_EACH_AXIS (axis, 3) {
            planes.normal.at[axis][lane] = touches[lane]->normal[axis];
            slip.at[axis][lane] -= touches[lane]->velocity[axis];
        }
    }
    /* No guard holds a particle at the least gap from a sheet, so its overlap goes on growing, even
     * within the sheet's radius, and the particle need not. */
    const tl_floats radius = it->radius;
    const tl_floats growth = it->growth;
    it->radius += tl_positive(-planes.distance);
    const shove given = press(it, &planes, near, slip, friction, 3);
    it->radius = radius;
    it->growth = tl_lesser(it->growth, growth);
    const tl_floats damping =
        tl_select(given.lanes, -it->dashpot * tl_dot(&slip, &planes.normal, 3), tl_splat(0));
    tl_add_along(&it->rubbing, given.lanes, -damping, &planes.normal, 3);
    for (unsigned bits = tl_mask_bits(near); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        touches[lane]->damping = damping[lane];
        touches[lane]->tied *= tied_share(it, lane);
        TL_EACH_AXIS (axis, 3) {
            touches[lane]->acceleration[axis] =
                given.lanes[lane] ? given.acceleration.at[axis][lane] : 0;
        }
    }
}

/* Takes the touches of the vector's particles, which are the next, and returns those after. */
static __attribute__((noinline)) tl_grain_touch *meet_sheets(touching *it, tl_grain_touch *next,
                                                             const tl_grain_touch *end)
{
    tl_grain_touch *touches[TL_LANES] = {NULL};
    tl_ints near = {0};
    for (; next < end && next->row < it->row + TL_LANES; next++) {
        const size_t lane = next->row - it->row;
        touches[lane] = near[lane] ? touches[lane] : next;
        near[lane] = -1;
    }
    while (tl_any(near)) {
        meet_sheet(it, touches, near);
        for (unsigned bits = tl_mask_bits(near); bits != 0; bits &= bits - 1) {
            const int lane = __builtin_ctz(bits);
            const tl_grain_touch *after = ++touches[lane];
            near[lane] = after < next && after->row == it->row + (size_t)lane ? -1 : 0;
        }
    }
    return next;
}

TL_INLINE void finish(const touching *it, size_t count, int dimensions)
{
    const tl_granular *granular = it->pass->granular;
    const tl_ints near = it->nearest < it->pass->reach;
    const tl_floats roomy = tl_limit(
        tl_greater(it->radius + it->growth, tl_lesser(it->nearest, tl_splat(TL_USUAL_RADIUS))), 0,
        TL_GREATEST_RADIUS);
    tl_store(granular->radius + it->row, tl_select(near, roomy, it->radius), count);
    TL_EACH_AXIS (axis, dimensions) {
        tl_store(granular->grip[axis] + it->row,
                 tl_select(near, it->next_grip.at[axis], it->grip.at[axis]), count);
        tl_store(granular->pressing[axis] + it->row, it->pressing.at[axis], count);
        tl_store(granular->contact[axis] + it->row, it->pressing.at[axis] + it->rubbing.at[axis],
                 count);
    }
}

/* Out of line, so that plain walls do not pay for it. */
static __attribute__((noinline)) tl_planes facet_planes(const tl_patches *patches,
                                                        const tl_patch *patch,
                                                        const tl_vectors *points, float reach,
                                                        int dimensions)
{
    return dimensions == 3 ? tl_facet_planes(patches, patch, points, reach, NULL, 3)
                           : tl_facet_planes(patches, patch, points, reach, NULL, 2);
}

TL_INLINE void touch(const tl_granular_pass *pass, tl_cell_block *block,
                     struct tl_granular_worker *worker, const tl_block_sheets *sheets,
                     int dimensions)
{
    const tl_patches *patches = &worker->patches;
    const size_t end = (size_t)block->first + block->count;
    tl_grain_touch *next = sheets != NULL ? sheets->touches : NULL;
    const tl_grain_touch *last = sheets != NULL ? next + sheets->touch_count : NULL;
    touching it = {.pass = pass, .block = block};
    for (it.row = block->first; it.row < end; it.row += TL_LANES) {
        bool begun = false;
        TL_EACH_AXIS (axis, dimensions) {
            it.point.at[axis] =
                tl_to_floats(tl_load_places(pass->granular->cells.place[axis] + it.row)) *
                (float)(1 / TL_TICKS_A_SPACING);
        }
        it.active = tl_first_lanes(end - it.row);
        for (size_t i = 0; i < patches->count; i++) {
            const tl_patch *patch = &patches->items[i];
            const bool faceted = patch->kind == TL_PATCH_FACETS;
            if (faceted ? !tl_any(tl_facets_near(patch, &it.point, pass->reach, dimensions))
                        : !tl_patch_may_reach(patch, &it.point, pass->reach, dimensions)) {
                continue;
            }
            const tl_planes planes =
                faceted ? facet_planes(patches, patch, &it.point, pass->reach, dimensions)
                        : tl_patch_planes(patch, &it.point, dimensions);
            const tl_ints near = it.active & (planes.distance < pass->reach);
            if (!tl_any(near)) {
                continue;
            }
            if (!begun) {
                begin(&it, dimensions);
                begun = true;
            }
            meet(&it, patch, &planes, near, &worker->sums[i], dimensions);
        }
        if (next != last && next->row < it.row + TL_LANES) {
            if (!begun) {
                begin(&it, dimensions);
                begun = true;
            }
            next = meet_sheets(&it, next, last);
        }
        if (begun) {
            finish(&it, end - it.row, dimensions);
        }
    }
}

void TL_VARIANT(tl_granular_touch)(const tl_granular_pass *pass, tl_cell_block *block,
                                   struct tl_granular_worker *worker)
{
    const tl_granular *granular = pass->granular;
    const size_t index = (size_t)(block - granular->cells.blocks);
    const tl_block_sheets *sheets =
        granular->sheets != NULL
            ? tl_grain_sheets_touch(granular, index, (size_t)(worker - granular->workers))
            : NULL;
    tl_granular_find_walls(pass, block, worker);
    if (worker->patches.count == 0 && sheets == NULL) {
        return;
    }
    if (pass->granular->particles.dimensions == 3) {
        touch(pass, block, worker, sheets, 3);
    } else {
        touch(pass, block, worker, sheets, 2);
    }
    tl_granular_react(pass, block, worker);
    if (sheets != NULL) {
        block->untouched = false;
        tl_grain_sheets_give(granular, index);
    }
}
