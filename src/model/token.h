/* The words, numbers and signs that an expression is made of. */
#ifndef TALUS_MODEL_TOKEN_H
#define TALUS_MODEL_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

typedef enum tl_token_kind {
    TL_TOKEN_END,
    TL_TOKEN_NUMBER, /* decimal, without a sign; "_" may stand between digits */
    TL_TOKEN_NAME,   /* with a "$" before it or not */
    TL_TOKEN_QUOTED,
    TL_TOKEN_SIGN /* an operator, or any other character */
} tl_token_kind;

typedef struct tl_token {
    tl_token_kind kind;
    const char *start;
    size_t length;
    double number;
} tl_token;

/* The first token of `text`, after any spaces. */
tl_token tl_token_scan(const char *text);

/* Whether the token is `text`, in any letter case. The minus sign of Unicode is "-". */
bool tl_token_is(tl_token token, const char *text);

/* Whether all of `text` is one name, without a "$". */
bool tl_token_is_name(const char *text);

/* Appends an expression with one spelling for each number and one way of spacing. */
void tl_token_tidy(const char *text, tl_buffer *out);

#endif
