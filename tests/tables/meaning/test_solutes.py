"""Which solute a name means, and what a mole of it weighs."""

import pandas as pd
import pytest

import sorbkit
from sorbkit.chemistry.molar_mass import molar_mass


def in_moles(solutes, header="Solute", **columns):
    """A flask of 1 mmol/L for each solute, so that its C0 in mg/L is its molar mass."""
    table = pd.DataFrame({header: solutes, "C0 (mmol/L)": 1.0, "Dose (g/L)": 1.0, "q (mmol/g)": 0.5})
    return table.assign(**{"Molar mass (g/mol)": columns["stated"]}) if columns else table


def codes(table):
    return {finding.code for finding in table.findings}


@pytest.mark.parametrize(
    ("name", "mass"),
    [
        ("Congo Red", 696.66),
        ("Congo red (CR)", 696.66),
        ("MB (methylene blue)", 319.85),
        ("methyl orange dye", 327.33),
        ("亚甲基蓝", 319.85),
        ("Tetracycline hydrochloride", 480.9),
        ("sulphamethoxazole", 253.28),
        ("p-Nitrophenol", 139.11),
        ("Phenol", 94.11),
        ("Paracetamol (PCM)", 151.16),
        ("C.I. Basic Blue 9", 319.85),
        ("methylene blue (trihydrate)", 373.9),
        ("PB", 207.2),
        ("Cr", 52.0),
        ("Mg", 24.305),
        ("chromate", 52.0),
        *((name, 103.99) for name in ("dichromate", "Cr2O7 2-", "Cr₂O₇²⁻", "K2Cr2O7", "Dichromate (Cr2O7)")),
        ("NO3-N", 14.007),
    ],
)
def test_molar_masses_by_name(name, mass):
    assert molar_mass(name) == pytest.approx(mass, rel=1e-4)
    assert sorbkit.read(in_moles([name])).frame["c0"].item() == pytest.approx(mass, rel=1e-4)


def test_chromate_and_dichromate_are_one_solute_of_two_weights(text):
    table = sorbkit.read(in_moles(["chromate", "dichromate", "Cr(VI)"]))
    assert set(table.frame["solute"]) == {"Cr(VI)"} and table.q == pytest.approx([26, 52, 26], rel=1e-3)
    assert text("Initial dichromate concentration (mmol/L),q (mg/g)\n1,5\n").frame["c0"].item() == pytest.approx(
        103.9922
    )


@pytest.mark.parametrize("case", [str, str.lower])
def test_dyes_named_like_metals_take_the_stated_mass(case):
    table = sorbkit.read(in_moles([case("CR"), case("MG")], stated=[696.66, 364.9]))
    assert table.frame["c0"].tolist() == [696.66, 364.9] and table.frame["solute"].tolist() == [case("CR"), case("MG")]


@pytest.mark.parametrize(
    "header",
    [
        "Molar mass (g/mol)",
        "M (g/mol)",
        "MW (g mol-1)",
        "Molecular weight",
        "分子量",
        "Molar mass of dye (g/mol)",
        "Dye MW",
    ],
)
def test_a_stated_mass_wins_and_a_difference_is_pointed_out(header):
    table = sorbkit.read(in_moles(["Pb", "methylene blue", "Cd"]).assign(**{header: [331.2, 373.9, None]}))
    assert table.frame["c0"].tolist() == [331.2, 373.9, 112.414]
    assert [finding.rows for finding in table.findings if finding.code == "molar_mass"] == [(2,), (3,)]


def test_a_mass_given_once_holds_for_its_solute_alone():
    table = sorbkit.read(in_moles(["CR", "Pb", "CR"], stated=[696.66, None, None]))
    assert table.frame["c0"].tolist() == [696.66, 207.2, 696.66]


def test_a_stated_mass_holds_for_other_names_of_its_compound():
    table = sorbkit.read(in_moles(["Methylene blue (MB)", "亚甲基蓝"], stated=[373.9, None]))
    assert table.frame["c0"].tolist() == [373.9, 373.9]


def test_one_mass_for_a_table_of_several_solutes():
    assert sorbkit.read(in_moles(["MB", "Pb"]), constants={"molar_mass": 319.85}).frame["c0"].tolist() == [
        319.85,
        207.2,
    ]
    with pytest.raises(sorbkit.InputError, match="several solutes"):
        sorbkit.read(in_moles(["MB", "MO"]), constants={"molar_mass": 319.85})


