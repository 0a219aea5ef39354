/* Probes in a scene whose walls move: those that a body carries, and those that lie on a wall. */
#include "base/equal.h"
#include "world/parts.h"

bool tl_probe_ride(const tl_probes *probes, tl_probe *probe, tl_pose carrier)
{
    if (tl_pose_equal(carrier, probe->carrier)) {
        return false;
    }
    const tl_probe_def *def = probe->def;
    const tl_pose start = tl_model_body_start(probes->model, (size_t)def->body).pose;
    const tl_quat turn = tl_quat_multiply(carrier.rotation, tl_quat_inverse(start.rotation));
    probe->carrier = carrier;
    probe->position = tl_pose_apply(carrier, tl_pose_unapply(start, probe->home));
    probe->direction = tl_vec3_normalize(tl_quat_rotate(turn, def->direction));
    probe->wall_normal = tl_quat_rotate(turn, probe->home_normal);
    if (def->has_region) {
        probe->region.pose =
            (tl_pose){tl_pose_apply(carrier, tl_pose_unapply(start, def->region.pose.position)),
                      tl_quat_multiply(turn, def->region.pose.rotation)};
        probe->bounds = tl_region_bounds(&probe->region, probes->model->dimensions);
    }
    return true;
}

bool tl_probe_board(const tl_world *world, tl_probe *probe)
{
    probe->ground = NULL;
    if (probe->def->body < 0 || !world->coupling.active) {
        return true;
    }
    const ptrdiff_t slot = tl_rigid_find(world->bodies.rigid, (size_t)probe->def->body);
    if (slot >= 0) {
        probe->ground = &world->surfaces.owners[slot];
        tl_probe_ride(&world->probes, probe, probe->ground->pose);
    }
    return slot >= 0;
}

static void add_body(tl_surfaces *surfaces, const tl_model *model, size_t id)
{
    const tl_pose start = tl_model_body_start(model, id).pose;
    const tl_pose pose = {tl_vec3_sub(start.position, model->origin), start.rotation};
    tl_surfaces_add_body(surfaces, tl_model_body(model, id), id, pose, false);
}

/* It lies only on what stays with it: the body that carries it, or else the static ones. */
void tl_probe_mount(const tl_probes *probes, tl_probe *probe)
{
    const tl_model *model = probes->model;
    const ptrdiff_t body = probe->def->body;
    const bool lively = tl_bodies_lively(model);
    tl_surfaces own = tl_surfaces_like(probes->surfaces);
    if (body >= 0 && ((size_t)body >= model->body_count ||
                      tl_model_body(model, (size_t)body)->type != TL_BODY_STATIC)) {
        add_body(&own, model, (size_t)body);
    } else {
        for (size_t id = 0; lively && id < model->body_count; id++) {
            if (tl_model_body(model, id)->type == TL_BODY_STATIC) {
                add_body(&own, model, id);
            }
        }
    }
    tl_surfaces_index(&own);
    tl_probes among = *probes;
    among.surfaces = lively ? &own : probes->surfaces;
    tl_gauge_mount(&among, probe);
    if (probe->wall.surface != NULL) {
        probe->wall_piece = *probe->wall.surface;
        probe->wall.surface = &probe->wall_piece;
        probe->home = tl_vec3_add(probe->position, model->origin);
        probe->home_normal = probe->wall_normal;
    }
    tl_surfaces_free(&own);
}

tl_vec3 tl_probe_observe(const tl_world *world, const tl_probe *probe)
{
    const double spacing = world->model->particles.spacing;
    if (probe->wall_area > 0 && world->coupling.active &&
        tl_surfaces_clearance(&world->surfaces, probe->position, spacing / 2).surface == NULL) {
        /* The timeline has taken its wall away. */
        tl_probe loose = *probe;
        loose.wall_area = 0;
        loose.wall_normal = (tl_vec3){0, 0, 0};
        return tl_gauge_read(world, &loose);
    }
    return tl_gauge_read(world, probe);
}
