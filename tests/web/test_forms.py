import pytest

from sorbkit import InputError
from sorbkit.web.forms import Typed, span_or_levels


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3 to 7", "3:7"),
        ("0,5-2", "0.5:2"),
        ("0,125 – 2,5", "0.125:2.5"),
        ("1 h to 3 h", "1 h:3 h"),
        ("400:800:100", "400:800:100"),
        ("-5 to 5", "-5:5"),
        ("straw; wood", ["straw", "wood"]),
        ("0,5; 1,5", ["0.5", "1.5"]),
        ("1,000 to 2,000", "1,000:2,000"),  # left for the reader of numbers to ask about
        *((one, None) for one in ("5", "-5", "1e-3", "0,5", "24 h")),
    ],
)
def test_ranges_as_people_type_them(typed, meant):
    assert span_or_levels(typed) == meant


@pytest.mark.parametrize("typed", ["Ce (mg/L); 2,4-D", "Ce (mg/L)，2,4-D", "Ce (mg/L), 2,4-D", "Ce (mg/L)、2,4-D；"])
def test_lists_as_people_type_them(typed):
    assert Typed(names=typed).several("names") == ["Ce (mg/L)", "2,4-D"]


def test_pairs_and_numbers():
    typed = Typed(ions="Ca = 0,5；NaCl=5 mM;", cycles="2,5", loss="7,5%", bad="Ca 40, Mg 10")
    assert typed.pairs("ions") == {"Ca": "0,5", "NaCl": "5 mM"}
    assert (typed.number("loss"), typed.number("absent")) == (7.5, None)
    for refused in (lambda: typed.count("cycles"), lambda: typed.pairs("bad"), lambda: typed.number("ions")):
        with pytest.raises(InputError):
            refused()
