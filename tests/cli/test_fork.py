"""talus fork."""

import os
from pathlib import Path

import h5py
import numpy
import pytest
from pytest import approx

from recorded import Recorded, at, ball, box, record, sets, tank, yard


def fork(talus, time, changes={}, parent="a", name="b"):
    talus("fork", f"{parent}.h5", "--at", time, "-o", f"{name}.h5", "-fj1", *sets(changes))
    talus("replay", f"{name}.h5", "-j1")
    return Recorded(f"{name}.h5")


def wet(dimensions):
    fill = box(dimensions, 0.3, 0.4, 0.5, 0.5)
    return tank(dimensions, duration=0.6, timeline=[
        {"at": 0.1, "every": 0.3, "fill": fill},
        {"at": 0.2, "shift_origin": at(dimensions, 1, 1)}])


@pytest.mark.parametrize("scene", [wet, yard])
def test_a_fork_without_changes_has_its_parents_hashes(talus, dimensions, scene):
    parent = record(talus, {**scene(dimensions), "output": {"every": 0.01, "snapshot_every": 0.25}})
    cued = [step for step, name in parent.events("spawn") if name == "echo/0"]
    for step in [0, 25, parent.steps[-1]] if dimensions == 2 else [10, 58, *(n - 1 for n in cued)]:
        child = fork(talus, step / 100)
        assert child.hashes == {own: parent.hashes[own] for own in parent.steps[step:]}
        for name in child.names:
            assert numpy.array_equal(child.body(name), parent.body(name)[step:], equal_nan=True)
        for kind in "spawn", "remove", "impact", "trigger_exit":
            assert child.events(kind) == [one for one in parent.events(kind) if one[0] > step]


def test_a_fork_needs_no_other_file(talus):
    record(talus, yard(3))
    child = fork(talus, 0.33, {"gravity": [0, 0, -3], "bodies.stack": None,
                               "bodies.added": ball([0, 3, 1])})
    os.remove("a.h5")
    os.remove("a.yaml")
    assert child.steps[:3] == [33, 35, 40] and child.snapshots == [33, 150]
    talus("replay", "b.h5", "-o", "again.h5")
    assert Path("again.h5").read_bytes() == Path("b.h5").read_bytes()
    grandchild = fork(talus, 0.6, {"output.every": 0.1}, "b", "c")
    assert grandchild.hashes == {step: child.hashes[step] for step in range(60, 151, 10)}
    assert "goes from 0.33 s" in talus("fork", "b.h5", "--at", 0.2, "-o", "d.h5", status=2).stderr


@pytest.mark.parametrize("scene", [wet, yard])
def test_a_fork_is_resumed_and_extended_without_its_parent(talus, scene):
    record(talus, scene(2) | {"duration": 0.4})
    words = ["fork", "a.h5", "--at", 0.33, "--set", "gravity=[1, -9]", "-j1", "--duration"]
    talus(*words, 0.9, "-o", "whole.h5")
    talus(*words, 0.52, "-o", "b.h5", "--budget", 0, status=75)
    talus(*words, 0.52, "-o", "b.h5", "--budget", 0, "--resume", status=75)
    talus(*words, 0.52, "-o", "c.h5", "--budget", 0, status=75)
    talus(*words, 0.52, "-o", "b.h5", "--resume", "--at", 0.3, status=2)
    os.remove("a.h5")
    talus("run", "b.h5", "--resume")
    talus("run", "b.h5", "--resume", "--duration", 0.9, "--budget", 0, status=75)
    talus("run", "b.h5", "--resume")
    for checkpoint in Path().glob("c.h5*checkpoint*"):
        checkpoint.unlink()
    talus("run", "c.h5.partial", "--resume", "--duration", 0.9)
    for name in "b.h5", "c.h5":
        assert Path(name).read_bytes() == Path("whole.h5").read_bytes()


def test_a_longer_fork_from_the_end_is_the_longer_run(talus):
    long = record(talus, yard(2))
    record(talus, yard(2, duration=0.5))
    assert fork(talus, "end", {"duration": 1.5}).hashes == {
        step: long.hashes[step] for step in long.steps if step >= 50}


