#include "model/fields.h"

#include "base/memory.h"

const char *const tl_field_type_names[] = {
    "force",   "wind",        "vortex", "magnetic",   "harmonic", "charge",     "lennard_jones",
    "texture", "curve_guide", "boid",   "turbulence", "drag",     "fluid_flow", NULL};
_Static_assert(TL_COUNT(tl_field_type_names) == TL_FIELD_TYPE_COUNT + 1, "each type has a name");

const tl_response_def tl_usual_response = {
    .weights = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1},
    .aerodynamics = {.model = TL_AIR_USUAL, .drag = 1, .flutter = 1}};

bool tl_responses_equal(const tl_response_def *a, const tl_response_def *b)
{
    a = tl_response_or_usual(a);
    b = tl_response_or_usual(b);
    const tl_aerodynamics *one = &a->aerodynamics;
    const tl_aerodynamics *other = &b->aerodynamics;
    bool equal = a->collection == b->collection && a->charge == b->charge &&
                 one->given == other->given && one->model == other->model &&
                 one->drag == other->drag && one->lift == other->lift &&
                 one->flutter == other->flutter;
    for (int type = 0; type < TL_FIELD_TYPE_COUNT; type++) {
        equal &= a->weights[type] == b->weights[type];
    }
    return equal;
}
