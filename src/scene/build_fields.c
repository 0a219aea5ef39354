#include "scene/build_fields.h"

#include "base/random.h"
#include "scene/build_layer.h"
#include "scene/names.h"
#include "scene/section.h"
#include "scene/values.h"

/* Of a curve's length: how far ahead it leads. */
static const double usual_lead = 0.05;

/* Spacings over which a flow is averaged. */
static const double usual_cell = 2;

typedef struct field_list {
    const tl_model *model;
    tl_field_def *items;
    size_t count, capacity;
} field_list;

static void build_strength(const tl_cursor *at, tl_field_def *field)
{
    const tl_cursor track =
        tl_cursor_key(at, field->type == TL_FIELD_WIND ? "velocity" : "strength");
    if (track.node != NULL) {
        tl_build_track(&track, &field->strength);
    } else {
        field->strength.formulas[0].constant = 1;
    }
}

static void build_direction(const tl_cursor *at, const tl_field_entry *entry, tl_field_def *field)
{
    const int dimensions = at->loader->dimensions;
    const bool axial = field->type == TL_FIELD_VORTEX || field->type == TL_FIELD_MAGNETIC;
    const bool pushes = field->type == TL_FIELD_FORCE || field->type == TL_FIELD_CHARGE;
    field->direction = tl_vec3_axis(axial ? 2 : dimensions - 1);
    if (axial && dimensions == 2) {
        TL_FORBID(at, "in 2D, where the axis is z; a negative strength turns it round",
                  "direction");
    } else if (!axial && !pushes && entry->falloff.shape == TL_FALLOFF_SPHERE) {
        TL_FORBID(at,
                  field->type == TL_FIELD_WIND
                      ? "without a tube or a cone; velocity says where a wind blows"
                      : "for this type without a falloff of shape tube or cone",
                  "direction");
    } else if (tl_cursor_has(at, "direction")) {
        field->directed = true;
        field->direction = entry->direction;
        tl_build_direction(at, "direction", &field->direction);
    }
}

static void build_falloff(const tl_cursor *record, const tl_falloff_entry *entry,
                          tl_field_def *field)
{
    const tl_cursor at = tl_cursor_key(record, "falloff");
    const bool cone = entry->shape == TL_FALLOFF_CONE;
    field->falloff =
        (tl_falloff){entry->shape, entry->power, entry->min_distance, entry->max_distance,
                     cone ? tl_cos(entry->angle * TL_DEGREE) : -1};
    if (entry->min_distance > entry->max_distance) {
        TL_FAIL_AT_KEY(&at, "min_distance", "must not be above max_distance, which is %.10g m",
                       entry->max_distance);
    } else if (entry->min_distance > 0 && entry->power == 0) {
        const tl_cursor least = tl_cursor_key(&at, "min_distance");
        tl_cursor_warn(&least, "does nothing while power is 0");
    }
    if (field->type == TL_FIELD_CURVE_GUIDE && entry->shape != TL_FALLOFF_SPHERE) {
        TL_FORBID(&at, "on a curve guide, whose distance is from its curve", "shape");
    } else if (cone && record->loader->dimensions == 2 &&
               (field->type == TL_FIELD_VORTEX || field->type == TL_FIELD_MAGNETIC)) {
        TL_FAIL_AT_KEY(&at, "shape", "cannot be a cone in 2D, where this field's axis is z");
    }
}

static void build_noise(const tl_cursor *record, tl_noise_def *noise)
{
    const tl_cursor at = tl_cursor_key(record, "noise");
    if (tl_cursor_is_map(&at)) {
        tl_read_record(&at, noise);
    } else {
        *noise = (tl_noise_def){.size = 1, .period = 1};
        tl_read_number(&at, &noise->amount);
    }
}

/* A region that says where it is does so in the frame that the field's position is in. */
static void build_region(const tl_cursor *record, tl_field_def *field)
{
    const tl_cursor at = tl_cursor_key(record, "region");
    tl_shape_entry entry = {0};
    if (at.node == NULL || !tl_read_record(&at, &entry)) {
        return;
    }
    tl_shape *region = tl_arena_allocate(&at.loader->arena, 1, sizeof *region);
    if (tl_build_region_or_layer(&at, &entry, record, region) &&
        (region->type == TL_SHAPE_LAYER || tl_cursor_has(&at, "position") ||
         tl_cursor_has(&at, "min"))) {
        region->pose = (tl_pose){
            tl_pose_unapply(field->pose, region->pose.position),
            tl_quat_multiply(tl_quat_inverse(field->pose.rotation), region->pose.rotation)};
    }
    field->region = region;
}

