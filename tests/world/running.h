/* A draft's world, in tests that fail if it does. */
#ifndef TALUS_TESTS_WORLD_RUNNING_H
#define TALUS_TESTS_WORLD_RUNNING_H

#include "support/suite.h"
#include "world/draft.h"
#include "world/world.h"

#define AT_REST ((tl_vec3){0, 0, 0})

#define CHECK_NEAR(found, right, tolerance)                                                        \
    do {                                                                                           \
        const tl_vec3 got = (found);                                                               \
        const tl_vec3 wanted = (right);                                                            \
        ck_assert_msg(distance_between(got, wanted) <= (tolerance),                                \
                      "%s is (%g, %g, %g), not (%g, %g, %g)", #found, got.x, got.y, got.z,         \
                      wanted.x, wanted.y, wanted.z);                                               \
    } while (0)

/* The world after so many steps, on one thread. */
tl_world *world_after(const draft *scene, int steps);
void world_advance(tl_world *world, int steps);

/* Destroys both. */
void world_end(tl_world *world, draft *scene);

/* The scene must be refused, by its survey too, with these words in the message. */
tl_error world_refusal(const draft *scene, double memory, const char *words);

/* A field of each particle of a fluid, by id. It lasts as long as the scene. */
const tl_vec3 *world_field(tl_world *world, draft *scene, size_t fluid, tl_particle_field field);
const int64_t *world_ids(tl_world *world, draft *scene, size_t fluid);

static inline size_t world_count(const tl_world *world, size_t fluid)
{
    return (size_t)tl_world_fluid_totals(world, fluid).count;
}

#endif
