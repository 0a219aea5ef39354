/* Loading and unloading. */
#include <stdlib.h>
#include <string.h>

#include "base/equal.h"
#include "base/sort.h"
#include "rigid/guests.h"
#include "world/observers.h"
#include "world/streams_parts.h"

enum {
    STEPS_OF_NAMES = 32 /* that share the pages of an arena, which are slow to clear */
};

void tl_streams_keep(tl_streams *streams, tl_keepsake keepsake)
{
    streams->kept = tl_reserve(streams->kept, &streams->kept_capacity, streams->kept_count + 1,
                               sizeof keepsake);
    streams->kept[streams->kept_count++] = keepsake;
    streams->kept_places[(size_t)keepsake.id - streams->tenancy.first] =
        (uint32_t)streams->kept_count;
}

/* The last takes its place. */
static void forget(tl_streams *streams, tl_keepsake *keepsake)
{
    uint32_t *place = &streams->kept_places[(size_t)keepsake->id - streams->tenancy.first];
    *keepsake = streams->kept[--streams->kept_count];
    streams->kept_places[(size_t)keepsake->id - streams->tenancy.first] = *place;
    *place = 0;
}

static bool is_worth_keeping(const tl_world *world, const tl_keepsake *keepsake)
{
    const tl_streams *streams = world->streams;
    const tl_instance_place place = tl_model_instance_place(world->model, (size_t)keepsake->id);
    const tl_stream_source *source = &streams->sources[place.cluster];
    const bool lost = keepsake->condition == TL_KEPT_LOST;
    const tl_vec3 position =
        lost ? tl_instance_position(&source->def->instances[place.row]) : keepsake->center.position;
    bool worth =
        source->def->remember || (lost && tl_streams_sees(streams, source, place.row, position));
    for (size_t i = 0; i < streams->sight_count && !worth; i++) {
        worth = tl_vec3_length(tl_vec3_sub(position, streams->sights[i].position)) <
                source->def->radius;
    }
    return worth;
}

static bool forget_the_far(tl_world *world)
{
    tl_streams *streams = world->streams;
    const size_t before = streams->kept_count;
    for (size_t i = before; i-- > 0;) {
        if (!is_worth_keeping(world, &streams->kept[i])) {
            forget(streams, &streams->kept[i]);
        }
    }
    return streams->kept_count < before;
}

/* What the world keeps by id must not tell a body that comes back from one that is restored. */
static void clear_traces(tl_world *world, size_t id)
{
    const size_t fluids = world->model->fluid_count;
    if (world->coupling.immersions != NULL) {
        world->coupling.immersions[id] = (tl_immersion){0};
        memset(world->coupling.impulses + id * fluids, 0, fluids * sizeof(tl_screw));
    }
    if (world->slumber.settling != NULL) {
        world->slumber.settling[id] = (tl_immersion){0};
    }
    if (world->slumber.sheltered != NULL) {
        world->slumber.sheltered[id] = false;
    }
    if (id < world->waters.floater_count && world->waters.floaters[id] != NULL) {
        free(world->waters.floaters[id]->form);
        free(world->waters.floaters[id]);
        world->waters.floaters[id] = NULL;
    }
    world->bodies.removed[id] = false;
}

static void set_loaded(tl_world *world, tl_tenant *tenant, bool loaded)
{
    const tl_event_kind kind = loaded ? TL_EVENT_LOAD : TL_EVENT_UNLOAD;
    tl_rigid_body body;
    tenant->loaded = loaded;
    if (world->event_kinds >> kind & 1) {
        const tl_vec3 position = !tenant->changeless && tl_bodies_find(world, tenant->id, &body)
                                     ? tl_vec3_add(body.pose.position, world->origin)
                                     : tenant->body.pose.position;
        tl_world_report(world, tl_event_at(kind, position), tl_party_body(world->model, tenant->id),
                        TL_NOBODY);
    }
}

