"""The benchmark of ropes."""

from collections.abc import Callable, Iterator

from bodies import FULL_SIZE
from figures import Bench
from program import Case
from table import Row, median_row

COUNT = 1000  # in ropes.yaml
DURATION = 2  # s


def ropes(bench: Bench) -> Iterator[Row]:
    """Many ropes that swing, on one thread"""
    count = max(round(COUNT * bench.bodies / FULL_SIZE), 1)
    duration = DURATION * bench.duration
    case = Case("ropes.yaml", {"deformables.rope.repeat": count, "duration": duration})
    times = [bench.talus.run(case).seconds for _ in range(bench.rounds)]
    yield median_row(f"Ropes, {count:,} of 20 edges for {duration:g} s, one thread", times, "s")


ROPE_BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {"ropes": ropes}
