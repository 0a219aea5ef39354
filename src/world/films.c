#include "world/films.h"

#include <stdlib.h>

#include "base/memory.h"
#include "coupling/sounding.h"
#include "liquid/samples.h"
#include "world/parts.h"
#include "world/skin.h"

/* Spacings from a point of the skin to another solid. Up to the first, no particle gets between.
 * From the second on some do, and from the third on they carry the whole pressure. The rim reaches
 * to the last. */
static const double shut_gap = 0.7;
static const double open_gap = 1.2;
static const double wide_gap = 3;
static const double rim_gap = 4.5;

/* Of the pressure times the area that is shut, and times all that is narrow. */
static const double least_share = 0.7;
static const double most_share = 1.2;

/* A few layers of particles jam in a gap, and bear this share more than the pressure. */
static const double jam_share = 0.3;

/* A film acts a step late, so it stops a body in no fewer than these. */
static const double least_steps = 3;

/* Spacings: pressure is read this far in front of the rim, and within this radius, where walls do
 * not bias it. */
static const double reading_height = 1.75;
static const double reading_radius = 1.25;

enum {
    MOST_READINGS = 48,
    SWEEPS = 4
};

/* Between the body and one surface, at a pressure that is yet to be read. */
typedef struct gap {
    const tl_surface *surface;
    tl_bounds near;
    double shut;     /* N, that the shut part bears */
    tl_screw narrow; /* the load of all that is narrow */
    double share;    /* of that, which the film gives */
} gap;

typedef struct spot {
    tl_vec3 place, normal; /* from the body's centre */
    double area;           /* m² */
    double width;          /* spacings to the nearest solid */
    double facing;         /* 1 if that lies in front of it, and 0 if beside */
    gap *gap;              /* NULL if there is none */
} spot;

typedef struct reading {
    tl_vec3 place;
    /* Fixed point, so that no order of the particles changes the sums. */
    int64_t count, pressure;
    size_t fluid; /* the first of those there */
} reading;

typedef struct survey {
    tl_world *world;
    size_t slot;
    double spacing;
    tl_bounds bounds; /* of the body */
    tl_vec3 center;
    double reach; /* m; solids further off are passed over */
    gap *gaps;
    size_t gap_count, gap_capacity;
    spot *spots;
    size_t spot_count, spot_capacity;
    reading readings[MOST_READINGS];
    size_t reading_count;
    double pressure_unit;
} survey;

static void keep_gap(void *context, const tl_surface *surface, tl_vec3 shift)
{
    survey *it = context;
    const tl_bounds box = tl_region_bounds(&surface->shape, it->world->model->dimensions);
    if (surface->slot == it->slot || tl_vec3_length(shift) > 0 ||
        !tl_bounds_overlap(box, tl_bounds_widen(it->bounds, it->reach))) {
        return;
    }
    it->gaps = tl_reserve(it->gaps, &it->gap_capacity, it->gap_count + 1, sizeof *it->gaps);
    size_t place = it->gap_count++;
    for (; place > 0 && it->gaps[place - 1].surface > surface; place--) {
        it->gaps[place] = it->gaps[place - 1];
    }
    it->gaps[place] =
        (gap){.surface = surface, .near = tl_bounds_widen(box, rim_gap * it->spacing)};
}

static double width_at(const survey *it, const gap *one, tl_vec3 point)
{
    return tl_surface_distance(one->surface, it->world->model->dimensions, point,
                               rim_gap * it->spacing) /
           it->spacing;
}

static void find_gap(const survey *it, spot *at)
{
    const tl_vec3 point = tl_vec3_add(it->center, at->place);
    for (gap *one = it->gaps; one < it->gaps + it->gap_count; one++) {
        const double width = tl_bounds_overlap(one->near, (tl_bounds){point, point})
                                 ? width_at(it, one, point)
                                 : HUGE_VAL;
        if (width >= rim_gap || (at->facing > 0 && width >= at->width)) {
            continue;
        }
        /* From behind the point, which may lie just beyond a sheet. */
        const double probe = 0.1;
        const tl_vec3 back = tl_vec3_scale(at->normal, -probe * it->spacing);
        const double rise = width < wide_gap
                                ? width_at(it, one, tl_vec3_add_scaled(point, back, 2)) -
                                      width_at(it, one, tl_vec3_add(point, back))
                                : 0;
        const double facing = tl_clamp(4 * rise / probe - 2, 0, 1);
        if (facing > 0 || at->gap == NULL) {
            at->gap = one;
            at->width = width;
            at->facing = facing;
        }
    }
}

