"""python in_usd.py FILE REPORT.json: the stage, as OpenUSD reads it."""

import json
import sys

from pxr import Gf, Usd, UsdGeom, UsdShade, UsdUtils  # type: ignore


def describe(prim, code):
    shape = UsdGeom.PointBased(prim)
    to_world = shape.ComputeLocalToWorldTransform(code)
    points = shape.GetPointsAttr().Get(code)
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
    result = {
        "points": [list(to_world.Transform(Gf.Vec3d(point))) for point in points],
        "shader": material.ComputeSurfaceSource()[0].GetShaderId(),
    }
    if mesh := UsdGeom.Mesh(prim):
        indices, counts = mesh.GetFaceVertexIndicesAttr(), mesh.GetFaceVertexCountsAttr()
        assert UsdGeom.Mesh.ValidateTopology(indices.Get(code), counts.Get(code), len(points))[0]
        normals = mesh.GetNormalsAttr().Get(code)
        assert len(normals) == len(points) if normals else "/deformables/" in str(prim.GetPath())
        result["corners"] = list(indices.Get(code))
    elif curves := UsdGeom.BasisCurves(prim):
        result["curves"] = list(curves.GetCurveVertexCountsAttr().Get(code))
        assert sum(result["curves"]) == len(curves.GetWidthsAttr().Get(code)) == len(points)
    else:
        cloud, pressure = UsdGeom.Points(prim), UsdGeom.PrimvarsAPI(prim).GetPrimvar("pressure")
        assert pressure.GetInterpolation() == "vertex"
        assert len(cloud.GetWidthsAttr().Get(code)) == len(points)
        result["fields"] = {
            "id": list(cloud.GetIdsAttr().Get(code)),
            "velocity": [list(row) for row in cloud.GetVelocitiesAttr().Get(code)],
            "pressure": list(pressure.Get(code)),
        }
    return result


checker = UsdUtils.ComplianceChecker()
checker.CheckCompliance(sys.argv[1])
stage = Usd.Stage.Open(sys.argv[1])
everything = stage.Traverse(Usd.TraverseInstanceProxies())
prims = [prim for prim in everything if prim.IsA(UsdGeom.PointBased)]
codes = range(int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode()) + 1)
with open(sys.argv[2], "w") as report:
    json.dump({
        "faults": checker.GetErrors() + checker.GetFailedChecks() + checker.GetWarnings(),
        "up": UsdGeom.GetStageUpAxis(stage),
        "metres": UsdGeom.GetStageMetersPerUnit(stage),
        "frames": [
            [code / stage.GetTimeCodesPerSecond(),
             {(prim.GetParent() if prim.IsInstanceProxy() else prim).GetDisplayName():
              describe(prim, code)
              for prim in prims if UsdGeom.Imageable(prim).ComputeVisibility(code) != "invisible"}]
            for code in codes
        ],
    }, report)
