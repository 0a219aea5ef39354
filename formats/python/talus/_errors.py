"""What the package raises."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

MOST_LISTED = 8


class RecordingError(ValueError):
    """The file is damaged, of a newer format, or not a recording."""


class NotRecordedError(LookupError):
    """The recording is sound, but does not hold what was asked for."""


def damaged(file: str, fault: str) -> RecordingError:
    return RecordingError(f"{file}: the file is damaged: {fault}")


def unknown(noun: str, name: str, choices: Iterable[str]) -> NotRecordedError:
    """Suggests the nearest choice, or lists them."""
    names = list(choices)
    nearest = difflib.get_close_matches(name, names, 1)
    if nearest:
        advice = f"did you mean {nearest[0]!r}?"
    elif names:
        advice = "choose from " + ", ".join(map(repr, names[:MOST_LISTED]))
        advice += f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    else:
        advice = "there are none"
    return NotRecordedError(f"unknown {noun} {name!r}; {advice}")
