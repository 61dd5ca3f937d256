import hashlib
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.runs.cache import read_cache, write_cache

BOUNDS = ["q_low", "q_pred", "q_high"]
RELEASED = Path(__file__).parent / "runs"


def test_a_moved_run_predicts_the_same(model, unseen, literature, tmp_path, caplog):
    calibrated = model.calibrate(unseen[:3])
    calibrated.save(tmp_path / "a")
    loaded = sorbkit.load((tmp_path / "a").rename(tmp_path / "b 炭"))
    pd.testing.assert_frame_equal(loaded.predict(literature), calibrated.predict(literature), check_exact=True)
    assert "rebuilt" not in caplog.text


@pytest.mark.parametrize("cached", [True, False], ids=["cached", "rebuilt"])
@pytest.mark.parametrize("kept", sorted(RELEASED.glob("format-*")), ids=lambda path: path.name)
def test_runs_of_every_released_format_open_whole(kept, cached, tmp_path):
    run = shutil.copytree(kept, tmp_path / "run", ignore=None if cached else shutil.ignore_patterns("cache.zip"))
    expected = pd.read_csv(run / "expected.csv", keep_default_na=False, na_values=[""])
    rows, model = expected.iloc[:, : expected.columns.get_loc("q_pred")], sorbkit.load(run)
    result = model.predict(rows)
    assert result[["level", "notes"]].to_numpy().tolist() == expected[["level", "notes"]].to_numpy().tolist()
    # Another scikit-learn may grow other trees.
    assert result[BOUNDS].to_numpy() == pytest.approx(expected[BOUNDS].to_numpy(), rel=0.1)
    model.save(tmp_path / "again")
    assert sorbkit.load(tmp_path / "again").predictor.known.frame.equals(model.predictor.known.frame)
    assert len(model.suggest(rows.assign(Material="Another"), 2)) == 2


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


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 10**9), ("right_child", 0), ("feature", 10**9), ("feature", -5)]
)
def test_a_damaged_tree_is_refused_before_it_is_followed(lab_run, field, value):
    sound, damaged = (lab_run / "model/cache.zip").read_bytes(), io.BytesIO()
    read_cache(sound)
    with zipfile.ZipFile(io.BytesIO(sound)) as source, zipfile.ZipFile(damaged, "w") as target:
        target.writestr("outline.json", source.read("outline.json"))
        for name in set(source.namelist()) - {"outline.json"}:
            array = np.load(io.BytesIO(source.read(name)))
            if field in (array.dtype.names or ()):
                array[field][0] = value
            with target.open(name, "w") as member:
                np.save(member, array)
    with pytest.raises(ValueError, match="damaged tree"):
        read_cache(damaged.getvalue())


def test_overwriting_needs_asking_and_keeps_the_users_files(lab_model, lab_run, tmp_path):
    (lab_run / "notes.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(sorbkit.InputError, match="--overwrite"):
        lab_model.save(lab_run)
    lab_model.save(lab_run, overwrite=True)
    assert (lab_run / "notes.txt").read_text(encoding="utf-8") == "mine"
    with pytest.raises(sorbkit.InputError, match="not written by sorbkit"):
        lab_model.save(tmp_path, overwrite=True)
