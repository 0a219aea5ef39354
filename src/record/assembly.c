#include "record/assembly.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "record/hdf5_attributes.h"
#include "record/hdf5_file.h"
#include "record/layout.h"

typedef struct builder {
    const tl_assembly *plan;
    const char *path;
    tl_hdf5_file file;
    hid_t link_creation;
    hid_t group_creation;
    hid_t dataset_creation[2]; /* by whether it is tiled; a new list costs a fifth of a dataset */
    tl_encoder encoder;
    tl_buffer items[TL_MOST_JOBS]; /* what each job encodes */
    tl_buffer unpadded;
} builder;

/* One dataset on its way. */
typedef struct transfer {
    const tl_node *source;
    tl_selection selection;
    tl_dataset target;
    tl_codec codec;
    hid_t id;
    bool tiled;
    bool encoded[TL_MOST_JOBS]; /* whether a job's result is that of its items */
} transfer;

void tl_assembly_describe(tl_codec codec, int64_t *level, tl_attribute out[TL_CODEC_ATTRIBUTES])
{
    *level = codec.level;
    out[0] = tl_attribute_text("compression", tl_codec_name(codec.method));
    out[1] = tl_attribute_number("compression_level", TL_INT64, level);
    out[2] = tl_attribute_text(
        "how_to_read",
        codec.method != TL_COMPRESSION_ZSTD
            ? "Any HDF5 1.10 reader reads all of this file. See talus-output(5)."
            : "Particles, motion, meshes, snapshots and assets need the zstd filter (32015): set "
              "HDF5_PLUGIN_PATH to lib/hdf5/plugin under talus's prefix, use talus's Python "
              "package, or make a gzip copy with talus export. See talus-output(5).");
}

/* Gives the cause of a failed write, or else of a failed call to the library. */
static tl_status check(const builder *b, bool succeeded, const char *path, tl_error *error)
{
    const tl_place place = {.file = b->path};
    if (b->file.failure != 0) {
        return tl_fail_at(error, TL_SYSTEM, place, "cannot write: %s", strerror(b->file.failure));
    }
    return succeeded ? TL_OK : tl_fail_at(error, TL_SYSTEM, place, "HDF5 cannot write /%s", path);
}

static bool write_attributes(hid_t object, const tl_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        if (!tl_hdf5_write_attribute(object, &node->attributes[i])) {
            return false;
        }
    }
    return true;
}

static bool write_root(const builder *b, const tl_node *source)
{
    tl_node root = {0};
    for (size_t i = 0; i < source->attribute_count; i++) {
        tl_node_set_attribute(&root, source->attributes[i]);
    }
    for (size_t i = 0; i < b->plan->root_count; i++) {
        tl_node_set_attribute(&root, b->plan->root[i]);
    }
    const bool written = write_attributes(b->file.id, &root);
    free(root.attributes);
    return written;
}

static bool write_group(const builder *b, const tl_node *node)
{
    const hid_t group = H5Gcreate2(b->file.id, node->dataset.path, b->link_creation,
                                   b->group_creation, H5P_DEFAULT);
    const bool written = write_attributes(group, node);
    return H5Gclose(group) >= 0 && written;
}

static hid_t creation_list(const builder *b, const transfer *t, hid_t type)
{
    const tl_dataset *target = &t->target;
    const hsize_t chunk[TL_MOST_RANK] = {target->chunk[0], target->chunk[1], target->chunk[2],
                                         target->chunk[3]};
    const hid_t creation = b->dataset_creation[t->tiled];
    H5Premove_filter(creation, H5Z_FILTER_ALL);
    H5Pset_chunk(creation, target->rank, chunk);
    const tl_pipeline pipeline = tl_codec_pipeline(t->codec, target);
    const unsigned level = (unsigned)t->codec.level;
    for (int i = 0; i < pipeline.count; i++) {
        const tl_chunk_filter filter = pipeline.filters[i];
        const bool has_level = filter == TL_FILTER_GZIP || filter == TL_FILTER_ZSTD;
        /* The library's own setters choose these flags. */
        const unsigned flags =
            filter == TL_FILTER_CHECKSUM ? H5Z_FLAG_MANDATORY : H5Z_FLAG_OPTIONAL;
        H5Pset_filter(creation, (H5Z_filter_t)filter, flags, has_level, &level);
    }
    if (t->tiled) {
        void *absent = tl_allocate(1, target->item_size);
        tl_scalars_make_absent(target->type, absent, 1);
        H5Pset_fill_value(creation, type, absent);
        free(absent);
    }
    return creation;
}

