/* Gathers joints into mechanisms. */
#include <stdlib.h>

#include "base/sets.h"
#include "base/sort.h"
#include "joints/mechanism.h"

/* Rigid joints in a loop leave their loads undecided, and those of a level chain between two posts
 * infinite. So these joints are springs, on which the whole mechanism would ring at so many
 * radians a step, and which its weight stretches by no more than this share of their size. */
static const double loop_ringing = 50;
static const double loop_strain = 1e-5;

/* Of the whole mechanism's inverse mass. */
static const double motor_yield = 1e-6;

static bool is_dynamic(const tl_joints *joints, ptrdiff_t id)
{
    return id >= 0 && joints->movers[joints->index_of[id]].locks != TL_ALL_LOCKS;
}

/* Ends the joints of bodies that are gone, and returns whether the mechanisms change. */
static bool renew_roles(tl_joints *joints)
{
    bool changed = false;
    for (size_t i = 0; i < joints->model->joint_count; i++) {
        const ptrdiff_t *ids = joints->model->joints[i].bodies;
        if ((ids[0] >= 0 && joints->index_of[ids[0]] < 0) ||
            (ids[1] >= 0 && joints->index_of[ids[1]] < 0)) {
            joints->intact[i] = 0;
        }
        const int role =
            joints->intact[i] ? is_dynamic(joints, ids[0]) | is_dynamic(joints, ids[1]) << 1 : 0;
        changed |= role != joints->roles[i];
        joints->roles[i] = (uint8_t)role;
    }
    return changed;
}

/* Joints are on the first bodies, and on their pieces. */
static size_t id_count(const tl_model *model)
{
    return model->body_count + (model->kin != NULL ? model->spawn_count : 0);
}

/* Lists the joints that act, keyed by the lowest id of their mechanism. */
static size_t sort_joints(const tl_joints *joints, uint64_t *keys, uint32_t *items)
{
    const tl_model *model = joints->model;
    uint32_t *parents = tl_allocate(id_count(model), sizeof *parents);
    for (uint32_t id = 0, end = (uint32_t)id_count(model); id < end; id++) {
        parents[id] = id;
    }
    for (size_t i = 0; i < model->joint_count; i++) {
        if (joints->roles[i] == 3) {
            tl_sets_join(parents, (size_t)model->joints[i].bodies[0],
                         (size_t)model->joints[i].bodies[1]);
        }
    }
    size_t count = 0;
    for (uint32_t i = 0; i < model->joint_count; i++) {
        if (joints->roles[i] != 0) {
            keys[count] =
                tl_sets_root(parents, (size_t)model->joints[i].bodies[joints->roles[i] / 2]);
            items[count++] = i;
        }
    }
    free(parents);
    tl_sort_keyed(keys, items, count);
    return count;
}

static tl_mover *mover_of(tl_joints *joints, ptrdiff_t id)
{
    return id < 0 ? &joints->world : &joints->movers[joints->index_of[id]];
}

/* `slots` holds 1 + each body's place among the members, at 1 + its id. */
static void find_members(tl_mechanism *m, const uint32_t *items, uint32_t *slots)
{
    tl_joints *joints = m->joints;
    ptrdiff_t *ids = tl_allocate(2 * m->link_count, sizeof *ids);
    size_t *counts[] = {&m->dynamic_count, &m->holder_count, &m->member_count};
    size_t count = 0;
    for (int kind = 0; kind < 3; kind++) {
        for (size_t end = 0; end < 2 * m->link_count; end++) {
            const ptrdiff_t id = joints->model->joints[items[end / 2]].bodies[end % 2];
            if (slots[id + 1] == 0 && kind == (id < 0 ? 2 : !is_dynamic(joints, id))) {
                ids[count++] = id;
                slots[id + 1] = (uint32_t)count;
                ++*counts[kind];
            }
        }
    }
    m->member_count = count;
    m->members = tl_arena_allocate(&joints->arena, count, sizeof *m->members);
    m->indices = tl_arena_allocate(&joints->arena, count, sizeof *m->indices);
    const unsigned plane = joints->model->dimensions == 2 ? TL_LOCK_X << 2 | 3 * TL_LOCK_RX : 0;
    for (size_t i = 0; i < count; i++) {
        tl_member *member = &m->members[i];
        member->id = ids[i];
        member->mover = mover_of(joints, ids[i]);
        if (i < m->dynamic_count) {
            /* Not the mover's inertia, which may have ballast at the moment. */
            const tl_body_def *def = tl_model_body(joints->model, (size_t)ids[i]);
            const tl_sym3 *inertia = &def->mass.inertia;
            member->mass = def->mass.mass;
            member->moment = plane ? inertia->zz : (inertia->xx + inertia->yy + inertia->zz) / 3;
            m->overdetermined |= member->mover->locks != plane;
        }
    }
    free(ids);
}

