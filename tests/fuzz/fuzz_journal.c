/* Journals and checkpoints, with their checksums made right first. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness.h"
#include "fuzz/read_all.h"
#include "record/checkpoint.h"
#include "record/journal_format.h"

/* Whether a whole entry starts at `offset`. */
static bool find_entry(const char *bytes, size_t length, uint64_t offset, tl_listed_entry *listed)
{
    if (offset > length || length - offset < sizeof(tl_entry)) {
        return false;
    }
    listed->offset = offset;
    memcpy(&listed->entry, bytes + offset, sizeof(tl_entry));
    return listed->entry.length <= length - offset - sizeof(tl_entry);
}

static uint64_t end_of(const tl_listed_entry *listed)
{
    return listed->offset + sizeof(tl_entry) + listed->entry.length;
}

/* An encoded piece ends in Fletcher's checksum, as formats/output.md gives it. */
static void mend_piece(unsigned char *bytes, size_t length)
{
    uint64_t sums[2] = {0, 0};
    for (size_t i = 0; i + 4 < length; i += 2) {
        sums[0] += (uint64_t)bytes[i] << 8 | (i + 5 < length ? bytes[i + 1] : 0U);
        sums[1] += sums[0];
    }
    for (size_t i = 0; i < 2 && length >= 4; i++) {
        const uint16_t folded = sums[i] == 0 ? 0 : (uint16_t)((sums[i] - 1) % 65535 + 1);
        memcpy(bytes + length - 4 + 2 * i, &folded, sizeof folded);
    }
}

/* Each copy of a header is taken anew from where it says that the entry is. */
static void mend_index(char *bytes, size_t length, const tl_listed_entry *index)
{
    tl_listed_entry listed;
    for (size_t at = index->offset + sizeof(tl_entry) + sizeof(uint64_t);
         at + sizeof listed <= end_of(index); at += sizeof listed) {
        memcpy(&listed, bytes + at, sizeof listed);
        find_entry(bytes, length, listed.offset, &listed);
        listed.entry.header_crc = tl_entry_crc(&listed);
        memcpy(bytes + at, &listed, sizeof listed);
    }
}

static void mend(char *bytes, size_t length)
{
    tl_listed_entry listed;
    const uint32_t crc = tl_journal_crc(bytes, offsetof(tl_journal_start, crc));
    memcpy(bytes + offsetof(tl_journal_start, crc), &crc, sizeof crc);
    for (uint64_t at = sizeof(tl_journal_start); find_entry(bytes, length, at, &listed);
         at = end_of(&listed)) {
        char *payload = bytes + at + sizeof(tl_entry);
        if (listed.entry.kind == TL_ENTRY_PIECE && listed.entry.encoded != TL_PLAIN) {
            mend_piece((unsigned char *)payload, listed.entry.length);
        } else if (listed.entry.kind == TL_ENTRY_INDEX) {
            mend_index(bytes, length, &listed);
        }
        listed.entry.crc = tl_journal_crc(payload, listed.entry.length);
        listed.entry.header_crc = tl_entry_crc(&listed);
        memcpy(bytes + at, &listed.entry, sizeof(tl_entry));
    }
}

bool fuzz_journal(const char *bytes, size_t length)
{
    if (length < sizeof(tl_journal_start) || memcmp(bytes, TL_JOURNAL_MAGIC, TL_MAGIC_SIZE) != 0) {
        return false;
    }
    char *mended = memcpy(tl_allocate(length, 1), bytes, length);
    mend(mended, length);
    const char *path = fuzz_file(mended, length);
    free(mended);
    tl_recording *recording = NULL;
    tl_error error;
    if (tl_recording_open(path, &recording, &error) == TL_OK) {
        const bool read = fuzz_read_all(recording);
        tl_recording_close(recording);
        return read;
    }
    tl_checkpoint checkpoint;
    const bool read = tl_checkpoint_read(path, NULL, &checkpoint, &error) == TL_OK;
    tl_state_free(&checkpoint.state);
    return read;
}

/* Distorts one item of `size` bytes, of a type that is guessed. */
static void distort_within(char *bytes, size_t size, bool whole, uint64_t *dice)
{
    const tl_scalar_type type =
        (tl_scalar_type)fuzz_roll(dice, whole ? TL_FLOAT32 : TL_FLOAT64 + 1);
    const size_t item_size = tl_scalar_size(type);
    if (size >= item_size) {
        fuzz_distort(bytes + item_size * fuzz_roll(dice, size / item_size), type, dice);
    }
}

/* Changes one entry, and leaves all where they are. */
size_t fuzz_mutate_journal(char *bytes, size_t length, size_t most, uint64_t *dice)
{
    tl_listed_entry listed;
    tl_listed_entry chosen = {0};
    size_t weights = 0;
    for (uint64_t at = sizeof(tl_journal_start); find_entry(bytes, length, at, &listed);
         at = end_of(&listed)) {
        const uint16_t kind = listed.entry.kind;
        const size_t weight = kind == TL_ENTRY_COMMIT ? 32 : kind == TL_ENTRY_PIECE ? 4 : 1;
        weights += weight;
        chosen = fuzz_roll(dice, weights) < weight ? listed : chosen;
    }
    if (weights == 0) {
        return LLVMFuzzerMutate((uint8_t *)bytes, length, most);
    }
    char *payload = bytes + chosen.offset + sizeof(tl_entry);
    const size_t size = chosen.entry.length;
    const size_t way = fuzz_roll(dice, 8);
    if (way == 0 || size == 0) {
        distort_within(bytes + chosen.offset, offsetof(tl_entry, length), true, dice);
    } else if (way == 1) {
        LLVMFuzzerMutate((uint8_t *)payload, size, size);
    } else if (chosen.entry.kind == TL_ENTRY_ATTRIBUTE && size >= sizeof(double)) {
        distort_within(payload + size - sizeof(double), sizeof(double), false, dice);
    } else if (chosen.entry.kind == TL_ENTRY_DATASET) {
        distort_within(payload, tl_least(size, sizeof(tl_declaration)), true, dice);
    } else {
        distort_within(payload, size, chosen.entry.kind != TL_ENTRY_PIECE, dice);
    }
    return length;
}
