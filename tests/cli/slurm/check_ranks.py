"""Runs on MPI ranks under a real Slurm: `make check-slurm`. It needs Open MPI, and Slurm's plugin
for PMIx."""

import json
import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["cluster"]

OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
WAVE = """\
dimensions: 2
duration: 2
output: {every: 0.5}
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [2.4, 0.6]}}
  crate: {shape: {type: box, size: [0.3, 0.08]}, position: [0.8, 0.17], density: 400}
fluids:
  water: {spacing: 0.02, fill: {type: box, min: [0, 0], max: [1.8, 0.12]}}
"""


@pytest.fixture(autouse=True)
def open_mpi(talus, slurm, monkeypatch):
    if "MPI: Open MPI" not in talus("--version").stdout:
        pytest.skip("needs a talus with Open MPI")
    for name, value in OPEN_MPI.items():
        monkeypatch.setitem(slurm.environment, name, value)


def outcome(slurm, job):
    (fields,) = slurm.finish(job)
    return fields["JobState"], int(fields["Restarts"]), Path(f"talus-{job}.log").read_text()


@pytest.mark.parametrize("script, whom", [("ranks-srun.sh", []), ("ranks-mpirun.sh", ["--batch"])])
def test_ranks_are_requeued_and_have_the_bytes_of_a_plain_run(talus, slurm, script, whom):
    scene = talus.scene(WAVE, "a $b.yaml")
    path = talus.source / "scenes" / "jobs" / script
    job = slurm.submit(path, scene, "-o", "out.h5", "--report", "report.json")
    slurm.wait_until(Path("out.h5.partial").exists)
    slurm("scancel", "--signal=USR1", *whom, job)
    state, restarts, log = outcome(slurm, job)
    assert (state, restarts) == ("COMPLETED", 1), log
    assert log.count("stopped by signal") == log.count("resuming after step") == 1
    assert json.loads(Path("report.json").read_text())["ranks"] == 4
    talus("run", scene, "-o", "whole.h5")
    assert Path("out.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_a_killed_rank_ends_a_step_that_srun_would_not(talus, slurm):
    task = "echo $$ >pid$SLURM_PROCID; exec talus run scene.yaml --duration=1e4 --resume"
    talus.scene(WAVE)
    job = slurm.submit("--ntasks=3", "--output=talus-%j.log", "--wrap",
                       f"srun --mpi=pmix sh -c '{task} --checkpoint-every=0.1'")
    slurm.wait_until(Path("scene.h5.ckpt").exists)
    os.kill(int(Path("pid1").read_text()), signal.SIGKILL)
    state, _, log = outcome(slurm, job)
    assert state == "FAILED" and log.count("error: rank 1 on ") == 1, log
    done = slurm.run("srun", "--mpi=pmix", "--kill-on-bad-exit", "--ntasks=2",
                     "sh", "-c", f"{task} --budget=0")
    assert done.returncode == 75 and "resuming after step" in done.stderr


def test_tasks_that_are_no_ranks_are_refused_and_a_batch_script_runs_once(talus, slurm):
    words = ["talus", "run", str(talus.scene(WAVE)), "--duration=0.01"]
    for kind in "none", "pmi2":
        done = slurm.run("srun", f"--mpi={kind}", "--ntasks=3", *words)
        assert done.returncode == 2 and done.stderr.count("--mpi=pmix") == 1, done.stderr
    assert not list(Path().glob("*.h5*"))
    job = slurm.submit("--ntasks=4", "--output=talus-%j.log", "--wrap", " ".join(words))
    state, _, log = outcome(slurm, job)
    assert state == "COMPLETED" and log.count("complete") == 1
