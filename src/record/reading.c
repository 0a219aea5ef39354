#include "record/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tl_status check_layout(tl_recording *recording, const tl_dataset *found,
                              const tl_dataset *wanted, tl_error *error)
{
    if (found == NULL) {
        return tl_store_damaged(recording->store, error, "/%s is missing", wanted->path);
    }
    if (found->type != wanted->type || found->text != wanted->text) {
        return tl_store_damaged(recording->store, error, "/%s has the wrong type", wanted->path);
    }
    if (found->rank != wanted->rank ||
        memcmp(&found->shape[1], &wanted->shape[1], (TL_MOST_RANK - 1) * sizeof(uint64_t)) != 0 ||
        (wanted->shape[0] != TL_ANY_ROWS && found->shape[0] != wanted->shape[0])) {
        return tl_store_damaged(recording->store, error, "/%s has the wrong shape", wanted->path);
    }
    return TL_OK;
}

tl_status tl_reading_need_tiled(tl_recording *recording, const char *group,
                                const tl_quantity *quantity, uint64_t *rows, size_t columns,
                                const tl_dataset **dataset, tl_error *error)
{
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/%s", group, quantity->name);
    tl_dataset wanted =
        tl_quantity_dataset(quantity, path.bytes, recording->info.dimensions, 0, columns);
    wanted.shape[0] = *rows;
    tl_status status = tl_recording_find(recording, path.bytes, dataset, error);
    if (status == TL_OK) {
        status = check_layout(recording, *dataset, &wanted, error);
    }
    if (status == TL_OK && *dataset != NULL) {
        *rows = (*dataset)->shape[0];
    }
    tl_buffer_free(&path);
    return status;
}

tl_status tl_reading_need(tl_recording *recording, const char *group, const tl_quantity *quantity,
                          uint64_t *rows, const tl_dataset **dataset, tl_error *error)
{
    const size_t columns = strcmp(group, "joints") == 0   ? recording->joint_count
                           : strcmp(group, "wheels") == 0 ? recording->wheel_count
                                                          : recording->body_count;
    return tl_reading_need_tiled(recording, group, quantity, rows, columns, dataset, error);
}

/* Each text is kept at its own length, since one long name widens every item. */
static tl_status load_texts(tl_recording *recording, const tl_dataset *dataset, const char **texts,
                            tl_error *error)
{
    const uint64_t batch = tl_most((1U << 18) / dataset->item_size, 1);
    for (uint64_t first = 0; first < dataset->shape[0]; first += batch) {
        const uint64_t count = tl_least(batch, dataset->shape[0] - first);
        tl_buffer_truncate(&recording->scratch, 0);
        char *item = tl_buffer_extend(&recording->scratch, count * dataset->item_size);
        TL_TRY(tl_recording_read(recording, dataset, first, count, item, error));
        for (uint64_t i = first; i < first + count; i++, item += dataset->item_size) {
            texts[i] =
                tl_arena_copy(&recording->store->arena, item, strnlen(item, dataset->item_size));
        }
    }
    return TL_OK;
}

tl_status tl_reading_load(tl_recording *recording, const char *group, const tl_quantity *quantity,
                          uint64_t *rows, void **values, tl_error *error)
{
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(recording, group, quantity, rows, &dataset, error));
    const size_t size = dataset->text ? sizeof(const char *) : tl_dataset_row_size(dataset);
    *values = tl_arena_allocate(&recording->store->arena, *rows, size);
    return dataset->text ? load_texts(recording, dataset, *values, error)
                         : tl_recording_read(recording, dataset, 0, *rows, *values, error);
}

tl_status tl_reading_load_all(tl_recording *recording, const char *group,
                              const tl_quantity *quantities, size_t count, uint64_t *rows,
                              void **columns, tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        TL_TRY(tl_reading_load(recording, group, &quantities[i], rows, &columns[i], error));
    }
    return TL_OK;
}

tl_status tl_reading_offsets(tl_recording *recording, const char *group,
                             const tl_quantity *quantity, uint64_t count, uint64_t end,
                             const uint64_t **offsets, tl_error *error)
{
    void *values = NULL;
    TL_TRY(tl_reading_load(recording, group, quantity, &(uint64_t){count + 1}, &values, error));
    const uint64_t *rows = values;
    for (uint64_t i = 0; i <= count; i++) {
        if (rows[i] > (i < count ? rows[i + 1] : end)) {
            return tl_store_damaged(recording->store, error, "/%s/%s falls, or reaches too far",
                                    group, quantity->name);
        }
    }
    *offsets = rows;
    return TL_OK;
}

const char *tl_reading_text(const tl_node *node, const char *name, const char *otherwise)
{
    const tl_attribute *attribute = tl_node_attribute(node, name);
    return attribute != NULL && attribute->text != NULL ? attribute->text : otherwise;
}

double tl_reading_number(const tl_node *node, const char *name, double otherwise)
{
    const tl_attribute *attribute = tl_node_attribute(node, name);
    if (attribute == NULL || attribute->text != NULL || attribute->count != 1) {
        return otherwise;
    }
    return tl_scalar_value(attribute->type, attribute->values, 0);
}

tl_status tl_reading_check_times(const tl_recording *recording, const char *path,
                                 const double *times, size_t count, tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1])) {
            return tl_store_damaged(recording->store, error, "/%s does not rise", path);
        }
    }
    return TL_OK;
}

tl_hash_text tl_reading_hash_text(uint64_t hash)
{
    tl_hash_text text;
    snprintf(text.digits, sizeof text.digits, "%016" PRIx64, hash);
    return text;
}

uint64_t tl_reading_layers(const tl_node *node)
{
    const tl_attribute *found = tl_node_attribute(node, "intersection");
    uint64_t layers = UINT64_MAX;
    if (found != NULL && found->text == NULL && found->type == TL_UINT64 && found->count == 1) {
        memcpy(&layers, found->values, sizeof layers);
    }
    return layers;
}
