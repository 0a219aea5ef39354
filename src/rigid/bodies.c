/* A body from its definition: its mover and its pieces. */
#include "base/memory.h"
#include "rigid/pulls.h"

static const unsigned plane_locks = TL_LOCK_X << 2 | TL_LOCK_RX | TL_LOCK_RX << 1;

static void make_room(tl_rigid *rigid, size_t pieces)
{
    if (rigid->count == rigid->capacity) {
        const size_t count = rigid->count == 0 ? rigid->model->body_count + 1 : 2 * rigid->count;
        rigid->bodies = tl_resize(rigid->bodies, count, sizeof *rigid->bodies);
        rigid->movers = tl_resize(rigid->movers, count, sizeof *rigid->movers);
        rigid->paces = tl_resize(rigid->paces, count, sizeof *rigid->paces);
        rigid->island_of = tl_resize(rigid->island_of, count, sizeof *rigid->island_of);
        rigid->capacity = count;
        rigid->joints_stale = true;
    }
    if (rigid->piece_count + pieces > rigid->piece_capacity) {
        const size_t count = 2 * rigid->piece_count + pieces + rigid->model->body_count;
        rigid->pieces = tl_resize(rigid->pieces, count, sizeof *rigid->pieces);
        rigid->boxes = tl_resize(rigid->boxes, count, sizeof *rigid->boxes);
        rigid->leaves = tl_resize(rigid->leaves, count, sizeof *rigid->leaves);
        rigid->shifted = tl_resize(rigid->shifted, count, sizeof *rigid->shifted);
        rigid->piece_capacity = count;
    }
}

static bool collides(const tl_collider_def *collider)
{
    bool any = collider->surfaces == NULL && collider->finish.collide;
    for (size_t i = 0; collider->surfaces != NULL && i < collider->surface_count; i++) {
        any |= collider->surfaces[i].collide;
    }
    return any;
}

/* A lone capsule or cylinder whose axis passes through its centre of mass has one. */
static tl_vec3 symmetry_axis(const tl_piece *piece)
{
    const tl_convex *convex = &piece->convex;
    const tl_vec3 axis = tl_quat_rotate(piece->local.rotation, tl_vec3_axis(2));
    const bool round = convex->core == TL_CORE_CYLINDER ||
                       (convex->core == TL_CORE_SEGMENT && convex->dimensions == 3);
    const bool centred =
        tl_vec3_length(tl_vec3_cross(axis, piece->local.position)) < 1e-9 * convex->outer;
    return round && centred ? axis : (tl_vec3){0, 0, 0};
}

static void measure(tl_rigid *rigid, tl_body *body)
{
    body->inner = body->outer = HUGE_VAL;
    for (uint32_t i = 0; i < body->piece_count; i++) {
        tl_piece *piece = &rigid->pieces[body->first_piece + i];
        tl_convex *convex = &piece->convex;
        tl_convex_place(convex, piece->local);
        /* A plane that turns is taken to matter within a metre of its centre. */
        const double reach = tl_vec3_length(tl_convex_center(convex)) +
                             (convex->core == TL_CORE_PLANE ? 1 : convex->outer);
        body->inner = tl_min(body->inner, convex->inner);
        body->outer = tl_min(body->outer, convex->outer);
        body->swing = tl_max(
            body->swing, convex->core == TL_CORE_POINT ? tl_vec3_length(convex->position) : reach);
        body->size = tl_max(body->size, reach);
        body->axis = body->piece_count == 1 ? symmetry_axis(piece) : body->axis;
        body->axial = tl_vec3_length(body->axis) > 0;
    }
}

