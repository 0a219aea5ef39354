#include "view/mesh/polygon.h"

static void add_corner(tl_polygon *polygon, tl_vec3 corner)
{
    if (polygon->count < TL_MOST_POLYGON_CORNERS) {
        polygon->corners[polygon->count++] = corner;
    }
}

void tl_polygon_cut(tl_polygon *polygon, tl_vec3 normal, double offset)
{
    double heights[TL_MOST_POLYGON_CORNERS] = {0};
    int kept = 0;
    for (int i = 0; i < polygon->count; i++) {
        heights[i] = tl_vec3_dot(normal, polygon->corners[i]) + offset;
        kept += heights[i] >= 0;
    }
    if (kept == polygon->count) {
        return;
    }
    const tl_polygon whole = *polygon;
    polygon->count = 0;
    for (int i = 0; i < whole.count; i++) {
        const int next = (i + 1) % whole.count;
        if (heights[i] >= 0) {
            add_corner(polygon, whole.corners[i]);
        }
        if ((heights[i] >= 0) != (heights[next] >= 0)) {
            const tl_vec3 edge = tl_vec3_sub(whole.corners[next], whole.corners[i]);
            const double fraction = heights[i] / (heights[i] - heights[next]);
            add_corner(polygon, tl_vec3_add_scaled(whole.corners[i], edge, fraction));
        }
    }
}

tl_vec3 tl_triangle_normal_at(const tl_vec3 corners[3], const tl_vec3 normals[3], tl_vec3 point)
{
    const tl_vec3 normal =
        tl_vec3_cross(tl_vec3_sub(corners[1], corners[0]), tl_vec3_sub(corners[2], corners[0]));
    tl_vec3 sum = {0};
    for (int i = 0; i < 3; i++) {
        const tl_vec3 area = tl_vec3_cross(tl_vec3_sub(corners[(i + 1) % 3], point),
                                           tl_vec3_sub(corners[(i + 2) % 3], point));
        sum = tl_vec3_add_scaled(sum, normals[i], tl_max(tl_vec3_dot(area, normal), 0));
    }
    return tl_vec3_normalize(sum);
}
