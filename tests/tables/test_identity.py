"""Whose material a row to predict is."""

import pandas as pd
import pytest
from fastapi.testclient import TestClient

import sorbkit
from sorbkit.api.planning import PlanView
from sorbkit.api.suggesting import bench_sheet
from sorbkit.tables.identity import OWN_STUDY
from sorbkit.web.server import create_app

LABEL, STUDY, AREA, Q = "S01-500a", "Simulated study 01", "Surface area (m2/g)", "q (mg/g)"
OWN, TABLE = sorbkit.Options(materials="own"), sorbkit.Options(materials="table")
FLASKS = pd.DataFrame({"Material": LABEL, "Solute": "Ni", "C0 (mg/L)": [20, 50, 100], "Dose (g/L)": 1, "pH": 5})
ASSAYS = FLASKS.assign(**{Q: [15, 30, 41]})


def studies(model, rows, options=None, **kind):
    return model.query(rows, options, **kind).frame.reindex(columns=["study"])["study"].fillna("").tolist()


def levels(model, rows, options=None):
    return model.predict(rows, options=options)["level"].tolist()


def refusal(call, *arguments, **options):
    with pytest.raises(sorbkit.InputError) as refused:
        call(*arguments, **options)
    return refused.value


@pytest.fixture(scope="module")
def calibrated(model):
    return model.calibrate(ASSAYS, options=OWN)


@pytest.mark.parametrize("name", ["known_label_blank_study", "known_label_no_study"])
def test_a_bare_label_is_asked_about_and_either_answer_settles_it(model, known, cases, name):
    rows = cases / f"predicting/{name}.csv"
    asked = refusal(model.predict, rows)
    assert asked.code == "ambiguous_label" and f"'{LABEL}' ({STUDY})" in str(asked)
    assert (studies(model, rows, TABLE), levels(model, rows, TABLE)) == ([STUDY], ["row"])
    assert (studies(model, rows, OWN), levels(model, rows, OWN)) == ([OWN_STUDY], ["study"])
    assert model.query(rows, TABLE).frame["surface_area"].item() == known[AREA].iloc[0]
    assert model.query(rows, OWN).frame["surface_area"].isna().all()


@pytest.mark.parametrize("job", ["calibrate", "validate", "suggest"])
def test_every_job_asks(model, job):
    assert refusal(getattr(model, job), ASSAYS).code == "ambiguous_label"
    getattr(model, job)(ASSAYS, options=OWN)


def test_one_answer_serves_labels_of_different_studies(model, known):
    rows = known.drop_duplicates("Material")
    bare = rows[[*FLASKS]]
    assert studies(model, bare, TABLE) == rows["Study"].tolist() and set(levels(model, bare, OWN)) == {"study"}
    assert str(refusal(model.predict, bare)).count("Simulated study") == 5


def test_a_description_settles_a_label_but_part_of_a_recipe_does_not(model, known):
    row = known[:1]
    assert (
        studies(model, row.drop(columns="Study")) == studies(model, row.drop(columns=["Study", "Material"])) == [STUDY]
    )
    assert studies(model, row[[*FLASKS, AREA, "C (%)", "Ash (%)"]]) == [STUDY]
    assert (
        studies(model, row[[*FLASKS]].assign(**{AREA: 900}))
        == studies(model, row.drop(columns="Study"), OWN)
        == [OWN_STUDY]
    )
    recipe = row[[*FLASKS, "Feedstock", "Pyrolysis temperature (°C)", "Pyrolysis time (min)"]]
    assert refusal(model.predict, recipe).code == "ambiguous_label"


def test_a_study_on_another_row_does_not_answer(model):
    assert refusal(model.predict, FLASKS.assign(Study=[STUDY, None, STUDY])).values["rows"] == "row 3"


def test_a_label_of_two_studies_needs_its_study(small):
    papers = [
        small.assign(Study=study, Material="RS500", **{Q: small[Q] * share}) for study, share in (("A", 1), ("B", 0.5))
    ]
    table = pd.concat(papers, ignore_index=True)
    model, rows = sorbkit.fit(table, jobs=1), small[:1].assign(Material="RS500")
    asked = refusal(model.predict, rows, options=TABLE)
    assert asked.code == "label_of_several_studies" and "'RS500' (A, B)" in str(asked)
    assert (levels(model, rows.assign(Study="B")), levels(model, rows, OWN)) == (["row"], ["study"])
    # The table itself, with each study typed once.
    assert studies(model, table.assign(Study=table["Study"].drop_duplicates())) == table["Study"].tolist()


def test_one_laboratorys_labels_are_its_own_and_a_row_without_one_is_neither(small):
    twins = [small.assign(Material=name, **{AREA: 50, Q: small[Q] * share}) for name, share in (("A", 1), ("B", 0.5))]
    model = sorbkit.fit(pd.concat(twins).assign(Study="Ours"), jobs=1)
    rows = small[:1].assign(Material="B")
    assert (studies(model, rows), levels(model, rows)) == (["Ours"], ["row"])
    assert levels(model, small[:1].assign(**{AREA: 50})) == ["material"]


