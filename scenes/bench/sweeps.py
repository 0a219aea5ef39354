"""The benchmark of sweeps. batch.md has the method."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import timing
from figures import MEBIBYTE, NO_COST, Bench, on_two_cpus
from program import SCENES, Talus
from table import Row, hash_row, median_row

PARTICLES_A_CASE = 10  # so that --particles scales this too: 10,000 cases by default
FEW = 10  # times fewer cases


@dataclass(frozen=True)
class Sweep:
    seconds: float
    overhead: float  # ms of wall time a case, beyond its steps
    cpu_overhead: float
    mebibytes: float  # the sweep's peak and its largest worker's
    table: str


def run_sweep(talus: Talus, cases: int, keep: str, cpus: int) -> Sweep:
    folder, report_path = talus.folder / "sweep", talus.folder / "sweep.json"
    words = [talus.path, "sweep", str(SCENES / "start-up.yaml"), f"--output={folder}", "--quiet",
             f"--vary=fluids.water.density=900:1100:{cases}", "--collect=totals.kinetic_energy:max",
             f"--keep={keep}", f"--threads={cpus}", f"--report={report_path}"]
    usage = timing.run(timing.Command(words), cpus)
    report = json.loads(report_path.read_text(encoding="utf-8"))
    table = (folder / "cases.csv").read_text(encoding="utf-8")
    shutil.rmtree(folder)
    stepping = report["stages"]["simulate"]["cpu_time"]
    return Sweep(usage.seconds, 1e3 * (usage.seconds - stepping) / cases,
                 1e3 * (report["cpu_time"] - stepping) / cases,
                 (report["peak_memory"] + report["worker_peak_memory"]) / MEBIBYTE, table)


def sweep(bench: Bench) -> Iterator[Row]:
    """Ten thousand small cases on one CPU and two, with and without their recordings"""
    cases = max(bench.particles // PARTICLES_A_CASE, FEW)
    tables = []
    for keep in "all", "none":
        turns = (partial(run_sweep, bench.talus, cases, keep, cpus) for cpus in (1, 2))
        one, two = timing.take_turns(bench.rounds, *turns)
        tables += [run.table for run in one + two]
        name = f"Sweep of {cases:,} cases, keeping {keep}"
        speedups = [a.seconds / b.seconds for a, b in zip(one, two)]
        yield median_row(f"{name}: speed-up {on_two_cpus()}", speedups, "×", least=1.8)
        yield median_row(f"{name}: overhead a case", [run.overhead for run in one], "ms", most=10)
        yield median_row(f"{name}: its CPU time", [run.cpu_overhead for run in one], "ms")
        few = run_sweep(bench.talus, cases // FEW, keep, 1).mebibytes
        yield median_row(f"{name}: peak memory", [run.mebibytes for run in one], "MiB")
        yield median_row(f"{name}: that against a tenth of the cases",
                         [run.mebibytes / few for run in one], "×", most=NO_COST)
    yield hash_row("Distinct tables from those sweeps", tables)


SWEEP_BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {"sweep": sweep}
