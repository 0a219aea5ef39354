libio_a_SOURCES += \
    src/view/plot/cells.c src/view/plot/cells.h \
    src/view/plot/chart.c src/view/plot/chart.h \
    src/view/plot/figure.c src/view/plot/figure.h \
    src/view/plot/gather.c src/view/plot/gather.h \
    src/view/plot/layout.c \
    src/view/plot/legend.c src/view/plot/legend.h \
    src/view/plot/look.c src/view/plot/look.h \
    src/view/plot/measured.c src/view/plot/measured.h \
    src/view/plot/svg.c \
    src/view/plot/terminal.c src/view/plot/terminal.h \
    src/view/plot/thin.c src/view/plot/thin.h
