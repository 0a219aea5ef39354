"""The sleep of deformables, and their place among events, probes, triggers, bounds and actions."""

import math

import numpy as np
import pytest
from pytest import approx

from recorded import GROUND, at, ball, cube, record, save

G = 9.81
RADIUS = 0.01
STEPS = 10
ASLEEP = 2
RUG = {"type": "cloth", "size": [1, 1], "cells": [4, 4], "density": 0.2, "radius": RADIUS,
       "position": [0, 0, RADIUS]}
TABLE = {"shape": {"type": "box", "size": [2, 2, 0.2]}, "position": [0, 0, -0.1], "type": "static"}
CORD = {"type": "rope", "from": [0, 0, 1], "to": [0, 0, 0], "segments": 4, "density": 0.1,
        "pins": [{"vertices": [0]}, {"vertices": [4], "body": "bob"}]}


def scene(duration, bodies, deformable=RUG, **keys):
    return {"duration": duration, "step": 0.01, "sleep": {"steps": STEPS}, "bodies": bodies,
            "deformables": {"it": deformable}, **keys}


def steps_of(result, kind, name="it"):
    return [step for step, subject in result.events(kind) if subject == name]


def test_it_sleeps_after_so_many_slow_steps_and_keeps_its_weight(talus):
    probes = {"load": {"type": "force", "body": "floor"}}
    result = record(talus, scene(0.5, {"floor": GROUND}, probes=probes))
    assert result.events("sleep") == [(STEPS, "it")] and not result.events("wake")
    assert result["deformables/it/state"][-1] == ASLEEP
    assert result["probes/load/value"][1:, 2] == approx(-0.2 * G, rel=1e-5)


def test_the_keys_of_sleep(talus):
    drifting = {**RUG, "velocity": [0.05, 0, 0]}
    weightless = {"gravity": [0, 0, 0]}
    assert not record(talus, scene(0.3, {}, drifting, **weightless)).events("sleep")
    drowsy = {**drifting, "sleep": {"linear_speed": 0.1}}
    assert record(talus, scene(0.3, {}, drowsy, **weightless)).events("sleep") == [(STEPS, "it")]
    sleepless = {**RUG, "sleep": {"enabled": False}}
    assert not record(talus, scene(0.3, {"floor": GROUND}, sleepless)).events("sleep")
    hanging = record(talus, scene(0.3, {}, {**RUG, "sleep": {"asleep": True}}))
    assert (hanging.vertices("it")[-1] == hanging.vertices("it")[0]).all()
    stopped = record(talus, scene(5, {"floor": GROUND}, sleep={"steps": STEPS, "stop": True}))
    assert stopped.steps[-1] == STEPS


def test_a_body_on_a_rope_sleeps_with_it_and_both_keep_their_loads(talus):
    probes = {"bob": {"type": "force", "body": "bob"},
              "pins": {"type": "force", "deformable": "it"}}
    result = record(talus, scene(0.6, {"bob": ball([0, 0, 0], mass=2)}, CORD, probes=probes))
    assert steps_of(result, "sleep") == steps_of(result, "sleep", "bob") != []
    assert result["probes/bob/value"][-1] == approx([0, 0, 2 * G], abs=0.02)
    assert result["probes/pins/value"][-1] == approx([0, 0, -0.1 * G], abs=0.02)


def test_neither_sleeps_while_the_other_moves(talus):
    top = ball([0, 0, 0.12], mass=1, friction=0, angular_velocity=[0, 0, 500])
    assert not record(talus, scene(0.4, {"floor": GROUND, "top": top})).events("sleep")
    tail = {**CORD, "from": [0, 0, 0.5], "to": [0.3, 0, 0.5],
            "pins": {"vertices": [0], "body": "post"}}
    post = {"shape": {"type": "box", "size": [0.02, 1, 0.5]}, "position": [-0.01, 0, 0.25],
            "mass": 1000}
    assert not record(talus, scene(0.4, {"floor": GROUND, "post": post}, tail)).events("sleep")


