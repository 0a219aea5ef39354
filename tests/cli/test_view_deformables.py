"""Deformables in a recording, and in every command that reads one."""

import csv
import io
import json
import math
import re
import shutil
import sys
from pathlib import Path

import exported
import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recorded import Recorded, at, record, save
from test_recording import ZSTD_FILTER, datasets, filters, specified
from test_render import colorful, draw, extent, frames_of

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "formats" / "python"))
import talus as package  # noqa: E402

FAR = 5000  # m along x
SPEED = 0.5  # m/s, upwards
RADIUS = 0.02
FOCAL = 80 / math.tan(math.radians(20))  # pixels, of a picture 160 high
BARE = ("--bare", "--size", "160x160", "-j1")


def drift(dimensions, far=FAR):
    """Weightless things that rise side by side and keep their shapes, and two that spin apart."""
    d = dimensions

    def thing(kind, x, **keys):
        return {"type": kind, "mass": 2, "radius": RADIUS, "position": at(d, far + x, 0),
                "velocity": at(d, 0, SPEED), **keys}

    def block(edge):
        return {"type": "box", "size": [edge] * d}

    spin = {"angular_velocity": [0, 0, 700] if d == 3 else 700, "tear": 0.05}
    return {
        "dimensions": d, "duration": 0.3, "gravity": at(d, 0, 0), "origin": at(d, far, 0),
        "deformables": {
            "sheet": thing("cloth", 0, size=[1, 0.6], cells=[20, 12]),
            "cord": thing("rope", 2, **{"from": at(d, -0.4, 0)}, to=at(d, 0.4, 0), segments=8),
            "cube": thing("soft", 4, shape=block(0.5), braces=True, stiffness=100),
            "gel": thing("solid", 6, shape=block(0.4), spacing=0.2, elastic_modulus=1e3),
            "rag": thing("cloth", -9, size=[0.6, 0.6], cells=[4, 4], stiffness=300, **spin),
            "crumb": thing("solid", -18, shape=block(0.6), spacing=0.2, elastic_modulus=1e3,
                           **spin),
        },
    }


@pytest.fixture(scope="module")
def made(talus, tmp_path_factory):
    """Gives a Recorded of drift(), which is made once, and copied here as a.h5."""
    folder = tmp_path_factory.mktemp("drift")

    def get(dimensions=3):
        path = folder / f"{dimensions}.h5"
        if not path.exists():
            talus("run", save(drift(dimensions)), "-j1", "-o", path)
        return Recorded(shutil.copy(path, "a.h5"))

    return get


def table(talus, *words):
    return list(csv.DictReader(io.StringIO(talus(*words).stdout)))


def column(rows, name):
    return np.array([row[name] or "nan" for row in rows], float)


def whole_faces(run, name, time):
    """Those of a cloth that have no torn edge."""
    group = f"deformables/{name}"
    torn = {frozenset(ends) for ends in run[f"{group}/edges"][run[f"{group}/torn_at"] <= time]}
    return np.array([face for face in run[f"{group}/faces"]
                     if not any(pair <= set(face) for pair in torn)]).reshape(-1, 3)


def edit(path, where, value):
    with h5py.File("a.h5", "r+") as file:
        old = file.pop(path)
        values = old[...]
        values[where] = value
        file.create_dataset(path, data=values).attrs.update(old.attrs)


def test_a_group_has_just_what_the_specification_says(talus, made, dimensions):
    run = made(dimensions)
    group = run.file["deformables/sheet"]
    sizes = {"F": 7, "D": dimensions, "Vd": 21 * 13, "Fd": 480, "Ed": 273 + 480 - 1, "Td": 0,
             "up to Vd": 0}
    rows = specified(talus, "/deformables/[^`]*")
    assert sorted(group) == sorted(path.rpartition("/")[2] for path, _, _ in rows)
    for path, kind, shape in rows:
        item = run.file[path.replace("NAME", "sheet")]
        assert item.shape == tuple(int(sizes.get(axis, axis)) for axis in shape.split(", ")), path
        assert item.dtype == kind and item.attrs["units"] and item.fletcher32, path
    assert (group.attrs["type"], group.attrs["radius"]) == (b"cloth", RADIUS)
    assert group["position"].chunks == (7, 256, dimensions)
    assert group["mass"][:].sum() == pytest.approx(2)
    rise = run.vertices("sheet")[:, :, -1] - run.vertices("sheet")[0, :, -1]
    assert_allclose(rise.T - SPEED * run["frames/time"], 0, atol=1e-5)
    assert_allclose(run.vertices("sheet")[0, 0, :2], [FAR - 0.5, -0.3], atol=1e-6)