static hid_t create_dataset(const builder *b, const transfer *t)
{
    const tl_dataset *target = &t->target;
    hsize_t shape[TL_MOST_RANK];
    hsize_t most[TL_MOST_RANK];
    for (int axis = 0; axis < TL_MOST_RANK; axis++) {
        shape[axis] = target->shape[axis];
        most[axis] = tl_most(shape[axis], 1); /* room for a chunk */
    }
    const hid_t type =
        target->text ? tl_hdf5_text_type(target->item_size) : tl_hdf5_type(target->type);
    const hid_t space = H5Screate_simple(target->rank, shape, most);
    const hid_t creation = creation_list(b, t, type);
    const hid_t id =
        H5Dcreate2(b->file.id, target->path, type, space, b->link_creation, creation, H5P_DEFAULT);
    H5Sclose(space);
    return id;
}

/* Reads the items of a chunk, with zeros where it reaches beyond the dataset. Leaves `out` empty
 * for a tile in which all are absent. */
static tl_status read_items(builder *b, const transfer *t, const tl_box *chunk, tl_buffer *out,
                            tl_error *error)
{
    const size_t item_size = t->target.item_size;
    tl_box held = *chunk;
    for (int axis = 0; axis < TL_MOST_RANK; axis++) {
        held.count[axis] = tl_least(chunk->count[axis], t->target.shape[axis] - chunk->start[axis]);
    }
    tl_box from = held;
    from.start[0] += t->selection.first;
    const size_t count = tl_box_items(&held);
    const size_t size = tl_box_items(chunk) * item_size;
    tl_buffer *first = count * item_size == size ? out : &b->unpadded;
    tl_buffer_truncate(out, 0);
    tl_buffer_truncate(first, 0);
    void *items = tl_buffer_extend(first, count * item_size);
    bool present = true;
    TL_TRY(tl_store_read_present(b->plan->source, t->source, &from, items, &present, error));
    if (!present || (t->tiled && tl_scalars_are_absent(t->target.type, items, count))) {
        tl_buffer_truncate(out, 0);
        return TL_OK;
    }
    for (size_t i = 0; t->selection.subtracted != 0 && i < count; i++) {
        ((uint64_t *)items)[i] -= (uint64_t)t->selection.subtracted;
    }
    if (first != out) {
        tl_box_copy(&held, items, chunk, memset(tl_buffer_extend(out, size), 0, size), item_size);
    }
    return TL_OK;
}

/* Leaves a job nothing to do if the source has the chunk encoded, or if it repeats the job's last,
 * as the tiles of bodies at rest do. A chunk that is not to be written takes no job. */
static tl_status prepare_job(builder *b, transfer *t, const tl_box *chunk, size_t index,
                             tl_buffer *spare, bool *taken, tl_error *error)
{
    tl_encode_job *job = &b->encoder.jobs[index];
    tl_box from = *chunk;
    from.start[0] += t->selection.first;
    job->items = NULL;
    *taken = true;
    tl_buffer_truncate(spare, 0);
    if (t->selection.subtracted == 0 && chunk->start[0] + chunk->count[0] <= t->target.shape[0] &&
        chunk->start[1] + chunk->count[1] <= t->target.shape[1]) {
        TL_TRY(tl_store_read_encoded(b->plan->source, t->source, &from, t->codec, spare, error));
    }
    tl_buffer *kept = &job->encoded;
    if (spare->length > 0) {
        t->encoded[index] = false;
    } else {
        TL_TRY(read_items(b, t, chunk, spare, error));
        kept = &b->items[index];
        *taken = spare->length > 0;
        if (!*taken ||
            (t->encoded[index] && memcmp(spare->bytes, kept->bytes, kept->length) == 0)) {
            return TL_OK;
        }
        t->encoded[index] = true;
        job->items = spare->bytes;
        job->size = spare->length;
    }
    const tl_buffer old = *kept;
    *kept = *spare;
    *spare = old;
    return TL_OK;
}

/* Writes the chunks of a box, in batches. */
static tl_status write_box(builder *b, transfer *t, const tl_box *box, tl_buffer *spare,
                           tl_error *error)
{
    tl_box chunk = tl_box_first_chunk(box, t->target.chunk);
    for (bool more = true; more;) {
        hsize_t starts[TL_MOST_JOBS][TL_MOST_RANK];
        size_t count = 0;
        while (more && count < tl_encoder_batch(&b->encoder)) {
            bool taken = true;
            TL_TRY(prepare_job(b, t, &chunk, count, spare, &taken, error));
            for (int axis = 0; axis < TL_MOST_RANK; axis++) {
                starts[count][axis] = chunk.start[axis];
            }
            count += taken;
            more = tl_box_next_chunk(box, &chunk);
        }
        tl_encoder_run(&b->encoder, count, &t->target, t->codec);
        for (size_t i = 0; i < count; i++) {
            const tl_buffer *bytes = &b->encoder.jobs[i].encoded;
            const herr_t result =
                H5Dwrite_chunk(t->id, H5P_DEFAULT, 0, starts[i], bytes->length, bytes->bytes);
            TL_TRY(check(b, result >= 0, t->target.path, error));
        }
    }
    return TL_OK;
}

