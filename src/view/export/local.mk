libio_a_SOURCES += \
    src/view/export/export.c src/view/export/export.h \
    src/view/export/frame_range.c src/view/export/frame_range.h \
    src/view/export/glb.c \
    src/view/export/glb_file.c src/view/export/glb_file.h \
    src/view/export/glb_keys.c src/view/export/glb_keys.h \
    src/view/export/glb_morph.c src/view/export/glb_morph.h \
    src/view/export/hdf_table.c src/view/export/hdf_table.h \
    src/view/export/obj.c \
    src/view/export/outputs.c src/view/export/outputs.h \
    src/view/export/ply.c \
    src/view/export/polydata.c src/view/export/polydata.h \
    src/view/export/print.c src/view/export/print.h \
    src/view/export/pvd.c \
    src/view/export/stage.c src/view/export/stage.h \
    src/view/export/stage_bodies.c \
    src/view/export/stage_cast.c src/view/export/stage_deformables.c \
    src/view/export/tessellate.c src/view/export/tessellate.h \
    src/view/export/usda.c \
    src/view/export/usda_parts.h src/view/export/usda_samples.c \
    src/view/export/vtkhdf.c \
    src/view/export/writers.h
