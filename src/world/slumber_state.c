/* The particles' sleep in the state table. A world in which nothing rests adds nothing. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "world/parts.h"

enum {
    MOST_COLUMNS = 5
};

/* By ward. */
static const char *const column_names[TL_WARDS][MOST_COLUMNS] = {
    {"particles/region", "particles/rest", "particles/anchor_x", "particles/anchor_y",
     "particles/anchor_z"},
    {"grains/region", "grains/rest", "grains/anchor_x", "grains/anchor_y", "grains/anchor_z"}};
static const char *const chill_names[TL_WARDS] = {"sleep/liquid/frozen", "sleep/grains/frozen"};
static const char modulus_name[] = "sleep/liquid/modulus";

/* Returns their number. */
static size_t list_columns(tl_ward *ward, tl_column columns[MOST_COLUMNS])
{
    const char *const *names = column_names[ward->solid];
    const int dimensions = ward->particles->dimensions == 3 ? 3 : 2;
    columns[0] =
        (tl_column){names[0], "1",           "Its sleeping region, from 1; 0 while it is awake",
                    TL_INT64, &ward->region, NULL};
    columns[1] = (tl_column){
        names[1], "1",         "Looks at which its region was still; plus 128 if it was not itself",
        TL_UINT8, &ward->rest, NULL};
    for (int axis = 0; axis < dimensions; axis++) {
        columns[2 + axis] = (tl_column){names[2 + axis],
                                        "spacing",
                                        "Position at the first of those looks, modulo 256",
                                        TL_FLOAT32,
                                        &ward->anchor[axis],
                                        NULL};
    }
    return 2 + (size_t)dimensions;
}

void tl_ward_add_columns(tl_ward *ward)
{
    tl_column columns[MOST_COLUMNS];
    const size_t count = ward->rest == NULL ? list_columns(ward, columns) : 0;
    for (size_t i = 0; i < count; i++) {
        columns[i].name = NULL; /* they are not always state */
        tl_particles_add_column(ward->particles, columns[i]);
    }
}

static void add_columns(tl_ward *ward, tl_state_table *table)
{
    tl_column columns[MOST_COLUMNS];
    const size_t count = list_columns(ward, columns);
    for (const tl_column *column = columns; column < columns + count; column++) {
        tl_state_add(table, (tl_state_array){column->name, column->units, column->description,
                                             column->type, ward->particles->count,
                                             tl_column_values(column), true});
    }
}

static const char *sleeping_name(tl_arena *arena, const char *name)
{
    static const char prefix[] = "sleep/";
    const size_t length = strlen(name);
    char *joined = tl_arena_allocate(arena, sizeof prefix + length, 1);
    memcpy(joined, prefix, sizeof prefix);
    memcpy(joined + sizeof prefix - 1, name, length + 1);
    return joined;
}

/* Each figure of the stiffness, with a value for each parcel. */
static void add_stiffnesses(const tl_dormant *dormant, tl_state_table *table)
{
    tl_stiffness stiffness;
    tl_state_table own = {0};
    tl_stiffness_state(&stiffness, &own);
    for (size_t k = 0; k < own.count; k++) {
        tl_state_array array = own.arrays[k];
        double *values = tl_arena_allocate(&table->arena, dormant->count, sizeof *values);
        for (size_t i = 0; i < dormant->count; i++) {
            stiffness = dormant->parcels[i].stiffness;
            values[i] = *(const double *)array.values;
        }
        array.name = sleeping_name(&table->arena, array.name);
        array.count = dormant->count;
        array.values = values;
        tl_state_add(table, array);
    }
    tl_state_free(&own);
}

static void add_chills(const tl_ward *ward, tl_state_table *table)
{
    uint8_t *chills = tl_arena_allocate(&table->arena, ward->dormant.count, sizeof *chills);
    bool any = false;
    for (size_t i = 0; i < ward->dormant.count; i++) {
        chills[i] = (uint8_t)ward->sleepers[i].chill;
        any |= chills[i] != 0;
    }
    if (any) {
        tl_state_add(table, (tl_state_array){chill_names[ward->solid], "1",
                                             "For each region: 0 asleep, 1 frozen in its sleep, "
                                             "2 frozen in motion",
                                             TL_UINT8, ward->dormant.count, chills, false});
    }
}

void tl_ward_state(tl_ward *ward, tl_state_table *table)
{
    bool any = ward->count > 0;
    for (size_t i = 0; ward->watching && !any && i < ward->particles->count; i++) {
        any = ward->rest[i] > 0;
    }
    if (ward->count > 0 || (ward->watching && tl_ranks_any(ward->particles->ranks, any))) {
        add_columns(ward, table);
    }
    if (ward->count > 0) {
        add_chills(ward, table);
    }
    if (ward->count > 0 && !ward->solid) {
        add_stiffnesses(&ward->dormant, table);
    }
}

static size_t saved_parcels(const tl_state_table *saved)
{
    const tl_state_array *moduli = tl_state_find(saved, modulus_name);
    return moduli != NULL ? moduli->count : 0;
}

