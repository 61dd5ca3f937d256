import re

import pytest

from sorbkit.chemistry.compounds import COMPOUNDS, parse_compound
from sorbkit.chemistry.ions import parse_solute
from sorbkit.chemistry.molar_mass import molar_mass

# Older standard weights, so not the ones that the masses were worked out with.
WEIGHTS = {"C": 12.0107, "H": 1.00794, "N": 14.0067, "O": 15.9994, "S": 32.065, "Cl": 35.453, "Na": 22.9898}
WEIGHTS |= {"F": 18.9984, "Br": 79.904}


def test_every_compound_weighs_what_its_formula_does_and_answers_to_its_names():
    for compound in COMPOUNDS:
        atoms = re.findall(r"([A-Z][a-z]?)(\d*)", compound.formula)
        assert compound.molar_mass == pytest.approx(sum(WEIGHTS[atom] * int(n or 1) for atom, n in atoms), rel=1e-4)
        for name in filter(None, [compound.name, compound.name.upper(), *compound.spellings.split("|")]):
            assert parse_compound(name) is compound and parse_solute(name)[0] is None


@pytest.mark.parametrize(
    "name",
    [
        *("CR", "mg", "MB", "phosphate", "Acid Red 999", None),
        *("Cd (tetracycline)", "Pb (phenol)", "Diclofenac (Na)", "Tetracycline (TCH)", "Methylene blue (3H2O)"),
    ],
)
def test_what_a_name_does_not_settle_has_no_mass(name):
    assert molar_mass(name) is None
