/* A folder for a test to work in. */
#ifndef TALUS_TESTS_SUPPORT_SCRATCH_H
#define TALUS_TESTS_SUPPORT_SCRATCH_H

/* Makes a new, empty folder the current one; and removes it with all that it holds. */
void scratch_enter(void);
void scratch_leave(void);

/* Writes a file, and makes the folders on its path. */
void scratch_write(const char *path, const char *text);

#endif
