/* The stages of a step. */
#include "base/equal.h"
#include "joints/mechanism.h"

enum {
    NEWTON_ROUNDS = 12,
    QUICK_ROUNDS = 3, /* if it takes more, the load may have grown too fast for the substep */
    ATTEMPTS = 4
};

/* Of a row's unit: the error that a substep may leave to the next. */
static const double tolerance = 1e-6;

/* With more than this left, Newton's method has failed. */
static const double hopeless_error = 0.01;

/* rad in a substep. Beyond this the velocities are mended before a drift is tried with them. */
static const double wild_turn = 0.1;

/* rad in a substep, of an anchor round its body's centre. */
static const double stale_swing = 0.05;

/* Great errors close with this time constant in steps, by at most so many radians a substep. */
static const double closing_steps = 2;
static const double longest_shift = 0.1;

/* Takes the movers' velocities, and sets the rows if any has moved. */
static void load(tl_mechanism *m)
{
    for (tl_member *member = m->members; member < m->members + m->member_count; member++) {
        const tl_mover *mover = member->mover;
        member->motion = (tl_screw){mover->velocity, mover->spin};
        member->pending = (tl_screw){0};
        if (m->shifted) {
            member->motion = tl_screw_add_scaled(member->motion, member->shift, -1);
        }
        m->placed = m->placed && tl_pose_equal(member->pose, mover->pose);
        member->pose = mover->pose;
    }
    /* A liquid or a water may have changed their ballast. */
    for (const tl_member *member = m->members; member < m->members + m->dynamic_count; member++) {
        const tl_vec3 change = tl_vec3_sub(member->inverse_mass, member->mover->inverse_mass);
        m->placed = m->placed && change.x == 0 && change.y == 0 && change.z == 0;
    }
    m->shifted = false;
    if (m->placed) {
        return;
    }
    for (tl_member *member = m->members; member < m->members + m->dynamic_count; member++) {
        member->inverse_mass = member->mover->inverse_mass;
        member->inverse_inertia = tl_mover_inverse_inertia(member->mover);
    }
    for (size_t i = 0; i < m->link_count; i++) {
        tl_link_place(&m->links[i]);
    }
    m->placed = true;
    m->factored = false;
}

static void store(const tl_mechanism *m)
{
    for (const tl_member *member = m->members; member < m->members + m->dynamic_count; member++) {
        member->mover->velocity = member->motion.linear;
        member->mover->spin = member->motion.angular;
    }
}

/* The share of a row's rate that comes from bodies that are not dynamic. */
static double carried_rate(const tl_link *link, const tl_row *row)
{
    const tl_screw still = {0};
    return tl_row_rate(row, link->members[0]->mass > 0 ? &still : &link->members[0]->motion,
                       link->members[1]->mass > 0 ? &still : &link->members[1]->motion);
}

void tl_mechanism_begin_step(tl_mechanism *mechanism)
{
    /* Factors are not state, and those of the last substep may be for another length of it. */
    mechanism->placed &= !mechanism->overdetermined;
    load(mechanism);
    mechanism->elapsed = 0;
    mechanism->relief = 0;
    mechanism->relieved = 0;
    for (size_t node = 0; node < mechanism->link_count; node++) {
        tl_link *link = &mechanism->links[node];
        const tl_joint_memory *memory = link->memory;
        link->load = (tl_screw){0};
        for (size_t i = 0; link->lawful && i < link->row_count; i++) {
            tl_row *row = &link->rows[i];
            if (row->freedom == NULL) {
                continue;
            }
            row->mode = (tl_row_mode)memory->modes[i];
            if (row->freedom->sprung) {
                row->start_rate =
                    tl_link_rate(link, row) +
                    (memory->pace < 0 ? 0 : memory->carried[i] - carried_rate(link, row));
            }
        }
    }
}

static void apply_last_forces(tl_mechanism *m, double h)
{
    if (m->warmed) {
        return;
    }
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        double impulses[TL_BLOCK];
        for (size_t i = 0; i < link->row_count; i++) {
            impulses[i] = link->memory->forces[i] * (h / 2);
            link->rows[i].impulse = impulses[i];
        }
        tl_link_push(link, impulses);
    }
    tl_system_flush(m);
    m->warmed = true;
}

