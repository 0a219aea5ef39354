"""Every example gives the same bytes on any threads and instruction set, stopped and resumed,
replayed, and restored from its state after every step, and the same hashes when forked. State
that nobody declared fails this.

TALUS_EFFORT multiplies the work that a scene gets; `make validate` raises it.
"""

import filecmp
import json
import os
import random
from pathlib import Path

import pytest

from recorded import record

EXAMPLES = sorted((Path(__file__).resolve().parents[2] / "scenes" / "examples").glob("*.yaml"))
EFFORT = float(os.environ.get("TALUS_EFFORT", 1))
WORK = 5e4 * EFFORT  # substeps of one particle
BODY_WORK = 8  # of those, for a substep of a body
CELL_WORK = 0.2  # and of a cell of shallow water
LEAST_STEPS = 4
EVENTS = ("impact contact_begin contact_end trigger_enter trigger_exit sleep wake spawn remove"
          " fluid_enter fluid_exit")


def affordable_steps(facts):
    """All of a small scene, whose bodies then come, go and sleep; the start of a large one."""
    bodies = facts["bodies"] - facts["body_types"]["static"] + facts["spawned"]
    particles = facts["particles"] + facts["emitted_particles"]
    work = facts["substeps"] * (1 + particles + BODY_WORK * bodies + CELL_WORK * facts["cells"])
    return max(LEAST_STEPS, min(facts["steps"], int(WORK / work)))


@pytest.fixture(scope="module")
def instruction_sets(talus):
    return talus("--version").stdout.split("available:")[1].split()


@pytest.mark.parametrize("scene", EXAMPLES, ids=lambda path: path.stem)
def test_example_keeps_its_bits_however_it_is_run(talus, instruction_sets, scene):
    facts = json.loads(talus("check", "--json", scene).stdout)["scenes"][0]
    steps, step = affordable_steps(facts), facts["step"]
    draw = random.Random(f"{scene.stem} {EFFORT}")
    stop, branch = draw.randrange(1, steps - 1), draw.randrange(1, steps) * step
    *slower, fastest = instruction_sets
    settings = ["expect=null", "output.contacts=true", f"output.snapshot_every={branch:.12g}"]
    settings.append(f"output.events=[{', '.join(EVENTS.split())}, joint_break, out_of_bounds]")

    def run(output, count, *words, status=0):
        sets = [f"--set={setting}" for setting in [*settings, f"duration={count * step:.12g}"]]
        done = talus("run", scene, "-o", output, *sets, *words, status=status)
        assert "starts again" not in done.stderr
        return done

    def hashes(path):
        return talus("hash", "--frames", path).stdout.splitlines()

    run("whole.h5", steps, "-j1")
    for threads, simd in enumerate(slower or [fastest], 2):
        words = ["-j", threads, *["--restore"] * (threads == 2)]
        talus("replay", "whole.h5", "-fo", "again.h5", *words, env={"TALUS_SIMD": simd})
        assert filecmp.cmp("whole.h5", "again.h5", False), f"{words} on {simd}"

    run("broken.h5", stop, "-j3")
    run("broken.h5", steps, "--resume", "--budget=0", "-j8", status=None)
    run("broken.h5", steps, "--resume", "-j1")
    assert filecmp.cmp("whole.h5", "broken.h5", False), f"stopped after step {stop}"

    frames = hashes("whole.h5")
    end = float(frames[-1].split()[-1])  # it may have come to rest
    talus("fork", "whole.h5", "--at", f"{min(branch, end):.12g}", "-o", "fork.h5", "-j1")
    later = hashes("fork.h5")[1:]
    assert later == frames[len(frames) - len(later):], f"forked at {branch} s"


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


def test_a_restored_contact_of_unlike_ropes_keeps_its_bits(talus):
    """The sum of these radii rounds to another float than the sum of their floats."""
    def rope(radius, height):
        return {"type": "rope", "from": [0, height], "to": [0.3, height], "segments": 4,
                "radius": radius}
    record(talus, {"dimensions": 2, "duration": 0.1, "output": {"every": 0.01},
                   "bodies": {"ground": {"shape": {"type": "plane"}}},
                   "deformables": {"low": rope(0.007274229, 0.0073),
                                   "high": rope(0.009054144, 0.0236)}})
    talus("replay", "a.h5", "--restore", "-j1")


def test_a_mechanism_that_is_restored_in_water_keeps_its_bits(talus):
    """Its joints are then grouped while the water lends the light parts ballast."""
    record(talus, {"dimensions": 2, "duration": 0.2, "output": {"every": 0.02},
                   "ragdolls": {"doll": {"position": [0, 0.1], "height": 0.24, "mass": 0.15,
                                         "velocity": [0, -1], "pose": {"left_knee": 57}}},
                   "waters": {"pond": {"type": "volume", "level": 0}}})
    talus("replay", "a.h5", "--restore", "-j1")
