libcore_a_SOURCES += \
    src/granular/blocks.c src/granular/blocks.h \
    src/granular/halo.c src/granular/halo.h \
    src/granular/geostatic.c \
    src/granular/granular.c src/granular/granular.h \
    src/granular/material.c src/granular/material.h \
    src/granular/parting.c src/granular/parting.h src/granular/thin_walls.c \
    src/granular/packing_lanes.h \
    src/granular/passes.h \
    src/granular/power_lanes.h \
    src/granular/pulled.c src/granular/pulled.h \
    src/granular/reactions.c \
    src/granular/sheet_ties.c src/granular/sheet_touches.c src/granular/sheet_touches.h \
    src/granular/sort.c \
    src/granular/spread.c src/granular/spread.h \
    src/granular/state.c \
    src/granular/strain_lanes.h \
    src/granular/substep.c \
    src/granular/tile.h \
    src/granular/yield_lanes.h
KERNELS += src/granular/contact_kernel.c src/granular/gather_kernel.c src/granular/nodes_kernel.c
KERNELS += src/granular/parting_kernel.c
KERNELS += src/granular/scatter_kernel.c src/granular/snow_kernel.c
