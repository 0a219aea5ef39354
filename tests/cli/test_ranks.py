"""One run shared by MPI ranks: the same bytes as alone, stopping, failures and refusals."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest

# Open MPI stays on this machine, and does not wait before it ends a job's other ranks.
OPEN_MPI = {
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
SEPARATE = "TALUS_SEPARATE_TASKS"
SECONDS_A_JOB = 300  # only to end a hang

# Each is at least four blocks of particles long, and has them cross from one to the next.
FLOATS = """\
dimensions: 2
duration: 0.1
output: {every: 0.02, snapshot_every: 0.05, particles: [id, position, velocity, vorticity]}
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [2.4, 0.6]}}
  crate: {shape: {type: box, size: [0.5, 0.08]}, position: [0.8, 0.17], density: 400}
  ball: {shape: {type: circle, radius: 0.06}, position: [1.6, 0.24], velocity: [0, -1]}
fluids:
  water: {spacing: 0.02, fill: {type: box, min: [0, 0], max: [2.2, 0.16], velocity: [0.5, 0]}}
probes:
  depth: {type: level, position: [1.2, 0]}
  front: {type: extent, fluid: water, direction: [1, 0]}
"""
SCENES = {
    "floats": FLOATS,
    "emitter and drain": """\
        dimensions: 2
        duration: 0.1
        bodies:
          tank: {shape: {type: container, min: [0, 0], max: [2.4, 0.6]}}
        fluids:
          water:
            spacing: 0.02
            fill: {type: box, min: [0, 0], max: [2.4, 0.1]}
            emitters:
              jet: {position: [0.7, 0.18], direction: [1, -0.7], radius: 0.04, speed: 2}
            drains:
              plug: {type: box, min: [1.5, 0], max: [1.7, 0.04], start: 0.02}
        expect:
          - {series: fluids.water.emitted, at: end, above: 20}
          - {series: fluids.water.drained, at: end, above: 20}
        """,
    "sand": """\
        dimensions: 2
        duration: 0.1
        bodies:
          ground: {shape: {type: plane}}
          stone: {shape: {type: circle, radius: 0.08}, position: [1.3, 0.21], velocity: [1, -1]}
        fluids:
          sand:
            preset: sand
            elastic_modulus: 2e5
            spacing: 0.02
            fill: {type: box, min: [0, 0], max: [3.2, 0.12], velocity: [1, 0]}
        """,
    "cloth": """\
        duration: 0.05
        bodies:
          tank: {shape: {type: container, min: [0, 0, 0], max: [3.4, 0.16, 0.6]}}
        deformables:
          sheet:
            {type: cloth, size: [2.4, 0.12], cells: [20, 1], position: [1.7, 0.08, 0.14],
             velocity: [0, 0, -1], radius: 0.01}
        fluids:
          water:
            spacing: 0.04
            fill: {type: box, min: [0, 0, 0], max: [3.28, 0.16, 0.12], velocity: [0.5, 0, 0]}
        expect:
          - {series: fluids.water.deformables.sheet.wetted_area, at: end, above: 0}
        """,
    "periodic sides": """\
        dimensions: 2
        duration: 0.1
        bounds: {min: [0, -0.1], max: [2.4, 0.4], periodic: [x]}
        bodies:
          bed: {shape: {type: plane}}
          bump: {type: static, shape: {type: circle, radius: 0.05}, position: [2.3, 0]}
        fluids:
          water: {spacing: 0.02, fill: {type: box, min: [0, 0], max: [2.4, 0.1], velocity: [1, 0]}}
        """,
}


class Ranks:
    """Starts the command through mpirun."""

    def __init__(self, talus, open_mpi):
        self.talus = talus
        root = ["--allow-run-as-root"] * (os.getuid() == 0)
        self.options = ["--oversubscribe", "--bind-to", "none", *root] if open_mpi else []

    @contextmanager
    def start(self, count, *words, program=None, env=None):
        """Gives the Popen of mpirun, and leaves none running."""
        line = ["mpirun", *self.options, "-n", count, *(program or [self.talus.program]), *words]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = {**os.environ, **OPEN_MPI, **(env or {})}
        with subprocess.Popen([*map(str, line)], env=environment, text=True, **pipes) as job:
            try:
                yield job
            finally:
                job.terminate()

    def __call__(self, count, *words, status=0, input="", **options):
        with self.start(count, *words, **options) as job:
            return finish(job, status, input)

    @contextmanager
    def running(self, count, *words):
        """A run that does not end, once it has a checkpoint. Gives mpirun and the ranks' ids."""
        note = 'echo $$ >"pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"; exec "$@"'
        program = ["sh", "-c", note, "sh", self.talus.program]
        words = ["run", "scene.yaml", "--duration=1e4", "-j1", "--checkpoint-every=0.05", *words]
        with self.start(count, *words, program=program) as job:
            while not Path("scene.h5.ckptold").exists():
                assert job.poll() is None, job.stderr.read()
                time.sleep(0.01)
            yield job, [int(Path(f"pid{rank}").read_text()) for rank in range(count)]


