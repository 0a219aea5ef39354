/* A law is one thing that moves vertices: a material, a pin, a contact. laws.c lists them in the
 * order in which each stage calls them. */
#ifndef TALUS_DEFORMABLE_LAW_H
#define TALUS_DEFORMABLE_LAW_H

#include "deformable/deformable.h"

/* Each law lowers what it must. One that exerts elastic forces adds to each deformable's
 * `stiffness` instead, from which the longest stable substep follows. */
typedef struct tl_deformable_plan {
    double time;    /* s; of the round's start */
    double rest;    /* s; the longest that it could last */
    double gravity; /* m/s² */
    double needed;  /* s; the longest substep that is safe. The work budget may refuse it */
    double wished;  /* s; the same for accuracy, which is cut short in silence */
    double round;   /* s; the longest round */
    double count;   /* the most substeps in it */
} tl_deformable_plan;

/* Lowers `wished` for the sake of one deformable alone, whose pace that then is. */
static inline void tl_plan_wish(tl_deformable_plan *plan, const tl_deformables *all, size_t id,
                                double substep)
{
    plan->wished = tl_min(plan->wished, substep);
    all->paces[id] =
        tl_max(all->paces[id], tl_min(all->model->step / substep, all->model->max_substeps));
}

typedef void tl_law_stage(void *own);

/* Only `create` and `destroy` are required. `own` is what `create` gave. */
typedef struct tl_law {
    void *(*create)(tl_deformables *all); /* NULL if the scene has no use for the law */
    tl_law_stage *destroy;
    /* Arrays of fixed length, which restoring overwrites. Then `restored` checks them. */
    void (*state)(void *own, tl_state_table *table);
    tl_status (*restored)(void *own, const tl_state_table *saved, tl_error *error);
    void (*plan)(void *own, tl_deformable_plan *plan);
    tl_law_stage *begin_round; /* before the first drift */
    tl_law_stage *exert;       /* adds forces, and gives held vertices their velocities */
    tl_law_stage *prepare;     /* after the kick */
    /* In each iteration: changes velocities so that position + h velocity obeys the law. */
    tl_law_stage *solve;
    tl_law_stage *finish;    /* before the drift, while the forces are still there */
    tl_law_stage *end_round; /* once the positions have taken in the shifts */
    /* An edge has just torn. Another thread may be at work on another deformable. */
    void (*tear)(void *own, size_t id, uint32_t edge);
    /* See turns.h. If the first returns false, no other stage is called in that turn. */
    bool (*begin_turn)(void *own);
    tl_law_stage *end_turn;
} tl_law;

extern const tl_law *const tl_laws[];
extern const size_t tl_law_count;

/* `pool` is for the work on this deformable, and may be NULL. */
typedef void tl_deformable_task(void *own, size_t id, tl_pool *pool);

/* Runs a task for each deformable that is awake, perhaps for several at once. */
void tl_deformables_each(const tl_deformables *all, tl_deformable_task *task, void *own);

/* By vertex, whether it has a pin. The caller frees it. */
bool *tl_pinned_vertices(const tl_deformable_def *def);

/* What a law adds to a deformable's `stiffness`, from its N/m at each vertex. */
static inline double tl_stiffness_of(const tl_deformable_def *def, const double *sums)
{
    double most = 0;
    for (size_t vertex = 0; vertex < def->vertex_count; vertex++) {
        most = tl_max(most, sums[vertex] / def->masses[vertex]);
    }
    return most;
}

/* Within a substep. */
void tl_deformable_tear(tl_deformables *all, size_t id, uint32_t edge);

/* Damping as a force would need far shorter substeps than stiffness does. So it follows the rate of
 * strain with a lag, which is 0 where the substep allows (a standard linear solid). An elastic law
 * keeps a viscous strain q as state, takes q = kept q + gain rate in each substep, and exerts the
 * force of strain + q. */
typedef struct tl_viscous {
    float kept;
    float gain; /* s */
} tl_viscous;

static inline tl_viscous tl_viscous_of(const tl_deformable *one, double substep)
{
    const double share = substep / (one->lag + substep);
    return (tl_viscous){(float)(1 - share), (float)(share * one->viscosity)};
}

#endif
