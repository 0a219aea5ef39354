/* Each particle spreads its volume over a grid as a cubic B-spline, and the surface is where the
 * grid is half full. That alone would lose drops and threads, so particles with few neighbours
 * weigh more. The contour is then smoothed, and each drop is given its exact volume. */
#include "view/mesh/surface.h"

#include <stdlib.h>

#include "base/memory.h"
#include "view/mesh/surface_stages.h"

enum {
    MOST_ATTEMPTS = 8
};

static const double farthest = 1e12; /* spacings */

/* Liquid would seem to reach through a thinner wall. */
static const double thinnest_wall = 0.75;

/* Of the whole volume: how much all drops together may be off. */
static const double tolerance = 0.01;

static double thickness_of(const tl_shape *wall, int dimensions)
{
    switch (wall->type) {
    case TL_SHAPE_PLANE:
        return HUGE_VAL;
    case TL_SHAPE_BOX:
        return tl_min(tl_min(wall->size.x, wall->size.y),
                      dimensions == 3 ? wall->size.z : HUGE_VAL);
    case TL_SHAPE_CYLINDER:
        return tl_min(2 * wall->radius, wall->length);
    default:
        return 2 * wall->radius;
    }
}

static void add_wall(tl_cloud *cloud, tl_shape wall, double spacing)
{
    wall.pose.position = tl_vec3_scale(wall.pose.position, 1 / spacing);
    wall.size = tl_vec3_scale(wall.size, 1 / spacing);
    wall.radius /= spacing;
    wall.length /= spacing;
    if (thickness_of(&wall, cloud->dimensions) >= thinnest_wall) {
        cloud->walls[cloud->wall_count++] = wall;
    }
}

static tl_cloud make_cloud(const tl_surface_input *input)
{
    tl_cloud cloud = {
        .dimensions = input->dimensions,
        .points = tl_allocate(input->count, sizeof *cloud.points),
        .crowding = tl_allocate(input->count, sizeof *cloud.crowding),
        .weights = tl_allocate(input->count, sizeof *cloud.weights),
        .walls = tl_allocate(input->wall_count, TL_MOST_CONTAINER_WALLS * sizeof *cloud.walls),
    };
    for (size_t i = 0; i < input->count; i++) {
        const tl_vec3 point = tl_vec3_scale(input->positions[i], 1 / input->spacing);
        if (tl_vec3_length(point) < farthest) {
            cloud.points[cloud.count++] = point;
        }
    }
    for (size_t i = 0; i < input->wall_count; i++) {
        tl_shape *pieces = cloud.walls + cloud.wall_count;
        pieces[0] = input->walls[i];
        const int count = input->walls[i].type == TL_SHAPE_CONTAINER
                              ? tl_container_walls(&input->walls[i], input->dimensions, pieces)
                              : 1;
        for (int piece = 0; piece < count; piece++) {
            add_wall(&cloud, pieces[piece], input->spacing);
        }
    }
    return cloud;
}

/* Fitted so that the half-full contour round a lone particle, a string and a sheet of them has
 * their volume. In 3D these need weights of 2.82, 1.71 and 1.04; in 2D the last two. */
static float weight_for(float crowding, int dimensions)
{
    const float weight = dimensions == 3 ? 0.24F + 2.6F / crowding : 0.26F + 1.45F / crowding;
    return weight > 1 ? weight : 1;
}

/* Foam, in which particles are evenly but too far apart, fills the grid more than moving its
 * surface can undo. Its kernels are scaled instead, in steps that halve, until it opens up.
 * Returns whether that was needed. */
static bool reweigh(tl_cloud *cloud, const float *excess, float step)
{
    double error = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        error += fabs((double)excess[i]);
    }
    if (error <= tolerance * (double)cloud->count) {
        return false;
    }
    for (size_t i = 0; i < cloud->count; i++) {
        if (fabs((double)excess[i]) > tolerance) {
            cloud->weights[i] *= excess[i] > 0 ? 1 / (1 + step) : 1 + step;
        }
    }
    return true;
}

void tl_surface_build(tl_triangles *mesh, const tl_surface_input *input, tl_pool *pool)
{
    tl_cloud cloud = make_cloud(input);
    tl_drops drops = tl_drops_find(&cloud, pool);
    for (size_t i = 0; i < cloud.count; i++) {
        cloud.weights[i] = weight_for(cloud.crowding[i], cloud.dimensions);
    }
    float *excess = tl_allocate(cloud.count, sizeof *excess);
    tl_skin skin = {0};
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        tl_skin_free(&skin);
        skin = tl_skin_contour(&cloud, pool);
        tl_skin_relax(&skin, &cloud, &drops, excess, pool);
        if (!reweigh(&cloud, excess, 0.5F / (float)(1 << attempt))) {
            break;
        }
    }
    for (size_t i = 0; i < skin.mesh.vertex_count; i++) {
        skin.mesh.vertices[i] = tl_vec3_scale(skin.mesh.vertices[i], input->spacing);
    }
    tl_triangles_free(mesh);
    *mesh = skin.mesh;
    free(skin.wall_normals);
    free(excess);
    tl_drops_free(&drops);
    free(cloud.points);
    free(cloud.crowding);
    free(cloud.weights);
    free(cloud.walls);
}
