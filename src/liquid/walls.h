/* For kernels: the walls near a vector of particles. A wall adds to density as the liquid that it
 * displaces would, and pushes back with that density's gradient. */
#ifndef TALUS_LIQUID_WALLS_H
#define TALUS_LIQUID_WALLS_H

#include "base/memory.h"
#include "liquid/crevices.h"
#include "liquid/sheet_touches.h"

/* What a wall adds by itself, less what an earlier one that faces the same way has added for it:
 * a tank's floor on the ground adds nothing. Whichever wall is nearest, this is continuous, as it
 * must be for the push to keep energy. */
TL_INLINE tl_touch tl_walls_news(const tl_walls *walls, const tl_liquid_pass *pass, tl_touch *touch,
                                 int dimensions)
{
    tl_touch news = *touch;
    tl_floats own_share = tl_splat(1);
    tl_floats taken = tl_splat(0);
    tl_ints hider = (tl_ints){0} - 1;
    for (int n = 0; n < (int)walls->touch_count; n++) {
        const tl_touch *old = &walls->touches[n];
        const tl_floats parallel = tl_touches_overlap(pass, old, touch, dimensions).value;
        const tl_ints weaker = old->cover < touch->cover;
        const tl_floats left =
            touch->cover - parallel * tl_select(weaker, old->cover, touch->cover);
        const tl_ints hides_more = old->near & (left < news.cover);
        news.cover = tl_select(hides_more, left, news.cover);
        TL_EACH_AXIS (axis, dimensions) {
            const tl_floats own = touch->slope.at[axis];
            const tl_floats slope = own - parallel * tl_select(weaker, old->slope.at[axis], own);
            news.slope.at[axis] = tl_select(hides_more, slope, news.slope.at[axis]);
        }
        taken = tl_select(hides_more, tl_select(weaker, parallel, tl_splat(0)), taken);
        own_share = tl_select(hides_more, 1.0F - parallel + taken, own_share);
        hider = (hides_more & n) | (~hides_more & hider);
    }
    const tl_floats open = 1.0F - walls->cover;
    for (int n = 0; n < (int)walls->touch_count; n++) {
        tl_touch *old = &walls->touches[n];
        const tl_floats lost = tl_select(hider == n, open * taken, tl_splat(0));
        old->share = tl_select(touch->near, (1.0F - news.cover) * old->share - lost, old->share);
    }
    touch->share = open * own_share;
    return news;
}

TL_INLINE void tl_walls_note_nearest(tl_walls *walls, const tl_touch *touch, int dimensions)
{
    const tl_patch *patch = touch->patch;
    const tl_planes *planes = &touch->planes;
    const tl_ints nearer = touch->near & (planes->distance < walls->nearest.distance);
    TL_EACH_AXIS (axis, dimensions) {
        walls->nearest.normal.at[axis] =
            tl_select(nearer, planes->normal.at[axis], walls->nearest.normal.at[axis]);
    }
    walls->nearest.distance = tl_select(nearer, planes->distance, walls->nearest.distance);
    walls->friction = tl_select(nearer, tl_splat(patch->friction), walls->friction);
    walls->near |= touch->near;
}

/* Finds what a touch would add if it were alone, and notes where it is the nearest. */
TL_INLINE void tl_walls_note(tl_walls *walls, const tl_liquid_pass *pass, tl_touch *touch,
                             int dimensions)
{
    const tl_patch *patch = touch->patch;
    const tl_planes *planes = &touch->planes;
    /* Further in, a weak body crowds a particle no more. */
    const bool weak = patch->yields && patch->span < TL_WEAK_SPAN * pass->spacing &&
                      patch->heft < TL_WEAK_HEFT * pass->layer_mass;
    const float core = weak            ? pass->spacing / 2
                       : patch->yields ? TL_WALL_CORE * pass->spacing
                                       : -HUGE_VALF;
    const tl_floats distance = tl_greater(planes->distance, tl_splat(core));
    const tl_floats t =
        tl_limit(1.0F - (distance + tl_wall_skin(pass, patch)) * (1 / pass->wall_reach), 0, 1);
    const tl_floats cubed = t * t * t * (pass->wall_cover * patch->fullness);
    const tl_floats rising = tl_select(planes->distance < core, tl_splat(0), cubed);
    touch->cover = cubed * t;
    TL_EACH_AXIS (axis, dimensions) {
        touch->slope.at[axis] = rising * (4 / pass->wall_reach) * planes->normal.at[axis];
    }
    tl_walls_note_nearest(walls, touch, dimensions);
}

