/* Deformables: their place, mass and material. */
#include "scene/build_deformable.h"

#include "scene/appetite.h"
#include "scene/build_body.h"
#include "scene/build_fields.h"
#include "scene/names.h"
#include "scene/observers.h"
#include "scene/section.h"
#include "scene/values.h"

static const double usual_cloth_density = 0.2; /* kg/m² */
static const double usual_rope_density = 0.1;  /* kg/m */
static const double usual_soft_mass = 1;       /* kg, where there is no volume */
static const double usual_damping = 0.001;     /* s */

/* m/s²; times its mass over its mean edge, this is a soft body's usual stiffness. */
static const double usual_soft_load = 10 * 9.81;

/* Bending over twisting for a round bar: 1 + Poisson's ratio. */
static const double round_bar = 1.3;

/* The usual radius is the lesser of these shares, of the mean edge and of the whole size. */
static const double radius_by_edge = 0.2;
static const double radius_by_size = 0.01;

/* kg; the solver holds a vertex's inverse mass in a float. */
static const double lightest = 1e-25;
static const double heaviest = 1e25;

typedef struct deformable_list {
    const tl_model *model;
    tl_deformable_def *items;
    size_t count, capacity;
} deformable_list;

static double mean_edge(const tl_deformable_def *def)
{
    double sum = 0;
    for (size_t i = 0; i < def->edge_count; i++) {
        sum += tl_edge_length(def, i);
    }
    return sum / (double)def->edge_count;
}

static bool place_net(const tl_cursor *at, const tl_net *net, tl_deformable_def *def)
{
    tl_loader *loader = at->loader;
    tl_vec3 *vertices = tl_arena_allocate(&loader->arena, net->vertex_count, sizeof *vertices);
    for (size_t i = 0; i < net->vertex_count; i++) {
        vertices[i] = tl_pose_apply(def->pose, net->vertices[i]);
        vertices[i].z = loader->dimensions == 2 ? 0 : vertices[i].z;
    }
    def->vertices = vertices;
    def->vertex_count = net->vertex_count;
    loader->vertex_count += net->vertex_count;
    tl_net_join(net, loader->dimensions, &loader->arena, def);
    for (size_t i = 0; i < def->edge_count; i++) {
        if (!(tl_edge_length(def, i) >= TL_SHORTEST)) {
            return tl_cursor_fail(at, "has an edge of no length, between vertices %u and %u",
                                  (unsigned)def->edges[i].ends[0], (unsigned)def->edges[i].ends[1]);
        }
    }
    return true;
}

/* `measure` is the sum of its shares, and `bulk_density` its material's. */
static double whole_mass(const tl_cursor *at, const tl_deformable_entry *entry,
                         const tl_deformable_def *def, double measure, double bulk_density)
{
    if (!isnan(entry->mass)) {
        TL_FORBID(at, "beside mass", "density");
        return entry->mass;
    }
    switch (def->type) {
    case TL_DEFORMABLE_CLOTH:
        return measure * tl_given_or(entry->density, usual_cloth_density);
    case TL_DEFORMABLE_ROPE:
    case TL_DEFORMABLE_ROD:
        return measure * tl_given_or(entry->density, usual_rope_density);
    default:
        if (!def->closed) {
            TL_FORBID(at, "on a soft body that encloses no volume; give its mass", "density");
            return usual_soft_mass;
        }
        return tl_enclosed_volume(def, at->loader->dimensions) *
               tl_given_or(entry->density, bulk_density);
    }
}

/* Returns the whole mass. */
static double build_masses(const tl_cursor *at, const tl_deformable_entry *entry, const tl_net *net,
                           double bulk_density, tl_deformable_def *def)
{
    double *masses = tl_arena_allocate(&at->loader->arena, def->vertex_count, sizeof *masses);
    double measure = 0;
    for (size_t i = 0; i < def->vertex_count; i++) {
        masses[i] = def->type == TL_DEFORMABLE_SOFT ? 1 : net->shares[i];
        measure += masses[i];
    }
    const double mass = whole_mass(at, entry, def, measure, bulk_density);
    def->masses = masses;
    for (size_t i = 0; i < def->vertex_count; i++) {
        masses[i] = mass * masses[i] / measure;
        if (!(masses[i] >= lightest && masses[i] <= heaviest)) {
            tl_cursor_fail(at, "gives vertex %zu a mass of %.3g kg; it must be from %g to %g kg", i,
                           masses[i], lightest, heaviest);
            break;
        }
    }
    return mass;
}

static void build_elasticity(const tl_deformable_entry *entry, double mass, tl_deformable_def *def)
{
    const bool soft = def->type == TL_DEFORMABLE_SOFT;
    if (def->type != TL_DEFORMABLE_SOLID) {
        def->stiffness = tl_given_or(entry->stiffness,
                                     soft ? usual_soft_load * mass / mean_edge(def) : HUGE_VAL);
    }
    def->bending = entry->bending;
    def->twisting = tl_given_or(entry->twisting, entry->bending / round_bar);
    const bool elastic = def->stiffness < HUGE_VAL || def->bending > 0;
    def->damping = tl_given_or(entry->damping, elastic && !soft ? usual_damping : 0);
    def->pressure = entry->pressure;
    def->tear = entry->tear;
}

