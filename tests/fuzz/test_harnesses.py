"""Each harness reaches its reader, which accepts its seeds. `make fuzz` does the fuzzing."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import seeds

TALUS = Path(os.environ.get("TALUS", seeds.SOURCE / "build" / "talus")).resolve()
HARNESSES = re.findall(r'\{"(\w+)", fuzz_', Path(__file__).with_name("harness.c").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("fuzz")
    seeds.make(str(TALUS), made, few=True)
    return made


def test_the_seeds_are_those_of_the_harnesses(folder):
    assert sorted(path.name for path in (folder / "seeds").iterdir()) == sorted(HARNESSES)


@pytest.mark.parametrize("harness", HARNESSES)
def test_seeds_are_accepted_and_nonsense_is_refused(folder, harness):
    files = sorted((folder / "seeds" / harness).iterdir())
    (folder / "nonsense").write_text("{[")
    done = subprocess.run([TALUS.parent / "tests/fuzz/replay", *files, "nonsense"], cwd=folder,
                          env={**os.environ, "TALUS_FUZZ": harness}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [f"accepted {path}" for path in files] + ["refused nonsense"]
