/* The impulses of wheels in half a substep, by projected Gauss-Seidel from the last forces. The
 * spring is taken at the middle of the substep, which keeps its energy, and the damper at the end
 * of each half. */
#include "base/elementary.h"
#include "rigid/batch.h"
#include "rigid/wheels.h"

enum {
    LEAST_SWEEPS = 4, /* unless it is within the tolerance */
    MOST_SWEEPS = 32,
    VEHICLES_AT_ONCE = 8
};

/* Of the wheels' whole load: a sweep that changes no impulse by more is the last. */
static const double tolerance = 1e-7;

/* So is one whose change is above this share of the one before: wheels that work against each other
 * only shift their forces, which the next half goes on with. */
static const double slowest_progress = 0.8;

/* The cosine of the steepest ground that bears a wheel, against its suspension. */
static const double least_upright = 0.2;

/* Of a tyre's grip, the most that drives. It leaves a tenth for holding the wheel on its course. */
static const double most_traction = 0.995;

/* s; a wheel that is beyond its travel, as on a kerb, is pushed out with this time constant, times
 * the root of its radius in metres. The speed that does so is taken back. A loose ground would
 * come along instead, so from that only the spring lifts it. */
static const double lifting_time = 0.03;

/* s/m; times its body's speed for sleep, the share of a wheel's load that may still be swinging. */
static const double calm_swing = 0.1;

typedef struct half_step {
    const tl_batch *batch;
    const tl_item_list *list;
    double time, h; /* s; the substep's start and length */
    bool second;
} half_step;

tl_footprint tl_wheel_footprint(const tl_rigid *rigid, size_t body, const tl_wheel *wheel)
{
    if (wheel->ground < 0) {
        return (tl_footprint){0};
    }
    const tl_pose *own = &rigid->movers[body].pose;
    const tl_pose *ground = &rigid->movers[wheel->ground].pose;
    const tl_vec3 up = tl_vehicle_up(rigid, body);
    const tl_vec3 normal = tl_quat_rotate(ground->rotation, wheel->normal);
    const double upright = tl_vec3_dot(normal, up);
    if (!(upright > least_upright)) {
        return (tl_footprint){0};
    }
    const tl_vec3 mount = tl_wheel_mount(rigid, body, wheel->def);
    const tl_vec3 apart = tl_vec3_sub(own->position, ground->position);
    const tl_vec3 above =
        tl_vec3_sub(tl_vec3_add(apart, mount), tl_quat_rotate(ground->rotation, wheel->point));
    const double distance = tl_vec3_dot(normal, above) / upright;
    const double steer = wheel->memory->steer;
    const tl_vec3 axle = rigid->model->dimensions == 2 ? (tl_vec3){0, 0, -1}
                         : steer == 0                  ? tl_vec3_axis(1)
                                      : (tl_vec3){-tl_sin(steer), tl_cos(steer), 0};
    const tl_vec3 along =
        tl_vec3_normalize(tl_vec3_cross(tl_quat_rotate(own->rotation, axle), normal));
    const tl_vec3 arm = tl_vec3_add_scaled(mount, up, -distance);
    return (tl_footprint){{normal, along, tl_vec3_cross(normal, along)},
                          {arm, tl_vec3_add(apart, arm)},
                          upright,
                          wheel->def->travel + wheel->def->radius - distance};
}

/* A wheel with the two bodies that it acts on. A ground that is not dynamic is only read. */
typedef struct tyre {
    tl_wheel *wheel;
    tl_mover *movers[2];
    int moved; /* how many of them */
} tyre;

static tyre tyre_of(tl_rigid *rigid, const tl_vehicle *vehicle, size_t index)
{
    tl_wheel *wheel = &vehicle->wheels[index];
    return (tyre){wheel,
                  {&rigid->movers[vehicle->body], &rigid->movers[wheel->ground]},
                  1 + tl_is_dynamic(rigid, (size_t)wheel->ground)};
}

/* m/s of the vehicle against the ground. */
static double rate_of(const tyre *t, int way)
{
    const tl_tyre_row *row = &t->wheel->rows[way];
    return tl_vec3_dot(t->wheel->print.ways[way],
                       tl_vec3_sub(t->movers[0]->velocity, t->movers[1]->velocity)) +
           tl_vec3_dot(row->levers[0], t->movers[0]->spin) -
           tl_vec3_dot(row->levers[1], t->movers[1]->spin);
}

