"""A plan for a terminal."""

import pandas as pd

from sorbkit.planning.plan import Plan
from sorbkit.report.headers import header_in_words
from sorbkit.report.page import Table
from sorbkit.report.plans.tables import BEST_RUN, RECIPES, TRADE_OFF, tables_in_words
from sorbkit.report.writers.folder import without_marks
from sorbkit.system.display import aligned
from sorbkit.system.remedies import Wording

# About half a screen; a file has the whole trade-off.
_FRONT_ROWS_SHOWN = 12


def _thinned(front: pd.DataFrame) -> pd.DataFrame:
    """Some of the rows, and the columns in which they differ."""
    step = len(front) // _FRONT_ROWS_SHOWN + 1  # counted from the end, where the best row is
    return front.loc[:, (front.nunique() > 1) | (len(front) == 1)].iloc[(len(front) - 1) % step :: step]


def plan_text(plan: Plan, wording: Wording) -> str:
    """The answer, the tables, and what they rest on. The warnings are left out, since they were logged."""
    lines = [plan.answer.worded(wording), ""]
    for title, frame in tables_in_words(plan).items():
        table = without_marks(Table(title, frame).cells).drop(columns=header_in_words("notes"), errors="ignore")
        rows = aligned(_thinned(table) if title == TRADE_OFF else table, sideways=title in (RECIPES, BEST_RUN))
        lines += [title, *(f"  {row}" for row in rows), ""]
    return "\n".join([*lines, *(message.worded(wording) for message in plan.caveats)])
