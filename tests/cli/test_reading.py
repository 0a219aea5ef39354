"""talus info, dump and hash, against what h5py reads."""

import csv
import io
import json
import os
import signal
from pathlib import Path

import h5py
import numpy as np

LEAVING = """\
dimensions: 2
duration: 0.1
origin: [1000, 0]
gravity: [0, -10]
parameters: {depth: 0.25, at: [1, 2], word: 'a "b"'}
output: {compression: gzip, particles_every: 0.1}
bounds: {min: [999, -0.03], max: [1002, 2]}
fluids:
  '=a,"b"': {spacing: 0.1, particles: [[1000.5, 0], [1001, 1]]}
probes:
  slow.one: {type: count, region: {type: box, min: [999, -1], max: [1002, 2]}, every: 0.02}
expect: {event: out_of_bounds, count: 1}
"""
FLUID = 'fluids."=a,\\"b\\""'


def table(talus, *words):
    return list(csv.DictReader(io.StringIO(talus("dump", *words).stdout)))


def test_info_tells_what_the_file_holds(talus):
    path = talus.record(LEAVING)
    info = json.loads(talus("info", path, "--json").stdout)
    with h5py.File(path) as file:
        assert int(info["hash"], 16) == file["frames/hash"][-1]
    assert (info["status"], info["frames"], info["time"], info["events"]) == ("complete", 3, 0.1, 1)
    assert info["parameters"] == {"depth": 0.25, "at": [1, 2], "word": 'a "b"'}
    assert info["fluids"]['=a,"b"']["count"] == 1
    assert info["probes"]["slow.one"]["samples"] == 6
    assert info["expect"][0]["passed"]
    text = talus("info", path).stdout
    for fact in info["hash"], "complete", "at: [1, 2]", '=a,"b": 1 particle,', "6 samples", "met {":
        assert fact in text


def test_info_prints_a_scene_that_runs_to_the_same_file(talus):
    path = talus.record(talus.tank[2], "--set", "fluids.water.density=900")
    again = talus.record(talus("info", path, "--scene").stdout, name="again")
    assert again.read_bytes() == path.read_bytes()


def test_every_listed_series_can_be_dumped(talus):
    path = talus.record(LEAVING)
    names = talus("info", path, "--series").stdout.splitlines()
    assert names == json.loads(talus("info", path, "--series", "--json").stdout)
    assert {'probes."slow.one"', "totals.momentum", f"{FLUID}.count"} <= set(names)
    assert table(talus, path, *names) == table(talus, path, "probes", "Totals", "fluids")


def test_vector_series_has_a_column_for_each_component_with_all_digits(talus, dimensions):
    path = talus.record(talus.tank[dimensions])
    rows = table(talus, path, "totals.momentum")
    assert list(rows[0]) == ["time"] + [f"totals.momentum.{axis}" for axis in "xyz"[:dimensions]]
    with h5py.File(path) as file:
        values = [[float(cell) for cell in row.values()][1:] for row in rows]
        assert values == file["totals/momentum"][:].tolist()


def test_series_on_different_clocks_share_one_time_column(talus):
    words = [talus.record(LEAVING), 'probes."slow.one"', "totals.mass"]
    rows = [list(row.values()) for row in table(talus, *words)]
    assert [row[0] for row in rows] == ["0", "0.02", "0.04", "0.05", "0.06", "0.08", "0.1"]
    assert [row[1] for row in rows] == ["2", "2", "2", "", "2", "1", "1"]
    assert [row[2] != "" for row in rows] == [True, False, False, True, False, False, True]
    objects = json.loads(talus("dump", *words, "--json").stdout)
    assert objects[1] == {"time": 0.02, 'probes."slow.one"': 2, "totals.mass": None}
    assert [row["time"] for row in table(talus, *words, "--at", "end")] == ["0.1"]
    assert [row["time"] for row in table(talus, *words, "--at", "0.041")] == ["0.04", "0.05"]


def test_particles_are_those_of_the_nearest_frame(talus, dimensions):
    path = talus.record(talus.tank[dimensions] + "output: {compression: gzip}\n")
    rows = table(talus, path, "fluids.water", "--at", 0.06)
    with h5py.File(path) as file:
        water = file["fluids/water"]
        frame = slice(*water["offset"][1:3])
        assert [int(row["id"]) for row in rows] == list(water["id"][frame])
        assert [np.float32(row["velocity.y"]) for row in rows] == list(water["velocity"][frame, 1])
        assert [np.float32(row["pressure"]) for row in rows] == list(water["pressure"][frame])
    assert {row["time"] for row in rows} == {"0.05"}


