/* The passes of tension.c. Their strength is the duration. */
#include "liquid/material_lanes.h"

/* H is 1 - (1 - c / full)², and level from there on: above that is the disorder of the inside. It
 * is steepest in the air, so that the outermost particles are held the hardest. */
static const float full = 0.95F;

/* A change from node to node of less than this share of the greatest tension has no direction. */
static const float least_change = 1e-4F;

enum {
    PLANES = 7 /* of a `field` */
};

/* The energy's derivatives by a node's fullness and by its tension. */
typedef float potential __attribute__((vector_size(16), aligned(4), may_alias));

/* Where a block's particles are among the nodes. */
typedef struct frame {
    const uint32_t *now[3];
    uint32_t center[3];
    int64_t node[3]; /* the last before the block's centre */
    float beyond[3]; /* how far before it */
    float scale[3];
} frame;

/* The three nodes on each axis that a particle reaches. In 2D the last axis has one. */
typedef struct stencil {
    int first[3]; /* from the frame's node */
    float weights[3][3];
    float slopes[3][3];
} stencil;

static frame frame_of(const tl_liquid *liquid, const tl_block *block, int dimensions)
{
    const tl_grid *grid = &liquid->neighbors.grid;
    const double *pitch = liquid->materials.surface.pitch;
    frame made = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        const double at = (double)(block->center[axis] - grid->wrap.low[axis]) / pitch[axis];
        made.now[axis] = grid->now[axis];
        made.center[axis] = (uint32_t)block->center[axis];
        made.node[axis] = (int64_t)floor(at);
        made.beyond[axis] = (float)(at - floor(at));
        made.scale[axis] = (float)(1 / pitch[axis]);
    }
    return made;
}

TL_INLINE stencil stencil_of(const frame *place, size_t i, int dimensions)
{
    /* More than a particle can be from its block, so that truncation rounds down. */
    const int far = 1024;
    stencil made = {.weights[2][0] = 1};
    for (int axis = 0; axis < dimensions; axis++) {
        const int32_t ticks = (int32_t)(place->now[axis][i] - place->center[axis]);
        const float at = (float)ticks * place->scale[axis] + place->beyond[axis];
        const int nearest = (int)(at + ((float)far + 0.5F)) - far;
        const float t = at - (float)nearest;
        made.first[axis] = nearest - 1;
        made.weights[axis][0] = 0.5F * (0.5F - t) * (0.5F - t);
        made.weights[axis][1] = 0.75F - t * t;
        made.weights[axis][2] = 0.5F * (0.5F + t) * (0.5F + t);
        made.slopes[axis][0] = t - 0.5F;
        made.slopes[axis][1] = -2 * t;
        made.slopes[axis][2] = t + 0.5F;
    }
    return made;
}

static tl_node_box box_of(const frame *place, const tl_block *block, int dimensions)
{
    tl_node_box box = {.size = {1, 1, 1}};
    for (int axis = 0; axis < dimensions; axis++) {
        size_t ends[2] = {block->first, block->first};
        int32_t low = INT32_MAX;
        int32_t high = INT32_MIN;
        for (size_t i = block->first; i < block->first + block->count; i++) {
            const int32_t ticks = (int32_t)(place->now[axis][i] - place->center[axis]);
            ends[0] = ticks < low ? i : ends[0];
            ends[1] = ticks > high ? i : ends[1];
            low = ticks < low ? ticks : low;
            high = ticks > high ? ticks : high;
        }
        const int first = stencil_of(place, ends[0], dimensions).first[axis];
        box.low[axis] = place->node[axis] + first;
        box.size[axis] = stencil_of(place, ends[1], dimensions).first[axis] + 3 - first;
    }
    return box;
}

/* The index in `box` of the first node of one of a stencil's lines along x. */
TL_INLINE int line_in(const tl_node_box *box, const frame *place, const stencil *nodes, int y,
                      int z)
{
    int at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = (int)(place->node[axis] - box->low[axis]) + nodes->first[axis];
    }
    return at[0] + box->size[0] * (at[1] + y + box->size[1] * (at[2] + z));
}