/* Tiles go by body first, so that equal ones follow each other. */
static tl_status write_chunks(builder *b, transfer *t, tl_error *error)
{
    const tl_dataset *target = &t->target;
    tl_box box = tl_box_of_rows(target, 0, target->shape[0]);
    if (tl_box_items(&box) == 0) {
        return TL_OK;
    }
    tl_buffer spare = {0};
    tl_status status = TL_OK;
    box.count[1] = target->chunk[1];
    for (; box.start[1] < target->shape[1] && status == TL_OK; box.start[1] += box.count[1]) {
        status = write_box(b, t, &box, &spare, error);
    }
    tl_buffer_free(&spare);
    return status;
}

static tl_status write_dataset(builder *b, const tl_node *node, tl_selection selection,
                               tl_error *error)
{
    transfer t = {.source = node, .selection = selection, .target = node->dataset};
    t.tiled = tl_layout_is_tiled(t.target.path) && !t.target.text;
    t.codec = tl_layout_codec(t.target.path, b->plan->codec);
    t.target.shape[0] = selection.count;
    tl_layout_chunk(&t.target);
    for (int axis = 0; axis < TL_MOST_RANK; axis++) {
        t.target.chunk[axis] = tl_least(t.target.chunk[axis], tl_most(t.target.shape[axis], 1));
    }
    TL_TRY(tl_store_check_shape(b->plan->source, &t.target, error));
    t.id = create_dataset(b, &t);
    tl_status status = check(b, t.id >= 0 && write_attributes(t.id, node), t.target.path, error);
    if (status == TL_OK) {
        status = write_chunks(b, &t, error);
    }
    const bool closed = H5Dclose(t.id) >= 0;
    return status == TL_OK ? check(b, closed, t.target.path, error) : status;
}

static tl_status write_node(void *context, tl_node *node, bool *descend, tl_error *error)
{
    builder *b = context;
    const char *path = node->dataset.path;
    tl_selection selection = {.count = node->dataset.shape[0]};
    if (b->plan->select != NULL) {
        TL_TRY(b->plan->select(b->plan->context, node, &selection, error));
    }
    if (selection.left_out) {
        *descend = false;
        return TL_OK;
    }
    if (node->is_dataset) {
        return write_dataset(b, node, selection, error);
    }
    return check(b, path[0] == '\0' ? write_root(b, node) : write_group(b, node), path, error);
}

static tl_status build(builder *b, int descriptor, tl_error *error)
{
    tl_status status = check(b, tl_hdf5_create(&b->file, descriptor), "", error);
    b->link_creation = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_char_encoding(b->link_creation, H5T_CSET_UTF8);
    b->group_creation = H5Pcreate(H5P_GROUP_CREATE);
    tl_hdf5_set_up_group(b->group_creation);
    for (size_t i = 0; i < TL_COUNT(b->dataset_creation); i++) {
        b->dataset_creation[i] = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_obj_track_times(b->dataset_creation[i], false);
    }
    if (status == TL_OK) {
        status = tl_store_walk(b->plan->source, "", write_node, b, error);
    }
    for (size_t i = 0; i < TL_COUNT(b->dataset_creation); i++) {
        H5Pclose(b->dataset_creation[i]);
    }
    H5Pclose(b->group_creation);
    H5Pclose(b->link_creation);
    const bool closed = tl_hdf5_close(&b->file);
    return status == TL_OK ? check(b, closed, "", error) : status;
}

tl_status tl_assembly_write(const tl_assembly *assembly, const char *path, bool force,
                            tl_error *error)
{
    tl_output_file output;
    TL_TRY((assembly->sole ? tl_file_create_sole : tl_file_create)(&output, path, force, error));
    builder b = {.plan = assembly, .path = path, .encoder.pool = assembly->pool};
    tl_status status = build(&b, fileno(output.stream), error);
    if (status == TL_OK) {
        status = tl_file_commit(&output, error);
    }
    tl_file_discard(&output);
    tl_encoder_free(&b.encoder);
    for (size_t i = 0; i < TL_MOST_JOBS; i++) {
        tl_buffer_free(&b.items[i]);
    }
    tl_buffer_free(&b.unpadded);
    return status;
}
