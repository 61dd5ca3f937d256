"""An unknown column must earn its place as an input: it was set, or it describes the material.

What was measured afterwards or follows from the result would let a model read q instead of predicting it.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import INORGANIC, INPUT_ROLES, MATERIAL_ROLES, SD_OF, in_words
from sorbkit.experiments.audit import likeness
from sorbkit.experiments.columns import UNDECIDED, Column, Said
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.materials import material_numbers
from sorbkit.experiments.nominal import SLIGHT, WIDE, are_round, nominal, with_nominal
from sorbkit.system.messages import Message
from sorbkit.system.remedies import Remedy

OUTCOME = FindingKind("outcome", "'{header}' gives q away{how}, so it is never an input.")
FROM_RESULTS = FindingKind("outcome", "'{header}' is a result ({why}), so it is never an input.")
OTHER_OUTCOME = FindingKind("other_outcome", "'{header}' {what}, so it is never an input.")
# What each outcome is from which q does not follow.
_IS_SCATTER = "is the scatter of a result"
_OTHER_OUTCOMES = {
    **dict.fromkeys(SD_OF.values(), _IS_SCATTER),
    **dict.fromkeys(("replicates", "dilution"), "says how a result was measured"),
    **dict.fromkeys(("ph_afterwards", "q_desorbed", "desorption_efficiency"), "is measured after the adsorption"),
}
NOT_ADMITTED = FindingKind("not_an_input", "'{header}' is left out: {reason}.", remedy=Remedy.ADMIT_COLUMN)
# Two points rise or fall by chance.
_FEWEST_POINTS = 3
# A value is its material's if it is the same throughout in this share of the materials.
_NEARLY_ALL = 0.8
# A column that was never varied on its own, and follows an outcome this closely in rank, may as well be its effect.
_SUSPICIOUS = 0.7
# One whose header calls it initial or added is believed up to this: `Initial rate` and `Dose needed` are results.
_DESPITE_ITS_NAME = 0.95
# A value for each material that ranks them this closely by their result may as well be that result, or a score of it.
_RANKS_MATERIALS = 0.9
# A design has at most this many levels of a factor.
_MOST_LEVELS = 7
# The reason of a column that is headed like an SD, but does not say of what.
SCATTER = Message("scatter", "the scatter of a result")
_AFTERWARDS = Message(
    "measured_afterwards", "it changes from flask to flask like a measurement, and not like a setting"
)


_LIKE_A_SCORE = Message("like_a_score", "it ranks the materials just as their results do, and may be a result itself")
_SAID_AFTERWARDS = Message("said_afterwards", "its header speaks of the end of the experiment")
_DOUBTS = (_AFTERWARDS, _LIKE_A_SCORE, _SAID_AFTERWARDS)
_CONTENTS = ("carbon", "hydrogen", "oxygen", "nitrogen", *(name for name, _ in INORGANIC.values()))


class _Flasks:
    """What the known columns say of a table's flasks, against which an unknown one is judged."""

    def __init__(self, frame: pd.DataFrame, columns: list[Column]) -> None:
        self.frame = frame
        roles = {column.name: column.role for column in columns if column.name in frame}
        self.conditions = [name for name, role in roles.items() if role == "condition" and name != "ce"]
        self.conditions += [name for name in ("c0", "dose") if name in frame and name not in self.conditions]
        self._described = [name for name, role in roles.items() if role in MATERIAL_ROLES]

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        return likeness.outcomes_of(self.frame)

    @cached_property
    def subjects(self) -> np.ndarray:
        """A number for each material and solute."""
        materials = material_numbers(self.frame, self._described)
        return group_numbers(self.frame, ["solute"] if "solute" in self.frame else [], within=materials)

    @cached_property
    def nominal(self) -> pd.DataFrame:
        return with_nominal(self.frame[self.conditions], SLIGHT, self.subjects)

    @cached_property
    def settings(self) -> np.ndarray:
        """A number for each material, solute and set of conditions."""
        return group_numbers(self.nominal, self.conditions, within=self.subjects)

    def describes_subject(self, values: pd.Series) -> bool:
        """Whether it is the same in all the flasks of a material and solute, but for a few slips."""
        by_subject = values.groupby(self.subjects)
        several = by_subject.count() > 1
        return not several.any() or (by_subject.nunique()[several] == 1).mean() >= _NEARLY_ALL

    def followed_condition(self, values: pd.Series) -> str | None:
        """The condition that it only restates, as 1/T does, or the number of a point along an isotherm."""
        for name in self.conditions:
            pairs = pd.DataFrame({"subject": self.subjects, "x": values, "y": self.nominal[name]}).dropna()
            pairs = pairs.drop_duplicates().sort_values(["subject", "y", "x"])
            if pairs.empty or pairs["y"].dtype != float or pairs["y"].nunique() < _FEWEST_POINTS:
                continue
            steps = pairs.groupby("subject")[["x", "y"]].diff().dropna()
            is_steady = (steps["x"] > 0).all() or (steps["x"] < 0).all()
            if len(steps) >= _FEWEST_POINTS - 1 and is_steady and (steps["y"] > 0).all():
                return name
        return None

    def was_set(self, values: pd.Series) -> bool:
        """Settings are round numbers or come back, and are varied on their own or else do not follow the result."""
        meant = nominal(values, WIDE["dose"])  # an additive is weighed, too
        flasks = pd.DataFrame({"setting": self.settings, "x": meant}).dropna().drop_duplicates()
        is_varied_alone, levels = flasks["setting"].duplicated().any(), flasks["x"].nunique()
        if flasks["setting"].nunique() == 1:  # nothing else was varied
            return True
        if are_round(values):
            return is_varied_alone or likeness.closeness(values, self.outcomes) < _SUSPICIOUS
        # Rounded measurements come back too, but seldom on the next row.
        stays = (values.diff() == 0) & (np.diff(self.settings, prepend=-1) != 0)
        has_levels = is_varied_alone and 1 < levels <= min(_MOST_LEVELS, values.count() / _FEWEST_POINTS)
        if stays.sum() >= values.nunique() or has_levels:
            return True
        return self._has_no_design and likeness.closeness(values, self.outcomes) < _SUSPICIOUS

    @cached_property
    def _has_no_design(self) -> bool:
        """Where the known conditions are not round either, and never come back, a setting need not."""
        numeric = self.frame[self.conditions].select_dtypes("number")
        scattered = [name for name in numeric if not are_round(self.nominal[name]) and numeric[name].is_unique]
        return len(scattered) > 1 and all(2 * self.nominal[name].nunique() > len(numeric) for name in scattered)


