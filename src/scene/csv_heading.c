#include "scene/csv_heading.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* Words, each with a space after it. A doubtful one may also be a symbol or part of a name, as in
 * "z/h" and "x_min", and is a unit only in brackets or in a row of units. */
typedef struct unit_words {
    tl_csv_unit unit;
    bool doubtful;
    const char *words;
} unit_words;

static const unit_words vocabulary[] = {
    {TL_CSV_UNIT_SI, false,
     "s sec secs second seconds m metre metres meter meters Pa kg N Nm J W Hz "},
    {TL_CSV_UNIT_DEGREES, false, "deg degree degrees ° º "},
    {TL_CSV_UNIT_RADIANS, false, "rad radian radians "},
    {TL_CSV_UNIT_FOREIGN, false,
     "ms msec millisecond milliseconds µs μs usec minutes hr hours mm cm km µm μm millimetre "
     "millimetres millimeter millimeters centimetre centimetres centimeter centimeters inch inches "
     "ft feet hPa kPa MPa GPa mbar psi mmHg kN kJ kW lb lbs lbf ml litres liters lps cfs gpm rpm "
     "mph kmh kph knots pixels "},
    {TL_CSV_UNIT_FOREIGN, true, "us ns min h days um nm dm in g l bar px mN % "}};

static const char *const opening[] = {"(", "[", "{", "\uff08"};
static const char *const closing[] = {")", "]", "}", "\uff09"};
static const char *const blanks[] = {" ", "\t", "\n", "\u00a0", "\u202f"};
static const char *const quotes[] = {"'", "\u2018", "\u2019", "\u201c", "\u201d"};

/* The length of the mark that `text` starts with, or 0. */
static size_t mark_at(const char *text, const char *const *marks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strncmp(text, marks[i], strlen(marks[i])) == 0) {
            return strlen(marks[i]);
        }
    }
    return 0;
}

#define MARK_AT(text, marks) mark_at(text, marks, TL_COUNT(marks))

static const char *skip_blanks(const char *text)
{
    while (MARK_AT(text, blanks) > 0) {
        text += MARK_AT(text, blanks);
    }
    return text;
}

static tl_csv_unit latest(tl_csv_unit a, tl_csv_unit b)
{
    return a > b ? a : b;
}

/* Letter case counts only where it tells two words apart, as for Nm and nm. */
static const unit_words *find_word(const char *word, size_t length)
{
    const unit_words *found = NULL;
    for (const unit_words *list = vocabulary; list < vocabulary + TL_COUNT(vocabulary); list++) {
        for (const char *at = list->words; *at != '\0'; at += strcspn(at, " ") + 1) {
            if (strcspn(at, " ") == length && strncmp(at, word, length) == 0) {
                return list;
            }
            if (strcspn(at, " ") == length && strncasecmp(at, word, length) == 0 &&
                !list->doubtful) {
                found = list;
            }
        }
    }
    return found;
}

/* The length of what stands between the factors of a unit, powers included. */
static size_t joint_at(const char *text)
{
    static const char *const marks[] = {"²", "³", "¹", "\u207b", "·", "\u2212"};
    return *text != '\0' && strchr("/*^._-,0123456789", *text) != NULL
               ? 1
               : MARK_AT(text, blanks) + MARK_AT(text, marks);
}

static bool ends_unit(const char *text)
{
    return *text == '\0' || MARK_AT(text, closing) > 0 || MARK_AT(text, opening) > 0;
}

/* The unit up to the next bracket. If it is `marked` as one, it may hold other words, as in
 * "(cm above the bed)". */
