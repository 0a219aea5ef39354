#include "base/state.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/ranks.h"
#include "base/strands.h"

enum {
    ROWS_AT_ONCE = 512,
    LONG_ARRAY = 1024 /* values, beyond which an array is hashed in strands */
};

size_t tl_scalar_size(tl_scalar_type type)
{
    return type == TL_UINT8 ? 1 : type == TL_FLOAT32 ? 4 : 8;
}

void tl_state_add(tl_state_table *table, tl_state_array array)
{
    table->arrays = tl_reserve(table->arrays, &table->capacity, table->count + 1, sizeof array);
    table->arrays[table->count++] = array;
}

void tl_state_free(tl_state_table *table)
{
    free(table->arrays);
    tl_arena_free(&table->arena);
    *table = (tl_state_table){0};
}

static uint64_t value_bits(const tl_state_array *array, size_t row)
{
    const unsigned char *bytes = array->values;
    if (array->type == TL_UINT8) {
        return bytes[row];
    }
    if (array->type == TL_FLOAT32) {
        uint32_t bits = 0;
        memcpy(&bits, bytes + row * sizeof bits, sizeof bits);
        return bits;
    }
    uint64_t bits = 0;
    memcpy(&bits, bytes + row * sizeof bits, sizeof bits);
    return bits;
}

/* The sum of the rows' hashes, which no order of the rows changes. */
static uint64_t hash_rows(const tl_state_array *columns, size_t column_count, size_t first,
                          size_t end)
{
    uint64_t sum = 0;
    for (; first < end; first += ROWS_AT_ONCE) {
        const size_t left = end - first;
        const size_t count = left < ROWS_AT_ONCE ? left : ROWS_AT_ONCE;
        uint64_t rows[ROWS_AT_ONCE] = {0};
        for (size_t column = 0; column < column_count; column++) {
            for (size_t row = 0; row < count; row++) {
                rows[row] = tl_mix_in(rows[row], value_bits(&columns[column], first + row));
            }
        }
        for (size_t row = 0; row < count; row++) {
            sum += rows[row];
        }
    }
    return sum;
}

static uint64_t hash_set(const tl_state_array *columns, size_t column_count, tl_state_memo *memo)
{
    if (memo == NULL || memo->column != columns->values) {
        return hash_rows(columns, column_count, 0, columns->count);
    }
    if (!memo->known) {
        memo->sum = hash_rows(columns, column_count, 0, memo->rows);
        memo->known = true;
    }
    return memo->sum + hash_rows(columns, column_count, memo->rows, columns->count);
}

static void make_strands(const tl_state_array *array, uint64_t made[TL_STRANDS])
{
    uint64_t strands[TL_STRANDS] = {0};
    const size_t size = array->count * tl_scalar_size(array->type);
    for (size_t at = 0; at + sizeof strands <= size; at += sizeof strands) {
        uint64_t words[TL_STRANDS];
        memcpy(words, (const char *)array->values + at, sizeof words);
        for (int i = 0; i < TL_STRANDS; i++) {
            strands[i] = tl_mix_in(strands[i], words[i]);
        }
    }
    memcpy(made, strands, sizeof strands);
}

/* A long array's words go to several hashes in turn, which do not wait for each other. */
static uint64_t hash_array(uint64_t hash, const tl_state_array *array, uint64_t strands[TL_STRANDS],
                           bool known)
{
    size_t row = 0;
    if (array->count > LONG_ARRAY) {
        if (!known) {
            make_strands(array, strands);
        }
        for (int i = 0; i < TL_STRANDS; i++) {
            hash = tl_mix_in(hash, strands[i]);
        }
        const size_t rows = TL_STRANDS * sizeof *strands / tl_scalar_size(array->type);
        row = array->count - array->count % rows;
    }
    for (; row < array->count; row++) {
        hash = tl_mix_in(hash, value_bits(array, row));
    }
    return hash;
}

