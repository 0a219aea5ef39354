/* Puts the deformables' state in the terms of a fork's model, which has the same meshes. */
#include <string.h>

#include "base/memory.h"
#include "world/fork.h"
#include "world/parts.h"

/* Takes the place of the array of that name; if it is empty, there is none. */
static void put(tl_state_table *table, tl_state_array array)
{
    const tl_state_array *found = tl_state_find(table, array.name);
    if (found == NULL && array.count > 0) {
        tl_state_add(table, array);
    } else if (found != NULL) {
        table->arrays[found - table->arrays] = array;
        table->arrays[found - table->arrays].name = array.count > 0 ? array.name : "";
    }
}

/* Rows of doubles with a body's id in one column. Those of bodies that are gone are dropped. */
static void renumber_rows(tl_state_table *table, const char *name, size_t width, size_t column,
                          const tl_model *old, const tl_succession *succession)
{
    const tl_state_array *found = tl_state_find(table, name);
    if (found == NULL) {
        return;
    }
    tl_state_array array = *found;
    const double *rows = found->values;
    double *kept = array.values = tl_arena_allocate(&table->arena, array.count, sizeof *kept);
    array.count = 0;
    for (const double *row = rows; row < rows + found->count; row += width) {
        double *own = memcpy(kept + array.count, row, width * sizeof *row);
        if (row[column] < (double)tl_body_ids(old)) {
            own[column] = (double)succession->bodies[(size_t)row[column]].id;
        }
        array.count += own[column] >= 0 ? width : 0;
    }
    put(table, array);
}

static void renumber_visits(tl_state_table *table, const tl_world *old, const tl_model *model,
                            const tl_succession *succession)
{
    const size_t before = old->model->trigger_count;
    const size_t count = model->deformable_count * model->trigger_count;
    uint8_t *visits = tl_arena_allocate(&table->arena, count, 1);
    for (size_t i = 0; i < model->deformable_count * before; i++) {
        const ptrdiff_t heir = succession->triggers[i % before].id;
        if (heir >= 0) {
            visits[i / before * model->trigger_count + (size_t)heir] = old->visits[i];
        }
    }
    put(table, (tl_state_array){"deformables/inside", "", "", TL_UINT8, count, visits, false});
}

/* A law that is new, or has other work, remembers what it would at the start of a run. */
static void renew_laws(tl_state_table *table, const tl_world *old, const tl_model *model)
{
    tl_deformables fresh;
    tl_state_table wanted = {0};
    tl_deformables_init(&fresh, model, old->machine.pool, old->machine.simd);
    tl_deformables_state(&fresh, &wanted);
    for (size_t i = 0; i < wanted.count; i++) {
        tl_state_array array = wanted.arrays[i];
        const tl_state_array *found = tl_state_find(table, array.name);
        if (array.count > 0 && (found == NULL || found->count != array.count)) {
            array.values = tl_arena_copy(&table->arena, array.values,
                                         array.count * tl_scalar_size(array.type));
            array.name = tl_arena_copy(&table->arena, array.name, strlen(array.name));
            put(table, array);
        }
    }
    tl_state_free(&wanted);
    tl_deformables_free(&fresh);
}

void tl_fork_deformables(tl_state_table *table, const tl_world *old, const tl_model *model,
                         const tl_succession *succession)
{
    if (model->deformable_count == 0) {
        return;
    }
    renumber_rows(table, "deformables/supports", sizeof(tl_lesson) / sizeof(double), 0, old->model,
                  succession);
    renumber_rows(table, TL_UNHASHED "deformable_bonds", TL_BOND_WIDTH, 1, old->model, succession);
    renumber_rows(table, TL_PRESSES_NAME, TL_PRESS_WIDTH, 1, old->model, succession);
    renumber_visits(table, old, model, succession);
    renew_laws(table, old, model);
}