static tl_keepsake keepsake_of(const tl_world *world, const tl_tenant *tenant, size_t index)
{
    const tl_guest guest = tl_rigid_guest(world->bodies.rigid, index, world->steps);
    return (tl_keepsake){(double)tenant->id,
                         guest.asleep ? TL_KEPT_ASLEEP : TL_KEPT_AWAKE,
                         (double)guest.age,
                         (double)guest.clock,
                         {tl_vec3_add(guest.center.position, world->origin), guest.center.rotation},
                         guest.velocity,
                         guest.spin};
}

void tl_streams_note_loss(tl_world *world, size_t id)
{
    tl_tenant *tenant = tl_tenancy_find(&world->streams->tenancy, id);
    tenant->loaded = tenant->live = false;
    tl_streams_keep(world->streams,
                    (tl_keepsake){(double)id, TL_KEPT_LOST, .center.rotation = TL_QUAT_IDENTITY});
}

void tl_streams_note_leave(tl_world *world, const size_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tl_tenant *tenant = tl_tenancy_find(&world->streams->tenancy, ids[i]);
        tenant->loaded = tenant->live = false;
    }
}

/* In the solver's order, which a saved state has. */
static bool dismiss_unneeded(tl_world *world)
{
    tl_streams *streams = world->streams;
    const tl_rigid *rigid = world->bodies.rigid;
    size_t *ids = tl_resize(NULL, tl_rigid_count(rigid), sizeof *ids);
    size_t count = 0;
    for (size_t index = 0; index < tl_rigid_count(rigid); index++) {
        const size_t id = tl_rigid_id(rigid, index);
        tl_tenant *tenant =
            id >= streams->tenancy.first ? tl_tenancy_find(&streams->tenancy, id) : NULL;
        if (tenant == NULL || tenant->needed == streams->review) {
            continue;
        }
        if (!tenant->changeless) {
            const tl_keepsake keepsake = keepsake_of(world, tenant, index);
            if (is_worth_keeping(world, &keepsake)) {
                tl_streams_keep(streams, keepsake);
            }
            set_loaded(world, tenant, false);
        }
        tenant->live = false;
        ids[count++] = id;
    }
    tl_bodies_remove(world, ids, count, TL_EVENT_UNLOAD);
    for (size_t i = 0; i < count; i++) {
        clear_traces(world, ids[i]);
    }
    free(ids);
    return count > 0;
}

static bool unload_unwanted(tl_world *world)
{
    tl_streams *streams = world->streams;
    bool any = false;
    for (size_t i = streams->tenancy.count; i-- > 0;) {
        tl_tenant *tenant = streams->tenancy.items[i];
        if (tenant->wanted == streams->review) {
            continue;
        }
        if (tenant->loaded) {
            set_loaded(world, tenant, false);
            any = true;
        }
        if (!streams->hoards) {
            tl_tenancy_release(&streams->tenancy, tenant);
        }
    }
    return any;
}

static void load(tl_world *world, tl_tenant *tenant)
{
    tl_keepsake *kept = tl_streams_keepsake(world->streams, tenant->id);
    tl_guest past = {0};
    if (kept != NULL) {
        past =
            (tl_guest){{tl_vec3_sub(kept->center.position, world->origin), kept->center.rotation},
                       kept->velocity,
                       kept->spin,
                       kept->condition == TL_KEPT_ASLEEP,
                       (int64_t)kept->age,
                       (int64_t)kept->clock};
        forget(world->streams, kept);
    }
    tenant->live = true;
    clear_traces(world, tenant->id);
    tl_outset_skip(&world->outset, tl_rigid_births(world->bodies.rigid));
    tl_rigid_add_guest(world->bodies.rigid, tenant->id, world->steps, kept != NULL ? &past : NULL);
}

