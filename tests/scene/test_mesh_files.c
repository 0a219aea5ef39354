#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dice.h"
#include "scene/fixture.h"
#include "scene/height_file.h"
#include "scene/mesh_file.h"

#define SQUARE_OBJ "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\n"
#define SQUARE_PLY                                                                                 \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"                \
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"       \
    "0 0 0\n2 0 0\n2 1 0\n0 1 0\n"
#define FACET_STL                                                                                  \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\n"          \
    "endfacet\n"

/* Each has an area of 2, all of it facing up. */
static const char *const sheets[][2] = {
    {"a.obj", SQUARE_OBJ "f 1 2 3 4"},
    {"A.OBJ", "\xef\xbb\xbf# made by hand\r\nmtllib a b.mtl\r\nv 0 0 0 1\r\nv 2 0 0 .5 .5 .5\r\n"
              "v\t2. 1.0D+00 -0\r\nv 0 1,0 0# last\r\nvt 0 0\r\nvn 0 0 1\r\ns off\r\n\r\n"
              "f 1/1/1 2//1 \\\r\n 3/1\\\r\n4\r\nl 1 2\r\np 1\r\n\x1a"},
    {"a.obj", "v 0 0 0\rv 2 0 0\rv 2 1 0\rf -3 -2 -1\rv 0 1 0\rf -4 -2 -1\r"},
    {"a.obj", "f 1 2 3 4\nf 1 2\n" SQUARE_OBJ},
    {"a.obj", "v 0 0 0\nv 2 0 0\nv 0.5 1 0\nv 0 3 0\nv 0 2 0\nv 0.5 1 0\nv 0 4 0\nf 2 3 7 1\n"},
    {"keyhole.obj", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 1 0.25 0\nv 0.2 0.25 0\nv 0.2 1.5 0\n"
                    "v 1.8 1.5 0\nv 1.8 0.25 0\nf 1 2 3 4 1 6 7 8 9 5 6\n"},
    {"a.stl", "solid\n" FACET_STL "endsolid\nsolid two parts\n" FACET_STL "endsolid two parts"},
    {"a.txt", "  SOLID x\r\n COLOR 1 0 0\r\nFACET NORMAL nan -1.#IND00 0\r\nOUTER LOOP\r\n"
              "VERTEX 0 0 0\r\nVERTEX 2.0E+000 0 0\r\nVERTEX 2 1 0\r\nVERTEX 0 1 0\r\nENDLOOP\r\n"
              "ENDFACET\r\nEND SOLID x\r\n"},
    {"a.stl", "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 4 0 0 vertex 0 1 0 "
              "endloop endfacet endsolid a"},
    {"a.ply", SQUARE_PLY "4 0 1 2 3\n"},
    {"a.ply", "ply\r\nformat ascii 1.0\r\ncomment element face 9\r\nobj_info x\r\n"
              "element tristrips 1\r\nproperty list int int vertex_indices\r\n"
              "element vertex 4\r\nproperty float32 nx\r\nproperty double z\r\n"
              "property list uchar float uv\r\nproperty int y\r\nproperty int x\r\n"
              "element edge 1\r\nproperty int vertex1\r\nelement face 0\r\nend_header\r\n"
              "5 0 1 3 2 -1\r\nnan 0 0 0 0\r\n0 0 2 .5 .5 0 2\r\n0 0 0 1 2\r\n\r\n0 0 0 1 0\r\n7"},
};

static bool read_mesh(const char *name, const char *text, size_t length, tl_arena *arena,
                      tl_mesh_file *file, tl_file_fault *fault)
{
    /* A copy of just that length, so that a sanitizer sees a read past its end. */
    char *bytes = memcpy(tl_allocate(length, 1), text, length);
    const bool read = tl_mesh_file_read(name, bytes, length, arena, file, fault);
    free(bytes);
    return read;
}

