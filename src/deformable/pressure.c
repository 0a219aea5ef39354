/* A constant pressure inside a closed surface, which is lost when an edge tears. */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/law.h"

typedef struct pressures {
    tl_deformables *all;
    double *stiffness; /* 1/s², by id */
} pressures;

/* When a vertex moves, the force on its neighbours turns. This allows for twice the rest size. */
static double stiffness_of(const tl_deformable_def *def, int dimensions)
{
    double *sums = tl_allocate(def->vertex_count, sizeof *sums);
    for (size_t i = 0; i < def->edge_count; i++) {
        const uint32_t *ends = def->edges[i].ends;
        const double length = tl_edge_length(def, i);
        for (int end = 0; end < 2; end++) {
            sums[ends[end]] += dimensions == 3 ? 2 * length / 3 : 0.5;
        }
    }
    const double most = tl_stiffness_of(def, sums);
    free(sums);
    return fabs(def->pressure) * most;
}

static void *create(tl_deformables *all)
{
    pressures *own = NULL;
    for (size_t id = 0; id < all->count; id++) {
        if (all->items[id].def->pressure == 0) {
            continue;
        }
        if (own == NULL) {
            own = tl_allocate(1, sizeof *own);
            *own = (pressures){all, tl_allocate(all->count, sizeof *own->stiffness)};
        }
        own->stiffness[id] = stiffness_of(all->items[id].def, all->model->dimensions);
    }
    return own;
}

static void destroy(void *context)
{
    pressures *own = context;
    free(own->stiffness);
    free(own);
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    const pressures *own = context;
    (void)plan;
    for (size_t id = 0; id < own->all->count; id++) {
        own->all->items[id].stiffness += own->stiffness[id];
    }
}

static void press_faces(tl_deformables *all, const tl_deformable *one)
{
    for (size_t face = 0; face < one->def->face_count; face++) {
        const uint32_t *corners = one->def->faces[face].corners;
        const tl_vec3 a = tl_vertex_position(all, one->first + corners[0]);
        const tl_vec3 b = tl_vertex_position(all, one->first + corners[1]);
        const tl_vec3 c = tl_vertex_position(all, one->first + corners[2]);
        const tl_vec3 force = tl_vec3_scale(tl_vec3_cross(tl_vec3_sub(b, a), tl_vec3_sub(c, a)),
                                            one->def->pressure / 6);
        for (int corner = 0; corner < 3; corner++) {
            tl_vertex_push(all, one->first + corners[corner], force);
        }
    }
}

static void press_outline(tl_deformables *all, const tl_deformable *one)
{
    for (size_t i = 0; i < one->def->edge_count; i++) {
        const tl_edge_def *edge = &one->def->edges[i];
        if (edge->exposed) {
            const size_t from = one->first + edge->ends[0];
            const size_t to = one->first + edge->ends[1];
            const tl_vec3 along =
                tl_vec3_sub(tl_vertex_position(all, to), tl_vertex_position(all, from));
            const tl_vec3 force =
                tl_vec3_scale((tl_vec3){along.y, -along.x, 0}, one->def->pressure / 2);
            tl_vertex_push(all, from, force);
            tl_vertex_push(all, to, force);
        }
    }
}

static void press(void *context, size_t id, tl_pool *pool)
{
    tl_deformables *all = context;
    const tl_deformable *one = &all->items[id];
    (void)pool;
    if (one->def->pressure != 0 && !one->torn) {
        (all->model->dimensions == 3 ? press_faces : press_outline)(all, one);
    }
}

static void exert(void *context)
{
    tl_deformables *all = ((pressures *)context)->all;
    tl_deformables_each(all, press, all);
}

const tl_law tl_pressure_law = {
    .create = create, .destroy = destroy, .plan = plan_round, .exert = exert};