def test_tears_have_the_times_of_their_events(made):
    run = made()
    mine = (run["events/kind"] == "tear") & (run["events/names"][run["events/subject"]] == "rag")
    wanted = np.full(len(run["deformables/rag/edges"]), np.nan)
    wanted[run["events/value"][mine].astype(int)] = run["events/time"][mine]
    assert mine.any()
    assert_array_equal(run["deformables/rag/torn_at"], wanted)


def test_copies_nest_vertices_are_bulk_and_precision_rounds_them(talus):
    cord = {"type": "rope", "from": [0, "i", 0], "to": [1, "i", 0], "segments": 7, "mass": 1}
    scene = {"duration": 0.1, "deformables": {"cord": {**cord, "repeat": 2}},
             "output": {"precision": 0.01}}
    positions = record(talus, scene).vertices("cord/1")
    assert_array_equal(positions * 128, np.round(positions * 128))
    assert_allclose(positions[0, :, 0], np.arange(8) / 7, atol=1 / 256)
    talus("export", "a.h5", "-o", "b.h5", "--compression", "zstd", "--from", 0.05)
    with h5py.File("b.h5") as file:
        bulk = {path for path, item in datasets(file).items() if ZSTD_FILTER in filters(item)}
        assert {path for path in bulk if "/cord/0" in path} == {
            "/deformables/cord/0/position", "/deformables/cord/0/velocity"}
        assert file["deformables/cord/0/state"].shape == (2,)
    talus("diff", "a.h5", "b.h5")
    assert len(table(talus, "dump", "b.h5", "deformables.cord")) == 2


