"""talus sweep when it is stopped, killed or sharded, and the script that it prints for Slurm."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from test_sweep import FALL, ODD_TEXTS, column, table

EFFORT = int(os.environ.get("TALUS_EFFORT", 1))
GRID = ["scene.yaml", "--vary", "bodies.ball.shape.radius=0.1,-1,0.2", "--seeds", "4",
        "--collect", "bodies.ball.position:max"]
ENDLESS = ["scene.yaml", "-o", "out", "--set", "gravity=[0, 0]", "--set", "output.every=100",
           "--set", "sleep.enabled=false"]


@pytest.fixture(autouse=True)
def scene(talus, empty_folder):
    talus.scene(FALL)


def results(folder):
    """All files but the shards' own."""
    paths = [*Path(folder).glob("cases.csv"), *Path(folder).glob("0*/*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def wait_until(holds, run=None):
    deadline = time.monotonic() + 600  # only to end a hang
    while not (found := holds()):
        assert time.monotonic() < deadline and (run is None or run.poll() is None)
        time.sleep(0.005)
    return found


@contextmanager
def started(talus, *words, **options):
    with talus.start("sweep", *words, stderr=subprocess.PIPE, text=True, **options) as run:
        try:
            yield run
        finally:
            run.kill()


def state_and_parent(process):
    try:
        state, parent = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return "X", 0
    return state, int(parent)


def workers(run):
    return [int(name) for name in os.listdir("/proc")
            if name.isdigit() and state_and_parent(name)[1] == run.pid]


def journals():
    return sorted(Path("out").glob("000/*.partial"))


def has_frames(count):
    return sum(path.stat().st_size > 0 for path in journals()) >= count


def test_shards_at_once_merge_to_the_same_bytes(talus):
    talus("sweep", *GRID, "-o", "whole", status=2)
    runs = [talus.start("sweep", *GRID, "-o", "out", "--shard", f"{i}/3", stderr=subprocess.DEVNULL)
            for i in (0, 2)]
    assert [run.wait() for run in runs] == [2, 2]
    assert sorted(os.listdir("out/shards")) == [
        "0-of-3.csv", "0-of-3.log", "2-of-3.csv", "2-of-3.log"]
    assert not Path("out/cases.csv").exists()
    talus("sweep", *GRID, "-o", "out", "--merge", status=75)
    assert column("status")[1::3] == ["pending"] * 4
    assert "use --resume" in talus("sweep", *GRID, "-o", "out", "--shard=1/2", status=2).stderr
    done = talus("sweep", *GRID, "-o", "out", "--shard=1/9", "--resume", "--json")
    assert json.loads(done.stdout)["ran"] == 2
    done = talus("sweep", *GRID, "-o", "out", "--resume", "--json", status=2)
    assert json.loads(done.stdout)["ran"] == 4  # the invalid ones
    assert results("out") == results("whole")


def test_kills_at_any_moment_change_nothing(talus):
    grid = [*GRID, "--seeds", 4 * EFFORT, "--checkpoint-every", 0, "--duration", 0.03]
    talus("sweep", *grid, "-o", "whole", status=2)
    draw = random.Random(1)
    for _ in range(6 * EFFORT):
        with started(talus, *grid, "-o", "out", "--resume", "-j2") as run:
            wait_until(lambda: run.poll() is not None or workers(run))
            time.sleep(draw.uniform(0, 0.03))
    talus("sweep", *grid, "-o", "out", "--resume", status=2)
    assert results("out") == results("whole")


def test_a_torn_log_and_a_lost_file_are_made_good(talus):
    words = ["sweep", "scene.yaml", "--seeds", 4, "-o", "out", "-j1", "--resume", "--json"]
    talus(*words, "--keep", "none")
    whole = Path("out/cases.csv").read_bytes()
    log = Path("out/shards/0-of-1.log")
    log.write_bytes(log.read_bytes().replace(b"complete\t1", b"complete\t7")[:-9])
    assert [json.loads(talus(*words, "--keep", "none").stdout)["ran"] for _ in range(2)] == [2, 0]
    assert json.loads(talus(*words).stdout)["ran"] == 4
    os.remove("out/000/000002.h5")
    assert json.loads(talus(*words).stdout)["ran"] == 1
    assert Path("out/cases.csv").read_bytes() == whole and len(os.listdir("out/000")) == 4


def test_more_is_collected_from_the_files_without_running(talus):
    words = ["sweep", "scene.yaml", "--seeds", 2, "--report", "r.json"]
    talus(*words, "-o", "whole", "--collect", "bodies.ball.velocity")
    talus(*words, "-o", "out")
    talus(*words, "-o", "out", "--collect", "bodies.ball.velocity", "--resume")
    assert json.loads(Path("r.json").read_text())["steps"] == 0
    assert results("out") == results("whole")


def test_a_budget_stops_in_a_case_and_scratch_holds_it(talus):
    words = ["sweep", "scene.yaml", "--seeds", 2, "--duration", 0.02, "-j1"]
    talus(*words, "-o", "whole")
    os.mkdir("scratch")
    words += ["-o", "out", "--resume", "--budget", 0, "--scratch", "scratch"]
    assert "stopped by --budget" in talus(*words, status=75).stderr
    assert column("status") == ["pending"] * 2 and list(Path("scratch").glob("*.ckpt"))
    assert [talus(*words, status=None).returncode for _ in range(3)] == [75, 75, 0]
    assert results("out") == results("whole") and os.listdir("scratch") == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT])
