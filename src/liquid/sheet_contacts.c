#include "liquid/sheet_contacts.h"

#include <stdlib.h>

#include "base/memory.h"
#include "liquid/passes.h"

/* Two feet whose normals agree more than this are one plane. */
static const double same_plane = 0.95;

/* Many layers of a crumpled sheet hide no more of the kernel than this. */
static const double fullest_cover = 0.95;

tl_patch *tl_sheet_patches(const tl_liquid *liquid)
{
    const tl_sheets *sheets = liquid->surfaces->sheets;
    tl_patch *patches = tl_allocate(sheets->count, sizeof *patches);
    const double unit = liquid->kernel.radius * liquid->rules.spacing;
    for (size_t id = 0; id < sheets->count; id++) {
        const tl_sheet *sheet = &sheets->items[id];
        const bool line = sheets->dimensions == 3 && sheet->def->face_count == 0;
        patches[id] = (tl_patch){
            .kind = TL_PATCH_ROUNDED,
            .fullness = line ? (float)sqrt(tl_ball_fullness(sheet->radius / unit)) : 1,
            .friction = (float)sheet->def->fluid_friction,
            .moves = true,
            .yields = sheet->def->closed, /* so that it sheds a film, as a body does */
            .displaces = true,
            .span = HUGE_VALF,
        };
    }
    return patches;
}

typedef struct finding {
    const tl_liquid_pass *pass;
    const tl_sheets *sheets;
    tl_sheet_contacts *contacts;
    tl_sheet_feet *feet;
    tl_vec3 point;
    double reach; /* m */
    size_t near;  /* sheets */
} finding;

/* Moves it up among the planes, unless one of those faces the same way. */
static void try_as_plane(tl_sheet_meeting *meeting, tl_sheet_contact *items, size_t index)
{
    const tl_sheet_contact contact = items[index];
    for (size_t n = 0; n < meeting->plane_count; n++) {
        if (tl_vec3_dot(tl_vec3_load(items[n].normal), tl_vec3_load(contact.normal)) > same_plane) {
            return;
        }
    }
    if (meeting->plane_count < TL_SHEET_PLANES) {
        items[index] = items[meeting->plane_count];
        items[meeting->plane_count++] = contact;
    }
}

static void add_feet(const finding *finder, tl_sheet_meeting *meeting)
{
    const tl_liquid_pass *pass = finder->pass;
    tl_sheet_contacts *contacts = finder->contacts;
    const tl_sheet_feet *feet = finder->feet;
    const double radius = finder->sheets->items[meeting->sheet].radius;
    const double full = pass->wall_cover * pass->liquid->sheet_patches[meeting->sheet].fullness;
    double cover = meeting->cover;
    tl_vec3 slope = tl_vec3_load(meeting->slope);
    contacts->items = tl_reserve(contacts->items, &contacts->item_capacity,
                                 contacts->item_count + feet->count, sizeof *contacts->items);
    for (const tl_sheet_foot *foot = feet->items; foot < feet->items + feet->count; foot++) {
        const double distance = (foot->distance - radius) / pass->liquid->neighbors.radius;
        const double t = tl_clamp(1 - (distance + pass->wall_skin) / pass->wall_reach, 0, 1);
        const double cubed = t * t * t * full * foot->count;
        const tl_vec3 normal = foot->distance > 0 ? tl_vec3_scale(foot->offset, 1 / foot->distance)
                                                  : tl_vec3_axis(finder->sheets->dimensions - 1);
        tl_sheet_contact *contact = &contacts->items[contacts->item_count++];
        *contact = (tl_sheet_contact){foot->place, (float)distance,
                                      .steepness = (float)(4 * cubed / pass->wall_reach)};
        tl_vec3_store(contact->normal, normal);
        cover += cubed * t;
        slope = tl_vec3_add_scaled(slope, normal, contact->steepness);
        meeting->count++;
        if (foot->count > 0) {
            try_as_plane(meeting, contacts->items + meeting->first, meeting->count - 1);
        }
    }
    meeting->cover = (float)tl_clamp(cover, 0, fullest_cover);
    tl_vec3_store(meeting->slope, slope);
}

/* A sheet that is met again, across a periodic side, adds to the same meeting. */
static void meet_sheet(void *context, size_t id, tl_vec3 shift)
{
    finding *finder = context;
    tl_sheet_contacts *contacts = finder->contacts;
    tl_sheet_feet_find(finder->sheets, id, tl_vec3_add(finder->point, shift),
                       finder->reach + finder->sheets->items[id].radius, finder->feet);
    if (finder->feet->count == 0) {
        return;
    }
    if (finder->near == 0 || contacts->meetings[contacts->meeting_count - 1].sheet != id) {
        contacts->meetings = tl_reserve(contacts->meetings, &contacts->meeting_capacity,
                                        contacts->meeting_count + 1, sizeof *contacts->meetings);
        contacts->meetings[contacts->meeting_count++] =
            (tl_sheet_meeting){(uint32_t)id, .first = (uint32_t)contacts->item_count};
        finder->near++;
    }
    add_feet(finder, &contacts->meetings[contacts->meeting_count - 1]);
}