TL_INLINE void spread(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    (void)thread;
    const tl_liquid *liquid = pass->base->liquid;
    const tl_block *block = &liquid->neighbors.grid.blocks[index];
    const frame place = frame_of(liquid, block, dimensions);
    const tl_node_box box = box_of(&place, block, dimensions);
    tl_tension_patch *patch = &liquid->materials.surface.patches[index];
    const size_t count = tl_node_box_count(&box);
    patch->box = box;
    patch->values = tl_reserve(patch->values, &patch->capacity, count, sizeof *patch->values);
    memset(patch->values, 0, count * sizeof *patch->values);
    for (size_t i = block->first; i < block->first + block->count; i++) {
        const stencil nodes = stencil_of(&place, i, dimensions);
        const float tension = liquid->materials.tension.of[liquid->particles->fluid[i]];
        for (int z = 0; z < (dimensions == 3 ? 3 : 1); z++) {
            for (int y = 0; y < 3; y++) {
                tl_node_value *line = patch->values + line_in(&box, &place, &nodes, y, z);
                const float weight =
                    liquid->materials.surface.volume * nodes.weights[2][z] * nodes.weights[1][y];
                const tl_node_value share = {weight, weight * tension};
                for (int x = 0; x < 3; x++) {
                    line[x].fullness += share.fullness * nodes.weights[0][x];
                    line[x].tension += share.tension * nodes.weights[0][x];
                }
            }
        }
    }
}
TL_MATERIAL_TASK(tl_tension_spread, spread)

/* A box of nodes as flat arrays, which may be read for a plane of nodes beyond each end. What a
 * step makes of the outermost nodes is wrong, so each leaves a smaller box that is right. */
typedef struct field {
    ptrdiff_t count;
    ptrdiff_t strides[3];
    float *fullness, *tension, *levels, *spare, *normals[3];
    tl_record *potentials;
} field;

static field field_for(const tl_node_box *box, tl_tension_worker *worker, int dimensions)
{
    field made = {.count = (ptrdiff_t)tl_node_box_count(box),
                  .strides = {1, box->size[0], (ptrdiff_t)box->size[0] * box->size[1]}};
    const size_t margin = 2 * (size_t)made.strides[dimensions - 1] + TL_COLUMN_PADDING;
    const size_t plane = (size_t)made.count + margin;
    const size_t floats = margin + (PLANES + 4) * plane;
    worker->values = tl_reserve(worker->values, &worker->capacity, floats, sizeof(float));
    memset(worker->values, 0, (margin + PLANES * plane) * sizeof(float));
    float **const planes[PLANES] = {&made.fullness,  &made.tension,    &made.levels,
                                    &made.spare,     &made.normals[0], &made.normals[1],
                                    &made.normals[2]};
    for (size_t n = 0; n < PLANES; n++) {
        *planes[n] = worker->values + margin + n * plane;
    }
    made.potentials = (tl_record *)(worker->values + margin + PLANES * plane);
    return made;
}

#define EACH_NODE(n, nodes) for (ptrdiff_t(n) = 0; (n) < (nodes)->count; (n) += TL_LANES)

TL_INLINE void blur(field *nodes, float **values, int dimensions)
{
    TL_EACH_AXIS (axis, dimensions) {
        const ptrdiff_t stride = nodes->strides[axis];
        float *from = *values;
        float *to = nodes->spare;
        EACH_NODE (n, nodes) {
            const tl_floats beside = tl_load(from + n - stride) + tl_load(from + n + stride);
            tl_store(to + n, 0.5F * tl_load(from + n) + 0.25F * beside, TL_LANES);
        }
        *values = to;
        nodes->spare = from;
    }
}

/* H(c) / c, and its derivative. */
TL_INLINE tl_floats saturation(tl_floats fullness, tl_floats *slope)
{
    const tl_floats inverse = 1.0F / tl_greater(fullness, tl_splat(full));
    *slope = -inverse * inverse;
    return tl_select(fullness < full, (2.0F - fullness * inverse) * inverse, inverse);
}

/* The mean of the differences along an axis, over the edges of the cells that begin at `values`. */
TL_INLINE tl_floats difference(const field *nodes, const float *values, int axis, int dimensions)
{
    tl_floats sum = tl_splat(0);
    TL_EACH_AXIS (edge, 2 * (dimensions - 1)) {
        const float *from = values + (edge & 1) * nodes->strides[(axis + 1) % dimensions] +
                            (edge >> 1) * nodes->strides[(axis + 2) % dimensions];
        sum += tl_load(from + nodes->strides[axis]) - tl_load(from);
    }
    return sum * (dimensions == 3 ? 0.25F : 0.5F);
}

