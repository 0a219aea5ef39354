"""Deformables against each other and themselves."""

import math

import numpy
import pytest
from crossings import crossings_by_frame, mesh_of, near_pairs
from pytest import approx
from recorded import GROUND, at, cube, record

G = 9.81
FLOOR = {"bodies": {"floor": GROUND}}
WEIGHTLESS = {"gravity": [0, 0, 0]}


def scene(duration, deformables, dimensions=3, every=0.05, **keys):
    return {"dimensions": dimensions, "duration": duration, "step": 1 / 60,
            "output": {"every": every}, "deformables": deformables, **keys}


def sheet(position, size=1, cells=8, **keys):
    return {"type": "cloth", "size": [size, size], "cells": [cells, cells], "density": 0.2,
            "position": position, **keys}


def rope(start, end, segments=16, **keys):
    return {"type": "rope", "from": start, "to": end, "segments": segments, "density": 0.1,
            "radius": 0.01, **keys}


def solid(position, **keys):
    return {"type": "solid", "shape": {"type": "box", "size": [0.2] * len(position)},
            "spacing": 0.1, "density": 500, "elastic_modulus": 1e5, "damping": 0.01,
            "radius": 0.005, "position": position, **keys}


def table(dimensions, **keys):
    """Held at every vertex, with its top 5 mm up."""
    if dimensions == 2:
        return rope([-2, 0], [2, 0], 3, radius=0.005, pins={"vertices": [0, 1, 2, 3]}, **keys)
    return sheet([0, 0, 0], 4, 3, radius=0.005, pins={"vertices": list(range(16))}, **keys)


def mat(dimensions, height, size=0.5, cells=5, **keys):
    if dimensions == 2:
        return rope([-size / 2, height], [size / 2, height], cells, **{"radius": 0.005, **keys})
    return sheet([0, 0, height], size, cells, **{"radius": 0.005, **keys})


def total(run, names, of):
    """By frame, the sum over all vertices of the mass times `of(positions, velocities)`."""
    return sum(numpy.einsum("v,fv...->f...", run[f"deformables/{name}/mass"].astype(float),
                            of(run.vertices(name), run.vertices(name, "velocity")))
               for name in names)


def energy(run, names, gravity=G):
    return total(run, names, lambda x, v: (v**2).sum(2) / 2 + gravity * x[:, :, -1])


def heights(run, name):
    return run.vertices(name)[:, :, -1]


def falling_sheet(size=1, cells=12, rotation=(80, 5, 0), **keys):
    it = sheet([0, 0, 0.8 * size], size, cells, rotation=rotation, **keys)
    step = math.sqrt(size) / 60
    return scene(60 * step, {"it": {"self_collision": True, **it}}, every=step, step=step, **FLOOR)


@pytest.mark.parametrize("keys", [
    {},
    {"cells": 15, "rotation": [89, 0, 0]},
    {"radius": 0.0005},
    {"radius": 0.1, "cells": 11},
    {"velocity": [0, 0, -30]},
    {"rotation": [85, 40, 0], "angular_velocity": [0, 0, 400], "friction": 0.1},
    {"size": 0.02},
    {"size": 20, "cells": 10},
    {"stiffness": 100, "bending": 1e-5, "damping": 0.002},
], ids=str)
def test_a_sheet_folds_onto_the_floor_with_no_crossing_triangles(talus, keys):
    run = record(talus, falling_sheet(**keys))
    assert not any(crossings_by_frame(run, "it"))
    assert heights(run, "it")[-1].mean() < 0.25 * keys.get("size", 1)
    spent = energy(run, ["it"])
    assert spent.max() <= 1.001 * spent[0] and spent[-1] < 0.4 * spent[0]


def test_without_self_collision_that_sheet_crosses_itself(talus):
    assert any(crossings_by_frame(record(talus, falling_sheet(self_collision=False)), "it"))


def test_a_folded_sheet_goes_to_sleep(talus):
    run = record(talus, {**falling_sheet(cells=16), "duration": 30, "output": {"every": 1}})
    assert not run.vertices("it", "velocity")[-1].any()
    assert heights(run, "it")[-1].max() > 0.04


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_radius_above_the_edges_moves_nothing_at_rest(talus, dimensions):
    it = mat(dimensions, 0, cells=10, radius=0.2, self_collision=True)
    run = record(talus, scene(0.1, {"it": it}, dimensions, gravity=[0] * dimensions))
    assert abs(run.vertices("it")[-1] - run.vertices("it")[0]).max() < 1e-6


def test_layers_rest_their_radii_apart_and_sleep_together(talus, dimensions):
    radii = [0.004, 0.01, 0.002, 0.006]
    layers = {f"layer{n}": mat(dimensions, 0.02 + 0.03 * n, 0.6 - 0.1 * n, 3 + n, radius=radius,
                               density=0.1 * 3**n) for n, radius in enumerate(radii)}
    run = record(talus, scene(3, layers, dimensions, 1, **FLOOR))
    for n, name in enumerate(layers):
        assert heights(run, name)[-1] == approx(2 * sum(radii[:n]) + radii[n], abs=4e-4)
    slept = [step for step, _ in run.events("sleep")]
    assert len(slept) == 4 and len(set(slept)) == 1


