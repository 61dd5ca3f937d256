"""The page of `treat`, and the same for a terminal."""

from collections.abc import Iterator

import pandas as pd

from sorbkit.analysis.scores.measures import Ranking
from sorbkit.chemistry import references as works
from sorbkit.planning.treatment.sizing import PECLET
from sorbkit.planning.treatment.treat import Answer, Design
from sorbkit.report.model_methods import model_methods
from sorbkit.report.page import Methods, Page, Part, Section, Table
from sorbkit.report.treatment import figures, tables
from sorbkit.report.treatment.lead import duty, lead
from sorbkit.report.treatment.remarks import on_the_bed, on_the_costs, on_the_ranking, on_the_tanks, remarks
from sorbkit.system.numbers import rounded

# The workbook has all of a ranking.
_RANKS_SHOWN = 10
_ASSAYS = (
    "Run these flasks, fill in Ce, calibrate the model on them, and ask again for that biochar. "
    "Each solute is on its own, in a water that is otherwise yours."
)


def _methods(answer: Answer) -> Methods:
    methods, design = model_methods(answer.predictor), answer.design
    methods.add(design, "Doses were found from the mass balance of one stirred tank, and of two in counter-current.")
    methods.add(
        len(answer.question.feed) > 1,
        "Solutes of like charge competed by ideal adsorbed solution theory [].",
        works.RADKE_PRAUSNITZ,
    )
    methods.add(
        design,
        f"The bed was simulated with a Peclet number of {PECLET:g} and a linear driving force [].",
        works.GLUECKAUF,
    )
    methods.add(
        design and design.confidence,
        "Each result was worked out for isotherms drawn from the model's posterior, widened as far as its conformal "
        "intervals had to be.",
    )
    methods.add(answer.solids, "Precipitation was checked with PHREEQC [].", works.PARKHURST_APPELO)
    return methods


def _ranking(answer: Answer, design: Design, held_out: Ranking | None, *, drawn: bool) -> Iterator[Part]:
    if not (ranked := answer.ranked):
        return
    yield from on_the_ranking(answer, ranked, held_out)
    if len(ranked.biochars) < 2:
        return
    yield from [figures.ranking_chart(design, ranked)] if drawn else ()
    table = tables.ranking_table(ranked)
    caption = "The biochars that need the least, in one stirred tank."
    yield Table(
        "Best biochars", table.head(_RANKS_SHOWN), caption, "These intervals are from fewer draws, and rougher."
    )
    yield Table("Ranking", table, "Every biochar.", shown=False)
    if len(ranked.recipes):
        recipes = tables.recipe_table(ranked)
        note = "A kind with one study says as much of that laboratory as of the recipe."
        yield Table("Best recipes", recipes.head(_RANKS_SHOWN), "The same, by kind of recipe.", note)
        yield Table("Recipes", recipes, "Every kind of recipe.", shown=False)


def _sections(
    answer: Answer, design: Design, assays: pd.DataFrame, held_out: Ranking | None, *, drawn: bool
) -> list[Section]:
    note = f"In brackets: the {design.confidence:.0%} interval." if design.confidence else ""
    schemes = Table("Schemes", tables.scheme_table(design), "The fresh biochar that each scheme uses.", note)
    outlets = Table("Outlets", tables.outlet_table(answer, design), "What leaves the tanks, by the best estimate.")
    charts: list[list[Part]] = [[], [], []]
    if drawn:
        charts = [
            [figures.comparison_chart(design)],
            [figures.tank_chart(answer, design)],
            [figures.bed_chart(answer, design)],
        ]
    sections = [
        Section("The schemes compared", [*charts[0], schemes, *on_the_costs(answer, design)]),
        Section("Stirred tanks", [on_the_tanks(design), *charts[1], *[outlets] * (len(answer.question.feed) > 1)]),
        Section("Fixed bed", [*on_the_bed(answer, design), *charts[2]]),
        Section("The table's biochars", list(_ranking(answer, design, held_out, drawn=drawn))),
        Section("Assays to run", [_ASSAYS, Table("Assays to run", assays, "A bench sheet.")] if len(assays) else []),
        Section("What this rests on", list(remarks(answer))),
    ]
    return [section for section in sections if section.parts]


def treatment_page(answer: Answer, assays: pd.DataFrame, held_out: Ranking | None, *, drawn: bool) -> Page:
    """The figures take further simulations, so a page that is not to be `drawn` has none."""
    design, source, flow = answer.design, answer.predictor.train.source, answer.question.flow
    return Page(
        f"Treating {duty(answer)}" if design else "No treatment is needed",
        f"{f'{rounded(flow)} m³ a day, by' if flow else 'By'} the model of {source.name}",
        lead(answer),
        _sections(answer, design, assays, held_out, drawn=drawn) if design else [],
        source.simulated,
        _methods(answer),
    )