/* Returns the size of the change. */
static double set_impulse(const tyre *t, int way, double impulse)
{
    tl_tyre_row *row = &t->wheel->rows[way];
    const double change = impulse - row->impulse;
    row->impulse = impulse;
    for (int side = 0; side < t->moved; side++) {
        tl_mover_add(t->movers[side], tl_screw_scale(row->yields[side], (1 - 2 * side) * change));
    }
    return fabs(change);
}

/* 1/kg; the rate in one way for a unit of impulse in another. */
static double mobility_of(const tyre *t, int way, int other)
{
    const tl_wheel *wheel = t->wheel;
    double sum = 0;
    for (int side = 0; side < t->moved; side++) {
        const tl_screw *yield = &wheel->rows[other].yields[side];
        sum += tl_vec3_dot(wheel->print.ways[way], yield->linear) +
               tl_vec3_dot(wheel->rows[way].levers[side], yield->angular);
    }
    return sum;
}

static void set_rows(const tyre *t)
{
    tl_wheel *wheel = t->wheel;
    for (int side = 0; side < 2; side++) {
        const tl_vec3 w = t->movers[side]->inverse_mass;
        const tl_sym3 inverse =
            side < t->moved ? tl_mover_inverse_inertia(t->movers[side]) : (tl_sym3){0};
        for (int way = 0; way < TL_TYRE_WAYS; way++) {
            tl_tyre_row *row = &wheel->rows[way];
            const tl_vec3 n = wheel->print.ways[way];
            row->levers[side] = tl_vec3_cross(wheel->print.arms[side], n);
            row->yields[side] = (tl_screw){{n.x * w.x, n.y * w.y, n.z * w.z},
                                           tl_sym3_apply(&inverse, row->levers[side])};
        }
    }
    for (int way = 0; way < TL_TYRE_WAYS; way++) {
        wheel->rows[way].mobility = mobility_of(t, way, way);
    }
    /* One for both, or a tyre that slides would not push against its slip. */
    wheel->mobility =
        tl_max(wheel->rows[TL_TYRE_ALONG].mobility, wheel->rows[TL_TYRE_ACROSS].mobility) +
        fabs(mobility_of(t, TL_TYRE_ALONG, TL_TYRE_ACROSS));
}

static void set_spring(const tyre *t, double h, bool second)
{
    tl_wheel *wheel = t->wheel;
    const tl_wheel_def *def = wheel->def;
    const double upright = wheel->print.upright;
    const double now = wheel->print.compression;
    const double middle = second ? (wheel->first_compression + now) / 2
                                 : now - h / 2 * rate_of(t, TL_TYRE_NORMAL) / upright;
    const double scale = middle > 0 ? h / 2 / upright : 0;
    wheel->push = scale * def->stiffness * tl_min(second ? middle : now, def->travel);
    wheel->drag = scale * (def->damping + (second ? 0 : def->stiffness * h / 2)) / upright;
    const bool lifts = t->moved == 1;
    const double excess = tl_min((now - def->travel) * upright, lifts ? HUGE_VAL : 0);
    if (second) {
        wheel->least_rate = excess >= 0 || wheel->stopping > 0 ? 0 : -HUGE_VAL;
        wheel->loan = lifts && wheel->first_compression > def->travel ? wheel->stopping : 0;
    } else {
        wheel->least_rate = excess / (excess > 0 ? tl_max(h, lifting_time * sqrt(def->radius)) : h);
        wheel->loan = 0;
    }
}

static double solve_spring(const tyre *t)
{
    tl_wheel *wheel = t->wheel;
    const tl_tyre_row *row = &wheel->rows[TL_TYRE_NORMAL];
    const double unloaded = rate_of(t, TL_TYRE_NORMAL) - row->mobility * row->impulse;
    const double spring =
        tl_max((wheel->push - wheel->drag * unloaded) / (1 + wheel->drag * row->mobility), 0);
    const double stop = row->mobility > 0 ? (wheel->least_rate - unloaded) / row->mobility : 0;
    wheel->stopping = tl_max(stop - spring, 0);
    return set_impulse(t, TL_TYRE_NORMAL, tl_max(spring - wheel->loan, stop));
}

/* A wheel without mass passes its torque to the ground, give or take what its brake holds. Among
 * those forces and the ones that friction allows, it takes the one that dissipates the most. */
