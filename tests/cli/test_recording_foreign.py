"""Damaged recordings, files that are not ours, and files crafted to mislead a reader."""

import os
import random
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

SCENE = """\
dimensions: 2
duration: 0.2
bounds: {min: [-1, -0.1], max: [1, 1]}
output: {compression: gzip}
bodies: {tank: {shape: {type: container, min: [0.5, 0], max: [0.9, 0.5]}}}
fluids: {water: {spacing: 0.05, fill: {type: box, min: [0, 0], max: [0.2, 0.3]}}}
probes: {depth: {type: level, position: [0.1, 0]}}
"""
PARTICLES = ("dump", "x.h5", "fluids.water", "--at", 0)
PROBE = ("dump", "x.h5", "probes.depth")
EVENTS = ("dump", "x.h5", "events")
SHAPES = ("export", "x.h5", "-o", "x.obj")
COPY = ("export", "x.h5", "-o", "copy.h5")


@pytest.fixture(scope="module")
def original(talus, tmp_path_factory):
    return talus.record(SCENE, name=str(tmp_path_factory.mktemp("foreign") / "original"))


@pytest.fixture
def file(original, empty_folder):
    shutil.copy(original, "x.h5")
    with h5py.File("x.h5", "r+") as opened:
        yield opened


def refusal(talus, file, command):
    file.close()
    done = talus(*command, status=2)
    assert done.stderr.startswith("x.h5: error: ") and done.stderr.count("\n") == 1
    assert os.listdir() in (["x.h5"], ["x.h5", "trap"], ["trap", "x.h5"])
    return done.stderr


def replace(file, path, values=None, **options):
    del file[path]
    return file.create_dataset(path, data=values, **options)


def test_a_newer_format_is_refused_by_name(talus, file):
    file.attrs["format_version"] = 2
    del file["frames"]
    assert "format_version 2" in refusal(talus, file, ("info", "x.h5"))


def test_an_hdf5_file_of_another_program_is_not_ours(talus, file):
    del file.attrs["format"]
    assert "not a talus recording" in refusal(talus, file, ("info", "x.h5"))


@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, os.mkfifo, lambda p: p.write_text("a")])
def test_what_is_no_hdf5_file_is_not_ours(talus, make):
    make(Path("x.h5"))
    assert "not a talus recording" in talus("info", "x.h5", status=2).stderr


@pytest.mark.parametrize("length", [8, 100, 5000, -1])
def test_a_file_cut_short_is_damaged(talus, original, length):
    Path("x.h5").write_bytes(original.read_bytes()[:length])
    assert "damaged" in talus("info", "x.h5", status=2).stderr


def test_a_flipped_bit_is_reported_or_lies_in_unused_space(talus, original):
    whole = original.read_bytes()
    reported = 0
    for bit in random.Random(1).sample(range(64, 8 * len(whole)), 40):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        Path("x.h5").write_bytes(flipped)
        done = talus(*COPY, "--force", status=None)
        if done.returncode == 0:
            assert Path("copy.h5").read_bytes() == whole, bit
        else:
            assert done.returncode == 2 and "damaged" in done.stderr, (bit, done.stderr)
            reported += 1
    assert reported > 20


def test_a_file_rewritten_by_a_script_reads_the_same(talus, file, original):
    position = file["fluids/water/position"][:]
    replace(file, "fluids/water/position", position, chunks=(7, 1), compression="gzip")
    replace(file, "fluids/water/id", file["fluids/water/id"][:])
    file.attrs["title"] = "A text of variable length"
    file.attrs["format_version"] = np.int32(1)
    file.attrs["notes"] = ["of", "the", "user"]
    file.close()
    assert talus(*PARTICLES).stdout == talus("dump", original, *PARTICLES[2:]).stdout
    assert "variable length" in talus("info", "x.h5").stdout


def test_tiles_that_were_never_written_read_as_absent(talus, file):
    replace(file, "bodies/position", shape=(5, 1, 2), dtype="f8", chunks=(2, 1, 2))[0] = 3
    file.close()
    rows = talus("dump", "x.h5", "bodies.tank.position.x").stdout.splitlines()
    assert rows[1] == "0,3" and rows[-1].split(",")[1] in ("", "nan")


# Opening the trap, a pipe without a writer, would never end.

@pytest.mark.parametrize("path", ["probes/depth/value", "probes/depth", "probes"])
def test_links_are_not_followed(talus, file, path):
    os.mkfifo("trap")
    file.move(path, "moved")
    file[path] = h5py.SoftLink("/moved")
    assert "soft link" in refusal(talus, file, PROBE)
    with h5py.File("x.h5", "r+") as again:
        del again[path]
        again[path] = h5py.ExternalLink("trap", "/")
        assert "external link" in refusal(talus, again, PROBE)


