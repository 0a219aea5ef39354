"""Liquid against hulls, meshes and heightfields, and under the filters."""

import itertools
import math
import struct
from pathlib import Path

import numpy
import pytest
from recorded import at, box, record, save

WEIGHT = 1000 * 9.81  # N/m³
FIELDS = {"particles": ["id", "position", "velocity"]}


def sides(low, high):
    """The corners of each side of a box; the top comes last."""
    for axis, side in itertools.product(range(3), (low, high)):
        corners = [list(side) for _ in range(4)]
        for corner, ends in zip(corners, [(low, low), (high, low), (high, high), (low, high)]):
            corner[axis - 2], corner[axis - 1] = ends[0][axis - 2], ends[1][axis - 1]
        yield corners


def stl_box(low, high, name="box.stl"):
    data = [struct.pack("<12x9f2x12x9f2x", *a, *b, *c, *a, *c, *d)
            for a, b, c, d in sides(low, high)]
    Path(name).write_bytes(struct.pack("<80xI", 12) + b"".join(data))
    return name


def sheet_box(dimensions, left, bottom, right, top, depth=0.15, name="box.stl"):
    """A closed box of no thickness."""
    if dimensions == 3:
        return {"type": "mesh", "file": stl_box([left, 0, bottom], [right, depth, top], name)}
    points = [[left, bottom], [right, bottom], [right, top], [left, top]]
    return {"type": "polyline", "closed": True, "points": points}


def hull_box(dimensions, *edges):
    corners = box(dimensions, *edges)
    return {"type": "hull", "points": list(itertools.product(*zip(corners["min"], corners["max"])))}


def container(dimensions, *edges):
    return {"shape": {**box(dimensions, *edges), "type": "container"}}


def fixed(shape, **keys):
    return {"shape": shape, "type": "static", **keys}


def pool(dimensions, bodies, fill, duration, spacing=0.05, **keys):
    return {"dimensions": dimensions, "duration": duration, "bodies": bodies, "output": FIELDS,
            "sleep": {"enabled": False}, "fluids": {"water": {"spacing": spacing, "fill": fill}},
            **keys}


def gauges(**places):
    return {f"{name}_{kind}": {"type": kind, "position": place}
            for name, place in places.items() for kind in ("level", "pressure")}


