import json

import pandas as pd
import pytest

import sorbkit
from sorbkit.planning.suggest import condition_grid


@pytest.mark.slow
def test_a_bench_sheet_goes_round(cli, model, tmp_path):
    model.save(tmp_path / "run")
    assert cli("suggest", "run", "--set", "solute=Pb", "--set", "surface_area=80", "-o", "bench.xlsx").status == 0
    sheet = pd.read_excel("bench.xlsx", engine="openpyxl")
    assert len(sheet) == 3 and sheet["Ce (mg/L)"].isna().all()
    assert "no row has a measurement" in cli("calibrate", "run", "bench.xlsx", "-o", "mine").err
    sheet.assign(**{"Ce (mg/L)": 0.6 * sheet["C0 (mg/L)"]}).to_excel("bench.xlsx", index=False)
    assert cli("calibrate", "run", "bench.xlsx", "-o", "mine").status == 0
    blind, mine = json.loads(cli("validate", "run", "mine", "bench.xlsx", "--json", "-o", "check").out)["models"]
    assert (
        mine["mae"] < blind["mae"]
        and mine["verdict"].startswith("No confirmation")
        and (tmp_path / "check/figures/validation.png").exists()
    )


@pytest.mark.slow
def test_next_runs_are_new_distinct_and_repeatable(cli, lab_run, lab):
    for name in ("a.csv", "b.csv"):
        assert cli("suggest", lab_run, "--goal", "maximize", "-n", 4, "-o", name).status == 0
    runs, inputs = pd.read_csv("a.csv"), list(lab.columns[2:-1])
    assert runs.equals(pd.read_csv("b.csv")) and len(runs) == 4
    assert not pd.concat([lab[inputs], runs[inputs]]).duplicated()[-4:].any()


def test_filled_bench_rows_can_be_added_to_the_table(cli, small):
    table = small.assign(**{"Cf (ppm)": small["C0 (mg/L)"] - small["q (mg/g)"] * small["Dose (g/L)"]})
    sorbkit.fit(table).save("run")
    assert cli("suggest", "run", "--goal", "maximize", "--vary", "c0", "-n", 2, "-o", "next.csv").status == 0
    filled = pd.read_csv("next.csv").fillna(5.0)
    assert len(sorbkit.read(pd.concat([table, filled]))) == len(table) + 2


def test_a_measured_condition_is_offered_unrounded(small):
    train = sorbkit.read(small.assign(**{"Contact time (min)": 1440}))
    grid = condition_grid(train.frame.head(1).assign(time=float("nan"), dose=float("nan")), train)
    assert set(grid["time"]) == {1440} and set(grid["dose"]) == {0.88, 1.5, 2.5}
