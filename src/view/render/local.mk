libio_a_SOURCES += \
    src/view/render/camera.c src/view/render/camera.h \
    src/view/render/enclosure.c src/view/render/enclosure.h \
    src/view/render/flat.c \
    src/view/render/flat_drapes.c \
    src/view/render/flat_liquid.c \
    src/view/render/footage.c src/view/render/footage.h \
    src/view/render/gif.c \
    src/view/render/legend.c src/view/render/legend.h \
    src/view/render/lighting.c src/view/render/lighting.h \
    src/view/render/liquid.c src/view/render/liquid.h \
    src/view/render/mould.c src/view/render/mould.h \
    src/view/render/movie.h \
    src/view/render/mp4.c \
    src/view/render/page.c src/view/render/page.h \
    src/view/render/palette.c src/view/render/palette.h \
    src/view/render/picture.h \
    src/view/render/quad.h \
    src/view/render/raster.c src/view/render/raster.h \
    src/view/render/render.c src/view/render/render.h \
    src/view/render/scenery.c src/view/render/scenery.h \
    src/view/render/shade.c \
    src/view/render/garment.c src/view/render/garment.h \
    src/view/render/staging.c src/view/render/staging.h \
    src/view/render/staging_parts.h src/view/render/staging_survey.c

# What the README opens with.
EXTRA_DIST += scenes/examples/picture.png
libio_a_SOURCES += src/view/render/tint.c src/view/render/tint.h
