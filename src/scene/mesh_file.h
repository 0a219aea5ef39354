/* OBJ, STL and PLY files, as triangles. */
#ifndef TALUS_SCENE_MESH_FILE_H
#define TALUS_SCENE_MESH_FILE_H

#include "geometry/trimesh.h"
#include "scene/polygons.h"
#include "scene/scan.h"

/* A surface may have no name, or several: those of its object, its groups and its material, which
 * come in that order. Surfaces may share names. */
typedef struct tl_surface_names {
    const char *const *names; /* [count] */
    const uint16_t *surfaces; /* [count] the one that each names */
    size_t count;
    size_t surface_count;
} tl_surface_names;

typedef struct tl_mesh_file {
    tl_soup soup; /* may have vertices and no facets */
    tl_surface_names names;
} tl_mesh_file;

/* The format goes by the bytes, or else by the ending of `name`. The names are put in `arena`. Free
 * the file either way. */
bool tl_mesh_file_read(const char *name, const char *bytes, size_t length, tl_arena *arena,
                       tl_mesh_file *file, tl_file_fault *fault);
void tl_mesh_file_free(tl_mesh_file *file);

/* The same file with its polygons uncut, and with the lines of an OBJ. Free them either way. */
bool tl_mesh_file_read_polygons(const char *name, const char *bytes, size_t length,
                                tl_polygons *polygons, tl_file_fault *fault);

#endif