def _outcome(column: Column, code: str, template: str, /, **values: str) -> Column:
    return replace(column, role="outcome", reason=Message(code, template, **values))


def _judged_text(column: Column, flasks: _Flasks) -> Column:
    labels = flasks.frame[column.name]
    if flasks.describes_subject(labels):
        return column
    by_setting = labels.groupby(flasks.settings)
    if labels.nunique() == labels.count() >= _FEWEST_POINTS and by_setting.count().gt(0).sum() > 1:
        return replace(column, role="ignored", reason=Message("names_flasks", "it names each flask"))
    is_varied_alone = (by_setting.nunique() > 1).mean() >= _NEARLY_ALL
    if not is_varied_alone and (outcome := likeness.sorts_outcome(labels, flasks.outcomes)):
        return _outcome(column, "mirrors_outcome", "it sorts the rows by {outcome}", outcome=outcome)
    if labels.nunique() == 2 and by_setting.nunique().max() == 1:
        codes = pd.Series(pd.factorize(labels)[0], labels.index).where(labels.notna())
        if likeness.closeness(codes, flasks.outcomes) >= _SUSPICIOUS:
            return replace(column, role="ignored", reason=_AFTERWARDS)
    return column


def _mirroring(column: Column, flasks: _Flasks, said: Said | None, *, is_all_that_varies: bool) -> Column | None:
    """The column as an outcome, if arithmetic shows it to be one."""
    values = flasks.frame[column.name]
    is_round = are_round(values)
    if not (is_all_that_varies and is_round) and (outcome := likeness.computed_from(values, flasks.outcomes)):
        return _outcome(column, "mirrors_outcome", "it is computed from {outcome}", outcome=outcome)
    # With nothing else varied, the one real input must track q; and so must the number of a point.
    outcome = None if is_all_that_varies else likeness.mirrored(values, flasks.outcomes)
    if outcome and not (is_round and flasks.followed_condition(values)):
        return _outcome(column, "mirrors_outcome", "it mirrors {outcome}", outcome=outcome)
    if not is_round and said not in (Said.PROPERTY, Said.SET) and likeness.is_capacity(values, flasks.outcomes):
        return _outcome(column, "mirrors_outcome", "it is about the best or the mean result of its material")
    return None


