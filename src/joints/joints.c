/* The joints of a model: their state, and what can be asked of each. */
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "joints/mechanism.h"

static uint64_t pair_key(size_t a, size_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static void list_barred(tl_joints *joints)
{
    joints->barred_count = 0;
    for (uint32_t i = 0; i < joints->model->joint_count; i++) {
        const ptrdiff_t *ids = joints->model->joints[i].bodies;
        if (!joints->model->joints[i].collide && ids[0] >= 0 && ids[1] >= 0) {
            joints->barred_keys[joints->barred_count] = pair_key((size_t)ids[0], (size_t)ids[1]);
            joints->barred_joints[joints->barred_count++] = i;
        }
    }
    tl_sort_keyed(joints->barred_keys, joints->barred_joints, joints->barred_count);
}

tl_joints *tl_joints_create(const tl_model *model, const tl_mover *movers)
{
    const size_t count = model->joint_count;
    tl_joints *joints = tl_allocate(1, sizeof *joints);
    *joints = (tl_joints){.model = model,
                          .frames = tl_allocate(count, sizeof *joints->frames),
                          .memories = tl_allocate(count, sizeof *joints->memories),
                          .intact = tl_allocate(count, 1),
                          .roles = tl_allocate(count, 1),
                          .barred_keys = tl_allocate(count, sizeof *joints->barred_keys),
                          .barred_joints = tl_allocate(count, sizeof *joints->barred_joints),
                          .world = {.pose.rotation = TL_QUAT_IDENTITY, .locks = TL_ALL_LOCKS}};
    for (uint32_t i = 0; i < count; i++) {
        const tl_joint_def *def = &model->joints[i];
        const ptrdiff_t *ids = def->bodies;
        tl_pose poses[2] = {ids[0] < 0 ? joints->world.pose : movers[ids[0]].pose,
                            ids[1] < 0 ? joints->world.pose : movers[ids[1]].pose};
        for (int side = ids[0] < 0; side < 2 && def->past != NULL; side++) {
            poses[side] = def->past->centers[side];
            poses[side].position = tl_vec3_sub(poses[side].position, model->origin);
            joints->memories[i].turn = def->past->turn;
        }
        joints->frames[i] = tl_joint_frame_of(model, def, poses);
        joints->memories[i].pace = -1;
        joints->intact[i] = 1;
    }
    list_barred(joints);
    return joints;
}

void tl_joints_reseat(tl_joints *joints, size_t joint, size_t side, tl_vec3 shift)
{
    tl_vec3 *anchor = &joints->frames[joint].anchors[side];
    *anchor = tl_vec3_sub(*anchor, shift);
    tl_joint_memory_forget((double *)&joints->memories[joint]);
    joints->roles[joint] = UINT8_MAX; /* unlike any, so that the mechanisms are made anew */
    list_barred(joints);
}

void tl_joints_destroy(tl_joints *joints)
{
    if (joints == NULL) {
        return;
    }
    tl_arena_free(&joints->arena);
    free(joints->frames);
    free(joints->memories);
    free(joints->intact);
    free(joints->roles);
    free(joints->barred_keys);
    free(joints->barred_joints);
    free(joints);
}

void tl_joints_shift(tl_joints *joints, tl_vec3 origin)
{
    for (size_t i = 0; i < joints->model->joint_count; i++) {
        const tl_joint_def *def = &joints->model->joints[i];
        if (def->bodies[0] < 0) {
            joints->frames[i].anchors[0] = tl_vec3_sub(def->anchors[0], origin);
        }
    }
}

void tl_joints_state(tl_joints *joints, tl_state_table *table)
{
    const size_t count = joints->model->joint_count;
    if (count == 0) {
        return;
    }
    tl_state_add(table, (tl_state_array){"joints/intact", "1", "Whether each joint still holds",
                                         TL_UINT8, count, joints->intact, false});
    tl_state_add(table,
                 (tl_state_array){"joints/memory", "1",
                                  "Each joint's last forces, active limits and whole turns",
                                  TL_FLOAT64, count * (sizeof(tl_joint_memory) / sizeof(double)),
                                  joints->memories, false});
}

tl_status tl_joints_restore(tl_joints *joints, const tl_state_table *saved, tl_error *error)
{
    tl_state_table own = {0};
    tl_joints_state(joints, &own);
    const tl_status status = tl_state_load(&own, saved, error);
    tl_state_free(&own);
    TL_TRY(status);
    for (size_t i = 0; i < joints->model->joint_count; i++) {
        TL_TRY(tl_state_require(joints->intact[i] <= 1, "joints/intact", error));
        for (int row = 0; row < TL_BLOCK; row++) {
            const double mode = joints->memories[i].modes[row];
            TL_TRY(tl_state_require(mode >= 0 && mode <= TL_MODE_HIGH, "joints/memory", error));
        }
    }
    return TL_OK;
}

size_t tl_joint_memory_size(void)
{
    return sizeof(tl_joint_memory) / sizeof(double);
}

double tl_joint_memory_turn(const double *memory)
{
    return memory[offsetof(tl_joint_memory, turn) / sizeof(double)];
}

void tl_joint_memory_forget(double *memory)
{
    const tl_joint_memory fresh = {.turn = tl_joint_memory_turn(memory), .pace = -1};
    memcpy(memory, &fresh, sizeof fresh);
}

tl_joint_reading tl_joints_read(const tl_joints *joints, size_t joint)
{
    const tl_joint_def *def = &joints->model->joints[joint];
    const tl_joint_memory *memory = &joints->memories[joint];
    tl_joint_reading reading = {.intact = joints->intact[joint]};
    tl_pose poses[2];
    for (int side = 0; side < 2; side++) {
        const int32_t index = def->bodies[side] < 0 ? -1 : joints->index_of[def->bodies[side]];
        poses[side] = index < 0 ? joints->world.pose : joints->movers[index].pose;
    }
    tl_joint_locate(def, &joints->frames[joint], poses, memory->turn, &reading);
    if (joints->roles[joint] != 0) {
        reading.force = memory->force;
        reading.torque = memory->torque;
    }
    if (!reading.intact) {
        reading.slide = NAN;
        reading.turn = NAN;
    }
    return reading;
}

bool tl_joints_forbid(const tl_joints *joints, size_t id, size_t other_id)
{
    const uint64_t key = pair_key(id, other_id);
    size_t low = tl_sort_find(joints->barred_keys, joints->barred_count, key);
    for (; low < joints->barred_count && joints->barred_keys[low] == key; low++) {
        if (joints->intact[joints->barred_joints[low]]) {
            return true;
        }
    }
    return false;
}
