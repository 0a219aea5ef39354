/* A selector is the start of a series' path, and stands for all under it: "probes", "bodies.crate",
 * "totals.momentum.x". A name also selects its parts: "probes.gauge" covers "probes.gauge/3". */
#ifndef TALUS_RECORD_SELECTOR_H
#define TALUS_RECORD_SELECTOR_H

#include <stdbool.h>

/* Keywords match in any letter case, and a name with or without its quotes. */
bool tl_selector_covers(const char *selector, const char *path);

#endif
