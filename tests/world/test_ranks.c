/* All that ranks read and save of a world is what one process does, though they restore it as they
 * go. tests/cli/test_ranks.py does the same through MPI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/scene.h"
#include "support/suite.h"
#include "world/diary.h"

static void load(const char *name, tl_scene *scene)
{
    const char *folder = getenv("srcdir");
    char path[4096];
    char text[4096];
    snprintf(path, sizeof path, "%s/tests/world/ranks/%s.yaml", folder != NULL ? folder : ".",
             name);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file != NULL, "cannot read %s", path);
    const size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    ck_assert_int_eq(tl_scene_load(&(tl_scene_source){path, text, .length = length}, scene), TL_OK);
}

/* Returns the leader's traffic. */
static tl_traffic assert_agrees(const diary *alone, int ranks)
{
    diary shared = {alone->model, alone->steps, alone->frame_every, .renew_every = 7};
    diary_keep(&shared, ranks);
    const char *line = diary_difference(alone, &shared);
    ck_assert_msg(line == NULL, "%d ranks differ from this reading on: %.60s", ranks, line);
    tl_buffer_free(&shared.text);
    return shared.traffic;
}

static void assert_ranks_agree(const char *name, int ranks)
{
    tl_scene scene;
    load(name, &scene);
    diary alone = {&scene.model, scene.model.step_count, .frame_every = 5};
    diary_keep(&alone, 1);
    ck_assert_ptr_nonnull(strstr(alone.text.bytes, "end complete"));
    const tl_traffic halves = assert_agrees(&alone, 2);
    ck_assert(halves.migrants > 0 && halves.most_ghosts > 0 && halves.rebalances > 0);
    assert_agrees(&alone, ranks);
    tl_buffer_free(&alone.text);
    tl_scene_free(&scene);
}

TEST(every_trait_of_a_liquid_is_the_same_on_ranks)
{
    assert_ranks_agree("traits", 3);
}

TEST(grains_among_liquid_sheets_and_wind_are_the_same_on_ranks)
{
    assert_ranks_agree("slurry", 4);
}

TEST(sleep_and_frost_are_the_same_on_ranks_of_which_some_have_nothing)
{
    assert_ranks_agree("sleep", 7);
}

TEST(cuts_along_every_axis_change_nothing)
{
    assert_ranks_agree("space", 5);
}
