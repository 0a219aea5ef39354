"""Goals: vertices that follow a target exactly, or hang from it on springs."""

import math
import struct
from pathlib import Path

import numpy as np
import pytest

from recorded import GROUND, Recorded, at, ball, cube, record, save

SHEET = {"type": "cloth", "size": [1, 1], "cells": [2, 2], "mass": 2}
GRID = np.array([[x / 2, y / 2, 0] for y in (-1, 0, 1) for x in (-1, 0, 1)])
WAVE = np.array([GRID + [0, 0, 0.1 * frame ** 2] * (GRID[:, :1] + 1) for frame in range(4)])


def scene(goal, thing=SHEET, dimensions=3, **keys):
    return {"dimensions": dimensions, "duration": 0.5, "output": {"every": keys.get("step", 0.01)},
            "deformables": {"it": {**thing, "goal": goal}}, **keys}


def pc2(frames, stride=1.0, count=None):
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 1, stride,
                         len(frames) if count is None else count)
    return header + frames.astype("<f4").tobytes()


def write_objs(frames, first=1):
    for number, frame in enumerate(frames, first):
        Path(f"f_{number:03}.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in frame))


@pytest.mark.parametrize("step", [0.01, 0.1])
def test_a_weight_of_one_follows_exactly_and_zero_is_free(talus, dimensions, step):
    motion = {"position": at(dimensions, "0.2 + sin(3 * t)", 0),
              "rotation": "90 * t" if dimensions == 2 else [0, 0, "90 * t"]}
    slack = {**SHEET, "type": "soft", "stiffness": 1e-9, "position": at(dimensions, 4, 0)}
    run = record(talus, scene({"strength": 1, "weights": "x > 3.9", "target": {"motion": motion}},
                              slack, dimensions, step=step))
    t = run["frames/time"][:, None]
    x, v = run.vertices("it"), run.vertices("it", "velocity")
    led = GRID[:, 0] >= 0
    arm = (GRID[led, 0] + 1j * GRID[led, 1]) * np.exp(0.5j * math.pi * t)
    assert abs(x[:, led, 0] + 1j * x[:, led, 1] - (4.2 + np.sin(3 * t) + arm)).max() < 1e-6
    speed = 3 * np.cos(3 * t) + 0.5j * math.pi * arm
    assert abs(v[:, led, 0] + 1j * v[:, led, 1] - speed).max() < 2e-3
    assert x[:, 0, -1] - x[0, 0, -1] == pytest.approx(-9.81 * t[:, 0] ** 2 / 2, abs=1e-4)


@pytest.mark.parametrize("strength, cells, step", [
    (0.2, 1, 0.01), (0.5, 6, 0.01), (0.5, 2, 0.2), (0.99, 2, 0.01), (0.9999, 2, 0.2)])
def test_the_sag_is_the_weight_over_the_stiffness(talus, strength, cells, step):
    run = record(talus, scene({"strength": strength, "stiffness": 800}, {**SHEET, "cells": cells},
                              step=step, duration=1.2, sleep={"enabled": False}))
    sag = 2 * 9.81 / (800 * strength / (1 - strength))
    assert run.vertices("it")[-1, :, 2] == pytest.approx(-sag, rel=2e-3)


@pytest.mark.parametrize("step", [0.01, 0.1])
def test_it_swings_to_a_target_as_a_damped_spring(talus, dimensions, step):
    goal = {"strength": 0.8, "stiffness": 50, "damping": 1,
            "target": {"motion": {"position": at(dimensions, 0.3, 0)}}}
    run = record(talus, scene(goal, SHEET, dimensions, step=step, duration=2,
                              gravity=[0] * dimensions))
    t = run["frames/time"]
    decay = 1 * math.sqrt(4) / 2 / 2
    turn = math.sqrt(50 * 4 / 2 - decay ** 2)
    left = np.exp(-decay * t) * (np.cos(turn * t) + decay / turn * np.sin(turn * t))
    assert run.vertices("it")[:, 4, 0] == pytest.approx(0.3 * (1 - left), abs=0.003)


def test_damping_is_against_the_target_and_a_slow_one_keeps_it_awake(talus):
    goal = {"strength": 0.5, "target": {"motion": {"position": ["0.001 * t", 0, 0]}}}
    run = record(talus, scene(goal, duration=2, gravity=[0, 0, 0]))
    assert run.vertices("it")[-1, 4, 0] == pytest.approx(0.002, rel=1e-3)


def test_weights_are_a_list_a_file_or_an_expression(talus):
    weights = [0, 0.5, 1] * 3
    Path("w.csv").write_text("vertex;weight\n" + "".join(
        f"{i};{weight}\n".replace(".", ",") for i, weight in enumerate(weights)), "utf-16")
    Path("w.txt").write_text("\r\n".join(map(str, weights)))
    hashes = []
    for form in weights, {"file": "w.csv"}, "w.txt", "0.5 + 3 * x":
        hashes.append(record(talus, scene({"strength": 1, "weights": form}, duration=0.05)).hashes)
        Path("b.yaml").write_text(talus("check", "--resolved", "a.yaml").stdout)
        talus("run", "b.yaml", "-f", "-o", "b.h5")
        hashes.append(Recorded("b.h5").hashes)
        talus("replay", "a.h5")
    assert hashes == hashes[:1] * 8


def test_weights_are_read_as_spreadsheets_save_them(talus):
    weights = [0, 0.125, 1, 0.5, 0, 0, 1, 1, 0.25]
    cells = [str(weight) for weight in weights]
    column = "\r\n".join(cells).replace(".", ",")
    wanted = record(talus, scene({"strength": 1, "weights": weights}, duration=0.02)).hashes
    for text in (column, f"\ufeffGewicht\r\n{column}\r\n", ",".join(cells), " ".join(cells),
                 "weight;" + ";".join(cells).replace(".", ","),
                 "vertex,weight\n" + "".join(f"{i},{cells[i]}\n" for i in range(8, -1, -1)),
                 "Weight,Vertex\n" + "".join(sorted(f"{cells[i]},{i + 1}\n" for i in range(9)))):
        Path("w.csv").write_bytes(text.encode())
        run = record(talus, scene({"strength": 1, "weights": "w.csv"}, duration=0.02))
        assert run.hashes == wanted, text


@pytest.mark.parametrize("target", [
    {"file": "a.pc2", "frame_rate": 20}, {"file": "f_###.obj", "frame_rate": 10},
    {"file": "f_%03d.obj", "first": 1, "frame_rate": 10},
    {"file": [f"f_00{n}.obj" for n in (1, 2, 3, 4)], "frame_rate": 10}])
def test_a_cache_is_followed_between_its_frames_and_held_at_its_ends(talus, target):
    Path("a.pc2").write_bytes(pc2(WAVE, stride=2))
    write_objs(WAVE)
    thing = {**SHEET, "position": [0, 0, 1], "rotation": [0, 0, 180]}
    run = record(talus, scene({"strength": 1, "target": {**target, "start": 0.1}}, thing))
    lift = np.interp(run["frames/time"], [0.1, 0.2, 0.3, 0.4], [0, 0.1, 0.4, 0.9])
    expected = GRID * [-1, -1, 1] + [0, 0, 1] * (1 + lift[:, None, None] * (GRID[:, :1] + 1))
    assert abs(run.vertices("it") - expected).max() < 1e-6
    for path in [*Path().glob("*.obj"), Path("a.pc2")]:
        path.unlink()
    talus("replay", "--restore", "a.h5")


def test_a_cache_loops_and_takes_the_units_of_its_mesh(talus):
    square = np.array([[0, 0, 0], [1000, 0, 0], [0, 0, 1000]])
    write_objs([square, square + [0, 500, 0], square], first=0)
    Path("a.obj").write_text(Path("f_000.obj").read_text() + "f 1 2 3\n")
    target = {"file": "f_###.obj", "frame_rate": 10, "loop": True, "interpolate": "smooth"}
    run = record(talus, scene({"strength": 1, "target": target},
                              {"type": "cloth", "file": "a.obj", "scale": 0.001, "up": "y"}))
    u = 1 - abs(run["frames/time"] % 0.2 * 10 - 1)
    assert run.vertices("it")[:, 1, 2] == pytest.approx(0.5 * u * u * (3 - 2 * u), abs=1e-6)


@pytest.mark.parametrize("mass", [2, 0.002])
def test_a_body_feels_the_pull(talus, dimensions, mass):
    ghost = {**SHEET, "filter": {"mask": []}, "velocity": at(dimensions, 1, 0)}
    reduced = 2 * mass / (2 + mass)
    goal = {"strength": 0.5, "stiffness": 100 * reduced, "damping": 0, "target": {"body": "b"}}
    run = record(talus, scene(goal, ghost, dimensions, gravity=[0] * dimensions,
                              bodies={"b": ball([0] * dimensions, radius=1, mass=mass)}))
    t = run["frames/time"]
    own, other = run.vertices("it", "velocity")[:, 4, 0], run.body("b", "velocity")[:, 0]
    assert 2 * own + mass * other == pytest.approx(2, rel=1e-5)
    assert own - other == pytest.approx(np.cos(10 * t), abs=0.01)


def test_a_stiff_goal_on_a_light_body_is_stable(talus):
    ghost = {**SHEET, "filter": {"mask": []}, "angular_velocity": [0, 100, 200]}
    run = record(talus, scene({"strength": 0.9999, "target": {"body": "b"}}, ghost, duration=0.2,
                              gravity=[0, 0, 0], bodies={"b": ball([0, 0, 0.1], mass=0.01)}))
    energy = run["totals/kinetic_energy"]
    assert 0.95 * energy[0] < energy[-1] < 1.001 * energy[0]


def test_a_weight_of_one_rides_on_a_body(talus):
    hand = ball([0, 0, 1], motion={"position": [1, 0, "t * t"], "rotation": [0, 0, "180 * t"]})
    run = record(talus, scene({"strength": 1, "target": {"body": "b"}}, bodies={"b": hand}))
    end = np.stack([1 - GRID[:, 1], GRID[:, 0] - 1, 0.25 + GRID[:, 2]], axis=1)
    assert abs(run.vertices("it")[[0, -1]] - [GRID, end]).max() < 1e-4


def test_a_rod_turns_with_the_two_vertices_that_clamp_it(talus, dimensions):
    turn = {"keys": [[0, 30], [1, 90]] if dimensions == 2 else [[0, 0, 0, 30], [1, 0, 0, 90]],
            "interpolate": "smooth"}
    rod = {"type": "rod", "from": [0] * dimensions, "to": at(dimensions, 1, 0), "segments": 8,
           "bending": 50}
    goal = {"strength": 1, "weights": "x < 0.2", "target": {"motion": {"rotation": turn}}}
    run = record(talus, scene(goal, rod, dimensions, duration=1.1, gravity=[0] * dimensions))
    tip = run.vertices("it")[:, -1]
    angles = np.degrees(np.arctan2(tip[:, 1], tip[:, 0]))
    assert angles[[0, 50, -1]] == pytest.approx([30, 60, 90], abs=0.2)


@pytest.mark.parametrize("goal, message", [
    ({"weights": [1, 0]}, "has 2 weights, but the mesh has 9 vertices"),
    ({"weights": [1]}, "has 1 weights, but the mesh has 9 vertices"),
    ({"weights": "short.csv"}, 'has 3 weights in "short.csv", but the mesh has 9 vertices'),
    ({"weights": {"file": "high.csv"}}, "high.csv:9: error: a weight must be from 0 to 1"),
    ({"weights": "row.csv"}, 'has 3 weights in "row.csv", but the mesh has 9 vertices'),
    ({"weights": "twice.csv"}, "twice.csv:3: error: vertex 0 does not fit"),
    ({"weights": "sqrt(x)"}, "has no value at vertex 0"),
    ({"target": {"file": "few.pc2"}}, 'has 4 vertices in "few.pc2", but the mesh has 9'),
    ({"target": {"file": "cut.pc2"}}, '"cut.pc2": its header gives 5 samples'),
    ({"target": {"file": "nan.pc2"}}, '"nan.pc2": vertex 0 of sample 0 is not finite'),
    ({"target": {"file": "text.pc2"}}, '"text.pc2": it has no header'),
    ({"target": {"file": "f_###.obj"}}, 'cannot read "f_003.obj", though the sequence goes on'),
    ({"target": {"file": "f_###.obj", "first": 4}}, 'has 8 vertices in "f_004.obj", but the mesh'),
    ({"target": {"file": "g_#.obj"}}, 'cannot read "g_1.obj"'),
    ({"target": {"body": "ground", "loop": True}}, "does nothing without a file"),
    ({"target": {"body": "ground", "file": "few.pc2"}}, "just one of"),
    ({"target": "rset"}, 'did you mean "rest"'),
])
def test_a_mistake_is_named(talus, goal, message):
    Path("short.csv").write_text("1\n0\n1\n")
    Path("row.csv").write_text("1,0,1\n")
    Path("twice.csv").write_text("vertex,weight\n" + "0,1\n" * 9)
    Path("high.csv").write_text("1\n" * 8 + "2\n")
    Path("few.pc2").write_bytes(pc2(WAVE[:, :4]))
    Path("cut.pc2").write_bytes(pc2(WAVE, count=5))
    Path("nan.pc2").write_bytes(pc2(WAVE * math.nan))
    Path("text.pc2").write_text("no cache")
    write_objs(WAVE[:2])
    write_objs([GRID[:8]], first=4)
    bad = scene({"strength": 1, **goal}, bodies={"ground": GROUND})
    assert message in talus("check", save(bad), status=2).stderr


def test_it_sleeps_with_its_body_which_bears_it_and_wakes_with_it(talus):
    goal = {"strength": 0.5, "stiffness": 2000, "target": {"body": "b"}}
    run = record(talus, scene(
        goal, {**SHEET, "position": [0, 0, 2]}, duration=1.6,
        bodies={"ground": GROUND, "b": cube([0, 0, 0.5], edge=1, mass=5)},
        probes={"load": {"type": "force", "body": "ground"}},
        timeline={"at": 1.3, "impulse": {"body": "b", "value": [0, 0, 20]}}))
    assert {name for _, name in run.events("sleep")} == {"b", "it"}
    assert run["probes/load/value"][50, 2] == pytest.approx(-7 * 9.81, rel=0.01)
    assert run.vertices("it")[-1, 4, 2] - run.body("b")[-1, 2] == pytest.approx(1.5, abs=0.01)
    assert run.body("b")[-1, 2] > 0.8
