"""Every example gives the same bytes on any number of threads and any instruction set."""

from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).resolve().parents[2] / "scenes" / "examples").glob("*.yaml"))


@pytest.mark.parametrize("scene", EXAMPLES, ids=lambda path: path.stem)
def test_example_gives_equal_files_on_any_threads_and_instruction_set(talus, scene):
    def recorded(threads, simd):
        words = ["--duration", 0.02, "--set", "expect=null", "-f", "-o", "out.h5", "-j", threads]
        talus("run", scene, *words, env={"TALUS_SIMD": simd})
        return Path("out.h5").read_bytes()

    *slower, fastest = talus("--version").stdout.split("available:")[1].split()
    first = recorded(1, fastest)
    for threads, simd in [(count, fastest) for count in (2, 3, 8)] + [(2, name) for name in slower]:
        same = recorded(threads, simd) == first
        assert same, f"{threads} threads on {simd}"


def test_distant_walls_change_no_particle(talus, dimensions):
    far = ", ".join(["3 + i", *["0"] * (dimensions - 2), "j - 10"])
    balls = (
        "bodies.balls={type: static, repeat: [20, 20], shape: {type: sphere, radius: 0.1}, "
        f"position: [{far}]}}"
    )
    plain = talus.record(talus.tank[dimensions], "--duration", 0.5)
    crowded = talus.record(talus.tank[dimensions], "--duration", 0.5, "--set", balls, name="more")
    one, other = (talus("dump", path, "fluids.water", "--at", "end") for path in (plain, crowded))
    assert one.stdout == other.stdout