/* Two walls at right angles hide a + b - a b of the kernel. */
TL_INLINE void tl_walls_add(tl_walls *walls, const tl_liquid_pass *pass, tl_touch *touch,
                            int dimensions)
{
    const tl_touch news = tl_walls_news(walls, pass, touch, dimensions);
    const tl_floats open = 1.0F - walls->cover;
    walls->cover = tl_select(touch->near, walls->cover + open * news.cover, walls->cover);
    TL_EACH_AXIS (axis, dimensions) {
        const tl_floats before = walls->slope.at[axis];
        const tl_floats after = (1.0F - news.cover) * before + open * news.slope.at[axis];
        walls->slope.at[axis] = tl_select(touch->near, after, before);
    }
}

TL_INLINE void tl_walls_add_panels(tl_walls *walls, const tl_liquid_pass *pass,
                                   const struct tl_liquid_worker *worker, const tl_vectors *points,
                                   size_t first, int dimensions)
{
    const tl_patches *patches = &worker->patches;
    const tl_floats plain_cover = walls->cover;
    const int plain = (int)walls->touch_count;
    tl_corner *corners = worker->corners;
    tl_ints shared = {0};
    for (size_t i = patches->count - patches->faceted; i < patches->count; i++) {
        const tl_patch *patch = &patches->items[i];
        tl_planes planes = tl_facet_planes(patches, patch, points, pass->wall_search,
                                           &corners[walls->touch_count].bend, dimensions);
        tl_ints near = planes.distance < pass->wall_search;
        if (patch->filter != NULL && tl_any(near)) {
            near &= tl_liquid_meets(pass, patch, first);
            planes.distance = tl_select(near, planes.distance, tl_splat(pass->wall_search));
        }
        if (!tl_any(near)) {
            continue;
        }
        tl_touch *touch = &walls->touches[walls->touch_count++];
        tl_touch_begin(touch, patch, &planes, near);
        shared |= near & walls->near;
        tl_walls_note(walls, pass, touch, dimensions);
        walls->cover = tl_select(near, touch->cover, walls->cover);
        TL_EACH_AXIS (axis, dimensions) {
            touch->slope.at[axis] *= corners[walls->touch_count - 1].bend.gain;
            walls->slope.at[axis] = tl_select(near, touch->slope.at[axis], walls->slope.at[axis]);
        }
    }
    if (tl_any(shared)) {
        const tl_corners all = {pass, walls->touches, corners, plain, (int)walls->touch_count};
        tl_corners_blend(&all, walls, shared, plain_cover, dimensions);
    }
}

/* For structs of vectors. On so few bytes memcpy, or its string instruction, takes far longer. */
TL_INLINE void tl_copy_vectors(void *to, const void *from, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(tl_floats)) {
        tl_floats lanes;
        memcpy(&lanes, (const char *)from + done, sizeof lanes);
        lanes = tl_pin(lanes);
        memcpy((char *)to + done, &lanes, sizeof lanes);
    }
}

/* Out of line, so that plain walls do not pay for it. Later passes recall what the first found. */
static __attribute__((noinline, unused)) void
tl_walls_with_panels(tl_walls *walls, const tl_liquid_pass *pass,
                     const struct tl_liquid_worker *worker, tl_vectors points, size_t first)
{
    tl_patch_memo *memo = worker->memo;
    size_t *end = &memo->ends[(first - memo->first) / TL_LANES];
    if (*end > 0) {
        const char *kept = memo->bytes + *end - sizeof *walls;
        tl_copy_vectors(walls, kept, sizeof *walls);
        walls->patches = &worker->patches;
        walls->touches = worker->touches;
        const size_t size = walls->touch_count * sizeof(tl_touch);
        tl_copy_vectors(walls->touches, kept - size, size);
        return;
    }
    if (pass->liquid->particles->dimensions == 3) {
        tl_walls_add_panels(walls, pass, worker, &points, first, 3);
    } else {
        tl_walls_add_panels(walls, pass, worker, &points, first, 2);
    }
    const size_t size = walls->touch_count * sizeof(tl_touch);
    *end = memo->size + size + sizeof *walls;
    memo->bytes = tl_reserve(memo->bytes, &memo->capacity, *end, 1);
    tl_copy_vectors(memo->bytes + memo->size, walls->touches, size);
    tl_copy_vectors(memo->bytes + memo->size + size, walls, sizeof *walls);
    memo->size = *end;
}