@pytest.mark.parametrize("speed", [1, 100, 3000])
def test_nothing_tunnels_and_momentum_is_kept(talus, dimensions, speed):
    both = {"wide": mat(dimensions, 0, 1, 6, radius=0.001),
            "shot": solid(at(dimensions, 0.03, 0.15, 0.02), density=5, radius=0.001,
                          velocity=at(dimensions, 0, -speed), elastic_modulus=1e3 * speed**2,
                          damping=0)}
    step = 0.02 / speed
    run = record(talus, scene(10 * step, both, dimensions, step, step=step,
                              gravity=[0] * dimensions))
    momentum = total(run, both, lambda x, v: v)
    assert momentum[-1] == approx(momentum[0], abs=1e-4 * abs(momentum[0]).max())
    assert run.vertices("wide", "velocity")[-1, :, -1].min() < -0.2 * speed
    assert energy(run, both, 0).max() <= 1.0001 * energy(run, both, 0)[0]
    assert not any(crossings_by_frame(run, *both))


@pytest.mark.parametrize("most", [4, 1000])
def test_a_held_sheet_stops_a_shot_even_with_too_few_substeps(talus, dimensions, most):
    both = {"table": table(dimensions),
            "shot": mat(dimensions, 0.5, velocity=at(dimensions, 0, -500), rotation=(
                20 if dimensions == 2 else [20, 10, 0]))}
    run = record(talus, scene(0.05, both, dimensions, 1 / 60, solver={"max_substeps": most}))
    assert heights(run, "shot").min() > 0


def on_slope(dimensions, degrees, duration, upper):
    angle = math.radians(degrees)
    return scene(duration, {"table": table(dimensions, friction=0.9), "it": upper}, dimensions,
                 duration / 2, sleep={"enabled": False},
                 gravity=at(dimensions, G * math.sin(angle), -G * math.cos(angle)))


def test_friction_is_the_geometric_mean(talus, dimensions):
    run = record(talus, on_slope(dimensions, 40, 0.8, mat(dimensions, 0.01, friction=0.1)))
    speeds = run.vertices("it", "velocity")[:, :, 0].mean(1)
    angle = math.radians(40)
    assert (speeds[2] - speeds[1]) / 0.4 == approx(
        G * (math.sin(angle) - 0.3 * math.cos(angle)), rel=0.01)


@pytest.mark.parametrize("kind", ["mat", "solid"])
def test_friction_holds_without_creep(talus, dimensions, kind):
    upper = mat(dimensions, 0.01) if kind == "mat" else solid(at(dimensions, 0, 0.11))
    run = record(talus, on_slope(dimensions, 20, 3, {**upper, "friction": 0.3}))
    assert abs(run.vertices("it")[2] - run.vertices("it")[1]).max() < 1e-5


def test_solids_that_start_face_to_face_part_and_stand(talus, dimensions):
    stack = {"low": solid(at(dimensions, 0, 0.105)), "high": solid(at(dimensions, 0, 0.305))}
    run = record(talus, scene(0.8, stack, dimensions, **FLOOR))
    assert heights(run, "high")[-1].min() - heights(run, "low")[-1].max() == approx(0.01, abs=0.003)
    assert abs(run.vertices("high")[-1, :, 0].mean()) < 0.003
    assert heights(run, "high").max() < 0.42


def test_layers_bear_a_body_of_a_thousand_vertices_mass(talus):
    layers = {"low": mat(3, 0.005, 0.5, 7), "high": mat(3, 0.015, 0.4, 6)}
    bodies = {"floor": GROUND, "box": cube([0, 0, 0.125], mass=1)}
    run = record(talus, scene(1.5, layers, bodies=bodies))
    assert run.body("box")[-1, 2] == approx(0.12, abs=0.0015)
    assert not any(crossings_by_frame(run, *layers))


def test_things_that_start_in_one_plane_part_gently(talus, dimensions):
    both = {"first": mat(dimensions, 0), "second": mat(dimensions, 0, 0.4, 7)}
    run = record(talus, scene(0.5, both, dimensions, gravity=[0] * dimensions))
    assert heights(run, "second")[-1].mean() - heights(run, "first")[-1].mean() > 0.009
    assert max(abs(run.vertices(name, "velocity")).max() for name in both) < 0.1


def test_pins_bear_what_lies_on_their_deformable(talus, dimensions):
    both = {"table": table(dimensions), "it": mat(dimensions, 0.01, density=3)}
    run = record(talus, scene(0.3, both, dimensions,
                              probes={"pins": {"type": "force", "deformable": "table"}}))
    mass = sum(run[f"deformables/{name}/mass"].sum() for name in both)
    assert run["probes/pins/value"][-1, -1] == approx(-mass * G, rel=0.001)


