/* The journal and the HDF5 file as stores of arrays, with no simulation. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <hdf5.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"
#include "record/assembly.h"
#include "record/journal.h"
#include "record/journal_format.h"
#include "record/layout.h"
#include "record/runs.h"
#include "record/workshop.h"

static const tl_codec zstd = {TL_COMPRESSION_ZSTD, 3};
static const char *const bulk = "fluids/water/id";
static const char *const series = "frames/step";

/* Noise, which does not compress. */
static int64_t item_at(uint64_t row)
{
    return (int64_t)tl_mix_in(7, row);
}

static tl_dataset integers(const char *path)
{
    return (tl_dataset){.path = path,
                        .type = TL_INT64,
                        .item_size = 8,
                        .rank = 1,
                        .shape = {0, 1, 1, 1},
                        .units = "1",
                        .description = "Noise"};
}

typedef struct writer {
    int file;
    tl_journal *journal;
    tl_stream *streams[2];
    uint64_t rows;
} writer;

static writer start_writing(const char *path, tl_codec codec, tl_pool *pool)
{
    writer w = {.file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600)};
    w.journal = tl_journal_create(w.file, codec, pool);
    w.streams[0] = tl_journal_stream(w.journal, integers(bulk));
    w.streams[1] = tl_journal_stream(w.journal, integers(series));
    return w;
}

static void append(writer *w, size_t count)
{
    int64_t *items = tl_allocate(count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        items[i] = item_at(w->rows++);
    }
    tl_stream_append(w->streams[0], items, count);
    tl_stream_append(w->streams[1], items, count);
    free(items);
}

/* Returns the file's size. */
static size_t commit(writer *w)
{
    tl_journal_commit(w->journal);
    ck_assert_int_eq(tl_journal_failure(w->journal), 0);
    return (size_t)lseek(w->file, 0, SEEK_END);
}

static void stop_writing(writer *w)
{
    tl_journal_destroy(w->journal);
    close(w->file);
}

static tl_status check_dataset(tl_store *store, const char *path, uint64_t *rows, tl_error *error)
{
    tl_node *node = NULL;
    TL_TRY(tl_store_find(store, path, &node, error));
    ck_assert_ptr_nonnull(node);
    *rows = node->dataset.shape[0];
    int64_t *items = tl_allocate(*rows, sizeof *items);
    const tl_box box = tl_box_of_rows(&node->dataset, 0, *rows);
    const tl_status status = tl_store_read(store, node, &box, items, error);
    uint64_t right = 0;
    while (right < *rows && items[right] == item_at(right)) {
        right++;
    }
    free(items);
    ck_assert(status != TL_OK || right == *rows);
    return status;
}

/* Asserts that whatever can be read is right, and gives the number of rows. */
static tl_status read_back(const char *path, uint64_t *rows, tl_error *error)
{
    tl_store *store = NULL;
    TL_TRY(tl_store_open(open(path, O_RDONLY), path, &store, error));
    uint64_t other_rows = 0;
    tl_status status = check_dataset(store, bulk, rows, error);
    if (status == TL_OK) {
        status = check_dataset(store, series, &other_rows, error);
    }
    tl_store_close(store);
    ck_assert(status != TL_OK || *rows == other_rows);
    return status;
}

static void assemble(const char *from, const char *to, tl_codec codec, tl_pool *pool)
{
    tl_assembly assembly = {.codec = codec, .pool = pool};
    SUCCEEDS(tl_store_open(open(from, O_RDONLY), from, &assembly.source, &error));
    SUCCEEDS(tl_assembly_write(&assembly, to, true, &error));
    tl_store_close(assembly.source);
}

/* Three commits of 5, 12 and 21 rows in all. Gives the file's size after each. */
static tl_buffer small_journal(size_t ends[3])
{
    writer w = start_writing("j", zstd, NULL);
    for (size_t i = 0; i < 3; i++) {
        append(&w, 5 + 2 * i);
        ends[i] = commit(&w);
    }
    stop_writing(&w);
    return workshop_read("j");
}

