import hashlib
import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.models.regressors.boosters import LIBRARIES
from sorbkit.models.regressors.catalogue import usable
from sorbkit.models.uptake import UptakeModel
from sorbkit.runs.migrations import from_format_1
from sorbkit.tables.meaning.recognition import EMPTY

BOUNDS = ["q_low", "q_pred", "q_high"]
RELEASED = Path(__file__).parent / "kept"


def test_a_moved_run_predicts_the_same(model, unseen, literature, tmp_path):
    calibrated = model.calibrate(unseen[:3])
    calibrated.save(tmp_path / "a")
    loaded = sorbkit.load((tmp_path / "a").rename(tmp_path / "b 炭"))
    pd.testing.assert_frame_equal(loaded.predict(literature), calibrated.predict(literature), check_exact=True)


def saved(run, name):
    return json.loads((run / "model" / name).read_bytes())


def vouch_for(run, name):
    """Put a changed file's checksum in the manifest, so that its contents are what is tested."""
    manifest = saved(run, "run.json")
    manifest["sha256"][name] = hashlib.sha256((run / "model" / name).read_bytes()).hexdigest()
    (run / "model/run.json").write_text(json.dumps(manifest), encoding="utf-8")


def test_the_runs_of_format_1_cover_each_kind_of_model():
    def kind(name):
        data, recipe = (saved(RELEASED / f"format-1-{name}", file) for file in ("data.json", "recipe.json"))
        assert data["findings"] and data["columns"]
        several_studies = len(set(data["table"]["columns"].get("study", []))) > 1
        return recipe["recipe"]["regressor"], several_studies, len(data["assays"]["rows"])

    assert kind("laboratory") == (None, False, 0)
    assert kind("calibrated") == (None, True, 3)
    assert kind("booster") == ("lightgbm", True, 0)
    assert kind("classical") == ("svr", False, 0)


@pytest.mark.slow
@pytest.mark.parametrize("run", sorted(RELEASED.glob("format-1-*")), ids=lambda path: path.name)
def test_runs_of_format_1_open_whole(run, tmp_path, caplog):
    if (regressor := saved(run, "recipe.json")["recipe"]["regressor"]) and not usable(regressor):
        pytest.skip(f"{regressor} cannot be imported")
    expected = pd.read_csv(run / "expected.csv", keep_default_na=False, na_values=[""])
    rows, model = expected.iloc[:, : expected.columns.get_loc("q_pred")], sorbkit.load(run)
    assert "fitted again" in caplog.text and "Model.save" in caplog.text
    result = model.predict(rows)
    # Notes on solids are of the water and not of the saved model, so the kept answers have none.
    notes = result["notes"].str.replace(r"; (not adsorption alone|barely saturated)[^;]*", "", regex=True)
    assert (result["level"].tolist(), notes.tolist()) == (expected["level"].tolist(), expected["notes"].tolist())
    # Another library version may grow other trees. The default model is new, and lies in the old interval.
    if regressor:
        assert result["q_pred"].to_numpy() == pytest.approx(expected["q_pred"], rel=0.1)
    else:
        assert result["q_pred"].between(expected["q_low"], expected["q_high"]).mean() >= 0.9
    assert len(model.suggest(rows.assign(Material="Another"), 2)) == 2

    model.save(tmp_path / "again")
    again, data, recipe = sorbkit.load(tmp_path / "again"), saved(run, "data.json"), saved(run, "recipe.json")["recipe"]
    assert not again.notices and again.predict(rows).equals(result)
    train, spec = again.predictor.train, again.predictor.spec
    kept = saved(tmp_path / "again", "data.json")
    assert all(kept[part] == data[part] for part in ("table", "assays", "inputs"))
    assert kept["source"] == data["source"] | {"blocks": [], "lanes": []}
    assert (spec.regressor, spec.parameters, spec.imputer) == (regressor, recipe["parameters"], recipe["forest"])
    assert (spec.seed, list(again.predictor.train.inputs)) == (recipe["seed"], list(data["inputs"]))
    assert saved(tmp_path / "again", "spec.json")["settings"] == saved(run, "recipe.json")["settings"]
    assert [(f.code, list(f.rows), list(f.names)) for f in train.findings] == [
        (f["code"], f["rows"], f["names"]) for f in data["findings"]
    ]
    assert not any("--" in finding.message for finding in train.findings)
    assert [(c.header, c.quantity, c.role, c.unit, c.note) for c in train.columns] == [
        (c["header"].strip(), c["quantity"], c["role"], c["unit"], c["note"]) for c in data["columns"]
    ]


