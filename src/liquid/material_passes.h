/* The passes that materials.h adds to a substep, in their order: adjust the pressures, add forces,
 * let the push pass kick without moving, resist, and move. */
#ifndef TALUS_LIQUID_MATERIAL_PASSES_H
#define TALUS_LIQUID_MATERIAL_PASSES_H

#include "liquid/passes.h"

typedef struct tl_material_pass {
    const tl_liquid_pass *base;
    const tl_by_fluid *table; /* for tl_materials_spread */
    float strength;           /* each kernel says what it is */
    float step;               /* of conjugate gradients: along the direction, or of its turn */
    float greatest_grip;      /* about; at least 1 */
    bool implicit;
} tl_material_pass;

void tl_materials_begin_round(tl_liquid *liquid);

/* After each measure. */
void tl_materials_adjust_pressure(const tl_liquid_pass *pass);

/* Before the first push of a substep. */
void tl_materials_add_forces(const tl_liquid_pass *pass);

/* Whether this substep has a tl_materials_resist between its last kick and its move. */
bool tl_materials_resists(const tl_liquid *liquid);
void tl_materials_resist(tl_liquid_pass *pass);

/* Applies `duration` seconds of viscosity to the velocities. */
void tl_viscosity_apply(const tl_liquid_pass *base, double duration);

/* For viscous liquids that differ in weight: lets drops too small to resolve rise. */
void tl_creaming_apply_if_due(const tl_liquid_pass *pass);

/* Makes `calmed` the velocities. */
void tl_liquid_take_calmed(tl_liquid *liquid);

void tl_materials_run(tl_material_pass *pass, tl_task *kernel);

/* Writes each particle's value of `table` into `trait`. */
void tl_materials_spread(const tl_liquid_pass *pass, const tl_by_fluid *table);

/* viscosity_kernel.c */
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_start);
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_multiply);
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_descend);
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_turn);
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_finish);
TL_DECLARE_VARIANTS(tl_task, tl_viscosity_shift);

/* tension_kernel.c */
TL_DECLARE_VARIANTS(tl_task, tl_tension_spread);
TL_DECLARE_VARIANTS(tl_task, tl_tension_pull);

/* traits_kernel.c */
TL_DECLARE_VARIANTS(tl_task, tl_traits_adjust_pressure);
TL_DECLARE_VARIANTS(tl_task, tl_traits_weigh);
TL_DECLARE_VARIANTS(tl_task, tl_traits_limit_speed);
TL_DECLARE_VARIANTS(tl_task, tl_traits_smooth);
TL_DECLARE_VARIANTS(tl_task, tl_traits_repel);
TL_DECLARE_VARIANTS(tl_task, tl_traits_find_swirl);
TL_DECLARE_VARIANTS(tl_task, tl_traits_confine);
TL_DECLARE_VARIANTS(tl_task, tl_traits_find_heavier);

#endif
