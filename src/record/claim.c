#include "record/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "record/disk.h"
#include "record/recording.h"

#define REPLACEMENT_SUFFIX                                                                         \
    ".partnew" /* no longer than the journal's, so it fits where that does                         \
                */

enum {
    MOST_TRIES = 100
};

static char *with_suffix(const char *path, const char *suffix)
{
    tl_buffer name = {0};
    tl_buffer_print(&name, "%s%s", path, suffix);
    return name.bytes;
}

static tl_status refuse(const char *path, const char *cause, tl_error *error)
{
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path}, "%s", cause);
}

static tl_status in_use(const char *path, tl_error *error)
{
    return refuse(path, "another process is writing it", error);
}

static tl_status cannot_write(const char *path, int cause, tl_error *error)
{
    return tl_file_fail_to_write(path, cause, tl_file_status(cause), error);
}

static tl_status check_output(const char *path, bool force, tl_error *error)
{
    struct stat facts;
    const bool exists = stat(path, &facts) == 0;
    /* The shell's /dev/stdout may lead to a regular file, but one that we cannot rename. */
    if (exists && !S_ISDIR(facts.st_mode) &&
        (!S_ISREG(facts.st_mode) || strcmp(path, "/dev/stdout") == 0)) {
        return refuse(path, "a recording must be a regular file, not a device or a pipe", error);
    }
    TL_TRY(tl_file_check(path, force, error));
    return exists && access(path, W_OK) != 0 ? cannot_write(path, errno, error) : TL_OK;
}

tl_status tl_claim_check(const char *path, bool force, tl_error *error)
{
    char *name = with_suffix(path, TL_JOURNAL_SUFFIX);
    struct stat facts;
    const bool regular = lstat(name, &facts) == 0 && S_ISREG(facts.st_mode);
    const int journal = regular ? open(name, O_RDONLY | O_CLOEXEC) : -1;
    free(name);
    if (journal >= 0) {
        const bool locked = tl_disk_is_locked(journal);
        close(journal);
        if (locked) {
            return in_use(path, error);
        }
    }
    return check_output(path, force, error);
}

static int create_new(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool still_has_name(int file, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(file, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* Opens an earlier journal; -1 without failure if it has just gone. */
static tl_status open_earlier(const char *name, bool force, int *file, tl_error *error)
{
    struct stat facts;
    if (lstat(name, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return refuse(name, "is in the journal's way, and is no regular file", error);
    }
    if (!force) {
        return refuse(name, "an unfinished run left this journal; use --force to replace it",
                      error);
    }
    *file = open(name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return *file >= 0 || errno == ENOENT ? TL_OK : cannot_write(name, errno, error);
}

/* Locks whatever has the journal's name, made anew if nothing has. Its last holder may remove or
 * replace it between our opening and locking, and then we start again. */
static tl_status lock_name(tl_claim *claim, const char *path, bool force, tl_error *error)
{
    const char *name = claim->journal_path;
    for (int i = 0; i < MOST_TRIES; i++) {
        int file = create_new(name);
        const bool is_new = file >= 0;
        if (!is_new) {
            TL_TRY(errno == EEXIST ? open_earlier(name, force, &file, error)
                                   : cannot_write(path, errno, error));
        }
        if (file < 0) {
            continue;
        }
        const bool locked = tl_disk_lock(file);
        if (locked && still_has_name(file, name)) {
            *(is_new ? &claim->journal : &claim->earlier) = file;
            return TL_OK;
        }
        close(file);
        if (!locked) {
            break;
        }
    }
    return in_use(path, error);
}

static tl_status take(tl_claim *claim, const char *path, bool force, tl_error *error)
{
    TL_TRY(tl_claim_check(path, force, error));
    TL_TRY(lock_name(claim, path, force, error));
    TL_TRY(check_output(path, force, error)); /* a run may have ended just before the lock */
    if (claim->earlier >= 0) {
        claim->replacement = with_suffix(path, REPLACEMENT_SUFFIX);
        unlink(claim->replacement); /* a run was killed before its first frame */
        claim->journal = create_new(claim->replacement);
        if (claim->journal < 0) {
            return cannot_write(path, errno, error);
        }
        tl_disk_lock(claim->journal);
    }
    return TL_OK;
}

tl_status tl_claim_take(tl_claim *claim, const char *path, bool force, tl_error *error)
{
    *claim = (tl_claim){with_suffix(path, TL_JOURNAL_SUFFIX), -1, NULL, -1};
    const tl_status status = take(claim, path, force, error);
    if (status != TL_OK) {
        tl_claim_release(claim, false);
    }
    return status;
}

tl_status tl_claim_settle(tl_claim *claim, tl_error *error)
{
    if (claim->replacement == NULL) {
        return TL_OK;
    }
    if (rename(claim->replacement, claim->journal_path) != 0) {
        return cannot_write(claim->journal_path, errno, error);
    }
    free(claim->replacement);
    claim->replacement = NULL;
    close(claim->earlier);
    claim->earlier = -1;
    return TL_OK;
}

tl_status tl_claim_sync_folder(const tl_claim *claim, tl_error *error)
{
    char *name = tl_copy_text(claim->journal_path);
    char *slash = strrchr(name, '/');
    if (slash != NULL) {
        slash[1] = '\0';
    }
    const int folder = open(slash != NULL ? name : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(name);
    if (folder < 0) {
        return TL_OK; /* one that may be written but not read */
    }
    const int cause = fsync(folder) == 0 ? 0 : errno;
    close(folder);
    /* Some file systems cannot sync a folder at all. */
    return tl_file_status(cause) == TL_SYSTEM ? cannot_write(claim->journal_path, cause, error)
                                              : TL_OK;
}

void tl_claim_release(tl_claim *claim, bool keep_journal)
{
    if (claim->journal >= 0) {
        if (claim->replacement != NULL) {
            unlink(claim->replacement);
        } else if (!keep_journal && claim->journal_path != NULL) {
            unlink(claim->journal_path);
        }
        close(claim->journal);
    }
    if (claim->earlier >= 0) {
        close(claim->earlier);
    }
    free(claim->replacement);
    free(claim->journal_path);
    *claim = (tl_claim){.journal = -1, .earlier = -1};
}
