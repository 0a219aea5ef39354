/* Calls every reader of a recording, and checks what they promise. */
#ifndef TALUS_TESTS_FUZZ_READ_ALL_H
#define TALUS_TESTS_FUZZ_READ_ALL_H

#include "record/recording.h"

/* Returns whether none of them refused it. */
bool fuzz_read_all(tl_recording *recording);

#endif