static tl_csv_unit read_unit(const char *text, bool marked)
{
    tl_csv_unit unit = TL_CSV_UNIT_UNKNOWN;
    bool strange = false;
    bool surely_foreign = false;
    text += strncmp(text, "in ", 3) == 0 ? 3 : 0;
    while (!ends_unit(text)) {
        const char *word = text;
        while (!ends_unit(text) && joint_at(text) == 0) {
            text++;
        }
        const size_t length = (size_t)(text - word);
        if (length == 0) {
            text += joint_at(text);
            continue;
        }
        /* "ms-1" is a speed. */
        const bool per_second = length == 2 && strncmp(word, "ms", 2) == 0 &&
                                (text[text[0] == '^'] == '-' || strncmp(text, "\u207b", 3) == 0);
        const unit_words *list = per_second ? vocabulary : find_word(word, length);
        const bool known = list != NULL && (marked || surely_foreign || !list->doubtful);
        strange = strange || !known;
        surely_foreign |= known && list->unit == TL_CSV_UNIT_FOREIGN && !list->doubtful;
        unit = known ? latest(unit, list->unit) : unit;
    }
    return !strange || (marked && surely_foreign) ? unit : TL_CSV_UNIT_UNKNOWN;
}

tl_csv_unit tl_csv_cell_unit(const char *cell)
{
    const bool bracketed = MARK_AT(cell, opening) > 0;
    const char *text = cell + MARK_AT(cell, opening);
    if (bracketed) {
        return latest(read_unit(text, true), TL_CSV_UNIT_SI);
    }
    size_t length = 0;
    while (!ends_unit(text + length) && joint_at(text + length) == 0) {
        length++;
    }
    /* "x (mm)", "x_mm" and "h2" are headings. */
    const bool heading = find_word(text, length) == NULL || strpbrk(text, "([_") != NULL ||
                         (text[0] == 'h' && length == 1 && text[1] != '\0');
    return strcmp(text, "-") == 0 ? TL_CSV_UNIT_SI
           : heading              ? TL_CSV_UNIT_UNKNOWN
                                  : read_unit(text, true);
}

/* The unit of a heading whose name may end at `rest`, if no bracket follows. */
static tl_csv_unit unit_after(const char *rest)
{
    const bool parted =
        *rest != '\0' && (strchr("_/,", *rest) != NULL || MARK_AT(rest, blanks) > 0);
    return parted ? read_unit(skip_blanks(rest + strspn(rest, "_/,")), false) : TL_CSV_UNIT_UNKNOWN;
}

tl_csv_unit tl_csv_heading_unit(const char *heading)
{
    enum {
        LONGEST_HEADING = 200
    };
    tl_csv_unit unit = read_unit(heading, false);
    for (const char *at = heading; *at != '\0' && at < heading + LONGEST_HEADING; at++) {
        const size_t bracket = MARK_AT(at, opening);
        unit = latest(unit, bracket > 0 ? read_unit(at + bracket, true) : unit_after(at));
    }
    return unit;
}

tl_csv_unit tl_csv_title_unit(const char *title)
{
    const char *word = strrchr(title, ' ');
    word = word != NULL ? word + 1 : title;
    const bool announced = MARK_AT(word, opening) > 0 || (word - title >= 2 && word[-2] == ':') ||
                           (word - title >= 4 && strncmp(word - 4, " in ", 4) == 0);
    return announced && strpbrk(title, "0123456789") == NULL
               ? read_unit(word + MARK_AT(word, opening), false)
               : TL_CSV_UNIT_UNKNOWN;
}

bool tl_csv_heading_has_word(const char *heading, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = heading; *at != '\0'; at++) {
        if ((at == heading || !isalnum((unsigned char)at[-1])) &&
            strncasecmp(at, name, length) == 0 && !isalnum((unsigned char)at[length])) {
            return true;
        }
    }
    return false;
}

int tl_csv_heading_likeness(const char *heading, const char *name)
{
    const size_t length = strlen(name);
    if (length == 0 || strcasecmp(heading, name) == 0) {
        return length == 0 ? 0 : strcmp(heading, name) == 0 ? 3 : 2;
    }
    heading += MARK_AT(heading, quotes);
    if (strncasecmp(heading, name, length) != 0) {
        return 0;
    }
    const char *rest = heading + length + MARK_AT(heading + length, quotes);
    return *rest == '\0' || MARK_AT(skip_blanks(rest), opening) > 0 ||
           unit_after(rest) != TL_CSV_UNIT_UNKNOWN;
}
