/* The solver's part of the state table. Its records are copied out, field by field, into columns.
 */
#include "rigid/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "rigid/parts.h"
#include "rigid/wheels.h"

/* How a field is kept in its record. */
typedef enum storage {
    BYTES,
    WORDS, /* 32 bits, which a column widens */
    LONGS,
    FLOATS,
    DOUBLES
} storage;

typedef struct field {
    const char *name, *units, *description;
    storage storage;
    size_t offset, count;
} field;

#define FIELD(record, member, storage, count) storage, offsetof(record, member), count

static const field body_fields[] = {
    {"bodies/id", "1", "Each body's place in the scene", FIELD(tl_body, id, LONGS, 1)},
    {"bodies/row", "1", "Its place in the order of birth", FIELD(tl_body, row, LONGS, 1)},
    {"bodies/born", "1", "Steps taken when it came", FIELD(tl_body, born, LONGS, 1)},
    {"bodies/type", "1", "0 static, 1 kinematic, 2 dynamic", FIELD(tl_body, type, WORDS, 1)},
    {"bodies/awake", "1", "Whether it is awake, or if kinematic moves",
     FIELD(tl_body, awake, BYTES, 1)},
    {"bodies/level", "1", "How often its substeps are doubled", FIELD(tl_body, level, BYTES, 1)},
    {"bodies/calm", "1", "Times that fewer would have done", FIELD(tl_body, calm, BYTES, 1)},
    {"bodies/still", "1", "Steps for which it has been slow", FIELD(tl_body, still, LONGS, 1)},
    {"bodies/island", "1", "The first row that last slept with it",
     FIELD(tl_body, island, LONGS, 1)},
    {"bodies/base", "1", "The position (m) and quaternion that its motion is added to",
     FIELD(tl_body, base, DOUBLES, 7)},
};

static const field mover_fields[] = {
    {"bodies/position", "m", "x, y, z of its centre of mass",
     FIELD(tl_mover, pose.position, DOUBLES, 3)},
    {"bodies/rotation", "1", "x, y, z, w", FIELD(tl_mover, pose.rotation, DOUBLES, 4)},
    {"bodies/velocity", "m/s", "x, y, z", FIELD(tl_mover, velocity, DOUBLES, 3)},
    {"bodies/angular_velocity", "rad/s", "x, y, z", FIELD(tl_mover, spin, DOUBLES, 3)},
};

static const field box_fields[] = {
    {"pieces/box", "m", "Two corners round each convex piece or mesh",
     FIELD(tl_box, min, FLOATS, 6)},
};

static const field pair_fields[] = {
    {"pairs/pieces", "1", "Two pieces whose boxes overlap", FIELD(tl_pair, pieces, WORDS, 2)},
    {"pairs/slack", "m", "How far they may move before their manifolds are renewed",
     FIELD(tl_pair, slack, FLOATS, 1)},
    {"pairs/bearing", "N", "The running mean of their normal force",
     FIELD(tl_pair, bearing, FLOATS, 1)},
    {"pairs/upright", "1", "The cosine of their normal with up",
     FIELD(tl_pair, upright, FLOATS, 1)},
    {"pairs/manifolds", "1", "How many manifolds they have", FIELD(tl_pair, count, BYTES, 1)},
    {"pairs/flags", "1", "1 one is not dynamic, 2 bouncy, 4 touching, 8 pressing, 64 shaken",
     FIELD(tl_pair, flags, BYTES, 1)},
};

