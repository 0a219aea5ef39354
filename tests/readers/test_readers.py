"""Real readers find the recorded numbers in what talus writes: `make check-readers`."""

import json
import os
import subprocess
from pathlib import Path

import exported
import numpy as np
import pytest
from conftest import *  # noqa: F401, F403: the fixtures of tests/cli
from numpy.testing import assert_allclose, assert_array_equal
from recorded import save
from test_view_bodies import assert_same_points, brick_corners, flight
from test_view_deformables import drift, tear_in_the_file, whole_faces

HERE = Path(__file__).resolve().parent
WATER = '=вода, <"水">'
SURFACE = WATER + " surface"
BALL = "a 'ball' & \\ 💧"
SPACING = 0.04


def record(talus, dimensions, out=0):
    """Water runs off a shelf and out of the bounds, so that the number of particles changes."""

    def point(x, y, z):
        return [out + x, y, z] if dimensions == 3 else [out + x, z]

    scene = {
        "title": WATER,
        "dimensions": dimensions,
        "duration": 0.3,
        "origin": point(0, 0, 0),
        "output": {"compression": "gzip"},
        "bounds": {"min": point(-1, -1, -0.1), "max": point(1, 1, 1)},
        "bodies": {
            "shelf": {
                "type": "static",
                "shape": {"type": "box", "min": point(0, 0, -0.1), "max": point(0.3, 0.2, 0)},
            },
            BALL: {
                "type": "static",
                "shape": {"type": "sphere", "radius": 0.1, "position": point(0.7, 0.3, 0.5)},
            },
        },
        "fluids": {WATER: {
            "spacing": SPACING,
            "fill": {"type": "box", "min": point(0, 0, 0), "max": point(0.4, 0.2, 0.2)},
        }},
    }
    recording = talus.record(json.dumps(scene, ensure_ascii=False))
    truth = exported.recorded(recording, WATER)
    assert len(truth[0][1].points) > len(truth[-1][1].points) > 0
    return recording, truth


def read(reader, path):
    readers = Path(os.environ["READERS"])
    command = {
        "vtk": [readers / "vtk/bin/python", HERE / "in_vtk.py", "vtk"],
        "paraview": [readers / "paraview/bin/pvpython", HERE / "in_vtk.py", "paraview"],
        "usd": [readers / "openusd/bin/python", HERE / "in_usd.py"],
        "khronos": ["node", HERE / "validate_gltf.js"],
        "blender": ["blender", "-b", "--python-exit-code", "1", "-P", HERE / "in_blender.py", "--"],
    }[reader]
    environment = {**os.environ, "NODE_PATH": readers / "node_modules"}
    if reader == "blender":  # it takes its Python library from the first python3 on the PATH
        environment["PATH"] = "/usr/bin:" + environment["PATH"]
    done = subprocess.run([*command, path, "report.json"], env=environment, capture_output=True,
                          text=True, errors="replace")
    assert done.returncode == 0 and "ERR|" not in done.stderr, done.stdout + done.stderr
    return json.loads(Path("report.json").read_text())


def volume_of(particles, dimensions):
    return pytest.approx(len(particles.points) * SPACING**dimensions, rel=0.01)


@pytest.mark.parametrize("reader, kind", [("vtk", "vtkhdf"), ("paraview", "pvd")])
def test_vtk_and_paraview(talus, dimensions, reader, kind):
    recording, truth = record(talus, dimensions, out=10000)
    talus("export", recording, "-o", f"out.{kind}", "--surface", "--particles")
    frames = read(reader, f"out.{kind}")
    assert [time for time, _ in frames] == pytest.approx([time for time, _ in truth])
    for (_, frame), (_, particles) in zip(frames, truth):
        assert list(frame) == [WATER, SURFACE, BALL, "shelf"]
        assert_allclose(frame[WATER]["points"], particles.points, atol=1e-11, rtol=0)
        assert frame[WATER]["vertices"] == len(particles.points)
        for name, values in particles.fields.items():
            assert_array_equal(frame[WATER]["fields"][name], values)
        assert frame[SURFACE]["bad_edges"] == 0
        assert frame[SURFACE]["normals"] == (dimensions == 3)
        assert frame[SURFACE]["volume"] == volume_of(particles, dimensions)
        assert frame["shelf"]["volume"] == pytest.approx(0.006 if dimensions == 3 else 0.03, 1e-4)