@pytest.mark.parametrize("run", sorted(RELEASED.glob("format-2-*")), ids=lambda path: path.name)
def test_runs_of_format_2_predict_what_they_did(run):
    if (regressor := saved(run, "spec.json")["spec"]["regressor"]) and not usable(regressor):
        pytest.skip(f"{regressor} cannot be imported")
    expected, model = pd.read_csv(run / "expected.csv", keep_default_na=False, na_values=[""]), sorbkit.load(run)
    result = model.predict(expected.iloc[:, : expected.columns.get_loc("q_pred")])
    assert not model.notices and result["level"].tolist() == expected["level"].tolist()
    assert result[BOUNDS].to_numpy() == pytest.approx(expected[BOUNDS].to_numpy(), rel=1e-6)


def test_neighbours_of_format_1_stay_weighted():
    data, recipe = (saved(RELEASED / "format-1-classical", file) for file in ("data.json", "recipe.json"))
    recipe["recipe"]["regressor"] = "knn"
    assert from_format_1(data, recipe)[1]["spec"]["regressor"] == "weighted_knn"


def test_what_format_1_kept_in_words_becomes_fields():
    train = sorbkit.load(RELEASED / "format-1-laboratory").predictor.train
    assert [column.label for column in train.columns if column.header == "Notes"] == ["Notes", "Notes #2"]
    assert train.columns[-1].reason == EMPTY
    findings = {finding.code: finding for finding in train.findings}
    assert findings["negative_q"].excludes and not findings["no_solute"].excludes
    assert findings["other_sheets"].worded(on_the_command_line) == (
        "Only the sheet 'First {0}' was read. 'Second' may hold experiments too. Choose a sheet with --sheet."
    )


@pytest.mark.parametrize(
    ("solute", "unit", "stated", "doubtful"),
    [
        ("Cr(VI)", "mM", None, True),
        ("Pb(II)", "mM", 331.2, True),
        ("Pb(II)", "mM", 207, False),
        ("Cr(VI)", "mg/L", None, False),
        ("Congo red", "mM", 650, False),
    ],
)
def test_amounts_that_format_1_may_have_converted_wrongly_are_said_to_be(cli, solute, unit, stated, doubtful):
    run = shutil.copytree(RELEASED / "format-1-classical", Path("old"))
    data = saved(run, "data.json")
    count = len(data["table"]["rows"])
    data["table"]["columns"] |= {"solute": [solute] * count, "molar_mass": [stated] * count}
    next(column for column in data["columns"] if column["quantity"] == "c0")["unit"] = unit
    (run / "model/data.json").write_text(json.dumps(data), encoding="utf-8")
    vouch_for(run, "data.json")
    assert ("fit the table again" in cli("upgrade", "old", "-o", "new").err) == doubtful
    assert [notice.code for notice in sorbkit.load("new").notices] == ["old_conversion"] * doubtful


def test_the_upgraded_run_opens_at_once_and_the_old_one_is_untouched(cli):
    old = shutil.copytree(RELEASED / "format-1-classical", Path("old"))
    (old / "report.html").write_bytes(b"the report")
    before = {path: path.read_bytes() for path in old.rglob("*.*")}
    assert "sorbkit upgrade" in cli("predict", "old", "old/expected.csv", "-o", "before.csv").err
    assert cli("upgrade", "old", "-o", "old", "--overwrite").status == 2
    assert "fitted again" in cli("upgrade", "old", "-o", "new").out
    assert "earlier" not in cli("predict", "new", "old/expected.csv", "-o", "after.csv").err
    assert Path("after.csv").read_bytes() == Path("before.csv").read_bytes()
    assert Path("new/report.html").read_bytes() == b"the report"
    assert {path: path.read_bytes() for path in old.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["data.json", "recipe.json"])
def test_a_damaged_run_of_format_1_is_named(tmp_path, name):
    run = shutil.copytree(RELEASED / "format-1-classical", tmp_path / "run")
    (run / "model" / name).write_bytes(b"{}")
    with pytest.raises(sorbkit.InputError, match=name):
        sorbkit.load(run)


@pytest.fixture(scope="module")
def forest(small):
    return sorbkit.fit(small, model="random_forest", trials=1, jobs=1)


@pytest.fixture
def forest_run(forest, tmp_path):
    forest.save(tmp_path / "forest")
    return tmp_path / "forest"