def finish(job, status, input=""):
    out, err = job.communicate(input, timeout=SECONDS_A_JOB)
    assert status in (None, job.returncode), f"status {job.returncode}: {err}"
    return subprocess.CompletedProcess(job.args, job.returncode, out, err)


@pytest.fixture(scope="session")
def ranks(talus):
    if "MPI: none" in talus("--version").stdout or not shutil.which("mpirun"):
        pytest.skip("needs a talus with MPI, and mpirun")
    about = subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout
    made = Ranks(talus, "Open MPI" in about)
    if "No network interfaces" in made(1, program=["true"], status=None).stderr:
        pytest.skip("Open MPI 5 takes the loopback only if there is no other, as under unshare -n")
    return made


def same(path, other):
    return Path(path).read_bytes() == Path(other).read_bytes()


def read_json(path):
    return json.loads(Path(path).read_text())


def assert_resumes(talus, ranks, count):
    """What a run of `running` has left goes on, with the hashes of an unbroken one."""
    words = ["run", "scene.yaml", "--duration=1e4", "-j1", "--resume", "--budget=0", "--json"]
    done = ranks(count, *words, status=75)
    assert "resuming after step" in done.stderr
    assert "the same in" in talus("replay", "scene.h5.partial", "-j1").stdout


@pytest.mark.parametrize("name", SCENES)
def test_any_number_of_ranks_gives_the_bytes_of_a_plain_run(talus, ranks, name):
    plain = talus.record(SCENES[name], "-j1")
    for count in 1, 2, 3, 4:
        words = ["-o", f"{count}.h5", "--json", "--report", f"{count}.json"]
        done = ranks(count, "run", "scene.yaml", "-j", 2 if count == 2 else 1, *words)
        assert json.loads(done.stdout)["ranks"] == read_json(f"{count}.json")["ranks"] == count
        assert same(plain, f"{count}.h5"), talus("diff", plain, f"{count}.h5", status=None).stdout
    with h5py.File(plain) as file:
        total = sum(fluid["count"][0] for fluid in file["fluids"].values())
    for rank in read_json("4.json")["by_rank"]:
        assert 0 < rank["traffic"]["most_particles"] < 0.75 * total
        assert rank["peak_memory"] > 0 and rank["cpu_time"] > 0 and rank["wait_time"] > 0


def test_a_snapshot_has_its_particles_by_fluid_and_id(talus):
    oil = "fluids.oil={density: 900, fill: {type: box, min: [0, 0.16], max: [0.4, 0.3]}}"
    with h5py.File(talus.record(FLOATS, "--set", oil, "--set=output.compression=none")) as file:
        particles = file["snapshots/10/particles"]
        rows = list(zip(particles["fluid"][:], particles["id"][:]))
    assert rows == sorted(rows) and len({fluid for fluid, _ in rows}) == 2


def test_the_transport_carries_more_than_one_piece(talus, ranks):
    program = talus.program.parent / "transport-check"
    if not program.exists():
        pytest.skip("make check builds it")
    ranks(3, 5_000_003, program=[program])


@pytest.mark.parametrize("name", ["floats", "sand"])
def test_a_run_stopped_on_four_ranks_goes_on_with_two_or_none(talus, ranks, name):
    plain = talus.record(SCENES[name], "-j1")
    words = ["-j1", "--resume", "-o", "cut.h5"]
    done = ranks(4, "run", "scene.yaml", *words, "--budget=0", status=75)
    assert done.stderr.count("stopped by --budget after step 1 ") == 1
    talus("run", "scene.yaml", *words, "--budget=0", status=75)
    assert "resuming after step 2 " in ranks(2, "run", "cut.h5.partial", *words).stderr
    assert same(plain, "cut.h5")


