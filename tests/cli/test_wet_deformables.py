"""Liquid against cloth, ropes, soft bodies and solids."""

import json
from pathlib import Path

import numpy as np
import pytest

from recorded import at, ball, record, save

G = 9.81
AWAKE = {"sleep": {"enabled": False}}
FRAME = ball([3, 3, 3], type="static")


def region(low, high):
    return {"type": "box", "min": low, "max": high}


def tank(dimensions, width, bottom=0):
    return {"shape": {"type": "container", "min": [-width / 2] * (dimensions - 1) + [bottom],
                      "max": [width / 2] * (dimensions - 1) + [2]}}


def water(dimensions, width, bottom, top, spacing=0.05, **keys):
    low, high = [-width / 2] * (dimensions - 1), [width / 2] * (dimensions - 1)
    return {"water": {"spacing": spacing, "fill": region(low + [bottom], high + [top]), **keys}}


def bowl(cells, width=0.6, depth=0.35):
    """A cloth with a level, square rim, which is pinned to the frame."""
    line = np.linspace(-1, 1, cells + 1)
    rows = [f"v {x * width / 2} {y * width / 2} {-depth * (1 - x**4) * (1 - y**4)}"
            for y in line for x in line]
    n = cells + 1
    rows += [f"f {v + 1} {v + 2} {v + n + 2} {v + n + 1}"
             for v in (j * n + i for j in range(cells) for i in range(cells))]
    Path("bowl.obj").write_text("\n".join(rows) + "\n")
    rim = [j * n + i for j in range(n) for i in range(n) if {i, j} & {0, cells}]
    return {"type": "cloth", "file": "bowl.obj", "radius": 0.02,
            "pins": [{"vertices": rim, "body": "frame"}]}


def strip(**keys):
    """In 2D: a cloth across a shaft 0.5 m wide, with 0.2 m of water on it."""
    cloth = {"type": "cloth", "size": [0.5], "cells": [10], "radius": 0.01, "stiffness": 2e4,
             "damping": 0.01, "pins": [{"vertices": [0, 10]}], **keys}
    return {"dimensions": 2, "duration": 1, "bodies": {"shaft": tank(2, 0.5, -1)},
            "deformables": {"it": cloth}, "fluids": water(2, 0.5, 0.01, 0.21, 0.025)}


def block(dimensions, kind="solid", height=0.3, **keys):
    own = {"braces": True, "stiffness": 2e4, "damping": 20} if kind == "soft" else {"spacing": 0.1}
    return {"type": kind, "shape": {"type": "box", "size": [0.35] * (dimensions - 1) + [0.2]},
            "position": at(dimensions, 0, height), **own, **keys}


def pool(dimensions, thing, spacing=0.025, **keys):
    return {"dimensions": dimensions, "duration": 1.5, "bodies": {"tank": tank(dimensions, 0.7)},
            "deformables": {"it": thing}, "fluids": water(dimensions, 0.7, 0, 0.35, spacing),
            **keys}


def wet(run, quantity):
    return run[f"fluids/water/deformables/{quantity}"]


def weight(run):
    return G * run["totals/mass"][-1]


@pytest.mark.parametrize("cells, keys", [(12, {}), (3, {}), (6, {"stiffness": 2e4})])
def test_a_cloth_holds_water_dropped_on_it_and_its_pins_bear_the_weight(talus, cells, keys):
    run = record(talus, {
        "duration": 2, "bodies": {"frame": FRAME}, "deformables": {"it": {**bowl(cells), **keys}},
        "fluids": water(3, 0.25, -0.23, -0.08), "output": {"every": 0.1},
        "probes": {"load": {"type": "force", "body": "frame"}}})
    assert run.particles("position")[:, 2].min() > run.vertices("it")[-1, :, 2].min()
    assert -run["probes/load/value"][-100:, 2].mean() == pytest.approx(weight(run), rel=0.03)


@pytest.mark.parametrize("dimensions, kind, density", [
    (2, "solid", 100), (2, "solid", 800), (2, "soft", 300), (2, "soft", 600), (3, "solid", 500)])
def test_a_soft_body_floats_at_the_waterline_of_its_density(talus, dimensions, kind, density):
    spacing = 0.025 if dimensions == 2 else 0.05
    thing = block(dimensions, kind, 0.45 - 0.2 * density / 1000, density=density)
    run = record(talus, pool(dimensions, thing, spacing, **AWAKE, output={"every": 0.1}))
    heights = run.vertices("it")[-5:, :, -1]
    mass = density * 0.35 ** (dimensions - 1) * 0.2
    level = run["totals/mass"][-1] / 1000 / 0.7 ** (dimensions - 1)
    draught = level - (heights.mean() - 0.1)
    assert draught == pytest.approx(0.2 * density / 1000, abs=0.4 * spacing)
    assert wet(run, "submerged_fraction")[-5:].mean() == pytest.approx(density / 1000, abs=0.1)
    assert wet(run, "force")[-5:, -1].mean() == pytest.approx(mass * G, rel=0.1)