static double solve_grip(const tyre *t)
{
    tl_wheel *wheel = t->wheel;
    const double load = wheel->rows[TL_TYRE_NORMAL].impulse;
    const double grip = wheel->friction * load;
    wheel->locked = wheel->brake > 0;
    if (!(grip > 0 && wheel->mobility > 0)) {
        return set_impulse(t, TL_TYRE_ALONG, 0) + set_impulse(t, TL_TYRE_ACROSS, 0);
    }
    const double give = wheel->softness / load;
    const double step = 1 / (wheel->mobility + give);
    const double last = wheel->rows[TL_TYRE_ACROSS].impulse;
    const double along = wheel->rows[TL_TYRE_ALONG].impulse - step * rate_of(t, TL_TYRE_ALONG);
    const double across = last - step * (rate_of(t, TL_TYRE_ACROSS) + give * last);
    const double size = sqrt(along * along + across * across);
    const double held = wheel->brake + wheel->rolling_friction * load;
    const double low = tl_min(wheel->drive - held, most_traction * grip);
    const double high = tl_max(wheel->drive + held, -most_traction * grip);
    const double share = size > grip ? grip / size : 1;
    const double taken = tl_clamp(along * share, low, high);
    const double rest = sqrt(tl_max(grip * grip - taken * taken, 0));
    wheel->locked = taken > low && taken < high;
    return set_impulse(t, TL_TYRE_ALONG, taken) +
           set_impulse(t, TL_TYRE_ACROSS,
                       wheel->locked ? across * share : tl_clamp(across, -rest, rest));
}

static void read_controls(const half_step *half, tl_vehicle *vehicle)
{
    for (int control = 0; control < TL_CONTROLS; control++) {
        const double value = vehicle->controls[control] =
            tl_vehicle_control(vehicle->def, (tl_control)control, half->time + half->h / 2);
        if (isnan(value)) { /* which ends the run */
            half->batch->rigid->movers[vehicle->body].velocity.x = NAN;
        }
    }
    for (size_t i = 0; i < vehicle->def->wheel_count; i++) {
        tl_wheel *wheel = &vehicle->wheels[i];
        const tl_wheel_def *def = wheel->def;
        const double lever = half->h / 2 / def->radius;
        wheel->memory->steer =
            tl_wheel_steer(vehicle->def, def, vehicle->controls[TL_CONTROL_STEERING]);
        wheel->drive = def->drives ? vehicle->controls[TL_CONTROL_TORQUE] * lever : 0;
        wheel->brake = def->brakes ? vehicle->controls[TL_CONTROL_BRAKE] * lever : 0;
        wheel->softness = fabs(wheel->memory->spin) * def->radius / def->cornering;
        wheel->stopping = 0;
    }
}

/* Returns whether any wheel has ground. */
static bool prepare(const half_step *half, const tl_vehicle *vehicle)
{
    tl_rigid *rigid = half->batch->rigid;
    bool any = false;
    for (size_t i = 0; i < vehicle->def->wheel_count; i++) {
        tl_wheel *wheel = &vehicle->wheels[i];
        wheel->print = tl_wheel_footprint(rigid, (size_t)vehicle->body, wheel);
        for (int way = 0; way < TL_TYRE_WAYS; way++) {
            wheel->rows[way].impulse = 0;
        }
        if (wheel->print.upright > 0) {
            const tyre t = tyre_of(rigid, vehicle, i);
            set_rows(&t);
            set_spring(&t, half->h, half->second);
            for (int way = 0; way < TL_TYRE_WAYS; way++) {
                set_impulse(&t, way, wheel->memory->forces[way] * half->h / 2);
            }
            any = true;
        }
    }
    return any;
}

/* Returns the greatest change, or 0 if that is within the tolerance. */
static double sweep(tl_rigid *rigid, const tl_vehicle *vehicle)
{
    double change = 0;
    double load = 0;
    for (size_t i = 0; i < vehicle->def->wheel_count; i++) {
        if (vehicle->wheels[i].print.upright > 0) {
            const tyre t = tyre_of(rigid, vehicle, i);
            change = tl_max(change, solve_spring(&t));
            change = tl_max(change, solve_grip(&t));
            load += t.wheel->rows[TL_TYRE_NORMAL].impulse;
        }
    }
    return change > tolerance * tl_max(load, 0) ? change : 0;
}