def test_ranks_extend_a_run_and_pass_over_a_damaged_checkpoint(talus, ranks):
    plain = talus.record(FLOATS, "-j1")
    words = ["run", "scene.yaml", "-j1", "--resume", "-o", "cut.h5"]
    talus(*words, "--duration=0.03")
    ranks(3, *words, "--budget=0", status=75)
    data = bytearray(Path("cut.h5.ckpt").read_bytes())
    data[len(data) // 2] ^= 1
    Path("cut.h5.ckpt").write_bytes(data)
    assert ranks(2, *words).stderr.count("passing over") == 1
    assert same(plain, "cut.h5")


def test_followers_get_the_scene_and_its_assets_from_the_leader(talus, ranks):
    Path("drops.csv").write_text("x,y\n" + "".join(f"{x / 10},0.4\n" for x in range(1, 20)))
    words = ["run", "-", "--set", "fluids.drops.particles={file: drops.csv}", "-j1", "-o"]
    talus(*words, "plain.h5", input=FLOATS)
    elsewhere = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || cd empty; exec "$@"'
    Path("empty").mkdir()
    ranks(2, *words, "ranks.h5", input=FLOATS, program=["sh", "-c", elsewhere, "sh", talus.program])
    assert same("plain.h5", "ranks.h5") and not os.listdir("empty")


def test_ranks_fork_and_replay(talus, ranks):
    parent = talus.record(FLOATS, "-j1")
    words = ["fork", parent, "--at=0.07", "--set=gravity=[1, -5]", "--set=bodies.ball=null", "-j1"]
    talus(*words, "-o", "plain.h5")
    ranks(3, *words, "-o", "ranks.h5")
    assert same("plain.h5", "ranks.h5")
    ranks(2, "replay", "ranks.h5", "-j1", "-o", "again.h5")
    assert same("plain.h5", "again.h5")
    done = ranks(3, "replay", parent, "--restore", "-j1")
    assert done.stdout.count("the same in 6 frames") == 1


def test_a_scene_without_fluids_is_run_by_the_leader(talus, ranks):
    plain = talus.record("duration: 0.1\nbodies: {ball: {shape: {type: sphere, radius: 1}}}\n")
    done = ranks(2, "run", "scene.yaml", "-o", "ranks.h5", "--json")
    assert done.stderr.count("rank 0 runs it alone") == 1
    assert json.loads(done.stdout)["ranks"] == 1 and same(plain, "ranks.h5")


@pytest.mark.parametrize(
    "change, status, message",
    [
        ("expect={series: totals.mass, below: 0}", 1, "missed"),
        ("fluids.water.spasing=1", 2, "spasing"),
        ("solver.particles.max=10", 2, "solver.particles.max"),
        ("gravity=[0, 'if(t > 0.02, -1e30, -9.81)']", 3, "step 3"),
    ],
)
def test_statuses_come_through_with_each_message_once(talus, ranks, change, status, message):
    words = ["run", talus.scene(FLOATS), "--set", change, "-j1", "--force"]
    alone = talus(*words, status=status).stderr
    assert message in alone
    shared = ranks(3, *words, status=status).stderr
    assert alone in shared and shared.count("error:") == alone.count("error:")


def test_a_journal_that_cannot_grow_is_status_4(talus, ranks):
    talus.scene(FLOATS)
    with ranks.running(2) as (job, processes):
        size = Path("scene.h5.partial").stat().st_size
        resource.prlimit(processes[0], resource.RLIMIT_FSIZE, (size, size))
        assert "File too large" in finish(job, 4).stderr
    assert_resumes(talus, ranks, 3)


@pytest.mark.parametrize(
    "target, number", [("mpirun", signal.SIGUSR1), (2, signal.SIGTERM), (0, signal.SIGINT)]
)
def test_a_signal_to_all_or_one_gives_a_checkpoint_and_75(talus, ranks, target, number):
    talus.scene(FLOATS)
    with ranks.running(3, "--report=report.json") as (job, processes):
        os.kill(job.pid if target == "mpirun" else processes[target], number)
        message = finish(job, 75).stderr
    assert message.count(f"stopped by signal {number:d} ") == 1 and "error" not in message
    step = read_json("report.json")["steps"]
    words = ["run", "scene.yaml", "--duration=1e4", "--resume", "--budget=0"]
    assert f"resuming after step {step} " in talus(*words, status=75).stderr


@pytest.mark.parametrize(
    "rank, number", [(0, signal.SIGKILL), (2, signal.SIGKILL), (1, signal.SIGSEGV)]
)
def test_a_rank_that_dies_ends_the_job_and_that_resumes(talus, ranks, rank, number):
    talus.scene(FLOATS)
    with ranks.running(3) as (job, processes):
        resource.prlimit(processes[rank], resource.RLIMIT_CORE, (0, 0))
        os.kill(processes[rank], number)
        done = finish(job, None)
    assert done.returncode not in (0, 75)
    assert f"rank {rank} " in done.stderr or f"PID {processes[rank]} " in done.stdout  # Hydra's
    assert_resumes(talus, ranks, 2)


def test_a_rank_without_memory_names_itself(talus, ranks):
    talus.scene(FLOATS)
    flood = "{position: [1.2, 30], direction: [0, 1], size: 40, speed: 10, start: 0.5}"
    with ranks.running(2, f"--set=fluids.water.emitters.flood={flood}") as (job, processes):
        resource.prlimit(processes[1], resource.RLIMIT_DATA, (1, 1))
        message = finish(job, 4).stderr
    assert "error: rank 1 on " in message and "memory" in message.lower()


def test_ranks_of_a_node_share_its_cpus(talus, ranks):
    words = ["run", talus.scene(FLOATS), "--duration=0.01", "--force", "--report=report.json"]
    talus(*words)
    cpus = read_json("report.json")["threads"]
    for env, threads in ({}, max(cpus // 2, 1)), ({"OMP_NUM_THREADS": "3"}, 3):
        ranks(2, *words, env=env)
        assert [rank["threads"] for rank in read_json("report.json")["by_rank"]] == [threads] * 2


def test_the_least_memory_of_any_rank_counts(talus, ranks):
    limit = '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || ulimit -d 500000; exec "$@"'
    words = ["run", talus.scene(FLOATS), "--set=fluids.water.spacing=0.0001"]
    program = ["sh", "-c", limit, "sh", talus.program]
    assert "there is 512 MB" in ranks(2, *words, program=program, status=2).stderr


def test_tasks_with_commands_of_their_own_must_say_so(talus, ranks):
    own = 'exec "$@" -o "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}.h5"'
    program = ["sh", "-c", own, "sh", talus.program]
    words = ["run", talus.scene(talus.tank[2])]
    message = ranks(2, *words, program=program, status=2).stderr
    assert message.count("command lines") == 1 and SEPARATE in message
    assert not list(Path().glob("*.h5*"))
    ranks(2, *words, program=program, env={SEPARATE: "1"})
    assert same("0.h5", "1.h5")


def test_the_benchmark_sets_two_ranks_against_one(talus, ranks):
    driver = talus.source / "scenes" / "bench" / "bench.py"
    words = ["ranks", "--talus", talus.program, "--particles=100", "--duration=0.1", "--rounds=1"]
    table = subprocess.check_output([sys.executable, "-B", driver, *words], encoding="utf-8")
    assert "| ≥ 1.6 × |" in table and "| ≤ 65 % |" in table
    assert "| Distinct hashes from one rank and two | 1 |" in table


LAUNCHERS = {
    "Open MPI": {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "4"},
    "Hydra": {"PMI_RANK": "0", "PMI_SIZE": "4", "MPI_LOCALNRANKS": "4"},
    "srun": {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4"},
    "PMIx": {"PMIX_RANK": "1"},
}


@pytest.fixture
def without_mpi(talus):
    """Runs a copy of the program, which finds no module beside it."""
    program = shutil.copy(talus.program, Path.cwd())

    def run(*words, env):
        options = {"env": {**os.environ, **env}, "capture_output": True, "text": True}
        return subprocess.run([program, *words], **options)

    if "MPI: none" not in run("--version", env={}).stdout:
        pytest.skip("it finds an installed module")
    return run


def test_without_mpi_several_tasks_are_refused(talus, without_mpi):
    talus.scene(talus.tank[2])
    for env in LAUNCHERS.values():
        done = without_mpi("run", "scene.yaml", env=env)
        assert done.returncode == 2 and done.stderr.count("\n") == 1
        assert "MPI" in done.stderr and SEPARATE in done.stderr
    done = without_mpi("run", "scene.yaml", env={**LAUNCHERS["srun"], "SLURM_PROCID": "3"})
    assert (done.returncode, done.stderr) == (2, "")
    assert not list(Path().glob("*.h5*"))
    assert without_mpi("run", "scene.yaml", env={**env, SEPARATE: "1"}).returncode == 0


def test_srun_without_the_right_mpi_is_refused(talus, ranks):
    done = talus("run", talus.scene(FLOATS), env={**OPEN_MPI, **LAUNCHERS["srun"]}, status=2)
    assert "--mpi=pmix" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "env",
    [
        {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "4", "SLURM_NPROCS": "4", "SLURM_PROCID": "0"},
        {**LAUNCHERS["srun"], "SLURM_PTY_PORT": "1"},
        {**LAUNCHERS["srun"], "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"},
    ],
    ids=["batch script", "shell of srun", "one rank in a job"],
)
def test_one_process_in_a_job_of_several_tasks_runs_alone(talus, env):
    done = talus("run", talus.scene(talus.tank[2]), "--json", env=env)
    assert json.loads(done.stdout)["ranks"] == 1


def test_other_commands_refuse_several_tasks_if_they_write_files(talus):
    recording = talus.record(talus.tank[2])
    env = LAUNCHERS["Open MPI"]
    message = talus("render", recording, "-o", "a.png", env=env, status=2).stderr
    assert "4 tasks" in message and SEPARATE in message and not Path("a.png").exists()
    assert talus("hash", recording, env=env).stdout == talus("hash", recording).stdout
