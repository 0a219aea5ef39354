#include "model/token.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

static const char unicode_minus[] = "\u2212";
static const char en_dash[] = "\u2013"; /* a word processor's minus */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The bytes of the letter at `text`, or 0. Beyond ASCII, all is a letter but the blocks of spaces,
 * punctuation and mathematical signs. */
static size_t letter_length(const char *text)
{
    const char *after = text;
    const uint32_t c = (unsigned char)*text < 0x80 ? (uint32_t)*after++ : tl_text_next(&after);
    const bool ascii = c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    const bool other = c == 0xb5 || (c >= 0xc0 && c != 0xd7 && c != 0xf7 && c != 0xfeff &&
                                     !(c >= 0x2000 && c <= 0x3003));
    return ascii || other ? (size_t)(after - text) : 0;
}

static const char *skip_name(const char *at)
{
    while (is_digit(*at) || letter_length(at) > 0) {
        at += is_digit(*at) ? 1 : letter_length(at);
    }
    return at;
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at)) {
        at += at[1] == '_' && is_digit(at[2]) ? 2 : 1;
    }
    return at;
}

/* Up to 15 digits and their power of ten are exact, so one division rounds rightly (Clinger 1990).
 */
static bool read_short_decimal(const char *start, const char *end, double *number)
{
    double digits = 0;
    double power = 1;
    bool fraction = false;
    for (const char *at = start; at < end && end - start <= 15; at++) {
        if (is_digit(*at)) {
            digits = 10 * digits + (*at - '0');
            power *= fraction ? 10 : 1;
        } else if (*at == '.') {
            fraction = true;
        } else {
            return false;
        }
    }
    *number = digits / power;
    return end - start <= 15;
}

static tl_token scan_number(const char *start)
{
    const char *at = skip_digits(start);
    at = *at == '.' ? skip_digits(at + 1) : at;
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        at = is_digit(*digits) ? skip_digits(digits) : at;
    }
    const size_t length = (size_t)(at - start);
    double number = 0;
    if (read_short_decimal(start, at, &number)) {
        return (tl_token){TL_TOKEN_NUMBER, start, length, number};
    }
    char small[64];
    char *plain = length < sizeof small ? small : tl_allocate(length + 1, 1);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        plain[kept] = start[i];
        kept += start[i] != '_';
    }
    plain[kept] = '\0';
    const tl_token token = {TL_TOKEN_NUMBER, start, length, strtod(plain, NULL)};
    if (plain != small) {
        free(plain);
    }
    return token;
}

tl_token tl_token_scan(const char *text)
{
    static const char pairs[][3] = {"<=", ">=", "==", "!=", "**", "&&", "||"};
    while (*text == ' ' || *text == '\t' || *text == '\n') {
        text++;
    }
    if (*text == '\0') {
        return (tl_token){TL_TOKEN_END, text, 0, 0};
    }
    if (is_digit(text[*text == '.'])) {
        return scan_number(text);
    }
    if (*text == '.' && strncasecmp(text, ".inf", 4) == 0 && skip_name(text + 1) == text + 4) {
        return (tl_token){TL_TOKEN_NUMBER, text, 4, INFINITY};
    }
    if (letter_length(text + (*text == '$')) > 0) {
        return (tl_token){TL_TOKEN_NAME, text, (size_t)(skip_name(text + (*text == '$')) - text),
                          0};
    }
    const char *close = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (close != NULL) {
        return (tl_token){TL_TOKEN_QUOTED, text, (size_t)(close + 1 - text), 0};
    }
    for (size_t i = 0; i < TL_COUNT(pairs); i++) {
        if (text[0] == pairs[i][0] && text[1] == pairs[i][1]) {
            return (tl_token){TL_TOKEN_SIGN, text, 2, 0};
        }
    }
    const char *after = text;
    tl_text_next(&after);
    return (tl_token){TL_TOKEN_SIGN, text, (size_t)(after - text), 0};
}

bool tl_token_is(tl_token token, const char *text)
{
    if (token.length == sizeof unicode_minus - 1 &&
        (memcmp(token.start, unicode_minus, token.length) == 0 ||
         memcmp(token.start, en_dash, token.length) == 0)) {
        return strcmp(text, "-") == 0;
    }
    return (token.start[0] | 0x20) == (text[0] | 0x20) && strlen(text) == token.length &&
           strncasecmp(token.start, text, token.length) == 0;
}

bool tl_token_is_name(const char *text)
{
    return letter_length(text) > 0 && *skip_name(text) == '\0';
}

static bool is_one_of(tl_token token, const char *signs)
{
    return token.kind == TL_TOKEN_SIGN && token.length == 1 && strchr(signs, *token.start) != NULL;
}

void tl_token_tidy(const char *text, tl_buffer *out)
{
    bool after_operand = false;
    bool space = false;
    for (tl_token token = tl_token_scan(text); token.kind != TL_TOKEN_END;
         token = tl_token_scan(token.start + token.length)) {
        const bool tight = is_one_of(token, ")[],.^") || (after_operand && is_one_of(token, "("));
        tl_buffer_append_text(out, space && !tight ? " " : "");
        if (token.kind == TL_TOKEN_NUMBER) {
            tl_text_double(out, token.number);
        } else {
            tl_buffer_append(out, token.start, token.length);
        }
        const bool word =
            tl_token_is(token, "and") || tl_token_is(token, "or") || tl_token_is(token, "not");
        const bool prefix = !after_operand && token.kind == TL_TOKEN_SIGN && !is_one_of(token, ")");
        space = !prefix && !is_one_of(token, "([.^");
        after_operand = (token.kind != TL_TOKEN_SIGN && !word) || is_one_of(token, ")]");
    }
}
