"""A finished recording. HDF5 only finds the chunks: it follows no link and runs no filter."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

import h5py  # type: ignore
import numpy

from . import _codec
from ._errors import RecordingError, damaged
from ._store import Array, Attribute, Block, Box, Dataset, Store, decode_text

MAGIC = b"\x89HDF\r\n\x1a\n"
OPEN_DATASETS = 32  # each keeps its last chunk, which the next frame is likely to be in


@contextlib.contextmanager
def _reading(file: str, path: str) -> Iterator[None]:
    """h5py reports damage under many types."""
    try:
        yield
    except RecordingError:
        raise
    except (OSError, RuntimeError, KeyError, ValueError, TypeError, OverflowError) as cause:
        raise damaged(file, f"/{path} cannot be read") from cause


def _foreign(file: str, path: str, fact: str) -> RecordingError:
    return RecordingError(f"{file}: /{path} {fact}, which talus neither writes nor reads")


class Hdf5Dataset(Dataset):
    def __init__(self, file: str, path: str, handle: Any):
        # The storage comes first: asking a virtual dataset for its shape opens other files.
        creation = handle.get_create_plist()
        if creation.get_layout() == h5py.h5d.VIRTUAL:
            raise _foreign(file, path, "is a virtual dataset")
        if creation.get_external_count() > 0:
            raise _foreign(file, path, "is stored in another file")
        if handle.dtype.kind not in "iufS" or not handle.shape:
            raise _foreign(file, path, "has a type or shape")
        super().__init__(file, path, handle.shape, handle.dtype)
        self._handle = handle
        self._chunk = creation.get_chunk() if creation.get_layout() == h5py.h5d.CHUNKED else None
        self._filters = [creation.get_filter(i)[0] for i in range(creation.get_nfilters())]
        self._last: Block | None = None
        for number in self._filters:
            if number not in _codec.FILTERS:
                raise _foreign(file, path, f"needs HDF5 filter {number}")

    def blocks(self, box: Box) -> Iterator[Block]:
        with _reading(self.file, self.path):
            if self._chunk is None:  # as a script that edits a recording leaves it
                whole = tuple(slice(part.start, part.stop) for part in box)
                if self._handle.get_storage_size() > 0:
                    yield [part.start for part in box], h5py.Dataset(self._handle)[whole]
                return
            rows, *others = [
                range(part.start - part.start % size, part.stop, size)
                for part, size in zip(box, self._chunk)
            ]
            for start in ((row, *rest) for row in rows for rest in itertools.product(*others)):
                last = self._last
                items = last[1] if last and last[0] == start else self._load(start)
                if items is not None:
                    self._last = (start, items)
                    yield self._last
                elif not self.tiled:
                    return

    def _load(self, start: tuple[int, ...]) -> Array | None:
        """None if the chunk was never written."""
        try:
            skipped, data = self._handle.read_direct_chunk(start)
        except (RuntimeError, OSError, ValueError, MemoryError):
            if self._handle.get_chunk_info_by_coord(start).size == 0:
                return None
            raise damaged(self.file, f"/{self.path} cannot be read") from None
        filters = [number for i, number in enumerate(self._filters) if not skipped >> i & 1]
        shape, item_size = self._chunk or (), self.dtype.itemsize
        try:
            data = _codec.decode(data, filters, item_size, math.prod(shape) * item_size)
        except _codec.BadChunk:
            raise damaged(self.file, f"a chunk of /{self.path} fails its checks") from None
        return numpy.frombuffer(data, self.dtype).reshape(shape)


def _attribute(value: Any) -> Attribute:
    if isinstance(value, bytes):
        return decode_text(value)
    plain: Attribute = value.item() if isinstance(value, numpy.generic) else value
    return plain


class Hdf5Store(Store):
    def __init__(self, name: str, stream: BinaryIO):
        self._name = name
        self._recent: dict[str, Dataset | None] = {}
        with _reading(name, ""):
            # Through a Python file HDF5 takes no lock, which cluster file systems may refuse.
            self._file = h5py.File(stream, "r")

    def _open(self, path: str) -> Any:
        """Goes down one hard link at a time. None if there is nothing at the path."""
        handle = h5py.h5g.open(self._file.id, b"/")
        for part in path.split("/") if path else ():
            name = part.encode("utf-8", "surrogateescape")
            if not isinstance(handle, h5py.h5g.GroupID) or part in ("", ".") or "\0" in part:
                return None
            if not handle.links.exists(name):
                return None
            kind = handle.links.get_info(name).type
            if kind != h5py.h5l.TYPE_HARD:
                link = "a soft link" if kind == h5py.h5l.TYPE_SOFT else "an external link"
                raise _foreign(self._name, path, f"lies behind {link}")
            handle = h5py.h5o.open(handle, name)
        return handle

    def attributes(self, path: str) -> dict[str, Attribute]:
        with _reading(self._name, path):
            handle = self._open(path)
            if handle is None:
                return {}
            # HDF5 1.10 crashes on a damaged file if it has to sort them.
            names: list[bytes] = []
            h5py.h5a.iterate(handle, names.append, order=h5py.h5.ITER_NATIVE)
            values = h5py.AttributeManager(h5py.HLObject(handle))
            return {decode_text(name): _attribute(values[name]) for name in sorted(names)}

    def members(self, path: str) -> list[str]:
        with _reading(self._name, path):
            handle = self._open(path)
            names: list[bytes] = []
            if isinstance(handle, h5py.h5g.GroupID):
                handle.links.iterate(names.append, order=h5py.h5.ITER_NATIVE)
            return [name.decode("utf-8", "surrogateescape") for name in sorted(names)]

    def dataset(self, path: str) -> Dataset | None:
        dataset = self._recent.pop(path, None) or self._open_dataset(path)
        self._recent[path] = dataset
        for old in list(self._recent)[:-OPEN_DATASETS]:
            self._recent.pop(old, None)
        return dataset

    def _open_dataset(self, path: str) -> Dataset | None:
        with _reading(self._name, path):
            handle = self._open(path)
            is_dataset = isinstance(handle, h5py.h5d.DatasetID)
            return Hdf5Dataset(self._name, path, handle) if is_dataset else None

    def close(self) -> None:
        self._recent.clear()
        self._file.close()
