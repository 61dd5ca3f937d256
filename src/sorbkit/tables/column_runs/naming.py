"""A name for each run, from just what tells it from the others."""

from collections import Counter

from sorbkit.tables.column_runs.drafts import Draft


def _place(draft: Draft) -> tuple[str, str, int]:
    return draft.block.site.file, draft.block.site.sheet or "", id(draft.block)


def _name(draft: Draft, places: set[tuple[str, str, int]], is_alone: bool) -> str:
    file, sheet, _ = _place(draft)
    words = [
        file if any(own[0] != file for own in places) else "",
        sheet if any(own[0] == file and own[1] != sheet for own in places) else "",
        next(iter(draft.block.titles), "") if sum(own[:2] == (file, sheet) for own in places) > 1 else "",
    ]
    own = draft.labels if not (is_alone and draft.header.tag in draft.labels and not draft.header.stated) else []
    return ", ".join(dict.fromkeys(filter(None, [*words, *own]))) or (draft.solute if not is_alone else "") or file


def names_of(drafts: list[Draft]) -> list[str]:
    """Runs that would have one name are numbered."""
    places = Counter(map(_place, drafts))
    names = [_name(draft, set(places), places[_place(draft)] == 1) for draft in drafts]
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return numbered