static const field manifold_fields[] = {
    {"manifolds/normal", "1", "x, y, z, from the first piece to the second",
     FIELD(tl_manifold, normal, FLOATS, 3)},
    {"manifolds/tangent", "1", "x, y, z", FIELD(tl_manifold, tangent, FLOATS, 3)},
    {"manifolds/first_arm", "m", "From the first centre of mass to its origin",
     FIELD(tl_manifold, arm_a, FLOATS, 3)},
    {"manifolds/second_arm", "m", "From the second", FIELD(tl_manifold, arm_b, FLOATS, 3)},
    {"manifolds/friction", "1", "Its coefficient", FIELD(tl_manifold, friction, FLOATS, 1)},
    {"manifolds/rolling", "m", "Rolling torque for each newton",
     FIELD(tl_manifold, rolling, FLOATS, 1)},
    {"manifolds/restitution", "1", "Its coefficient", FIELD(tl_manifold, restitution, FLOATS, 1)},
    {"manifolds/deep", "m", "An overlap that counts as deep", FIELD(tl_manifold, deep, FLOATS, 1)},
    {"manifolds/gentle", "m/s", "The fastest that an overlap is pushed apart",
     FIELD(tl_manifold, gentle, FLOATS, 1)},
    {"manifolds/share", "1", "Its part of the stiffness of its pair",
     FIELD(tl_manifold, share, FLOATS, 1)},
    {"manifolds/along", "m", "Four points' places along the tangent",
     FIELD(tl_manifold, along, FLOATS, 4)},
    {"manifolds/across", "m", "And across it", FIELD(tl_manifold, across, FLOATS, 4)},
    {"manifolds/separation", "m", "Their gaps; 1e12 for one not in use",
     FIELD(tl_manifold, separation, FLOATS, 4)},
    {"manifolds/force", "N", "Their normal forces", FIELD(tl_manifold, force, FLOATS, 4)},
    {"manifolds/shear", "N", "Friction along and across", FIELD(tl_manifold, shear, FLOATS, 2)},
    {"manifolds/twist", "N m", "Friction about the normal", FIELD(tl_manifold, twist, FLOATS, 1)},
    {"manifolds/spread", "m", "The points' distance from the origin",
     FIELD(tl_manifold, spread, FLOATS, 1)},
    {"manifolds/roll", "N m", "Rolling friction along and across",
     FIELD(tl_manifold, roll, FLOATS, 2)},
};

enum {
    TILE = 64
};

/* The columns of one kind of record. */
typedef struct sheet {
    const field *fields;
    size_t field_count;
    char *columns[TL_COUNT(manifold_fields)];
    size_t rows;
    const char *waiting[TILE]; /* records that are not yet in the columns */
    size_t waiting_count;
} sheet;

typedef struct tl_packed_state {
    sheet sheets[TL_SHEETS];
    uint64_t edition; /* that they hold */
    tl_kept_strands strands;
    uint8_t *frozen; /* by body, as is the next */
    int64_t *lags;
    bool any_frozen, any_lag;
} tl_packed_state;

enum {
    FIELDS = TL_COUNT(body_fields) + TL_COUNT(mover_fields) + TL_COUNT(box_fields) +
             TL_COUNT(pair_fields) + TL_COUNT(manifold_fields)
};

_Static_assert((int)FIELDS <= (int)TL_MOST_KEPT_ARRAYS, "every column has room for its strands");

static tl_scalar_type type_of(const field *f)
{
    static const tl_scalar_type types[] = {TL_UINT8, TL_INT64, TL_INT64, TL_FLOAT32, TL_FLOAT64};
    return types[f->storage];
}

static void open_sheet(sheet *s, const field *fields, size_t field_count, size_t rows)
{
    s->fields = fields;
    s->field_count = field_count;
    s->rows = 0;
    for (size_t i = 0; i < field_count; i++) {
        s->columns[i] =
            tl_resize(s->columns[i], rows * fields[i].count, tl_scalar_size(type_of(&fields[i])));
    }
}

/* With a constant size, so that no copy is a call. */
static inline void copy_field(const sheet *s, const field *f, size_t size, char *to)
{
    const size_t offset = f->offset;
    const size_t count = f->count;
    for (size_t n = 0; n < count; n++) {
        for (size_t row = 0, rows = s->waiting_count; row < rows; row++) {
            memcpy(to + (row * count + n) * size, s->waiting[row] + offset + n * size, size);
        }
    }
}

static void flush(sheet *s)
{
    for (size_t i = 0; i < s->field_count; i++) {
        const field *f = &s->fields[i];
        char *to = s->columns[i] + s->rows * f->count * tl_scalar_size(type_of(f));
        if (f->storage == FLOATS) {
            copy_field(s, f, sizeof(float), to);
        } else if (f->storage == BYTES) {
            copy_field(s, f, 1, to);
        } else if (f->storage != WORDS) {
            copy_field(s, f, sizeof(double), to);
        }
        for (size_t row = 0; f->storage == WORDS && row < s->waiting_count; row++) {
            for (size_t n = 0; n < f->count; n++) {
                ((int64_t *)to)[row * f->count + n] =
                    ((const uint32_t *)(s->waiting[row] + f->offset))[n];
            }
        }
    }
    s->rows += s->waiting_count;
    s->waiting_count = 0;
}

static void pack(sheet *s, const void *record)
{
    __builtin_prefetch(record);
    s->waiting[s->waiting_count++] = record;
    if (s->waiting_count == TILE) {
        flush(s);
    }
}

