import errno
import hashlib
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import sorbkit
from sorbkit.runs.cache import write_cache
from sorbkit.runs.folder import claim

RELEASED = Path(__file__).parent / "runs"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_moved_run_predicts_the_same(model, unseen, literature, tmp_path, caplog):
    calibrated = model.calibrate(unseen[:3])
    calibrated.save(tmp_path / "a")
    loaded = sorbkit.load((tmp_path / "a").rename(tmp_path / "b 炭"))
    pd.testing.assert_frame_equal(loaded.predict(literature), calibrated.predict(literature), check_exact=True)
    assert "rebuilt" not in caplog.text


@pytest.mark.parametrize("run", sorted(RELEASED.glob("format-*")), ids=lambda path: path.name)
def test_runs_of_every_released_format_open(run):
    expected = pd.read_csv(run / "expected.csv", keep_default_na=False, na_values=[""])
    result = sorbkit.load(run).predict(expected.iloc[:, : expected.columns.get_loc("q_pred")])
    assert result["level"].tolist() == expected["level"].tolist()
    assert result[["q_pred", "q_low", "q_high"]].to_numpy() == pytest.approx(
        expected[["q_pred", "q_low", "q_high"]].to_numpy(), rel=0.1
    )


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"[]", lambda data: data.replace(b"1", b"7")],
    ids=range(4),
)
def test_each_damaged_file_is_rebuilt_or_named(lab_run, lab_model, lab, caplog, damage):
    for file in (lab_run / "model").iterdir():
        intact = file.read_bytes()
        file.write_bytes(damage(intact))
        if file.name == "cache.zip":
            assert sorbkit.load(lab_run).predict(lab).equals(lab_model.predict(lab)) and "unchanged" in caplog.text
        else:
            with pytest.raises(sorbkit.InputError, match=r"damaged|newer"):
                sorbkit.load(lab_run)
        file.write_bytes(intact)


class Foreign:
    def __setstate__(self, state):
        Path(state["path"]).touch()


def test_a_cache_cannot_build_foreign_types(lab_run, tmp_path, caplog):
    foreign = Foreign()
    foreign.path = str(tmp_path / "touched")
    write_cache(foreign, lab_run / "model/cache.zip")
    data = (lab_run / "model/cache.zip").read_bytes()
    manifest = json.loads((lab_run / "model/run.json").read_bytes())
    manifest["sha256"]["cache.zip"] = hashlib.sha256(data).hexdigest()
    (lab_run / "model/run.json").write_text(json.dumps(manifest), encoding="utf-8")
    sorbkit.load(lab_run)
    assert "rebuilt" in caplog.text and not (tmp_path / "touched").exists()


def test_overwriting_needs_asking_and_keeps_the_users_files(lab_model, lab_run, tmp_path):
    (lab_run / "notes.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(sorbkit.InputError, match="--overwrite"):
        lab_model.save(lab_run)
    lab_model.save(lab_run, overwrite=True)
    assert (lab_run / "notes.txt").read_text(encoding="utf-8") == "mine"
    with pytest.raises(sorbkit.InputError, match="not written by sorbkit"):
        lab_model.save(tmp_path, overwrite=True)


def test_two_writers_at_one_path(lab_model, lab_run):
    with claim(lab_run, overwrite=True), pytest.raises(sorbkit.InputError, match="another sorbkit"):
        lab_model.save(lab_run, overwrite=True)


@pytest.mark.parametrize(
    ("method", "code"), [("write_text", errno.ENOSPC), ("mkdir", errno.EROFS), ("rename", errno.EACCES)]
)
def test_a_full_read_only_or_open_output_damages_nothing(lab_model, lab_run, monkeypatch, method, code):
    def fail(*_, **__):
        raise OSError(code, "refused by the test")

    before = contents(lab_run.parent)
    with monkeypatch.context() as patch, pytest.raises(sorbkit.InputError, match="cannot be written"):
        patch.setattr("sorbkit.runs.folder.FileLock.acquire", lambda *_, **__: None)
        patch.setattr(Path, method, fail)
        lab_model.save(lab_run, overwrite=True)
    assert contents(lab_run.parent) == before


def test_a_kill_between_the_two_renames_is_undone(lab_run):
    before = contents(lab_run)
    shutil.move(lab_run, lab_run.with_name(".lab.previous"))
    sorbkit.load(lab_run)
    assert contents(lab_run) == before


def test_kills_while_saving_leave_a_whole_run(lab_run, lab_model, lab):
    script = (
        "import sys, sorbkit\nm = sorbkit.load(sys.argv[1])\nprint(flush=True)\nwhile True: m.save(sys.argv[1], "
        "overwrite=True)"
    )
    for seed in range(4):
        with subprocess.Popen([sys.executable, "-c", script, lab_run], stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            time.sleep(random.Random(seed).uniform(0.05, 0.6))
            process.kill()
        assert sorbkit.load(lab_run).predict(lab[:5]).equals(lab_model.predict(lab[:5]))
