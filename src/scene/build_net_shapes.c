/* The meshes of soft bodies that have a shape. */
#include "scene/build_deformable.h"

#include "scene/values.h"

static void add_quad(const uint32_t corners[4], bool braces, tl_net *net)
{
    tl_net_add_triangle(net, corners[0], corners[1], corners[2]);
    tl_net_add_triangle(net, corners[0], corners[2], corners[3]);
    tl_net_add_link(net, corners[braces], corners[2 + braces],
                    braces ? TL_LINK_INNER : TL_LINK_SLACK);
}

bool tl_build_shape_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    static const uint32_t sides[6][4] = {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const tl_cursor key = tl_cursor_key(at, "shape");
    const bool flat = at->loader->dimensions == 2;
    tl_shape_entry keys = {0};
    tl_shape shape;
    if (!tl_read_record(&key, &keys) || !tl_build_shape(&key, &keys, &shape)) {
        return false;
    }
    if (shape.type != TL_SHAPE_BOX) {
        return tl_cursor_fail(&key, "must be a box");
    }
    for (int i = 0; i < (flat ? 4 : 8); i++) {
        const tl_vec3 corner = {((i & 1) - 0.5) * shape.size.x, ((i >> 1 & 1) - 0.5) * shape.size.y,
                                flat ? 0 : ((i >> 2) - 0.5) * shape.size.z};
        tl_net_add_vertex(net, tl_pose_apply(shape.pose, corner));
    }
    add_quad(flat ? sides[0] : (const uint32_t[]){0, 2, 3, 1}, entry->braces, net);
    for (int i = 1; !flat && i < 6; i++) {
        add_quad(sides[i], entry->braces, net);
    }
    for (uint32_t i = 0; !flat && entry->braces && i < 4; i++) {
        tl_net_add_link(net, i, 7 - i, TL_LINK_INNER);
    }
    return true;
}
