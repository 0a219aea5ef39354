#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "support/suite.h"

enum {
    MOST_OPEN_FOLDERS = 16
};

static tl_buffer folder;

void scratch_enter(void)
{
    const char *root = getenv("TMPDIR");
    tl_buffer_print(&folder, "%s/talus-test-XXXXXX", root != NULL ? root : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder.bytes));
    ck_assert_int_eq(chdir(folder.bytes), 0);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about;
    (void)kind;
    (void)where;
    return remove(path);
}

void scratch_leave(void)
{
    ck_assert_int_eq(chdir(".."), 0);
    const char *name = strrchr(folder.bytes, '/') + 1;
    ck_assert_int_eq(nftw(name, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
    tl_buffer_free(&folder);
}

void scratch_write(const char *path, const char *text)
{
    char *start = tl_copy_text(path);
    for (char *slash = strchr(start, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(start, 0777);
        *slash = '/';
    }
    free(start);
    tl_error error;
    ck_assert_int_eq(tl_file_save(path, true, text, strlen(text), &error), TL_OK);
}
