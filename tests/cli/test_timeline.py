"""Snapshots, and the timeline's when, stop, fill and shift_origin."""

import json
from pathlib import Path

import numpy
import pytest
from pytest import approx

from recorded import GROUND, Recorded, at, ball, box, cube, record, save, tank, yard

BOUNCE = {"kind": "impact", "subject": "ball"}


def bouncing(dimensions, *timeline, **keys):
    bodies = {"ground": GROUND, "ball": ball(at(dimensions, 0, 0.3), restitution=0.8),
              "puck": ball(at(dimensions, 5, 5), mass=1, field_weights={"gravity": 0})}
    return {"dimensions": dimensions, "duration": 1.1, "bodies": bodies, "timeline": timeline,
            "output": {"every": 0.01}, **keys}


@pytest.mark.parametrize("scene", [tank, yard])
def test_snapshots_come_at_intervals_and_when_asked_and_change_no_hash(talus, scene):
    plain = scene(2, duration=0.4)
    timeline = [*plain.get("timeline", []), {"at": 0.07, "snapshot": True},
                {"at": 0.08, "snapshot": False}]
    run = record(talus, {**plain, "output": {"snapshot_every": 0.15}, "timeline": timeline})
    assert run.snapshots == [0, 7, 15, 30, 40]
    assert run.hashes == record(talus, plain).hashes


def test_when_acts_in_the_next_step_as_often_as_count_says(talus, dimensions):
    push = {"impulse": {"body": "puck", "value": at(dimensions, 1, 0)}}
    cases = ({}, [0]), ({"count": 2}, [0, 1]), ({"skip": 1, "count": 1e9}, range(1, 9))
    for keys, answered in cases:
        run = record(talus, bouncing(dimensions, {"when": BOUNCE, **keys, **push}))
        impacts = [step for step, _ in run.events("impact")]
        pushed = numpy.flatnonzero(numpy.diff(run.body("puck", "velocity")[:, 0])) + 1
        assert len(impacts) > 3
        assert list(pushed) == [step + 1 for n, step in enumerate(impacts) if n in answered]


@pytest.mark.parametrize("kind", ["impact", "contact_begin", "contact_end"])
def test_when_hears_events_that_are_not_stored(talus, kind):
    item = {"when": {"kind": kind, "subject": "ground", "other": "ball"},
            "remove": {"body": "puck"}}
    told = record(talus, bouncing(3, item, output={"events": [kind]}))
    quiet = record(talus, bouncing(3, item, output={"events": []}))
    assert quiet.body("puck", "died") == approx((told.events(kind)[0][0] + 1) * 0.01)
    assert quiet.hashes == told.hashes


def test_bodies_that_events_bring_are_numbered_and_live_their_lifetimes(talus):
    spawn = ball(at(2, "2 + n", 3), name="echo", lifetime=0.1)
    run = record(talus, bouncing(2, {"when": BOUNCE, "count": 2, "spawn": spawn},
                                 {"at": 0.3, "spawn": ball([9, 9], name="timed")},
                                 {"when": {"kind": "remove", "subject": "echo"}, "skip": 1,
                                  "stop": True}))
    first, second = (step for step, _ in run.events("impact"))
    assert run.names[3:] == ["echo/0", "timed", "echo/1"]
    assert run.events("remove") == [(first + 10, "echo/0"), (second + 10, "echo/1")]
    assert run.body("echo/1")[second + 1, 0] == 3
    assert run.steps[-1] == second + 10 and run.snapshots == [second + 10]


def test_lifetimes_end_on_time_and_in_order_of_birth_whatever_their_lengths(talus):
    life = "0.01 * (1 + n * 7 - 11 * floor(n * 7 / 11))"
    spawn = {**ball(["n", 0]), "name": "hail", "lifetime": life}
    item = {"at": 0, "every": 0.01, "count": 30, "spawn": spawn}
    run = record(talus, {"dimensions": 2, "duration": 0.5, "timeline": item})
    deaths = sorted((n + 1 + n * 7 % 11, n) for n in range(30))
    assert run.events("remove") == [(step, f"hail/{n}") for step, n in deaths]


@pytest.mark.parametrize("path", ["bodies.late.state", "fluids.water.bodies.late.wetted_area"])
def test_an_expectation_of_a_body_that_is_never_born_is_missed(talus, path):
    item = {"at": 1, "spawn": {**ball([0.3, 0.6]), "name": "late"}}
    scene = tank(2, duration=0.02, timeline=item, expect={"series": path, "at": "end", "above": 0})
    assert "before the body was born" in talus("run", save(scene), status=1).stderr


def test_stop_ends_a_complete_run_with_a_frame(talus):
    run = record(talus, tank(2, timeline={"at": 0.12, "stop": True}))
    assert run.steps == [0, 5, 10, 12] and run.file.attrs["status"] == b"complete"
    assert run.hashes == record(talus, tank(2, duration=0.12)).hashes