TEST(a_journal_cut_at_any_byte_reads_as_its_last_whole_commit)
{
    workshop_enter();
    size_t ends[3];
    tl_buffer bytes = small_journal(ends);
    for (size_t length = bytes.length; length > 0; length--) {
        ck_assert_int_eq(truncate("j", (off_t)length), 0);
        uint64_t rows = 0;
        if (length < ends[0]) {
            FAILS(read_back("j", &rows, &error), TL_BAD_INPUT, "");
        } else {
            SUCCEEDS(read_back("j", &rows, &error));
            ck_assert_uint_eq(rows, length < ends[1] ? 5 : length < ends[2] ? 12 : 21);
        }
    }
    tl_buffer_free(&bytes);
    workshop_leave();
}

TEST(zeros_after_a_commit_are_a_torn_tail_unless_data_follows)
{
    workshop_enter();
    size_t ends[3];
    uint64_t rows = 0;
    tl_buffer bytes = small_journal(ends);
    memset(bytes.bytes + ends[1], 0, ends[2] - ends[1]);
    workshop_write("j", bytes.bytes, bytes.length);
    SUCCEEDS(read_back("j", &rows, &error));
    ck_assert_uint_eq(rows, 12);
    bytes.bytes[bytes.length - 1] = 1;
    workshop_write("j", bytes.bytes, bytes.length);
    FAILS(read_back("j", &rows, &error), TL_BAD_INPUT, "damaged");
    tl_buffer_free(&bytes);
    workshop_leave();
}

TEST(a_flipped_bit_in_any_byte_of_a_journal_is_reported_as_damage)
{
    workshop_enter();
    size_t ends[3];
    tl_buffer bytes = small_journal(ends);
    const int file = open("j", O_WRONLY);
    for (size_t at = TL_MAGIC_SIZE; at < bytes.length; at++) {
        const char flipped = (char)(bytes.bytes[at] ^ 1 << at % 7);
        uint64_t rows = 0;
        ck_assert_int_eq(pwrite(file, &flipped, 1, (off_t)at), 1);
        FAILS(read_back("j", &rows, &error), TL_BAD_INPUT, "damaged");
        ck_assert_int_eq(pwrite(file, bytes.bytes + at, 1, (off_t)at), 1);
    }
    close(file);
    tl_buffer_free(&bytes);
    workshop_leave();
}

/* One who crafts a file makes its checksums right. */
TEST(a_journal_with_any_byte_changed_and_sound_checksums_is_read_within_bounds)
{
    workshop_enter();
    size_t ends[3];
    tl_buffer bytes = small_journal(ends);
    int refused = 0;
    for (size_t at = sizeof(tl_journal_start); at < bytes.length; at++) {
        tl_listed_entry listed = {.offset = sizeof(tl_journal_start)};
        size_t length = 0;
        for (;; listed.offset += sizeof(tl_entry) + length) {
            memcpy(&listed.entry, bytes.bytes + listed.offset, sizeof(tl_entry));
            length = listed.entry.length;
            if (at < listed.offset + sizeof(tl_entry) + length) {
                break;
            }
        }
        tl_buffer forged = {0};
        tl_buffer_append(&forged, bytes.bytes, bytes.length);
        forged.bytes[at] = (char)(forged.bytes[at] ^ (char)(1 + tl_mix_in(1, at) % 255));
        char *header = forged.bytes + listed.offset;
        memcpy(&listed.entry, header, sizeof(tl_entry));
        listed.entry.crc = tl_journal_crc(header + sizeof(tl_entry), length);
        listed.entry.header_crc = tl_entry_crc(&listed);
        memcpy(header, &listed.entry, sizeof(tl_entry));
        workshop_write("forged", forged.bytes, forged.length);
        tl_buffer_free(&forged);

        tl_store *store = NULL;
        tl_error error;
        tl_status status = tl_store_open(open("forged", O_RDONLY), "forged", &store, &error);
        for (size_t i = 0; status == TL_OK && i < store->node_count; i++) {
            const tl_node *node = store->nodes[i];
            const tl_box box = tl_box_of_rows(&node->dataset, 0, node->dataset.shape[0]);
            void *items = tl_resize(NULL, tl_box_items(&box), node->dataset.item_size);
            status = tl_store_read(store, node, &box, items, &error);
            free(items);
        }
        tl_store_close(store);
        ck_assert(status == TL_OK || status == TL_BAD_INPUT);
        refused += status != TL_OK;
    }
    ck_assert_int_gt(refused, 100);
    tl_buffer_free(&bytes);
    workshop_leave();
}