static void add_pieces(tl_rigid *rigid, size_t index)
{
    tl_body *body = &rigid->bodies[index];
    const tl_body_def *def = body->def;
    const int dimensions = rigid->model->dimensions;
    body->first_piece = (uint32_t)rigid->piece_count;
    for (size_t i = 0; i < def->collider_count; i++) {
        const tl_collider_def *collider = &def->colliders[i];
        const size_t count = collides(collider) ? tl_piece_count(&collider->shape, dimensions) : 0;
        for (size_t part = 0; part < count; part++) {
            rigid->shifted[rigid->piece_count] = false;
            tl_piece *piece = &rigid->pieces[rigid->piece_count++];
            piece->convex = tl_piece_of(&collider->shape, dimensions, part, &piece->local);
            piece->local.position = tl_vec3_sub(piece->local.position, def->mass.center);
            piece->offset =
                piece->local.rotation.w != 1 || tl_vec3_length(piece->local.position) > 0;
            piece->collider = collider;
            piece->body = (uint32_t)index;
            body->piece_count++;
        }
    }
    measure(rigid, body);
}

void tl_body_assemble(tl_rigid *rigid, size_t id)
{
    const tl_model *model = rigid->model;
    const tl_body_def *def = tl_model_body(model, id);
    size_t pieces = 0;
    for (size_t i = 0; i < def->collider_count; i++) {
        pieces += tl_piece_count(&def->colliders[i].shape, model->dimensions);
    }
    make_room(rigid, pieces);
    const size_t index = rigid->count++;
    const tl_body_start start = tl_model_body_start(model, id);
    const tl_pose frame = {tl_vec3_sub(start.pose.position, rigid->origin), start.pose.rotation};
    rigid->index_of[id] = (int32_t)index;
    rigid->bodies[index] = (tl_body){.def = def,
                                     .id = (int64_t)id,
                                     .base = frame,
                                     .mass = def->mass.mass,
                                     .gravity_weight = def->gravity_weight,
                                     .damped = def->linear_damping > 0 || def->angular_damping > 0,
                                     .watched = tl_loads_watch(rigid, id)};
    rigid->movers[index] = (tl_mover){.velocity = start.velocity, .spin = start.angular_velocity};
    rigid->paces[index] = (tl_pace){0};
    add_pieces(rigid, index);
    tl_pulls_admit(rigid, index);
    tl_body_take_type(rigid, index, def->type);
    tl_body_set_frame(rigid, index, frame);
}

void tl_mover_obey_locks(tl_mover *mover)
{
    for (int axis = 0; axis < 3; axis++) {
        if ((mover->locks & (unsigned)TL_LOCK_X << axis) != 0) {
            tl_vec3_set(&mover->velocity, axis, 0);
        }
        if ((mover->locks & (unsigned)TL_LOCK_RX << axis) != 0) {
            tl_vec3_set(&mover->spin, axis, 0);
        }
    }
}

static bool is_lopsided(const tl_sym3 *m)
{
    return fabs(m->xx - m->yy) + fabs(m->xx - m->zz) + fabs(m->xy) + fabs(m->xz) + fabs(m->yz) >
           1e-12 * m->xx;
}

/* By squaring the inertia less its mean until one direction is left. */
static tl_vec3 pole_of(const tl_sym3 *inertia)
{
    const double mean = (inertia->xx + inertia->yy + inertia->zz) / 3;
    tl_sym3 m = tl_sym3_add(*inertia, (tl_sym3){-mean, -mean, -mean, 0, 0, 0});
    for (int i = 0; i < 8; i++) {
        const tl_vec3 x = tl_sym3_apply(&m, (tl_vec3){m.xx, m.xy, m.xz});
        const tl_vec3 y = tl_sym3_apply(&m, (tl_vec3){m.xy, m.yy, m.yz});
        const double zz = m.xz * m.xz + m.yz * m.yz + m.zz * m.zz;
        m = tl_sym3_scale((tl_sym3){x.x, y.y, zz, x.y, x.z, y.z}, 1 / (x.x + y.y + zz));
    }
    return tl_vec3_normalize(
        tl_sym3_apply(&m, tl_vec3_axis(m.zz > tl_max(m.xx, m.yy) ? 2 : m.yy > m.xx)));
}

