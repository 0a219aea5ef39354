/* The probes that read particles round a point or on a plane: pressure, density, velocity, flow. */
#include "coupling/sounding.h"
#include "world/grain_samples.h"
#include "world/parts.h"

enum {
    AREA_POINTS = 16 /* across a wall probe's radius */
};

/* A point is wet where liquid fills at least this share of the space that walls leave round it. */
static const double wet_share = 0.5;

static double weight_at(double distance_squared, double radius)
{
    const double t = tl_max(1 - distance_squared / (radius * radius), 0);
    return t * t;
}

/* Of all walls together, so that a joint between two flush ones is flat. */
static tl_vec3 wall_normal(const tl_probes *probes, tl_vec3 point)
{
    const double spacing = probes->model->particles.spacing;
    const double reach = 8 * spacing;
    tl_vec3 slope = {0, 0, 0};
    for (int axis = 0; axis < probes->model->dimensions; axis++) {
        const tl_vec3 ahead = tl_vec3_add_scaled(point, tl_vec3_axis(axis), 1e-3 * spacing);
        const tl_vec3 behind = tl_vec3_add_scaled(point, tl_vec3_axis(axis), -1e-3 * spacing);
        tl_vec3_set(&slope, axis,
                    tl_surfaces_clearance(probes->surfaces, ahead, reach).distance -
                        tl_surfaces_clearance(probes->surfaces, behind, reach).distance);
    }
    return tl_vec3_normalize(slope);
}

/* Whether liquid at `point` of the probe's plane could press on a wall behind it. */
static bool exposed(const tl_probes *probes, const tl_probe *probe, tl_vec3 point)
{
    const double skin = 0.01 * probes->model->particles.spacing;
    /* Only a wall of facets can be hollow, and so rise in front of that plane. */
    const bool faceted = probe->wall.surface->shape.type > TL_SHAPE_CONTAINER;
    const double rise = faceted ? probe->radius / 2 : 0;
    point = tl_vec3_add_scaled(point, probe->wall_normal, 2 * skin + rise);
    const tl_vec3 front = tl_vec3_add_scaled(probe->position, probe->wall_normal, 2 * skin + rise);
    if (tl_surfaces_clearance(probes->surfaces, point, 0).surface != NULL ||
        tl_surfaces_part(probes->surfaces, front, point)) {
        return false;
    }
    for (double depth = 0; depth < probe->radius + rise;) {
        const tl_vec3 behind = tl_vec3_add_scaled(point, probe->wall_normal, -depth);
        const double distance =
            tl_surfaces_clearance(probes->surfaces, behind, probe->radius).distance;
        if (distance < skin) {
            return true;
        }
        depth += tl_max(distance, probe->radius / 256);
    }
    return false;
}

/* From a point of a sheet towards one of its sides: in a tank, inward. */
static tl_vec3 off_sheet(const tl_probes *probes, tl_clearance wall, tl_vec3 point)
{
    const int dimensions = probes->model->dimensions;
    const tl_bounds box = tl_region_bounds(&wall.surface->shape, dimensions);
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(box.min, box.max), 0.5);
    const tl_vec3 inward = tl_vec3_normalize(tl_vec3_sub(middle, tl_vec3_add(point, wall.shift)));
    const tl_vec3 askew = {0.031, 0.043, dimensions == 3 ? 0.057 : 0};
    return tl_vec3_add(inward, askew);
}

/* A body that displaces lets liquid nearer by the walls' skin. Where it is round, the layer that
 * presses on it, about a spacing out, is smaller by this factor. */
static double layer_share(const tl_probes *probes, const tl_surface *surface)
{
    const tl_model *model = probes->model;
    const tl_shape *shape = &surface->shape;
    const bool round = shape->type == TL_SHAPE_CAPSULE || shape->type == TL_SHAPE_SPHERE;
    if (!round || !probes->surfaces->owners[surface->slot].displaces) {
        return 1;
    }
    const double skin =
        tl_smoothing_make(tl_liquid_rules(model).radius, model->dimensions).wall_skin;
    const double share = 1 - skin / (shape->radius / model->particles.spacing + 1);
    const int curved = (shape->type == TL_SHAPE_SPHERE) + model->dimensions - 2;
    return curved == 2 ? share * share : curved == 1 ? share : 1;
}

