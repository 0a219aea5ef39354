"""A model of many MPI ranks, from the traffic of those that one machine can start. ranks.md has the
method."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from figures import LARGE, STEP, Bench
from ranks import launcher, run_on
from table import Row, median_row

MOST_RANKS = 64
LEAST_SHARE = 15_000  # particles on each
LARGE_SHARE = 500_000
LATENCY = 2e-6  # s, of a message
BYTE_TIME = 1e-9  # s to pack, carry and use a byte
TOLERANCE = 1.01  # of the fullest rank against the mean, before the cuts move


@dataclass(frozen=True)
class Substep:
    """What was measured of one, on the busiest rank."""

    ranks: int
    share: float  # the mean number of particles on a rank
    excess: float  # by which the fullest passes that
    particle_time: float  # s, in one process
    messages: float
    message_bytes: float
    collectives: float
    collective_bytes: float

    def efficiency(self, ranks: int, share: float) -> float:
        work = self.particle_time * max(share + self.excess, TOLERANCE * share)
        waits = self.messages + self.collectives * 2 * math.log2(ranks)
        halo = self.message_bytes * (share / self.share) ** (2 / 3)
        pooled = self.collective_bytes * ranks * share / (self.ranks * self.share)
        return self.particle_time * share / (work + LATENCY * waits + BYTE_TIME * (halo + pooled))


def scaling(bench: Bench) -> Iterator[Row]:
    """The traffic of many MPI ranks, and a model of their efficiency"""
    start = launcher()
    if not start or bench.talus.version().get("MPI", "none").startswith("none"):
        return
    short, long = (bench.case(0, {"duration": steps * STEP, "output.every": 2 * STEP}, times=LARGE)
                   for steps in (1, 2))
    particles = bench.talus.particles(short)
    count = min(max(particles // LEAST_SHARE, 2), MOST_RANKS)
    alone = run_on(bench.talus, start, short, 1)
    before, after = (run_on(bench.talus, start, case, count) for case in (short, long))
    substeps = after.report["substeps"] - before.report["substeps"]
    names = ("messages", "message_bytes", "collectives", "collective_bytes")
    traffic = [(after.most(name) - before.most(name)) / substeps for name in names]
    stepping = alone.report["stages"]["simulate"]["cpu_time"]
    each = Substep(count, particles / count, after.most("most_particles") - particles / count,
                   stepping / alone.report["substeps"] / particles, *traffic)
    yield median_row("One rank: a particle-substep", [1e9 * each.particle_time], "ns")
    for name, value in zip(names, traffic):
        figure = f"The busiest of {count} ranks, a substep: {name.replace('_', ' ')}"
        yield median_row(figure, [value], "")
    for name, value in {"mean particles": each.share, "most particles": each.share + each.excess,
                        "most ghosts": after.most("most_ghosts")}.items():
        yield Row(f"A rank of {count}: {name}", f"{value:,.0f}")
    for ranks in (64, 1024):
        for share in (LEAST_SHARE, LARGE_SHARE):
            yield Row(f"Model: efficiency of {ranks:,} ranks of {share:,} particles each",
                      f"{100 * each.efficiency(ranks, share):.0f} %")


SCALING_BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {"scaling": scaling}
