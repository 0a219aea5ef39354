/* Heightfields, from a file or an expression. */
#include "scene/form.h"

#include <stdlib.h>
#include <string.h>

#include "scene/appetite.h"
#include "scene/files.h"
#include "scene/height_file.h"
#include "scene/values.h"

enum {
    USUAL_CELLS = 100,
    BYTES_A_HEIGHT = 250 /* with its two triangles and their tree */
};

static void make_mesh(tl_loader *loader, const tl_heights *heights, const double size[2],
                      tl_form *form)
{
    tl_error error;
    if (tl_appetite_weigh(loader, (double)(heights->columns * heights->rows), "heights",
                          BYTES_A_HEIGHT, &error) != TL_OK) {
        tl_form_fail(loader, form, 0, error.message);
        return;
    }
    for (size_t i = 0; i < heights->columns * heights->rows; i++) {
        if (fabs(heights->values[i]) > TL_LONGEST) {
            tl_fail(&error, TL_BAD_INPUT, "the height in row %zu, column %zu cannot be %.10g m",
                    i / heights->columns + 1, i % heights->columns + 1, heights->values[i]);
            tl_form_fail(loader, form, 0, error.message);
            return;
        }
    }
    if (tl_trimesh_of_heights(heights, size, &loader->arena, &form->mesh, &error) != TL_OK) {
        tl_form_fail(loader, form, 0, error.message);
    }
}

/* In 2D one column serves as one row. */
static bool fits_dimensions(tl_heights *heights, int dimensions, tl_file_fault *fault)
{
    if (dimensions == 2 && heights->columns == 1) {
        *heights = (tl_heights){heights->rows, 1, heights->values};
    }
    return (heights->columns > 1 && (heights->rows == 1) == (dimensions == 2)) ||
           tl_file_fault_set(fault, 0, "it has %zu by %zu heights, but a %dD scene needs %s",
                             heights->columns, heights->rows, dimensions,
                             dimensions == 2 ? "one row or one column of them" : "at least 2 by 2");
}

/* `size` and `range` start with NaN where the scene does not give them. */
static bool place_heights(tl_height_file *file, const double size[2], const double range[2],
                          tl_file_fault *fault)
{
    if (!isnan(range[0]) && !file->image) {
        return tl_file_fault_set(fault, 0, "it has heights in metres; \"range\" is for images");
    }
    if (isnan(size[0]) && !file->mapped) {
        return tl_file_fault_set(fault, 0, "it has no coordinates, so the shape needs \"size\"");
    }
    if (!isnan(size[0])) {
        memcpy(file->size, size, sizeof file->size);
        file->centre[0] = file->centre[1] = 0;
    } else if (file->heights.rows == 1) {
        file->size[0] = tl_max(file->size[0], file->size[1]);
        file->centre[1] = 0;
    }
    if (!(fabs(file->centre[0]) + fabs(file->centre[1]) + file->size[0] + file->size[1] <=
          TL_LONGEST)) {
        return tl_file_fault_set(fault, 0, "it reaches further than %g m", TL_LONGEST);
    }
    double *values = file->heights.values;
    for (size_t i = 0; !isnan(range[0]) && i < file->heights.columns * file->heights.rows; i++) {
        values[i] = (1 - values[i]) * range[0] + values[i] * range[1];
    }
    return true;
}

static const tl_form *from_file(const tl_cursor *at, const double size[2], const double range[2])
{
    tl_loader *loader = at->loader;
    const tl_asset *asset = tl_files_asset(at);
    if (asset == NULL) {
        return NULL;
    }
    const tl_recipe recipe = {
        "heights", NULL, asset->name, strlen(asset->name), {size[0], size[1], range[0], range[1]}};
    bool fresh = false;
    tl_form *form = tl_form_find(loader, recipe, &fresh);
    if (fresh) {
        form->file = tl_files_path(loader, asset->name);
        tl_height_file file;
        tl_file_fault fault;
        if (tl_height_file_read(asset->bytes, asset->length, &file, &fault) &&
            fits_dimensions(&file.heights, loader->dimensions, &fault) &&
            place_heights(&file, size, range, &fault)) {
            form->centre = (tl_vec3){file.centre[0], file.centre[1], 0};
            make_mesh(loader, &file.heights, file.size, form);
        } else {
            tl_form_fail(loader, form, fault.line, fault.message);
        }
        free(file.heights.values);
    }
    return tl_form_checked(at, form);
}

