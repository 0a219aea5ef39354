/* Short forms for the files that declare keys. */
#ifndef TALUS_SCENE_TABLES_MACROS_H
#define TALUS_SCENE_TABLES_MACROS_H

#include "base/memory.h"

/* clang-format off */

#define FIELD(record, member) \
    .offset = offsetof(record, member), .size = sizeof(((record *)NULL)->member)
#define KEYS(array) .keys = (array), .count = TL_COUNT(array)
#define WORDS(...) .words = (const char *const[]){__VA_ARGS__, NULL}
#define RANGE(least, most) .low = (least), .high = (most)
#define LENGTH .unit = "m", RANGE(TL_SHORTEST, TL_LONGEST)
#define COORDINATES .unit = "m", RANGE(-TL_LONGEST, TL_LONGEST)
#define DIRECTION RANGE(-1e100, 1e100)
#define INTERVAL .unit = "s", RANGE(1e-12, 1e12)
#define MOMENT .unit = "s", RANGE(0, 1e12)
#define AUTO .fallback = "auto", .word = "auto"
#define BIT(index) (1U << (index))
#define QUOTE(text) #text
#define TEXT_OF(macro) QUOTE(macro)
#define VELOCITY .unit = "m/s", RANGE(-1e6, 1e6)
#define SPIN .unit = "degrees/s", RANGE(-1e9, 1e9)
#define TRACK .table = &tl_track_table, .variables = "t"
#define CHARGE RANGE(-1e30, 1e30), .fallback = "0"
#define BODY_TYPES WORDS("static", "kinematic", "dynamic")

#define ENABLED_KEY \
    {"enabled", TL_KEY_BOOLEAN, .fallback = "true", \
     .help = "Whether the entry is in the scene; may be a comparison"}
#define REPEAT_KEY \
    {"repeat", TL_KEY_NUMBERS, .least = 1, .most = 3, RANGE(0, 1e15), \
     .help = "How many copies to make along i, j and k"}

/* clang-format on */

#endif
