#include "deformable/air.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

/* Of a sheet's diagonal. Along a square this gives about a slender wing's added mass. */
static const double memory_share = 0.5;

/* rad. Without it, a flat sheet along the wind would stay in its unstable balance. */
static const double roughness = 1e-3;

bool tl_air_flutters(const tl_deformable_def *def)
{
    return tl_air_meets_faces(def) && !def->closed &&
           tl_response_or_usual(def->response)->aerodynamics.flutter > 0;
}

static double face_area(const tl_deformable_def *def, size_t face)
{
    const uint32_t *corners = def->faces[face].corners;
    const tl_vec3 first = def->vertices[corners[0]];
    return tl_vec3_length(tl_vec3_cross(tl_vec3_sub(def->vertices[corners[1]], first),
                                        tl_vec3_sub(def->vertices[corners[2]], first))) /
           2;
}

/* m. The edges of a surface share out its faces, so that no mesh changes the whole. */
static double edge_width(const tl_panels *panels, size_t edge, bool as_it_is)
{
    const tl_deformable_def *def = panels->one->def;
    const tl_edge_def *own = &def->edges[edge];
    const double sides = def->closed ? 0.5 : 1; /* only one of two faces the wind */
    if (panels->all->model->dimensions == 2 || own->slack) {
        return own->exposed && !own->slack ? sides : 0;
    }
    double area = 0;
    for (int side = 0; side < 2; side++) {
        const uint32_t face = own->faces[side];
        if (face != TL_NO_INDEX &&
            (!as_it_is || tl_face_is_whole(panels->all, panels->one, face))) {
            const uint32_t *edges = def->faces[face].edges;
            const int slack = def->edges[edges[0]].slack + def->edges[edges[1]].slack +
                              def->edges[edges[2]].slack;
            area += face_area(def, face) / (3 - slack);
        }
    }
    return own->exposed ? 2 * def->radius : sides * area / tl_edge_length(def, edge);
}

/* What multiplies its area or its length. */
static double breadth(const tl_panels *panels, size_t item, bool as_it_is)
{
    const tl_deformable *one = panels->one;
    if (panels->corners == 3) {
        const bool gone = as_it_is && !tl_face_is_whole(panels->all, one, item);
        return gone ? 0 : one->def->closed ? 0.5 : 1;
    }
    const bool gone = as_it_is && panels->all->torn[one->first_edge + item] != 0;
    return gone ? 0 : edge_width(panels, item, as_it_is);
}

/* m² that it shows the air at rest. */
static double rest_area(const tl_panels *panels, size_t item)
{
    const tl_deformable_def *def = panels->one->def;
    return breadth(panels, item, false) *
           (panels->corners == 3 ? face_area(def, item) : tl_edge_length(def, item));
}

static void schedule_panels(tl_panels *panels)
{
    const tl_deformable_def *def = panels->one->def;
    const size_t width = (size_t)panels->corners;
    const size_t count = width == 3 ? def->face_count : def->edge_count;
    uint32_t *corners = tl_resize(NULL, count * width, sizeof *corners);
    for (size_t i = 0; i < count * width; i++) {
        const size_t item = i / width;
        corners[i] = !(rest_area(panels, item) > 0) ? TL_NO_INDEX
                     : width == 3                   ? def->faces[item].corners[i % 3]
                                                    : def->edges[item].ends[i % 2];
    }
    panels->schedule = tl_schedule_make(panels->all, panels->one, corners, count, panels->corners);
    free(corners);
}

/* m² by vertex. The caller frees them. */
static double *find_areas(tl_panels *panels)
{
    const tl_schedule *schedule = &panels->schedule;
    const tl_deformable *one = panels->one;
    double *areas = tl_allocate(one->def->vertex_count, sizeof *areas);
    for (size_t slot = 0; slot < schedule->count; slot++) {
        for (int k = 0; k < panels->corners && schedule->items[slot] != TL_NO_INDEX; k++) {
            const double area = rest_area(panels, schedule->items[slot]) / panels->corners;
            panels->area[slot] = (float)area;
            areas[schedule->corners[k][slot] - one->first] += area;
        }
    }
    return areas;
}

/* kg/m², of a cloth; 0 for the others. */
static double even_density(const tl_deformable_def *def, const double *areas)
{
    double mass = 0;
    double area = 0;
    for (size_t i = 0; i < def->vertex_count && def->type == TL_DEFORMABLE_CLOTH; i++) {
        mass += areas[i] > 0 ? def->masses[i] : 0;
        area += areas[i];
    }
    return area > 0 ? mass / area : 0;
}

/* A cloth's masses come from its polygons, whichever way those are cut into faces. Its vertices
 * take the air's force in the same shares, or an even wind would crease it. */