def test_a_rope_hangs_over_another(talus):
    sag = [[x, 0, 0.8 * x * x - 0.2] for x in numpy.linspace(-0.5, 0.5, 16)]
    both = {"line": {"type": "rope", "points": sag, "density": 0.1, "radius": 0.01, "damping": 0.05,
                     "pins": {"vertices": [0, 15]}},
            "load": rope([0, -0.4, -0.15], [0, 0.4, -0.15], 21, density=0.5, damping=0.05)}
    run = record(talus, scene(6, both, every=0.1))
    above = heights(run, "load")[-1].max() - heights(run, "line")[-1].min()
    assert 0.019 < above < 0.02 + 0.8 / 21
    assert numpy.diff(energy(run, both)).max() < 0.01 * numpy.ptp(energy(run, both))
    assert heights(run, "load")[-1].min() < -0.5


def test_an_overhand_knot_pulls_tight_and_holds(talus):
    turns = numpy.linspace(math.pi + 0.5, 3 * math.pi - 0.5, 50)
    loop = 0.03 * numpy.stack([numpy.cos(turns) - 2 * numpy.cos(2 * turns), -numpy.sin(3 * turns),
                               numpy.sin(turns) + 2 * numpy.sin(2 * turns)], 1)
    tail = numpy.outer(numpy.arange(1, 7), [0, 0, 0.02])
    points = numpy.concatenate([loop[0] + tail[::-1], loop, loop[-1] - tail]).tolist()
    weight = cube(points[-1], 0.01, mass=0.1, filter={"mask": 0})
    lengths = {}
    for collides in True, False:
        it = {"type": "rope", "points": points, "density": 0.1, "radius": 0.01,
              "friction": 0.05, "self_collision": collides,
              "pins": [{"vertices": [0]}, {"vertices": [61], "body": "weight"}]}
        run = record(talus, scene(1, {"it": it}, every=1 / 60, bodies={"weight": weight}))
        lengths[collides] = numpy.ptp(heights(run, "it"), axis=1).max()
    # A tight overhand knot takes up about ten diameters of its rope.
    assert (lengths[False] - lengths[True]) / 0.02 == approx(10, rel=0.25)


def test_a_rope_coils_on_a_sheet_without_entering_itself(talus):
    both = {"table": table(3), "it": rope([0, 0, 0.05], [0.03, 0.02, 1], 60, self_collision=True)}
    run = record(talus, scene(2, both, every=0.1))
    assert heights(run, "it").min() > 0.0145 and 0.03 < heights(run, "it")[-1].max() < 0.15
    for points in mesh_of(run, ["it"])[0]:
        numbers = numpy.arange(len(points))[:, None]
        first, second = near_pairs(points, numbers, numbers, 0.02)
        far = abs(first - second)[:, 0] > 3
        gaps = numpy.linalg.norm(points[first[far, 0]] - points[second[far, 0]], axis=1)
        assert gaps.min(initial=1) > 0.018


def test_filters_let_deformables_pass(talus, dimensions):
    both = {"table": table(dimensions, filter={"group": -1}),
            "it": mat(dimensions, 0.1, filter={"group": -1})}
    run = record(talus, scene(0.5, both, dimensions))
    assert heights(run, "it")[-1] == approx(0.1 - G * 0.5**2 / 2, abs=1e-4)


def test_a_load_falls_through_the_hole_that_it_tears(talus, dimensions):
    rim = [0, 8] if dimensions == 2 else [n for n in range(81) if {n % 9, n // 9} & {0, 8}]
    for tear, through in (math.inf, False), (0.03, True):
        net = mat(dimensions, 0, 1, 8, stiffness=3000, pins={"vertices": rim}, density=1,
                  **({"tear": tear} if through else {}))
        load = solid(at(dimensions, 0, 0.15), density=2000 if dimensions == 3 else 300)
        run = record(talus, scene(1, {"net": net, "load": load}, dimensions))
        assert (heights(run, "load")[-1].max() < -1) == through


def test_a_sleeper_wakes_in_time_to_be_struck(talus, dimensions):
    both = {"still": solid(at(dimensions, 0, 0), sleep={"asleep": True}),
            "shot": solid(at(dimensions, -0.5, 0), velocity=at(dimensions, 2, 0))}
    run = record(talus, scene(0.4, both, dimensions, gravity=[0] * dimensions))
    momentum = total(run, both, lambda x, v: v[:, :, 0])
    assert momentum[-1] == approx(momentum[0], rel=1e-4)
    assert run.vertices("still", "velocity")[-1, :, 0].mean() > 1
    assert run.events("wake")[0][0] > 6


def test_one_that_blows_up_beside_another_fails_the_run(talus):
    text = """
        dimensions: 2
        duration: 0.01
        solver: {max_substeps: 8}
        deformables:
          crate: {type: soft, shape: {type: box, size: [0.4, 0.4]}, position: [0, 0.5], mass: 2,
                  radius: 0.01}
          balloon: {type: soft, shape: {type: circle, radius: 255}, mass: 2, radius: 0.01,
                    pressure: 1e12, stiffness: 20000, damping: 60}
        """
    assert "deformables." in talus("run", talus.scene(text), status=3).stderr
