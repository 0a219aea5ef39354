/* Choosing a round, and taking it. */
#include <stddef.h>

#include "deformable/law.h"
#include "deformable/motion.h"
#include "deformable/partners.h"

enum {
    LEAST_SUBSTEPS = 4, /* a step */
    MOST_WISHED = 400,  /* substeps a step, for accuracy alone */
    LONGEST_ROUND = 64, /* substeps, after which shifts grow too coarse */
    LEAST_CROWD = 1024  /* vertices that are worth a second thread */
};

/* A vibration is stable while (frequency × substep)² stays under 4. */
static const double stable = 3.4;

/* The most that damping may add to the stiffness that a substep must bear, in multiples of it. */
static const double viscous_room = 3;

/* rad that the slowest vibration turns in a substep. It is slower than the quickest by about the
 * root of the number of vertices. */
static const double accurate_turn = 0.02;

/* m and m/s; a vertex beyond either has blown up. */
static const double wildest = 1e11;

static void find_awake(tl_deformables *all)
{
    size_t vertices = 0;
    size_t largest = 0;
    all->awake_count = 0;
    for (size_t id = 0; id < all->count; id++) {
        const size_t count = all->items[id].def->vertex_count;
        all->items[id].stiffness = 0;
        if (all->items[id].awake) {
            all->awake[all->awake_count++] = id;
            all->paces[id] = LEAST_SUBSTEPS;
            vertices += count;
            largest = count > largest ? count : largest;
        }
    }
    all->crowd = vertices >= LEAST_CROWD && 2 * largest <= vertices;
}

static void limit_by_stiffness(const tl_deformables *all, size_t id, tl_deformable_plan *plan)
{
    const tl_deformable *one = &all->items[id];
    if (one->stiffness == 0) {
        return;
    }
    const double undamped = stable / one->stiffness;
    const double unlagged =
        undamped / (sqrt(one->viscosity * one->viscosity + undamped) + one->viscosity);
    const double frequency = sqrt(one->stiffness);
    const double needed = tl_max(unlagged, sqrt(undamped / (1 + viscous_room)));
    const double slowest = frequency / sqrt((double)one->def->vertex_count);
    const double accurate = accurate_turn / (slowest * tl_max(1, one->viscosity * slowest));
    plan->needed = tl_min(plan->needed, needed);
    tl_plan_wish(plan, all, id, tl_min(needed, tl_max(accurate, all->model->step / MOST_WISHED)));
}

/* Gives it as much stiffness, and as prompt a damping, as the substep bears. */
static void fit_to_substep(tl_deformable *one, double substep)
{
    const double room = stable / (one->stiffness * substep * substep);
    const double least = 1 + tl_min(viscous_room, 2 * one->viscosity / substep);
    one->softening = room < 0.999 * least ? room / least : 1;
    const double spare = tl_max(room, least) - 1;
    one->lag = one->viscosity > 0 ? tl_max(one->viscosity / spare - substep / 2, 0) : 0;
}

static tl_deformable_round divide(const tl_model *model, const tl_deformable_plan *plan)
{
    const double wished = tl_max(plan->wished, model->step / MOST_WISHED);
    const double least = tl_max(model->deformable_solver.substeps, LEAST_SUBSTEPS);
    const double allowed = model->step / model->max_substeps;
    const double longest =
        tl_max(tl_min(tl_min(plan->needed, wished), model->step / least), allowed);
    /* Rounding must not add a substep. */
    const double count = tl_max(ceil(plan->rest / longest - 1e-6), 1);
    const double most =
        tl_clamp(floor(plan->round / plan->rest * count + 1e-6), 1, floor(plan->count));
    const double rounds = ceil(count / most);
    tl_deformable_round round = {.time = plan->time,
                                 .substep = plan->rest / count,
                                 .count = (int)ceil(count / rounds),
                                 .wanted =
                                     plan->needed < allowed ? ceil(model->step / plan->needed) : 0};
    round.duration = rounds == 1 ? plan->rest : round.count * round.substep;
    return round;
}

tl_deformable_round tl_deformables_plan(tl_deformables *all, int64_t steps, double start,
                                        double rest)
{
    const tl_model *model = all->model;
    const double time = (double)steps * model->step + start;
    const double gravity = tl_vec3_length(tl_track_value(&model->gravity, time + rest / 2));
    tl_deformable_plan plan = {time,         rest,     gravity < HUGE_VAL ? gravity : 0,
                               HUGE_VAL,     HUGE_VAL, tl_min(rest, all->partners.longest),
                               LONGEST_ROUND};
    all->steps = steps;
    find_awake(all);
    for (size_t i = 0; i < tl_law_count; i++) {
        if (all->laws[i] != NULL && !all->idle[i] && tl_laws[i]->plan != NULL) {
            tl_laws[i]->plan(all->laws[i], &plan);
        }
    }
    for (size_t n = 0; n < all->awake_count; n++) {
        limit_by_stiffness(all, all->awake[n], &plan);
    }
    all->round = divide(model, &plan);
    for (size_t n = 0; n < all->awake_count; n++) {
        fit_to_substep(&all->items[all->awake[n]], all->round.substep);
    }
    return all->round;
}

