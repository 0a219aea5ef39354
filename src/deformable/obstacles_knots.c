/* Solves the contacts that share vertices or move bodies, one after another (projected
 * Gauss-Seidel). The last substep's impulses are only a first guess, given after the other laws
 * have acted: as a force among theirs, they would make a heavy body ring on a light cloth. */
#include "deformable/obstacles_parts.h"

enum {
    USUAL_SWEEPS = 4,
    PINCH_SWEEPS = 12, /* and where knots are few */
    FEW_KNOTS = 16,
    FRESH_FACTOR = 4 /* on either, without a first guess */
};

/* The sweeps end once none changes a speed by this share of what gravity, or the first, did. */
static const double settled_share = 0.01;

/* The same with few knots or pinches, or without a first guess. What is left then adds up, as
 * creep. */
static const double strict_share = 2e-4;

/* Of the radius: an overlap of an edge or a face that is left, since each look finds it a little
 * different, and lifting it every time would keep it astir. */
static const double play_share = 0.125;

/* An overlap parts as fast as after a fall on Earth of this share of the radius, but no faster than
 * the second. */
static const double parting_fall = 0.25;
static const double fastest_parting = 0.2; /* m/s */

double tl_parting_speed(const tl_deformable *one, const tl_obstacle *obstacle)
{
    return tl_min(sqrt(2 * 9.81 * parting_fall * one->def->radius), fastest_parting) +
           obstacle->partner->slip;
}

/* What gives way at a contact: one or two bodies, and perhaps a site. */
typedef struct sides {
    const tl_partner *partners[2];
    tl_vec3 arms[2];
    double mobility; /* 1/kg */
} sides;

/* The change of speed between them that an impulse would make. */
static tl_vec3 response_of(const sides *both, tl_vec3 impulse)
{
    tl_vec3 sum = tl_vec3_scale(impulse, both->mobility);
    for (int i = 0; i < 2 && both->partners[i] != NULL; i++) {
        sum = tl_vec3_add(sum, tl_partner_response(both->partners[i], both->arms[i], impulse));
    }
    return sum;
}

static void weigh(tl_brunt *brunt, const sides *both)
{
    const tl_vec3 along = tl_vec3_perpendicular(brunt->normal);
    const tl_vec3 across = tl_vec3_cross(brunt->normal, along);
    const tl_vec3 by_along = response_of(both, along);
    const double first = tl_vec3_dot(by_along, along);
    const double second = tl_vec3_dot(response_of(both, across), across);
    const double slide = tl_max(first, second) + fabs(tl_vec3_dot(by_along, across));
    brunt->response = response_of(both, brunt->normal);
    const double mobility = tl_vec3_dot(brunt->response, brunt->normal);
    brunt->mass = mobility > 1e-9 * slide ? 1 / mobility : 0;
    brunt->rub_mass = slide > 0 ? 1 / slide : 0;
}

void tl_knot_weigh(const tl_deformables *all, tl_knot *knot)
{
    for (uint32_t i = 0; i < knot->count; i++) {
        knot->shares[i] = knot->weights[i] * tl_vertex_inverse_mass(all, knot->vertices[i]);
        knot->mobility += knot->weights[i] * knot->shares[i];
    }
    tl_brunt *brunt = &knot->brunt;
    if (knot->obstacle->partner->yields) {
        weigh(brunt, &(sides){{knot->obstacle->partner}, {knot->arm}, knot->mobility});
    } else {
        brunt->response = tl_vec3_scale(brunt->normal, knot->mobility);
        brunt->mass = brunt->rub_mass = knot->mobility > 0 ? 1 / knot->mobility : 0;
    }
}

void tl_pinch_weigh(tl_pinch *pinch, const tl_knot *knots)
{
    const tl_knot *a = &knots[pinch->knots[0]];
    const tl_knot *b = &knots[pinch->knots[1]];
    weigh(&pinch->brunt,
          &(sides){{a->obstacle->partner, b->obstacle->partner}, {a->arm, b->arm}, 0});
}

void tl_struts_make(tl_obstacles *own)
{
    const tl_deformables *all = own->all;
    own->struts.count = 0;
    for (size_t n = 0; n < all->partners.prop_count; n++) {
        const tl_prop *prop = &all->partners.props[n];
        const tl_vec3 guess = tl_vec3_scale(prop->force, all->round.substep);
        const double press = tl_max(tl_vec3_dot(guess, prop->normal), 0);
        tl_strut *strut = TL_LIST_ADD(own->struts);
        *strut = (tl_strut){.brunt = {.normal = prop->normal,
                                      .friction = prop->friction,
                                      .offset = prop->gap,
                                      .press = press,
                                      .rub = tl_vec3_add_scaled(guess, prop->normal, -press)}};
        for (int i = 0; i < 2; i++) {
            strut->partners[i] = tl_partner_of(all, prop->bodies[i]);
            strut->arms[i] = tl_vec3_sub(prop->position, strut->partners[i]->pose.position);
        }
        weigh(&strut->brunt, &(sides){{strut->partners[0], strut->partners[1]},
                                      {strut->arms[0], strut->arms[1]},
                                      0});
    }
}

