#include "record/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "record/layout.h"
#include "record/leader.h"
#include "record/read_state.h"
#include "record/write_state.h"

#define GROUP "checkpoint"
#define SEAL "journal/seal"
#define REST "journal/rest"

enum {
    SEAL_WORDS = 5
};

static int write_arrays(int file, const tl_seal *seal, tl_world *world, tl_pool *pool)
{
    uint64_t words[SEAL_WORDS] = {seal->size, seal->digest, seal->index, seal->dataset_count,
                                  tl_leader_hash(world)};
    tl_journal *journal = tl_journal_create(file, (tl_codec){TL_COMPRESSION_NONE, 0}, pool);
    tl_write_state(journal, GROUP, world, true);
    tl_write_array(journal, GROUP,
                   (tl_state_array){SEAL, "1", "Size, digest, index, datasets; world hash",
                                    TL_UINT64, SEAL_WORDS, words, false});
    tl_write_array(journal, GROUP,
                   (tl_state_array){REST, "1", "What the journal had no room for", TL_UINT8,
                                    seal->rest_size, (void *)seal->rest, false});
    tl_journal_commit(journal);
    const int cause = tl_journal_failure(journal);
    tl_journal_destroy(journal);
    return cause;
}

tl_status tl_checkpoint_write(const char *path, const tl_seal *seal, tl_world *world, tl_pool *pool,
                              tl_error *error)
{
    unlink(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        return tl_file_fail_to_write(path, errno, TL_SYSTEM, error);
    }
    int cause = write_arrays(file, seal, world, pool);
    if (cause == 0 && fsync(file) != 0 && errno != EINVAL) {
        cause = errno;
    }
    if (close(file) != 0 && cause == 0) {
        cause = errno;
    }
    if (cause != 0) {
        unlink(path);
        return tl_file_fail_to_write(path, cause, TL_SYSTEM, error);
    }
    return TL_OK;
}

static tl_status read_arrays(tl_store *store, tl_ranks *ranks, tl_checkpoint *checkpoint,
                             tl_error *error)
{
    const tl_state_array *seal = NULL;
    const tl_state_array *rest = NULL;
    TL_TRY(tl_read_state(store, GROUP, ranks, &checkpoint->state, error));
    TL_TRY(tl_state_get(&checkpoint->state, SEAL, TL_UINT64, SEAL_WORDS, &seal, error));
    TL_TRY(tl_state_get(&checkpoint->state, REST, TL_UINT8, TL_ANY_COUNT, &rest, error));
    const uint64_t *words = seal->values;
    checkpoint->seal = (tl_seal){words[0], words[1], words[2], words[3], rest->values, rest->count};
    checkpoint->hash = words[4];
    return TL_OK;
}

tl_status tl_checkpoint_read(const char *path, tl_ranks *ranks, tl_checkpoint *checkpoint,
                             tl_error *error)
{
    const tl_place place = {.file = path};
    *checkpoint = (tl_checkpoint){0};
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0) {
        return tl_fail_at(error, TL_SYSTEM, place, "cannot read: %s", strerror(errno));
    }
    tl_store *store = NULL;
    tl_status status = tl_store_open(file, path, &store, error);
    if (status == TL_OK) {
        status = read_arrays(store, ranks, checkpoint, error);
    }
    tl_store_close(store);
    return status == TL_BAD_INPUT
               ? tl_fail_at(error, status, place, "the checkpoint is damaged or cut short")
               : status;
}
