/* What `talus check` says of a scene that has no errors. */
#ifndef TALUS_CLI_CHECK_REPORT_H
#define TALUS_CLI_CHECK_REPORT_H

#include "base/buffer.h"
#include "cli/json.h"
#include "scene/scene.h"
#include "world/survey.h"

void tl_check_report_text(const char *name, const tl_scene *scene, const tl_survey *survey,
                          tl_buffer *out);

/* Adds members to the object that is open. */
void tl_check_report_json(const tl_scene *scene, const tl_survey *survey, tl_json *json);

#endif
