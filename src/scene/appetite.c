#include "scene/appetite.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/text.h"
#include "geometry/shape.h"

enum {
    CROWD_SAMPLE = 400, /* bodies, of which every pair is tried */
    FEWEST_HITS = 20    /* among those pairs, for an estimate within about a half */
};

/* Below this nothing is asked of the system. */
static const double small_bytes = 32e6;

/* Measured on balls in one place. */
static const double bytes_a_pair = 3000;

double tl_appetite_memory(const tl_loader *loader)
{
    const tl_scene_source *source = loader->source;
    const double bytes = source->usable_memory != NULL ? source->usable_memory() : 0;
    return bytes > 0 ? bytes : HUGE_VAL;
}

static bool fits(const tl_loader *loader, double bytes)
{
    return bytes < small_bytes || bytes <= tl_appetite_memory(loader);
}

static void describe_need(const tl_loader *loader, double bytes, tl_buffer *text)
{
    tl_buffer_append_text(text, "need about ");
    tl_text_bytes(text, bytes);
    tl_buffer_append_text(text, " of memory, and there is ");
    tl_text_bytes(text, tl_appetite_memory(loader));
}

tl_status tl_appetite_weigh(const tl_loader *loader, double count, const char *things, double each,
                            tl_error *error)
{
    if (fits(loader, count * each)) {
        return TL_OK;
    }
    tl_buffer need = {0};
    describe_need(loader, count * each, &need);
    tl_fail(error, TL_BAD_INPUT, "%.3g %s %s", count, things, need.bytes);
    tl_buffer_free(&need);
    return TL_BAD_INPUT;
}

bool tl_appetite_check(const tl_cursor *at, double count, const char *things, double each)
{
    tl_error error;
    return tl_appetite_weigh(at->loader, count, things, each, &error) == TL_OK ||
           tl_cursor_fail(at, ": %s", error.message);
}

static double peak_bytes(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

/* Copies share the meshes that they have in common, so the first may take far more than the rest.
 * Only growth that has gone on for long, and still does, is taken to last. */
bool tl_appetite_watch(tl_appetite *appetite, const tl_cursor *entry, size_t made, size_t count)
{
    if (made <= appetite->made + appetite->made / 4) {
        return true;
    }
    const double now = peak_bytes();
    const tl_appetite before = *appetite;
    *appetite = (tl_appetite){made, made == 1 ? now : before.first, now};
    const double grown = now - appetite->first;
    if (grown < small_bytes || grown < tl_min(tl_appetite_memory(entry->loader) / 8, 1e9)) {
        return true;
    }
    const double each =
        tl_min(grown / (double)(made - 1), (now - before.last) / (double)(made - before.made));
    return tl_appetite_check(entry, (double)count, "copies", each);
}

typedef struct sampled_body {
    const tl_body_def *def;
    tl_vec3 centre; /* of its first collider */
    double reach;   /* m; half of that collider's least width */
} sampled_body;

static sampled_body sample_body(const tl_model *model, size_t id)
{
    const tl_body_def *def = tl_model_body(model, id);
    tl_shape shape = def->colliders[0].shape;
    const tl_vec3 centre = tl_pose_apply(def->pose, shape.pose.position);
    shape.pose = (tl_pose){.rotation = TL_QUAT_IDENTITY};
    const tl_bounds box = tl_region_bounds(&shape, model->dimensions);
    const tl_vec3 size = tl_vec3_sub(box.max, box.min);
    const double depth = model->dimensions == 3 ? size.z : HUGE_VAL;
    return (sampled_body){def, centre, tl_min(tl_min(size.x, size.y), depth) / 2};
}

static bool coincide(const sampled_body *a, const sampled_body *b)
{
    const tl_finish *first = &a->def->colliders[0].finish;
    const tl_finish *second = &b->def->colliders[0].finish;
    return tl_vec3_length(tl_vec3_sub(a->centre, b->centre)) < tl_min(a->reach, b->reach) &&
           first->collide && second->collide && tl_filters_collide(&first->filter, &second->filter);
}

static void refuse_crowd(tl_loader *loader, const tl_body_def *a, const tl_body_def *b,
                         double pairs)
{
    tl_buffer need = {0};
    describe_need(loader, pairs * bytes_a_pair, &need);
    tl_diagnostics_error(&loader->diagnostics, b->place,
                         "some %.1g pairs of bodies start inside each other, as \"%.80s\" and "
                         "\"%.80s\" do: their contacts %s; give copies a position that depends on "
                         "i, j, k or n",
                         pairs, a->name, b->name, need.bytes);
    tl_buffer_free(&need);
}

void tl_appetite_check_crowd(tl_loader *loader, const tl_model *model)
{
    const double count = (double)model->body_count;
    if (loader->diagnostics.errors > 0 || fits(loader, count * count / 2 * bytes_a_pair)) {
        return;
    }
    const size_t tried = model->body_count < CROWD_SAMPLE ? model->body_count : CROWD_SAMPLE;
    sampled_body *sample = tl_allocate(tried, sizeof *sample);
    const tl_body_def *example[2] = {NULL, NULL};
    size_t kept = 0;
    double hits = 0;
    for (size_t i = 0; i < tried; i++) {
        const size_t id = i * model->body_count / tried;
        if (tl_model_body(model, id)->type != TL_BODY_DYNAMIC) {
            continue;
        }
        sample[kept] = sample_body(model, id);
        for (size_t other = 0; other < kept; other++) {
            if (coincide(&sample[other], &sample[kept]) && hits++ == 0) {
                example[0] = sample[other].def;
                example[1] = sample[kept].def;
            }
        }
        kept++;
    }
    free(sample);
    const double pairs = hits * count * count / ((double)tried * (double)tried);
    if (example[0] != NULL && hits >= FEWEST_HITS && !fits(loader, pairs * bytes_a_pair)) {
        refuse_crowd(loader, example[0], example[1], pairs);
    }
}
