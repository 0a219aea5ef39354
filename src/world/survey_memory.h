/* The memory that a scene will need, and its refusal if the machine has less. */
#ifndef TALUS_WORLD_SURVEY_MEMORY_H
#define TALUS_WORLD_SURVEY_MEMORY_H

#include "world/survey.h"

/* Columns, a share of the grid, and a frame on its way to the file. */
double tl_survey_bytes_a_grain(const tl_model *model);

bool tl_survey_has_liquid(const tl_model *model);

/* Of a particle whose fluid is not known: a liquid's takes more. */
double tl_survey_bytes_a_particle(const tl_model *model);

tl_status tl_survey_check_particles(const tl_model *model, tl_machine machine,
                                    double particle_count, tl_error *error);

/* Only those at the start are certain to exist together. */
tl_status tl_survey_check_bodies(const tl_model *model, tl_machine machine, tl_error *error);

double tl_survey_bytes_without_particles(const tl_model *model);

#endif
