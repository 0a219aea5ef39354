#!/usr/bin/env python3
"""Measures the speed and memory of talus, and prints them beside their targets as Markdown."""

import argparse
import math
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from figures import BENCHMARKS, Bench
from program import SCENES, Talus
from table import HEADING, describe_machine
from timing import Failure


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a positive number")
        return kind(text)

    return number


def command(text: str) -> list[str]:
    words = shlex.split(text)
    if not words:
        raise ValueError
    return words


def parse_arguments() -> argparse.Namespace:
    listing = "".join(f"\n  {name:10} {measure.__doc__}" for name, measure in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"benchmarks:{listing}\n\nExits with 0 even if a target is missed, "
        "1 if hashes differ, and 2 if it could not measure.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="BENCHMARK", help="default: all")
    add("--talus", default=str(SCENES.parents[1] / "build" / "talus"), metavar="PROGRAM",
        help="default: build/talus")
    add("--peer", type=command, default=[], metavar="COMMAND",
        help="another simulator's run of the dam break; it prints compression=FRACTION last")
    add("--particles", type=positive(int), default=100_000, metavar="N",
        help="about how many the dam break has (default: %(default)s)")
    add("--duration", type=positive(float), default=1, metavar="T",
        help="its simulated seconds, of which ratios use a part (default: %(default)s)")
    add("--rounds", type=positive(int), default=3, metavar="N",
        help="how often to repeat each comparison (default: %(default)s)")
    add("--scratch", default=".", metavar="DIR",
        help="where to record, in a folder that is then removed (default: here)")
    arguments = parser.parse_intermixed_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark is named {name!r}; there are {', '.join(BENCHMARKS)}")
    if arguments.peer and arguments.names and "speed" not in arguments.names:
        parser.error("only the benchmark 'speed' uses --peer")
    if not Path(arguments.scratch).is_dir():
        parser.error(f"--scratch: {arguments.scratch} is not a folder")
    return arguments


def print_table(bench: Bench, names: list[str]) -> int:
    """Prints each row as soon as it is known. Gives the exit status."""
    print(describe_machine(bench.talus.version()), end="\n\n")
    print(HEADING, flush=True)
    status = 0
    for name in names:
        for row in BENCHMARKS[name](bench):
            print(row, flush=True)
            if row.wrong:
                status = 1
    return status


def main() -> int:
    given = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="talus-bench-", dir=given.scratch) as folder:
            talus = Talus(given.talus, Path(folder))
            bench = Bench(talus, given.particles, given.duration, given.rounds, given.peer)
            return print_table(bench, given.names or list(BENCHMARKS))
    except (Failure, OSError) as error:
        print(f"bench.py: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
