/* A contact bounds the speed at which two parts close, and holds them by Coulomb friction. Its
 * impulses carry over to the next substep, so a load at rest is borne exactly and nothing creeps.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/mutual.h"
#include "deformable/partners.h"
#include "deformable/quartet.h"

enum {
    MOST_SWEEPS = 4
};

/* An overlap shrinks to 1/e in no fewer steps, at a speed that gravity would end within this share
 * of the thickness. */
static const double parting_steps = 4;
static const double parting_rise = 0.02;

/* A contact that bears far more than its own weight is a spring with little damping: gravity over
 * the speed that it gives in a substep. Parting at over this share of that rate would feed it.
 * Under a rigid body the share must be less, until it has sunk in deep. */
static const double parting_share = 0.2;
static const double share_under_body = 0.04;
static const double usual_gravity = 9.81; /* m/s²; stands in for a weaker one */

/* Of the thickness; see least_speed. */
static const double rattle = 0.02;

/* Sweeps end once none changes a drift by this share of the thickness. */
static const float settled = 1e-6F;

/* Within this share of the thickness, two deformables overlap and may have crossed. */
static const double overlapping = 0.999;

/* The sine of the slope at which a neighbouring edge counts as leading nearer. */
static const double leading = 0.2;

static const tl_deformable *owner_of(const tl_mutual *own, uint32_t vertex)
{
    return &own->all->items[own->all->owner[vertex]];
}

tl_mutual_contact tl_mutual_contact_make(const tl_mutual *own, tl_part_pair parts, float thickness)
{
    tl_mutual_contact contact = {.parts = parts, .thickness = thickness};
    contact.split = (uint8_t)tl_pair_vertices(&own->swatches, parts, contact.vertices);
    contact.coefficient = (float)sqrt(owner_of(own, contact.vertices[0])->def->friction *
                                      owner_of(own, contact.vertices[3])->def->friction);
    return contact;
}

void tl_mutual_points(const tl_mutual *own, const tl_mutual_contact *contact, tl_vec3 points[4])
{
    const tl_vec3 first = tl_vertex_position(own->all, contact->vertices[0]);
    points[0] = (tl_vec3){0};
    for (int i = 1; i < 4; i++) {
        points[i] = tl_vec3_sub(tl_vertex_position(own->all, contact->vertices[i]), first);
    }
}

void tl_mutual_moves(const tl_mutual *own, const tl_mutual_contact *contact, tl_vec3 moves[4])
{
    for (int i = 0; i < 4; i++) {
        moves[i] = tl_vec3_scale(tl_vertex_velocity(own->all, contact->vertices[i]), own->duration);
    }
}

/* ---- Two deformables that overlap ---- */

/* Whether nothing belongs inside it, which tells on what side of its surface others should be. */
static bool is_filled(const tl_deformable *one)
{
    return one->def->closed && one->def->type != TL_DEFORMABLE_CLOTH && !one->torn;
}

static tl_vec3 span_of(const tl_mutual *own, size_t from, size_t to)
{
    return tl_vec3_sub(tl_vertex_position(own->all, to), tl_vertex_position(own->all, from));
}

static tl_vec3 face_normal(const tl_mutual *own, const tl_deformable *one, uint32_t face)
{
    const uint32_t *corners = one->def->faces[face].corners;
    const size_t from = one->first + corners[0];
    return tl_vec3_normalize(tl_vec3_cross(span_of(own, from, one->first + corners[1]),
                                           span_of(own, from, one->first + corners[2])));
}

/* Out of a filled deformable at a face or an edge; or 0. */
static tl_vec3 outward_at(const tl_mutual *own, const tl_part *part)
{
    const tl_deformable *one = owner_of(own, part->corners[0]);
    if (!is_filled(one) || tl_part_kind_of(part) == TL_PART_VERTEX) {
        return (tl_vec3){0};
    }
    if (tl_part_kind_of(part) == TL_PART_FACE) {
        return face_normal(own, one, part->number);
    }
    if (own->all->model->dimensions == 2) {
        const tl_vec3 along = span_of(own, part->corners[0], part->corners[1]);
        return tl_vec3_normalize((tl_vec3){along.y, -along.x, 0});
    }
    const uint32_t *faces = one->def->edges[part->number].faces;
    return faces[1] == TL_NO_INDEX
               ? (tl_vec3){0}
               : tl_vec3_add(face_normal(own, one, faces[0]), face_normal(own, one, faces[1]));
}