def test_a_signal_checkpoints_the_running_cases(talus, number):
    words = [*ENDLESS, "--duration=1e6", "--seeds", 3, "-j2"]
    heeded = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with started(talus, *words, start_new_session=True, preexec_fn=heeded) as run:
        wait_until(lambda: has_frames(2), run)
        (os.kill if number == signal.SIGTERM else os.killpg)(run.pid, number)
        said = run.communicate()[1]
    assert run.returncode == (-number if number == signal.SIGINT else 75)
    assert said.count("\n") == 1 and f"stopped by signal {int(number)}" in said
    assert len(list(Path("out/000").glob("*.ckpt"))) == 2 and column("status") == ["pending"] * 3


def test_a_running_sweep_is_left_alone_and_its_workers_die_with_it(talus):
    words = [*ENDLESS, "--duration=1e6", "--seeds", 2, "-j1"]
    with started(talus, *words) as run:
        wait_until(lambda: has_frames(1), run)
        children = workers(run)
        os.kill(children[0], signal.SIGSTOP)
        for more in ["--force"], ["--resume", "--shard", "1/2"]:
            assert "another process" in talus("sweep", *words, *more, status=2).stderr
    wait_until(lambda: all(state_and_parent(child)[0] in "XZ" for child in children))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT])
def test_a_case_whose_process_dies_does_not_stop_the_rest(talus, number):
    words = [*ENDLESS, "--vary", "duration=1e6,0.1", "-j1"]
    with started(talus, *words) as run:
        wait_until(lambda: has_frames(1), run)
        os.kill(workers(run)[0], number)
        said = run.communicate()[1]
    assert run.returncode == 4 and column("status") == ["aborted", "complete"]
    assert f"killed by signal {int(number)}" in table()[0]["message"] in said
    assert "case 0 (duration=1e6) was aborted" in said
    talus("sweep", *words, "--resume", "--budget", 0, status=75)


def test_the_last_long_case_takes_the_threads_that_come_free(talus):
    """It does so through a checkpoint, which nothing else would ask for so early."""
    with started(talus, *ENDLESS, "--vary", "duration=1e6,0.1", "-j2") as run:
        wait_until(Path("out/000/000000.h5.ckpt").exists, run)
        size = journals()[0].stat().st_size
        wait_until(lambda: journals()[0].stat().st_size > size, run)
        run.terminate()
        assert "error" not in run.communicate()[1] and run.returncode == 75


