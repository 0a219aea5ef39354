"""Times commands, and takes turns among those that are compared."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, TypeVar

Result = TypeVar("Result")


class Failure(Exception):
    """Nothing could be measured. The text is for the user."""


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)  # over ours


@dataclass(frozen=True)
class Usage:
    seconds: float  # on the wall, from before it started to after it ended
    cpu_seconds: float
    peak_bytes: int  # resident; Linux never reports less than this process had
    output: str


def allowed_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0))


@contextmanager
def confined(cpus: int) -> Iterator[None]:
    """Keeps this process, and those that it starts, to the first CPUs that it may use."""
    before = allowed_cpus()
    os.sched_setaffinity(0, before[:cpus])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def start(command: Command, output: IO[bytes]) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command.words,
            env={**os.environ, **command.environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
        )
    except OSError as error:
        raise Failure(f"cannot run {command.words[0]}: {error.strerror}") from error


def run_together(commands: Sequence[Command], cpus: int) -> list[Usage]:
    """Runs them at once. The wall time of each lasts until those before it have ended too."""
    usages = []
    with ExitStack() as stack:
        stack.enter_context(confined(cpus))
        outputs = [stack.enter_context(tempfile.TemporaryFile()) for _ in commands]
        began = time.perf_counter()
        processes = []
        for command, output in zip(commands, outputs):
            processes.append(stack.enter_context(start(command, output)))
            stack.callback(processes[-1].kill)
        for command, process, output in zip(commands, processes, outputs):
            _, status, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                raise Failure(f"status {process.returncode} from {shlex.join(command.words)}")
            output.seek(0)
            text = output.read().decode(errors="replace")
            usages.append(Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss << 10, text))
    return usages


def run(command: Command, cpus: int = 1) -> Usage:
    return run_together([command], cpus)[0]


def take_turns(rounds: int, *cases: Callable[[], Result]) -> list[list[Result]]:
    """Gives each case's results. Every other round runs backwards, so that drift cancels."""
    results: list[list[Result]] = [[] for _ in cases]
    turns = list(zip(cases, results))
    for _ in range(rounds):
        for case, its_results in turns:
            its_results.append(case())
        turns.reverse()
    return results