/* The sines of the steepest slopes up and down, along `normal`, of the edges at a vertex. */
static void slopes_at(const tl_mutual *own, uint32_t vertex, tl_vec3 normal, double slopes[2])
{
    const tl_swatches *swatches = &own->swatches;
    slopes[0] = slopes[1] = 0;
    for (uint32_t i = swatches->joined_starts[vertex]; i < swatches->joined_starts[vertex + 1];
         i++) {
        const double slope =
            tl_vec3_dot(tl_vec3_normalize(span_of(own, vertex, swatches->joined[i])), normal);
        slopes[0] = tl_max(slopes[0], slope);
        slopes[1] = tl_max(slopes[1], -slope);
    }
}

/* Whether a face beside the edge between two vertices rises from it along `normal`. */
static bool rises_beside(const tl_mutual *own, uint32_t a, uint32_t b, tl_vec3 normal)
{
    const uint32_t *starts = own->swatches.joined_starts;
    const uint32_t *joined = own->swatches.joined;
    for (uint32_t i = starts[a]; i < starts[a + 1]; i++) {
        for (uint32_t j = starts[b]; j < starts[b + 1]; j++) {
            if (joined[i] == joined[j] &&
                tl_vec3_dot(tl_vec3_normalize(span_of(own, a, joined[i])), normal) > leading) {
                return true;
            }
        }
    }
    return false;
}

/* Whether the surfaces come nearer just beside these points. Pushing there would not part them, but
 * shear them, as it would two sheets in one plane. */
static bool is_nearer_beside(const tl_mutual *own, const tl_mutual_contact *contact,
                             const tl_closest *closest)
{
    for (int side = 0; side < 2; side++) {
        const tl_vec3 toward = tl_vec3_scale(closest->normal, side == 0 ? -1 : 1);
        uint32_t used[3] = {0};
        int count = 0;
        for (int i = side == 0 ? 0 : contact->split; i < (side == 0 ? contact->split : 4); i++) {
            used[count] = contact->vertices[i];
            count += fabs(closest->weights[i]) > 1e-6;
        }
        double slopes[2] = {0};
        if (count == 1) {
            slopes_at(own, used[0], toward, slopes);
        }
        if (slopes[0] > leading || (count == 2 && rises_beside(own, used[0], used[1], toward))) {
            return true;
        }
    }
    return false;
}

/* A vertex on or just behind a filled deformable's face is pushed out through it, unless the
 * vertex's own surface goes on inwards: then that face is not the way out. */
static bool lead_out(const tl_mutual *own, const tl_mutual_contact *contact, tl_vec3 outward,
                     tl_closest *closest)
{
    const double depth = -closest->distance * tl_vec3_dot(closest->normal, outward);
    const double aside = closest->distance * closest->distance - depth * depth;
    const double tolerance = 0.1 * contact->thickness;
    double slopes[2];
    slopes_at(own, contact->vertices[0], outward, slopes);
    closest->normal = outward;
    return aside < tolerance * tolerance && slopes[1] <= tl_max(leading, slopes[0] / 2);
}

/* Two that start in one plane part across it, with the later one on top. */
static tl_vec3 break_tie(const tl_mutual *own, const tl_mutual_contact *contact)
{
    const uint32_t *vertices = contact->vertices;
    /* Askew, so that no plane of a tidy scene is level with it. */
    const tl_vec3 up =
        own->all->model->dimensions == 2 ? (tl_vec3){0.0123, 1, 0} : (tl_vec3){0.0123, 0.0371, 1};
    const tl_vec3 along = tl_vec3_normalize(span_of(own, vertices[2], vertices[3]));
    const tl_vec3 other =
        tl_vec3_normalize(span_of(own, vertices[1], vertices[contact->split == 1 ? 2 : 0]));
    tl_vec3 across = tl_vec3_cross(along, other);
    if (tl_vec3_length(across) < 1e-3) {
        across = tl_vec3_add_scaled(up, along, -tl_vec3_dot(up, along));
    }
    const bool later = vertices[0] > vertices[3];
    return tl_vec3_scale(tl_vec3_normalize(across),
                         (tl_vec3_dot(across, up) > 0) == later ? 1 : -1);
}

/* Decides whether a contact pushes, and whether it is guarded. May turn its normal round. */
static bool choose_side(const tl_mutual *own, tl_mutual_contact *contact, tl_closest *closest)
{
    const bool sided = closest->distance > TL_SIDELESS * contact->thickness;
    contact->guarded = sided;
    if (closest->distance > overlapping * contact->thickness ||
        own->all->owner[contact->vertices[0]] == own->all->owner[contact->vertices[3]]) {
        return sided;
    }
    const tl_part *first = &own->swatches.parts[contact->parts.first];
    const tl_part *second = &own->swatches.parts[contact->parts.second];
    const tl_vec3 outward = outward_at(own, second);
    const bool inside = tl_vec3_dot(closest->normal, outward) < 0 ||
                        tl_vec3_dot(closest->normal, outward_at(own, first)) > 0;
    if (!sided && !is_filled(owner_of(own, first->corners[0])) &&
        !is_filled(owner_of(own, second->corners[0]))) {
        closest->normal = break_tie(own, contact);
        return true;
    }
    if (inside || !sided) {
        contact->guarded = false;
        return tl_part_kind_of(first) == TL_PART_VERTEX && tl_vec3_dot(outward, outward) > 0 &&
               lead_out(own, contact, outward, closest);
    }
    return contact->push > 0 || !is_nearer_beside(own, contact, closest);
}

