/* What waking and falling asleep share. */
#ifndef TALUS_WORLD_SLUMBER_PARTS_H
#define TALUS_WORLD_SLUMBER_PARTS_H

#include "world/parts.h"

void tl_slumber_free_parcels(tl_ward *ward);

/* An event for each fluid of a parcel, at the middle of its bounds. */
void tl_slumber_report(tl_world *world, const tl_parcel *parcel, tl_event_kind kind);

#endif
