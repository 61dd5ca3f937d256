"""What the runs show, in sentences."""

from sorbkit.analysis.columns.fits import CURVES
from sorbkit.analysis.columns.study import ColumnStudy, RunResult
from sorbkit.analysis.curves.least_squares import Parameter
from sorbkit.chemistry.symbols import R2
from sorbkit.report.columns.common import SHARE, along, breakthrough_words, c0_words, names_listed
from sorbkit.report.laboratory.common import about
from sorbkit.report.laboratory.fits import NOT_IDENTIFIED
from sorbkit.system.display import counted, listed
from sorbkit.system.messages import Message
from sorbkit.system.numbers import decimals, significant, with_error
from sorbkit.system.typeset import formula

# A curve within this much of the least AICc has as much support; Burnham and Anderson (2002).
_AS_GOOD = 2
# A curve that is off by more than this in C/C0 does not describe the run.
POOR_RMSE = 0.05
CURVE_WORDS = {"logistic": "the logistic curve", "yan": "Yan's curve", "clark": "Clark's curve"}


def capacity_words(result: RunResult) -> str:
    return f"{'at least ' * bool(result.performance.is_lower_bound)}{significant(result.capacity)} mg/g"


def _course(result: RunResult, study: ColumnStudy) -> str:
    run, found, scale = result.run, result.performance, along([result])
    threshold, end = breakthrough_words(study.thresholds), scale.words(run, found.end)
    events = []
    if first := found.breakthrough:
        volumes = f", or {significant(first.bed_volumes)} bed volumes" if first.bed_volumes and first.time else ""
        events.append(f"broke through ({threshold}) after {scale.words(run, first)}{volumes}")
    if found.half:
        events.append(f"reached half of {c0_words(run)} after {scale.words(run, found.half)}")
    if found.exhaustion:
        events.append(f"was exhausted after {scale.words(run, found.exhaustion)}")
    if run.share is None:
        return f"the bed {events[0]}." if events else f"the run lasted {end}, but {SHARE} is not known."
    stopped = f"at {SHARE} = {decimals(found.last_share, 2)}"
    if not events:
        return f"the bed had not broken through ({threshold}) when the run ended after {end}, {stopped}."
    ending = "" if found.exhaustion else f" It was not exhausted when the run ended after {end}, {stopped}."
    return f"the bed {'; '.join(events[:-1])}{'; and ' * (len(events) > 1)}{events[-1]}.{ending}"


def run_sentences(result: RunResult, study: ColumnStudy) -> str:
    says = _course(result, study)
    if result.capacity is not None:
        bound = ": a lower bound, since the run stopped early" * bool(result.performance.is_lower_bound)
        says += f" Its capacity is {capacity_words(result)}{bound}."
    return about(result.name if len(study.runs) > 1 else "", says=says)


def _extremes(values: dict[str, float], unit: str) -> str:
    least, most = (pick(values, key=values.__getitem__) for pick in (min, max))
    if significant(values[least]) == significant(values[most]):
        return f"{significant(values[least])} {unit}"
    return f"{significant(values[least])} {unit} ({least}) to {significant(values[most])} {unit} ({most})"


def opening(study: ColumnStudy) -> str:
    """The report's first sentence."""
    if len(study.runs) == 1:
        return run_sentences(study.runs[0], study)
    through = [own for own in study.runs if own.performance.breakthrough]
    count = counted(len(study.runs), "run")
    if not through:
        return f"In none of the {count} is a breakthrough ({breakthrough_words(study.thresholds)}) known."
    scale = along(through)
    places = {
        own.name: own.performance.breakthrough.x * scale.per_x(own.run)
        for own in through
        if own.performance.breakthrough and own.run.per_x(scale.axis)
    }
    which = f"The {count}" if len(through) == len(study.runs) else f"{len(through)} of the {count}"
    sentence = f"{which} broke through ({breakthrough_words(study.thresholds)}) after {_extremes(places, scale.unit)}"
    capacities = {own.name: own.capacity for own in study.runs if own.capacity is not None}
    if not capacities:
        return f"{sentence}."
    early = sum(bool(own.performance.is_lower_bound) for own in study.runs if own.name in capacities)
    bounds = f" The capacity is a lower bound for {counted(early, 'run')} that stopped early." if early else ""
    beds = "The beds" if len(capacities) == len(study.runs) else f"{len(capacities)} of the beds"
    return f"{sentence}. {beds} took up {_extremes(capacities, 'mg/g')}.{bounds}"


def parameter_text(parameter: Parameter) -> str:
    return with_error(parameter.value, parameter.stderr or float("nan")) if parameter.determined else NOT_IDENTIFIED


def _constant(result: RunResult, equation: str, name: str, symbol: str) -> str:
    parameter = result.fits[equation].parameters.get(name) if equation in result.fits else None
    if parameter is None:
        return ""
    value = f"= {parameter_text(parameter)} {parameter.unit}" if parameter.determined else NOT_IDENTIFIED
    return f"{formula(symbol)} {value}"


def fit_sentences(result: RunResult, *, is_named: bool) -> str:
    """Which of the three curves fits best, and the constants that most papers give."""
    best = result.best_curve
    if best is None:
        return about(
            result.name * is_named, says=f"no equation was fitted, since {SHARE} is not known or did not rise."
        )
    own, least = result.curves[best].fit, result.curves[best].aicc
    rivals = [
        CURVE_WORDS[name]
        for name in CURVES
        if name != best and name in result.curves and least is not None
        if (score := result.curves[name].aicc) is not None and score < least + _AS_GOOD
    ]
    says = f"{CURVE_WORDS[best]} fits best ({R2} {decimals(own.r2, 4)})"
    says += f", though by AICc the data support {listed(rivals)} as well." if rivals else "."
    if own.rmse > POOR_RMSE:
        says += f" But even that is off by {decimals(own.rmse, 2)} in {SHARE}, so the constants say little."
    wanted = (("yoon_nelson", "k", "k_{YN}"), ("yoon_nelson", "tau", "τ"), ("thomas", "q0", "q_{0}"))
    subject = "It" if best == "logistic" and not rivals else "The logistic curve"
    says += f" {subject} has {listed(filter(None, (_constant(result, *each) for each in wanted)))}."
    if result.fits["yoon_nelson"].is_extrapolated:
        says += " Its half time lies beyond the run, and so is extrapolated."
    return about(result.name * is_named, says=says)


def remarks_on(study: ColumnStudy) -> list[Message]:
    """Each remark once, after the runs that it is on; and each remedy once."""
    whose: dict[str, tuple[Message, list[str]]] = {}
    for result in study.runs:
        for remark in result.remarks:
            whose.setdefault(str(remark), (remark, []))[1].append(result.name)
    remarks = list(study.source.remarks)
    remedied: set[tuple[str, ...]] = set()
    for remark, names in whose.values():
        remedy = (remark.code, *remark.values.get("constants", ()))
        if remedy in remedied:
            remark = Message(remark.code, remark.template, **remark.values)
        remedied.add(remedy)
        runs = "Every run" if len(names) == len(study.runs) else names_listed(names)
        remarks.append(Message(remark.code, "{runs}: {remark}", runs=runs, remark=remark) if study.runs[1:] else remark)
    return remarks
