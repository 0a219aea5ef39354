#include "record/zstd_filter.h"

#include <stdint.h>
#include <stdlib.h>
#include <zstd.h>

#include "record/codec.h"

/* Returns the size of the new bytes, or 0 for failure, when the old ones stay. */
static size_t filter(unsigned flags, size_t parameter_count, const unsigned parameters[],
                     size_t size, size_t *capacity, void **bytes)
{
    const bool reading = (flags & H5Z_FLAG_REVERSE) != 0;
    const unsigned long long room =
        reading ? ZSTD_getFrameContentSize(*bytes, size) : ZSTD_compressBound(size);
    /* No chunk is larger, and zstd's codes for a bad frame are. */
    void *out = room > 0 && room <= UINT32_MAX ? malloc(room) : NULL;
    if (out == NULL) {
        return 0;
    }
    const int level = parameter_count > 0 ? (int)parameters[0] : ZSTD_CLEVEL_DEFAULT;
    const size_t made = reading ? ZSTD_decompress(out, room, *bytes, size)
                                : ZSTD_compress(out, room, *bytes, size, level);
    if (ZSTD_isError(made)) {
        free(out);
        return 0;
    }
    free(*bytes);
    *bytes = out;
    *capacity = room;
    return made;
}

const H5Z_class2_t tl_zstd_filter = {
    .version = H5Z_CLASS_T_VERS,
    .id = TL_FILTER_ZSTD,
    .encoder_present = 1,
    .decoder_present = 1,
    .name = "Zstandard",
    .filter = filter,
};
