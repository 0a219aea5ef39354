/* The passes of viscosity.c. Neighbours are joined by dashpots along the line between them
 * (Monaghan and Gingold 1983), which a rigid motion does not stretch. A wall is the dashpots to the
 * liquid that it displaces, in which the velocity goes on in a straight line through the wall's own
 * (Morris, Fox and Zhu 1997). The pass's strength is the duration over the kernel radius squared.
 */
#include "liquid/material_lanes.h"
#include "liquid/wall_forces.h"

/* Overlaps are undone at this many times the strain rate, but by at most this share from each side
 * in one shift. */
static const float shift_gain = 20;
static const float greatest_shift = 0.15F;

/* A strain is no flow once its change of volume is half that of a stretch along one axis alone. */
static const float flowing_swell = 0.5F;

enum {
    PARTS = 16 /* a multiple of every lane width */
};

/* A sum over a block, in which a particle's place in the block chooses the part that it adds to. */
typedef struct block_sum {
    float parts[PARTS];
    size_t next;
} block_sum;

TL_INLINE void add_terms(block_sum *sum, tl_floats terms, size_t count)
{
    float *parts = sum->parts + sum->next;
    const tl_floats kept = tl_select(tl_first_lanes(count), terms, tl_splat(0));
    tl_store(parts, tl_load(parts) + kept, TL_LANES);
    sum->next = (sum->next + TL_LANES) % PARTS;
}

TL_INLINE double value_of(const block_sum *sum)
{
    double value = 0;
    for (int part = 0; part < PARTS; part++) {
        value += sum->parts[part];
    }
    return value;
}

/* The neighbours' velocities, from where load_tile puts them. */
TL_INLINE tl_records flows_of(const tl_workspace *workspace, const uint16_t *slots,
                              const tl_records *others, bool mixed, int dimensions)
{
    return dimensions == 2 && !mixed ? (tl_records){{others->value[2], others->value[3]}}
                                     : tl_gather_neighbors(workspace->layers[1], slots);
}

/* Σ w (Δu·q + |Δu|² turning) q, with w times the harmonic mean of the viscosities if they are
 * mixed. Two particles that circle each other draw apart in a straight drift, by the second term.
 */
TL_INLINE tl_vectors dashpots(const tl_workspace *workspace, tl_batches batches,
                              const tl_vectors *points, const tl_vectors *flow, tl_floats viscosity,
                              float turning, bool turns, bool mixed, int dimensions)
{
    tl_vectors sum = {0};
    TL_EACH_NEIGHBOR (slots, batches) {
        const tl_records others = tl_gather_neighbors(workspace->layers[0], slots);
        const tl_records flows = flows_of(workspace, slots, &others, mixed, dimensions);
        const tl_vectors offsets = tl_offsets(points, &others, dimensions);
        const tl_vectors difference = tl_offsets(flow, &flows, dimensions);
        const tl_floats t = tl_positive(1.0F - tl_dot(&offsets, &offsets, dimensions));
        tl_floats stretch = tl_dot(&difference, &offsets, dimensions);
        if (turns) {
            stretch += turning * tl_dot(&difference, &difference, dimensions);
        }
        tl_floats force = t * t * (t * stretch);
        if (mixed) {
            force *= viscosity * others.value[3] / (0.5F * (viscosity + others.value[3]) + 1e-30F);
        }
        TL_EACH_AXIS (axis, dimensions) {
            sum.at[axis] += force * offsets.at[axis];
        }
    }
    return sum;
}

/* What the dashpots take from `flow` in the pass's time. */
TL_INLINE tl_vectors loss(const tl_material_pass *pass, const tl_workspace *workspace,
                          const tl_walk *walk, const tl_vectors *flow, bool turns, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const tl_vectors points = tl_walk_points(walk, liquid, dimensions);
    const tl_floats viscosity = tl_fluid_lanes(liquid, &liquid->materials.viscosity, walk->first);
    const float turning = 0.5F / pass->base->speed;
    tl_floats share = pass->strength * (float)liquid->kernel.dashpot /
                      tl_load(liquid->rest_density + walk->first);
    tl_vectors sum;
    if (liquid->materials.viscosity.mixed) {
        sum = dashpots(workspace, walk->batches, &points, flow, viscosity, turning, turns, true,
                       dimensions);
    } else {
        sum = dashpots(workspace, walk->batches, &points, flow, viscosity, turning, turns, false,
                       dimensions);
        share *= viscosity;
    }
    TL_EACH_AXIS (axis, dimensions) {
        sum.at[axis] *= share;
    }
    return sum;
}

