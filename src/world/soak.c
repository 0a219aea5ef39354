/* The outer points of a skin give the liquid's share of each height, and the body is as wet inside
 * as it is outside at the same height. Unlike a surface integral, that stays between 0 and 1
 * however thin the body's walls, needs no word from hidden points, and takes layers of fluids. */
#include "world/soak.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sum.h"

enum {
    MOST_LEVELS = 256,
    GLANCE_POINTS = 16,
    FLOW_STRIDE = 3
};

static const double finest_level = 0.25; /* spacings */
/* A point with less free space may lie in a gap too narrow for particles, and says nothing. */
static const double least_free = 0.75;
static const double ample_free = 0.95;

/* On a floor, liquid a spacing deep already wets all of it, though it fills only half of the space
 * that a point feels. So there both ends of the ramp from dry to wet lie lower, which brings its
 * middle this many spacings nearer. */
static const double floor_ramp[2] = {0.1, 0.45};
static const double floor_shift = 0.42;

/* Space that is this full has liquid right up to the point, however shallow the body lies. */
static const double flood_ramp[2] = {0.85, 0.95};

typedef struct survey {
    const tl_skin *skin;
    size_t fluids;
    double spacing;
    size_t stride, end; /* of the points that were felt */
    tl_touch *touches;  /* by point */
    float *portions;    /* by point, then fluid */
} survey;

/* Each fluid's share of the heights along `up`, in the body's frame. */
typedef struct profile {
    tl_vec3 up;
    double low, scale; /* m, and levels a metre */
    size_t count;
    double *shares;  /* by level, then fluid */
    double *volumes; /* by level: the body's share there */
    double blur;     /* the share of the body that lies at heights only partly wet */
} profile;

static double trust_in(tl_touch touch)
{
    return touch.covered ? 0
                         : tl_clamp((touch.free - least_free) / (ample_free - least_free), 0, 1);
}

/* The ramp is centred on half full, which leaves the waterline where it was. `flatness` goes from
 * 0 for a wall to 1 for a floor. */
static double wetness_of(const survey *felt, size_t point, size_t fluid, double flatness)
{
    const double dry = TL_TOUCH_DISORDER + flatness * (floor_ramp[0] - TL_TOUCH_DISORDER);
    const double wet = 1 - TL_TOUCH_DISORDER + flatness * (floor_ramp[1] - 1 + TL_TOUCH_DISORDER);
    return tl_clamp((felt->touches[point].fullness - dry) / (wet - dry), 0, 1) *
           felt->portions[point * felt->fluids + fluid];
}

static double height_of(const survey *felt, const tl_skin_point *point, tl_vec3 up, double ahead)
{
    return tl_vec3_dot(tl_vec3_load(point->place), up) +
           tl_vec3_dot(tl_vec3_load(point->normal), up) * ahead * felt->spacing;
}

/* The level below a height, and the share of the one above. */
static size_t level_at(const profile *shape, double height, double *upper)
{
    const double level =
        tl_clamp((height - shape->low) * shape->scale, 0, (double)shape->count - 1.000001);
    *upper = level - (double)(size_t)level;
    return (size_t)level;
}

static double share_at(const profile *shape, size_t fluids, size_t fluid, double height)
{
    double upper = 0;
    const double *shares = shape->shares + level_at(shape, height, &upper) * fluids + fluid;
    return shares[0] + upper * (shares[fluids] - shares[0]);
}

/* Turns sums into means, and draws straight lines across the levels that have none. */
static void bridge_gaps(profile *shape, size_t fluids, const double *weights)
{
    double *shares = shape->shares;
    size_t known = SIZE_MAX;
    for (size_t level = 0; level <= shape->count; level++) {
        if (level < shape->count ? weights[level] == 0 : known == SIZE_MAX) {
            continue;
        }
        for (size_t fluid = 0; fluid < fluids; fluid++) {
            const double above = level < shape->count
                                     ? shares[level * fluids + fluid] /= weights[level]
                                     : shares[known * fluids + fluid];
            const double below = known == SIZE_MAX ? above : shares[known * fluids + fluid];
            for (size_t gap = known + 1; gap < level; gap++) {
                shares[gap * fluids + fluid] =
                    below + (above - below) * (double)(gap - known) / (double)(level - known);
            }
        }
        known = level;
    }
}

static void weigh_levels(const survey *felt, profile *shape)
{
    double total = 0;
    for (size_t i = 0; i < felt->skin->core_count; i += felt->stride) {
        const tl_core_point *core = &felt->skin->cores[i];
        double upper = 0;
        const size_t level =
            level_at(shape, tl_vec3_dot(tl_vec3_load(core->place), shape->up), &upper);
        shape->volumes[level] += (1 - upper) * core->share;
        shape->volumes[level + 1] += upper * core->share;
        total += core->share;
    }
    for (size_t level = 0; level < shape->count && total > 0; level++) {
        shape->volumes[level] /= total;
        for (size_t fluid = 0; fluid < felt->fluids; fluid++) {
            const double share = shape->shares[level * felt->fluids + fluid];
            shape->blur += shape->volumes[level] * share * (1 - share);
        }
    }
}

