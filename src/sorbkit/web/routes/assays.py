"""The page of a user's own biochars: which assays to run, their results, and the model that follows them."""

from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import Response

from sorbkit.api import InputError, collected_remarks
from sorbkit.api.interactive import assays as sheets
from sorbkit.api.interactive.assays import Assay
from sorbkit.api.interactive.correcting import merged, redescribed
from sorbkit.api.interactive.reviewing import heading, review
from sorbkit.api.model import Model
from sorbkit.api.outputs.folders import write_bench_sheet
from sorbkit.web import assay_form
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
        cards=assay_form.cards(reviewed, model),
        boxes=assay_form.boxes(own.assays),
        heading=partial(heading, model=model),
        seen=sheets.fingerprint(own.assays),
        new_key=sheets.new_key(),
        groups=_suggestion_form(model, own.titles),
        typed=query if query.under("in") else Typed(draft.get("typed", {})),
        problem=draft.get("problem") if "refused" in query else reviewed.problem and worded(reviewed.problem),
        remarks=draft.get("remarks", []) if "suggested" in query else [],
    )


@router.post("")
def add_sheet(subject: About, sent: Form, files: Files) -> Response:
    if response := keep_form(subject, _TAB, sent, files):
        return response
    model, own = subject.model, AssayList.of(subject.workspace, subject.run)
    new = sheets.uploaded(model, subject.file, subject.upload.options, subject.table)
    own.keep(merged(own.assays, new, model))
    return see(replace(subject, table="").address(_TAB))


@router.post("/planned")
def add_planned(subject: About, typed: Form) -> Response:
    """Those that a treatment asks for."""
    model, own = subject.model, AssayList.of(subject.workspace, subject.run)
    sheet = Subject(subject.workspace, result=typed["result"]).folder / "assays.csv"
    own.keep(merged(own.assays, [("", assay) for assay in sheets.planned(model, sheet)], model))
    return see(subject.address(_TAB))


@router.post("/suggest")
def suggest(subject: About, typed: Form) -> Response:
    """They take the place of that biochar's suggestions for that solute which have no result yet."""
    model, own, draft = subject.model, AssayList.of(subject.workspace, subject.run), draft_of(subject, _TAB)
    draft.update(typed=typed)
    same = (assay.biochar for assay in own.assays.values() if assay.title.casefold() == typed["biochar"].casefold())
    known = {"material": typed["biochar"]} | next(same, {}) | typed.under("in")
    try:
        with collected_remarks() as remarks:
            count = typed.count_or("assays", _USUAL_ASSAYS)
            new = sheets.suggested(review(model, own.assays).calibrated or model, known, count)
    except InputError as error:
        return refusal(subject, _TAB, worded(error))
    replaced = new[0].owner, new[0].solute
    kept = {key: old for key, old in own.assays.items() if old.result or (old.owner, old.solute) != replaced}
    own.keep(redescribed(kept, new[0], new[0].biochar) | {sheets.new_key(): assay for assay in new})
    # The description is in the list now. Left in the form, it would pass to the next biochar.
    still_typed = {name: typed[name] for name in ("biochar", "in:solute")}
    draft.update(typed=still_typed, remarks=list(dict.fromkeys(map(worded, remarks))))
    return see(subject.address(_TAB, suggested="yes"))


def _calibrate(subject: Subject, own: AssayList, *, was_seen: bool) -> Response:
    """Only on results that the page has shown beside their expectation."""
    reviewed = review(subject.model, own.assays)
    if not reviewed.is_readable or reviewed.problem:
        return see(subject.address(_TAB))
    if not reviewed.calibrated:
        return refusal(subject, _TAB, "There is no usable result to calibrate on. Type one in first.")
    if not was_seen:
        return refusal(subject, _TAB, _LOOK_FIRST)
    return see(replace(subject, run=own.calibrate(subject.run, reviewed.calibrated)).base)


def _after(step: str, key: str, assays: dict[str, Assay], typed: Typed) -> dict[str, Assay]:
    """The list once a button's step is taken on the assay that it names."""
    if key not in assays:
        return assays
    if step == "repeat":
        return assays | {typed["new_key"]: assays.get(typed["new_key"]) or replace(assays[key], result="", was={})}
    if step == "discard":
        return {other: own for other, own in assays.items() if own.owner != assays[key].owner}
    return {other: own for other, own in assays.items() if (step, other) != ("delete", key)}


@router.post("/edit")
def edit(subject: About, typed: Form) -> Response:
    """Every button keeps what was typed, and then takes its own step."""
    own, (step, _, key) = AssayList.of(subject.workspace, subject.run), typed["step"].partition(":")
    if step == "undo":
        if key == str(own.changes):  # or else it is a second click
            own.undo()
        return see(subject.address(_TAB))
    assays, problem = assay_form.edited(own.assays, typed, subject.model)
    own.keep(assays := _after(step, key, assays, typed))
    if step == "keep":  # the page's script, as each box is left
        return Response(status_code=409 if problem else 204)
    if problem:
        return refusal(subject, _TAB, worded(problem))
    if step == "download" and key in assays:
        theirs = {other: one for other, one in assays.items() if one.owner == assays[key].owner}
        return download("bench_sheet.xlsx", partial(write_bench_sheet, sheets.as_bench_sheet(theirs, subject.model)))
    if step == "calibrate":
        return _calibrate(subject, own, was_seen=typed["seen"] == sheets.fingerprint(assays))
    return see(subject.address(_TAB))
