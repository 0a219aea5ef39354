/* zstd as the HDF5 filter 32015: a chunk is one zstd frame that states its size, and the one
 * parameter is the level. It calls nothing in HDF5, so as a plugin it suits any build of it. */
#ifndef TALUS_RECORD_ZSTD_FILTER_H
#define TALUS_RECORD_ZSTD_FILTER_H

#include <hdf5.h>

extern const H5Z_class2_t tl_zstd_filter;

#endif