static void share_out(tl_panels *panels)
{
    const tl_schedule *schedule = &panels->schedule;
    const tl_deformable *one = panels->one;
    double *areas = find_areas(panels);
    const double even = even_density(one->def, areas);
    for (size_t slot = 0; slot < schedule->count; slot++) {
        double least = HUGE_VAL; /* kg/m² */
        for (int k = 0; k < panels->corners && schedule->items[slot] != TL_NO_INDEX; k++) {
            const size_t vertex = schedule->corners[k][slot] - one->first;
            const double density = one->def->masses[vertex] / areas[vertex];
            const double share = even > 0 ? density / even : 1;
            least = tl_min(least, density / share);
            panels->shares[k][slot] = (float)(share / panels->corners);
            panels->records->inverse_area[one->first + vertex] = (float)(1 / areas[vertex]);
        }
        panels->mass[slot] =
            least < HUGE_VAL ? (float)(least * panels->area[slot] * panels->corners) : 1;
        panels->loading = tl_max(panels->loading, panels->all->model->air_density / 2 / least);
    }
    free(areas);
}

static void weigh_panels(tl_panels *panels)
{
    for (size_t slot = 0; slot < panels->schedule.count; slot++) {
        const uint32_t item = panels->schedule.items[slot];
        const double share = item != TL_NO_INDEX ? breadth(panels, item, true) : 0;
        panels->weight[slot] = (float)(panels->all->model->air_density / 2 * share);
    }
}

tl_panels *tl_panels_create(tl_deformables *all, size_t id, const tl_air_records *records)
{
    const tl_deformable *one = &all->items[id];
    const tl_aerodynamics *own = &tl_response_or_usual(one->def->response)->aerodynamics;
    const bool plates = tl_air_meets_faces(one->def);
    tl_panels *panels = tl_allocate(1, sizeof *panels);
    *panels = (tl_panels){.all = all,
                          .one = one,
                          .records = records,
                          .plates = plates,
                          .corners = plates && all->model->dimensions == 3 ? 3 : 2,
                          .drag = (float)own->drag,
                          .lift = (float)own->lift,
                          .flutter = tl_air_flutters(one->def) ? (float)own->flutter : 0,
                          .memory = (float)(memory_share * one->size)};
    schedule_panels(panels);
    const size_t count = panels->schedule.count;
    float *next = panels->weight = tl_allocate(13 * count, sizeof(float));
    panels->mass = next += count;
    panels->area = next += count;
    panels->tilt = next += count;
    for (int i = 0; i < 3; i++) {
        panels->shares[i] = next += count;
        panels->spans[0][i] = next += count;
        panels->spans[1][i] = next += count;
    }
    for (size_t slot = 0; slot < count; slot++) {
        const double draw = tl_random_unit(all->model->seed, panels->schedule.items[slot]);
        panels->tilt[slot] = (float)(roughness * (2 * draw - 1));
    }
    share_out(panels);
    weigh_panels(panels);
    return panels;
}

void tl_panels_destroy(tl_panels *panels)
{
    if (panels != NULL) {
        tl_schedule_free(&panels->schedule);
        free(panels->weight);
        free(panels);
    }
}

double tl_panels_longest_substep(const tl_panels *panels, double speed)
{
    const double slope =
        2 * (panels->drag + fabs((double)panels->lift)) + TL_LIFT_SLOPE * panels->flutter;
    /* The wind may rise within a round. */
    return 0.8 * TL_STEEPEST_AIR / (panels->loading * slope * speed);
}

void tl_panels_begin_round(tl_panels *panels)
{
    const tl_schedule *schedule = &panels->schedule;
    if (panels->one->torn) {
        weigh_panels(panels);
    }
    const tl_vec3 *positions = panels->all->position;
    for (int k = 1; k < panels->corners; k++) {
        for (size_t slot = 0; slot < schedule->count; slot++) {
            const tl_vec3 span = tl_vec3_sub(positions[schedule->corners[k][slot]],
                                             positions[schedule->corners[0][slot]]);
            panels->spans[k - 1][0][slot] = (float)span.x;
            panels->spans[k - 1][1][slot] = (float)span.y;
            panels->spans[k - 1][2][slot] = (float)span.z;
        }
    }
}

static void take_changes(const void *context, size_t first, size_t end)
{
    const tl_air_records *records = context;
    for (size_t vertex = first; vertex < end; vertex++) {
        float *slip = records->slip[vertex].value;
        for (int axis = 0; axis < 3; axis++) {
            const float change =
                records->change[vertex].value[axis] * records->inverse_area[vertex];
            /* Adding and taking this turns what dies, and would be a slow denormal, into +0. */
            slip[axis] = slip[axis] + change + 0x1p-40F - 0x1p-40F;
        }
        slip[3] = 1;
        records->change[vertex] = (tl_record){{0}};
    }
}

void tl_panels_exert(const tl_panels *panels, tl_pool *pool)
{
    const tl_simd simd = panels->all->simd;
    tl_schedule_run(&panels->schedule, pool,
                    panels->plates ? TL_VARIANT_FOR(tl_air_on_plates, simd)
                                   : TL_VARIANT_FOR(tl_air_on_edges, simd),
                    panels);
    if (panels->flutter > 0) {
        tl_spans_run(panels->one->first, panels->one->def->vertex_count, pool, take_changes,
                     panels->records);
    }
}
