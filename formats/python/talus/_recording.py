"""A recording's contents, by the names that scenes and `talus dump` use."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy

from ._clusters import Cluster
from ._deformables import NUMBERED, WHOLE, Deformable
from ._errors import NotRecordedError, RecordingError, unknown
from ._reader import Reader
from ._series import ABOUT_Z, COMPONENTS, QUANTITIES, WETTED, WETTING, Series, quote, split
from ._store import MOTION, Array, Attribute, Dataset

FORMAT_VERSION = 1
FIELDS = ("id", "position", "velocity", "pressure", "density", "vorticity", "stress",
          "plastic_strain")
MOST_NAME_PARTS = 16  # of a name with slashes; groups may link back to their own parents

Value = TypeVar("Value", str, int, float)


class Particles(dict[str, Array]):
    """One frame of a fluid: an array for each field, with a row for each particle, by id."""

    frame: int
    time: float  # s


class Recording:
    """A finished run, or one in progress as it stood when it was opened. Units are SI."""

    def __init__(self, path: str | os.PathLike[str]):
        self._reader = Reader(os.fspath(path))
        self.path = self._reader.name
        try:
            self._read_root()
        except BaseException:
            self.close()
            raise

    def _read_root(self) -> None:
        root = self.attributes()
        if str(root.get("format")) != "talus":
            raise RecordingError(f"{self.path}: an HDF5 file, but not a talus recording")

        def get(name: str, kind: type[Value]) -> Value:
            value = root.get(name)
            if not isinstance(value, kind):
                raise self._reader.damaged(f"the attribute {name} is missing or of the wrong type")
            return value

        version = get("format_version", int)
        if version > FORMAT_VERSION:
            raise RecordingError(
                f"{self.path}: the file has format_version {version}, and this package reads up "
                f"to {FORMAT_VERSION}: use a newer one")
        self.title = get("title", str)
        self.dimensions = get("dimensions", int)
        self.step = get("step", float)
        self.seed = get("seed", int)
        self.status = get("status", str)  # complete, failed or partial
        self.message = get("message", str)  # why it failed
        self.times = self._reader.times("frames/time")  # of the frames
        if self.dimensions not in (2, 3) or len(self.times) == 0:
            raise self._reader.damaged("it has no frame, or neither 2 nor 3 dimensions")

    def close(self) -> None:
        self._reader.close()

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<talus.Recording {self.path!r}: {self.status}, {len(self.times)} frames>"

    @property
    def hash(self) -> str:
        """Of the last frame, as `talus hash` prints it."""
        return f"{int(self._reader.need('frames/hash', 'u', self.times.shape).read()[-1]):016x}"

    @property
    def scene(self) -> str:
        """The YAML as it ran."""
        return str(self._reader.need("scene/yaml", "S", (1,)).read()[0])

    @property
    def parameters(self) -> dict[str, Attribute]:
        return self.attributes("scene/parameters")

    @functools.cached_property
    def bodies(self) -> list[str]:
        return [str(name) for name in self._reader.need("bodies/name", "S").read()]

    @functools.cached_property
    def joints(self) -> list[str]:
        if self._reader.store.dataset("joints/name") is None:
            return []
        return [str(name) for name in self._reader.need("joints/name", "S").read()]

    @functools.cached_property
    def wheels(self) -> list[str]:
        if self._reader.store.dataset("wheels/name") is None:
            return []
        return [str(name) for name in self._reader.need("wheels/name", "S").read()]

    @functools.cached_property
    def fluids(self) -> list[str]:
        return self._in_order("fluids", self._reader.store.members("fluids"))

    @functools.cached_property
    def waters(self) -> list[str]:
        return self._in_order("waters", self._reader.store.members("waters"))

    @functools.cached_property
    def observers(self) -> list[str]:
        return self._nested("observers")

    @functools.cached_property
    def clusters(self) -> list[str]:
        return self._nested("clusters")

    def cluster(self, name: str) -> Cluster:
        if name not in self.clusters:
            raise unknown("cluster", name, self.clusters)
        return Cluster(self._reader, name, len(self.times), self.dimensions)

    @functools.cached_property
    def probes(self) -> list[str]:
        return self._nested("probes")

    @functools.cached_property
    def deformables(self) -> list[str]:
        return self._nested("deformables")

    def _nested(self, section: str) -> list[str]:
        store = self._reader.store
        names, groups = [], store.members(section)
        while groups:
            name = groups.pop()
            if {"type", "index"} & set(store.attributes(f"{section}/{name}")):
                names.append(name)
            elif name.count("/") < MOST_NAME_PARTS:
                groups += [f"{name}/{part}" for part in store.members(f"{section}/{name}")]
            else:
                raise self._reader.damaged(f"the groups of /{section} have no end")
        return self._in_order(section, names)

    def _in_order(self, section: str, names: list[str]) -> list[str]:
        def index(name: str) -> int:
            value = self.attributes(f"{section}/{name}").get("index")
            return value if isinstance(value, int) else len(names)

        return sorted(names, key=index)

    def attributes(self, path: str = "") -> dict[str, Attribute]:
        """Of the file, or of a group or dataset such as "fluids/water"."""
        return self._reader.store.attributes(path.strip("/"))

    def read(self, path: str) -> Array:
        """A whole dataset, by its path in the file, such as "shapes/radius"."""
        dataset = self._reader.store.dataset(path.strip("/"))
        if dataset is None:
            group, _, name = path.strip("/").rpartition("/")
            raise unknown("dataset", name, self._reader.store.members(group))
        if dataset.tiled and dataset.path.startswith("deformables/"):
            masses = self._reader.need(dataset.path.rpartition("/")[0] + "/mass", "f").read()
            shape = (len(self.times), len(masses), self.dimensions)
            return self._reader.need(dataset.path, "f", shape).read()
        return (self._motion(dataset.path) if dataset.tiled else dataset).read()

    def _motion(self, path: str) -> Dataset:
        names = self._names(path.partition("/")[0])
        dataset = self._reader.need(path, "iuf", (len(self.times), len(names)), 1)
        if math.prod(dataset.shape[2:]) > len(COMPONENTS):
            raise self._reader.damaged(f"/{path} has the wrong type or shape")
        return dataset

    def _names(self, section: str) -> list[str]:
        names: list[str] = getattr(self, section)
        return names

    def series_paths(self) -> list[str]:
        """Every series, without components."""
        paths = [f"probes.{quote(name)}" for name in self.probes]
        paths += [f"totals.{quantity}" for quantity in QUANTITIES["totals"]]
        for section in ("fluids", "bodies", "joints", "deformables", "wheels"):
            for name in map(quote, self._names(section)):
                paths += [f"{section}.{name}.{quantity}" for quantity in QUANTITIES[section]]
        for name in self.waters:
            paths += [f"waters.{quote(name)}.{quantity}" for quantity in QUANTITIES["waters"]
                      if self._reader.store.dataset(f"waters/{name}/{quantity}") is not None]
        for name in map(quote, self.observers):
            paths += [f"observers.{name}.{quantity}" for quantity in QUANTITIES["observers"]]
        paths += [f"clusters.{quote(name)}.loaded" for name in self.clusters]
        for fluid in self.fluids + self.waters:
            owner = f"{self._wet_section(fluid)}.{quote(fluid)}"
            for kind in (kind for kind in WETTED if self._has_wet_rows(fluid, kind)):
                for row in numpy.unique(self._wet_rows(fluid, kind)[1]):
                    start = f"{owner}.{kind}.{quote(self._names(kind)[row])}"
                    paths += [f"{start}.{quantity}" for quantity in WETTING]
        return paths

    def series(self, path: str) -> Series:
        """By a path such as "probes.front" or "totals.momentum.x", as in `talus dump`."""
        parts, taken = split(path), []

        def take(noun: str, choices: Sequence[str], keyword: bool = True) -> str:
            part = parts.pop(0) if parts else ""
            part = part.lower() if keyword else part
            if part not in choices:
                raise unknown(noun, part, choices)
            taken.append(quote(part))
            return part

        section = take("section", list(QUANTITIES))
        name = take("name", self._names(section), False) if section != "totals" else ""
        more = {"fluids": tuple(WETTED), "waters": tuple(WETTED), "deformables": tuple(NUMBERED)}
        choices = (*QUANTITIES[section], *more.get(section, ()))
        quantity = take("quantity", choices) if section != "probes" else "value"
        if section == "deformables":
            if quantity in NUMBERED:
                taken.append(_take_number(parts, quantity))
            about, time, values = self._read_deformable(name, quantity, taken[-1])
        elif quantity in WETTED:
            kind, names = quantity, self._names(quantity)
            body = names.index(take(WETTED[kind], names, False))
            quantity = take("quantity", WETTING)
            dataset, time, values = self._read_wetting(name, kind, body, quantity)
            about = self._about(dataset, name)
        else:
            dataset, time, values = self._read_series(section, name, quantity)
            about = self._about(dataset, name)
        whole = ".".join(taken)
        components = COMPONENTS[:values.shape[1]] if values.ndim > 1 else ()
        labels = tuple(f"{whole}.{component}" for component in components) or (whole,)
        if parts and components:
            column = components.index(take("component", components))
            whole, labels, values = labels[column], (labels[column],), values[:, column]
        elif parts and quantity in ABOUT_Z:
            take("component", ("z",))
        if parts:
            raise NotRecordedError(f"the series {whole} has no part {parts[0]!r}")
        return Series(whole, *about, labels, time, values)

    def _about(self, dataset: Dataset, name: str) -> tuple[str, str]:
        """A series' units and description."""
        about = self.attributes(dataset.path)
        units = str(about.get("units", ""))
        if dataset.path == "joints/coordinate":
            kind = self._reader.need("joints/type", "S", (len(self.joints),)).read()
            units = "rad" if kind[self.joints.index(name)] in ("hinge", "ball") else "m"
        return units, str(about.get("description", ""))

    def _read_deformable(
        self, name: str, quantity: str, number: str
    ) -> tuple[tuple[str, str], Array, Array]:
        one, time = self.deformable(name), self.times.copy()
        if quantity in WHOLE:
            return WHOLE[quantity], time, one.history(quantity)
        return NUMBERED[quantity], time, one.history_of(quantity, int(number))

    def _read_series(self, section: str, name: str, quantity: str) -> tuple[Dataset, Array, Array]:
        if section in ("bodies", "joints", "wheels"):
            column = self._names(section).index(name)
            dataset = self._motion(f"{section}/{quantity}")
            values = dataset.read(range(len(self.times)), range(column, column + 1))
            return dataset, self.times.copy(), values[:, 0]
        group = f"{section}/{name}" if name else section
        time = self._reader.times(f"{group}/time") if section == "probes" else self.times.copy()
        dataset = self._reader.need(f"{group}/{quantity}", "iuf", time.shape, 1)
        return dataset, time, dataset.read()

    def _wet_section(self, fluid: str) -> str:
        return "waters" if fluid in self.waters else "fluids"

    def _has_wet_rows(self, fluid: str, kind: str) -> bool:
        path = f"{self._wet_section(fluid)}/{fluid}/{kind}/offset"
        return self._reader.store.dataset(path) is not None

    def _wet_rows(self, fluid: str, kind: str) -> tuple[Array, Array]:
        """The first row of each frame followed by the end of all, and each row's body."""
        if fluid not in self.fluids + self.waters:
            raise unknown("fluid", fluid, self.fluids + self.waters)
        group = f"{self._wet_section(fluid)}/{fluid}/{kind}"
        if not self._has_wet_rows(fluid, kind):
            raise NotRecordedError(f"the talus that made this file did not record /{group}")
        bodies = self._reader.indices(f"{group}/{WETTED[kind]}", len(self._names(kind)))
        offsets = self._reader.indices(f"{group}/offset", len(bodies) + 1, len(self.times) + 1)
        if (offsets[1:] < offsets[:-1]).any() or offsets[0] != 0 or offsets[-1] != len(bodies):
            raise self._reader.damaged(f"/{group}/offset does not rise from 0 to the end")
        return offsets, bodies

    def _wet_column(self, fluid: str, kind: str, quantity: str, rows: int) -> Dataset:
        wide = quantity in ("fluid_velocity", "force") or (quantity, self.dimensions) == (
            "torque", 3)
        shape = (rows, self.dimensions) if wide else (rows,)
        path = f"{self._wet_section(fluid)}/{fluid}/{kind}/{quantity}"
        return self._reader.need(path, "f", shape)

    def _read_wetting(
        self, fluid: str, kind: str, body: int, quantity: str
    ) -> tuple[Dataset, Array, Array]:
        offsets, bodies = self._wet_rows(fluid, kind)
        dataset = self._wet_column(fluid, kind, quantity, len(bodies))
        column, rows = dataset.read(), numpy.flatnonzero(bodies == body)
        values = numpy.zeros((len(self.times), *column.shape[1:]), column.dtype)
        values[offsets.searchsorted(rows, "right") - 1] = column[rows]
        return dataset, self.times.copy(), values

    def _fields(self, fluid: str, wanted: Iterable[str] | None) -> dict[str, Dataset]:
        if fluid not in self.fluids:
            raise unknown("fluid", fluid, self.fluids)
        members = self._reader.store.members(f"fluids/{fluid}")
        recorded = [name for name in FIELDS if name in members]
        widths = {"position": self.dimensions, "velocity": self.dimensions,
                  "stress": 3 * (self.dimensions - 1)}
        fields = {}
        for name in recorded if wanted is None else [wanted] if isinstance(wanted, str) else wanted:
            if name not in FIELDS:
                raise unknown("field", name, recorded)
            if name in FIELDS[-2:] and "elastic_modulus" not in self.attributes(f"fluids/{fluid}"):
                raise NotRecordedError(f"only solids have a {name}, and {fluid} is a liquid")
            if name not in recorded:
                raise NotRecordedError(f"{name} was not recorded: add it to output.particles")
            shape = (None, widths[name]) if name in widths else (None,)
            fields[name] = self._reader.need(
                f"fluids/{fluid}/{name}", "iuf", shape, name == "vorticity")
        return fields

    def _particle_frames(self, fluid: str) -> tuple[Array, Array]:
        """The frames that have particles, and their first rows followed by the end of all."""
        frames = self._reader.indices(f"fluids/{fluid}/frame", len(self.times))
        offsets = self._reader.indices(f"fluids/{fluid}/offset", 1 << 62, len(frames) + 1)
        if (frames[1:] <= frames[:-1]).any() or (offsets[1:] < offsets[:-1]).any():
            raise self._reader.damaged(f"the frames or offsets of /fluids/{fluid} do not rise")
        if len(frames) == 0:
            raise NotRecordedError("no particles were recorded: see output.particles")
        return frames, offsets

    def _origins(self) -> Array:
        return self._reader.need("frames/origin", "f", (len(self.times), self.dimensions)).read()

    def particles(
        self,
        fluid: str,
        at: float | None = None,
        *,
        frame: int | None = None,
        fields: Iterable[str] | None = None,
    ) -> Particles:
        """The frame with particles that is nearest to the time `at`, or an index into `times`.

        The default is the last, with every recorded field. Positions are float64, in world
        coordinates.
        """
        if at is not None and (frame is not None or math.isnan(at)):
            raise ValueError("give either a time or a frame")
        datasets = self._fields(fluid, fields)
        frames, offsets = self._particle_frames(fluid)
        if frame is None:
            time = self.times[-1] if at is None else numpy.clip(at, self.times[0], self.times[-1])
            index = int(abs(self.times[frames] - time).argmin())
        else:
            frame = range(len(self.times))[frame]
            if frame not in frames:
                raise NotRecordedError(
                    f"frame {frame} has no particles: see output.particles_every")
            index = int(frames.searchsorted(frame))
        rows = range(offsets[index], offsets[index + 1])
        particles = Particles({name: dataset.read(rows) for name, dataset in datasets.items()})
        particles.frame = int(frames[index])
        particles.time = float(self.times[particles.frame])
        if "position" in particles:
            particles["position"] = particles["position"] + self._origins()[particles.frame]
        return particles

    def cells(self, water: str, at: float | None = None) -> dict[str, Array]:
        """The grids of a shallow water in the frame nearest to `at`, or the last.

        x [X] and y [Y]; bed, depth and surface [Y, X]; and velocity [Y, X, axes in plan].
        """
        shallow = [name for name in self.waters
                   if self.attributes(f"waters/{name}").get("type") == "shallow"]
        if water not in shallow:
            raise unknown("shallow water", water, shallow)
        group = f"waters/{water}"
        grids = {name: self._reader.need(f"{group}/{name}", "f").read() for name in ("x", "y")}
        plan = (len(grids["y"]), len(grids["x"]))
        grids["bed"] = self._reader.need(f"{group}/bed", "f", plan).read()
        time = self.times[-1] if at is None else numpy.clip(at, self.times[0], self.times[-1])
        frame = int(abs(self.times - time).argmin())
        for name, width in ("depth", ()), ("surface", ()), ("velocity", (self.dimensions - 1,)):
            dataset = self._reader.need(f"{group}/{name}", "f", (len(self.times), *plan, *width))
            grids[name] = dataset.read(range(frame, frame + 1))[0]
        return grids

    def track(
        self, fluid: str, id: int, *, fields: Iterable[str] | None = None
    ) -> dict[str, Array]:
        """One particle: "time" and its fields, with a row for each frame that has it."""
        datasets = self._fields(fluid, fields)
        ids = self._fields(fluid, ["id"])["id"]
        frames, offsets = self._particle_frames(fluid)
        present, rows, place = [], [], 0
        for frame, first, end in zip(frames.tolist(), offsets.tolist(), offsets[1:].tolist()):
            row = _find_row(ids, id, range(first, end), first + place)
            if row is not None:
                present.append(frame)
                rows.append(row)
                place = row - first
        if not rows:
            raise NotRecordedError(f"the fluid {fluid!r} has no particle {id}")
        track = {"time": self.times[present]}
        for name, dataset in datasets.items():
            track[name] = numpy.concatenate([dataset.read(range(row, row + 1)) for row in rows])
        if "position" in track:
            track["position"] = track["position"] + self._origins()[present]
        return track

    def _frame(self, at: float | None, frame: int | None) -> int:
        if at is None:
            return range(len(self.times))[-1 if frame is None else frame]
        if frame is not None or math.isnan(at):
            raise ValueError("give either a time or a frame")
        return int(abs(self.times - numpy.clip(at, self.times[0], self.times[-1])).argmin())

    def motion(self, at: float | None = None, *, frame: int | None = None) -> dict[str, Array]:
        """All bodies in the frame nearest to `at`, or by default the last, a row each.

        Columns position, rotation, velocity, angular_velocity and state; NaN and 0 where absent.
        """
        index = self._frame(at, frame)
        rows = range(index, index + 1)
        return {name: self._motion(f"bodies/{name}").read(rows)[0] for name in MOTION}

    def deformable(self, name: str) -> Deformable:
        """Its mesh, and the way to its vertices in all frames."""
        if name not in self.deformables:
            raise unknown("deformable", name, self.deformables)
        return Deformable(self._reader, name, self.times, self._origins())

    def vertices(
        self, name: str, at: float | None = None, *, frame: int | None = None
    ) -> dict[str, Array]:
        """A deformable in the frame nearest to `at`, or by default the last.

        Its position and velocity by vertex, and the edges and faces that have not torn.
        """
        return self.deformable(name).frame(self._frame(at, frame))

    def contacts(self, at: float | None = None, *, frame: int | None = None) -> dict[str, Array]:
        """Those of the frame nearest to `at`, or by default the last.

        Columns body and other, which are names, and position, normal, force and depth.
        """
        if self._reader.store.dataset("contacts/offset") is None:
            raise NotRecordedError("no contacts were recorded: set output.contacts to true")
        index = self._frame(at, frame)
        offsets = self._reader.indices("contacts/offset", 1 << 62, len(self.times) + 1)
        rows, need = range(offsets[index], offsets[index + 1]), self._reader.need
        contacts = {}
        for name in ("body", "other"):
            bodies = need(f"contacts/{name}", "iu").read(rows)
            contacts[name] = self._contact_names(name, bodies)
        for name in ("position", "normal", "force"):
            contacts[name] = need(f"contacts/{name}", "f", (None, self.dimensions)).read(rows)
        contacts["depth"] = need("contacts/depth", "f").read(rows)
        return contacts

    def _contact_names(self, column: str, rows: Array) -> Array:
        """Negative rows are instances, counting down from -1, and after them deformables."""
        firsts = numpy.cumsum([0] + [self.cluster(name).count for name in self.clusters])
        deformables = self.deformables
        if ((rows < -firsts[-1] - len(deformables)) | (rows >= len(self.bodies))).any():
            raise self._reader.damaged(f"/contacts/{column} points outside what it indexes")

        def name(row: int) -> str:
            if row >= 0:
                return self.bodies[row]
            if row < -firsts[-1]:
                return deformables[-1 - row - firsts[-1]]
            cluster = int(firsts.searchsorted(-1 - row, "right")) - 1
            return f"{self.clusters[cluster]}/{-1 - row - firsts[cluster]}"

        distinct, places = numpy.unique(rows, return_inverse=True)
        return numpy.array([name(int(row)) for row in distinct], str)[places]

    def wetting(
        self, fluid: str, at: float | None = None, *, frame: int | None = None,
        kind: str = "bodies"
    ) -> dict[str, Array]:
        """The bodies that a fluid or a water touches in the frame nearest to `at`, or the last.

        Columns body, which is a name, and submerged_fraction, wetted_area, fluid_velocity, force
        and torque. With the kind "deformables" it is those, and the first column is deformable.
        """
        if kind not in WETTED:
            raise unknown("kind", kind, list(WETTED))
        offsets, bodies = self._wet_rows(fluid, kind)
        index = self._frame(at, frame)
        rows = range(offsets[index], offsets[index + 1])
        columns = {name: self._wet_column(fluid, kind, name, len(bodies)).read(rows)
                   for name in WETTING}
        names = numpy.array(self._names(kind), str)
        return {WETTED[kind]: names[bodies[rows.start:rows.stop]], **columns}

    def mesh(self, index: int) -> tuple[Array, Array]:
        """The vertices and faces of a mesh that shapes/mesh, shapes/look or shapes/visual names."""
        reader, shape = self._reader, (None, self.dimensions)
        if reader.store.dataset("shapes/mesh_origin") is None:
            raise NotRecordedError("the scene has no meshes")
        origins = reader.need("shapes/mesh_origin", "f", shape).read()
        if not 0 <= index < len(origins):
            raise NotRecordedError(f"there is no mesh {index}")

        def rows(name: str) -> range:
            offsets = reader.indices(f"shapes/{name}_offset", 1 << 62, len(origins) + 1)
            return range(offsets[index], offsets[index + 1])

        vertices = reader.need("shapes/vertices", "f", shape).read(rows("vertex")) + origins[index]
        faces = reader.need("shapes/faces", "iu", shape).read(rows("face"))
        if ((faces < 0) | (faces >= len(vertices))).any():
            raise reader.damaged("/shapes/faces points outside what it indexes")
        return vertices, faces

    def events(self) -> dict[str, Array]:
        """Columns of one length: step, time, kind, subject, other, position, normal and value."""
        need = self._reader.need
        names = need("events/names", "S").read()
        events = {"step": need("events/step", "iu").read()}
        count = len(events["step"])
        events["time"] = need("events/time", "f", (count,)).read()
        events["kind"] = need("events/kind", "S", (count,)).read()
        for name in ("subject", "other"):
            events[name] = names[self._reader.indices(f"events/{name}", len(names), count)]
        for name in ("position", "normal"):
            events[name] = need(f"events/{name}", "f", (count, self.dimensions)).read()
        events["value"] = need("events/value", "f", (count,)).read()
        return events

    @functools.cached_property
    def snapshots(self) -> list[float]:
        """The times that `talus fork` and imports can start from at once."""
        steps = [name for name in self._reader.store.members("snapshots") if name.isdecimal()]
        return sorted(float(name) * self.step for name in steps)

    def expectations(self) -> dict[str, Array]:
        """Columns text, measured and passed; empty until the run has ended."""
        if self._reader.store.dataset("expect/text") is None:
            return {
                "text": numpy.zeros(0, str), "measured": numpy.zeros(0),
                "passed": numpy.zeros(0, bool),
            }
        text = self._reader.need("expect/text", "S").read()
        return {
            "text": text,
            "measured": self._reader.need("expect/measured", "f", text.shape).read(),
            "passed": self._reader.need("expect/passed", "iu", text.shape).read() != 0,
        }


def _take_number(parts: list[str], quantity: str) -> str:
    if not (parts and parts[0].isascii() and parts[0].isdecimal()):
        raise NotRecordedError(
            f"{quantity} lacks the number of a vertex or edge, as in {quantity}.0")
    return str(int(parts.pop(0)))


def _find_row(ids: Dataset, id: int, rows: range, guess: int) -> int | None:
    """Searches sorted ids outwards from a guess, so that mostly one chunk is decoded."""
    low, high, stride = rows.start, rows.stop, 1
    while low < high:
        if not low <= guess < high:
            guess, stride = (low + high) // 2, 0
        found = int(ids.read(range(guess, guess + 1))[0])
        if found == id:
            return guess
        if found < id:
            low, guess = guess + 1, guess + stride
        else:
            high, guess = guess, guess - stride
        stride *= 2
    return None
