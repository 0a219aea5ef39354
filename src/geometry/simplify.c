/* Edges collapse in the order of their quadric error (Garland and Heckbert 1997). Each pass sorts
 * them, and takes the cheapest that share no vertex. A crease is an edge on a border, between two
 * surfaces, or of more than two triangles. */
#include "geometry/simplify.h"

#include <stdlib.h>

#include "base/buckets.h"
#include "base/matrix.h"
#include "base/sort.h"
#include "geometry/shape.h"

#define NONE UINT32_MAX

static const double crease_weight = 100;  /* of moving a crease sideways, against a face */
static const double length_weight = 1e-9; /* orders the edges of a flat side */
static const double least_cosine = 0.2;   /* of the turn that one collapse gives a triangle */

/* The sum of squared distances from some planes: xᵀ square x + 2 linear · x + constant. */
typedef struct quadric {
    tl_sym3 square;
    tl_vec3 linear;
    double constant;
} quadric;

typedef struct vertex {
    tl_vec3 position;
    quadric error;    /* about the mesh's middle */
    uint32_t creases; /* that meet here */
    bool changed;     /* in this pass */
    /* As a neighbour of the vertex that was last looked round: the triangles of their edge. */
    uint32_t stamp, uses;
    uint16_t surface;
    bool is_seam;
} vertex;

typedef struct triangle {
    uint32_t corner[3]; /* the first is NONE once it has gone */
    uint16_t surface;
    tl_vec3 normal; /* as given */
} triangle;

typedef struct collapse {
    uint32_t kept, lost;
    bool on_crease;
} collapse;

typedef struct simplifier {
    tl_vec3 middle;
    vertex *vertices;
    size_t vertex_count;
    triangle *triangles;
    size_t count, alive;
    uint32_t *fan_start, *fans; /* the triangles round each vertex, as the pass began */
    uint32_t stamp;
    uint32_t *ring; /* the neighbours that were last found */
    collapse *collapses;
    size_t collapse_count;
    double greatest_error; /* m⁴; of a collapse */
    double greatest_lift;  /* m; by which one may take a vertex out of its triangles' planes */
} simplifier;

static quadric quadric_add(quadric a, quadric b)
{
    return (quadric){tl_sym3_add(a.square, b.square), tl_vec3_add(a.linear, b.linear),
                     a.constant + b.constant};
}

static void add_plane(const simplifier *s, vertex *v, tl_vec3 normal, double weight)
{
    const double offset = -tl_vec3_dot(normal, tl_vec3_sub(v->position, s->middle));
    v->error = quadric_add(v->error, (quadric){tl_sym3_scale(tl_sym3_outer(normal), weight),
                                               tl_vec3_scale(normal, weight * offset),
                                               weight * offset * offset});
}

static double error_at(const simplifier *s, const quadric *q, tl_vec3 point)
{
    const tl_vec3 x = tl_vec3_sub(point, s->middle);
    return tl_vec3_dot(x, tl_vec3_add_scaled(tl_sym3_apply(&q->square, x), q->linear, 2)) +
           q->constant;
}

/* Twice its area, along its normal, if the vertex `moved` were at `place`. */
static tl_vec3 area_of(const simplifier *s, const triangle *t, uint32_t moved, tl_vec3 place)
{
    tl_vec3 p[3];
    for (int i = 0; i < 3; i++) {
        p[i] = t->corner[i] == moved ? place : s->vertices[t->corner[i]].position;
    }
    return tl_vec3_cross(tl_vec3_sub(p[1], p[0]), tl_vec3_sub(p[2], p[0]));
}

static bool has_corner(const triangle *t, uint32_t v)
{
    return t->corner[0] == v || t->corner[1] == v || t->corner[2] == v;
}

/* Stamps the neighbours of `v`, lists them in `ring`, and returns their number. */
static size_t look_round(simplifier *s, uint32_t v)
{
    size_t count = 0;
    s->stamp++;
    for (uint32_t i = s->fan_start[v]; i < s->fan_start[v + 1]; i++) {
        const triangle *t = &s->triangles[s->fans[i]];
        for (int c = 0; c < 3 && t->corner[0] != NONE; c++) {
            vertex *other = &s->vertices[t->corner[c]];
            if (t->corner[c] == v) {
                continue;
            }
            if (other->stamp != s->stamp) {
                other->stamp = s->stamp;
                other->uses = 0;
                other->surface = t->surface;
                other->is_seam = false;
                s->ring[count++] = t->corner[c];
            }
            other->uses++;
            other->is_seam |= other->surface != t->surface;
        }
    }
    return count;
}

