#include "scene/vehicles.h"

#include <stdlib.h>
#include <string.h>

#include "model/vehicles.h"
#include "scene/build.h"
#include "scene/imports.h"
#include "scene/names.h"
#include "scene/section.h"
#include "scene/values.h"

/* The defaults that the keys' help tells of. */
static const double usual_proportion = 0.6;
static const double usual_sag = 1.0 / 3;
static const double usual_damping_ratio = 0.5;
static const double earth = 9.81; /* m/s² */

static const char *const control_keys[TL_CONTROLS] = {"torque", "brake", "steering"};

typedef struct vehicle_list {
    const tl_model *model;
    tl_vehicle_def *items;
    size_t count, capacity;
    const char **drivers; /* by body: the name of its vehicle, or NULL */
} vehicle_list;

/* `share` is its part of the body's mass. */
static void build_wheel(const tl_cursor *at, double share, tl_wheel_def *wheel)
{
    if (!tl_read_record(at, wheel)) {
        return;
    }
    if (at->loader->dimensions == 2) {
        TL_FORBID(at, "in a 2D scene", "width", "cornering");
        if (wheel->steers) {
            TL_FORBID(at, "in a 2D scene", "steer");
        }
    }
    wheel->width = tl_given_or(wheel->width, usual_proportion * wheel->radius);
    wheel->travel = tl_given_or(wheel->travel, usual_proportion * wheel->radius);
    wheel->stiffness = tl_given_or(wheel->stiffness, share * earth / (usual_sag * wheel->travel));
    wheel->damping =
        tl_given_or(wheel->damping, 2 * usual_damping_ratio * sqrt(wheel->stiffness * share));
    wheel->intersection = tl_build_intersection(at);
}

static void build_wheels(const tl_cursor *at, double mass, tl_vehicle_def *vehicle)
{
    const tl_cursor list = tl_cursor_key(at, "wheels");
    const size_t count = tl_cursor_count(&list);
    if (count == 0 && list.node != NULL) {
        tl_cursor_fail(&list, "needs at least one wheel");
    }
    tl_wheel_def *wheels = tl_arena_allocate(&at->loader->arena, count, sizeof *wheels);
    tl_buffer name = {0};
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        build_wheel(&item, mass / (double)count, &wheels[i]);
        tl_buffer_truncate(&name, 0);
        tl_buffer_print(&name, "%s/%zu", at->name, i);
        wheels[i].name = tl_arena_copy(&at->loader->arena, name.bytes, name.length);
    }
    tl_buffer_free(&name);
    vehicle->wheels = wheels;
    vehicle->wheel_count = count;
}

/* It turns about a point abreast of the wheels that do not steer, or else of them all. */
static void find_pivot(const tl_cursor *at, tl_vehicle_def *vehicle)
{
    const tl_wheel_def *end = vehicle->wheels + vehicle->wheel_count;
    tl_vec3 middle = {0, 0, 0};
    double fixed = 0;
    double fixed_count = 0;
    for (const tl_wheel_def *wheel = vehicle->wheels; wheel < end; wheel++) {
        middle = tl_vec3_add(middle, wheel->position);
        fixed += wheel->steers ? 0 : wheel->position.x;
        fixed_count += !wheel->steers;
    }
    vehicle->pivot = tl_vec3_scale(middle, 1 / (double)vehicle->wheel_count);
    vehicle->pivot.x = fixed_count > 0 ? fixed / fixed_count : vehicle->pivot.x;
    for (const tl_wheel_def *wheel = vehicle->wheels; wheel < end; wheel++) {
        const double lead = fabs(wheel->position.x - vehicle->pivot.x);
        vehicle->wheelbase = tl_max(vehicle->wheelbase, wheel->steers ? lead : 0);
    }
    if (fixed_count < (double)vehicle->wheel_count && vehicle->wheelbase < TL_SHORTEST) {
        TL_FAIL_AT_KEY(at, "wheels",
                       "has none that steers ahead of or behind the rest; the body's x axis is "
                       "forward");
    }
}

static void refuse_idle_controls(const tl_cursor *at, const tl_vehicle_def *vehicle)
{
    static const char *const reasons[TL_CONTROLS] = {"without a wheel that has drive: true",
                                                     "when every wheel has brake: false",
                                                     "without a wheel that has steer: true"};
    bool used[TL_CONTROLS] = {false};
    for (size_t i = 0; i < vehicle->wheel_count; i++) {
        used[TL_CONTROL_TORQUE] |= vehicle->wheels[i].drives;
        used[TL_CONTROL_BRAKE] |= vehicle->wheels[i].brakes;
        used[TL_CONTROL_STEERING] |= vehicle->wheels[i].steers;
    }
    for (int control = 0; control < TL_CONTROLS; control++) {
        const tl_track *track = &vehicle->controls[control];
        const bool zero = track->key_count == 0 && track->formulas->expression == NULL &&
                          track->formulas->constant == 0;
        const bool flat = control == TL_CONTROL_STEERING && at->loader->dimensions == 2;
        if (!used[control] && !zero) {
            TL_FORBID(at, flat ? "in a 2D scene" : reasons[control], control_keys[control]);
        }
    }
}

