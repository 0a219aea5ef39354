"""A scene past a limit, or far too large for the memory, is refused with its place and cause before
it has taken much memory or time. The system enforces both, so nothing here is timed."""

import os
import re
import resource
import struct
import zlib
from pathlib import Path

import pytest

MEMORY = 512 << 20  # bytes of address space
CPU_SECONDS = 20  # several times what any of these needs, and far less than the work refused

BALL = "shape: {type: sphere, radius: 0.1}"
PROTOTYPE = f"prototypes: {{p: {{{BALL}}}}}\n"
MESH = "bodies: {{b: {{shape: {{type: mesh, file: {}}}}}}}"
TERRAIN = "bodies: {{b: {{shape: {{type: heightfield, size: [1, 1], {}}}}}}}"
SCATTER = ("prototypes: {{p: {{shape: {{type: sphere, radius: 0.1}}}}}}\n"
           "clusters: {{c: {{scatter: {{prototypes: {{p: 1}}, {}}}}}}}")
CLOTH = "deformables: {{c: {{type: cloth, size: [1, 1], {}}}}}"
FILL = "fluids: {{water: {{spacing: {}, fill: {{{}}}}}}}"
SHALLOW = ("bodies: {{b: {{shape: {{type: plane}}}}}}\n"
           "waters: {{w: {{type: shallow, min: [0, 0], max: [8000, 8000], level: 1, cell: {}}}}}")
ALIASES = "x-0: &a0 [1]\n" + "".join(f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))

# What follows the line "duration: 1", the line that is named, and a part of the message.
LIMITS = {
    "nesting": ("x-deep: " + "[" * 65 + "]" * 65, 2, "more than 64 deep"),
    "endless nesting": ("x-deep: " + "{a: " * 1000000, 2, "more than 64 deep"),
    "aliases": (ALIASES, 25, "50 million nodes"),
    "copies": ("probes: {p: {type: count, repeat: 2e7}}", 2, "50 million nodes"),
    "disabled copies": (f"bodies: {{b: {{{BALL}, repeat: 1e14, enabled: n < 1}}}}",
                        2, "50 million nodes"),
    "actions": (f"bodies: {{b: {{{BALL}}}}}\ntimeline: {{at: 0, every: 1e-9, wake: {{body: b}}}}",
                3, "50 million nodes"),
    "brackets": ("step: " + "(" * 257 + "1" + ")" * 257, 2, "256"),
    "signs": ("step: " + "-" * 1000000 + "1", 2, "256"),
    "device": (MESH.format("/dev/zero"), 2, "regular file"),
    "pipe": (MESH.format("pipe.obj"), 2, "regular file"),
    "large asset": (MESH.format("vast.obj"), 2, "4.29 GB"),
    "large include": ("include: vast.yaml", 2, "268 MB"),
    "terrain image": (TERRAIN.format("file: vast.png"), 2, "32769 by 32769"),
    "mask": (SCATTER.format("size: 1, density: 1, mask: vast.png"), 3, "32769 by 32769"),
    "bodies": (f"bodies: {{b: {{{BALL}, repeat: 10000001}}}}", 2, "the most is 10000000"),
    "ragdolls": ("ragdolls: {r: {repeat: 1e6}}", 2, "bodies to 16000000"),
    "characters": ("characters: {c: {repeat: 10000001}}", 2, "the most is 10000000"),
    "spawned": (PROTOTYPE + "timeline: {when: {kind: sleep}, count: 2e9, spawn: {prototype: p}}",
                3, "the most is 10000000"),
    "pieces": ("bodies: {b: {shape: {type: box, size: [1, 1, 1]},\n"
               "  fracture: {impulse: 0, pieces: 1000, generations: 16, min_volume: 0}}}",
               2, "4 million pieces"),
    "steps": ("step: 1 / (2^31 + 1)", 1, "the most is 2^31"),
    "particles": (FILL.format(1e-7, "type: sphere, radius: 1e5"), 2, "solver.particles.max"),
    "later particles": ("fluids: {water: {spacing: 0.1}}\n"
                        "timeline: {at: 0.5, fill: {type: sphere, radius: 1e4}}",
                        3, "solver.particles.max"),
    "emitter": ("fluids: {water: {spacing: 1e-4, emitters: {e: {position: [0, 0, 0], radius: 1e4, "
                "speed: 1}}}}", 2, "particles in a layer"),
    "vertices": (CLOTH.format("cells: [1e7, 1e7]"), 2, "the most is 4000000"),
    "tetrahedra": (f"deformables: {{s: {{type: solid, {BALL}, spacing: 1e-6}}}}", 2, "4000000"),
    "heights": (TERRAIN.format("height: x, cells: 1e7"), 2, "the most is 25000000"),
    "cells": (SHALLOW.format(1e-3), 3, "the most is 67108864"),
    "instances": (SCATTER.format("size: 1e6, density: 1e6"), 3, "100 million"),
}

# The same for what is within the limits, but not within the memory.
TOO_LARGE = {
    "particles": (FILL.format(0.005, "type: box, size: [1, 1, 1]"), 2, "particles"),
    "bodies": (PROTOTYPE + "bodies: {b: {prototype: p, repeat: 9e6}}", 3, "copies"),
    "bodies in one place": (f"bodies: {{b: {{{BALL}, repeat: 5000}}}}", 2, "inside each other"),
    "ragdolls": ("ragdolls: {r: {repeat: 5e5, position: [n, 0, 0]}}", 2, "copies"),
    "probes": ("probes: {p: {type: count, repeat: 5e6}}", 2, "copies"),
    "terrains": ("bodies: {b: {repeat: 1e4, shape: {type: heightfield, size: [1, 1], height: n}}}",
                 2, "copies"),
    "names": (f"bodies: {{? {'a' * 100000} : {{{BALL}, repeat: 1e5}}}}", 2, "copies"),
    "heights": (TERRAIN.format("height: x, cells: 4000"), 2, "heights"),
    "vertices": (CLOTH.format("cells: [1900, 1900]"), 2, "vertices"),
    "thick cloth": (CLOTH.format("cells: 100, radius: 9, self_collision: true"), 2, "contacts"),
    "cells": (SHALLOW.format(1), 3, "cells"),
    "instances": (SCATTER.format("size: 3000, density: 10"), 3, "instances"),
}