/* The direction in which tension times H rises, in each cell. */
TL_INLINE void find_normals(const tl_materials *materials, const field *nodes, int dimensions)
{
    const float *inverse_pitch = materials->surface.inverse_pitch;
    const float least = least_change * materials->tension.greatest * inverse_pitch[0];
    EACH_NODE (n, nodes) {
        tl_floats slope;
        const tl_floats ratio = saturation(tl_load(nodes->fullness + n), &slope);
        tl_store(nodes->levels + n, ratio * tl_load(nodes->tension + n), TL_LANES);
    }
    EACH_NODE (n, nodes) {
        tl_vectors gradient = {0};
        TL_EACH_AXIS (axis, dimensions) {
            gradient.at[axis] =
                difference(nodes, nodes->levels + n, axis, dimensions) * inverse_pitch[axis];
        }
        const tl_floats squared = tl_dot(&gradient, &gradient, dimensions) + least * least;
        const tl_floats inverse = 1.0F / (tl_root(squared) + 1e-30F);
        TL_EACH_AXIS (axis, dimensions) {
            tl_store(nodes->normals[axis] + n, gradient.at[axis] * inverse, TL_LANES);
        }
    }
}

TL_INLINE void find_potentials(const tl_materials *materials, field *nodes, int dimensions)
{
    blur(nodes, &nodes->fullness, dimensions);
    blur(nodes, &nodes->tension, dimensions);
    find_normals(materials, nodes, dimensions);
    const ptrdiff_t corner = 1 + nodes->strides[1] + (dimensions == 3 ? nodes->strides[2] : 0);
    EACH_NODE (n, nodes) {
        tl_floats curvature = tl_splat(0);
        TL_EACH_AXIS (axis, dimensions) {
            curvature -= difference(nodes, nodes->normals[axis] + n - corner, axis, dimensions) *
                         materials->surface.inverse_pitch[axis];
        }
        tl_floats slope;
        const tl_floats ratio = saturation(tl_load(nodes->fullness + n), &slope);
        tl_store(nodes->levels + n, curvature * slope * tl_load(nodes->tension + n), TL_LANES);
        tl_store(nodes->tension + n, curvature * ratio, TL_LANES);
    }
    blur(nodes, &nodes->levels, dimensions);
    blur(nodes, &nodes->tension, dimensions);
    EACH_NODE (n, nodes) {
        tl_spread(nodes->potentials + n,
                  (tl_records){{tl_load(nodes->levels + n), tl_load(nodes->tension + n),
                                tl_splat(0), tl_splat(0)}});
    }
}

TL_INLINE void pull_particle(const tl_material_pass *pass, const frame *place,
                             const tl_node_box *box, const potential *potentials, size_t i,
                             int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const stencil nodes = stencil_of(place, i, dimensions);
    const float *weights = nodes.weights[0];
    const float *slopes = nodes.slopes[0];
    potential gradient[3] = {{0}};
    TL_EACH_AXIS (z, 2 * dimensions - 3) {
        TL_EACH_AXIS (y, 3) {
            const potential *line = potentials + line_in(box, place, &nodes, y, z);
            const potential sum =
                line[0] * weights[0] + line[1] * weights[1] + line[2] * weights[2];
            const potential rise = line[0] * slopes[0] + line[1] * slopes[1] + line[2] * slopes[2];
            gradient[0] += rise * (nodes.weights[1][y] * nodes.weights[2][z]);
            gradient[1] += sum * (nodes.slopes[1][y] * nodes.weights[2][z]);
            gradient[2] += sum * (nodes.weights[1][y] * nodes.slopes[2][z]);
        }
    }
    const float tension = liquid->materials.tension.of[liquid->particles->fluid[i]];
    const float kick = pass->strength / liquid->rest_density[i];
    TL_EACH_AXIS (axis, dimensions) {
        const potential slope = gradient[axis] * liquid->materials.surface.inverse_pitch[axis];
        liquid->particles->velocity[axis][i] -= kick * (slope[0] + tension * slope[1]);
    }
}

TL_INLINE void pull(const tl_material_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->base->liquid;
    const tl_tension *surface = &liquid->materials.surface;
    const tl_block *block = &liquid->neighbors.grid.blocks[index];
    tl_node_box box = surface->patches[index].box;
    TL_EACH_AXIS (axis, dimensions) {
        box.low[axis] -= TL_NODE_MARGIN;
        box.size[axis] += 2 * TL_NODE_MARGIN;
    }
    field nodes = field_for(&box, &surface->workers[thread], dimensions);
    tl_nodes_read(&surface->nodes, &box, nodes.fullness, nodes.tension);
    find_potentials(&liquid->materials, &nodes, dimensions);
    const frame place = frame_of(liquid, block, dimensions);
    for (size_t i = block->first; i < block->first + block->count; i++) {
        pull_particle(pass, &place, &box, (const potential *)nodes.potentials, i, dimensions);
    }
}
TL_MATERIAL_TASK(tl_tension_pull, pull)
