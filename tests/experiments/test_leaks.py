"""`control.csv` has random capacities, so whatever predicts a new material there is a leak."""

import numpy as np
import pandas as pd
import pytest

import sorbkit

C0, Q = "C0 (mg/L)", "qe (mg/g)"


@pytest.fixture
def control(cases):
    return pd.read_csv(cases / "leaks/control.csv")


def own_inputs(table):
    return [column.header for column in table.columns if column.name in table.inputs and not column.quantity]


@pytest.mark.parametrize("file", ["langmuir_qmax", "portuguese", "standard_deviation", "flask_ids"])
def test_a_leak_leaves_the_controls_table(cases, file):
    control, leaky = (sorbkit.read(cases / f"leaks/{name}.csv") for name in ("control", file))
    assert leaky.inputs == control.inputs and (leaky.groups["material"] == control.groups["material"]).all()


@pytest.mark.parametrize("rows", [3, None])
@pytest.mark.parametrize(
    "file", ["adsorption_percent_no_dose", "linear_plot_columns", "sigma_columns", "ce_and_kd_become_inputs"]
)
def test_computed_columns_are_outcomes_at_any_number_of_rows(cases, file, rows):
    table = sorbkit.read(pd.read_csv(cases / f"leaks/{file}.csv", nrows=rows))
    assert {name for name in table.inputs if "has_" not in name} <= {"c0", "dose", "ceiling", "mass", "surface_area"}
    assert "dose" not in table.frame or table.frame["dose"].nunique() == 1
    assert all(column.role == "outcome" for column in table.columns if not column.quantity)


LEAKS = {
    "a noisy share of q": lambda table, rng: (table[Q] * rng.uniform(0.02, 0.06, len(table))).round(2),
    "a coarse copy": lambda table, rng: (table[Q] * 0.03).round(1),
    "a logarithm of Kd": lambda table, rng: np.log10(table[Q] / (table[C0] - 2 * table[Q])).round(3),
    "a fitted capacity": lambda table, rng: (1.05 * table.groupby("Biochar")[Q].transform("max")).round(1),
    "a score of each material": lambda table, rng: table.groupby("Biochar")[Q].transform("max") ** 0.5 * 31.7,
    "a class": lambda table, rng: np.where(table[Q] > 20, "gut", "schlecht"),
    "a reading": lambda table, rng: rng.normal(300, 20, len(table)).round(),
}
INPUTS = {
    "a property": lambda table, rng: table["Biochar"].map(
        dict(zip(table["Biochar"], rng.normal(-20, 5, len(table)), strict=True))
    ),
    "a setting at round levels": lambda table, rng: rng.choice([0, 5, 20], len(table)),
    "a water": lambda table, rng: rng.choice(["tap", "river"], len(table)),
}


@pytest.mark.parametrize("with_dose", [True, False])
@pytest.mark.parametrize("kind", [*LEAKS, *INPUTS])
def test_an_unknown_name_is_judged_by_its_values(control, kind, with_dose):
    table = control.assign(Wert=(LEAKS | INPUTS)[kind](control, np.random.default_rng(0)))
    read = sorbkit.read(table if with_dose else table.drop(columns="Dose (g/L)"))
    assert own_inputs(read) == (["Wert"] if kind in INPUTS else [])


@pytest.mark.parametrize(
    ("header", "is_input"), [("Final pH", False), ("Ca released", False), ("Carboxyl groups", True)]
)
def test_with_one_flask_for_each_material_the_header_must_speak(control, header, is_input):
    table = control[control[C0] == 100]
    noisy = (table[Q] * np.random.default_rng(0).uniform(0.12, 0.3, len(table))).round(2)
    assert own_inputs(sorbkit.read(table.assign(**{header: noisy}))) == [header] * is_input


def test_a_removal_under_an_elements_symbol_is_no_property(control):
    table = sorbkit.read(control.assign(**{"H (%)": (200 * control[Q] / control[C0]).round(1)}))
    assert "hydrogen" not in table.frame and table.columns[-1].role == "outcome"


@pytest.mark.parametrize(
    ("header", "code", "said"),
    [
        ("Ce (mg/L)", "outcome", "gives q away"),
        ("ln Ce", "outcome", "is a result (computed from the measurement)"),
        ("SD", "other_outcome", "is the scatter of a result"),
        ("RSD (%)", "other_outcome", "is the scatter of a result"),
        ("Desorption (%)", "other_outcome", "is measured after the adsorption"),
        ("Final pH", "other_outcome", "is measured after the adsorption"),
        ("No of replicates", "other_outcome", "says how a result was measured"),
    ],
)
def test_only_what_gives_q_away_is_said_to(header, code, said):
    table = sorbkit.read(pd.DataFrame({C0: [10, 50, 90], "pH": 5, Q: [4, 17.5, 20], header: [2, 3, 6]}))
    on_column = [(own.code, own.message) for own in table.findings if own.values.get("header") == header]
    assert on_column == [(code, f"'{header}' {said}, so it is never an input.")]


def test_a_doubtful_column_says_how_to_put_it_in(control):
    table = control.assign(Wert=np.random.default_rng(0).normal(300, 20, len(control)))
    [message] = [finding.message for finding in sorbkit.read(table).findings if finding.code == "not_an_input"]
    assert "{'Wert': {'role': 'condition'}}" in message
    assert own_inputs(sorbkit.read(table, columns={"Wert": {"role": "condition"}})) == ["Wert"]


def test_the_one_thing_that_was_varied_is_an_input_though_q_follows_it():
    table = pd.DataFrame({C0: 50, "Humic acid (mg/L)": [0, 5, 10, 20, 40, 80], Q: [20, 19, 18, 16, 12, 4]})
    assert own_inputs(sorbkit.read(table)) == ["Humic acid (mg/L)"]


@pytest.mark.slow
def test_the_verdict_is_the_controls(cases):
    control, leaky = (sorbkit.evaluate(cases / f"leaks/{name}.csv") for name in ("control", "flask_ids"))
    assert leaky.verdict == control.verdict and control.scores["material"]["r2"] < 0.2


@pytest.mark.parametrize(
    ("header", "is_input"), [("Kapasitas", False), ("Dose needed for 90%", False), ("Post-treatment", True)]
)
def test_columns_of_materials_that_were_tested_at_different_doses(header, is_input):
    rows = []
    for number, (qmax, dose) in enumerate([(111.3, 4), (43.7, 0.5), (57.1, 2), (94.7, 8), (63.7, 1), (128.9, 6)]):
        for c0 in (10, 25, 50, 100, 200):
            b = 1 + 0.1 * (dose * qmax - c0)  # Langmuir with KL 0.1 L/mg, and the mass balance
            q = (c0 - (np.sqrt(b**2 + 0.4 * c0) - b) / 0.2) / dose
            own = {"Kapasitas": qmax, "Dose needed for 90%": round(0.9 * c0 / q, 1), "Post-treatment": "ab"[number % 2]}
            rows.append(
                {"Biochar": "ABCDEF"[number], "C0 (mg/L)": c0, "Dose (g/L)": dose, "q (mg/g)": q, header: own[header]}
            )
    assert (header in sorbkit.read(pd.DataFrame(rows)).inputs) == is_input