typedef struct each_job {
    const tl_deformables *all;
    tl_deformable_task *task;
    void *own;
} each_job;

static void run_one(void *context, size_t n, int worker)
{
    const each_job *job = context;
    (void)worker;
    job->task(job->own, job->all->awake[n], NULL);
}

void tl_deformables_each(const tl_deformables *all, tl_deformable_task *task, void *own)
{
    if (all->crowd) {
        tl_parallel_for(all->pool, all->awake_count, run_one, &(each_job){all, task, own});
        return;
    }
    for (size_t n = 0; n < all->awake_count; n++) {
        task(own, all->awake[n], all->pool);
    }
}

/* `stage` is the offset of a tl_law_stage in tl_law. */
static void run_stage(const tl_deformables *all, size_t stage)
{
    for (size_t i = 0; i < tl_law_count; i++) {
        tl_law_stage *run = *(tl_law_stage *const *)((const char *)tl_laws[i] + stage);
        if (run != NULL && all->laws[i] != NULL && !all->idle[i]) {
            run(all->laws[i]);
        }
    }
}

static void kick(void *own, size_t id, tl_pool *pool)
{
    const tl_deformables *all = own;
    const tl_deformable *one = &all->items[id];
    tl_vertex_pass pass = {all, (float)all->round.substep, {{0}}};
    tl_vec3_store(pass.gravity.value, tl_vec3_scale(all->gravity, one->def->gravity_weight));
    tl_spans_run(one->first, one->def->vertex_count, pool,
                 TL_VARIANT_FOR(tl_vertices_kick, all->simd), &pass);
}

static void drift(void *own, size_t id, tl_pool *pool)
{
    const tl_vertex_pass *pass = own;
    const tl_deformable *one = &pass->all->items[id];
    tl_spans_run(one->first, one->def->vertex_count, pool,
                 TL_VARIANT_FOR(tl_vertices_drift, pass->all->simd), pass);
}

static void drift_all(tl_deformables *all, double duration)
{
    tl_partners_drift(&all->partners, duration);
    tl_deformables_each(all, drift, &(tl_vertex_pass){all, (float)duration, {{0}}});
}

static void take_substep(tl_deformables *all)
{
    const tl_deformable_round *round = &all->round;
    all->time = round->time + (all->done + 0.5) * round->substep;
    all->gravity = tl_track_value(&all->model->gravity, all->time);
    run_stage(all, offsetof(tl_law, exert));
    tl_deformables_each(all, kick, all);
    tl_partners_accelerate(&all->partners, round->substep);
    run_stage(all, offsetof(tl_law, prepare));
    for (int i = 0; i == 0 || i < all->model->deformable_solver.iterations; i++) {
        run_stage(all, offsetof(tl_law, solve));
    }
    run_stage(all, offsetof(tl_law, finish));
    drift_all(all, all->done + 1 < round->count ? round->substep : round->substep / 2);
}

/* Takes the shifts into the positions. Returns whether all is within reason. */
static bool arrive(tl_deformables *all, const tl_deformable *one)
{
    bool sound = true;
    for (size_t vertex = one->first; vertex < one->first + one->def->vertex_count; vertex++) {
        const tl_vec3 position = all->position[vertex] = tl_vertex_position(all, vertex);
        const tl_vec3 velocity = tl_vertex_velocity(all, vertex);
        all->shift[vertex] = (tl_record){{0, 0, 0, all->shift[vertex].value[3]}};
        sound &=
            tl_vec3_dot(position, position) + tl_vec3_dot(velocity, velocity) < wildest * wildest;
    }
    return sound;
}

ptrdiff_t tl_deformables_advance(tl_deformables *all)
{
    all->done = 0;
    run_stage(all, offsetof(tl_law, begin_round));
    drift_all(all, all->round.substep / 2);
    for (; all->done < all->round.count; all->done++) {
        take_substep(all);
    }
    for (size_t n = 0; n < all->awake_count; n++) {
        if (!arrive(all, &all->items[all->awake[n]])) {
            return (ptrdiff_t)all->awake[n];
        }
    }
    run_stage(all, offsetof(tl_law, end_round));
    return -1;
}
