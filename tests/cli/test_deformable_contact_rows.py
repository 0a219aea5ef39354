"""The rows of output.contacts in which bodies press on deformables."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

G = 9.81


def stack(dimensions, **more):
    """A brick of 2 kg on a soft block of 3 kg on the ground, and a rope of 1 kg on an instance."""
    def at(x, height):
        return [x, 0, height][::4 - dimensions]

    return json.dumps({
        "dimensions": dimensions, "duration": 0.8, "origin": at(1, 1), "sleep": {"steps": 10},
        "output": {"contacts": True, "every": 0.1},
        "prototypes": {"slab": {"shape": {"type": "box", "size": [1, 1, 1][:dimensions]}}},
        "clusters": {"slabs": {"instances": {"prototype": "slab", "position": at(3, 0)}}},
        "bodies": {"ground": {"shape": {"type": "plane"}},
                   "brick": {"shape": {"type": "box", "size": [0.1] * dimensions}, "mass": 2,
                             "position": at(0, 0.26)}},
        "deformables": {
            "block": {"type": "solid", "shape": {"type": "box", "size": [0.2] * dimensions},
                      "spacing": 0.1, "mass": 3, "damping": 0.01, "radius": 0.005,
                      "position": at(0, 0.105)},
            "rope": {"type": "rope", "from": at(2.8, 0.51), "to": at(3.2, 0.51), "segments": 4,
                     "radius": 0.01, "mass": 1}},
        **more})


def rows(talus, path, at):
    return list(csv.DictReader(io.StringIO(talus("dump", path, "contacts", "--at", at).stdout)))


@pytest.mark.parametrize("sleep", [True, False], ids=["asleep", "awake"])
def test_the_forces_add_up_to_the_weights(talus, dimensions, sleep, monkeypatch):
    path = talus.record(stack(dimensions, sleep={"enabled": sleep, "steps": 10}), "-j1")
    up = "xyz"[dimensions - 1]
    found = rows(talus, path, "end")
    expected = {("block", "ground"): (5 * G, 0, 0.01), ("block", "brick"): (-2 * G, 0.21, 0.01),
                ("rope", "slabs/0"): (G, 0.5, 0.015)}
    assert {(row["body"], row["other"]) for row in found} == set(expected)
    for pair, (force, height, within) in expected.items():
        own = [row for row in found if (row["body"], row["other"]) == pair]
        assert sum(float(row[f"force.{up}"]) for row in own) == pytest.approx(force, rel=0.02)
        assert all(abs(float(row[f"position.{up}"]) - height) < within for row in own)
        assert all(float(row[f"normal.{up}"]) * np.sign(force) > 0.95 for row in own)
    assert ("sleep,block" in talus("dump", path, "events").stdout) == sleep
    monkeypatch.syspath_prepend(talus.source / "formats/python")
    import talus as reader
    with reader.open(path) as recording:
        assert list(recording.contacts()["body"]) == [row["body"] for row in found]


def test_they_change_no_bit_and_outlast_a_resume_and_a_fork(talus):
    whole = talus.record(stack(2), "-j2", name="whole")
    plain = talus.record(stack(2, output={"every": 0.1, "events": []}), "-j1", name="plain")
    assert talus("hash", whole).stdout.split()[0] == talus("hash", plain).stdout.split()[0]
    parts = talus.record(stack(2), "-j1", "--duration", 0.7, name="parts")
    talus("run", "parts.yaml", "--resume", "-j1")
    assert Path(parts).read_bytes() == Path(whole).read_bytes()
    talus("diff", whole, parts)
    talus("fork", whole, "--at", 0.7, "-o", "fork.h5", "-j1", "--set",
          "bodies.a={shape: {type: sphere, radius: 1}, position: [9, 9]}")
    assert rows(talus, "fork.h5", 0.7) == rows(talus, whole, 0.7) != []
