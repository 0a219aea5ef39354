/* Four floats that lie together in memory. Kernels fetch one for each lane. */
#ifndef TALUS_BASE_RECORD_H
#define TALUS_BASE_RECORD_H

typedef struct tl_record {
    float value[4];
} tl_record;

#endif