static void keep(vehicle_list *list, const tl_vehicle_def *vehicle)
{
    list->drivers[vehicle->body] = vehicle->name;
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof *vehicle);
    list->items[list->count++] = *vehicle;
}

/* -1 after an error. */
static ptrdiff_t find_body(const tl_cursor *at, const vehicle_list *list)
{
    const tl_cursor key = tl_cursor_key(at, "body");
    const ptrdiff_t id = tl_names_body(&key);
    if (id < 0) {
        return -1;
    }
    const char *name = tl_model_body_name(list->model, (size_t)id);
    if (!tl_roster_is_ever(&at->loader->roster, (size_t)id, TL_BODY_DYNAMIC)) {
        tl_cursor_fail(&key, "is \"%.80s\", which is never dynamic, so no wheel can move it", name);
    } else if (list->drivers[id] != NULL) {
        tl_cursor_fail(&key, "is \"%.80s\", which already has the wheels of %.80s", name,
                       list->drivers[id]);
    } else if (strcmp(name, at->name) != 0) {
        tl_names_claim(at, list->model, at->name);
    }
    return id;
}

static void add_vehicle(const tl_cursor *at, void *context)
{
    vehicle_list *list = context;
    const size_t errors = at->loader->diagnostics.errors;
    char no_fields = 0;
    tl_read_record(at, &no_fields);
    const ptrdiff_t id = find_body(at, list);
    tl_vehicle_def vehicle = {.name = at->name, .place = at->place, .body = (size_t)id};
    build_wheels(at, id >= 0 ? tl_model_body(list->model, (size_t)id)->mass.mass : 1, &vehicle);
    for (int control = 0; control < TL_CONTROLS; control++) {
        const tl_cursor track = tl_cursor_key(at, control_keys[control]);
        tl_build_track(&track, &vehicle.controls[control]);
    }
    if (id >= 0 && vehicle.wheel_count > 0 && errors == at->loader->diagnostics.errors) {
        find_pivot(at, &vehicle);
        refuse_idle_controls(at, &vehicle);
    }
    if (id >= 0) {
        keep(list, &vehicle);
    }
}

/* A vehicle of the scene's own on an imported body takes the place of the one that it had. */
static void import_vehicles(tl_loader *loader, const tl_import *import, vehicle_list *list)
{
    const tl_model *source = &import->scene.model;
    for (size_t n = 0; n < source->vehicle_count; n++) {
        tl_vehicle_def vehicle = source->vehicles[n];
        const char *body = import->body_names[vehicle.body];
        const ptrdiff_t id = body != NULL ? tl_roster_find(&loader->roster, body) : -1;
        if (id < 0 || list->drivers[id] != NULL) {
            continue;
        }
        tl_wheel_def *wheels =
            tl_arena_allocate(&loader->arena, vehicle.wheel_count, sizeof *wheels);
        for (size_t i = 0; i < vehicle.wheel_count; i++) {
            wheels[i] = vehicle.wheels[i];
            wheels[i].name = tl_import_name(loader, import, wheels[i].name);
        }
        vehicle.name = tl_import_name(loader, import, vehicle.name);
        vehicle.place = import->place;
        vehicle.body = (size_t)id;
        vehicle.wheels = wheels;
        keep(list, &vehicle);
    }
}

static void gather_wheels(tl_arena *arena, const vehicle_list *list)
{
    size_t count = 0;
    for (size_t n = 0; n < list->count; n++) {
        count += list->items[n].wheel_count;
    }
    tl_wheel_def *next = tl_arena_allocate(arena, count, sizeof *next);
    for (tl_vehicle_def *vehicle = list->items; count > 0 && vehicle < list->items + list->count;
         vehicle++) {
        vehicle->wheels = memcpy(next, vehicle->wheels, vehicle->wheel_count * sizeof *next);
        next += vehicle->wheel_count;
    }
}

void tl_build_vehicles(const tl_cursor *root, tl_model *model)
{
    tl_loader *loader = root->loader;
    const tl_cursor section = tl_cursor_key(root, "vehicles");
    if (section.node == NULL && loader->import_count == 0) {
        return;
    }
    vehicle_list list = {.model = model,
                         .drivers = tl_allocate(loader->roster.count, sizeof(const char *))};
    tl_section_visit(&section, add_vehicle, &list);
    for (size_t i = 0; i < loader->import_count && loader->diagnostics.errors == 0; i++) {
        import_vehicles(loader, &loader->imports[i], &list);
    }
    if (list.count > 1) {
        qsort(list.items, list.count, sizeof *list.items, tl_imports_compare_names);
    }
    gather_wheels(&loader->arena, &list);
    free((void *)list.drivers);
    model->vehicles = tl_build_keep(loader, list.items, list.count, sizeof *list.items);
    model->vehicle_count = list.count;
}