def test_a_run_that_stops_at_rest_answers_the_last_event_first(talus):
    scene = {"duration": 9, "sleep": {"stop": True},
             "bodies": {"ground": GROUND, "crate": cube([0, 0, 0.1], mass=1)},
             "timeline": [{"when": {"kind": "sleep"},
                           "impulse": {"body": "crate", "value": [2, 0, 0]}},
                          {"at": 8, "stop": True}]}
    run = record(talus, scene)
    assert len(run.events("sleep")) == 2 and run.steps[-1] < 300


def test_the_resolved_scene_runs_to_the_same_hashes(talus):
    scene = yard(2)
    scene["timeline"] += [
        {"when": {"kind": "spawn"}, "skip": 1, "count": 3, "snapshot": True},
        {"when": {"kind": "spawn"}, "count": 2, "impulse": {"body": "bob", "value": ["n + 1", 0]}},
        {"at": 1, "shift_origin": {"body": "ball"}}, {"at": 1.2, "stop": "yes"}]
    run = record(talus, scene)
    Path("r.yaml").write_text(talus("check", "--resolved", "a.yaml").stdout)
    talus("run", "r.yaml")
    assert (run.hashes, run.snapshots) == (Recorded("r.h5").hashes, Recorded("r.h5").snapshots)


def test_the_state_of_far_bodies_follows_a_shift_and_they_go_on_as_they_would(talus, dimensions):
    d = dimensions
    probes = {"ray": {"type": "ray", "position": at(d, 1, 3), "direction": at(d, 0, -1)},
              "riding": {"type": "ray", "body": "lift", "position": at(d, 0, 0),
                         "direction": at(d, 0, -1)},
              "count": {"type": "count", "region": box(d, 0.5, 0, 9, 0.4)}}
    scene = yard(d, probes=probes, bounds={"min": at(d, -4.5, -1, -9)})
    scene["timeline"][2] = {"at": 0.7, "set": {"body": "ball", "position": at(d, 1, 1)}}
    plain = record(talus, scene)
    scene["timeline"].append({"at": 0.5, "shift_origin": at(d, 3e6, 7, 1)})
    run = record(talus, scene)
    assert run["bodies/position"] == approx(plain["bodies/position"], abs=1e-4, nan_ok=True)
    for name in probes:
        assert run[f"probes/{name}/value"] == approx(plain[f"probes/{name}/value"], abs=1e-4)
    for kind in "trigger_enter", "trigger_exit", "out_of_bounds", "sleep", "impact":
        assert run.events(kind) == plain.events(kind) != []
    assert run.events("origin_shift") == [(51, "")]
    assert run["frames/origin"][10:12].tolist() == [at(d, -3e6, 0), at(d, 0, 7, 1)]
    assert abs(run["snapshots/150/bodies/position"]).max() < 20


@pytest.mark.parametrize("shift", [1e5, -1e5])
def test_a_tumbling_heap_goes_on_to_the_same_places_after_a_shift_of_100_km(talus, shift):
    heap = cube(["0.05 * i", 0, "0.2 + 0.35 * i"], repeat=8, rotation="random")
    scene = {"duration": 1.3, "origin": [min(-shift, 0), 0, 0],
             "bodies": {"ground": GROUND, "heap": heap}}
    run = record(talus, {**scene, "timeline": {"at": 0.3, "shift_origin": [shift, 0, 0]}})
    assert (run["bodies/position"] == record(talus, scene)["bodies/position"]).all()
    assert run["frames/origin"][-1, 0] == min(shift, 0)


def test_a_shift_to_a_far_liquid_sharpens_its_positions_and_changes_no_bit(talus, dimensions):
    d = dimensions
    scene = tank(d, origin=at(d, -1e5, 0), output={"particles": ["position", "velocity"]})
    plain = record(talus, scene)
    run = record(talus, {**scene, "timeline": {"at": 0.1, "shift_origin": {"to": at(d, 0, 0)}}})
    assert (run["fluids/water/velocity"] == plain["fluids/water/velocity"]).all()
    assert not run["frames/origin"][-1].any()
    state = "snapshots/40/particles/"
    exact = plain[state + "position_x"][plain[state + "id"].argsort()] * 0.05 / 2**24 - 1e5
    assert run.particles("position")[:, 0] == approx(exact, abs=1e-6)