/* Whether an anchor swings so far in a substep that the last forces say little about the next. */
static bool is_stale(const tl_mechanism *m, double h)
{
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        for (int side = 0; side < 2; side++) {
            const tl_vec3 arm = link->arms[side];
            const tl_vec3 sweep = tl_vec3_cross(link->members[side]->motion.angular, arm);
            const double size = 1 / link->rows[0].per_unit;
            if (tl_vec3_dot(sweep, sweep) * h * h >
                stale_swing * stale_swing * tl_max(tl_vec3_dot(arm, arm), size * size)) {
                return true;
            }
        }
    }
    return false;
}

/* Stale forces would hide from the contacts that theirs are stale too, and those would then push
 * on as a link buckles away. Without them the contacts let go at once. */
void tl_mechanism_warm(tl_mechanism *mechanism, double h)
{
    load(mechanism);
    if (!is_stale(mechanism, h)) {
        apply_last_forces(mechanism, h);
    }
    store(mechanism);
}

static void end_stage(tl_mechanism *m)
{
    for (tl_link *link = m->links; link < m->links + m->link_count; link++) {
        tl_vec3 force = {0, 0, 0};
        tl_vec3 torque = link->load.angular;
        for (const tl_row *row = link->rows; row < link->rows + link->row_count; row++) {
            if (tl_row_angular(row)) {
                torque = tl_vec3_add_scaled(torque, row->angular[1], row->impulse);
            } else {
                force = tl_vec3_add_scaled(force, row->linear, row->impulse);
            }
        }
        link->load = (tl_screw){tl_vec3_add(link->load.linear, force), torque};
    }
    tl_tension_release(m);
    store(m);
    m->warmed = false;
}

/* rad/s */
static double fastest_spin(const tl_mechanism *m)
{
    double square = 0;
    for (const tl_member *member = m->members; member < m->members + m->member_count; member++) {
        square = tl_max(square, tl_vec3_dot(member->motion.angular, member->motion.angular));
    }
    return sqrt(square);
}

/* Tries the drift, and sets each row's bias to what its rate misses of it. Returns the greatest
 * change of a bias that matters, as an error in units. */
static double foresee(tl_mechanism *m, double h)
{
    for (tl_member *member = m->members; member < m->members + m->member_count; member++) {
        tl_mover mover = *member->mover;
        mover.velocity = member->motion.linear;
        mover.spin = member->motion.angular;
        tl_mover_drift(&mover, h);
        member->ahead = mover.pose;
    }
    const double per_time = 1 / h;
    double error = 0;
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        double values[TL_BLOCK];
        tl_link_foresee(link, h, values);
        for (size_t i = 0; i < link->row_count; i++) {
            tl_row *row = &link->rows[i];
            const double rate = (values[i] - row->value) * per_time;
            row->next_bias = rate - tl_link_rate(link, row);
            const bool firm = row->mode >= TL_MODE_HELD || rate < row->low || rate > row->high;
            const double weight =
                firm ? 1 : tl_min(row->drag * link->mobility[tl_row_angular(row)], 100);
            error = tl_max(error, fabs(row->next_bias - row->bias) * row->per_unit * weight);
        }
    }
    return error * h;
}

typedef enum bias_change {
    BIAS_CLEAR,
    BIAS_FORWARD,
    BIAS_BACK
} bias_change;

static void change_biases(tl_mechanism *m, bias_change change)
{
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        for (tl_row *row = link->rows; row < link->rows + link->row_count; row++) {
            const double bias = change == BIAS_FORWARD ? row->next_bias
                                : change == BIAS_BACK  ? row->last_bias
                                                       : 0;
            row->last_bias = row->bias;
            row->bias = bias;
        }
    }
}

/* Newton's method with one matrix throughout. A round that makes matters worse is taken back. If it
 * fails, the velocities are only projected, which cannot add energy. Returns whether it was quick.
 */
