libio_a_SOURCES += \
    src/view/canvas/color.h \
    src/view/canvas/draw.h \
    src/view/canvas/font.h \
    src/view/canvas/image.h \
    src/view/canvas/png.h \
    src/view/canvas/ticks.h
