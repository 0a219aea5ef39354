#include "record/codec.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/memory.h"
#include "record/runs.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "items are stored as they lie in memory");

enum {
    CHECKSUM_SIZE = 4,
    BLOCK_ITEMS = 512,
    SUM_LANES = 8,
    SUM_BLOCK_SIZE = 1024, /* bytes; short enough for a lane's sums to fit */
    QUICK_ZSTD_LEVEL = -8, /* it seeks repeats alone, and skips through noise */
    USUAL_ZSTD_LEVEL = 3,
    USUAL_GZIP_LEVEL = 4,
    MOST_TINY = 64, /* bytes: zlib takes longer to clear its tables than it could ever repay */
    LEAST_PLANE_BLOCK = 2048 /* bytes: a shorter plane does not pay for a code table of its own */
};

struct tl_compressor {
    ZSTD_CCtx *zstd;
    z_stream gzip;
    int gzip_level; /* 0 until `gzip` is set up */
    tl_buffer shuffled;
};

const char *tl_codec_name(tl_compression_method method)
{
    static const char *const names[] = {[TL_COMPRESSION_ZSTD] = "zstd",
                                        [TL_COMPRESSION_GZIP] = "gzip",
                                        [TL_COMPRESSION_NONE] = "none"};
    return names[method];
}

int tl_codec_top_level(tl_compression_method method)
{
    return method == TL_COMPRESSION_ZSTD ? 22 : method == TL_COMPRESSION_GZIP ? 9 : 0;
}

tl_codec tl_codec_settle(tl_codec codec)
{
    if (codec.method == TL_COMPRESSION_NONE) {
        codec.level = 0;
    } else if (codec.level == 0) {
        codec.level = codec.method == TL_COMPRESSION_ZSTD ? USUAL_ZSTD_LEVEL : USUAL_GZIP_LEVEL;
    }
    return codec;
}

tl_codec tl_codec_quickest(tl_codec codec)
{
    return (tl_codec){codec.method, codec.method == TL_COMPRESSION_ZSTD ? QUICK_ZSTD_LEVEL : 0};
}

static bool is_shuffled(tl_codec codec, const tl_dataset *dataset)
{
    return codec.method != TL_COMPRESSION_NONE && !dataset->text && dataset->item_size > 1;
}

tl_pipeline tl_codec_pipeline(tl_codec codec, const tl_dataset *dataset)
{
    tl_pipeline pipeline = {0};
    if (is_shuffled(codec, dataset)) {
        pipeline.filters[pipeline.count++] = TL_FILTER_SHUFFLE;
    }
    if (codec.method != TL_COMPRESSION_NONE) {
        pipeline.filters[pipeline.count++] =
            codec.method == TL_COMPRESSION_ZSTD ? TL_FILTER_ZSTD : TL_FILTER_GZIP;
    }
    pipeline.filters[pipeline.count++] = TL_FILTER_CHECKSUM;
    return pipeline;
}

/* Modulo 65535, with 65535 for a multiple other than 0, as ones' complement sums give it. */
static uint64_t fold(uint64_t sum)
{
    return sum == 0 ? 0 : (sum - 1) % 65535 + 1;
}

/* Adds a block to Fletcher's two sums. Each lane keeps its own, which makes vector code. */
static void sum_block(const unsigned char *bytes, uint64_t *low, uint64_t *high)
{
    uint32_t lows[SUM_LANES] = {0};
    uint32_t highs[SUM_LANES] = {0};
    for (size_t i = 0; i < SUM_BLOCK_SIZE; i += sizeof(uint16_t[SUM_LANES])) {
        uint16_t words[SUM_LANES];
        memcpy(words, bytes + i, sizeof words);
        for (size_t k = 0; k < SUM_LANES; k++) {
            lows[k] += (uint16_t)(words[k] << 8 | words[k] >> 8);
            highs[k] += lows[k];
        }
    }
    *high += *low * (SUM_BLOCK_SIZE / 2);
    for (size_t k = 0; k < SUM_LANES; k++) {
        *high += (uint64_t)SUM_LANES * highs[k] - k * lows[k];
        *low += lows[k];
    }
}

