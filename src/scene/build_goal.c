/* A deformable's goal: its weights, its springs and its target. */
#include "scene/build_deformable.h"

#include "model/goal.h"
#include "scene/files.h"
#include "scene/values.h"

/* 1/s²: a vertex of weight 0.5 swings at 10 rad/s. */
static const double usual_stiffness = 100;

/* A weight this near to 1 is 1, whatever an expression's rounding. */
static const double weight_forgiveness = 1e-9;

static bool read_weight_list(const tl_cursor *list, size_t count, double *weights)
{
    if (tl_cursor_count(list) != count) {
        return tl_cursor_fail(list, "has %zu weights, but the mesh has %zu vertices",
                              tl_cursor_count(list), count);
    }
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(list, i);
        tl_formula formula = {0};
        if (!tl_read_formula(&item, &formula)) {
            return false;
        }
        if (formula.expression != NULL || !(formula.constant >= 0 && formula.constant <= 1)) {
            return tl_cursor_fail(&item, "must be a number from 0 to 1");
        }
        weights[i] = formula.constant;
    }
    return true;
}

static bool read_weight_file(const tl_cursor *at, size_t count, double *weights)
{
    tl_columns columns;
    char no_fields = 0;
    if (!tl_read_record(at, &no_fields) || !tl_files_weights(at, count, &columns)) {
        return false;
    }
    if (columns.rows != count) {
        return tl_cursor_fail(at, "has %zu weights in \"%.500s\", but the mesh has %zu vertices",
                              columns.rows, columns.path, count);
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] = columns.values[0][i];
        if (!(weights[i] >= 0 && weights[i] <= 1)) {
            tl_diagnostics_error(&at->loader->diagnostics,
                                 (tl_place){columns.path, columns.lines[i], 0},
                                 "a weight must be from 0 to 1, not %.10g", weights[i]);
            return false;
        }
    }
    return true;
}

static bool read_weights(const tl_cursor *goal, const tl_deformable_def *def, double *weights)
{
    tl_cursor at = tl_cursor_key(goal, "weights");
    tl_formula formula = {1, NULL};
    if (tl_files_is_table_name(&at)) {
        const tl_pair pair = {tl_node_scalar(&at.loader->arena, at.node, "file"), at.node, 0};
        at.node = tl_node_map(&at.loader->diagnostics, at.node, &pair, 1);
    }
    if (tl_cursor_is_map(&at)) {
        return read_weight_file(&at, def->vertex_count, weights);
    }
    if (at.node != NULL && at.node->kind == TL_NODE_LIST) {
        return read_weight_list(&at, def->vertex_count, weights);
    }
    if (at.node != NULL && !tl_read_formula(&at, &formula)) {
        return false;
    }
    for (size_t i = 0; i < def->vertex_count; i++) {
        const double weight = tl_formula_value(&formula, 0, def->vertices[i]);
        if (isnan(weight)) {
            return tl_cursor_fail(&at, "has no value at vertex %zu", i);
        }
        weights[i] = tl_clamp(weight, 0, 1);
    }
    return true;
}

static bool build_target(const tl_cursor *goal_at, const tl_model *model,
                         const tl_deformable_def *def, tl_goal_def *goal)
{
    const tl_cursor at = tl_cursor_key(goal_at, "target");
    tl_target_entry entry = {0};
    if (!tl_cursor_is_map(&at)) {
        return at.node == NULL || tl_read_word(&at, &(int){0});
    }
    if (!tl_read_record(&at, &entry)) {
        return false;
    }
    const bool moves = tl_cursor_has(&at, "motion");
    if (moves + tl_cursor_has(&at, "body") + tl_cursor_has(&at, "file") != 1) {
        return tl_cursor_lacks(&at, "just one of \"motion\", \"body\" and \"file\"");
    }
    if (tl_cursor_has(&at, "file")) {
        goal->kind = TL_TARGET_CACHE;
        return (model->dimensions == 3 || TL_FORBID(&at, "in a 2D scene", "up")) &&
               tl_build_cache(&at, &entry, def, &goal->cache);
    }
    if (!TL_FORBID(&at, "without a file", "first", "frame_rate", "start", "interpolate", "loop",
                   "scale", "up")) {
        return false;
    }
    if (moves) {
        goal->kind = TL_TARGET_MOTION;
        goal->motion = tl_build_motion(&at);
        return goal->motion != NULL;
    }
    const tl_cursor body = tl_cursor_key(&at, "body");
    const ptrdiff_t id = tl_build_holder(&body, model);
    if (id >= 0) {
        goal->kind = TL_TARGET_BODY;
        goal->body = (size_t)id;
        goal->body_pose = tl_body_first_pose(model, goal->body);
    }
    return id >= 0;
}

