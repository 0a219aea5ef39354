/* The solids of a 3D shot as triangles, with what hides the inside of containers cut away. */
#ifndef TALUS_VIEW_RENDER_SCENERY_H
#define TALUS_VIEW_RENDER_SCENERY_H

#include "view/render/camera.h"
#include "view/render/garment.h"
#include "view/render/mould.h"
#include "view/render/staging.h"

typedef enum tl_paint {
    TL_FINISH_SOLID,
    TL_FINISH_WALL,   /* a container's outside and rim */
    TL_FINISH_FLANK,  /* a cut through the solid under a plane */
    TL_FINISH_LINING, /* a container's inside; this and those after it are ruled */
    TL_FINISH_SLOPE,
    TL_FINISH_GROUND /* fades out with distance, and casts no shadow */
} tl_paint;

/* In world coordinates. It is seen only from the side on which its corners run anticlockwise. */
typedef struct tl_face {
    tl_vec3 corners[3];
    tl_vec3 normal;
    tl_paint finish;
    uint8_t color; /* of a solid, for tl_body_color */
    bool curved;
    bool back;                  /* of a prop's triangle */
    float values[3];            /* at each corner, if its prop's mould has values */
    const struct tl_prop *prop; /* that it is part of, or NULL */
    union {
        tl_vec3 normals[3]; /* curved: at each corner */
        struct {
            tl_vec3 origin, across, along;
        } grid; /* ruled: a crossing, and the directions of the lines */
    };
} tl_face;

/* A mould in its place. */
typedef struct tl_prop {
    const tl_mould *mould;
    tl_pose pose;
    double scale;
    size_t first; /* the item of its first triangle */
    uint8_t color;
    int marked_axes; /* the planes across this many of its axes part light from dark */
} tl_prop;

static inline tl_vec3 tl_prop_vertex(const tl_prop *prop, size_t vertex)
{
    return tl_pose_apply(prop->pose,
                         tl_vec3_scale(prop->mould->mesh.vertices[vertex], prop->scale));
}

/* An edge of a container where both walls are missing. */
typedef struct tl_wire {
    tl_vec3 from, to;
} tl_wire;

/* A zeroed scenery is empty, and building into it again uses its memory again. */
typedef struct tl_scenery {
    tl_face *faces;
    size_t face_count, face_capacity;
    tl_prop *props;
    size_t prop_count, prop_capacity;
    size_t item_count; /* the faces, and then the props' triangles */
    tl_moulds moulds;
    tl_garment *garments; /* by deformable */
    size_t garment_count;
    tl_vec3 eye;
    tl_wire *wires;
    size_t wire_count, wire_capacity;
} tl_scenery;

/* The ground has faded out this many camera radii from the target. */
#define TL_GROUND_REACH 2.2

void tl_scenery_build(tl_scenery *scenery, const tl_shot *shot, const tl_staging *staging,
                      const tl_camera *camera, double line_width);
void tl_scenery_free(tl_scenery *scenery);

/* The face of an item, which may be made in `scratch`. */
const tl_face *tl_scenery_face(const tl_scenery *scenery, size_t item, tl_face *scratch);

#endif
