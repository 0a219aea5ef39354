#include "record/dataset.h"

double tl_scalar_value(tl_scalar_type type, const void *values, size_t index)
{
    switch (type) {
    case TL_UINT8:
        return ((const uint8_t *)values)[index];
    case TL_INT64:
        return (double)((const int64_t *)values)[index];
    case TL_UINT64:
        return (double)((const uint64_t *)values)[index];
    case TL_FLOAT32:
        return ((const float *)values)[index];
    default:
        return ((const double *)values)[index];
    }
}
