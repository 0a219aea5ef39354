/* The items of a scene's `expect`: checked before the run, judged against its recording after. */
#ifndef TALUS_RECORD_EXPECT_H
#define TALUS_RECORD_EXPECT_H

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/model.h"
#include "record/recording.h"

/* Checks that the model's recording will hold what its item `index` asks about: a series of single
 * numbers, or a kind of event. Gives TL_BAD_INPUT with the item's place. */
tl_status tl_expect_check(const tl_model *model, size_t index, tl_error *error);

/* Judges an item against a recording or a journal. A miss is TL_OK too, and so is a time that the
 * run did not reach: that is a miss with nothing measured. Appends what was found to `finding`, as
 * in "measured 0.43 m at 2 s". */
tl_status tl_expect_judge(tl_recording *recording, const tl_expect_def *item,
                          tl_expect_result *result, tl_buffer *finding, tl_error *error);

#endif
