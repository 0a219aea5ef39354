#include "view/canvas/system_font.h"

#include <dirent.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <freetype/freetype.h>

#include "base/memory.h"

enum {
    DEEPEST_FOLDER = 6
};

/* Sans-serif families in order of preference: the regular face's file, then the bold one's. */
static const char *const FAMILIES[][2] = {
    {"DejaVuSans.ttf", "DejaVuSans-Bold.ttf"},
    {"NotoSans-Regular.ttf", "NotoSans-Bold.ttf"},
    {"LiberationSans-Regular.ttf", "LiberationSans-Bold.ttf"},
    {"FreeSans.ttf", "FreeSansBold.ttf"},
};

typedef struct freetype {
    __typeof__(FT_Init_FreeType) *start;
    __typeof__(FT_Done_FreeType) *finish;
    __typeof__(FT_New_Face) *open_face;
    __typeof__(FT_Done_Face) *close_face;
    __typeof__(FT_Get_Char_Index) *glyph_index;
    __typeof__(FT_Set_Char_Size) *set_size;
    __typeof__(FT_Set_Transform) *set_transform;
    __typeof__(FT_Load_Glyph) *load_glyph;
    __typeof__(FT_Get_Kerning) *kerning;
} freetype;

typedef struct font_file {
    char *path;
    FT_Face face; /* open once it has given a glyph */
} font_file;

struct tl_system_fonts {
    freetype call;
    FT_Library library;
    FT_Face preferred[2]; /* regular and bold; either may be NULL */
    font_file *files;
    size_t file_count, file_capacity;
    uint32_t *missing; /* characters that no file has */
    size_t missing_count, missing_capacity;
};

static bool load_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

static bool load_freetype(freetype *call)
{
    void *library = dlopen("libfreetype.so.6", RTLD_LAZY);
    return library != NULL && load_function(library, "FT_Init_FreeType", &call->start) &&
           load_function(library, "FT_Done_FreeType", &call->finish) &&
           load_function(library, "FT_New_Face", &call->open_face) &&
           load_function(library, "FT_Done_Face", &call->close_face) &&
           load_function(library, "FT_Get_Char_Index", &call->glyph_index) &&
           load_function(library, "FT_Set_Char_Size", &call->set_size) &&
           load_function(library, "FT_Set_Transform", &call->set_transform) &&
           load_function(library, "FT_Load_Glyph", &call->load_glyph) &&
           load_function(library, "FT_Get_Kerning", &call->kerning);
}

static bool is_font_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && (strcasecmp(dot, ".ttf") == 0 || strcasecmp(dot, ".otf") == 0 ||
                           strcasecmp(dot, ".ttc") == 0);
}

static void list_folder(tl_system_fonts *fonts, const char *path, int depth)
{
    DIR *folder = depth <= DEEPEST_FOLDER ? opendir(path) : NULL;
    if (folder == NULL) {
        return;
    }
    tl_buffer child = {0};
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        tl_buffer_truncate(&child, 0);
        tl_buffer_print(&child, "%s/%s", path, entry->d_name);
        if (is_font_name(entry->d_name)) {
            fonts->files = tl_reserve(fonts->files, &fonts->file_capacity, fonts->file_count + 1,
                                      sizeof *fonts->files);
            fonts->files[fonts->file_count++] = (font_file){.path = tl_copy_text(child.bytes)};
        } else if (entry->d_name[0] != '.' && entry->d_type != DT_REG) {
            list_folder(fonts, child.bytes, depth + 1);
        }
    }
    tl_buffer_free(&child);
    closedir(folder);
}

static const char *file_name(const font_file *file)
{
    return strrchr(file->path, '/') + 1;
}

/* Plain sans-serif faces come first, going by their names. */
static int rank(const font_file *file)
{
    const char *name = file_name(file);
    const bool styled = strstr(name, "Bold") || strstr(name, "Italic") || strstr(name, "Oblique") ||
                        strstr(name, "Light") || strstr(name, "Thin") || strstr(name, "Black");
    return 2 * styled + (strstr(name, "Sans") == NULL);
}

static int compare_files(const void *left, const void *right)
{
    const font_file *a = left;
    const font_file *b = right;
    return rank(a) != rank(b) ? rank(a) - rank(b) : strcmp(a->path, b->path);
}

static void list_files(tl_system_fonts *fonts)
{
    static const char *const PLACES[][2] = {
        {"HOME", "/.local/share/fonts"}, {"HOME", "/.fonts"}, {"CONDA_PREFIX", "/fonts"}};
    list_folder(fonts, "/usr/share/fonts", 0);
    list_folder(fonts, "/usr/local/share/fonts", 0);
    for (size_t i = 0; i < TL_COUNT(PLACES); i++) {
        const char *root = getenv(PLACES[i][0]);
        if (root != NULL) {
            tl_buffer path = {0};
            tl_buffer_print(&path, "%s%s", root, PLACES[i][1]);
            list_folder(fonts, path.bytes, 0);
            tl_buffer_free(&path);
        }
    }
    if (fonts->file_count > 0) {
        qsort(fonts->files, fonts->file_count, sizeof *fonts->files, compare_files);
    }
}

/* NULL unless the file holds outlines of Unicode characters. */
static FT_Face open_face(const tl_system_fonts *fonts, const char *path)
{
    FT_Face face = NULL;
    if (fonts->call.open_face(fonts->library, path, 0, &face) != 0) {
        return NULL;
    }
    if (!FT_IS_SCALABLE(face) || face->charmap == NULL || face->units_per_EM == 0) {
        fonts->call.close_face(face);
        return NULL;
    }
    return face;
}

