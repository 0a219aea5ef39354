"""Runs scenes with the talus command, and opens what they record."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

SCENES = Path(__file__).resolve().parent
sys.path.insert(0, str(SCENES.parents[1] / "formats" / "python"))

import talus  # noqa: E402

GRAVITY = 9.81  # m/s², and
DENSITY = 1000  # kg/m³: the defaults of a scene
Particles = talus.Particles
Recording = talus.Recording


class Failure(Exception):
    """A command did not finish."""


@dataclass(frozen=True)
class Runner:
    program: Path
    folder: Path  # for scenes, recordings and plots

    def command(self, *words: str | Path) -> None:
        done = subprocess.run([self.program, *words], capture_output=True, text=True)
        if done.returncode != 0:
            raise Failure(f"talus {' '.join(map(str, words))}:\n{done.stderr}")

    def recording(self, name: str) -> Path:
        return self.folder / f"{name}.h5"

    def run(self, name: str, scene: Path, settings: Mapping[str, object]) -> Recording:
        words = [f"--set={path}={json.dumps(value)}" for path, value in settings.items()]
        self.command("run", scene, *words, "--quiet", "--force", "--output", self.recording(name))
        return talus.open(self.recording(name))

    def run_made(self, name: str, scene: Mapping[str, object]) -> Recording:
        """Saves a scene beside its recording, where it can be run again by hand."""
        path = self.folder / f"{name}.yaml"
        path.write_text(json.dumps(scene, indent=1), encoding="utf-8")
        return self.run(name, path, {})
