/* The particles of a world, as columns. Their order in memory changes at each sort; ids do not.
 *
 * Positions are fixed-point numbers of ticks from the world's origin, so they are as fine 10 km
 * away as next to it. Kernels use only their low 32 bits, whose differences are exact. */
#ifndef TALUS_PARTICLES_PARTICLES_H
#define TALUS_PARTICLES_PARTICLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/ranks.h"
#include "base/state.h"
#include "base/vector.h"

#define TL_TICKS_A_SPACING 0x1p24
#define TL_FURTHEST_SPACINGS 0x1p32 /* from the origin; blocks are numbered in 32 bits */
#define TL_FASTEST_SPEED 1e9 /* m/s; keeps squares and pressures within the range of floats */

enum {
    TL_MOST_COLUMNS = 64,
    TL_COLUMN_PADDING = 16 /* rows after the last, which a vector may read */
};

typedef struct tl_column {
    const char *name; /* in the state table; NULL for one that only lives within a step */
    const char *units;
    const char *description;
    tl_scalar_type type;
    void *pointer; /* the address of the owner's pointer to the values, which sorting changes */
    void *spare;
} tl_column;

typedef struct tl_particles {
    int dimensions;
    double spacing;  /* m */
    double tick;     /* m */
    tl_ranks *ranks; /* that share the set, of which these are one's; or NULL */
    size_t count;
    size_t capacity;
    uint64_t sorts; /* how often the rows were gathered anew */
    int64_t *id;
    uint8_t *fluid;
    const struct tl_fluid_def *filtered; /* the fluids, if some pass through others; or NULL */
    int64_t *position[3];                /* ticks; within a step, those that were last sorted by */
    float *velocity[3];                  /* m/s */
    tl_column columns[TL_MOST_COLUMNS];
    size_t column_count;
    bool staggered; /* see tl_particles_stagger */
} tl_particles;

void *tl_column_values(const tl_column *column);

/* The particles must not move in memory afterwards. */
void tl_particles_init(tl_particles *particles, int dimensions, double spacing, size_t capacity);
void tl_particles_free(tl_particles *particles);

/* While there are no particles. Large arrays all begin at one place in a page, and so a kernel that
 * reads more of them than the cache has ways loses each line before it has used it. This gives each
 * column a place of its own. Only these functions may then free one. */
void tl_particles_stagger(tl_particles *particles);

/* Makes room in every column. Arrays from tl_particles_scratch are then too short. */
void tl_particles_grow(tl_particles *particles, size_t capacity);

/* The same, with some to spare, if there is no room for so many. */
void tl_particles_reserve(tl_particles *particles, size_t count);

/* Allocates a zeroed column that is sorted and removed with the others. */
void tl_particles_add_column(tl_particles *particles, tl_column column);

/* Frees the columns after the first `kept`. */
void tl_particles_drop_columns(tl_particles *particles, size_t kept);

/* A zeroed array of 4-byte values, as long as a column, that the caller owns. */
void *tl_particles_scratch(const tl_particles *particles);

/* `position` is in metres from the origin, within TL_FURTHEST_SPACINGS. Other columns get 0. The
 * columns may grow. */
void tl_particles_append(tl_particles *particles, int64_t id, size_t fluid, tl_vec3 position,
                         tl_vec3 velocity);

/* The last row takes its place. */
void tl_particles_remove(tl_particles *particles, size_t row);

/* Copies rows order[first], order[first + 1]… into the spare columns, from row `first` on. */
void tl_particles_gather(tl_particles *particles, const uint32_t *order, size_t first,
                         size_t count);

/* Those rows of an array, whose values have 1, 4 or 8 bytes. */
void tl_copy_rows(void *to, const void *from, size_t size, const uint32_t *rows, size_t count);

/* Those rows of one column, in an array that the caller owns. */
void *tl_particles_copy_column(const tl_particles *particles, size_t column, const uint32_t *rows,
                               size_t count);

/* Makes the gathered rows the particles. */
void tl_particles_adopt(tl_particles *particles, size_t count);

/* Rises with the fluid, and then the id. */
static inline uint64_t tl_particle_key(const tl_particles *particles, size_t row)
{
    return (uint64_t)particles->fluid[row] << 56 | (uint64_t)particles->id[row];
}

/* Sorts a list of rows by that. */
void tl_particles_order_by_id(const tl_particles *particles, uint32_t *rows, size_t count);

/* So many rows from `first` on, in that order, in an array that the caller owns. */
uint32_t *tl_particles_rows_by_id(const tl_particles *particles, size_t first, size_t count);

void tl_particles_state(const tl_particles *particles, tl_state_table *table);

/* For what was loaded: whether the ids all differ and lie below `next_id`, which is collective, and
 * whether a position can be worked with. */
bool tl_particles_have_sound_ids(const tl_particles *particles, int64_t next_id);
bool tl_particle_is_in_range(const tl_particles *particles, size_t row);

static inline int64_t tl_particles_ticks(const tl_particles *particles, double metres)
{
    return (int64_t)floor(metres / particles->tick + 0.5);
}

/* Metres from the origin. */
static inline tl_vec3 tl_particle_position(const tl_particles *particles, size_t i)
{
    int64_t *const *position = particles->position;
    const double z = particles->dimensions == 3 ? (double)position[2][i] : 0;
    return tl_vec3_scale((tl_vec3){(double)position[0][i], (double)position[1][i], z},
                         particles->tick);
}

static inline tl_vec3 tl_particle_velocity(const tl_particles *particles, size_t i)
{
    float *const *velocity = particles->velocity;
    return (tl_vec3){velocity[0][i], velocity[1][i],
                     particles->dimensions == 3 ? velocity[2][i] : 0};
}

/* m³ that a particle stands for; a 2D world is one metre deep. */
static inline double tl_particle_volume(double spacing, int dimensions)
{
    return spacing * spacing * (dimensions == 3 ? spacing : 1);
}

#endif