@pytest.mark.parametrize("density, rises", [(900, True), (1100, False)])
def test_a_sunken_solid_rises_or_sinks_by_its_density(talus, density, rises):
    thing = {"type": "solid", **ball([0, 0.18], 0.08), "density": density}
    heights = record(talus, pool(2, thing, 0.02, duration=1)).vertices("it")[:, :, 1].mean(1)
    assert (heights[-1] - heights[0]) * (1 if rises else -1) > 0.02


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("kind", ["cloth", "soft", "solid"])
def test_a_blob_that_hits_a_free_thing_keeps_momentum_and_gains_no_energy(talus, dimensions, kind):
    d = dimensions
    thing = ({"type": "cloth", "size": [0.6] * (d - 1)} if kind == "cloth"
             else block(d, kind, 0, density=300))
    blob = {"type": "sphere", "radius": 0.13, "position": at(d, 0.05, 0.3),
            "velocity": at(d, 0, -2)}
    run = record(talus, {"dimensions": d, "duration": 0.4, "gravity": [0] * d,
                         "deformables": {"it": thing},
                         "fluids": {"water": {"spacing": 0.05, "fill": blob}}})
    momentum, energy = run["totals/momentum"], run["totals/kinetic_energy"]
    assert np.abs(momentum - momentum[0]).max() < 1e-4 * abs(momentum[0, -1])
    assert energy.max() < 1.02 * energy[0]
    assert run.vertices("it", "velocity")[-1, :, -1].mean() < -0.3


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("keys", [{"type": "rope"}, {"type": "rod", "bending": 0.01}])
def test_a_current_carries_a_line_along(talus, dimensions, keys):
    d = dimensions
    low, high = [-0.3] * d, [0.3] * d
    line = {**keys, "from": at(d, 0.02, -0.15), "to": at(d, 0.02, 0.15), "segments": 6}
    run = record(talus, {
        "dimensions": d, "duration": 0.8, "gravity": [0] * d, "deformables": {"it": line},
        "bounds": {"min": low, "max": high, "periodic": list("xyz"[:d])},
        "fluids": {"water": {"spacing": 0.05,
                             "fill": {**region(low, high), "velocity": at(d, 0.3, 0)}}}})
    assert run.vertices("it", "velocity")[-1, :, 0].mean() == pytest.approx(0.3, rel=0.1)
    assert wet(run, "fluid_velocity")[-1, 0] == pytest.approx(0.3, rel=0.1)
    assert wet(run, "submerged_fraction")[-1] > 0.9


@pytest.mark.parametrize("moving", ["water", "cloth"])
def test_nothing_passes_through_a_sheet_at_speed(talus, moving):
    fast = {"velocity": [0, 0, 30 if moving == "cloth" else -30]}
    cloth = {"type": "cloth", "size": [1, 1], "cells": [6, 6], "radius": 1e-4, "mass": 500,
             **(fast if moving == "cloth" else {})}
    fill = {**region([-0.1, -0.1, 0.2], [0.1, 0.1, 0.3]), **(fast if moving == "water" else {})}
    run = record(talus, {"duration": 0.02, "gravity": [0, 0, 0], "deformables": {"it": cloth},
                         "fluids": {"water": {"spacing": 0.05, "fill": fill}}})
    assert run.particles("position")[:, 2].min() > run.vertices("it")[-1, :, 2].min()


@pytest.mark.parametrize("cells, keys", [(5, {"stiffness": 2000}), (16, {"stiffness": 2000}),
                                         (3, {})])
def test_water_gains_no_energy_from_a_cloth_without_damping(talus, cells, keys):
    edges = [{"region": region([x - 1e-3, y - 1e-3, -1], [x + 1e-3 + w, y + 1e-3 + 0.2 - w, 1])}
             for x, y, w in [(-0.1, -0.1, 0), (0.1, -0.1, 0), (-0.1, -0.1, 0.2), (-0.1, 0.1, 0.2)]]
    cloth = {"type": "cloth", "size": [0.2, 0.2], "cells": [cells] * 2, "damping": 0,
             "pins": edges, **keys}
    run = record(talus, {"duration": 0.4, "bodies": {"shaft": tank(3, 0.2, -1)},
                         "deformables": {"it": cloth}, "fluids": water(3, 0.2, 0.1, 0.25)})
    energy = run["totals/kinetic_energy"] + run["totals/potential_energy"]
    assert energy.max() < 1.01 * energy[0]


