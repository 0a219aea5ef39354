#include "deformable/afloat_soak.h"

#include "base/elementary.h"

enum {
    EDGE_SAMPLES = 4
};

/* As for bodies (water/buoyancy.c). */
static const double heave_damping = 0.15;
static const double least_speed = 0.05;
static const double skin_friction = 0.01;

static void add_drag(const tl_afloat_bath *in, tl_afloat_mote *at, tl_vec3 across, double area,
                     double skin)
{
    const double factor = in->water->def->density * in->water->def->drag / 2;
    const double form = factor * area * tl_max(tl_vec3_length(across), in->slowest);
    const double friction =
        factor * skin_friction * skin * tl_max(tl_vec3_length(at->against), 10 * in->slowest);
    at->drag =
        tl_vec3_add_scaled(tl_vec3_add_scaled(at->drag, across, form), at->against, friction);
    at->resistance += 2 * (form + friction);
}

/* Of the part of the waterplane that a vertex has. `lag` is in seconds. */
static void add_radiation(const tl_afloat_bath *in, tl_afloat_mote *at, double section, double lag)
{
    const double stiffness = in->water->def->density * tl_vec3_length(in->gravity) * section;
    const double resistance = 2 * heave_damping * tl_min(in->water->def->drag, 3) * lag * stiffness;
    at->drag = tl_vec3_add_scaled(at->drag, in->up, resistance * tl_vec3_dot(at->against, in->up));
    at->resistance += resistance;
}

/* Over the wet part of a triangle or a segment: the integrals of each corner's weight, and of that
 * times the depth, as shares of the whole facet. */
static void integrate_wet(const double depths[3], int count, double shares[3], double heads[3])
{
    double kept[4][4] = {{0}}; /* three weights, and the depth */
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        const int next = (i + 1) % count;
        if (depths[i] > 0) {
            kept[kept_count][i] = 1;
            kept[kept_count++][3] = depths[i];
        }
        if ((depths[i] > 0) != (depths[next] > 0) && (count == 3 || i == 0)) {
            kept[kept_count][next] = depths[i] / (depths[i] - depths[next]);
            kept[kept_count][i] = 1 - kept[kept_count][next];
            kept_count++;
        }
    }
    for (int last = count - 1; last < kept_count; last++) {
        const double *a = kept[0];
        const double *b = kept[last];
        const double *c = count == 3 ? kept[last - 1] : kept[3];
        const double size =
            fabs(count == 3 ? (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
                            : b[0] - a[0]);
        for (int i = 0; i < count; i++) {
            const double weights = a[i] + b[i] + c[i];
            shares[i] += size * weights / count;
            heads[i] += size *
                        (weights * (a[3] + b[3] + c[3]) + a[i] * a[3] + b[i] * b[3] + c[i] * c[3]) /
                        (count * (count + 1));
        }
    }
}

/* A facet of a closed surface bears the column of water between it and the level. That of the
 * highest vertex is left out, since it cancels, and would only crush what lies deep. */
static void add_outline(tl_afloat_bath *in, const uint32_t *corners, tl_vec3 area)
{
    const int count = in->water->dimensions;
    const double size = tl_vec3_length(area);
    const double shadow = -tl_vec3_dot(area, in->up);
    const double gravity = tl_vec3_length(in->gravity);
    double depths[3] = {0, 0, 0};
    double shares[3] = {0, 0, 0};
    double heads[3] = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        depths[i] = in->motes[corners[i]].depth;
    }
    integrate_wet(depths, count, shares, heads);
    for (int i = 0; i < count; i++) {
        tl_afloat_mote *at = &in->motes[corners[i]];
        in->whole +=
            shadow * tl_vec3_dot(tl_vec3_sub(in->motes->position, at->position), in->up) / count;
        at->exposed += size / count;
        at->stiffness += in->water->def->density * gravity * size / count;
        if (!at->held || shares[i] == 0) {
            continue;
        }
        const double facing = fabs(tl_vec3_dot(area, tl_vec3_normalize(at->against)));
        at->volume += shadow * (heads[i] - shares[i] * in->shallowest);
        at->area += size * shares[i];
        add_drag(in, at, at->against, facing * shares[i] / 2, 0);
        if (in->shallowest == 0 && shadow > 0 && gravity > 0) {
            add_radiation(in, at, shadow * shares[i], sqrt(heads[i] / shares[i] / gravity));
        }
    }
}