def _doubt(values: pd.Series, flasks: _Flasks, said: Said | None, *, is_all_that_varies: bool) -> Message | None:
    """Why a numeric column has not earned its place; None if it has."""
    if said is Said.AFTERWARDS and not is_all_that_varies:
        return _SAID_AFTERWARDS
    if said is Said.SET and likeness.closeness(values, flasks.outcomes) < _DESPITE_ITS_NAME:
        return None
    if flasks.describes_subject(values):
        is_rank = set(values.dropna()) == set(range(1, values.nunique() + 1))
        may_be_score = said is None and (is_rank or not are_round(values))
        return _LIKE_A_SCORE if may_be_score and likeness.ranks(values, flasks.outcomes) >= _RANKS_MATERIALS else None
    if condition := flasks.followed_condition(values):
        return Message("restates", "it only follows the {condition}", condition=in_words(condition))
    return None if flasks.was_set(values) else _AFTERWARDS


def _judged(column: Column, flasks: _Flasks, said: Said | None) -> Column:
    """An own column, still undecided if it is an input."""
    values = flasks.frame[column.name]
    if values.nunique() < 2:
        return column
    if not pd.api.types.is_numeric_dtype(values):
        if said is Said.AFTERWARDS:
            return replace(column, role="ignored", reason=_SAID_AFTERWARDS)
        return _judged_text(column, flasks)
    alone = len(np.unique(flasks.settings[values.notna()])) == 1
    if outcome := _mirroring(column, flasks, said, is_all_that_varies=alone):
        return outcome
    doubt = _doubt(values, flasks, said, is_all_that_varies=alone)
    return replace(column, role="ignored", reason=doubt) if doubt else column


def _without_disguise(column: Column, frame: pd.DataFrame) -> Column:
    """`H (%)` is a removal in Vietnamese, and `P (mg/g)` may be the uptake of phosphorus."""
    unit = column.parsed_unit
    if column.quantity not in _CONTENTS or column.is_described or column.name not in frame or not unit:
        return column
    outcome = likeness.equals(frame[column.name] / unit.factor, frame)
    return (
        column.as_own("outcome", Message("mirrors_outcome", "it equals {outcome}", outcome=outcome))
        if outcome
        else column
    )


def _is_plain_isotherm(frame: pd.DataFrame, columns: list[Column]) -> bool:
    """Whether a table gives isotherms as q against Ce, with no C0.

    At one C0, stated or not, q falls as Ce rises and Ce gives it away. Only along an isotherm do they rise together.
    """
    if "ce" not in frame or column_or_gaps(frame, "c0").notna().any() or "ceiling" in frame:
        return False
    roles = ("identity", UNDECIDED, *INPUT_ROLES)
    held = [own.name for own in columns if own.role in roles and own.name in frame]
    held += [name for name in ("study", "series") if name in frame]
    series = frame[["ce", "q"]].dropna().groupby(pd.Series(group_numbers(frame, held), frame.index))
    rising = (
        rows for _, rows in series if rows["ce"].nunique() >= _FEWEST_POINTS and rows.corr("spearman").iat[0, 1] > 0
    )
    return sum(map(len, rising)) > frame["q"].count() / 2


def _on_outcome(column: Column) -> Finding:
    """Why an outcome is no input. It is said to give q away only if that is known."""
    what = _IS_SCATTER if column.reason == SCATTER else _OTHER_OUTCOMES.get(column.name)
    if what:
        return OTHER_OUTCOME.at((), column.name, header=column.label, what=what)
    if column.quantity:
        return OUTCOME.at((), column.name, header=column.label, how="")
    if column.reason and column.reason.code == "mirrors_outcome":
        return OUTCOME.at((), column.name, header=column.label, how=f" ({column.note})")
    return FROM_RESULTS.at((), column.name, header=column.label, why=column.note or "by the column map")


def find_outcomes(
    frame: pd.DataFrame, columns: list[Column], said: dict[str, Said | None]
) -> tuple[list[Column], list[Finding]]:
    """The columns, with the role `outcome` or `ignored` for those that are no inputs, and a finding on each such one.

    `said` has what each own column's header says of its values.
    """
    columns = [_without_disguise(column, frame) for column in columns]
    flasks, result, findings = _Flasks(frame, columns), [], []
    for column in columns:
        if column.role == UNDECIDED and column.name in frame:
            column = _judged(column, flasks, said.get(column.name))
            # What only restates a condition is no loss.
            if column.reason in _DOUBTS:
                findings.append(NOT_ADMITTED.at((), column.name, header=column.label, reason=column.note))
        result.append(column)
    if _is_plain_isotherm(frame, result):
        plain = Message("plain_isotherm", "q is an isotherm against it")
        result = [replace(own, role="condition", reason=plain) if own.name == "ce" else own for own in result]
    outcomes = {column.label: column for column in result if column.role == "outcome"}
    return result, [*findings, *map(_on_outcome, outcomes.values())]
