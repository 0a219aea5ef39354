/* field_weights, charge and aerodynamics. */
#include <string.h>

#include "base/random.h"
#include "scene/build_fields.h"
#include "scene/values.h"

uint64_t tl_build_collection(const char *name)
{
    return name != NULL ? tl_mix_in_text(0, name) | 1 : 0;
}

/* A field that is not enabled counts too, and so does one whose collection is worked out. */
static bool may_be_collection(const tl_loader *loader, const char *name)
{
    const tl_pair *section = tl_node_find(loader->root, "fields");
    const bool listed = section != NULL && section->value->kind == TL_NODE_MAP;
    for (size_t i = 0; listed && i < section->value->count; i++) {
        const tl_pair *pair = tl_node_find(section->value->pairs[i].value, "collection");
        if (pair != NULL && pair->value->kind == TL_NODE_SCALAR &&
            (strcmp(pair->value->text, name) == 0 || strpbrk(pair->value->text, "${") != NULL)) {
            return true;
        }
    }
    return false;
}

static void check_collection(const tl_cursor *record, const char *name)
{
    const bool first = record->copy == NULL || record->copy->numbers[3] == 0;
    if (name != NULL && first && !may_be_collection(record->loader, name)) {
        const tl_cursor weights = tl_cursor_key(record, "field_weights");
        const tl_cursor at = tl_cursor_key(&weights, "collection");
        tl_cursor_warn(&at, "is \"%.80s\", which no field is in, so it feels none", name);
    }
}

static void read_aerodynamics(const tl_cursor *record, tl_aerodynamics *own)
{
    if (tl_key_child(record->key, "aerodynamics") == NULL) {
        return;
    }
    const tl_cursor at = tl_cursor_key(record, "aerodynamics");
    if (at.node != NULL) {
        *own = (tl_aerodynamics){.given = true, .model = TL_AIR_USUAL};
        tl_read_record(&at, own);
        own->flutter = isnan(own->flutter) ? own->drag > 0 : own->flutter;
    }
}

const tl_response_def *tl_build_response(const tl_cursor *record, const tl_weights_entry *weights)
{
    tl_response_def response = tl_usual_response;
    for (int type = 0; type < TL_FIELD_TYPE_COUNT; type++) {
        response.weights[type] = weights->all * weights->types[type];
    }
    response.collection = tl_build_collection(weights->collection);
    check_collection(record, weights->collection);
    const tl_cursor charge = tl_cursor_key(record, "charge");
    tl_read_number(&charge, &response.charge);
    read_aerodynamics(record, &response.aerodynamics);
    if (tl_responses_equal(&response, NULL)) {
        return NULL;
    }
    tl_response_def *kept = tl_arena_allocate(&record->loader->arena, 1, sizeof *kept);
    *kept = response;
    return kept;
}

void tl_build_check_aerodynamics(const tl_cursor *record, const tl_deformable_def *def)
{
    const tl_cursor at = tl_cursor_key(record, "aerodynamics");
    const tl_aerodynamics *own = &tl_response_or_usual(def->response)->aerodynamics;
    if (!tl_cursor_is_map(&at)) {
        return;
    }
    if (!tl_air_meets_faces(def)) {
        if (own->lift != 0) {
            TL_FORBID(&at, "under the edge model", "lift");
        }
        TL_FORBID(&at, "under the edge model", "flutter");
    } else if (record->loader->dimensions == 3 && def->face_count == 0) {
        TL_FAIL_AT_KEY(&at, "model", "is face, but this %s has no faces; use edge",
                       tl_deformable_type_name(def->type));
    } else if (def->closed) {
        TL_FORBID(&at, "on a closed surface", "flutter");
    }
}