static void count_sheet(void *context, size_t id, tl_vec3 shift)
{
    (void)id;
    (void)shift;
    ((finding *)context)->near++;
}

void tl_sheet_contacts_find(const tl_liquid_pass *pass, size_t block, int worker)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_neighbors *neighbors = &liquid->neighbors;
    tl_sheet_contacts *contacts = &liquid->reactions.blocks[block].sheets;
    finding finder = {pass, liquid->surfaces->sheets, contacts, &liquid->workers[worker].feet,
                      .reach = pass->wall_search * neighbors->radius};
    tl_sheets_visit(finder.sheets, NULL,
                    tl_bounds_widen(tl_neighbors_bounds(neighbors, block), finder.reach),
                    count_sheet, &finder);
    contacts->first = neighbors->grid.blocks[block].first;
    contacts->count = neighbors->grid.blocks[block].count;
    contacts->meeting_count = contacts->item_count = 0;
    contacts->most_touches = TL_SHEET_PLANES * finder.near;
    if (finder.near == 0) {
        return;
    }
    contacts->starts = tl_reserve(contacts->starts, &contacts->start_capacity, contacts->count + 1,
                                  sizeof *contacts->starts);
    contacts->starts[0] = 0;
    for (size_t n = 0, i = contacts->first; n < contacts->count; n++, i++) {
        finder.point = tl_liquid_position_now(liquid, i);
        finder.near = 0;
        tl_sheets_visit(finder.sheets,
                        tl_fluid_filter(&liquid->model->fluids[liquid->particles->fluid[i]]),
                        tl_bounds_widen((tl_bounds){finder.point, finder.point}, finder.reach),
                        meet_sheet, &finder);
        contacts->starts[n + 1] = (uint32_t)contacts->meeting_count;
    }
}

void tl_sheet_contacts_free(tl_sheet_contacts *contacts)
{
    free(contacts->starts);
    free(contacts->meetings);
    free(contacts->items);
    free(contacts->loads);
}

void tl_sheet_contacts_give(const tl_liquid *liquid, tl_sheet_contacts *contacts,
                            tl_sheet_load load, tl_vec3 kick, float tied)
{
    const tl_particles *particles = liquid->particles;
    const double mass = liquid->rest_density[load.particle] *
                        tl_particle_volume(particles->spacing, particles->dimensions);
    if (tied == 0 && kick.x == 0 && kick.y == 0 && kick.z == 0) {
        return;
    }
    load.fluid = particles->fluid[load.particle];
    load.tied = (float)(tied * mass);
    tl_vec3_store(load.impulse, tl_vec3_scale(kick, -mass));
    contacts->loads = tl_reserve(contacts->loads, &contacts->load_capacity,
                                 contacts->load_count + 1, sizeof load);
    contacts->loads[contacts->load_count++] = load;
}

/* A vertex that took up mass only while it is pressed would gain energy from its own vibration. So
 * the tie goes by distance alone, without a jump, and is whole wherever a particle can rest. */
void tl_sheet_contacts_bear(const tl_liquid *liquid, tl_sheet_contacts *contacts,
                            const tl_sheet_blow *blow, float tying)
{
    const tl_sheet_meeting *meeting = &contacts->meetings[blow->meeting];
    const tl_sheet_contact *items = contacts->items + meeting->first;
    double net = 0;
    double gross = 0x1p-60;
    for (uint32_t n = 0; blow->plane == 0 && n < meeting->count; n++) {
        net += items[n].steepness;
        gross += tl_max(items[n].steepness, 0);
    }
    const double whole =
        tl_clamp(tying * net / liquid->sheet_patches[meeting->sheet].fullness, 0, 1);
    for (uint32_t n = 0; n < meeting->count; n++) {
        tl_vec3 kick =
            tl_vec3_scale(tl_vec3_load(items[n].normal), blow->push * items[n].steepness);
        double tied = whole * tl_max(items[n].steepness, 0) / gross;
        if (n == blow->plane) {
            kick = tl_vec3_add(kick, tl_vec3_load(blow->kick));
            tied = tl_max(tied, blow->tied);
        }
        tl_sheet_contacts_give(
            liquid, contacts,
            (tl_sheet_load){items[n].place, meeting->sheet, .particle = blow->particle}, kick,
            (float)tied);
    }
}