def test_openusd(talus, dimensions):
    recording, truth = record(talus, dimensions, out=10000)
    talus("export", recording, "-o", "out.usda", "--surface", "--particles")
    stage = read("usd", "out.usda")
    assert (stage["faults"], stage["metres"]) == ([], 1)
    assert stage["up"] == ("Z" if dimensions == 3 else "Y")
    assert [time for time, _ in stage["frames"]] == pytest.approx([time for time, _ in truth])
    for (_, frame), (_, particles) in zip(stage["frames"], truth):
        assert list(frame) == [WATER, SURFACE, BALL, "shelf"]
        assert {prim["shader"] for prim in frame.values()} == {"UsdPreviewSurface"}
        assert_allclose(frame[WATER]["points"], particles.points, atol=1e-7, rtol=0)
        for name, values in particles.fields.items():
            assert_array_equal(frame[WATER]["fields"][name], values)
        surface = frame[SURFACE]
        mesh = exported.Piece(np.array(surface["points"]), np.reshape(surface["corners"], (-1, 3)))
        assert mesh.closed() and mesh.volume() == volume_of(particles, dimensions)


@pytest.mark.parametrize("words", ["", "--surface --particles", "--at 0.1", "--only shelf"])
def test_the_khronos_validator(talus, dimensions, words):
    talus("export", record(talus, dimensions, out=10000)[0], "-o", "out.glb", *words.split())
    assert read("khronos", "out.glb")["issues"]["messages"] == []


def test_blender_plays_gltf_upright(talus, dimensions):
    recording, truth = record(talus, dimensions)
    talus("export", recording, "-o", "out.glb", "--surface", "--particles")
    for number, (frame, (_, particles)) in enumerate(zip(read("blender", "out.glb"), truth)):
        assert len(frame) == 4 and all(thing["materials"] for thing in frame.values())
        beads = np.reshape(frame[f"{WATER} {number:04}"]["points"], (-1, 12, 3)).mean(axis=1)
        axes = [0, 1, 2] if dimensions == 3 else [0, 2, 1]
        assert_allclose(beads[:, axes], particles.points, atol=1e-6)
        assert frame[f"{SURFACE} {number:04}"]["volume"] == volume_of(particles, dimensions)
        assert np.max(frame[BALL]["points"], axis=0)[2] == pytest.approx(0.6)


@pytest.mark.parametrize("kind, name", [("obj", WATER), ("ply", "out")])
def test_blender_finds_a_closed_surface(talus, kind, name):
    recording, truth = record(talus, 3)
    talus("export", recording, "-o", f"out.{kind}", "--surface")
    water = read("blender", f"out.{kind}")[0][name]
    assert water["closed"] and water["volume"] == volume_of(truth[-1][1], 3)


@pytest.mark.parametrize("reader, kind", [("usd", "usda"), ("blender", "glb"), ("vtk", "vtkhdf")])
def test_bodies_move_come_and_go(talus, dimensions, reader, kind):
    recording = talus.record(flight(dimensions))
    talus("export", recording, "-o", f"out.{kind}", *("--depth", 0) * (dimensions == 2))
    report = read(reader, f"out.{kind}")
    if reader == "usd":
        assert report["faults"] == []
        report = report["frames"]
    elif reader == "blender":
        assert read("khronos", "out.glb")["issues"]["messages"] == []
        report = list(enumerate(report))
    assert len(report) == 7
    for number, (_, frame) in enumerate(report):
        del frame["wall"]
        found = np.concatenate([np.reshape(thing["points"], (-1, 3)) for thing in frame.values()])
        if (reader, dimensions) == ("blender", 2):
            found = found[:, [0, 2, 1]]
        wanted = brick_corners(recording, number, dimensions)
        assert_same_points(found, np.concatenate(list(wanted.values())))


