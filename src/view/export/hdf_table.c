#include "view/export/hdf_table.h"

#include <string.h>

#include "record/hdf5_attributes.h"

enum {
    LEAST_CHUNK_ROWS = 64,
    MOST_CHUNK_ROWS = 1 << 14,
    GZIP_LEVEL = 1 /* higher levels cost twice the time for a few per cent */
};

/* Notes whether an HDF5 call failed, and returns its result. */
static hid_t checked(tl_hdf_file *file, hid_t result)
{
    file->failed |= result < 0 || file->disk.failure != 0;
    return result;
}

/* Without times, so that one recording always gives the same bytes. */
static hid_t creation_list(tl_hdf_file *file, hid_t class)
{
    const hid_t list = checked(file, H5Pcreate(class));
    checked(file, H5Pset_obj_track_times(list, false));
    return list;
}

hid_t tl_hdf_group(tl_hdf_file *file, hid_t parent, const char *name)
{
    const hid_t list = creation_list(file, H5P_GROUP_CREATE);
    checked(file, H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    const hid_t group = checked(file, H5Gcreate2(parent, name, H5P_DEFAULT, list, H5P_DEFAULT));
    H5Pclose(list);
    return group;
}

void tl_hdf_soft_link(tl_hdf_file *file, hid_t parent, const char *name, const char *target)
{
    const hid_t list = checked(file, H5Pcreate(H5P_LINK_CREATE));
    checked(file, H5Pset_char_encoding(list, H5T_CSET_UTF8));
    checked(file, H5Lcreate_soft(target, parent, name, list, H5P_DEFAULT));
    H5Pclose(list);
}

void tl_hdf_integers(tl_hdf_file *file, hid_t owner, const char *name, const int64_t *values,
                     size_t count)
{
    const tl_attribute attribute = {name, NULL, TL_INT64, count > 1, count, values};
    file->failed |= !tl_hdf5_write_attribute(owner, &attribute);
}

void tl_hdf_word(tl_hdf_file *file, hid_t owner, const char *name, const char *word)
{
    const hid_t type = checked(file, H5Tcopy(H5T_C_S1));
    checked(file, H5Tset_size(type, strlen(word)));
    checked(file, H5Tset_strpad(type, H5T_STR_NULLPAD));
    const hid_t space = checked(file, H5Screate(H5S_SCALAR));
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    checked(file, H5Awrite(attribute, type, word));
    checked(file, H5Aclose(attribute));
    H5Sclose(space);
    H5Tclose(type);
}

tl_hdf_table tl_hdf_table_create(tl_hdf_file *file, hid_t parent, const char *name, hid_t type,
                                 hsize_t width, size_t expected_rows)
{
    tl_hdf_table table = {.type = type, .width = width, .chunk_rows = LEAST_CHUNK_ROWS};
    while (table.chunk_rows < expected_rows && table.chunk_rows < MOST_CHUNK_ROWS) {
        table.chunk_rows *= 2;
    }
    const int rank = width > 1 ? 2 : 1;
    const hid_t space = checked(
        file, H5Screate_simple(rank, (hsize_t[]){0, width}, (hsize_t[]){H5S_UNLIMITED, width}));
    const hid_t list = creation_list(file, H5P_DATASET_CREATE);
    checked(file, H5Pset_chunk(list, rank, (hsize_t[]){table.chunk_rows, width}));
    checked(file, H5Pset_shuffle(list));
    checked(file, H5Pset_deflate(list, GZIP_LEVEL));
    table.id = checked(file, H5Dcreate2(parent, name, type, space, H5P_DEFAULT, list, H5P_DEFAULT));
    H5Pclose(list);
    H5Sclose(space);
    return table;
}

static size_t row_size(const tl_hdf_table *table)
{
    return table->width * H5Tget_size(table->type);
}

/* Writes the first `rows` of those pending. */
static void store(tl_hdf_file *file, tl_hdf_table *table, hsize_t rows)
{
    if (rows == 0 || file->failed) {
        return;
    }
    const hsize_t shape[2] = {rows, table->width};
    checked(file, H5Dset_extent(table->id, (hsize_t[]){table->stored + rows, table->width}));
    const hid_t memory = checked(file, H5Screate_simple(table->width > 1 ? 2 : 1, shape, NULL));
    const hid_t space = checked(file, H5Dget_space(table->id));
    checked(file, H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){table->stored, 0}, NULL,
                                      shape, NULL));
    checked(file,
            H5Dwrite(table->id, table->type, memory, space, H5P_DEFAULT, table->pending.bytes));
    H5Sclose(space);
    H5Sclose(memory);
    table->stored += rows;
    const size_t rest = (table->count - table->stored) * row_size(table);
    memmove(table->pending.bytes, table->pending.bytes + table->pending.length - rest, rest);
    tl_buffer_truncate(&table->pending, rest);
}

void tl_hdf_table_add(tl_hdf_file *file, tl_hdf_table *table, const void *rows, size_t count)
{
    tl_buffer_append(&table->pending, rows, count * row_size(table));
    table->count += count;
    store(file, table, (table->count - table->stored) / table->chunk_rows * table->chunk_rows);
}

void tl_hdf_table_close(tl_hdf_file *file, tl_hdf_table *table)
{
    if (table->id > 0) {
        store(file, table, table->count - table->stored);
        checked(file, H5Dclose(table->id));
    }
    tl_buffer_free(&table->pending);
    *table = (tl_hdf_table){0};
}
