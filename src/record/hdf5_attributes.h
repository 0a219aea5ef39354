/* Attributes to and from HDF5 objects. */
#ifndef TALUS_RECORD_HDF5_ATTRIBUTES_H
#define TALUS_RECORD_HDF5_ATTRIBUTES_H

#include <hdf5.h>
#include <stdbool.h>

#include "record/dataset.h"
#include "record/store.h"

/* Gives the node the object's texts, numbers and lists of numbers, in whatever types a script has
 * left them. Other attributes are passed over. False if the file is damaged. */
bool tl_hdf5_read_attributes(tl_store *store, hid_t object, tl_node *node);

bool tl_hdf5_write_attribute(hid_t object, const tl_attribute *attribute);

/* UTF-8 of a fixed size. It is good until the next call, and is not to be closed. */
hid_t tl_hdf5_text_type(size_t size);

#endif
