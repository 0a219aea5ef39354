/* /deformables: each one's mesh, its vertices and state at each frame, and when its edges tore. */
#ifndef TALUS_RECORD_WRITE_DEFORMABLES_H
#define TALUS_RECORD_WRITE_DEFORMABLES_H

#include "record/journal.h"
#include "record/recording.h"
#include "world/world.h"

typedef struct tl_deformable_writer tl_deformable_writer;

/* Writes nothing, now or later, for a model without deformables. `precision` is the output's. */
tl_deformable_writer *tl_deformable_writer_create(tl_journal *journal, const tl_model *model,
                                                  double precision);
void tl_deformable_writer_destroy(tl_deformable_writer *writer);

/* As tl_body_writer_resume. */
tl_status tl_deformable_writer_resume(tl_deformable_writer *writer, tl_recording *source,
                                      uint64_t unwanted, tl_error *error);

void tl_deformable_writer_frame(tl_deformable_writer *writer, const tl_world *world);

/* Before a commit. */
void tl_deformable_writer_settle(tl_deformable_writer *writer);

#endif
