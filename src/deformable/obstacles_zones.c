/* Divides what a deformable shows to others into compact zones. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "deformable/obstacles_parts.h"

enum {
    ZONE_EDGES = 32 /* of a deformable without faces, whose zones would otherwise be long */
};

typedef struct part {
    uint32_t index, count;
    uint32_t corners[3];
    tl_vec3 middle;
} part;

typedef struct division {
    const tl_deformable *one;
    size_t id, most;
    TL_LIST_OF(part) parts;
    TL_LIST_OF(tl_zone) zones;
    bool *taken;      /* by vertex */
    uint16_t *places; /* by vertex: in the present zone, from 1 */
} division;

static void add_part(division *it, size_t index, const uint32_t *corners, uint32_t count)
{
    part *added = TL_LIST_ADD(it->parts);
    *added = (part){.index = (uint32_t)index, .count = count};
    for (uint32_t i = 0; i < count; i++) {
        added->corners[i] = corners[i];
        added->middle =
            tl_vec3_add_scaled(added->middle, it->one->def->vertices[corners[i]], 1.0 / count);
        it->taken[corners[i]] = true;
    }
}

static void list_parts(division *it, int dimensions)
{
    const tl_deformable_def *def = it->one->def;
    for (size_t face = 0; dimensions == 3 && face < def->face_count; face++) {
        add_part(it, face, def->faces[face].corners, 3);
    }
    it->most = it->parts.count > 0 ? TL_ZONE_ELEMENTS : ZONE_EDGES;
    for (size_t n = 0; n < def->edge_count; n++) {
        const tl_edge_def *edge = &def->edges[n];
        if (edge->exposed || (def->tear < HUGE_VAL && edge->faces[0] != TL_NO_INDEX)) {
            add_part(it, n, edge->ends, 2);
        }
    }
    for (uint32_t vertex = 0; vertex < def->vertex_count; vertex++) {
        if (!it->taken[vertex]) {
            add_part(it, vertex, &vertex, 1);
        }
    }
    memset(it->taken, 0, def->vertex_count * sizeof *it->taken);
}

/* Lists those of the parts' vertices that an earlier zone has, or else the others. */
static void list_vertices(division *it, tl_zone *zone, const part *parts, size_t count, bool taken)
{
    for (size_t n = 0; n < count; n++) {
        for (uint32_t i = 0; i < parts[n].count; i++) {
            const uint32_t vertex = parts[n].corners[i];
            if (it->places[vertex] == 0 && it->taken[vertex] == taken) {
                zone->vertices[zone->vertex_count++] = (uint32_t)it->one->first + vertex;
                it->places[vertex] = (uint16_t)zone->vertex_count;
                it->taken[vertex] = true;
            }
        }
    }
}

static void add_zone(division *it, const part *parts, size_t count)
{
    const tl_vec3 *rest = it->one->def->vertices;
    tl_zone zone = {.id = it->id,
                    .vertices = tl_allocate(TL_ZONE_VERTICES, sizeof *zone.vertices),
                    .elements = tl_allocate(count, sizeof *zone.elements)};
    list_vertices(it, &zone, parts, count, false);
    zone.own_count = zone.vertex_count;
    list_vertices(it, &zone, parts, count, true);
    for (const part *next = parts; next < parts + count; next++) {
        tl_element element = {next->index, (uint16_t)next->count, {0}};
        for (uint32_t i = 0; i < next->count; i++) {
            const tl_vec3 edge =
                tl_vec3_sub(rest[next->corners[i]], rest[next->corners[(i + 1) % next->count]]);
            element.corners[i] = (uint16_t)(it->places[next->corners[i]] - 1);
            zone.cell = tl_max(zone.cell, tl_vec3_length(edge));
        }
        zone.elements[zone.element_count] = element;
        zone.element_count += element.count > 1;
    }
    const size_t room = tl_whole_groups(zone.vertex_count);
    for (size_t i = 0; i < room; i++) {
        zone.vertices[i] = zone.vertices[i < zone.vertex_count ? i : 0];
        it->places[zone.vertices[i] - it->one->first] = 0;
    }
    zone.vertices = tl_resize(zone.vertices, room, sizeof *zone.vertices);
    zone.seen = tl_allocate(3 * room, sizeof *zone.seen);
    *TL_LIST_ADD(it->zones) = zone;
}

