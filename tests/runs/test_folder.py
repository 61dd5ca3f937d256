"""Whatever happens to a job, an existing run stays whole and the user gets a plain message."""

import errno
import json
import os
import random
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from fastapi.testclient import TestClient

import sorbkit
from sorbkit.runs.folder import building, claim
from sorbkit.web.server import create_app

pytestmark = pytest.mark.slow
KILLS = 40 if os.environ.get("SORBKIT_EXAMPLES") == "fuzz" else 3
DAMAGES = {
    "cut": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "other JSON": lambda data: b"[]",
    "digits": lambda data: data.replace(b"1", b"7") if b"1" in data else data + b"7",
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "deleted": lambda data: None,
}


def test_overwriting_needs_asking_and_keeps_the_users_files(lab_model, lab_run, tmp_path):
    (lab_run / "notes.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(sorbkit.InputError, match="overwrite=True"):
        lab_model.save(lab_run)
    lab_model.save(lab_run, overwrite=True)
    assert (lab_run / "notes.txt").read_text(encoding="utf-8") == "mine"
    with pytest.raises(sorbkit.InputError, match="not written by sorbkit"):
        lab_model.save(tmp_path, overwrite=True)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def fitting(folder, *options, **process_options):
    command = [sys.executable, "-m", "sorbkit", "fit", "t.csv", "-o", "run", "--overwrite", *map(str, options)]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **process_options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def reach(process, stage):
    assert any(stage in line for line in process.stderr)


@pytest.fixture(scope="module")
def first_fit(small, tmp_path_factory):
    """A folder with a table and its whole run, and how long the fit took."""
    folder, start = tmp_path_factory.mktemp("fitted"), time.monotonic()
    small.to_csv(folder / "t.csv", index=False)
    with fitting(folder, "--jobs", 1) as process:
        assert b"Traceback" not in process.communicate()[1] and process.returncode == 0
    return folder, time.monotonic() - start


@pytest.fixture
def run(first_fit, tmp_path):
    return shutil.copytree(first_fit[0], tmp_path, dirs_exist_ok=True) / "run"


def test_a_fit_killed_at_any_moment_leaves_the_old_run_or_the_new(run, first_fit):
    for seed in range(1, KILLS + 1):
        before = contents(run)
        with fitting(run.parent, "--jobs", 1, "--seed", seed):
            time.sleep(first_fit[1] * (seed - random.Random(seed).random()) / KILLS)
        model, after = sorbkit.load(run), contents(run)
        if after != before:
            assert model.settings.seed == json.loads(after[Path("summary.json")])["settings"]["seed"] == seed
            assert {Path(line.split("\t")[0]) for line in after.pop(Path(".sorbkit")).decode().splitlines()} == set(
                after
            )
    model.save(run, overwrite=True)
    assert sorted(path.name for path in run.parent.iterdir()) == ["run", "t.csv"]


def test_kills_while_saving_leave_a_whole_run(lab_run, lab_model, lab):
    script = (
        "import sys, sorbkit\n"
        "model = sorbkit.load(sys.argv[1])\n"
        "print(flush=True)\n"
        "while True: model.save(sys.argv[1], overwrite=True)"
    )
    for seed in range(KILLS):
        with subprocess.Popen([sys.executable, "-c", script, lab_run], stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(random.Random(seed).uniform(0.05, 0.6))
            process.kill()
        assert sorbkit.load(lab_run).predict(lab[:5]).equals(lab_model.predict(lab[:5]))


def test_a_kill_between_the_two_renames_is_undone(run):
    before = contents(run)
    with claim(run, overwrite=True):
        run.rename(run.with_name(".run.previous"))
        with pytest.raises(sorbkit.InputError, match="another sorbkit"):  # its writer is still alive
            sorbkit.load(run)
    sorbkit.load(run)
    assert contents(run) == before


@pytest.mark.skipif(psutil.cpu_count() < 2, reason="one core runs no workers")
def test_a_killed_worker_is_a_plain_message(run):
    before = contents(run.parent)
    with fitting(run.parent, "--jobs", 2) as process:
        reach(process, b"Drawing")
        for child in psutil.Process(process.pid).children(recursive=True):
            if "resource_tracker" not in " ".join(child.cmdline()) and not child.children():
                child.kill()
        message = process.communicate()[1]
    assert process.returncode == 2 and b"worker process was killed" in message and b"Traceback" not in message
    assert contents(run.parent) == before


@pytest.mark.skipif(sys.platform == "win32", reason="a test cannot press Ctrl+C in another console")
def test_ctrl_c_is_a_plain_message(run):
    before = contents(run.parent)
    with fitting(run.parent, "--jobs", 2, start_new_session=True) as process:
        reach(process, b"Drawing")
        os.killpg(process.pid, signal.SIGINT)
        message = process.communicate()[1]
    assert b"interrupted" in message and b"Traceback" not in message and contents(run.parent) == before


def test_a_second_fit_at_one_path_is_refused_whatever_its_temporary_folder(run, tmp_path_factory):
    elsewhere = os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("other"))}
    before = contents(run.parent)
    with claim(run, overwrite=True), fitting(run.parent, env=elsewhere) as second:
        assert b"another sorbkit" in second.communicate()[1] and second.returncode == 2
    assert contents(run.parent) == before


