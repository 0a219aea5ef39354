"""What a scene's keys make of a deformable: its mesh, masses and pins, and the errors in them."""

import json
import math
import struct
from pathlib import Path

import numpy as np
import pytest

from recorded import GROUND, TETRAHEDRON, Recorded, at, ball, record, save

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
CORNERS = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
SIDES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
CLOTH = {"type": "cloth", "size": [1, 1], "cells": [2, 2]}
ROPE = {"type": "rope", "from": [0, 0, 0], "to": [1, 0, 0], "segments": 4}
BOX = {"type": "soft", "shape": {"type": "box", "size": [1, 1, 1]}}


def scene(thing, dimensions=3, **keys):
    return {"dimensions": dimensions, "duration": 0.01, "deformables": {"it": thing}, **keys}


def obj(vertices, faces):
    return "".join([f"v {x} {y} {z}\n" for x, y, z in vertices]
                   + ["f " + " ".join(str(i + 1) for i in face) + "\n" for face in faces])


def summary(talus, thing, dimensions=3):
    done = talus("check", "--json", save(scene(thing, dimensions)))
    report = json.loads(done.stdout)["scenes"][0]
    return {**report["deformables"][0], "warnings": [d["message"] for d in report["diagnostics"]]}


def mesh(talus, thing, dimensions=3):
    run = record(talus, scene(thing, dimensions))
    return run.vertices("it")[0], run["deformables/it/edges"], run["deformables/it/faces"]


def volume(vertices, faces):
    if vertices.shape[1] == 2:
        return np.linalg.det(vertices[faces[:, 1:]] - vertices[faces[:, :1]]).sum() / 2
    return np.linalg.det(vertices[faces]).sum() / 6


def masses(talus, thing, dimensions=3):
    """The masses' first and second moments show in the spin's centre and energy."""
    spin = 90 if dimensions == 2 else [0, 0, 90]
    run = record(talus, scene({**thing, "angular_velocity": spin}, dimensions))
    x, v = run.vertices("it")[0], run.vertices("it", "velocity")[0]
    centre = x[0, 0] - v[0, 1] / (math.pi / 2)
    return centre, run["totals/kinetic_energy"][0] / (0.5 * (math.pi / 2) ** 2)


def test_a_grid_runs_along_x_first_and_alternates_its_diagonals(talus):
    grid = {**CLOTH, "size": [3, 1], "cells": [3, 2], "position": [0, 0, 2], "rotation": [90, 0, 0]}
    x, edges, faces = mesh(talus, grid)
    rows = [[i - 1.5, 0, 1.5 + j / 2] for j in range(3) for i in range(4)]
    assert np.allclose(x, rows, atol=1e-6)
    diagonals = {tuple(sorted(e)) for e in edges.tolist() if abs(e[0] - e[1]) in (3, 5)}
    assert diagonals == {(0, 5), (2, 5), (2, 7), (5, 8), (5, 10), (7, 10)}
    assert (len(edges), len(faces)) == (23, 12)


@pytest.mark.parametrize("thing, dimensions, centre, inertia", [
    # A quarter of each cell at each corner: 1/16, 1/8 and 1/4 of the mass.
    ({**CLOTH, "mass": 4}, 3, 0, 4 * (4 / 16 * 0.5 + 4 / 8 * 0.25)),
    ({**CLOTH, "density": 4}, 2, 0, 1),
    ({**CLOTH, "type": "soft", "mass": 9}, 3, 0, 4 * 0.5 + 4 * 0.25),
    ({"type": "rope", "points": [[0, 0], [1, 0], [4, 0]], "density": 2}, 2, 2, 4 + 4 + 3 * 4),
    ({"type": "cloth", "size": 2, "cells": 2, "density": 1}, 2, 0, 1),
    ({**BOX, "density": 8}, 3, 0, 8 * 0.5),
])
def test_masses_follow_area_or_length_or_are_equal(talus, thing, dimensions, centre, inertia):
    assert masses(talus, thing, dimensions) == pytest.approx((centre, inertia), abs=1e-5)