/* ---- Geometry ---- */

static double least_speed(const tl_mutual *own, const tl_mutual_contact *contact, double gap,
                          double yield)
{
    /* One that pushes holds on over a tiny gap, or rounding would set it rattling. */
    if (gap > (contact->push > 0 ? rattle * contact->thickness : 0)) {
        return -gap / own->substep;
    }
    /* Contacts that bear little may be under the same load as those that bear most. */
    const double given =
        tl_max(contact->push * yield, own->load * contact->thickness * own->substep);
    const double sunk = tl_max(-gap / contact->thickness - TL_SUNK, 0);
    const double share =
        own->under_body ? share_under_body + 2 * parting_share * sunk : parting_share;
    const double slop =
        own->under_body ? tl_min(given * own->substep, rattle * contact->thickness) : 0;
    const double depth = tl_max(-gap - slop, 0);
    const double speed =
        depth / tl_max(parting_steps * own->all->model->step, given / (share * own->gravity));
    const double most = 2 * own->gravity * parting_rise * contact->thickness;
    return speed * speed > most ? sqrt(most) : speed;
}

/* `bonus` is the gap that the straight-line estimate leaves out, in m. */
static void shape(const tl_mutual *own, tl_mutual_contact *contact, const tl_vec3 points[4],
                  const tl_closest *closest, double bonus, bool pushes)
{
    const tl_deformables *all = own->all;
    double gap = bonus - contact->thickness;
    float yield = 0;
    tl_quartet_store(&contact->normal, tl_quartet_of(closest->normal));
    for (int i = 0; i < 4; i++) {
        const double height = tl_vec3_dot(points[i], closest->normal);
        contact->heights[i] = (float)height;
        contact->weights[i] = (float)closest->weights[i];
        contact->yields[i] =
            contact->weights[i] * tl_mutual_inverse_mass(all, contact->vertices[i]);
        yield += contact->weights[i] * contact->yields[i];
        gap += closest->weights[i] * height;
    }
    /* Where the point is nearly held, a free vertex would have to fly to move it. */
    float most = 0;
    for (int i = 0; i < 4; i++) {
        const float share = fabsf(contact->yields[i]);
        most = share > most ? share : most;
    }
    contact->mass = pushes && 50 * yield > most ? 1 / yield : 0;
    contact->least_speed = (float)least_speed(own, contact, gap, yield);
}

void tl_mutual_refresh(tl_mutual *own)
{
    const float scale = (float)(own->all->round.substep / own->substep);
    own->substep = own->all->round.substep;
    own->under_body = false;
    for (size_t n = 0; n < own->all->partners.count; n++) {
        own->under_body |= own->all->partners.items[n].yields;
    }
    own->gravity =
        tl_max(tl_vec3_length(tl_track_value(&own->all->model->gravity, own->all->round.time)),
               usual_gravity);
    for (size_t n = 0; n < own->count; n++) {
        tl_mutual_contact *contact = &own->contacts[n];
        tl_vec3 points[4];
        tl_mutual_points(own, contact, points);
        tl_closest closest = contact->split == 1 ? tl_closest_points(points, 1)
                                                 : tl_closest_since(points, contact->weights[1]);
        const bool pushes = choose_side(own, contact, &closest);
        shape(own, contact, points, &closest, 0, pushes);
        const tl_floats normal = tl_quartet_load(&contact->normal);
        const tl_floats friction = tl_quartet_load(&contact->friction);
        const float kept = contact->mass > 0 ? scale : 0;
        contact->push *= kept;
        tl_quartet_store(&contact->friction,
                         kept * (friction - tl_quartet_dot(friction, normal) * normal));
    }
}

static void add_contact(tl_mutual *own, const tl_near_pair *near)
{
    tl_mutual_contact *contact = &own->contacts[own->count];
    tl_vec3 points[4];
    tl_vec3 moves[4];
    *contact = tl_mutual_contact_make(own, near->parts, near->thickness);
    tl_mutual_points(own, contact, points);
    tl_mutual_moves(own, contact, moves);
    tl_closest closest = tl_closest_points(points, contact->split);
    const bool pushes = choose_side(own, contact, &closest);
    const tl_vec3 move = tl_weighted_sum(closest.weights, moves);
    const bool slow = tl_vec3_dot(move, move) < closest.distance * closest.distance;
    const bool hits = !slow && pushes && closest.distance > near->thickness &&
                      tl_come_within(points, moves, contact->split, near->thickness, &closest);
    /* A part that slides past another's rim does not close on it as its speed suggests. */
    const double bonus =
        hits || !contact->guarded || !(slow || closest.distance > near->thickness)
            ? 0
            : near->distance - closest.distance - tl_vec3_dot(move, closest.normal);
    shape(own, contact, points, &closest, tl_max(bonus, 0), pushes);
    own->count += contact->mass > 0 || contact->guarded;
}

