"""Liquid and bodies that push each other, against Archimedes and the laws of conservation."""

import math

import numpy
import pytest
from pytest import approx
from recorded import at, ball, box, cube, record

G = 9.81
AWAKE = {"enabled": False}


def pool(d, spacing, width, depth, duration, **bodies):
    return {"dimensions": d, "duration": duration, "sleep": AWAKE, "output": {"particles": []},
            "bodies": {"tank": {"shape": {**box(d, 0, 0, width, 1.2, width), "type": "container"}},
                       **bodies},
            "fluids": {"water": {"spacing": spacing, "fill": box(d, 0, 0, width, depth, width)}}}


def slab(position, size, **keys):
    return {"shape": {"type": "box", "size": size}, "position": position, **keys}


def height(run, body):
    return run.body(body)[:, -1]


def energy_rise(run):
    """The greatest, as a share of the energy at the start."""
    energy = run["totals/kinetic_energy"] + run["totals/potential_energy"]
    return (energy - numpy.minimum.accumulate(energy)).max() / energy[0]


def shot(d, **bodies):
    return {"dimensions": d, "duration": 0.3, "gravity": [0] * d, "output": {"particles": []},
            "bodies": bodies,
            "fluids": {"water": {"spacing": 0.04, "fill": {"type": "sphere", "radius": 0.2}}}}


def assert_keeps_momentum(run, frames=slice(None)):
    for name, share in ("momentum", 1e-4), ("angular_momentum", 1e-2):
        total = run[f"totals/{name}"].reshape(len(run.steps), -1)
        errors = numpy.linalg.norm(total - total[0], axis=1)[frames]
        assert errors.max() < share * math.hypot(*total[0])


@pytest.mark.parametrize("density", [50, 1000, 7800])
def test_a_body_shot_into_a_blob_keeps_momentum(talus, dimensions, density):
    d = dimensions
    run = record(talus, shot(d, bolt=cube(at(d, -0.33, 0.08, 0.03), 0.16, density=density,
                                          velocity=at(d, 3, 0))))
    assert run.body("bolt", "velocity")[-1, 0] < 2.8
    assert_keeps_momentum(run)


def test_a_mechanism_shot_into_a_blob_keeps_momentum(talus, dimensions):
    d = dimensions
    arms = {name: cube(at(d, -0.35, rise), 0.12, density=500, velocity=at(d, 3, 0))
            for name, rise in (("upper", 0.2), ("lower", 0.04))}
    hinge = {"type": "hinge", "bodies": ["upper", "lower"], "anchor": at(d, -0.35, 0.12),
             **({"axis": [0, 1, 0]} if d == 3 else {})}
    run = record(talus, {**shot(d, **arms), "joints": {"hinge": hinge}})
    assert run.body("lower", "velocity")[-1, 0] < 2
    assert_keeps_momentum(run, slice(3, None))  # in the blow, joints get their share substeps late


@pytest.mark.parametrize("density", [50, 400, 800])
def test_a_raft_floats_at_the_waterline_of_its_density(talus, density):
    spacing, ratio = 0.025, density / 1000
    level = 0.3 + ratio * 0.3 * 0.1 / 0.6
    run = record(talus, pool(2, spacing, 0.6, 0.3, 4,
                             raft=slab([0.3, 0.36], [0.3, 0.1], density=density)))
    late = height(run, "raft")[-20:]
    assert late.mean() == approx(level + (0.5 - ratio) * 0.1, abs=spacing / 4)
    assert numpy.ptp(late) / 2 < spacing / 10


@pytest.mark.parametrize("d, spacing", [(2, 0.03), (2, 0.02), (3, 0.04)])
def test_a_tenth_lighter_rises_and_a_tenth_heavier_sinks(talus, d, spacing):
    for density, way in (900, 1), (1100, -1):
        run = record(talus, pool(d, spacing, 0.6, 0.6, 1,
                                 ball=ball(at(d, 0.3, 0.3, 0.3), 0.12, density=density)))
        assert way * (height(run, "ball")[-1] - 0.3) > 0.025