TEST(mesh_files_read_alike_in_all_their_dialects)
{
    tl_arena arena = {0};
    for (size_t i = 0; i < TL_COUNT(sheets); i++) {
        tl_mesh_file file;
        tl_file_fault fault;
        ck_assert_msg(
            read_mesh(sheets[i][0], sheets[i][1], strlen(sheets[i][1]), &arena, &file, &fault),
            "%zu: line %d: %s", i, fault.line, fault.message);
        double area = 0;
        for (const uint32_t *at = file.soup.corners;
             at < file.soup.corners + 3 * file.soup.facet_count; at += 3) {
            const tl_vec3 *v = file.soup.vertices;
            const double twice =
                tl_vec3_cross(tl_vec3_sub(v[at[1]], v[at[0]]), tl_vec3_sub(v[at[2]], v[at[0]])).z;
            ck_assert_msg(twice >= 0, "%zu has a triangle that faces down", i);
            area += twice / 2;
        }
        ck_assert_msg(fabs(area - 2) < 1e-12, "%zu has an area of %g", i, area);
        tl_mesh_file_free(&file);
    }
    tl_arena_free(&arena);
}

TEST(a_broken_mesh_file_gives_its_line_and_cause)
{
    static const char *const cases[][3] = {
        {"a.obj", "", "0: the file is empty"},
        {"a.obj", "# nothing\n", "0: the file has no vertices"},
        {"a.obj", "v 0 0 0\nv 1 2\nv 0 0 1\n", "2: the line ends where a vertex's z should be"},
        {"a.obj", "v 0 nan 0\n", "1: a vertex's y must be a finite number, not \"nan\""},
        {"a.obj", "v 0 1e999 0\n", "1: a vertex's y must be a finite number"},
        {"a.obj", "v 0 1e99 0\n", "1: a vertex cannot be at (0, 1e+99, 0)"},
        {"a.obj", SQUARE_OBJ "f 1 2 5\nf 1 2 3\n",
         "5: a face refers to vertex 5, but the file has 4"},
        {"a.obj", SQUARE_OBJ "f 1 2 4294967297\n", "5: a face refers to vertex 4294967297"},
        {"a.obj", SQUARE_OBJ "f 0 1 2\n", "5: a face refers to vertex 0, but OBJ counts from 1"},
        {"a.obj", SQUARE_OBJ "f -5 1 2\n", "5: a face refers to vertex -5, but only 4 come"},
        {"a.obj", SQUARE_OBJ "f 1 \\\n2 x\n", "6: a face's corner must be a vertex's number"},
        {"a.obj", SQUARE_OBJ "f 1 2", "5: the file ends in the middle of a face"},
        {"a.obj", SQUARE_OBJ "surf 0 1 0 1 1 2 3 4\n", "5: this is a curved surface"},
        {"a.obj", "<!DOCTYPE html>\n", "0: this is a web page"},
        {"a.obj", "404: Not Found\n", "1: a line of OBJ cannot start with \"404:\""},
        {"a.iges", "Part 1\n", "0: this is no OBJ, STL or PLY file"},
        {"a.stl", "version https://git-lfs.github.com/spec/v1\n", "0: this is a Git LFS pointer"},
        {"a.step", "ISO-10303-21;\n", "0: this is a STEP model, and no OBJ, STL or PLY file"},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nendloop\n",
         "5: a facet needs 3 vertices"},
        {"a.stl", "solid\n" FACET_STL "facet normal 0 0 1\n", "9: the file ends in the middle"},
        {"a.stl", "solid\n" FACET_STL "vertx 0 0 0\n", "9: \"vertx\" is no word of STL"},
        {"a.ply", SQUARE_PLY, "13: the file ends after 0 of the 1 lines of \"face\""},
        {"a.ply", SQUARE_PLY "3 0 1 4\n", "14: a face refers to vertex 4, but the file has 4"},
        {"a.ply", SQUARE_PLY "3 0 1 2 3\n", "14: this line has more values"},
        {"a.ply", SQUARE_PLY "3 0 1 2\n3 0 2 3\n", "15: there are more lines"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n",
         "4: \"real\" is no"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1e18\n", "3: the file is too short"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nend_header\n", "3: a vertex needs x"},
    };
    tl_arena arena = {0};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_mesh_file file;
        tl_file_fault fault;
        ck_assert_msg(
            !read_mesh(cases[i][0], cases[i][1], strlen(cases[i][1]), &arena, &file, &fault), "%s",
            cases[i][2]);
        char report[600];
        snprintf(report, sizeof report, "%d: %s", fault.line, fault.message);
        assert_contains(report, cases[i][2]);
        tl_mesh_file_free(&file);
    }
    tl_arena_free(&arena);
}

