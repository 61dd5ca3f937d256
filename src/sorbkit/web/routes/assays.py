"""The page of a user's own biochars: which assays to run, their results, and the model that follows them."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace

from fastapi import APIRouter, Request
from fastapi.responses import Response

from sorbkit.api import InputError, collected_remarks
from sorbkit.api.interactive import assays as sheets
from sorbkit.api.interactive.assays import Assay
from sorbkit.api.interactive.reviewing import Review, Reviewed, heading, review
from sorbkit.api.model import Model
from sorbkit.api.outputs.folders import write_bench_sheet
from sorbkit.web.assay_lists import AssayList
from sorbkit.web.forms import Group, Typed, open_menu, text
from sorbkit.web.questions.fields import CONDITIONS, DESCRIPTION, input_field, varying
from sorbkit.web.remedies import worded
from sorbkit.web.responses import About, Files, Form, download, page, see
from sorbkit.web.routes.questions import draft_of, keep_form, refusal, show_question
from sorbkit.web.subjects import Subject

router = APIRouter(prefix="/runs/{run}/assays", include_in_schema=False)
_TAB, _USUAL_ASSAYS = "assays", 3
_LOOK_FIRST = (
    "Here are your results beside what the model expects. If they are as you meant them, press the button again."
)


@dataclass(frozen=True)
class Card:
    """One biochar's assays by their keys, with the headings of their `conditions` and of what is `described`."""

    title: str
    described: dict[str, object]
    conditions: dict[str, str]
    rows: dict[str, Reviewed]


def _cards(reviewed: Review, model: Model) -> list[Card]:
    by_owner: dict[tuple[str, ...], dict[str, Reviewed]] = {}
    for key, row in reviewed.rows.items():
        by_owner.setdefault(row.assay.owner, {})[key] = row
    cards = []
    for rows in by_owner.values():
        first, *_ = assays = [row.assay for row in rows.values()]
        described = {heading(name, model): own for name, own in first.biochar.items() if name != "material"}
        conditions = {name: heading(name, model) for own in assays for name in own.conditions}
        cards.append(Card(first.title, described, conditions, rows))
    return cards


def _suggestion_form(model: Model, titles: list[str]) -> list[Group]:
    water = [input_field(own, "not given") for own in varying(model, CONDITIONS)]
    solute = [own for own in water if own.name == "in:solute"]
    described = [input_field(own, "not given", may_be_new=True) for own in varying(model, DESCRIPTION)]
    name = replace(open_menu("biochar", "Name of your biochar", titles), is_required=True)
    return [
        Group("", [name, *solute, text("assays", "Number of assays", str(_USUAL_ASSAYS))]),
        Group("What you know of it", described, "All may stay blank.", folded=True),
        Group("Conditions that are given", water[len(solute) :], "The blank ones are chosen for you.", folded=True),
    ]


@router.get("")
def show(subject: About, request: Request, view: str = "", start: int = 0) -> Response:
    """Fields in the address fill the form, as when the explorer sends its biochar here."""
    if subject.table:
        return show_question(subject, _TAB, request, view, start)
    model, own, draft = subject.model, AssayList.of(subject.workspace, subject.run), draft_of(subject, _TAB).read()
    reviewed, query = review(model, own.assays), Typed(request.query_params)
    return page(
        "assays",
        subject=subject,
        tab=_TAB,
        list=own,
        review=reviewed,
        cards=_cards(reviewed, model),
        results={name: heading(name, model) for name in ("ce", "q")},
        seen=sheets.fingerprint(own.assays),
        new_key=secrets.token_hex(4),
        groups=_suggestion_form(model, own.titles),
        typed=query if query.under("in") else Typed(draft.get("typed", {})),
        problem=draft.get("problem") if "refused" in query else reviewed.problem and worded(reviewed.problem),
        remarks=draft.get("remarks", []) if "suggested" in query else [],
    )


def _keyed(assays: Iterable[Assay]) -> dict[str, Assay]:
    return {secrets.token_hex(4): own for own in assays}