void tl_gauge_mount(const tl_probes *probes, tl_probe *probe)
{
    const double spacing = probes->model->particles.spacing;
    const tl_clearance wall = tl_surfaces_clearance(probes->surfaces, probe->position, spacing / 2);
    if (wall.surface == NULL || wall.distance < -spacing / 2) {
        return;
    }
    probe->wall = wall;
    /* In a corner, lean towards one wall: the floor, if it is one of them. */
    const tl_vec3 lean =
        probes->model->dimensions == 3 ? (tl_vec3){0.1, 0, -0.2} : (tl_vec3){0, -0.2, 0};
    probe->two_sided = tl_surface_is_sheet(wall.surface) && wall.distance < 0.02 * spacing;
    const tl_vec3 front =
        probe->two_sided
            ? tl_vec3_add_scaled(probe->position, off_sheet(probes, wall, probe->position), spacing)
            : probe->position;
    const tl_vec3 away = tl_vec3_add(wall_normal(probes, front), lean);
    probe->wall_normal =
        wall_normal(probes, tl_vec3_add_scaled(probe->position, away, spacing / 20));
    probe->position = tl_vec3_add_scaled(probe->position, probe->wall_normal, -wall.distance);
    const tl_vec3 u = tl_vec3_perpendicular(probe->wall_normal);
    const tl_vec3 v = tl_vec3_cross(probe->wall_normal, u);
    const bool flat = probes->model->dimensions == 2;
    const double step = probe->radius / AREA_POINTS;
    for (int j = flat ? 0 : -AREA_POINTS; j < (flat ? 1 : AREA_POINTS); j++) {
        for (int i = -AREA_POINTS; i < AREA_POINTS; i++) {
            const tl_vec3 offset = tl_vec3_add_scaled(tl_vec3_scale(u, (i + 0.5) * step), v,
                                                      flat ? 0 : (j + 0.5) * step);
            const double weight = weight_at(tl_vec3_dot(offset, offset), probe->radius);
            if (weight > 0 && exposed(probes, probe, tl_vec3_add(probe->position, offset))) {
                probe->wall_area += weight * step * (flat ? 1 : step);
            }
        }
    }
    probe->wall_area *= layer_share(probes, wall.surface);
}

/* A mean has the components of its value first. A flow has one sum, and a wall one for each side.
 */
enum {
    WEIGHT = 3,
    FULLNESS,
    SUM_COUNT
};

typedef struct gauge_reading {
    const tl_probes *probes;
    const tl_probe *probe;
    const tl_model *model;
    tl_vec3 gravity; /* at the start, when pressure is hydrostatic; later zero */
    double depth;    /* m in front of a wall that it can push */
    tl_sum sums[SUM_COUNT];
} gauge_reading;

static void add_to(gauge_reading *reading, int sum, double term)
{
    tl_sum_add(&reading->sums[sum], term);
}

/* Of the samples on all ranks. */
static void total(const tl_world *world, gauge_reading *reading, size_t count, double *values)
{
    tl_ranks_add_sums(world->particles.ranks, reading->sums, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = tl_sum_value(&reading->sums[i]);
    }
}

/* Where a particle presses, from the probe. Round a curved wall particles lie further apart than
 * the spots that they press on. */
static tl_vec3 pressed_spot(const gauge_reading *reading, tl_vec3 offset)
{
    const tl_clearance wall = reading->probe->wall;
    if (wall.surface->shape.type == TL_SHAPE_BOX || wall.surface->shape.type == TL_SHAPE_PLANE) {
        return offset;
    }
    const tl_vec3 point = tl_vec3_add(reading->probe->position, offset);
    const tl_clearance nearest =
        tl_surfaces_clearance(reading->probes->surfaces, point, reading->depth);
    if (wall.surface->shape.type > TL_SHAPE_CONTAINER) {
        if (nearest.surface == NULL) {
            return offset;
        }
        const tl_vec3 gap = tl_surface_offset(nearest.surface, tl_vec3_add(point, nearest.shift),
                                              1.001 * nearest.distance);
        const bool same_wall =
            fabs(tl_vec3_dot(gap, reading->probe->wall_normal)) > nearest.distance / 2;
        return same_wall ? tl_vec3_sub(offset, gap) : offset;
    }
    return tl_vec3_add_scaled(offset, wall_normal(reading->probes, point), -nearest.distance);
}

