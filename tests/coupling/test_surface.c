#include "base/memory.h"
#include "coupling/surface.h"
#include "geometry/shapes.h"
#include "support/suite.h"

TEST(clearance_is_the_distance_to_the_nearest_solid_within_reach)
{
    dice die = {1, 0};
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        tl_surfaces surfaces = {.dimensions = dimensions};
        for (size_t owner = 0; owner < 30; owner++) {
            const tl_shape_type type = (tl_shape_type)(owner % PLAIN_SHAPE_COUNT);
            tl_shape shape = roll_shape(&die, type, dimensions);
            shape.pose.position = tl_vec3_scale(shape.pose.position, 5);
            if (type != TL_SHAPE_PLANE || owner < PLAIN_SHAPE_COUNT) {
                tl_surfaces_add(&surfaces, shape, owner, -1);
            }
        }
        tl_surfaces_index(&surfaces);
        int wrong = 0;
        for (int trial = 0; trial < 1000; trial++) {
            const tl_vec3 point = roll_point(&die, dimensions, 6);
            const double reach = trial % 3;
            double least = reach;
            for (size_t i = 0; i < surfaces.count; i++) {
                least =
                    fmin(least, tl_region_distance(&surfaces.items[i].shape, dimensions, point));
            }
            const tl_clearance found = tl_surfaces_clearance(&surfaces, point, reach);
            wrong += found.distance != least || (found.surface == NULL) != (least == reach);
        }
        ck_assert_int_eq(wrong, 0);
        tl_surfaces_free(&surfaces);
    }
}

TEST(a_container_is_solid_in_its_walls_and_they_keep_its_owner_and_friction)
{
    tl_surfaces surfaces = {.dimensions = 3};
    tl_surfaces_add(&surfaces, container_shape((tl_vec3){0, 0, 0}, (tl_vec3){4, 4, 2}, 0.5, false),
                    7, 0.25);
    tl_surfaces_index(&surfaces);
    const tl_clearance open = tl_surfaces_clearance(&surfaces, (tl_vec3){2, 2, 1.75}, 9);
    ck_assert_double_eq_tol(open.distance, 1.75, 1e-12);
    ck_assert(open.surface->owner == 7 && open.surface->friction == 0.25);
    ck_assert_double_eq_tol(tl_surfaces_clearance(&surfaces, (tl_vec3){4.1, 2, 1}, 9).distance,
                            -0.1, 1e-12);
    tl_surfaces_free(&surfaces);
}

TEST(a_solid_is_met_across_periodic_sides_and_corners)
{
    tl_surfaces surfaces = {.dimensions = 3, .period = {4, 5, 0}};
    tl_surfaces_add(&surfaces, round_shape(TL_SHAPE_SPHERE, (tl_vec3){0.1, 0.2, 0}, 0.25, 0), 0,
                    -1);
    tl_surfaces_index(&surfaces);
    const tl_clearance corner = tl_surfaces_clearance(&surfaces, (tl_vec3){3.8, 4.8, 0}, 1);
    ck_assert_double_eq_tol(corner.distance, 0.25, 1e-12);
    ck_assert(corner.shift.x == -4 && corner.shift.y == -5 && corner.shift.z == 0);
    ck_assert_ptr_null(tl_surfaces_clearance(&surfaces, (tl_vec3){0.1, 0.2, 4}, 1).surface);
    tl_surfaces_free(&surfaces);
}

static void count_visit(void *context, const tl_surface *surface, tl_vec3 shift)
{
    (void)shift;
    ((int *)context)[surface->owner]++;
}

TEST(a_floor_that_runs_through_periodic_sides_is_met_once)
{
    tl_surfaces surfaces = {.dimensions = 2, .period = {1, 0, 0}};
    tl_surfaces_add(&surfaces, plane_shape((tl_vec3){0, 0, 0}, (tl_vec3){0, 1, 0}), 0, -1);
    tl_surfaces_add(&surfaces, box_shape((tl_vec3){-5, -1, 0}, (tl_vec3){5, 0, 0}), 1, -1);
    tl_surfaces_index(&surfaces);
    int visits[2] = {0};
    tl_surfaces_visit(&surfaces, (tl_bounds){{0, 0, 0}, {1, 1, 0}}, count_visit, visits);
    ck_assert(visits[0] == 1 && visits[1] == 1);
    tl_surfaces_free(&surfaces);
}

typedef struct visit_list {
    size_t owners[400];
    size_t count;
} visit_list;

static void list_visit(void *context, const tl_surface *surface, tl_vec3 shift)
{
    visit_list *list = context;
    (void)shift;
    list->owners[list->count++] = surface->owner;
}

/* A restored world has a new tree of moving surfaces, and must go on as the one with the old. */
TEST(moving_solids_are_met_by_where_they_are_and_not_by_how_they_came_there)
{
    dice die = {2, 0};
    visit_list met;
    tl_surfaces surfaces = {.dimensions = 2};
    for (size_t slot = 0; slot < TL_COUNT(met.owners); slot++) {
        tl_surfaces_add(&surfaces, round_shape(TL_SHAPE_SPHERE, (tl_vec3){0, 0, 0}, 1, 0), slot,
                        -1);
        surfaces.owners[slot].moves = true;
    }
    tl_surfaces_index(&surfaces);
    int wrong = 0;
    for (int move = 0; move < 40; move++) {
        for (size_t slot = 0; slot < surfaces.owner_count; slot++) {
            tl_vec3 *position = &surfaces.owners[slot].pose.position;
            *position = tl_vec3_add(*position, roll_point(&die, 2, move == 0 ? 10 : 0.03));
            tl_surfaces_place(&surfaces, slot);
        }
        tl_surfaces_follow(&surfaces);
        const tl_bounds region = tl_bounds_widen((tl_bounds){{0, 0, 0}, {0, 0, 0}}, move / 4.0);
        size_t count = met.count = 0;
        tl_surfaces_visit(&surfaces, region, list_visit, &met);
        for (size_t slot = 0; slot < surfaces.owner_count; slot++) {
            if (tl_bounds_overlap(region, tl_owner_bounds(&surfaces, &surfaces.owners[slot]))) {
                wrong += count >= met.count || met.owners[count] != slot;
                count++;
            }
        }
        wrong += count != met.count;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_gt(met.count, 300);
    tl_surfaces_free(&surfaces);
}
