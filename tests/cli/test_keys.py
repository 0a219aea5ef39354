"""Every key of the schema changes something, wherever it may stand and with every `type`.

key_cases.yaml has the scenes and the values, and says how it is laid out.
"""

import json
import re
import subprocess
import zlib
from pathlib import Path
from typing import Any, Iterator, NamedTuple

import h5py
import numpy as np
import pytest
import yaml
from PIL import Image

HERE = Path(__file__).parent
CASES = yaml.load((HERE / "key_cases.yaml").read_text(encoding="utf-8"),
                  getattr(yaml, "CSafeLoader", yaml.SafeLoader))
# test_schema.py keeps this the same as what `talus schema` prints.
SCHEMA = json.loads((HERE.parents[1] / "formats/scene.schema.json").read_bytes())["definitions"]
ROUNDING = 1e-5  # results that are closer than this, or than this share, are the same

Map = dict[str, Any]
Place = tuple[Any, ...]  # the keys and indices that lead to a record


class Case(NamedTuple):
    path: str
    row: Map
    before: Map
    after: Map


class Outcome(NamedTuple):
    status: int
    messages: str
    results: Any


def merged(old: Any, new: Any) -> Any:
    """Key by key, but a null removes its key, and a map with a type replaces the old one."""
    if not isinstance(old, dict) or not isinstance(new, dict) or {"type"} < new.keys():
        return new
    both = {**old, **{key: merged(old.get(key), value) for key, value in new.items()}}
    return {key: value for key, value in both.items() if value is not None}


def edited(scene: Any, place: Place, keys: Map) -> Any:
    """The scene with these keys in the record at that place."""
    if place and isinstance(scene, list):
        return [edited(item, place[1:], keys) if index == place[0] else item
                for index, item in enumerate(scene)]
    if place:
        return {**scene, place[0]: edited(scene.get(place[0], {}), place[1:], keys)}
    return {key: value for key, value in {**scene, **keys}.items() if value is not None}


def staged(scene: Map, place: Place, row: Map) -> Map:
    scene = merged(scene, row.get("scene", {}))
    if row.get("owner"):
        scene = edited(scene, place[:-1], row["owner"])
    return edited(scene, place, row.get("with", {}))


def flattened(value: Any, key: str = "") -> Any:
    """A 3D scene without its y axis."""
    if isinstance(value, dict):
        return {name: flattened(item, name) for name, item in value.items()}
    if not isinstance(value, list):
        return "flat-" + value if str(value).endswith(".h5") else value
    if key == "quaternion":
        return [0, 0, *value[2:]]
    if len(value) == 3 and not isinstance(value[0], (list, dict)):
        return value[1] if key in ("rotation", "angular_velocity") else value[::2]
    return [flattened(item) for item in value]


def track_rows(end: Any) -> Map:
    """The cases of a track that goes from half of that value to the whole."""
    high = np.atleast_1d(end).tolist()
    low = [value / 2 for value in high]
    name = f"track{zlib.crc32(repr(end).encode())}"
    np.savetxt(f"{name}.csv", [[0, *low, *high], [0.017, *high, *low]], delimiter=",")
    np.savetxt(f"{name}b.csv", [[0, *high, *low], [0.017, *low, *high]], delimiter=",")
    columns = list(range(1, 2 + len(high)))
    rising = {"with": {"keys": [[0, *low], [0.017, *high]]}}
    read = {"with": {"file": f"{name}.csv", "columns": columns}}
    return {"keys": {**rising, "to": [[0, *high], [0.017, *low]]},
            "interpolate": {**rising, "to": "step"}, "loop": {**rising, "to": True},
            "file": {**read, "to": f"{name}b.csv"},
            "columns": {**read, "to": [1] + [len(high) + column for column in columns[1:]]}}


def lineage(table: str) -> list[Map]:
    """A table's cases, after those that it takes over."""
    cases = CASES["tables"].get(table, {})
    return [older for name in cases.get("like", []) for older in lineage(name)] + [cases]


def find_row(sources: list[Map], key: str, variant: str | None) -> Map:
    """Later rows amend earlier ones."""
    row: Map = {}
    for rows in sources:
        for label, fields in rows.items():
            names, _, variants = label.partition(" in ")
            if key in names.split() and (not variants or variant in variants.split()):
                row.update(fields if isinstance(fields, dict) else {"to": fields})
    return row


def variants_of(table: str) -> Iterator[tuple[str | None, str | None, list[str]]]:
    """The key that selects each variant, its word, and the other keys that it accepts."""
    keys = SCHEMA[table]["properties"]
    for rule in SCHEMA[table].get("allOf", []):
        [(selector, word)] = rule["if"]["properties"].items()
        barred = [selector, *rule["then"]["properties"]]
        yield selector, word["const"], [key for key in keys if key not in barred]
    if "allOf" not in SCHEMA[table]:
        yield None, None, list(keys)


def walk_key(path: str, schema: Map, row: Map, scene: Map, place: Place) -> Iterator[Case]:
    *record, key = place
    text = json.dumps(schema)
    tables = set(re.findall(r'#/definitions/(\w+)', text)) - {"computed_word"}
    scene = staged(scene, tuple(record), row)
    if "to" in row or '"allOf"' not in text:
        before = edited(scene, tuple(record), {key: row["from"]} if "from" in row else {})
        yield Case(path, row, before, edited(scene, tuple(record), {key: row.get("to")}))
    if tables and not row.get("refused") and not row.get("plain"):
        [table] = tables
        inner = (*place, row.get("name", "it")) if "additionalProperties" in schema else place
        if "item" in row:
            inner = (*place, row["item"])
        else:
            scene = edited(scene, inner[:-1], {inner[-1]: row.get("start", {})})
        rows = track_rows(row["to"]) if table == "track" else row.get("keys", {})
        yield from walk(path, table, {**row, "keys": rows}, scene, inner)


