#include "cli/cgroup.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum {
    MOST_FILE_BYTES = 1 << 24
};

/* A line of mountinfo, as proc(5) lays it out. */
typedef struct mount {
    char root[1024]; /* the group that stands at the mount point */
    char point[1024];
    char type[16];
    char options[256];
} mount;

/* Empty if it cannot be read. */
static tl_buffer read_text(const char *folder, const char *name)
{
    tl_buffer path = {0};
    tl_buffer text = {0};
    tl_error ignored;
    tl_buffer_print(&path, "%s/%s", folder, name);
    if (tl_file_read(path.bytes, MOST_FILE_BYTES, &text, &ignored) != TL_OK) {
        tl_buffer_truncate(&text, 0);
    }
    tl_buffer_free(&path);
    return text;
}

/* The file's first or second number; INFINITY for "max", -1 or no file. */
static double read_number(const char *folder, const char *name, bool second)
{
    tl_buffer text = read_text(folder, name);
    const char *start = tl_buffer_text(&text);
    const double value = strtod(second ? start + strcspn(start, " ") : start, NULL);
    tl_buffer_free(&text);
    return value > 0 ? value : HUGE_VAL;
}

static void tighten_cpus(tl_cgroup_limits *limits, double quota, double period)
{
    if (isfinite(period)) {
        limits->cpus = fmin(limits->cpus, quota / period);
    }
}

static void tighten(tl_cgroup_limits *limits, const char *folder, bool unified)
{
    if (unified) {
        tighten_cpus(limits, read_number(folder, "cpu.max", false),
                     read_number(folder, "cpu.max", true));
    } else {
        tighten_cpus(limits, read_number(folder, "cpu.cfs_quota_us", false),
                     read_number(folder, "cpu.cfs_period_us", false));
    }
    const char *memory = unified ? "memory.max" : "memory.limit_in_bytes";
    limits->memory = fmin(limits->memory, read_number(folder, memory, false));
}

/* Whether `word` is in a list that commas part and a colon or the end of the text ends. */
static bool lists(const char *list, const char *word)
{
    for (;; list++) {
        const size_t length = strcspn(list, ",:\n");
        if (length == strlen(word) && strncmp(list, word, length) == 0) {
            return true;
        }
        list += length;
        if (*list != ',') {
            return false;
        }
    }
}

/* Walks from the process's group up to the mount point. The lines of `groups` are
 * "ID:CONTROLLERS:PATH", and version 2 has the empty controller. */
static void walk_up(const mount *at, const char *groups, const char *controller,
                    tl_cgroup_limits *limits)
{
    for (const char *line = groups; *line != '\0'; line = tl_text_next_line(line)) {
        const char *controllers = strchr(line, ':');
        const char *path = controllers != NULL ? strchr(controllers + 1, ':') : NULL;
        if (path == NULL || !lists(controllers + 1, controller)) {
            continue;
        }
        const size_t root = strcmp(at->root, "/") == 0 ? 0 : strlen(at->root);
        path = strncmp(path + 1, at->root, root) == 0 ? path + 1 + root : "";
        tl_buffer folder = {0};
        tl_buffer_print(&folder, "%s%.*s/", at->point, (int)strcspn(path, "\n"), path);
        for (size_t length = folder.length; length-- > strlen(at->point);) {
            if (folder.bytes[length] == '/') {
                tl_buffer_truncate(&folder, length);
                tighten(limits, folder.bytes, controller[0] == '\0');
            }
        }
        tl_buffer_free(&folder);
    }
}

static bool parse_mount(const char *line, mount *at)
{
    const char *rest = strstr(line, " - ");
    return rest != NULL && sscanf(line, "%*s %*s %*s %1023s %1023s", at->root, at->point) == 2 &&
           sscanf(rest, " - %15s %*s %255s", at->type, at->options) == 2;
}

tl_cgroup_limits tl_cgroup_read(const char *process)
{
    tl_cgroup_limits limits = {HUGE_VAL, HUGE_VAL};
    tl_buffer groups = read_text(process, "cgroup");
    tl_buffer mounts = read_text(process, "mountinfo");
    for (const char *line = tl_buffer_text(&mounts); *line != '\0';
         line = tl_text_next_line(line)) {
        mount at;
        if (!parse_mount(line, &at)) {
            continue;
        }
        if (strcmp(at.type, "cgroup2") == 0) {
            walk_up(&at, tl_buffer_text(&groups), "", &limits);
        }
        if (strcmp(at.type, "cgroup") == 0 && lists(at.options, "cpu")) {
            walk_up(&at, tl_buffer_text(&groups), "cpu", &limits);
        }
        if (strcmp(at.type, "cgroup") == 0 && lists(at.options, "memory")) {
            walk_up(&at, tl_buffer_text(&groups), "memory", &limits);
        }
    }
    tl_buffer_free(&groups);
    tl_buffer_free(&mounts);
    return limits;
}
