#include "scene/csv_number.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

enum {
    LONGEST_NUMBER = 400
};

/* A cell being copied into the form that strtod reads. */
typedef struct number_copy {
    const char *at;
    char text[LONGEST_NUMBER + 1];
    size_t length;
} number_copy;

static bool skip(number_copy *copy, const char *text)
{
    const size_t length = strlen(text);
    const bool found = strncmp(copy->at, text, length) == 0;
    copy->at += found ? length : 0;
    return found;
}

static size_t copy_digits(number_copy *copy)
{
    size_t count = 0;
    for (; *copy->at >= '0' && *copy->at <= '9'; count++) {
        copy->text[copy->length++] = *copy->at++;
    }
    return count;
}

static void copy_sign(number_copy *copy)
{
    if (skip(copy, "-") || skip(copy, "\u2212") || skip(copy, "\u2013")) {
        copy->text[copy->length++] = '-';
    } else {
        skip(copy, "+");
    }
}

static bool skip_group_mark(number_copy *copy, char decimal_mark)
{
    return skip(copy, decimal_mark == '.' ? "," : ".") || skip(copy, " ") || skip(copy, "'") ||
           skip(copy, "\u00a0") || skip(copy, "\u202f") || skip(copy, "\u2019");
}

bool tl_csv_number(const char *cell, char mark, double *value)
{
    if (strlen(cell) > LONGEST_NUMBER) {
        return false;
    }
    number_copy copy;
    copy.at = cell;
    copy.length = 0;
    copy_sign(&copy);
    const bool leading_zero = *copy.at == '0';
    size_t digits = copy_digits(&copy);
    const bool may_group = digits >= 1 && digits <= 3 && !leading_zero;
    bool grouped = false;
    while (may_group && *copy.at != mark && *copy.at != '\0' && skip_group_mark(&copy, mark)) {
        grouped = true;
        if (copy_digits(&copy) != 3) {
            return false;
        }
    }
    if (*copy.at == mark) {
        copy.at++;
        copy.text[copy.length++] = '.';
        const size_t decimals = copy_digits(&copy);
        digits = decimals == 0 && mark == ',' ? 0 : digits + decimals;
    }
    /* Fortran writes D before the exponent of a double. */
    if (!grouped && *copy.at != '\0' && strchr("eEdD", *copy.at) != NULL) {
        copy.at++;
        copy.text[copy.length++] = 'e';
        copy_sign(&copy);
        digits = copy_digits(&copy) > 0 ? digits : 0;
    }
    if (digits == 0 || *copy.at != '\0') {
        return false;
    }
    copy.text[copy.length] = '\0';
    if (value != NULL) {
        *value = strtod(copy.text, NULL);
    }
    return true;
}

bool tl_csv_is_gap(const char *cell)
{
    static const char *const words[] = {"",     "nan",  "-nan", "na",     "n/a",   "#n/a",
                                        "null", "none", "-",    "\u2013", "\u2014"};
    const bool digit = cell[0] >= '0' && cell[0] <= '9';
    for (size_t i = 0; !digit && i < TL_COUNT(words); i++) {
        if (strcasecmp(cell, words[i]) == 0) {
            return true;
        }
    }
    return false;
}
