#include "record/selector.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    END = 0,
    NEXT_PART = -1 /* a dot outside quotes */
};

typedef struct reader {
    const char *text;
    bool quoted;
} reader;

static int next_letter(reader *in)
{
    for (; *in->text == '"'; in->text++) {
        in->quoted = !in->quoted;
    }
    if (*in->text == '\0') {
        return END;
    }
    if (in->quoted && in->text[0] == '\\' && in->text[1] != '\0') {
        in->text++;
    }
    const unsigned char letter = (unsigned char)*in->text++;
    return letter == '.' && !in->quoted ? NEXT_PART : letter;
}

bool tl_selector_covers(const char *selector, const char *path)
{
    /* Whether its second part is a name. */
    const bool named =
        strncasecmp(path, "totals.", 7) != 0 && strncasecmp(path, "contacts.", 9) != 0;
    const bool wet = strstr(path, ".bodies.") != NULL ||
                     strstr(path, ".deformables.") != NULL; /* and its fourth */
    reader wanted = {selector, false};
    reader given = {path, false};
    for (int part = 0;;) {
        const int a = next_letter(&wanted);
        const int b = next_letter(&given);
        if (a == END) {
            return b == END || b == NEXT_PART || b == '/';
        }
        const bool keyword = (part != 1 || !named) && (part != 3 || !wet);
        if (a != b && !(keyword && a > 0 && b > 0 && tolower(a) == tolower(b))) {
            return false;
        }
        part += a == NEXT_PART;
    }
}
