"""Job scripts under a real Slurm: `make check-slurm`."""

import json
from pathlib import Path

pytest_plugins = ["cluster"]

DRIFT = """\
parameters: {speed: "uniform(1, 2)"}
dimensions: 2
duration: 0.03
gravity: [0, 0]
output: {every: 100}
bodies:
  ball: {shape: {type: sphere, radius: 0.1}, velocity: [speed, 0]}
"""
LONG = 10000  # s of DRIFT: seconds of wall time, in which to signal it
ENDLESS = 1e7


def results(folder):
    paths = [Path(folder, "cases.csv"), *Path(folder).glob("0*/*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def has_begun(journal):
    return Path(journal).exists() and Path(journal).stat().st_size > 0


def outcomes(jobs):
    return sorted((job["JobState"], int(job["Restarts"])) for job in jobs)


def submit_sweep(talus, slurm, *words, sbatch=()):
    Path("job.sh").write_text(talus("sweep", "--slurm", *words).stdout)
    return slurm.submit(*sbatch, "job.sh")


def test_an_array_is_requeued_on_its_signal_and_merges_the_table(talus, slurm):
    odd = "a 'b' \"c\" $(touch x) 100%j\r\n#SBATCH --hold"
    words = [talus.scene(DRIFT, f"{odd}.yaml"), "--vary", f"duration=0.1,0.2,{LONG}",
             "--vary", f"title={json.dumps(odd)},=1+1", "--collect", "bodies.ball.position.x"]
    job = submit_sweep(talus, slurm, *words, "-o", odd, "--shards", 2, "-j2")
    slurm.wait_until(lambda: has_begun(f"{odd}/000/000005.h5.partial"))
    slurm("scancel", "--signal=USR1", f"{job}_1")  # the last, which has the array's own id
    assert outcomes(slurm.finish(job)) == [("COMPLETED", 0), ("COMPLETED", 1)]
    (log,) = Path().glob(f"talus-*-{job}_1.log")
    assert '"exit_status": 75' in log.read_text() and '"exit_status": 0' in log.read_text()
    talus("sweep", *words, "-o", "whole")
    assert results(odd) == results("whole") and not Path("x").exists()


def test_a_budget_requeues_and_a_failed_case_does_not(talus, slurm):
    words = [talus.scene(DRIFT), "--vary", "bodies.ball.shape.radius=1,-1"]
    job = submit_sweep(talus, slurm, *words, "-o", "out", "--budget", 0)
    jobs = slurm.finish(job)
    assert outcomes(jobs) == [("COMPLETED", 2), ("FAILED", 0)]
    assert {each["ExitCode"] for each in jobs} == {"0:0", "2:0"}
    talus("sweep", *words, "-o", "whole", status=2)
    assert results("out") == results("whole")
    Path("out/cases.csv").unlink()
    slurm("bash", "job.sh", "merge", status=2)
    assert results("out") == results("whole")


def test_the_time_limit_requeues_and_scancel_does_not(talus, slurm):
    """With a limit of five minutes, the warning is due at once."""
    job = submit_sweep(talus, slurm, talus.scene(DRIFT), "-o", "out", "--vary",
                       f"duration={ENDLESS}", sbatch=["--time=5"])
    slurm.wait_until(lambda: outcomes(slurm.jobs(job)) == [("PENDING", 1)])
    checkpoint = Path("out/000/000000.h5.ckpt")
    assert checkpoint.exists()
    slurm("scontrol", "update", f"jobid={job}_0", "timelimit=60")
    journal = Path("out/000/000000.h5.partial")
    size = journal.stat().st_size
    slurm.wait_until(lambda: slurm.release(job) or journal.stat().st_size > size)
    slurm("scancel", job)
    assert outcomes(slurm.finish(job)) == [("CANCELLED", 1)]


def test_a_sweep_is_not_run_once_for_each_task(talus, slurm):
    sweep = f"talus sweep {talus.scene(DRIFT)} -o out --seeds 8"
    done = slurm.run("srun", "--ntasks=4", *sweep.split())
    assert done.returncode == 2 and "started as several tasks" in done.stderr
    assert not Path("out").exists()
    slurm("srun", "--ntasks=4", "sh", "-c", f"{sweep} --shard $SLURM_PROCID/4")
    job = slurm.submit("--ntasks=4", "--wrap", f"{sweep} --merge")
    assert outcomes(slurm.finish(job)) == [("COMPLETED", 0)]
    assert len(results("out")) == 9


def test_a_long_run_is_requeued_and_has_the_bytes_of_an_unbroken_one(talus, slurm):
    words = [talus.scene(DRIFT, "a $b.yaml"), "--duration", LONG]
    job = slurm.submit(talus.source / "scenes" / "jobs" / "long-run.sh", *words, "-o", "out.h5")
    slurm.wait_until(lambda: has_begun("out.h5.partial"))
    slurm("scancel", "--signal=USR1", job)
    assert outcomes(slurm.finish(job)) == [("COMPLETED", 1)]
    log = Path(f"talus-{job}.log").read_text()
    assert "stopped by signal" in log and "resuming after step" in log
    talus("run", *words, "-o", "whole.h5")
    assert Path("out.h5").read_bytes() == Path("whole.h5").read_bytes()