uint64_t tl_state_hash(const tl_state_table *table)
{
    return tl_state_hash_keeping(table, NULL);
}

uint64_t tl_state_hash_keeping(const tl_state_table *table, tl_kept_strands *kept)
{
    size_t first_kept = 0;
    while (kept != NULL && first_kept < table->count &&
           table->arrays[first_kept].name != kept->first) {
        first_kept++;
    }
    uint64_t hash = 0;
    size_t set_start = 0;
    size_t set_rows = 0;
    for (size_t i = 0; i < table->count; i++) {
        const tl_state_array *array = &table->arrays[i];
        if (strncmp(array->name, TL_UNHASHED, strlen(TL_UNHASHED)) == 0) {
            set_start = i + 1;
            continue;
        }
        if (array->unordered && i == set_start) {
            set_rows = tl_ranks_total(table->ranks, array->count);
        }
        /* Those of all ranks, and any by which a column differs from the first of its set. */
        const size_t rows = array->unordered
                                ? set_rows + array->count - table->arrays[set_start].count
                                : array->count;
        hash = tl_mix_in(tl_mix_in_text(hash, array->name), rows);
        if (!array->unordered) {
            uint64_t strands[TL_STRANDS];
            hash = kept != NULL && i >= first_kept && i - first_kept < kept->count
                       ? hash_array(hash, array, kept->strands[i - first_kept], kept->known)
                       : hash_array(hash, array, strands, false);
            set_start = i + 1;
        } else if (i + 1 == table->count || !array[1].unordered) {
            int64_t sum =
                (int64_t)hash_set(&table->arrays[set_start], i + 1 - set_start, table->memo);
            tl_ranks_add(table->ranks, &sum, 1);
            hash = tl_mix_in(hash, (uint64_t)sum);
        }
    }
    if (kept != NULL) {
        kept->known = first_kept < table->count;
    }
    return hash;
}

const tl_state_array *tl_state_find(const tl_state_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->arrays[i].name, name) == 0) {
            return &table->arrays[i];
        }
    }
    return NULL;
}

bool tl_state_is_within(const tl_state_array *array, double most)
{
    bool within = true;
    for (size_t i = 0; array->type == TL_FLOAT32 && i < array->count; i++) {
        within &= fabs((double)((const float *)array->values)[i]) <= most;
    }
    for (size_t i = 0; array->type == TL_FLOAT64 && i < array->count; i++) {
        within &= fabs(((const double *)array->values)[i]) <= most;
    }
    return within;
}

tl_status tl_state_require(bool sound, const char *name, tl_error *error)
{
    if (!sound) {
        tl_fail(error, TL_BAD_INPUT, "the saved state's %s does not fit the scene", name);
        return TL_BAD_INPUT;
    }
    return TL_OK;
}

tl_status tl_state_get(const tl_state_table *saved, const char *name, tl_scalar_type type,
                       size_t count, const tl_state_array **array, tl_error *error)
{
    const tl_state_array *found = *array = tl_state_find(saved, name);
    if (found == NULL) {
        tl_fail(error, TL_BAD_INPUT, "the saved state has no %s", name);
        return TL_BAD_INPUT;
    }
    return tl_state_require(found->type == type &&
                                (count == TL_ANY_COUNT || found->count == count) &&
                                tl_state_is_within(found, HUGE_VAL),
                            name, error);
}

tl_status tl_state_load(const tl_state_table *own, const tl_state_table *saved, tl_error *error)
{
    for (size_t i = 0; i < own->count; i++) {
        const tl_state_array *to = &own->arrays[i];
        const tl_state_array *from = NULL;
        TL_TRY(tl_state_get(saved, to->name, to->type, to->count, &from, error));
        TL_TRY(tl_state_require(tl_state_is_within(from, DBL_MAX), to->name, error));
        if (to->count > 0) {
            memcpy(to->values, from->values, to->count * tl_scalar_size(to->type));
        }
    }
    return TL_OK;
}