static inline tl_vec3 blend(const tl_record *records, const tl_knot *knot)
{
    tl_vec3 sum = tl_vec3_scale(tl_vec3_load(records[knot->vertices[0]].value), knot->weights[0]);
    for (uint32_t i = 1; i < knot->count; i++) {
        sum = tl_vec3_add_scaled(sum, tl_vec3_load(records[knot->vertices[i]].value),
                                 knot->weights[i]);
    }
    return sum;
}

static inline tl_vec3 body_speed(const tl_knot *knot)
{
    return tl_partner_velocity(knot->obstacle->partner, knot->arm);
}

static inline tl_vec3 body_travel(const tl_knot *knot)
{
    return tl_travel_at(&knot->obstacle->partner->travel, knot->arm);
}

static inline double gap_of(const tl_deformables *all, const tl_knot *knot)
{
    return knot->brunt.offset +
           tl_vec3_dot(tl_vec3_sub(blend(all->shift, knot), body_travel(knot)), knot->brunt.normal);
}

static inline tl_vec3 impulse_of(const tl_brunt *brunt)
{
    return tl_vec3_add_scaled(brunt->rub, brunt->normal, brunt->press);
}

/* The body gets its opposite. */
static inline void push_body(const tl_knot *knot, tl_vec3 impulse)
{
    if (knot->obstacle->partner->yields) {
        tl_partner_kick(knot->obstacle->partner, knot->arm, tl_vec3_scale(impulse, -1));
    }
}

static inline void push_knot(tl_deformables *all, const tl_knot *knot, tl_vec3 impulse)
{
    for (uint32_t i = 0; i < knot->count; i++) {
        tl_vertex_kick(all, knot->vertices[i], tl_vec3_scale(impulse, knot->weights[i]));
    }
    push_body(knot, impulse);
}

static void push_pinch(const tl_pinch *pinch, tl_knot *knots, tl_vec3 impulse)
{
    tl_knot *a = &knots[pinch->knots[0]];
    tl_knot *b = &knots[pinch->knots[1]];
    push_body(a, impulse);
    push_body(b, tl_vec3_scale(impulse, -1));
    a->pinch_press = b->pinch_press = pinch->brunt.press;
    a->pinch_rub = pinch->brunt.rub;
    b->pinch_rub = tl_vec3_scale(pinch->brunt.rub, -1);
}

/* Brings a brunt up to date, given how fast its sides part, and returns the change of its impulse.
 * Friction is shared with what passes through the site: `beside` it, and as `through`. */
static inline tl_vec3 tighten(tl_brunt *brunt, tl_vec3 speed, double beside, tl_vec3 through)
{
    const tl_vec3 normal = brunt->normal;
    const tl_vec3 before = impulse_of(brunt);
    const double press =
        tl_max(brunt->press + brunt->mass * (brunt->least - tl_vec3_dot(speed, normal)), 0);
    speed = tl_vec3_add_scaled(speed, brunt->response, press - brunt->press);
    tl_vec3 rub = tl_vec3_add_scaled(brunt->rub, speed, -brunt->rub_mass);
    rub = tl_vec3_add_scaled(rub, normal, -tl_vec3_dot(rub, normal));
    through = tl_vec3_add_scaled(through, normal, -tl_vec3_dot(through, normal));
    const tl_vec3 whole = tl_vec3_add(rub, through);
    const double most = brunt->friction * (press + beside);
    const double square = tl_vec3_dot(whole, whole);
    brunt->press = press;
    brunt->rub =
        square > most * most ? tl_vec3_add_scaled(rub, whole, most / sqrt(square) - 1) : rub;
    return tl_vec3_sub(impulse_of(brunt), before);
}

/* Each returns the square of the change of speed that it made. */
static double solve_knot(tl_deformables *all, tl_knot *knot)
{
    tl_brunt *brunt = &knot->brunt;
    const tl_vec3 speed = tl_vec3_sub(blend(all->velocity, knot), body_speed(knot));
    if (brunt->press + knot->pinch_press == 0 &&
        tl_vec3_dot(speed, brunt->normal) >= brunt->least &&
        tl_vec3_dot(brunt->rub, brunt->rub) == 0) {
        return 0;
    }
    const tl_vec3 change = tighten(brunt, speed, knot->pinch_press, knot->pinch_rub);
    push_knot(all, knot, change);
    return tl_vec3_dot(change, change) / (brunt->mass * brunt->mass);
}

