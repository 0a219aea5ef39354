/* Prints rows as they come: CSV under a header, or a JSON array with an object for each row. Name
 * the columns, then give each row's cells in their order. A zeroed table is an empty CSV one. */
#ifndef TALUS_CLI_LISTING_H
#define TALUS_CLI_LISTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct tl_listing {
    bool json;
    char **names;
    size_t column_count, capacity;
    uint64_t cell_count;
    tl_buffer line;
} tl_listing;

void tl_listing_add_column(tl_listing *table, const char *name);

/* NAME if `width` is 1, else NAME.x, NAME.y and so on. */
void tl_listing_add_columns(tl_listing *table, const char *name, int width);

void tl_listing_text(tl_listing *table, const char *text);
void tl_listing_integer(tl_listing *table, int64_t value);

/* With all its digits, as a double or as a float. NaN is an empty cell, or null. */
void tl_listing_number(tl_listing *table, double value, bool single);

/* Without the noise of multiplying a step: 0.3, not 0.30000000000000004. */
void tl_listing_time(tl_listing *table, double seconds);

/* Prints what is still owed: the header of a table without rows, or the closing bracket. */
void tl_listing_finish(tl_listing *table);
void tl_listing_free(tl_listing *table);

#endif