/* Returns whether the key is new. */
static bool get_to_know(tl_mutual *own, uint64_t key)
{
    size_t place = (size_t)(key * 0x9E3779B97F4A7C15U >> 32) & (own->known_size - 1);
    while (own->known[place] != 0 && own->known[place] != key) {
        place = (place + 1) & (own->known_size - 1);
    }
    const bool is_new = own->known[place] == 0;
    own->known[place] = key;
    return is_new;
}

bool tl_mutual_search(tl_mutual *own)
{
    const tl_nearby *nearby = &own->nearby;
    const size_t before = own->count;
    own->searched = true;
    tl_nearby_search(&own->nearby, own->duration);
    if (nearby->found_count == 0) {
        return false;
    }
    const size_t most = before + nearby->found_count;
    own->contacts = tl_reserve(own->contacts, &own->capacity, most, sizeof *own->contacts);
    for (own->known_size = 16; own->known_size < 2 * most;) {
        own->known_size *= 2;
    }
    own->known = tl_resize(own->known, own->known_size, sizeof *own->known);
    memset(own->known, 0, own->known_size * sizeof *own->known);
    for (size_t n = 0; n < before; n++) {
        get_to_know(own, tl_pair_key(own->contacts[n].parts));
    }
    for (size_t n = 0; n < nearby->found_count; n++) {
        if (get_to_know(own, tl_pair_key(nearby->found[n].parts)) &&
            tl_pair_is_whole(&own->swatches, nearby->found[n].parts)) {
            add_contact(own, &nearby->found[n]);
        }
    }
    return own->count > before;
}

/* ---- Impulses ---- */

TL_INLINE void give(tl_record *velocities, const tl_mutual_contact *contact, tl_floats impulse)
{
    TL_UNROLL for (int i = 0; i < 4; i++)
    {
        tl_record *velocity = &velocities[contact->vertices[i]];
        if (contact->yields[i] != 0) {
            tl_quartet_store(velocity, tl_quartet_load(velocity) + contact->yields[i] * impulse);
        }
    }
}

void tl_mutual_warm(tl_mutual *own)
{
    for (size_t n = 0; n < own->count; n++) {
        const tl_mutual_contact *contact = &own->contacts[n];
        give(own->all->velocity, contact,
             contact->push * tl_quartet_load(&contact->normal) +
                 tl_quartet_load(&contact->friction));
    }
}

/* Returns whether it changed much. */
TL_INLINE bool solve_contact(tl_record *velocities, tl_mutual_contact *contact, float rate)
{
    const tl_floats normal = tl_quartet_load(&contact->normal);
    /* From the first vertex's velocity, so that a common one leaves no rounding behind. */
    const tl_floats common = tl_quartet_load(&velocities[contact->vertices[0]]);
    tl_floats velocity = {0};
    TL_UNROLL for (int i = 1; i < 4; i++)
    {
        velocity +=
            contact->weights[i] * (tl_quartet_load(&velocities[contact->vertices[i]]) - common);
    }
    const float speed = tl_quartet_dot(velocity, normal);
    const float wanted = contact->push + contact->mass * (contact->least_speed - speed);
    if (!(wanted > 0) && contact->push == 0) {
        return false;
    }
    const float push = wanted > 0 ? wanted : 0;
    const tl_floats before = tl_quartet_load(&contact->friction);
    tl_floats friction = before - contact->mass * (velocity - speed * normal);
    /* As speeds, whose squares fit a float whatever the masses. */
    const float yield = 1 / contact->mass;
    const float size = tl_quartet_length(friction * yield);
    const float most = contact->coefficient * push * yield;
    if (size > most) {
        friction *= most / size;
    }
    const tl_floats change = (push - contact->push) * normal + (friction - before);
    give(velocities, contact, change);
    contact->push = push;
    tl_quartet_store(&contact->friction, friction);
    const float small = rate * contact->thickness;
    return tl_quartet_dot(change * yield, change * yield) > small * small;
}

void tl_mutual_solve(tl_mutual *own)
{
    const float rate = settled / (float)own->substep;
    bool changed = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && changed; sweep++) {
        changed = false;
        for (size_t n = 0; n < own->count; n++) {
            changed |= solve_contact(own->all->velocity, &own->contacts[n], rate);
        }
    }
}
