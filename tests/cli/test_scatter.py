"""What clusters bake: scatters, lists, tables and collected bodies."""

import csv
import io
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

PROTOTYPES = """\
duration: 0.02
prototypes:
  tree: {shape: {type: capsule, radius: 0.1, length: 1}}
  rock: {type: dynamic, shape: {type: sphere, radius: 0.1}}
  bush: {shape: {type: sphere, radius: 0.2}}
"""


def scatter(keys, more="", prototypes="{tree: 1}"):
    return PROTOTYPES + more + f"clusters: {{c: {{scatter: {{prototypes: {prototypes}, {keys}}}}}}}"


def baked(talus, text, *words):
    """The columns of the scene's one cluster."""
    table = talus("cluster", "bake", talus.scene(text), "--csv", *words).stdout
    header, *rows = csv.reader(io.StringIO(table))
    columns = {name: np.array([row[i] for row in rows]) for i, name in enumerate(header)}
    return {k: v if k in ("prototype", "enabled") else v.astype(float) for k, v in columns.items()}


def places(table):
    return set(zip(*table.values()))


def assert_count(count, expected):
    assert abs(count - expected) <= 4.5 * expected**0.5


def assert_uniform(values, low, high):
    """Kolmogorov and Smirnov's test, at a level of 1e-4."""
    shares = np.sort((values - low) / (high - low))
    assert -1e-4 <= shares[0] and shares[-1] <= 1 + 1e-4
    assert np.abs(shares - np.linspace(0, 1, len(shares))).max() < 2.23 / len(shares) ** 0.5


def up_of(table):
    x, y, z = (np.radians(table[key]) for key in ("rx", "ry", "rz"))
    forward, side = np.cos(x) * np.sin(y), -np.sin(x)
    east = forward * np.cos(z) - side * np.sin(z)
    return np.stack([east, forward * np.sin(z) + side * np.cos(z), np.cos(x) * np.cos(y)], axis=1)


def save_png(first, kind):
    """`first` is its first channel, from 0 to 1; the others are the opposite."""
    colour, depth, channels = kind
    levels = np.round(np.array(first) * (2**depth - 1)).astype(">u2" if depth == 16 else "u1")
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", *levels.shape[::-1], depth, colour, 0, 0, 0))]
    if colour == 3:
        chunks.append((b"PLTE", b"".join(bytes([255 - i, i, i]) for i in range(256))))
        levels = 255 - levels
    pixels = np.stack([levels] + [~levels] * (channels - 1), axis=2).astype(levels.dtype)
    rows = [np.packbits(row) if depth == 1 else row for row in pixels]
    packed = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    chunks += [(b"IDAT", packed), (b"IEND", b"")]
    Path("mask.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
            for name, data in chunks
        )
    )


@pytest.mark.parametrize(
    "size, step, density",
    [(100, 4, 0.3), (33.3, 1, 2.5), (100, 0.1, 0.3), (20, 70, 7), (1e6, 0.01, 3e-9), (70, 1, 0.6)],
)
def test_the_count_is_density_times_area_at_any_step(talus, size, step, density):
    keys = f"size: [{size}, {size / 2}], position: [-7, 11, 3], step: {step}, density: {density}"
    table = baked(talus, scatter(keys))
    assert_count(len(table["x"]), density * size * size / 2)
    assert_uniform(table["x"], -7 - size / 2, -7 + size / 2)
    assert_uniform(table["y"], 11 - size / 4, 11 + size / 4)
    assert set(table["z"]) == {3}


def test_each_cell_gets_its_share(talus):
    table = baked(talus, scatter("size: 40, step: 2, density: 0.625"))
    counts = np.histogram2d(table["x"], table["y"], 20, [[-20, 20]] * 2)[0]
    assert set(counts.flat) == {2, 3}


def test_the_mix_follows_the_probabilities_and_leaves_the_places(talus):
    keys = "size: 70, density: 1"
    mixed = baked(talus, scatter(keys, prototypes="{tree: 30, rock: 10, bush: 0}"))
    assert set(mixed["prototype"]) == {"tree", "rock"}
    assert_count((mixed["prototype"] == "rock").sum(), 4900 / 4)
    assert np.array_equal(mixed["x"], baked(talus, scatter(keys))["x"])