static bool ends_crease(const vertex *neighbor)
{
    return neighbor->uses != 2 || neighbor->is_seam;
}

static void index_fans(simplifier *s)
{
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (s->triangles[i].corner[0] != NONE) {
            s->triangles[kept++] = s->triangles[i];
        }
    }
    s->count = kept;
    for (size_t v = 0; v < s->vertex_count + 2; v++) {
        s->fan_start[v] = 0;
    }
    for (size_t i = 0; i < 3 * s->count; i++) {
        tl_buckets_count(s->fan_start, s->triangles[i / 3].corner[i % 3]);
    }
    tl_buckets_open(s->fan_start, s->vertex_count);
    for (size_t i = 0; i < 3 * s->count; i++) {
        s->fans[tl_buckets_place(s->fan_start, s->triangles[i / 3].corner[i % 3])] =
            (uint32_t)(i / 3);
    }
}

static void weigh_vertex(simplifier *s, uint32_t v)
{
    vertex *own = &s->vertices[v];
    const size_t neighbors = look_round(s, v);
    for (size_t i = 0; i < neighbors; i++) {
        own->creases += ends_crease(&s->vertices[s->ring[i]]);
    }
    for (uint32_t i = s->fan_start[v]; i < s->fan_start[v + 1]; i++) {
        triangle *t = &s->triangles[s->fans[i]];
        const tl_vec3 area = area_of(s, t, v, own->position);
        t->normal = tl_vec3_normalize(area);
        add_plane(s, own, t->normal, tl_vec3_length(area));
        for (int c = 0; c < 3; c++) {
            const vertex *other = &s->vertices[t->corner[c]];
            if (other != own && ends_crease(other)) {
                const tl_vec3 edge = tl_vec3_sub(other->position, own->position);
                add_plane(s, own, tl_vec3_normalize(tl_vec3_cross(edge, t->normal)),
                          crease_weight * tl_max(tl_vec3_dot(edge, edge), tl_vec3_length(area)));
            }
        }
    }
}

/* Where the two ends go, and at what cost. A vertex of a crease stays where it is. */
static double place_collapse(const simplifier *s, collapse c, tl_vec3 *place)
{
    const vertex *kept = &s->vertices[c.kept];
    const vertex *lost = &s->vertices[c.lost];
    const quadric q = quadric_add(kept->error, lost->error);
    const tl_vec3 edge = tl_vec3_sub(lost->position, kept->position);
    const double trace = q.square.xx + q.square.yy + q.square.zz;
    tl_vec3 places[3] = {kept->position, lost->position};
    if (kept->creases == 0) {
        /* The least error, held to the edge's middle in the directions where it is flat. */
        const double hold = 1e-4 * trace;
        const tl_sym3 inverse =
            tl_sym3_inverse(tl_sym3_add(q.square, (tl_sym3){hold, hold, .zz = hold}));
        const tl_vec3 half_way = tl_vec3_add_scaled(kept->position, edge, 0.5);
        const tl_vec3 slope =
            tl_vec3_add(tl_sym3_apply(&q.square, tl_vec3_sub(half_way, s->middle)), q.linear);
        places[2] = tl_vec3_sub(half_way, tl_sym3_apply(&inverse, slope));
    }
    const int choices = kept->creases == 0 ? 3 : kept->creases == lost->creases ? 2 : 1;
    double least = HUGE_VAL;
    *place = places[0];
    for (int i = 0; i < choices; i++) {
        const double error = error_at(s, &q, places[i]);
        if (error < least) {
            least = error;
            *place = places[i];
        }
    }
    return least + length_weight * trace * tl_vec3_dot(edge, edge);
}

/* A vertex may leave along its crease if just that one runs through it. */
static bool may_leave(const vertex *v, bool on_crease)
{
    return v->creases == (on_crease ? 2 : 0);
}