/* Whether a thin wall stands between a particle and a probe, or one side (1 or -1) of its wall. */
static bool is_parted(const gauge_reading *reading, const tl_sample *sample, double side)
{
    const tl_probe *probe = reading->probe;
    const double lift = side * reading->model->particles.spacing / 4;
    const tl_surfaces walls =
        tl_surfaces_met_by(reading->probes->surfaces, &reading->model->fluids[sample->fluid]);
    return tl_surfaces_part(&walls, tl_vec3_add_scaled(probe->position, probe->wall_normal, lift),
                            tl_vec3_add(probe->position, sample->offset));
}

/* A wall's pressure is its force over its area: the pressure of the particles next to it is not. */
static void add_wall_force(void *context, const tl_sample *sample)
{
    gauge_reading *reading = context;
    const tl_probe *probe = reading->probe;
    const double push = tl_vec3_dot(sample->wall_force, probe->wall_normal);
    const double side = probe->two_sided && push < 0 ? -1 : 1;
    const double height = side * tl_vec3_dot(sample->offset, probe->wall_normal);
    /* Grains press on the wall itself. */
    const double force = side * push *
                         (tl_fluid_is_solid(reading->model, sample->fluid)
                              ? layer_share(reading->probes, probe->wall.surface)
                              : 1);
    if (force > 0 && tl_probe_sees(probe, sample->fluid) && height > -probe->radius &&
        height < reading->depth && !is_parted(reading, sample, side)) {
        const tl_vec3 spot = pressed_spot(reading, sample->offset);
        const double along = tl_vec3_dot(spot, probe->wall_normal);
        const double across = tl_vec3_dot(spot, spot) - along * along;
        add_to(reading, side < 0, force * weight_at(across, probe->radius) / probe->wall_area);
    }
}

static void add_to_mean(void *context, const tl_sample *sample)
{
    gauge_reading *reading = context;
    const tl_probe *probe = reading->probe;
    if (!tl_probe_sees(probe, sample->fluid) ||
        (!probe->two_sided && is_parted(reading, sample, 1))) {
        return;
    }
    const double distance = tl_vec3_length(sample->offset);
    const double weight = weight_at(distance * distance, probe->radius);
    const double head = sample->pressure > 0 ? -tl_vec3_dot(reading->gravity, sample->offset) : 0;
    tl_vec3 value = sample->velocity;
    if (probe->def->type == TL_PROBE_PRESSURE) {
        const bool solid = tl_fluid_is_solid(reading->model, sample->fluid);
        value = (tl_vec3){
            solid ? sample->pressure : tl_max(sample->pressure + sample->density * head, 0), 0, 0};
    } else if (probe->def->type == TL_PROBE_DENSITY) {
        value = (tl_vec3){sample->density, 0, 0};
    }
    for (int axis = 0; axis < 3; axis++) {
        add_to(reading, axis, tl_vec3_at(value, axis) * weight);
    }
    add_to(reading, WEIGHT, weight);
    add_to(
        reading, FULLNESS,
        tl_probe_kernel(distance / reading->model->particles.spacing, reading->model->dimensions));
}

