import mixtures
import numpy as np
import pandas as pd
import pytest

import sorbkit
from sorbkit.protocols.selection import split_for
from sorbkit.protocols.settings import Settings, protocol_for
from sorbkit.uncertainty.splits import level_folds

WITH_CD, WITH_PB = "Co-solute Cd(II) (mg/L)", "Co-solute Pb(II) (mg/L)"
WIDE, LONG = mixtures.wide(mixtures.waters()), mixtures.long(mixtures.waters())


def contents(table, **options):
    frame = sorbkit.read(table, **options).frame.reindex(columns=["solute", "c0", WITH_CD, WITH_PB, "q"]).fillna(0)
    return sorted(map(tuple, frame.round(6).to_numpy().tolist()))


def test_rows_with_a_label_know_their_co_solutes():
    table = sorbkit.read(LONG)
    last = table.frame.tail(2)
    assert last[["solute", WITH_CD, WITH_PB]].to_numpy().tolist() == [["Pb(II)", 80, 0], ["Cd(II)", 0, 80]]
    assert last["flask"].nunique() == 1 and table.count("flask") == 28 and len(table) == 44


def says_system(names):
    size = LONG.groupby("Flask")["Solute"].transform("size")
    return LONG.drop(columns="Flask").assign(System=np.where(size > 1, *names))


@pytest.mark.parametrize(
    "table",
    [
        WIDE,
        WIDE.mask(WIDE == 0),
        WIDE.iloc[:, [2, 0, 3, 1, 4]],
        WIDE.set_axis(
            ["Initial Pb (mg/L)", "Initial Cd (mg/L)", "Dose (g/L)", "Final Pb (mg/L)", "Final Cd (mg/L)"], axis=1
        ),
        LONG.rename(columns={"Flask": "Bottle"}),
        LONG.sort_values("Solute", kind="stable"),
        says_system(("Binary", "Single")),
        says_system(("BC_mix", "BC_sing")),
        says_system(("Pb+Cd", "single")).sort_values("Solute", kind="stable"),
    ],
)
def test_every_layout_gives_the_same_flasks(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    assert contents(table) == contents(tmp_path / "table.csv") == contents(LONG)


def test_sheets_called_single_and_binary(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, rows in says_system(("Binary", "Single")).groupby("System"):
            rows.drop(columns="System").to_excel(book, sheet_name=name, index=False)
    assert contents(tmp_path / "book.xlsx") == contents(LONG)


def test_an_export_reads_back(cli):
    LONG.to_csv("long.csv", index=False)
    assert cli("check", "long.csv", "--export", "clean.csv").status == 0
    assert contents("clean.csv") == contents(LONG)


SINGLES = mixtures.long(mixtures.waters(mixtures=False))
BESIDE = pd.DataFrame(
    {
        f"{name} {header}": own[header].to_numpy()
        for name, own in SINGLES.groupby("Solute")
        for header in ("C0 (mg/L)", "Ce (mg/L)")
    }
).assign(**{"Dose (g/L)": 1})


@pytest.mark.parametrize(
    "table",
    [
        SINGLES.assign(Flask=[1, 2, 3, 4, 5, 6] * 2),
        BESIDE,
        BESIDE.drop(columns="Pb C0 (mg/L)").rename(columns={"Cd C0 (mg/L)": "C0 (mg/L)"}),
    ],
)
def test_separate_experiments_stay_separate_unless_the_user_says_otherwise(table):
    assert contents(table) == contents(SINGLES)
    together = sorbkit.read(table.drop(columns="Flask", errors="ignore"), constants={"flask": "mixed"})
    assert together.count("flask") == 6


def test_flasks_that_are_numbered_again_are_pointed_out():
    assert "kept_apart" in [own.code for own in sorbkit.read(SINGLES.assign(Flask=[1, 2, 3, 4, 5, 6] * 2)).findings]


def test_a_constant_keeps_a_wide_table_apart():
    assert "flask" not in sorbkit.read(WIDE, constants={"flask": "single"}).frame


def test_a_co_solute_needs_no_result():
    frame = sorbkit.read(WIDE.drop(columns="Ce Cd (mg/L)")).frame
    assert set(frame["solute"]) == {"Pb(II)"} and frame[WITH_CD].tolist()[-4:] == [10, 20, 40, 80]


def test_a_flask_stays_on_one_side_of_every_split():
    table = sorbkit.read(pd.concat([LONG, LONG.assign(Flask=LONG["Flask"] + "b")]))
    flask, mixture = table.groups["flask"], table.groups["mixture"]
    assert table.count("flask") == 56 and table.count("mixture") == 28
    for training, held_out in level_folds(table.groups, "row", 0):
        assert set(mixture[training]).isdisjoint(mixture[held_out])
    for training, held_out in [
        *level_folds(table.groups, "ion", 0),
        split_for(table, protocol_for(Settings("boosted")), 0),
    ]:
        assert len(training) and set(flask[training]).isdisjoint(flask[held_out])


def test_the_public_mixture(data):
    table = sorbkit.read(data / "raw" / "pfas_single_and_mixed.xlsx").with_releases
    assert table.frame["flask"].value_counts().tolist() == [6] * 9 and "type" not in table.inputs
