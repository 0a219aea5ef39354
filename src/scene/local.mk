libio_a_SOURCES += \
    src/scene/characters.c src/scene/characters.h \
    src/scene/appetite.c src/scene/appetite.h \
    src/scene/anatomy.c src/scene/anatomy.h \
    src/scene/build.h \
    src/scene/build_bodies.c \
    src/scene/build_body.c src/scene/build_body.h \
    src/scene/build_cache.c \
    src/scene/build_colliders.c \
    src/scene/build_cues.c \
    src/scene/build_deformables.c src/scene/build_deformable.h \
    src/scene/build_expects.c \
    src/scene/build_fields.c src/scene/build_fields.h src/scene/build_response.c \
    src/scene/build_texture.c \
    src/scene/build_fluids.c \
    src/scene/build_fracture.c src/scene/build_fracture.h \
    src/scene/build_freedoms.c \
    src/scene/build_goal.c \
    src/scene/build_granular.c src/scene/build_granular.h \
    src/scene/build_joints.c \
    src/scene/build_layer.c src/scene/build_layer.h \
    src/scene/build_mass.c \
    src/scene/build_net.c \
    src/scene/build_net_files.c \
    src/scene/build_net_shapes.c \
    src/scene/build_pins.c \
    src/scene/build_probes.c \
    src/scene/build_settings.c \
    src/scene/build_shallows.c src/scene/build_shallows.h \
    src/scene/tables_shallows.c src/scene/tables_shallows.h \
    src/scene/build_shape.c \
    src/scene/build_solid.c \
    src/scene/build_sources.c \
    src/scene/build_stuff.c \
    src/scene/build_timeline.c \
    src/scene/build_track.c \
    src/scene/build_triggers.c \
    src/scene/bundle.c src/scene/bundle.h \
    src/scene/canonical.c src/scene/canonical.h \
    src/scene/clearance.c src/scene/clearance.h \
    src/scene/cluster_baker.c src/scene/cluster_collect.c src/scene/cluster_scatter.c \
    src/scene/cluster_census.c src/scene/cluster_edit.c src/scene/cluster_edit.h \
    src/scene/cluster_gather.c src/scene/cluster_gather.h \
    src/scene/splice.c src/scene/splice.h \
    src/scene/cluster_ground.c src/scene/cluster_ground.h \
    src/scene/clusters.c src/scene/clusters.h \
    src/scene/instance_table.c src/scene/instance_table.h \
    src/scene/patterns.c src/scene/patterns.h \
    src/scene/tables_clusters.c src/scene/tables_clusters.h \
    src/scene/compose.c src/scene/compose.h \
    src/scene/copy_formulas.c src/scene/copy_formulas.h \
    src/scene/csv.c src/scene/csv.h \
    src/scene/csv_heading.c src/scene/csv_heading.h \
    src/scene/csv_layout.c src/scene/csv_layout.h src/scene/csv_matrix.c \
    src/scene/file_kind.c src/scene/file_kind.h \
    src/scene/csv_number.c src/scene/csv_number.h \
    src/scene/csv_split.c src/scene/csv_split.h \
    src/scene/cursor.c src/scene/cursor.h \
    src/scene/describe.h \
    src/scene/describe_manual.c \
    src/scene/describe_schema.c \
    src/scene/diagnostics.c src/scene/diagnostics.h \
    src/scene/encoding.c src/scene/encoding.h \
    src/scene/files.c src/scene/files.h \
    src/scene/follow.c src/scene/follow.h src/scene/follow_deformables.c \
    src/scene/follow_bodies.c src/scene/follow_parts.h src/scene/follow_timeline.c \
    src/scene/form.c src/scene/form.h \
    src/scene/form_files.c \
    src/scene/form_heights.c \
    src/scene/form_points.c \
    src/scene/height_file.c src/scene/height_file.h \
    src/scene/height_npy.c src/scene/height_pgm.c src/scene/height_png.c \
    src/scene/imports.c src/scene/imports.h \
    src/scene/imports_bodies.c \
    src/scene/imports_deformables.c \
    src/scene/imports_fluids.c \
    src/scene/imports_grains.c src/scene/imports_grains.h \
    src/scene/key.c src/scene/key.h \
    src/scene/loader.h \
    src/scene/memo.c src/scene/memo.h \
    src/scene/mesh_file.c src/scene/mesh_file.h \
    src/scene/mesh_obj.c \
    src/scene/mesh_ply.c \
    src/scene/mesh_reader.h \
    src/scene/mesh_stl.c \
    src/scene/names.c src/scene/names.h \
    src/scene/net.c src/scene/net.h \
    src/scene/net_polygons.c \
    src/scene/node.c src/scene/node.h \
    src/scene/observers.c src/scene/observers.h \
    src/scene/override.c \
    src/scene/parameters.c src/scene/parameters.h \
    src/scene/parse.c src/scene/parse.h \
    src/scene/polygons.c src/scene/polygons.h \
    src/scene/presets.c src/scene/presets.h \
    src/scene/print.c src/scene/print.h \
    src/scene/prototypes.c src/scene/prototypes.h \
    src/scene/ragdolls.c src/scene/ragdolls.h \
    src/scene/roster.c src/scene/roster.h \
    src/scene/scan.c src/scene/scan.h \
    src/scene/scene.c src/scene/scene.h \
    src/scene/section.c src/scene/section.h \
    src/scene/spelling.c src/scene/spelling.h \
    src/scene/syntax.c src/scene/syntax.h \
    src/scene/tables.c src/scene/tables.h \
    src/scene/tables_bodies.c src/scene/tables_bodies.h \
    src/scene/tables_deformables.c src/scene/tables_deformables.h \
    src/scene/tables_fields.c src/scene/tables_fields.h \
    src/scene/tables_vehicles.c src/scene/tables_vehicles.h \
    src/scene/tables_waters.c src/scene/tables_waters.h src/scene/build_waters.c \
    src/scene/tables_fracture.c src/scene/tables_fracture.h \
    src/scene/tables_joints.c src/scene/tables_joints.h \
    src/scene/tables_macros.h \
    src/scene/tables_ragdolls.c src/scene/tables_ragdolls.h \
    src/scene/tables_shapes.c src/scene/tables_shapes.h \
    src/scene/tables_sources.c src/scene/tables_sources.h \
    src/scene/tables_timeline.c src/scene/tables_timeline.h \
    src/scene/timeline.c src/scene/timeline.h \
    src/scene/values.c src/scene/values.h \
    src/scene/values_record.c \
    src/scene/values_text.c \
    src/scene/vehicles.c src/scene/vehicles.h \
    src/scene/variation.c src/scene/variation.h