/* Free them either way. */
static tl_status load_stiffnesses(const tl_state_table *saved, tl_stiffness **all, tl_error *error)
{
    const size_t count = saved_parcels(saved);
    tl_stiffness pattern;
    tl_state_table own = {0};
    tl_status status = TL_OK;
    tl_stiffness_state(&pattern, &own);
    *all = tl_allocate(count, sizeof **all);
    for (size_t k = 0; k < own.count && count > 0 && status == TL_OK; k++) {
        const tl_state_array *array = NULL;
        status = tl_state_get(saved, sleeping_name(&own.arena, own.arrays[k].name), TL_FLOAT64,
                              count, &array, error);
        if (status == TL_OK) {
            status = tl_state_require(tl_state_is_within(array, 1e100), modulus_name, error);
        }
        for (size_t i = 0; i < count && status == TL_OK; i++) {
            pattern = (*all)[i];
            *(double *)own.arrays[k].values = ((const double *)array->values)[i];
            (*all)[i] = pattern;
        }
    }
    for (const tl_stiffness *s = *all; s < *all + count && status == TL_OK; s++) {
        status = tl_state_require(s->applied >= 0 && s->modulus >= 0 && s->aim >= 0 &&
                                      s->load >= 0 && s->width > 0 && fabs(s->trim) < 1,
                                  modulus_name, error);
    }
    tl_state_free(&own);
    return status;
}

/* NULL if none is frozen. Only liquid that froze in motion may never have taken a substep. */
static tl_status load_chills(const tl_ward *ward, const tl_stiffness *stiffnesses, size_t count,
                             const tl_state_table *saved, const uint8_t **chills, tl_error *error)
{
    const char *name = chill_names[ward->solid];
    const tl_state_array *array = &(tl_state_array){0};
    if (tl_state_find(saved, name) != NULL) {
        TL_TRY(tl_state_get(saved, name, TL_UINT8, count, &array, error));
    }
    *chills = array->values;
    for (size_t i = 0; i < count; i++) {
        const uint8_t chill = *chills != NULL ? (*chills)[i] : TL_CHILL_NONE;
        TL_TRY(tl_state_require(chill <= TL_CHILL_MOVING, name, error));
        TL_TRY(tl_state_require(stiffnesses == NULL || chill == TL_CHILL_MOVING ||
                                    (stiffnesses[i].applied > 0 && stiffnesses[i].modulus > 0),
                                modulus_name, error));
    }
    return TL_OK;
}

/* Every parcel must have a particle. Solids have no `stiffnesses`. */
static tl_status pack_all(tl_world *world, tl_ward *ward, const tl_stiffness *stiffnesses,
                          size_t count, const tl_state_table *saved, tl_error *error)
{
    const uint8_t *chills = NULL;
    TL_TRY(load_chills(ward, stiffnesses, count, saved, &chills, error));
    const size_t total = ward->particles->count;
    uint64_t *keys = tl_resize(NULL, total, sizeof *keys);
    uint32_t *rows = tl_resize(NULL, total, sizeof *rows);
    for (size_t i = 0; i < total; i++) {
        keys[i] = (uint64_t)ward->region[i];
        rows[i] = (uint32_t)i;
    }
    tl_sort_keyed(keys, rows, total);
    size_t first = 0;
    for (size_t region = 0, end = 0; region <= count; region++, first = end) {
        while (end < total && keys[end] == region) {
            end++;
        }
        if (region > 0 && tl_ranks_any(ward->particles->ranks, end > first)) {
            tl_slumber_pack(world, ward, rows + first, end - first,
                            stiffnesses != NULL ? stiffnesses[region - 1] : (tl_stiffness){0},
                            world->steps,
                            chills != NULL ? (tl_chill)chills[region - 1] : TL_CHILL_NONE);
        }
    }
    free(keys);
    free(rows);
    const bool all_packed = !tl_ranks_any(ward->particles->ranks, first < total);
    TL_TRY(tl_state_require(all_packed && ward->dormant.count == count &&
                                (count == 0 || world->steps > 0),
                            column_names[ward->solid][0], error));
    tl_ward_part(ward);
    if (ward->count > 0) {
        tl_shelf_show(world, ward);
    }
    return TL_OK;
}

/* The greatest number of a region, of those that so many particles could make. */
static size_t last_region(const tl_ward *ward)
{
    const int64_t total = (int64_t)tl_particles_total(ward->particles);
    int64_t last = 0;
    for (size_t i = 0; i < ward->particles->count; i++) {
        if (ward->region[i] > last && ward->region[i] <= total) {
            last = ward->region[i];
        }
    }
    tl_ranks_highest(ward->particles->ranks, &last, 1);
    return (size_t)last;
}

static tl_status restore_ward(tl_world *world, tl_ward *ward, const tl_state_table *saved,
                              tl_error *error)
{
    if (ward->particles->column_count == 0 ||
        tl_state_find(saved, column_names[ward->solid][0]) == NULL) {
        return TL_OK;
    }
    tl_state_table own = {0};
    tl_stiffness *stiffnesses = NULL;
    tl_ward_add_columns(ward);
    ward->watching = true;
    add_columns(ward, &own);
    tl_status status =
        tl_ranks_agree(ward->particles->ranks, tl_state_load(&own, saved, error), error);
    tl_state_free(&own);
    if (status == TL_OK && !ward->solid) {
        status = load_stiffnesses(saved, &stiffnesses, error);
    }
    if (status == TL_OK) {
        status = pack_all(world, ward, stiffnesses,
                          ward->solid ? last_region(ward) : saved_parcels(saved), saved, error);
    }
    free(stiffnesses);
    return status;
}

tl_status tl_slumber_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    TL_TRY(restore_ward(world, &world->slumber.wards[TL_LIQUID_WARD], saved, error));
    return restore_ward(world, &world->slumber.wards[TL_SOLID_WARD], saved, error);
}

tl_status tl_slumber_stiffest(const tl_state_table *saved, tl_stiffness *stiffness, bool *mixed,
                              tl_error *error)
{
    tl_stiffness *all = NULL;
    const tl_status status = load_stiffnesses(saved, &all, error);
    for (size_t i = 0; i < saved_parcels(saved) && status == TL_OK; i++) {
        *mixed |= all[i].applied != stiffness->applied;
        *stiffness = all[i].applied > stiffness->applied ? all[i] : *stiffness;
    }
    free(all);
    return status;
}