@pytest.mark.parametrize("dimensions, shape, exact, loss", [
    (3, {"type": "box", "min": [1, 1, 1], "max": [2, 3, 4]}, 6, 0),
    (3, {"type": "sphere", "radius": 2}, 32 / 3 * math.pi, 0.04),
    (3, {"type": "cylinder", "radius": 1, "length": 3}, 3 * math.pi, 0.03),
    (3, {"type": "capsule", "radius": 1, "length": 3}, (3 + 4 / 3) * math.pi, 0.04),
    (3, {"type": "hull", "points": CORNERS[:5]}, 1 / 3, 0),
    (3, {"type": "revolve", "profile": [[0, 0], [1, 0], [0, 3]], "segments": 4}, 2, 0),
    (2, {"type": "box", "size": [2, 3], "rotation": 30}, 6, 0),
    (2, {"type": "circle", "radius": 1}, math.pi, 0.02),
    (2, {"type": "capsule", "radius": 1, "length": 2}, math.pi + 4, 0.01),
    (2, {"type": "cylinder", "radius": 1, "length": 2}, 4, 0),
    (2, {"type": "hull", "points": [[0, 0], [1, 0], [0, 1], [0.1, 0.1]]}, 0.5, 0),
    (2, {"type": "polygon", "points": [[0, 0], [0, 2], [1, 2], [1, 1], [2, 1], [2, 0]]}, 3, 0),
])
def test_a_soft_shape_is_closed_and_faces_outward(talus, dimensions, shape, exact, loss):
    thing = {"type": "soft", "shape": shape, "density": 10, "pressure": 1}
    x, _, faces = mesh(talus, thing, dimensions)
    assert 1 - loss - 1e-6 < volume(x, faces) / exact < 1 + 1e-6
    assert summary(talus, thing, dimensions)["mass"] == pytest.approx(10 * volume(x, faces), 1e-5)