TEST(a_damaged_file_is_refused_or_gives_a_sound_mesh)
{
    tl_arena arena = {0};
    dice die = {1, 0};
    for (size_t trial = 0; trial < 20000; trial++) {
        const char *const *sheet = sheets[trial % TL_COUNT(sheets)];
        char text[600];
        size_t length = (size_t)snprintf(text, sizeof text, "%s", sheet[1]);
        static const char marks[] = "0123456789 -e\n\\/#\xff";
        for (size_t i = roll_below(&die, 3); i-- > 0;) {
            text[roll_below(&die, length)] = marks[roll_below(&die, sizeof marks)];
        }
        length = trial % 3 == 0 ? roll_below(&die, length) : length;
        tl_mesh_file file;
        tl_file_fault fault = {0};
        tl_trimesh mesh;
        tl_error error;
        bool sound = true;
        if (read_mesh(sheet[0], text, length, &arena, &file, &fault)) {
            for (size_t i = 0; i < 3 * file.soup.facet_count; i++) {
                sound = sound && file.soup.corners[i] < file.soup.vertex_count;
            }
            sound = sound && (tl_trimesh_build(&file.soup, &arena, &mesh, &error) != TL_OK ||
                              mesh.facet_count > 0);
        } else {
            sound = fault.message[0] != '\0';
        }
        if (!sound) {
            ck_abort_msg("trial %zu", trial);
        }
        tl_mesh_file_free(&file);
    }
    tl_arena_free(&arena);
}

TEST(numbers_round_as_the_c_library_rounds_them)
{
    dice die = {2, 0};
    for (int trial = 0; trial < 50000; trial++) {
        char text[400];
        const double exact = ldexp(roll(&die, -1, 1), (int)roll_below(&die, 200) - 100);
        const int length = snprintf(text, sizeof text, trial % 2 ? "%.*e" : "%.*f",
                                    (int)roll_below(&die, 25), exact);
        double value = 0;
        if (!tl_word_number((tl_word){text, (size_t)length}, &value) ||
            value != strtod(text, NULL)) {
            ck_abort_msg("%s", text);
        }
    }
    static const char *const wrong[] = {"", "-", ".", "1e", "e5", "1.2.3", "0x10", "inf", "1f"};
    for (size_t i = 0; i < TL_COUNT(wrong); i++) {
        double value = 0;
        ck_assert(!tl_word_number((tl_word){wrong[i], strlen(wrong[i])}, &value));
    }
}

TEST(a_surface_has_the_names_of_its_object_groups_and_material)
{
    static const char text[] = SQUARE_OBJ "f 1 2 3\no K\xf6rper\ng left lid # note\nf 1 2 3\n"
                                          "usemtl Material #25\nf 1 2 3\no B\nf 1 2 3\n";
    tl_arena arena = {0};
    tl_mesh_file file;
    tl_file_fault fault;
    ck_assert(read_mesh("a.obj", text, strlen(text), &arena, &file, &fault));
    tl_buffer list = {0};
    for (size_t i = 0; i < file.names.count; i++) {
        tl_buffer_print(&list, "%d %s, ", file.names.surfaces[i], file.names.names[i]);
    }
    ck_assert_str_eq(list.bytes, "1 Körper, 1 left, 1 lid, 1 left lid, 2 Körper, 2 left, 2 lid, "
                                 "2 left lid, 2 Material #25, 3 B, 3 Material #25, ");
    ck_assert(file.names.surface_count == 4 && file.soup.surfaces[3] == 3);
    tl_buffer_free(&list);
    tl_mesh_file_free(&file);
    tl_arena_free(&arena);
}