/* In 2D one record holds both a position and a velocity, which saves a fetch. */
TL_INLINE void load_flat(const tl_neighbors *neighbors, const tl_block *block, float *const flow[3],
                         tl_record *layer)
{
    tl_record *records = tl_tile_begin(layer);
    for (const tl_run *run = block->runs; run < block->runs + block->run_count; run++) {
        const tl_tile_frame frame = tl_tile_frame_of(neighbors, block, run->image);
        for (size_t i = 0; i < run->count; i += TL_LANES) {
            const tl_vectors at = tl_tile_points(&frame, neighbors->grid.now, run->first + i, 2);
            const tl_vectors with = tl_load_vectors(flow, run->first + i, 2);
            tl_spread(records + i, (tl_records){{at.at[0], at.at[1], with.at[0], with.at[1]}});
        }
        records += run->count;
    }
}

TL_INLINE const tl_workspace *load_tile(const tl_liquid *liquid, size_t index, int thread,
                                        float *const flow[3], int dimensions)
{
    const tl_block *block = &liquid->neighbors.grid.blocks[index];
    if (dimensions == 2 && !liquid->materials.viscosity.mixed) {
        const tl_workspace *workspace = tl_neighbors_workspace(&liquid->neighbors, index, thread);
        load_flat(&liquid->neighbors, block, flow, workspace->layers[0]);
        return workspace;
    }
    const tl_workspace *workspace = tl_load_traits(liquid, index, thread, dimensions);
    tl_tile_load_columns(block, flow, dimensions, workspace->layers[1]);
    return workspace;
}

/* The share of their slip that a wall would take from the particles, if that did not change. */
TL_INLINE tl_floats wall_grip(const tl_material_pass *pass, const tl_touch *touch, size_t first)
{
    const tl_liquid *liquid = pass->base->liquid;
    const float spacing = pass->base->spacing;
    const tl_floats friction = touch->patch->friction < 0
                                   ? tl_fluid_lanes(liquid, &liquid->materials.friction, first)
                                   : tl_lesser(tl_splat(touch->patch->friction), tl_splat(1));
    const tl_floats viscosity = tl_fluid_lanes(liquid, &liquid->materials.viscosity, first);
    const tl_floats distance =
        tl_greater(touch->planes.distance, tl_splat((float)TL_LEAST_CLEARANCE * spacing));
    return tl_wall_layer(liquid, touch) * friction * viscosity * (pass->strength / spacing) /
           (distance * tl_load(liquid->rest_density + first));
}

/* Sets each touch's kick for particles that move at `flow`, and returns the sum of the grips. */
TL_INLINE tl_floats grip_walls(const tl_material_pass *pass, const tl_walls *walls,
                               const tl_vectors *points, const tl_vectors *flow, size_t first,
                               int dimensions)
{
    tl_floats sum = tl_splat(0);
    TL_EACH_TOUCH (touch, walls) {
        const tl_floats grip = wall_grip(pass, touch, first);
        const tl_vectors wall = tl_wall_velocity(touch, points, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            touch->kick.at[axis] = grip * (wall.at[axis] - flow->at[axis]);
        }
        touch->stuck = tl_select(grip > tl_least_tied(pass->base, touch->patch), grip, tl_splat(0));
        sum += grip;
    }
    return sum;
}

TL_INLINE float *const *flow_of(const tl_material_pass *pass)
{
    const tl_liquid *liquid = pass->base->liquid;
    return pass->implicit ? liquid->materials.flow : liquid->particles->velocity;
}

