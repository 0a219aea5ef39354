/* Finds a zone's sites near a mesh. A site is on the side of a thin facet that it is found on, and
 * its contacts keep it there. Terrain is solid below, with upright sides. */
#include "base/memory.h"
#include "deformable/obstacles_parts.h"

enum {
    MOST_FEET = 32, /* the nearest facets of a vertex that are weighed */
    MOST_SITES = 8  /* of one element */
};

/* Sites of an element are one within this share of its size, or of the mesh's, and this cosine. */
static const double same_place = 0.1;
static const double same_way = 0.9;

/* Of the same size: how far round a contact the facets under its plane are passed over. */
static const double shielded_share = 0.3;

typedef tl_near_facet facet;
typedef void facet_visitor(void *context, const facet *own);

typedef struct foot {
    tl_vec3 point, normal;
    double distance, friction;
} foot;

typedef struct sounding {
    const tl_look *look;
    tl_vec3 point;
    foot feet[MOST_FEET]; /* nearest first */
    int count;
    tl_vec3 plumb; /* terrain: the point, brought within the rim */
    foot ground;   /* the plane over that; with no normal if there is none */
} sounding;

/* False if the deformable passes through its surface. */
static bool read_facet(const tl_look *look, uint32_t index, facet *read)
{
    const tl_trimesh *mesh = look->piece.mesh;
    const tl_collider_def *collider = look->obstacle->collider;
    const tl_finish *finish =
        collider->surfaces == NULL
            ? &collider->finish
            : &collider->surfaces[mesh->surfaces != NULL ? mesh->surfaces[index] : 0];
    tl_vec3 *corners = read->corners;
    corners[0] = tl_trimesh_corner(mesh, index, 0);
    corners[1] = tl_trimesh_corner(mesh, index, 1);
    corners[2] = tl_trimesh_corner(mesh, index, mesh->dimensions - 1);
    read->normal = tl_facet_normal(corners, mesh->dimensions);
    read->friction = finish->friction;
    return collider->surfaces == NULL || tl_finish_meets(finish, look->one->def);
}

typedef struct search {
    const tl_look *look;
    facet_visitor *visit;
    void *context;
} search;

static void visit_found(void *context, uint32_t index)
{
    const search *it = context;
    facet own;
    if (read_facet(it->look, index, &own)) {
        it->visit(it->context, &own);
    }
}

static void visit_facets(const tl_look *look, tl_bounds bounds, facet_visitor *visit, void *context)
{
    if (look->facet_count > TL_KEPT_FACETS) {
        tl_trimesh_visit(look->piece.mesh, bounds, visit_found, &(search){look, visit, context});
        return;
    }
    float low[3];
    float high[3];
    tl_vec3_store(low, tl_vec3_sub(bounds.min, look->local[0]));
    tl_vec3_store(high, tl_vec3_sub(bounds.max, look->local[0]));
    for (size_t n = 0; n < look->facet_count; n++) {
        const bool meets = (look->boxes[0][n] <= high[0]) & (look->boxes[3][n] >= low[0]) &
                           (look->boxes[1][n] <= high[1]) & (look->boxes[4][n] >= low[1]);
        if (meets && look->boxes[2][n] <= high[2] && look->boxes[5][n] >= low[2]) {
            visit(context, &look->facets[n]);
        }
    }
}

static bool is_under(const facet *own, tl_vec3 normal, double level)
{
    return tl_vec3_dot(own->corners[0], normal) <= level &&
           tl_vec3_dot(own->corners[1], normal) <= level &&
           tl_vec3_dot(own->corners[2], normal) <= level;
}

static bool is_over(const facet *own, tl_vec3 point, int dimensions)
{
    const tl_vec3 *at = own->corners;
    if (dimensions == 2) {
        return (point.x - at[0].x) * (point.x - at[1].x) <= 0;
    }
    return tl_twice_area(at[0], at[1], point) >= 0 && tl_twice_area(at[1], at[2], point) >= 0 &&
           tl_twice_area(at[2], at[0], point) >= 0;
}