def test_each_spread_is_uniform_and_independent(talus):
    keys = """size: 60, density: 1, scale: {mean: 2, spread: 0.5}, offset: {mean: -1, spread: 3},
              rotation: {mean: [10, -20, 0], spread: [5, 30, 180]}"""
    table = baked(talus, scatter(keys))
    ranges = {"scale": (1.5, 2.5), "z": (-4, 2), "rx": (5, 15), "ry": (-50, 10), "rz": (-180, 180)}
    for name, (low, high) in ranges.items():
        assert_uniform(table[name], low, high)
    correlations = np.corrcoef([table[name] for name in ranges] + [table["x"] % 1, table["y"] % 1])
    assert np.abs(correlations - np.eye(7)).max() < 4.5 / 60


@pytest.mark.parametrize("density", [0.02, 1.3])
def test_enlarging_the_area_leaves_the_instances_where_they_were(talus, density):
    keys = f"density: {density}, step: 1.5, scale: {{spread: 0.5}}, rotation: {{spread: [0, 0, 9]}}"
    small = baked(talus, scatter(f"{keys}, size: [31, 20]", prototypes="{tree: 1, rock: 1}"))
    large = baked(
        talus, scatter(f"{keys}, size: 57.7, position: [3, -2, 0]", prototypes="{tree: 1, rock: 1}")
    )
    inside = (np.abs(large["x"]) < 15.5) & (np.abs(large["y"]) < 10)
    assert places(small) == places({name: column[inside] for name, column in large.items()})
    assert 0 < inside.sum() < len(inside)


def test_a_seed_of_its_own_takes_the_place_of_the_scenes(talus):
    usual, own = scatter("size: 5, density: 1"), scatter("size: 5, density: 1, seed: 4")
    assert places(baked(talus, usual)).isdisjoint(places(baked(talus, usual, "--seed", 1)))
    assert places(baked(talus, own)) == places(baked(talus, own, "--seed", 1))
    assert places(baked(talus, own)).isdisjoint(places(baked(talus, own.replace("d: 4", "d: 5"))))


KINDS = {
    "grey": (0, 8, 1),
    "grey16": (0, 16, 1),
    "bits": (0, 1, 1),
    "grey-alpha": (4, 8, 2),
    "colour": (2, 8, 3),
    "colour-alpha16": (6, 16, 4),
    "palette": (3, 8, 1),
}


def by_pixel(table):
    """As an image of 3 by 2 pixels over an area of 60 by 40."""
    return np.histogram2d(table["y"], table["x"], (2, 3), [[-20, 20], [-30, 30]])[0][::-1]


@pytest.mark.parametrize("kind", KINDS)
def test_a_masks_first_channel_multiplies_the_density_and_is_not_mirrored(talus, kind):
    mask = np.array([[1, 0.6, 0], [0.2, 0, 0]])
    mask = mask.round() if kind == "bits" else mask
    save_png(mask, KINDS[kind])
    counts = by_pixel(baked(talus, scatter("size: [60, 40], density: 2, mask: mask.png")))
    for count, value in zip(counts.flat, mask.flat):
        assert_count(count, 800 * value)


def test_a_threshold_keeps_what_is_above_it_as_it_was(talus):
    save_png([[1, 0.6, 0], [0.2, 0.4, 0]], KINDS["grey"])
    keys = "size: [60, 40], density: 1, mask: mask.png, threshold:"
    whole = by_pixel(baked(talus, scatter(f"{keys} 0")))
    assert np.array_equal(
        by_pixel(baked(talus, scatter(f"{keys} 0.4"))), whole * [[1, 1, 0], [0, 0, 0]]
    )
    assert len(baked(talus, scatter(f"{keys} 1"))["x"]) == 0
    assert "makes no instances" in talus("check", "scene.yaml").stderr


# Flat for x below 0, then rising by 3 in 4; with a roof over a part of the flat.
LAND = """\
bodies:
  land:
    position: [0, 0, 1]
    shapes:
      - {type: heightfield, size: [20, 20], cells: [4, 4], height: "max(0, 0.75 * x)"}
      - {type: box, min: [-10, -10, 4], max: [-5, 10, 5]}
"""


def test_instances_drop_onto_the_topmost_surface_and_miss_where_there_is_none(talus):
    keys = "size: [20, 30], position: [0, 0, -50], density: 2, parent: land, offset: {mean: 0.25}"
    table = baked(talus, scatter(keys, LAND))
    assert_count(len(table["x"]), 800)
    ground = np.where(table["x"] < -5, 5, np.maximum(0, 0.75 * table["x"]))
    assert table["z"] == pytest.approx(ground + 1.25, abs=1e-6)
    assert not table["rx"].any() and not table["ry"].any()


