"""The talus command, as the benchmarks use it."""

import csv
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import timing

SCENES = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Case:
    """One way to run one scene."""

    scene: str
    settings: Mapping[str, object] = field(default_factory=dict)  # for --set
    threads: int = 1
    instruction_set: str = ""  # empty for the one that talus chooses

    def scene_words(self) -> list[str]:
        settings = [f"--set={path}={value}" for path, value in self.settings.items()]
        return [str(SCENES / self.scene), *settings]


def final_hash(run: timing.Usage) -> str:
    return str(json.loads(run.output)["hash"])


@dataclass(frozen=True)
class Talus:
    path: str
    folder: Path  # for recordings

    def ask(self, *words: str) -> str:
        return timing.run(timing.Command([self.path, *words])).output

    def version(self) -> dict[str, str]:
        """The lines of --version by their labels; the first is under "name"."""
        name, *lines = self.ask("--version").splitlines() or [""]
        facts = dict(line.split(": ", 1) for line in lines if ": " in line)
        if "available" not in facts:
            raise timing.Failure(f"{self.path} is not talus")
        return {"name": name, **facts}

    def particles(self, case: Case) -> int:
        report = json.loads(self.ask("check", "--json", *case.scene_words()))
        return int(report["scenes"][0]["particles"])

    def recording(self, index: int) -> Path:
        return self.folder / f"{index}.h5"

    def run_together(self, *cases: Case, cpus: int) -> list[timing.Usage]:
        commands = []
        for index, case in enumerate(cases):
            output = self.recording(index)
            output.unlink(missing_ok=True)
            words = [self.path, "run", *case.scene_words(), "--threads", str(case.threads)]
            words += ["--quiet", "--json", "--output", str(output)]
            forced = {"TALUS_SIMD": case.instruction_set} if case.instruction_set else {}
            commands.append(timing.Command(words, forced))
        return timing.run_together(commands, cpus)

    def run(self, case: Case) -> timing.Usage:
        """Runs it on as many CPUs as it has threads."""
        return self.run_together(case, cpus=case.threads)[0]

    def series(self, path: str) -> list[float]:
        """A series of the latest run, without its sample at step 0."""
        rows = list(csv.reader(self.ask("dump", str(self.recording(0)), path).splitlines()))
        return [float(value) for _, value in rows[2:]]
