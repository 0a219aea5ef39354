/* A lane is a panel. */
#include "deformable/air.h"
#include "deformable/vertex_lanes.h"

typedef struct panel_lanes {
    size_t slot;
    tl_vectors spans[2];
    tl_vectors wind; /* m/s; of the air against it */
    tl_floats weight;
} panel_lanes;

TL_INLINE panel_lanes fetch_panels(const tl_panels *panels, size_t slot, int corners)
{
    panel_lanes lanes = {.slot = slot};
    tl_records shifts[3];
    tl_floats felt = tl_splat(0);
    TL_EACH_AXIS (k, corners) {
        const uint32_t *vertices = panels->schedule.corners[k] + slot;
        const tl_records air = tl_vertices_fetch(panels->records->air, vertices);
        const tl_records velocity = tl_vertices_fetch(panels->all->velocity, vertices);
        shifts[k] = tl_vertices_fetch(panels->all->shift, vertices);
        felt += air.value[3];
        TL_EACH_AXIS (axis, 3) {
            lanes.wind.at[axis] +=
                (air.value[axis] - velocity.value[axis]) * (1.0F / (float)corners);
        }
        if (k > 0) {
            lanes.spans[k - 1] =
                tl_vertices_span(panels->spans[k - 1], slot, &shifts[0], &shifts[k]);
        }
    }
    lanes.weight = tl_load(panels->weight + slot) * felt * (1.0F / (float)corners);
    return lanes;
}

/* Shares out `amount` times `force`, of which `slope` bounds the change for each m/s. */
TL_INLINE void push_corners(const tl_panels *panels, size_t slot, tl_floats amount, tl_floats slope,
                            const tl_vectors *force, int corners)
{
    const tl_floats most =
        tl_load(panels->mass + slot) * (TL_STEEPEST_AIR / (float)panels->all->round.substep);
    const tl_floats share = most / tl_greater(amount * slope, most);
    TL_EACH_AXIS (k, corners) {
        tl_vertices_add(panels->all->force, panels->schedule.corners[k] + slot,
                        amount * share * tl_load(panels->shares[k] + slot), force);
    }
}

void TL_VARIANT(tl_air_on_edges)(const void *context, size_t first, size_t end)
{
    const tl_panels *panels = context;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        const panel_lanes lanes = fetch_panels(panels, slot, 2);
        const tl_floats length = tl_vectors_length(&lanes.spans[0]);
        const tl_floats along = tl_dot(&lanes.wind, &lanes.spans[0], 3) / length / length;
        tl_vectors across;
        TL_EACH_AXIS (axis, 3) {
            across.at[axis] = lanes.wind.at[axis] - along * lanes.spans[0].at[axis];
        }
        push_corners(panels, slot,
                     lanes.weight * panels->drag * length * tl_vectors_length(&across), tl_splat(2),
                     &across, 2);
    }
}

typedef struct plate {
    tl_vectors normal;           /* of unit length */
    tl_floats size;              /* twice its area, or in 2D its length */
    tl_floats crossing, sliding; /* m/s of the wind */
} plate;

/* 1/s at which the wind takes a point of the plate towards each corner, in its coordinates. */
TL_INLINE void find_streams(const panel_lanes *lanes, const plate *own, tl_floats streams[3],
                            int corners)
{
    if (corners == 3) {
        const tl_vectors aside = tl_cross(&own->normal, &lanes->wind, 3);
        streams[1] = tl_dot(&aside, &lanes->spans[1], 3) / own->size;
        streams[2] = -tl_dot(&aside, &lanes->spans[0], 3) / own->size;
    } else {
        streams[1] = tl_dot(&lanes->wind, &lanes->spans[0], 2) / own->size / own->size;
        streams[2] = tl_splat(0);
    }
    streams[0] = -(streams[1] + streams[2]);
}

/* The air beside a sheet comes to follow it, and is carried downwind (by Roe's N scheme). Returns
 * the m/s by which the plate's own crossing is ahead of that air's. */