static void list_collapses(simplifier *s)
{
    s->collapse_count = 0;
    for (uint32_t v = 0; v < s->vertex_count; v++) {
        s->vertices[v].changed = false;
        const size_t neighbors = look_round(s, v);
        for (size_t i = 0; i < neighbors; i++) {
            const uint32_t other = s->ring[i];
            const bool on_crease = ends_crease(&s->vertices[other]);
            if (other > v && may_leave(&s->vertices[other], on_crease)) {
                s->collapses[s->collapse_count++] = (collapse){v, other, on_crease};
            } else if (other > v && may_leave(&s->vertices[v], on_crease)) {
                s->collapses[s->collapse_count++] = (collapse){other, v, on_crease};
            }
        }
    }
}

/* The ends may share no neighbour but the tips of the edge's triangles, and neither a tetrahedron
 * nor a ring of three creases may fold flat. */
static bool keeps_topology(simplifier *s, collapse c)
{
    const size_t neighbors = look_round(s, c.kept);
    const uint32_t stamp = s->stamp;
    const uint32_t tips = s->vertices[c.lost].uses;
    size_t shared = 0;
    uint32_t tip = NONE;
    for (uint32_t i = s->fan_start[c.lost]; i < s->fan_start[c.lost + 1]; i++) {
        const triangle *t = &s->triangles[s->fans[i]];
        for (int k = 0; k < 3 && t->corner[0] != NONE; k++) {
            vertex *other = &s->vertices[t->corner[k]];
            if (t->corner[k] != c.lost && other->stamp == stamp) {
                other->stamp = 0;
                shared++;
                tip = ends_crease(other) ? t->corner[k] : tip;
            }
        }
    }
    const size_t others = look_round(s, c.lost);
    const bool folds = neighbors == shared + 1 && others == shared + 1;
    return shared == tips && !folds && (tip == NONE || !ends_crease(&s->vertices[tip]));
}

static bool keeps_facing(const simplifier *s, uint32_t moved, uint32_t other, tl_vec3 place)
{
    for (uint32_t i = s->fan_start[moved]; i < s->fan_start[moved + 1]; i++) {
        const triangle *t = &s->triangles[s->fans[i]];
        if (t->corner[0] == NONE || has_corner(t, other)) {
            continue;
        }
        const tl_vec3 before = area_of(s, t, NONE, place);
        const tl_vec3 after = area_of(s, t, moved, place);
        const double size = tl_vec3_length(after);
        const double lift = tl_vec3_dot(before, tl_vec3_sub(place, s->vertices[moved].position));
        if (fabs(lift) > s->greatest_lift * tl_vec3_length(before)) {
            return false;
        }
        if (size <= 1e-3 * tl_vec3_length(before) || tl_vec3_dot(after, t->normal) <= 0 ||
            tl_vec3_dot(after, before) < least_cosine * size * tl_vec3_length(before)) {
            return false;
        }
    }
    return true;
}

static bool try_collapse(simplifier *s, collapse c)
{
    tl_vec3 place;
    place_collapse(s, c, &place);
    if (!keeps_facing(s, c.lost, c.kept, place) || !keeps_facing(s, c.kept, c.lost, place) ||
        !keeps_topology(s, c)) {
        return false;
    }
    for (uint32_t i = s->fan_start[c.lost]; i < s->fan_start[c.lost + 1]; i++) {
        triangle *t = &s->triangles[s->fans[i]];
        if (t->corner[0] != NONE && has_corner(t, c.kept)) {
            t->corner[0] = NONE;
            s->alive--;
        }
        for (int k = 0; k < 3; k++) {
            t->corner[k] = t->corner[k] == c.lost ? c.kept : t->corner[k];
        }
    }
    vertex *kept = &s->vertices[c.kept];
    kept->position = place;
    kept->error = quadric_add(kept->error, s->vertices[c.lost].error);
    kept->changed = s->vertices[c.lost].changed = true;
    return true;
}

static void run_pass(simplifier *s, size_t most)
{
    list_collapses(s);
    uint64_t *keys = tl_resize(NULL, s->collapse_count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, s->collapse_count, sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < s->collapse_count; i++) {
        tl_vec3 place;
        const double error = place_collapse(s, s->collapses[i], &place);
        keys[count] = tl_sort_key(error) >> 46;
        order[count] = i;
        count += !(error > s->greatest_error);
    }
    tl_sort_keyed(keys, order, count);
    /* Edges that wait for the next pass use up turns too, lest dearer ones go in their place. */
    size_t turns = 1 + (size_t)tl_min((double)s->alive / 3, (double)(s->alive - most));
    for (size_t i = 0; i < count && turns > 0 && s->alive > most; i++) {
        const collapse c = s->collapses[order[i]];
        turns -= s->vertices[c.kept].changed || s->vertices[c.lost].changed || try_collapse(s, c);
    }
    free(keys);
    free(order);
    index_fans(s);
}