def test_a_fill_leaves_out_walls_and_liquid_and_stays_calm(talus, dimensions):
    d = dimensions
    scene = tank(d, timeline={"at": 0.1, "fill": box(d, -1, 0, 0.5, 0.5)})
    scene["bodies"]["shield"] = {"type": "static", "shape": box(d, -2, -1, 0, 1)}
    scene["fluids"]["water"]["fill"] = box(d, 0, 0, 0.5, 0.2)
    run = record(talus, scene)
    layer = 10 if d == 2 else 30
    assert list(run["fluids/water/count"][1:4]) == [4 * layer, 4 * layer, 10 * layer]
    assert list(run["fluids/water/emitted"][1:4]) == [0, 0, 6 * layer]
    assert list(run.particles("id")) == list(range(10 * layer))
    assert abs(run["fluids/water/velocity"]).max() < 0.15 * (9.81 * 0.5) ** 0.5


def test_an_empty_fluid_is_filled_again_whenever_it_is_lost_with_new_ids(talus):
    fill = {**box(2, 0, 0, 0.1, 0.05), "velocity": [0, -1]}
    run = record(talus, {
        "dimensions": 2, "duration": 0.5, "bounds": {"min": [-1, -0.1]},
        "fluids": {"water": {"spacing": 0.05}},
        "timeline": [{"at": 0.02, "fill": fill},
                     {"when": {"kind": "out_of_bounds", "subject": "water"}, "count": 3,
                      "fill": fill}]})
    count, emitted, drained = (run[f"fluids/water/{k}"] for k in ("count", "emitted", "drained"))
    assert count[0] == 0 and emitted[-1] == 6 and (count == emitted - drained).all()
    assert sorted(set(run["fluids/water/id"])) == list(range(6))


def test_a_fill_past_the_budget_fails_the_run_and_keeps_its_frames(talus):
    scene = tank(2, solver={"particles": {"max": 30}},
                 timeline={"at": 0.1, "fill": box(2, 0, 0.5, 0.2, 0.7)})
    assert "solver.particles.max" in talus("run", save(scene), status=3).stderr
    assert Recorded("a.h5").steps == [0, 5, 10]


@pytest.mark.parametrize("item, words", [
    ({"stop": True}, '"at" or "when"'),
    ({"at": 0, "when": {"kind": "budget"}, "stop": True}, "at does nothing beside when"),
    ({"at": 0, "skip": 1, "stop": True}, "skip does nothing without when"),
    ({"when": {"kind": "budget"}, "count": 2, "stop": True}, "count does nothing beside stop"),
    ({"when": {"subject": "tank"}, "stop": True}, '"kind"'),
    ({"when": {"kind": "impact", "subject": "tnak"}, "stop": True}, 'did you mean "tank"'),
    ({"at": 0, "shift_origin": {}}, '"by", "to" or "body"'),
    ({"at": 0, "shift_origin": {"by": [1, 0], "to": [1, 0]}}, "by does nothing beside to"),
    ({"at": 0, "fill": {**box(2, 0, 0, 1, 1), "fluid": "watr"}}, 'did you mean "water"'),
    ({"at": 0, "fill": box(2, 0, -0.1, 0.5, 0)}, "holds no particle"),
    ({"at": 0, "fill": box(2, 0, 0, 1e5, 1e5)}, "the budget is"),
])
def test_a_wrong_item_is_refused(talus, item, words):
    assert words in talus("check", save(tank(2, timeline=item)), status=2).stderr


def test_an_item_that_the_run_ends_before_gets_a_warning(talus):
    late = [{"at": 1.2, "remove": {"body": "puck"}}, {"at": 1.2, "snapshot": True},
            {"at": 1, "every": 0.15, "count": 3, "wake": {"body": "ball"}}]
    first, second = talus("check", save(bouncing(2, *late, duration=1.2))).stderr.splitlines()
    assert "warning: timeline[0] never acts: it is at 1.2 s" in first
    assert "warning: timeline[2] acts only 2 of its 3 times" in second


def test_the_estimate_of_memory_counts_the_bodies_that_live_at_once(talus):
    def memory(**life):
        spawn = {**ball(["i", 0]), "name": "hail", "repeat": 10, **life}
        item = {"at": 0, "every": 0.01, "spawn": spawn}
        scene = {"dimensions": 2, "duration": 5, "timeline": item}
        report = json.loads(talus("check", "--json", save(scene)).stdout)
        return report["scenes"][0]["memory_bytes"]

    assert memory() - memory(lifetime=1) == approx(4000 * 5000, rel=0.01)


def test_a_shift_to_far_bodies_leaves_the_liquid_beside_them_alone(talus):
    scene = tank(2, origin=[-3e6, 0], bounds={"min": [-1, -1]})
    scene["bodies"]["float"] = ball([0.35, 0.2], 0.06, density=500)
    plain = record(talus, scene)
    run = record(talus, {**scene, "timeline": {"at": 0.1, "shift_origin": {"to": [0, 0]}}})
    assert (run["fluids/water/velocity"] == plain["fluids/water/velocity"]).all()
    assert (run["bodies/position"] == plain["bodies/position"]).all()
