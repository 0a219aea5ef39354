/* The two functions by which HDF5 knows a shared library for a filter plugin. */
#include <H5PLextern.h>

#include "record/zstd_filter.h"

H5PL_type_t H5PLget_plugin_type(void)
{
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void)
{
    return &tl_zstd_filter;
}