/* Fletcher's checksum over big-endian 16-bit words, an odd last byte being a high one. */
static uint32_t fletcher32(const unsigned char *bytes, size_t size)
{
    const size_t span = (size_t)1 << 20; /* short enough for the sums to fit */
    uint64_t low = 0;
    uint64_t high = 0;
    for (size_t first = 0; first < size; first += span) {
        const size_t end = tl_least(first + span, size);
        size_t i = first;
        for (; i + SUM_BLOCK_SIZE <= end; i += SUM_BLOCK_SIZE) {
            sum_block(bytes + i, &low, &high);
        }
        for (; i < end; i += 2) {
            low += (uint64_t)bytes[i] << 8 | (i + 1 < end ? bytes[i + 1] : 0U);
            high += low;
        }
        low = fold(low);
        high = fold(high);
    }
    return (uint32_t)(high << 16 | low);
}

typedef union block {
    float floats[2 * BLOCK_ITEMS];
    double doubles[BLOCK_ITEMS];
    uint16_t pairs[4 * BLOCK_ITEMS];
    unsigned char bytes[8 * BLOCK_ITEMS];
} block;

/* The loops over a block have fixed lengths, so that compilers make vector code of them. */
static void unify_nans(block *items, tl_scalar_type type)
{
    if (type == TL_FLOAT32) {
        for (size_t i = 0; i < BLOCK_ITEMS; i++) {
            items->floats[i] = isnan(items->floats[i]) ? NAN : items->floats[i];
        }
    } else if (type == TL_FLOAT64) {
        for (size_t i = 0; i < BLOCK_ITEMS; i++) {
            items->doubles[i] = isnan(items->doubles[i]) ? (double)NAN : items->doubles[i];
        }
    }
}

/* The even bytes, then the odd. Doing so once for each halving of an item leaves its planes. */
static inline void deal(const block *restrict from, block *restrict to, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++) {
        to->bytes[i] = (unsigned char)from->pairs[i];
        to->bytes[pairs + i] = (unsigned char)(from->pairs[i] >> 8);
    }
}

/* Writes `count` items, at most a block's, to planes that lie `stride` apart; or whole, if that
 * is 0. */
__attribute__((always_inline)) static inline void spread(const unsigned char *items, size_t count,
                                                         tl_scalar_type type, size_t size,
                                                         size_t stride, unsigned char *out)
{
    block a;
    block b;
    memcpy(a.bytes, items, count * size);
    memset(a.bytes + count * size, 0, (BLOCK_ITEMS - count) * size);
    unify_nans(&a, type);
    if (stride == 0) {
        memcpy(out, a.bytes, count * size);
        return;
    }
    deal(&a, &b, BLOCK_ITEMS * size / 2);
    deal(&b, &a, BLOCK_ITEMS * size / 2);
    if (size == 8) {
        deal(&a, &b, BLOCK_ITEMS * size / 2);
    }
    for (size_t plane = 0; plane < size; plane++) {
        memcpy(out + plane * stride, (size == 8 ? &b : &a)->bytes + plane * BLOCK_ITEMS, count);
    }
}

static void *emptied(tl_buffer *buffer, size_t size)
{
    tl_buffer_truncate(buffer, 0);
    return tl_buffer_extend(buffer, size);
}

/* The job's bytes with one NaN, shuffled if asked. */
static const unsigned char *prepare(tl_encode_job *job, const tl_dataset *dataset, bool shuffle)
{
    if (dataset->type == TL_UINT8) {
        return job->items;
    }
    unsigned char *out = emptied(&job->compressor->shuffled, job->size);
    const size_t count = job->size / dataset->item_size;
    const size_t stride = shuffle ? count : 0;
    for (size_t first = 0; first < count; first += BLOCK_ITEMS) {
        const unsigned char *items = (const unsigned char *)job->items + first * dataset->item_size;
        unsigned char *to = out + first * (shuffle ? 1 : dataset->item_size);
        const size_t some = tl_least(BLOCK_ITEMS, count - first);
        if (dataset->type == TL_FLOAT32) {
            spread(items, some, TL_FLOAT32, sizeof(float), stride, to);
        } else {
            spread(items, some, dataset->type, sizeof(double), stride, to);
        }
    }
    return out;
}

/* With good arguments and room for the result, a compressor can only fail to allocate. */
static void need(bool succeeded)
{
    if (!succeeded) {
        free(tl_allocate(SIZE_MAX, SIZE_MAX));
    }
}

/* Each plane of shuffled bytes ends a block, so that exponents get a code table of their own and
 * the noise of low bits is stored as it is. */
