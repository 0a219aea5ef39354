#!/usr/bin/env python3
"""Measures checkpoints, signals and the memory of long runs, and prints them beside targets."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from program import SCENES

MEBIBYTE = 2**20
STOPPED = 75
INTERVAL = 300  # s between checkpoints, by default

BALLS = """\
output: {every: 0.01}
gravity: [0, 0, 0]
sleep: {enabled: false}
bodies:
  ball:
    repeat: 10
    shape: {type: sphere, radius: 0.1}
    position: [i, 0, 0]
    velocity: [0, 0.01, 0]
    angular_velocity: [1, 2, 3]
"""

HAIL = """\
timeline:
  - at: 0
    every: 0.01
    spawn:
      name: stone
      repeat: 10
      shape: {type: sphere, radius: 0.01}
      position: [i, 0, 0]
      velocity: [0, 5, 0]
      lifetime: 2
"""

Figure = tuple[str, str, str]


class Runs:
    """Runs of one scene into one output."""

    def __init__(self, talus: Path, folder: Path, scene: Path, *words: str) -> None:
        self.output, self.report = folder / "out.h5", folder / "report.json"
        line = [talus, "run", scene, "-o", self.output, "--report", self.report, *words]
        self.words = [str(word) for word in line]

    def run(self, *words: str, status: int = 0) -> Any:
        done = subprocess.run([*self.words, *words], capture_output=True, text=True, check=False)
        if done.returncode != status:
            raise SystemExit(f"status {done.returncode}: {done.stderr}")
        return json.loads(self.report.read_text(encoding="utf-8"))

    def seconds_to_stop(self) -> float:
        """From a SIGTERM in the middle of a resumed run's step to its exit."""
        with subprocess.Popen([*self.words, "--resume"], stderr=subprocess.PIPE) as run:
            assert run.stderr is not None and b"resuming" in run.stderr.readline()
            time.sleep(0.5)
            start = time.monotonic()
            run.terminate()
            run.communicate()
        if run.returncode != STOPPED:
            raise SystemExit(f"status {run.returncode} after SIGTERM")
        return time.monotonic() - start


def particles(talus: Path, folder: Path) -> Iterator[Figure]:
    scene, size = SCENES / "dam-break-3d.yaml", "--set=parameters.spacing=0.00928"
    runs = Runs(talus, folder, scene, size)
    saving = runs.run("--force", "--budget=0", status=STOPPED)["stages"]["checkpoint"]["wall_time"]
    yield "A checkpoint of a million particles", f"{saving:.2f} s", ""
    yield "The same, of the default interval", f"{100 * saving / INTERVAL:.2f} %", "≤ 1 %"
    yield "From SIGTERM to exit", f"{runs.seconds_to_stop():.1f} s", "< 30 s"
    start = runs.run("--resume", "--budget=0", status=STOPPED)["stages"]["start"]["wall_time"]
    yield "Resuming, up to the first step", f"{start:.2f} s", ""


def sizes(report: Any, output: Path) -> str:
    return f"{report['peak_memory'] / MEBIBYTE:.1f}, {output.stat().st_size / MEBIBYTE:.1f} MiB"


def growth(talus: Path, folder: Path, name: str, text: str, *durations: int) -> Iterator[Figure]:
    scene = folder / "scene.yaml"
    scene.write_text(text, encoding="utf-8")
    for duration in durations:
        runs = Runs(talus, folder, scene, f"--duration={duration}", "-j1")
        report = runs.run("--force")
        yield f"{name}, for {duration:,} s: memory, file", sizes(report, runs.output), "flat"


def frames(talus: Path, folder: Path) -> Iterator[Figure]:
    yield from growth(talus, folder, "Ten bodies, 100 frames a second", BALLS, 1000, 10000)


def births(talus: Path, folder: Path) -> Iterator[Figure]:
    yield from growth(talus, folder, "1,000 bodies a second that live 2 s", HAIL, 15, 60, 240)


BENCHMARKS = {each.__name__: each for each in (particles, frames, births)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
    parser.add_argument("--talus", type=Path, default=SCENES.parents[1] / "build" / "talus")
    options = parser.parse_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name}")
    print("| figure | measured | target |\n|---|--:|---|")
    for name in options.names or BENCHMARKS:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            for figure in BENCHMARKS[name](options.talus.resolve(), Path(folder)):
                print(f"| {' | '.join(figure)} |", flush=True)


if __name__ == "__main__":
    main()
