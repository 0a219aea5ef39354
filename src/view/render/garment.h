/* A deformable in a 3D picture. Its moulds are in world coordinates, and last for one shot. */
#ifndef TALUS_VIEW_RENDER_GARMENT_H
#define TALUS_VIEW_RENDER_GARMENT_H

#include "view/render/footage.h"
#include "view/render/mould.h"

/* A zeroed one is empty, and building into it again uses its memory again. */
typedef struct tl_garment {
    tl_mould faces, tubes;
} tl_garment;

/* `scale` is in pixels a metre. No tube is thinner than `line_width` pixels. */
void tl_garment_build(tl_garment *garment, const tl_shot_drape *shown, double scale,
                      double line_width);
void tl_garment_free(tl_garment *garment);

#endif
