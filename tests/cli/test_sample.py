"""The sample of each released format version still opens whole, forks and replays."""

import csv
import hashlib
import json
import re
import sys
from pathlib import Path

import h5py
import pytest
from numpy.testing import assert_array_equal

FORMATS = Path(__file__).resolve().parents[2] / "formats"
SAMPLE = FORMATS / "samples" / "version-1.h5"
SAMPLES = sorted(SAMPLE.parent.glob("*.h5"))
sys.path.insert(0, str(FORMATS / "python"))
import talus as package  # noqa: E402


def rows(talus, *words):
    return list(csv.DictReader(talus("dump", SAMPLE, *words).stdout.splitlines()))


def dataset_paths(file):
    paths = []
    file.visit(paths.append)
    return [path for path in paths if isinstance(file[path], h5py.Dataset)]


def test_the_sample_is_the_file_that_was_released():
    digest = hashlib.sha256(SAMPLE.read_bytes()).hexdigest()
    assert digest == "35cf96e425cb760a0aa75cb86ddd6830fa5b76267b793b1e4a070b4b206ee560"


def test_the_format_that_talus_writes_has_a_sample(talus):
    with h5py.File(talus.record("duration: 0.01")) as file:
        assert (SAMPLE.parent / f"version-{file.attrs['format_version']}.h5").is_file()


def test_talus_and_the_python_package_read_every_dataset_alike(talus):
    talus("export", SAMPLE, "--compression", "none", "-o", "plain.h5")
    talus("diff", SAMPLE, "plain.h5")
    with h5py.File(SAMPLE) as sample, h5py.File("plain.h5") as plain, package.open(SAMPLE) as run:
        assert dataset_paths(plain) == dataset_paths(sample)
        for path in dataset_paths(sample):
            item = plain[path].asstr() if plain[path].dtype.kind == "S" else plain[path]
            assert_array_equal(run.read(path), item[:], path)
        assert plain["scene/assets"][plain["scene/asset_hash"][0]][:4].tobytes() == b"time"


def test_the_sample_tells_its_scene(talus):
    info = json.loads(talus("info", "--json", SAMPLE).stdout)
    assert (info["format_version"], info["status"], info["frames"]) == (1, "complete", 7)
    assert list(info["bodies"]) == ["post/0", "post/1", "tank"]
    assert list(info["probes"]) == ["current", "gauge/0", "gauge/1"]
    counts = {name: fluid["count"] for name, fluid in info["fluids"].items()}
    assert counts == {"drops": 1, "water": 8}
    assert (info["parameters"], info["snapshots"]) == ({"height": 0.3}, 1)
    assert [item["passed"] for item in info["expect"]] == [True]
    assert "file: gravity.csv" in talus("info", "--scene", SAMPLE).stdout


def test_the_drops_in_the_sample_fall_at_ten_metres_a_second_squared(talus):
    heights = [float(row["position.z"]) for row in rows(talus, "fluids.drops", "--at", 0.2)]
    assert heights == pytest.approx([0.3 - 10 * 0.2**2 / 2, 2 - 10 * 0.2**2 / 2], abs=1e-6)
    (event,) = rows(talus, "events")
    assert (event["kind"], event["subject"]) == ("out_of_bounds", "drops")
    assert float(event["time"]) == pytest.approx((2 * 0.3 / 10) ** 0.5, abs=0.01)


def revision_of(sample):
    with h5py.File(sample) as file:
        return file.attrs["physics_revision"]


@pytest.fixture
def revision(talus):
    return int(re.search(r"physics revision: (\d+)", talus("--version").stdout)[1])


def test_the_present_physics_has_a_sample(revision):
    assert revision in map(revision_of, SAMPLES), "see the end of Keeping the bits, src/README.md"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_replay_verifies_a_sample_or_names_the_revision_that_differs(talus, revision, sample):
    done = talus("replay", sample, status=None)
    if done.returncode != 0:
        assert revision_of(sample) != revision, done.stderr
        assert done.returncode == 1
        assert f"physics_revision {revision_of(sample)} " in done.stderr
        assert f"this talus has {revision}," in done.stderr


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
@pytest.mark.parametrize("time", [0, 0.2])
def test_a_sample_forks_at_its_start_and_with_its_own_physics_later(talus, revision, sample, time):
    same = revision_of(sample) == revision
    words = "--at", time, "-o", "fork.h5", "--set=gravity=[0, 0, 0]", "--set=expect=null"
    done = talus("fork", sample, *words, status=0 if same or time == 0 else None)
    assert same or f"physics_revision {revision_of(sample)}" in done.stderr
    if done.returncode == 0:
        talus("replay", "fork.h5")
        with package.open("fork.h5") as fork:
            height = fork.particles("drops")["position"][-1, 2]
        assert height == pytest.approx(2 - 10 * time**2 / 2 - 10 * time * (0.3 - time), abs=1e-5)
