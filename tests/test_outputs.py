"""No command costs the user a file."""

import stat
import sys
from pathlib import Path

import pandas as pd
import pytest

import sorbkit

WRITERS = [
    "check t.csv --export",
    "predict lab t.csv -o",
    "suggest lab --set material=Mine -o",
    "optimize lab -o",
    "datasets metals -o",
]


@pytest.fixture(autouse=True)
def table(cli, lab, lab_run, monkeypatch):
    lab[:8].to_csv("t.csv", index=False)
    monkeypatch.setattr("sorbkit.tables.public.download", lambda name: lab[:3])


def someones_work():
    results = pd.DataFrame({"C0 (mg/L)": [10, 20], "Ce (mg/L)": [1, 3]})
    results.to_csv("plain.csv", index=False)
    results.assign(q_pred=5).to_csv("filled_predictions.csv", index=False)
    results.set_axis(["Start", "AAS reading"], axis=1).to_csv("own_headers.csv", index=False)
    with pd.ExcelWriter("second_sheet.xlsx") as book:
        results.assign(**{"Ce (mg/L)": None}).to_excel(book, sheet_name="Next", index=False)
        results.to_excel(book, sheet_name="Results", index=False)
    return map(Path, ["plain.csv", "filled_predictions.csv", "own_headers.csv", "second_sheet.xlsx"])


@pytest.mark.parametrize("command", WRITERS)
def test_someones_work_is_replaced_only_on_request(cli, command):
    for path in someones_work():
        before, result = path.read_bytes(), cli(*command.split(), path)
        assert result.status == 2 and "--overwrite" in result.err and path.read_bytes() == before
    assert cli(*command.split(), path, "--overwrite").status == 0 and path.read_bytes() != before


@pytest.mark.parametrize("command", [*WRITERS[:3], "check t.csv --write-columns"])
def test_its_own_output_is_replaced_until_it_is_edited(cli, command):
    path = Path("out.toml" if "columns" in command else "out.csv")
    assert [cli(*command.split(), path).status for _ in range(2)] == [0, 0]
    path.write_bytes(path.read_bytes().rstrip() + b"1\n")
    assert cli(*command.split(), path).status == 2


def test_predictions_without_measurements_need_no_receipt(cli):
    Path("out.csv").write_text("C0 (mg/L),q_pred\n10,5\n", encoding="utf-8")
    assert cli("predict", "lab", "t.csv", "-o", "out.csv").status == 0


def test_a_file_of_a_folder_that_was_edited_survives_its_replacement(cli):
    assert cli("optimize", "lab", "-o", "pH5.5").status == 0
    Path("pH5.5/recipes.csv").write_bytes(b"my notes")
    assert cli("optimize", "lab", "-o", "pH5.5").status == 0
    assert [path.read_bytes() for path in Path("pH5.5").rglob("*(yours)*")] == [b"my notes"]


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
    assert cli("predict", "lab", "t.csv", "-o", "link.csv").status == 0
    assert len(pd.read_csv("private.csv")) == 8 and stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600


def test_a_tilde_is_the_home_folder(lab_model, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    lab_model.save("~/saved")
    assert len(sorbkit.load("~/saved").predict("~/t.csv")) == 8 and not Path("~").exists()
