/* How deep one body lies in each fluid. talus-methods(7) gives the method. Positions are relative
 * to the world's origin. */
#ifndef TALUS_WORLD_SOAK_H
#define TALUS_WORLD_SOAK_H

#include "particles/finder.h"
#include "world/skin.h"

/* The liquid, at one instant. */
typedef struct tl_bath {
    const tl_model *model;
    const tl_finder *finder;
    tl_bounds bounds; /* of the particles; infinite along periodic axes */
    tl_vec3 up;       /* against gravity; zero if there is none */
} tl_bath;

typedef struct tl_bather {
    const tl_skin *skin;
    tl_pose pose;
    const tl_part *others; /* of other bodies, which may hide some of it */
    size_t other_count;
} tl_bather;

typedef enum tl_soak_effort {
    TL_SOAK_GLANCE,   /* the fraction, to about 0.1 */
    TL_SOAK_FRACTION, /* the fraction */
    TL_SOAK_ALL
} tl_soak_effort;

typedef struct tl_soaking {
    double fraction;
    double area;      /* m² */
    tl_vec3 velocity; /* m/s */
} tl_soaking;

/* False if no fraction can be above 0. It does not use the finder. */
bool tl_soak_is_near(const tl_bath *bath, const tl_skin *skin, tl_pose pose);

/* Writes an item for each fluid. */
void tl_soak(const tl_bath *bath, const tl_bather *bather, tl_soak_effort effort,
             tl_soaking *soakings);

/* Collective: the area and velocity of a vast skin, which tl_soak leaves at 0. It does not use the
 * finder. */
void tl_soak_vast(const tl_model *model, const tl_particles *particles, const tl_bather *bather,
                  tl_soaking *soakings);

/* Sets the flags of all the finder's rows that tl_soak may feel. */
void tl_soak_mark(const tl_bath *bath, const tl_bather *bather, tl_soak_effort effort, bool *flags);

/* The distance of a point from a part, negative inside; at least `reach` if it is further out. */
double tl_part_distance(const tl_part *part, int dimensions, tl_vec3 point, double reach);

/* ---- The wetness of one point of a skin ---- */

/* Spacings in front of a surface: the middle of the space whose particles it feels. */
#define TL_TOUCH_HEIGHT 1.05

/* By how much that space may seem fuller or emptier than it is. */
#define TL_TOUCH_DISORDER 0.25

typedef struct tl_touch {
    float free;     /* the share of that space that solids leave; 1 if it is full of liquid */
    float fullness; /* the share of that which liquid takes */
    bool covered;   /* another solid lies on the point */
} tl_touch;

typedef struct tl_toucher {
    const tl_bath *bath;
    const tl_bather *bather;
    tl_basis basis;
    tl_vec3 center; /* of the skin */
    bool screens;   /* whether a thin part may stand between it and liquid */
    bool wraps;     /* whether any axis is periodic */
} tl_toucher;

tl_toucher tl_toucher_make(const tl_bath *bath, const tl_bather *bather);
bool tl_toucher_is_near(const tl_toucher *toucher, const tl_skin_point *point);

void tl_toucher_mark(const tl_toucher *toucher, const tl_skin_point *point, bool *flags);

/* Writes each fluid's portion of that liquid, if there is any. Unless `flows` is NULL, adds to each
 * fluid's four items there the velocities of its particles, weighted, and then their weights. */
tl_touch tl_toucher_feel(const tl_toucher *toucher, const tl_skin_point *point, float *portions,
                         double (*flows)[4]);

#endif
