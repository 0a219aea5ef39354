#include "cli/check_overlaps.h"

#include "base/buffer.h"
#include "base/text.h"
#include "rigid/rigid.h"

enum {
    MOST_NAMED = 5
};

static void append_name(tl_buffer *text, const tl_body_def *body)
{
    tl_buffer_append_text(text, "\"");
    tl_text_printable(text, body->name);
    tl_buffer_append_text(text, "\"");
}

static bool has_dynamic_body(const tl_model *model)
{
    size_t id = 0;
    while (id < model->body_count && tl_model_body(model, id)->type != TL_BODY_DYNAMIC) {
        id++;
    }
    return id < model->body_count;
}

void tl_check_overlaps(const tl_model *model, tl_warning_sink *warn, void *context)
{
    tl_rigid_overlap deepest[MOST_NAMED];
    const size_t count =
        has_dynamic_body(model) ? tl_rigid_overlaps(model, deepest, MOST_NAMED) : 0;
    tl_buffer text = {0};
    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        const tl_body_def *pair[] = {tl_model_body(model, deepest[i].body),
                                     tl_model_body(model, deepest[i].other)};
        const size_t moved = pair[0]->type != TL_BODY_DYNAMIC;
        tl_buffer_truncate(&text, 0);
        tl_buffer_append_text(&text, "the body ");
        append_name(&text, pair[moved]);
        tl_buffer_print(&text, " starts %.3g m deep inside ", deepest[i].depth);
        append_name(&text, pair[1 - moved]);
        tl_buffer_append_text(&text, "; they will part gently");
        if (i + 1 == MOST_NAMED && count > MOST_NAMED) {
            tl_buffer_print(&text, ". So will %zu more overlapping pair%s", count - MOST_NAMED,
                            count - MOST_NAMED == 1 ? "" : "s");
        }
        warn(context, pair[moved]->place, text.bytes);
    }
    tl_buffer_free(&text);
}