static void compress_zstd(tl_encode_job *job, const unsigned char *bytes, size_t planes, int level)
{
    struct tl_compressor *compressor = job->compressor;
    if (compressor->zstd == NULL) {
        compressor->zstd = ZSTD_createCCtx();
        need(compressor->zstd != NULL);
    }
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
    /* Planes repeat in long runs or not at all. At the low levels a search for shorter matches
     * takes half as long again, and saves a thousandth. 0 leaves the choice to the level. */
    const bool hasty = planes > 1 && level <= USUAL_ZSTD_LEVEL;
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_strategy, hasty ? ZSTD_fast : 0);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_minMatch, hasty ? 6 : 0);
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_hashLog,
                           hasty ? 9 + (level > 0 ? level : 1) : 0);
    ZSTD_CCtx_setPledgedSrcSize(compressor->zstd, job->size);
    const size_t blocks = job->size / planes >= LEAST_PLANE_BLOCK ? planes : 1;
    const size_t room = blocks * ZSTD_compressBound(job->size / blocks);
    ZSTD_outBuffer out = {emptied(&job->encoded, room), room, 0};
    for (size_t i = 0; i < blocks; i++) {
        ZSTD_inBuffer in = {bytes + i * (job->size / blocks), job->size / blocks, 0};
        const ZSTD_EndDirective end = i + 1 < blocks ? ZSTD_e_flush : ZSTD_e_end;
        need(ZSTD_compressStream2(compressor->zstd, &out, &in, end) == 0);
    }
    tl_buffer_truncate(&job->encoded, out.pos);
}

static void compress_gzip(tl_encode_job *job, const unsigned char *bytes, int level)
{
    struct tl_compressor *compressor = job->compressor;
    z_stream *stream = &compressor->gzip;
    if (compressor->gzip_level == level) {
        deflateReset(stream);
    } else {
        deflateEnd(stream);
        need(deflateInit(stream, level) == Z_OK);
        compressor->gzip_level = level;
    }
    stream->next_in = bytes;
    stream->avail_in = (uInt)job->size;
    stream->avail_out = (uInt)deflateBound(stream, job->size);
    stream->next_out = emptied(&job->encoded, stream->avail_out);
    need(deflate(stream, Z_FINISH) == Z_STREAM_END);
    tl_buffer_truncate(&job->encoded, stream->total_out);
}

typedef struct batch {
    tl_encoder *encoder;
    const tl_dataset *dataset;
    tl_codec codec;
} batch;

static void encode(void *context, size_t item, int worker)
{
    (void)worker;
    const batch *work = context;
    tl_encode_job *job = &work->encoder->jobs[item];
    if (job->items == NULL) {
        return;
    }
    if (job->compressor == NULL) {
        job->compressor = tl_allocate(1, sizeof *job->compressor);
    }
    const bool shuffle = is_shuffled(work->codec, work->dataset);
    const unsigned char *bytes = prepare(job, work->dataset, shuffle);
    if (work->codec.method == TL_COMPRESSION_ZSTD) {
        compress_zstd(job, bytes, shuffle ? work->dataset->item_size : 1, work->codec.level);
    } else if (work->codec.method == TL_COMPRESSION_GZIP &&
               (work->codec.level == 0 || job->size <= MOST_TINY)) {
        const uint64_t *chunk = work->dataset->chunk;
        const size_t row =
            chunk[1] * chunk[2] * chunk[3] * (shuffle ? 1 : work->dataset->item_size);
        tl_buffer_truncate(&job->encoded, 0);
        tl_runs_deflate(bytes, job->size, row, &job->encoded);
    } else if (work->codec.method == TL_COMPRESSION_GZIP) {
        compress_gzip(job, bytes, work->codec.level);
    } else {
        memcpy(emptied(&job->encoded, job->size), bytes, job->size);
    }
    const uint32_t sum = fletcher32((unsigned char *)job->encoded.bytes, job->encoded.length);
    tl_buffer_append(&job->encoded, &sum, sizeof sum);
    if (work->encoder->with_crc) {
        job->crc = (uint32_t)crc32_z(0, (Bytef *)job->encoded.bytes, job->encoded.length);
    }
}

size_t tl_encoder_batch(const tl_encoder *encoder)
{
    return tl_least((size_t)tl_pool_size(encoder->pool), TL_MOST_JOBS);
}

void tl_encoder_run(tl_encoder *encoder, size_t count, const tl_dataset *dataset, tl_codec codec)
{
    assert(count <= TL_MOST_JOBS);
    batch work = {encoder, dataset, codec};
    tl_parallel_for(encoder->pool, count, encode, &work);
}