def walk(path: str, table: str, outer: Map, scene: Map, place: Place) -> Iterator[Case]:
    """The cases of the record at that place. `outer` is the row of the key that holds it."""
    sources = [cases.get("keys", {}) for cases in lineage(table)] + [outer.get("keys", {})]
    shared = {"by": outer["by"]} if "by" in outer else {}
    last = None
    for selector, variant, keys in variants_of(table):
        if variant not in (outer.get("only") or [variant]):
            continue
        here, stage = path, scene
        if selector:
            row = {**shared, **find_row(sources, selector, variant), "to": variant}
            here = f"{path}[{variant}]"
            stage = edited(staged(scene, place, row), place, {selector: variant})
            if last:
                yield Case(f"{here}.{selector}", row, last, stage)
            if row.get("refused"):
                continue
            last = stage
        for key in keys:
            if place or key == outer["key"]:
                row = {**shared, **find_row(sources, key, variant)}
                for label, more in {"": {}, **row.get("also", {})}.items():
                    name = f"{here}.{key}".lstrip(".") + (label and f"[{label}]")
                    yield from walk_key(name, SCHEMA[table]["properties"][key], {**row, **more},
                                        stage, (*place, key))


def contents(file: h5py.File, path: str) -> Any:
    """Of a dataset, of its first chunk as it is stored, of a group's names, or of an attribute."""
    name, _, part = path.partition("@")
    if name not in file:
        return None
    if part:
        item = file[name]
        return item.id.read_direct_chunk((0,) * item.ndim) if part == "chunk" else item.attrs[part]
    return list(file[name]) if isinstance(file[name], h5py.Group) else file[name][()].tobytes()


class Bench:
    """Runs each scene once."""

    def __init__(self, talus: Any, observer: subprocess.Popen) -> None:
        self.talus, self.observer = talus, observer
        self.known: dict[tuple[str, str], Outcome] = {}

    def outcome(self, scene: Map, by: str) -> Outcome:
        text = json.dumps(flattened(scene) if scene.get("dimensions") == 2 else scene)
        if (text, by) not in self.known:
            Path("case.yaml").write_text(text)
            self.known[text, by] = self.command(by) if by else self.observe()
        return self.known[text, by]

    def observe(self) -> Outcome:
        self.observer.stdin.write(b"case.yaml\n")
        self.observer.stdin.flush()
        status, words, numbers = map(int, self.observer.stdout.readline().split())
        messages = self.observer.stdout.read(words).decode()
        return Outcome(status, messages, np.frombuffer(self.observer.stdout.read(numbers)))

    def command(self, by: str) -> Outcome:
        if by == "picture":
            done = self.talus("render", "case.yaml", "-fo", "case.png", "--size=64x64", status=None)
            return Outcome(done.returncode, done.stderr,
                           done.returncode or Path("case.png").read_bytes())
        done = self.talus("run", "case.yaml", "-fqj1", status=None)
        if done.returncode > 1:
            return Outcome(done.returncode, done.stderr, None)
        with h5py.File("case.h5") as file:
            return Outcome(0, done.stderr, [contents(file, path) for path in by.split()])

    def fault(self, case: Case) -> str | None:
        if case.row.get("to") is None and "from" not in case.row:
            return "has no case in key_cases.yaml"
        before, after = (self.outcome(scene, case.row.get("by", ""))
                         for scene in (case.before, case.after))
        if before.status != 0:
            return f"its first scene fails: {before.messages}"
        if case.row.get("refused"):
            cause = case.row["refused"]
            key = case.path.rpartition(".")[2].partition("[")[0]
            cause = f"{key} does nothing" if cause is True else cause
            told = cause in after.messages and cause not in before.messages
            return None if told else f"is not refused with '{cause}': {after.messages}"
        if after.status != 0 or "does nothing" in after.messages:
            return f"is refused: {after.messages}"
        if "same" in case.row or differ(before.results, after.results):
            return None
        return "changes nothing"


def differ(first: Any, second: Any) -> bool:
    if not isinstance(first, np.ndarray):
        return first != second
    return first.shape != second.shape or not np.allclose(first, second, ROUNDING, ROUNDING, True)


@pytest.fixture(scope="module")
def folder(talus, tmp_path_factory):
    """Holds the files that the scenes name."""
    folder = tmp_path_factory.mktemp("keys")
    for name, content in CASES["files"].items():
        if name.endswith(".png"):
            Image.fromarray(np.array(content, np.uint8)).save(folder / name)
        elif name.endswith(".h5"):
            for prefix, scene in ("", content), ("flat-", {**flattened(content), "dimensions": 2}):
                talus("run", "-", "-qj1", "-o", folder / (prefix + name), input=json.dumps(scene))
        else:
            (folder / name).write_text(content.replace("; ", "\n") + "\n")
    return folder


@pytest.fixture
def bench(talus, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    program = talus.program.parent / "tests/cli/observe"
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as observer:
        yield Bench(talus, observer)


@pytest.mark.parametrize("key", SCHEMA["scene"]["properties"])
def test_every_key_changes_something(bench, key):
    cases = list(walk("", "scene", {"key": key}, CASES["scene"], ()))
    faults = [f"{case.path} {fault.strip()}" for case in cases if (fault := bench.fault(case))]
    assert cases
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
