"""What a liquid is made of: the quick part of scenes/validation/materials.py, and each key."""

import math
from pathlib import Path

import numpy
import pytest

import materials
from materials import box, scene_of, state, vector
from runner import GRAVITY

TANK = {"tank": {"shape": {"type": "container", "min": [0, 0], "max": [0.2, 0.4]}}}


@pytest.mark.parametrize("dimensions, viscosity, reynolds", [
    (2, 0.001, 50), (2, 1, 10), (2, 1000, 0.01), (3, 1, 10),
])
def test_a_channel_flows_in_a_parabola(runner, dimensions, viscosity, reynolds):
    assert materials.channel(runner, dimensions, viscosity, reynolds).error < 0.05


def test_a_full_channel_does_not_jam_under_its_weight(runner):
    assert materials.channel(runner, 2, 1, weight=3).error < 0.05


@pytest.mark.parametrize("reynolds", [4, 7, 25])
def test_a_channel_flows_alike_on_either_side_of_the_explicit_limit(runner, reynolds):
    assert materials.channel(runner, 2, 1, reynolds).error < 0.05


def test_a_sliding_lid_shears_evenly(runner):
    assert materials.couette(runner, 2, 10).error < 0.02


def test_honey_is_stable_where_its_viscosity_is_almost_too_stiff_to_be_explicit(long_runner):
    _, speeds = materials.sinking_disc(long_runner, 0.004, 8000, 0.04).found
    assert (speeds[1:] > speeds[:-1]).all() and speeds[-1] < 120


def test_honey_spreads_by_hupperts_law(long_runner):
    assert abs(materials.spreading(long_runner, 2, 0.002, 5, surface_tension=0).error) < 0.05


@pytest.mark.parametrize("dimensions, viscosity", [(2, 10), (2, 1000)])
def test_a_free_bar_keeps_spinning(long_runner, dimensions, viscosity):
    spin = materials.spinning_bar(long_runner, dimensions, viscosity)
    # At 1,000 Pa s the forces are 10,000 times their sum, and a float has seven digits.
    assert spin.momentum.error < (1e-4 if viscosity < 1000 else 1e-3)
    assert spin.angular_momentum.error < 0.01
    assert viscosity < 1000 or spin.energy.error < 0.01


@pytest.mark.parametrize("dimensions, spacings", [(2, 12), (3, 6)])
def test_a_drop_has_rayleighs_period(long_runner, dimensions, spacings):
    drop = materials.drop(long_runner, dimensions, spacings)
    assert abs(drop.period.error) < 0.1
    assert drop.drift < 0.01


def test_a_puddle_is_two_capillary_lengths_deep(long_runner):
    assert abs(materials.puddle(long_runner, 0.0005).error) < 0.1


def jar(dimensions, width, height):
    corner = vector(dimensions, width, 0.1, height)
    return {"jar": {"shape": {"type": "container", "min": [0] * dimensions, "max": corner}}}


@pytest.mark.parametrize("dimensions, width, depth", [(2, 0.4, 0.3), (3, 0.16, 0.16)])
@pytest.mark.parametrize("name", ["oil", "honey"])
def test_a_viscous_pool_comes_to_rest_and_sleeps(long_runner, name, dimensions, width, depth):
    fill = box([0] * dimensions, vector(dimensions, width, 0.1, depth))
    scene = scene_of(dimensions, 8, 1, {name: {"spacing": 0.02, "fill": fill}}, steps=480,
                     bodies=jar(dimensions, width, 0.6))
    with long_runner.run_made("pool", scene) as run:
        assert run.series(f"fluids.{name}.asleep").values[-1] == len(state(run, name, 1)[0])