static void build_curve(const tl_cursor *record, tl_curve *curve)
{
    const tl_cursor at = tl_cursor_key(record, "points");
    const size_t given = tl_cursor_count(&at);
    tl_vec3 *points = tl_arena_allocate(&at.loader->arena, given, sizeof *points);
    double *lengths = tl_arena_allocate(&at.loader->arena, given, sizeof *lengths);
    size_t count = 0;
    for (size_t i = 0; i < given; i++) {
        const tl_cursor item = tl_cursor_item(&at, i);
        if (!tl_read_vector(&item, &points[count])) {
            return;
        }
        const double gap =
            count > 0 ? tl_vec3_length(tl_vec3_sub(points[count], points[count - 1])) : 0;
        if (count == 0 || gap >= TL_SHORTEST) {
            lengths[count] = count > 0 ? lengths[count - 1] + gap : 0;
            count++;
        }
    }
    if (count < 2) {
        tl_cursor_fail(&at, "needs at least two different points");
        return;
    }
    const double ends = tl_vec3_length(tl_vec3_sub(points[count - 1], points[0]));
    *curve = (tl_curve){points, lengths, count, ends <= 1e-9 * lengths[count - 1]};
}

static void build_texture(const tl_cursor *at, const double size[2], tl_field_def *field)
{
    if (tl_cursor_has(at, "file")) {
        TL_FORBID(at, "beside file", "expressions");
        field->texture = tl_build_texture(at, size);
    } else if (tl_cursor_has(at, "expressions")) {
        TL_FORBID(at, "beside expressions", "size");
    } else {
        tl_cursor_lacks(at, "\"file\" or \"expressions\"");
    }
}

static void build_flow(const tl_cursor *record, const char *name, const tl_model *model,
                       tl_field_def *field)
{
    const tl_cursor at = tl_cursor_key(record, "fluid");
    if (tl_cursor_has(record, "water")) {
        field->water = tl_build_find_water(record, model);
        TL_FORBID(record, "beside water", "fluid", "size");
        return;
    }
    if (name == NULL) {
        tl_cursor_lacks(record, "\"fluid\" or \"water\"");
        return;
    }
    const int fluid = tl_build_find_fluid(model, name);
    if (fluid < 0) {
        tl_section_explain(&at, "fluids", name);
    } else if (field->size < model->particles.spacing) {
        TL_FAIL_AT_KEY(record, "size", "must be at least the fluid's spacing, %.10g m",
                       model->particles.spacing);
    }
    field->fluid = fluid >= 0 ? (size_t)fluid : 0;
}

static void build_by_type(const tl_cursor *at, const tl_field_entry *entry, const tl_model *model,
                          tl_field_def *field)
{
    const tl_cursor key = tl_cursor_key(at, "size");
    double size[2] = {0, 0};
    const bool sized = tl_read_numbers(&key, 1, field->type == TL_FIELD_TEXTURE ? 2 : 1, size) > 0;
    field->size = sized ? size[0] : 1;
    if (field->type == TL_FIELD_HARMONIC && isnan(entry->damping)) {
        field->damping = 0;
    } else if (field->type == TL_FIELD_DRAG && isnan(entry->linear)) {
        field->linear = tl_cursor_has(at, "quadratic") ? 0 : 1;
    } else if (field->type == TL_FIELD_BOID && field->strength.formulas[0].constant > 0 &&
               field->strength.formulas[0].expression == NULL) {
        TL_FORBID(at, "on a predator; a negative strength makes a goal", "size");
    } else if (field->type == TL_FIELD_TEXTURE) {
        build_texture(at, size, field);
    } else if (field->type == TL_FIELD_CURVE_GUIDE) {
        build_curve(at, &field->curve);
        if (!sized && field->curve.count > 0) {
            field->size = usual_lead * field->curve.lengths[field->curve.count - 1];
        }
    } else if (field->type == TL_FIELD_FLUID_FLOW) {
        field->size = sized ? size[0] : usual_cell * model->particles.spacing;
        build_flow(at, entry->fluid, model, field);
    }
}