/* Each particle counts as it crosses a slab two spacings thick, most in the middle. */
static void add_to_flow(void *context, const tl_sample *sample)
{
    gauge_reading *reading = context;
    const tl_probe *probe = reading->probe;
    const tl_model *model = reading->model;
    const double spacing = model->particles.spacing;
    const tl_vec3 normal = probe->direction;
    const double height = tl_vec3_dot(sample->offset, normal);
    if (fabs(height) >= spacing || !tl_probe_sees(probe, sample->fluid)) {
        return;
    }
    const tl_vec3 foot =
        tl_vec3_add(probe->position, tl_vec3_add_scaled(sample->offset, normal, -height));
    if (!probe->def->has_region ||
        tl_region_distance(&probe->region, model->dimensions, foot) <= 1e-6 * spacing) {
        const tl_vec3 velocity =
            probe->ground == NULL
                ? sample->velocity
                : tl_vec3_sub(sample->velocity, tl_owner_velocity_at(probe->ground, foot));
        add_to(reading, 0,
               tl_particle_volume(spacing, model->dimensions) * tl_vec3_dot(velocity, normal) *
                   (1 - fabs(height) / spacing) / spacing);
    }
}

static void sample_all(const tl_world *world, tl_bounds box, tl_sample_visitor *visit,
                       gauge_reading *reading)
{
    tl_liquid_sample(&world->liquid, reading->probe->position, box, visit, reading);
    tl_grains_sample(world, reading->probe->position, box, visit, reading);
}

static tl_vec3 read_flow(gauge_reading *reading, const tl_world *world)
{
    const tl_probe *probe = reading->probe;
    const double spacing = reading->model->particles.spacing;
    tl_bounds box = tl_bounds_widen((tl_bounds){0}, HUGE_VAL);
    if (probe->def->has_region) {
        box =
            tl_bounds_widen(tl_region_bounds(&probe->region, reading->model->dimensions), spacing);
        box = (tl_bounds){tl_vec3_sub(box.min, probe->position),
                          tl_vec3_sub(box.max, probe->position)};
    }
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(tl_vec3_at(probe->direction, axis)) == 1) {
            tl_vec3_set(&box.min, axis, -spacing);
            tl_vec3_set(&box.max, axis, spacing);
        }
    }
    sample_all(world, box, add_to_flow, reading);
    double flow = 0;
    total(world, reading, 1, &flow);
    return (tl_vec3){flow, 0, 0};
}

tl_vec3 tl_gauge_read(const tl_world *world, const tl_probe *probe)
{
    const tl_probes *probes = &world->probes;
    const tl_liquid *liquid = &world->liquid;
    const double spacing = probes->model->particles.spacing;
    const bool started = !world->first;
    gauge_reading reading = {.probes = probes, .probe = probe, .model = probes->model};
    if (probe->def->type == TL_PROBE_FLOW) {
        return read_flow(&reading, world);
    }
    if (probe->wall_area > 0) {
        gauge_reading wall = reading;
        wall.depth = (liquid->kernel.wall_reach + 0.5) * spacing;
        const tl_bounds box = tl_bounds_widen((tl_bounds){0}, probe->radius + wall.depth);
        /* At the start, liquid has not yet pressed on anything. */
        if (started) {
            tl_liquid_sample(liquid, probe->position, box, add_wall_force, &wall);
        }
        tl_grains_sample(world, probe->position, box, add_wall_force, &wall);
        double sides[2];
        total(world, &wall, 2, sides);
        if (started || tl_max(sides[0], sides[1]) > 0) {
            return (tl_vec3){tl_max(sides[0], sides[1]), 0, 0};
        }
    }
    if (!started) {
        reading.gravity = tl_track_value(&probes->model->gravity, 0);
    }
    const tl_bounds box = tl_bounds_widen((tl_bounds){0}, tl_max(probe->radius, 2 * spacing));
    sample_all(world, box, add_to_mean, &reading);
    double sums[SUM_COUNT];
    total(world, &reading, SUM_COUNT, sums);
    const bool wide = probe->radius > 2 * spacing;
    const bool wet =
        sums[WEIGHT] > 0 &&
        (wide || sums[FULLNESS] >= wet_share * tl_probes_free_share(probes, probe->position));
    return wet ? tl_vec3_scale((tl_vec3){sums[0], sums[1], sums[2]}, 1 / sums[WEIGHT])
               : (tl_vec3){0, 0, 0};
}