/* Finds the residual of the first guess. */
TL_INLINE void start(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const tl_materials *materials = &liquid->materials;
    const tl_workspace *workspace = load_tile(liquid, index, thread, flow_of(pass), dimensions);
    const struct tl_liquid_worker *worker =
        tl_liquid_find_walls(pass->base, index, thread, sizeof(tl_touch));
    block_sum squares = {0};
    TL_EACH_VECTOR (walk, liquid, index) {
        const tl_vectors flow = tl_load_vectors(flow_of(pass), walk.first, dimensions);
        const tl_vectors points = tl_walk_points(&walk, liquid, dimensions);
        const tl_walls walls = tl_walls_at(pass->base, worker, &points, walk.first, dimensions);
        const tl_floats grip = grip_walls(pass, &walls, &points, &flow, walk.first, dimensions);
        const tl_vectors kick = tl_walls_kick(&walls, dimensions);
        tl_vectors residual = loss(pass, workspace, &walk, &flow, true, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            const tl_floats velocity = tl_load(liquid->particles->velocity[axis] + walk.first);
            residual.at[axis] = (velocity - flow.at[axis]) - (residual.at[axis] - kick.at[axis]);
            residual.at[axis] *= 1.0F - tl_load(materials->pinned + walk.first);
        }
        tl_walk_store(&walk, materials->residual, &residual, dimensions);
        if (pass->implicit) {
            tl_store(materials->grip + walk.first, grip, walk.count);
            tl_walk_store(&walk, materials->direction, &residual, dimensions);
            const tl_floats density = tl_load(liquid->rest_density + walk.first);
            add_terms(&squares, density * tl_dot(&residual, &residual, dimensions), walk.count);
        }
    }
    materials->sums[index] = (tl_viscous_sums){.residual = value_of(&squares)};
}
TL_MATERIAL_TASK(tl_viscosity_start, start)

TL_INLINE void multiply(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const tl_materials *materials = &liquid->materials;
    const tl_workspace *workspace =
        load_tile(liquid, index, thread, materials->direction, dimensions);
    block_sum curvature = {0};
    TL_EACH_VECTOR (walk, liquid, index) {
        const tl_vectors direction = tl_load_vectors(materials->direction, walk.first, dimensions);
        const tl_floats own = 1.0F + tl_load(materials->grip + walk.first);
        tl_vectors product = loss(pass, workspace, &walk, &direction, false, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            product.at[axis] += own * direction.at[axis];
            product.at[axis] *= 1.0F - tl_load(materials->pinned + walk.first);
        }
        tl_walk_store(&walk, materials->product, &product, dimensions);
        const tl_floats density = tl_load(liquid->rest_density + walk.first);
        add_terms(&curvature, density * tl_dot(&direction, &product, dimensions), walk.count);
    }
    materials->sums[index] = (tl_viscous_sums){.curvature = value_of(&curvature)};
}
TL_MATERIAL_TASK(tl_viscosity_multiply, multiply)

TL_INLINE void descend(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    (void)thread;
    const tl_liquid *liquid = pass->base->liquid;
    const tl_materials *materials = &liquid->materials;
    block_sum squares = {0};
    block_sum changes = {0};
    TL_EACH_VECTOR (walk, liquid, index) {
        tl_vectors flow = tl_load_vectors(materials->flow, walk.first, dimensions);
        tl_vectors residual = tl_load_vectors(materials->residual, walk.first, dimensions);
        tl_vectors change = tl_load_vectors(liquid->particles->velocity, walk.first, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            flow.at[axis] += pass->step * tl_load(materials->direction[axis] + walk.first);
            residual.at[axis] -= pass->step * tl_load(materials->product[axis] + walk.first);
            change.at[axis] -= flow.at[axis];
        }
        tl_walk_store(&walk, materials->flow, &flow, dimensions);
        tl_walk_store(&walk, materials->residual, &residual, dimensions);
        const tl_floats density = tl_load(liquid->rest_density + walk.first);
        add_terms(&squares, density * tl_dot(&residual, &residual, dimensions), walk.count);
        add_terms(&changes, density * tl_dot(&change, &change, dimensions), walk.count);
    }
    materials->sums[index] =
        (tl_viscous_sums){.residual = value_of(&squares), .change = value_of(&changes)};
}
TL_MATERIAL_TASK(tl_viscosity_descend, descend)

