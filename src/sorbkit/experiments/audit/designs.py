"""A small table that is a designed experiment, for which a response surface may be the better tool."""

from collections.abc import Iterable

import pandas as pd

from sorbkit.experiments.designs.recognition import kind_of
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy

DESIGNED = FindingKind(
    "designed",
    "These runs follow {design}, which is made for a response surface with its ANOVA and optimum.",
    Severity.REMARK,
    Remedy.USE_SURFACE,
)
# With more different settings, a table is large enough to score a model on.
_MOST_SETTINGS = 64
# A grid of more levels is a set of isotherms or the like.
_MOST_GRID_LEVELS = 3


def designed(settings: pd.DataFrame) -> list[Finding]:
    """`settings` has a column for each input that the user set."""
    numbers = settings.select_dtypes("number").dropna(axis=1)
    numbers = numbers.loc[:, numbers.nunique() > 1].drop_duplicates()
    if len(numbers) > _MOST_SETTINGS or numbers.empty:
        return []
    design = kind_of(settings[numbers.columns].to_numpy(float))
    if design is None or (design.startswith("full") and numbers.nunique().max() > _MOST_GRID_LEVELS):
        return []
    return [DESIGNED.at(design=f"{'an' if design[0] in 'aeiou' else 'a'} {design}")]


def design_pointers(findings: Iterable[Finding]) -> list[Message]:
    """What a model's verdict adds about a designed table."""
    return [finding.with_rows() for finding in findings if finding.kind == DESIGNED]


def afterword(findings: Iterable[Finding]) -> list[Message]:
    """The same, to follow the last sentence of a refusal."""
    return [Message("designed", " {pointer}", pointer=own) for own in design_pointers(findings)]