def test_an_impossible_mass_is_not_used():
    table = sorbkit.read(in_moles(["Pb"], stated=[0]))
    assert table.frame["c0"].item() == 207.2 and "impossible_value" in codes(table)


def test_a_stated_mass_and_a_basis():
    assert sorbkit.read(in_moles(["phosphate"], stated=[94.97])).basis == "PO4"
    as_p = sorbkit.read(in_moles(["PO4-P"], stated=[94.97]))
    assert (as_p.basis, as_p.frame["c0"].item()) == ("P", 30.9738)


@pytest.mark.parametrize(
    ("table", "solute", "mass"),
    [
        (in_moles(["CR"], "Dye"), "Congo red", 696.66),
        (in_moles(["MG", "methylene blue"]), "malachite green", 364.92),
        (in_moles(["MG", "Malachite green (MG)"]), "Malachite green (MG)", 364.92),
        (in_moles(["CR"], "Heavy metal"), "Cr", 51.9961),
        (in_moles(["MG", "PB", "CD"]), "Mg(II)", 24.305),
        (in_moles(["BA", "SR", "CO"]), "Ba(II)", 137.327),
        (in_moles(["MG"], stated=[24.3]), "Mg(II)", 24.3),
    ],
)
def test_an_abbreviation_is_settled_by_the_rest_of_the_table(table, solute, mass):
    read = sorbkit.read(table)
    assert read.frame[["solute", "c0"]].iloc[0].tolist() == [solute, mass] and "solute_settled" in codes(read)


@pytest.mark.parametrize(
    "solutes",
    [
        ["CR"],
        ["CR", "MG"],
        ["CR", "Pb"],
        ["CR", "Pb(II)"],
        ["CR", "CR(VI)"],
        ["CR", "lead"],
        ["CR", "PB", "phenol"],
        ["CR", "Cr"],
    ],
)
def test_an_abbreviation_that_nothing_settles_is_asked_about(solutes):
    with pytest.raises(sorbkit.InputError, match="chromium or Congo red"):
        sorbkit.read(in_moles(solutes))


def test_in_milligrams_an_open_abbreviation_is_only_a_category(small):
    table = sorbkit.read(small.assign(Solute="MG"))
    assert set(table.frame["solute"]) == {"MG"} and codes(table) == {"ambiguous_solute"}


def test_a_dye_and_the_metal_of_its_letters_stay_two_solutes():
    table = sorbkit.read(in_moles(["Mg", "Mg", "MG"], stated=[None, None, 364.9]))
    assert table.frame["solute"].tolist() == ["Mg(II)", "Mg(II)", "MG"] and table.q.tolist() == [
        12.1525,
        12.1525,
        182.45,
    ]


def test_a_model_keeps_the_masses_of_its_table(small):
    stated = {"CR": 696.66, "MG": 364.9}
    table = pd.concat(small.assign(Solute=name, **{"Molar mass (g/mol)": mass}) for name, mass in stated.items())
    model = sorbkit.fit(table)
    asked = model.query(in_moles(["MG", "CR"])).frame
    assert asked["c0"].tolist() == [364.9, 696.66]
    assert model.optimize(fix={"solute": "MG"}).recipes["molar_mass"].item() == 364.9


@pytest.mark.parametrize(("stated", "mass"), [({}, 103.9922), ({"Molar mass (g/mol)": 216.0}, 216)])
def test_a_saved_model_of_dichromate_remembers_it(small, tmp_path, stated, mass):
    sorbkit.fit(small.assign(Solute="dichromate", **stated)).save(tmp_path / "run")
    model, rows = sorbkit.load(tmp_path / "run"), in_moles([None, "K2Cr2O7", "chromate"])
    assert model.query(rows).frame["c0"].tolist() == pytest.approx([mass, mass, 51.9961])
    assert model.query(rows.drop(columns="Solute")).frame["c0"].tolist() == pytest.approx([mass] * 3)


def test_a_blank_solute_is_a_models_only_one(lab_model, lab):
    named, blank = (lab_model.predict(lab[:3].assign(Solute=name)) for name in ("phosphate", ["phosphate", None, None]))
    assert blank["q_pred"].equals(named["q_pred"])


def test_a_dye_header_wins_over_a_metal_of_the_model(small):
    model = sorbkit.fit(pd.concat([small.assign(Solute="Mg"), small.assign(Solute="Pb")]))
    assert [model.query(in_moles(["MG"], header)).frame["c0"].item() for header in ("Solute", "Dye")] == [
        24.305,
        364.92,
    ]
