#include "cli/check_deformables.h"

#include "base/text.h"

enum {
    MOST_SHOWN = 20 /* in text */
};

typedef struct summary {
    size_t edges; /* that bear load */
    double mass;
    tl_vec3 size;
} summary;

static summary sum_up(const tl_deformable_def *def)
{
    const tl_bounds box = tl_bounds_of(def->vertices, def->vertex_count);
    summary sum = {.size = tl_vec3_sub(box.max, box.min)};
    for (size_t i = 0; i < def->edge_count; i++) {
        sum.edges += !def->edges[i].slack;
    }
    for (size_t i = 0; i < def->vertex_count; i++) {
        sum.mass += def->masses[i];
    }
    return sum;
}

static size_t count_vertices(const tl_model *model)
{
    size_t count = 0;
    for (size_t id = 0; id < model->deformable_count; id++) {
        count += model->deformables[id].vertex_count;
    }
    return count;
}

static void print_count(size_t count, const char *one, const char *many, tl_buffer *out)
{
    if (count > 0) {
        tl_buffer_print(out, ", %zu %s", count, count == 1 ? one : many);
    }
}

static void print_one(const tl_deformable_def *def, int dimensions, tl_buffer *out)
{
    const summary sum = sum_up(def);
    tl_buffer_append_text(out, "             ");
    tl_text_printable(out, def->name);
    tl_buffer_print(out, ": %s", tl_deformable_type_name(def->type));
    print_count(def->vertex_count, "vertex", "vertices", out);
    print_count(sum.edges, "edge", "edges", out);
    print_count(def->face_count, "face", "faces", out);
    print_count(def->tetrahedron_count, "tetrahedron", "tetrahedra", out);
    print_count(def->pin_count, "held", "held", out);
    tl_buffer_print(out, ", %.4g kg, ", sum.mass);
    const double noise = 1e-12 * tl_vec3_length(sum.size);
    for (int axis = 0; axis < dimensions; axis++) {
        const double length = tl_vec3_at(sum.size, axis);
        tl_buffer_print(out, "%s%.4g", axis > 0 ? " x " : "", length > noise ? length : 0);
    }
    tl_buffer_print(out, " m, radius %.3g m\n", def->radius);
}

void tl_check_deformables_text(const tl_model *model, tl_buffer *out)
{
    if (model->deformable_count == 0) {
        return;
    }
    tl_buffer_print(out, "  deformable %zu, with %zu vertices\n", model->deformable_count,
                    count_vertices(model));
    for (size_t id = 0; id < model->deformable_count && id < MOST_SHOWN; id++) {
        print_one(&model->deformables[id], model->dimensions, out);
    }
    if (model->deformable_count > MOST_SHOWN) {
        tl_buffer_print(out, "             and %zu more, which --json lists\n",
                        model->deformable_count - MOST_SHOWN);
    }
}

void tl_check_deformables_json(const tl_model *model, tl_json *json)
{
    tl_json_integer(json, "vertices", count_vertices(model));
    tl_json_open(json, "deformables", '[');
    for (size_t id = 0; id < model->deformable_count; id++) {
        const tl_deformable_def *def = &model->deformables[id];
        const summary sum = sum_up(def);
        tl_json_open(json, NULL, '{');
        tl_json_text(json, "name", def->name);
        tl_json_text(json, "type", tl_deformable_type_name(def->type));
        tl_json_integer(json, "vertices", def->vertex_count);
        tl_json_integer(json, "edges", sum.edges);
        tl_json_integer(json, "faces", def->face_count);
        tl_json_integer(json, "tetrahedra", def->tetrahedron_count);
        tl_json_integer(json, "held", def->pin_count);
        tl_json_number(json, "mass", sum.mass);
        tl_json_number(json, "radius", def->radius);
        tl_json_open(json, "size", '[');
        for (int axis = 0; axis < model->dimensions; axis++) {
            tl_json_number(json, NULL, tl_vec3_at(sum.size, axis));
        }
        tl_json_close(json, ']');
        tl_json_close(json, '}');
    }
    tl_json_close(json, ']');
}