/* A field that is the same everywhere cannot be moved, nor one turned that is the same all round.
 */
static void warn_of_idle_placement(const tl_cursor *at, const tl_field_def *field)
{
    const tl_field_type type = field->type;
    const tl_falloff *falloff = &field->falloff;
    if (field->region != NULL || field->noise.amount > 0 || falloff->shape == TL_FALLOFF_CONE) {
        return;
    }
    const tl_cursor motion = tl_cursor_key(at, "motion");
    const bool fades = falloff->power != 0 || isfinite(falloff->max_distance);
    const bool pushes = type == TL_FIELD_FORCE || type == TL_FIELD_CHARGE;
    const bool resists = type == TL_FIELD_DRAG || type == TL_FIELD_FLUID_FLOW;
    const bool axial = type == TL_FIELD_VORTEX || type == TL_FIELD_MAGNETIC;
    const bool uniform = resists || type == TL_FIELD_WIND || type == TL_FIELD_MAGNETIC ||
                         (pushes && field->directed);
    if (uniform && !fades) {
        const char *reason =
            "to a field that is the same everywhere; give it a region or a falloff";
        TL_WARN_IDLE(at, reason, "position");
        TL_WARN_IDLE(&motion, reason, "position");
    }
    const bool radial = type == TL_FIELD_HARMONIC || type == TL_FIELD_LENNARD_JONES ||
                        type == TL_FIELD_BOID || (pushes && !field->directed);
    if (((radial || resists) && falloff->shape == TL_FALLOFF_SPHERE) ||
        (axial && at->loader->dimensions == 2)) {
        const char *reason = "to a field that is the same all round";
        TL_WARN_IDLE(at, reason, "rotation", "quaternion");
        TL_WARN_IDLE(&motion, reason, "rotation");
    }
}

static void build_field(const tl_cursor *at, const tl_field_entry *entry, const tl_model *model,
                        tl_field_def *field)
{
    const tl_cursor body = tl_cursor_key(at, "body");
    const tl_formula *parts = entry->expressions;
    *field = (tl_field_def){.name = at->name,
                            .place = at->place,
                            .type = entry->type,
                            .pose.rotation = TL_QUAT_IDENTITY,
                            .accelerates = entry->as == 1,
                            .key = tl_mix_in_text(tl_mix(model->seed), at->name),
                            .collection = tl_build_collection(entry->collection),
                            .rest_length = entry->rest_length,
                            .damping = entry->damping,
                            .linear = entry->linear,
                            .quadratic = entry->quadratic,
                            .inflow = entry->inflow,
                            .speed = entry->speed,
                            .period = entry->period,
                            .expressions = {parts[0], parts[1], parts[2]}};
    field->motion = tl_build_motion(at);
    field->body = tl_names_body(&body);
    field->physical = tl_build_physical(at);
    tl_build_pose(at, &entry->placement, &field->pose);
    build_strength(at, field);
    build_direction(at, entry, field);
    build_falloff(at, &entry->falloff, field);
    build_noise(at, &field->noise);
    build_region(at, field);
    build_by_type(at, entry, model, field);
    warn_of_idle_placement(at, field);
}

static void add_field(const tl_cursor *at, void *context)
{
    field_list *list = context;
    tl_field_entry entry = {0};
    tl_names_claim(at, list->model, at->name);
    if (tl_read_record(at, &entry)) {
        list->items =
            tl_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
        build_field(at, &entry, list->model, &list->items[list->count++]);
    }
}

void tl_build_fields(const tl_cursor *root, tl_model *model)
{
    const tl_cursor air = tl_cursor_key(root, "air");
    tl_air_entry entry = {0};
    tl_read_record(&air, &entry);
    model->air_density = entry.density;
    const tl_cursor section = tl_cursor_key(root, "fields");
    field_list list = {.model = model};
    tl_section_visit(&section, add_field, &list);
    model->fields = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->field_count = list.count;
}
