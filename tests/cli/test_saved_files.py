"""Files as people, spreadsheets and other tools save them give the clean file's result, or a
message that names the cause."""

import io
import json
import re
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any, Callable
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image

Rows = list[list[str]]

TABLES = {
    "track": "time,x,y,z 0,0,0,1250.25 0.01,0.125,-0.25,1250.5 0.02,0.375,-0.5,1251",
    "points": "x,y,z 10.125,0.25,1.5 -10.5,1.25,1200.75 11.375,-2.5,0.5",
    "rocks": "prototype,x,y,z oak,21.5,-2.25,0 pine,1200.5,3,0.125 oak,24,5.75,0",
    "weights": "vertex,weight 0,0.25 1,0.5 2,1 3,0.125",
    "gauge": "time,value 0,1.5 0.01,1250.25 0.02,-0.375",
    "vectors": "x,y,fx,fy -20,-20,1.5,-2 20.5,-20,0.25,1200.5 -20,20.5,3,0.125 20.5,20.5,-4.5,1",
    "heights": "a,b,c 1.5,2.25,-0.5 4,1250.5,6.125",
}
SCENE = """
    duration: 0.02
    step: 0.01
    prototypes: {oak: {shape: {type: sphere, radius: 1}}, pine: {shape: {type: sphere, radius: 2}}}
    clusters: {wood: {instances: [{file: rocks.csv}]}}
    bodies:
      cart: {shape: {type: sphere, radius: 0.1}, motion: {position: {file: track.csv}}}
      land: {position: [50, 0, 0], shape: {type: heightfield, file: heights.csv, size: [2, 1]}}
    fluids: {water: {spacing: 0.1, particles: {file: points.csv}}}
    deformables:
      rope: {type: rope, from: [0, 9, 0], to: [1, 9, 0], segments: 3,
             goal: {strength: 0.5, weights: weights.csv}}
    fields: {map: {type: texture, file: vectors.csv, strength: 1e-3}}
    probes:
      down: {type: ray, repeat: [3, 2], position: [49.1 + 0.9 * i, 0.8 * j - 0.4, 2000],
             direction: [0, 0, -1]}
    expect: [{series: bodies.cart.position.z, matches: {file: gauge.csv}, within: 1e9}]
"""


def text(rows: Rows, between: str = ",", end: str = "\n") -> str:
    return "".join(between.join(row) + end for row in rows)


def numbers(rows: Rows, spell: Callable[[str], str]) -> Rows:
    return [[spell(cell) if cell[-1].isdigit() else cell for cell in row] for row in rows]


def local(rows: Rows, thousands: str, decimals: str) -> Rows:
    marks = str.maketrans({",": thousands, ".": decimals})
    return numbers(rows, lambda cell: f"{float(cell):,g}".translate(marks))


def headed(rows: Rows, spell: Callable[[str], str]) -> Rows:
    return [[spell(name) for name in rows[0]], *rows[1:]]


def quoted(rows: Rows) -> Rows:
    return [[f'"{cell}"' for cell in row] for row in rows]


def unit(name: str) -> str:
    return {"time": "s", "fx": "N", "fy": "N"}.get(name, "m" if len(name) == 1 else "-")


def as_sheet(rows: Rows) -> Rows:
    """With a title, empty rows and columns, and a note."""
    blank = [""] * len(rows[0])
    rows = [["Höhe, März"] + blank[1:], blank, *rows, blank, ["Source: lab"] + blank[1:]]
    return [["", *row, "", ""] for row in rows]


def with_totals(rows: Rows) -> Rows:
    return rows + [[word] + ["7.5"] * (len(rows[0]) - 1) for word in ("Total", "Average")]