static void pack_all(const tl_rigid *rigid, sheet sheets[TL_SHEETS])
{
    size_t manifolds = 0;
    for (tl_pair_walk walk = {0}; tl_pairs_next(rigid, &walk);) {
        manifolds += walk.pair->count;
    }
    open_sheet(&sheets[TL_SHEET_BODIES], body_fields, TL_COUNT(body_fields), rigid->count);
    open_sheet(&sheets[TL_SHEET_MOVERS], mover_fields, TL_COUNT(mover_fields), rigid->count);
    open_sheet(&sheets[TL_SHEET_BOXES], box_fields, TL_COUNT(box_fields), rigid->piece_count);
    open_sheet(&sheets[TL_SHEET_PAIRS], pair_fields, TL_COUNT(pair_fields),
               rigid->pairs.count + rigid->dormant.count);
    open_sheet(&sheets[TL_SHEET_MANIFOLDS], manifold_fields, TL_COUNT(manifold_fields), manifolds);
    for (size_t i = 0; i < rigid->count; i++) {
        pack(&sheets[TL_SHEET_BODIES], &rigid->bodies[i]);
        pack(&sheets[TL_SHEET_MOVERS], &rigid->movers[i]);
    }
    for (size_t i = 0; i < rigid->piece_count; i++) {
        pack(&sheets[TL_SHEET_BOXES], &rigid->boxes[i]);
    }
    for (tl_pair_walk walk = {0}; tl_pairs_next(rigid, &walk);) {
        pack(&sheets[TL_SHEET_PAIRS], walk.pair);
        for (int i = 0; i < walk.pair->count; i++) {
            pack(&sheets[TL_SHEET_MANIFOLDS], &walk.pair->manifolds[i]);
        }
    }
    for (int which = 0; which < TL_SHEETS; which++) {
        flush(&sheets[which]);
    }
}

static void *column_of(const sheet *s, size_t offset)
{
    size_t i = 0;
    while (s->fields[i].offset != offset) {
        i++;
    }
    return s->columns[i];
}

/* A frozen body is saved as it will be when it thaws, with a mark. */
static void pack_frost(const tl_rigid *rigid, tl_packed_state *packed)
{
    uint8_t *awake = column_of(&packed->sheets[TL_SHEET_BODIES], offsetof(tl_body, awake));
    tl_vec3 *velocities = column_of(&packed->sheets[TL_SHEET_MOVERS], offsetof(tl_mover, velocity));
    tl_vec3 *spins = column_of(&packed->sheets[TL_SHEET_MOVERS], offsetof(tl_mover, spin));
    packed->frozen = tl_resize(packed->frozen, rigid->count, sizeof *packed->frozen);
    packed->lags = tl_resize(packed->lags, rigid->count, sizeof *packed->lags);
    packed->any_frozen = packed->any_lag = false;
    for (size_t i = 0; i < rigid->count; i++) {
        const tl_body *body = &rigid->bodies[i];
        packed->frozen[i] = body->frozen;
        packed->lags[i] = body->def->motion != NULL ? body->lag : 0;
        packed->any_frozen |= body->frozen;
        packed->any_lag |= packed->lags[i] != 0;
        if (body->frozen) {
            awake[i] = body->resumes;
            velocities[i] = body->kept.linear;
            spins[i] = body->kept.angular;
        }
    }
}

static void add_frost(const tl_rigid *rigid, tl_state_table *table)
{
    const tl_packed_state *packed = rigid->packed;
    if (packed->any_frozen) {
        tl_state_add(table, (tl_state_array){TL_FROZEN, "1", "Whether it is frozen", TL_UINT8,
                                             rigid->count, packed->frozen, false});
    }
    if (packed->any_lag) {
        tl_state_add(table, (tl_state_array){TL_LAG, "1",
                                             "Steps that its motion is behind; while it is frozen, "
                                             "less those taken before",
                                             TL_INT64, rigid->count, packed->lags, false});
    }
}

void tl_rigid_counters(tl_rigid *rigid, tl_state_table *table)
{
    const tl_state_array counters[] = {
        {"bodies/next_row", "1", "Bodies born so far", TL_INT64, 1, &rigid->next_row, false},
        {"bodies/rounds", "1", "Rounds of finding contacts so far", TL_INT64, 1, &rigid->rounds,
         false},
        {"bodies/haste", "1/s", "The rounds a second that the contacts last asked for", TL_FLOAT64,
         1, &rigid->haste, false},
        {"bodies/gravity", "m/s^2", "In the last step", TL_FLOAT64, 3, &rigid->gravity, false},
    };
    for (size_t i = 0; i < TL_COUNT(counters); i++) {
        tl_state_add(table, counters[i]);
    }
}