TL_INLINE tl_floats follow(const tl_panels *panels, const panel_lanes *lanes, const plate *own,
                           int corners)
{
    const float h = (float)panels->all->round.substep;
    const tl_floats crossing = own->crossing + tl_load(panels->tilt + lanes->slot) * own->sliding;
    tl_floats streams[3];
    find_streams(lanes, own, streams, corners);
    tl_records slips[3];
    tl_vectors upwind = {0};
    tl_floats inflow = tl_splat(0x1p-60F);
    tl_floats lag = tl_splat(0);
    TL_EACH_AXIS (k, corners) {
        slips[k] =
            tl_vertices_fetch(panels->records->slip, panels->schedule.corners[k] + lanes->slot);
        const tl_vectors slip = {{slips[k].value[0], slips[k].value[1], slips[k].value[2]}};
        const tl_floats coming = tl_positive(-streams[k]);
        lag += slips[k].value[3] * (crossing - tl_dot(&slip, &own->normal, 3));
        inflow += coming;
        TL_EACH_AXIS (axis, 3) {
            upwind.at[axis] += coming * slip.at[axis];
        }
    }
    const tl_floats area = tl_load(panels->area + lanes->slot);
    const tl_floats relaxing = tl_lesser(own->sliding * (h / panels->memory), tl_splat(0.5F));
    const tl_floats inverse = 1.0F / inflow;
    TL_EACH_AXIS (k, corners) {
        const tl_floats taken = tl_select(slips[k].value[3] > 0.0F, relaxing, tl_splat(1));
        const tl_floats carried =
            tl_select(lanes->weight > 0.0F, tl_limit(streams[k] * ((float)corners * h), 0, 0.5F),
                      tl_splat(0));
        tl_vectors change;
        TL_EACH_AXIS (axis, 3) {
            const tl_floats slip = slips[k].value[axis];
            change.at[axis] = taken * (crossing * own->normal.at[axis] - slip) +
                              carried * (upwind.at[axis] * inverse - slip);
        }
        tl_vertices_add(panels->records->change, panels->schedule.corners[k] + lanes->slot, area,
                        &change);
    }
    return lag * (1.0F / (float)corners);
}

TL_INLINE void press_plates(const tl_panels *panels, size_t slot, int corners)
{
    const panel_lanes lanes = fetch_panels(panels, slot, corners);
    const tl_vectors *span = &lanes.spans[0];
    plate own = {corners == 3 ? tl_cross(span, &lanes.spans[1], 3)
                              : (tl_vectors){{span->at[1], -span->at[0], tl_splat(0)}},
                 .size = tl_splat(0)};
    own.size = tl_vectors_length(&own.normal);
    const tl_floats inverse = 1.0F / own.size;
    TL_EACH_AXIS (axis, 3) {
        own.normal.at[axis] *= inverse;
    }
    const tl_floats speed = tl_vectors_length(&lanes.wind);
    const tl_floats crossing = own.crossing = tl_dot(&lanes.wind, &own.normal, 3);
    own.sliding = tl_root(tl_positive(speed * speed - crossing * crossing));
    const tl_floats rubbing = own.sliding * (TL_SKIN_FRICTION * panels->drag);
    const tl_floats reaction = own.sliding * (TL_LIFT_SLOPE * panels->flutter);
    const tl_floats along_wind = panels->drag * tl_greater(crossing, -crossing) + rubbing -
                                 panels->lift * crossing * crossing / speed;
    tl_floats along_normal = (panels->lift * speed - rubbing) * crossing;
    if (panels->flutter > 0) {
        along_normal += reaction * follow(panels, &lanes, &own, corners);
    }
    tl_vectors force;
    TL_EACH_AXIS (axis, 3) {
        force.at[axis] = along_wind * lanes.wind.at[axis] + along_normal * own.normal.at[axis];
    }
    const float bluntness = 2 * (panels->drag + (panels->lift > 0 ? panels->lift : -panels->lift));
    push_corners(panels, slot, lanes.weight * own.size * (corners == 3 ? 0.5F : 1),
                 bluntness * speed + reaction, &force, corners);
}

void TL_VARIANT(tl_air_on_plates)(const void *context, size_t first, size_t end)
{
    const tl_panels *panels = context;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        if (panels->corners == 3) {
            press_plates(panels, slot, 3);
        } else {
            press_plates(panels, slot, 2);
        }
    }
}
