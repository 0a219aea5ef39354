"""Every reader, on damaged and crafted copies of recordings that have all kinds of things.

Cases are seeded. $TALUS_CASES is how many of each kind to try with every reader, as `make validate`
does; without it, a few are tried with a few readers each.
"""

import os
import random
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from test_recording import GZIP, datasets

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "formats" / "python"))
import talus as package  # noqa: E402

CASES = int(os.environ.get("TALUS_CASES", 0))

SHEETS = "".join(f"g {name}\nv -1 -1 {z}\nv 1 -1 {z}\nv 0 1 {z}\nf -3 -2 -1\n"
                 for name, z in [("top", 3), ("low", 2)])
SCENES = {
    "bodies": """
        duration: 0.1
        output: {contacts: true}
        prototypes:
          rock: {shape: {type: hull, points: [[0, 0, 0], [0.4, 0, 0], [0, 0.3, 0], [0, 0, 0.2]]}}
        bodies:
          ground: {shape: {type: heightfield, height: x * y / 99, size: [9, 9], cells: [2, 2]}}
          rack:
            shape: {type: mesh, file: sheets.obj, surfaces: {top: {filter: {intersection: a}}}}
          crate: {shape: {type: box, size: [0.5, 0.5, 0.5]}, position: [0, 0, 0.25]}
          lamp: {shape: {type: capsule, radius: 0.1, length: 0.2}, position: [0, 0, 1]}
          can: {shape: {type: cylinder, radius: 0.1, length: 0.2}, position: [0, 0, 4]}
        joints:
          cord: {type: distance, bodies: lamp, anchors: [[0, 0, 1], [0, 0, 1.5]]}
        timeline:
          - {at: 0.02, spawn: {name: rock, prototype: rock, position: [-0.1, -0.1, 5]}}
        probes:
          eye: {type: ray, position: [0, 0, 9], direction: [0, 0, -1]}
        expect:
          - {series: probes.eye, above: 0}
        """,
    "deformables": """
        duration: 0.1
        bodies:
          ground: {shape: {type: plane}, position: [0, 0, -1]}
        deformables:
          rag: {type: cloth, size: [1, 1], cells: [3, 3], mass: 1, stiffness: 20, tear: 0.02,
                pins: [{vertices: [0, 3]}]}
          cord: {type: rope, from: [0, 0, 1], to: [1, 0, 1], segments: 4, mass: 1}
          gel: {type: solid, shape: {type: box, size: [1, 1, 1]}, position: [0, 0, 3], mass: 1,
                spacing: 0.5, elastic_modulus: 100, tear: 0.05, angular_velocity: [0, 0, 600]}
        probes:
          eye: {type: ray, position: [0, 0, 9], direction: [0, 0, -1]}
        """,
    "liquid": """
        dimensions: 2
        duration: 0.1
        bodies:
          tank: {shape: {type: container, min: [-0.2, 0], max: [0.5, 0.5]}}
        fluids:
          water: {spacing: 0.05, fill: {type: box, min: [-0.2, 0], max: [0.2, 0.2]}}
        probes:
          depth: {type: level, position: [0.1, 0]}
        """,
}
READERS = """
    info x.h5 --json
    hash x.h5 --frames
    diff x.h5 whole.h5
    dump x.h5 bodies totals probes
    dump x.h5 events
    plot x.h5 probes -o out.svg
    render x.h5 --at end --size 64x64 -j1 -o out.png
    export x.h5 -j1 -o out.glb
    export x.h5 -j1 -o out.vtkhdf
    export x.h5 -j1 -o out.usda
    export x.h5 -j1 -o out.h5
    replay x.h5 -q -j1
    fork x.h5 --at 0.1 --duration 0.13 -q -j1 -o out.h5
    fork x.h5 --at 0.03 --duration 0.05 -q -j1 -o out.h5
"""
OWN_READERS = {
    "bodies": """
        dump x.h5 joints
        dump x.h5 contacts
        query x.h5 --at end ray 0,0,9 0,0,-1 --all --mask a
        query x.h5 --at end sphere 0,0,2 3.05
        query x.h5 --at end box -1,-1,-1 0.1,0.1,5.1
        query x.h5 --at end density 0,0,5""",
    "deformables": """
        dump x.h5 deformables deformables.cord.stretch.1 deformables.rag.position.5
        dump x.h5 deformables.gel --at end
        dump x.h5 deformables.rag.edges --at end
        render x.h5 --color stretch --size 64x64 -j1 -o out.png
        export x.h5 -j1 -o out.ply
        query x.h5 --at end ray 0,0,9 0,0,-1 --all
        query x.h5 --at end box -1,-1,-1 0.1,0.1,3
        query x.h5 --at end density 0,0,3""",
    "liquid": """
        dump x.h5 fluids.water --at end
        query x.h5 --at end ray 0,9 0,-1 --all
        query x.h5 --at end sphere 0,1 2.5
        query x.h5 --at end density 0,0.1""",
}