TEST(grids_of_heights_read_alike_in_all_their_dialects)
{
    static const char *const grids[] = {
        "1,2.5,NaN\n4,5,6\n",
        "\xef\xbb\xbfSurvey of 2024\r\n# metres\r\n1;2,5;\r\n\r\n4;5;6",
        " 1.0e+00 2.5e+00 nan\n 4 5 6\n",
        "a\tb\tc\n1\t2.5\t#N/A\n4\t5\t6\n",
        ",0,1,2\n0,1.0,2.5,\n1,4.0,5.0,6.0\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,2.5,NA\n\"2\",4,5,6\n",
        ",,Survey,,\n,,1,2.5,\n,,4,5,6\n,,Source: lab,,\n",
        "north,1,2.5,\nsouth,4,5,6\nTotal,5,7.5,6\n",
        "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2.5 -9999 4\n5 6\n",
        ("NCOLS 3\r\nNROWS 2\r\nXLLCENTER 0,5\r\nYLLCENTER 0\r\nDX 1\r\nDY 2\r\n"
         "NODATA_value -3.4028234663852885981e+38\r\n1 2,5 -3.402823e+38\r\n4 5 6\r\n"),
        ("ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
         "NODATA_value nan\n1 2.5 nan\n4 5 6"),
    };
    for (size_t i = 0; i < TL_COUNT(grids); i++) {
        tl_height_file file;
        tl_file_fault fault;
        ck_assert_msg(tl_height_file_read(grids[i], strlen(grids[i]), &file, &fault), "%zu: %s", i,
                      fault.message);
        const double *v = file.heights.values;
        ck_assert_msg(file.heights.columns == 3 && file.heights.rows == 2, "%zu", i);
        ck_assert_msg(v[0] == 1 && v[1] == 2.5 && isnan(v[2]) && v[3] == 4 && v[5] == 6, "%zu", i);
        free(file.heights.values);
    }
}

TEST(what_is_more_than_a_grid_of_heights_in_metres_is_refused)
{
    static const char *const cases[][2] = {
        {"lon,lat,elevation\n0,0,1\n1,0,2\n", "1: this is a list of points"},
        {"0 5 1\n1 5 2\n2 5 1\n0 4 3\n1 4 2\n2 4 7\n", "1: this is a list of points"},
        {",0.5,1,1.5\n10,1,2,7\n20,4,3,6\n", "1: this row and the first column look like"},
        {"height (mm)\n1\n2\n", "1: the unit of column 1"},
        {"1,2\n3\n4,5\n", "2: this row has 1 cells"},
        {"\xff\xd8\xff\xe0", "0: this is a JPEG image"},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_height_file file;
        tl_file_fault fault;
        ck_assert_msg(!tl_height_file_read(cases[i][0], strlen(cases[i][0]), &file, &fault), "%s",
                      cases[i][1]);
        char report[600];
        snprintf(report, sizeof report, "%d: %s", fault.line, fault.message);
        assert_contains(report, cases[i][1]);
        free(file.heights.values);
    }
}

TEST(a_grid_takes_no_memory_for_values_that_its_file_cannot_hold)
{
    static const char esri[] = "ncols 4000\nnrows 4000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2";
    static const char pgm[] = "P2 4000 4000 255 1 2";
    static const char png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x0f\xa0\0\0\x0f\xa0\x08\0\0\0\0"
                              "\xcb\x14\xbc\xde\0\0\0\0IDAT";
    const tl_word files[] = {{esri, sizeof esri - 1}, {pgm, sizeof pgm - 1}, {png, sizeof png - 1}};
    for (size_t i = 0; i < TL_COUNT(files); i++) {
        tl_height_file file;
        tl_file_fault fault;
        ck_assert(!tl_height_file_read(files[i].text, files[i].length, &file, &fault));
        ck_assert_str_eq(fault.message,
                         "the file is cut short: it cannot hold 4000 by 4000 values");
        ck_assert_ptr_null(file.heights.values);
    }
}

TEST(names_that_would_fill_the_memory_are_dropped)
{
    tl_buffer text = {0};
    tl_buffer_append_text(&text, SQUARE_OBJ "g");
    for (int i = 0; i < 1000; i++) {
        tl_buffer_append_text(&text, " a");
    }
    for (int i = 0; i < 1000; i++) {
        tl_buffer_print(&text, "\nusemtl m%d\nf 1 2 3", i);
    }
    tl_arena arena = {0};
    tl_mesh_file file;
    tl_file_fault fault;
    ck_assert(read_mesh("a.obj", text.bytes, text.length, &arena, &file, &fault));
    ck_assert_uint_eq(file.soup.facet_count, 1000);
    ck_assert_uint_eq(file.names.count, 0);
    tl_mesh_file_free(&file);
    tl_arena_free(&arena);
    tl_buffer_free(&text);
}
