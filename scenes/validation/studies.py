"""Comparisons with closed forms and published measurements."""

import csv
import math
from dataclasses import dataclass
from pathlib import Path

import numpy
from numpy.typing import NDArray

from runner import DENSITY, GRAVITY, SCENES, Recording, Runner

Values = NDArray[numpy.float64]

# Before the front is this many column widths out, the experiment's gate is still in the way. The
# delay that it caused shows for two more points.
GATE_CLEARED = 1.67
GATE_FORGOTTEN = 2.11


def scene_file(stem: str, dimensions: int) -> Path:
    return SCENES / f"{stem}{'-3d' * (dimensions == 3)}.yaml"


def parameters(**values: float) -> dict[str, float]:
    return {f"parameters.{name}": value for name, value in values.items()}


@dataclass(frozen=True)
class Rest:
    """Over the second half of the run. Errors are shares of the closed form."""

    level: float
    pressure: float
    speed: float  # m/s: the greatest root mean square


def later_half(run: Recording, path: str) -> Values:
    values: Values = run.series(path).values
    return values[len(values) // 2:]


def still_water(runner: Runner, dimensions: int) -> Rest:
    scene = scene_file("still-water", dimensions)
    depth = {2: 0.5, 3: 0.48}[dimensions]
    with runner.run(scene.stem, scene, {"output.particles": []}) as run:
        squared = 2 * later_half(run, "totals.kinetic_energy") / later_half(run, "totals.mass")
        return Rest(
            level=later_half(run, "probes.level").mean() / depth - 1,
            pressure=later_half(run, "probes.floor").mean() / (DENSITY * GRAVITY * depth) - 1,
            speed=math.sqrt(squared.max()),
        )


@dataclass(frozen=True)
class Collapse:
    name: str  # of the recording
    data: Path
    scales: tuple[float, float]  # s and m in a unit of the data's T and Z
    errors: dict[float, float]  # of the front, as a share of each measured Z

    def worst(self, first: float = GATE_CLEARED) -> float:
        return max((error for z, error in self.errors.items() if z >= first), key=abs)


def collapse(runner: Runner, dimensions: int, column: str, **changes: float) -> Collapse:
    """Martin and Moyce's "square" or "tall" column."""
    aspect = {"square": 1, "tall": 2}[column]
    scene = scene_file("martin-moyce", dimensions)
    name = f"{scene.stem}-{column}"
    with runner.run(name, scene, parameters(aspect=aspect, **changes)) as run:
        front = run.series("probes.front")
        width = float(run.parameters["a"])
    unit = math.sqrt(width / aspect / GRAVITY)
    data = SCENES / f"martin-moyce-{column}.csv"
    lines = [line for line in data.read_text().splitlines() if not line.startswith("#")]
    points = [(float(row["T"]), float(row["Z"])) for row in csv.DictReader(lines)]
    errors = {z: numpy.interp(t * unit, front.time, front.values) / (z * width) - 1
              for t, z in points}
    return Collapse(name, data, (unit, width), {z: float(error) for z, error in errors.items()})


@dataclass(frozen=True)
class Slosh:
    name: str  # of the recording
    period: float  # its error, as a share of linear theory's
    loss: float  # the share of the amplitude that a period takes


def fit_damped_wave(time: Values, height: Values, omega: float) -> tuple[float, float]:
    """The angular frequency near `omega`, and the rate of decay, that leave the least residue."""

    def residue(guess: tuple[float, float]) -> float:
        envelope = numpy.exp(-guess[1] * time)
        waves = [envelope * numpy.sin(guess[0] * time), envelope * numpy.cos(guess[0] * time)]
        basis = numpy.stack([*waves, numpy.ones_like(time)], axis=1)
        return float(numpy.linalg.lstsq(basis, height, rcond=None)[1][0])

    best, span = (omega, 0.0), omega / 4
    while span > 1e-5 * omega:
        steps = numpy.linspace(-span, span, 11)
        best = min(((best[0] + a, best[1] + b) for a in steps for b in steps), key=residue)
        span /= 3
    return best


def sloshing(runner: Runner, dimensions: int, kernel_radius: float = 0, **changes: float) -> Slosh:
    """The first mode of a rectangular tank. A kernel radius of 0 is the default."""
    scene = scene_file("sloshing", dimensions)
    settings: dict[str, object] = {**parameters(**changes), "output.particles": []}
    name = "-".join([scene.stem, *(f"{key}-{value}" for key, value in changes.items())])
    if kernel_radius:
        settings["solver.particles.kernel_radius"] = kernel_radius
        name += f"-radius-{kernel_radius}"
    with runner.run(name, scene, settings) as run:
        left, right = run.series("probes.left"), run.series("probes.right")
        wave, depth = math.pi / float(run.parameters["length"]), float(run.parameters["depth"])
    theory = math.sqrt(GRAVITY * wave * math.tanh(wave * depth))
    omega, decay = fit_damped_wave(left.time, (left.values - right.values) / 2, theory)
    return Slosh(name, theory / omega - 1, 1 - math.exp(-decay * 2 * math.pi / omega))
