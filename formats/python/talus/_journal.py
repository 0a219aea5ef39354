"""A run that has not ended. Its entries are played when it is opened, and pieces read on demand."""

from __future__ import annotations

import bisect
import functools
import math
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy

from . import _codec
from ._entries import Entries, Entry, Kind
from ._errors import RecordingError
from ._store import Array, Attribute, Block, Box, Dataset, Store, decode_text

DECLARATION = struct.Struct("<HHHHQ4Q4Q")
EXTENT = struct.Struct("<QQQ")
TYPES = ("u1", "<i8", "<u8", "<f4", "<f8")
TEXT = len(TYPES)
COMPRESSORS: tuple[list[int], ...] = ([_codec.ZSTD], [_codec.GZIP], [])


def _require(sound: bool) -> None:
    if not sound:
        raise ValueError


class JournalDataset(Dataset):
    def __init__(self, entries: Entries, path: str, declaration: bytes, pieces: Array):
        kind, rank, method, _, item_size, *sizes = DECLARATION.unpack(declaration)
        dtype = numpy.dtype(f"S{item_size}" if kind == TEXT else TYPES[kind])
        _require(1 <= rank <= 4 and dtype.itemsize == item_size > 0 and sizes[5] > 0)
        super().__init__(entries.name, path, sizes[:rank], dtype)
        shuffled = COMPRESSORS[method] and kind != TEXT and item_size > 1
        self._filters = [_codec.SHUFFLE] if shuffled else []
        self._filters += [*COMPRESSORS[method], _codec.CHECKSUM]
        self._entries = entries
        self._strip_width = sizes[5]
        self._pieces = pieces
        self._last: tuple[Entry, Array] | None = None

    @functools.cached_property
    def _strips(self) -> dict[int, tuple[Array, list[int]]]:
        """The pieces of the columns that one chunk spans, by first column, and their first rows."""
        strips = {}
        width = self._strip_width
        for column in set(self._pieces["column"].tolist()):
            pieces = self._pieces[self._pieces["column"] == column]
            wrong = (pieces["columns"] == 0) | (pieces["columns"] > width) | (column % width != 0)
            if wrong.any():
                raise self._entries.unsound(pieces["offset"][wrong][0])
            # A piece replaces the earlier ones of its strip from its first row on.
            least_later = numpy.minimum.accumulate(pieces["row"][:0:-1])[::-1]
            kept = pieces[numpy.append(pieces["row"][:-1] < least_later, True)]
            strips[column] = (kept, kept["row"].tolist())
        return strips

    def resize(self, rows: int, columns: int) -> None:
        self.shape = (rows, columns, *self.shape[2:])[:len(self.shape)]

    def blocks(self, box: Box) -> Iterator[Block]:
        wanted = box[1] if len(box) > 1 else range(1)
        for column, (pieces, rows) in self._strips.items():
            if column >= wanted.stop or column + self._strip_width <= wanted.start:
                continue
            first = max(bisect.bisect_right(rows, box[0].start) - 1, 0)
            for i in range(first, bisect.bisect_left(rows, box[0].stop)):
                count = min(rows[i + 1] if i + 1 < len(rows) else math.inf, box[0].stop) - rows[i]
                piece = Entry(*pieces[i].item())
                items = self._load(piece)
                if piece.rows == 0:  # one row that holds until the next piece
                    items = numpy.broadcast_to(items, (int(count), *items.shape[1:]))
                yield (rows[i], column, 0, 0), items[:int(count)]

    def _load(self, piece: Entry) -> Array:
        if self._last is None or self._last[0] != piece:
            shape = (max(piece.rows, 1), piece.columns, *self.shape[2:])[:len(self.shape)]
            size = self.dtype.itemsize
            filters = self._filters if piece.encoded else []
            try:
                data = _codec.decode(
                    self._entries.payload(piece), filters, size, math.prod(shape) * size)
            except _codec.BadChunk:
                raise self._entries.unsound(piece.offset) from None
            self._last = (piece, numpy.frombuffer(data, self.dtype).reshape(shape))
        return self._last[1]


class JournalStore(Store):
    def __init__(self, name: str, stream: BinaryIO):
        self._entries = Entries(name, stream)
        self._attributes: dict[str, dict[str, Attribute]] = {"": {}}
        self._members: dict[str, set[str]] = {}
        self._numbered: list[JournalDataset] = []
        self._datasets: dict[str, JournalDataset] = {}
        table = self._entries.table()
        is_piece = table["kind"] == Kind.PIECE
        early = is_piece & (table["dataset"] >= numpy.cumsum(table["kind"] == Kind.DATASET))
        if early.any():
            raise self._entries.unsound(table["offset"][early][0])
        # Nearly all entries are pieces, so those are handed to their datasets in bulk.
        order = numpy.flatnonzero(is_piece)
        self._pieces = table.take(order[table["dataset"][order].argsort(kind="stable")])
        self._owners = self._pieces["dataset"].astype(numpy.int64)
        for entry in map(Entry._make, table[~is_piece].tolist()):
            try:
                self._play(entry)
            except (ValueError, IndexError, TypeError, struct.error):
                raise self._entries.unsound(entry.offset) from None
        if not self._datasets:
            raise RecordingError(f"{name}: the run has not recorded its first frame")

    def _play(self, entry: Entry) -> None:
        if entry.kind == Kind.COMMIT:
            for number, rows, columns in EXTENT.iter_unpack(self._entries.payload(entry)):
                self._numbered[number].resize(rows, columns)
        elif entry.kind == Kind.GROUP:
            self._reach(decode_text(self._entries.payload(entry)))
        elif entry.kind == Kind.DATASET:
            _require(entry.dataset == len(self._numbered))
            self._declare(self._entries.payload(entry))
        elif entry.kind == Kind.ATTRIBUTE:
            self._set(self._entries.payload(entry))
        else:
            _require(entry.kind == Kind.INDEX or entry.kind >= Kind.OPTIONAL)

    def _reach(self, path: str) -> dict[str, Attribute]:
        """Makes the groups on the way, and gives the attributes of what is there."""
        member = path
        while member not in self._attributes:
            self._attributes[member] = {}
            member, _, leaf = member.rpartition("/")
            self._members.setdefault(member, set()).add(leaf)
        return self._attributes[path]

    def _declare(self, payload: bytes) -> None:
        path, units, description, _ = map(decode_text, payload[DECLARATION.size:].split(b"\0", 3))
        number = len(self._numbered)
        pieces = self._pieces[slice(*self._owners.searchsorted([number, number + 1]))]
        dataset = JournalDataset(self._entries, path, payload[:DECLARATION.size], pieces)
        self._numbered.append(dataset)
        self._datasets[path] = dataset
        self._reach(path)["description"] = description
        if dataset.dtype.kind != "S":
            self._reach(path)["units"] = units

    def _set(self, payload: bytes) -> None:
        kind, is_list = payload[:2]
        path, name, data = payload[2:].split(b"\0", 2)
        value: Attribute
        if kind == TEXT:
            value = decode_text(data)
        else:
            numbers = numpy.frombuffer(data, TYPES[kind])
            value = numbers.copy() if is_list else numbers.item()
        self._reach(decode_text(path))[decode_text(name)] = value

    def attributes(self, path: str) -> dict[str, Attribute]:
        return dict(sorted(self._attributes.get(path, {}).items()))

    def members(self, path: str) -> list[str]:
        return sorted(self._members.get(path, ()))

    def dataset(self, path: str) -> Dataset | None:
        return self._datasets.get(path)