def read_in_python():
    with package.open("x.h5") as run:
        found = [run.times, run.hash, run.scene, run.motion(), run.events(), run.expectations()]
        found += [run.series(path).values for path in run.series_paths()]
        found += [run.particles(fluid) for fluid in run.fluids]
        found += [run.vertices(name) for name in run.deformables]
        found += [run.mesh(0), run.contacts()] if run.joints else []
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        return repr(found)


class Subject:
    """A scene's recordings, and what each reader makes of them."""

    def __init__(self, talus, name, folder):
        self.talus = talus
        (folder / "sheets.obj").write_text(SHEETS)
        self.packed = talus.record(SCENES[name], "-j1", name=str(folder / "packed"))
        self.plain = talus.record(SCENES[name], "-j1", *GZIP, name=str(folder / "plain"))
        self.journal = talus.unfinished(SCENES[name], "-j1", name=str(folder / "killed"))
        lines = (READERS + OWN_READERS[name]).splitlines()
        self.readers = ["python"] + [line.strip() for line in lines if line.strip()]
        self.known = {}

    def read(self, reader):
        """Gives the status, and the result or the message."""
        if reader == "python":
            try:
                return 0, read_in_python()
            except (package.RecordingError, package.NotRecordedError) as error:
                return 2, str(error)
        done = self.talus(*reader.split(), status=None, text=False)
        written = sorted(Path().glob("out.*"))
        result = [done.stdout] + [path.read_bytes() for path in written]
        for path in written:
            path.unlink()
        message = done.stderr.decode(errors="replace")
        assert done.returncode in (0, 1, 2) and "Sanitizer" not in message, (reader, message)
        assert "runtime error" not in message, (reader, message)
        if done.returncode != 2:
            return done.returncode, result
        assert ": error: " in message and not written, (reader, message)
        return 2, message

    def choose(self, draw, whole, few=2):
        """Some readers, with what they make of the whole file, which is left as x.h5."""
        readers = self.readers if CASES else draw.sample(self.readers, few)
        for name in "x.h5", "whole.h5":
            shutil.copy(whole, name)
        for reader in readers:
            if (whole, reader) not in self.known:
                self.known[whole, reader] = self.read(reader)
                assert self.known[whole, reader][0] == 0, reader
        return {reader: self.known[whole, reader] for reader in readers}


@pytest.fixture(scope="module", params=SCENES)
def subject(request, talus, tmp_path_factory):
    return Subject(talus, request.param, tmp_path_factory.mktemp("readers"))


def damage(draw, whole):
    data = bytearray(whole.read_bytes())
    at = draw.randrange(len(data))
    if draw.random() < 0.2:
        del data[at:]
    else:
        data[at] ^= 1 << draw.randrange(8)
    Path("x.h5").write_bytes(data)


@pytest.mark.parametrize("seed", range(CASES or 6))
def test_damage_is_reported_or_changes_nothing(subject, seed):
    draw = random.Random(seed)
    readers = subject.choose(draw, subject.packed)
    damage(draw, subject.packed)
    for reader, right in readers.items():
        status, result = subject.read(reader)
        assert (status, result) == right or (status == 2 and "x.h5" in result), reader


