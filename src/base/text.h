/* Numbers as text, and users' text made safe for the formats that we write. The program never
 * calls setlocale, so none of this depends on the locale. */
#ifndef TALUS_BASE_TEXT_H
#define TALUS_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

/* The shortest decimal that reads back as `value`; "nan", "inf" or "-inf" if not finite. */
void tl_text_double(tl_buffer *out, double value);
void tl_text_float(tl_buffer *out, float value);

/* A JSON number, or null if `value` is not finite. */
void tl_text_json_number(tl_buffer *out, double value);

/* A JSON string, with its quotes. */
void tl_text_json(tl_buffer *out, const char *text);

/* XML character data or an attribute's value, without quotes. */
void tl_text_xml(tl_buffer *out, const char *text);

/* One CSV field. Text that a spreadsheet would take for a formula gets a ' before it. */
void tl_text_csv(tl_buffer *out, const char *text);

/* Text for a terminal: control characters become U+FFFD. */
void tl_text_printable(tl_buffer *out, const char *text);

/* "512 B", "1.5 MB": decimal units, for people. */
void tl_text_bytes(tl_buffer *out, double bytes);

/* Decodes the UTF-8 character at `*text` and steps past it. A malformed byte gives U+FFFD, and
 * the end of the text gives 0 without moving. */
uint32_t tl_text_next(const char **text);

/* The start of the next line, or the end of the text. */
const char *tl_text_next_line(const char *text);

void tl_text_append_character(tl_buffer *out, uint32_t character);

/* The candidate nearest to `word` in spelling, ignoring case, or NULL if none is near. */
const char *tl_text_nearest(const char *word, const char *const *candidates, size_t count);

#endif