def test_gravity_materials_and_motors_apply_from_the_fork_on(talus):
    parent = record(talus, yard(2))
    assert parent.body("stack/0", "state")[20] == 2
    lifted = fork(talus, 1, {"gravity": [0, 2]})
    assert numpy.diff(lifted.body("stack/2", "velocity")[2:, 1]) == approx(0.1, 1e-4)
    slope = {"gravity": [2, -9.81]}
    assert fork(talus, 1, slope).body("stack/0")[-1, 0] == approx(0, abs=0.005)
    icy = fork(talus, 1, {**slope, "materials.wood": {"friction": 0, "density": 900}})
    assert icy.body("stack/0")[-1, 0] == approx(0.25, abs=0.01)
    assert icy.body("stack/0", "mass") == approx(36)
    driven = fork(talus, 1, {"joints.pivot.motor": {"speed": 90}})
    angle = driven["joints/angle"][:, 0]
    assert angle[0] == parent["joints/angle"][20, 0] and angle[-1] - angle[1] == approx(
        0.45 * numpy.pi / 2, abs=0.01)


def test_bodies_and_joints_come_go_and_change_type(talus):
    record(talus, yard(2))
    child = fork(talus, 1, {
        "bodies.aaa": ball([20, 5]), "bodies.stack.enabled": "i > 0", "bodies.ball.type": "static",
        "bodies.ball.restitution": 0, "timeline.3": {"at": 1.2, "remove": {"body": "lift"}},
        "triggers.all": box(2, 15, 0, 25, 4.9), "output.contacts": True})
    assert "stack/0" not in child.names and "brief" not in child.names
    assert child.body("stack/1")[-1, 1] == approx(0.1, abs=0.005)
    assert child.body("aaa")[-1, 1] == approx(5 - 9.81 / 8, abs=0.001)
    assert numpy.ptp(child.body("ball")[:, 1]) == 0 and child.body("lift", "died") == approx(1.21)
    assert child.names[child["joints/bodies"][0, 1]] == "bob"
    assert child.names.index("stack/1") in child["contacts/other"]
    loose = fork(talus, 1, {"joints.pivot": None})
    assert numpy.diff(loose.body("bob", "velocity")[:3, 1]) == approx(-9.81 * 0.05)


def test_a_joint_keeps_the_row_of_a_body_that_went_before(talus):
    scene = yard(2)
    scene["timeline"].append({"at": 0.2, "remove": {"body": "bob"}})
    record(talus, scene)
    child = fork(talus, 0.5)
    assert child.names[child["joints/bodies"][0, 1]] == "bob"
    assert not child.body("bob", "state").any() and child.names[-1] == "drop/3"
    talus("render", "b.h5", "-o", "b.png", "--size", "64x48")


def test_a_gate_is_taken_out_of_a_liquid_and_a_wall_put_beside_it(talus, dimensions):
    scene = tank(dimensions)
    scene["bodies"]["gate"] = {"type": "static", "shape": box(dimensions, 0.2, 0, 0.25, 0.8)}
    assert record(talus, scene).particles("position")[:, 0].max() < 0.2
    wall = {"type": "static", "shape": box(dimensions, 0.4, 0, 0.5, 0.8)}
    child = fork(talus, 0.1, {"bodies.gate": None, "bodies.wall": wall})
    assert 0.3 < child.particles("position")[:, 0].max() < 0.4
    wall["shape"] = box(dimensions, 0, 0, 0.1, 0.1)
    done = talus("fork", "a.h5", "--at", 0.1, "-o", "c.h5", *sets({"bodies.wall": wall}), status=2)
    assert "bodies.wall cannot be added where there is liquid" in done.stderr


def test_liquid_makes_way_for_a_new_body_as_for_one_that_is_spawned(talus):
    stone = {"shape": {"type": "sphere", "radius": 0.06}, "position": [0.3, 0.1]}
    cork = {"shape": {"type": "sphere", "radius": 0.03}, "position": [0.1, 0.3], "density": 500}
    record(talus, {
        "dimensions": 2, "duration": 0.06, "output": {"every": 0.02},
        "bodies": {"tank": {"shape": {"type": "container", "min": [0, 0], "max": [0.5, 0.5]}},
                   "cork": cork},
        "fluids": {"water": {"spacing": 0.02, "fill": box(2, 0, 0, 0.5, 0.2)}}})
    added = fork(talus, 0.02, {"bodies.stone": stone})
    spawn = {"at": 0.02, "spawn": {"name": "stone", **stone}}
    spawned = fork(talus, 0.02, {"timeline": [spawn]}, name="c")
    assert (added.particles("position") == spawned.particles("position")).all()
    wall = sets({"bodies.wall": {**stone, "type": "static"}})
    done = talus("fork", "a.h5", "--at", 0.02, "-o", "d.h5", *wall, status=2)
    assert "bodies.wall cannot be added where there is liquid" in done.stderr


