"""The fixture `slurm`: a private cluster of one node, on 127.0.0.1 and in a temporary folder.

A file of tests gets it with `pytest_plugins = ["cluster"]`. Debian: slurmctld slurmd slurm-client
munge. Their services need not run, and no file of theirs in /etc is read.
"""

import getpass
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

CPUS = 8  # whatever the machine has: room for four tasks of two threads
SECONDS_TO_WAIT = 600  # only to end a hang
PROGRAMS = "munged slurmctld slurmd sbatch srun scontrol scancel squeue sinfo".split()
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}
FOREIGN = ("SLURM", "SBATCH_", "SRUN_", "SQUEUE_", "SINFO_", "SCANCEL_", "OMP_NUM_THREADS")

CONFIGURATION = """\
ClusterName=talus
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdLogFile={folder}/steps.log
PlugStackConfig={folder}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=15
NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus} RealMemory=4000
PartitionName=all Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


class Cluster:
    """Calling it runs one of Slurm's commands, and gives what that printed."""

    def __init__(self, folder, program):
        self.folder = folder
        self.daemons = []
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(FOREIGN)}
        self.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        self.environment["PATH"] = f"{program.parent}:{os.environ['PATH']}:/usr/sbin"

    def __call__(self, *words, status=0):
        done = self.run(*words)
        assert status in (None, done.returncode), f"status {done.returncode}: {done.stderr}"
        return done.stdout

    def run(self, *words):
        return subprocess.run(list(map(str, words)), env=self.environment, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=SECONDS_TO_WAIT)

    def submit(self, *words):
        """Gives the id of the job, or of the array. Jobs find the built talus in their PATH."""
        return self("sbatch", "--parsable", *words).strip()

    def jobs(self, job):
        """The fields that scontrol shows, for the job or for each of an array."""
        lines = self("scontrol", "--oneliner", "show", "job", job).splitlines()
        return [dict(re.findall(r"(?:^| )(\w+)=(\S*)", line)) for line in lines
                if line.startswith("JobId=")]

    def release(self, job):
        """Starts what was requeued, which Slurm would hold back for two minutes."""
        for each in self.jobs(job):
            if each["JobState"] == "PENDING" and each["Reason"] == "BeginTime":
                name = f"{job}_{each['ArrayTaskId']}" if "ArrayTaskId" in each else job
                self("scontrol", "update", f"jobid={name}", "starttime=now", status=None)

    def finish(self, job):
        """Waits through its requeues until it has ended. Gives its `jobs`."""
        def ended():
            self.release(job)
            found = self.jobs(job)
            return all(each["JobState"] in ENDED for each in found) and found

        return self.wait_until(ended)

    def wait_until(self, holds):
        deadline = time.monotonic() + SECONDS_TO_WAIT
        while not (found := holds()):
            alive = all(daemon.poll() is None for daemon in self.daemons)
            assert alive and time.monotonic() < deadline, self.logs()
            time.sleep(0.3)
        return found

    def logs(self):
        return "\n".join(f"{path.name}:\n{path.read_text(errors='replace')[-2000:]}"
                         for path in sorted(self.folder.glob("*.log")))

    def start_daemon(self, *words):
        with open(self.folder / f"{words[0]}.log", "wb") as log:
            self.daemons.append(subprocess.Popen(
                words, env=self.environment, cwd=self.folder, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, start_new_session=True))

    def start(self):
        folder = self.folder
        path = self.environment["PATH"]
        missing = [name for name in PROGRAMS if not shutil.which(name, path=path)]
        assert not missing, f"{missing} are not installed"
        for name in "state", "spool":
            (folder / name).mkdir()
        (folder / "plugstack.conf").touch()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().partition(".")[0], ports=free_ports(2),
            user=getpass.getuser(), folder=folder, cpus=CPUS))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.start_daemon("munged", "-F", "--force", f"--socket={folder}/munge.socket", *files)
        self.wait_until((folder / "munge.socket").exists)
        self.start_daemon("slurmctld", "-D")
        self.start_daemon("slurmd", "-D")
        self.wait_until(lambda: self("sinfo", "--noheader", "--format=%T", status=None) == "idle\n")

    def cancel_all(self):
        self("scancel", "--partition=all")
        self.wait_until(lambda: self("squeue", "--noheader") == "")

    def stop(self):
        for daemon in reversed(self.daemons):
            daemon.terminate()
            try:
                daemon.wait(30)
            except subprocess.TimeoutExpired:
                daemon.kill()
                daemon.wait()


@pytest.fixture(scope="session")
def cluster(talus):
    # Not under pytest's folder: the path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="talus-slurm-") as folder:
        made = Cluster(Path(folder), talus.program)
        try:
            made.start()
            yield made
        finally:
            made.stop()


@pytest.fixture
def slurm(cluster):
    """The cluster, which is empty again after each test."""
    yield cluster
    cluster.cancel_all()
