import pytest

from sorbkit.chemistry import descriptions


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ca–Mg/B300", "Ca Mg"),
        ("CS", ""),
        ("PSB", ""),
        ("Fe3O4@BC", "Fe"),
        ("KMnO4", "K Mn"),
        ("H3PO4", "P"),
        ("Canna", ""),
        ("lanthanum loaded", "La"),
    ],
)
def test_elements_in_names(name, expected):
    assert descriptions.elements(name) == set(expected.split())


def test_families_and_kinds():
    assert {descriptions.feedstock_family(text) for text in ("penut_shell", "Peanut shells", "花生壳")} == {
        "shell or husk"
    }
    assert descriptions.feedstock_family("Oyster shell") == "mineral shell or bone"
    kinds = {
        "None": "none",
        "KOH": "alkali",
        "HNO3": "acid",
        "MgCl2": "metal loading",
        "Fe3O4": "magnetic",
        "treated": "other",
    }
    assert {text: descriptions.modification_kind(text) for text in kinds} == kinds
