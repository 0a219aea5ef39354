/* Round values to mark along an axis, and their labels. */
#ifndef TALUS_VIEW_CANVAS_TICKS_H
#define TALUS_VIEW_CANVAS_TICKS_H

enum {
    TL_TICK_LABEL_SIZE = 32
};

/* Tick i, for i below `count`, is at (first + i) step. */
typedef struct tl_ticks {
    double step;  /* 1, 2 or 5 times a power of ten */
    double first; /* a whole number */
    int count;
} tl_ticks;

/* The closest ticks from `low` to `high` of which there are no more than `most` (at least 2). A
 * range too narrow to divide has one tick, and one that is not finite has none. */
tl_ticks tl_ticks_within(double low, double high, int most);

/* The same, but the first tick is at or below `low` and the last at or above `high`; `most` is at
 * least 3. A range too narrow to divide is widened first. */
tl_ticks tl_ticks_around(double low, double high, int most);

double tl_ticks_value(tl_ticks ticks, int index);

/* In ASCII, with the digits that the step needs and as many on every tick: "0.0", "0.5", "1.0".
 * Very large and very small values take an exponent: "2.5e-6". Returns `label`. */
const char *tl_ticks_label(tl_ticks ticks, int index, char label[TL_TICK_LABEL_SIZE]);

/* The greatest of 1, 2 or 5 times a power of ten that is not above `value`, which is positive. */
double tl_round_number_below(double value);

#endif
