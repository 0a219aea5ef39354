/* What `talus check` says of a scene's deformables. */
#ifndef TALUS_CLI_CHECK_DEFORMABLES_H
#define TALUS_CLI_CHECK_DEFORMABLES_H

#include "base/buffer.h"
#include "cli/json.h"
#include "model/model.h"

void tl_check_deformables_text(const tl_model *model, tl_buffer *out);

/* Adds members to the object that is open. */
void tl_check_deformables_json(const tl_model *model, tl_json *json);

#endif
