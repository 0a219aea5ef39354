/* The text of a YAML file: made ready for libyaml, and searched for the cause when that fails. */
#ifndef TALUS_SCENE_SYNTAX_H
#define TALUS_SCENE_SYNTAX_H

#include <yaml.h>

#include "scene/node.h"

/* Decodes `bytes` into `text`. False after reporting what is not UTF-8. */
bool tl_syntax_prepare(tl_diagnostics *diagnostics, const tl_origin *origin, const char *bytes,
                       size_t length, tl_buffer *text);

/* Reports why `parser` failed on `text`. */
void tl_syntax_explain(tl_diagnostics *diagnostics, const tl_origin *origin, const char *text,
                       const yaml_parser_t *parser);

/* Reports a non-breaking space in a plain scalar that stands where YAML needs a plain one. */
bool tl_syntax_check_spaces(tl_diagnostics *diagnostics, const char *text, const tl_node *scalar);

/* Warns of what a word processor or a web page leaves in a plain scalar, making it another name. */
void tl_syntax_check_typography(tl_diagnostics *diagnostics, const tl_node *scalar);

#endif