@pytest.mark.parametrize("reader, kind", [
    ("usd", "usda"), ("vtk", "vtkhdf"), ("paraview", "pvd"), ("blender", "glb")])
def test_deformables_move_and_tear(talus, reader, kind):
    talus("run", save(drift(3, far=0)))
    run = tear_in_the_file()
    talus("export", "a.h5", "-o", f"out.{kind}")
    report = read(reader, f"out.{kind}")
    if reader == "usd":
        assert report["faults"] == []
    frames = enumerate(report) if reader == "blender" else report
    frames = [frame for _, frame in (report["frames"] if reader == "usd" else frames)]
    assert len(frames) == 7
    for number, (frame, time) in enumerate(zip(frames, run["frames/time"])):
        (sheet,) = [thing for name, thing in frame.items() if name[:5] == "sheet"]
        faces = whole_faces(run, "sheet", time)
        wanted = run.vertices("sheet")[number]
        assert_allclose(sheet["points"], wanted[np.unique(faces)] if kind == "glb" else wanted,
                        atol=1e-5)
        if reader == "usd":
            assert (sheet["corners"], frame["cord"]["curves"]) == (faces.ravel().tolist(), [9])
        elif reader != "blender":
            assert (sheet["faces"], frame["cord"]["lines"]) == (len(faces), 8)


def test_the_khronos_validator_on_deformables(talus, dimensions):
    talus("run", save(drift(dimensions)))
    tear_in_the_file()
    talus("export", "a.h5", "-o", "out.glb")
    assert read("khronos", "out.glb")["issues"]["messages"] == []


@pytest.fixture
def compressed(talus):
    """A recording in zstd, which needs the plugin, and the velocities in it."""
    recording, truth = record(talus, 3)
    talus("export", recording, "-o", "zstd.h5", "--compression", "zstd")
    return np.concatenate([particles.fields["velocity"] for _, particles in truth])


def with_hdf5(program, *words, plugins):
    path = Path(os.environ["READERS"], "h5py/bin", program)
    return subprocess.run([path, *words], env={"HDF5_PLUGIN_PATH": plugins}, capture_output=True)


def test_h5dump_reads_gzip_alone_and_zstd_with_the_plugin(talus, compressed):
    words = ("-d", f"/fluids/{WATER}/velocity", "-b", "LE", "-o", "raw")
    assert with_hdf5("h5dump", *words, "zstd.h5", plugins=".").returncode != 0
    for path, plugins in ("scene.h5", "."), ("zstd.h5", talus.program.parent / "plugin"):
        assert with_hdf5("h5dump", *words, path, plugins=plugins).returncode == 0
        assert_array_equal(np.fromfile("raw", "<f4"), compressed.ravel())


def test_h5py_reads_zstd_with_the_plugin(talus, compressed):
    script = f"import h5py; h5py.File('zstd.h5')[{f'fluids/{WATER}/velocity'!a}][:].tofile('raw')"
    assert with_hdf5("python", "-c", script, plugins=".").returncode != 0
    done = with_hdf5("python", "-c", script, plugins=talus.program.parent / "plugin")
    assert done.returncode == 0, done.stderr
    assert_array_equal(np.fromfile("raw", "<f4"), compressed.ravel())


def test_the_python_package_installs_and_needs_no_plugin(talus, compressed):
    install = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--target", ".")
    done = with_hdf5("pip", "install", *install, talus.source / "formats/python", plugins=".")
    assert done.returncode == 0, done.stderr
    script = f"""
import numpy, talus
run = talus.open("zstd.h5")
frames = [run.particles({WATER!a}, time)["velocity"] for time in run.times]
numpy.concatenate(frames).tofile("raw")
"""
    done = with_hdf5("python", "-W", "error", "-c", script, plugins=".")
    assert done.returncode == 0, done.stderr
    assert_array_equal(np.fromfile("raw", "<f4"), compressed.ravel())