/* Returns how many points are on the rim, or 0 if no gap is narrow enough to matter. */
static size_t find_spots(survey *it, const tl_skin *skin)
{
    const tl_pose pose = it->world->surfaces.owners[it->slot].pose;
    const tl_basis basis = tl_basis_of(pose.rotation);
    const tl_vec3 center = tl_vec3_sub(tl_pose_apply(pose, skin->center), it->center);
    size_t rim = 0;
    bool matters = false;
    it->spot_count = skin->outer_count;
    it->spots = tl_reserve(it->spots, &it->spot_capacity, it->spot_count, sizeof *it->spots);
    for (size_t i = 0; i < it->spot_count; i++) {
        const tl_skin_point *point = &skin->points[i];
        spot *at = &it->spots[i];
        *at =
            (spot){.place = tl_vec3_add(center, tl_basis_apply(&basis, tl_vec3_load(point->place))),
                   .normal = tl_basis_apply(&basis, tl_vec3_load(point->normal)),
                   .area = point->area};
        find_gap(it, at);
        rim += at->gap != NULL && at->facing == 0;
        matters |= at->facing > 0 && at->width * it->spacing < it->reach;
    }
    return matters ? rim : 0;
}

static void add_sample(void *context, const tl_sample *sample)
{
    survey *it = context;
    const double radius = reading_radius * it->spacing;
    for (reading *at = it->readings; at < it->readings + it->reading_count; at++) {
        const tl_vec3 apart = tl_vec3_sub(sample->offset, at->place);
        if (tl_vec3_dot(apart, apart) < radius * radius) {
            at->fluid = at->count == 0 || sample->fluid < at->fluid ? sample->fluid : at->fluid;
            at->count++;
            at->pressure += (int64_t)tl_min(sample->pressure / it->pressure_unit, 0x1p40);
        }
    }
}

/* Adds the samples of the other ranks. */
static void pool_readings(survey *it)
{
    int64_t sums[MOST_READINGS][2];
    int64_t firsts[MOST_READINGS]; /* minus the fluid */
    for (size_t n = 0; n < it->reading_count; n++) {
        const reading *at = &it->readings[n];
        sums[n][0] = at->count;
        sums[n][1] = at->pressure;
        firsts[n] = at->count > 0 ? -(int64_t)at->fluid : -TL_MOST_FLUIDS;
    }
    tl_ranks_add(it->world->particles.ranks, (int64_t *)sums, 2 * it->reading_count);
    tl_ranks_highest(it->world->particles.ranks, firsts, it->reading_count);
    for (size_t n = 0; n < it->reading_count; n++) {
        it->readings[n] =
            (reading){it->readings[n].place, sums[n][0], sums[n][1], (size_t)-firsts[n]};
    }
}

/* Reads the pressure in front of points all round the rim, from the body's centre. */
static void take_readings(survey *it, size_t rim)
{
    const tl_world *world = it->world;
    const double clear = reading_radius * it->spacing;
    tl_bounds box = tl_bounds_of(NULL, 0);
    it->reading_count = 0;
    for (size_t i = 0, n = 0; i < it->spot_count && it->reading_count < MOST_READINGS; i++) {
        const spot *at = &it->spots[i];
        if (at->gap == NULL || at->facing > 0 ||
            n++ % (1 + rim / (2 * (size_t)MOST_READINGS)) != 0) {
            continue;
        }
        const tl_vec3 offset =
            tl_vec3_add_scaled(at->place, at->normal, reading_height * it->spacing);
        const tl_vec3 place = tl_vec3_add(it->center, offset);
        const tl_vec3 foot =
            tl_vec3_add_scaled(place, at->normal, (0.1 - reading_height) * it->spacing);
        if (tl_surfaces_clearance(&world->surfaces, place, clear).surface == NULL &&
            !tl_surfaces_part(&world->surfaces, foot, place)) {
            it->readings[it->reading_count++] = (reading){.place = offset};
            box = tl_bounds_join(box, (tl_bounds){offset, offset});
        }
    }
    if (it->reading_count > 0) {
        tl_liquid_sample(&world->liquid, it->center, tl_bounds_widen(box, clear), add_sample, it);
        pool_readings(it);
    }
}

/* Liquid at rest that fits the readings. */
typedef struct pool {
    size_t fluid;  /* SIZE_MAX if all are dry */
    double share;  /* of the rim that is wet */
    double head;   /* Pa, at the body's centre */
    tl_vec3 slope; /* Pa/m */
} pool;

