/* The named entries of a section, with `repeat` expanded and the disabled ones left out. */
#ifndef TALUS_SCENE_SECTION_H
#define TALUS_SCENE_SECTION_H

#include "scene/cursor.h"

/* The entry's name lasts as long as the scene. */
typedef void tl_entry_visitor(const tl_cursor *entry, void *context);

/* Checks names, and that the copies stay within the limits, without making any. */
bool tl_sections_check(const tl_cursor *root);

/* In the order of their names. The copies after one that has an error are skipped. */
void tl_section_visit(const tl_cursor *section, tl_entry_visitor *visit, void *context);

/* Reports at `at` why `name` is not among the entries that visiting the section gave. */
void tl_section_explain(const tl_cursor *at, const char *section, const char *name);

#endif
