#include "record/hdf5_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

#include "base/memory.h"
#include "record/dataset.h"
#include "record/disk.h"
#include "record/zstd_filter.h"

#if !H5_VERSION_GE(1, 10, 5)
#error "HDF5 1.10.5 or later is needed"
#endif

/* The library opens a file twice when it creates one. */
typedef struct handle {
    H5FD_t base;
    tl_hdf5_file *file;
    haddr_t allocated;
} handle;

/* In tl_hdf5_file.unwritten, before its bytes. */
typedef struct kept_write {
    uint64_t offset;
    uint64_t size;
} kept_write;

enum {
    HEAD_SIZE = 1 << 18 /* a small recording, which would take some hundreds of writes */
};

static hid_t driver = -1;

static tl_hdf5_file *file_of(const H5FD_t *base)
{
    return ((const handle *)base)->file;
}

static H5FD_t *open_handle(const char *name, unsigned flags, hid_t access, haddr_t most)
{
    (void)name;
    (void)flags;
    (void)most;
    handle *opened = tl_allocate(1, sizeof *opened);
    opened->file = *(tl_hdf5_file *const *)H5Pget_driver_info(access);
    return &opened->base;
}

static herr_t close_handle(H5FD_t *base)
{
    free(base);
    return 0;
}

static int compare_handles(const H5FD_t *a, const H5FD_t *b)
{
    const uintptr_t first = (uintptr_t)file_of(a);
    const uintptr_t second = (uintptr_t)file_of(b);
    return (first > second) - (first < second);
}

static herr_t query_features(const H5FD_t *base, unsigned long *features)
{
    (void)base;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *base, H5FD_mem_t kind)
{
    (void)kind;
    return ((const handle *)base)->allocated;
}

static herr_t set_allocated(H5FD_t *base, H5FD_mem_t kind, haddr_t end)
{
    (void)kind;
    ((handle *)base)->allocated = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t kind)
{
    (void)kind;
    return file_of(base)->size;
}

static herr_t read_bytes(H5FD_t *base, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t size,
                         void *out)
{
    (void)kind;
    (void)transfer;
    tl_hdf5_file *file = file_of(base);
    if (offset > INT64_MAX - size) {
        return -1;
    }
    const int failure = tl_disk_read(file->descriptor, out, size, offset);
    if (failure != 0) {
        file->failure = file->failure != 0 ? file->failure : failure;
        return -1;
    }
    for (size_t at = 0; at < file->unwritten.length;) {
        kept_write kept;
        memcpy(&kept, file->unwritten.bytes + at, sizeof kept);
        at += sizeof kept;
        const uint64_t first = tl_most(kept.offset, offset);
        const uint64_t end = tl_least(kept.offset + kept.size, offset + size);
        if (first < end) {
            memcpy((char *)out + (first - offset),
                   file->unwritten.bytes + at + (first - kept.offset), end - first);
        }
        at += kept.size;
    }
    if (offset < file->head.length) {
        memcpy(out, file->head.bytes + offset, tl_least(size, file->head.length - offset));
    }
    return 0;
}

/* Returns how many of the bytes belong in the head. */
static size_t write_in_head(tl_buffer *head, uint64_t offset, size_t size, const void *bytes)
{
    if (offset >= HEAD_SIZE) {
        return 0;
    }
    const size_t taken = tl_least(size, HEAD_SIZE - offset);
    if (offset + taken > head->length) {
        const size_t more = offset + taken - head->length;
        memset(tl_buffer_extend(head, more), 0, more);
    }
    memcpy(head->bytes + offset, bytes, taken);
    return taken;
}

static herr_t write_bytes(H5FD_t *base, H5FD_mem_t kind, hid_t transfer, haddr_t offset,
                          size_t size, const void *bytes)
{
    (void)kind;
    (void)transfer;
    tl_hdf5_file *file = file_of(base);
    const size_t taken = write_in_head(&file->head, offset, size, bytes);
    const kept_write rest = {offset + taken, size - taken};
    const char *rest_bytes = (const char *)bytes + taken;
    if (file->failure == 0) {
        file->failure = tl_disk_write(file->descriptor, rest_bytes, rest.size, rest.offset);
    }
    if (file->failure != 0) {
        tl_buffer_append(&file->unwritten, &rest, sizeof rest);
        tl_buffer_append(&file->unwritten, rest_bytes, rest.size);
    }
    file->size = tl_most(file->size, offset + size);
    return 0;
}

