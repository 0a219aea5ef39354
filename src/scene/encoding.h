/* From the encodings that editors save in to UTF-8. */
#ifndef TALUS_SCENE_ENCODING_H
#define TALUS_SCENE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

/* Appends `bytes` to `text` without a byte order mark and with "\n" for every line ending. UTF-16
 * and UTF-32 become UTF-8; other bytes pass unchecked. False if UTF-16 or UTF-32 is malformed, in
 * which case `text` ends at the fault. */
bool tl_encoding_decode(const char *bytes, size_t length, tl_buffer *text);

/* The length of the start of `text` that is UTF-8 and holds no NUL. */
size_t tl_encoding_valid_length(const tl_buffer *text);

/* Reads `text` as Windows-1252, which includes Latin-1, and rewrites it as UTF-8. */
void tl_encoding_from_windows(tl_buffer *text);

#endif
