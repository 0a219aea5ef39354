#include "record/read_scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/read_state.h"
#include "record/reading.h"
#include "scene/scene.h"

tl_status tl_recording_assets(tl_recording *recording, tl_recorded_assets *assets, tl_error *error)
{
    uint64_t count = TL_ANY_ROWS;
    void *columns[TL_ASSET_COLUMNS];
    TL_TRY(tl_reading_load_all(recording, "scene", tl_asset_columns, TL_ASSET_COLUMNS, &count,
                               columns, error));
    *assets = (tl_recorded_assets){count, columns[TL_ASSET_NAME], columns[TL_ASSET_HASH]};
    for (size_t i = 0; i < count; i++) {
        const char *hash = assets->hashes[i];
        if (strlen(hash) != 32 || hash[strspn(hash, "0123456789abcdef")] != '\0') {
            return tl_store_damaged(recording->store, error,
                                    "/scene/asset_hash holds what is no hash");
        }
    }
    return TL_OK;
}

tl_status tl_recording_asset(tl_recording *recording, const char *hash, tl_buffer *bytes,
                             bool *embedded, tl_error *error)
{
    char path[64];
    const tl_dataset *dataset = NULL;
    snprintf(path, sizeof path, "scene/assets/%s", hash);
    TL_TRY(tl_recording_find(recording, path, &dataset, error));
    *embedded = dataset != NULL;
    if (dataset == NULL) {
        return TL_OK;
    }
    if (dataset->rank != 1 || dataset->text || dataset->type != TL_UINT8) {
        return tl_store_damaged(recording->store, error, "/%s has the wrong type", path);
    }
    char *values = tl_buffer_extend(bytes, dataset->shape[0]);
    tl_asset asset = {.bytes = values, .length = dataset->shape[0]};
    if (asset.length > 0) {
        TL_TRY(tl_recording_read(recording, dataset, 0, asset.length, values, error));
    }
    tl_asset_sign(&asset);
    return strcmp(asset.hash, hash) == 0
               ? TL_OK
               : tl_store_damaged(recording->store, error, "/%s does not have that hash", path);
}

tl_status tl_recording_last_snapshot(tl_recording *recording, int64_t step, int64_t *found,
                                     tl_error *error)
{
    const char *const *names = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_members(recording, "snapshots", &names, &count, error));
    *found = -1;
    for (size_t i = 0; i < count; i++) {
        const size_t digits = strspn(names[i], "0123456789");
        const int64_t own =
            digits <= 10 && names[i][digits] == '\0' ? strtoll(names[i], NULL, 10) : -1;
        *found = own <= step && own > *found ? own : *found;
    }
    return TL_OK;
}

tl_status tl_recording_snapshot(tl_recording *recording, int64_t step, tl_ranks *ranks,
                                tl_state_table *table, tl_error *error)
{
    char group[64];
    snprintf(group, sizeof group, "snapshots/%" PRId64, step);
    TL_TRY(tl_read_state(recording->store, group, ranks, table, error));
    const tl_state_array *own = NULL;
    if (tl_state_get(table, "world/step", TL_INT64, 1, &own, error) != TL_OK ||
        *(const int64_t *)own->values != step) {
        return tl_store_damaged(recording->store, error, "/%s is of another step", group);
    }
    return TL_OK;
}