@router.post("")
def add_sheet(subject: About, sent: Form, files: Files) -> Response:
    if response := keep_form(subject, _TAB, sent, files):
        return response
    model, own = subject.model, AssayList.of(subject.workspace, subject.run)
    new = sheets.uploaded(model, subject.file, subject.upload.options, subject.table)
    own.keep(sheets.merged(own.assays, _keyed(new), model))
    return see(replace(subject, table="").address(_TAB))


@router.post("/planned")
def add_planned(subject: About, typed: Form) -> Response:
    """Those that a treatment asks for."""
    model, own = subject.model, AssayList.of(subject.workspace, subject.run)
    sheet = Subject(subject.workspace, result=typed["result"]).folder / "assays.csv"
    own.keep(sheets.merged(own.assays, _keyed(sheets.planned(model, sheet)), model))
    return see(subject.address(_TAB))


@router.post("/suggest")
def suggest(subject: About, typed: Form) -> Response:
    """They take the place of that biochar's suggestions for that solute which have no result yet."""
    model, own, draft = subject.model, AssayList.of(subject.workspace, subject.run), draft_of(subject, _TAB)
    draft.update(typed=typed)
    reviewed = review(model, own.assays)
    same = (assay.biochar for assay in own.assays.values() if assay.title.casefold() == typed["biochar"].casefold())
    known = {"material": typed["biochar"]} | typed.under("in") | next(same, {})
    try:
        with collected_remarks() as remarks:
            count = _USUAL_ASSAYS if (asked := typed.count("assays")) is None else asked
            new = sheets.suggested(reviewed.calibrated or model, known, count)
    except InputError as error:
        return refusal(subject, _TAB, worded(error))
    replaced = new[0].owner, new[0].solute
    kept = {key: old for key, old in own.assays.items() if old.result or (old.owner, old.solute) != replaced}
    own.keep(kept | _keyed(new))
    draft.update(remarks=list(dict.fromkeys(map(worded, remarks))))
    return see(subject.address(_TAB, suggested="yes"))


def _edited(assays: dict[str, Assay], typed: Typed) -> dict[str, Assay]:
    """Those that the form had, as it has them. The others were added since, on another page."""
    edited, titles = {}, {assays[key].owner: title for key, title in typed.under("title").items() if key in assays}
    for key, own in assays.items():
        if (title := titles.get(own.owner, own.title)) != own.title:
            own = replace(own, biochar=own.biochar | {"material": title})
        conditions = {name: typed.get(f"condition:{key}:{name}", held) for name, held in own.conditions.items()}
        edited[key] = replace(own, conditions=conditions, result=typed.get(f"result:{key}", own.result))
    return edited


def _calibrate(subject: Subject, own: AssayList, *, was_seen: bool) -> Response:
    """Only on results that the page has shown beside their expectation."""
    reviewed = review(subject.model, own.assays)
    if not reviewed.is_readable or reviewed.problem:
        return see(subject.address(_TAB))
    if not reviewed.calibrated:
        return refusal(subject, _TAB, "There is no usable result to calibrate on. Type one in first.")
    if not was_seen:
        return refusal(subject, _TAB, _LOOK_FIRST)
    name = own.calibrate(subject.run, reviewed.calibrated)
    last = [assay for assay in own.assays.values() if assay.result][-1]
    return see(replace(subject, run=name).address("explore", biochar=str(last.biochar.get("material", ""))))


@router.post("/edit")
def edit(subject: About, typed: Form) -> Response:
    """Every button keeps what was typed, and then takes its own step on the assay that it names."""
    own = AssayList.of(subject.workspace, subject.run)
    assays, (step, _, key) = _edited(own.assays, typed), typed["step"].partition(":")
    if step == "delete":
        assays.pop(key, None)
    elif step == "repeat" and key in assays:
        assays.setdefault(typed["new_key"], replace(assays[key], result="", was=""))
    own.keep(assays)
    if step == "download" and key in assays:
        sheet = sheets.as_bench_sheet((one for one in assays.values() if one.owner == assays[key].owner), subject.model)
        return download("bench_sheet.xlsx", lambda path: write_bench_sheet(sheet, path))
    if step == "calibrate":
        return _calibrate(subject, own, was_seen=typed["seen"] == sheets.fingerprint(assays))
    return see(subject.address(_TAB))
