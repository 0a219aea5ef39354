/* The columns of granular particles, and their way back from a saved state. */

#include "granular/passes.h"

typedef struct column_family {
    const char *names[9]; /* by axis, term, or component and axis */
    const char *units, *description;
} column_family;

static const column_family positions = {
    .names = {"grains/position_x", "grains/position_y", "grains/position_z"}};
static const column_family velocities = {
    .names = {"grains/velocity_x", "grains/velocity_y", "grains/velocity_z"}};
static const column_family residues = {{"grains/residue_x", "grains/residue_y", "grains/residue_z"},
                                       "m/s",
                                       "Velocity that the grid does not show"};
static const column_family gradients = {
    {"grains/gradient_xx", "grains/gradient_xy", "grains/gradient_xz", "grains/gradient_yx",
     "grains/gradient_yy", "grains/gradient_yz", "grains/gradient_zx", "grains/gradient_zy",
     "grains/gradient_zz"},
    "1/s",
    "Of a component of velocity, along an axis"};
static const column_family shapes = {{"grains/shape_xx", "grains/shape_yy", "grains/shape_zz",
                                      "grains/shape_xy", "grains/shape_yz", "grains/shape_xz"},
                                     "1",
                                     "Elastic left Cauchy-Green tensor at constant volume, less I"};
static const column_family slopes = {
    {"grains/slope_x", "grains/slope_y", "grains/slope_z"}, "1", "Change of expansion over a cell"};
static const column_family grips = {
    {"grains/grip_x", "grains/grip_y", "grains/grip_z"}, "spacing", "Stretch of a wall's friction"};
static const column_family pressings = {
    {"grains/pressing_x", "grains/pressing_y", "grains/pressing_z"},
    "m/s^2",
    "From walls, without friction"};
static const column_family contacts = {{"grains/contact_x", "grains/contact_y", "grains/contact_z"},
                                       "m/s^2",
                                       "From walls, with friction"};

static const column_family debts = {{"grains/owed_x", "grains/owed_y", "grains/owed_z"},
                                    "m/s",
                                    "From following a light body or sheet, for the next substep"};

static void add(tl_granular *granular, const char *name, const char *units, const char *description,
                float **pointer)
{
    tl_particles_add_column(&granular->particles, (tl_column){name, units, description, TL_FLOAT32,
                                                              (void *)pointer, NULL});
}

static void add_family(tl_granular *granular, const column_family *family, int first, int count,
                       float **pointers)
{
    for (int i = 0; i < count; i++) {
        add(granular, family->names[first + i], family->units, family->description, &pointers[i]);
    }
}

void tl_granular_add_columns(tl_granular *granular)
{
    const int dimensions = granular->particles.dimensions == 3 ? 3 : 2;
    tl_column *columns = granular->particles.columns;
    columns[0].name = "grains/id";
    columns[1].name = "grains/fluid";
    for (int axis = 0; axis < dimensions; axis++) {
        columns[2 + 2 * axis].name = positions.names[axis];
        columns[3 + 2 * axis].name = velocities.names[axis];
        add_family(granular, &gradients, 3 * axis, dimensions, granular->gradient[axis]);
    }
    add_family(granular, &residues, 0, dimensions, granular->residue);
    add_family(granular, &shapes, 0, 2 * dimensions, granular->shape);
    add_family(granular, &slopes, 0, dimensions, granular->slope);
    add_family(granular, &grips, 0, dimensions, granular->grip);
    add_family(granular, &pressings, 0, dimensions, granular->pressing);
    add_family(granular, &contacts, 0, dimensions, granular->contact);
    add_family(granular, &debts, 0, dimensions, granular->owed);
    add(granular, "grains/expansion", "1", "Logarithm of volume over that without pressure",
        &granular->expansion);
    add(granular, "grains/swell", "1", "Logarithm of the volume without pressure over the first",
        &granular->swell);
    add(granular, "grains/pressure", "Pa", "Pressure times volume over the first",
        &granular->pressure);
    add(granular, "grains/plastic_strain", "1", "Equivalent plastic strain",
        &granular->plastic_strain);
    add(granular, "grains/radius", "spacing", "Distance at which it touches a wall",
        &granular->radius);
}

void tl_granular_state(const tl_granular *granular, tl_state_table *table)
{
    tl_state_add(table, (tl_state_array){"grains/softening", "1",
                                         "What the work budget multiplies each fluid's moduli by",
                                         TL_FLOAT64, granular->model->fluid_count,
                                         granular->softening, false});
    tl_particles_state(&granular->particles, table);
}

static tl_status check_row(const tl_granular *granular, size_t row, tl_error *error)
{
    const tl_particles *particles = &granular->particles;
    const size_t fluid = particles->fluid[row];
    TL_TRY(tl_state_require(tl_particle_is_in_range(particles, row), "grains/position", error));
    TL_TRY(tl_state_require(fluid < granular->model->fluid_count &&
                                granular->model->fluids[fluid].granular != NULL,
                            "grains/fluid", error));
    return tl_state_require(granular->radius[row] >= 0 && granular->radius[row] <= 1,
                            "grains/radius", error);
}

tl_status tl_granular_restore(tl_granular *granular, const tl_state_table *saved, int64_t next_id,
                              tl_error *error)
{
    tl_particles *particles = &granular->particles;
    const tl_state_array *ids = NULL;
    if (tl_state_find(saved, "grains/id") == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, "grains/id", TL_INT64, TL_ANY_COUNT, &ids, error));
    if (ids->count > particles->capacity) {
        tl_particles_grow(particles, ids->count);
    }
    particles->count = ids->count;
    tl_state_table own = {0};
    tl_granular_state(granular, &own);
    tl_status status = tl_state_load(&own, saved, error);
    tl_state_free(&own);
    for (size_t row = 0; row < particles->count && status == TL_OK; row++) {
        status = check_row(granular, row, error);
    }
    TL_TRY(tl_ranks_agree(particles->ranks, status, error));
    return tl_state_require(tl_particles_have_sound_ids(particles, next_id), "grains/id", error);
}