static void add_foot(sounding *it, foot next)
{
    int place = it->count;
    it->count += it->count < MOST_FEET;
    for (; place > 0 && it->feet[place - 1].distance > next.distance; place--) {
        if (place < MOST_FEET) {
            it->feet[place] = it->feet[place - 1];
        }
    }
    if (place < MOST_FEET) {
        it->feet[place] = next;
    }
}

static void sound_facet(void *context, const facet *own)
{
    sounding *it = context;
    const tl_look *look = it->look;
    const int dimensions = look->piece.dimensions;
    const double reach = look->one->def->radius + look->margin;
    const double height = tl_vec3_dot(tl_vec3_sub(it->point, own->corners[0]), own->normal);
    if (look->piece.core == TL_CORE_TERRAIN && height < 0) {
        if (is_over(own, it->plumb, dimensions)) {
            it->ground = (foot){own->corners[0], own->normal, height, own->friction};
        }
        return;
    }
    /* What lies under the nearest plane so far is neither nearer nor another wall. */
    const foot *best = it->feet;
    if (fabs(height) > reach ||
        (it->count > 0 && is_under(own, best->normal, tl_vec3_dot(best->point, best->normal)))) {
        return;
    }
    double weights[3];
    foot next = {.point = tl_simplex_nearest(own->corners, dimensions, it->point, weights),
                 .friction = own->friction};
    const tl_vec3 out = tl_vec3_sub(it->point, next.point);
    next.distance = tl_vec3_length(out);
    if (next.distance < reach) {
        next.normal =
            next.distance > 1e-4 * look->one->def->radius
                ? tl_vec3_scale(out, 1 / next.distance)
                : tl_vec3_scale(own->normal, tl_vec3_dot(own->normal, look->up) < 0 ? -1 : 1);
        add_foot(it, next);
    }
}

/* A point under terrain leaves by the top or by a side, whichever is nearer. */
static foot way_out(const sounding *it)
{
    const tl_bounds *rim = &it->look->piece.mesh->bounds;
    foot best = it->ground;
    for (int side = 0; side < 2 * (it->look->piece.dimensions - 1); side++) {
        const tl_vec3 out = tl_vec3_scale(tl_vec3_axis(side / 2), side % 2 == 0 ? -1 : 1);
        const tl_vec3 corner = side % 2 == 0 ? rim->min : rim->max;
        const double distance = tl_vec3_dot(tl_vec3_sub(it->point, corner), out);
        best = distance > best.distance ? (foot){corner, out, distance, best.friction} : best;
    }
    return best;
}

static void sound_mesh(sounding *it)
{
    const tl_look *look = it->look;
    const tl_trimesh *mesh = look->piece.mesh;
    const double reach = look->one->def->radius + look->margin;
    tl_bounds near = tl_bounds_widen((tl_bounds){it->point, it->point}, reach);
    if (look->piece.core == TL_CORE_TERRAIN) {
        const tl_bounds inner = tl_bounds_widen(mesh->bounds, -1e-9 * look->piece.outer);
        it->plumb = tl_vec3_min(tl_vec3_max(it->point, inner.min), inner.max);
        tl_vec3_set(&near.max, mesh->dimensions - 1, HUGE_VAL);
    }
    visit_facets(look, near, sound_facet, it);
    if (it->ground.distance < 0) {
        it->feet[0] = way_out(it);
        it->count = it->feet[0].distance < reach;
    }
}

/* A foot that lies under the plane of a nearer one cannot be hit, so seams make no bumps. */
int tl_mesh_planes(const tl_look *look, tl_vec3 point, tl_find planes[TL_MOST_LAYERS])
{
    const tl_deformable_def *def = look->one->def;
    sounding it;
    it.look = look;
    it.point = point;
    it.count = 0;
    it.ground.distance = 0;
    sound_mesh(&it);
    int count = 0;
    for (int i = 0; i < it.count && count < TL_MOST_LAYERS; i++) {
        foot next = it.feet[i];
        bool hidden = false;
        for (int n = 0; n < count; n++) {
            const foot *by = &it.feet[n];
            hidden |=
                tl_vec3_dot(tl_vec3_sub(next.point, by->point), by->normal) < tl_obstacle_slop(def);
        }
        if (!hidden) {
            it.feet[count] = next;
            planes[count] = (tl_find){.point = point,
                                      .normal = next.normal,
                                      .gap = next.distance - def->radius,
                                      .friction = sqrt(def->friction * next.friction),
                                      .layer = (uint32_t)count};
            count++;
        }
    }
    return count;
}

