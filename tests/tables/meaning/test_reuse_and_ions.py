"""Sheets of reuse and of coexisting ions, as people type them."""

import pandas as pd
import pytest
from scipy import stats

import sorbkit

FLASK = "C0 (mg/L):,50\nDose (g/L):,1\n\n"


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1st|2nd|3rd", [1, 2, 3]),
        ("Cycle 1|Cycle 2|Cycle 3", [1, 2, 3]),
        ("I|II|III", [1, 2, 3]),
        ("First|Second|Third use", [1, 2, 3]),
        ("第1次|第二次|第3次", [1, 2, 3]),
        ("Fresh|R1|R2", [0, 1, 2]),
        ("Original|2|3", [1, 2, 3]),
    ],
)
def test_cycles_in_words(text, cells, numbers):
    rows = "".join(f"{cell},{q}\n" for cell, q in zip(cells.split("|"), (40, 36, 33), strict=True))
    assert text(f"{FLASK}Cycle,qe (mg/g)\n{rows}").frame["cycle"].tolist() == numbers


def test_a_cycle_that_cannot_be_read_is_not_taken_for_the_first(text):
    frame = text("Series,pH,Cycle,qe (mg/g)\npH,3,,20\nReuse,5,1,40\nReuse,5,2,36\nReuse,5,last,30\n").frame
    assert frame["cycle"].fillna(-1).tolist() == [1, 1, 2, -1]


@pytest.mark.parametrize(
    "sheet",
    [
        "Cycle,qe (mg/g),Desorption (%)\n1,40,90\n2,36,80\n3,30,70",
        "Cycle,Adsorption (%),Desorption efficiency (%)\n1,80,90\n2,72,80\n3,60,70",
        "Cycle,Adsorbed (mg/g),Desorbed (mg/g)\n1,40,36\n2,36,28.8\n3,30,21",
        "Cycle,qe (mg/g),Regeneration efficiency (%),Desorption (%)\n1,40,100,90\n2,36,90,80\n3,30,75,70",
        "Cycle,Ce 1 (mg/L),Ce 2 (mg/L),Desorption 1 (%),Desorption 2 (%)\n1,9,11,89,91\n2,13,15,79,81\n3,19,21,69,71",
    ],
)
def test_reuse_with_its_desorption(text, sheet):
    table = text(FLASK + sheet)
    [result] = sorbkit.curves(table).reuse
    assert result.series.means("q").mean == pytest.approx([40, 36, 30])
    assert result.desorption.mean == pytest.approx([90, 80, 70]) and set(table.inputs) == {
        "c0",
        "dose",
        "ceiling",
        "cycle",
    }


def test_cycles_across_are_no_replicates(text):
    table = text(f"{FLASK}Removal (%)\nBiochar,Cycle 1,Cycle 2,Cycle 3\nBC,80,78,76\nMBC,96,95,94\n")
    assert [own.series.means("q").mean.tolist() for own in sorbkit.curves(table).reuse] == [
        [40, 39, 38],
        [48, 47.5, 47],
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        "qe (mg/g)\nConcentration (mM),Na+,Ca2+\n0,40,40\n1,39,36\n10,38,30",
        "qe (mg/g)\nIon,0 mM,1 mM,10 mM\nNa+,40,39,38\nCa2+,40,36,30",
        "Competing ion,Concentration (mM),qe (mg/g)\nNone,0,40\nNa+,1,39\nNa+,10,38\nCa2+,1,36\nCa2+,10,30",
        "Ion,Concentration (mg/L),qe (mg/g)\nNa+,10,38\nNa+,1,39\nCa2+,1,36\nCa2+,10,30\nControl,0,40",
    ],
)
def test_ions_in_any_layout(text, sheet):
    results = sorbkit.curves(text(f"Coexisting ions\n{FLASK}{sheet}"))
    [result] = results.ions
    found = {(effect.ion, effect.concentration): effect.change for effect in result.effects}
    assert found == pytest.approx({("Na+", 1): -2.5, ("Na+", 10): -5, ("Ca2+", 1): -10, ("Ca2+", 10): -25})
    assert result.series.means("q").count[0] == 1 and results.in_no_series.empty


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("qe (mg/g)", "20 ± 1"),
        ("qe (µg/g)", "20000 ± 1000"),
        ("qe (mg/g),SD", "20,1"),
        ("Removal (%)", "40 ± 2"),
        ("Removal (%),SD", "40,2"),
        ("Ce (mg/L)", "30 +/- 1"),
        ("Ce (µg/L),SD", "30000,1000"),
    ],
)
def test_a_typed_sd_is_in_the_unit_of_its_result(text, header, cells):
    [series] = sorbkit.curves(text(f"{FLASK}pH,{header}\n" + "".join(f"{ph},{cells}\n" for ph in (3, 5, 7)))).factors
    assert (*series.means("q").sd, *series.means("removal").sd) == pytest.approx((1, 1, 1, 2, 2, 2))


