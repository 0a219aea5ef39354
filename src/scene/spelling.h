/* Finds keys that are unknown, left empty, or not in this version, in disabled entries too. */
#ifndef TALUS_SCENE_SPELLING_H
#define TALUS_SCENE_SPELLING_H

#include "scene/loader.h"

void tl_spelling_check(tl_loader *loader);

#endif