def test_liquid_does_not_press_on_liquid_through_a_sheet(talus):
    scene = strip(radius=1e-3, pins=[{"vertices": list(range(11))}], rotation=90, position=[0, 0.2])
    scene["bodies"]["shaft"] = tank(2, 0.5)
    depths = []
    for right in (0.1, 0.4):
        scene["fluids"]["water"]["fill"] = [region([-0.25, 0], [0, 0.1]),
                                            region([0, 0], [0.25, right])]
        run = record(talus, {**scene, "duration": 0.5})
        left = run.particles("position")[:, 0] < 0
        assert left.sum() == 40
        depths.append(run.particles("pressure")[left].mean() / (1000 * G))
    assert depths == pytest.approx([0.05, 0.05], abs=0.02)
    assert wet(run, "force")[-20:, 0].mean() == pytest.approx(-500 * G * (0.4**2 - 0.1**2), rel=0.1)


@pytest.mark.parametrize("keys", [{"tear": 0.005}, {"filter": {"mask": []}}])
def test_water_falls_through_a_cloth_that_tears_or_does_not_meet_it(talus, keys):
    assert record(talus, strip(**keys)).particles("position")[:, 1].mean() < -0.6


def test_a_fill_leaves_out_a_solid_and_stays_inside_a_bag(talus):
    run = record(talus, pool(2, block(2, height=0.175), duration=0.01))
    assert len(run.particles("id", 0)) == round((0.7 * 0.35 - 0.35 * 0.2) / 0.025**2)
    Path("bag.obj").write_text("v .3 0 0\nv 0 .3 0\nv -.3 0 0\nv 0 -.3 0\nv 0 0 .3\nv 0 0 -.3\n"
                               + "".join(f"f {a} {a % 4 + 1} 5\nf {a % 4 + 1} {a} 6\n"
                                         for a in range(1, 5)))
    bag = {"type": "cloth", "file": "bag.obj"}
    run = record(talus, {"duration": 0.01, "deformables": {"it": bag},
                         "fluids": water(3, 0.6, -0.3, 0.3)})
    assert 0.2 < np.abs(run.particles("position", 0)).sum(1).max() < 0.3


def test_a_fill_starts_in_balance_on_a_cloth(talus):
    run = record(talus, {**strip(pins=[{"vertices": list(range(11))}]), "duration": 0.2})
    assert run.particles("pressure", 0).max() > 0.8 * 1000 * G * 0.2
    speeds = np.sqrt(2 * run["totals/kinetic_energy"] / run["totals/mass"])
    assert speeds.max() < 0.05 * np.sqrt(G * 0.2)


def test_a_jelly_that_sinks_to_the_floor_swallows_no_particle(talus):
    run = record(talus, pool(2, block(2, height=0.2, density=5000, radius=1e-3)))
    low, high = run.vertices("it")[-1].min(0), run.vertices("it")[-1].max(0)
    points = run.particles("position")
    assert low[1] < 0.01 and points[:, 1].min() > 0
    assert not ((points > low + 0.005) & (points < high - 0.005)).all(1).any()


def test_water_sleeps_with_the_cloth_under_it_and_both_wake(talus):
    scene = {**strip(stiffness=1e6), "duration": 4, "sleep": {"particle_speed": 0.05},
             "output": {"every": 0.1, "events": ["sleep", "wake"]},
             "timeline": [{"at": 3.5, "wake": {"body": "it"}}]}
    run = record(talus, scene)
    (slept, _), (also, _) = run.events("sleep")[:2]
    assert slept == also < 340
    assert sorted(run.events("wake")) == [(351, "it"), (351, "water")]
    assert -wet(run, "force")[34, 1] == pytest.approx(0.5 * 0.2 * 1000 * G, rel=0.03)
    assert run.particles("position")[:, 1].min() > run.vertices("it")[-1, :, 1].min()


def test_a_jelly_wakes_a_pool_enters_it_and_is_read_as_a_series(talus):
    scene = pool(2, block(2, height=1.5, density=500, sleep={"asleep": True}), 0.05, duration=4.5,
                 timeline=[{"at": 3, "wake": {"body": "it"}},
                           {"at": 4.4, "remove": {"body": "it"}}],
                 output={"every": 0.1, "events": ["sleep", "wake", "fluid_enter", "fluid_exit"]})
    run = record(talus, scene)
    woken = dict((name, step) for step, name in run.events("wake"))
    assert 301 == woken["it"] < woken["water"] <= run.events("fluid_enter")[0][0] < 360
    assert run.events("fluid_exit")[-1] == (441, "it")
    path = "fluids.water.deformables.it.submerged_fraction"
    rows = talus("dump", "a.h5", path).stdout.split()
    assert float(rows[-3].split(",")[1]) == pytest.approx(wet(run, "submerged_fraction")[-2])
    info = json.loads(talus("info", "--json", "a.h5").stdout)
    assert info["fluids"]["water"]["deformables"] == ["it"]
    talus("replay", "--restore", "a.h5")
    scene["deformables"]["it"]["density"] = 600
    talus("run", save(scene, "b"), "-j1", "-o", "b.h5")
    assert path in talus("diff", "a.h5", "b.h5", status=1).stdout