static bool allocate_cells(const tl_cursor *shape, tl_heights *heights)
{
    const size_t axes = (size_t)shape->loader->dimensions - 1;
    const tl_cursor at = tl_cursor_key(shape, "cells");
    double cells[2] = {USUAL_CELLS, USUAL_CELLS};
    const size_t given = tl_read_numbers(&at, 1, axes, cells);
    if (at.node != NULL && given == 0) {
        return false;
    }
    cells[1] = axes == 1 ? 0 : given == 1 ? cells[0] : cells[1];
    if (cells[0] != floor(cells[0]) || cells[1] != floor(cells[1])) {
        tl_cursor_fail(&at, "must be whole numbers");
        return false;
    }
    tl_file_fault fault;
    const double count = (cells[0] + 1) * (cells[1] + 1);
    if (count <= TL_MOST_HEIGHTS && !tl_appetite_check(shape, count, "heights", BYTES_A_HEIGHT)) {
        return false;
    }
    if (!tl_heights_allocate(heights, cells[0] + 1, cells[1] + 1, HUGE_VAL, &fault)) {
        tl_cursor_fail(&at, ": %s", fault.message);
        return false;
    }
    return true;
}

static bool evaluate_heights(const tl_cursor *at, const double size[2], tl_heights *heights)
{
    tl_key key = *at->key;
    key.variables = at->loader->dimensions == 2 ? "x" : "xy";
    tl_cursor height = *at;
    height.key = &key;
    tl_formula formula;
    if (!tl_read_formula(&height, &formula)) {
        return false;
    }
    for (size_t i = 0; i < heights->columns * heights->rows; i++) {
        const tl_vec3 point = tl_heights_point(heights, size, i);
        heights->values[i] = tl_formula_value(&formula, 0, point);
        if (!(fabs(heights->values[i]) <= TL_LONGEST)) {
            return tl_cursor_fail(at, "comes to %.10g at x = %.10g, y = %.10g",
                                  isnan(heights->values[i]) ? NAN : heights->values[i], point.x,
                                  point.y);
        }
    }
    return true;
}

static const tl_form *from_expression(const tl_cursor *shape, const double size[2])
{
    const tl_cursor at = tl_cursor_key(shape, "height");
    tl_heights heights = {0};
    const tl_form *result = NULL;
    if (allocate_cells(shape, &heights) && evaluate_heights(&at, size, &heights)) {
        const tl_recipe recipe = {"expression",
                                  NULL,
                                  heights.values,
                                  heights.columns * heights.rows * sizeof(double),
                                  {size[0], size[1], (double)heights.columns}};
        bool fresh = false;
        tl_form *form = tl_form_find(at.loader, recipe, &fresh);
        if (fresh) {
            make_mesh(at.loader, &heights, size, form);
        }
        result = tl_form_checked(&at, form);
    }
    free(heights.values);
    return result;
}

static bool check_keys(const tl_cursor *at)
{
    const bool file = tl_cursor_has(at, "file");
    if (file == tl_cursor_has(at, "height")) {
        return file ? TL_FAIL_AT_KEY(at, "height", "cannot stand beside file; give one of them")
                    : tl_cursor_lacks(at, "\"file\" or \"height\"");
    }
    const char *idle = file ? "cells" : "range";
    if (tl_cursor_has(at, idle)) {
        return TL_FAIL_AT_KEY(at, idle, "does nothing with %s", file ? "a file" : "height");
    }
    return file || tl_cursor_has(at, "size") || tl_cursor_lacks(at, "\"size\"");
}

static bool read_size(const tl_cursor *shape, double size[2])
{
    const tl_cursor at = tl_cursor_key(shape, "size");
    const size_t axes = (size_t)shape->loader->dimensions - 1;
    if (tl_cursor_count(&at) == axes + 1) {
        return tl_cursor_fail(&at, "is %s for a heightfield: the heights give the rest",
                              axes == 1 ? "one length, along x," : "[x, y]");
    }
    return at.node == NULL || tl_read_numbers(&at, axes, axes, size) > 0;
}

const tl_form *tl_form_heightfield(const tl_cursor *at, const tl_shape_entry *entry)
{
    double size[2] = {NAN, 0};
    if (!check_keys(at) || !read_size(at, size)) {
        return NULL;
    }
    const tl_cursor file = tl_cursor_key(at, "file");
    const double none[2] = {NAN, 0};
    return file.node != NULL
               ? from_file(&file, size, tl_cursor_has(at, "range") ? entry->range : none)
               : from_expression(at, size);
}
