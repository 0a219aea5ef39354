/* One cell of a table as a number, whichever marks its writer's locale uses. */
#ifndef TALUS_SCENE_CSV_NUMBER_H
#define TALUS_SCENE_CSV_NUMBER_H

#include <stdbool.h>

/* Reads `cell` with `mark` ('.' or ',') as its decimal mark. The other mark, a space or an
 * apostrophe may group thousands. `value` may be NULL. */
bool tl_csv_number(const char *cell, char mark, double *value);

/* Whether a cell is empty or says that a value is missing. */
bool tl_csv_is_gap(const char *cell);

#endif