static void sort_along_longest(part *parts, size_t count)
{
    tl_bounds box = tl_bounds_of(NULL, 0);
    for (size_t n = 0; n < count; n++) {
        box = tl_bounds_join(box, (tl_bounds){parts[n].middle, parts[n].middle});
    }
    const tl_vec3 size = tl_vec3_sub(box.max, box.min);
    const int axis = size.z > tl_max(size.x, size.y) ? 2 : size.y > size.x;
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    part *before = memcpy(tl_resize(NULL, count, sizeof *before), parts, count * sizeof *before);
    for (size_t n = 0; n < count; n++) {
        keys[n] = tl_sort_key(tl_vec3_at(parts[n].middle, axis));
        order[n] = (uint32_t)n;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t n = 0; n < count; n++) {
        parts[n] = before[order[n]];
    }
    free(keys);
    free(order);
    free(before);
}

static void divide(division *it, part *parts, size_t count)
{
    const size_t zones = (count + it->most - 1) / it->most;
    if (zones <= 1) {
        add_zone(it, parts, count);
        return;
    }
    const size_t some = count * (zones / 2) / zones;
    sort_along_longest(parts, count);
    divide(it, parts, some);
    divide(it, parts + some, count - some);
}

void tl_hide_make(tl_hide *hide, const tl_deformables *all, size_t id)
{
    const tl_deformable *one = &all->items[id];
    division it = {.one = one,
                   .id = id,
                   .taken = tl_allocate(one->def->vertex_count, sizeof *it.taken),
                   .places = tl_allocate(one->def->vertex_count, sizeof *it.places)};
    list_parts(&it, all->model->dimensions);
    divide(&it, it.parts.items, it.parts.count);
    *hide = (tl_hide){.zones = it.zones.items, .zone_count = it.zones.count};
    free(it.parts.items);
    free(it.taken);
    free(it.places);
}

void tl_hide_free(tl_hide *hide)
{
    for (tl_zone *zone = hide->zones; zone < hide->zones + hide->zone_count; zone++) {
        free(zone->vertices);
        free(zone->elements);
        free(zone->seen);
        free(zone->sightings.items);
        free(zone->shelves.items);
        free(zone->knots.items);
        free(zone->pinches.items);
        free(zone->memories.items);
    }
    free(hide->zones);
    free(hide->obstacles.items);
}

void tl_zone_measure(const tl_deformables *all, tl_zone *zone)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    tl_bounds velocities = bounds;
    for (size_t i = 0; i < zone->vertex_count; i++) {
        const tl_vec3 position = tl_vertex_position(all, zone->vertices[i]);
        const tl_vec3 velocity = tl_vertex_velocity(all, zone->vertices[i]);
        bounds = tl_bounds_join(bounds, (tl_bounds){position, position});
        velocities = tl_bounds_join(velocities, (tl_bounds){velocity, velocity});
    }
    zone->bounds = bounds;
    zone->velocities = velocities;
}

/* Tearing lays edges bare: in 3D once all their faces are gone, and in 2D once one is. */
bool tl_element_is_exposed(const tl_deformables *all, const tl_deformable *one,
                           const tl_element *element)
{
    if (element->count == 3) {
        return tl_face_is_whole(all, one, element->index);
    }
    const tl_edge_def *edge = &one->def->edges[element->index];
    if (!one->torn) {
        return edge->exposed;
    }
    int whole = 0;
    for (int side = 0; side < 2; side++) {
        whole += edge->faces[side] != TL_NO_INDEX && tl_face_is_whole(all, one, edge->faces[side]);
    }
    return all->torn[one->first_edge + element->index] == 0 &&
           (edge->exposed || whole < (all->model->dimensions == 3 ? 1 : 2));
}