/* Gives a vertex its part of a thin thing, of which `wet` is under water, and which goes from dry
 * to wet over twice `width`. */
static void add_thin(tl_afloat_bath *in, uint32_t vertex, double volume, double wet, double width)
{
    tl_afloat_mote *at = &in->motes[vertex];
    const double stiffness = in->water->def->density * tl_vec3_length(in->gravity) * volume / width;
    in->whole += volume;
    at->stiffness += stiffness;
    at->volume += at->held ? volume * wet : 0;
    if (at->held && wet > 0 && wet < 1 && stiffness > 0) {
        add_radiation(in, at, volume / (2 * width),
                      sqrt(2 * width * wet / tl_vec3_length(in->gravity)));
    }
}

static void add_sheet(tl_afloat_bath *in, const uint32_t *corners, tl_vec3 area)
{
    const int count = in->water->dimensions;
    const double radius = in->one->def->radius;
    const double size = tl_vec3_length(area) / count;
    const tl_vec3 normal = tl_vec3_normalize(area);
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (int i = 0; i < count; i++) {
        least = tl_min(least, in->motes[corners[i]].depth);
        most = tl_max(most, in->motes[corners[i]].depth);
    }
    const double width = tl_max(radius, (most - least) / 2);
    for (int i = 0; i < count; i++) {
        tl_afloat_mote *at = &in->motes[corners[i]];
        const double wet = tl_clamp(0.5 + at->depth / (2 * width), 0, 1);
        add_thin(in, corners[i], 2 * radius * size, wet, width);
        at->exposed += size;
        if (at->held && wet > 0) {
            /* A sheet that lies on the water has all of one side in it. */
            const double sides = width > radius ? 2 * wet : wet < 1 ? 1 : 2;
            at->area += size * sides;
            add_drag(in, at, tl_vec3_scale(normal, tl_vec3_dot(normal, at->against)), size * wet,
                     size * sides);
        }
    }
}

/* The share of a disc of unit radius whose centre lies at this depth. */
static double wet_disc(double depth)
{
    if (fabs(depth) >= 1) {
        return depth > 0;
    }
    const double chord = sqrt(1 - depth * depth);
    return (tl_atan2(chord, -depth) + depth * chord) / TL_PI;
}

static void add_strand(tl_afloat_bath *in, const uint32_t ends[2], double rest_length)
{
    const tl_afloat_mote *from = &in->motes[ends[0]];
    const tl_afloat_mote *to = &in->motes[ends[1]];
    const tl_vec3 way = tl_vec3_normalize(tl_vec3_sub(to->position, from->position));
    const double radius = in->one->def->radius;
    const double width = tl_max(radius, fabs(to->depth - from->depth) / EDGE_SAMPLES);
    double wet[2] = {0, 0};
    for (int i = 0; i < EDGE_SAMPLES; i++) {
        const double along = (i + 0.5) / EDGE_SAMPLES;
        const double share = wet_disc((from->depth + along * (to->depth - from->depth)) / width);
        wet[0] += 2 * (1 - along) * share / EDGE_SAMPLES;
        wet[1] += 2 * along * share / EDGE_SAMPLES;
    }
    for (int i = 0; i < 2; i++) {
        tl_afloat_mote *at = &in->motes[ends[i]];
        const double side = radius * rest_length;
        add_thin(in, ends[i], TL_PI * radius * side / 2, wet[i], width);
        at->exposed += side;
        if (at->held && wet[i] > 0) {
            at->area += TL_PI * side * wet[i];
            add_drag(in, at, tl_vec3_add_scaled(at->against, way, -tl_vec3_dot(way, at->against)),
                     side * wet[i], TL_PI * side * wet[i]);
        }
    }
}