/* By rising id. */
static bool load_wanted(tl_world *world)
{
    tl_streams *streams = world->streams;
    uint64_t *ids = tl_resize(NULL, streams->wanted_count, sizeof *ids);
    uint32_t *order = tl_resize(NULL, streams->wanted_count, sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < streams->wanted_count; i++) {
        if (!streams->wanted[i]->live && streams->wanted[i]->needed == streams->review) {
            ids[count] = streams->wanted[i]->id;
            order[count++] = i;
        }
    }
    tl_sort_keyed(ids, order, count);
    for (size_t i = 0; i < count; i++) {
        load(world, streams->wanted[order[i]]);
    }
    if (count > 0) {
        tl_rigid_seat_guests(world->bodies.rigid);
        world->coupling.stale = true; /* no particle has to make way: they hold what is near */
    }
    for (size_t i = 0; i < count; i++) {
        tl_bodies_note_piece(world, ids[i]);
    }
    free(ids);
    free(order);
    for (size_t i = 0; i < streams->wanted_count; i++) {
        if (!streams->wanted[i]->loaded) {
            set_loaded(world, streams->wanted[i], true);
            count++;
        }
    }
    return count > 0;
}

static bool same_sight(const tl_sight *a, const tl_sight *b)
{
    return tl_vec3_equal(a->position, b->position) && tl_vec3_equal(a->direction, b->direction) &&
           tl_vec3_equal(a->up, b->up) && a->half_width == b->half_width &&
           a->half_height == b->half_height;
}

/* Returns whether the observers and gravity are as they were. */
static bool look_round(tl_world *world)
{
    tl_streams *streams = world->streams;
    const tl_model *model = world->model;
    const tl_vec3 gravity = tl_track_value(&model->gravity, (double)world->steps * model->step);
    bool same = tl_vec3_equal(gravity, streams->gravity);
    size_t count = 0;
    for (size_t i = 0; i < model->observer_count; i++) {
        tl_sight sight;
        if (tl_world_sight(world, i, &sight)) {
            same &= same_sight(&sight, &streams->sights[count]);
            streams->sights[count++] = sight;
        }
    }
    same &= count == streams->sight_count;
    streams->sight_count = count;
    streams->gravity = gravity;
    return same;
}

/* A review that has the inputs of one that changed nothing would change nothing. */
void tl_streams_review(tl_world *world)
{
    tl_streams *streams = world->streams;
    if (streams == NULL || (streams->constant && streams->begun)) {
        return;
    }
    const uint64_t edition = tl_rigid_edition(world->bodies.rigid);
    if (look_round(world) && edition == streams->edition && !streams->hoards && !streams->driven) {
        return;
    }
    tl_streams_find_wanted(world);
    bool changed = dismiss_unneeded(world);
    changed |= unload_unwanted(world);
    changed |= load_wanted(world);
    changed |= forget_the_far(world);
    streams->begun = true;
    streams->edition = changed ? 0 : edition;
}

/* Those that are loaded and no bodies are just the changeless ones that are seen. */
void tl_streams_recall(tl_world *world)
{
    tl_streams *streams = world->streams;
    if (streams == NULL || !streams->frugal) {
        return;
    }
    look_round(world);
    tl_streams_find_seen(world);
    for (size_t i = 0; i < streams->wanted_count; i++) {
        streams->wanted[i]->loaded |= streams->wanted[i]->changeless;
    }
}

void tl_streams_wall_fills(tl_world *world)
{
    const tl_model *model = world->model;
    tl_bounds box = tl_bounds_of(NULL, 0);
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        for (size_t i = 0; i < model->fluids[fluid].fill_count; i++) {
            box = tl_bounds_join(
                box, tl_region_bounds(&model->fluids[fluid].fills[i].region, model->dimensions));
        }
    }
    if (world->streams == NULL || box.min.x > box.max.x) {
        return;
    }
    tl_streams_find_within(world, tl_bounds_widen(box, 2 * model->particles.spacing));
    tl_surfaces_clear(&world->surfaces);
    for (size_t i = 0; i < model->body_count + world->streams->wanted_count; i++) {
        const size_t id =
            i < model->body_count ? i : world->streams->wanted[i - model->body_count]->id;
        const tl_body_def *body = tl_model_body(model, id);
        const tl_pose pose = {tl_vec3_sub(body->pose.position, model->origin), body->pose.rotation};
        tl_surfaces_add_body(&world->surfaces, body, id, pose, body->type != TL_BODY_STATIC);
    }
    tl_surfaces_index(&world->surfaces);
}