@pytest.mark.parametrize("preset", ["water", "mud"])
@pytest.mark.parametrize("thing", ["crowd", "ragdoll"])
def test_bodies_smaller_than_a_particle_gain_no_energy(talus, dimensions, thing, preset):
    d = dimensions
    scene = pool(d, 0.08, 0.64, 0.16, 0.4)
    water = scene["fluids"]["water"]
    water |= {"preset": preset, "fill": [water["fill"], box(d, 0, 0.48, 0.64, 0.64, 0.64)]}
    if thing == "crowd":
        place = at(d, "0.2 + 0.05 * i", "0.2 + 0.05 * j", 0.3)
        scene["bodies"]["crowd"] = cube(place, 0.03, repeat=[4, 4], density=10)
    else:
        scene["ragdolls"] = {"doll": {"position": at(d, 0.3, 0.18, 0.3), "height": 0.24,
                                      "mass": 0.2}}
    run = record(talus, scene)
    energy = run["totals/kinetic_energy"] + run["totals/potential_energy"]
    assert energy.max() < 1.01 * energy[0]
    assert numpy.abs(run["bodies/velocity"]).max() < 20


@pytest.mark.parametrize("held", ["free", "by a joint", "under a roof"])
def test_a_body_of_density_five_gains_no_energy(talus, held):
    scene = pool(2, 0.025, 0.6, 0.45, 1.5, foam=slab([0.3, 0.2], [0.15, 0.075], density=5))
    if held == "by a joint":
        scene["joints"] = {"rope": {"type": "distance", "bodies": "foam",
                                    "anchors": [[0.3, 0], [0.3, 0.17]]}}
    if held == "under a roof":
        scene["bodies"]["roof"] = slab([0.3, 0.35], [0.4, 0.05], type="static")
    run = record(talus, scene)
    assert energy_rise(run) < 0.01
    assert numpy.abs(run.body("foam", "velocity")).max() < 2
    assert (height(run, "foam")[-1] > 0.45) == (held == "free")


def test_steel_sinks_to_the_floor_and_no_liquid_is_lost(talus, dimensions):
    d = dimensions
    scene = pool(d, 0.05, 0.5, 0.3, 1.2, steel=cube(at(d, 0.25, 0.42, 0.25), density=7800))
    run = record(talus, {**scene, "output": {"particles": ["position"]}})
    assert height(run, "steel")[-1] == approx(0.1, abs=0.002)
    places = run.particles("position")
    assert len(places) == len(run.particles("position", 0))
    assert places.min() > 0
    assert numpy.abs(places - run.body("steel")[-1]).max(axis=1).min() > 0.09


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_fixed_box_under_water_reports_the_weight_that_it_displaces(talus, dimensions, kind):
    d = dimensions
    scene = pool(d, 0.04, 0.8, 0.64, 1.3, box=cube(at(d, 0.4, 0.32, 0.4), 0.32, type=kind))
    run = record(talus, {**scene, "probes": {"load": {"type": "force", "body": "box"}}})
    assert run["probes/load/value"][-60:, -1].mean() == approx(1000 * G * 0.32**d, rel=0.05)


def test_a_sunken_block_weighs_less_by_the_water_that_it_displaces(talus):
    scene = pool(2, 0.025, 0.6, 0.5, 1.5, block=cube([0.3, 0.1], density=2400))
    run = record(talus, scene)
    load = run["fluids/water/bodies/force"][run["fluids/water/bodies/body"] ==
                                            run.names.index("block")]
    assert load[-15:, 1].mean() == approx(1000 * G * 0.04, rel=0.05)
    assert height(run, "block") == approx(0.1, abs=0.002)


def test_a_crate_leaves_the_floor_of_a_flooded_room(talus, dimensions):
    d = dimensions
    run = record(talus, pool(d, 0.05, 0.6, 0.45, 1.2,
                             crate=cube(at(d, 0.3, 0.1, 0.3), density=400)))
    assert height(run, "crate").max() > 0.35