@pytest.mark.parametrize("seed", range(CASES or 3))
def test_a_damaged_journal_is_reported_or_only_ends_earlier(subject, seed):
    draw = random.Random(seed)
    shutil.copy(subject.journal, "whole.h5")
    damage(draw, subject.journal)
    assert subject.read("diff x.h5 whole.h5 --common")[0] != 1
    for reader in draw.sample(subject.readers, 4 if CASES else 1):
        subject.read(reader)


def link_softly(file, path):
    file.move(path, "moved")
    file[path] = h5py.SoftLink("/moved")


def link_externally(file, path):
    del file[path]
    file[path] = h5py.ExternalLink("trap", "/")


def store_externally(file, path):
    old = file.pop(path)
    file.create_dataset(path, old.shape, old.dtype, external=[("trap", 0, h5py.h5f.UNLIMITED)])


def make_virtual(file, path):
    old = file.pop(path)
    layout = h5py.VirtualLayout(old.shape, old.dtype)
    layout[...] = h5py.VirtualSource("trap", "value", old.shape)
    file.create_virtual_dataset(path, layout)


def need_plugin(file, path):
    old = file.pop(path)
    new = file.create_dataset(path, old.shape, old.dtype, chunks=old.shape, compression=32004,
                              allow_unknown_filter=True)
    new.id.write_direct_chunk((0,) * old.ndim, b"data")


TRAPS = {"soft link": link_softly, "external link": link_externally, "virtual": make_virtual,
         "another file": store_externally, "filter 32004": need_plugin}


def draw_dataset(draw, file):
    return draw.choice(sorted(path for path, item in datasets(file).items() if item.size > 0))


@pytest.mark.parametrize("seed", range(CASES or len(TRAPS)))
def test_nothing_outside_the_file_is_opened(subject, seed, monkeypatch):
    """Opening a trap, a pipe without a writer, would never end."""
    draw = random.Random(seed)
    readers = subject.choose(draw, subject.plain)
    fact = list(TRAPS)[seed % len(TRAPS)]
    with h5py.File("x.h5", "r+") as file:
        path = draw_dataset(draw, file)
        group = path.rpartition("/")[0]
        TRAPS[fact](file, group if "link" in fact and draw.random() < 0.5 else path)
    for name in "trap", "libtrap.so", "sheets.obj":
        os.mkfifo(name)
    monkeypatch.setenv("HDF5_PLUGIN_PATH", os.getcwd())
    assert fact in subject.read("export x.h5 -o out.h5")[1]
    for reader, right in readers.items():
        status, result = subject.read(reader)
        unchanged = (status, result) == right or (status == 0 and "info" in reader)  # its size
        assert unchanged or (status == 2 and fact in result), (path, reader)


def distort(draw, values):
    if draw.random() < 0.2:
        return draw.choice([values[:-1], values[:0], np.concatenate([values, values]),
                            values[..., np.newaxis], values[::-1]])
    extremes = {"S": [b"", b"mesh", b"hulls", b"plane", b"polygon", b"\xff\n", values.flat[0]],
                "f": [0, -1, np.nan, np.inf, 1e-38, 1e9, 3e38, -3e38],
                "i": [0, 1, 2, -1, -2, 99, 2**31, 2**63 - 1, -2**63],
                "u": [0, 1, 4, 255]}[values.dtype.kind]
    values = values.astype("S16") if values.dtype.kind == "S" else values
    where = slice(None) if draw.random() < 0.3 else draw.randrange(values.size)
    values.flat[where] = draw.choice(extremes)
    return values


@pytest.mark.parametrize("seed", range(CASES or 6))
def test_no_size_offset_index_or_number_ends_a_reader_unexplained(subject, seed):
    draw = random.Random(seed)
    readers = subject.choose(draw, subject.plain)
    with h5py.File("x.h5", "r+") as file:
        for _ in range(draw.randint(1, 3)):
            path = draw_dataset(draw, file)
            old = file.pop(path)
            file.create_dataset(path, data=distort(draw, old[...])).attrs.update(old.attrs)
            print(path, file[path][...])
    for reader in readers:
        subject.read(reader)