void tl_streams_begin_step(tl_world *world)
{
    if (world->streams != NULL) {
        if (world->steps % STEPS_OF_NAMES == 0) {
            tl_arena_free(&world->streams->tenancy.names);
        }
        world->streams->step_edition = tl_rigid_edition(world->bodies.rigid);
    }
}

void tl_streams_catch_up(tl_world *world)
{
    tl_streams *streams = world->streams;
    if (streams != NULL && !streams->constant &&
        streams->step_edition != tl_rigid_edition(world->bodies.rigid)) {
        look_round(world);
        tl_streams_find_wanted(world);
        load_wanted(world);
        streams->edition = 0;
    }
}

static void end_lifetimes(tl_world *world)
{
    const tl_rigid *rigid = world->bodies.rigid;
    size_t *ids = tl_resize(NULL, tl_rigid_count(rigid), sizeof *ids);
    size_t count = 0;
    for (size_t index = 0; index < tl_rigid_count(rigid); index++) {
        const size_t id = ids[count] = tl_rigid_id(rigid, index);
        count += tl_model_is_instance(world->model, id) &&
                 tl_rigid_guest(rigid, index, world->steps).age >=
                     tl_model_body(world->model, id)->lifetime;
    }
    tl_bodies_remove(world, ids, count, TL_EVENT_REMOVE);
    free(ids);
}

void tl_streams_end_step(tl_world *world)
{
    if (world->streams != NULL) {
        world->steps++; /* it looks ahead from the step's end, which is not yet counted */
        if (world->streams->mortal) {
            end_lifetimes(world);
        }
        tl_streams_review(world);
        world->steps--;
        tl_coupling_catch_up(world);
    }
}

void tl_world_hosts(const tl_world *world, uint32_t *indices)
{
    for (uint32_t index = 0; index < tl_rigid_count(world->bodies.rigid); index++) {
        if (!tl_model_is_instance(world->model, tl_rigid_id(world->bodies.rigid, index))) {
            *indices++ = index;
        }
    }
}

const tl_instance_reading *tl_world_instances(tl_world *world, size_t *count)
{
    tl_streams *streams = world->streams;
    *count = 0;
    if (streams == NULL) {
        return NULL;
    }
    const tl_tenancy *tenancy = &streams->tenancy;
    uint64_t *ids = tl_resize(NULL, tenancy->count, sizeof *ids);
    uint32_t *order = tl_resize(NULL, tenancy->count, sizeof *order);
    for (uint32_t i = 0; i < tenancy->count; i++) {
        ids[*count] = tenancy->items[i]->id;
        order[*count] = i;
        *count += tenancy->items[i]->loaded;
    }
    tl_sort_keyed(ids, order, *count);
    streams->readings = tl_reserve(streams->readings, &streams->reading_capacity, *count,
                                   sizeof *streams->readings);
    for (size_t i = 0; i < *count; i++) {
        const tl_body_def *def = &tenancy->items[order[i]]->body;
        streams->readings[i] = (tl_instance_reading){ids[i], TL_BODY_AWAKE, def->pose};
        if (def->type != TL_BODY_STATIC) {
            const tl_body_reading body =
                tl_world_body(world, (size_t)tl_rigid_find(world->bodies.rigid, ids[i]));
            streams->readings[i] = (tl_instance_reading){body.id, body.state, body.pose};
        }
    }
    free(ids);
    free(order);
    return streams->readings;
}
