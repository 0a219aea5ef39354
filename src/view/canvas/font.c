#include "view/canvas/font.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "view/canvas/stroke_font.h"
#include "view/canvas/system_font.h"

enum {
    MOST_CHARACTERS = 1024 /* more than fit across any picture */
};

struct tl_font {
    tl_system_fonts *system; /* NULL where there is only the built-in font */
    tl_buffer warning;
};

/* A line's glyphs from left to right. */
typedef struct line {
    int count;
    uint32_t characters[MOST_CHARACTERS];
    tl_system_glyph glyphs[MOST_CHARACTERS + 1];
    double starts[MOST_CHARACTERS + 1]; /* pixels; the last is the width */
} line;

/* FriBidi's fribidi_log2vis. */
typedef signed char reorder_function(const uint32_t *logical, int length, uint32_t *direction,
                                     uint32_t *visual, int *to_visual, int *to_logical,
                                     signed char *levels);

tl_font *tl_font_open(void)
{
    tl_font *font = tl_allocate(1, sizeof *font);
    const char *chosen = getenv("TALUS_FONT");
    if (chosen != NULL && strcmp(chosen, "builtin") == 0) {
        return font;
    }
    bool opened = false;
    font->system = tl_system_fonts_open(chosen, &opened);
    if (chosen != NULL && chosen[0] != '\0' && !opened) {
        tl_buffer_print(&font->warning, "TALUS_FONT is not used: %s%s",
                        font->system != NULL ? "no font can be read from " : "it needs FreeType",
                        font->system != NULL ? chosen : "");
    }
    return font;
}

const char *tl_font_warning(const tl_font *font)
{
    return font != NULL && font->warning.length > 0 ? font->warning.bytes : NULL;
}

void tl_font_close(tl_font *font)
{
    if (font != NULL) {
        tl_system_fonts_close(font->system);
        tl_buffer_free(&font->warning);
        free(font);
    }
}

/* Puts Hebrew and Arabic in the order and forms in which they are seen, if FriBidi is installed. */
static void reorder(line *text)
{
    bool needed = false;
    for (int i = 0; i < text->count; i++) {
        needed |= text->characters[i] >= 0x590 && text->characters[i] < 0x900;
    }
    void *library = needed ? dlopen("libfribidi.so.0", RTLD_LAZY) : NULL;
    void *address = library != NULL ? dlsym(library, "fribidi_log2vis") : NULL;
    if (address != NULL) {
        reorder_function *function = NULL;
        memcpy((void *)&function, (const void *)&address, sizeof function);
        uint32_t direction = 0x40; /* FRIBIDI_PAR_ON: that of the first letter */
        uint32_t visual[MOST_CHARACTERS];
        if (function(text->characters, text->count, &direction, visual, NULL, NULL, NULL) != 0) {
            memcpy(text->characters, visual, (size_t)text->count * sizeof *visual);
        }
    }
}

static void lay_out(tl_font *font, const char *text, tl_text_style style, line *out)
{
    *out = (line){0};
    for (uint32_t character; out->count < MOST_CHARACTERS && (character = tl_text_next(&text));) {
        out->characters[out->count++] = character < ' ' ? ' ' : character;
    }
    if (font->system != NULL) {
        reorder(out);
        for (int i = 0; i < out->count; i++) {
            out->glyphs[i] = tl_system_fonts_find(font->system, out->characters[i], style.bold);
        }
    }
    for (int i = 0; i < out->count; i++) {
        const tl_system_glyph *glyph = &out->glyphs[i];
        out->starts[i + 1] =
            out->starts[i] +
            (glyph->face ? tl_system_fonts_advance(font->system, glyph[0], glyph[1], style.size)
                         : tl_stroke_font_advance(out->characters[i], style));
    }
}

double tl_font_measure(tl_font *font, const char *text, tl_text_style style)
{
    line laid;
    lay_out(font, text, style, &laid);
    return laid.starts[laid.count];
}

/* Replaces what follows `start` in `out` by some characters of `text` and an ellipsis. */
static const char *write_shortened(tl_buffer *out, size_t start, const char *text, int characters)
{
    const char *end = text;
    for (int i = 0; i < characters; i++) {
        tl_text_next(&end);
    }
    tl_buffer_truncate(out, start);
    tl_buffer_append(out, text, (size_t)(end - text));
    tl_buffer_append_text(out, "\u2026");
    return out->bytes + start;
}

void tl_font_fit(tl_font *font, const char *text, tl_text_style style, double width, tl_buffer *out)
{
    if (tl_font_measure(font, text, style) <= width) {
        tl_buffer_append_text(out, text);
        return;
    }
    const size_t start = out->length;
    int fitting = 0;
    for (int more = MOST_CHARACTERS / 2; more > 0; more /= 2) {
        const char *trial = write_shortened(out, start, text, fitting + more);
        fitting += tl_font_measure(font, trial, style) <= width ? more : 0;
    }
    write_shortened(out, start, text, fitting);
}

size_t tl_font_break(tl_font *font, const char *text, tl_text_style style, double width)
{
    tl_buffer start = {0};
    size_t fitting = 0;
    size_t after_word = 0;
    const char *end = text;
    for (int i = 0; i < MOST_CHARACTERS && *end != '\0'; i++) {
        const uint32_t character = tl_text_next(&end);
        tl_buffer_append(&start, text + fitting, (size_t)(end - text) - fitting);
        if (i > 0 && character != ' ' && tl_font_measure(font, start.bytes, style) > width) {
            fitting = after_word > 0 ? after_word : fitting;
            break;
        }
        fitting = start.length;
        after_word =
            character == ' ' || character == '-' || character == '_' ? fitting : after_word;
    }
    tl_buffer_free(&start);
    return fitting;
}

static void note_box(tl_font *font, uint32_t character)
{
    if (font->warning.length == 0) {
        tl_buffer_append_text(&font->warning, "no font has \"");
        tl_text_append_character(&font->warning, character);
        tl_buffer_print(&font->warning,
                        "\" (U+%04X), so it is drawn as a box; install one that has, such as "
                        "Noto, or name its file in TALUS_FONT",
                        (unsigned)character);
    }
}

void tl_font_draw(tl_font *font, tl_image *image, tl_point at, const char *text,
                  tl_text_style style)
{
    if (!(fabs(at.x) < 1e6 && fabs(at.y) < 1e6 && style.size >= 1)) {
        return;
    }
    line laid;
    lay_out(font, text, style, &laid);
    const double back = laid.starts[laid.count] * (double)style.anchor / TL_ANCHOR_END;
    const double drop = TL_CAPITAL_HEIGHT * style.size * (double)style.align / TL_ALIGN_TOP;
    for (int i = 0; i < laid.count; i++) {
        const double along = laid.starts[i] - back;
        const tl_point origin = style.upward ? (tl_point){round(at.x + drop), at.y - along}
                                             : (tl_point){at.x + along, round(at.y + drop)};
        if (laid.glyphs[i].face != NULL) {
            tl_system_fonts_draw(font->system, image, origin, laid.glyphs[i], style);
            continue;
        }
        tl_stroke_font_draw(image, origin, laid.characters[i], style);
        if (!tl_stroke_font_has(laid.characters[i])) {
            note_box(font, laid.characters[i]);
        }
    }
}
