#include "record/hdf5_attributes.h"

#include <string.h>

#include "record/hdf5_file.h"

typedef struct reading {
    tl_store *store;
    tl_node *node;
} reading;

static bool read_text(tl_store *store, hid_t source, hid_t type, tl_attribute *attribute)
{
    if (H5Tis_variable_str(type) > 0) {
        char *text = NULL;
        if (H5Aread(source, type, &text) < 0) {
            return false;
        }
        attribute->text = text != NULL ? tl_arena_copy(&store->arena, text, strlen(text)) : "";
        H5free_memory(text);
        return true;
    }
    const size_t size = H5Tget_size(type);
    if (size > store->size) {
        return false;
    }
    char *text = tl_arena_allocate(&store->arena, size + 1, 1);
    attribute->text = text;
    return H5Aread(source, type, text) >= 0;
}

/* The library converts from any type that a file describes, sound or not, so only the common ones
 * are let through. */
static bool number_type(hid_t type, tl_scalar_type *widened)
{
    const hid_t known[] = {H5T_STD_U64LE, H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I64LE,
                           H5T_STD_I32LE, H5T_STD_U32LE,  H5T_STD_I16LE,  H5T_STD_U16LE,
                           H5T_STD_I8LE,  H5T_STD_U8LE};
    for (size_t i = 0; i < TL_COUNT(known); i++) {
        if (H5Tequal(type, known[i]) > 0) {
            *widened = i == 0 ? TL_UINT64 : i <= 2 ? TL_FLOAT64 : TL_INT64;
            return true;
        }
    }
    return false;
}

static bool read_value(const reading *r, hid_t source, hid_t type, hid_t space, const char *name)
{
    tl_store *store = r->store;
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    if (count < 0 || (uint64_t)count > store->size) {
        return false;
    }
    tl_attribute attribute = {.name = tl_arena_copy(&store->arena, name, strlen(name))};
    if (H5Tget_class(type) == H5T_STRING && count == 1) {
        if (!read_text(store, source, type, &attribute)) {
            return false;
        }
    } else if (number_type(type, &attribute.type)) {
        void *values = tl_arena_allocate(&store->arena, (size_t)count, sizeof(double));
        if (H5Aread(source, tl_hdf5_type(attribute.type), values) < 0) {
            return false;
        }
        attribute.list = H5Sget_simple_extent_type(space) != H5S_SCALAR;
        attribute.count = (size_t)count;
        attribute.values = values;
    } else {
        return true;
    }
    tl_node_set_attribute(r->node, attribute);
    return true;
}

static herr_t read_attribute(hid_t object, const char *name, const H5A_info_t *facts, void *context)
{
    (void)facts;
    const hid_t source = H5Aopen(object, name, H5P_DEFAULT);
    const hid_t type = H5Aget_type(source);
    const hid_t space = H5Aget_space(source);
    const bool read = type >= 0 && space >= 0 && read_value(context, source, type, space, name);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(source);
    return read ? 0 : -1;
}

bool tl_hdf5_read_attributes(tl_store *store, hid_t object, tl_node *node)
{
    /* In any other order the library first builds a table, and crashes if damage interrupts it. */
    reading r = {store, node};
    return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_attribute, &r) >= 0;
}

hid_t tl_hdf5_text_type(size_t size)
{
    static hid_t type = -1;
    if (type < 0) {
        type = H5Tcopy(H5T_C_S1);
        H5Tset_cset(type, H5T_CSET_UTF8);
    }
    H5Tset_size(type, size);
    return type;
}

static hid_t scalar_space(void)
{
    static hid_t space = -1;
    if (space < 0) {
        space = H5Screate(H5S_SCALAR);
    }
    return space;
}

bool tl_hdf5_write_attribute(hid_t object, const tl_attribute *attribute)
{
    const char *text = attribute->text;
    const hsize_t count = attribute->count;
    const hid_t type =
        text != NULL ? tl_hdf5_text_type(strlen(text) + 1) : tl_hdf5_type(attribute->type);
    const hid_t space = attribute->list ? H5Screate_simple(1, &count, NULL) : scalar_space();
    const hid_t target = H5Acreate2(object, attribute->name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(target, type, text != NULL ? text : attribute->values) >= 0;
    if (attribute->list) {
        H5Sclose(space);
    }
    return H5Aclose(target) >= 0 && written;
}