TEST(a_journal_of_a_newer_version_is_refused_by_name)
{
    workshop_enter();
    tl_journal_start start = {.version = 2};
    memcpy(start.magic, TL_JOURNAL_MAGIC, sizeof start.magic);
    start.crc = tl_journal_crc(&start, offsetof(tl_journal_start, crc));
    workshop_write("j", &start, sizeof start);
    uint64_t rows = 0;
    FAILS(read_back("j", &rows, &error), TL_BAD_INPUT, "version 2");
    workshop_leave();
}

TEST(a_long_journal_is_read_through_its_indexes_whole_or_cut)
{
    workshop_enter();
    enum {
        COMMITS = 60,
        ROWS = 9001
    };
    size_t ends[COMMITS];
    writer w = start_writing("j", (tl_codec){TL_COMPRESSION_NONE, 0}, NULL);
    for (size_t i = 0; i < COMMITS; i++) {
        append(&w, ROWS);
        ends[i] = commit(&w);
    }
    stop_writing(&w);
    tl_buffer bytes = workshop_read("j");
    const char *first = memmem(bytes.bytes, bytes.length, TL_INDEX_MARK, TL_MAGIC_SIZE);
    ck_assert_ptr_nonnull(first);
    const size_t at = (size_t)(first - bytes.bytes);
    ck_assert_ptr_nonnull(memmem(first + 1, bytes.length - at - 1, TL_INDEX_MARK, TL_MAGIC_SIZE));
    uint64_t rows = 0;
    for (size_t i = COMMITS; i > 20; i -= 13) {
        ck_assert_int_eq(truncate("j", (off_t)ends[i - 1]), 0);
        SUCCEEDS(read_back("j", &rows, &error));
        ck_assert_uint_eq(rows, i * ROWS);
    }
    /* An index follows its commit, which counts when the index is torn. */
    size_t commits = 1;
    while (ends[commits - 1] < at) {
        commits++;
    }
    workshop_write("j", bytes.bytes, at + 100);
    SUCCEEDS(read_back("j", &rows, &error));
    ck_assert_uint_eq(rows, commits * ROWS);
    bytes.bytes[at + 100] ^= 4;
    workshop_write("j", bytes.bytes, bytes.length);
    FAILS(read_back("j", &rows, &error), TL_BAD_INPUT, "damaged");
    tl_buffer_free(&bytes);
    workshop_leave();
}

TEST(the_file_has_the_same_bytes_however_the_rows_were_committed_and_on_any_threads)
{
    workshop_enter();
    const tl_codec codecs[] = {zstd, {TL_COMPRESSION_GZIP, 1}, {TL_COMPRESSION_NONE, 0}};
    const uint64_t totals[] = {700, 16384, 60001};
    tl_pool *pool = tl_pool_create(3);
    for (size_t i = 0; i < 9; i++) {
        const tl_codec codec = codecs[i % 3];
        const uint64_t total = totals[i / 3];
        writer w = start_writing("at-once", codec, pool);
        append(&w, total);
        commit(&w);
        stop_writing(&w);
        assemble("at-once", "a.h5", codec, pool);
        w = start_writing("in-bits", codec, NULL);
        while (w.rows < total) {
            append(&w, tl_least(1 + tl_mix_in(i, w.rows) % (total / 9), total - w.rows));
            commit(&w);
        }
        stop_writing(&w);
        assemble("in-bits", "b.h5", codec, NULL);
        ck_assert(workshop_same_bytes("a.h5", "b.h5"));
        uint64_t rows = 0;
        SUCCEEDS(read_back("b.h5", &rows, &error));
        ck_assert_uint_eq(rows, total);
    }
    tl_pool_destroy(pool);
    workshop_leave();
}

