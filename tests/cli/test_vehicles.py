"""Vehicles against closed forms and the formulas of talus-vehicles(7)."""

import json
import math
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from recorded import Recorded, record, save, sets
from test_recording import specified

G = 9.81


@pytest.fixture
def study(runner):
    import vehicles
    return vehicles


@pytest.fixture
def car(study, dimensions):
    return study.Car(dimensions)


def slab(car: Any, thickness: float, **keys: Any) -> dict[str, Any]:
    """Its top is at the height 0."""
    return {"shape": {"type": "box", "size": car.at(12, thickness, 4)},
            "position": car.at(0, -thickness / 2), "friction": 0.8, **keys}


def loads(found: Recorded) -> Any:
    return found["wheels/load"].sum(1)


@pytest.mark.parametrize("keys", [(3, 1, 1200, 0.01), (2, 0.05, 0.2, 0.002), (3, 3, 1e5, 0.25)])
def test_sag_braking_circle_and_slope(runner, study, keys):
    car = study.Car(*keys)
    assert abs(study.sag(runner, car)) < 0.003
    assert abs(study.braking(runner, car).error) < 0.005
    assert car.dimensions == 2 or abs(study.turning(runner, car).error) < 0.005
    assert study.creep(runner, car, 5) < 1e-6 * car.size


def test_the_wheels_are_stored_as_specified_and_listed(talus, car, dimensions):
    talus("run", save(car.scene(0.1)), "-o", "car.h5")
    with h5py.File("car.h5") as file:
        names = list(file["wheels/name"].asstr())
        sizes = {"D": dimensions, "F": len(file["frames/time"]), "Wh": len(names)}
        rows = specified(talus, "/wheels/[^`]*")
        assert len(rows) == len(file["wheels"])
        for path, kind, shapes in rows:
            shape = shapes.split("; ")[0 if dimensions == 3 else -1].split(", ")
            assert file[path].shape == tuple(int(sizes.get(axis, axis)) for axis in shape), path
            assert file[path].dtype.kind == "S" if kind == "text" else file[path].dtype == kind
        radius = file["wheels/radius"][0]
    assert f"wheels      car/0: radius {radius:g} m" in talus("info", "car.h5").stdout
    assert list(json.loads(talus("info", "car.h5", "--json").stdout)["wheels"]) == names


def test_springs_without_damping_keep_their_period_and_height(talus, car):
    scene = car.scene(3, lift=0.05)
    for wheel in scene["vehicles"]["car"]["wheels"]:
        wheel["damping"] = 0
    found = record(talus, scene)
    exact = 0.52 + 0.05 * np.cos(math.sqrt(G / car.sag) * found["frames/time"])
    assert found.body("car")[:, -1] == pytest.approx(exact, abs=5e-4)


def test_a_hard_landing_stops_at_the_end_of_the_travel(talus, car):
    found = record(talus, car.scene(3, lift=8))
    assert found.body("car")[:, -1].min() == pytest.approx(0.4, abs=1e-3)
    assert found["wheels/compression"].max() == pytest.approx(0.2)


@pytest.mark.parametrize("torque", [300, -300, 1e5])
def test_torque_drives_it_as_far_as_the_tyres_grip(talus, car, torque):
    scene = car.scene(1, torque=torque)
    wheels = scene["vehicles"]["car"]["wheels"]
    for wheel in wheels:
        wheel["drive"] = True
    found = record(talus, scene)
    speed = min(len(wheels) * torque / 0.3 / car.mass, 0.995 * 0.8 * G)
    assert found.body("car", "velocity")[-1] == pytest.approx(car.at(speed, 0), abs=0.01)
    assert found["wheels/spin"][-1] == pytest.approx(speed / 0.3, rel=0.01)


def test_weak_brakes_and_rolling_friction_slow_wheels_that_roll(talus, car):
    scene = car.scene(1, 10, brake=200)
    scene["bodies"]["ground"]["rolling_friction"] = 0.02
    found = record(talus, scene)
    speed = 10 - found["wheels/load"].shape[1] * 200 / 0.3 / car.mass - 0.02 * G
    assert found.body("car", "velocity")[-1, 0] == pytest.approx(speed, rel=1e-3)
    assert found["wheels/slip"].max() < 1e-3


def test_the_inner_wheel_steers_further(talus, study):
    found = record(talus, study.Car().scene(0.01, steering=30))
    radius = 2.6 / math.tan(math.radians(30))
    assert found["wheels/steer"][-1] == pytest.approx(
        [math.atan(2.6 / (radius - 0.8)), math.atan(2.6 / (radius + 0.8)), 0, 0])


def test_a_parked_car_sleeps_weighs_on_the_ground_and_wakes_to_its_tracks(talus, car):
    scene = car.scene(1.2, brake="500 * (t < 1)", torque=100)
    scene["probes"] = {"scales": {"type": "force", "body": "ground"}}
    found = record(talus, scene)
    assert found.events("sleep")[0][0] < 90 and found.events("wake") == [(101, "car")]
    assert found["probes/scales/value"][1:100, -1] == pytest.approx(-car.mass * G, rel=1e-3)
    assert found.body("car", "velocity")[-1, 0] > 0.05


