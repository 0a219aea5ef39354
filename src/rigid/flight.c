/* Bodies that touch nothing and have no joint. They move in double precision, exactly so under
 * steady gravity. */
#include "base/elementary.h"
#include "rigid/pulls.h"

void tl_flight_kick(const tl_body *body, tl_mover *mover, tl_vec3 gravity, double duration)
{
    const tl_body_def *def = body->def;
    const tl_vec3 *inverse = &mover->inverse_mass;
    const tl_vec3 pull = {inverse->x > 0 ? gravity.x : 0, inverse->y > 0 ? gravity.y : 0,
                          inverse->z > 0 ? gravity.z : 0};
    double time = duration;
    if (def->linear_damping > 0) {
        const double exponent = def->linear_damping * duration;
        const double decay = tl_exp(-exponent);
        time = exponent > 1e-6 ? (1 - decay) / def->linear_damping : duration;
        mover->velocity = tl_vec3_scale(mover->velocity, decay);
    }
    if (def->angular_damping > 0) {
        mover->spin = tl_vec3_scale(mover->spin, tl_exp(-def->angular_damping * duration));
    }
    mover->velocity = tl_vec3_add_scaled(mover->velocity, pull, def->gravity_weight * time);
    if (body->pushed) {
        const tl_vec3 *force = &body->push.linear;
        const tl_vec3 gain = {inverse->x * force->x, inverse->y * force->y, inverse->z * force->z};
        const tl_sym3 inverse_inertia = tl_mover_inverse_inertia(mover);
        mover->velocity = tl_vec3_add_scaled(mover->velocity, gain, time);
        mover->spin = tl_vec3_add_scaled(
            mover->spin, tl_sym3_apply(&inverse_inertia, body->push.angular), duration);
    }
}

void tl_pace_record(tl_rigid *rigid, size_t index, tl_vec3 shift, tl_vec3 turn)
{
    tl_pace *pace = &rigid->paces[index];
    tl_vec3_store(pace->shift, shift);
    pace->turned = (float)tl_body_whirl(&rigid->bodies[index], &rigid->movers[index], turn);
}

typedef struct flying {
    tl_rigid *rigid;
    const tl_round *round;
    int substeps;
    bool steady;
} flying;

static void follow_guide(const tl_body *body, tl_mover *mover, double duration)
{
    tl_guide *guide = body->guide;
    guide->rest -= duration;
    if (guide->rest < 1e-6 * duration) {
        mover->pose = (tl_pose){tl_vec3_add(mover->pose.position, guide->lead), guide->rotation};
        mover->spin = body->def->angular_damping > 0 ? mover->spin : guide->spin;
    }
}

static void fly(const flying *job, size_t index)
{
    tl_rigid *rigid = job->rigid;
    const tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    const bool plain = job->steady && !body->pulled && body->def->linear_damping == 0 &&
                       body->def->angular_damping == 0;
    const double share = job->round->duration / rigid->model->step;
    const double samples = body->pulled ? ceil(rigid->pulls[index].samples * share - 1e-6) : 0;
    const int substeps = plain ? 1 : (int)tl_max(job->substeps, samples);
    const double h = job->round->duration / substeps;
    const tl_vec3 start = mover->pose.position;
    const tl_vec3 turn = tl_vec3_scale(mover->spin, job->round->duration);
    for (int i = 0; i < substeps; i++) {
        const tl_vec3 gravity =
            job->steady ? rigid->gravity
                        : tl_track_value(&rigid->model->gravity, job->round->time + (i + 0.5) * h);
        if (body->pulled) {
            tl_pulls_sample(rigid, index, gravity, job->round->time + i * h, h);
        }
        tl_pulls_kick(rigid, index, gravity, h / 2);
        tl_mover_drift(mover, h);
        tl_pulls_kick(rigid, index, gravity, h / 2);
    }
    if (body->pushed && body->guide != NULL) {
        const tl_quat before = mover->pose.rotation;
        follow_guide(body, mover, job->round->duration);
        const tl_vec3 more = tl_turn_between(before, mover->pose.rotation);
        tl_pace_record(rigid, index, tl_vec3_sub(mover->pose.position, start),
                       tl_vec3_add(turn, more));
        return;
    }
    tl_pace_record(rigid, index, tl_vec3_sub(mover->pose.position, start), turn);
}

static void fly_chunk(void *context, size_t chunk, int worker)
{
    const flying *job = context;
    (void)worker;
    for (size_t i = chunk * TL_RIGID_CHUNK; i < tl_chunk_end(chunk, job->rigid->island_count);
         i++) {
        if (tl_island_is_free(&job->rigid->islands[i])) {
            fly(job, job->rigid->islands[i].first);
        }
    }
}

void tl_flight_solve(tl_rigid *rigid, const tl_round *round)
{
    flying job = {rigid, round, tl_effort_substeps(rigid, round, 0), true};
    for (int i = 0; i < job.substeps; i++) {
        const tl_vec3 gravity = tl_track_value(
            &rigid->model->gravity, round->time + (i + 0.5) * round->duration / job.substeps);
        job.steady &= tl_vec3_length(tl_vec3_sub(gravity, rigid->gravity)) == 0;
    }
    tl_parallel_for(rigid->pool, tl_chunk_count(rigid->island_count), fly_chunk, &job);
}