void tl_rigid_state(tl_rigid *rigid, tl_state_table *table)
{
    if (rigid->packed == NULL) {
        rigid->packed = tl_allocate(1, sizeof *rigid->packed);
    }
    tl_rigid_counters(rigid, table);
    if (rigid->packed->edition != rigid->edition) {
        pack_all(rigid, rigid->packed->sheets);
        pack_frost(rigid, rigid->packed);
        rigid->packed->edition = rigid->edition;
        rigid->packed->strands = (tl_kept_strands){.first = body_fields->name, .count = FIELDS};
    }
    for (int which = 0; which < TL_SHEETS; which++) {
        const sheet *s = &rigid->packed->sheets[which];
        for (size_t i = 0; i < s->field_count; i++) {
            const field *f = &s->fields[i];
            tl_state_add(table, (tl_state_array){f->name, f->units, f->description, type_of(f),
                                                 s->rows * f->count, s->columns[i], false});
        }
    }
    add_frost(rigid, table);
    tl_joints_state(rigid->joints, table);
    tl_wheels_state(rigid, table);
    if ((rigid->wanted & TL_CONTACT_KINDS) != 0) {
        tl_state_add(table, (tl_state_array){
                                TL_TOUCHING, "1",
                                "Ids, 32 bits each, of two bodies whose contact has begun",
                                TL_UINT64, rigid->touching.count, rigid->touching.items, false});
    }
}

tl_kept_strands *tl_rigid_strands(tl_rigid *rigid)
{
    return rigid->packed != NULL ? &rigid->packed->strands : NULL;
}

/* A bool may only ever be given 0 or 1, and a word only 32 bits. A plane's box is infinite. */
static bool column_fits(const field *f, const tl_state_array *array)
{
    const bool flag = strcmp(f->name, "bodies/awake") == 0;
    bool fits = f == box_fields || tl_state_is_within(array, f->storage == FLOATS ? 1e38 : 1e30);
    for (size_t i = 0; i < array->count && (flag || f->storage == WORDS); i++) {
        fits &= flag ? ((const uint8_t *)array->values)[i] <= 1
                     : ((const uint64_t *)array->values)[i] <= INT32_MAX;
    }
    return fits;
}

tl_status tl_sheet_unpack(const tl_state_table *saved, tl_sheet_kind kind, size_t rows,
                          void *records, size_t record_size, tl_error *error)
{
    static const sheet kinds[TL_SHEETS] = {
        {.fields = body_fields, .field_count = TL_COUNT(body_fields)},
        {.fields = mover_fields, .field_count = TL_COUNT(mover_fields)},
        {.fields = box_fields, .field_count = TL_COUNT(box_fields)},
        {.fields = pair_fields, .field_count = TL_COUNT(pair_fields)},
        {.fields = manifold_fields, .field_count = TL_COUNT(manifold_fields)},
    };
    for (size_t i = 0; i < kinds[kind].field_count; i++) {
        const field *f = &kinds[kind].fields[i];
        const size_t size = f->count * tl_scalar_size(type_of(f));
        const tl_state_array *array = NULL;
        TL_TRY(tl_state_get(saved, f->name, type_of(f), rows * f->count, &array, error));
        TL_TRY(tl_state_require(column_fits(f, array), f->name, error));
        for (size_t row = 0; row < rows; row++) {
            char *to = (char *)records + row * record_size + f->offset;
            const char *from = (const char *)array->values + row * size;
            for (size_t n = 0; n < f->count && f->storage == WORDS; n++) {
                ((uint32_t *)to)[n] = (uint32_t)((const int64_t *)from)[n];
            }
            if (f->storage != WORDS) {
                memcpy(to, from, size);
            }
        }
    }
    return TL_OK;
}

void tl_packed_state_free(tl_packed_state *packed)
{
    for (int which = 0; packed != NULL && which < TL_SHEETS; which++) {
        for (size_t i = 0; i < packed->sheets[which].field_count; i++) {
            free(packed->sheets[which].columns[i]);
        }
    }
    if (packed != NULL) {
        free(packed->frozen);
        free(packed->lags);
    }
    free(packed);
}