TL_INLINE void turn(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    (void)thread;
    const tl_liquid *liquid = pass->base->liquid;
    const tl_materials *materials = &liquid->materials;
    TL_EACH_VECTOR (walk, liquid, index) {
        tl_vectors direction = tl_load_vectors(materials->residual, walk.first, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            direction.at[axis] += pass->step * tl_load(materials->direction[axis] + walk.first);
        }
        tl_walk_store(&walk, materials->direction, &direction, dimensions);
    }
}
TL_MATERIAL_TASK(tl_viscosity_turn, turn)

/* u and its residual add up to v - t A u. A body takes its drag implicitly, against u. */
TL_INLINE void finish(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    struct tl_liquid_worker *worker =
        tl_liquid_find_walls(pass->base, index, thread, sizeof(tl_touch));
    tl_tally tally = tl_tally_open(pass->base, index, worker);
    tally.unit *= pass->greatest_grip;
    TL_EACH_VECTOR (walk, liquid, index) {
        tl_vectors velocity = tl_load_vectors(flow_of(pass), walk.first, dimensions);
        const tl_vectors points = tl_walk_points(&walk, liquid, dimensions);
        const tl_walls walls = tl_walls_at(pass->base, worker, &points, walk.first, dimensions);
        grip_walls(pass, &walls, &points, &velocity, walk.first, dimensions);
        tl_tally_add(&tally, &walls, &points, walk.first, walk.count, dimensions);
        if (liquid->wall_kick[0] != NULL) {
            const tl_vectors kick = tl_walls_kick(&walls, dimensions);
            tl_walk_add(&walk, liquid->wall_kick, tl_splat(1), &kick, dimensions);
        }
        TL_EACH_AXIS (axis, dimensions) {
            velocity.at[axis] += tl_load(liquid->materials.residual[axis] + walk.first);
        }
        tl_walk_store(&walk, liquid->particles->velocity, &velocity, dimensions);
        tl_store(liquid->materials.pinned + walk.first, tl_splat(0), walk.count);
    }
    tl_tally_close(&tally);
}
TL_MATERIAL_TASK(tl_viscosity_finish, finish)

/* What a particle's neighbours say of its place among them. */
typedef struct crowding {
    tl_vectors push;     /* kernel radii out of its overlaps */
    tl_vectors apart[3]; /* Σ w q qᵀ of the pairs that part, weighted by how fast */
    tl_floats rate;      /* of strain in the flow, in m/s a kernel radius */
} crowding;

/* The share of the pairs' squared stretching that is a flow: an even shear that keeps the volume.
 * The rest is mostly the pressure undoing the last shift. To shift for that would keep a pool astir
 * for ever, with velocities that the shifts cancel.
 *
 * `moment` is the lower half of Σ w (Δu·q) q qᵀ, which for a strain rate E goes as 2 E + tr E. By
 * Cauchy and Schwarz, `whole` is the most that its weighted square can be. */
TL_INLINE tl_floats flowing_share(const tl_vectors moment[3], tl_floats whole, int dimensions)
{
    const float d = (float)dimensions;
    tl_floats trace = tl_splat(0);
    tl_floats squares = tl_splat(0);
    TL_EACH_AXIS (axis, dimensions) {
        trace += moment[axis].at[axis];
        TL_EACH_AXIS (along, axis + 1) {
            const tl_floats part = moment[axis].at[along];
            squares += (along == axis ? 1.0F : 2.0F) * part * part;
        }
    }
    const tl_floats shear = (squares - trace * trace / d) * (d * (d + 2) / 2);
    const tl_floats swell = trace * trace * (2 * (d - 1) / (d + 2));
    const tl_floats flow = tl_positive(shear - swell / (flowing_swell * flowing_swell));
    return tl_lesser(flow / (whole + 1e-30F), tl_splat(1));
}

