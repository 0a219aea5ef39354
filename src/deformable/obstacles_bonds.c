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

/* `impulse` is what the site got. */
static void book(tl_obstacle *obstacle, tl_vec3 arm, tl_vec3 normal, tl_vec3 impulse)
{
    const double pressed = tl_vec3_dot(impulse, normal);
    if (pressed == 0) {
        return;
    }
    tl_bond *bond = &obstacle->bond;
    const tl_screw given = {impulse, tl_vec3_cross(arm, impulse)};
    bond->impulse = tl_screw_add_scaled(bond->impulse, given, -1);
    bond->pressed += pressed;
    if (pressed > bond->hardest) {
        bond->hardest = pressed;
        bond->position = tl_vec3_add(obstacle->partner->pose.position, arm);
        bond->normal = normal;
    }
}

static tl_vec3 column_at(const float columns[3][TL_GROUP], size_t slot)
{
    return (tl_vec3){columns[0][slot], columns[1][slot], columns[2][slot]};
}

void tl_zone_release(const tl_obstacles *own, tl_zone *zone)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; all->partners.heeds_loads && n < zone->shelves.count; n++) {
        const tl_shelf *shelf = &zone->shelves.items[n];
        for (size_t slot = 0; slot < shelf->count; slot++) {
            const double inverse_mass = tl_vertex_inverse_mass(all, shelf->vertices[slot]);
            book(shelf->obstacle, column_at(shelf->arm, slot), column_at(shelf->normal, slot),
                 tl_vec3_scale(column_at(shelf->total, slot),
                               inverse_mass > 0 ? 1 / inverse_mass : 0));
        }
    }
    for (size_t n = 0; n < zone->knots.count; n++) {
        const tl_knot *knot = &zone->knots.items[n];
        book(knot->obstacle, knot->arm, knot->brunt.normal, knot->brunt.total);
    }
    for (size_t n = 0; n < 2 * zone->pinches.count; n++) {
        const tl_pinch *pinch = &zone->pinches.items[n / 2];
        const tl_knot *knot = &zone->knots.items[pinch->knots[n % 2]];
        book(knot->obstacle, knot->arm, knot->brunt.normal,
             tl_vec3_scale(pinch->brunt.total, n % 2 == 0 ? 1 : -1));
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
