"""Vertices that are pinned to bodies."""

import math

import numpy as np
import pytest
from recorded import GROUND, at, ball, cube, record

G = 9.81
ROPE = {"type": "rope", "from": [0, 0, 0], "to": [0, 0, -1], "mass": 0.5}
ROD = {**ROPE, "type": "rod", "bending": 0.5}
CLOTH = {"type": "cloth", "size": [1, 1], "cells": [8, 8], "mass": 0.5}


def run(talus, duration, bodies, deformable, **keys):
    return record(talus, {"duration": duration, "sleep": {"enabled": False},
                          "output": {"every": 0.01}, "bodies": bodies,
                          "deformables": {"it": deformable}, **keys})


def pinned(deformable, *vertices):
    return {**deformable, "pins": [{"vertices": list(vertices), "body": "holder"}]}


def edge_lengths(result):
    positions, edges = result.vertices("it"), result["deformables/it/edges"]
    return np.linalg.norm(positions[:, edges[:, 0]] - positions[:, edges[:, 1]], axis=2)


def in_body(result, vertex):
    """Where a vertex is in the holder's frame, at each frame."""
    arm = result.vertices("it")[:, vertex] - result.body("holder")
    turn = result.body("holder", "rotation")
    twice = 2 * np.cross(-turn[:, :3], arm)
    return arm + turn[:, 3:] * twice + np.cross(-turn[:, :3], twice)


@pytest.mark.parametrize("mass", [1e-3, 1, 1e3])
def test_a_soft_block_tied_to_a_rigid_one_keeps_its_momenta_and_gains_no_energy(talus, mass):
    block = {"type": "soft", "shape": {"type": "box", "size": [0.2] * 3}, "braces": True,
             "mass": 1, "stiffness": 200, "damping": 0, "velocity": [0.3, 0, 0],
             "pins": [{"region": {"type": "box", "min": [0, -1, -1], "max": [1, 1, 1]},
                       "body": "holder"}]}
    holder = cube([0.25, 0, 0], mass=mass, velocity=[0, 1, 0], angular_velocity=[60, 120, 180])
    result = run(talus, 4, {"holder": holder}, block, gravity=[0, 0, 0])
    places, speeds = result.vertices("it"), result.vertices("it", "velocity")
    velocity, spin = result.body("holder", "velocity"), result.body("holder", "angular_velocity")
    inertia = mass * 0.2**2 / 6
    momentum = speeds.mean(axis=1) + mass * velocity
    turning = (np.cross(places, speeds).mean(axis=1) + inertia * spin +
               mass * np.cross(result.body("holder"), velocity))
    strain = edge_lengths(result) - edge_lengths(result)[0]
    energy = ((speeds**2).sum(axis=2).mean(axis=1) + mass * (velocity**2).sum(axis=1) +
              inertia * (spin**2).sum(axis=1) + 200 * (strain**2).sum(axis=1)) / 2
    assert np.abs(momentum - momentum[0]).max() < 1e-5 * np.abs(momentum[0]).max()
    assert np.abs(turning - turning[0]).max() < 1e-4 * np.abs(turning[0]).max()
    assert 0.995 * energy[0] < energy.min() and energy.max() < 1.0001 * energy[0]
    vertex = int(places[0, :, 0].argmax())
    assert np.ptp(in_body(result, vertex), axis=0).max() < 1e-5


@pytest.mark.parametrize("deformable", [ROPE, ROD, CLOTH], ids=["rope", "rod", "cloth"])
def test_a_vertex_follows_a_moving_body_and_falls_when_that_is_removed(talus, deformable):
    motion = {"position": ["0.2 * sin(4 * t)", 0, 0], "rotation": [0, "30 * t", 0]}
    result = run(talus, 2, {"holder": ball([0, 0, 0.3], motion=motion)}, pinned(deformable, 0, 1),
                 timeline=[{"at": 1, "remove": {"body": "holder"}}])
    assert np.ptp(in_body(result, 0)[:100], axis=0).max() < 1e-6
    assert result.vertices("it")[-1, 0, 2] < -3


@pytest.mark.parametrize("deformable", [ROPE, ROD, CLOTH], ids=["rope", "rod", "cloth"])
def test_a_rising_body_feels_the_weight_and_inertia(talus, deformable):
    holder = ball([0, 0, 0.3], motion={"position": [0, 0, "t * t"]})
    corners = (0, 8, 72, 80) if deformable is CLOTH else (0,)
    result = run(talus, 2, {"holder": holder}, pinned({**deformable, "damping": 0.05}, *corners),
                 probes={"load": {"type": "force", "body": "holder"}})
    assert result["probes/load/value"][-50:, 2].mean() == pytest.approx(-0.5 * (G + 2), rel=0.01)


