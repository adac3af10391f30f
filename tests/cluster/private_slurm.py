"""A real two-node SLURM that lives in namespaces of its own, on loopback."""

import os
import re
import shutil
import socket
import subprocess

from cluster_tools import PATIENCE, clean_environment, wait_for

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
TOOLS = ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare", "nsenter")
UNSHARE = ("unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")

# The first node has the real host's name and sorts first, so that mpirun starts ranks on it
# directly, as it does on a cluster.
CONFIGURATION = """\
ClusterName=private
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
ReturnToService=2
MessageTimeout=60
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n/spool
TmpFS={folder}/%n
NodeName={host} NodeAddr=127.0.0.1 Port=17001 CPUs=4 RealMemory=8000
NodeName={host}z NodeHostname={host}z NodeAddr=127.0.0.1 Port=17002 CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
"""

# The shell is process 1 of its namespace. When its input closes, even because pytest was killed,
# it ends, and the kernel ends every daemon and job with it.
# Each node needs a host name of its own, or the ranks disagree on which of them share a node.
START = """\
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind hosts /etc/hosts
munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" \
    --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do kill -0 $!; sleep 0.02; done
slurmctld -D &
for node; do
    unshare --uts sh -c 'hostname "$0" && exec slurmd -D -N "$0"' "$node" &
done
touch started
read -r _
"""


def reason_to_skip():
    if os.geteuid() != 0:
        return "a private SLURM needs root"
    if missing := [tool for tool in TOOLS if not shutil.which(tool, path=PATH)]:
        return f"a private SLURM needs {', '.join(missing)} (slurm-wlm, munge, iproute2)"
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        return "a private SLURM needs the right to create namespaces"
    return None


class PrivateSlurm:
    def __init__(self, folder):
        host = socket.gethostname().partition(".")[0]
        nodes = [host, host + "z"]
        for node in nodes:
            (folder / node / "spool").mkdir(parents=True)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
        (folder / "hosts").write_text(f"127.0.0.1 localhost {' '.join(nodes)}\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self.folder = folder
        self.environment = clean_environment() | {
            "PATH": PATH,
            "SLURM_CONF": str(folder / "slurm.conf"),
            "OMPI_MCA_btl": "self,tcp",
        }
        with (folder / "daemons.log").open("w") as log:
            self._holder = subprocess.Popen(
                [*UNSHARE, "bash", "-c", START, "start", *nodes],
                cwd=folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )

    def wait_until_ready(self):
        def is_ready():
            assert self._holder.poll() is None, self.log()
            if not (self.folder / "started").exists() or "Running as primary" not in self.log():
                return False
            return self.ask("sinfo", "--noheader", "--Node", "--format=%T").split() == ["idle"] * 2

        wait_for(is_ready, f"two idle nodes; see {self.folder}/daemons.log")

    def log(self):
        return (self.folder / "daemons.log").read_text()

    def run(self, *command, cwd=None, env=None):
        return subprocess.run(
            ["nsenter", f"--net=/proc/{self._holder.pid}/ns/net", *map(str, command)],
            cwd=cwd,
            env=self.environment | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def ask(self, *command):
        done = self.run(*command)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def describe(self, job):
        return dict(re.findall(r"(\w+)=(\S*)", self.ask("scontrol", "show", "job", job)))

    def wait_for_end(self, job):
        def final_description():
            described = self.describe(job)
            return described["JobState"] not in ("PENDING", "RUNNING", "COMPLETING") and described

        return wait_for(final_description, f"job {job} to end")

    def wait_for_requeue(self, job):
        def is_requeued():
            described = self.describe(job)
            assert described["JobState"] in ("PENDING", "RUNNING", "COMPLETING"), described
            return described["JobState"] == "PENDING" and described["Restarts"] != "0"

        wait_for(is_requeued, f"job {job} to be requeued")

    def warn(self, job):
        """Sends what SLURM sends before a time limit, which it checks only twice a minute."""
        self.ask("scancel", "--batch", "--signal=USR1", job)

    def allow_starts(self, allowed):
        self.ask("scontrol", "update", "PartitionName=main", f"State={'UP' if allowed else 'DOWN'}")

    def clear(self):
        self.ask("scancel", "--partition=main")
        wait_for(lambda: not self.ask("squeue", "--noheader"), "an empty queue")
        self.allow_starts(True)

    def close(self):
        self._holder.communicate(timeout=PATIENCE)
