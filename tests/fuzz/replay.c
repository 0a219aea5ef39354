/* Stands in for libFuzzer with any compiler: runs a harness once on each file that is named, and
 * prints whether its reader accepted it. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t most)
{
    (void)bytes;
    return length < most ? length : most;
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        tl_buffer bytes = {0};
        tl_error error;
        FUZZ_REQUIRE(tl_file_read(arguments[i], UINT32_MAX, &bytes, &error) == TL_OK);
        const bool accepted = fuzz_accepts(tl_buffer_text(&bytes), bytes.length);
        printf("%s %s\n", accepted ? "accepted" : "refused", arguments[i]);
        tl_buffer_free(&bytes);
    }
    return EXIT_SUCCESS;
}