@pytest.mark.parametrize(
    ("method", "code"),
    [("write_text", errno.ENOSPC), ("write_bytes", errno.ENOSPC), ("mkdir", errno.EROFS), ("rename", errno.EACCES)],
)
def test_a_full_or_read_only_disk_damages_nothing(cli, run, monkeypatch, method, code):
    def fail(*_, **__):
        raise OSError(code, "refused by the test")

    shutil.copytree(run, "new")
    Path("assay.csv").write_text("C0 (mg/L),Dose (g/L),q (mg/g)\n50,1,30\n", encoding="utf-8")
    before = contents(run.parent)
    with monkeypatch.context() as patch:
        patch.setattr(Path, method, fail)
        result = cli("calibrate", "run", "assay.csv", "-o", "new", "--overwrite")
    assert result.status == 2 and "cannot be written" in result.err and contents(run.parent) == before


@pytest.mark.parametrize("name", ["run", "run/model", "run/tables.xlsx", "out.csv"])
def test_what_is_read_only_is_left_alone(cli, run, name):
    if sys.platform == "win32" and Path(name).is_dir():
        pytest.skip("a folder's read-only mark protects nothing there")
    assert cli("predict", "run", "t.csv", "-o", "out.csv").status == 0
    before, mode = contents(run.parent), Path(name).stat().st_mode
    Path(name).chmod(stat.S_IRUSR | stat.S_IXUSR)
    command = "predict run t.csv -o out.csv --confidence 0.5" if name == "out.csv" else "fit t.csv -o run --overwrite"
    result = cli(*command.split())
    Path(name).chmod(mode)
    assert result.status == 2 and "read-only" in result.err and contents(run.parent) == before


def test_a_file_that_is_open_elsewhere_stays_whole(run):
    """Windows refuses to replace it; other systems leave the reader the old file."""
    model, before = sorbkit.load(run), contents(run)
    with (run / "tables.xlsx").open("rb") as opened:
        try:
            model.save(run, overwrite=True)
        except sorbkit.InputError as error:
            assert "Close it in any other program" in str(error) and contents(run) == before
        assert opened.read() == before[Path("tables.xlsx")]
    assert sorbkit.load(run).settings == model.settings


def test_finished_work_is_kept_if_the_old_run_will_not_move(run, monkeypatch):
    before, rename = contents(run), Path.rename

    def held_open(path, to):
        if path == run:
            raise PermissionError(errno.EACCES, "in use")
        return rename(path, to)

    monkeypatch.setattr(Path, "rename", held_open)
    with pytest.raises(sorbkit.InputError, match=r"Close it.*run \(new\)"), building(run) as folder:
        (folder / "report.html").write_bytes(b"new")
    assert contents(run) == before and (run.parent / "run (new)/report.html").read_bytes() == b"new"


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damaged_file_is_harmless_or_named(cli, run, damage, capsys):
    assert cli("predict", "run", "t.csv", "-o", "out.csv").status == 0
    Path("assay.csv").write_text("C0 (mg/L),Dose (g/L),q (mg/g)\n50,1,30\n", encoding="utf-8")
    expected, app = Path("out.csv").read_bytes(), TestClient(create_app(run.parent), base_url="http://127.0.0.1")
    for file in (*run.glob("*.*"), *run.glob("model/*"), run / "figures/parity.png"):
        intact = file.read_bytes()
        file.unlink() if (damaged := DAMAGES[damage](intact)) is None else file.write_bytes(damaged)
        predicted = cli("predict", "run", "t.csv", "-o", "out.csv")
        if file.parent.name == "model":
            assert predicted.status == 2 and (file.name in predicted.err or "newer" in predicted.err)
        else:
            assert predicted.status == 0 and Path("out.csv").read_bytes() == expected
            calibrated = cli("calibrate", "run", "assay.csv", "-o", "new", "--overwrite")
            assert calibrated.status == 0 or "summary.json is damaged" in calibrated.err
        assert app.get("/").status_code == 200 and app.get("/runs/run").status_code < 500
        file.write_bytes(intact)
        capsys.readouterr()  # the app's remarks are not the next command's


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_in_a_run_does_not_leak_its_target(cli, run):
    Path("assay.csv").write_text("C0 (mg/L),Dose (g/L),q (mg/g)\n50,1,30\n", encoding="utf-8")
    (run / "figures/private.png").symlink_to(run.parent / "t.csv")
    assert cli("calibrate", "run", "assay.csv", "-o", "new").status == 0
    assert Path("new/figures/parity.png").exists() and not Path("new/figures/private.png").exists()
