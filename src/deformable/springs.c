#include "deformable/springs.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "deformable/vertex_lanes.h"

/* How much steeper than at rest a hinge's gradient may get, as its faces are crushed. */
static const double steepening = 1.3;

typedef struct networks {
    tl_deformables *all;
    tl_springs *items; /* [id, 2]: stretch and bending; with no `all` if it has none */
    float *viscous;    /* [edge of all, 2] likewise, as it is saved */
    tl_arena arena;
} networks;

static bool stretches(const tl_deformable_def *def)
{
    return def->type == TL_DEFORMABLE_SOFT ||
           (def->type == TL_DEFORMABLE_CLOTH && !def->chain && def->stiffness < HUGE_VAL);
}

static bool bends(const tl_deformable_def *def)
{
    return def->type == TL_DEFORMABLE_CLOTH && !def->chain && def->bending > 0;
}

static void schedule_edges(tl_springs *springs)
{
    const tl_deformable_def *def = springs->one->def;
    const size_t width = springs->hinges ? 4 : 2;
    uint32_t *corners = tl_allocate(def->edge_count * width, sizeof *corners);
    for (size_t edge = 0; edge < def->edge_count; edge++) {
        uint32_t *own = corners + edge * width;
        memcpy(own, def->edges[edge].ends, sizeof def->edges[edge].ends);
        if (springs->hinges && !tl_hinge_corners(def, edge, own)) {
            own[0] = TL_NO_INDEX;
        }
    }
    springs->schedule =
        tl_schedule_make(springs->all, springs->one, corners, def->edge_count, (int)width);
    free(corners);
}

static void allocate_columns(tl_springs *springs, tl_arena *arena)
{
    const size_t count = springs->schedule.count;
    springs->slot_of = tl_arena_allocate(arena, springs->one->def->edge_count, sizeof(uint32_t));
    memset(springs->slot_of, 0xff, springs->one->def->edge_count * sizeof(uint32_t));
    springs->rest = tl_arena_allocate(arena, count, sizeof(float));
    springs->limit = tl_arena_allocate(arena, count, sizeof(float));
    springs->viscous = tl_arena_allocate(arena, count, sizeof(float));
    springs->strain = tl_arena_allocate(arena, count, sizeof(float));
    springs->tearing = tl_arena_allocate(arena, count / TL_GROUP, sizeof(bool));
    for (int n = 0; n < (springs->hinges ? 9 : 3); n++) {
        springs->base[n / 3][n % 3] = tl_arena_allocate(arena, count, sizeof(float));
    }
    for (int n = 0; n < (springs->hinges ? 8 : 3); n++) {
        springs->gradient[n] = tl_arena_allocate(arena, count, sizeof(float));
    }
    for (int n = 0; n < (springs->coupled ? TL_STENCIL : 1); n++) {
        springs->weights[n] = tl_arena_allocate(arena, count, sizeof(float));
        springs->partners[n] = tl_arena_allocate(arena, count, sizeof(uint32_t));
    }
}

static void find_clamped(tl_springs *springs, tl_arena *arena)
{
    const tl_deformable_def *def = springs->one->def;
    bool *has_pin = tl_pinned_vertices(def);
    springs->clamped = tl_arena_allocate(arena, def->face_count, sizeof(bool));
    for (size_t face = 0; face < def->face_count; face++) {
        const uint32_t *corners = def->faces[face].corners;
        springs->clamped[face] = has_pin[corners[0]] && has_pin[corners[1]] && has_pin[corners[2]];
    }
    free(has_pin);
}

static void fill_slot(tl_springs *springs, size_t slot)
{
    const tl_deformable_def *def = springs->one->def;
    const uint32_t edge = springs->schedule.items[slot];
    if (edge == TL_NO_INDEX) {
        springs->limit[slot] = springs->hinges ? 0 : FLT_MAX;
        return;
    }
    springs->slot_of[edge] = (uint32_t)slot;
    if (springs->hinges) {
        double slopes[4];
        springs->rest[slot] = (float)tl_hinge_at_rest(def, edge, slopes);
        const double steepness = tl_max(slopes[2] + slopes[3], slopes[0] + slopes[1]);
        springs->limit[slot] = (float)(steepening * steepness);
    } else {
        const double length = tl_edge_length(def, edge);
        springs->rest[slot] = (float)length;
        springs->limit[slot] =
            def->edges[edge].slack ? FLT_MAX : (float)tl_min(def->tear * length, FLT_MAX);
    }
}

static void make_springs(networks *own, size_t id, bool hinges)
{
    const tl_deformable *one = &own->all->items[id];
    tl_springs *springs = &own->items[2 * id + hinges];
    *springs = (tl_springs){.all = own->all,
                            .one = one,
                            .hinges = hinges,
                            .coupled = one->def->type == TL_DEFORMABLE_CLOTH};
    schedule_edges(springs);
    allocate_columns(springs, &own->arena);
    if (hinges) {
        find_clamped(springs, &own->arena);
    }
    for (size_t slot = 0; slot < springs->schedule.count; slot++) {
        fill_slot(springs, slot);
    }
    for (uint32_t edge = 0; edge < one->def->edge_count; edge++) {
        tl_springs_weigh(springs, edge);
    }
    springs->stiffness = tl_springs_stiffness(springs);
}