def test_particle_positions_are_in_world_coordinates(talus):
    rows = table(talus, talus.record(LEAVING), FLUID, "--at", 0)
    assert np.allclose([float(row["position.x"]) for row in rows], [1000.5, 1001], 0, 1e-6)


def test_events_keep_names_as_text(talus):
    path = talus.record(LEAVING)
    (event,) = table(talus, path, "events")
    assert (event["time"], event["kind"]) == ("0.08", "out_of_bounds")  # 5 t² passes 0.03 at 0.077
    assert event["subject"] == "'=a,\"b\""
    assert json.loads(talus("dump", path, "events", "--json").stdout)[0]["subject"] == '=a,"b"'


def test_no_events_give_a_header_or_an_empty_array(talus):
    path = talus.record(talus.tank[2])
    assert talus("dump", path, "events").stdout.startswith("time,step,kind,subject,other,")
    assert json.loads(talus("dump", path, "events", "--json").stdout) == []


def test_wrong_request_prints_no_table(talus):
    path = talus.record(talus.tank[2] + "output: {particles: []}\n")
    for words, message in [
        ("", "--series"),
        ("totals.mass probes.dept", "probes.depth"),
        ("fluids.water", "needs --at"),
        ("fluids.water --at 0", "output.particles"),
        ("totals.mass --at 5", "goes from 0 s to 0.1 s"),
        ("totals.mass events", "dump it alone"),
        ("events --at 0", "does not apply"),
    ]:
        done = talus("dump", path, *words.split(), status=2)
        assert message in done.stderr and done.stdout == ""


def test_dump_into_a_closed_pipe_ends_silently(talus):
    reader, writer = os.pipe()
    os.close(reader)
    done = talus("dump", talus.record(LEAVING), "totals", stdout=writer, status=-signal.SIGPIPE)
    os.close(writer)
    assert done.stderr == ""


def test_hash_is_laid_out_as_sha256sum_does(talus):
    path = talus.record(LEAVING).rename("odd\\name\n.h5")
    with h5py.File(path) as file:
        hashes = [f"{value:016x}" for value in file["frames/hash"]]
    listing = talus("hash", path).stdout
    assert listing == f"\\{hashes[2]}  odd\\\\name\\n.h5\n"
    assert talus("hash", "--check", "-", "--quiet", input=listing).stdout == ""
    frames = [line.split() for line in talus("hash", "--frames", path).stdout.splitlines()]
    assert frames == [[hashes[0], "0", "0"], [hashes[1], "5", "0.05"], [hashes[2], "10", "0.1"]]
    (described,) = json.loads(talus("hash", "--frames", "--json", path).stdout)
    assert [frame["hash"] for frame in described["frames"]] == hashes


def test_check_finds_the_file_that_changed_and_the_one_that_is_gone(talus):
    paths = [talus.record(talus.tank[2], name=name) for name in ("a", "b c")]
    listing = "\ufeff# golden\n\n" + talus("hash", *paths).stdout
    Path("golden").write_bytes(listing.replace("\n", "\r\n").encode())
    assert talus("hash", "--check", "golden").stdout == "a.h5: OK\nb c.h5: OK\n"
    talus("run", "a.yaml", "-f", "--duration", 0.05)
    assert talus("hash", "--check=golden", status=1).stdout == "a.h5: FAILED\nb c.h5: OK\n"
    results = json.loads(talus("hash", "-c", "golden", "--json", status=1).stdout)
    assert [result["passed"] for result in results] == [False, True]
    paths[1].unlink()
    assert "b c.h5: FAILED open" in talus("hash", "-c", "golden", status=2).stdout
    assert talus("hash", *reversed(paths), status=2).stdout.endswith("  a.h5\n")


def test_list_that_checks_nothing_is_refused(talus):
    assert "empty" in talus("hash", "-c", "-", input="# none\n", status=2).stderr
    assert "<stdin>:2: error" in talus("hash", "-c", "-", input="\n12ab  a.h5\n", status=2).stderr