static pool fit_pool(const survey *it, tl_vec3 gravity)
{
    pool sum = {.fluid = SIZE_MAX};
    for (const reading *at = it->readings; at < it->readings + it->reading_count; at++) {
        if (at->count > 0) {
            const tl_vec3 weight =
                tl_vec3_scale(gravity, it->world->model->fluids[at->fluid].density);
            sum.head += (double)at->pressure * it->pressure_unit / (double)at->count -
                        tl_vec3_dot(weight, at->place);
            sum.slope = tl_vec3_add(sum.slope, weight);
            sum.fluid = at->fluid < sum.fluid ? at->fluid : sum.fluid;
            sum.share++;
        }
    }
    const double wet = tl_max(sum.share, 1);
    return (pool){sum.fluid, wet / tl_max((double)it->reading_count, 1), sum.head / wet,
                  tl_vec3_scale(sum.slope, 1 / wet)};
}

/* Returns the force of that liquid on the whole body. A gate with water on one side gets half. */
static tl_vec3 load_gaps(const survey *it, const pool *liquid)
{
    tl_vec3 whole = {0, 0, 0};
    for (const spot *at = it->spots; at < it->spots + it->spot_count; at++) {
        const double push = liquid->share * at->area *
                            tl_max(liquid->head + tl_vec3_dot(liquid->slope, at->place), 0);
        const tl_vec3 force = tl_vec3_scale(at->normal, -push);
        whole = tl_vec3_add(whole, force);
        if (at->facing > 0) {
            const double shut = tl_clamp((open_gap - at->width) / (open_gap - shut_gap), 0, 1);
            const double narrow = tl_clamp((wide_gap - at->width) / (wide_gap - open_gap), 0, 1);
            const tl_screw load = {force, tl_vec3_cross(at->place, force)};
            at->gap->shut += push * at->facing * shut;
            at->gap->narrow = tl_screw_add_scaled(at->gap->narrow, load, at->facing * narrow);
        }
    }
    return whole;
}

/* A thin film is slow to open or close. Without that, every sound wave would make a body hop that
 * the liquid nearly bears. */
static tl_vec3 squeezing(const survey *it, double gravity)
{
    const tl_world *world = it->world;
    const tl_owner *owner = &world->surfaces.owners[it->slot];
    const double time = tl_max(least_steps * world->model->step, sqrt(it->spacing / gravity) / 2);
    const double mass = tl_model_body(world->model, owner->body)->mass.mass;
    tl_vec3 force = {0, 0, 0};
    for (const gap *one = it->gaps; one < it->gaps + it->gap_count; one++) {
        const double full = tl_vec3_length(one->narrow.linear);
        const tl_owner *other = &world->surfaces.owners[one->surface->slot];
        if (full > 0) {
            const tl_vec3 out = tl_vec3_scale(one->narrow.linear, 1 / full);
            const double speed = tl_vec3_dot(
                tl_vec3_sub(owner->velocity, tl_owner_velocity_at(other, it->center)), out);
            force = tl_vec3_add_scaled(force, out,
                                       -mass / time * speed * tl_min(one->shut / full, 1) /
                                           (double)it->gap_count);
        }
    }
    return force;
}

/* Least squares, within each gap's bounds. */
static void share_out(const survey *it, tl_vec3 lacking)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (gap *one = it->gaps; one < it->gaps + it->gap_count; one++) {
            const double full = tl_vec3_length(one->narrow.linear);
            if (full > 0) {
                const double wanted =
                    one->share + tl_vec3_dot(lacking, one->narrow.linear) / (full * full);
                const double shut = tl_min(one->shut / full, 1);
                const double share =
                    tl_clamp(wanted, least_share * shut - jam_share * (1 - shut), most_share);
                lacking = tl_vec3_add_scaled(lacking, one->narrow.linear, one->share - share);
                one->share = share;
            }
        }
    }
}

static bool is_dynamic(const tl_world *world, size_t slot)
{
    return tl_rigid_body_at(world->bodies.rigid, slot).type == TL_BODY_DYNAMIC;
}

static void add_film(tl_film_list *list, tl_film film)
{
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof film);
    list->items[list->count++] = film;
}

/* Of two dynamic bodies, each finds half of the film. One that particles do not resolve has none:
 * no liquid on its far side would answer the film's force, which would shoot it away. */