@pytest.mark.parametrize("dimensions, spacing, width", [(2, 0.01, 0.2), (3, 0.02, 0.1)])
def test_oil_ends_up_on_top_of_water_and_sleeps(long_runner, dimensions, spacing, width):
    low = [0] * dimensions
    fluids = {"oil": {"spacing": spacing, "fill": box(low, vector(dimensions, width, 0.1, 0.08))},
              "water": {"fill": box(low, vector(dimensions, width, 0.1, 0.2))}}
    scene = scene_of(dimensions, 12, 1, fluids, steps=600, bodies=jar(dimensions, width, 0.4))
    with long_runner.run_made("jar", scene) as run:
        oil = state(run, "oil", 1)[0][:, -1]
        assert run.series("fluids.oil.asleep").values[-1] == len(oil)
    assert (oil > 0.1).mean() > 0.95


def test_oil_does_not_rise_through_a_thin_shelf(long_runner):
    shelf = {"shape": {"type": "box", "size": [0.3, 0.001]}, "position": [0.1, 0.05]}
    fluids = {"oil": {"spacing": 0.01, "fill": box([0, 0], [0.2, 0.05])},
              "water": {"fill": box([0, 0.05], [0.2, 0.1])}}
    scene = scene_of(2, 1, 1, fluids, steps=60, bodies={**TANK, "shelf": shelf})
    with long_runner.run_made("shelf", scene) as run:
        assert state(run, "oil", 1)[0][:, 1].max() < 0.05 < state(run, "water", 1)[0][:, 1].min()


def test_viscous_liquids_with_a_float_restore_to_the_same_bytes(long_runner):
    crate = {"shape": {"type": "box", "size": [0.08, 0.04]}, "position": [0.1, 0.17],
             "density": 500}
    fluids = {"oil": {"spacing": 0.02, "fill": box([0, 0], [0.2, 0.04])},
              "honey": {"viscosity": 1, "fill": box([0, 0.04], [0.2, 0.14])}}
    scene = scene_of(2, 12, 24, fluids, steps=30, bodies={**TANK, "crate": crate})
    scene["output"] = {"every": 0.5, "snapshot_every": 0.5}
    with long_runner.run_made("float", scene) as run:
        assert run.series("fluids.honey.asleep").values[-3] > 0
    long_runner.command("replay", "float.h5", "--restore", "-o", "again.h5")
    assert Path("again.h5").read_bytes() == Path("float.h5").read_bytes()


def test_a_thread_of_honey_folds(long_runner):
    spoon = {"position": [0, 0.1], "radius": 0.004, "speed": 0.3}
    honey = {"spacing": 0.002, "viscosity": 30, "emitters": {"spoon": spoon}}
    scene = scene_of(2, 1.5, 75, {"honey": honey}, steps=2,
                     bodies={"plate": {"shape": {"type": "plane"}}})
    with long_runner.run_made("thread", scene) as run:
        frames = [state(run, "honey", frame)[0] for frame in range(20, 76)]
    sways = [at[abs(at[:, 1] - 0.055) < 0.005, 0].mean() for at in frames]
    assert min(sways) < -0.003 and max(sways) > 0.003


def final_bits(runner, name, **fluid):
    fluids = {name: {"spacing": 0.01, "fill": box([0, 0], [0.1, 0.1]), **fluid}}
    with runner.run_made("hashed", scene_of(2, 0.05, 1, fluids, bodies=TANK)) as run:
        return state(run, name, 1)[1].tobytes()


def test_a_preset_is_its_values_less_those_that_cannot_show(runner):
    honey = final_bits(runner, "honey")
    assert honey == final_bits(runner, "a", preset="honey")
    assert honey == final_bits(runner, "a", density=1400, viscosity=10, friction=1)
    assert final_bits(runner, "oil") == final_bits(runner, "a", density=915, viscosity=0.084)
    water = final_bits(runner, "honey", preset="water")
    assert water == final_bits(runner, "a", viscosity=0, surface_tension=0, friction=0.028)
    assert water != final_bits(runner, "a", viscosity=0.001)
    assert water != final_bits(runner, "a", surface_tension=0.072)


