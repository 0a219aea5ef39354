"""Deformables in forks and imports."""

import math

import numpy as np
import pytest

from recorded import GROUND, Recorded, at, ball, cube, record, save, sets

SHEET = {"type": "cloth", "size": [1, 1], "cells": [3, 3], "mass": 1}


def line(kind, dimensions, x, **keys):
    return {"type": kind, "from": at(dimensions, x, 2), "to": at(dimensions, x + 1, 2),
            "segments": 5, **keys}


def stage(d):
    """One of each way of being held, and a box that lands on a cloth."""
    sway = {"motion": {"position": at(d, "0.1 * sin(5 * t)", 0)}}
    return {
        "dimensions": d, "duration": 0.4, "output": {"snapshot_every": 0.2},
        "bodies": {"apple": ball(at(d, -5, 1)), "ground": GROUND, "bob": ball(at(d, 4.1, 2)),
                   "box": cube(at(d, 0, 1.15 if d == 3 else 1.65), mass=0.5)},
        "triggers": {"zone": {"type": "sphere", "radius": 2}},
        "probes": {"pull": {"type": "force", "body": "bob"}},
        "deformables": {
            "sheet": {**SHEET, "position": at(d, 0, 1), "pins": {"vertices": [0, 3, 12, 15]}},
            "rope": line("rope", d, 3, pins=[{"vertices": 0}, {"vertices": 5, "body": "bob"}]),
            "rod": line("rod", d, 6, bending=1,
                        goal={"strength": 1, "weights": "x < 6.3", "target": sway})}}


def fork(talus, changes, status=0):
    done = talus("fork", "a.h5", "--at", "0.25", "-f", "-o", "b.h5", *sets(changes), status=status)
    return Recorded("b.h5") if status == 0 else done.stderr


def test_a_fork_goes_on_as_its_parent_where_nothing_that_matters_changes(talus, dimensions):
    parent = record(talus, stage(dimensions))
    assert fork(talus, {}).hashes.items() <= parent.hashes.items()
    child = fork(talus, {"bodies.apple": None,
                         "triggers.all": {"type": "sphere", "radius": 0.1}})
    for name in "sheet", "rope", "rod":
        assert child.vertices(name)[-1] == pytest.approx(parent.vertices(name)[-1], abs=1e-5)
    assert not child.events("contact_begin") and not child.events("trigger_enter")
    talus("replay", "--restore", "b.h5")


def test_a_fork_changes_materials_and_lets_go(talus):
    record(talus, {"duration": 1.25, "sleep": {"steps": 5}, "deformables": {
        "sheet": {**SHEET, "pins": {"region": {"type": "sphere", "radius": 2}}},
        "bar": {"type": "soft", "points": [[5, 0, 0], [5, 0, -1]], "mass": 2, "stiffness": 1e4,
                "damping": 200, "pins": {"vertices": 0}}}})
    child = fork(talus, {"deformables.sheet.pins": None, "deformables.sheet.stiffness": 50,
                         "deformables.sheet.tear": 1, "deformables.sheet.bending": 1e-4,
                         "deformables.bar.stiffness": 100, "deformables.bar.damping": 20,
                         "sleep.steps": 50})
    assert child.vertices("sheet")[-1, :, 2] == pytest.approx(-9.81 / 2, rel=1e-4)
    assert child.vertices("bar")[-1, 1, 2] == pytest.approx(-1 - 9.81 / 100, abs=1e-3)
    talus("replay", "--restore", "b.h5")


def test_a_fork_refuses_what_has_had_its_effect(talus):
    record(talus, stage(3))
    for changes, message in [
            ({"deformables.sheet.size": [1, 2]}, "sheet cannot change its mesh"),
            ({"deformables.rope.type": "rod"}, "rope cannot change its type"),
            ({"deformables.sheet.pins": {"vertices": 5}}, "would hold vertex 5 in a new way"),
            ({"deformables.rod.goal.target.motion.position": [1, 0, 0]}, "would hold vertex 0"),
            ({"deformables.rope": None}, "rope cannot be removed"),
            ({"deformables.new": SHEET}, "new cannot be added")]:
        assert message in fork(talus, changes, status=2)


def test_an_import_goes_on_from_the_present_shape(talus, dimensions):
    parent = record(talus, stage(dimensions))
    offset = at(dimensions, 10, 0)
    again = {"dimensions": dimensions, "duration": 0.2,
             "imports": {"old": {"file": "a.h5", "at": 0.2, "offset": offset}}}
    child = record(talus, again, "b")
    then = parent.steps.index(20)
    for name in "sheet", "rope", "rod":
        assert child.vertices(f"old/{name}")[0] == pytest.approx(
            parent.vertices(name)[then] + offset, abs=1e-5)
    assert child.vertices("old/rope")[-1] == pytest.approx(parent.vertices("rope")[-1] + offset,
                                                           abs=0.005)
    rod = child.vertices("old/rod")
    assert rod[:, 0, 0] == pytest.approx(16 + 0.1 * math.sin(1), abs=1e-5)
    assert np.ptp(rod[:, -1, -1]) < 0.2
    talus("replay", "--restore", "b.h5")
    again["imports"]["old"]["region"] = {"type": "sphere", "radius": 1.6}
    assert list(record(talus, again, "b").file["deformables/old"]) == ["sheet"]
    again["deformables"] = {"old": SHEET}
    assert "has the name of a" in talus("check", save(again, "b"), status=2).stderr


def test_an_import_keeps_tears_and_leaves_what_is_gone(talus):
    timeline = {"at": 0.1, "remove": {"body": "gone"}}
    record(talus, {"duration": 0.3, "timeline": timeline, "deformables": {
        "gone": SHEET,
        "bar": {"type": "soft", "points": [[5, 0, 0], [5, 0, -1]], "mass": 2, "stiffness": 100,
                "tear": 0.05, "pins": {"vertices": 0}}}})
    child = record(talus, {"duration": 0.2, "imports": {"old": {"file": "a.h5"}}}, "b")
    assert list(child.file["deformables/old"]) == ["bar"] and not child.events("tear")
    assert child["deformables/old/bar/torn_at"].tolist() == [0]
    speed = child.vertices("old/bar", "velocity")[:, 1, 2]
    assert speed[-1] - speed[0] == pytest.approx(-9.81 * 0.2, rel=1e-4)
    talus("replay", "--restore", "b.h5")
