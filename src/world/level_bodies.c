/* The level probe among bodies that move. One that drifts across the vertical neither hides the
 * liquid above it nor, if it floats, stands in for the surface. */
#include "particles/shares.h"
#include "world/parts.h"

enum {
    MOST_IN_THE_WAY = 16
};

typedef struct sounding {
    double bed, level; /* m up from the origin */
    /* The moving bodies that are the bed, and that the liquid ends under; or NULL. */
    const tl_owner *below, *above;
    double within; /* a height in the second */
} sounding;

static const tl_owner *mover_near(const tl_probes *probes, const tl_probe *probe, tl_vec3 point,
                                  double height, double reach)
{
    tl_vec3_set(&point, probes->model->dimensions - 1, height);
    const tl_surface *surface = tl_surfaces_clearance(probes->surfaces, point, reach).surface;
    const tl_owner *owner = surface != NULL ? &probes->surfaces->owners[surface->slot] : NULL;
    return owner != NULL && owner->moves && owner != probe->ground ? owner : NULL;
}

static sounding sound(const tl_probes *probes, const tl_probe *probe, const tl_particles *particles,
                      tl_vec3 point)
{
    const double spacing = probes->model->particles.spacing;
    tl_probe moved = *probe;
    moved.position = point;
    moved.bed = tl_level_bed(probes, point);
    sounding found = {.bed = moved.bed, .level = tl_level_read(probes, &moved, particles)};
    found.below = mover_near(probes, probe, point, found.bed, spacing / 100);
    /* Liquid may end up to a spacing short of a body that it lies under. */
    for (int look = 1; look <= 4 && found.above == NULL; look++) {
        found.within = found.level + (look - 0.5) * spacing / 4;
        found.above = mover_near(probes, probe, point, found.within, spacing / 8);
        found.above = found.above == found.below ? NULL : found.above;
    }
    found.within += spacing / 8;
    return found;
}

/* The mean level of the open liquid on each side of a body, or `otherwise`. */
static double level_beside(const tl_probes *probes, const tl_probe *probe,
                           const tl_particles *particles, const tl_owner *body, double otherwise)
{
    const int up = probes->model->dimensions - 1;
    tl_bounds box = tl_bounds_of(NULL, 0);
    for (size_t i = body->first; i < body->first + body->count; i++) {
        box = tl_bounds_join(box, tl_region_bounds(&probes->surfaces->items[i].shape, up + 1));
    }
    const double bottom = tl_vec3_at(box.min, up);
    box = tl_bounds_widen(box, probes->model->particles.spacing);
    double sum = 0;
    double weights = 0;
    for (int side = 0; side < 2 * up && bottom > -HUGE_VAL; side++) {
        tl_vec3 point = probe->position;
        tl_vec3_set(&point, side / 2, tl_vec3_at(side % 2 != 0 ? box.max : box.min, side / 2));
        const double distance = tl_vec3_length(tl_vec3_sub(point, probe->position));
        tl_vec3_set(&point, up, bottom);
        const sounding found = sound(probes, probe, particles, point);
        if (found.level > found.bed && found.above == NULL && distance > 0) {
            sum += found.level / distance;
            weights += 1 / distance;
        }
    }
    return weights > 0 ? sum / weights : otherwise;
}

double tl_level_among_bodies(const tl_probes *probes, const tl_probe *probe,
                             const tl_particles *particles)
{
    const double spacing = probes->model->particles.spacing;
    tl_vec3 point = probe->position;
    sounding found = sound(probes, probe, particles, point);
    double joined = found.level;
    for (int i = 0; i < MOST_IN_THE_WAY && found.above != NULL; i++) {
        tl_vec3_set(&point, probes->model->dimensions - 1, found.within);
        const sounding higher = sound(probes, probe, particles, point);
        if (!(higher.level > found.level)) {
            return level_beside(probes, probe, particles, found.above, joined);
        }
        joined = higher.level > higher.bed ? higher.level : joined;
        found = higher;
    }
    /* Less than a spacing of liquid on a body may be a puddle that it has carried up. */
    return found.below != NULL && tl_particles_total(particles) > 0 &&
                   found.level < found.bed + spacing
               ? level_beside(probes, probe, particles, found.below, joined)
               : found.level;
}
