"""Undoes HDF5's filters on one chunk, so that no plugin is needed or loaded."""

from __future__ import annotations

import contextlib
import functools
import importlib
import zlib
from collections.abc import Sequence
from types import ModuleType

import numpy

# HDF5's numbers.
GZIP = 1
SHUFFLE = 2
CHECKSUM = 3
ZSTD = 32015
FILTERS = (GZIP, SHUFFLE, CHECKSUM, ZSTD)

CHECKSUM_SIZE = 4
MOST_NUMBER_BYTES = 8
MOST_CHUNK_BYTES = 1 << 30


class BadChunk(Exception):
    """The bytes fail a checksum, do not decompress, or have the wrong size."""


def fletcher32(data: bytes) -> int:
    """Over big-endian 16-bit words, an odd last byte being a high one."""
    width = 256  # words in a row of the table, whose sums are faster to take than running ones
    padded = data + bytes(-len(data) % (2 * width))
    table = numpy.frombuffer(padded, "<u2").reshape(-1, width)
    across = table.sum(axis=1, dtype=numpy.uint32).astype(numpy.int64)
    down = table.sum(axis=0, dtype=numpy.int64)
    low = int(down.sum())
    # The running sums add up to each word times the number of words from it to the end.
    places = width * int(across % 65535 @ numpy.arange(len(across)))
    high = (len(data) + 1) // 2 * low - places - int(down @ numpy.arange(width))
    low, high = 256 * low, 256 * high  # modulo 65535, this swaps the bytes of every word
    # Ones' complement sums give 65535 for a multiple of it other than 0.
    return ((high - 1) % 65535 + 1) << 16 | (low - 1) % 65535 + 1 if low else 0


@functools.lru_cache(maxsize=None)
def _zstd() -> ModuleType:
    for name in ("compression.zstd", "zstandard"):
        with contextlib.suppress(ImportError):
            return importlib.import_module(name)
    raise ImportError("this part of the recording is compressed with zstd: install zstandard")


def _expand_zstd(data: bytes, room: int) -> bytes:
    module = _zstd()
    decompressor = module.ZstdDecompressor()
    try:
        if module.__name__ == "zstandard":  # whose decompress() trusts the size in the data
            return bytes(decompressor.stream_reader(data).read(room))
        return bytes(decompressor.decompress(data, room))
    except module.ZstdError as cause:
        raise BadChunk from cause


def _undo(step: int, data: bytes, item_size: int, room: int) -> bytes:
    if step == CHECKSUM:
        data, stored = data[:-CHECKSUM_SIZE], data[-CHECKSUM_SIZE:]
        if stored != fletcher32(data).to_bytes(CHECKSUM_SIZE, "little"):
            raise BadChunk
        return data
    if step == SHUFFLE:
        count = len(data) // item_size
        planes = numpy.frombuffer(data, numpy.uint8, count * item_size).reshape(item_size, count)
        if item_size > MOST_NUMBER_BYTES:
            return planes.T.tobytes() + data[count * item_size:]
        items = numpy.empty((count, item_size), numpy.uint8)
        for i, plane in enumerate(planes):  # several times faster than a transpose
            items[:, i] = plane
        return items.tobytes() + data[count * item_size:]
    if step == ZSTD:
        return _expand_zstd(data, room)
    try:
        return zlib.decompressobj().decompress(data, room)
    except zlib.error as cause:
        raise BadChunk from cause


def decode(data: bytes, filters: Sequence[int], item_size: int, size: int) -> bytes:
    """Gives exactly `size` bytes. `filters` are in the order in which they were applied."""
    if size > MOST_CHUNK_BYTES:
        raise BadChunk
    for step in reversed(filters):
        data = _undo(step, data, item_size, size + CHECKSUM_SIZE + 1)
    if len(data) != size:
        raise BadChunk
    return data