def test_it_falls_when_its_ground_goes_and_its_wheels_go_with_it(talus, car):
    scene = car.scene(1)
    scene["bodies"]["car"].update(sleep={"asleep": True}, lifetime=0.9)
    scene["timeline"] = {"at": 0.3, "remove": {"body": "ground"}}
    found = record(talus, scene)
    assert found.events("wake") == [(31, "car")]
    assert found.body("car", "velocity")[80, -1] == pytest.approx(-G / 2)
    assert np.isnan(found["wheels/position"][-1]).all()


def test_a_platform_wakes_and_carries_it(talus, car):
    scene = car.scene(3, brake=car.locking)
    way = ["max(t - 1, 0) ^ 2", *[0] * (car.dimensions - 2), "max(t - 1, 0) ^ 2 / 2"]
    scene["bodies"]["ground"] = slab(car, 0.2, motion={"position": way})
    found = record(talus, scene)
    assert found.events("wake") == [(101, "car")]
    assert found.body("car", "velocity")[-1] == pytest.approx(car.at(4, 2), abs=0.01)
    assert loads(found)[-1] == pytest.approx(car.mass * (G + 1), rel=0.005)


def test_it_drives_a_free_deck_backward(talus, car):
    scene = car.scene(1, torque=400)
    scene["bodies"]["deck"] = slab(car, 0.2, mass=600, sleep={"asleep": True})
    scene["bodies"]["ground"].update(position=car.at(0, -0.2), friction=0)
    found = record(talus, scene)
    speed, back = (found.body(name, "velocity")[-1, 0] for name in ("car", "deck"))
    assert speed > 1 and back == pytest.approx(-2 * speed, rel=1e-3)


def test_it_brakes_and_sleeps_on_a_light_plate(talus, car):
    scene = car.scene(4, 4, brake=car.locking)
    scene["bodies"]["plate"] = slab(car, 0.05, mass=5)
    scene["bodies"]["ground"].update(position=car.at(0, -0.05), friction=2)
    found = record(talus, scene)
    assert found.body("car")[-1, 0] == pytest.approx(16 / (2 * 0.8 * G), rel=0.05)
    assert abs(found.body("plate")[-1, 0]) < 0.005
    assert sorted(name for _, name in found.events("sleep")) == ["car", "plate"]


def test_a_light_crate_under_a_wheel_does_not_launch_it(talus, car):
    scene = car.scene(1.5, 3)
    scene["bodies"]["crate"] = {"shape": {"type": "box", "size": car.at(0.3, 0.3, 4)},
                                "position": car.at(3, 0.15), "mass": 5, "friction": 0.8}
    found = record(talus, scene)
    assert found.body("car")[-1, 0] > 2.5
    assert 0.1 < found.body("car", "velocity")[:, -1].max() < 1.5


def test_wheels_see_only_their_layers(talus, car):
    scene = car.scene(1)
    scene["bodies"]["mat"] = slab(car, 0.1, type="static", position=car.at(0, 0.05),
                                  filter={"intersection": "feet"})
    assert record(talus, scene).body("car")[-1, -1] == pytest.approx(0.62, abs=0.005)
    for wheel in scene["vehicles"]["car"]["wheels"]:
        wheel["filter"] = {"intersection": "tyres"}
    assert record(talus, scene).body("car")[-1, -1] == pytest.approx(0.52, abs=0.005)


def test_each_surface_of_a_mesh_has_its_grip(talus, study):
    Path("road.obj").write_text("v -9 -9 0\nv 90 -9 0\nv 90 9 0\nv -9 9 0\ng ice\nf 1 2 3 4\n")
    car = study.Car()
    scene = car.scene(1, 10, brake=car.locking)
    scene["bodies"]["ground"]["shape"] = {"type": "mesh", "file": "road.obj",
                                          "surfaces": {"ice": {"friction": 0.05}}}
    assert record(talus, scene).body("car", "velocity")[-1, 0] == pytest.approx(10 - 0.2 * G, 1e-3)


def hills(study: Any, far: float, step: float = 0.01) -> dict[str, Any]:
    scene: dict[str, Any] = study.Car(step=step).scene(3, 8, steering=3)
    scene["bodies"]["ground"].update(position=[far, far, 0], shape={
        "type": "heightfield", "size": [80, 40], "cells": [160, 8],
        "height": "-0.5 * (1 - cos(max(x - 2, 0) / 4))"})
    scene["bodies"]["car"]["position"] = [far, far, 0.52]
    return scene


def test_on_hills_it_keeps_its_energy_at_any_step_and_50_km_out(talus, study):
    near = record(talus, hills(study, 0))
    energy = near["totals/kinetic_energy"] + near["totals/potential_energy"]
    assert near.body("car")[:, 2].min() < -0.4 and energy == pytest.approx(energy[0], rel=0.02)
    end = near.body("car")[-1]
    assert record(talus, hills(study, 5e4)).body("car")[-1] - [5e4, 5e4, 0] == pytest.approx(
        end, abs=1e-5)
    assert record(talus, hills(study, 0, 0.5)).body("car")[-1] == pytest.approx(end, abs=0.1)