static void add_up(tl_wheel *wheel, const half_step *half)
{
    tl_wheel_memory *memory = wheel->memory;
    tl_vec3 impulse = {0, 0, 0};
    for (int way = 0; way < TL_TYRE_WAYS; way++) {
        tl_tyre_row *row = &wheel->rows[way];
        impulse = tl_vec3_add_scaled(impulse, wheel->print.ways[way], row->impulse);
        if (half->second) {
            memory->forces[way] = (row->first_impulse + row->impulse) / half->h + 0.0;
        }
        row->first_impulse = row->impulse;
    }
    memory->force =
        tl_vec3_add_scaled(half->second ? memory->force : (tl_vec3){0, 0, 0}, impulse, 1 / half->h);
    wheel->first_compression = memory->compression = wheel->print.compression;
    for (int side = 0; side < 2; side++) {
        tl_load *load = &wheel->loads[side];
        load->force = tl_vec3_add_scaled(load->force, impulse, 1 - 2 * side);
        load->torque = tl_vec3_add_scaled(
            load->torque, tl_vec3_cross(wheel->print.arms[side], impulse), 1 - 2 * side);
    }
}

/* Soft springs swing too slowly to keep their body awake, even well away from their rest. */
static void watch_swing(const half_step *half, const tl_vehicle *vehicle, const tyre *t)
{
    tl_body *body = &half->batch->rigid->bodies[vehicle->body];
    const tl_wheel_def *def = t->wheel->def;
    tl_wheel_memory *memory = t->wheel->memory;
    const double share = body->mass / (double)vehicle->def->wheel_count;
    const double rate = rate_of(t, TL_TYRE_NORMAL);
    const double swing = fabs(rate) * tl_max(def->damping, sqrt(def->stiffness * share)) +
                         fabs(rate - memory->parting) / half->h * share;
    const double load =
        tl_max(memory->forces[TL_TYRE_NORMAL], share * tl_vec3_length(half->batch->gravity));
    if (swing > calm_swing * body->def->sleep_speed * load) {
        body->still = -1;
    }
    memory->parting = rate;
}

/* In the air a wheel spins on, until it is braked. */
static void roll(const half_step *half, const tl_vehicle *vehicle, size_t index)
{
    const tl_wheel *wheel = &vehicle->wheels[index];
    tl_wheel_memory *memory = wheel->memory;
    memory->slip = 0;
    if (wheel->print.upright > 0 && memory->forces[TL_TYRE_NORMAL] > 0) {
        const tyre t = tyre_of(half->batch->rigid, vehicle, index);
        watch_swing(half, vehicle, &t);
        const double along = rate_of(&t, TL_TYRE_ALONG);
        const double across = rate_of(&t, TL_TYRE_ACROSS);
        memory->spin = wheel->locked ? 0 : along / wheel->def->radius;
        memory->slip = sqrt((wheel->locked ? along * along : 0) + across * across);
    } else if (wheel->brake > 0) {
        memory->spin = 0;
    }
    const double angle = memory->angle + memory->spin * half->h;
    memory->angle = angle - 2 * TL_PI * floor(angle / (2 * TL_PI) + 0.5);
}

static void push_vehicle(const half_step *half, tl_vehicle *vehicle)
{
    if (!half->second) {
        read_controls(half, vehicle);
    }
    bool unsettled = prepare(half, vehicle);
    double last = HUGE_VAL;
    for (int count = 1; unsettled && count <= MOST_SWEEPS; count++) {
        const double change = sweep(half->batch->rigid, vehicle);
        unsettled = change > 0 && (count < LEAST_SWEEPS || change < slowest_progress * last);
        last = change;
    }
    for (size_t i = 0; i < vehicle->def->wheel_count; i++) {
        add_up(&vehicle->wheels[i], half);
        if (half->second) {
            roll(half, vehicle, i);
        }
    }
}

static void push_some(void *context, size_t item, int worker)
{
    const half_step *half = context;
    (void)worker;
    for (size_t i = item * VEHICLES_AT_ONCE;
         i < (item + 1) * VEHICLES_AT_ONCE && i < half->list->count; i++) {
        push_vehicle(half, &half->batch->rigid->fleet->vehicles[half->list->items[i]]);
    }
}

/* Vehicles on dynamic ground may share it, so they take turns. */
void tl_tyres_push(const tl_batch *batch, double time, bool second)
{
    const tl_fleet *fleet = batch->rigid->fleet;
    for (int tied = 0; fleet != NULL && tied < 2; tied++) {
        half_step half = {batch, tied ? &fleet->tied : &fleet->lone, time, batch->substep, second};
        tl_parallel_for(tied ? NULL : batch->rigid->pool,
                        (half.list->count + VEHICLES_AT_ONCE - 1) / VEHICLES_AT_ONCE, push_some,
                        &half);
    }
}
