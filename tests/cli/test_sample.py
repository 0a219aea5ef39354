"""The sample of each released format version still opens whole."""

import csv
import hashlib
import json
import sys
from pathlib import Path

import h5py
import pytest
from numpy.testing import assert_array_equal

FORMATS = Path(__file__).resolve().parents[2] / "formats"
SAMPLE = FORMATS / "samples" / "version-1.h5"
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