FORMS: dict[str, Callable[[Rows], bytes]] = {
    "excel": lambda rows: text(quoted(local(rows, ",", ".")), end="\r\n").encode("utf-8-sig"),
    "german": lambda rows: text(as_sheet(local(rows, ".", ",")), ";", "\r\n").encode("cp1252"),
    "french": lambda rows: text(local(rows, "\u202f", ","), "\t").encode("utf-16"),
    "swiss": lambda rows: ("sep=;\n" + text(local(rows, "'", "."), ";")).encode(),
    "old mac": lambda rows: text(headed(rows, str.upper), " , ", "\r").encode(),
    "typeset": lambda rows: text(numbers(rows, lambda cell: cell.replace("-", "\u2212")),
                                 "\u00a0|\u00a0").encode(),
    "units": lambda rows: text(headed(rows, lambda name: f"{name} ({unit(name)})"), "  ").encode(),
    "row of units": lambda rows: text([rows[0], [*map(unit, rows[0])], *rows[1:]]).encode(),
    "totals": lambda rows: text(with_totals(rows)).encode(),
    "pandas": lambda rows: text([[str(i - 1) if i else "", *row]
                                 for i, row in enumerate(rows)]).encode(),
    "numpy": lambda rows: ("# " + text(numbers(rows, lambda cell: f"{float(cell):.18e}"),
                                       " ")).encode(),
}


def save_tables(form: Callable[[Rows], bytes] = lambda rows: text(rows).encode()) -> None:
    for name, table in TABLES.items():
        Path(f"{name}.csv").write_bytes(form([row.split(",") for row in table.split()]))


def results(talus: Any) -> list[str]:
    run = talus("run", talus.scene(SCENE), "-f", "-o", "a.h5", "--threads", 1)
    talus("plot", "a.h5", "bodies.cart.position.z", "--against", "gauge.csv", "-f", "-o", "a.svg")
    return [re.findall("RMS.*", run.stdout + run.stderr)[0], Path("a.svg").read_text("utf-8"),
            talus("hash", "a.h5").stdout, talus("dump", "a.h5", "probes").stdout,
            talus("cluster", "bake", "scene.yaml", "--csv").stdout]


def test_every_kind_of_table_reads_alike_however_it_is_saved(talus: Any) -> None:
    save_tables()
    clean = results(talus)
    for name, form in FORMS.items():
        save_tables(form)
        assert results(talus) == clean, name


@pytest.mark.parametrize("content, cause", [
    (lambda table: re.sub(r"(?m)(?<=[a-z])$", " (mm)", table, 1).encode(), ":1: error: the unit"),
    (lambda table: b"PK\3\4\0\0xl/workbook.xml", "this is an Excel workbook")], ids=["mm", "xlsx"])
def test_every_kind_of_table_is_refused_alike(talus: Any, content: Any, cause: str) -> None:
    for name, table in TABLES.items():
        Path(f"{name}.csv").write_bytes(content(table.replace(" ", "\n")))
    lines = talus("check", talus.scene(SCENE), status=2).stderr.splitlines()
    for name in TABLES:
        assert any(f"{name}.csv" in line and cause in line for line in lines), name


def test_a_table_of_cases_may_give_units_if_they_are_the_scenes(talus: Any) -> None:
    scene = talus.scene("{duration: 0.01, parameters: {gap_mm: 1}, gravity: [0, 0, $gap_mm]}")

    def sweep(table: str, folder: str, status: int = 0) -> str:
        Path("a.csv").write_text(table)
        done = talus("sweep", scene, "--cases", "a.csv", "-o", folder, "-j", 1, status=status)
        return done.stderr if status else Path(folder, "cases.csv").read_text()

    clean = sweep("step,parameters.gap_mm\n0.01,2\n", "clean")
    assert sweep("step (s);parameters.gap_mm [-]\n0,01;2\nTotal;2\n", "headed") == clean
    assert sweep("step,parameters.gap_mm\ns,-\n0.01,2\n", "row") == clean
    for table in "step (ms),seed\n10,2\n", "step,seed\nms,-\n10,2\n":
        assert "column 1 is in" in sweep(table, "refused", status=2)