static simplifier start(const tl_triangles *given, tl_arena *scratch)
{
    const tl_bounds bounds = tl_bounds_of(given->vertices, given->vertex_count);
    simplifier s = {
        .middle = tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5),
        .vertices = tl_arena_allocate(scratch, given->vertex_count, sizeof(vertex)),
        .vertex_count = given->vertex_count,
        .triangles = tl_arena_allocate(scratch, given->count, sizeof(triangle)),
        .count = given->count,
        .alive = given->count,
        .fan_start = tl_arena_allocate(scratch, given->vertex_count + 2, sizeof(uint32_t)),
        .fans = tl_arena_allocate(scratch, given->count, 3 * sizeof(uint32_t)),
        .ring = tl_arena_allocate(scratch, given->vertex_count, sizeof(uint32_t)),
        .collapses = tl_arena_allocate(scratch, given->count, 3 * sizeof(collapse)),
        .greatest_error = HUGE_VAL,
        .greatest_lift = HUGE_VAL,
    };
    for (size_t v = 0; v < s.vertex_count; v++) {
        s.vertices[v].position = given->vertices[v];
    }
    for (size_t i = 0; i < s.count; i++) {
        const uint32_t *corner = given->corners + 3 * i;
        s.triangles[i] = (triangle){{corner[0], corner[1], corner[2]},
                                    .surface = given->surfaces != NULL ? given->surfaces[i] : 0};
    }
    index_fans(&s);
    for (uint32_t v = 0; v < s.vertex_count; v++) {
        weigh_vertex(&s, v);
    }
    return s;
}

static tl_triangles write_triangles(const simplifier *s, bool with_surfaces, tl_arena *arena)
{
    uint32_t *place = s->ring;
    uint32_t used = 0;
    for (size_t v = 0; v < s->vertex_count; v++) {
        place[v] = s->fan_start[v + 1] > s->fan_start[v] ? used++ : NONE;
    }
    tl_vec3 *vertices = tl_arena_allocate(arena, used, sizeof *vertices);
    uint32_t *corners = tl_arena_allocate(arena, s->count, 3 * sizeof *corners);
    uint16_t *surfaces = tl_arena_allocate(arena, s->count, sizeof *surfaces);
    for (size_t i = 0; i < 3 * s->count; i++) {
        const uint32_t v = s->triangles[i / 3].corner[i % 3];
        corners[i] = place[v];
        vertices[place[v]] = s->vertices[v].position;
        surfaces[i / 3] = s->triangles[i / 3].surface;
    }
    return (tl_triangles){vertices, used, corners, s->count, with_surfaces ? surfaces : NULL};
}

tl_status tl_simplify(const tl_triangles *triangles, size_t most, tl_arena *arena,
                      tl_triangles *simpler, tl_error *error)
{
    tl_arena scratch = {0};
    simplifier s = start(triangles, &scratch);
    for (size_t before = 0; s.alive > most && s.alive != before;) {
        before = s.alive;
        run_pass(&s, most);
    }
    if (s.alive <= most) {
        *simpler = write_triangles(&s, triangles->surfaces != NULL, arena);
    }
    tl_arena_free(&scratch);
    if (s.alive > most) {
        return tl_fail(error, TL_BAD_INPUT,
                       "the mesh cannot keep its holes, borders and surfaces with %zu triangles; "
                       "the least is %zu",
                       most, s.alive);
    }
    return TL_OK;
}

tl_triangles tl_simplify_within(const tl_triangles *triangles, double tolerance, double area,
                                tl_arena *arena)
{
    /* Each triangle weighs twice its area at each of its corners. */
    const double weight = 6 * area;
    tl_arena scratch = {0};
    simplifier s = start(triangles, &scratch);
    s.greatest_error = weight * tolerance * tolerance;
    s.greatest_lift = 8 * tolerance;
    size_t before = 0;
    do {
        before = s.alive;
        run_pass(&s, 0);
    } while (s.alive < before - before / 32);
    const tl_triangles simpler = write_triangles(&s, triangles->surfaces != NULL, arena);
    tl_arena_free(&scratch);
    return simpler;
}
