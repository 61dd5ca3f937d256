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

BY_REMOVAL = pd.DataFrame(
    {f"{name} (mg/L)": WIDE[f"C0 {name} (mg/L)"] for name in ("Pb", "Cd")}
    | {"Dose (g/L)": 1}
    | {
        f"{name} removal (%)": 100 - 100 * WIDE[f"Ce {name} (mg/L)"] / WIDE[f"C0 {name} (mg/L)"]
        for name in ("Pb", "Cd")
    }
)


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
        WIDE.mask(WIDE == 0, "-"),
        WIDE.rename(columns={f"Ce {name} (mg/L)": f"Ce {name} 1 (mg/L)" for name in ("Pb", "Cd")}),
        WIDE.rename(columns=str.upper),
        BY_REMOVAL,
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
    assert sorbkit.read(tmp_path / "book.xlsx").count("material") == 1


def test_solutes_under_one_header(tmp_path):
    heads = "C0 (mg/L),,Dose (g/L),Ce (mg/L),\nPb,Cd,,Pb,Cd\n"
    (tmp_path / "table.csv").write_text(heads + WIDE.to_csv(index=False, header=False), encoding="utf-8")
    assert contents(tmp_path / "table.csv") == contents(LONG)


@pytest.mark.parametrize("dyes", [("MB", "CV"), ("MO", "TC")])
def test_dyes_by_their_abbreviations(dyes):
    table = sorbkit.read(WIDE.rename(columns=lambda header: header.replace("Pb", dyes[0]).replace("Cd", dyes[1])))
    assert table.count("flask") == 28 and len(table) == 44 and table.frame["solute"].nunique() == 2


def test_binary_systems_of_three_solutes_are_pairs():
    pairs = [pair for pair in (("Pb", "Cd"), ("Pb", "Cu"), ("Cd", "Cu")) for _ in range(2)]
    waters = [dict.fromkeys(pair, 10 + 10 * number) for number, pair in enumerate(pairs)]
    frame = sorbkit.read(mixtures.long(waters).drop(columns="Flask").assign(System="Binary")).frame
    assert frame.groupby("flask")["c0"].agg(list).tolist() == [[c0, c0] for c0 in range(10, 70, 10)]


def test_a_sheet_to_predict_may_name_the_solutes_alone():
    model = sorbkit.fit(LONG, jobs=1)
    asked = pd.DataFrame({"C0 Pb (mg/L)": [30], "C0 Cd (mg/L)": [15], "Dose (g/L)": [1]})
    bare = asked.rename(columns=lambda header: header.removeprefix("C0 "))
    assert model.predict(bare)["q_pred"].tolist() == model.predict(asked)["q_pred"].tolist()
    candidates = WIDE.filter(regex="C0|Dose").tail(8) * [1.5, 1.5, 1]
    assert model.suggest(candidates, n=2).index.isin(candidates.index).all()
    rows = LONG.drop(columns="Ce (mg/L)").tail(16).assign(**{"Dose (g/L)": 2})
    assert set(model.suggest(rows, n=1)["Flask"].value_counts()) == {2}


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
        BESIDE.assign(Tube=range(1, 7)),
        BESIDE.drop(columns="Pb C0 (mg/L)").rename(columns={"Cd C0 (mg/L)": "C0 (mg/L)"}),
    ],
)
def test_separate_experiments_stay_separate_unless_the_user_says_otherwise(table):
    assert contents(table) == contents(SINGLES)
    together = sorbkit.read(table.drop(columns=["Flask", "Tube"], errors="ignore"), constants={"flask": "mixed"})
    assert together.count("flask") == 6


def test_a_title_that_denies_competition(tmp_path):
    together = BESIDE.iloc[:, [0, 2, 4, 1, 3]].to_csv(index=False)
    (tmp_path / "table.csv").write_text("Non-competitive adsorption\n" + together, encoding="utf-8")
    assert contents(tmp_path / "table.csv") == contents(SINGLES)


def test_flasks_that_are_numbered_again_are_pointed_out():
    assert "kept_apart" in [own.code for own in sorbkit.read(SINGLES.assign(Flask=[1, 2, 3, 4, 5, 6] * 2)).findings]


def test_a_constant_keeps_a_wide_table_apart():
    assert "flask" not in sorbkit.read(WIDE, constants={"flask": "single"}).frame


@pytest.mark.parametrize("table", [WIDE.drop(columns="Ce Cd (mg/L)"), WIDE.assign(**{"Ce Cd (mg/L)": np.nan})])
def test_a_co_solute_needs_no_result(table):
    frame = sorbkit.read(table).frame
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
