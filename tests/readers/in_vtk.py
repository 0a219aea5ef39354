"""in_vtk.py vtk|paraview FILE REPORT.json: each frame's blocks, as that reader finds them."""

import json
import sys

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFeatureEdges, vtkMassProperties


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
        "lines": block.GetNumberOfLines(),
        "faces": block.GetNumberOfPolys(),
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


def read_with_paraview(path):
    from paraview import servermanager, simple

    reader = simple.OpenDataFile(path)
    for time in reader.TimestepValues:
        reader.UpdatePipeline(time)
        yield time, servermanager.Fetch(reader)


def read_with_vtk(path):
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
    from vtkmodules.vtkIOHDF import vtkHDFReader

    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        yield time, reader.GetOutputDataObject(0)


frames = []
for time, tree in (read_with_paraview if sys.argv[1] == "paraview" else read_with_vtk)(sys.argv[2]):
    names = [tree.GetMetaData(i).Get(tree.NAME()) for i in range(tree.GetNumberOfBlocks())]
    frames.append([time, {name: describe(tree.GetBlock(i)) for i, name in enumerate(names)}])
with open(sys.argv[3], "w") as report:
    json.dump(frames, report)