static void refuse_idle_keys(const tl_cursor *at, tl_deformable_def *def)
{
    if (def->stiffness == HUGE_VAL && def->type == TL_DEFORMABLE_SOFT) {
        TL_FAIL_AT_KEY(at, "stiffness", "cannot be inf for a soft body, whose edges are springs");
    } else if (def->stiffness == HUGE_VAL && def->tear < HUGE_VAL) {
        TL_FAIL_AT_KEY(at, "tear", "needs a finite stiffness: without one, no edge stretches");
    }
    if (def->pressure != 0 && !def->closed) {
        TL_FAIL_AT_KEY(at, "pressure", "needs a closed surface, and this one is open");
    }
    if (at->loader->dimensions == 2) {
        TL_FORBID(at, "in a 2D scene", "twisting");
        def->twisting = 0;
        if (def->bending > 0 && !def->chain) {
            TL_FAIL_AT_KEY(at, "bending",
                           "does nothing to a sheet that lies in the plane of a 2D scene; one "
                           "number for size gives a strip seen edge on");
        }
    }
}

static void build_start(const tl_cursor *at, const tl_deformable_entry *entry,
                        const tl_model *model, tl_deformable_def *def)
{
    def->velocity = entry->velocity;
    def->angular_velocity = tl_vec3_scale(entry->angular_velocity, TL_DEGREE);
    def->may_sleep = entry->sleep.enabled && model->sleep.enabled;
    def->starts_asleep = entry->sleep.asleep && def->may_sleep;
    def->sleep_speed = tl_max(entry->sleep.linear_speed, at->loader->sleep_speed);
    const tl_cursor sleep = tl_cursor_key(at, "sleep");
    const tl_cursor asleep = tl_cursor_key(&sleep, "asleep");
    if (!entry->sleep.asleep) {
        return;
    }
    if (!entry->sleep.enabled) {
        tl_cursor_fail(&asleep, "does nothing with enabled: false");
    } else if (tl_vec3_length(def->velocity) + tl_vec3_length(def->angular_velocity) > 0) {
        tl_cursor_fail(at, "starts asleep, so it cannot have a velocity or an angular_velocity");
    } else if (!def->may_sleep && (at->copy == NULL || at->copy->numbers[3] == 0)) {
        tl_cursor_warn(&asleep, "does nothing, since the scene's sleep is not enabled");
    }
}

static void build_matter(const tl_cursor *at, const tl_deformable_entry *entry, const tl_net *net,
                         tl_deformable_def *def)
{
    const tl_finish_entry finish = {{NAN, entry->friction, NAN, NAN}, true};
    const tl_stuff stuff = tl_build_stuff(at, &finish, NULL);
    const tl_cursor material = tl_cursor_key(at, "material");
    TL_WARN_IDLE(&material, "on a deformable", "restitution", "rolling_friction");
    if (def->type != TL_DEFORMABLE_SOFT && def->type != TL_DEFORMABLE_SOLID) {
        TL_WARN_IDLE(&material, "on what has no volume; give the density beside material",
                     "density");
    }
    const tl_bounds box = tl_bounds_of(net->vertices, net->vertex_count);
    const double size = tl_vec3_length(tl_vec3_sub(box.max, box.min));
    build_elasticity(entry, build_masses(at, entry, net, stuff.density, def), def);
    def->radius =
        tl_given_or(entry->radius, tl_min(radius_by_edge * mean_edge(def), radius_by_size * size));
    def->friction = stuff.finish.friction;
    def->fluid_friction = tl_given_or(entry->fluid_friction, -1);
    def->filter = stuff.finish.filter;
    def->self_collision = entry->self_collision;
    def->gravity_weight = entry->field_weights.gravity;
    def->simulation_distance = tl_build_distance(at);
    def->response = tl_build_response(at, &entry->field_weights);
    tl_build_check_aerodynamics(at, def);
    refuse_idle_keys(at, def);
}

/* A vertex keeps a contact with each other that is within twice the radius. */
static void check_own_contacts(const tl_cursor *at, const tl_deformable_def *def)
{
    const double bytes_a_contact = 150;
    const double count = (double)def->vertex_count;
    const double edges = 2 * def->radius / mean_edge(def);
    const double near = def->face_count > 0 ? 3 * edges * edges : 2 * edges;
    tl_appetite_check(at, count * tl_min(near, count) / 2, "contacts with itself at this radius",
                      bytes_a_contact);
}

static void add_deformable(const tl_cursor *at, void *context)
{
    deformable_list *list = context;
    tl_deformable_entry entry = {0};
    const bool read = tl_read_record(at, &entry);
    tl_deformable_def def = {.name = at->name, .place = at->place, .type = entry.type};
    tl_net net = {0};
    tl_names_claim(at, list->model, at->name);
    if (read && tl_build_pose(at, &entry.placement, &def.pose) &&
        (def.type == TL_DEFORMABLE_SOLID ? tl_build_solid_net(at, &entry, &net, &def)
                                         : tl_build_net(at, &entry, &net)) &&
        place_net(at, &net, &def)) {
        build_matter(at, &entry, &net, &def);
        if (def.self_collision) {
            check_own_contacts(at, &def);
        }
        build_start(at, &entry, list->model, &def);
        tl_build_pins(at, list->model, &def);
        tl_build_goal(at, list->model, &def);
    }
    tl_net_free(&net);
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof def);
    list->items[list->count++] = def;
}

void tl_build_deformables(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "deformables");
    deformable_list list = {.model = model};
    tl_section_visit(&section, add_deformable, &list);
    model->deformables = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->deformable_count = list.count;
}
