/* What `talus check` says of a scene's fields. */
#ifndef TALUS_CLI_CHECK_FIELDS_H
#define TALUS_CLI_CHECK_FIELDS_H

#include "cli/json.h"
#include "model/model.h"

void tl_check_fields_text(const tl_model *model, tl_buffer *out);
void tl_check_fields_json(const tl_model *model, tl_json *json);

#endif
