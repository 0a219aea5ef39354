#include "particles/particles.h"
#include "world/running.h"

enum {
    COUNT = 100
};

TEST(a_position_is_kept_to_half_a_tick_at_any_distance)
{
    dice die = {1, 0};
    tl_particles particles;
    tl_particles_init(&particles, 3, 0.01, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const tl_vec3 point = roll_point(&die, 3, i % 2 ? 1e4 : 1e-3);
        tl_particles_append(&particles, (int64_t)i, 0, point, AT_REST);
        CHECK_NEAR(tl_particle_position(&particles, i), point,
                   sqrt(3) / 2 * 0.01 / TL_TICKS_A_SPACING);
    }
    tl_particles_free(&particles);
}

TEST(every_column_follows_its_particle_through_a_reordering_and_a_removal)
{
    dice die = {2, 0};
    tl_particles particles;
    float *extra = NULL;
    tl_particles_init(&particles, 2, 1, COUNT);
    tl_particles_add_column(&particles, (tl_column){.type = TL_FLOAT32, .pointer = &extra});
    for (int id = 0; id < COUNT; id++) {
        tl_particles_append(&particles, id, (size_t)id % 3, (tl_vec3){id, -id, 0},
                            (tl_vec3){1, id, 0});
        extra[id] = (float)id / 2;
    }
    uint32_t order[COUNT];
    roll_order(&die, order, COUNT);
    tl_particles_gather(&particles, order, 30, 50);
    tl_particles_gather(&particles, order, 0, 30);
    tl_particles_adopt(&particles, 80);
    ck_assert_uint_eq(particles.count, 80);
    uint32_t rows[80];
    for (uint32_t i = 0; i < 80; i++) {
        const double id = order[i];
        ck_assert(particles.id[i] == order[i] && particles.fluid[i] == order[i] % 3 &&
                  extra[i] == id / 2);
        CHECK_NEAR(tl_particle_position(&particles, i), ((tl_vec3){id, -id, 0}), 0);
        CHECK_NEAR(tl_particle_velocity(&particles, i), ((tl_vec3){1, id, 0}), 0);
        rows[i] = i;
    }
    tl_particles_order_by_id(&particles, rows, 80);
    for (size_t n = 1; n < 80; n++) {
        const uint32_t a = order[rows[n - 1]];
        const uint32_t b = order[rows[n]];
        ck_assert(a % 3 == b % 3 ? a < b : a % 3 < b % 3);
    }
    tl_particles_free(&particles);
}
