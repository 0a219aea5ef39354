/* For kernels: sheets among the walls. Each sheet near a vector of particles is a touch that has
 * all of its cover, and up to two more, which only stop the particles in a fold. */
#ifndef TALUS_LIQUID_SHEET_TOUCHES_H
#define TALUS_LIQUID_SHEET_TOUCHES_H

#include "liquid/touch.h"

typedef struct tl_sheet_lanes {
    tl_vectors velocity; /* m/s, of the sheet */
    tl_floats push;      /* m/s for each unit of slope; it is not part of the touch's kick */
    tl_ints meeting;     /* in the block's contacts */
    uint32_t plane;      /* of that meeting */
} tl_sheet_lanes;

_Static_assert(sizeof(tl_sheet_lanes) <= TL_CORNER_VECTORS * sizeof(tl_floats), "room for one");

/* A vector's meetings that are still to be taken. */
typedef struct tl_meeting_walk {
    const tl_sheet_contacts *contacts;
    uint32_t next[TL_LANES], end[TL_LANES];
} tl_meeting_walk;

TL_INLINE tl_meeting_walk tl_meeting_walk_begin(const tl_sheet_contacts *contacts, size_t first)
{
    tl_meeting_walk walk = {.contacts = contacts};
    for (size_t lane = 0, n = first - contacts->first; lane < TL_LANES && n < contacts->count;
         lane++, n++) {
        walk.next[lane] = contacts->starts[n];
        walk.end[lane] = contacts->starts[n + 1];
    }
    return walk;
}

/* Takes the meetings with the next sheet, and returns its id; TL_NO_INDEX after the last. Lanes
 * that do not meet it get -1. */
TL_INLINE uint32_t tl_meeting_walk_next(tl_meeting_walk *walk, tl_ints *meetings)
{
    const tl_sheet_meeting *all = walk->contacts->meetings;
    uint32_t sheet = TL_NO_INDEX;
    for (int lane = 0; lane < TL_LANES; lane++) {
        if (walk->next[lane] < walk->end[lane] && all[walk->next[lane]].sheet < sheet) {
            sheet = all[walk->next[lane]].sheet;
        }
    }
    for (int lane = 0; lane < TL_LANES; lane++) {
        const bool met = walk->next[lane] < walk->end[lane] && all[walk->next[lane]].sheet == sheet;
        (*meetings)[lane] = met ? (int32_t)walk->next[lane]++ : -1;
    }
    return sheet;
}

/* Fills in a touch from its `sheet`'s meetings and plane. */
TL_INLINE void tl_sheet_touch_load(tl_touch *touch, const tl_liquid_pass *pass,
                                   const tl_sheet_contacts *contacts)
{
    tl_sheet_lanes *own = touch->sheet;
    touch->planes.distance = tl_splat(pass->wall_search);
    for (unsigned bits = tl_mask_bits(own->meeting >= 0); bits != 0; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        const tl_sheet_meeting *meeting = &contacts->meetings[own->meeting[lane]];
        if (own->plane >= meeting->plane_count) {
            continue;
        }
        const tl_sheet_contact *contact = &contacts->items[meeting->first + own->plane];
        float velocity[3];
        tl_vec3_store(velocity,
                      tl_sheet_mix(pass->liquid->surfaces->sheets->velocity, &contact->place));
        touch->near[lane] = -1;
        touch->planes.distance[lane] = contact->distance;
        touch->cover[lane] = own->plane == 0 ? meeting->cover : 0;
        TL_EACH_AXIS (axis, 3) {
            touch->planes.normal.at[axis][lane] = contact->normal[axis];
            touch->slope.at[axis][lane] = own->plane == 0 ? meeting->slope[axis] : 0;
            own->velocity.at[axis][lane] = velocity[axis];
        }
    }
}

TL_INLINE tl_sheet_blow tl_sheet_touch_blow(const tl_touch *touch, int lane, size_t first)
{
    const tl_floats *kick = touch->kick.at;
    return (tl_sheet_blow){(uint32_t)first + (uint32_t)lane,
                           (uint32_t)touch->sheet->meeting[lane],
                           touch->sheet->plane,
                           touch->sheet->push[lane],
                           touch->tied[lane] + touch->stuck[lane],
                           {kick[0][lane], kick[1][lane], kick[2][lane]}};
}

/* Of a vector's last touches, which are the sheets'. Particle by particle, so that the width of the
 * vectors does not change the order. */
static __attribute__((noinline, unused)) void
tl_sheet_touches_give(const tl_liquid *liquid, tl_sheet_contacts *contacts, const tl_touch *touches,
                      size_t count, size_t first, float tying)
{
    for (int lane = 0; lane < TL_LANES; lane++) {
        for (const tl_touch *touch = touches; touch < touches + count; touch++) {
            if (touch->near[lane]) {
                const tl_sheet_blow blow = tl_sheet_touch_blow(touch, lane, first);
                tl_sheet_contacts_bear(liquid, contacts, &blow, tying);
            }
        }
    }
}

#endif