def test_external_storage_is_not_read(talus, file):
    replace(file, "probes/depth/value", shape=(21,), dtype="f8", external=[("trap", 0, 168)])
    file.close()
    os.mkfifo("trap")
    assert "another file" in refusal(talus, file, PROBE)


def test_a_virtual_dataset_is_not_read(talus, file):
    layout = h5py.VirtualLayout((21,), "f8", maxshape=(None,))
    source = h5py.VirtualSource("trap", "value", (21,), maxshape=(None,))
    layout[:h5py.h5s.UNLIMITED] = source[:h5py.h5s.UNLIMITED]
    del file["probes/depth/value"]
    file.create_virtual_dataset("probes/depth/value", layout)
    file.close()
    os.mkfifo("trap")
    assert "virtual" in refusal(talus, file, PROBE)


def test_no_plugin_is_loaded(talus, file, tmp_path_factory, monkeypatch):
    value = replace(file, "probes/depth/value", shape=(21,), dtype="f8", chunks=(21,),
                    compression=32004, allow_unknown_filter=True)
    value.id.write_direct_chunk((0,), b"data")
    file.close()
    plugins = tmp_path_factory.mktemp("plugins")
    os.mkfifo(plugins / "libtrap.so")
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(plugins))
    assert "filter 32004" in refusal(talus, file, PROBE)


def test_paths_in_the_stored_scene_are_not_opened(talus, file):
    replace(file, "scene/yaml", np.array([b"include: [trap]"]))
    file.close()
    os.mkfifo("trap")
    for command in (("info", "x.h5"), SHAPES, COPY):
        talus(*command)


@pytest.mark.parametrize("path, row, value, command", [
    ("fluids/water/offset", 1, 2**62, PARTICLES),
    ("fluids/water/offset", 0, -1, PARTICLES),
    ("fluids/water/offset", -1, 10**6, PARTICLES),
    ("fluids/water/frame", -1, 5, PARTICLES),
    ("fluids/water/frame", 1, 0, PARTICLES),
    ("frames/time", 2, np.nan, PARTICLES),
    ("probes/depth/time", 3, 0, PROBE),
    ("events/subject", 0, 2, EVENTS),
    ("events/other", 0, -1, EVENTS),
    ("shapes/first", 0, -1, SHAPES),
    ("shapes/count", 0, 2, SHAPES),
    ("shapes/size", 0, np.inf, SHAPES),
    ("bodies/state", slice(None), 9, SHAPES),
    ("bodies/position", slice(None), np.nan, SHAPES),
])
def test_offsets_indices_and_times_are_checked(talus, file, path, row, value, command):
    replace(file, path, file[path][:])[row] = value
    assert "damaged" in refusal(talus, file, command)


@pytest.mark.parametrize("path, shape, dtype, command", [
    ("frames/hash", (2**50,), "u8", PROBE),
    ("frames/hash", (0,), "u8", PROBE),
    ("bodies/position", (2**40, 1, 2), "f8", COPY),
    ("fluids/water/position", (2**20, 2**40), "f4", PARTICLES),
    ("probes/depth/value", (21, 5), "f8", PROBE),
    ("probes/depth/value", (20,), "f8", PROBE),
    ("probes/depth/value", (21,), "f4", PROBE),
    ("probes/depth/value", (21,), "f8", PROBE),  # right, but never written
])
def test_sizes_and_types_are_checked(talus, file, path, shape, dtype, command):
    replace(file, path, shape=shape, dtype=dtype, chunks=(1,) * len(shape),
            maxshape=(None,) * len(shape))
    assert "damaged" in refusal(talus, file, command)


@pytest.mark.parametrize("size", [8, 10**7])
def test_a_chunk_that_unpacks_to_the_wrong_size_is_damage(talus, file, size):
    value = replace(file, "probes/depth/value", shape=(21,), dtype="f8", compression="gzip")
    value.id.write_direct_chunk((0,), zlib.compress(bytes(size)))
    assert "damaged" in refusal(talus, file, PROBE)


@pytest.mark.parametrize("name, value", [("dimensions", 4), ("step", 0.0), ("status", "fine"),
                                         ("seed", "x"), ("compression_level", 99)])
def test_root_attributes_are_checked(talus, file, name, value):
    file.attrs[name] = value
    assert f"attribute {name}" in refusal(talus, file, ("info", "x.h5"))


def test_groups_that_contain_each_other_end_the_reading(talus, file):
    file["probes/a"] = file["probes/b"] = file["probes"]
    assert "damaged" in refusal(talus, file, PROBE)
