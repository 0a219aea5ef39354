"""Cloth, ropes, rods, soft bodies and solids, and the series that come from their vertices."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy

from ._errors import NotRecordedError
from ._reader import Reader
from ._store import Array, Dataset

FRAMES_AT_ONCE = 16  # a tile's

# Units and descriptions, of the whole and then of one vertex or edge.
WHOLE = {
    "center_of_mass": ("m", "Centre of mass"),
    "mean_velocity": ("m/s", "Velocity of the centre of mass"),
    "min": ("m", "Least coordinates of any vertex"),
    "max": ("m", "Greatest coordinates of any vertex"),
    "kinetic_energy": ("J", "Kinetic energy of the vertices"),
    "mean_stretch": ("1", "Mean of |length / rest length - 1|"),
    "worst_stretch": ("1", "Greatest |length / rest length - 1|"),
    "length": ("m", "Length of all edges"),
    "area": ("m^2", "Area of all faces"),
    "volume": ("m^3", "Volume that it fills or encloses"),
    "torn": ("1", "Edges torn so far"),
    "state": ("1", "State: 0 absent, 1 awake, 2 asleep, 3 frozen"),
}
NUMBERED = {
    "position": ("m", "Position of the vertex"),
    "velocity": ("m/s", "Velocity of the vertex"),
    "stretch": ("1", "Length of the edge over its rest length, less 1"),
}
SIDES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]  # of a tetrahedron, seen from outside


class Deformable:
    """Its mesh, which is read at once, and its vertices over time. Units are SI."""

    def __init__(self, reader: Reader, name: str, times: Array, origins: Array):
        self._reader, self._group = reader, f"deformables/{name}"
        self._times, self._origins = times, origins
        about = reader.store.attributes(self._group)
        radius = about.get("radius")
        if not isinstance(radius, float) or not 0 < radius < float("inf"):
            raise reader.damaged(f"/{self._group} has no sound radius")
        self.name = name
        self.type = str(about.get("type"))
        self.radius = radius
        self.closed = str(about.get("closed")) == "1"
        self.mass = self._need("mass", "f", None).read()  # of each vertex
        if len(self.mass) == 0:
            raise reader.damaged(f"/{self._group} has no vertices")
        self.edges = self._corners("edges", 2)
        self.faces = self._corners("faces", 3)
        self.tetrahedra = self._corners("tetrahedra", 4)
        self.pins = self._corners("pins")
        self.rest_length = self._need("rest_length", "f", len(self.edges)).read()
        self.exposed = self._need("exposed", "iu", len(self.edges)).read() != 0
        self.slack = self._need("slack", "iu", len(self.edges)).read() != 0
        self.torn_at = self._need("torn_at", "f", len(self.edges)).read()  # NaN if it held

    def __repr__(self) -> str:
        return f"<talus.Deformable {self.name!r}: {self.type}, {len(self.mass)} vertices>"

    def _need(self, name: str, kinds: str, *shape: int | None) -> Dataset:
        return self._reader.need(f"{self._group}/{name}", kinds, shape)

    def _corners(self, name: str, *width: int) -> Array:
        corners = self._need(name, "iu", None, *width).read()
        if ((corners < 0) | (corners >= len(self.mass))).any():
            raise self._reader.damaged(f"/{self._group}/{name} points outside what it indexes")
        return corners

    def _column(self, name: str) -> Dataset:
        return self._need(name, "f", len(self._times), len(self.mass), self._origins.shape[1])

    def _read(self, name: str, frames: range, vertices: range | None = None) -> Array:
        values = self._column(name).read(frames, vertices or range(len(self.mass)))
        shift: Array = self._origins[frames.start:frames.stop, None]
        return values + shift if name == "position" else values

    def positions(self) -> Array:
        """[frames, vertices, axes], in world coordinates; NaN while it is absent."""
        return self._read("position", range(len(self._times)))

    def velocities(self) -> Array:
        return self._read("velocity", range(len(self._times)))

    def frame(self, index: int) -> dict[str, Array]:
        """Its position and velocity by vertex, and the edges and faces that have not torn."""
        frames, time = range(index, index + 1), self._times[index]
        return {
            "position": self._read("position", frames)[0],
            "velocity": self._read("velocity", frames)[0],
            "edges": self.edges[~(self.torn_at <= time)],
            "faces": self._faces_at(time),
        }

    def _ends(self, cells: Array) -> Array:
        """When each face or tetrahedron goes, with the first of its edges to tear."""
        ends = numpy.full(len(cells), numpy.inf)
        torn = numpy.flatnonzero(~numpy.isnan(self.torn_at))
        if len(torn) == 0:
            return ends

        def keys(pairs: Array) -> Array:
            found: Array = pairs.min(axis=1).astype("i8") * len(self.mass) + pairs.max(axis=1)
            return found

        torn = torn[keys(self.edges[torn]).argsort()]
        known = keys(self.edges[torn])
        for pair in itertools.combinations(range(cells.shape[1]), 2):
            wanted = keys(cells[:, pair])
            at = known.searchsorted(wanted).clip(max=len(known) - 1)
            ends = numpy.where(known[at] == wanted, numpy.fmin(ends, self.torn_at[torn[at]]), ends)
        return ends

    @functools.cached_property
    def _cell_ends(self) -> Array:
        return self._ends(self.tetrahedra if len(self.tetrahedra) else self.faces)

    def _faces_at(self, time: float) -> Array:
        """A torn solid has the sides of its tetrahedra that no other shares."""
        left = self._cell_ends > time
        if len(self.tetrahedra) == 0 or left.all():
            return self.faces if left.all() else self.faces[left]
        sides = self.tetrahedra[left][:, SIDES].reshape(-1, 3)
        _, first, counts = numpy.unique(
            numpy.sort(sides), axis=0, return_index=True, return_counts=True)
        bare: Array = sides[numpy.sort(first[counts == 1])]
        return bare

    def _frames(self, name: str) -> Iterator[Array]:
        for first in range(0, len(self._times), FRAMES_AT_ONCE):
            end = min(first + FRAMES_AT_ONCE, len(self._times))
            yield from self._read(name, range(first, end)).astype(float)

    def _volume(self, points: Array, time: float) -> float:
        flat = points.shape[1] == 2
        filled = len(self.faces if flat else self.tetrahedra) > 0
        if not filled and (not self.closed or (self.torn_at <= time).any()):
            return float("nan")
        points = points - points[0]
        if not flat:
            return float(numpy.linalg.det(points[self._faces_at(time)]).sum() / 6)
        if not filled:
            return float(numpy.linalg.det(points[self.edges[self.exposed]]).sum() / 2)
        corners = points[self._faces_at(time)]
        return float(numpy.linalg.det(corners[:, 1:] - corners[:, :1]).sum() / 2)

    def _measure(self, quantity: str, vectors: Array, time: float) -> Array | float:
        mass = self.mass.astype(float)
        if quantity in ("center_of_mass", "mean_velocity"):
            mean: Array = vectors[0] + mass @ (vectors - vectors[0]) / mass.sum()
            return mean
        if quantity in ("min", "max"):
            return numpy.array(getattr(vectors, quantity)(axis=0))
        if quantity == "kinetic_energy":
            return float(mass @ (vectors**2).sum(axis=1) / 2)
        if quantity == "volume":
            return self._volume(vectors, time)
        if quantity == "area":
            a, b, c = numpy.pad(vectors, ((0, 0), (0, 1)))[self._faces_at(time).T, :3]
            return float(numpy.linalg.norm(numpy.cross(b - a, c - a), axis=1).sum() / 2)
        whole = ~(self.torn_at <= time) & ~self.slack
        start, end = vectors[self.edges[whole].T]
        lengths = numpy.linalg.norm(end - start, axis=1)
        if quantity == "length":
            return float(lengths.sum())
        stretches = abs(lengths / self.rest_length[whole] - 1)
        if len(stretches) == 0:
            return float("nan")
        return float(stretches.mean() if quantity == "mean_stretch" else stretches.max())

    def history(self, quantity: str) -> Array:
        """One of WHOLE, with a row for each frame."""
        if quantity == "state":
            return self._need("state", "iu", len(self._times)).read()
        if quantity == "torn":
            return numpy.sort(self.torn_at).searchsorted(self._times, "right")
        moving = quantity in ("mean_velocity", "kinetic_energy")
        frames = zip(self._frames("velocity" if moving else "position"), self._times)
        with numpy.errstate(all="ignore"):
            return numpy.array([self._measure(quantity, *frame) for frame in frames])

    def history_of(self, quantity: str, item: int) -> Array:
        """One of NUMBERED, of that vertex or edge."""
        noun, count = ("edges", len(self.edges)) if quantity == "stretch" else (
            "vertices", len(self.mass))
        if not 0 <= item < count:
            raise NotRecordedError(
                f"there is no {quantity}.{item}: {self.name} has {count} {noun}, numbered from 0")
        if quantity != "stretch":
            return self._read(quantity, range(len(self._times)), range(item, item + 1))[:, 0]
        start, end = (self.history_of("position", int(vertex)) for vertex in self.edges[item])
        with numpy.errstate(all="ignore"):
            stretch = numpy.linalg.norm(end - start, axis=1) / float(self.rest_length[item]) - 1
        return numpy.where(self.torn_at[item] <= self._times, numpy.nan, stretch)