def test_it_tows_a_trailer(talus, study):
    car = study.Car()
    scene = car.scene(2, torque=450)
    scene["bodies"]["cart"] = {"shape": {"type": "box", "size": [2, 1.4, 0.3]}, "mass": 300,
                               "position": [-4, 0, 0.52]}
    scene["joints"] = {"hitch": {"type": "ball", "bodies": ["car", "cart"],
                                 "anchor": [-2.3, 0, 0.5]}}
    scene["vehicles"]["cart"] = {"body": "cart", "wheels": [
        {"position": [-0.1, y, -0.1], "radius": 0.3} for y in (-0.7, 0.7)]}
    assert record(talus, scene).body("cart", "velocity")[-1] == pytest.approx([4, 0, 0], abs=0.02)


def test_wheels_are_series_and_are_drawn_and_exported(talus, car):
    scene = car.scene(0.1, 3)
    scene["expect"] = {"series": "wheels.car/1.spin", "at": "end", "near": 10, "within": 1e-3}
    record(talus, scene)
    assert float(talus("dump", "a.h5", "wheels.car/0.compression").stdout.split(",")[-1]) == (
        pytest.approx(0.08))
    talus("export", "a.h5", "-o", "a.usda")
    assert "car_1" in Path("a.usda").read_text()
    scene["bodies"]["car"]["visible"] = False
    record(talus, scene, "b")
    record(talus, {**scene, "vehicles": None, "expect": None, "gravity": car.at(0, 0)}, "c")
    for name in "bc":
        talus("render", f"{name}.h5", "--size", "64x64", "--bare", "-o", f"{name}.png")
    assert Path("b.png").read_bytes() != Path("c.png").read_bytes()
    assert "wheels.car/0" in talus("diff", "a.h5", "c.h5", "--only", "wheels", status=1).stdout


def test_a_fork_changes_its_springs_and_an_import_brings_them(talus, study):
    scene = study.Car().scene(3)
    scene["output"]["snapshot_every"] = 1
    record(talus, scene)
    softer = [{**wheel, "stiffness": wheel["stiffness"] / 2}
              for wheel in scene["vehicles"]["car"]["wheels"]]
    talus("fork", "a.h5", "--at", 1, "-o", "b.h5", *sets({"vehicles.car.wheels": softer}))
    assert Recorded("b.h5")["wheels/compression"][-1] == pytest.approx(0.16, rel=0.01)
    talus("fork", "a.h5", "--at", 1, "-o", "none.h5", "--set=vehicles=null")
    assert Recorded("none.h5").body("car")[-1, 2] == pytest.approx(0.2, abs=0.01)
    talus("fork", "none.h5", "--at", 2, "-o", "again.h5", *sets({"vehicles": scene["vehicles"]}),
          "--set=duration=5")
    assert Recorded("again.h5").body("car")[-1, 2] == pytest.approx(0.52, abs=0.01)
    found = record(talus, {"duration": 0.5, "imports": {"old": {"file": "a.h5"}}}, "c")
    assert found["wheels/name"][0] == "old/car/0"
    assert loads(found) == pytest.approx(1200 * G, rel=1e-3)


def test_a_fleet_has_the_same_bits_on_two_threads(talus, study):
    scene = study.Car().scene(0.1, torque=200, steering=10, repeat=70)
    scene["vehicles"]["car"]["body"] = "car/{n}"
    scene["bodies"]["car"].update(repeat=70, position=[0, "5 * n", 0.52])
    scene["bodies"]["tile"] = {"repeat": 9, "shape": {"type": "box", "size": [0.2, 0.2, 0.04]},
                               "position": ["9 + n", 0, 0.02]}
    assert record(talus, scene)["wheels/load"][-1].sum() == pytest.approx(70 * 1200 * G, rel=0.01)
    talus("replay", "a.h5", "-j2", "--restore")


def test_a_track_without_a_value_ends_the_run(talus, study):
    scene = save(study.Car().scene(2, steering="sqrt(1 - t)"))
    assert "vehicles.car is not finite" in talus("run", scene, status=3).stderr


@pytest.mark.parametrize("changes, message", [
    ({"vehicles.car.body": "ground"}, "never dynamic"),
    ({"vehicles.car.wheels": []}, "at least one wheel"),
    ({"vehicles.car.wheels": {"radius": 1}}, '"position"'),
    ({"vehicles.car.wheels": {"radius": 1, "position": [0, 0, 0]}, "vehicles.car.torque": 1},
     "without a wheel that has drive"),
    ({"vehicles.car.wheels": {"radius": 1, "position": [0, 0, 0], "steer": True}}, "x axis"),
    ({"vehicles.car.brake": -1}, "vehicles.car.brake"),
    ({"vehicles.van": {"body": "car", "wheels": {"radius": 1, "position": [0, 0, 0]}}},
     "already has the wheels of car"),
    ({"expect": {"series": "wheels.car/4.load", "above": 0}}, "unknown wheel"),
])
def test_mistakes_are_named(talus, study, changes, message):
    assert message in talus("check", save(study.Car().scene(1)), *sets(changes), status=2).stderr
