/* Fills a chart from recordings. */
#ifndef TALUS_VIEW_PLOT_GATHER_H
#define TALUS_VIEW_PLOT_GATHER_H

#include <stddef.h>

#include "record/recording.h"
#include "view/plot/chart.h"

/* Adds a run with a curve for each component of each series. A path that is no series may begin
 * some, and stands for them all: "probes.gauge" for its copies, or "totals". Without paths it adds
 * the probes, or the energies if there are none. The chart does not need the recording afterwards.
 */
tl_status tl_chart_gather(tl_chart *chart, tl_recording *recording, const char *run_name,
                          const char *const *paths, size_t path_count, tl_error *error);

#endif
