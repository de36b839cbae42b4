"""A real Slurm of one node, listening on loopback only."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

# srun reads no other path, and Snakemake's plugin strips SLURM_CONF from a job's environment.
SYSTEM_CONFIG = Path("/etc/slurm/slurm.conf")


def obstacle():
    if missing := [name for name in ("munged", "slurmctld", "slurmd", "sbatch") if not shutil.which(name)]:
        return f"Slurm is not installed (no {missing[0]})"
    return "starting Slurm needs root" if os.geteuid() != 0 else None


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@contextmanager
def running_slurm(folder):
    key = folder / "munge.key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o400)
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
AccountingStorageType=accounting_storage/none
MinJobAge=3600
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
EnforcePartLimits=ALL
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES
""")
    munge_files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "log", "seed")]
    daemons = (
        ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *munge_files],
        ["slurmctld", "-D"],
        ["slurmd", "-D", "-N", "localhost"],
    )
    with ExitStack() as cleanup:
        SYSTEM_CONFIG.symlink_to(folder / "slurm.conf")
        for command in daemons:
            environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
            daemon = cleanup.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            cleanup.callback(daemon.send_signal, signal.SIGTERM)
            wait_for((folder / "munge.socket").exists)
        wait_for(lambda: output_of("sinfo", "-h", "-o", "%T") == "idle")
        yield


def addresses_listened_on():
    sockets = psutil.net_connections("tcp")
    return {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.pid and "slurm" in psutil.Process(s.pid).name()}
