from hypothesis import given
from hypothesis import strategies as st

import sorbkit
from sorbkit.chemistry.glossary import in_words
from sorbkit.experiments.notes import Code, Notes


def test_each_row_is_worded_with_its_own_notes():
    notes = Notes(3).adding(
        Code.BASIS.on([True, True, False], basis="P"),
        Code.IMPUTED.on([True, False, False], name="ash"),
        Code.IMPUTED.on([True, True, False], name="ph"),
        Code.CALIBRATED.on([False] * 3, count=1, assays="assay"),
    )
    assert notes.texts().tolist() == ["amounts as P; imputed: ash, ph", "amounts as P; imputed: ph", ""]
    assert notes.codes == {Code.BASIS, Code.IMPUTED} and not notes.of_row(2).codes
    assert notes.rows_with(Code.IMPUTED, Code.CALIBRATED).tolist() == [True, True, False]


def test_inputs_have_their_names_in_files_and_their_words_in_sentences():
    notes = Notes(1).adding(
        Code.IMPUTED.on([True], name="surface_area"), Code.UNTESTED_PAIR.on([True], first="c0", second="ph")
    )
    assert notes.texts().tolist() == ["imputed: surface_area; untested combination: c0 with ph"]
    assert notes.phrases() == ["imputed: surface area", "untested combination: initial concentration with pH"]
    assert notes.texts(in_words).tolist() == ["; ".join(notes.phrases())]


@given(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), max_size=20))
def test_rows_that_share_their_wording_share_their_notes(masks):
    notes = Notes(5, tuple(Code.NOT_AN_INPUT.on(mask, name=number) for number, mask in enumerate(masks)))
    expected = [
        "; ".join(f"not an input of this model: {n}" for n, mask in enumerate(masks) if mask[row]) for row in range(5)
    ]
    assert notes.texts().tolist() == expected


def test_a_column_named_like_a_note_is_no_note(small):
    table = small.assign(**{"calibrated; outside": [1.5, 2, 7] * 8})
    model = sorbkit.fit(table)
    predicted = model.predictor.predict(model.query(small[:1]).frame)
    assert "calibrated" in predicted.notes.texts()[0] and Code.CALIBRATED not in predicted.notes.codes
