#include "scene/presets.h"

#include "scene/build.h"

typedef struct preset {
    double density;         /* kg/m³ */
    double viscosity;       /* Pa s^flow_index */
    double surface_tension; /* N/m */
    double elastic_modulus; /* Pa; 0 for a liquid, which has none of the rest */
    double poisson_ratio;
    double friction_angle; /* degrees */
    double yield_stress;   /* Pa */
    double flow_index;     /* 0 for none */
    double hardening;
    double critical_compression, critical_stretch; /* 0 for none */
    double wall_friction;                          /* where it has no friction angle */
} preset;

/* In the order of the key's words. The liquids are at 20 °C, and the oil is olive oil.
 * talus-granular(7) has the sources of the solids. */
/* clang-format off */
static const preset presets[] = {
    {.density = TL_WATER_DENSITY, .viscosity = 0.001, .surface_tension = 0.072},
    {.density = 915, .viscosity = 0.084, .surface_tension = 0.032},
    {.density = 1400, .viscosity = 10, .surface_tension = 0.05},
    {.density = 1600, .elastic_modulus = 2e6, .poisson_ratio = 0.3, .friction_angle = 32},
    {.density = 1700, .elastic_modulus = 5e6, .poisson_ratio = 0.3, .friction_angle = 40},
    {.density = 300, .elastic_modulus = 1e6, .poisson_ratio = 0.2, .hardening = 10,
     .critical_compression = 0.02, .critical_stretch = 0.005, .wall_friction = 0.3},
    {.density = 1800, .elastic_modulus = 2e6, .poisson_ratio = 0.4, .yield_stress = 3000,
     .wall_friction = 0.6},
    {.density = 1600, .elastic_modulus = 1e5, .poisson_ratio = 0.48, .yield_stress = 100,
     .viscosity = 20, .flow_index = 0.33, .wall_friction = 1},
    {.density = 1200, .elastic_modulus = 3e4, .poisson_ratio = 0.48, .yield_stress = 300,
     .viscosity = 2400, .flow_index = 0.34, .wall_friction = 1},
};
/* clang-format on */

/* The Earth's, whatever the scene's: so the spacing alone decides what is left out. */
static const double gravity = 9.81;

/* A viscosity is left out if a fall of one spacing has a Reynolds number above this. */
static const double greatest_reynolds = 300;

static bool viscosity_shows(double viscosity, double density, double spacing)
{
    return density * sqrt(gravity * spacing) * spacing <= greatest_reynolds * viscosity;
}

/* Past the capillary length, a spacing's head is more than the pressure in the smallest drop. */
static bool tension_shows(double tension, double density, double spacing)
{
    return density * gravity * spacing * spacing <= tension;
}

void tl_preset_apply(const tl_fluid_entry *entry, double spacing, tl_fluid_def *fluid)
{
    const preset *usual = &presets[entry->preset];
    tl_fluid_traits *traits = &fluid->traits;
    *traits = entry->traits;
    fluid->density = isnan(entry->density) ? usual->density : entry->density;
    if (isnan(traits->viscosity)) {
        const bool shows = viscosity_shows(usual->viscosity, fluid->density, spacing);
        traits->viscosity = shows ? usual->viscosity : 0;
    }
    if (isnan(traits->surface_tension)) {
        const bool shows = tension_shows(usual->surface_tension, fluid->density, spacing);
        traits->surface_tension = shows ? usual->surface_tension : 0;
    }
    const double friction = traits->viscosity > 0 ? 1 : TL_WATER_FRICTION;
    fluid->friction = isnan(entry->friction) ? friction : entry->friction;
}

static double positive_or(double value, double otherwise)
{
    return value > 0 ? value : otherwise;
}

bool tl_preset_is_solid(const tl_fluid_entry *entry)
{
    return tl_given_or(entry->solid.elastic_modulus, presets[entry->preset].elastic_modulus) > 0;
}

/* Without a strength from its preset or its keys, a solid is elastic in shear. */
static bool yields_in_shear(const tl_fluid_entry *entry, const preset *usual)
{
    return usual->friction_angle > 0 || usual->yield_stress > 0 ||
           !isnan(entry->solid.friction_angle) || !isnan(entry->solid.cohesion) ||
           !isnan(entry->solid.yield_stress) || !isnan(entry->traits.viscosity);
}

static tl_granular_def material_of(const tl_fluid_entry *entry, const preset *usual)
{
    const tl_granular_entry *given = &entry->solid;
    const double strength =
        tl_given_or(given->cohesion, 0) + tl_given_or(given->yield_stress, usual->yield_stress);
    tl_granular_def made = {
        .elastic_modulus = tl_given_or(given->elastic_modulus, usual->elastic_modulus),
        .poisson_ratio = tl_given_or(given->poisson_ratio, positive_or(usual->poisson_ratio, 0.3)),
        .friction = tl_tan(tl_given_or(given->friction_angle, usual->friction_angle) * TL_DEGREE),
        .dilation = tl_tan(tl_given_or(given->dilation_angle, 0) * TL_DEGREE),
        .cohesion = yields_in_shear(entry, usual) ? strength : HUGE_VAL,
        .consistency =
            tl_given_or(entry->traits.viscosity, usual->elastic_modulus > 0 ? usual->viscosity : 0),
        .critical_compression = tl_given_or(given->critical_compression,
                                            positive_or(usual->critical_compression, HUGE_VAL)),
        .critical_stretch =
            tl_given_or(given->critical_stretch, positive_or(usual->critical_stretch, HUGE_VAL)),
    };
    made.flow_index = made.consistency > 0
                          ? tl_given_or(given->flow_index, positive_or(usual->flow_index, 1))
                          : 1;
    made.hardening = tl_given_or(given->hardening, tl_granular_packs(&made) ? usual->hardening : 0);
    return made;
}

void tl_preset_apply_solid(const tl_fluid_entry *entry, tl_fluid_def *fluid,
                           tl_granular_def *material)
{
    const preset *usual = &presets[entry->preset];
    *material = material_of(entry, usual);
    fluid->granular = material;
    fluid->density = tl_given_or(entry->density, usual->density);
    fluid->traits = (tl_fluid_traits){.max_speed = entry->traits.max_speed,
                                      .gravity_scale = entry->traits.gravity_scale};
    const double own = positive_or(usual->wall_friction, material->consistency > 0 ? 1 : 0.5);
    fluid->friction = tl_given_or(entry->friction, positive_or(material->friction, own));
}
