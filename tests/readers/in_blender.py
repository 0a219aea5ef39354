"""blender -b -P in_blender.py -- FILE REPORT.json: the meshes that show in Blender's frames 0 to 6,
at 20 frames a second."""

import json
import sys

import bmesh  # type: ignore
import bpy  # type: ignore
import numpy

setattr(numpy, "bool", bool)  # Blender 3.4 uses it, and NumPy 1.24 lacks it


def describe(thing):
    mesh = bmesh.new()
    mesh.from_object(thing, bpy.context.evaluated_depsgraph_get())
    mesh.transform(thing.matrix_world)
    return {
        "points": [list(vertex.co) for vertex in mesh.verts],
        "volume": mesh.calc_volume(signed=True),
        "closed": all(edge.is_contiguous for edge in mesh.edges),
        "materials": [slot.name for slot in thing.material_slots],
    }


path, report_path = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 20
if path.endswith(".glb"):
    bpy.ops.import_scene.gltf(filepath=path)
elif path.endswith(".obj"):
    bpy.ops.wm.obj_import(filepath=path, forward_axis="Y", up_axis="Z")
elif bpy.app.version < (4,):
    bpy.ops.import_mesh.ply(filepath=path)
else:
    bpy.ops.wm.ply_import(filepath=path)
frames = []
for frame in range(7):
    scene.frame_set(frame)
    shown = [thing for thing in scene.objects if thing.type == "MESH" and thing.scale.x > 0]
    frames.append({thing.name: describe(thing) for thing in shown})
with open(report_path, "w") as report:
    json.dump(frames, report)
