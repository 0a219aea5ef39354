"""Random scenes that mix all features: none fails, blows up or gains energy from nothing, and all
keep their bits however they are run. `random_scenes.py SEED` prints a scene.

TALUS_SEEDS=FIRST:END takes other seeds; `make validate-random` takes many.
"""

import filecmp
import os
import random
from pathlib import Path

import numpy
import pytest
from random_scenes import G, Room, as_text, scene_keys
from recorded import Recorded, at, ball, box, cube

SANITIZED = bool(os.environ.get("TALUS_SANITIZE"))

# Of a scene's duration, in the test that runs it five times.
SHARE = 1 if "TALUS_SEEDS" in os.environ else 0.1 if SANITIZED else 0.5

# Passive scenes that show faults which smaller ones do not.
TELLING = [
    34,  # the skin of a soft body comes near a particle, and dims its pairs
    61,  # a small container is struck while a particle lies at a seam
    109,  # light bodies strike liquid side by side
    157,  # light splinters pass between pairs of particles
    481,  # particles are rescued from light bodies, at speed
    606,  # a body breaks in a pool
    720,  # a wall holds a vertex off its pin, which is on a light body
    971,  # a joint turns a body that has a pin on a long arm
    999,  # a very light box is nearer to a particle than a seam of the ground
    1115,  # a bouncy ragdoll hits itself while it is struck
    1939,  # a body breaks on the floor just after it has hit another
    3718,  # a hand bounces off the floor against the limit of its wrist
    4082,  # a very light ball bounces between dough and a wall
    5457,  # a heavy body lands on a light one, with much friction
    7069,  # liquid flows over a ragdoll with limbs far lighter than a particle
]

# A fall through the whole room gives 3 times a room's unit of speed. The end of a whip or a drop
# from a closing gap can be several times as fast.
BLOWN_UP = 50


def seeds(quick):
    asked = os.environ.get("TALUS_SEEDS")
    return range(*map(int, asked.split(":"))) if asked else quick


def run(talus, scene, name="whole", *words, status=0):
    Path("scene.yaml").write_text(as_text(scene))
    done = talus("run", "scene.yaml", "-o", f"{name}.h5", *words, status=status)
    assert "starts again" not in done.stderr


def record(talus, scene):
    """With every step's velocities, which the scene's own output may leave out."""
    run(talus, {**scene, "output": {"every": scene["step"], "compression": "gzip"}}, "all", "-j1")
    return Recorded("all.h5")


def top_speed(recorded):
    paths = [f"{group}/{name}/velocity" for group in ("fluids", "deformables")
             for name in recorded.file.get(group, [])]
    return max(numpy.nan_to_num(numpy.linalg.norm(recorded[path], axis=-1)).max(initial=0)
               for path in ["bodies/velocity", *paths])


def allowance(scene, recorded, start):
    """J. A hundredth is for the error of a finite substep, and for what the liquid's compression
    stores at the start. A fill's particles can lie a quarter of a spacing nearer to a wall than it
    holds them, and so rise by that. Each can also give up the surface energy of one face."""
    total, dimensions = 0.01 * start, scene["dimensions"]
    for name, fluid in scene.get("fluids", {}).items():
        spacing, count = fluid["spacing"], recorded[f"fluids/{name}/count"][0]
        mass = recorded.file[f"fluids/{name}"].attrs["density"] * spacing ** dimensions
        total += count * (mass * G * ("gravity" not in scene) * spacing / 4
                          + fluid.get("surface_tension", 0) * spacing ** (dimensions - 1))
    return total


@pytest.mark.parametrize("seed", seeds([0] if SANITIZED else [*range(10), *TELLING]))
def test_a_passive_scene_gains_no_energy(talus, seed):
    scene = scene_keys(seed, passive=True)
    recorded = record(talus, scene)
    energy = recorded["totals/kinetic_energy"] + recorded["totals/potential_energy"]
    assert energy.max() - energy[0] <= allowance(scene, recorded, energy[0])
    assert top_speed(recorded) < BLOWN_UP * Room(seed, True, 1).speed