def test_a_prototype_may_have_the_name_of_a_summary(talus: Any) -> None:
    Path("a.csv").write_text("prototype,x,y\nmax,1,2\nmax,3,4\n")
    scene = talus.scene("""
        duration: 1
        prototypes: {max: {shape: {type: sphere, radius: 1}}}
        clusters: {all: {instances: [{file: a.csv}]}}""")
    assert talus("cluster", "bake", scene, "--csv").stdout.count("max") == 2


def test_measured_degrees_become_radians_and_other_units_need_a_scale(talus: Any) -> None:
    Path("a.csv").write_text("rate (deg/s),t\n90,0\n90,0.02\n")
    talus.record("""
        duration: 0.02
        bodies:
          top: {type: dynamic, shape: {type: sphere, radius: 1}, angular_velocity: [0, 0, 90]}
        expect:
          - {series: bodies.top.angular_velocity.z, matches: {file: a.csv, columns: [t, rate]},
             within: 1%}""")
    words = "plot", "scene.h5", "bodies.top.angular_velocity.z", "--against", "a.csv"
    wanted = talus(*words).stdout
    Path("a.csv").write_text(f"time (ms),rate (rad/s)\n0,{np.pi / 2}\n20,{np.pi / 2}\n")
    assert "--scale" in talus(*words, status=2).stderr
    assert talus(*words, "--scale", "0.001,1").stdout == wanted


# ---- Grids and images ----

GREYS = np.array([[0, 85, 255, 170], [255, 0, 170, 85], [85, 170, 0, 0]])
SURVEY = """
    duration: 0.01
    bodies:
      land: {shape: {type: heightfield, file: grid, size: [3, 2]}}
      ball: {type: dynamic, position: [0.3, 0.2, 500], shape: {type: sphere, radius: 0.1}}
    fields: {map: {type: texture, file: grid, size: [3, 2]}}
    probes:
      down: {type: ray, repeat: [4, 3], position: [0.9 * i - 1.4, 0.9 * j - 0.9, 400],
             direction: [0, 0, -1]}
"""


def surveyed(talus: Any, content: bytes) -> str:
    Path("grid").write_bytes(content)
    return talus("dump", talus.record(SURVEY, "-f"), "probes", "bodies.ball.velocity").stdout


def saved(write: Callable[[io.BytesIO], Any]) -> bytes:
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def picture(mode: str, kind: str = "png") -> bytes:
    return saved(lambda to: Image.fromarray(GREYS.astype(np.uint8)).convert(mode).save(to, kind))