def test_an_n_after_the_sd_counts_its_flasks(text):
    rows = "Control,40,0.8,3\nK+,37.5,0.8,3\n"
    given = text(f"{FLASK}Coexisting ion,qe (mg/g),SD,n\n{rows}")
    constant = text(
        f"{FLASK}Coexisting ion,qe (mg/g),SD\n{rows.replace(',3' + chr(10), chr(10))}", constants={"replicates": 3}
    )
    for [result] in (sorbkit.curves(given).ions, sorbkit.curves(constant).ions):
        assert not result.assumed
        assert result.effects[0].p == pytest.approx(
            stats.ttest_ind_from_stats(40, 0.8, 3, 37.5, 0.8, 3).pvalue, abs=1e-3
        )


def test_anions_across_keep_their_charges(text):
    table = text(f"Coexisting ions\n{FLASK}qe (mg/g)\nConcentration (mM),Cl-,SO42-\n0,40,40\n10,38,30")
    assert [effect.ion for effect in sorbkit.curves(table).ions[0].effects] == ["Cl-", "SO42-"]


def test_eluents_across_are_no_materials(text):
    results = sorbkit.curves(text(f"{FLASK}Removal (%)\nCycle,HCl,0.1 M NaOH\n1,90,89\n2,85,64\n3,82,44"))
    assert len(results.reuse) == 2 and not results.materials and "material" not in results.experiments.frame


def test_cycles_at_complete_removal_are_no_copy_of_other_flasks(text):
    doses = "Dose (g/L),C0 (mg/L),Ce (mg/L)\n1,50,9\n2,50,2\n" + "4,50,0\n" * 3
    table = text(
        f"{doses}\nCycle,Dose (g/L),C0 (mg/L),Removal (%)\n" + "".join(f"{at},4,50,100\n" for at in (1, 2, 3, 4))
    )
    [result] = sorbkit.curves(table).reuse
    assert result.retained.tolist() == [100] * 4 and result.loss is None


def test_sieve_fractions_are_categories(text):
    [result] = sorbkit.curves(
        text(f"{FLASK}Particle size,qe (mg/g)\n<0.15 mm,40\n0.15-0.5 mm,35\n>0.5 mm,28")
    ).categories
    assert result.names == ["<0.15 mm", "0.15-0.5 mm", ">0.5 mm"]


@pytest.mark.parametrize("title", ["Fixed bed", "Breakthrough of Pb", "flow rate 2 mL/min; bed height 5 cm"])
@pytest.mark.parametrize(
    "rows", ["qt (mg/g)\n10,0.5\n30,1.4\n60,2.7\n90,3.8", "Removal (%)\n10,94\n30,91\n60,82\n90,60"]
)
def test_a_beds_course_of_time_is_no_kinetics(text, title, rows):
    with pytest.raises(sorbkit.InputError, match="column run"):
        text(f"{title}\n{FLASK}Time (min),{rows}")


@pytest.mark.parametrize(
    "sheet", ["Fixed-bed column\nBed volumes,Ce (mg/L)", "Test\nBed volumes,Ct/C0", "5 mL/min\nVolume (mL),Ce (mg/L)"]
)
def test_a_beds_throughput_is_no_dose_series(text, sheet):
    with pytest.raises(sorbkit.InputError, match="column run"):
        text(f"C0 (mg/L):,50\nMass (g):,2\n\n{sheet}\n200,1\n400,5\n800,20\n1600,40")


@pytest.mark.parametrize(
    "title", ["Textile effluent", "Kinetics; pyrolysed under N2 at 100 mL/min", "Batch tests for a fixed bed"]
)
def test_batch_kinetics_may_speak_of_flows_and_beds(text, title):
    assert len(text(f"{title}\n{FLASK}Time (min),qt (mg/g)\n10,5\n30,14\n60,20\n90,22")) == 4


def test_a_background_salt_does_not_displace_the_ions(text):
    rows = "NaNO3,None,40\nNaNO3,Ca2+,28\nNaNO3,Mg2+,35"
    [result] = sorbkit.curves(text(f"{FLASK}Background electrolyte,Coexisting ion,qe (mg/g)\n{rows}")).ions
    assert [(effect.ion, effect.change) for effect in result.effects] == [("Ca2+", -30), ("Mg2+", -12.5)]


def test_an_n_after_a_plus_minus_is_no_nitrogen(text):
    assert text(f"{FLASK}pH,qe (mg/g),n\n3,20 ± 1,3\n5,30 ± 1,4").frame["replicates"].tolist() == [3, 4]


def test_flasks_that_name_no_ion_and_no_cycle_had_no_ion_and_were_fresh(small):
    ions = small.iloc[[9, 9]].assign(**{"Coexisting ion": "Ca2+", "Coexisting ion concentration (mM)": [1, 10]})
    cycles = small.iloc[[9] * 30].assign(Cycle=list(range(1, 7)) * 5)
    cycles["q (mg/g)"] *= 0.9 ** (cycles["Cycle"] - 1)
    model = sorbkit.fit(pd.concat([small, ions, cycles]))
    recipe = model.optimize("uptake", fix={"c0": 40, "dose": 1}).recipes.iloc[0]
    assert recipe[["competing_ion", "competing_concentration", "cycle"]].tolist() == ["None", 0, 1]
    asked = pd.DataFrame({"C0 (mg/L)": 40, "Dose (g/L)": 1, "Cycle": [1, None, "Fresh", 4]})
    first, blank, fresh, fourth = model.predict(asked)["q_pred"]
    assert [blank, fresh] == pytest.approx([first, first]) and fourth < 0.9 * first
