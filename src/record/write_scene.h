/* What a recording says before the first step: its root attributes, /scene, /bodies and /shapes. */
#ifndef TALUS_RECORD_WRITE_SCENE_H
#define TALUS_RECORD_WRITE_SCENE_H

#include "record/journal.h"
#include "record/table.h"
#include "scene/scene.h"

void tl_write_scene(tl_journal *journal, const tl_scene *scene, const tl_output_def *output);

/* Starts `motion`, whose streams then repeat the bodies' poses. */
void tl_write_bodies(tl_journal *journal, const tl_model *model, tl_table *motion);

/* The codec that a scene asks for. */
tl_codec tl_write_codec(const tl_output_def *output);

#endif