static void read_with_hdf5(const char *path, const char *name, hid_t type, void *out)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    ck_assert_int_ge(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out), 0);
    H5Dclose(dataset);
    H5Fclose(file);
}

TEST(the_librarys_own_filters_read_our_chunks_and_every_nan_is_the_same)
{
    workshop_enter();
    enum {
        COUNT = 70001 /* two chunks, the second padded */
    };
    uint32_t *bits = tl_allocate(COUNT, sizeof *bits);
    uint32_t *back = tl_allocate(COUNT, sizeof *back);
    for (size_t i = 0; i < COUNT; i++) {
        bits[i] = (uint32_t)item_at(i);
    }
    tl_dataset floats = integers("snapshots/0/noise");
    floats.type = TL_FLOAT32;
    floats.item_size = sizeof(float);
    floats.shape[0] = COUNT;
    writer w = start_writing("j", zstd, NULL);
    tl_journal_put(w.journal, floats, bits);
    commit(&w);
    stop_writing(&w);
    const tl_codec codecs[] = {zstd, {TL_COMPRESSION_GZIP, 4}, {TL_COMPRESSION_NONE, 0}};
    for (size_t k = 0; k < TL_COUNT(codecs); k++) {
        assemble("j", "a.h5", codecs[k], NULL);
        read_with_hdf5("a.h5", floats.path, H5T_NATIVE_FLOAT, back);
        size_t nans = 0;
        size_t wrong = 0;
        for (size_t i = 0; i < COUNT; i++) {
            float value = 0;
            memcpy(&value, &bits[i], sizeof value);
            nans += isnan(value) ? 1 : 0;
            wrong += back[i] != (isnan(value) ? 0x7fc00000 : bits[i]);
        }
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_gt(nans, 100);
    }
    free(bits);
    free(back);
    workshop_leave();
}

TEST(a_held_row_stands_for_every_frame_until_the_next_across_tiles)
{
    workshop_enter();
    enum {
        BODIES = 600,
        FRAMES = 53,
        CHANGE = 37
    };
    tl_dataset motion = integers("bodies/position");
    motion.rank = 3;
    motion.shape[1] = BODIES;
    motion.shape[2] = 2;
    writer w = start_writing("j", zstd, NULL);
    tl_stream *stream = tl_journal_stream(w.journal, motion);
    static int64_t wanted[FRAMES][BODIES][2];
    static int64_t found[FRAMES][BODIES][2];
    for (size_t frame = 0; frame < FRAMES; frame++) {
        for (size_t i = 0; i < 2 * (size_t)BODIES; i++) {
            wanted[frame][i / 2][i % 2] = item_at(i + (frame >= CHANGE));
        }
        for (size_t i = 0; i < BODIES && (frame == 0 || frame == CHANGE); i += TL_TILE_COLUMNS) {
            tl_stream_hold(stream, i / TL_TILE_COLUMNS, wanted[frame][i],
                           tl_least(TL_TILE_COLUMNS, BODIES - i));
        }
        tl_stream_repeat(stream);
    }
    commit(&w);
    stop_writing(&w);
    assemble("j", "a.h5", zstd, NULL);
    read_with_hdf5("a.h5", motion.path, H5T_NATIVE_INT64, found);
    ck_assert_int_eq(memcmp(wanted, found, sizeof found), 0);

    const char *const paths[] = {"j", "a.h5"};
    for (size_t k = 0; k < TL_COUNT(paths); k++) {
        tl_store *store = NULL;
        tl_node *node = NULL;
        int64_t part[10][3][2];
        const tl_box box = {{30, 255, 0, 0}, {10, 3, 2, 1}};
        SUCCEEDS(tl_store_open(open(paths[k], O_RDONLY), paths[k], &store, &error));
        SUCCEEDS(tl_store_find(store, motion.path, &node, &error));
        SUCCEEDS(tl_store_read(store, node, &box, part, &error));
        for (size_t i = 0; i < 10; i++) {
            ck_assert_mem_eq(part[i], wanted[30 + i][255], sizeof part[i]);
        }
        tl_store_close(store);
    }
    workshop_leave();
}

