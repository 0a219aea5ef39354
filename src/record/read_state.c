#include "record/read_state.h"

#include <string.h>

#include "record/leader.h"

typedef struct reader {
    tl_store *store;
    size_t prefix; /* the length of the group's path and its slash */
    tl_ranks *ranks;
    tl_state_table *table;
} reader;

typedef struct source {
    tl_store *store;
    const tl_node *node;
} source;

static tl_status read_rows(void *context, uint64_t first, uint64_t count, void *rows,
                           tl_error *error)
{
    const source *from = context;
    const tl_box box = tl_box_of_rows(&from->node->dataset, first, count);
    return tl_store_read(from->store, from->node, &box, rows, error);
}

static tl_status read_array(void *context, tl_node *node, bool *descend, tl_error *error)
{
    const reader *r = context;
    const tl_dataset *dataset = &node->dataset;
    *descend = true;
    if (!node->is_dataset) {
        return TL_OK;
    }
    if (dataset->rank != 1 || dataset->text || strlen(dataset->path) <= r->prefix) {
        return tl_store_damaged(r->store, error, "/%s is no array of a state", dataset->path);
    }
    const tl_state_array array = {dataset->path + r->prefix, "",   "",   dataset->type,
                                  dataset->shape[0],         NULL, false};
    return tl_leader_share_array(r->ranks, array, read_rows, &(source){r->store, node}, r->table,
                                 error);
}

tl_status tl_read_state(tl_store *store, const char *group, tl_ranks *ranks, tl_state_table *table,
                        tl_error *error)
{
    reader r = {store, strlen(group) + 1, ranks, table};
    tl_leader_new_state(ranks);
    TL_TRY(tl_store_walk(store, group, read_array, &r, error));
    return table->count > 0 ? TL_OK : tl_store_refuse(store, error, "it has no /%s", group);
}
