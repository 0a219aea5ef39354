"""Opens a file as a store, and checks its arrays before they are used."""

from __future__ import annotations

import os
import stat
import weakref
from typing import BinaryIO, Optional

from . import _entries, _hdf5
from ._errors import RecordingError, damaged
from ._journal import JournalStore
from ._store import Array, Dataset, Store

JOURNAL_SUFFIX = ".partial"

Shape = tuple[Optional[int], ...]  # the first axes; None for any length


def _open_file(path: str) -> BinaryIO:
    if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would wait
        raise RecordingError(f"{path}: not a regular file")
    return open(path, "rb")


def _open_file_or_journal(path: str) -> BinaryIO:
    """A run may end between two looks, so the file gets a second."""
    for name in (path, path + JOURNAL_SUFFIX):
        try:
            return _open_file(name)
        except FileNotFoundError:
            pass
    return _open_file(path)


def _open_store(stream: BinaryIO) -> Store:
    magic = stream.read(len(_hdf5.MAGIC))
    if magic == _hdf5.MAGIC:
        return _hdf5.Hdf5Store(stream.name, stream)
    if magic == _entries.MAGIC:
        return JournalStore(stream.name, stream)
    raise RecordingError(f"{stream.name}: not a talus recording")


def _close(store: Store, stream: BinaryIO) -> None:
    store.close()
    stream.close()


class Reader:
    def __init__(self, path: str):
        stream = _open_file_or_journal(path)
        try:
            self._store = _open_store(stream)
        except BaseException:
            stream.close()
            raise
        self.name = stream.name
        # At exit too: HDF5 must let go of a Python file while the interpreter still runs.
        self.close = weakref.finalize(self, _close, self._store, stream)

    @property
    def store(self) -> Store:
        if not self.close.alive:
            raise ValueError(f"{self.name}: the recording is closed")
        return self._store

    def damaged(self, fault: str) -> RecordingError:
        return damaged(self.name, fault)

    def need(self, path: str, kinds: str, shape: Shape = (None,), axes: int = 0) -> Dataset:
        """A dataset of one of NumPy's `kinds`, with up to `axes` more axes than `shape`."""
        dataset = self.store.dataset(path)
        if dataset is None:
            raise self.damaged(f"/{path} is missing")
        if (
            dataset.dtype.kind not in kinds
            or not len(shape) <= len(dataset.shape) <= len(shape) + axes
            or any(wanted not in (None, size) for wanted, size in zip(shape, dataset.shape))
        ):
            raise self.damaged(f"/{path} has the wrong type or shape")
        return dataset

    def times(self, path: str) -> Array:
        times = self.need(path, "f").read()
        if not ((abs(times) < float("inf")).all() and (times[1:] > times[:-1]).all()):
            raise self.damaged(f"the times of /{path} do not rise")
        return times

    def indices(self, path: str, limit: int, length: int | None = None) -> Array:
        """Whole numbers from 0 to below `limit`."""
        indices = self.need(path, "iu", (length,)).read()
        if ((indices < 0) | (indices >= limit)).any():
            raise self.damaged(f"/{path} points outside what it indexes")
        return indices
