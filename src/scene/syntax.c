#include "scene/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/encoding.h"
#include "scene/file_kind.h"

static const char hard_space[] = "\u00a0";
static const char hard_space_message[] =
    "a non-breaking space (U+00A0) stands here; replace it with a plain space";

static tl_place place_of(const tl_origin *origin, const char *text, const char *at)
{
    tl_node spot = {.origin = origin, .line = 1, .column = 1};
    for (; text < at; text++) {
        spot.line += *text == '\n';
        spot.column = *text == '\n' ? 1 : spot.column + ((*text & 0xc0) != 0x80);
    }
    return tl_node_place(&spot);
}

static const char *line_start(const char *text, size_t line)
{
    for (; line > 0 && strchr(text, '\n') != NULL; line--) {
        text = strchr(text, '\n') + 1;
    }
    return text;
}

/* YAML refuses a tab even on a line that holds nothing, or only a comment. */
static void clear_idle_tabs(char *text)
{
    while (*text != '\0') {
        const size_t indent = strspn(text, " \t");
        if (text[indent] == '\n' || text[indent] == '#' || text[indent] == '\0') {
            memset(text, ' ', indent);
        }
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
}

/* The code unit of the escape \uXXXX at `at`, or 0. */
static unsigned long escaped_unit(const char *at)
{
    char digits[5] = "";
    if (at[0] == '\\' && at[1] == 'u') {
        memcpy(digits, at + 2, strnlen(at + 2, 4));
    }
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, NULL, 16) : 0;
}

/* JSON escapes a character above U+FFFF as two surrogates, which libyaml refuses. Each pair becomes
 * the shorter \UXXXXXXXX, and spaces after the string keep the columns of what follows. */
static void join_json_surrogates(char *text)
{
    if (text[strspn(text, " \t\n")] != '{') {
        return;
    }
    bool quoted = false;
    char *to = text;
    for (const char *from = text; *from != '\0';) {
        const unsigned long high = quoted ? escaped_unit(from) : 0;
        const unsigned long low = high >> 10 == 0xd800 >> 10 ? escaped_unit(from + 6) : 0;
        if (low >> 10 == 0xdc00 >> 10) {
            to += snprintf(to, 11, "\\U%08lX", 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)));
            from += 12;
        } else if (quoted && from[0] == '\\' && from[1] != '\0') {
            *to++ = *from++;
            *to++ = *from++;
        } else {
            quoted = quoted != (*from == '"');
            *to++ = *from++;
        }
        while (to < from && (!quoted || *from == '\0')) {
            *to++ = ' ';
        }
    }
}

bool tl_syntax_prepare(tl_diagnostics *diagnostics, const tl_origin *origin, const char *bytes,
                       size_t length, tl_buffer *text)
{
    const char *kind = tl_file_kind(bytes, length);
    if (kind != NULL) {
        tl_diagnostics_error(diagnostics, (tl_place){origin->name, 0, 0},
                             "this is %s, so it is no scene", kind);
        return false;
    }
    const bool whole = tl_encoding_decode(bytes, length, text);
    const size_t valid = tl_encoding_valid_length(text);
    if (whole && valid == text->length) {
        clear_idle_tabs(text->bytes);
        join_json_surrogates(text->bytes);
        return true;
    }
    const tl_place place = place_of(origin, text->bytes, text->bytes + valid);
    if (memchr(text->bytes, '\0', text->length) != NULL) {
        tl_diagnostics_error(diagnostics, (tl_place){origin->name, 0, 0},
                             "this is not a text file, so it is no scene");
    } else if (!whole) {
        tl_diagnostics_error(diagnostics, place, "the UTF-16 text is damaged or cut short here");
    } else {
        tl_diagnostics_error(diagnostics, place,
                             "the byte 0x%02X is not UTF-8; the file looks like Latin-1 or "
                             "Windows-1252, so save it as UTF-8",
                             (unsigned char)text->bytes[valid]);
    }
    return false;
}

/* The first non-breaking space before `end` that is outside comments and not between words. */
static const char *find_hard_space(const char *text, const char *end)
{
    for (const char *at = text; at < end; at++) {
        if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (strncmp(at, hard_space, 2) == 0 &&
                   (at == text || strchr("\n :,-[]{}", at[-1]) != NULL ||
                    strchr("\n #]}", at[2]) != NULL)) {
            return at;
        }
    }
    return NULL;
}

static bool starts_curly_quote(const char *text)
{
    return strncmp(text, "\u201c", 3) == 0 || strncmp(text, "\u201e", 3) == 0 ||
           strncmp(text, "\u2018", 3) == 0;
}

static bool starts_bullet(const char *text)
{
    return strncmp(text, "\u2013 ", 4) == 0 || strncmp(text, "\u2014 ", 4) == 0 ||
           strncmp(text, "\u2022 ", 4) == 0;
}

/* What a word processor has put in place of YAML's own marks, in a line before `end`. */
static const char *hint_for_typography(const char *line, const char *end)
{
    if (starts_bullet(line + strspn(line, " "))) {
        return "; an item of a list starts with a plain -, not a long dash or a bullet";
    }
    for (const char *at = line; at < end; at++) {
        if (starts_curly_quote(at)) {
            return "; YAML takes only straight quotes, not curly ones";
        }
    }
    return NULL;
}