def test_honey_without_friction_slides_as_a_block(runner):
    honey = {"spacing": 0.005, "friction": 0, "fill": box([0, 0], [0.04, 0.02])}
    scene = scene_of(2, 0.1, 1, {"honey": honey}, steps=10, gravity=[1, -9],
                     bodies={"floor": {"shape": {"type": "plane"}}})
    with runner.run_made("slide", scene) as run:
        assert state(run, "honey", 1)[1][:, 0].mean() == pytest.approx(0.1, rel=1e-3)


def test_gravity_scale_and_max_speed_are_each_fluids_own(runner):
    fluids = {
        "a": {"spacing": 0.01, "gravity_scale": -0.5, "particles": [[0, 0]]},
        "b": {"max_speed": 2, "particles": [[1, 0]]},
        "c": {"particles": [[2, 0]]},
    }
    with runner.run_made("fall", scene_of(2, 1, 1, fluids, steps=100)) as run:
        speeds = [state(run, name, 1)[1][0, 1] for name in fluids]
    assert speeds == pytest.approx([GRAVITY / 2, -2, -GRAVITY], rel=1e-3)


def test_a_soft_liquid_gives_more_under_the_same_pressure(runner):
    def settled(**fluid):
        water = {"spacing": 0.01, "fill": box([0, 0], [0.2, 0.2]), **fluid}
        scene = scene_of(2, 1, 10, {"water": water}, steps=10, bodies=TANK)
        with runner.run_made("soft", scene) as run:
            pressure = run.particles("water")["pressure"].mean()
            return run.series("fluids.water.compression").values[5:].mean(), pressure

    hard, soft, light = settled(), settled(softness=9), settled(gravity_scale=0.1)
    assert soft[0] == pytest.approx(10 * hard[0], rel=0.2)
    assert soft[1] == pytest.approx(hard[1], rel=0.15)
    assert light[1] == pytest.approx(hard[1] / 10, rel=0.15)


def eddies(runner, **fluid):
    """The energy that is left of Taylor and Green's vortices, and their momentum."""
    wave = 2 * math.pi / 0.3
    velocity = [f"0.5 * sin({wave} * x) * cos({wave} * y)",
                f"-0.5 * cos({wave} * x) * sin({wave} * y)"]
    water = {"spacing": 0.01, "fill": {**box([0, 0], [0.3, 0.3]), "velocity": velocity}, **fluid}
    scene = scene_of(2, 0.2, 1, {"water": water}, steps=20, gravity=[0, 0],
                     bounds={"min": [0, 0], "max": [0.3, 0.3], "periodic": ["x", "y"]})
    with runner.run_made("eddies", scene) as run:
        energy = run.series("totals.kinetic_energy").values
        return energy[-1] / energy[0], abs(state(run, "water", 1)[1].mean(axis=0)).max()


def test_xsph_takes_from_eddies_and_confinement_feeds_them(runner):
    plain, smoothed = eddies(runner)[0], eddies(runner, xsph=0.2)
    assert smoothed[0] < 0.8 * plain and smoothed[1] < 1e-5
    assert eddies(runner, vorticity=0.02)[0] > 1.05 * plain


def test_artificial_pressure_parts_only_particles_that_are_too_close(runner):
    def gaps(strength):
        pairs = [[0, 0], [0.006, 0], [1, 0], [1.0101, 0]]
        water = {"spacing": 0.01, "artificial_pressure": strength, "particles": pairs}
        with runner.run_made("pairs", scene_of(2, 0.05, 1, {"water": water}, steps=5)) as run:
            return numpy.diff(numpy.sort(state(run, "water", 1)[0][:, 0]))[::2]

    assert gaps(0) == pytest.approx([0.006, 0.0101], rel=1e-3)
    close, apart = gaps(1)
    assert close > 0.009 and apart == pytest.approx(0.0101, rel=1e-3)