void tl_encoder_free(tl_encoder *encoder)
{
    for (size_t i = 0; i < TL_MOST_JOBS; i++) {
        tl_encode_job *job = &encoder->jobs[i];
        if (job->compressor != NULL) {
            ZSTD_freeCCtx(job->compressor->zstd);
            deflateEnd(&job->compressor->gzip);
            tl_buffer_free(&job->compressor->shuffled);
            free(job->compressor);
        }
        tl_buffer_free(&job->encoded);
        *job = (tl_encode_job){0};
    }
}

/* Undoes a deal. */
static inline void merge(const block *restrict from, block *restrict to, size_t pairs)
{
    for (size_t i = 0; i < pairs; i++) {
        to->pairs[i] = (uint16_t)(from->bytes[i] | from->bytes[pairs + i] << 8);
    }
}

/* Writes a block of items from planes that lie `stride` apart. */
__attribute__((always_inline)) static inline void gather(const unsigned char *planes, size_t stride,
                                                         size_t size, unsigned char *out)
{
    block a;
    block b;
    for (size_t plane = 0; plane < size; plane++) {
        memcpy(a.bytes + plane * BLOCK_ITEMS, planes + plane * stride, BLOCK_ITEMS);
    }
    merge(&a, &b, BLOCK_ITEMS * size / 2);
    merge(&b, &a, BLOCK_ITEMS * size / 2);
    if (size == 8) {
        merge(&a, &b, BLOCK_ITEMS * size / 2);
    }
    memcpy(out, (size == 8 ? &b : &a)->bytes, BLOCK_ITEMS * size);
}

/* Bytes beyond the last whole item stay where they are. */
static void unshuffle(const tl_buffer *in, size_t item_size, tl_buffer *out)
{
    const unsigned char *planes = (const unsigned char *)in->bytes;
    unsigned char *items = emptied(out, in->length);
    const size_t count = in->length / item_size;
    size_t i = 0;
    for (; item_size == 4 && i + BLOCK_ITEMS <= count; i += BLOCK_ITEMS) {
        gather(planes + i, count, 4, items + i * 4);
    }
    for (; item_size == 8 && i + BLOCK_ITEMS <= count; i += BLOCK_ITEMS) {
        gather(planes + i, count, 8, items + i * 8);
    }
    for (; i < count; i++) {
        for (size_t b = 0; b < item_size; b++) {
            items[i * item_size + b] = planes[b * count + i];
        }
    }
    memcpy(items + count * item_size, planes + count * item_size, in->length % item_size);
}

static bool strip_checksum(tl_buffer *bytes)
{
    if (bytes->length < CHECKSUM_SIZE) {
        return false;
    }
    const size_t size = bytes->length - CHECKSUM_SIZE;
    uint32_t stored = 0;
    memcpy(&stored, bytes->bytes + size, sizeof stored);
    tl_buffer_truncate(bytes, size);
    return stored == fletcher32((unsigned char *)bytes->bytes, size);
}

static bool expand(tl_decoder *decoder, tl_chunk_filter filter, const tl_buffer *in, size_t room)
{
    void *out = emptied(&decoder->scratch, room);
    uLongf size = room;
    if (filter == TL_FILTER_GZIP) {
        if (uncompress(out, &size, (const Bytef *)in->bytes, in->length) != Z_OK) {
            return false;
        }
    } else {
        if (decoder->zstd == NULL) {
            decoder->zstd = ZSTD_createDCtx();
            need(decoder->zstd != NULL);
        }
        size = ZSTD_decompressDCtx(decoder->zstd, out, room, in->bytes, in->length);
        if (ZSTD_isError(size)) {
            return false;
        }
    }
    tl_buffer_truncate(&decoder->scratch, size);
    return true;
}

bool tl_decoder_run(tl_decoder *decoder, tl_pipeline pipeline, size_t item_size, size_t size,
                    tl_buffer *bytes)
{
    for (int i = pipeline.count - 1; i >= 0 && bytes->length > 0; i--) {
        const tl_chunk_filter filter = pipeline.filters[i];
        if (filter == TL_FILTER_CHECKSUM) {
            if (!strip_checksum(bytes)) {
                return false;
            }
            continue;
        }
        if (filter == TL_FILTER_SHUFFLE) {
            unshuffle(bytes, item_size, &decoder->scratch);
        } else if (!expand(decoder, filter, bytes, size + CHECKSUM_SIZE)) {
            return false;
        }
        const tl_buffer spent = *bytes;
        *bytes = decoder->scratch;
        decoder->scratch = spent;
    }
    return bytes->length == size;
}

void tl_decoder_free(tl_decoder *decoder)
{
    ZSTD_freeDCtx(decoder->zstd);
    tl_buffer_free(&decoder->scratch);
    *decoder = (tl_decoder){0};
}
