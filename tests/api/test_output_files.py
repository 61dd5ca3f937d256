"""No command costs the user a file."""

import shutil
import stat
import sys
from pathlib import Path

import pandas as pd
import pytest

import sorbkit

CLEAN = (
    "Material,C0 (mg/L),Dose (g/L),Temperature (°C),q (mg/g)\nA,10,0.5,25,12.5\nA,1500,0.5,25,30.25\nB,20,1.5,35,8\n"
)
WRITERS = [
    "check t.csv --export",
    "predict lab t.csv -o",
    "suggest lab --set material=Mine -o",
    "optimize lab -o",
    "datasets metals -o",
]


def test_an_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-8")
    assert cli("check", "t.csv", "--export", "./t.csv").status == 2
    assert (tmp_path / "t.csv").read_text(encoding="utf-8") == CLEAN


def test_measurements_are_not_replaced_by_plans_or_predictions(cli, lab_run, lab):
    for name in ("rows.csv", "data.csv"):
        lab.to_csv(name, index=False)
    assert (
        cli("predict", lab_run, "rows.csv", "-o", "data.csv").status
        == cli("suggest", lab_run, "-o", "data.csv").status
        == 2
    )
    assert [cli("suggest", lab_run, "-n", 5, "-o", "new.csv").status for _ in range(2)] == [0, 0]
    assert pd.read_csv("new.csv")["C0 (mg/L)"].nunique() > 1 and len(pd.read_csv("data.csv")) == 95


@pytest.fixture(autouse=True)
def table(cli, lab, lab_run, monkeypatch):
    lab[:8].to_csv("t.csv", index=False)
    monkeypatch.setattr("sorbkit.tables.public.download", lambda name: lab[:3])


def someones_work(cases):
    results = pd.DataFrame({"C0 (mg/L)": [10, 20], "Ce (mg/L)": [1, 3]})
    results.to_csv("plain.csv", index=False)
    results.assign(q_pred=5).to_csv("filled_predictions.csv", index=False)
    results.set_axis(["Start", "AAS reading"], axis=1).to_csv("own_headers.csv", index=False)
    with pd.ExcelWriter("second_sheet.xlsx") as book:
        results.assign(**{"Ce (mg/L)": None}).to_excel(book, sheet_name="Next", index=False)
        results.to_excel(book, sheet_name="Results", index=False)
    texts = {
        "words.csv": "To do\nwash the flasks\n",
        "empty.csv": "",
        "unreadable.csv": 'a,"b\n1,2\n',
        "predictions_from_elsewhere.csv": "C0 (mg/L),q_pred\n10,5\n",
    }
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")
    copies = [shutil.copy(path, path.name) for path in (cases / "outputs").iterdir()]
    return map(Path, [*texts, *copies, "plain.csv", "filled_predictions.csv", "own_headers.csv", "second_sheet.xlsx"])


@pytest.mark.slow
@pytest.mark.parametrize("command", WRITERS)
def test_someones_work_is_replaced_only_on_request(cli, cases, command):
    for path in someones_work(cases):
        before, result = path.read_bytes(), cli(*command.split(), path)
        assert result.status == 2 and "--overwrite" in result.err and path.read_bytes() == before
    assert cli(*command.split(), path, "--overwrite").status == 0 and path.read_bytes() != before


@pytest.mark.parametrize("command", [*WRITERS[:3], "check t.csv --write-columns"])
def test_its_own_output_is_replaced_until_it_is_edited(cli, command):
    path = Path("out.toml" if "columns" in command else "out.csv")
    assert [cli(*command.split(), path).status for _ in range(2)] == [0, 0]
    path.write_bytes(path.read_bytes().rstrip() + b"1\n")
    assert cli(*command.split(), path).status == 2


def test_its_own_output_is_kept_under_another_name(cli):
    assert cli("predict", "lab", "t.csv", "-o", "out.csv").status == 0
    Path("out.csv").rename("kept.csv")
    assert cli("predict", "lab", "t.csv", "-o", "kept.csv").status == 2


def test_a_file_that_is_saved_while_the_command_works_is_kept(cli, monkeypatch):
    def saved_meanwhile(run):
        Path("out.csv").write_bytes(b"my results")
        return sorbkit.load(run)

    assert cli("predict", "lab", "t.csv", "-o", "out.csv").status == 0
    monkeypatch.setattr("sorbkit.api.predicting.load", saved_meanwhile)
    assert cli("predict", "lab", "t.csv", "-o", "out.csv").status == 2
    assert Path("out.csv").read_bytes() == b"my results" and not list(Path().glob(".*.csv"))


@pytest.mark.slow
def test_a_listed_file_without_a_checksum_is_taken_for_the_users(cli):
    assert cli("optimize", "lab", "-o", "plan").status == 0
    Path("plan/recipes.csv").write_bytes(b"my notes")
    Path("plan/.sorbkit").write_text("recipes.csv", encoding="utf-8")
    assert cli("optimize", "lab", "-o", "plan").status == 0
    assert Path("plan/recipes (yours).csv").read_bytes() == b"my notes"


@pytest.mark.slow
def test_a_file_of_a_folder_that_was_edited_survives_its_replacement(cli):
    assert cli("optimize", "lab", "-o", "pH5.5").status == 0
    Path("pH5.5/recipes.csv").write_bytes(b"my notes")
    Path("pH5.5/photos").mkdir()
    assert cli("optimize", "lab", "-o", "pH5.5").status == 0
    assert [path.read_bytes() for path in Path("pH5.5").rglob("*(yours)*")] == [b"my notes"]
    assert Path("pH5.5/photos").is_dir()


@pytest.mark.parametrize(
    "command",
    [
        "predict lab t.csv -o {}.csv",
        "explain lab -o {}",
        "predict {} t.csv -o p.csv",
        "check t.csv --export a.xlsx -o a.xlsx",
    ],
)
def test_impossible_names_are_refused(cli, command):
    assert cli(*command.format("x" * 300).split()).status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there, and files have no modes")
def test_links_are_followed_and_a_private_output_stays_private(cli):
    Path("loop").symlink_to("loop")
    assert cli("fit", "t.csv", "-o", "loop").status == cli("predict", "loop", "t.csv", "-o", "p.csv").status == 2
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    assert cli("predict", "lab", "t.csv", "-o", "link.csv", "--overwrite").status == 0
    assert len(pd.read_csv("private.csv")) == 8 and stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600


def test_a_tilde_is_the_home_folder(lab_model, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    lab_model.save("~/saved")
    assert len(sorbkit.load("~/saved").predict("~/t.csv")) == 8 and not Path("~").exists()
