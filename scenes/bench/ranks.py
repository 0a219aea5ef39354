"""One run shared by MPI ranks. ranks.md has the method."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import timing
from figures import LARGE, MEBIBYTE, Bench, ratios, seconds
from program import Case, Talus, final_hash
from table import Row, hash_row, median_row

Facts = dict[str, Any]

# Both ranks are on this machine.
OPEN_MPI = {
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
TRAFFIC = {
    "collectives": "collective calls",
    "collective_bytes": "bytes from collective calls",
    "trades": "trades",
    "messages": "messages sent",
    "message_bytes": "bytes sent",
    "migrants": "particles given away",
}


@dataclass(frozen=True)
class Run:
    usage: timing.Usage
    report: Facts

    def stepping(self) -> float:
        return float(self.report["stages"]["simulate"]["wall_time"])

    def peak(self) -> float:
        """MiB, of the rank that needs most."""
        ranks = self.report.get("by_rank", [self.report])
        return float(max(rank["peak_memory"] for rank in ranks)) / MEBIBYTE

    def most(self, counter: str) -> float:
        return float(max(rank["traffic"][counter] for rank in self.report["by_rank"]))


def launcher() -> list[str]:
    """Empty if there is none that keeps to the loopback."""
    if not shutil.which("mpirun"):
        return []
    about = subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout
    root = ["--allow-run-as-root"] * (os.getuid() == 0)
    words = ["mpirun", "--oversubscribe", *root] if "Open MPI" in about else ["mpirun"]
    trial = subprocess.run([*words, "-n", "1", "true"], env={**os.environ, **OPEN_MPI},
                           stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return [] if "No network interfaces" in trial.stderr else words


def run_on(talus: Talus, start: Sequence[str], case: Case, count: int) -> Run:
    report = talus.folder / "report.json"
    words = [*start, "-n", str(count)] if start else []
    words += [talus.path, "run", *case.scene_words(), f"--threads={case.threads}"]
    words += ["--quiet", "--json", "--force", f"--output={talus.recording(0)}"]
    command = timing.Command([*words, f"--report={report}"], OPEN_MPI)
    usage = timing.run(command, cpus=count * case.threads)
    return Run(usage, json.loads(report.read_text()))


def traffic_rows(run: Run) -> Iterator[Row]:
    for counter, words in TRAFFIC.items():
        each = run.most(counter) / run.report["substeps"]
        yield median_row(f"The busier rank, a substep: {words}", [each], "")
    yield Row("The busier rank: most particles", f"{run.most('most_particles'):,.0f}")
    yield Row("The busier rank: most ghosts", f"{run.most('most_ghosts'):,.0f}")
    yield Row(f"Rebalances in {run.report['substeps']} substeps", f"{run.most('rebalances'):.0f}")


def ranks(bench: Bench) -> Iterator[Row]:
    """Two MPI ranks against one, with ten times the particles"""
    start = launcher()
    if not start or bench.talus.version().get("MPI", "none").startswith("none"):
        return
    case = bench.case(0.05, times=LARGE)
    runs = (partial(run_on, bench.talus, start, case, count) for count in (1, 2))
    threaded = partial(run_on, bench.talus, [], replace(case, threads=2), 1)
    one, two, shared = timing.take_turns(bench.rounds, *runs, threaded)
    walls = [seconds([run.usage for run in side]) for side in (one, two)]
    steps = [[run.stepping() for run in side] for side in (one, two)]
    peaks = [[run.peak() for run in side] for side in (one, two)]
    yield median_row(f"One rank, {bench.talus.particles(case):,} particles: time", walls[0], "s")
    yield median_row("Speed of two ranks against one", ratios(*walls), "×", least=1.6)
    yield median_row("Speed of their steps, without start and output", ratios(*steps), "×")
    yield median_row("Speed of one process with a second thread, in the same rounds",
                     ratios(walls[0], seconds([run.usage for run in shared])), "×")
    yield median_row("One rank: peak memory", peaks[0], "MiB")
    shares = [100 * share for share in ratios(peaks[1], peaks[0])]
    yield median_row("Peak memory of the larger of two ranks, against that", shares, "%", most=65)
    for index in range(2):
        own = [run.report["by_rank"][index] for run in two]
        memory = [rank["peak_memory"] / MEBIBYTE for rank in own]
        yield median_row(f"Rank {index}: peak memory", memory, "MiB")
        yield median_row(f"Rank {index}: waiting", [rank["wait_time"] for rank in own], "s")
    yield from traffic_rows(two[0])
    hashes = [final_hash(run.usage) for run in one + two]
    yield hash_row("Distinct hashes from one rank and two", hashes)


RANK_BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {"ranks": ranks}
