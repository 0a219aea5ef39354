/* Prints rows as they come: CSV under a header, or a JSON array with an object for each row. Name
 * the columns, then give each row's cells in their order. A zeroed table is an empty CSV one. */
#ifndef TALUS_CLI_TABLE_H
#define TALUS_CLI_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct tl_table {
    bool json;
    char **names;
    size_t column_count, capacity;
    uint64_t cell_count;
    tl_buffer line;
} tl_table;

void tl_table_add_column(tl_table *table, const char *name);

/* NAME if `width` is 1, else NAME.x, NAME.y and so on. */
void tl_table_add_columns(tl_table *table, const char *name, int width);

void tl_table_text(tl_table *table, const char *text);
void tl_table_integer(tl_table *table, int64_t value);

/* With all its digits, as a double or as a float. NaN is an empty cell, or null. */
void tl_table_number(tl_table *table, double value, bool single);

/* Without the noise of multiplying a step: 0.3, not 0.30000000000000004. */
void tl_table_time(tl_table *table, double seconds);

/* Prints what is still owed: the header of a table without rows, or the closing bracket. */
void tl_table_finish(tl_table *table);
void tl_table_free(tl_table *table);

#endif