@pytest.mark.parametrize("braces", [False, True])
def test_a_box_stands_only_with_braces(talus, dimensions, braces):
    corners = 2 ** dimensions
    thing = {"type": "soft", "shape": {"type": "box", "size": [1] * dimensions}, "mass": 1,
             "stiffness": 2000, "damping": 5, "braces": braces,
             "pins": {"vertices": list(range(corners // 2))}}
    run = record(talus, scene(thing, dimensions, duration=0.3, gravity=at(dimensions, 5, 0)))
    shift = run.vertices("it")[-1, -1, 0] - 0.5
    assert shift < 0.01 if braces else shift == pytest.approx(5 * 0.3 ** 2 / 2, rel=0.02)
    pairs = corners * (corners - 1) // 2
    assert summary(talus, thing, dimensions)["edges"] == (pairs if braces else 4 * corners - 20
                                                          if dimensions == 3 else 4)


def test_a_file_keeps_its_numbering_and_is_wound_outward(talus):
    mixed = [side[::-1] if i != 2 else side for i, side in enumerate(SIDES)]
    Path("a.obj").write_text(obj(CORNERS, mixed + mixed[:1]), encoding="utf-8-sig", newline="\r\n")
    rows = [" ".join(map(str, row)) for row in CORNERS + [(4, *side) for side in mixed]]
    Path("a.ply").write_text("\n".join([
        "ply", "format ascii 1.0", "element vertex 8", *[f"property float {a}" for a in "xyz"],
        "element face 6", "property list uchar int vertex_indices", "end_header", *rows, ""]))
    for name in "a.obj", "a.ply":
        thing = {"type": "cloth", "file": name, "up": "y", "scale": [1, 2, -3], "pressure": 1}
        x, _, faces = mesh(talus, thing)
        assert np.allclose(x, [(x, -2 * z, -3 * y) for x, y, z in CORNERS])
        assert volume(x, faces) == pytest.approx(6)
    assert summary(talus, {**thing, "density": 2})["mass"] == pytest.approx(2 * 22)
    for keys in {"file": "a.ply"}, {"shape": {"type": "mesh", "file": "a.obj"}}:
        assert summary(talus, {"type": "soft", "braces": True, **keys})["edges"] == 28
    assert summary(talus, {"type": "solid", "file": "a.obj", "spacing": 0.5})["mass"] == (
        pytest.approx(1000, rel=0.05))


def test_stl_is_welded_in_the_order_of_its_corners(talus):
    triangles = [[0, 0, 0, 1, 0, 0, 1, 1, 0], [1e-9, 0, 0, 1, 1, 0, 0, 1, 0]]
    Path("a.stl").write_bytes(bytes(80) + struct.pack("<I", 2) + b"".join(
        struct.pack("<12fH", 0, 0, 1, *corners, 0) for corners in triangles))
    x, edges, _ = mesh(talus, {"type": "cloth", "file": "a.stl"})
    assert x[:, :2].tolist() == [[0, 0], [1, 0], [1, 1], [0, 1]] and len(edges) == 5


def test_twins_and_strays_stay_unless_they_are_welded(talus):
    Path("a.obj").write_text(SQUARE + "v 9 9 9\nv 0 0 0\nf 1 2 3\nf 6 3 4\nf 1 1 2\n")
    thing = {"type": "cloth", "file": "a.obj"}
    kept = summary(talus, thing)
    assert (kept["vertices"], kept["edges"], kept["faces"]) == (6, 6, 2)
    assert ["1 of its 6" in text for text in kept["warnings"]] == [True, True]
    assert summary(talus, {**thing, "weld": False}) == {**kept, "warnings": []}
    welded = summary(talus, {**thing, "weld": True})
    assert (welded["vertices"], welded["edges"], welded["warnings"]) == (4, 5, [])


def test_lines_of_a_file_and_listed_edges_are_springs(talus):
    Path("a.obj").write_text(SQUARE + "l 1 2 3\nl -1 1\n")
    points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    for keys in {"file": "a.obj"}, {"points": points, "edges": [[0, 1], [1, 2], [3, 0], [1, 0]]}:
        run = record(talus, scene({"type": "soft", **keys}))
        assert run["deformables/it/edges"].tolist() == [[0, 1], [1, 2], [3, 0]]


def test_pins_hold_the_vertices_listed_and_those_in_a_region(talus):
    edge = {"type": "box", "min": [-1, 0.5, 0], "max": [1, 1, 3]}
    thing = {**CLOTH, "type": "soft", "stiffness": 1e-9, "position": [0, 0, 3],
             "pins": [{"vertices": 1}, {"region": edge}, {"vertices": [1, 7]}]}
    x = record(talus, scene(thing)).vertices("it")
    assert np.flatnonzero(x[-1, :, 2] == 3).tolist() == [1, 6, 7, 8]


def test_the_resolved_scene_and_the_recording_stand_alone(talus):
    Path("a.obj").write_text(TETRAHEDRON)
    thing = {"type": "soft", "file": "a.obj", "repeat": 2, "position": ["n", 0, "uniform(1, 2)"],
             "pins": {"vertices": "n"}, "material": "felt"}
    whole = scene(thing, duration=0.05, materials={"felt": {"density": 300}})
    whole["deformables"] |= {"cloth": CLOTH, "gone": {**ROPE, "enabled": False},
                             "bar": {"type": "soft", "points": [[0, 5, 0], [1, 5, 0]],
                                     "edges": [0, 1]}}
    run = record(talus, whole)
    assert sorted(run.file["deformables/it"]) == ["0", "1"]
    assert "gone" not in run.file["deformables"]
    Path("b.yaml").write_text(talus("check", "--resolved", "a.yaml").stdout)
    talus("run", "b.yaml", "-o", "b.h5")
    assert Recorded("b.h5").hashes == run.hashes
    Path("a.obj").unlink()
    talus("replay", "a.h5")


@pytest.mark.parametrize("thing, message", [
    ({**CLOTH, "pins": {"vertices": [0, 9]}}, "is vertex 9, but the mesh has 9 vertices"),
    ({**CLOTH, "pins": {"region": {**ball([0, 0, 0])["shape"], "position": [0, 0, 1]}}},
     "holds 0 of the mesh's 9 vertices"),
    ({**CLOTH, "pins": [{"vertices": 0}, {"vertices": 0, "body": "ground"}]},
     "pinned to the world"),
    ({**CLOTH, "pins": {"body": "ground"}}, '"vertices" or "region"'),
    ({**CLOTH, "pins": {"vertices": 0, "body": "grund"}}, 'did you mean "ground"'),
    ({**CLOTH, "cells": [1e6, 1e6]}, "to 1000002000001 vertices; the most is"),
    ({**CLOTH, "cells": [2.5, 2]}, "whole numbers"),
    ({**CLOTH, "size": 1}, "must be 2 numbers"),
    ({**CLOTH, "tear": 0.1}, "needs a finite stiffness"),
    ({**CLOTH, "pressure": 1}, "needs a closed surface"),
    ({**CLOTH, "mass": 1, "density": 1}, "density does nothing beside mass"),
    ({**CLOTH, "scale": 2}, "does nothing beside"),
    ({**CLOTH, "twisting": 1}, "does nothing with type: cloth"),
    ({**CLOTH, "type": "soft", "density": 1}, "encloses no volume"),
    ({**ROPE, "bending": 1}, "does nothing with type: rope"),
    ({**ROPE, "to": [0, 0, 0]}, "an edge of no length"),
    ({**ROPE, "type": "soft", "braces": True}, "no diagonals"),
    ({**BOX, "stiffness": "inf"}, "cannot be inf"),
    ({**BOX, "shape": {"type": "plane"}}, "which a soft body cannot be"),
    ({"type": "soft", "points": [[0, 0, 0], [1, 0, 0]], "edges": [[0, 2]]}, "there are 2 points"),
    ({"type": "cloth", "file": "bad.obj"}, "bad.obj:5: error: a face refers to vertex 7"),
    ({"type": "cloth", "file": "dots.obj"}, "no face with an area"),
    ({"type": "rope"}, '"from" and "to", or "points"'),
])
def test_a_mistake_is_named(talus, thing, message):
    Path("bad.obj").write_text(SQUARE + "f 1 2 7\n")
    Path("dots.obj").write_text(SQUARE)
    assert message in talus("check", save(scene(thing, bodies={"ground": GROUND})), status=2).stderr


def test_names_are_shared_with_bodies(talus):
    clash = scene(CLOTH, bodies={"it": GROUND})
    assert "has the name of a body" in talus("check", save(clash), status=2).stderr
    joined = scene(CLOTH, joints={"j": {"type": "ball", "bodies": "it"}})
    assert "is a deformable" in talus("check", save(joined), status=2).stderr
    record(talus, scene(CLOTH, expect={"event": "tear", "subject": "it", "count": 0}))


def test_check_plans_the_substeps_and_warns_of_the_budget(talus):
    stiff = scene({**CLOTH, "cells": 20, "stiffness": 1e4, "damping": 0})
    report = json.loads(talus("check", "--json", save(stiff)).stdout)["scenes"][0]
    assert report["vertices"] == 441 and not report["diagnostics"]
    # Sound must not cross more than about a cell in a substep.
    crossings = 0.01 * math.sqrt(1e4 / 0.2) / 0.05
    assert crossings < report["substeps"] <= 400
    done = talus("check", "a.yaml", "--set", "solver.max_substeps=10")
    assert "441 vertices" in done.stdout
    assert 1 < int(done.stderr.split("deformables.it wants ")[1].split()[0]) / crossings < 4