static herr_t fit_size(H5FD_t *base, hid_t transfer, hbool_t closing)
{
    (void)transfer;
    (void)closing;
    tl_hdf5_file *file = file_of(base);
    const haddr_t end = ((handle *)base)->allocated;
    if (file->failure == 0 && end != file->size && ftruncate(file->descriptor, (off_t)end) != 0) {
        file->failure = errno;
    }
    file->size = end;
    return 0;
}

/* Sets the library up once: silent, loading no plugins, with the zstd filter. */
static void start_library(void)
{
    static const H5FD_class_t class = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED, /* the first that is free for private use */
#endif
        .name = "talus",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_STRONG,
        .fapl_size = sizeof(tl_hdf5_file *),
        .open = open_handle,
        .close = close_handle,
        .cmp = compare_handles,
        .query = query_features,
        .get_eoa = get_allocated,
        .set_eoa = set_allocated,
        .get_eof = get_size,
        .read = read_bytes,
        .write = write_bytes,
        .truncate = fit_size,
        .fl_map = H5FD_FLMAP_DICHOTOMY,
    };
    if (driver >= 0) {
        return;
    }
    H5dont_atexit(); /* it takes time, and complains aloud after a damaged file */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
    H5Zregister(&tl_zstd_filter);
    driver = H5FDregister(&class);
}

static hid_t access_list(tl_hdf5_file *file)
{
    start_library();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_driver(access, driver, &file);
    H5Pset_cache(access, 0, 0, 0, 1); /* chunks pass it by */
    return access;
}

void tl_hdf5_set_up_group(hid_t creation)
{
    /* Up to so many links or attributes stay in the group's header. The library's own limit of 8
     * gives most of our groups a heap and a tree, which take time and kilobytes. */
    const unsigned few = 32;
    H5Pset_obj_track_times(creation, false);
    H5Pset_link_phase_change(creation, few, few);
    H5Pset_attr_phase_change(creation, few, few);
}

/* The index of a tiled dataset has a slot for every frame and body there ever was, and is filled a
 * stretch at a time. So the cache starts small, and grows only if pages have to be read back. */
static void limit_metadata(hid_t access)
{
    H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(access, &config);
    config.set_initial_size = true;
    config.initial_size = config.min_size = 1 << 17;
    config.epoch_length = 2000;
    config.lower_hr_threshold = 0.98;
    H5Pset_mdc_config(access, &config);
}

bool tl_hdf5_create(tl_hdf5_file *file, int descriptor)
{
    *file = (tl_hdf5_file){.descriptor = descriptor};
    const hid_t access = access_list(file);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    limit_metadata(access);
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    tl_hdf5_set_up_group(creation);
    file->id = H5Fcreate("talus", H5F_ACC_TRUNC, creation, access);
    H5Pclose(creation);
    H5Pclose(access);
    return file->id >= 0;
}

bool tl_hdf5_open(tl_hdf5_file *file, int descriptor, uint64_t size)
{
    *file = (tl_hdf5_file){.descriptor = descriptor, .size = size};
    const hid_t access = access_list(file);
    file->id = H5Fopen("talus", H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file->id >= 0;
}

bool tl_hdf5_close(tl_hdf5_file *file)
{
    const bool closed = file->id >= 0 && H5Fclose(file->id) >= 0;
    file->id = -1;
    if (file->failure == 0) {
        file->failure = tl_disk_write(file->descriptor, file->head.bytes,
                                      tl_least(file->head.length, file->size), 0);
    }
    tl_buffer_free(&file->head);
    tl_buffer_free(&file->unwritten);
    return closed && file->failure == 0;
}

hid_t tl_hdf5_type(tl_scalar_type type)
{
    switch (type) {
    case TL_UINT8:
        return H5T_STD_U8LE;
    case TL_INT64:
        return H5T_STD_I64LE;
    case TL_UINT64:
        return H5T_STD_U64LE;
    case TL_FLOAT32:
        return H5T_IEEE_F32LE;
    default:
        return H5T_IEEE_F64LE;
    }
}