def settled(run, probe):
    values = run[f"probes/{probe}/value"]
    return values[len(values) // 2:].mean()


def mean_speed(run):
    return numpy.linalg.norm(run.particles("velocity"), axis=1).mean()


def assert_no_energy_is_gained(run):
    energy = run["totals/kinetic_energy"] + run["totals/potential_energy"]
    assert energy.max() < 1.01 * energy[0]


def brief(talus, duration):
    """Under sanitizers the bits are the same, and ten times as dear."""
    return duration / 5 if talus.sanitized else duration


def test_no_particle_of_a_dam_break_crosses_walls_of_no_thickness(talus, dimensions):
    bodies = {"tank": fixed(sheet_box(dimensions, 0, 0, 1, 0.8))}
    run = record(talus, pool(dimensions, bodies, box(dimensions, 0, 0, 0.3, 0.7), brief(talus, 10)))
    places = run["fluids/water/position"]
    assert (places > 0).all() and (places < at(dimensions, 1, 0.8, 0.15)).all()
    assert places[:, 0].max() > 0.9
    assert_no_energy_is_gained(run)


def test_nor_when_the_tank_is_shaken_and_spun(talus, dimensions):
    motion = {"position": at(dimensions, "0.3 * sin(12 * t)", 0),
              "rotation": "400 * t" if dimensions == 2 else [0, "400 * t", 0]}
    bodies = {"tank": {"shape": sheet_box(dimensions, -0.4, -0.3, 0.4, 0.3), "motion": motion}}
    run = record(talus, pool(dimensions, bodies, box(dimensions, -0.4, -0.3, 0, 0.1),
                             brief(talus, 3)))
    for frame, time in enumerate(run["frames/time"]):
        places = run.particles("position", frame)
        turn = math.radians(400 * time) * (1 if dimensions == 3 else -1)
        own = (places[:, 0] - 0.3 * math.sin(12 * time) + 1j * places[:, -1]) * numpy.exp(1j * turn)
        assert abs(own.real).max() < 0.4 and abs(own.imag).max() < 0.3


def test_a_fast_jet_stays_in_a_shallow_crease(talus):
    points = [[-1, 0.5], [-0.3, 0.1], [0, 0], [0.3, 0.1], [1, 0.5], [1, 1], [-1, 1]]
    bodies = {"tank": fixed({"type": "polyline", "closed": True, "points": points})}
    fill = {**box(2, -0.6, 0.4, -0.2, 0.6), "velocity": [25, -12]}
    run = record(talus, pool(2, bodies, fill, 0.5, 0.04, solver={"max_substeps": 6}))
    x, y = run["fluids/water/position"].T
    assert (y > numpy.interp(abs(x), [0, 0.3, 1], [0, 0.1, 0.5])).all()
    assert y.max() < 1 and abs(x).max() < 1


def test_liquid_reaches_the_inner_floor_of_a_mesh_cup(talus):
    cup = {"type": "mesh", "file": str(talus.source / "scenes/examples/cup.stl"), "scale": 0.001,
           "up": "y"}
    fill = {"type": "cylinder", "radius": 0.025, "length": 0.04, "position": [0, 0, 0.1]}
    run = record(talus, pool(3, {"cup": fixed(cup)}, fill, 0.4, 0.008))
    assert numpy.sort(run.particles("position")[:, 2])[:20] == pytest.approx(0.009, abs=0.002)


def test_still_water_is_the_same_in_a_mesh_and_on_flush_hulls(talus, dimensions):
    d = dimensions
    tiles = {f"tile{i}": fixed(hull_box(d, i / 10, -0.1, (i + 1) / 10, 0)) for i in range(5)}
    kinds = [{"tank": container(d, 0, 0, 0.5, 0.6)},
             {"tank": fixed(sheet_box(d, 0, 0, 0.5, 0.6))},
             {"tank": container(d, 0, -0.1, 0.5, 0.6), **tiles}]
    probes = gauges(floor=at(d, 0.25, 0, 0.075))
    plain, *others = (record(talus, pool(d, bodies, box(d, 0, 0, 0.5, 0.4), 1.5, probes=probes))
                      for bodies in kinds)
    for run in others:
        for probe in probes:
            assert settled(run, probe) == pytest.approx(settled(plain, probe), rel=0.015)
        assert mean_speed(run) < 2 * mean_speed(plain) + 0.002


def test_liquid_slides_over_seams_as_over_a_plane(talus):
    tiles = {f"tile{i}": fixed(hull_box(2, i / 7, -0.2, (i + 1) / 7, 0)) for i in range(-2, 16)}
    fill = {**box(2, 0, 0, 0.2, 0.05), "velocity": [2, 0]}
    plane, tiled = (record(talus, pool(2, bodies, fill, 0.5)).particles("position")
                    for bodies in ({"floor": fixed({"type": "plane"})}, tiles))
    assert tiled == pytest.approx(plane, abs=1e-3)


@pytest.mark.parametrize("ground, place", [
    ({"type": "heightfield", "size": [1], "height": "0.1 + 0.05 * cos(12 * x)"}, [0, 0.15]),
    ({"type": "revolve", "profile": [[0, 0], [0.5, 0.5]]}, [0.1, 0.1]),
    ({"type": "polygon", "points": [[-0.5, 0], [0.5, 0], [0.5, 0.3], [0, 0.05], [-0.5, 0.3]]},
     [0.2, 0.15]),
], ids=["heightfield", "revolve", "polygon"])
def test_still_water_has_its_level_and_pressure_on_uneven_ground(talus, ground, place):
    bodies = {"tank": container(2, -0.5, 0, 0.5, 0.6), "ground": fixed(ground)}
    cone = {"type": "revolve", "profile": [[0, 0], [0.4, 0.4], [0, 0.4]]}
    fill = cone if ground["type"] == "revolve" else box(2, -0.5, 0, 0.5, 0.4)
    run = record(talus, pool(2, bodies, fill, 3, 0.025, probes=gauges(bed=place)))
    assert settled(run, "bed_level") == pytest.approx(0.4, abs=0.025 / 2)
    assert settled(run, "bed_pressure") == pytest.approx(WEIGHT * (0.4 - place[1]), rel=0.06)
    assert mean_speed(run) < 0.03


@pytest.mark.parametrize("kind", ["sheet", "box", "hull"])
def test_each_side_of_a_thin_wall_has_its_own_level_and_pressure(talus, dimensions, kind):
    d = dimensions
    Path("wall.obj").write_text("v .3 -1 -1\nv .3 1 -1\nv .3 1 1\nv .3 -1 1\nf 1 2 3 4\n")
    sheet = {"type": "mesh", "file": "wall.obj"}
    if d == 2:
        sheet = {"type": "polyline", "points": [[0.3, -1], [0.3, 1]]}
    wall = {"sheet": sheet, "box": box(d, 0.2995, -1, 0.3005, 1, 1),
            "hull": hull_box(d, 0.2995, -1, 0.3005, 1, 1)}[kind]
    bodies = {"tank": container(d, 0, 0, 0.6, 0.8), "wall": fixed(wall)}
    fills = [box(d, 0, 0, 0.3, 0.6), box(d, 0.3, 0, 0.6, 0.3)]
    probes = gauges(deep=at(d, 0.295, 0.125, 0.075), shallow=at(d, 0.305, 0.125, 0.075),
                    deep_off=at(d, 0.24, 0, 0.075), shallow_off=at(d, 0.36, 0, 0.075))
    run = record(talus, pool(d, bodies, fills, 1.5, probes=probes))
    for side, depth in ("deep", 0.6), ("shallow", 0.3):
        assert settled(run, f"{side}_off_level") == pytest.approx(depth, abs=0.025)
        assert settled(run, f"{side}_pressure") == pytest.approx(WEIGHT * (depth - 0.125), rel=0.1)
    assert (run.particles("position")[:, 0] < 0.3).sum() == 72 * (3 if d == 3 else 1)


def test_liquid_in_a_sunken_closed_mesh_has_its_own_pressure(talus):
    bodies = {"tank": container(2, 0, 0, 0.9, 1), "cell": fixed(sheet_box(2, 0.3, 0.1, 0.6, 0.5))}
    fills = [box(2, 0.3, 0.1, 0.6, 0.3), box(2, 0, 0, 0.9, 0.7)]
    run = record(talus, pool(2, bodies, fills, 1.5, probes=gauges(floor=[0.45, 0.105])))
    assert settled(run, "floor_level") == pytest.approx(0.3, abs=0.025)
    assert settled(run, "floor_pressure") == pytest.approx(WEIGHT * 0.2, rel=0.1)


def test_a_sheet_shot_through_a_blob_keeps_momentum_and_gains_no_energy(talus):
    blade = {"shape": {"type": "polyline", "points": [[0, -0.1], [0.05, 0.1]]}, "type": "dynamic",
             "mass": 10, "position": [-0.3, 0.03], "velocity": [2, 0]}
    fill = {"type": "circle", "radius": 0.2}
    run = record(talus, pool(2, {"blade": blade}, fill, 0.6, 0.02, gravity=[0, 0]))
    liquid = 1000 * 0.02**2 * run.particles("velocity").sum(axis=0, dtype=float)
    assert liquid[0] > 5
    assert liquid + 10 * run.body("blade", "velocity")[-1] == pytest.approx([20, 0], abs=2e-3)
    assert_no_energy_is_gained(run)


@pytest.mark.parametrize("form", [hull_box, sheet_box], ids=["hull", "mesh"])
def test_a_hull_or_a_closed_mesh_displaces_what_a_box_does(talus, dimensions, form):
    d = dimensions
    runs = []
    for shape in box, form:
        bodies = {"tank": container(d, 0, 0, 0.6, 0.8), "rock": fixed(shape(d, 0.1, 0.1, 0.3, 0.3))}
        probes = gauges(floor=at(d, 0.5, 0, 0.075))
        runs.append(record(talus, pool(d, bodies, box(d, 0, 0, 0.6, 0.5), 1, probes=probes)))
    assert len(runs[0].particles("id")) == len(runs[1].particles("id")) == 104 * (2 * d - 3)
    assert settled(runs[1], "floor_level") == pytest.approx(settled(runs[0], "floor_level"),
                                                            abs=0.002)


@pytest.mark.parametrize("kind", ["hull", "closed", "open"])
def test_a_hull_and_a_boat_float_at_their_draught(talus, kind):
    outline = [[-0.25, 0.1], [-0.25, -0.1], [0.25, -0.1], [0.25, 0.1]]
    shape = {"type": "hull" if kind == "hull" else "polyline", "points": outline}
    boat = {"shape": {**shape, **({"closed": True} if kind == "closed" else {})}, "type": "dynamic",
            "mass": 40, "position": [0.5, 0.42]}
    bodies = {"tank": container(2, 0, 0, 1, 0.8), "boat": boat}
    run = record(talus, pool(2, bodies, box(2, 0, 0, 1, 0.3), 4, 0.025))
    level, draught = 0.3 + 40 / 1000, 40 / 1000 / 0.5
    height = run.body("boat")[len(run.steps) // 2:, 1].mean()
    assert height == pytest.approx(level - draught + 0.1, abs=0.025 / 2)


def count(talus, scene):
    return len(record(talus, {**scene, "duration": 0.01}).particles("id", 0))


def test_a_closed_mesh_is_a_tank_to_a_fill_within_it_and_else_a_solid(talus):
    diamond = {"type": "polyline", "closed": True, "points": [[-1, 0], [0, -1], [1, 0], [0, 1]]}
    bodies = {"diamond": fixed(diamond)}
    inside = count(talus, pool(2, bodies, box(2, -1, -1, 1, 0), 0, 0.1))
    outside = count(talus, pool(2, bodies, box(2, -1.5, -1, 1.5, 0), 0, 0.1))
    on_it = 20
    assert (inside, outside) == (100 - on_it / 2, 200 - on_it / 2)


def test_a_heightfield_is_a_region_down_to_its_own_zero(talus):
    wave = {"type": "heightfield", "size": [1], "height": "0.3 + 0.1 * sin(2 * pi * x)"}
    assert count(talus, pool(2, {}, wave, 0, 0.02)) == pytest.approx(0.3 / 0.02**2, rel=0.01)


def test_liquid_falls_down_a_hole_in_a_heightfield_and_stays_out_of_the_ground(talus):
    rows = ["0 0 0 0 0"] * 2
    grid = ["ncols 5", "nrows 5", "xllcenter -0.4", "yllcenter -0.4", "cellsize 0.2",
            "NODATA_value -9", *rows, "0 0 -9 0 0", *rows]
    Path("ground.asc").write_text("\n".join(grid) + "\n")
    bodies = {"ground": fixed({"type": "heightfield", "file": "ground.asc"}),
              "bottom": fixed({"type": "plane"}, position=[0, 0, -0.5])}
    fill = {"type": "box", "min": [-0.15, -0.15, -0.2], "max": [0.15, 0.15, 0.1]}
    places = record(talus, pool(3, bodies, fill, 1)).particles("position")
    below = places[(places[:, 2] < 0) & (abs(places[:, :2]).max(axis=1) < 0.4)]
    assert len(below) > 100 and abs(below[:, :2]).sum(axis=1).max() < 0.2


def test_surfaces_of_a_mesh_are_switched_and_filtered(talus):
    lines = []
    for name, height in ("open", 0.3), ("sieve", 0.2), ("floor", 0):
        lines += [f"v {x} {y} {height}" for x, y in [(-9, -9), (9, -9), (9, 9), (-9, 9)]]
        lines += [f"g {name}", "f -4 -3 -2 -1"]
    Path("decks.obj").write_text("\n".join(lines) + "\n")
    surfaces = {"open": {"collide": False}, "sieve": {"filter": {"mask": "oily"}}}
    scene = pool(3, {"decks": fixed({"type": "mesh", "file": "decks.obj", "surfaces": surfaces})},
                 box(3, 0, 0.25, 0.1, 0.35), 0.6)
    scene["fluids"]["slick"] = {"fill": box(3, 2, 0.25, 2.1, 0.35), "filter": {"category": "oily"}}
    run = record(talus, scene)
    assert run.particles("position")[:, 2] == pytest.approx([0.025] * 12, abs=0.015)
    assert run.particles("position", fluid="slick")[:, 2] == pytest.approx([0.225] * 12, abs=0.015)


@pytest.mark.parametrize("form", [box, hull_box], ids=["box", "hull"])
def test_a_sieve_stops_one_fluid_and_passes_another(talus, dimensions, form):
    d = dimensions
    bodies = {"tank": container(d, 0, 0, 0.4, 1),
              "sieve": fixed(form(d, 0, 0.3, 0.4, 0.32), filter={"mask": "oily"})}
    scene = pool(d, bodies, box(d, 0, 0.35, 0.4, 0.45), 1)
    scene["fluids"]["slick"] = {"fill": box(d, 0, 0.45, 0.4, 0.55), "filter": {"category": "oily"}}
    run = record(talus, scene)
    assert run["fluids/slick/position"][:, -1].min() > 0.32
    assert run.particles("position")[:, -1].max() < 0.3


def test_fluids_that_do_not_collide_share_one_space(talus, dimensions):
    d = dimensions
    scene = pool(d, {"tank": container(d, 0, 0, 0.4, 1)}, box(d, 0, 0, 0.4, 0.3), 1)
    scene["fluids"]["water"]["filter"] = {"group": -1}
    scene["fluids"]["ghost"] = {"fill": box(d, 0, 0, 0.4, 0.5), "filter": {"group": -1}}
    run = record(talus, scene)
    for fluid, depth in ("water", 0.3), ("ghost", 0.5):
        heights = run.particles("position", fluid=fluid)[:, -1]
        assert heights.mean() == pytest.approx(depth / 2, rel=0.04)
    assert run["totals/kinetic_energy"].max() < 0.002 * run["totals/potential_energy"][0]


def test_rays_see_a_fluid_only_on_its_layers(talus):
    rays = {layer: {"type": "ray", "position": [0.125, 1], "direction": [0, -1],
                    "filter": {"intersection": layer}} for layer in "ab"}
    scene = pool(2, {}, box(2, 0, 0, 0.2, 0.2), 0.01, probes=rays)
    scene["fluids"]["water"]["filter"] = {"intersection": "a"}
    talus("run", save(scene), "-o", "out.h5")
    start = talus("dump", "out.h5", "probes.a", "probes.b", "--at", 0).stdout.splitlines()[1]
    assert [float(value) for value in start.split(",")] == pytest.approx([0, 0.8, float("inf")])
    for layer, seen in ("a", True), ("b", False):
        found = talus("query", "out.h5", "--at", 0, "sphere", "0,0", 1, "--mask", layer).stdout
        assert ("water" in found) == seen


def test_rims_and_corners_keep_their_bits_on_every_instruction_set(talus, dimensions):
    d = dimensions
    cup = {"type": "revolve", "profile": [[0, 0], [0.08, 0.02], [0.12, 0.15]]}
    cup.update({"segments": 12} if d == 3 else {})
    bodies = {"tank": fixed(sheet_box(d, 0, 0, 0.8, 0.8, 0.3)),
              "cup": {"shape": cup, "type": "dynamic", "mass": 2 if d == 3 else 20,
                      "position": at(d, 0.45, 0.05, 0.15)},
              "rock": fixed(hull_box(d, 0.6, 0, 0.62, 0.2), filter={"mask": "oily"})}
    scene = pool(d, bodies, box(d, 0, 0, 0.25, 0.3, 0.3), 0.6)
    scene["fluids"]["slick"] = {"fill": box(d, 0, 0.3, 0.25, 0.5, 0.3),
                                "filter": {"category": "oily"}}
    record(talus, scene)
    for threads, simd in enumerate(talus("--version").stdout.split("available:")[1].split()[:-1]):
        talus("replay", "a.h5", "-j", 2 - threads, env={"TALUS_SIMD": simd})
