import os
import resource
import shutil
import signal
import subprocess
import time

import h5py
import pytest
import toy_envs
from studies import Study, assert_same_arrays, computed

from actionscape.store import hdf5

RUN = "runs/pendulum/torque/seed0.h5"


def test_a_killed_run_restarts_to_the_same_arrays_and_keeps_what_was_finished(built, tmp_path):
    study = Study(tmp_path / "killed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = study.command("landscapes", "gradients", "--cores", "1")
    with subprocess.Popen(command, cwd=study.folder, start_new_session=True, **quiet) as process:
        # With one core, a job's log shows that all jobs before it are finished.
        while process.poll() is None and len(list(study.results.glob("logs/runs/*/*/*.log"))) < 2:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    finished = {path: path.stat().st_mtime_ns for path in study.results.rglob("*.h5")}
    assert 0 < len(finished) < len(built.arrays())

    study.run("--unlock")
    study.run("landscapes", "gradients", "evaluate")
    assert_same_arrays(study.arrays(), built.arrays())
    assert finished == {path: path.stat().st_mtime_ns for path in finished}


def test_a_disk_that_fills_up_leaves_no_file(study, built):
    (study.results / RUN).unlink()
    shutil.rmtree(study.folder / "results/.archive")

    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    done = study.attempt("train", preexec_fn=allow_only_small_files)
    assert "File too large" in done.stdout
    assert not list(study.results.glob("runs/pendulum/torque/*"))
    study.run("train")
    assert_same_arrays(study.arrays(), built.arrays())


@pytest.mark.parametrize("engine", ["fused", "sb3"])
@pytest.mark.slow
def test_a_nan_fails_the_job_with_task_mode_seed_and_step(tmp_path, engine):
    compare = [{"task": "toy_envs:Countdown-v0", "modes": ["native"], "kwargs": {"breaks_at": 300}}]
    study = Study(tmp_path / "broken").change(compare=compare, training={"engine": engine})
    shutil.copy(toy_envs.__file__, study.folder)
    done = study.attempt("train")
    assert done.returncode != 0
    assert "DivergedError: task Countdown-v0, mode native, seed 0, step 299" in done.stdout
    assert not study.arrays()


def test_a_truncated_file_is_named_with_the_remedy(study):
    path = study.results / RUN
    path.write_bytes(path.read_bytes()[:5000])
    message = study.refusal()
    assert f"{RUN} cannot be read" in message
    assert "delete it" in message
    path.unlink()
    assert "restored/runs/pendulum/torque/seed0" in study.pending()
    shutil.rmtree(study.folder / "results/.archive")
    assert "runs/pendulum/torque/seed0" in computed(study.pending())


@pytest.mark.parametrize(
    ("path", "array"), [(RUN, "episodes/return"), ("gradients/pendulum/torque/seed0.h5", "cosine/total")]
)
def test_an_array_zeroed_inside_a_file_is_never_used(study, path, array):
    # Once checked, a file must be checked again however little its size and time tell.
    study.pending()
    path = study.results / path
    before = path.stat()
    with h5py.File(path) as file:
        offset, size = file[array].id.get_offset(), file[array].id.get_storage_size()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "seed0.h5 cannot be read (its arrays are not those that were written)" in study.refusal()
    with pytest.raises(ValueError, match="not those that were written"):
        hdf5.read(path, "checkpoints")


def test_a_file_that_the_user_has_open_is_read_all_the_same(built):
    with h5py.File(built.results / RUN) as file:
        assert hdf5.read(built.results / RUN, "episodes")["step"][-1] == file["episodes/step"][-1]


def test_a_file_of_a_newer_format_is_named_and_left_alone(study):
    with h5py.File(study.results / RUN, "r+") as file:
        file.attrs["format_version"] = 99
    assert f"{RUN} has format 99" in study.refusal()
    with pytest.raises(ValueError, match="Upgrade actionscape"):
        hdf5.read(study.results / RUN)


def test_gains_edited_by_hand_are_neither_used_nor_overwritten(study):
    path = study.results / "gains/pendulum/position.yaml"
    path.write_text(path.read_text().replace("kp: [", "kp: [1", 1))
    assert "position.yaml was edited" in study.refusal()
