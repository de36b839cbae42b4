"""Runs in namespaces of its own, with no network but loopback and with an empty /etc/slurm."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import local_slurm
import pytest
import yaml
from local_slurm import output_of, wait_for
from studies import REPOSITORY, Study, assert_same_arrays

OBSTACLE = local_slurm.obstacle()


@pytest.mark.skipif(bool(OBSTACLE) and not os.getenv("CI"), reason=OBSTACLE or "")
def test_a_study_on_slurm_survives_a_cancelled_job_and_equals_a_local_one(built, tmp_path):
    study = Study(tmp_path / "on the cluster")
    study.change(compare=[{"task": "pendulum", "modes": ["position"]}], max_job_minutes=2e-5)
    profile = study.folder / "profiles/slurm/config.yaml"
    # This Slurm keeps no accounts.
    site = {
        "slurm-status-command": "squeue",
        "slurm-init-seconds-before-status-checks": 6,
        "seconds-between-status-checks": 6,
    }
    profile.write_text(yaml.safe_dump(yaml.safe_load(profile.read_text()) | site))

    inside = f"""
        mount -t tmpfs none {local_slurm.SYSTEM_CONFIG.parent}
        ip link set lo up
        ip address add 127.0.0.2/8 dev lo  # lets the host's name resolve
        export PYTHONPATH={shlex.quote(str(REPOSITORY / "tests"))}:$PYTHONPATH
        exec {shlex.join([sys.executable, __file__])}
    """
    subprocess.run(["unshare", "--net", "--mount", "sh", "-ec", inside], cwd=study.folder, check=True, timeout=600)

    states = (study.folder / "states.txt").read_text().split()
    assert states.count("CANCELLED") == 1
    assert states.count("COMPLETED") >= 5
    assert_same_arrays(study.arrays(), {name: arrays for name, arrays in built.arrays().items() if "position" in name})


def run_on_slurm():
    study = Study(Path.cwd(), yaml.safe_load(Path("mine.yaml").read_text()))
    with tempfile.TemporaryDirectory() as folder, local_slurm.running_slurm(Path(folder)):
        assert local_slurm.addresses_listened_on() == {"127.0.0.1"}
        command = study.command("landscapes", "gradients", "evaluate", "--profile", "profiles/slurm")
        with subprocess.Popen(command) as snakemake:
            job = wait_for(lambda: output_of("squeue", "-h", "-t", "RUNNING", "-o", "%i"))
            subprocess.run(["scancel", job], check=True)
        Path("states.txt").write_text(output_of("squeue", "-h", "-t", "all", "-o", "%T"))
    sys.exit(snakemake.returncode)


if __name__ == "__main__":
    run_on_slurm()
