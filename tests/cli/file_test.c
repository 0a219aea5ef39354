/* The files that commands write: whole or absent, and never over another unasked. */
#include "base/file.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/scratch.h"
#include "support/suite.h"

static void check_only_contents(const char *path, const char *expected)
{
    tl_buffer text = {0};
    tl_error error;
    glob_t temporaries;
    ck_assert_int_eq(tl_file_read(path, 100, &text, &error), TL_OK);
    ck_assert_str_eq(tl_buffer_text(&text), expected);
    ck_assert_int_eq(glob(".talus*", 0, NULL, &temporaries), GLOB_NOMATCH);
    tl_buffer_free(&text);
}

TEST(an_earlier_file_stays_until_a_forced_one_is_whole)
{
    tl_output_file file;
    tl_error error;
    scratch_enter();
    scratch_write("out.svg", "old");
    ck_assert_int_eq(tl_file_create(&file, "out.svg", false, &error), TL_BAD_INPUT);
    ck_assert_int_eq(tl_file_create(&file, "out.svg", true, &error), TL_OK);
    fputs("half", file.stream);
    tl_file_discard(&file);
    check_only_contents("out.svg", "old");
    ck_assert_int_eq(tl_file_save("out.svg", true, "new", 3, &error), TL_OK);
    check_only_contents("out.svg", "new");
    scratch_leave();
}

TEST(a_file_that_appears_meanwhile_is_kept)
{
    tl_output_file file;
    tl_error error;
    scratch_enter();
    ck_assert_int_eq(tl_file_create(&file, "out.svg", false, &error), TL_OK);
    scratch_write("out.svg", "theirs");
    ck_assert_int_eq(tl_file_commit(&file, &error), TL_BAD_INPUT);
    check_only_contents("out.svg", "theirs");
    scratch_leave();
}

TEST(a_link_is_written_through_and_stays_a_link)
{
    tl_error error;
    struct stat about;
    scratch_enter();
    scratch_write("far/out.svg", "old");
    ck_assert_int_eq(symlink("far/out.svg", "near.svg"), 0);
    ck_assert_int_eq(tl_file_save("near.svg", true, "new", 3, &error), TL_OK);
    check_only_contents("far/out.svg", "new");
    ck_assert(lstat("near.svg", &about) == 0 && S_ISLNK(about.st_mode));
    scratch_leave();
}

TEST(reading_refuses_a_folder_and_a_file_past_its_limit)
{
    tl_buffer text = {0};
    tl_error error;
    scratch_enter();
    scratch_write("folder/five", "12345");
    ck_assert_int_eq(tl_file_read("folder", 100, &text, &error), TL_BAD_INPUT);
    ck_assert_int_eq(tl_file_read("folder/five", 4, &text, &error), TL_BAD_INPUT);
    ck_assert_int_eq(tl_file_read("folder/five", 5, &text, &error), TL_OK);
    tl_buffer_free(&text);
    scratch_leave();
}