def test_a_blow_to_a_sleeping_bob_finds_its_rope_awake(talus):
    bodies = {"bob": ball([0, 0, 0], mass=1, restitution=1),
              "shot": ball([-3.2, 0, 0], mass=1, restitution=1, velocity=[8, 0, 0],
                           field_weights={"gravity": 0})}
    result = record(talus, scene(0.5, bodies, CORD, output={"every": 0.01}))
    assert steps_of(result, "sleep") and steps_of(result, "wake") == steps_of(result, "wake", "bob")
    assert result.body("bob")[-1, 0] > 0.5
    assert np.linalg.norm(result.body("bob") - [0, 0, 1], axis=1).max() < 1.002


@pytest.mark.parametrize("sleeper", ["it", "ball"])
def test_whichever_moves_wakes_the_other_before_they_meet(talus, sleeper):
    moving, resting = {"velocity": [0, 0, 1 if sleeper == "ball" else -1]}, {}
    cloth, body = (moving, resting) if sleeper == "ball" else (resting, moving)
    result = record(talus, scene(0.6, {"ball": ball([0, 0, 0.4], mass=0.2, **body)},
                                 {**RUG, **cloth}, gravity=[0, 0, 0]))
    assert steps_of(result, "sleep", sleeper) == [STEPS]
    assert steps_of(result, "wake", sleeper) == [approx(28, abs=2)]
    assert result["totals/momentum"][-1] == approx(result["totals/momentum"][0], abs=1e-6)


def test_one_deformable_wakes_another(talus):
    falling = {**RUG, "size": [0.5, 0.5], "mass": 0.2, "position": [0, 0, 0.3],
               "velocity": [0, 0, -1]}
    del falling["density"]
    result = record(talus, scene(0.5, {}, gravity=[0, 0, 0],
                                 deformables={"it": RUG, "other": falling}))
    assert steps_of(result, "sleep") == [STEPS] and len(steps_of(result, "wake")) == 1
    assert result["totals/momentum"][-1, 2] == approx(-0.2, rel=1e-4)


@pytest.mark.parametrize("keys", [
    {"timeline": [{"at": 0.3, "remove": {"body": "table"}}]},
    {"timeline": [{"at": 0.3, "set": {"body": "table", "position": [5, 0, 0]}}]},
    {"bodies": {"table": {**TABLE, "type": "kinematic",
                          "motion": {"position": [0, 0, "-20 * max(t - 0.3, 0)"]}}}},
])
def test_it_falls_when_its_support_goes(talus, keys):
    result = record(talus, {**scene(0.5, {"table": TABLE}), **keys})
    assert steps_of(result, "wake") == [31]
    assert result.vertices("it")[-1, :, 2] == approx(RADIUS - G * 0.2 ** 2 / 2, abs=1e-4)


def test_gravity_and_a_moving_pin_wake_it(talus):
    turning = [0, 0, "9.81 * (2 * (t > 0.3) - 1)"]
    lifted = record(talus, scene(0.5, {"floor": GROUND}, gravity=turning))
    assert lifted.vertices("it")[-1, :, 2] == approx(RADIUS + G * 0.2 ** 2 / 2, abs=1e-4)
    hook = ball([0, 0, 1], type="kinematic", motion={"position": [0, 0, "max(t - 0.3, 0) ^ 2"]})
    pulled = record(talus, scene(0.5, {"hook": hook},
                                 {**CORD, "pins": {"vertices": [0], "body": "hook"}}))
    assert steps_of(pulled, "wake") == [31]
    assert pulled.vertices("it")[-1, -1, 2] == approx(0.04, abs=1e-3)