TL_INLINE crowding crowding_of(const tl_liquid *liquid, const tl_workspace *workspace,
                               const tl_walk *walk, float least_share, int dimensions)
{
    const float spacings = (float)(liquid->kernel.radius * liquid->kernel.radius);
    const tl_vectors points = tl_walk_points(walk, liquid, dimensions);
    const tl_vectors own = tl_load_vectors(liquid->particles->velocity, walk->first, dimensions);
    crowding found = {0};
    tl_vectors moment[3] = {0};
    tl_floats lengths = tl_splat(1e-6F);
    TL_EACH_NEIGHBOR_IN_TURN (slots, walk->batches) {
        const tl_records others = tl_gather_neighbors(workspace->layers[0], slots);
        const tl_records flows =
            flows_of(workspace, slots, &others, liquid->materials.viscosity.mixed, dimensions);
        const tl_vectors offsets = tl_offsets(&points, &others, dimensions);
        const tl_vectors difference = tl_offsets(&own, &flows, dimensions);
        const tl_floats squared = tl_dot(&offsets, &offsets, dimensions);
        const tl_floats t = tl_positive(1.0F - squared);
        const tl_floats stretch = t * tl_dot(&difference, &offsets, dimensions);
        const tl_floats overlap = tl_positive(1.0F - spacings * squared);
        found.rate += stretch * stretch;
        lengths += (t * squared) * (t * squared);
        TL_EACH_AXIS (axis, dimensions) {
            found.push.at[axis] += overlap * offsets.at[axis];
            const tl_floats weighted = tl_positive(stretch) * offsets.at[axis];
            TL_EACH_AXIS (along, axis + 1) {
                found.apart[axis].at[along] += weighted * offsets.at[along];
                moment[axis].at[along] += t * stretch * offsets.at[axis] * offsets.at[along];
            }
        }
    }
    const tl_floats share = flowing_share(moment, found.rate * lengths, dimensions);
    found.rate = tl_root(found.rate / lengths) * tl_greater(share, tl_splat(least_share));
    return found;
}

/* The part of the push that is along the stretch. */
TL_INLINE tl_vectors push_along(const crowding *near, int dimensions)
{
    tl_floats trace = tl_splat(1e-30F);
    TL_EACH_AXIS (axis, dimensions) {
        trace += near->apart[axis].at[axis];
    }
    tl_vectors push = {0};
    TL_EACH_AXIS (axis, dimensions) {
        TL_EACH_AXIS (along, dimensions) {
            const tl_floats part =
                along < axis ? near->apart[axis].at[along] : near->apart[along].at[axis];
            push.at[axis] += part / trace * near->push.at[along];
        }
    }
    return push;
}

/* Viscosity makes particles follow the flow exactly, so they string out into sheets with gaps
 * between. A thread then parts, and elsewhere the pressure fights the pattern, which adds drag. So
 * particles that overlap are moved apart at a multiple of the strain rate, and keep their
 * velocities (after Lind et al. 2012). Where inertia is stronger, they jostle by themselves. Under
 * suction they move only along the stretch, into the gaps, so that a thread does not swell.
 *
 * This writes the m/s that do so in one substep into `calmed`. The strength is the duration,
 * and the step the least share of any strain that counts as flow. */
TL_INLINE void shift(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const tl_workspace *workspace =
        load_tile(liquid, index, thread, liquid->particles->velocity, dimensions);
    const float area = (float)(liquid->rules.spacing * liquid->rules.spacing);
    TL_EACH_VECTOR (walk, liquid, index) {
        const crowding near = crowding_of(liquid, workspace, &walk, pass->step, dimensions);
        const tl_ints pressed = tl_load(liquid->pressure + walk.first) > 0.0F;
        tl_vectors push = push_along(&near, dimensions);
        const tl_floats rate = near.rate / (float)liquid->neighbors.radius;
        const tl_floats viscosity =
            tl_fluid_lanes(liquid, &liquid->materials.viscosity, walk.first);
        const tl_floats inertia = tl_load(liquid->rest_density + walk.first) * area * rate;
        const tl_floats share =
            (shift_gain * pass->strength) * rate * viscosity / (viscosity + inertia + 1e-30F);
        TL_EACH_AXIS (axis, dimensions) {
            push.at[axis] = tl_select(pressed, near.push.at[axis], push.at[axis]);
            push.at[axis] *= tl_lesser(share, tl_splat(greatest_shift)) * pass->base->speed;
        }
        tl_walk_store(&walk, liquid->calmed, &push, dimensions);
    }
}
TL_MATERIAL_TASK(tl_viscosity_shift, shift)