static bool aim(tl_mechanism *m, double h)
{
    change_biases(m, BIAS_CLEAR);
    if (fastest_spin(m) * h > wild_turn) {
        tl_laws_enforce(m, h);
    }
    double last_error = HUGE_VAL;
    for (int round = 0; round < NEWTON_ROUNDS; round++) {
        const double error = foresee(m, h);
        if (round > 0 && error < tolerance) {
            return round <= QUICK_ROUNDS;
        }
        if (round > 1 && !(error < last_error)) {
            change_biases(m, BIAS_BACK);
            break;
        }
        change_biases(m, BIAS_FORWARD);
        const double mended = tl_laws_enforce(m, h) * h;
        const double gain = round == 0 ? fastest_spin(m) * h + sqrt(mended) : error / last_error;
        if (tl_max(mended, round == 0 ? 0 : error) * gain < tolerance && !m->sprung) {
            return round < QUICK_ROUNDS;
        }
        last_error = error;
    }
    if (!(last_error < hopeless_error)) {
        change_biases(m, BIAS_CLEAR);
    }
    tl_laws_enforce(m, h);
    return false;
}

/* Starts again with more damping while the forces that it finds need that. */
static void aim_steadily(tl_mechanism *m, double h)
{
    for (size_t i = 0; i < m->dynamic_count; i++) {
        m->members[i].warm_motion = m->members[i].motion;
    }
    double added = tl_tension_weigh(m, h);
    for (int attempt = 1;; attempt++) {
        tl_tension_stiffen(m);
        if (aim(m, h) || attempt == ATTEMPTS) {
            return;
        }
        tl_tension_release(m);
        const double enough = 1.5 * added + 0.5;
        added = tl_tension_weigh(m, h);
        if (!(added > enough)) {
            return;
        }
        for (size_t i = 0; i < m->dynamic_count; i++) {
            m->members[i].motion = m->members[i].warm_motion;
        }
        for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
            for (size_t i = 0; i < link->row_count; i++) {
                link->rows[i].impulse = link->memory->forces[i] * (h / 2);
            }
        }
    }
}

/* rad/s at which the shift turns a link's bodies, or the link itself if it is a rod. */
static double shift_rate(const tl_link *link)
{
    const tl_screw *first = &link->members[0]->shift;
    const tl_screw *second = &link->members[1]->shift;
    double rate = tl_max(tl_vec3_length(first->angular), tl_vec3_length(second->angular));
    for (size_t i = 1; i < link->row_count && link->rows[i].kind == TL_ROW_SWAY; i++) {
        const tl_row *row = &link->rows[i];
        rate = tl_max(rate, fabs(tl_row_rate(row, first, second)) /
                                tl_max(link->length, 1 / row->per_unit));
    }
    return rate;
}

/* Sets the shifts that close a share of the errors, and returns the greatest turn that they make.
 */
static double try_shift(tl_mechanism *m, double share, double h)
{
    tl_system_factor(m);
    double *vector = tl_system_vector(m);
    for (size_t node = 0; node < m->link_count; node++) {
        const tl_link *link = &m->links[node];
        for (size_t i = 0; i < link->row_count; i++) {
            const tl_row *row = &link->rows[i];
            vector[node * TL_BLOCK + i] = row->mode >= TL_MODE_HELD ? -row->excess * share / h : 0;
        }
    }
    tl_system_solve(m);
    for (size_t node = 0; node < m->link_count; node++) {
        tl_link_push(&m->links[node], &vector[node * TL_BLOCK]);
    }
    for (size_t i = 0; i < m->dynamic_count; i++) {
        m->members[i].shift = tl_member_respond(&m->members[i]);
    }
    double rate = 0;
    for (size_t node = 0; node < m->link_count; node++) {
        rate = tl_max(rate, shift_rate(&m->links[node]));
    }
    return rate * h;
}

/* Closes part of the errors that are too great for forces, as when a body was set elsewhere. The
 * velocities that do so last for one drift, and so add no energy and break no joint. Light links
 * that are nearly in line would turn wildly to spare a heavy body the way, unless braced. */