def test_a_body_asleep_on_it_falls_when_it_is_removed(talus):
    bodies = {"floor": GROUND, "box": cube([0, 0, 0.12], mass=100)}
    result = record(talus, scene(0.6, bodies, timeline=[{"at": 0.3, "remove": {"body": "it"}}]))
    assert steps_of(result, "sleep") == steps_of(result, "sleep", "box")[:1] == [STEPS]
    assert result.events("remove") == [(31, "it")]
    assert result["deformables/it/state"][-1] == 0
    assert result.body("box")[-1, 2] == approx(0.1, abs=1e-3)


def test_the_timeline_wakes_and_strikes_it(talus):
    timeline = [{"at": 0.2, "wake": {"body": "it"}},
                {"at": 0.4, "impulse": {"body": "it", "value": [0.2, 0, 0]}},
                {"at": 0.5, "impulse": {"body": "it", "value": [0, 0, 0.01], "point": [1, 1, 0]}}]
    result = record(talus, scene(0.6, {}, gravity=[0, 0, 0], timeline=timeline))
    assert steps_of(result, "wake") == [21, 41]
    assert result["totals/momentum"][-1] == approx([0.2, 0, 0.01], abs=1e-6)
    assert result.vertices("it")[-1, :, 2].argmax() == 24


def test_a_landing_is_an_impact_and_a_contact(talus):
    kinds = {"events": ["impact", "contact_begin", "contact_end"]}
    timeline = [{"at": 0.8, "remove": {"body": "floor"}}]
    result = record(talus, scene(0.9, {"floor": GROUND}, {**RUG, "position": [0, 0, 0.48 + RADIUS]},
                                 output=kinds, timeline=timeline))
    landing = math.ceil(100 * math.sqrt(2 * 0.48 / G))
    assert result.events("impact") == result.events("contact_begin") == [(landing, "it")]
    assert result.events("contact_end") == [(81, "it")]
    impact = list(result["events/kind"]).index("impact")
    assert result["events/value"][impact] == approx(0.2 * math.sqrt(2 * G * 0.48), rel=0.03)
    assert result["events/normal"][impact] == approx([0, 0, 1])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_it_passes_triggers_and_leaves_the_bounds(talus, dimensions):
    d = dimensions
    rope = {"type": "rope", "from": at(d, -0.5, 0), "to": at(d, 0.5, 0), "segments": 1,
            "density": 1, "radius": RADIUS, "velocity": at(d, 0, -1)}
    triggers = {"between": {"type": "sphere", "radius": 0.1, "position": at(d, 0.1, -0.305)},
                "aside": {"type": "sphere", "radius": 0.1, "position": at(d, 0.7, -0.3)}}
    probes = {"ray": {"type": "ray", "position": at(d, 0.2, 1), "direction": at(d, 0, -1)}}
    result = record(talus, scene(0.7, {}, rope, dimensions=d, gravity=[0] * d, triggers=triggers,
                                 probes=probes, bounds={"min": [-0.605] * d, "max": [2] * d}))
    assert result.events("trigger_enter") == [(20, "it")]
    assert result.events("trigger_exit") == [(42, "it")]
    assert result.events("out_of_bounds") == [(61, "it")]
    assert result["probes/ray/value"][[50, 70]] == approx([1.5 - RADIUS, math.inf])


@pytest.mark.parametrize("keys, words", [
    ({"probes": {"p": {"type": "force", "deformable": "it"}}}, "has no pins"),
    ({"probes": {"p": {"type": "force", "deformable": "ti"}}}, '"ti"'),
    ({"probes": {"p": {"type": "force", "deformable": "it", "body": "floor"}}}, "beside"),
    ({"timeline": [{"at": 0, "set": {"body": "it", "position": [0, 0, 1]}}]}, "a deformable"),
    ({"timeline": [{"at": 0, "wake": {"body": "it/3"}}]}, '"it/3"'),
])
def test_bad_input(talus, keys, words):
    assert words in talus("check", save(scene(1, {"floor": GROUND}, **keys)), status=2).stderr
