"""The page of `surface`."""

from collections.abc import Iterator
from importlib.metadata import version

from sorbkit.analysis.surfaces.anova import SIGNIFICANCE
from sorbkit.analysis.surfaces.contest import Contest
from sorbkit.analysis.surfaces.responses import Response
from sorbkit.analysis.surfaces.study import SurfaceStudy
from sorbkit.chemistry import references as works
from sorbkit.chemistry.symbols import R2, P
from sorbkit.report.page import Methods, Page, Part, Section
from sorbkit.report.surfaces import figures, sentences, tables
from sorbkit.report.surfaces.cautions import cautions, is_a_warning, on_the_shape
from sorbkit.report.surfaces.wording import actual_equation, coded_equation, model_in_words
from sorbkit.system.display import listed
from sorbkit.system.errors import InputError

# With more combinations of categories, the equations are in the workbook alone.
_MOST_EQUATIONS = 8
_SOURCES = {"Box–Behnken": works.BOX_BEHNKEN, "composite": works.BOX_WILSON, "definitive": works.JONES_NACHTSHEIM}


def _optimum(study: SurfaceStudy) -> list[Part]:
    if (optimum := study.optimum) is None:
        return []
    charts = [*figures.profile_charts(study, optimum), *figures.desirability_charts(study, optimum)]
    return [*charts, *tables.optimum_tables(study, optimum), *sentences.on_the_best_run(study)]


def _model(study: SurfaceStudy, response: Response) -> Iterator[Part]:
    variable, equations = response.variable, response.chosen.equations
    yield f"In coded units, {coded_equation(variable, response.fit)}"
    for equation in equations[:_MOST_EQUATIONS]:
        yield f"In actual units, {actual_equation(variable, equation, study.runs.factors)}"
    if len(equations) > _MOST_EQUATIONS:
        yield "The workbook has the equations of the other categories."
    yield from figures.effect_charts(response)
    yield from figures.surface_charts(study, response)
    yield tables.anova_table(response, response.chosen)
    yield sentences.on_the_reduction(response)
    if not response.is_reduced and response.is_reducible:
        yield f"Reduced, {coded_equation(variable, response.reduced.fit)}"
    yield tables.quality_table(response)
    if (shape := on_the_shape(study, response)) and not is_a_warning(study, response, shape):
        yield shape
    yield figures.residual_chart(study, response)


def _contest(study: SurfaceStudy) -> list[Part]:
    if isinstance(study.contest, InputError):
        return [sentences.why_no_contest(study.contest)]
    if study.contest is None or study.uptake is None:
        return []
    return [figures.contest_chart(study.uptake.variable.header, study.contest)]


def _details(study: SurfaceStudy) -> Iterator[Part]:
    for response in study.responses.values():
        yield tables.coefficient_table(response, study.request.confidence)
        yield tables.actual_table(response)
        if response.is_reducible:
            yield tables.anova_table(response, response.full if response.is_reduced else response.reduced)
    yield tables.run_table(study)


def surface_methods(study: SurfaceStudy) -> Methods:
    methods, runs, responses = Methods(), study.runs, list(study.responses.values())
    cited = [work for word, work in _SOURCES.items() if word in (runs.kind or "")]
    design = " ".join([runs.kind or "design", *map(methods.cite, cited)])
    names = listed(own.words for own in runs.factors)
    methods.add(
        True, f"The {len(runs)} runs of the {design} in {names} were analysed with sorbkit {version('sorbkit')}."
    )
    models = listed(dict.fromkeys(f"a {model_in_words(own.full.fit.polynomial)}" for own in responses))
    methods.add(True, f"Each response was fitted with {models} by least squares, in coded units [].", works.MYERS)
    methods.add(runs.blocks.any(), f"Blocks were fitted as fixed effects, and left out of {R2}.")
    methods.add(True, "Terms were tested by their partial sums of squares.")
    methods.add(
        any(own.chosen.anova.lack_of_fit.p >= 0 for own in responses), "Lack of fit was tested against pure error."
    )
    methods.add(
        study.request.reduce,
        f"Terms with {P} ≥ {SIGNIFICANCE} were dropped by backward elimination, keeping the hierarchy. For the "
        f"predicted {R2}, the elimination was repeated without each run.",
    )
    methods.add(len(study.goals) > 1, "The goals were combined by their desirability [].", works.DERRINGER_SUICH)
    methods.add(
        study.optimum,
        f"The optimum was found by differential evolution, and is given with its {study.request.confidence:.0%} "
        "prediction interval.",
    )
    methods.add(
        isinstance(study.contest, Contest),
        "The surface was compared with a model of the Sips isotherm [] and the flask's mass balance: each setting but "
        "the centre was left out in turn with its replicates, and both were fitted afresh.",
        works.SIPS,
    )
    return methods


def surface_page(study: SurfaceStudy) -> Page:
    sections = [
        Section("The optimum", _optimum(study)),
        Section("To keep in mind", list(cautions(study))),
        *(Section(header, list(_model(study, own))) for header, own in study.responses.items()),
        Section("The design", [tables.factor_table(study.runs)]),
        Section("The surface beside the isotherm model", _contest(study)),
        Section("Coefficients and runs", list(_details(study)), folded=True),
        Section("How the table was read", [tables.reading_table(study.runs)], folded=True),
    ]
    return Page(
        f"Response surface of {study.runs.name}",
        sentences.subtitle(study),
        sentences.lead(study),
        [section for section in sections if section.parts],
        study.runs.simulated,
        surface_methods(study),
    )