def test_orient_follows_the_normal_and_the_rotation_is_about_that(talus):
    keys = "size: 20, density: 1, parent: land, orient: true, rotation: {spread: [0, 0, 180]}"
    table = baked(talus, scatter(keys, LAND))
    normals = np.where(table["x"][:, None] > 0, [-0.6, 0, 0.8], [0, 0, 1])
    assert up_of(table) == pytest.approx(normals, abs=1e-5)
    assert_uniform(table["rz"][table["x"] < 0], -180, 180)
    assert np.ptp(table["rz"][table["x"] > 0]) > 300


@pytest.mark.parametrize("angle, count", [(0, 400), (0.79, 400), (0.81, 200), (1, 200)])
def test_angle_limits_the_slope(talus, angle, count):
    table = baked(talus, scatter(f"size: 20, density: 1, parent: land, angle: {angle}", LAND))
    assert len(table["x"]) == count and (table["x"] < 0).sum() == 200


def test_a_scatter_in_2d_lies_along_x_and_drops_along_y(talus):
    save_png([[1, 0.5]], KINDS["grey16"])
    land = "dimensions: 2\nbodies: {land: {shape: {type: plane}, rotation: 30}}\n"
    keys = "size: 100, density: 10, mask: mask.png, parent: land, orient: true"
    table = baked(talus, scatter(keys + ", rotation: {mean: 5, spread: 10}", land))
    assert (table["x"] < 0).sum() == 500
    assert_count((table["x"] > 0).sum(), 250)
    assert table["y"] == pytest.approx(table["x"] / 3**0.5, abs=1e-6)
    assert_uniform(table["rz"], 25, 45)


def listed(instances):
    return PROTOTYPES + f"clusters: {{c: {{instances: {instances}}}}}"


def hashes(talus, path):
    return json.loads(talus("check", "--json", path).stdout)["scenes"][0]["clusters"]


