"""The section that sets a laboratory's biochars among a run's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.factors.standing import NEAR_DEGREES, NEAR_LOAD, NEAR_PH, Place, Standing
from sorbkit.chemistry.symbols import C0
from sorbkit.experiments.series.wording import in_a_row
from sorbkit.report.laboratory.common import about, response_label, with_ci
from sorbkit.report.page import Part, Table
from sorbkit.report.plots import MOST_OVERLAID, Mark, Panel, Trace, plot
from sorbkit.system.display import counted
from sorbkit.system.numbers import significant, with_interval

_NOTE = (
    f"Only materials count that were tested with this solute near that flask: the load {C0}/dose within a factor of "
    f"{NEAR_LOAD}, the pH within {NEAR_PH} and the temperature within {NEAR_DEGREES} °C. Their values are the model's "
    "for that flask, with 90% intervals, and not their authors' own. Yours are measured, with 95% intervals."
)


def _says(place: Place, count: int) -> str:
    doubt = f" (between {place.best} and {place.worst}, allowing for the intervals)" * (place.best < place.worst)
    return f"{place.material} took up {with_ci(place.q)}, which ranks {place.rank} of {count + 1}{doubt}."


def _panel(standing: Standing, theirs: str) -> Panel:
    q, low, high = (standing.peers[name].to_numpy() for name in ("q", "low", "high"))
    traces = [Trace(theirs, Mark.POINTS, np.arange(1, len(q) + 1), q, None, theirs, low=low, high=high)]
    highest = sorted(standing.places, key=lambda place: place.rank)[:MOST_OVERLAID]
    for at, place in enumerate(own for own in standing.places if own in highest):
        value, low, high = np.array([[place.q.value], [place.q.low], [place.q.high]])
        traces.append(Trace(place.material, Mark.LEVEL, value, value, at, place.material, low=low, high=high))
    return Panel("Rank", response_label(standing.series), traces, is_factor=True)


def _table(standing: Standing) -> pd.DataFrame:
    own = pd.DataFrame(
        {"study": "This work", "material": place.material, "q": place.q.value, "low": place.q.low, "high": place.q.high}
        for place in standing.places
    )
    both = pd.concat([own, standing.peers], ignore_index=True).sort_values("q", ascending=False, kind="stable")
    intervals = list(map(with_interval, both["q"], both["low"], both["high"]))
    return pd.DataFrame(
        {"Material": both["material"], "Study": both["study"], response_label(standing.series): intervals}
    )


def standing_parts(standing: Standing) -> Iterator[Part]:
    peers, solute = standing.peers, standing.series.subject.solute
    conditions = in_a_row(standing.series.stated)
    theirs = f"{'simulated ' * standing.simulated}materials"
    studies = f" from {counted(peers['study'].nunique(), 'study', 'studies')}" * bool(peers["study"].count())
    says = (
        f"the run has {len(peers)} {theirs}{studies} that were tested near one of these flasks ({conditions}). "
        f"There they would take up {significant(peers['q'].min())} to {significant(peers['q'].max())} mg/g, with a "
        f"median of {significant(peers['q'].median())}."
    )
    yield " ".join([about(solute, says=says), *(_says(place, len(peers)) for place in standing.places)])
    title = f"The uptake of {solute} beside that of the run's {theirs} in the same flask ({conditions})."
    caption = (
        f"{title} Points are the model's, with 90% intervals. Each line is a measured mean, with its 95% interval."
    )
    panel = _panel(standing, f"The run's {theirs}")
    yield plot("among_others", "Among the literature", caption, [panel], simulated=standing.simulated)
    yield Table("Among the literature", _table(standing), title, _NOTE)