/* Pins come first, and then it makes a pin of each vertex that follows exactly. Returns whether it
 * acts on any vertex. */
static bool hold_followers(tl_arena *arena, const tl_goal_def *goal, double *weights,
                           tl_deformable_def *def)
{
    size_t count = def->pin_count;
    bool acts = false;
    for (size_t i = 0; i < def->pin_count; i++) {
        weights[def->pins[i].vertex] = 0;
    }
    for (size_t i = 0; i < def->vertex_count; i++) {
        count += weights[i] == 1;
        acts |= weights[i] > 0;
    }
    tl_pin_def *pins = tl_arena_allocate(arena, count, sizeof *pins);
    for (uint32_t i = 0, old = 0, next = 0; i < def->vertex_count; i++) {
        if (old < def->pin_count && def->pins[old].vertex == i) {
            pins[next++] = def->pins[old++];
        } else if (weights[i] == 1) {
            pins[next++] =
                (tl_pin_def){i, goal->kind == TL_TARGET_BODY ? (ptrdiff_t)goal->body : -1};
        }
    }
    def->pins = pins;
    def->pin_count = count;
    return acts;
}

/* Followers are on target from the first, and the rest would be jerked if they were left behind. */
static void start_on_target(tl_arena *arena, tl_deformable_def *def)
{
    bool led = false;
    for (size_t i = 0; i < def->pin_count; i++) {
        led |= tl_goal_leads(def->goal, def->pins[i].vertex);
    }
    if (!led) {
        return;
    }
    const tl_aim aim = tl_goal_aim(def, 0);
    tl_vec3 *positions = tl_arena_allocate(arena, def->vertex_count, sizeof *positions);
    for (size_t i = 0; i < def->vertex_count; i++) {
        positions[i] = tl_aim_at(&aim, i);
    }
    for (size_t i = 0; i < def->pin_count; i++) {
        const size_t vertex = def->pins[i].vertex;
        positions[vertex] =
            tl_goal_leads(def->goal, vertex) ? positions[vertex] : def->vertices[vertex];
    }
    def->start.positions = positions;
}

static void build_springs(const tl_goal_entry *entry, const tl_deformable_def *def,
                          tl_goal_def *goal)
{
    double mass = 0;
    for (size_t i = 0; i < def->vertex_count; i++) {
        mass += def->masses[i];
    }
    goal->stiffness = isnan(entry->stiffness) ? usual_stiffness : entry->stiffness / mass;
    goal->damping = isnan(entry->damping) ? 2 * sqrt(goal->stiffness) : entry->damping / mass;
}

void tl_build_goal(const tl_cursor *deformable, const tl_model *model, tl_deformable_def *def)
{
    const tl_cursor at = tl_cursor_key(deformable, "goal");
    tl_arena *arena = &at.loader->arena;
    const size_t errors = at.loader->diagnostics.errors;
    tl_goal_entry entry = {0};
    if (at.node == NULL || !tl_read_record(&at, &entry)) {
        return;
    }
    tl_goal_def *goal = tl_arena_allocate(arena, 1, sizeof *goal);
    double *weights = tl_arena_allocate(arena, def->vertex_count, sizeof *weights);
    const bool weighed = read_weights(&at, def, weights);
    if (!build_target(&at, model, def, goal) || !weighed ||
        at.loader->diagnostics.errors > errors) {
        return;
    }
    for (size_t i = 0; i < def->vertex_count; i++) {
        weights[i] *= entry.strength;
        weights[i] = weights[i] > 1 - weight_forgiveness ? 1 : weights[i];
    }
    goal->weights = weights;
    build_springs(&entry, def, goal);
    if (hold_followers(arena, goal, weights, def)) {
        def->goal = goal;
        start_on_target(arena, def);
    } else if (!tl_cursor_has(&at, "strength")) {
        tl_cursor_warn(&at, "does nothing without a strength");
    } else if (entry.strength > 0) {
        tl_cursor_warn(&at, "does nothing: each vertex is pinned, or has a weight of 0");
    }
    if (def->goal != NULL && def->starts_asleep && tl_goal_will_move(goal, 0)) {
        tl_cursor_fail(&at, "has a target that moves, so its deformable cannot start asleep");
    }
}
