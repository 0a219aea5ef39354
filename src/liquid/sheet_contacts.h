/* Where a block's particles meet sheets (coupling/sheets.h), found once for each measure. Lengths
 * are in kernel radii. */
#ifndef TALUS_LIQUID_SHEET_CONTACTS_H
#define TALUS_LIQUID_SHEET_CONTACTS_H

#include "coupling/patch.h"
#include "coupling/sheets.h"

enum {
    TL_SHEET_PLANES = 3 /* of one sheet, that may stop a particle */
};

typedef struct tl_sheet_contact {
    tl_sheet_place place;
    float distance; /* from the sheet's surface */
    float normal[3];
    float steepness; /* minus the gradient of its cover, along the normal; negative in a crease */
} tl_sheet_contact;

/* Of one particle and one sheet. */
typedef struct tl_sheet_meeting {
    uint32_t sheet;
    uint32_t first, count; /* its contacts */
    uint32_t plane_count;  /* the first of them, the nearest first */
    float cover, slope[3]; /* of them all, as in tl_walls */
} tl_sheet_meeting;

/* A zeroed one is empty. */
typedef struct tl_sheet_contacts {
    size_t first, count; /* the block's particles */
    uint32_t *starts;    /* [count + 1] into the meetings, unless there are none */
    size_t start_capacity;
    tl_sheet_meeting *meetings; /* by particle, then sheet */
    size_t meeting_count, meeting_capacity;
    tl_sheet_contact *items;
    size_t item_count, item_capacity;
    size_t most_touches; /* that any vector of its particles has */

    tl_sheet_load *loads; /* that the block has given in this substep */
    size_t load_count, load_capacity;
} tl_sheet_contacts;

struct tl_liquid;
struct tl_liquid_pass;

/* What the walls' code asks of each sheet, by id. */
tl_patch *tl_sheet_patches(const struct tl_liquid *liquid);

/* For a block that the worker has just prepared. */
void tl_sheet_contacts_find(const struct tl_liquid_pass *pass, size_t block, int worker);
void tl_sheet_contacts_free(tl_sheet_contacts *contacts);

/* A place of a sheet has given a particle `kick` m/s, and has this share of its mass tied to it. */
void tl_sheet_contacts_give(const struct tl_liquid *liquid, tl_sheet_contacts *contacts,
                            tl_sheet_load load, tl_vec3 kick, float tied);

/* What one plane of a meeting has done to its particle in a pass. */
typedef struct tl_sheet_blow {
    uint32_t particle, meeting, plane;
    float push;    /* m/s for each unit of steepness, from all of the meeting's contacts */
    float tied;    /* the share of its mass, by the kick */
    float kick[3]; /* m/s, from the plane's own contact */
} tl_sheet_blow;

/* `tying` is the share of a mass that a unit of steepness ties. */
void tl_sheet_contacts_bear(const struct tl_liquid *liquid, tl_sheet_contacts *contacts,
                            const tl_sheet_blow *blow, float tying);

/* ---- sheet_ties.c. A substep: the liquid takes it, share, the sheets move, follow, guard. ---- */

/* Sees that no particle follows several places with more than its whole mass, and that no tie adds
 * energy. */
void tl_liquid_share_ties(struct tl_liquid *liquid);

/* Gives the tied particles their share of the vertices' changes of velocity. */
void tl_liquid_follow_sheets(struct tl_liquid *liquid, const tl_vec3 *changes);

/* Puts back the particles that have passed through a sheet in its last move, which must span the
 * last substep or, before the first, the round's lead. */
void tl_liquid_guard_sheets(struct tl_liquid *liquid);

#endif
