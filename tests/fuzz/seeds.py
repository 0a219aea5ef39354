"""Makes the fuzzers' seeds and dictionaries, from the examples, the tests and the schema.

Usage: seeds.py TALUS FOLDER [--few]

The folder gets seeds/HARNESS/, HARNESS.dict, and what the harnesses read: assets/, states/ and
keys.txt. With --few there is one recording and no scene from the tests.
"""

import ast
import io
import json
import re
import shutil
import struct
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any, Iterable, Iterator

import numpy as np
from PIL import Image

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "scenes" / "examples"
MEDLEY = Path(__file__).resolve().with_name("medley.yaml")
LARGEST_CHECKPOINT = 64_000  # bytes; larger states take too long to restore and step
LARGEST_JOURNAL = 200_000
LONGEST_RUN = 1.0  # s

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (0, 3, 2)]
POINTS = "".join("%d %d %d\n" % corner for corner in CORNERS)
TETRAHEDRON = textwrap.indent(POINTS, "v ") + "".join(
    "f %d %d %d\n" % (a + 1, b + 1, c + 1) for a, b, c in FACES)
CUBE = "".join(f"v {i & 1} {i >> 1 & 1} {i >> 2}\n" for i in range(8)) + (
    "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n")
ESRI = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2 3\n4 5 -9\n"
TRACK = "time,x,y,z\n0,0,0,1\n0.005,1,0,2\n2,0,0,1\n"
# In the order of the scenes of fuzz_table.
TABLES = [TRACK, TRACK, "x,y,z\n0,0,0\n0.1,0,0\n0,0.1,0\n",
          "x,y,z,qx,qy,qz,qw,scale,prototype,enabled\n0,0,0,0,0,0,1,2,p,true\n1,0,0,1,0,0,0,1,,1\n",
          "x,y,fx,fz\n0,0,1,1\n1,0,2,1\n0,1,3,1\n1,1,4,1\n", "vertex,weight\n0,1\n2,0\n1,0.5\n",
          "time,value\n0,1\n0.5,2\n", "1,2,3\n4,5,6\n7,8,\n", ESRI]
SPREADSHEET = 'sep=;\n# Run 1\n"time";"x; (rad)"\ns;m\n0,5;1.000,5\n\n1;#N/A\n'

WORDS = {
    "csv": 'sep= #N/A NaN N/A (rad) [deg] // "" e-3 % \ufeff \u00a0 \u2212 time',
    "table": "x y z rx rz rotation qw sx scale prototype enabled fx u vertex weight (rad) dx nan",
    "obj": "v f fo l o g usemtl mtllib surf vt // -1 \\ #",
    "stl": "solid facet normal outer loop vertex endloop endfacet endsolid color end",
    "ply": "format ascii binary_little_endian binary_big_endian element vertex face tristrips "
           "property list char uchar short ushort int uint int64 uint64 float double "
           "vertex_indices end_header",
    "grid": "ncols nrows xllcorner yllcorner xllcenter yllcenter dx dy cellsize nodata_value nan",
    "png": "IHDR PLTE tRNS IDAT IEND gAMA zTXt iCCP",
    "series": "probes totals fluids bodies joints deformables wheels waters observers clusters "
              'position stretch force center_of_mass .x .w \\" /1',
}
SYNTAX = ["&a ", "*a", "<<: ", "!!str ", "---\n", "? ", "|\n", "include: input.yaml\n", "x-", "${",
          "null", "repeat: 2", "/*", "/0"]


def schema_tables() -> Iterator[dict[str, Any]]:
    for table in json.loads((SOURCE / "formats/scene.schema.json").read_text())[
            "definitions"].values():
        if "properties" in table:
            yield table["properties"]


def sample_values(rule: Any) -> Iterator[str]:
    """Values that a part of the schema allows, with those at its limits."""
    if isinstance(rule, list):
        for item in rule:
            yield from sample_values(item)
    elif isinstance(rule, dict):
        kinds = rule.get("type", [])
        yield from (str(word) for word in rule.get("enum", []) if word is not None)
        yield from (str(rule[key]) for key in ("minimum", "maximum", "const") if key in rule)
        yield from ["true"] * ("boolean" in kinds) + ["{}"] * ("$ref" in rule)
        yield from ["1"] * ("number" in kinds or "integer" in kinds)
        for value in sample_values(rule.get("items")):
            yield from (f"[{value}, 1]", f"[1, 0, {value}]")
        yield from sample_values(rule.get("anyOf", []) + rule.get("allOf", []))