static double solve_pinch(tl_pinch *pinch, tl_knot *knots)
{
    tl_brunt *brunt = &pinch->brunt;
    const tl_vec3 speed =
        tl_vec3_sub(body_speed(&knots[pinch->knots[1]]), body_speed(&knots[pinch->knots[0]]));
    if (brunt->mass == 0 ||
        (brunt->press == 0 && tl_vec3_dot(speed, brunt->normal) >= brunt->least)) {
        return 0;
    }
    const tl_vec3 change = tighten(brunt, speed, 0, (tl_vec3){0, 0, 0});
    push_pinch(pinch, knots, change);
    return tl_vec3_dot(change, change) / (brunt->mass * brunt->mass);
}

/* The real bodies have this contact too, so it is no part of what they are given. */
static void push_strut(const tl_strut *strut, tl_vec3 impulse)
{
    for (int i = 0; i < 2; i++) {
        tl_partner *partner = strut->partners[i];
        if (partner->yields) {
            const tl_vec3 own = tl_vec3_scale(impulse, i == 0 ? -1 : 1);
            const tl_screw given = {own, tl_vec3_cross(strut->arms[i], own)};
            const tl_screw change = tl_partner_answer(partner, given);
            partner->velocity = tl_vec3_add(partner->velocity, change.linear);
            partner->spin = tl_vec3_add(partner->spin, change.angular);
            partner->propped = tl_screw_add_scaled(partner->propped, given, 1);
        }
    }
}

static void begin_strut(tl_strut *strut, double h)
{
    const tl_vec3 moved = tl_vec3_sub(tl_travel_at(&strut->partners[1]->travel, strut->arms[1]),
                                      tl_travel_at(&strut->partners[0]->travel, strut->arms[0]));
    strut->brunt.least =
        -tl_max(strut->brunt.offset + tl_vec3_dot(moved, strut->brunt.normal), 0) / h;
    push_strut(strut, impulse_of(&strut->brunt));
}

static double solve_strut(tl_strut *strut)
{
    tl_brunt *brunt = &strut->brunt;
    if (brunt->mass == 0) {
        return 0;
    }
    const tl_vec3 speed = tl_vec3_sub(tl_partner_velocity(strut->partners[1], strut->arms[1]),
                                      tl_partner_velocity(strut->partners[0], strut->arms[0]));
    const tl_vec3 change = tighten(brunt, speed, 0, (tl_vec3){0, 0, 0});
    push_strut(strut, change);
    return tl_vec3_dot(change, change) / (brunt->mass * brunt->mass);
}

static void lift(const tl_deformables *all, const tl_knot *knot, double height)
{
    for (uint32_t i = 0; i < knot->count && height > 0 && knot->mobility > 0; i++) {
        const double share = tl_min(knot->shares[i] / knot->mobility, 2);
        tl_record_add(&all->shift[knot->vertices[i]],
                      tl_vec3_scale(knot->brunt.normal, height * share));
    }
}

void tl_knots_brace(const tl_obstacles *own)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; n < own->busy.count; n++) {
        const tl_zone *zone = own->busy.items[n];
        for (size_t i = 0; i < zone->knots.count; i++) {
            const tl_knot *knot = &zone->knots.items[i];
            const tl_vec3 speed = tl_vec3_sub(blend(all->velocity, knot), body_speed(knot));
            lift(all, knot,
                 -all->round.substep / 2 * tl_vec3_dot(speed, knot->brunt.normal) -
                     tl_max(gap_of(all, knot), 0));
        }
    }
}

/* Keeps no more than two substeps in a row gave, since a blow is not repeated. */
static bool guess(tl_brunt *brunt)
{
    const double last = brunt->press;
    brunt->press = tl_min(last, brunt->pressed_before);
    brunt->pressed_before = last;
    brunt->rub = tl_vec3_scale(brunt->rub, last > 0 ? brunt->press / last : 0);
    return brunt->press > 0;
}

/* m/s, for an overlap that only a body can leave. It slows as the overlap ends. */
static double parting_by_speed(const tl_deformables *all, const tl_deformable *one,
                               const tl_knot *knot, double depth)
{
    return tl_min(depth / (2 * all->model->step), tl_parting_speed(one, knot->obstacle));
}