def test_other_cases_are_refused_until_forced(talus):
    for name, height in ("a", 1), ("b", 2), ("c", 3):
        Path(f"{name}.csv").write_text(f"time,x,y\n0,9,0\n1,9,{height}\n")
    mover = "{type: kinematic, shape: {type: sphere, radius: 1}, motion: {position: {file: a.csv}}}"
    words = ["sweep", "scene.yaml", "-o", "out", "--set", f"bodies.mover={mover}", "--vary"]
    values = "bodies.mover.motion.position.file=b.csv,c.csv"
    talus(*words, values)
    Path("out/000/notes.txt").write_text("mine")
    before = results("out")

    def refusal(*more):
        said = talus(*words, *more, status=2).stderr
        assert results("out") == before
        return said

    assert "use --resume" in refusal(values)
    assert "the list of values of" in refusal(values.replace("c.csv", "a.csv"), "--resume")
    assert "the number of seeds" in refusal(values, "--resume", "--seeds", 2)
    assert "the scene with" in refusal(values, "--resume", "--duration", 1)
    assert "the scene with" in refusal(values, "--slurm", "--duration", 1)
    talus.scene(f"# A comment changes nothing.\n{FALL}")
    Path("c.csv").write_text("time,x,y\n0,9,0\n1,9,4\n")
    assert "a file that case 1 reads" in refusal(values, "--resume")
    Path("a.csv").write_text("time,x,y\n0,9,0\n1,9,4\n")
    assert "the asset a.csv" in refusal(values, "--resume")
    talus(*words, values.replace(",c.csv", ""), "--resume", "--force")
    assert sorted(results("out")) == ["000/000000.h5", "000/notes.txt", "cases.csv"]


def stand_in(name, text):
    path = Path("bin", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_the_script_keeps_text_as_text_requeues_and_merges(talus):
    """With stand-ins for Slurm's commands; `make check-slurm` has the real ones."""
    odd = "-a 'b' \"c\" $(touch x) `touch y` 100%j\r\n#SBATCH --hold"
    talus.scene(FALL, odd + ".yaml")
    values = ",".join(map(json.dumps, ODD_TEXTS[1:5]))
    words = ["sweep", "--vary", f"title={values}", "--duration=0.02", "--collect=time"]
    talus(*words, "-o", "whole", "--", odd + ".yaml")
    script = talus(*words, f"--output={odd}", "--slurm", "--shards=2", "-j2", "--budget=0",
                   "--report=r $x.json", "--junit=j.xml", "--", odd + ".yaml").stdout
    assert not Path(odd).exists()
    directives = {line.split()[1] for line in script.splitlines() if line.startswith("#SBATCH")}
    assert directives >= {"--array=0-1", "--cpus-per-task=2", "--signal=USR1@300", "--requeue",
                          "--open-mode=append"}
    assert not set("".join(directives)) & set("'\"$`") and "--hold" not in directives
    Path("job.sh").write_text(script)
    stand_in("srun", 'shift 2; exec "$@"')
    stand_in("scontrol", 'echo "$*" >>requeues')
    slurm = {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "SLURM_ARRAY_JOB_ID": "9",
             "SLURM_CPUS_PER_TASK": "2"}

    def job(shard):
        return subprocess.run(["bash", Path("job.sh").resolve()], cwd="/", capture_output=True,
                              env={**os.environ, **slurm, "SLURM_ARRAY_TASK_ID": shard}).returncode

    assert [job(shard) for shard in "011"] == [75, 75, 0] and not Path(odd, "cases.csv").exists()
    assert job("0") == 0 and results(odd) == results("whole")
    assert Path("requeues").read_text() == "requeue 9_0\nrequeue 9_1\n"
    assert {"r $x-0.json", "r $x-1.json", "j.xml"} <= set(os.listdir())
    assert not {"x", "y"} & set(os.listdir())
    assert "--array=0-999\n" in talus("sweep", "scene.yaml", "-o", "out", "--seeds", 5000,
                                      "--slurm").stdout