static void add_films(const survey *it, size_t fluid)
{
    tl_world *world = it->world;
    const double own = tl_coupling_resolution(world, it->slot);
    for (const gap *one = it->gaps; one < it->gaps + it->gap_count; one++) {
        const tl_owner *other = &world->surfaces.owners[one->surface->slot];
        const double part = is_dynamic(world, one->surface->slot)
                                ? tl_coupling_resolution(world, one->surface->slot) / 2
                                : 1;
        const double share = one->share * part * own;
        const tl_screw load = tl_screw_scale(one->narrow, share);
        const tl_vec3 moment = tl_vec3_cross(tl_vec3_sub(it->center, other->center), load.linear);
        const tl_screw there = {load.linear, tl_vec3_add(load.angular, moment)};
        if (share != 0) {
            add_film(&world->films.next,
                     (tl_film){{world->surfaces.owners[it->slot].body, other->body},
                               fluid,
                               {load, tl_screw_scale(there, -1)}});
        }
    }
}

/* A film begins where a gap shuts or under a body that sinks, and lasts while the gap is narrow. */
static void survey_body(survey *it, tl_vec3 force, bool had_film)
{
    tl_world *world = it->world;
    const tl_owner *owner = &world->surfaces.owners[it->slot];
    it->bounds = tl_owner_bounds(&world->surfaces, owner);
    it->center = owner->center;
    const bool sinks = owner->density > world->liquid.rules.lightest;
    it->reach = (had_film || sinks ? wide_gap : open_gap) * it->spacing;
    it->gap_count = 0;
    tl_surfaces_visit(&world->surfaces, tl_bounds_widen(it->bounds, it->reach), keep_gap, it);
    const size_t rim = it->gap_count > 0 ? find_spots(it, tl_bathers_skin(world, owner->body)) : 0;
    if (rim == 0) {
        return;
    }
    take_readings(it, rim);
    const double time = (double)(world->steps + 1) * world->model->step;
    const tl_vec3 gravity = tl_track_value(&world->model->gravity, time);
    const pool liquid = fit_pool(it, gravity);
    if (liquid.fluid != SIZE_MAX) {
        const tl_vec3 lacking = tl_vec3_sub(load_gaps(it, &liquid), force);
        share_out(it, tl_vec3_add(lacking, squeezing(it, tl_vec3_length(gravity))));
        add_films(it, liquid.fluid);
    }
}

/* Floats that jostle are many, and their films, being shallow and at the side, matter little. */
static bool floats_freely(const tl_world *world, const tl_owner *owner, tl_vec3 force,
                          const tl_film *films, size_t count)
{
    const tl_vec3 gravity =
        tl_track_value(&world->model->gravity, (double)(world->steps + 1) * world->model->step);
    const double weight =
        tl_model_body(world->model, owner->body)->mass.mass * tl_vec3_dot(gravity, gravity);
    const double lift = -tl_vec3_dot(force, gravity);
    double film_lift = 0;
    for (size_t i = 0; i < count; i++) {
        film_lift -= tl_vec3_dot(films[i].loads[0].linear, gravity);
    }
    return lift > weight / 2 && film_lift < weight / 10 &&
           lift * owner->density < 0.9 * weight * world->liquid.rules.lightest;
}

void tl_films_find(tl_world *world)
{
    const tl_coupling *coupling = &world->coupling;
    const tl_film_list *now = &world->films.now;
    survey it = {.world = world,
                 .spacing = world->particles.spacing,
                 .pressure_unit = 0x1p-32 * world->liquid.round.modulus};
    world->films.found = true;
    world->films.next.count = 0;
    for (size_t n = 0, first = 0, end = 0; n < coupling->moving_count; n++, first = end) {
        const size_t id = world->surfaces.owners[it.slot = coupling->moving[n]].body;
        while (end < now->count &&
               (size_t)tl_rigid_find(world->bodies.rigid, now->items[end].bodies[0]) <= it.slot) {
            end++;
        }
        const tl_vec3 force = tl_coupling_whole_load(world, id).linear;
        const bool wet = tl_vec3_length(force) > 0;
        if (wet && is_dynamic(world, it.slot) && tl_coupling_resolution(world, it.slot) > 0 &&
            !floats_freely(world, &world->surfaces.owners[it.slot], force,
                           end > first ? now->items + first : NULL, end - first)) {
            survey_body(&it, force, end > first);
        }
        /* Liquid that sleeps keeps its films. */
        for (; !wet && first < end && tl_rigid_body_at(world->bodies.rigid, it.slot).asleep &&
               world->slumber.wards[TL_LIQUID_WARD].count > 0;
             first++) {
            add_film(&world->films.next, now->items[first]);
        }
    }
    free(it.gaps);
    free(it.spots);
}