/* Out of line, as above. The corners have done with their room. */
static __attribute__((noinline, unused)) tl_walls
tl_walls_with_sheets(tl_walls walls, const tl_liquid_pass *pass,
                     const struct tl_liquid_worker *worker, size_t first)
{
    tl_meeting_walk walk = tl_meeting_walk_begin(worker->sheets, first);
    tl_sheet_lanes *lanes = worker->corners;
    tl_ints meetings = {0};
    for (uint32_t id; (id = tl_meeting_walk_next(&walk, &meetings)) != TL_NO_INDEX;) {
        for (uint32_t plane = 0; plane < TL_SHEET_PLANES; plane++) {
            tl_touch *touch = &walls.touches[walls.touch_count];
            *lanes = (tl_sheet_lanes){.meeting = meetings, .plane = plane};
            *touch = (tl_touch){.patch = &pass->liquid->sheet_patches[id], .sheet = lanes};
            tl_sheet_touch_load(touch, pass, worker->sheets);
            if (!tl_any(touch->near)) {
                break;
            }
            if (plane == 0) {
                tl_walls_note_nearest(&walls, touch, 3);
                tl_walls_add(&walls, pass, touch, 3);
            }
            walls.touch_count++;
            lanes++;
        }
    }
    return walls;
}

TL_INLINE void tl_walls_add_plain(tl_walls *walls, const tl_liquid_pass *pass,
                                  const tl_patch *patch, const tl_vectors *points, size_t first,
                                  int dimensions)
{
    const tl_planes planes = tl_patch_planes(patch, points, dimensions);
    tl_ints near = planes.distance < pass->wall_search;
    if (patch->filter != NULL && tl_any(near)) {
        near &= tl_liquid_meets(pass, patch, first);
    }
    if (tl_any(near)) {
        tl_touch *touch = &walls->touches[walls->touch_count];
        tl_touch_begin(touch, patch, &planes, near);
        tl_walls_note(walls, pass, touch, dimensions);
        tl_walls_add(walls, pass, touch, dimensions);
        walls->touch_count++;
    }
}

/* A bit for each of a vector of plain patches, from `first` on, whose ball may reach the points. */
TL_INLINE unsigned tl_walls_sift(const struct tl_liquid_worker *worker, const tl_vectors *points,
                                 size_t first, int dimensions)
{
    const size_t left = worker->patches.count - worker->patches.faceted - first;
    if (left <= TL_FEW_PATCHES) {
        return (1U << left) - 1;
    }
    tl_vectors apart = {0};
    TL_EACH_AXIS (axis, dimensions) {
        const tl_floats middles = tl_load(worker->balls[axis] + first);
        apart.at[axis] = tl_positive(tl_greater(tl_least_by_halves(points->at[axis]) - middles,
                                                tl_least_by_halves(-points->at[axis]) + middles));
    }
    const tl_floats reach = tl_load(worker->balls[3] + first);
    return tl_mask_bits(tl_first_lanes(left) &
                        (tl_dot(&apart, &apart, dimensions) < reach * reach));
}

/* For the vector of particles from `first` on. */
TL_INLINE tl_walls tl_walls_at(const tl_liquid_pass *pass, const struct tl_liquid_worker *worker,
                               const tl_vectors *points, size_t first, int dimensions)
{
    const tl_patches *patches = &worker->patches;
    tl_walls walls;
    tl_walls_begin(&walls, pass, worker);
    for (size_t i = 0; i < patches->count - patches->faceted; i += TL_LANES) {
        for (unsigned bits = tl_walls_sift(worker, points, i, dimensions); bits != 0;
             bits &= bits - 1) {
            const tl_patch *patch = &patches->items[i + (size_t)__builtin_ctz(bits)];
            if (tl_patch_may_reach(patch, points, pass->wall_search, dimensions)) {
                tl_walls_add_plain(&walls, pass, patch, points, first, dimensions);
            }
        }
    }
    const size_t plain = walls.touch_count;
    bool panels = false;
    for (size_t i = patches->count - patches->faceted; i < patches->count; i++) {
        panels |= tl_any(tl_facets_near(&patches->items[i], points, pass->wall_search, dimensions));
    }
    if (panels) {
        tl_walls_with_panels(&walls, pass, worker, *points, first);
    }
    if (worker->sheets != NULL) {
        walls = tl_walls_with_sheets(walls, pass, worker, first);
    }
    if (tl_walls_may_turn(&walls, plain)) {
        walls = tl_walls_with_crevices(walls, pass, plain, *points, dimensions);
    }
    return walls;
}

#endif