def cap(memory=MEMORY):
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def refusal(talus, scene="scene.yaml", **options):
    """The message that both check and run give."""
    if talus.sanitized:
        pytest.skip("AddressSanitizer cannot start under a limit on address space")
    before = os.listdir()
    messages = [talus(*command, scene, status=2, **{"preexec_fn": cap, **options}).stderr
                for command in (["check"], ["run", "-o", "scene.h5"])]
    assert os.listdir() == before
    assert messages[0].partition(" error: ")[0] == messages[1].partition(" error: ")[0]
    return messages[1]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def save_black_png(name, side, rows):
    """Of one bit a pixel, with only so many of its rows."""
    pixels = zlib.compress(bytes(rows * (1 + (side + 7) // 8)))
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n"
                           + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
                           + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))


@pytest.fixture
def vast_files():
    """The large ones are holes, and take no room."""
    for name, size in ("vast.obj", 4 << 30), ("vast.yaml", 256 << 20):
        with open(name, "w") as file:
            file.truncate(size + 1)
    os.mkfifo("pipe.obj")
    save_black_png("vast.png", 32769, rows=1)
    yield
    for path in Path().glob("vast.*"):
        path.unlink()


@pytest.mark.parametrize("text, line, cause", LIMITS.values(), ids=LIMITS)
def test_scene_past_a_limit_is_refused(talus, vast_files, text, line, cause):
    message = refusal(talus, talus.scene(f"duration: 1\n{text}\n"))
    assert message.startswith(f"scene.yaml:{line}:") and cause in message
    assert message.count("\n") == 1 and len(message) < 500


@pytest.mark.parametrize("text, line, things", TOO_LARGE.values(), ids=TOO_LARGE)
def test_scene_too_large_for_the_memory_is_refused(talus, text, line, things):
    message = refusal(talus, talus.scene(f"duration: 1\n{text}\n"))
    assert message.startswith(f"scene.yaml:{line}:") and things in message
    assert re.search(r"need about .* of memory, and there is 537 MB", message)


def test_texture_past_the_limit_is_named(talus, vast_files):
    talus.scene("duration: 1\nfields: {f: {type: texture, file: vast.png}}")
    assert refusal(talus).startswith("vast.png: error: 32769 by 32769")


def test_scene_of_over_256_mib_is_refused_from_a_file_and_from_a_stream(talus, vast_files):
    assert re.match(r"vast.yaml: error: .*268 MB", refusal(talus, "vast.yaml"))
    with open("/dev/zero") as endless:
        message = refusal(talus, "-", stdin=endless, preexec_fn=lambda: cap(2 * MEMORY))
    assert re.match(r"<stdin>: error: .*268 MB", message)


@pytest.mark.parametrize("includes, place, cause", [
    ([[i + 1] for i in range(33)] + [[]], "32.yaml:1:", "32 deep"),
    ([[1], [2], [1]], "2.yaml:1:", "1.yaml"),
    ([[i + 1, i + 1] for i in range(30)] + [[]], ".yaml:1:", "10000"),
], ids=["deep", "cycle", "doubling"])
def test_includes_past_a_limit_are_refused(talus, includes, place, cause):
    for number, others in enumerate(includes):
        names = [f"{other}.yaml" for other in others]
        talus.scene(f"include: {names}\nduration: 1", f"{number}.yaml")
    first = refusal(talus, "0.yaml").splitlines()[0]
    assert place in first and cause in first


@pytest.mark.parametrize("text", [
    "x-deep: " + "[" * 63 + "]" * 63,
    "step: " + "(" * 255 + "1" + ")" * 255,
    "step: 1 / 2^31",
    "include: 1.yaml",
    SCATTER.format("size: 1, density: 1, mask: large.png"),
    f"bodies: {{b: {{{BALL}, repeat: 600, position: [n / 4, 0, 0]}}}}",
    f"bodies: {{b: {{{BALL}, repeat: 700, filter: {{group: -1}}}}}}",
], ids=["nesting", "brackets", "steps", "includes", "mask", "row of bodies", "ghosts"])
def test_scene_just_within_a_limit_is_accepted(talus, text):
    for number in range(1, 33):
        talus.scene(f"include: {number + 1}.yaml" if number < 32 else "seed: 1", f"{number}.yaml")
    save_black_png("large.png", 5001, rows=5001)  # more pixels than a heightfield may have
    talus.scene(f"duration: 1\n{text}\n")
    talus("check", "scene.yaml", preexec_fn=None if talus.sanitized else cap)


def test_a_hundred_errors_are_shown_and_a_repeated_warning_once(talus):
    keys = "".join(f"key{number}: 1\n" for number in range(2000))
    lines = refusal(talus, talus.scene(keys)).splitlines()
    assert len(lines) == 101 and "more errors than the 100 shown" in "".join(lines)
    talus.scene("duration: 1\nfields: {f: {type: drag, falloff: {min_distance: 1}, repeat: 9}}")
    assert talus("run", "scene.yaml", "-j1").stderr.count("warning") == 1
