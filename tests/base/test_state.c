#include "base/dice.h"
#include "base/memory.h"
#include "base/state.h"
#include "support/suite.h"

enum {
    ROWS = 1100 /* more than the hash takes at once */
};

typedef struct sample_state {
    double clock[2];
    int64_t id[ROWS];
    uint8_t kind[ROWS];
    float speed[ROWS];
    uint64_t seed;
} sample_state;

/* Row i holds what belongs to the id order[i]. */
static tl_state_table declare(sample_state *state, const uint32_t *order)
{
    *state = (sample_state){.clock = {1, 2}, .seed = 3};
    for (size_t i = 0; i < ROWS; i++) {
        state->id[i] = order != NULL ? order[i] : (int64_t)i;
        state->kind[i] = (uint8_t)(state->id[i] % 3);
        state->speed[i] = (float)state->id[i] / 8;
    }
    const tl_state_array arrays[] = {
        {"clock", "s", "", TL_FLOAT64, 2, state->clock, false},
        {"id", "1", "", TL_INT64, ROWS, state->id, true},
        {"kind", "1", "", TL_UINT8, ROWS, state->kind, true},
        {"speed", "m/s", "", TL_FLOAT32, ROWS, state->speed, true},
        {"seed", "1", "", TL_UINT64, 1, &state->seed, false},
    };
    tl_state_table table = {0};
    for (size_t i = 0; i < TL_COUNT(arrays); i++) {
        tl_state_add(&table, arrays[i]);
    }
    return table;
}

TEST(the_order_of_a_sets_rows_does_not_change_the_hash)
{
    dice die = {1, 0};
    uint32_t order[ROWS];
    roll_order(&die, order, ROWS);
    sample_state states[2];
    tl_state_table plain = declare(&states[0], NULL);
    tl_state_table shuffled = declare(&states[1], order);
    ck_assert_uint_eq(tl_state_hash(&plain), tl_state_hash(&shuffled));
    tl_state_free(&plain);
    tl_state_free(&shuffled);
}

TEST(each_bit_name_and_length_of_each_array_changes_the_hash)
{
    sample_state state;
    tl_state_table table = declare(&state, NULL);
    const uint64_t hash = tl_state_hash(&table);
    for (tl_state_array *array = table.arrays; array < table.arrays + table.count; array++) {
        const size_t size = tl_scalar_size(array->type);
        for (size_t bit = 0; bit < 16 * size; bit++) {
            const size_t row = bit % 2 * (array->count - 1);
            unsigned char *byte = (unsigned char *)array->values + row * size + bit / 16;
            *byte ^= (unsigned char)(1U << bit / 2 % 8);
            ck_assert_msg(tl_state_hash(&table) != hash, "%s, bit %zu", array->name, bit);
            *byte ^= (unsigned char)(1U << bit / 2 % 8);
        }
        const tl_state_array before = *array;
        array->name = "other";
        ck_assert_uint_ne(tl_state_hash(&table), hash);
        *array = before;
        array->count--;
        ck_assert_uint_ne(tl_state_hash(&table), hash);
        *array = before;
    }
    ck_assert_uint_eq(tl_state_hash(&table), hash);
    tl_state_free(&table);
}

TEST(values_that_change_places_change_the_hash)
{
    sample_state state;
    tl_state_table table = declare(&state, NULL);
    const uint64_t hash = tl_state_hash(&table);
    state.id[0] = 1;
    state.id[1] = 0;
    const uint64_t swapped = tl_state_hash(&table);
    ck_assert_uint_ne(swapped, hash);
    state.clock[0] = 2;
    state.clock[1] = 1;
    ck_assert_uint_ne(tl_state_hash(&table), swapped);
    tl_state_free(&table);
}
