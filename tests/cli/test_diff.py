"""talus diff, on two particles in free fall and on files that h5py has changed."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest

FALLING = """\
dimensions: 2
duration: 0.2
gravity: [0, -10]
output: {compression: gzip}
bodies:
  post: {type: static, shape: {type: sphere, radius: 0.1}, position: [5, 5]}
fluids:
  drop: {spacing: 0.1, particles: [[0, 0], [1, 1]]}
probes:
  low: {type: extent, direction: [0, -1]}
"""


def pair(talus, *overrides):
    words = [word for override in overrides for word in ("--set", override)]
    return talus.record(FALLING, name="a"), talus.record(FALLING, *words, name="b")


def differences(talus, *words):
    result = json.loads(talus("diff", "--json", *words, status=1).stdout)
    return {item["quantity"]: item for item in result["differences"]}


@pytest.fixture
def nudged(talus):
    """Particle 1 has velocity.y -1.1 for -1 at 0.1 s, and particle 0 has -2.5 for -2 at 0.2 s."""
    shutil.copy(talus.record(FALLING, name="a"), "b.h5")
    with h5py.File("b.h5", "r+") as file:
        file["fluids/drop/velocity"][5, 1] = -1.1
        file["fluids/drop/velocity"][8, 1] = -2.5
    return "a.h5", "b.h5"


def test_compression_and_scene_text_are_no_difference(talus, dimensions):
    a = talus.record(talus.tank[dimensions], name="a")
    b = talus.record(talus.tank[dimensions] + "title: B\noutput: {compression: none}\n", name="b")
    assert talus("diff", a, b).stdout == "a.h5 and b.h5 are the same in 3 frames, to 0.1 s\n"


def test_first_frame_and_worst_particle_are_named(talus, nudged):
    lines = talus("diff", *nudged, status=1).stdout.splitlines()
    assert lines[0] == "a.h5 and b.h5 differ from frame 2 (step 10, 0.1 s)"
    assert lines[1].startswith("first: fluids.drop.velocity.y of particle 1 at 0.1 s: ")
    assert lines[2].startswith("worst: fluids.drop.velocity.y of particle 0 at 0.2 s: ")
    assert lines[2].endswith(" against -2.5 m/s")
    assert lines[3:] == ["  fluids.drop.velocity: 2 of 20 values from 0.1 s, by up to 0.5 m/s"]
    assert talus("diff", *nudged, "--quiet", status=1).stdout == ""


@pytest.mark.parametrize(
    "words, status",
    [
        ("--atol 0.51", 0),
        ("--atol 0.49", 1),
        ("--rtol 0.21", 0),
        ("--rtol 0.19", 1),
        ("--atol 0.26 --rtol 0.1", 0),
        ("--until 0.09", 0),
        ("--until 0.1", 1),
        ("--until 0.15 --atol 0.11", 0),
        ("--only probes --only fluids.drop.velocity.x", 0),
        ("--only Fluids.drop", 1),
        ("--ignore fluids.drop.velocity.y", 0),
        ("--only fluids --ignore fluids.drop.position", 1),
        ("--only probes.lo", 2),
        ("--ignore fluids.Drop", 2),
        ("--only events --ignore events", 2),
    ],
)
def test_options_decide_what_counts(talus, nudged, words, status):
    talus("diff", *nudged, *words.split(), status=status)


@pytest.mark.parametrize(
    "override, cause",
    [
        ("gravity=[0, -11]", ': "gravity: [0, -10]" against "gravity: [0, -11]"'),
        ("gravity=null", ': only a.h5 has "gravity: [0, -10]"'),
        ("fluids.drop.density=900", ' in fluids.drop: only b.h5 has "density: 900"'),
        ("fluids.drop.particles.2=[3, 3]", ' in fluids.drop.particles: only b.h5 has "- [3, 3]"'),
        ("fluids.drop.particles.0.x=3", ' in fluids.drop.particles: "- [0, 0]" against "- [3, 0]"'),
        ("step=0.005", ': only b.h5 has "step: 0.005"'),
    ],
)
def test_another_scene_is_named_as_the_cause(talus, override, cause):
    text = talus("diff", *pair(talus, override), status=1).stdout
    assert f"cause: the scenes first differ{cause}\n" in text


def test_the_cause_is_what_changes_the_simulation_rather_than_the_output(talus):
    paths = pair(talus, "output.assets=hash", "step=0.005")
    assert "step: 0.005" in talus("diff", *paths, status=1).stdout.split("cause:")[1]


def test_another_physics_revision_is_a_cause_but_no_difference(talus, nudged):
    with h5py.File("b.h5", "r+") as file:
        file.attrs.modify("physics_revision", 99)
    assert "different physics revisions" in talus("diff", *nudged, status=1).stdout
    talus("diff", *nudged, "--until", 0.05)


def test_state_that_was_not_recorded_shows_in_the_hash(talus):
    paths = pair(talus)
    with h5py.File("b.h5", "r+") as file:
        file["frames/hash"][3] = 1
    assert "from frame 3" in talus("diff", *paths, status=1).stdout
    assert list(differences(talus, *paths)) == ["hash"]


def test_shorter_run_differs_except_up_to_its_end(talus):
    paths = pair(talus, "duration=0.13")
    assert "a.h5 ends at 0.2 s; b.h5 ends at 0.13 s" in talus("diff", *paths, status=1).stdout
    assert list(differences(talus, *paths, "--until", 0.14)) == ["run"]
    talus("diff", *paths, "--until", 0.13)
    talus("diff", *paths, "--common")


def test_what_only_one_file_has_differs_unless_common(talus):
    paths = pair(talus, "probes.low=null", "output.every=0.1", "output.particles=[id, position]")
    found = differences(talus, *paths)
    assert found["probes.low"]["note"] == found["fluids.drop.velocity"]["note"] == "only in a.h5"
    assert found["totals.mass"]["note"] == "only a.h5 recorded it at 0.05 s"
    assert "in 3 frames" in talus("diff", *paths, "--common").stdout


def test_bodies_are_matched_by_name(talus):
    added = "bodies.first={type: static, shape: {type: sphere, radius: 0.1}, position: [9, 9]}"
    paths = pair(talus, added, "bodies.post.position=[5, 5.5]")
    found = differences(talus, *paths, "--common", "--only", "bodies")
    assert list(found) == ["bodies.post.position"]
    worst = found["bodies.post.position"]["worst"]
    assert (worst["column"], worst["a"], worst["b"]) == ("bodies.post.position.y", 5, 5.5)


def test_the_one_that_moved_is_found_among_thousands_of_bodies(talus):
    posts = "bodies.post={{type: static, repeat: {}, shape: {{type: plane}}, position: [i, {}]}}"
    dry = "--set=fluids=null", "--set=probes=null"
    a = talus.record(FALLING, *dry, "--set", posts.format(3000, -9), name="a")
    b = talus.record(FALLING, *dry, "--set", posts.format(3001, "-9 - (i == 2345)"), name="b")
    found = differences(talus, a, b, "--only", "bodies")
    assert found.pop("bodies.post/2345.position")["worst"]["b"] == -10
    assert {path.split(".")[1] for path in found} == {"post/3000"}


def test_particles_are_matched_by_id_and_events_compared(talus):
    paths = pair(talus, "bounds={min: [-9, -0.1], max: [9, 9]}")
    found = differences(talus, *paths, "--atol", 1e-5)
    position = found["fluids.drop.position"]
    assert (position["differing"], position["note"]) == (0, "at 0.15 s only a.h5 has particle 0")
    assert "b.h5 has out_of_bounds of drop at 0.15 s" in found["events"]["note"]
    talus("diff", *paths, "--only", "events", "--until", 0.14)
    talus("diff", paths[1], paths[1])


def test_a_file_that_starts_later_is_compared_from_there(talus):
    whole = talus.record(FALLING, "--set", "bounds={min: [-9, -0.1], max: [9, 9]}", name="a")
    talus("export", whole, "-o", "b.h5", "--from", 0.1)
    for paths in (whole, "b.h5"), ("b.h5", whole):
        assert "are the same in 3 frames, from 0.1 s to 0.2 s" in talus("diff", *paths).stdout
    assert "no frame at the same" in talus("diff", whole, "b.h5", "--until", 0.05, status=1).stdout


def test_a_body_that_only_one_file_has_differs_from_its_birth(talus):
    paths = pair(talus, "fluids=null", "probes=null",
                 "prototypes.rock={type: static, shape: {type: sphere, radius: 0.1}}",
                 "timeline=[{at: 0.12, spawn: {name: rock, prototype: rock, position: [9, 9]}}]")
    talus("diff", *paths, "--only", "bodies", "--until", 0.1)
    assert "from frame 3" in talus("diff", *paths, "--only", "bodies", status=1).stdout


def test_the_worst_body_is_not_one_with_noise_at_rest(talus):
    ball = "bodies.{}={{type: kinematic, shape: {{type: sphere, radius: 0.1}}, velocity: [{}, 0]}}"
    paths = [talus.record(FALLING, "--set", "fluids=null", "--set", "probes=null", "--set",
                          ball.format("idle", idle), "--set", ball.format("fast", fast), name=name)
             for name, idle, fast in [("a", 1e-6, 10), ("b", -1e-6, 11)]]
    assert "worst: bodies.fast." in talus("diff", *paths, status=1).stdout


def test_a_tolerance_takes_one_turn_written_in_two_ways_as_one(talus, dimensions):
    shutil.copy(talus.record(talus.tank[dimensions], "--set", "output.compression=gzip"), "b.h5")
    with h5py.File("b.h5", "r+") as file:
        rotation = file["bodies/rotation"]
        rotation[...] = -rotation[...] if dimensions == 3 else rotation[...] + 6.2831853
    talus("diff", "scene.h5", "b.h5", status=1)
    talus("diff", "scene.h5", "b.h5", "--atol", 1e-5)


def test_particles_are_matched_beyond_one_that_is_missing(talus):
    block = "fluids.drop={spacing: 0.1, fill: {type: box, min: [0, 0], max: [9, 10]}}"
    shutil.copy(talus.record(FALLING, "--set", block, "--set", "bodies=null", "--duration", 0.01,
                             name="a"), "b.h5")
    with h5py.File("b.h5", "r+") as file:
        drop = file["fluids/drop"]
        for name in {"id", "position", "velocity", "pressure"} & set(drop):
            drop[name][17:8999] = drop[name][18:9000]
        drop["id"][8999] = 10**6
        drop["position"][8500, 0] += 0.25
        moved = drop["id"][8500]
    found = differences(talus, "a.h5", "b.h5")["fluids.drop.position"]
    assert (found["differing"], found["worst"]["particle"]) == (1, moved)
    assert found["compared"] == 2 * 17999 and "only a.h5 has particle 17" in found["note"]


def test_runs_in_different_dimensions_differ(talus):
    paths = [talus.record(talus.tank[count], name=f"d{count}") for count in (2, 3)]
    assert "d2.h5 is in 2D and d3.h5 in 3D" in talus("diff", *paths, status=1).stdout


def test_junit_has_a_case_for_each_quantity(talus, nudged):
    name = shutil.move("b.h5", '<b&"c">.h5')
    talus("diff", "a.h5", "a.h5", "--junit", "out.xml")
    assert ElementTree.parse("out.xml").find("testsuite").get("failures") == "0"
    talus("diff", "a.h5", name, "--junit", "out.xml", status=1)
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(suite)), "1")
    (failed,) = suite.findall("testcase[failure]")
    assert (failed.get("name"), failed.get("classname")) == ("fluids.drop.velocity", name)
    assert "recording" in talus("diff", "a.h5", name, "--junit", "a.h5", status=2).stderr
    assert h5py.is_hdf5("a.h5")


def test_junit_replaces_no_file_but_a_report(talus):
    path = talus.record(talus.tank[2])
    message = talus("diff", path, path, "--junit", "scene.yaml", status=2).stderr
    assert message.startswith("scene.yaml: error:") and "no JUnit report" in message
    assert Path("scene.yaml").read_text() == talus.tank[2]
    Path("made-by-mktemp").touch()
    talus("diff", path, path, "--junit", "made-by-mktemp")
    assert "<testsuite" in talus("diff", path, path, "-q", "--junit", "/dev/stdout").stdout