static void soften(tl_mechanism *m)
{
    const tl_model *model = m->joints->model;
    const tl_vec3 base = tl_model_body_start(model, (size_t)m->members[0].id).pose.position;
    double masses[2] = {0, 0};
    for (const tl_member *member = m->members; member < m->members + m->dynamic_count; member++) {
        const tl_vec3 arm =
            tl_vec3_sub(tl_model_body_start(model, (size_t)member->id).pose.position, base);
        masses[0] += member->mass;
        masses[1] += member->moment + member->mass * tl_vec3_dot(arm, arm);
    }
    const double ringing = loop_ringing / model->step;
    const double gravity = tl_vec3_length(tl_track_value(&model->gravity, 0));
    for (const tl_link *link = m->links; link < m->links + m->link_count; link++) {
        const double square =
            tl_max(gravity * link->rows[0].per_unit / loop_strain, ringing * ringing);
        for (tl_row *row = link->rows; row < link->rows + link->row_count; row++) {
            const double mass =
                tl_row_angular(row)
                    ? masses[1] + masses[0] / (link->rows[0].per_unit * link->rows[0].per_unit)
                    : masses[0];
            row->compliance = 1 / (mass * square);
            row->motor_give = motor_yield / mass;
        }
    }
}

static void build(tl_mechanism *m, const uint32_t *items, uint32_t *slots)
{
    tl_joints *joints = m->joints;
    find_members(m, items, slots);
    m->links = tl_arena_allocate(&joints->arena, m->link_count, sizeof *m->links);
    for (size_t i = 0; i < m->link_count; i++) {
        tl_link *link = &m->links[i];
        link->joint = items[i];
        link->def = &joints->model->joints[link->joint];
        link->frame = &joints->frames[link->joint];
        link->memory = &joints->memories[link->joint];
        for (int side = 0; side < 2; side++) {
            link->members[side] = &m->members[slots[link->def->bodies[side] + 1] - 1];
            link->members[side]->joint_count++;
        }
        tl_link_build(link, joints->model->dimensions, &joints->arena);
        m->lawful |= link->lawful;
        m->sprung |= link->def->slide.sprung || link->def->turn.sprung;
    }
    for (size_t i = 0; i < m->member_count; i++) {
        slots[m->members[i].id + 1] = 0;
    }
    m->overdetermined |= m->link_count >= m->dynamic_count + (m->member_count > m->dynamic_count);
    if (m->overdetermined) {
        soften(m);
    }
    m->system = tl_system_create(m, &joints->arena);
}

static void rebuild(tl_joints *joints)
{
    const tl_model *model = joints->model;
    uint64_t *keys = tl_allocate(model->joint_count, sizeof *keys);
    uint32_t *items = tl_allocate(model->joint_count, sizeof *items);
    uint32_t *slots = tl_allocate(id_count(model) + 1, sizeof *slots);
    const size_t count = sort_joints(joints, keys, items);
    tl_arena_free(&joints->arena);
    joints->mechanism_count = 0;
    for (size_t i = 0; i < count; i++) {
        joints->mechanism_count += i == 0 || keys[i] != keys[i - 1];
    }
    joints->mechanisms =
        tl_arena_allocate(&joints->arena, joints->mechanism_count, sizeof *joints->mechanisms);
    tl_mechanism *m = joints->mechanisms;
    for (size_t first = 0; first < count; first += m++->link_count) {
        m->joints = joints;
        while (first + m->link_count < count && keys[first + m->link_count] == keys[first]) {
            m->link_count++;
        }
        build(m, &items[first], slots);
    }
    free(keys);
    free(items);
    free(slots);
}

void tl_joints_group(tl_joints *joints, tl_mover *movers, const int32_t *index_of)
{
    joints->movers = movers;
    joints->index_of = index_of;
    if (renew_roles(joints)) {
        rebuild(joints);
    }
    for (size_t i = 0; i < joints->mechanism_count; i++) {
        tl_mechanism *m = &joints->mechanisms[i];
        m->placed = false;
        for (size_t k = 0; k < m->dynamic_count + m->holder_count; k++) {
            m->indices[k] = (uint32_t)index_of[m->members[k].id];
            m->members[k].mover = &movers[m->indices[k]];
        }
    }
}

size_t tl_joints_mechanism_count(const tl_joints *joints)
{
    return joints->mechanism_count;
}

tl_mechanism *tl_joints_mechanism(tl_joints *joints, size_t index)
{
    return &joints->mechanisms[index];
}

const uint32_t *tl_mechanism_members(const tl_mechanism *mechanism, size_t *count)
{
    *count = mechanism->dynamic_count;
    return mechanism->indices;
}

const uint32_t *tl_mechanism_holders(const tl_mechanism *mechanism, size_t *count)
{
    *count = mechanism->holder_count;
    return mechanism->indices + mechanism->dynamic_count;
}
