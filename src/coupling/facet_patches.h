/* For the files that find patches. */
#ifndef TALUS_COUPLING_FACET_PATCHES_H
#define TALUS_COUPLING_FACET_PATCHES_H

#include "coupling/patch.h"

typedef struct tl_patch_search {
    const tl_surfaces *surfaces;
    const tl_patch_query *query;
    tl_patches *patches;
    const tl_surface *surface; /* the one being added */
    tl_vec3 center;            /* the query's, in the period where that lies */
} tl_patch_search;

void tl_patch_search_add(const tl_patch_search *search, tl_patch patch);

/* Adds a patch for each panel of the surface that is near. `shift` is as a visitor gets it. */
void tl_patch_search_add_facets(const tl_patch_search *search, tl_vec3 shift);

/* Last of all: adds a screen for each sheet that is near. */
void tl_patch_search_add_sheets(const tl_patch_search *search);

#endif