/* m; from a body's colliders at the start, or `reach` if that is less. */
static double distance_from(const tl_model *model, size_t id, tl_vec3 point, double reach)
{
    const tl_body_def *body = tl_model_body(model, id);
    const tl_vec3 local = tl_pose_unapply(tl_model_body_start(model, id).pose, point);
    double least = reach;
    for (size_t i = 0; i < body->collider_count; i++) {
        const tl_shape *shape = &body->colliders[i].shape;
        tl_shape walls[TL_MOST_CONTAINER_WALLS] = {*shape};
        const int count = shape->type == TL_SHAPE_CONTAINER
                              ? tl_container_walls(shape, model->dimensions, walls)
                              : 1;
        for (int n = 0; n < count; n++) {
            least = tl_min(least,
                           tl_region_distance_within(&walls[n], model->dimensions, local, reach));
        }
    }
    return least;
}

/* Whether it has a thin mesh, inside which a deformable may hang as in a room. */
static bool is_hollow(const tl_body_def *body)
{
    bool hollow = false;
    for (size_t i = 0; i < body->collider_count; i++) {
        const tl_shape *shape = &body->colliders[i].shape;
        hollow |= shape->mesh != NULL && shape->type != TL_SHAPE_HEIGHTFIELD;
    }
    return hollow;
}

/* The id, from 1, of the body that a pin is on, or of a fixed one that it lies in; or 0. */
static uint32_t host_of(const tl_model *model, const tl_deformable_def *def, const tl_pin_def *pin)
{
    for (size_t id = 0; pin->body < 0 && id < model->body_count; id++) {
        const tl_body_def *body = tl_model_body(model, id);
        const double near = tl_obstacle_slop(def);
        if (body->type != TL_BODY_STATIC) {
            continue;
        }
        const double distance =
            distance_from(model, id, tl_first_vertices(def)[pin->vertex], 2 * near);
        if ((is_hollow(body) ? fabs(distance) : distance) < near) {
            return (uint32_t)id + 1;
        }
    }
    return (uint32_t)(pin->body + 1);
}

/* Whether a vertex is in a body, or in the skin round it and next to one that is. */
static bool is_sunk(const tl_model *model, const tl_deformable_def *def, size_t body, uint32_t from,
                    uint32_t vertex)
{
    const double near = tl_obstacle_slop(def);
    const double distance =
        distance_from(model, body, tl_first_vertices(def)[vertex], def->radius + near);
    return distance < -near ||
           (distance < def->radius - near &&
            distance_from(model, body, tl_first_vertices(def)[from], 2 * near) < -near);
}

/* Spreads along the edges, for as long as their ends are sunk in the body. */
static void bury(const tl_model *model, const tl_deformable_def *def, uint32_t *buried)
{
    for (bool spread = true, forwards = true; spread; forwards = !forwards) {
        spread = false;
        for (size_t n = 0; n < def->edge_count; n++) {
            const uint32_t *ends = def->edges[forwards ? n : def->edge_count - 1 - n].ends;
            const int side = buried[ends[0]] == 0;
            const uint32_t host = buried[ends[side]];
            const uint32_t next = ends[1 - side];
            if (host != 0 && buried[next] == 0 && !is_hollow(tl_model_body(model, host - 1)) &&
                is_sunk(model, def, host - 1, ends[side], next)) {
                buried[next] = host;
                spread = true;
            }
        }
    }
}

uint32_t *tl_buried_find(const tl_deformables *all)
{
    uint32_t *buried = tl_allocate(all->vertex_count, sizeof *buried);
    for (const tl_deformable *one = all->items; one < all->items + all->count; one++) {
        const tl_deformable_def *def = one->def;
        for (size_t i = 0; i < def->pin_count; i++) {
            buried[one->first + def->pins[i].vertex] = host_of(all->model, def, &def->pins[i]);
        }
        if (def->pin_count > 0) {
            bury(all->model, def, buried + one->first);
        }
    }
    return buried;
}