static void add_edges(tl_afloat_bath *in)
{
    const tl_deformable_def *def = in->one->def;
    for (size_t edge = 0; edge < def->edge_count; edge++) {
        const uint32_t *ends = def->edges[edge].ends;
        if (!def->edges[edge].exposed || in->all->torn[in->one->first_edge + edge] != 0) {
            continue;
        }
        const tl_vec3 run = tl_vec3_sub(in->motes[ends[1]].position, in->motes[ends[0]].position);
        if (in->water->dimensions == 3) {
            add_strand(in, ends, tl_edge_length(def, edge));
        } else {
            (tl_afloat_is_closed(in->one) ? add_outline : add_sheet)(in, ends,
                                                                     (tl_vec3){run.y, -run.x, 0});
        }
    }
}

static void add_faces(tl_afloat_bath *in)
{
    const tl_deformable_def *def = in->one->def;
    for (size_t face = 0; in->water->dimensions == 3 && face < def->face_count; face++) {
        const uint32_t *corners = def->faces[face].corners;
        const tl_vec3 first = in->motes[corners[0]].position;
        const tl_vec3 twice = tl_vec3_cross(tl_vec3_sub(in->motes[corners[1]].position, first),
                                            tl_vec3_sub(in->motes[corners[2]].position, first));
        if (tl_face_is_whole(in->all, in->one, face)) {
            (tl_afloat_is_closed(in->one) ? add_outline : add_sheet)(in, corners,
                                                                     tl_vec3_scale(twice, 0.5));
        }
    }
}

/* A solid that has torn has no closed surface, so each vertex displaces its share of the mass. */
static void spread_volume(tl_afloat_bath *in)
{
    const tl_deformable_def *def = in->one->def;
    double volume = 0;
    for (size_t i = 0; i < def->tetrahedron_count; i++) {
        const uint32_t *at = def->tetrahedra + 4 * i;
        const tl_vec3 first = def->vertices[at[0]];
        volume += tl_vec3_dot(tl_vec3_cross(tl_vec3_sub(def->vertices[at[1]], first),
                                            tl_vec3_sub(def->vertices[at[2]], first)),
                              tl_vec3_sub(def->vertices[at[3]], first)) /
                  6;
    }
    for (size_t i = 0; in->water->dimensions == 2 && i < def->face_count; i++) {
        const uint32_t *at = def->faces[i].corners;
        volume +=
            tl_twice_area(def->vertices[at[0]], def->vertices[at[1]], def->vertices[at[2]]) / 2;
    }
    const double width = tl_edge_length(def, 0) / 2;
    in->whole = 0;
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        in->motes[i].volume = 0;
        add_thin(in, i, volume * def->masses[i] / in->one->mass,
                 tl_clamp(0.5 + in->motes[i].depth / (2 * width), 0, 1), width);
    }
}

bool tl_afloat_soak(tl_afloat_bath *in, double time, double reach)
{
    const tl_deformable_def *def = in->one->def;
    double deepest = -HUGE_VAL;
    if ((def->filter.physical & in->water->def->physical) == 0) {
        return false;
    }
    in->shallowest = HUGE_VAL;
    for (size_t i = 0; i < def->vertex_count; i++) {
        const tl_vec3 position = tl_vertex_position(in->all, in->one->first + i);
        const tl_water_reading reading = tl_water_at(in->water, position, time);
        const double depth = reading.level > -HUGE_VAL
                                 ? reading.level - tl_vec3_dot(position, in->up)
                                 : -2 * in->one->size;
        in->motes[i] = (tl_afloat_mote){
            position,
            tl_vec3_sub(reading.velocity, tl_vertex_velocity(in->all, in->one->first + i)),
            reading.acceleration, depth,
            .held = reading.level > -HUGE_VAL && tl_water_holds(in->water, position, def->radius)};
        in->shallowest = tl_min(in->shallowest, tl_max(depth, 0));
        if (in->motes[i].held || tl_water_holds(in->water, position, def->radius + reach)) {
            deepest = tl_max(deepest, depth);
        }
    }
    if (deepest + def->radius + reach < 0) {
        return false;
    }
    const double draught = in->shallowest > def->radius ? 0 : tl_max(deepest, def->radius);
    in->slowest = least_speed * sqrt(tl_vec3_length(in->gravity) * draught);
    add_faces(in);
    add_edges(in);
    if (def->type == TL_DEFORMABLE_SOLID && in->one->torn) {
        spread_volume(in);
    }
    return true;
}
