"""Finds the entries of a journal that count: those up to its last commit.

It goes by the indexes as far as they reach, and then from header to header. A torn end is ignored.
"""

from __future__ import annotations

import enum
import os
import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy

from ._errors import RecordingError, damaged
from ._store import Array

MAGIC = b"\x89TALUSJ\n"
VERSION = 1
START = struct.Struct("<8sII")
HEADER = struct.Struct("<HHIQIIIIII")
OFFSET = struct.Struct("<Q")
INDEX_MARK = b"TALUSIDX"
INDEX_MARK_AT = 8  # bytes into an index's header
WINDOW = 1 << 20  # bytes searched at once


class Kind(enum.IntEnum):
    GROUP = 1
    DATASET = 2
    ATTRIBUTE = 3
    PIECE = 4
    COMMIT = 5
    INDEX = 6
    OPTIONAL = 128  # readers skip this and those above


class Entry(NamedTuple):
    offset: int
    kind: int
    encoded: int
    dataset: int
    row: int
    rows: int
    column: int
    columns: int
    length: int
    crc: int

    @property
    def end(self) -> int:
        return self.offset + HEADER.size + self.length


# As an index lists it. The CRC of the index covers the header, whose own is not looked at.
LISTED = numpy.dtype({
    "names": Entry._fields,
    "formats": ["<u8", "<u2", "<u2", "<u4", "<u8", "<u4", "<u4", "<u4", "<u4", "<u4"],
    "itemsize": OFFSET.size + HEADER.size,
})


def _parse(offset: int, header: bytes) -> Entry | None:
    """None unless the header is sound."""
    if len(header) != HEADER.size:
        return None
    *fields, crc = HEADER.unpack(header)
    return Entry(offset, *fields) if zlib.crc32(OFFSET.pack(offset) + header[:-4]) == crc else None


class Entries:
    """A journal as long as it was when this was made."""

    def __init__(self, name: str, stream: BinaryIO):
        self.name = name
        self._stream = stream
        self._size = os.fstat(stream.fileno()).st_size
        start = self._read(0, START.size)
        if len(start) < START.size or START.unpack(start)[2] != zlib.crc32(start[:-4]):
            raise self.unsound(0)
        version = START.unpack(start)[1]
        if version > VERSION:
            raise RecordingError(
                f"{name}: the journal has version {version}, and this package reads up to "
                f"{VERSION}: use a newer one")

    def unsound(self, offset: int) -> RecordingError:
        return damaged(self.name, f"the journal's entry at byte {offset} is not sound")

    def payload(self, entry: Entry) -> bytes:
        data = self._read(entry.offset + HEADER.size, entry.length)
        if len(data) != entry.length or zlib.crc32(data) != entry.crc:
            raise self.unsound(entry.offset)
        return data

    def table(self) -> Array:
        """The entries in order, with the fields of an Entry."""
        last = self._last_index()
        indexed = b"" if last is None else b"".join(self._indexed(last))
        walked = self._walk(START.size if last is None else last.end)
        return numpy.frombuffer(indexed + numpy.array(list(walked), LISTED).tobytes(), LISTED)

    def _read(self, offset: int, size: int) -> bytes:
        self._stream.seek(min(offset, self._size))
        return self._stream.read(max(min(size, self._size - offset), 0))

    def _entry_at(self, offset: int) -> Entry | None:
        return _parse(offset, self._read(offset, HEADER.size)) if 0 < offset < self._size else None

    def _last_index(self) -> Entry | None:
        for start in reversed(range(0, self._size, WINDOW)):
            data = self._read(start, WINDOW + len(INDEX_MARK) - 1)
            at = len(data)
            while (at := data.rfind(INDEX_MARK, 0, at)) >= 0:
                entry = self._entry_at(start + at - INDEX_MARK_AT)
                if entry is not None and entry.kind == Kind.INDEX and entry.end <= self._size:
                    return entry
        return None

    def _indexed(self, index: Entry) -> Iterator[bytes]:
        """What this index and those before it list, oldest first."""
        chain = []
        while True:
            data = self.payload(index)
            if len(data) % LISTED.itemsize != OFFSET.size:
                raise self.unsound(index.offset)
            chain.append(data[OFFSET.size:])
            (offset,) = OFFSET.unpack_from(data)
            if offset == 0:
                return reversed(chain)
            before = self._entry_at(offset)
            if before is None or before.kind != Kind.INDEX or before.end > index.offset:
                raise self.unsound(index.offset)
            index = before

    def _walk(self, offset: int) -> Iterator[Entry]:
        waiting = []
        while offset + HEADER.size <= self._size:
            entry = self._entry_at(offset)
            if entry is None:
                # After a power cut a file may be longer than its data, and read as zeros.
                for at in range(offset, self._size, WINDOW):
                    if self._read(at, WINDOW).strip(b"\0"):
                        raise self.unsound(offset)
            if entry is None or entry.end > self._size:
                return
            waiting.append(entry)
            offset = entry.end
            if entry.kind == Kind.COMMIT:
                yield from waiting
                waiting = []
