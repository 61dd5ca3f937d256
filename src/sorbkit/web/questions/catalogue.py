"""The questions that can be asked of each kind of subject, and the tabs that lead to them."""

from sorbkit.api.interactive.workspace import NotFoundError
from sorbkit.web.questions import columns, designs, planning, predicting, sources, tables, treating
from sorbkit.web.questions.question import Question
from sorbkit.web.subjects import Subject

# By the kind of subject, and then by the last part of the page's address. A page that is no form has just a title.
_PAGES: dict[str, dict[str, Question | str]] = {
    "table": {
        "check": tables.CHECK,
        "curves": tables.CURVES,
        "fit": tables.FIT,
        "column": columns.COLUMN,
        "surface": designs.SURFACE,
    },
    "run": {
        "report": "Report",
        "explore": "Explore",
        "predict": predicting.PREDICT,
        "recipes": planning.RECIPES,
        "treat": treating.TREAT,
        "assays": planning.ASSAY_SHEET,
        "next": planning.NEXT_RUNS,
        "confirm": predicting.CONFIRM,
        "explain": predicting.EXPLAIN,
        "curves": tables.CURVES_OF_A_RUN,
        "upgrade": sources.UPGRADE,
    },
    "result": {"confirm": designs.CONFIRM},
    "new": {"design": designs.DESIGN, "public": sources.PUBLIC},
}


def question_on(subject: Subject, page: str) -> Question:
    if not isinstance(question := _PAGES[subject.kind].get(page), Question):
        raise NotFoundError("unknown_page", "There is no such page.")
    return question


def tabs_of(subject: Subject) -> dict[str, str]:
    """Titles by page. Only a model and a table have tabs."""
    pages = _PAGES[subject.kind] if subject.kind in ("run", "table") else {}
    return {page: own if isinstance(own, str) else own.title for page, own in pages.items() if page != "upgrade"}