def write_keys(folder: Path, scenes: list[str]) -> list[str]:
    """A line for each table, with its keys and values: those of the schema, and of the scenes."""
    used: dict[str, set[str]] = {}
    for key, value in re.findall(r"(?=\b(\w+): (\{[^{}\n]*\}|\[[^][\n]*\]|[\w./-]+))",
                                 "\n".join(scenes)):
        used.setdefault(key, set()).add(value)
    tables = [[f"{key}: {value}" for key, rule in table.items()
               for value in sorted({*sample_values(rule), *sorted(used.get(key, []))[::7][:4]})]
              for table in schema_tables()]
    (folder / "keys.txt").write_text("".join("\t" + "\t".join(row) + "\n" for row in tables if row))
    return sorted({word for row in tables for pair in row for word in re.findall(r"\w+", pair)})


def function_names() -> list[str]:
    code = "".join(path.read_text() for path in sorted((SOURCE / "src/model").glob("*.c")))
    return sorted({name + "(" for name in re.findall(r'\{"([a-z0-9]+)",', code)})


def write_dictionary(path: Path, words: Iterable[str]) -> None:
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    path.write_text("".join(f'"{word}"\n' for word in escaped))


def scenes_of_tests() -> Iterator[str]:
    for path in sorted((SOURCE / "tests/cli").glob("test_*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                text = textwrap.dedent(node.value)
                if re.search("^(bodies|fluids|deformables|waters|clusters):", text, re.M):
                    yield text if "duration:" in text else "duration: 1\n" + text


def coarsened(path: Path) -> str:
    """An example without its comments, and with fewer particles, cells and segments."""
    text = re.sub(r"(?m)^ *#.*\n", "", path.read_text())
    if path == MEDLEY:
        return text
    factor = 3 if "dimensions: 2" in text else 2.5
    text = re.sub(r"\b(spacing|cell): ([\d.]+)",
                  lambda found: f"{found[1]}: {factor * float(found[2]):.4g}", text)
    return re.sub(r"\b(cells|segments): (\[[\d, ]+\]|\d+)", lambda found: re.sub(
        r"\d+", lambda number: str(min(int(number[0]), 6)), found[0]), text)


def stl_files() -> list[bytes]:
    facets = [[CORNERS[index] for index in face] for face in FACES]
    text = "".join("facet normal 0 0 0\nouter loop\n" + "".join("vertex %d %d %d\n" % corner
                   for corner in facet) + "endloop\nendfacet\n" for facet in facets)
    return [f"solid a\n{text}endsolid a\n".encode()] + [
        bytes(80) + struct.pack(order + "I", 4) + b"".join(
            struct.pack(order + "12x9f2x", *a, *b, *c) for a, b, c in facets) for order in "<>"]


def ply_files() -> list[bytes]:
    header = ("ply\nformat %s 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
              "property double z\nelement %s 4\nproperty list uchar int vertex_indices\n"
              "end_header\n")
    text = header % ("ascii", "face") + POINTS + "".join("3 %d %d %d\n" % face for face in FACES)
    return [text.encode()] + [
        (header % (name, element)).encode()
        + b"".join(struct.pack(order + "ffd", *corner) for corner in CORNERS)
        + b"".join(struct.pack(order + "B3i", 3, *face) for face in FACES)
        for name, order, element in [("binary_little_endian", "<", "face"),
                                     ("binary_big_endian", ">", "tristrips")]]


def png_files() -> Iterator[bytes]:
    for mode in "1", "L", "LA", "P", "RGB", "RGBA", "I;16":
        out = io.BytesIO()
        Image.new(mode, (5, 3)).save(out, "PNG")
        yield out.getvalue()


def npy_files() -> Iterator[bytes]:
    for kind in "<f2", ">f8", "<i4":
        out = io.BytesIO()
        np.save(out, np.arange(6).reshape(2, 3).T.astype(kind))
        yield out.getvalue()


def encodings(*texts: str) -> list[bytes]:
    return [text.replace("\n", end).encode(encoding) for text in texts
            for encoding, end in [("utf-8", "\n"), ("utf-16", "\r\n")]]


def file_seeds() -> dict[str, Iterable[str | bytes]]:
    return {
        "override": ["parameters.r=0.2\nseed=3", 'bodies."b.c".position.2=2 * r',
                     "timeline.0=null\nbodies.d={shape: {type: plane}}"],
        "expression": ["2 * sin(t) ^ 2 - a / pi", "if(x > 0 and not y <= 1, v[1], uniform(0, 1e3))",
                       "clamp(normal(0, 1), min(a, z), mod(3, 2))", "choice(w, w)"],
        "csv": encodings(TRACK, SPREADSHEET, "a\tb\n1e3\t-2\n"),
        "table": [chr(index) + text for index, text in enumerate(TABLES)],
        "obj": encodings(CUBE, "o a\ng b c\nusemtl d\n" + TETRAHEDRON + "l 1 -1 \\\n2/1/1\n"),
        "stl": stl_files(),
        "ply": ply_files(),
        "shape": [chr(index) + text for index in range(8) for text in (TETRAHEDRON, CUBE)],
        "pc2": [struct.pack("<12s2i2fi18f", b"POINTCACHE2", 1, 3, 0, 1, 2, *range(18))],
        "grid": encodings(ESRI, TABLES[7], ",0,1\n0,1.5,2\n1,3,NaN\n") + [
            b"P2 2 2 # a\n9\n0 1 2 9\n", b"P5 2 1 65535\n\1\2\3\4", *npy_files()],
        "png": png_files(),
        "hash_list": ["0123456789abcdef  a.h5\n# b\r\n\\0123456789ABCDEF *c\\nd\n"],
        "series": ["probes.eye/1", "totals.momentum.x", 'fluids.water.bodies."a.b".force.z',
                   "joints.cord.force", "deformables.rag.position.3.y", "bodies.ball.rotation"],
    }


def setting(text: str, key: str, usual: float) -> float:
    found = re.search(rf"(?m)^{key}: ([\d.e-]+)(?: / (\d+))?", text)
    return float(found[1]) / float(found[2] or 1) if found else usual


def record(talus: str, folder: Path, name: str, text: str) -> dict[str, list[bytes]]:
    """Leaves states/NAME.h5, with a snapshot one step before its end, unless that is large."""
    def run(*words: str | Path) -> int:
        return subprocess.run([talus, "run", "-q", "-j1", *words], capture_output=True).returncode

    def stop_soon(*words: str) -> list[bytes]:
        """The journal and the checkpoint of a run that goes on from two steps."""
        start = folder / "start.h5"
        run(scene, "-f", "-o", start, *words, "--duration", str(2 * step),
            "--set", f"output.every={step}")
        run(start, "--resume", "--budget", "1us", "--duration", str(9 * step))
        left = [Path(f"{start}.{ending}") for ending in ("partial", "ckpt")]
        found = [path.read_bytes() for path in left if path.exists()]
        for path in folder.glob("start.h5*"):
            path.unlink()
        return found

    scene = folder / "assets" / "scene.yaml"
    scene.write_text(text)
    step = setting(text, "step", 0.01)
    usual = ["--set", "expect=null", "--set", "output=null", "--set", "output.contacts=true"]
    files = stop_soon(*usual, "--set", "output.compression=none")
    if len(files) < 2 or len(files[1]) > LARGEST_CHECKPOINT:
        return {}
    if name == MEDLEY.stem:
        snapshots = ["compression=none", f"snapshot_every={3 * step}"]
        for keys in ["compression=zstd"], ["compression=gzip"], snapshots:
            files += stop_soon(*usual, *(f"--set=output.{key}" for key in keys))[:1]
    else:
        del files[1]
    seeds = {"journal": [data for data in files if len(data) <= LARGEST_JOURNAL]}
    steps = max(round(min(setting(text, "duration", 1), LONGEST_RUN) / step) - 1, 1)
    state = folder / "states" / f"{name}.h5"
    if run(scene, "-o", state, *usual, "--duration", str((steps + 1) * step),
           "--set", f"output.snapshot_every={steps * step}") == 0:
        seeds["snapshot"] = seeds["import"] = [f"{state.name}\n".encode()]
    else:
        state.unlink(missing_ok=True)
    return seeds


def write_seeds(folder: Path, seeds: dict[str, Any], name: str) -> None:
    for harness, files in seeds.items():
        (folder / "seeds" / harness).mkdir(parents=True, exist_ok=True)
        for index, data in enumerate(files):
            (folder / "seeds" / harness / f"{name}-{index}").write_bytes(
                data.encode() if isinstance(data, str) else data)


def make(talus: str, folder: Path, few: bool) -> None:
    for name in "seeds", "states", "assets":
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    for path in EXAMPLES.glob("*.*"):
        if path.suffix in (".obj", ".stl", ".ply", ".csv") or path.name == "terrain.png":
            shutil.copyfile(path, folder / "assets" / path.name)
    examples = {path.stem: coarsened(path)
                for path in [MEDLEY] + ([] if few else sorted(EXAMPLES.glob("*.yaml")))}
    scenes = [*examples.values(), *([] if few else sorted(set(scenes_of_tests())))]
    write_seeds(folder, {**file_seeds(), "scene": scenes}, "seed")
    for name, text in examples.items():
        write_seeds(folder, record(talus, folder, name, text), name)
    (folder / "assets" / "scene.yaml").unlink()
    keys = write_keys(folder, scenes) + SYNTAX + function_names()
    dictionaries = {harness: words.split(" ") for harness, words in WORDS.items()}
    dictionaries.update(scene=keys, override=keys, shape=dictionaries["obj"],
                        expression=function_names() + "and or not == != <= >= v[ pi".split())
    for harness, words in dictionaries.items():
        write_dictionary(folder / f"{harness}.dict", words)


if __name__ == "__main__":
    make(sys.argv[1], Path(sys.argv[2]), "--few" in sys.argv)