static profile take_profile(const survey *felt, tl_vec3 up)
{
    const tl_skin *skin = felt->skin;
    const size_t fluids = felt->fluids;
    double low = 0;
    double high = 0;
    for (size_t i = 0; i < skin->outer_count; i += felt->stride) {
        const double height = height_of(felt, &skin->points[i], up, TL_TOUCH_HEIGHT);
        low = tl_min(low, height);
        high = tl_max(high, height);
    }
    const double gap = tl_max(finest_level * felt->spacing, (high - low) / MOST_LEVELS);
    profile shape = {
        .up = up, .low = low, .scale = 1 / gap, .count = (size_t)((high - low) / gap) + 2};
    shape.shares = tl_allocate(shape.count * (fluids + 2), sizeof *shape.shares);
    shape.volumes = shape.shares + shape.count * fluids;
    double *weights = shape.volumes + shape.count;
    for (size_t i = 0; i < skin->outer_count; i += felt->stride) {
        const tl_skin_point *point = &skin->points[i];
        const double weight = (double)point->area * point->lever * trust_in(felt->touches[i]);
        double upper = 0;
        const size_t level = level_at(&shape, height_of(felt, point, up, TL_TOUCH_HEIGHT), &upper);
        for (size_t side = 0; side < 2; side++) {
            const double part = weight * (side == 0 ? 1 - upper : upper);
            weights[level + side] += part;
            for (size_t fluid = 0; fluid < fluids; fluid++) {
                shape.shares[(level + side) * fluids + fluid] +=
                    part * wetness_of(felt, i, fluid, 0);
            }
        }
    }
    bridge_gaps(&shape, fluids, weights);
    weigh_levels(felt, &shape);
    return shape;
}

/* The vector areas of a closed surface sum to zero, so that of its wet part is the waterplane's. */
static tl_vec3 waterplane_normal(const survey *felt)
{
    tl_vec3 best = {0, 0, 0};
    for (size_t fluid = 0; fluid < felt->fluids; fluid++) {
        tl_vec3 all = {0, 0, 0};
        tl_vec3 wet = {0, 0, 0};
        double area = 0;
        double wet_area = 0;
        for (size_t i = 0; i < felt->skin->outer_count; i += felt->stride) {
            const tl_skin_point *point = &felt->skin->points[i];
            const double own = point->area * trust_in(felt->touches[i]);
            const double own_wet = own * wetness_of(felt, i, fluid, 0);
            all = tl_vec3_add_scaled(all, tl_vec3_load(point->normal), own);
            wet = tl_vec3_add_scaled(wet, tl_vec3_load(point->normal), own_wet);
            area += own;
            wet_area += own_wet;
        }
        wet = tl_vec3_add_scaled(wet, all, area > 0 ? -wet_area / area : 0);
        best = tl_vec3_dot(wet, wet) > tl_vec3_dot(best, best) ? wet : best;
    }
    return tl_vec3_length(best) > 0 ? tl_vec3_normalize(best) : tl_vec3_axis(1);
}

/* Heights are against gravity, unless the waterline is far from level: in free fall, say. */
static profile best_profile(const survey *felt, tl_vec3 up, tl_soak_effort effort)
{
    if (tl_vec3_length(up) == 0) {
        return take_profile(felt, waterplane_normal(felt));
    }
    const profile level = take_profile(felt, up);
    if (effort == TL_SOAK_GLANCE || level.blur == 0) {
        return level;
    }
    const profile slanted = take_profile(felt, waterplane_normal(felt));
    const bool sharper = slanted.blur < level.blur / 2;
    free(sharper ? level.shares : slanted.shares);
    return sharper ? slanted : level;
}

static double sharpen(double share)
{
    return tl_clamp(2 * share - 0.5, 0, 1);
}

/* A point feels what is in front of it, which on a slope is higher or lower than itself. The
 * profile tells how much that matters, and speaks for points that are hidden. */
static double wetted_area(const survey *felt, const profile *shape, size_t fluid)
{
    double area = 0;
    for (size_t i = 0; i < felt->end; i++) {
        const tl_skin_point *point = &felt->skin->points[i];
        const double rise = tl_clamp(tl_vec3_dot(tl_vec3_load(point->normal), shape->up), 0, 1);
        const double depth = TL_TOUCH_HEIGHT - (rise > 0 ? floor_shift : 0);
        const double own = wetness_of(felt, i, fluid, rise);
        const double trust = trust_in(felt->touches[i]);
        const double here =
            sharpen(share_at(shape, felt->fluids, fluid, height_of(felt, point, shape->up, 0)));
        const double ahead =
            sharpen(share_at(shape, felt->fluids, fluid, height_of(felt, point, shape->up, depth)));
        const double wet = i < felt->skin->outer_count
                               ? trust * tl_clamp(own + here - ahead, 0, 1) + (1 - trust) * here
                               : own;
        const double flooded = tl_clamp(
            (felt->touches[i].fullness - flood_ramp[0]) / (flood_ramp[1] - flood_ramp[0]), 0, 1);
        /* Between two fluids the profile knows better which it is. */
        const double least = felt->portions[i * felt->fluids + fluid] == 1 ? flooded : 0;
        area += felt->touches[i].covered ? 0 : tl_max(sharpen(wet), least) * point->area;
    }
    return area;
}