@pytest.mark.parametrize("scene, cases", [(yard, [
    ({"step": 0.005}, "step cannot"),
    ({"origin": [1, 0]}, "origin cannot"),
    ({"duration": 0.2}, "duration is 0.2 s, which is before"),
    ({"bodies.ball.position.x": 2}, "bodies.ball.position is how it began"),
    ({"bodies.stack.shape.size.x": 0.3}, "bodies.stack/0.shape cannot"),
    ({"bodies.ball.collide": False}, "bodies.ball.collide cannot"),
    ({"bodies.ball.lifetime": 0.1}, "bodies.ball.lifetime has passed"),
    ({"joints.pivot.anchor.x": 2}, "joints.pivot.anchor cannot"),
    ({"joints.glue": {"type": "fixed", "bodies": "ball"}}, "joints.glue cannot be added"),
    ({"timeline.3": {"at": 0.2, "wake": {"body": "ball"}}}, "timeline[3] acts at 0.2 s, before"),
    ({"timeline": []}, "bodies.drop/0 exists by now"),
    ({"timeline.1.skip": 1}, "bodies.echo/0 exists by now"),
]), (tank, [
    ({"fluids.water.spacing": 0.04}, "fluids.water.spacing cannot"),
    ({"fluids.water.density": 900}, "fluids.water.density cannot"),
    ({"fluids.water.fill.max.x": 0.3}, "fluids.water.fill cannot"),
    ({"fluids.brine": {"particles": [[0.3, 0.3]]}}, "fluids.brine cannot be added"),
    ({"solver.particles.kernel_radius": 3}, "solver.particles.kernel_radius cannot"),
])])
def test_a_change_that_cannot_apply_is_refused_by_name(talus, scene, cases):
    record(talus, scene(2, duration=0.6))
    for changes, words in cases:
        done = talus("fork", "a.h5", "--at", 0.5, "-o", "b.h5", *sets(changes), status=2)
        assert words in done.stderr and sorted(os.listdir()) == ["a.h5", "a.yaml"]


def test_the_parents_expectations_about_the_past_are_left_out(talus):
    count = {"series": "fluids.water.count", "above": 1}
    record(talus, tank(2, expect=[{**count, "at": 0.05}, {**count, "at": "end"}, count]))
    assert "leaves out 1 item" in talus("fork", "a.h5", "--at", 0.2, "-o", "b.h5").stderr
    assert list(Recorded("b.h5")["expect/passed"]) == [1, 1]


def test_a_snapshot_that_was_changed_is_not_taken_for_the_run(talus):
    record(talus, yard(2, output={"snapshot_every": 0.5}))
    with h5py.File("a.h5", "r+") as file:
        file["snapshots/50/bodies/position"][0] += 1e-9
        file["snapshots/100/bodies/id"][0] = 999
    assert "diverges" in talus("fork", "a.h5", "--at", 0.5, "-o", "b.h5", status=1).stderr
    assert "bodies/id" in talus("fork", "a.h5", "--at", 1, "-o", "b.h5", status=2).stderr


def test_bodies_that_are_spawned_together_are_followed_one_by_one(talus):
    spawn = {**ball(["n", 1]), "name": "hail", "repeat": 3}
    parent = record(talus, {"dimensions": 2, "duration": 0.3, "timeline": [
        {"at": 0, "every": 0.1, "spawn": spawn},
        {"at": 0.05, "impulse": {"body": "hail/1", "value": [1, 0]}}]})
    assert fork(talus, 0.15).hashes == {step: parent.hashes[step] for step in (15, 20, 25, 30)}
    words = ["fork", "a.h5", "--at", 0.15, "-o", "c.h5", "--set"]
    moved = talus(*words, 'timeline.0.spawn.position=[n, "if(n == 4, 2, 1)"]', status=2)
    assert "bodies.hail/4.position" in moved.stderr
    assert "timeline[1] acts" in talus(*words, "timeline.1.impulse.value=[2, 0]", status=2).stderr


@pytest.mark.parametrize("change", [{"bodies.raft": None}, {"bodies.raft.type": "static"}])
def test_the_only_body_that_moves_is_taken_out_or_fixed_where_it_is(talus, change):
    scene = tank(2)
    scene["bodies"]["raft"] = ball([0.35, 0.4], 0.08)
    parent = record(talus, scene)
    child = fork(talus, 0.2, change)
    talus("replay", "b.h5", "--restore", "-j1")
    if "raft" in child.names:
        assert (child.body("raft") == parent.body("raft")[4]).all()
    assert ("raft" in child.names) == ("bodies.raft" not in change)
    stage = {"dimensions": 2, "duration": 0.01, "imports": {"a": {"file": "b.h5"}}}
    imported = record(talus, stage, "c")
    for name in child.names:
        assert imported.body(f"a/{name}")[0] == approx(child.body(name)[-1])