static void begin_knots(tl_deformables *all, const tl_zone *zone)
{
    const tl_deformable *one = &all->items[zone->id];
    const double h = all->round.substep;
    const double slop = tl_obstacle_slop(one->def);
    const double play = play_share * one->def->radius;
    for (size_t i = 0; i < zone->knots.count; i++) {
        tl_knot *knot = &zone->knots.items[i];
        const double gap = gap_of(all, knot);
        const double depth =
            knot->pinched ? 0 : -gap - (knot->count > 1 && knot->mobility > 0 ? play : slop);
        knot->brunt.least = gap > 0 ? -gap / h : 0;
        if (depth > 0 && knot->mobility == 0) {
            knot->brunt.least = parting_by_speed(all, one, knot, depth);
        } else if (depth > 0) {
            lift(all, knot, tl_min(depth, h * tl_parting_speed(one, knot->obstacle)));
        }
        if (guess(&knot->brunt)) {
            push_knot(all, knot, impulse_of(&knot->brunt));
        }
    }
}

/* Bodies that cannot give way grip a site as a spring would that is as stiff as a substep bears. */
static void begin_pinches(const tl_deformables *all, const tl_zone *zone)
{
    const tl_deformable *one = &all->items[zone->id];
    const double h = all->round.substep;
    for (size_t i = 0; i < zone->pinches.count; i++) {
        tl_brunt *brunt = &zone->pinches.items[i].brunt;
        tl_knot *a = &zone->knots.items[zone->pinches.items[i].knots[0]];
        tl_knot *b = &zone->knots.items[zone->pinches.items[i].knots[1]];
        const double gap =
            brunt->offset + tl_vec3_dot(tl_vec3_sub(body_travel(b), body_travel(a)), brunt->normal);
        const double depth = tl_max(-gap - 4 * tl_obstacle_slop(one->def), 0);
        if (brunt->mass == 0) {
            a->pinch_press = b->pinch_press = a->brunt.mass * depth / h;
            continue;
        }
        brunt->least = gap > 0 ? -gap / h : parting_by_speed(all, one, a, depth);
        push_pinch(&zone->pinches.items[i], zone->knots.items, impulse_of(brunt));
    }
}

static void solve_shelves(const tl_obstacles *own, tl_shelf_pass pass)
{
    for (size_t n = 0; n < own->busy.count; n++) {
        TL_VARIANT_FOR(tl_shelves_solve, own->all->simd)(own->all, own->busy.items[n], pass);
    }
}

static double sweep(const tl_obstacles *own)
{
    double most = 0;
    for (size_t n = 0; n < own->struts.count; n++) {
        most = tl_max(most, solve_strut(&own->struts.items[n]));
    }
    for (size_t n = 0; n < own->pinches.count; n++) {
        most = tl_max(most, solve_pinch(own->pinches.items[n].pinch, own->pinches.items[n].knots));
    }
    for (size_t n = 0; n < own->busy.count; n++) {
        const tl_zone *zone = own->busy.items[n];
        for (size_t i = 0; i < zone->knots.count; i++) {
            most = tl_max(most, solve_knot(own->all, &zone->knots.items[i]));
        }
    }
    return most;
}

void tl_knots_solve(tl_obstacles *own)
{
    tl_deformables *all = own->all;
    for (size_t n = 0; own->passes == 0 && n < own->busy.count; n++) {
        begin_knots(all, own->busy.items[n]);
        begin_pinches(all, own->busy.items[n]);
    }
    for (size_t n = 0; own->passes == 0 && n < own->struts.count; n++) {
        begin_strut(&own->struts.items[n], all->round.substep);
    }
    const double fall = tl_vec3_length(all->gravity) * all->round.substep;
    size_t count = own->struts.count;
    for (size_t n = 0; n < own->busy.count; n++) {
        count += own->busy.items[n]->knots.count;
    }
    const bool few = count <= FEW_KNOTS;
    const double share = own->fresh || few || own->pinches.count > 0 ? strict_share : settled_share;
    const int most = (few || own->pinches.count > 0 ? PINCH_SWEEPS : USUAL_SWEEPS) *
                     (own->fresh ? FRESH_FACTOR : 1);
    double scale = fall * fall;
    for (int n = 0; n < most; n++) {
        const double change = sweep(own);
        solve_shelves(own, n == 0 && own->passes == 0 ? TL_SHELF_FIRST : TL_SHELF_AGAIN);
        scale = n == 0 ? tl_max(scale, change) : scale;
        if (n > 0 && change <= share * share * scale) {
            break;
        }
    }
}

static void finish_brunt(tl_brunt *brunt)
{
    brunt->total = tl_vec3_add(brunt->total, impulse_of(brunt));
}

void tl_knots_finish(const tl_obstacles *own)
{
    for (size_t n = 0; n < own->busy.count; n++) {
        const tl_zone *zone = own->busy.items[n];
        for (size_t i = 0; i < zone->knots.count; i++) {
            finish_brunt(&zone->knots.items[i].brunt);
        }
        for (size_t i = 0; i < zone->pinches.count; i++) {
            finish_brunt(&zone->pinches.items[i].brunt);
        }
    }
}
