"""Settings, terms and equations in words."""

from collections.abc import Iterable, Iterator, Mapping

from sorbkit.analysis.surfaces.aliasing import Aliasing
from sorbkit.analysis.surfaces.equations import ActualEquation
from sorbkit.analysis.surfaces.goals import Aim, Goal
from sorbkit.analysis.surfaces.optimum import Predicted
from sorbkit.analysis.surfaces.regression import Regression
from sorbkit.analysis.surfaces.terms import CURVATURE, INTERCEPT, Polynomial, Term, interactions, squares
from sorbkit.chemistry.symbols import P
from sorbkit.experiments.designs.variables import Factor, Variable
from sorbkit.system.display import listed
from sorbkit.system.messages import Message
from sorbkit.system.numbers import probability, rounded, significant, with_interval

# The terms of an actual equation cancel one another, so it needs more digits than the coded one.
_CODED_DIGITS, _ACTUAL_DIGITS, SETTING_DIGITS = 4, 6, 6
# A longer list is cut short.
_MOST_LISTED = 15


def amount(variable: Variable, value: float | str, digits: int = SETTING_DIGITS) -> str:
    """`0.5 g/L` or `90%`."""
    if isinstance(value, str):
        return value
    return rounded(value, digits) + (f" {variable.unit}" if variable.unit not in ("", "%") else variable.unit)


def difference(variable: Variable, size: float, digits: int) -> str:
    """One between percentages is in points."""
    return f"{rounded(size, digits)} percentage points" if variable.unit == "%" else amount(variable, size, digits)


def settings_in_words(
    factors: Iterable[Factor], settings: Mapping[str, float | str], digits: int = SETTING_DIGITS
) -> str:
    return listed(f"{own.words} {amount(own, settings[own.header], digits)}" for own in factors)


def predicted_in_words(response: Variable, predicted: Predicted, called: str = "") -> str:
    if not predicted.high > predicted.low:
        return amount(response, predicted.value, _CODED_DIGITS)
    return with_interval(predicted.value, predicted.low, predicted.high, response.unit, called)


def p_in_words(p: float) -> str:
    text = probability(p)
    return f"{P} {text}" if text.startswith("<") else f"{P} = {text}"


def goal_in_words(goal: Goal) -> str:
    name = goal.variable.words
    if goal.aim in (Aim.MOST, Aim.LEAST):
        return f"the {'highest' if goal.aim is Aim.MOST else 'lowest'} {name}"
    return f"{name} {'at' if goal.aim is Aim.TARGET else goal.aim.value} {amount(goal.variable, goal.target)}"


def some_of(words: list[str], between: str = "") -> str:
    shown = words[:_MOST_LISTED] + [f"{len(words) - _MOST_LISTED} more"] * (len(words) > _MOST_LISTED)
    return between.join(shown) if between else listed(shown)


def terms_in_words(terms: Iterable[Term], factors: tuple[Factor, ...]) -> str:
    return some_of([term.name(factors) for term in terms])


def legend(factors: tuple[Factor, ...]) -> str:
    return listed(f"{own.letter} is {own.header}" for own in factors)


def model_in_words(polynomial: Polynomial) -> str:
    """`quadratic model`, where it has all such terms."""
    terms, factors = set(polynomial.terms), polynomial.factors
    if terms >= {*squares(factors), *interactions(factors)} and squares(factors):
        return "quadratic model"
    kinds = {
        "squares": any(own.is_square for own in terms),
        "interactions": not terms.isdisjoint(interactions(factors)),
    }
    further = [kind for kind, has in kinds.items() if has]
    return f"model with {listed(further)}" if further else "linear model"


def _sum_of(response: Variable, parts: list[tuple[float, str]], digits: int) -> str:
    (constant, _), *others = parts
    terms = (
        f" {'−' if value < 0 else '+'} {significant(abs(value), digits)} {name}" for value, name in others if value
    )
    return f"{response.header} = {significant(constant, digits)}{''.join(terms)}"


def coded_equation(response: Variable, fit: Regression) -> str:
    parts = list(zip(fit.coefficients.tolist(), fit.polynomial.column_names, strict=True))
    return _sum_of(response, parts, _CODED_DIGITS)


def actual_name(term: Term, factors: tuple[Factor, ...]) -> str:
    """`pH × Dose`, or `(Contact time)²`."""
    if term == INTERCEPT:
        return term.name(factors)
    names = [factors[at].name for at in term.factors]
    if term.is_square:
        return f"{names[0]}²" if names[0].isalnum() else f"({names[0]})²"
    return " × ".join(names)


def actual_equation(response: Variable, equation: ActualEquation, factors: tuple[Factor, ...]) -> str:
    parts = [(value, f"× {actual_name(term, factors)}") for term, value in equation.coefficients.items()]
    categories = ", ".join(f"{header} {category}" for header, category in equation.categories.items())
    return f"for {categories}, " * bool(categories) + _sum_of(response, parts, _ACTUAL_DIGITS)


def on_aliases(aliasing: Aliasing, factors: tuple[Factor, ...]) -> Iterator[Message]:
    """For a design that is planned, or one that was run."""
    chains = [[first, *others] for first, others in aliasing.same.items() if first != CURVATURE]
    if chains:
        equal = [" = ".join(term.name(factors) for term in chain) for chain in chains]
        template = (
            "These terms are aliased: {chains}. The first of each stands for all, and the runs cannot tell which acts."
        )
        yield Message("aliased", template, chains=some_of(equal, "; "))
    if curved := aliasing.same.get(CURVATURE):
        template = (
            "The squares {terms} are aliased with one another. The centre runs test their sum, as the term Curvature, "
            "but cannot tell which factor bends."
        )
        yield Message("aliased_squares", template, terms=terms_in_words(curved, factors))
    if aliasing.needs_centre:
        yield Message("needs_centre", "Without a run at the centre, the squares cannot be estimated. Add a few.")
    if aliasing.biasing:
        template = (
            "Not in the model: {terms}. They are partly aliased with {biased}, so that any real one biases "
            "those.{clear}"
        )
        biased = some_of(["the intercept" if own == INTERCEPT else own.name(factors) for own in aliasing.biased])
        clear = " The main effects are clear of them." * all(len(own.factors) != 1 for own in aliasing.biased)
        yield Message(
            "partly_aliased", template, terms=terms_in_words(aliasing.biasing, factors), biased=biased, clear=clear
        )
    if others := [term for term in aliasing.left_out if term not in aliasing.biasing]:
        template = "Not in the model, though they bias none of its terms: {terms}."
        yield Message("left_out", template, terms=terms_in_words(others, factors))
    if aliasing.two_levels:
        names = some_of([factors[at].words for at in aliasing.two_levels])
        yield Message("two_levels", "With only two levels, no curvature can be seen in {names}.", names=names)
