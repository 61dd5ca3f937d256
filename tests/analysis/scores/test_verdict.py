import json

import numpy as np
import pandas as pd
import pytest

from sorbkit.analysis.scores.measures import level_scores
from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.analysis.scores.verdict import Grade, advice, grade
from sorbkit.experiments.table import Experiments
from sorbkit.report.model.scores import score_sections, solute_section
from sorbkit.system.typeset import plain

Q = np.geomspace(1, 100, 24)


def card(removal, factor, solute="Pb(II)"):
    """The scorecard of flasks that all remove this share, predicted `factor` times too high."""
    frame = pd.DataFrame({"q": Q, "ceiling": Q / removal, "solute": solute, "ph": np.arange(len(Q))})
    table = Experiments(frame.dropna(axis=1), {"solute": "solute", "ph": "condition"})
    rows = frame[["q", "solute"]].assign(
        q_pred=Q * factor, q_low=Q / 2, q_high=Q * 2, inside=True, group=table.groups["row"], fold=0
    )
    rows = rows.assign(mean=Q.mean(), conditions_only=Q.mean())
    return Scorecard({"row": level_scores(table, rows, "row", seed=0)}, {}, {"row": rows}, simulated=False)


@pytest.mark.parametrize(
    ("removal", "factor", "expected", "figures"),
    [
        (0.5, 0.9, Grade.GOOD, "×1.11 and Ce by ×1.10"),
        (0.9, 0.9, Grade.ROUGH, "×1.11 and Ce by ×1.90"),
        (0.98, 0.9, Grade.NO_SKILL, "×1.11 and Ce by ×5.90"),
        (0.02, 0.7, Grade.ROUGH, "×1.43 and Ce by ×1.01"),
        (1.0, 1.0, Grade.ROUGH, "×1.00; Ce is not scored, since no flask leaves over 1%"),
        (np.nan, 0.9, Grade.GOOD, "×1.11; Ce is not scored without C0"),
    ],
)
def test_the_verdict_rests_on_both_errors_and_quotes_both(removal, factor, expected, figures):
    levels = card(removal, factor).levels
    assert grade(levels["row"]) is expected and figures in advice(levels)[0]


def test_each_solute_has_its_residual_error_and_one_without_skill_is_named():
    scored = card(0.1, np.tile([1.0, 1, 4], 8), ["Pb(II)", "Cd(II)", "As(III)"] * 8)
    arsenic = scored.levels["row"].solutes["As(III)"]
    assert [arsenic.residual_error, *arsenic.uncertainty["residual_error"]] == pytest.approx([0.9 / 0.6] * 3)
    assert scored.verdict[0].endswith("It has no skill on As(III).")
    assert json.loads(json.dumps(scored.scores))["row"]["no_skill"] == ["As(III)"]
    by_solute = solute_section(scored)[0].parts[0].frame.set_index("Solute")
    assert by_solute["Remark"].to_dict() == {"As(III)": "no skill", "Cd(II)": "", "Pb(II)": ""}


@pytest.mark.parametrize(("removal", "shown"), [(0.9, "×1.90 (×1.90 to ×1.90)"), (np.nan, "–")])
def test_the_report_shows_the_residual_error(removal, shown):
    table = score_sections(card(removal, 0.9))[1].parts[1].frame.map(plain).set_index("Measure")
    assert table.loc["Typical error of Ce/C0"].item() == shown