CLEAN = "prototype,x,y,z,rz,scale\ntree,0.1,-2,3,90,1.5\nrock,50000.25,0,0,0,1\n"
TABLES = {
    "clean": CLEAN.encode(),
    "excel": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "utf16": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "quaternions": b"X (m),Y,Z,qx,qy,qz,qw,sx,sy,sz,Prototype,enabled,x-note\n"
    b"0.1,-2,3,0,0,1,1,1.5,1.5,1.5,,1,tall\n9,9,9,0,0,0,1,,,,gone,FALSE,\n"
    b"50000.25,0,0,0,0,0,1,,,,rock,,\n",
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_gives_what_the_list_does(talus, form):
    inline = """[{prototype: tree, position: [0.1, -2, 3], rotation: [0, 0, 450], scale: 1.5},
                 {prototype: gone, enabled: false},
                 {prototype: rock, position: [50000.25, 0, 0]}]"""
    Path("rows.csv").write_bytes(TABLES[form])
    (expected,) = hashes(talus, talus.scene(listed(inline)))
    (found,) = hashes(talus, talus.scene(listed("{file: rows.csv, prototype: tree}")))
    assert found["hash"] == expected["hash"] and found["prototypes"] == {"rock": 1, "tree": 1}
    assert found["disabled"] == (form == "quaternions")
    assert talus("check", "-q", "scene.yaml").stderr == ""


def test_a_long_table_keeps_its_rows_and_their_line_numbers(talus):
    note = "n" * 4000
    rows = "".join(f'tree,{i},0,"{note}\r\n"\r\n' for i in range(900))
    Path("rows.csv").write_bytes(f"# Long.\r\nprototype,x,y,x-note\r\n{rows}".encode())
    assert list(baked(talus, listed("{file: rows.csv}"))["x"]) == list(range(900))
    Path("rows.csv").write_bytes(Path("rows.csv").read_bytes().replace(b",890,", b",8y0,"))
    assert "rows.csv:1783: error" in talus("check", "scene.yaml", status=2).stderr


def test_a_prototype_gives_its_rotation_and_says_that_it_draws_once(talus):
    turned = "  log: {prototype: tree, rotation: [90, 0, 0], friction: 'uniform(0, 1)'}\n"
    keys = "size: 1, density: 4, rotation: {mean: [0, 0, 30]}"
    table = baked(talus, scatter(keys, turned, "{log: 1}"))
    assert set(zip(table["rx"], table["ry"], table["rz"])) == {(90, 0, 30)}
    assert "log.friction is drawn once" in talus("check", "scene.yaml").stderr


@pytest.mark.parametrize("angles", [[10, 20, 30], [-170, 89, 100], [0, 90, 40], [0, -90, -40]])
def test_a_quaternion_becomes_the_angles_that_give_it(talus, angles):
    (a, b, c), (d, e, f) = np.cos(np.radians(angles) / 2), np.sin(np.radians(angles) / 2)
    turn = [d * b * c - a * e * f, a * e * c + d * b * f]
    turn += [a * b * f - d * e * c, a * b * c + d * e * f]
    table = baked(talus, listed(f"[{{prototype: tree, quaternion: {list(map(float, turn))}}}]"))
    assert [table[key][0] for key in ("rx", "ry", "rz")] == angles


COLLECTING = (
    PROTOTYPES
    + """\
bodies:
  row: {prototype: tree, repeat: 3, position: [i, "uniform(0, 0.3)", 0], scale: 1 + i}
  pile: {prototype: rock, repeat: 5, position: ["uniform(0, 2)", 9, 0], avoid_overlap: true}
  thrown: {prototype: rock, position: [0, 5, 0], velocity: [1, 0, 0]}
  other: {prototype: bush, position: [0, -5, 0]}
clusters:
  c: {collect: [tree, rock], scatter: {prototypes: {bush: 1}, size: 2, density: 1}}
"""
)


def test_collect_bakes_the_bodies_that_are_plain_copies(talus):
    done = talus("check", talus.scene(COLLECTING))
    assert "bodies     2" in done.stdout
    assert "cluster    c: 12 instances (4 bush, 5 rock, 3 tree)" in done.stdout
    assert "bodies.thrown stays a body" in done.stderr and '"velocity"' in done.stderr
    table = baked(talus, COLLECTING)
    assert list(table["scale"][table["prototype"] == "tree"]) == [1, 2, 3]
    assert np.diff(np.sort(table["x"][table["prototype"] == "rock"])).min() > 0.199


def test_the_resolved_scene_bakes_the_same(talus):
    resolved = talus("check", "--resolved", talus.scene(COLLECTING)).stdout
    assert hashes(talus, talus.scene(resolved, "resolved.yaml")) == hashes(talus, "scene.yaml")


AREA = "size: 4, density: 1"
FAULTS = [
    (scatter(AREA + ", scale: {mean: -1}"), "scale.mean must be positive"),
    (scatter(AREA + ", scale: {mean: 1, spread: 2}"), "runs from -1 to 3"),
    (scatter(AREA, prototypes="{tre: 1}"), 'did you mean "tree"'),
    (scatter(AREA, prototypes="{tree: 0}"), "a probability above 0"),
    (scatter(AREA, prototypes="{tree: -1}"), "must be 0 or more"),
    (scatter(AREA, prototypes="[tree]"), "must map names to probabilities"),
    (scatter("size: 4"), 'needs "density"'),
    (scatter("size: 1e5, density: 1"), "asks for 1e+10 instances"),
    (scatter("size: 1, step: 1e6, density: 1"), "would try"),
    (scatter("size: 24, step: 1e-10, density: 0.1"), "would try"),
    (scatter(AREA + ", parent: hill"), "not among the bodies"),
    (scatter(AREA + ", mask: scene.yaml"), "must be a PNG"),
    (scatter("size: [4, 4], density: 1", "dimensions: 2\n"), "one number in a 2D scene"),
    (listed("[{position: [0, 0, 0]}]"), 'needs a "prototype", or a "file"'),
    (listed("[tree]"), "must be a map"),
    (listed("[{prototype: tree, position: [5e8, 0, 0]}]"), "more than 1e8 m out"),
    (listed("{file: bad.csv, scale: 2}"), "does nothing beside file"),
    (listed("{file: bad.csv}"), 'bad.csv:3: error: "rok" is not among the enabled prototypes'),
    (listed("{file: bad.csv}"), "bad.csv:4: error: this instance must have a scale"),
    (listed("{file: bad.csv}"), 'the column "height" means nothing'),
    (COLLECTING + "  d: {collect: tree}", 'which the cluster "c" collects too'),
    (COLLECTING + "  other: {}", "has the name of a body"),
    (COLLECTING + "probes: {p: {type: force, body: row/1}}", 'the cluster "c" collects it'),
    (COLLECTING.replace("velocity: [1, 0, 0]", "visible_distance: 3"), "does nothing on a body"),
    (COLLECTING.replace("type: sphere, radius: 0.2", "type: plane"), "a cluster cannot hold it"),
]


@pytest.mark.parametrize("text, message", FAULTS, ids=[message for _, message in FAULTS])
def test_bad_input_is_explained(talus, text, message):
    rows = "tree,0,0,1,1\nrok,1,1,1,1\ntree,2,2,1,0\n"
    Path("bad.csv").write_text("prototype,x,y,height,scale\n" + rows)
    assert message in talus("check", talus.scene(text), status=2).stderr
