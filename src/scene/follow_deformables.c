/* Which changes of a deformable can apply in the middle of a run. */
#include "scene/follow.h"

#include <string.h>

#include "base/equal.h"
#include "model/goal.h"
#include "scene/node.h"

/* Of its size: how far a new target may be from the old one, for a vertex that follows exactly. */
static const double widest_leap = 1e-6;

static bool same_mesh(const tl_deformable_def *a, const tl_deformable_def *b)
{
    bool same = a->vertex_count == b->vertex_count && a->edge_count == b->edge_count &&
                a->face_count == b->face_count && a->tetrahedron_count == b->tetrahedron_count;
    for (size_t i = 0; same && i < a->vertex_count; i++) {
        same = tl_vec3_equal(a->vertices[i], b->vertices[i]);
    }
    for (size_t i = 0; same && i < a->edge_count; i++) {
        same = memcmp(a->edges[i].ends, b->edges[i].ends, sizeof a->edges[i].ends) == 0;
    }
    return same;
}

/* Where the world or a goal holds a vertex. */
static tl_vec3 held_at(const tl_deformable_def *def, size_t vertex, double time)
{
    if (!tl_goal_leads(def->goal, vertex)) {
        return tl_first_vertices(def)[vertex];
    }
    const tl_aim aim = tl_goal_aim(def, time);
    return tl_aim_at(&aim, vertex);
}

/* The first vertex that `b` holds where `a` does not, or -1. */
static ptrdiff_t find_new_hold(const tl_deformable_def *a, const tl_deformable_def *b,
                               const tl_heir *bodies, double time)
{
    const tl_bounds box = tl_bounds_of(a->vertices, a->vertex_count);
    const double leap = widest_leap * tl_vec3_length(tl_vec3_sub(box.max, box.min));
    size_t old = 0;
    for (const tl_pin_def *pin = b->pins; pin < b->pins + b->pin_count; pin++) {
        while (old < a->pin_count && a->pins[old].vertex < pin->vertex) {
            old++;
        }
        if (old == a->pin_count || a->pins[old].vertex != pin->vertex) {
            return pin->vertex;
        }
        const ptrdiff_t body = a->pins[old].body;
        const tl_vec3 apart =
            tl_vec3_sub(held_at(a, pin->vertex, time), held_at(b, pin->vertex, time));
        /* Nothing would stop a vertex that its goal has left in motion. */
        const bool stranded =
            tl_goal_leads(a->goal, pin->vertex) && !tl_goal_leads(b->goal, pin->vertex);
        if ((body < 0) != (pin->body < 0) || (body >= 0 && bodies[body].id != pin->body) ||
            stranded || !(tl_vec3_length(apart) <= leap)) {
            return pin->vertex;
        }
    }
    return -1;
}

static tl_status follow_one(const tl_deformable_def *a, const tl_deformable_def *b,
                            const tl_heir *bodies, double time, tl_error *error)
{
    const char *fixed = a->type != b->type ? "type"
                        : !same_mesh(a, b) ? "mesh or placement"
                        : !tl_vec3_equal(a->velocity, b->velocity) ||
                                !tl_vec3_equal(a->angular_velocity, b->angular_velocity)
                            ? "first velocity"
                            : NULL;
    if (fixed != NULL) {
        return tl_fail(error, TL_BAD_INPUT,
                       "deformables.%s cannot change its %s in the middle of a run", a->name,
                       fixed);
    }
    if (a->tear < HUGE_VAL && b->tear == HUGE_VAL) {
        return tl_fail(
            error, TL_BAD_INPUT,
            "deformables.%s.tear cannot become inf in the middle of a run; make it large", a->name);
    }
    const ptrdiff_t vertex = find_new_hold(a, b, bodies, time);
    return vertex < 0 ? TL_OK
                      : tl_fail(error, TL_BAD_INPUT,
                                "deformables.%s would hold vertex %td in a new way; in the middle "
                                "of a run, pins and goals can only let go",
                                a->name, vertex);
}

tl_status tl_follow_deformables(const tl_model *before, const tl_model *after,
                                const tl_heir *bodies, int64_t step, tl_error *error)
{
    for (size_t id = 0; id < before->deformable_count || id < after->deformable_count; id++) {
        const int order =
            id == before->deformable_count ? 1
            : id == after->deformable_count
                ? -1
                : tl_name_compare(before->deformables[id].name, after->deformables[id].name);
        if (order != 0) {
            return tl_fail(
                error, TL_BAD_INPUT, "deformables.%s cannot be %s in the middle of a run; %s",
                (order > 0 ? after : before)->deformables[id].name, order > 0 ? "added" : "removed",
                order > 0 ? "import the snapshot into a new scene"
                          : "the timeline's remove takes it away");
        }
        TL_TRY(follow_one(&before->deformables[id], &after->deformables[id], bodies,
                          (double)step * before->step, error));
    }
    return TL_OK;
}