def packed_png(bits: int, colour_type: int, **chunks: bytes) -> bytes:
    levels = np.repeat(GREYS * (2**bits - 1) // 255, 3 if colour_type == 2 else 1, axis=1)
    rows = [int("".join(f"{level:0{bits}b}" for level in row), 2).to_bytes(
        len(row) * bits // 8, "big") for row in levels]
    parts = {"IHDR": struct.pack(">II5B", 4, 3, bits, colour_type, 0, 0, 0), **chunks,
             "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name.encode() + data
        + struct.pack(">I", zlib.crc32(name.encode() + data)) for name, data in parts.items())


def npy(values: Any, version: Any = None) -> bytes:
    return saved(lambda to: np.lib.format.write_array(to, values, version))


def test_a_grey_image_reads_alike_in_any_depth_and_format(talus: Any) -> None:
    images = [
        picture("RGB"), picture("LA"), picture("L", "ppm"), packed_png(16, 2),
        packed_png(2, 0, gAMA=struct.pack(">I", 45455), tRNS=b"\0\1"), packed_png(4, 0),
        packed_png(2, 3, PLTE=bytes(np.repeat([0, 85, 170, 255], 3).tolist())),
        b"P5\n# GIMP\n4 3\n65535\n" + (GREYS * 257).astype(">u2").tobytes(),
        b"P2\r\n4 3 # size\r\n3\r\n" + " ".join(map(str, GREYS.ravel() // 85)).encode()]
    clean = surveyed(talus, picture("L"))
    for number, image in enumerate(images):
        assert surveyed(talus, image) == clean, number


def test_a_numpy_array_reads_alike_in_any_order_and_type(talus: Any) -> None:
    heights = GREYS // 2 - 60
    clean = surveyed(talus, saved(lambda to: np.savetxt(to, heights)))
    for kind, order, version in (("<f8", "C", None), (">f4", "F", (2, 0)), ("<f2", "C", (3, 0)),
                                 ("i1", "F", None), (">i2", "C", None), ("<i8", "F", None)):
        assert surveyed(talus, npy(heights.astype(kind, order), version)) == clean, kind


def workbook(to: io.BytesIO) -> None:
    with zipfile.ZipFile(to, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")


@pytest.mark.parametrize("content, cause", [
    (picture("L", "jpeg"), "this is a JPEG image"), (picture("L", "tiff"), "this is a TIFF"),
    (picture("L", "bmp"), "this is a BMP image"), (saved(workbook), "this is an Excel workbook"),
    (saved(lambda to: np.savez(to, GREYS)), "an archive of NumPy arrays"),
    (b"# cube\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "this is an OBJ mesh"),
    (picture("L", "ppm")[:-1], "this PGM is cut short"), (npy(GREYS)[:-1], "array is cut short"),
    (b"P2 2 2 9\n1 2\n3 10", "grid:3: error: a pixel must be a whole number from 0 to 9"),
    (npy(np.zeros((2, 2, 3))), "has 3 dimensions"), (npy(GREYS + 1j), 'holds "<c16"'),
    (npy(GREYS + np.inf), "[0, 0] is infinite")], ids=lambda value: str(value)[:12])
def test_a_file_that_is_no_grid_is_named(talus: Any, content: bytes, cause: str) -> None:
    Path("grid").write_bytes(content)
    assert cause in talus("check", talus.scene(SURVEY), status=2).stderr


# ---- Scenes and lists of hashes ----

@pytest.mark.parametrize("content, status, message", [
    ("gravity: [0, \u22121, \u20139.81]", 0, ""),
    ("bodies: {\u201cball\u201d: {shape: {type: plane}}}", 0, ":2:10: warning: curly quotes"),
    ("title: \u201cRun 3: wet\u201d", 2, "only straight quotes"),
    ("expect:\n  \u2013 series: a\n    near: 1", 2, "starts with a plain -"),
    ("\u200bstep: 0.1", 2, ":2:1: warning: a zero-width space")])
def test_what_a_word_processor_leaves_in_a_scene_is_named(
        talus: Any, content: str, status: int, message: str) -> None:
    report = talus("check", talus.scene(f"duration: 1\n{content}\n"), status=status).stderr
    assert message in report and bool(message) == bool(report)


def test_a_scene_in_rich_text_is_named(talus: Any) -> None:
    assert "rich text" in talus("check", talus.scene(r"{\rtf1\ansi duration: 1}"), status=2).stderr


def test_a_list_of_hashes_may_be_in_any_unicode_with_any_line_ending(talus: Any) -> None:
    lines = 2 * talus("hash", talus.record("duration: 0.01", name="caf\u00e9")).stdout
    for encoding, ending in ("utf-16", "\r\n"), ("utf-8-sig", "\r"):
        Path("list").write_bytes(lines.replace("\n", ending).encode(encoding))
        assert talus("hash", "--check", "list").stdout.count("OK") == 2
    assert "HDF5" in talus("hash", "--check", "caf\u00e9.h5", status=2).stderr


def test_a_name_cannot_end_a_line_of_obj_or_the_header_of_ply(talus: Any) -> None:
    name = "\u00e9 5% end_header\u2028v 1 2 3"
    scene = {"duration": 0.01, "bodies": {name: {"shape": {"type": "box", "size": [1, 1, 1]}}}}
    recording = talus.record(json.dumps(scene))
    talus("export", recording, "-o", "a.obj")
    assert "v 1 2 3" not in Path("a.obj").read_text("utf-8").splitlines()
    talus("export", recording, "-o", "a.ply")
    header = Path("a.ply").read_bytes().split(b"end_header")[0].decode("ascii")
    assert f"comment body 0 {name}\n" in unquote(header) and "element face" in header