static void *create(tl_deformables *all)
{
    networks *own = NULL;
    for (size_t n = 0; n < 2 * all->count; n++) {
        if (!(n % 2 ? bends : stretches)(all->items[n / 2].def)) {
            continue;
        }
        if (own == NULL) {
            own = tl_allocate(1, sizeof *own);
            own->all = all;
            own->items = tl_arena_allocate(&own->arena, 2 * all->count, sizeof *own->items);
            own->viscous = tl_arena_allocate(&own->arena, 2 * all->edge_count, sizeof(float));
        }
        make_springs(own, n / 2, n % 2);
    }
    return own;
}

static void destroy(void *context)
{
    networks *own = context;
    for (size_t n = 0; n < 2 * own->all->count; n++) {
        tl_schedule_free(&own->items[n].schedule);
    }
    tl_arena_free(&own->arena);
    free(own);
}

static void move_viscous(const networks *own, bool to_slots)
{
    for (size_t n = 0; n < 2 * own->all->count; n++) {
        tl_schedule_move(&own->items[n].schedule, own->items[n].viscous,
                         own->viscous + 2 * own->all->items[n / 2].first_edge + n % 2, 2, to_slots);
    }
}

static tl_status restored(void *context, const tl_state_table *saved, tl_error *error)
{
    (void)saved;
    (void)error;
    move_viscous(context, true);
    return TL_OK;
}

static void declare(void *context, tl_state_table *table)
{
    const networks *own = context;
    move_viscous(own, false);
    tl_state_add(table,
                 (tl_state_array){"deformables/viscous", "m, rad",
                                  "What damping adds to each edge's elongation and angle",
                                  TL_FLOAT32, 2 * own->all->edge_count, own->viscous, false});
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    const networks *own = context;
    (void)plan;
    for (size_t n = 0; n < 2 * own->all->count; n++) {
        own->all->items[n / 2].stiffness += own->items[n].stiffness;
    }
}

static void measure_base(const void *context, size_t first, size_t end)
{
    const tl_springs *springs = context;
    uint32_t *const *corners = springs->schedule.corners;
    for (int n = 0; n < (springs->hinges ? 3 : 1); n++) {
        tl_spans_measure(springs->all, corners[0], corners[n + 1], first, end, springs->base[n]);
    }
}

static void begin_one(void *context, size_t id, tl_pool *pool)
{
    const networks *own = context;
    for (tl_springs *springs = own->items + 2 * id; springs < own->items + 2 * id + 2; springs++) {
        if (springs->all != NULL) {
            springs->damping = tl_viscous_of(springs->one, own->all->round.substep);
            springs->softening = (float)springs->one->softening;
            tl_spans_run(0, springs->schedule.count, pool, measure_base, springs);
        }
    }
}

static void tear_group(tl_springs *springs, size_t id, size_t group)
{
    springs->tearing[group] = false;
    for (size_t slot = group * TL_GROUP; slot < (group + 1) * TL_GROUP; slot++) {
        const float elongation = springs->strain[slot] - springs->viscous[slot];
        if (elongation > springs->limit[slot]) {
            tl_deformable_tear(springs->all, id, springs->schedule.items[slot]);
        }
    }
}

static void exert_one(void *context, size_t id, tl_pool *pool)
{
    const networks *own = context;
    const tl_simd simd = own->all->simd;
    for (tl_springs *springs = own->items + 2 * id; springs < own->items + 2 * id + 2; springs++) {
        const size_t count = springs->schedule.count;
        if (count == 0) {
            continue;
        }
        tl_spans_run(0, count, pool, TL_VARIANT_FOR(tl_springs_measure, simd), springs);
        for (size_t group = 0; springs->one->def->tear < HUGE_VAL && group < count / TL_GROUP;
             group++) {
            if (springs->tearing[group]) {
                tear_group(springs, id, group);
            }
        }
        tl_schedule_run(&springs->schedule, pool, TL_VARIANT_FOR(tl_springs_exert, simd), springs);
    }
}

/* An edge and the others of its faces; and if `further`, those of the faces beyond. */
static void weigh_around(tl_springs *springs, uint32_t edge, bool further)
{
    const tl_deformable_def *def = springs->one->def;
    const uint32_t *faces = def->edges[edge].faces;
    tl_springs_weigh(springs, edge);
    for (int n = 0; n < 6 && faces[n / 3] != TL_NO_INDEX; n++) {
        const uint32_t other = def->faces[faces[n / 3]].edges[n % 3];
        const uint32_t *beyond = def->edges[other].faces;
        tl_springs_weigh(springs, other);
        for (int k = 0; further && k < 6 && beyond[k / 3] != TL_NO_INDEX; k++) {
            tl_springs_weigh(springs, def->faces[beyond[k / 3]].edges[k % 3]);
        }
    }
}

static void tear(void *context, size_t id, uint32_t edge)
{
    const networks *own = context;
    for (tl_springs *springs = own->items + 2 * id; springs < own->items + 2 * id + 2; springs++) {
        if (springs->all != NULL) {
            weigh_around(springs, edge, springs->hinges);
        }
        if (springs->all != NULL && !springs->hinges) {
            springs->limit[springs->slot_of[edge]] = FLT_MAX;
        }
    }
}

static void begin_round(void *context)
{
    tl_deformables_each(((networks *)context)->all, begin_one, context);
}

static void exert(void *context)
{
    tl_deformables_each(((networks *)context)->all, exert_one, context);
}

const tl_law tl_springs_law = {.create = create,
                               .destroy = destroy,
                               .state = declare,
                               .plan = plan_round,
                               .begin_round = begin_round,
                               .exert = exert,
                               .restored = restored,
                               .tear = tear};
