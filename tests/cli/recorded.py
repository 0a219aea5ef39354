"""Scenes as dictionaries, and their recordings, for the tests of replays, forks and imports."""

import io
import json
from pathlib import Path

import h5py

GROUND = {"shape": {"type": "plane"}}
TETRAHEDRON = "v 0 0 0\nv .2 0 0\nv 0 .2 0\nv 0 0 .2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


class Recorded:
    """A recording that h5py reads without a plugin, held in memory. Its items are its datasets."""

    def __init__(self, path):
        self.file = h5py.File(io.BytesIO(Path(path).read_bytes()))
        self.read = {}
        self.steps = self["frames/step"].tolist()
        self.hashes = dict(zip(self.steps, self["frames/hash"].tolist()))
        self.names = list(self["bodies/name"])
        self.snapshots = sorted(map(int, self.file["snapshots"]))

    def __getitem__(self, path):
        if path not in self.read:
            item = self.file[path]
            self.read[path] = item.asstr()[()] if item.dtype.kind == "S" else item[()]
        return self.read[path]

    def body(self, name, quantity="position"):
        column = self[f"bodies/{quantity}"]
        row = self.names.index(name)
        return column[row] if column.ndim == 1 else column[:, row]

    def vertices(self, name, quantity="position"):
        """[frames, vertices, axes] of a deformable, as doubles; positions in the world."""
        values = self[f"deformables/{name}/{quantity}"].astype(float)
        return values + self["frames/origin"][:, None] if quantity == "position" else values

    def events(self, kind):
        """The step and the subject of each."""
        names = self["events/names"]
        rows = zip(self["events/kind"], self["events/step"], self["events/subject"])
        return [(int(step), names[subject]) for own, step, subject in rows if own == kind]

    def particles(self, field, frame=-1, fluid="water"):
        offsets = self[f"fluids/{fluid}/offset"]
        frame %= len(offsets) - 1
        return self[f"fluids/{fluid}/{field}"][offsets[frame]:offsets[frame + 1]]


def save(scene, name="a"):
    scene = {**scene, "output": {"compression": "gzip", **scene.get("output", {})}}
    Path(f"{name}.yaml").write_text(json.dumps(scene))
    return f"{name}.yaml"


def record(talus, scene, name="a", status=0):
    talus("run", save(scene, name), "-j1", "-f", "-o", f"{name}.h5", status=status)
    return Recorded(f"{name}.h5")


def sets(changes):
    return [f"--set={path}={json.dumps(value)}" for path, value in changes.items()]


def at(dimensions, x, height, y=0):
    return [x, height] if dimensions == 2 else [x, y, height]


def ball(position, radius=0.1, **keys):
    return {"shape": {"type": "sphere", "radius": radius}, "position": position, **keys}


def cube(position, edge=0.2, **keys):
    return {"shape": {"type": "box", "size": [edge] * len(position)}, "position": position, **keys}


def box(dimensions, left, bottom, right, top, depth=0.15):
    return {"type": "box", "min": at(dimensions, left, bottom),
            "max": at(dimensions, right, top, depth)}


def tank(dimensions, **keys):
    """A dam break of 24 or 72 particles."""
    return {"dimensions": dimensions, "duration": 0.4,
            "bodies": {"tank": {"shape": {**box(dimensions, 0, 0, 0.5, 0.8), "type": "container"}}},
            "fluids": {"water": {"spacing": 0.05, "fill": box(dimensions, 0, 0, 0.2, 0.3)}}, **keys}


def yard(dimensions, **keys):
    """Bodies that rest, fall, swing, follow a motion, come and go, far from the origin."""
    d = dimensions
    hinge = {"type": "hinge", "bodies": "bob", "anchor": at(d, 3, 2)}
    return {
        "dimensions": d, "duration": 1.5, "origin": at(d, -3e6, 0),
        "materials": {"wood": {"density": 500}},
        "bodies": {
            "ground": GROUND,
            "stack": cube(at(d, 0, "0.1 + 0.2 * i"), repeat=3, material="wood"),
            "ball": ball(at(d, 1, 1), restitution=0.6),
            "bob": ball(at(d, 3.5, 2)),
            "lift": cube(at(d, -2, 1), motion={"position": at(d, 0, "0.2 * sin(t)")}),
            "brief": ball(at(d, 5, 1), lifetime=0.2),
        },
        "joints": {"pivot": hinge if d == 2 else {**hinge, "axis": [0, 1, 0]}},
        "triggers": {"zone": {"type": "sphere", "radius": 0.3, "position": at(d, 1, 0.3)}},
        "timeline": [
            {"at": 0.1, "every": 0.3, "count": 4,
             "spawn": ball(at(d, "7 + n", 0.5), name="drop", lifetime=0.5)},
            {"when": {"kind": "impact", "subject": "ball"}, "count": 2,
             "spawn": ball(at(d, "-4 - n", 1), name="echo", lifetime=0.4)},
            {"at": 0.3, "shift_origin": {"to": at(d, 20, 3)}},
        ], **keys}
