"""`expect`, on a particle in free fall: its momentum is -m g t, and it leaves at 0.32 s."""

import json
import math
from pathlib import Path

import h5py
import pytest

SCENE = """\
dimensions: 2
duration: 0.4
gravity: [0, -10]
bounds: {min: [-1, -0.5], max: [1, 1]}
fluids:
  drop: {spacing: 0.1, particles: [[0, 0]]}
probes:
  low: {type: extent, direction: [0, -1]}
expect:
"""
FALL = "series: totals.momentum.y"  # -100 t
CASES = [
    (f"{FALL}, at: 0.2, near: -20, within: 0.01", True, -20),
    (f"{FALL}, at: 0.19, near: -21, within: 5%", True, -20),
    (f"{FALL}, at: 0.2, near: -21, within: 4%", False, -20),
    (f"{FALL}, at: end, near: 0, within: 0", True, 0),
    (f"{FALL}, at: 9, below: 1", False, None),
    (f"{FALL}, over: [0.1, 0.3], take: min, above: -31", True, -30),
    (f"{FALL}, over: [0.1, 0.3], take: max, below: -11", False, -10),
    (f"{FALL}, over: [0.1, 0.3], take: mean, near: -20, within: 0.01", True, -20),
    (f"{FALL}, over: [0.1, 0.3], above: -25, below: 0", False, -30),
    (f"{FALL}, over: [0.11, 0.12], below: 0", False, None),
    (f"{FALL}, above: -31", True, -30),
    (f"{FALL}, matches: {{file: fall.csv}}, within: 3", True, math.sqrt(25 / 3)),
    (f"{FALL}, matches: {{file: fall.csv}}, within: 9%", False, math.sqrt(25 / 3) / 30),
    (f"{FALL}, over: [0, 0.11], matches: {{file: fall.csv, shift: 0.03}}, within: 1", True, 0),
    ("series: probes.low, above: -1", False, None),
    ("series: fluids.drop.count, at: 0, above: 1", False, 1),
    ("event: out_of_bounds, subject: drop, count: 1", True, 1),
    ("event: out_of_bounds, at_least: 2", False, 1),
    ("event: out_of_bounds, before: 0.3", False, 0),
    ("event: out_of_bounds, after: 0.3", True, 1),
    ("event: budget, count: 0", True, 0),
]


def test_each_kind_of_item_measures_what_the_formula_gives(talus):
    Path("fall.csv").write_text("time,value\n0.07,-10\n0.12,-12\n0.26,-30\n7,-700\n")
    scene = talus.scene(SCENE + "".join(f"  - {{{item}}}\n" for item, _, _ in CASES))
    done = talus("run", scene, "--json", status=1)
    results = json.loads(done.stdout)["expect"]
    assert len(results) == len(CASES)
    for line, (result, (item, passed, measured)) in enumerate(zip(results, CASES), start=10):
        assert result["passed"] == passed, item
        assert result["measured"] == pytest.approx(measured, abs=1e-3), item
        assert (f"scene.yaml:{line}:5: error: missed" in done.stderr) != passed, item
    with h5py.File("scene.h5") as file:
        assert file.attrs["status"] == b"complete"
        assert list(file["expect/passed"]) == [passed for _, passed, _ in CASES]


def test_met_items_are_listed_with_status_0(talus):
    done = talus("run", talus.scene(SCENE + f"  - {{{CASES[0][0]}}}\n"))
    assert "\nmet {" in done.stdout and "measured -20 kg m/s at 0.2 s" in done.stdout


def test_items_that_cannot_be_judged_are_all_refused_before_the_run(talus):
    items = """\
  - {series: probes.lwo, above: 0}
  - {series: totals.momentum, above: 0}
  - {event: budget}
output: {events: [out_of_bounds]}
"""
    lines = talus("run", talus.scene(SCENE + items), status=2).stderr.splitlines()
    assert lines[0].startswith("scene.yaml:10:5: error") and "probes.low" in lines[0]
    assert lines[1].startswith("scene.yaml:11:5: error") and "totals.momentum.x" in lines[1]
    assert lines[2].startswith("scene.yaml:12:5: error") and "output.events" in lines[2]
    assert not list(Path().glob("*.h5*"))


@pytest.mark.parametrize("command", ["run", "check"])
def test_at_most_a_hundred_wrong_items_are_shown(talus, command):
    scene = talus.scene(SCENE + "  - {series: probes.lwo, above: 0}\n" * 150)
    assert len(talus(command, scene, status=2).stderr.splitlines()) == 100
