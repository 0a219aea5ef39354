/* Symmetric 3 by 3 matrices, such as inertia, and rotations as matrices. */
#ifndef TALUS_BASE_MATRIX_H
#define TALUS_BASE_MATRIX_H

#include "base/vector.h"

typedef struct tl_sym3 {
    double xx, yy, zz, xy, xz, yz;
} tl_sym3;

/* A rotation, as what it makes of the x, y and z axes. */
typedef struct tl_basis {
    tl_vec3 axis[3];
} tl_basis;

static inline tl_vec3 tl_sym3_apply(const tl_sym3 *m, tl_vec3 v)
{
    return (tl_vec3){m->xx * v.x + m->xy * v.y + m->xz * v.z,
                     m->xy * v.x + m->yy * v.y + m->yz * v.z,
                     m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

static inline tl_sym3 tl_sym3_scale(tl_sym3 m, double factor)
{
    return (tl_sym3){m.xx * factor, m.yy * factor, m.zz * factor,
                     m.xy * factor, m.xz * factor, m.yz * factor};
}

static inline tl_sym3 tl_sym3_add(tl_sym3 a, tl_sym3 b)
{
    return (tl_sym3){a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}

/* v vᵀ */
static inline tl_sym3 tl_sym3_outer(tl_vec3 v)
{
    return (tl_sym3){v.x * v.x, v.y * v.y, v.z * v.z, v.x * v.y, v.x * v.z, v.y * v.z};
}

/* The inertia of a mass, from its integral of x xᵀ dm. */
static inline tl_sym3 tl_inertia_from_spread(tl_sym3 spread)
{
    return (tl_sym3){spread.yy + spread.zz,
                     spread.xx + spread.zz,
                     spread.xx + spread.yy,
                     -spread.xy,
                     -spread.xz,
                     -spread.yz};
}

/* Zero if `m` is not positive definite. */
static inline tl_sym3 tl_sym3_inverse(tl_sym3 m)
{
    const tl_sym3 minors = {m.yy * m.zz - m.yz * m.yz, m.xx * m.zz - m.xz * m.xz,
                            m.xx * m.yy - m.xy * m.xy, m.xz * m.yz - m.xy * m.zz,
                            m.xy * m.yz - m.xz * m.yy, m.xy * m.xz - m.xx * m.yz};
    const double determinant = m.xx * minors.xx + m.xy * minors.xy + m.xz * minors.xz;
    const int definite = determinant > 0 && minors.zz > 0 && m.xx > 0;
    return definite ? tl_sym3_scale(minors, 1 / determinant) : (tl_sym3){0};
}

static inline tl_basis tl_basis_of(tl_quat q)
{
    const double x = 2 * q.x;
    const double y = 2 * q.y;
    const double z = 2 * q.z;
    return (tl_basis){{{1 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w},
                       {x * q.y - z * q.w, 1 - x * q.x - z * q.z, y * q.z + x * q.w},
                       {x * q.z + y * q.w, y * q.z - x * q.w, 1 - x * q.x - y * q.y}}};
}

static inline tl_vec3 tl_basis_apply(const tl_basis *basis, tl_vec3 v)
{
    return tl_vec3_add_scaled(
        tl_vec3_add_scaled(tl_vec3_scale(basis->axis[0], v.x), basis->axis[1], v.y), basis->axis[2],
        v.z);
}

static inline tl_vec3 tl_basis_unapply(const tl_basis *basis, tl_vec3 v)
{
    return (tl_vec3){tl_vec3_dot(basis->axis[0], v), tl_vec3_dot(basis->axis[1], v),
                     tl_vec3_dot(basis->axis[2], v)};
}

/* `m`, given in a frame with this rotation, in the frame that the rotation is given in. */
static inline tl_sym3 tl_sym3_rotate(const tl_sym3 *m, const tl_basis *basis)
{
    const tl_vec3 *axis = basis->axis;
    const tl_vec3 x = {axis[0].x, axis[1].x, axis[2].x};
    const tl_vec3 y = {axis[0].y, axis[1].y, axis[2].y};
    const tl_vec3 z = {axis[0].z, axis[1].z, axis[2].z};
    const tl_vec3 mx = tl_sym3_apply(m, x);
    const tl_vec3 my = tl_sym3_apply(m, y);
    return (tl_sym3){tl_vec3_dot(x, mx), tl_vec3_dot(y, my), tl_vec3_dot(z, tl_sym3_apply(m, z)),
                     tl_vec3_dot(y, mx), tl_vec3_dot(z, mx), tl_vec3_dot(z, my)};
}

#endif