typedef struct meeting {
    tl_look *look;
    const tl_element *element;
    size_t first;   /* its first site */
    tl_vec3 normal; /* its own, if it has one */
    /* Those planes of its corners that it lies above. */
    tl_vec3 normals[3];
    double levels[3];
    int plane_count;
    foot feet[MOST_SITES]; /* of the last facets that it was found near */
    int foot_count;
} meeting;

/* Whether the facet is under the plane of one that was met before, and near to that. */
static bool is_shielded(const meeting *it, const facet *own)
{
    const tl_look *look = it->look;
    const double near = shielded_share * tl_min(look->zone->cell, look->piece.outer);
    for (int n = 0; n < it->foot_count && n < MOST_SITES; n++) {
        const foot *by = &it->feet[n];
        if (is_under(own, by->normal,
                     tl_vec3_dot(by->point, by->normal) + tl_obstacle_slop(look->one->def)) &&
            tl_bounds_apart(tl_bounds_of(own->corners, 3), (tl_bounds){by->point, by->point}) <
                near) {
            return true;
        }
    }
    return false;
}

/* Whether some plane between them shows that the facet adds nothing to the corners' contacts. */
static bool is_parted(const meeting *it, const facet *own, tl_vec3 *normal)
{
    const tl_look *look = it->look;
    const tl_vec3 corner = look->local[it->element->corners[0]];
    for (int i = 0; i < it->plane_count; i++) {
        if (is_under(own, it->normals[i], it->levels[i])) {
            return true;
        }
    }
    const bool terrain = look->piece.core == TL_CORE_TERRAIN;
    const double reach = look->one->def->radius + look->margin;
    const double level = tl_vec3_dot(corner, it->normal);
    if (is_under(own, it->normal, level - reach) ||
        is_under(own, tl_vec3_scale(it->normal, -1), -level - reach)) {
        return true;
    }
    const bool behind = tl_vec3_dot(tl_vec3_sub(corner, own->corners[0]), own->normal) < 0;
    *normal = tl_vec3_scale(own->normal, behind && !terrain ? -1 : 1);
    return tl_look_is_above(look, it->element, *normal, tl_vec3_dot(own->corners[0], *normal));
}

/* Takes the sites from `kept` on into those before, of which the nearer stay. */
static void thin_out(const meeting *it, size_t kept)
{
    tl_look *look = it->look;
    tl_find *sites = look->finds.items;
    const double near = same_place * tl_min(look->zone->cell, look->piece.outer);
    for (size_t n = kept; n < look->finds.count; n++) {
        size_t rival = kept - it->first < MOST_SITES ? kept : it->first;
        for (size_t i = it->first; i < kept; i++) {
            if (tl_vec3_length(tl_vec3_sub(sites[i].point, sites[n].point)) < near &&
                tl_vec3_dot(sites[i].normal, sites[n].normal) > same_way) {
                rival = i;
                break;
            }
            rival = rival < kept && sites[i].gap > sites[rival].gap ? i : rival;
        }
        if (rival == kept || sites[n].gap < sites[rival].gap) {
            sites[rival] = sites[n];
            kept += rival == kept;
        }
    }
    look->finds.count = kept;
}

