"""talus export. tests/readers/ opens the same formats with the programs that they are for."""

import json
import os
import resource
import signal
from pathlib import Path

import exported
import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SPACING = 0.05
GEOMETRY = ["vtkhdf", "pvd", "usda", "glb", "obj", "ply"]
GZIP = ("--set", "output.compression=gzip")
ODD_NAMES = ['=1+"a", <b> & \'c\'', "вода 水 💧", "3 #d \\e", "a b", "a_b"]

# Six particles fall out of the bounds in two rows, so that frames have 6, then 3, then none.
FALLING = """
    duration: 0.4
    output: {every: 0.1, compression: gzip}
    bounds: {min: [-1, -1, 0], max: [1, 1, 2]}
    fluids:
      water:
        spacing: 0.05
        particles: [[0, 0, 0.1], [0.3, 0, 0.1], [0.6, 0, 0.1],
                    [0, 0, 0.6], [0.3, 0, 0.6], [0.6, 0, 0.6]]
"""


@pytest.fixture(scope="module")
def tanks(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tanks")
    fields = ("--set", "output.particles=[id, position, velocity, pressure, density, vorticity]")
    return {d: talus.record(talus.tank[d], *GZIP, *fields, name=folder / f"{d}") for d in (2, 3)}


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def frame_at(talus, recording, kind, time, *words, dimensions=3):
    """Exports, and gives {name: Piece} at that time."""
    path = f"out.{kind}"
    moment = ("--at", time) if kind in ("obj", "ply") else ()
    talus("export", recording, "-o", path, "--force", *moment, *words)
    if kind == "glb":
        return exported.Glb(path).at(time, dimensions)
    if kind in ("obj", "ply"):
        return exported.obj(path) if kind == "obj" else {"water": exported.ply(path)}
    return min(getattr(exported, kind)(path), key=lambda frame: abs(frame[0] - time))[1]


def centers(piece, kind):
    return piece.points.reshape(-1, 12, 3).mean(axis=1) if kind == "glb" else piece.points


@pytest.mark.parametrize("kind", ["vtkhdf", "pvd"])
def test_paraview_gets_every_frame_and_field_exactly(talus, tanks, dimensions, kind):
    talus("export", tanks[dimensions], "-o", f"out.{kind}")
    frames, truth = getattr(exported, kind)(f"out.{kind}"), exported.recorded(tanks[dimensions])
    assert [time for time, _ in frames] == pytest.approx([0, 0.05, 0.1])
    for (_, frame), (_, particles) in zip(frames, truth):
        assert list(frame) == ["water", "tank"]
        assert_array_equal(frame["water"].points, particles.points)
        assert set(frame["water"].fields) == {"fluid", *particles.fields}
        for name, values in particles.fields.items():
            assert_array_equal(frame["water"].fields[name], values)
        assert frame["tank"].closed()


def test_vtkhdf_needs_no_plugin(talus):
    talus("export", talus.record(talus.tank[2]), "-o", "out.vtkhdf")
    with h5py.File("out.vtkhdf") as file:
        assert file["VTKHDF/Assembly/water/Points"].compression == "gzip"


def test_usd_has_the_axis_units_rate_and_fields(talus, tanks, dimensions):
    water = frame_at(talus, tanks[dimensions], "usda", 0.1)["water"]
    text = Path("out.usda").read_text()
    axis = "Z" if dimensions == 3 else "Y"
    assert f' upAxis = "{axis}"\n' in text
    for line in "metersPerUnit = 1", "framesPerSecond = 20", "endTimeCode = 2":
        assert f" {line}\n" in text
    truth = exported.recorded(tanks[dimensions])[-1][1].fields
    for name, ours in ("id", "ids"), ("velocity", "velocities"), ("pressure", "pressure"):
        assert_array_equal(water.fields[ours].astype(np.float32), truth[name].ravel())
    assert set(water.fields["widths"]) == {SPACING}


def test_ply_has_the_fields_of_the_particles(talus, tanks):
    fields = frame_at(talus, tanks[3], "ply", 0.1)["water"].fields
    truth = exported.recorded(tanks[3])[-1][1].fields
    assert_array_equal(fields["id"], truth["id"])
    assert_array_equal(fields["pressure"], truth["pressure"])
    assert_array_equal(fields["velocity_z"], truth["velocity"][:, 2])


@pytest.mark.parametrize("kind", GEOMETRY)
def test_particles_are_where_they_were_recorded(talus, tanks, dimensions, kind):
    time, truth = exported.recorded(tanks[dimensions])[1]
    water = frame_at(talus, tanks[dimensions], kind, time, dimensions=dimensions)["water"]
    assert_allclose(centers(water, kind), truth.points, atol=1e-7, rtol=0)


@pytest.mark.parametrize("kind", GEOMETRY)
def test_the_surface_is_closed_and_holds_the_liquid(talus, tanks, dimensions, kind):
    frame = frame_at(talus, tanks[dimensions], kind, 0.1, "--surface", dimensions=dimensions)
    water = frame["water"]
    assert water.volume() == pytest.approx(0.2 * 0.3 * (0.15 if dimensions == 3 else 1), rel=0.01)
    assert water.closed() or (kind, dimensions) == ("glb", 2)  # split where it is shaded flat


def test_particles_and_surface_can_be_had_together(talus, tanks):
    frame = frame_at(talus, tanks[3], "vtkhdf", 0, "--surface", "--particles")
    assert list(frame) == ["water", "water surface", "tank"]


def test_depth_sets_how_far_back_a_2d_scene_reaches(talus, tanks):
    for depth in 0, 0.25:
        for piece in frame_at(talus, tanks[2], "obj", 0, "--surface", "--depth", depth).values():
            assert set(piece.points[:, 2]) == {0, -depth}


def test_containers_are_a_frame_unless_asked_for_whole(talus, tanks):
    assert frame_at(talus, tanks[3], "glb", 0)["tank"].volume() < 0.02 * 0.5 * 0.15 * 0.5
    whole = frame_at(talus, tanks[3], "glb", 0, "--containers", "whole")["tank"]
    assert whole.volume() == pytest.approx(0.7 * 0.35 * 0.6 - 0.5 * 0.15 * 0.5, rel=1e-5)
    assert exported.Glb("out.glb").json["materials"][-1]["alphaMode"] == "BLEND"


def test_bodies_are_placed_joined_chosen_and_hidden(talus):
    recording = talus.record("""
        duration: 0.01
        bodies:
          ghost: {type: static, shape: {type: sphere, radius: 1, visible: false}}
          peg: {type: static, repeat: 3, position: [i, 5, 0], rotation: [0, 0, 90],
                shape: {type: box, size: [0.2, 0.4, 0.6]}}
          plain: {shape: {type: plane}}
    """)
    frame = frame_at(talus, recording, "obj", 0)
    assert list(frame) == ["peg/0", "peg/1", "peg/2", "plain"]
    assert_allclose(frame["peg/2"].points.max(axis=0), [2.2, 5.1, 0.3])
    assert frame["plain"].points[:, 2].max() == 0 and frame["plain"].points[:, 1].max() > 5.1
    (pegs,) = frame_at(talus, recording, "vtkhdf", 0, "--only", "peg").values()
    assert set(pegs.fields["body"]) == {1, 2, 3}
    talus("export", recording, "-o", "peg.ply", "--only", "peg/1")
    assert exported.ply("peg.ply").volume() == pytest.approx(0.048, rel=1e-5)


@pytest.mark.parametrize("kind", GEOMETRY)
def test_the_number_of_particles_may_change_and_reach_none(talus, kind):
    recording = talus.record(FALLING)
    for time, count in (0.1, 6), (0.2, 3), (0.4, 0):
        assert len(centers(frame_at(talus, recording, kind, time)["water"], kind)) == count
    assert len(frame_at(talus, recording, kind, 0.4, "--surface")["water"].points) == 0


@pytest.mark.parametrize("kind", GEOMETRY)
def test_a_scene_10_km_out_keeps_its_precision(talus, kind):
    recording = talus.record("""
        duration: 0.01
        origin: [10000, -10000, 0]
        output: {compression: gzip}
        bodies:
          floor: {shape: {type: plane}}
          post:
            type: static
            shapes: [{type: box, size: [0.01, 0.01, 1], position: [10000.2001, -10000, 0]}]
        fluids:
          water:
            spacing: 0.007
            fill: {type: sphere, radius: 0.015, position: [10000, -10000, 0.1]}
    """)
    frame = frame_at(talus, recording, kind, 0)
    truth = exported.recorded(recording)[0][1].points
    assert_allclose(centers(frame["water"], kind), truth, atol=1e-7, rtol=0)
    if kind != "ply":
        assert frame["post"].points[:, 0].max() == pytest.approx(10000.2051, abs=1e-6)


@pytest.mark.parametrize("kind", GEOMETRY[:-1])
def test_names_stay_text(talus, kind):
    scene = {
        "title": ODD_NAMES[0],
        "duration": 0.01,
        "fluids": {ODD_NAMES[0]: {"spacing": 0.1, "particles": [[0, 0, 5]]}},
        "bodies": {name: {"shape": {"type": "plane"}} for name in ODD_NAMES[1:]},
    }
    recording = talus.record(json.dumps(scene, ensure_ascii=False))
    assert sorted(frame_at(talus, recording, kind, 0)) == sorted(ODD_NAMES)


def test_a_pvd_under_an_odd_name_finds_its_files(talus, tanks):
    Path("a folder").mkdir()
    talus("export", tanks[2], "-o", 'a folder/=<"é">, &.PVD')
    assert len(exported.pvd('a folder/=<"é">, &.PVD')) == 3


def test_a_window_gives_numbered_files_and_no_time_gives_the_last(talus, tanks):
    talus("export", tanks[2], "-o", "part.ply", "--from", "0.05")
    talus("export", tanks[2], "-o", "last.ply")
    assert sorted(os.listdir()) == ["last.ply", "part_0001.ply", "part_0002.ply"]
    assert Path("last.ply").read_bytes() == Path("part_0002.ply").read_bytes()


def test_only_frames_with_particles_are_exported(talus):
    recording = talus.record(FALLING, "--set", "output.particles_every=0.2")
    talus("export", recording, "-o", "out.vtkhdf", "--from", "0.1", "--to", "end")
    assert [time for time, _ in exported.vtkhdf("out.vtkhdf")] == pytest.approx([0.2, 0.4])


def test_h5_recompresses_without_changing_the_result(talus):
    recording = talus.record(talus.tank[2])
    talus("export", recording, "-o", "plain.h5", "--compression", "gzip", "--level", "9")
    talus("diff", recording, "plain.h5")
    with h5py.File("plain.h5") as file:
        position = file["fluids/water/position"]
        assert (position.compression, position.compression_opts) == ("gzip", 9)


def test_h5_is_cut_to_a_window_or_a_frame(talus):
    recording = talus.record(FALLING)
    truth = exported.recorded(recording)
    for words, frames in (["--from", 0.1, "--to", 0.3], truth[1:4]), (["--at", 0.21], truth[2:3]):
        talus("export", recording, "-o", "cut.h5", "-f", *words)
        cut = exported.recorded("cut.h5")
        assert [time for time, _ in cut] == [time for time, _ in frames]
        assert_array_equal(cut[0][1].points, frames[0][1].points)


def test_an_unfinished_run_can_be_exported(talus, tanks):
    journal = talus.unfinished(talus.tank[2])
    water = frame_at(talus, journal, "ply", 0.1)["water"]
    assert_allclose(water.points, exported.recorded(tanks[2])[2][1].points, atol=1e-7)
    done = talus("export", "scene.h5", "-o", "start.vtkhdf", "--to", "0.1")
    assert "has not ended" in done.stderr and len(exported.vtkhdf("start.vtkhdf")) == 3
    assert talus("export", journal, "-o", "copy.h5", "--to", "0.1", "--quiet").stderr == ""


@pytest.mark.parametrize("kind", GEOMETRY)
def test_the_bytes_do_not_depend_on_the_threads(talus, tanks, kind):
    talus("export", tanks[3], "-o", f"out.{kind}", "--surface", "-j", 1)
    one = files()
    talus("export", tanks[3], "-o", f"out.{kind}", "--surface", "-j", 3, "--force")
    assert files() == one


@pytest.mark.parametrize("kind", [*GEOMETRY, "h5"])
def test_an_existing_file_needs_force_and_the_input_is_never_replaced(talus, tanks, kind):
    Path("in.h5").write_bytes(tanks[2].read_bytes())
    Path(f"out.{kind}").write_text("mine")
    Path(f"link.{kind}").symlink_to("in.h5")
    before = files()
    assert "--force" in talus("export", "in.h5", "-o", f"out.{kind}", status=2).stderr
    talus("export", "in.h5", "-o", f"link.{kind}", "--force", status=2)
    assert files() == before


def test_one_file_of_a_set_that_exists_stops_them_all(talus, tanks):
    Path("out_0002.obj").write_text("mine")
    done = talus("export", tanks[2], "-o", "out.obj", "--from", 0, status=2)
    assert "out_0002.obj" in done.stderr
    assert os.listdir() == ["out_0002.obj"]


@pytest.mark.parametrize("kind", GEOMETRY)
def test_a_full_disk_leaves_the_earlier_export(talus, tanks, kind):
    window = ("-o", f"out.{kind}", "--from", 0)
    talus("export", tanks[3], *window)
    before = files()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    done = talus("export", tanks[3], *window, "--surface", "--force", status=4, preexec_fn=limit)
    assert "cannot write: File too large" in done.stderr
    assert files() == before


def test_a_signal_leaves_no_file_of_a_set(talus, tanks):
    os.mkfifo("out_0002.obj")  # the export waits here, with two frames written
    with talus.start("export", tanks[2], "-o", "out.obj", "--from", 0) as export:
        while len(os.listdir()) < 3:
            assert export.poll() is None
        export.terminate()
    assert export.returncode == -signal.SIGTERM
    assert os.listdir() == ["out_0002.obj"]


def test_a_damaged_frame_leaves_nothing(talus, tanks):
    with h5py.File(tanks[3]) as file:
        chunk = file["fluids/water/pressure"].id.get_chunk_info(0)
    data = bytearray(tanks[3].read_bytes())
    data[chunk.byte_offset + chunk.size // 2] ^= 1
    Path("bad.h5").write_bytes(data)
    assert "damaged" in talus("export", "bad.h5", "-o", "out.pvd", status=2).stderr
    assert os.listdir() == ["bad.h5"]


@pytest.mark.parametrize("words, cause", [
    ("", "name the output with -o"),
    ("-o out.stl", "unknown format"),
    ("-o missing/out.glb", "its folder does not exist"),
    ("-o out.obj --at 5", "no frame at 5 s; the frames run from 0 to 0.1 s"),
    ("-o out.pvd --from 0.01 --to 0.02", "no frame lies in that window"),
    ("-o out.h5 --from 1", "no frame lies in that window"),
    ("-o out.glb --from 0.1 --to 0", "--from is later than --to"),
    ("-o out.glb --at 0 --to 1", "either --at"),
    ("-o out.glb --only watre", 'did you mean "water"?'),
    ("-o out.glb --only tank --surface", "--surface needs a fluid"),
    ("-o out.glb --depth 1", "--depth applies only to 2D"),
    ("-o out.glb --compression gzip", "--compression applies only to .h5"),
    ("-o out.h5 --surface", "--surface does not apply to .h5"),
    ("-o out.h5 --level 3", "--level needs --compression"),
    ("-o out.h5 --compression gzip --level 12", "9"),
    ("-o out.ply --surface --particles", "not both"),
])
def test_bad_usage_is_named_and_writes_nothing(talus, tanks, words, cause):
    assert cause in talus("export", tanks[3], *words.split(), status=2).stderr
    assert os.listdir() == []


def test_a_recording_without_positions_says_how_to_get_them(talus):
    recording = talus.record(talus.tank[2], "--set", "output.particles=[]")
    assert "output.particles" in talus("export", recording, "-o", "out.glb", status=2).stderr
    assert list(frame_at(talus, recording, "obj", 0, "--only", "tank")) == ["tank"]
