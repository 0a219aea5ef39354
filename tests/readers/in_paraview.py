"""pvpython in_paraview.py FILE REPORT.json: each frame's blocks, as ParaView reads them."""

import json
import sys

from paraview import servermanager, simple  # type: ignore
from vtkmodules.util.numpy_support import vtk_to_numpy  # type: ignore
from vtkmodules.vtkFiltersCore import vtkFeatureEdges, vtkMassProperties  # type: ignore


def describe(block):
    while not block.IsA("vtkPolyData"):
        block = block.GetBlock(0)
    data = block.GetPointData()
    arrays = [data.GetArray(i) for i in range(data.GetNumberOfArrays())]
    points = block.GetPoints()
    result = {
        "points": vtk_to_numpy(points.GetData()).tolist() if points else [],
        "fields": {array.GetName(): vtk_to_numpy(array).tolist() for array in arrays},
        "vertices": block.GetNumberOfVerts(),
        "normals": data.GetNormals() is not None,
    }
    if block.GetNumberOfPolys():
        mass, edges = vtkMassProperties(), vtkFeatureEdges()
        edges.FeatureEdgesOff()
        for stage in mass, edges:
            stage.SetInputData(block)
            stage.Update()
        result.update(volume=mass.GetVolume(), bad_edges=edges.GetOutput().GetNumberOfLines())
    return result


reader = simple.OpenDataFile(sys.argv[1])
frames = []
for time in reader.TimestepValues:
    reader.UpdatePipeline(time)
    tree = servermanager.Fetch(reader)
    names = [tree.GetMetaData(i).Get(tree.NAME()) for i in range(tree.GetNumberOfBlocks())]
    frames.append([time, {name: describe(tree.GetBlock(i)) for i, name in enumerate(names)}])
with open(sys.argv[2], "w") as report:
    json.dump(frames, report)
