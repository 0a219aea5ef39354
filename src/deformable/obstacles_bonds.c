/* Ends a zone's contacts, and books what they gave. */
#include "deformable/obstacles_parts.h"

/* Of the radius: a gap within which two sleep and wake together. */
static const double near_share = 0.25;

void tl_bond_join(tl_bond *sum, const tl_bond *more)
{
    sum->near |= more->near;
    sum->brushes |= more->brushes;
    sum->touching |= more->touching;
    sum->impulse = tl_screw_add_scaled(sum->impulse, more->impulse, 1);
    sum->pressed += more->pressed;
    sum->approach = tl_max(sum->approach, more->approach);
    if (more->hardest > sum->hardest) {
        sum->hardest = more->hardest;
        sum->position = more->position;
        sum->normal = more->normal;
    }
}

const tl_nudge *tl_obstacles_take_nudges(tl_obstacles *own, size_t *count)
{
    *count = own != NULL ? own->nudges.count : 0;
    if (own == NULL) {
        return NULL;
    }
    own->nudges.count = 0;
    return own->nudges.items;
}

/* Where an impulse is booked. */
typedef struct entry {
    tl_obstacle *obstacle;
    size_t deformable, vertex;
    tl_vec3 arm, normal;
} entry;

static entry entry_of(const tl_zone *zone, const tl_knot *knot)
{
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < knot->count; i++) {
        nearest = knot->weights[i] > knot->weights[nearest] ? i : nearest;
    }
    return (entry){knot->obstacle, zone->id, knot->vertices[nearest], knot->arm,
                   knot->brunt.normal};
}

/* `impulse` is what the site got. */
static void book(tl_obstacles *own, entry site, tl_vec3 impulse)
{
    const double pressed = tl_vec3_dot(impulse, site.normal);
    if (pressed == 0) {
        return;
    }
    tl_bond *bond = &site.obstacle->bond;
    const tl_vec3 position = tl_vec3_add(site.obstacle->partner->pose.position, site.arm);
    const tl_screw given = {impulse, tl_vec3_cross(site.arm, impulse)};
    bond->impulse = tl_screw_add_scaled(bond->impulse, given, -1);
    bond->pressed += pressed;
    if (pressed > bond->hardest) {
        bond->hardest = pressed;
        bond->position = position;
        bond->normal = site.normal;
    }
    if (own->all->model->output.contacts) {
        *TL_LIST_ADD(own->nudges) = (tl_nudge){site.deformable, site.obstacle->body, site.vertex,
                                               position,        site.normal,         impulse};
    }
}

static tl_vec3 column_at(const float columns[3][TL_GROUP], size_t slot)
{
    return (tl_vec3){columns[0][slot], columns[1][slot], columns[2][slot]};
}

void tl_zone_release(tl_obstacles *own, tl_zone *zone)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; all->partners.heeds_loads && n < zone->shelves.count; n++) {
        const tl_shelf *shelf = &zone->shelves.items[n];
        for (size_t slot = 0; slot < shelf->count; slot++) {
            const double inverse_mass = tl_vertex_inverse_mass(all, shelf->vertices[slot]);
            const entry site = {shelf->obstacle, zone->id, shelf->vertices[slot],
                                column_at(shelf->arm, slot), column_at(shelf->normal, slot)};
            book(own, site,
                 tl_vec3_scale(column_at(shelf->total, slot),
                               inverse_mass > 0 ? 1 / inverse_mass : 0));
        }
    }
    for (size_t n = 0; n < zone->knots.count; n++) {
        const tl_knot *knot = &zone->knots.items[n];
        book(own, entry_of(zone, knot), knot->brunt.total);
    }
    for (size_t n = 0; n < 2 * zone->pinches.count; n++) {
        const tl_pinch *pinch = &zone->pinches.items[n / 2];
        const tl_knot *knot = &zone->knots.items[pinch->knots[n % 2]];
        book(own, entry_of(zone, knot), tl_vec3_scale(pinch->brunt.total, n % 2 == 0 ? 1 : -1));
    }
    for (size_t n = 0; n < zone->sightings.count; n++) {
        const tl_sighting *sighting = &zone->sightings.items[n];
        tl_bond *bond = &sighting->obstacle->bond;
        bond->near = bond->brushes |=
            sighting->nearest < near_share * all->items[zone->id].def->radius;
        bond->approach = tl_max(bond->approach, sighting->approach);
    }
    tl_zone_remember(zone, all->round.substep);
    zone->sightings.count = zone->shelves.count = zone->knots.count = zone->pinches.count = 0;
}