def test_a_piston_raises_the_level_and_lets_nothing_past(talus):
    scene = pool(2, 0.025, 1, 0.2, 3, piston=slab(
        [-0.1, 0.6], [0.2, 1.4], motion={"position": {"keys": [[0, 0, 0], [2.5, 0.5, 0]],
                                                      "interpolate": "smooth"}}))
    run = record(talus, {**scene, "output": {"particles": ["position"]}})
    places = run.particles("position")
    assert places[:, 0].min() > 0.5
    assert 2 * places[:, 1].mean() == approx(0.4, abs=0.0125)


def test_liquid_leans_in_a_tank_that_speeds_up(talus):
    """At a steady acceleration a, the centre of mass lies a L² / 12 g h behind the middle."""
    scene = pool(2, 0.025, 0.5, 0.25, 4)
    scene["bodies"]["tank"]["motion"] = {"position": ["if(t < 2, t^3 / 6, t^2 - 2*t + 4/3)", 0]}
    run = record(talus, {**scene, "output": {"particles": ["position"]}})
    behind = [run.body("tank")[frame, 0] - run.particles("position", frame)[:, 0].mean()
              for frame in range(-34, 0)]
    assert numpy.mean(behind) == approx(2 * 0.5**2 / (12 * G * 0.25), rel=0.1)


def test_a_body_that_comes_into_liquid_pushes_it_aside_gently(talus, dimensions):
    d = dimensions
    scene = pool(d, 0.05, 0.5, 0.4, 1.5)
    scene["timeline"] = [{"at": 0.1, "spawn": cube(at(d, 0.25, 0.2, 0.25), name="post",
                                                   type="static")}]
    run = record(talus, {**scene, "output": {"particles": ["position", "velocity"]}})
    places = run.particles("position")
    assert numpy.abs(places - at(d, 0.25, 0.2, 0.25)).max(axis=1).min() > 0.1
    level = 0.4 + 0.2**d / 0.5**(d - 1)
    moment = 0.5**(d - 1) * level**2 / 2 - 0.2**d * 0.2
    assert places[:, -1].mean() == approx(moment / (0.5**(d - 1) * 0.4), abs=0.0125)
    assert numpy.abs(run["fluids/water/velocity"]).max() < math.sqrt(2 * G * 0.4)  # Torricelli


def test_a_wide_body_that_comes_into_liquid_gives_it_less_motion_than_lift(talus):
    scene = pool(2, 0.02, 1, 0.3, 0.3)
    scene["timeline"] = [{"at": 0.1, "spawn": cube([0.5, 0.15], 0.16, name="post", type="static")}]
    lift = 1000 * 0.16**2 * G * 0.15
    assert numpy.max(record(talus, scene)["totals/kinetic_energy"]) < lift


@pytest.mark.parametrize("wake_speed, wakes", [(0.05, True), (5, False)])
def test_a_wave_wakes_a_body_only_past_the_wake_speed(talus, wake_speed, wakes):
    scene = pool(2, 0.025, 1, 0.4, 0.6,
                 crate=cube([0.6, 0.05], 0.1, density=700, sleep={"asleep": True}))
    scene["fluids"]["water"]["fill"] = box(2, 0, 0, 0.25, 0.4)
    run = record(talus, {**scene, "sleep": {"wake_speed": wake_speed}})
    assert ("crate" in [name for _, name in run.events("wake")]) == wakes
    assert (run.body("crate")[-1, 0] > 0.61) == wakes


def test_a_float_follows_a_level_that_rises_slowly(talus):
    scene = pool(2, 0.025, 0.4, 0.3, 4, raft=slab([0.2, 0.32], [0.2, 0.05], density=400))
    scene["bodies"]["floor"] = slab([0.2, -0.05], [0.4, 0.1],
                                    motion={"position": [0, "0.005 * t"]})
    run = record(talus, {**scene, "sleep": {"linear_speed": 0.05, "angular_speed": 30}})
    assert "raft" not in [name for _, name in run.events("sleep")]
    assert height(run, "raft")[-1] - height(run, "raft")[-41] == approx(0.01, abs=0.004)