@pytest.mark.parametrize("seed", seeds(range(2 if SANITIZED else 3)))
def test_a_scene_does_not_blow_up_and_keeps_its_bits(talus, seed):
    scene, draw = scene_keys(seed), random.Random(seed)
    scene["duration"] *= SHARE
    recorded = record(talus, scene)
    assert top_speed(recorded) < BLOWN_UP * Room(seed, False, 1).speed

    stop, branch = (draw.randrange(1, recorded.steps[-1]) * scene["step"] for _ in range(2))
    run(talus, {**scene, "duration": stop}, "broken", "-j3")
    run(talus, scene, "broken", "--resume", "--budget=0", "-j1", status=None)
    run(talus, scene, "broken", "--resume", "-j1")
    simd = draw.choice(talus("--version").stdout.split("available:")[1].split())
    talus("replay", "broken.h5", "--restore", "-o", "again.h5", "-j2", env={"TALUS_SIMD": simd})
    assert filecmp.cmp("broken.h5", "again.h5", False), f"stopped at {stop} s, replayed on {simd}"

    talus("fork", "all.h5", "--at", f"{branch:.12g}", "-o", "fork.h5", "-j1")
    whole, broken, fork = (talus("hash", "--frames", f"{name}.h5").stdout.splitlines()
                           for name in ("all", "broken", "fork"))
    assert set(broken) <= set(whole)
    assert set(fork[1:]) <= set(whole), f"forked at {branch} s"


# What is left of scenes that have failed.

def tank(dimensions, duration, edge, **fluid):
    walls = {**box(dimensions, 0, 0, edge, 1.5, edge), "type": "container", "lid": True}
    return {"dimensions": dimensions, "duration": duration, "step": 0.01,
            "bodies": {"tank": {"shape": walls}}, "fluids": {"it": fluid}}


def assert_gains_nothing(talus, scene):
    recorded = record(talus, scene)
    energy = recorded["totals/kinetic_energy"] + recorded["totals/potential_energy"]
    assert energy.max() < 1.01 * energy[0]


def assert_restores(talus, scene):
    record(talus, scene)
    talus("replay", "all.h5", "--restore", "-j1")


def test_snow_that_keeps_its_volume_gains_no_energy(talus, dimensions):
    ball = {"type": "sphere", "radius": 0.2, "position": at(dimensions, 0.5, 0.25, 0.5),
            "velocity": at(dimensions, 1, -3)}
    assert_gains_nothing(talus, tank(dimensions, 0.08, 1, preset="snow", poisson_ratio=0.49,
                                     spacing=0.03 * (dimensions - 1), fill=ball))


def test_honey_in_short_substeps_gains_no_energy_at_walls(talus):
    blob = {"type": "sphere", "radius": 0.126, "position": [0.15, 0.45, 0.3]}
    scene = tank(3, 0.2, 0.6, preset="honey", density=580, spacing=0.0888,
                 fill=[box(3, 0, 0, 0.6, 0.15, 0.6), blob])
    assert_gains_nothing(talus, {**scene, "solver": {"particles": {"substeps": 25}}})


def test_a_light_ball_that_presses_liquid_on_the_floor_gives_it_no_energy(talus):
    scene = tank(3, 0.2, 0.5, spacing=0.1, fill=box(3, 0, 0, 0.5, 0.1, 0.5))
    scene["bodies"]["ball"] = ball([0.25, 0.25, 0.3], density=50, velocity=[0, 0, -2])
    assert_gains_nothing(talus, {**scene, "gravity": [0, 0, 0]})