static const char *hint_for(const yaml_parser_t *parser, const char *text, const char *line,
                            const char *at)
{
    const size_t number = parser->problem_mark.line;
    const char *before = line_start(text, number - (number > 0));
    const char *typography = hint_for_typography(line, at);
    typography = typography != NULL ? typography : hint_for_typography(before, before);
    if (typography != NULL) {
        return typography;
    }
    if (strncmp(at, "```", 3) == 0) {
        return "; remove the ``` lines of Markdown";
    }
    if (strstr(parser->problem, "mapping values are not allowed") != NULL) {
        return "; check the indentation and the colon on the line before, and quote text that "
               "holds \": \"";
    }
    if (strstr(parser->problem, "escape") != NULL || strstr(parser->problem, "hexdec") != NULL) {
        return "; write / in paths, or use single quotes";
    }
    if (strstr(parser->problem, "expected ','") != NULL) {
        const bool attached = at > line && strchr("{[", *at) != NULL && at[-1] != ' ';
        return attached ? "; inside [ ] or { }, quote a value that holds brackets, as in "
                          "\"link/{n + 1}\""
                        : "; a comma or a closing bracket is missing";
    }
    const bool block = strstr(parser->problem, "expected key") != NULL ||
                       strstr(parser->problem, "expected '-'") != NULL;
    return block ? "; check the indentation, and quote text that starts with a bracket or a quote"
                 : "";
}

void tl_syntax_explain(tl_diagnostics *diagnostics, const tl_origin *origin, const char *text,
                       const yaml_parser_t *parser)
{
    if (parser->error == YAML_READER_ERROR || parser->problem == NULL) {
        tl_diagnostics_error(diagnostics, place_of(origin, text, text + parser->problem_offset),
                             "a control character (U+%04X) stands here; remove it",
                             (unsigned)parser->problem_value);
        return;
    }
    const char *line = line_start(text, parser->problem_mark.line);
    const char *end = line + strcspn(line, "\n");
    const char *at = line;
    for (size_t column = 0; column < parser->problem_mark.column && at < end; column++) {
        for (at++; (*at & 0xc0) == 0x80;) {
            at++;
        }
    }
    const char *space = find_hard_space(text, end);
    if (space != NULL) {
        tl_diagnostics_error(diagnostics, place_of(origin, text, space), hard_space_message);
    } else if (*at == '\t' || strstr(parser->problem, "tab ") != NULL) {
        tl_diagnostics_error(diagnostics, place_of(origin, text, at),
                             "a tab stands here; YAML indents with spaces only");
    } else if (strstr(parser->problem, "expected ':'") != NULL) {
        tl_diagnostics_error(diagnostics,
                             place_of(origin, text, line_start(text, parser->context_mark.line)),
                             "this is not valid YAML: a key needs a colon and a space after it");
    } else if (parser->context != NULL && parser->context_mark.line != parser->problem_mark.line) {
        tl_diagnostics_error(diagnostics, place_of(origin, text, at),
                             "this is not valid YAML: %s %s that starts on line %zu%s",
                             parser->problem, parser->context, parser->context_mark.line + 1,
                             hint_for(parser, text, line, at));
    } else {
        tl_diagnostics_error(diagnostics, place_of(origin, text, at),
                             "this is not valid YAML: %s%s", parser->problem,
                             hint_for(parser, text, line, at));
    }
}

bool tl_syntax_check_spaces(tl_diagnostics *diagnostics, const char *text, const tl_node *scalar)
{
    bool misplaced = false;
    for (const char *at = strstr(scalar->text, hard_space); at != NULL;
         at = strstr(at + 1, hard_space)) {
        misplaced = misplaced || at == scalar->text || at[2] == '\0' || at[-1] == ':' ||
                    (at == scalar->text + 1 && at[-1] == '-');
    }
    if (misplaced) {
        const char *at = strstr(line_start(text, (size_t)scalar->line - 1), hard_space);
        const tl_place place =
            at != NULL ? place_of(scalar->origin, text, at) : tl_node_place(scalar);
        tl_diagnostics_error(diagnostics, place, hard_space_message);
    }
    return !misplaced;
}

void tl_syntax_check_typography(tl_diagnostics *diagnostics, const tl_node *scalar)
{
    static const char *const unseen[][2] = {
        {"\u200b", "a zero-width space (U+200B) is part of this text; remove it"},
        {"\ufeff", "a byte order mark (U+FEFF) is part of this text; remove it"}};
    if (starts_curly_quote(scalar->text)) {
        tl_diagnostics_add(diagnostics, true, tl_node_place(scalar),
                           "curly quotes are part of this text; YAML quotes with straight ones");
    }
    if (starts_bullet(scalar->text)) {
        tl_diagnostics_add(diagnostics, true, tl_node_place(scalar),
                           "this is text, since an item of a list starts with a plain -");
    }
    for (size_t i = 0; i < TL_COUNT(unseen); i++) {
        if (strstr(scalar->text, unseen[i][0]) != NULL) {
            tl_diagnostics_add(diagnostics, true, tl_node_place(scalar), unseen[i][1]);
        }
    }
}