/* A mesh is thick while its body is dynamic, whatever that was before. */
static void fit_meshes(tl_rigid *rigid, tl_body *body)
{
    body->inner = HUGE_VAL;
    for (uint32_t i = 0; i < body->piece_count; i++) {
        tl_piece *piece = &rigid->pieces[body->first_piece + i];
        if (piece->convex.core == TL_CORE_MESH) {
            tl_pose local;
            const tl_convex thin =
                tl_piece_of(&piece->collider->shape, rigid->model->dimensions, 0, &local);
            piece->convex.radius = thin.radius;
            piece->convex.inner = thin.inner;
            piece->convex.half = thin.half;
            body->inner = tl_min(body->inner, thin.inner);
            if (body->type == TL_BODY_DYNAMIC) {
                tl_mesh_thicken(&piece->convex);
            }
        }
        body->inner = tl_min(body->inner, piece->convex.inner);
    }
}

void tl_rigid_ballast(tl_rigid *rigid, size_t index, double factor)
{
    tl_rigid_revise(rigid);
    tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    const tl_sym3 inertia = tl_sym3_scale(body->def->mass.inertia, factor);
    const double moment = inertia.zz;
    body->mass = body->def->mass.mass * factor;
    mover->inertia =
        rigid->model->dimensions == 2 ? (tl_sym3){moment, moment, moment, 0, 0, 0} : inertia;
    mover->inverse_inertia = tl_sym3_inverse(mover->inertia);
    for (int axis = 0; axis < 3; axis++) {
        const bool locked = (mover->locks & (unsigned)TL_LOCK_X << axis) != 0;
        tl_vec3_set(&mover->inverse_mass, axis, locked ? 0 : 1 / body->mass);
    }
}

void tl_body_take_type(tl_rigid *rigid, size_t index, tl_body_type type)
{
    tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    body->type = type;
    *mover = (tl_mover){mover->pose, mover->velocity, mover->spin, .locks = TL_ALL_LOCKS};
    if (type == TL_BODY_DYNAMIC) {
        mover->locks = body->def->locks | (rigid->model->dimensions == 2 ? plane_locks : 0);
        tl_rigid_ballast(rigid, index, 1);
        mover->gyroscopic = mover->locks < TL_LOCK_RX && is_lopsided(&mover->inertia);
    }
    fit_meshes(rigid, body);
    body->lopsided = mover->gyroscopic;
    body->pole = body->lopsided ? pole_of(&mover->inertia) : body->pole;
    if (type != TL_BODY_KINEMATIC) {
        tl_mover_obey_locks(mover);
    }
}

void tl_body_set_frame(tl_rigid *rigid, size_t index, tl_pose frame)
{
    rigid->movers[index].pose =
        (tl_pose){tl_pose_apply(frame, rigid->bodies[index].def->mass.center), frame.rotation};
    tl_body_place(rigid, index);
}

void tl_body_place(tl_rigid *rigid, size_t index)
{
    const tl_body *body = &rigid->bodies[index];
    const tl_pose pose = rigid->movers[index].pose;
    for (uint32_t i = 0; i < body->piece_count; i++) {
        tl_piece *piece = &rigid->pieces[body->first_piece + i];
        tl_convex_place(&piece->convex, piece->offset ? tl_pose_compose(pose, piece->local) : pose);
        /* A pair's margin is the smaller piece's, so each needs only half of its own. */
        piece->bounds = tl_bounds_widen(tl_convex_bounds(&piece->convex),
                                        TL_MARGIN_SHARE / 2 * piece->convex.outer);
    }
}

double tl_body_whirl(const tl_body *body, const tl_mover *mover, tl_vec3 turn)
{
    if (body->axial) {
        turn = tl_vec3_cross(tl_quat_rotate(mover->pose.rotation, body->axis), turn);
    }
    return tl_vec3_length(turn) * body->swing;
}