def change_array(run, name, change):
    """Replace one of a regressor's arrays by `change` of it, or drop it if that is None."""
    with np.load(run / "model/model.npz") as archive:
        arrays = dict(archive)
    if (changed := change(arrays.pop(f"regressor/{name}"))) is not None:
        arrays[f"regressor/{name}"] = changed
    np.savez(run / "model/model.npz", **arrays)
    vouch_for(run, "model.npz")


def assert_damaged(run):
    with pytest.raises(sorbkit.InputError, match=r"model/model\.npz is missing or damaged"):
        sorbkit.load(run)


def test_a_regressor_of_other_versions_predicts_the_same_without_scikit_learn(forest, forest_run, small, tmp_path):
    manifest = saved(forest_run, "run.json")
    manifest["versions"] = dict.fromkeys(manifest["versions"], "0.0.1")
    (forest_run / "model/run.json").write_text(json.dumps(manifest), encoding="utf-8")
    small.to_csv(tmp_path / "rows.csv", index=False)
    script = (
        "import sys; sys.modules['sklearn'] = None; import sorbkit; model = sorbkit.load('forest'); "
        "assert not model.notices; print(model.predict('rows.csv')['q_pred'].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, encoding="utf-8")
    assert json.loads(printed) == pytest.approx(forest.predict(small)["q_pred"].tolist(), rel=1e-12)


def at(place, value):
    def change(array):
        changed = array.astype(type(value))
        changed[place] = value
        return changed

    return change


DAMAGED_ARRAYS = {
    "a child past the end": ("estimator/steps", at((0, 1), 10**9)),
    "a node that is its own child": ("estimator/steps", at((0, 1), 0)),
    "a cycle": ("estimator/steps", at(1, -1)),
    "steps that are not whole": ("estimator/steps", at(0, 1.5)),
    "too few steps": ("estimator/steps", lambda array: array[:-1]),
    "an input past the end": ("estimator/column", at(0, 10**9)),
    "a negative input": ("estimator/column", at(0, -1)),
    "a root past the end": ("estimator/roots", at(0, 10**9)),
    "no trees": ("estimator/roots", lambda array: array[:0]),
    "a vote that is no number": ("estimator/value", at(-1, np.nan)),
    "trees of another table": ("estimator/width", lambda array: array + 1),
    "an unknown kind": ("kind", lambda array: np.array("oracle")),
    "a missing array": ("estimator/roots", lambda array: None),
    "too few centres": ("preparation/encoder/centre", lambda array: array[:1]),
    "a unit that is no number": ("preparation/unit", lambda array: array * np.nan),
}


@pytest.mark.parametrize("damage", DAMAGED_ARRAYS)
def test_damaged_arrays_are_refused_even_with_a_matching_checksum(forest_run, damage):
    change_array(forest_run, *DAMAGED_ARRAYS[damage])
    assert_damaged(forest_run)


@pytest.mark.parametrize("kept", [0, 0.01, 0.5])
def test_a_model_file_that_was_cut_short_is_refused(forest_run, kept):
    data = (forest_run / "model/model.npz").read_bytes()
    (forest_run / "model/model.npz").write_bytes(data[: int(len(data) * kept)])
    vouch_for(forest_run, "model.npz")
    assert_damaged(forest_run)


@pytest.mark.slow
@pytest.mark.parametrize("booster", LIBRARIES)
def test_a_boosters_file_that_is_cut_short_or_unreadable_is_refused(small, tmp_path, booster):
    if not usable(booster):
        pytest.skip(f"{booster} cannot be imported")
    sorbkit.fit(small, model=booster, trials=1, jobs=1).save(tmp_path / "run")
    change_array(tmp_path / "run", "estimator/file", lambda array: array[: len(array) // 2])
    assert_damaged(tmp_path / "run")
    change_array(tmp_path / "run", "estimator/file", lambda array: np.frombuffer(b"not a model", np.uint8))
    change_array(tmp_path / "run", "estimator/crc32", lambda array: np.array(zlib.crc32(b"not a model")))
    assert_damaged(tmp_path / "run")


class Touching:
    """Makes a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_a_model_file_is_never_run(forest_run, tmp_path):
    change_array(forest_run, "kind", lambda array: np.array([Touching(tmp_path / "touched")]))
    assert_damaged(forest_run)
    assert not (tmp_path / "touched").exists()


def test_a_model_that_could_not_be_opened_again_is_not_saved(forest, tmp_path, monkeypatch):
    monkeypatch.setattr(UptakeModel, "arrays", lambda model: {"labels": np.array(["a", None])})
    with pytest.raises(TypeError, match="labels"):
        forest.save(tmp_path / "run")
    assert not (tmp_path / "run").exists()