def test_a_clamp_feels_the_moments_of_bending_and_twisting(talus):
    rod = {"type": "rod", "from": [-0.1, 0, 0], "to": [1.1, 0, 0], "segments": 12, "density": 1,
           "bending": 100, "twisting": 0.1, "stiffness": 1e6, "damping": 0.02,
           "pins": [{"vertices": [0, 1], "body": "holder"}, {"vertices": [11, 12], "body": "key"}]}
    key = ball([1, 0, 0], motion={"rotation": ["min(360 * t, 450)", 0, 0]})
    result = run(talus, 2, {"holder": ball([0, 0, 0], type="static"), "key": key}, rod,
                 probes={"turn": {"type": "torque", "body": "holder"}})
    twist, bend, _ = result["probes/turn/value"][-1]
    assert twist == pytest.approx(0.1 * 2.5 * math.pi, rel=0.06)
    assert bend == pytest.approx(G * (1 / 12 - 0.1**2 / 2), rel=0.03)


@pytest.mark.parametrize("deformable", [ROPE, ROD], ids=["rope", "rod"])
def test_what_hangs_from_one_body_goes_with_it_when_that_is_put_elsewhere(talus, deformable):
    result = run(talus, 1, {"holder": ball([0, 0, 0.3], type="static")}, pinned(deformable, 0, 1),
                 timeline=[{"at": 0.5, "set": {"body": "holder", "position": [5, 0, 0.3]}}])
    places = result.vertices("it")
    assert places[-1] == pytest.approx(places[0] + [5, 0, 0], abs=1e-4)
    assert np.abs(result.vertices("it", "velocity")).max() < 0.01


@pytest.mark.parametrize("mass", [2, 500])
def test_a_heavy_body_hangs_from_a_cloth_that_does_not_stretch(talus, mass):
    pins = [{"vertices": list(range(72, 81))}, {"vertices": list(range(9)), "body": "holder"}]
    bar = {"shape": {"type": "box", "size": [1, 0.05, 0.1]}, "position": [0, -0.6, 0], "mass": mass}
    result = run(talus, 2, {"holder": bar}, {**CLOTH, "pins": pins})
    place = result.body("holder")
    assert np.hypot(place[:, 1] - 0.5, place[:, 2]).max() < 1.1 * 1.01
    assert place[:, 2].max() < 0.01
    assert place[:, 1].max() > 1.5


def test_a_parachute_carries_a_heavy_body_at_its_terminal_speed(talus):
    canopy = {"type": "cloth", "size": [3, 3], "cells": [10, 10], "mass": 0.2,
              "aerodynamics": {"model": "face"}}
    crate = {"shape": {"type": "box", "size": [2, 2, 0.1]}, "position": [0, 0, -1], "mass": 20}
    result = run(talus, 3, {"holder": crate}, pinned(canopy, 0, 10, 110, 120))
    terminal = math.sqrt(2 * 20.2 * G / (1.2 * 9))
    assert -result.body("holder", "velocity")[-1, 2] == pytest.approx(terminal, rel=0.05)
    assert np.abs(edge_lengths(result)[-1] / edge_lengths(result)[0] - 1).mean() < 0.01


@pytest.mark.parametrize("d", [2, 3])
def test_a_light_lever_on_a_joint_carries_a_heavy_load(talus, d):
    rope = {"type": "rope", "from": at(d, 0, -0.3), "to": at(d, 0, -1.3), "mass": 0.1,
            "pins": [{"vertices": [0], "body": "holder"}, {"vertices": [20], "body": "load"}]}
    hinge = {"type": "hinge", "bodies": "holder", "anchor": at(d, 0, 0)}
    result = run(talus, 1, {"holder": ball(at(d, 0, -0.15), mass=1),
                            "load": ball(at(d, 0, -1.5), mass=100)}, rope, dimensions=d,
                 joints={"pivot": hinge if d == 2 else {**hinge, "axis": [0, 1, 0]}})
    assert result.body("load")[:, -1] == pytest.approx(-1.5, abs=0.01)


def test_a_sleeping_body_wakes_when_its_rope_pulls(talus):
    rope = {"type": "rope", "points": [[0.15 + 0.05 * n, 0, 0.1 + 0.05 * min(n, 20 - n)]
                                       for n in range(21)],
            "pins": [{"vertices": [0], "body": "holder"}, {"vertices": [20], "body": "tug"}]}
    tug = ball([1.3, 0, 0.2], motion={"position": ["max(t - 3, 0)", 0, 0]})
    result = run(talus, 5, {"ground": GROUND, "holder": cube([0, 0, 0.1]), "tug": tug}, rope,
                 sleep={"enabled": True})
    assert result.body("holder")[-1, 0] == pytest.approx(3 - math.sqrt(2), abs=0.1)
    assert np.ptp(in_body(result, 0), axis=0).max() < 1e-3