def test_liquid_that_strikes_a_pin_on_a_body_gives_it_no_energy(talus):
    rod = {"type": "rod", "from": [-0.114, 0], "to": [0.114, 0], "segments": 3, "radius": 0.0046,
           "position": [0.45, 0.3], "pins": {"vertices": [0], "body": "bar"}}
    block = {"type": "box", "size": [0.252, 0.252], "position": [0.75, 0.3],
             "velocity": [-1.492, -0.636]}
    assert_gains_nothing(talus, {
        "dimensions": 2, "duration": 0.45, "step": 0.01, "deformables": {"rod": rod},
        "bodies": {"bar": {"shape": {"type": "box", "size": [0.21, 0.045]},
                           "position": [0.15, 0.3]}},
        "fluids": {"it": {"spacing": 0.0547, "fill": block}}})


def test_a_tiny_ragdoll_does_not_dig_up_a_bed(talus):
    scene = tank(2, 0.43, 0.9, preset="clay", elastic_modulus=94000, spacing=0.05,
                 fill=box(2, 0, 0, 0.9, 0.15))
    scene["ragdolls"] = {"doll": {"position": [0.45, 0.18], "velocity": [-0.1, -0.62],
                                  "height": 0.24, "mass": 0.2, "pose": {"left_knee": 48}}}
    assert_gains_nothing(talus, {**scene, "step": 0.005})


def test_a_crevice_between_overlapping_solids_does_not_stir_a_pool(talus):
    scene = tank(2, 1.5, 0.3, spacing=0.012, fill=box(2, 0, 0, 0.3, 0.3))
    scene["bodies"] |= {"left": cube([0.11, 0.14], 0.1, type="static", rotation=63),
                        "right": cube([0.19, 0.1], 0.1, type="static", rotation=151)}
    recorded = record(talus, {**scene, "sleep": {"enabled": False}})
    stirring = recorded["totals/kinetic_energy"][-50:].mean()
    assert stirring < 5e-5 * recorded["totals/potential_energy"][0]


def test_a_wide_body_that_comes_near_the_floor_does_not_burst_the_liquid(talus):
    scene = tank(2, 0.3, 1, spacing=0.02, fill=box(2, 0, 0, 1, 0.4))
    scene["timeline"] = [{"at": 0.1, "spawn": cube([0.5, 0.15], 0.24, name="post", type="static")}]
    lift = 1000 * 0.24**2 * G * 0.25
    assert record(talus, scene)["totals/kinetic_energy"].max() < lift


def test_a_fill_does_not_depend_on_how_fast_walls_were(talus):
    blob = {"type": "sphere", "radius": 0.126, "position": [0.45, 0.15, 0.3],
            "velocity": [-0.127, 0.158, -0.276]}
    drop = {"type": "sphere", "radius": 0.12, "position": [0.574, 0.531, 0.32], "fluid": "oil"}
    assert_restores(talus, {
        "duration": 0.17, "step": 0.01, "gravity": [0, 0, 0],
        "bodies": {"it": cube([0.45, 0.45, 0.3], 0.08, velocity=[-0.519, -0.151, -0.04])},
        "fluids": {"honey": {"density": 1940, "spacing": 0.0767,
                             "fill": [box(3, 0, 0, 0.6, 0.15, 0.6), blob]},
                   "oil": {"density": 512}},
        "timeline": [{"at": 0.12, "set": {"body": "it", "velocity": [-0.98, 0.96, 1]}},
                     {"at": 0.15, "fill": drop}]})


def test_a_restored_contact_of_two_radii_has_the_same_thickness(talus):
    rope = {"type": "rope", "from": [-0.2, 0], "to": [0.2, 0], "segments": 4}
    assert_restores(talus, {"dimensions": 2, "duration": 0.2, "step": 0.01, "deformables": {
        "lower": {**rope, "radius": 0.003, "pins": {"vertices": [0, 4]}},
        "upper": {**rope, "radius": 0.017, "position": [0.03, 0.03]}}})


@pytest.mark.skipif(SANITIZED, reason="takes too long")
def test_a_kept_reading_of_a_limb_in_sleeping_liquid_is_that_of_a_restored_run(talus):
    run(talus, scene_keys(2098), "whole", "-j1")
    talus("replay", "whole.h5", "--restore", "-o", "again.h5", "-j1")
    assert filecmp.cmp("whole.h5", "again.h5", False)
