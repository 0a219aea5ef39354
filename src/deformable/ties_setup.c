/* Making the ties, handing them down to the pieces of a body, and their state. */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/ties.h"
#include "deformable/ties_parts.h"
#include "fracture/wreckage.h"

static void add_tie(tl_ties *own, const tl_deformable *one, tl_pin_def pin, tl_grip *grip)
{
    tl_deformables *all = own->all;
    const tl_body_def *body = tl_model_body(all->model, (size_t)pin.body);
    tl_body_start start = tl_model_body_start(all->model, (size_t)pin.body);
    start.pose = tl_body_first_pose(all->model, (size_t)pin.body);
    tl_body_pin *tie = &own->items[own->count];
    *tie = (tl_body_pin){.vertex = one->first + pin.vertex,
                         .one = one,
                         .grip = grip,
                         .memory = &own->memories[own->count++],
                         .anchor =
                             tl_pose_unapply(start.pose, tl_first_vertices(one->def)[pin.vertex]),
                         .mass = one->def->masses[pin.vertex]};
    own->by_vertex[tie->vertex] = tie;
    grip->body = (size_t)pin.body;
    grip->first_turn = start.pose.rotation;
    grip->count++;
    tie->memory->turn = start.pose.rotation;
    const tl_vec3 arm =
        tl_quat_rotate(start.pose.rotation, tl_vec3_sub(tie->anchor, body->mass.center));
    tl_vec3_store(all->velocity[tie->vertex].value,
                  tl_vec3_add(start.velocity, tl_vec3_cross(start.angular_velocity, arm)));
}

/* A chain reckons with the whole of a share at each of its pins. The other laws have one share
 * between them. */
static void count_shares(tl_grip *grip)
{
    bool others = false;
    for (size_t n = 0; n < grip->count; n++) {
        const tl_body_pin *tie = grip->ties[n];
        const bool follows = n > 0 && grip->ties[n - 1]->one == tie->one &&
                             grip->ties[n - 1]->vertex + 1 == tie->vertex;
        others |= !tie->one->def->chain;
        grip->shares += tie->one->def->chain && !(follows && tl_is_rod(tie->one->def));
    }
    grip->shares += others;
}

static void gather_ties(tl_ties *own)
{
    for (tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        grip->ties =
            (tl_body_pin **)tl_arena_allocate(&own->arena, grip->count, sizeof(tl_body_pin *));
        grip->count = 0;
    }
    for (tl_body_pin *tie = own->items; tie < own->items + own->count; tie++) {
        tie->grip->ties[tie->grip->count++] = tie;
    }
    for (size_t n = 0; n < own->grip_count; n++) {
        count_shares(&own->grips[n]);
    }
}

void *tl_ties_create(tl_deformables *all)
{
    size_t count = 0;
    for (const tl_deformable *one = all->items; one < all->items + all->count; one++) {
        for (size_t i = 0; i < one->def->pin_count; i++) {
            count += one->def->pins[i].body >= 0;
        }
    }
    if (count == 0) {
        return NULL;
    }
    const size_t bodies = all->model->body_count;
    tl_ties *own = tl_allocate(1, sizeof *own);
    own->all = all;
    own->items = tl_arena_allocate(&own->arena, count, sizeof *own->items);
    own->memories = tl_arena_allocate(&own->arena, count, sizeof *own->memories);
    own->grips = tl_arena_allocate(&own->arena, count < bodies ? count : bodies, sizeof(tl_grip));
    own->by_vertex =
        (tl_body_pin **)tl_arena_allocate(&own->arena, all->vertex_count, sizeof(tl_body_pin *));
    size_t *places = tl_allocate(bodies, sizeof *places);
    for (const tl_deformable *one = all->items; one < all->items + all->count; one++) {
        for (size_t i = 0; i < one->def->pin_count; i++) {
            const tl_pin_def pin = one->def->pins[i];
            if (pin.body >= 0) {
                places[pin.body] = places[pin.body] > 0 ? places[pin.body] : ++own->grip_count;
                add_tie(own, one, pin, &own->grips[places[pin.body] - 1]);
            }
        }
    }
    free(places);
    gather_ties(own);
    return own;
}

void tl_ties_hand_down(tl_deformables *all, const tl_break *done)
{
    tl_ties *own = all->count > 0 ? tl_ties_of(all) : NULL;
    if (own == NULL) {
        return;
    }
    size_t *places = tl_allocate(all->model->body_count + all->model->spawn_count, sizeof *places);
    own->grips = tl_arena_allocate(&own->arena, own->grip_count + done->count, sizeof(tl_grip));
    own->grip_count = 0;
    for (const tl_deformable *one = all->items; one < all->items + all->count; one++) {
        for (size_t i = 0; i < one->def->pin_count; i++) {
            if (one->def->pins[i].body < 0) {
                continue;
            }
            const size_t body = (size_t)one->def->pins[i].body;
            tl_body_pin *tie = own->by_vertex[one->first + one->def->pins[i].vertex];
            if (body != tie->grip->body) {
                tie->anchor = tl_vec3_sub(tie->anchor, done->fragments[body - done->first].offset);
                tl_partners_want(all, body);
            }
            if (places[body] == 0) {
                own->grips[own->grip_count] = (tl_grip){body, .first_turn = tie->grip->first_turn};
                places[body] = ++own->grip_count;
            }
            tie->grip = &own->grips[places[body] - 1];
            tie->grip->count++;
        }
    }
    free(places);
    gather_ties(own);
}

void tl_ties_destroy(void *context)
{
    tl_arena_free(&((tl_ties *)context)->arena);
    free(context);
}

void tl_ties_state(void *context, tl_state_table *table)
{
    const tl_ties *own = context;
    tl_state_add(table, (tl_state_array){
                            "deformables/ties", "m, m, 1/kg, N, 1",
                            "The offset, jump, inverse mass, load and turn of each pin on a body",
                            TL_FLOAT64, own->count * sizeof(tl_tie_memory) / sizeof(double),
                            own->memories, false});
}

tl_status tl_ties_restored(void *context, const tl_state_table *saved, tl_error *error)
{
    const tl_ties *own = context;
    const bool flat = own->all->model->dimensions == 2;
    (void)saved;
    for (const tl_body_pin *tie = own->items; tie < own->items + own->count; tie++) {
        const tl_tie_memory *memory = tie->memory;
        const tl_quat q = memory->turn;
        TL_TRY(tl_state_require(fabs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 1e-6 &&
                                    (!flat || (q.x == 0 && q.y == 0)),
                                "deformables/ties", error));
        TL_TRY(tl_state_require(memory->inverse_mass >= 0 &&
                                    memory->inverse_mass * tie->mass < 1.001 && memory->load >= 0 &&
                                    tl_vec3_length(memory->offset) < 1e12 &&
                                    tl_vec3_length(memory->jump) < 1e12 &&
                                    (!flat || (memory->offset.z == 0 && memory->jump.z == 0)),
                                "deformables/ties", error));
        own->all->shift[tie->vertex].value[3] = (float)memory->inverse_mass;
    }
    return TL_OK;
}