@pytest.mark.parametrize("stop", [0.03, 0.17])
def test_an_extended_run_has_the_bytes_of_a_whole_one(talus, stop):
    scene = save({**drift(2), "output": {"every": 0.02, "compression": "zstd"}})
    talus("run", scene, "-j1", "-o", "whole.h5", "--duration", 0.4)
    talus("run", scene, "-j1", "-o", "a.h5", "--duration", stop)
    talus("run", scene, "-j1", "-o", "a.h5", "--duration", 0.4, "--resume")
    assert Path("a.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_a_journal_a_replay_and_a_fork_agree_with_the_file(talus, made):
    made(2)
    journal = talus.unfinished(Path(save(drift(2))).read_text(), "-j1", frames=20)
    talus("diff", "a.h5", journal, "--common")
    with package.open(journal) as run:
        assert_array_equal(run.deformable("rag").positions()[:7], Recorded("a.h5").vertices("rag"))
    talus("replay", "a.h5", "-j1")
    talus("fork", "a.h5", "--at", 0.12, "-j1", "-o", "b.h5")
    talus("diff", "a.h5", "b.h5")


def test_series_follow_from_the_shapes(talus, made, dimensions):
    times = made(dimensions)["frames/time"]
    up = "xyz"[dimensions - 1]
    wanted = {
        "sheet.position.22.x": FAR - 0.45, f"cord.position.8.{up}": SPEED * times,
        f"cube.velocity.3.{up}": SPEED, "cord.stretch.7": 0, "cube.center_of_mass.x": FAR + 4,
        f"gel.mean_velocity.{up}": SPEED, "cord.min.x": FAR + 1.6, "sheet.max.x": FAR + 0.5,
        "gel.kinetic_energy": SPEED**2, "sheet.worst_stretch": 0, "cord.length": 0.8,
        "sheet.area": 0.6, "cube.volume": 0.5**dimensions, "gel.volume": 0.4**dimensions,
        "cord.volume": np.nan, "sheet.torn": 0, "cube.state": 1,
    }
    rows = table(talus, "dump", "a.h5", *(f"deformables.{path}" for path in wanted))
    for path, value in wanted.items():
        assert_allclose(column(rows, f"deformables.{path}"), value, 0, 2e-5, err_msg=path)


def test_stretch_leaves_out_what_has_torn(talus, made):
    run = made()
    rows = table(talus, "dump", "a.h5", "deformables.rag")
    torn = run["deformables/rag/torn_at"] <= run["frames/time"][:, None]
    start, end = np.moveaxis(run.vertices("rag")[:, run["deformables/rag/edges"]], 2, 0)
    lengths = np.linalg.norm(end - start, axis=2)
    stretch = np.ma.array(abs(lengths / lengths[0] - 1), mask=torn)
    assert_array_equal(column(rows, "deformables.rag.torn"), torn.sum(axis=1))
    for name, values in ("mean", stretch.mean(axis=1)), ("worst", stretch.max(axis=1)):
        assert_allclose(column(rows, f"deformables.rag.{name}_stretch"), values.filled(np.nan),
                        atol=1e-4)
    edges = table(talus, "dump", "a.h5", "deformables.rag.edges", "--at", "end")
    assert_allclose(column(edges, "torn_at"), run["deformables/rag/torn_at"])
    assert_array_equal(np.isnan(column(edges, "stretch")), torn[-1])


def test_slack_edges_are_marked_and_left_out_of_the_measures(talus, dimensions):
    box = {"type": "soft", "shape": {"type": "box", "size": [1] * dimensions}, "mass": 1,
           "stiffness": 1e4, "pins": {"vertices": [0, 1]}}
    run = record(talus, {"dimensions": dimensions, "duration": 0.3, "deformables": {"box": box},
                         "gravity": at(dimensions, 5, -5)})
    slack = run["deformables/box/slack"] == 1
    assert_array_equal(slack, run["deformables/box/rest_length"] > 1.4)
    start, end = run.vertices("box")[-1][run["deformables/box/edges"][slack].T]
    assert abs(np.linalg.norm(end - start, axis=1) - math.sqrt(2)).max() > 0.05
    rows = table(talus, "dump", "a.h5", "deformables.box")
    with package.open("a.h5") as opened:
        for name, wanted in ("length", 4 if dimensions == 2 else 12), ("worst_stretch", 0):
            assert_allclose(column(rows, f"deformables.box.{name}"), wanted, atol=0.01)
            assert_allclose(opened.deformable("box").history(name), wanted, atol=0.01)


def test_python_gives_the_series_of_dump_and_the_faces_of_an_export(talus, made, dimensions):
    made(dimensions)
    recorded = tear_in_the_file()
    numbered = [f"deformables.rag.{end}" for end in ("position.3", "velocity.24", "stretch.0")]
    rows = table(talus, "dump", "a.h5", "deformables", *numbered)
    talus("export", "a.h5", "-o", "a.obj", *("--depth", 0) * (dimensions == 2))
    with package.open("a.h5") as run:
        assert run.series_paths() == talus("info", "a.h5", "--series").stdout.split()
        for path in [path for path in run.series_paths() if "deformables" in path] + numbered:
            series = run.series(path)
            for label, values in zip(series.labels, series.values.reshape(7, -1).T):
                assert_allclose(values, column(rows, label), 1e-6, 1e-9, err_msg=label)
        for name, piece in exported.obj("a.obj").items():
            frame = run.vertices(name)
            assert_array_equal(frame["position"], recorded.vertices(name)[-1])
            assert_array_equal(frame["faces"], piece.triangles)
        with pytest.raises(package.NotRecordedError, match="25 vertices"):
            run.series("deformables.rag.position.25")


@pytest.mark.parametrize("path, words", [
    ("cord.position.9.z", "names vertex 9, but cord has 9 vertices"),
    ("cord.velocity.-1.z", "names vertex -1, but cord has 9 vertices"),
    ("cord.stretch.8", "names edge 8, but cord has 8 edges"),
    ("cord.position.z", "lacks the number of a vertex"),
    ("cord.position.3", "is a vector"),
    ("crod.length", "did you mean deformables.cord.length?"),
])
def test_a_wrong_series_is_refused_when_the_scene_is_read(talus, path, words):
    scene = save({**drift(3), "expect": [{"series": f"deformables.{path}", "above": 0}]})
    message = talus("check", scene, status=2).stderr
    assert message.startswith("a.yaml:1:") and words in message


def test_expect_plot_info_and_completion_know_them(talus):
    lines = [{"series": "deformables.cord.position.3.z", "at": 0.2, "near": 0.1, "within": 1e-4},
             {"series": "deformables.cube.volume", "above": 0.2}]
    run = record(talus, {**drift(3), "expect": lines}, status=1)
    assert run["expect/passed"].tolist() == [1, 0]
    talus("plot", "a.h5", "deformables.rag.mean_stretch", "deformables.cord.min", "-o", "a.svg")
    assert "mean_stretch" in Path("a.svg").read_text()
    assert "cord: rope, 2 kg, 9 vertices, 8 edges\n" in talus("info", "a.h5").stdout
    rag = json.loads(talus("info", "a.h5", "--json").stdout)["deformables"]["rag"]
    assert (rag["faces"], rag["torn"]) == (32, np.isfinite(run["deformables/rag/torn_at"]).sum())
    for start, offer in (("dump a.h5 deformables.cord.po", "deformables.cord.position.0"),
                         ("dump a.h5 deformables.rag.position.7.", "deformables.rag.position.7.z"),
                         ("export a.h5 --only sh", "sheet")):
        assert offer in talus("complete", "--", f"talus {start}", start.split()[-1]).stdout.split()


def test_the_size_is_foreseen(talus):
    flag = {"type": "cloth", "size": [1, 1], "cells": [20, 20], "mass": 1, "stiffness": 50,
            "pins": [{"vertices": [0, 20]}]}
    scene = save({"duration": 0.5, "deformables": {"flag": flag}, "output": {"every": 0.01}})
    (foreseen,) = json.loads(talus("check", scene, "--json").stdout)["scenes"]
    talus("run", scene, "-j1")
    assert foreseen["file_bytes"] == pytest.approx(Path("a.h5").stat().st_size, rel=0.4)


def test_dump_lists_the_vertices_of_a_frame(talus, made, dimensions):
    run = made(dimensions)
    rows = table(talus, "dump", "a.h5", "deformables.cord", "--at", 0.11)
    assert [(row["time"], row["vertex"]) for row in rows] == [("0.1", str(i)) for i in range(9)]
    assert_array_equal(column(rows, "position.x"), run.vertices("cord")[2, :, 0])
    assert column(rows, "mass").sum() == pytest.approx(2)
    assert "--at" in talus("dump", "a.h5", "deformables.cord.edges", status=2).stderr


def test_diff_finds_the_first_frame_and_the_worst_vertex(talus, made):
    run = made()
    shutil.copy("a.h5", "b.h5")
    path = "deformables/sheet/position"
    edit(path, (2, 7, 0), run[path][2, 7, 0] + 0.001)
    edit(path, (5, 260, 2), run[path][5, 260, 2] + 0.01)
    text = talus("diff", "a.h5", "b.h5", status=1).stdout
    assert "from frame 2" in text and "first: deformables.sheet.position.x of vertex 7 " in text
    (found,) = json.loads(talus("diff", "a.h5", "b.h5", "--json", status=1).stdout)["differences"]
    assert (found["differing"], found["worst"]["vertex"], found["worst"]["time"]) == (2, 260, 0.25)
    for status, words in ((0, "--atol 0.02"), (1, "--atol 0.005"), (0, "--until 0.05"),
                          (0, "--only deformables.sheet.position.y"),
                          (1, "--only deformables.sheet.position.260"),
                          (0, "--only deformables.sheet.position.260.x"),
                          (1, "--only deformables.sheet.worst_stretch"),
                          (0, "--ignore deformables.sheet.position"),
                          (2, "--only deformables.sheet.position.273")):
        talus("diff", "a.h5", "b.h5", *words.split(), status=status)
    edit("deformables/cord/torn_at", [1, 5], [0.2, 0.01])
    text = talus("diff", "a.h5", "b.h5", status=1).stdout
    assert "first: deformables.cord.torn_at of edge 5 at 0.01 s" in text


def test_diff_tells_of_other_meshes_and_of_lone_deformables(talus, made):
    made(2)
    scene = drift(2)
    scene["deformables"] = {"cord": {**scene["deformables"]["cord"], "segments": 4}}
    record(talus, scene, "b")
    text = talus("diff", "a.h5", "b.h5", "--only", "deformables", status=1).stdout
    assert "a.h5 has 9 vertices and b.h5 has 5" in text and "deformables.gel: only in a.h5" in text


def last_frame(talus, kind, *words):
    talus("export", "a.h5", "-f", "-j1", "-o", f"a.{kind}", *words)
    if kind == "obj":
        return exported.obj("a.obj")
    if kind == "ply":
        return {words[1]: exported.ply("a.ply")}
    if kind == "glb":
        return exported.Glb("a.glb").at(0.3001, 3)
    return getattr(exported, kind)(f"a.{kind}")[-1][1]


def tear_in_the_file():
    edit("deformables/sheet/torn_at", [40, 300, 301], [0.07, 0.2, 0.2])
    edit("deformables/gel/torn_at", 10, 0.1)
    return Recorded("a.h5")


@pytest.mark.parametrize("kind", ["obj", "ply", "vtkhdf", "pvd", "usda", "glb"])
def test_exports_keep_the_numbering_and_leave_out_what_has_torn(talus, made, kind):
    made()
    run = tear_in_the_file()
    sheet, cord, gel = (last_frame(talus, kind, "--only", name)[name]
                        for name in ("sheet", "cord", "gel"))
    assert_allclose(sheet.points, run.vertices("sheet")[-1], 0, 3e-6)
    assert 470 < len(sheet.triangles) < 480
    assert_array_equal(sheet.triangles, whole_faces(run, "sheet", 0.3))
    cells = run["deformables/gel/tetrahedra"]
    whole = np.isin(cells, run["deformables/gel/edges"][10]).sum(axis=1) < 2
    corners = run.vertices("gel")[-1][cells[whole]]
    volume = np.linalg.det(corners[:, 1:] - corners[:, :1]).sum() / 6
    assert gel.volume() == pytest.approx(volume, 1e-4) != 0.4**3
    if kind == "glb":
        assert_allclose(np.ptp(cord.points, axis=0), np.add([0.8, 0, 0], 2 * RADIUS), 1e-3)
        return
    assert_allclose(cord.points, run.vertices("cord")[-1], 0, 3e-6)
    assert cord.lines.tolist() == [[i, i + 1] for i in range(8)]
    if kind in ("vtkhdf", "pvd"):
        assert_array_equal(sheet.fields["velocity"], run["deformables/sheet/velocity"][-1])


def test_gltf_morphs_a_mesh_until_the_next_tear(talus, made):
    made()
    run = tear_in_the_file()
    talus("export", "a.h5", "-o", "a.glb", "-j1")
    file = exported.Glb("a.glb")
    names = [node["name"] for node in file.json["nodes"] if re.match("sheet|cube", node["name"])]
    assert names == ["cube", "sheet 0000", "sheet 0002", "sheet 0004", "sheet"]
    for number, time in enumerate(run["frames/time"]):
        frame = file.at(time + 1e-4, 3)
        assert_array_equal(frame["sheet"].triangles, whole_faces(run, "sheet", time))
        for name in "sheet", "cube":
            assert_allclose(frame[name].points, run.vertices(name)[number], 0, 3e-6)


def test_in_2d_they_are_slabs_and_bands(talus, made):
    run = made(2)
    frame = last_frame(talus, "obj", "--depth", 2)
    assert frame["gel"].closed() and frame["gel"].volume() == pytest.approx(0.32, 1e-4)
    assert_allclose(frame["cord"].points[:9, :2], run.vertices("cord")[-1], 0, 1e-6)
    assert len(frame["cord"].triangles) == 16


def test_one_that_is_absent_or_lost_is_nowhere(talus, made):
    made()
    edit("deformables/cube/state", slice(3, None), 0)
    edit("deformables/cord/position", (6, 8), np.nan)
    rows = table(talus, "dump", "a.h5", "deformables.cube.volume")
    assert np.isnan(column(rows, "deformables.cube.volume")).tolist() == [False] * 3 + [True] * 4
    frame = last_frame(talus, "obj")
    assert "cube" not in frame and len(frame["cord"].lines) == 7
    for kind in "glb", "usda", "vtkhdf":
        assert len(last_frame(talus, kind)["cube"].points) == 0
    assert not table(talus, "query", "a.h5", "--at", "end", "sphere", f"{FAR + 4},0,0", 0.5)


def vector(values):
    return ",".join(map(str, values))


def test_rays_meet_faces_themselves_and_strands_at_their_radius(talus, made, dimensions):
    made(dimensions)
    down = vector(at(dimensions, 0, -1))
    tops = {"sheet": (0.11, 0.3 * (dimensions == 2)), "cord": (2.21, 0), "cube": (4.1, 0.25)}
    for name, (x, top) in tops.items():
        start = vector(at(dimensions, FAR + x, 3))
        (hit,) = table(talus, "query", "a.h5", "--at", 0.2, "ray", start, down)
        assert (hit["kind"], hit["name"]) == ("deformable", name)
        thickness = RADIUS if dimensions == 2 or name == "cord" else 0
        assert float(hit["distance"]) == pytest.approx(3 - 0.1 - top - thickness, abs=1e-5)
        assert float(list(hit.values())[-1]) == pytest.approx(1)
        assert name != "cord" or hit["id"] == "6"
    words = ("query", "a.h5", "--at", 0, "ray", vector(at(dimensions, FAR + 4, 0)),
             vector(at(dimensions, -1, 0)), "--all")
    hits = table(talus, *words, "--only", "cube", "--only", "cord")
    assert_allclose(column(hits, "distance"), [0, 1.6 - RADIUS], atol=1e-5)


def test_regions_find_vertices_and_faces_and_a_point_its_density(talus, made):
    made()

    def found(*words):
        rows = table(talus, "query", "a.h5", "--at", 0, *words)
        return [(row["kind"], row["id"]) for row in rows]

    assert found("sphere", f"{FAR + 2},0,0", 0.11) == [
        ("deformable", "4"), ("vertex", "3"), ("vertex", "4"), ("vertex", "5")]
    for gap, count in (0.019, 1), (0.021, 0):
        low, high = f"{FAR + 4.1},0.01,{0.25 + gap}", f"{FAR + 4.11},0.02,0.4"
        assert len(found("box", low, high)) == count
        assert len(found("box", f"{FAR + 2.04},-1,{gap}", f"{FAR + 2.05},1,1")) == count
        assert len(found("sphere", f"{FAR + 0.01},0.02,{0.1 + gap}", 0.1)) == count
    (counts,) = table(talus, "query", "a.h5", "--at", 0, "sphere", f"{FAR + 4},0,0", 0.5, "--count")
    assert (counts["deformables"], counts["vertices"]) == ("1", "8")
    for x, density in (4.1, 2 / 0.5**3), (0.1, 2 / (0.6 * 2 * RADIUS)), (1, 0):
        (row,) = table(talus, "query", "a.h5", "--at", 0, "density", f"{FAR + x},0,0")
        assert float(row["density"]) == pytest.approx(density, 1e-4)


def test_a_mask_passes_over_a_deformable_on_another_layer(talus):
    scene = drift(2, far=0)
    scene["deformables"]["cord"]["filter"] = {"intersection": "lines"}
    scene["deformables"]["cube"]["filter"] = {"intersection": "blocks"}
    record(talus, {**scene, "duration": 0.01})
    rows = table(talus, "query", "a.h5", "--at", 0, "ray", "1,0", "1,0", "--all", "--mask=blocks")
    assert [row["name"] for row in rows] == ["cube", "gel"]


def alone(dimensions, name, **keys):
    scene = drift(dimensions, far=0)
    thing = {**scene["deformables"][name], "position": at(dimensions, 0, 0), **keys}
    return {**scene, "duration": 0.1, "deformables": {name: thing}}


def test_cloth_shows_from_both_sides_and_torn_faces_do_not(talus):
    run = record(talus, alone(3, "sheet", cells=[2, 1]))
    front, back = (draw(talus, "a.h5", *BARE, "--at", 0, "--position", f"0,0,{z}") for z in (2, -2))
    for picture in front, back:
        assert colorful(picture).sum() == pytest.approx(0.6 * (FOCAL / 2)**2, rel=0.03)
    assert back[80, 70].sum() < front[80, 70].sum()
    edit("deformables/sheet/torn_at", run["deformables/sheet/edges"].tolist().index([0, 1]), 0)
    torn = draw(talus, "a.h5", *BARE, "--at", 0, "--position", "0,0,2")
    assert colorful(torn).sum() / colorful(front).sum() == pytest.approx(0.75, abs=0.04)


def test_a_rope_is_as_thick_as_its_radius_and_framed(talus, dimensions):
    scene = save(alone(dimensions, "cord", radius=0.1))
    picture = draw(talus, scene, *BARE, "--position", "0,0,2")
    assert colorful(picture).sum() == pytest.approx(
        (0.8 * 0.2 + math.pi * 0.01) * (FOCAL / 2)**2, rel=0.05)
    left, _, right, _ = extent(colorful(draw(talus, scene, *BARE)))
    assert 0 < left and 100 < right - left and right < 160


def test_a_flat_solid_is_filled_to_its_radius(talus):
    picture = draw(talus, save(alone(2, "gel", radius=0.05)), *BARE, "--position", "0,0,1")
    area = 0.4**2 + 4 * 0.4 * 0.05 + math.pi * 0.05**2
    assert colorful(picture).sum() == pytest.approx(area * FOCAL**2, rel=0.02)


def test_cloth_casts_a_shadow(talus):
    scene = alone(3, "sheet", position=[0, 0, 0.5])
    scene["bodies"] = {"ground": {"shape": {"type": "plane"}}}
    picture = draw(talus, save(scene), *BARE)
    assert ((picture.max(axis=2) < 200) & ~colorful(picture)).sum() > 300


def test_speed_and_stretch_colour_them(talus, dimensions):
    run = record(talus, alone(dimensions, "sheet"))
    view = ("a.h5", *BARE, "--position", "0,0,2")

    def hue(*words):
        red, _, blue = draw(talus, *view, *words)[80, 80]
        return "yellow" if red > blue else "blue"

    assert hue("--color", "speed", "--range", "0,0.5") == "yellow"
    assert hue("--color", "speed", "--range", "0,50") == "blue"
    edit("deformables/sheet/rest_length", slice(None), run["deformables/sheet/rest_length"] / 1.1)
    assert hue("--color", "stretch", "--range", "0,10") == "yellow"
    assert hue("--color", "stretch", "--range", "10,20") == "blue"
    talus("render", *view, "-o", "a.gif")
    tops = [extent(colorful(frame))[1] for frame, _ in frames_of("a.gif")]
    assert len(tops) == 3 and (dimensions == 3 or tops[0] > tops[1] > tops[2])


def test_stretch_needs_a_deformable(talus):
    words = ("render", talus.scene(talus.tank[2]), "--color", "stretch", "-o", "a.png")
    assert "only deformables" in talus(*words, status=2).stderr


def resize(path, change):
    with h5py.File("a.h5", "r+") as file:
        old = file.pop(path)
        file.create_dataset(path, data=change(old[...])).attrs.update(old.attrs)


def set_radius(value):
    with h5py.File("a.h5", "r+") as file:
        file["deformables/gel"].attrs["radius"] = value


def claim_vertices(count):
    with h5py.File("a.h5", "r+") as file:
        del file["deformables/gel/position"]
        file.create_dataset("deformables/gel/position", (7, count, 3), "f4", chunks=(1, 256, 3))


CRAFTS = {
    "edges reaches beyond": lambda: edit("deformables/gel/edges", (3, 1), 10**6),
    "faces reaches beyond": lambda: edit("deformables/gel/faces", (0, 0), -1),
    "tetrahedra reaches beyond": lambda: edit("deformables/gel/tetrahedra", (0, 3), 2**32),
    "torn_at has the wrong shape": lambda: resize("deformables/gel/torn_at", lambda a: a[1:]),
    "faces has the wrong shape": lambda: resize("deformables/gel/faces", lambda a: a[:, :2]),
    "edges has the wrong type": lambda: resize("deformables/gel/edges", lambda a: a * 1.0),
    "velocity has the wrong shape": lambda: resize("deformables/gel/velocity", lambda a: a[:-1]),
    "position has the wrong shape": lambda: claim_vertices(10**6),
    "state has the wrong shape": lambda: resize("deformables/gel/state", lambda a: a[:3]),
    "has no vertices": lambda: resize("deformables/gel/mass", lambda a: a[:0]),
    "no sound radius": lambda: set_radius(np.nan),
}


@pytest.mark.parametrize("fault", CRAFTS)
def test_a_crafted_file_is_refused(talus, made, fault):
    made()
    CRAFTS[fault]()
    for line in ("dump a.h5 deformables.gel.volume", "render a.h5 --size 32x32 -j1 -o x.png",
                 "export a.h5 -j1 -o x.obj", "query a.h5 --at 0 ray 0,0,9 0,0,-1"):
        message = talus(*line.split(), status=2).stderr
        assert message.startswith("a.h5: error: the file is damaged") and fault in message
    with pytest.raises(package.RecordingError), package.open("a.h5") as run:
        run.vertices("gel")
        run.series("deformables.gel.state")