static void shift(tl_mechanism *m, double h)
{
    double worst = 0;
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        for (tl_row *row = link->rows; row < link->rows + link->row_count; row++) {
            worst = tl_max(worst, fabs(row->excess) * row->per_unit);
            if (row->excess != 0 && row->mode < TL_MODE_HELD) {
                row->mode = row->excess < 0 ? TL_MODE_LOW : TL_MODE_HIGH;
            }
        }
    }
    if (!(worst > 0)) {
        return;
    }
    const double share =
        tl_clamp(hopeless_error / worst, h / (h + closing_steps * m->joints->model->step), 1);
    double turn = try_shift(m, share, h);
    for (int attempt = 0; attempt < ATTEMPTS && turn > longest_shift; attempt++) {
        tl_tension_brace(m, h);
        turn = try_shift(m, share, h);
    }
    for (tl_member *member = m->members; member < m->members + m->dynamic_count; member++) {
        member->shift = tl_screw_add_scaled((tl_screw){0}, member->shift,
                                            turn > longest_shift ? longest_shift / turn : 1);
        member->motion = tl_screw_add_scaled(member->motion, member->shift, 1);
    }
    m->shifted = true;
    tl_tension_release(m);
    tl_tension_weigh(m, h);
}

void tl_mechanism_steer(tl_mechanism *mechanism, double time, double h)
{
    load(mechanism);
    apply_last_forces(mechanism, h);
    tl_laws_steer(mechanism, time, h);
    aim_steadily(mechanism, h);
    for (size_t i = 0; mechanism->sprung && i < mechanism->link_count; i++) {
        tl_laws_look_ahead(&mechanism->links[i], mechanism->struck, h);
    }
    shift(mechanism, h);
    for (size_t i = 0; i < mechanism->link_count; i++) {
        tl_link *link = &mechanism->links[i];
        double turn = link->memory->turn + h * tl_link_turn_rate(link);
        for (tl_row *row = link->rows; row < link->rows + link->row_count; row++) {
            row->first_impulse = row->impulse;
            if (row->kind == TL_ROW_TWIST) {
                turn = row->value + h * tl_link_rate(link, row);
            }
        }
        link->memory->turn = turn;
    }
    end_stage(mechanism);
}

void tl_mechanism_settle(tl_mechanism *mechanism, double time, double h)
{
    (void)time; /* the first stage has read the motors' tracks for both */
    load(mechanism);
    apply_last_forces(mechanism, h);
    tl_laws_settle(mechanism, h);
    tl_tension_stiffen(mechanism);
    tl_laws_enforce(mechanism, h);
    /* The forces that stop a bounce at a limit are over with it. As the next substep's first guess
     * they would drive the link back into what it left, to bounce again and harder. */
    const double per_time = mechanism->jolted && mechanism->lawful ? 0 : 1 / h;
    mechanism->jolted = false;
    for (size_t node = 0; node < mechanism->link_count; node++) {
        const tl_link *link = &mechanism->links[node];
        for (size_t i = 0; i < link->row_count; i++) {
            tl_row *row = &link->rows[i];
            link->memory->forces[i] = (row->first_impulse + row->impulse) * per_time + 0.0;
            if (row->freedom != NULL && row->freedom->sprung) {
                row->start_rate = tl_link_rate(link, row);
                link->memory->carried[i] = carried_rate(link, row);
            }
        }
    }
    mechanism->elapsed += h;
    end_stage(mechanism);
}

bool tl_mechanism_end_step(tl_mechanism *mechanism)
{
    if (!(mechanism->elapsed > 0)) {
        return false;
    }
    bool broke = false;
    for (size_t node = 0; node < mechanism->link_count; node++) {
        const tl_link *link = &mechanism->links[node];
        tl_joint_memory *memory = link->memory;
        const tl_pose poses[2] = {link->members[0]->pose, link->members[1]->pose};
        tl_joint_reading reading;
        tl_joint_locate(link->def, link->frame, poses, memory->turn, &reading);
        memory->turn = isnan(reading.turn) ? 0 : reading.turn;
        memory->force = tl_vec3_scale(link->load.linear, 1 / mechanism->elapsed);
        memory->torque = tl_vec3_scale(link->load.angular, 1 / mechanism->elapsed);
        for (size_t i = 0; i < link->row_count; i++) {
            memory->modes[i] = link->rows[i].mode;
        }
        if (tl_vec3_length(memory->force) > link->def->break_force ||
            tl_vec3_length(memory->torque) > link->def->break_torque) {
            mechanism->joints->intact[link->joint] = 0;
            broke = true;
        }
    }
    const double pace = tl_tension_pace(mechanism);
    for (size_t node = 0; node < mechanism->link_count; node++) {
        mechanism->links[node].memory->pace = pace;
    }
    return broke;
}
