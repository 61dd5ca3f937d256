import math
from dataclasses import replace

import pytest

from sorbkit.chemistry.process.bed import Bed
from sorbkit.system.errors import InputError

BED = Bed(height=10, diameter=1.5, mass=6, porosity=0.45, flow=8, dispersion=0.3)


def test_derived_quantities():
    derived = (BED.volume, BED.bulk_density, BED.velocity, BED.contact_time, BED.residence_time, BED.peclet)
    assert derived == pytest.approx((17.6715, 339.53, 10.0602, 2.2089, 0.99402, 335.34), rel=1e-4)
    assert replace(BED, dispersion=0).peclet == math.inf


def test_the_default_dispersion_follows_the_flow():
    bed = Bed(height=10, diameter=1.5, mass=6, flow=8)
    assert bed.peclet == pytest.approx(100) == replace(bed, flow=80).peclet


@pytest.mark.parametrize("mass", [0.01, 28], ids=["diluted in sand", "iron-coated sand"])
def test_light_and_heavy_packings_are_allowed(mass):
    assert replace(BED, mass=mass).mass == mass


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"flow": 0}, "flow .* above zero"),
        ({"flow": -8}, "flow .* above zero"),
        ({"height": math.nan}, "height .* a number"),
        ({"diameter": "1,5"}, "diameter .* the text"),
        ({"mass": 0}, "mass .* above zero"),
        ({"mass": 60}, "60 g of adsorbent does not fit in a bed of 17.67 mL"),
        ({"porosity": 45}, "between 0 and 1"),
        ({"porosity": 0}, "between 0 and 1"),
        ({"dispersion": -1}, "dispersion .* zero or more"),
    ],
)
def test_an_impossible_bed_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        replace(BED, **change)
