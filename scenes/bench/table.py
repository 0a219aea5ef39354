"""Figures beside their targets, as Markdown."""

import math
import platform
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import timing

HEADING = "| figure | measured | range | target | met |\n|---|--:|--:|---|---|"


@dataclass(frozen=True)
class Row:
    figure: str
    measured: str
    spread: str = ""
    target: str = ""
    met: bool | None = None
    wrong: bool = False  # a result is, which no load on the machine explains

    def __str__(self) -> str:
        met = {None: "", True: "yes", False: "**no**"}[self.met]
        return f"| {self.figure} | {self.measured} | {self.spread} | {self.target} | {met} |"


def digits(value: float) -> str:
    """At least three that count, and no exponent for large values."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def median_row(
    figure: str,
    samples: Sequence[float],
    unit: str,
    least: float | None = None,
    most: float | None = None,
) -> Row:
    """A NaN stands for a sample that was lost in the noise."""
    target = f"≥ {least:g} {unit}" if least else f"≤ {most:g} {unit}" if most else ""
    known = [sample for sample in samples if not math.isnan(sample)]
    if not known:
        return Row(figure, "too short to time", target=target)
    median = statistics.median(known)
    spread = f"{digits(min(known))} to {digits(max(known))}" if len(known) > 1 else ""
    met = median >= least if least else median <= most if most else None
    return Row(figure, f"{digits(median)} {unit}", spread, target, met)


def hash_row(figure: str, hashes: Iterable[str]) -> Row:
    count = len(set(hashes))
    return Row(figure, str(count), target="1", met=count == 1, wrong=count != 1)


def system_fact(file: str, label: str) -> str:
    for line in Path(file).read_text(errors="replace").splitlines():
        key, _, value = line.partition(":")
        if key.strip() == label:
            return " ".join(value.split())
    return ""


def describe_machine(version: Mapping[str, str]) -> str:
    processor = system_fact("/proc/cpuinfo", "model name") or "unnamed processor"
    gibibytes = int(system_fact("/proc/meminfo", "MemTotal").split()[0]) / 2**20
    cpus = len(timing.allowed_cpus())
    return (
        f"{version['name']}, physics revision {version['physics revision']}, "
        f"{version['instruction set']}.\n"
        f"{processor}, {cpus} CPU{'s' * (cpus != 1)}, {gibibytes:.0f} GiB, "
        f"{platform.system()} on {platform.machine()}."
    )
