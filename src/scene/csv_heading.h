/* A cell of a table's header: a name, and perhaps a unit, as in "x (m)", "x [m]", "x / m", "x_m"
 * and "x in m". */
#ifndef TALUS_SCENE_CSV_HEADING_H
#define TALUS_SCENE_CSV_HEADING_H

#include <stdbool.h>
#include <stddef.h>

/* Of several units in one heading, the latest of these counts. */
typedef enum tl_csv_unit {
    TL_CSV_UNIT_UNKNOWN,
    TL_CSV_UNIT_SI,
    TL_CSV_UNIT_DEGREES,
    TL_CSV_UNIT_RADIANS,
    TL_CSV_UNIT_FOREIGN
} tl_csv_unit;

/* The unit that a cell is as a whole, bare or in brackets. */
tl_csv_unit tl_csv_cell_unit(const char *cell);

/* The unit that a heading gives after its name. */
tl_csv_unit tl_csv_heading_unit(const char *heading);

/* The unit that a title without numbers ends in, as do "Levels (mm)" and "All in mm". */
tl_csv_unit tl_csv_title_unit(const char *title);

/* Whether `name` is one of a heading's words, as x is of "pos_x". */
bool tl_csv_heading_has_word(const char *heading, const char *name);

/* 3 for the same text, 2 for another letter case, 1 for "Time (s)" and "time", and else 0. */
int tl_csv_heading_likeness(const char *heading, const char *name);

#endif