bool tl_soak_is_near(const tl_bath *bath, const tl_skin *skin, tl_pose pose)
{
    const tl_bather bather = {.skin = skin, .pose = pose};
    const tl_toucher toucher = tl_toucher_make(bath, &bather);
    for (size_t i = 0; i < skin->outer_count; i++) {
        if (tl_toucher_is_near(&toucher, &skin->points[i])) {
            return true;
        }
    }
    return false;
}

static tl_vec3 mean_flow(const double flow[4])
{
    return tl_vec3_scale((tl_vec3){flow[0], flow[1], flow[2]}, flow[3] > 0 ? 1 / flow[3] : 0);
}

static size_t points_felt(const tl_skin *skin, tl_soak_effort effort)
{
    return effort == TL_SOAK_ALL && !skin->vast ? skin->point_count : skin->outer_count;
}

void tl_soak_mark(const tl_bath *bath, const tl_bather *bather, tl_soak_effort effort, bool *flags)
{
    const tl_toucher toucher = tl_toucher_make(bath, bather);
    for (size_t i = 0; i < points_felt(bather->skin, effort); i++) {
        tl_toucher_mark(&toucher, &bather->skin->points[i], flags);
    }
}

void tl_soak(const tl_bath *bath, const tl_bather *bather, tl_soak_effort effort,
             tl_soaking *soakings)
{
    const tl_skin *skin = bather->skin;
    const size_t fluids = bath->model->fluid_count;
    const bool all = effort == TL_SOAK_ALL && !skin->vast;
    survey felt = {
        .skin = skin,
        .fluids = fluids,
        .spacing = bath->model->particles.spacing,
        .stride = effort == TL_SOAK_GLANCE ? 1 + skin->outer_count / GLANCE_POINTS : 1,
        .end = points_felt(skin, effort),
    };
    felt.touches = tl_resize(NULL, felt.end, sizeof *felt.touches);
    felt.portions = tl_allocate(felt.end * fluids, sizeof *felt.portions);
    double(*flows)[4] = all ? tl_allocate(fluids, sizeof *flows) : NULL;
    const tl_toucher toucher = tl_toucher_make(bath, bather);
    for (size_t i = 0; i < felt.end; i += felt.stride) {
        /* Velocities cost most, and a few points give their mean, once it is sure that some do. */
        const bool sampled = all && (fluids > 1 || flows[0][3] == 0 || i % FLOW_STRIDE == 0);
        felt.touches[i] = tl_toucher_feel(&toucher, &skin->points[i], felt.portions + i * fluids,
                                          sampled ? flows : NULL);
    }
    const profile shape = best_profile(&felt, tl_basis_unapply(&toucher.basis, bath->up), effort);
    for (size_t fluid = 0; fluid < fluids; fluid++) {
        double fraction = 0;
        for (size_t level = 0; level < shape.count; level++) {
            fraction += shape.volumes[level] * shape.shares[level * fluids + fluid];
        }
        soakings[fluid] = (tl_soaking){.fraction = tl_clamp(fraction, 0, 1)};
        if (all) {
            soakings[fluid].area = wetted_area(&felt, &shape, fluid);
            soakings[fluid].velocity = mean_flow(flows[fluid]);
        }
    }
    free(shape.shares);
    free(felt.touches);
    free(felt.portions);
    free(flows);
}

/* Liquid within a spacing of a wall has that wall's area times a spacing for its volume. */
void tl_soak_vast(const tl_model *model, const tl_particles *particles, const tl_bather *bather,
                  tl_soaking *soakings)
{
    const tl_skin *skin = bather->skin;
    const double spacing = model->particles.spacing;
    const double reach = 1.5 * spacing;
    tl_sum(*sums)[4] = tl_allocate(model->fluid_count, sizeof *sums);

    for (size_t i = 0; i < particles->count; i++) {
        const tl_vec3 place = tl_pose_unapply(bather->pose, tl_particle_position(particles, i));
        double distance = reach;
        for (size_t k = 0; k < skin->part_count; k++) {
            distance = tl_min(
                distance, fabs(tl_part_distance(&skin->parts[k], model->dimensions, place, reach)));
        }
        const double weight = tl_min((reach - distance) / spacing, 1);
        const tl_vec3 velocity = tl_particle_velocity(particles, i);
        for (int k = 0; k < 4 && weight > 0; k++) {
            tl_sum_add(&sums[particles->fluid[i]][k],
                       k < 3 ? weight * tl_vec3_at(velocity, k) : weight);
        }
    }
    tl_ranks_add_sums(particles->ranks, sums[0], 4 * model->fluid_count);
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        double flow[4];
        for (int k = 0; k < 4; k++) {
            flow[k] = tl_sum_value(&sums[fluid][k]);
        }
        soakings[fluid].area = flow[3] * tl_particle_volume(spacing, model->dimensions) / spacing;
        soakings[fluid].velocity = mean_flow(flow);
    }
    free(sums);
}
