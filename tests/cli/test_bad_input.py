"""Bad input names its place and cause, gives status 2, and touches no file."""

import os
import resource
from pathlib import Path

import pytest

FILL = "duration: 1\nfluids:\n  water:\n    spacing: {}\n    fill: {{type: box, size: {}}}\n"
READERS = [["info"], ["hash"], ["dump", "totals.mass"], ["diff", "good.h5"]]


def refused(talus, *words, **options):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    done = talus(*words, status=2, **options)
    assert files() == before and done.stdout == ""
    return done.stderr


@pytest.mark.parametrize(
    "text, place, cause",
    [
        ("duration: 1\nbodies: {tank: [\n", "scene.yaml:", "error"),
        ("duration: 1\n\tstep: 1\n", "scene.yaml:2:", "tab"),
        ("", "scene.yaml", "error"),
        ("duration: 1\nstpe: 0.1\n", "scene.yaml:2:1:", 'did you mean "step"'),
        ("duration: [1, 2]\n", "scene.yaml:1:11:", "number"),
        ("duration: -1\n", "scene.yaml:1:11:", "duration"),
        (FILL.format("5 cm", "[1, 1, 1]"), "scene.yaml:4:", "cm"),
        ("duration: 1\ninclude: gone.yaml\n", "scene.yaml:2:", "gone.yaml"),
        (FILL.format(0.1, "[1, -1, 1]"), "scene.yaml:5:", "size"),
        (FILL.format(1e-4, "[100, 100, 100]"), "scene.yaml:", "particles"),
        ("duration: 1e12\n", "scene.yaml:1:", "steps"),
    ],
    ids="yaml tab empty key type sign unit include side particles steps".split(),
)
def test_bad_scene_is_refused_even_with_force(talus, text, place, cause):
    Path("scene.h5").write_text("an earlier output")
    Path("scene.h5.partial").write_text("an earlier journal")
    message = refused(talus, "run", talus.scene(text), "--force")
    assert message.startswith(place) and cause in message


def test_bad_override_is_refused(talus):
    talus.scene(talus.tank[2])
    assert '"duration"' in refused(talus, "run", "scene.yaml", "--set", "duraton=1")
    assert "seed" in refused(talus, "run", "scene.yaml", "--seed", "-1")
    assert "PATH=VALUE" in refused(talus, "run", "scene.yaml", "--set", "duration")


def test_scene_that_is_missing_a_folder_or_a_recording_is_refused(talus):
    os.mkdir("folder")
    assert refused(talus, "run", "gone.yaml").startswith("gone.yaml: error: cannot read the scene")
    assert "is a folder" in refused(talus, "run", "folder")
    assert "not a YAML scene" in refused(talus, "run", talus.record(talus.tank[2]), "-f")


@pytest.mark.parametrize("output", ["gone/a.h5", "scene.yaml/a.h5", ".", "pipe", "a" * 300])
def test_unwritable_output_is_refused(talus, output):
    os.mkfifo("pipe")
    message = refused(talus, "run", talus.scene(talus.tank[2]), "-f", "-o", output)
    assert message.startswith(f"{output}: error: ")


def test_scene_that_needs_more_memory_than_allowed_is_refused(talus):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))

    if talus.sanitized:
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    scene = talus.scene(FILL.format(0.005, "[1, 1, 1]"))
    message = refused(talus, "run", scene, preexec_fn=limit)
    assert message.startswith("scene.yaml:") and "315 MB" in message


def test_running_out_of_memory_is_status_4(talus):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))

    if talus.sanitized:
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    with open("scene.yaml", "w") as scene:
        scene.truncate(100 << 20)
    assert "out of memory" in talus("run", "scene.yaml", preexec_fn=limit, status=4).stderr


@pytest.mark.parametrize("kind", ["missing", "empty", "scene", "cut short"])
def test_file_that_is_not_ours_is_refused_by_every_reader(talus, kind):
    whole = talus.record(talus.tank[2], name="good").read_bytes()
    contents = {"empty": b"", "scene": b"duration: 1\n", "cut short": whole[: len(whole) // 2]}
    if kind in contents:
        Path("bad.h5").write_bytes(contents[kind])
    for command, *rest in READERS:
        message = refused(talus, command, "bad.h5", *rest)
        assert message.startswith("bad.h5: error: ") and message.count("\n") == 1
