/* The key tables, written out for programs and for people. */
#ifndef TALUS_SCENE_DESCRIBE_H
#define TALUS_SCENE_DESCRIBE_H

#include "base/buffer.h"

/* A JSON Schema (draft 7). It requires no key, since a file may be only part of a scene. */
void tl_describe_schema(tl_buffer *out);

/* The body of the KEYS section of talus-scene(5), in man(7) macros. */
void tl_describe_manual(tl_buffer *out);

#endif