static FT_Face open_named(const tl_system_fonts *fonts, const char *name)
{
    for (size_t i = 0; i < fonts->file_count; i++) {
        if (strcmp(file_name(&fonts->files[i]), name) == 0) {
            return open_face(fonts, fonts->files[i].path);
        }
    }
    return NULL;
}

tl_system_fonts *tl_system_fonts_open(const char *first, bool *opened_first)
{
    *opened_first = false;
    tl_system_fonts *fonts = tl_allocate(1, sizeof *fonts);
    if (!load_freetype(&fonts->call) || fonts->call.start(&fonts->library) != 0) {
        free(fonts);
        return NULL;
    }
    list_files(fonts);
    fonts->preferred[0] = first != NULL ? open_face(fonts, first) : NULL;
    *opened_first = fonts->preferred[0] != NULL;
    for (size_t i = 0; i < TL_COUNT(FAMILIES) && fonts->preferred[0] == NULL; i++) {
        fonts->preferred[0] = open_named(fonts, FAMILIES[i][0]);
        fonts->preferred[1] = fonts->preferred[0] ? open_named(fonts, FAMILIES[i][1]) : NULL;
    }
    return fonts;
}

void tl_system_fonts_close(tl_system_fonts *fonts)
{
    if (fonts == NULL) {
        return;
    }
    fonts->call.finish(fonts->library);
    for (size_t i = 0; i < fonts->file_count; i++) {
        free(fonts->files[i].path);
    }
    free(fonts->files);
    free(fonts->missing);
    free(fonts);
}

static tl_system_glyph glyph_in(const tl_system_fonts *fonts, FT_Face face, uint32_t character)
{
    const unsigned index = face != NULL ? fonts->call.glyph_index(face, character) : 0;
    return (tl_system_glyph){index != 0 ? face : NULL, index};
}

/* Opens files until one has the character, and keeps only that one open. */
static tl_system_glyph search_files(tl_system_fonts *fonts, uint32_t character)
{
    for (size_t i = 0; i < fonts->missing_count; i++) {
        if (fonts->missing[i] == character) {
            return (tl_system_glyph){0};
        }
    }
    for (size_t i = 0; i < fonts->file_count; i++) {
        font_file *file = &fonts->files[i];
        FT_Face face = file->face == NULL ? open_face(fonts, file->path) : NULL;
        const tl_system_glyph glyph = glyph_in(fonts, face, character);
        if (glyph.face != NULL) {
            file->face = face;
            return glyph;
        }
        if (face != NULL) {
            fonts->call.close_face(face);
        }
    }
    fonts->missing = tl_reserve(fonts->missing, &fonts->missing_capacity, fonts->missing_count + 1,
                                sizeof *fonts->missing);
    fonts->missing[fonts->missing_count++] = character;
    return (tl_system_glyph){0};
}

tl_system_glyph tl_system_fonts_find(tl_system_fonts *fonts, uint32_t character, bool bold)
{
    tl_system_glyph glyph = glyph_in(fonts, fonts->preferred[bold], character);
    if (glyph.face == NULL) {
        glyph = glyph_in(fonts, fonts->preferred[0], character);
    }
    /* An unknown font may hold symbols in place of ASCII; the built-in one is the safer guess. */
    if (glyph.face != NULL || character < 0x80) {
        return glyph;
    }
    for (size_t i = 0; i < fonts->file_count && glyph.face == NULL; i++) {
        glyph = glyph_in(fonts, fonts->files[i].face, character);
    }
    return glyph.face != NULL ? glyph : search_files(fonts, character);
}

double tl_system_fonts_advance(const tl_system_fonts *fonts, tl_system_glyph glyph,
                               tl_system_glyph next, double size)
{
    if (fonts->call.load_glyph(glyph.face, glyph.index, FT_LOAD_NO_SCALE) != 0) {
        return 0;
    }
    FT_Vector kerning = {0, 0};
    if (next.face == glyph.face) {
        fonts->call.kerning(glyph.face, glyph.index, next.index, FT_KERNING_UNSCALED, &kerning);
    }
    const FT_Pos units = glyph.face->glyph->metrics.horiAdvance + kerning.x;
    return (double)units * size / glyph.face->units_per_EM;
}

void tl_system_fonts_draw(const tl_system_fonts *fonts, tl_image *image, tl_point origin,
                          tl_system_glyph glyph, tl_text_style style)
{
    /* Light hinting sharpens only the heights, so glyphs can start between pixels. */
    const FT_Int32 flags = FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT;
    const double start = style.upward ? -origin.y : origin.x;
    FT_Vector shift = {(FT_Pos)(64 * (start - floor(start))), 0};
    fonts->call.set_transform(glyph.face, NULL, &shift);
    if (fonts->call.set_size(glyph.face, 0, (FT_F26Dot6)(64 * style.size), 72, 72) != 0 ||
        fonts->call.load_glyph(glyph.face, glyph.index, flags) != 0) {
        return;
    }
    const FT_GlyphSlotRec *slot = glyph.face->glyph;
    const int baseline = (int)(style.upward ? origin.x : origin.y);
    for (int row = 0; row < (int)slot->bitmap.rows; row++) {
        const uint8_t *shades = slot->bitmap.buffer + (ptrdiff_t)row * slot->bitmap.pitch;
        for (int column = 0; column < (int)slot->bitmap.width; column++) {
            const int along = (int)floor(start) + slot->bitmap_left + column;
            const int across = baseline - slot->bitmap_top + row;
            tl_image_blend(image, style.upward ? across : along, style.upward ? -along - 1 : across,
                           style.color, (float)shades[column] / 255);
        }
    }
}