static void meet_facet(void *context, const facet *own)
{
    meeting *it = context;
    tl_look *look = it->look;
    const int dimensions = look->piece.dimensions;
    tl_vec3 normal;
    if (is_parted(it, own, &normal) || is_shielded(it, own)) {
        return;
    }
    const size_t before = look->finds.count;
    const tl_convex piece = tl_convex_of_facet(own->corners, dimensions, dimensions);
    const double friction = sqrt(look->one->def->friction * own->friction);
    const tl_gap gap = tl_look_clip(look, it->element, &piece, NULL, friction);
    if (look->piece.core == TL_CORE_TERRAIN &&
        (gap.distance <= 0 || tl_vec3_dot(gap.normal, normal) < 0)) {
        /* A peak has come through. */
        look->finds.count = before;
        if (fabs(tl_vec3_dot(it->normal, look->up)) > 0.5) {
            tl_look_clip(look, it->element, &piece, &normal, friction);
        }
    } else if (!gap.by_faces && gap.distance > 0 &&
               gap.distance < look->one->def->radius + look->margin) {
        it->feet[it->foot_count++ % MOST_SITES] =
            (foot){.point = tl_vec3_add_scaled(gap.point, gap.normal, -gap.distance / 2),
                   .normal = gap.normal};
    }
    thin_out(it, before);
}

static void meet_element(tl_look *look, const tl_element *element)
{
    const tl_deformable_def *def = look->one->def;
    meeting it; /* too large to clear for every face */
    it.look = look;
    it.element = element;
    it.first = look->finds.count;
    it.normal = (tl_vec3){0, 0, 0};
    it.plane_count = it.foot_count = 0;
    tl_vec3 corners[3];
    for (int i = 0; i < element->count; i++) {
        const size_t corner = element->corners[i];
        const tl_vec3 normal = look->normals[corner];
        const double level = tl_vec3_dot(look->local[corner], normal) - look->gaps[corner] -
                             def->radius + tl_obstacle_slop(def);
        corners[i] = look->local[corner];
        if (look->gaps[corner] < -def->radius - look->tolerance) {
            return;
        }
        if (look->gaps[corner] < look->margin && tl_look_is_above(look, element, normal, level)) {
            it.normals[it.plane_count] = normal;
            it.levels[it.plane_count++] = level;
        }
    }
    if (element->count == look->piece.dimensions) {
        it.normal = tl_facet_normal(corners, element->count);
    }
    visit_facets(look,
                 tl_bounds_widen(tl_bounds_of(corners, element->count), def->radius + look->margin),
                 meet_facet, &it);
}

/* Its box is rounded outwards. */
static void keep_facet(void *context, uint32_t index)
{
    tl_look *look = context;
    const size_t n = look->facet_count;
    if (n >= TL_KEPT_FACETS) {
        look->facet_count++;
    } else if (read_facet(look, index, &look->facets[n])) {
        const tl_bounds box = tl_bounds_of(look->facets[n].corners, 3);
        for (int side = 0; side < 6; side++) {
            const double at =
                tl_vec3_at(tl_vec3_sub(side < 3 ? box.min : box.max, look->local[0]), side % 3);
            look->boxes[side][n] = (float)(at + fabs(at) * (side < 3 ? -1e-6 : 1e-6));
        }
        look->facet_count++;
    }
}

void tl_look_at_mesh(tl_look *look)
{
    const tl_zone *zone = look->zone;
    const int dimensions = look->piece.dimensions;
    tl_bounds near = tl_bounds_widen(tl_bounds_of(look->local, zone->vertex_count),
                                     look->one->def->radius + look->margin);
    if (look->piece.core == TL_CORE_TERRAIN) {
        tl_vec3_set(&near.max, dimensions - 1, HUGE_VAL);
    }
    look->facet_count = 0;
    look->nearest = look->margin;
    tl_trimesh_visit(look->piece.mesh, near, keep_facet, look);
    for (size_t i = 0; look->facet_count > 0 && i < zone->vertex_count; i++) {
        tl_find planes[TL_MOST_LAYERS];
        const int count = tl_mesh_planes(look, look->local[i], planes);
        look->gaps[i] = count > 0 ? planes->gap : look->margin;
        look->normals[i] = count > 0 ? planes->normal : look->up;
        for (int n = 0; n < count; n++) {
            tl_look_add_vertex(look, i, planes[n]);
        }
    }
    for (size_t n = 0; look->facet_count > 0 && n < zone->element_count; n++) {
        if (tl_element_is_exposed(look->own->all, look->one, &zone->elements[n])) {
            meet_element(look, &zone->elements[n]);
        }
    }
}