def test_an_assayed_label_is_not_asked_about_again(calibrated, known, tmp_path):
    calibrated.save(tmp_path / "run")
    model = sorbkit.load(tmp_path / "run")
    assert set(studies(model, FLASKS)) == {OWN_STUDY}
    assert model.predict(FLASKS)["notes"].str.contains("calibrated on 3").all()
    assert [finding.code for finding in model.calibrate(ASSAYS).findings] == ["repeated_assay"]
    for rows, options in ((FLASKS[:1], TABLE), (known[:1], None), (known[:1].drop(columns="Study"), None)):
        assert studies(model, rows, options) == [STUDY]
        assert "calibrated" not in model.predict(rows, options=options)["notes"].item()


def test_assays_under_a_study_or_a_description_of_their_own_claim_the_label(model):
    assert set(studies(model.calibrate(ASSAYS.assign(Study="Ours")), FLASKS)) == {"Ours"}
    described = model.calibrate(ASSAYS.assign(**{AREA: 900}))
    assert set(described.query(FLASKS).frame["surface_area"]) == {900}
    assert "calibrated" not in described.predict(FLASKS[:1].assign(Study=STUDY))["notes"].item()


@pytest.mark.parametrize(("options", "study"), [(OWN, OWN_STUDY), (TABLE, STUDY)])
@pytest.mark.parametrize("candidates", [FLASKS, FLASKS.assign(Study=None), FLASKS[["Material", "Solute"]][:1]])
def test_a_bench_sheet_carries_the_answer(model, candidates, options, study):
    sheet = bench_sheet(model, candidates, 2, "learn", {}, {}, options)
    assert studies(model, sheet.assign(**{"Ce (mg/L)": 1}), measured=True) == [study] * 2


@pytest.mark.slow
def test_recipes_read_back(calibrated):
    plan = calibrated.optimize(fix={"solute": "Ni", "material": LABEL}, n=3)
    assert set(studies(calibrated, PlanView(plan).tables()["Recipes"])) == {OWN_STUDY}
    sheet = bench_sheet(calibrated, None, 3, "maximize", {}, {"solute": "Ni"}, sorbkit.Options())
    assert studies(calibrated, sheet) == sheet["Study"].tolist()


def test_a_feedstock_or_modification_that_the_table_never_had_is_new(lab_model, cases):
    rows = pd.read_csv(cases / "predicting/lab_new_material.csv", encoding="utf-8")
    for stated in (rows, rows.drop(columns=["Material", "Feedstock"]), rows.drop(columns="Modification")):
        predicted = lab_model.predict(stated).iloc[0]
        assert predicted["level"] == "material" and "a new material" in predicted["notes"]
    assert levels(lab_model, rows.drop(columns="Feedstock").assign(Modification="None")) == ["row"]
    sheet = bench_sheet(lab_model, rows.drop(columns="C0 (mg/L)"), 2, "learn", {}, {}, sorbkit.Options())
    assert levels(lab_model, sheet) == ["material"] * 2


def test_an_assays_feedstock_keeps_it_apart_from_the_tables_recipe(lab_model, cases):
    rows = pd.read_csv(cases / "predicting/lab_new_material.csv", encoding="utf-8")
    model = lab_model.calibrate(rows.assign(**{Q: 80}))
    labelled = rows.drop(columns=["Feedstock", "Modification"])
    assert "calibrated" in model.predict(labelled)["notes"].item()
    assert not model.predictor.train.match(model.query(labelled).frame).found.any()
    assert "calibrated" not in model.predict(labelled.drop(columns="Material"))["notes"].item()


def test_the_command_lines_remedy_works(model, cli, tmp_path):
    model.save(tmp_path / "run")
    ASSAYS.to_csv("rows.csv", index=False)
    asked = cli("predict", "run", "rows.csv", "-o", "out.csv")
    assert asked.status == 2 and "--materials own" in asked.err
    assert "3 at the row level" in cli("predict", "run", "rows.csv", "-o", "out.csv", "--materials", "table").out
    assert cli("validate", "run", "rows.csv", "--materials", "own").status == 0
    assert cli("suggest", "run", "--candidates", "rows.csv", "-n", 2, "-o", "b.csv", "--materials", "own").status == 0
    assert refusal(sorbkit.Options, materials="mine").code == "unknown_answer"


@pytest.mark.slow
def test_the_apps_remedy_works(model, tmp_path):
    model.save(tmp_path / "run")
    client = TestClient(create_app(tmp_path), base_url="http://127.0.0.1:8642")
    files = {"file": ("rows.csv", ASSAYS.to_csv(index=False).encode())}
    for tab in ("predict", "assays"):
        asked = client.post(f"/runs/run/{tab}/upload", files=files)
        assert "your own of the same name" in asked.text and 'name="read:materials"' in asked.text
        answered = client.post(asked.url, data={"read:materials": "own", "step": "read"}).text
        assert "3 of 3 rows can be used" in answered
    body = {"rows": FLASKS[:1].to_dict("records"), "materials": "table"}
    assert client.post("/api/runs/run/predict", json=body).json()["predictions"][0]["level"] == "row"
    form = {"assays": "2", "biochar": LABEL, "in:solute": "Ni(II)"}
    assert OWN_STUDY in client.post("/runs/run/assays/suggest", data=form).text
