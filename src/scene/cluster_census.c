/* Finding clusters, and counting by prototype. */
#include "scene/cluster_edit.h"

#include <stdlib.h>
#include <string.h>

#include "scene/clusters.h"

typedef struct census {
    const char *cluster;
    tl_census_line *lines;
    size_t count, capacity;
} census;

/* NULL for the name of none. */
static const tl_cluster_def *cluster_named(const tl_model *model, const char *name)
{
    for (size_t i = 0; i < model->cluster_count; i++) {
        if (strcmp(model->clusters[i].name, name) == 0) {
            return &model->clusters[i];
        }
    }
    return NULL;
}

tl_status tl_cluster_require(const tl_scene *scene, const char *name, tl_error *error)
{
    if (cluster_named(&scene->model, name) != NULL) {
        return TL_OK;
    }
    tl_loader *loader = scene->storage;
    const tl_pair *section = tl_node_find(loader->root, "clusters");
    const bool disabled = section != NULL && tl_node_find(section->value, name) != NULL;
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = loader->origin->name},
                      "the scene has no %scluster \"%.100s\"%s", disabled ? "enabled " : "", name,
                      section != NULL && !disabled
                          ? tl_node_suggest(&loader->diagnostics, section->value, name)
                          : "");
}

/* None comes last. */
static int compare_prototypes(const char *a, const char *b)
{
    return a != NULL && b != NULL ? tl_name_compare(a, b) : (a == NULL) - (b == NULL);
}

static tl_census_line *line_of(census *found, const char *prototype)
{
    size_t low = 0;
    size_t high = found->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const int order = compare_prototypes(found->lines[middle].prototype, prototype);
        if (order == 0) {
            return &found->lines[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    found->lines =
        tl_reserve(found->lines, &found->capacity, found->count + 1, sizeof *found->lines);
    tl_census_line *line = &found->lines[low];
    memmove(line + 1, line, (found->count++ - low) * sizeof *line);
    *line = (tl_census_line){found->cluster, prototype, 0, 0};
    return line;
}

static void count_instances(const tl_scene *scene, const tl_cluster_def *cluster, census *found)
{
    size_t *counts = tl_allocate(cluster->kind_count, sizeof *counts);
    for (size_t i = 0; i < cluster->instance_count; i++) {
        counts[cluster->instances[i].kind]++;
    }
    for (size_t kind = 0; kind < cluster->kind_count; kind++) {
        line_of(found, cluster->kinds[kind].body.name)->count += counts[kind];
    }
    free(counts);
    const tl_noted_rows *disabled = &scene->storage->clustering->disabled;
    for (size_t i = 0; i < disabled->count; i++) {
        const tl_noted_row *noted = &disabled->items[i];
        if (strcmp(noted->cluster, cluster->name) == 0 &&
            tl_node_find(noted->item, "file") == NULL) {
            line_of(found, noted->row.prototype)->disabled++;
        }
    }
}

tl_census_line *tl_cluster_census(const tl_scene *scene, const tl_cluster_def *cluster,
                                  size_t *count)
{
    census found = {.cluster = cluster != NULL ? cluster->name : NULL};
    if (cluster != NULL) {
        count_instances(scene, cluster, &found);
    }
    for (size_t id = 0; cluster == NULL && id < scene->model.body_count; id++) {
        line_of(&found, tl_model_body(&scene->model, id)->prototype)->count++;
    }
    *count = found.count;
    return found.lines;
}
