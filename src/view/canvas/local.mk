libio_a_SOURCES += \
    src/view/canvas/color.c src/view/canvas/color.h \
    src/view/canvas/draw.c src/view/canvas/draw.h \
    src/view/canvas/font.c src/view/canvas/font.h \
    src/view/canvas/image.c src/view/canvas/image.h \
    src/view/canvas/png.c src/view/canvas/png.h \
    src/view/canvas/stroke_font.c src/view/canvas/stroke_font.h \
    src/view/canvas/system_font.c src/view/canvas/system_font.h \
    src/view/canvas/ticks.c src/view/canvas/ticks.h
