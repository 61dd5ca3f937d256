"""The parsers on generated input: things written from a known value, and anything at all."""

import csv
import io
import math
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sorbkit
from sorbkit.chemistry.glossary import GLOSSARY
from sorbkit.chemistry.ions import IONS, parse_solute
from sorbkit.chemistry.units import parse_unit
from sorbkit.system.strict_json import to_json
from sorbkit.tables.meaning.cells import parse_cell
from sorbkit.tables.meaning.headers import meaning

one_of = st.sampled_from
SCRAPS = st.lists(
    one_of([*"0123456789 .,;-+/()[]%°µ±<~eE×^_²⁻¹'٣①\n", "mg", "g", "L", "Pb", "II", "q", "C0", "as", "P", "mL"]),
    max_size=12,
).map("".join)
ANYTHING = st.one_of(st.text(max_size=30), SCRAPS)
HEADERS = one_of(
    [
        *[
            "Study",
            "Material",
            "Solute",
            "Basis",
            "Feedstock",
            "C0",
            "C0 (mg/L)",
            "C0 (mM)",
            "Dosage",
            "Dose (g/L)",
            "Mass (g)",
            "Volume",
            "T",
            "Time",
        ],
        *[
            "pH",
            "C",
            "H (%)",
            "H/C",
            "Ca",
            "C0/dose",
            "q",
            "q (mg P/g)",
            "q (mmol/g)",
            "Ce (mg/L)",
            "Removal",
            "X",
            "Own (g)",
            "Sample",
            "has_fe",
            "",
        ],
    ]
)
CELLS = one_of(["", "0", "1", "2.5", "50", "300", "-3", "1e300", "1,5", "<1", "5%", "2 h", "n.d.", "Pb", "P", "BC1"])


@given(ANYTHING, one_of(".,"))
def test_parsers_give_an_answer_of_their_kind_for_any_text(text, mark):
    assert meaning(text) is None or meaning(text).quantity in GLOSSARY
    assert parse_solute(text)[0] in (None, *IONS.values())
    assert all(unit.factor > 0 for name in ("dose", "uptake", "temperature") if (unit := parse_unit(text, name)))
    cell = parse_cell(text, mark)
    assert not math.isinf(cell.value) and (math.isnan(cell.value) or not cell.unreadable) and not cell.spread < 0


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=settings().max_examples // 2)
@given(st.lists(HEADERS | SCRAPS, max_size=6), st.lists(st.lists(CELLS | SCRAPS, min_size=7, max_size=7), max_size=5))
def test_any_table_is_read_or_refused(text, headers, rows):
    content = io.StringIO()
    csv.writer(content).writerows([["q (mg/g)", *headers], *(row[: len(headers) + 1] for row in rows)])
    with suppress(sorbkit.InputError):
        table = text(content.getvalue())
        assert len(table) and (table.q >= 0).all() and to_json(table.summary())
        assert table.frame.select_dtypes("number").fillna(0).map(math.isfinite).all(axis=None)
