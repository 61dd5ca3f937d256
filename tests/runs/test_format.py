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
from sorbkit.cli.remedies import on_the_command_line
from sorbkit.models.regressors.catalogue import usable
from sorbkit.runs.cache import read_cache, write_cache
from sorbkit.tables.meaning.recognition import EMPTY

BOUNDS = ["q_low", "q_pred", "q_high"]
RELEASED = Path(__file__).parent / "kept"


def test_a_moved_run_predicts_the_same(model, unseen, literature, tmp_path, caplog):
    calibrated = model.calibrate(unseen[:3])
    calibrated.save(tmp_path / "a")
    loaded = sorbkit.load((tmp_path / "a").rename(tmp_path / "b 炭"))
    pd.testing.assert_frame_equal(loaded.predict(literature), calibrated.predict(literature), check_exact=True)
    assert "rebuilt" not in caplog.text


def saved(run, name):
    return json.loads((run / "model" / name).read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("run", sorted(RELEASED.glob("format-*")), ids=lambda path: path.name)
def test_runs_of_every_released_format_open_whole(run, tmp_path, caplog):
    if (regressor := saved(run, "recipe.json")["recipe"]["regressor"]) and not usable(regressor):
        pytest.skip(f"{regressor} cannot be imported")
    expected = pd.read_csv(run / "expected.csv", keep_default_na=False, na_values=[""])
    rows, model = expected.iloc[:, : expected.columns.get_loc("q_pred")], sorbkit.load(run)
    assert "fitted again" in caplog.text and "Model.save" in caplog.text
    result = model.predict(rows)
    assert result[["level", "notes"]].to_numpy().tolist() == expected[["level", "notes"]].to_numpy().tolist()
    # Another scikit-learn may grow other trees.
    assert result[BOUNDS].to_numpy() == pytest.approx(expected[BOUNDS].to_numpy(), rel=0.1)
    assert len(model.suggest(rows.assign(Material="Another"), 2)) == 2

    model.save(tmp_path / "again")
    again, data, recipe = sorbkit.load(tmp_path / "again"), saved(run, "data.json"), saved(run, "recipe.json")["recipe"]
    assert not again.notices and again.predict(rows).equals(result)
    train, spec = again.predictor.train, again.predictor.spec
    assert all(
        saved(tmp_path / "again", "data.json")[part] == data[part] for part in ("table", "assays", "inputs", "source")
    )
    assert (spec.regressor, spec.parameters, spec.imputer) == (regressor, recipe["parameters"], recipe["forest"])
    assert [(f.code, list(f.rows), list(f.names)) for f in train.findings] == [
        (f["code"], f["rows"], f["names"]) for f in data["findings"]
    ]
    assert not any("--" in finding.message for finding in train.findings)
    assert [(c.header, c.quantity, c.role, c.unit, c.note) for c in train.columns] == [
        (c["header"].strip(), c["quantity"], c["role"], c["unit"], c["note"]) for c in data["columns"]
    ]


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
    data, manifest = saved(run, "data.json"), saved(run, "run.json")
    count = len(data["table"]["rows"])
    data["table"]["columns"] |= {"solute": [solute] * count, "molar_mass": [stated] * count}
    next(column for column in data["columns"] if column["quantity"] == "c0")["unit"] = unit
    (run / "model/data.json").write_text(json.dumps(data), encoding="utf-8")
    manifest["sha256"]["data.json"] = hashlib.sha256((run / "model/data.json").read_bytes()).hexdigest()
    (run / "model/run.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert ("fit the table again" in cli("upgrade", "old", "-o", "new").err) == doubtful
    assert [notice.code for notice in sorbkit.load("new").notices] == ["old_conversion"] * doubtful


def test_the_upgraded_run_opens_at_once_and_the_old_one_is_untouched(cli):
    old = shutil.copytree(RELEASED / "format-1-classical", Path("old"))
    (old / "report.html").write_bytes(b"the report")
    before = {path: path.read_bytes() for path in old.rglob("*.*")}
    assert "sorbkit upgrade" in cli("predict", "old", "old/expected.csv", "-o", "before.csv").err
    assert cli("upgrade", "old", "-o", "old", "--overwrite").status == 2
    assert cli("upgrade", "old", "-o", "new").status == 0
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
