#include "world/presses.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "model/clusters.h"
#include "world/parts.h"

void tl_presses_free(tl_presses *presses)
{
    free(presses->last.items);
    free(presses->present.items);
}

static void add(tl_press_list *list, tl_press press)
{
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof press);
    list->items[list->count++] = press;
}

void tl_presses_state(tl_world *world, tl_state_table *table)
{
    const tl_press_list *last = &world->bonds.presses.last;
    if (last->count > 0) {
        tl_state_add(
            table, (tl_state_array){TL_PRESSES_NAME, "1, m, N",
                                    "The ids of a deformable and a body, a vertex, and the point, "
                                    "the normal force and the whole force of their contact",
                                    TL_FLOAT64, TL_PRESS_WIDTH * last->count, last->items, false});
    }
}

static bool is_index(double value, size_t count)
{
    return value >= 0 && value < (double)count;
}

tl_status tl_presses_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_model *model = world->model;
    const tl_state_array *array = NULL;
    if (!model->output.contacts || tl_state_find(saved, TL_PRESSES_NAME) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, TL_PRESSES_NAME, TL_FLOAT64, TL_ANY_COUNT, &array, error));
    TL_TRY(tl_state_require(array->count % TL_PRESS_WIDTH == 0 && tl_state_is_within(array, 1e100),
                            TL_PRESSES_NAME, error));
    for (size_t i = 0; i < array->count / TL_PRESS_WIDTH; i++) {
        const tl_press press = ((const tl_press *)array->values)[i];
        TL_TRY(tl_state_require(
            is_index(press.deformable, model->deformable_count) &&
                is_index(press.body, tl_body_ids(model)) &&
                is_index(press.vertex, model->deformables[(size_t)press.deformable].vertex_count),
            TL_PRESSES_NAME, error));
        add(&world->bonds.presses.last, press);
    }
    return TL_OK;
}

void tl_presses_add_round(tl_world *world)
{
    const double rate = 1 / world->model->step;
    size_t count = 0;
    const tl_nudge *nudges =
        tl_obstacles_take_nudges(world->deformables.partners.obstacles, &count);
    for (size_t i = 0; i < count; i++) {
        const tl_nudge *nudge = &nudges[i];
        const size_t vertex = nudge->vertex - world->deformables.items[nudge->deformable].first;
        const double pressed = tl_vec3_dot(nudge->impulse, nudge->normal);
        add(&world->bonds.presses.present,
            (tl_press){(double)nudge->deformable, (double)nudge->body, (double)vertex,
                       tl_vec3_add(nudge->position, world->origin),
                       tl_vec3_scale(nudge->normal, pressed * rate),
                       tl_vec3_scale(nudge->impulse, rate)});
    }
}

/* Leaves one for each vertex and body in `merged`, in their order. */
static void merge(const tl_deformables *all, const tl_press_list *list, tl_press_list *merged)
{
    uint64_t *keys = tl_resize(NULL, list->count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, list->count, sizeof *order);
    for (size_t n = 0; n < list->count; n++) {
        const tl_press *press = &list->items[n];
        const uint64_t vertex = all->items[(size_t)press->deformable].first + (size_t)press->vertex;
        keys[n] = vertex << 32 | (uint64_t)press->body;
        order[n] = (uint32_t)n;
    }
    tl_sort_keyed(keys, order, list->count);
    merged->count = 0;
    for (size_t n = 0; n < list->count; n++) {
        tl_press press = list->items[order[n]];
        if (n > 0 && keys[n] == keys[n - 1]) {
            const tl_press *earlier = &merged->items[--merged->count];
            press.normal = tl_vec3_add(earlier->normal, press.normal);
            press.force = tl_vec3_add(earlier->force, press.force);
        }
        add(merged, press);
    }
    free(keys);
    free(order);
}

void tl_presses_end_step(tl_world *world)
{
    tl_presses *presses = &world->bonds.presses;
    if (!world->model->output.contacts) {
        return;
    }
    for (size_t n = 0; n < presses->last.count; n++) {
        tl_press press = presses->last.items[n];
        const size_t id = (size_t)press.deformable;
        const double slept = 1 - world->bonds.awake[id] / world->model->step;
        if (slept > 1e-6 && !world->deformables.items[id].gone) {
            press.normal = tl_vec3_scale(press.normal, slept);
            press.force = tl_vec3_scale(press.force, slept);
            add(&presses->present, press);
        }
    }
    merge(&world->deformables, &presses->present, &presses->last);
    presses->present.count = 0;
}

void tl_presses_visit(const tl_world *world, tl_contact_visitor *visit, void *context)
{
    const tl_press_list *last = &world->bonds.presses.last;
    int64_t first = -1;
    for (size_t i = 0; i < world->model->cluster_count; i++) {
        first -= (int64_t)world->model->clusters[i].instance_count;
    }
    for (size_t n = 0; n < last->count; n++) {
        const tl_press *press = &last->items[n];
        const ptrdiff_t index = tl_rigid_find(world->bodies.rigid, (size_t)press->body);
        if (index < 0 || world->deformables.items[(size_t)press->deformable].gone ||
            !(tl_vec3_length(press->normal) > 0)) {
            continue;
        }
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, (size_t)index);
        visit(context, &(tl_contact_reading){.body = first - (int64_t)press->deformable,
                                             .other = tl_world_row(world, &body),
                                             .position = press->position,
                                             .normal = tl_vec3_normalize(press->normal),
                                             .force = press->force,
                                             .depth = NAN});
    }
}