enum {
    TILED_COLUMNS = 600,
    TILED_ROWS = 150
};

static void assert_tiles(const char *path, int64_t wanted[TILED_ROWS][TILED_COLUMNS], size_t rows)
{
    static int64_t found[TILED_ROWS][TILED_COLUMNS];
    tl_store *store = NULL;
    tl_node *node = NULL;
    SUCCEEDS(tl_store_open(open(path, O_RDONLY), path, &store, &error));
    SUCCEEDS(tl_store_find(store, "bodies/state", &node, &error));
    ck_assert_uint_eq(node->dataset.shape[0], rows);
    const tl_box box = tl_box_of_rows(&node->dataset, 0, rows);
    SUCCEEDS(tl_store_read(store, node, &box, found, &error));
    ck_assert_int_eq(memcmp(wanted, found, rows * sizeof found[0]), 0);
    tl_store_close(store);
}

/* Each strip changes, rests and is absent by turns. Noise in the bulk makes indexes fall due. */
static void write_tiles(uint64_t seed, int64_t wanted[TILED_ROWS][TILED_COLUMNS])
{
    tl_dataset tiled = integers("bodies/state");
    tiled.rank = 2;
    writer w = start_writing("j", zstd, NULL);
    tl_stream *stream = tl_journal_stream(w.journal, tiled);
    tl_stream_widen(stream, TILED_COLUMNS);
    for (size_t row = 0; row < TILED_ROWS; row++) {
        for (size_t first = 0; first < TILED_COLUMNS; first += TL_TILE_COLUMNS) {
            const size_t count = tl_least(TL_TILE_COLUMNS, TILED_COLUMNS - first);
            const uint64_t turn = tl_mix_in(seed, first + row / (4 + 4 * seed));
            for (size_t i = first; i < first + count; i++) {
                const int64_t moved = 1 + (int64_t)(i + (turn % 3 == 1 ? row : turn % 1000));
                wanted[row][i] = turn % 3 == 0 ? 0 : moved;
            }
            tl_stream_hold(stream, first / TL_TILE_COLUMNS, &wanted[row][first], count);
        }
        tl_stream_repeat(stream);
        append(&w, seed == 1 ? 2000 : 0);
        if (tl_mix_in(seed + 100, row) % 7 == 0 || row + 1 == TILED_ROWS) {
            commit(&w);
            assert_tiles("j", wanted, row + 1);
        }
    }
    stop_writing(&w);
}

TEST(strips_that_change_rest_and_vanish_read_back_at_every_commit)
{
    static int64_t wanted[TILED_ROWS][TILED_COLUMNS];
    workshop_enter();
    for (uint64_t seed = 0; seed < 6; seed++) {
        write_tiles(seed, wanted);
        unlink("a.h5");
        assemble("j", "a.h5", zstd, NULL);
        assert_tiles("a.h5", wanted, TILED_ROWS);
    }
    workshop_leave();
}

TEST(zlib_reads_back_runs_of_every_length_and_period)
{
    enum {
        MOST = 140000
    };
    static unsigned char bytes[MOST];
    static unsigned char back[MOST];
    for (uint64_t trial = 0; trial < 400; trial++) {
        const size_t size = trial < 4 ? MOST : tl_mix_in(1, trial) % 3000;
        const size_t period = trial < 40 ? 1 + trial : 1 + tl_mix_in(2, trial) % 800;
        const size_t stretch = trial < 4 ? 70000 : 1 + 2 * trial;
        for (size_t i = 0; i < size; i++) {
            const bool repeats = i >= period && (i / stretch + trial) % 2 == 0;
            bytes[i] = repeats ? bytes[i - period] : (unsigned char)tl_mix_in(trial, i);
        }
        tl_buffer packed = {0};
        tl_runs_deflate(bytes, size, period, &packed);
        uLongf length = MOST;
        ck_assert_int_eq(uncompress(back, &length, (Bytef *)packed.bytes, packed.length), Z_OK);
        ck_assert(length == size && memcmp(back, bytes, size) == 0);
        ck_assert(trial >= 4 || (double)packed.length < MOST * 0.51);
        tl_buffer_free(&packed);
    }
}
