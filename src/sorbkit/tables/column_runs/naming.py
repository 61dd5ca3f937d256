"""A name for each run, from just what tells it from the others."""

from collections import Counter

from sorbkit.tables.column_runs.drafts import Draft


def _place(draft: Draft) -> tuple[str, str, int]:
    return draft.block.site.file, draft.block.site.sheet or "", id(draft.block)


def _name(draft: Draft, drafts: list[Draft]) -> str:
    (file, sheet, _), places = _place(draft), set(map(_place, drafts))
    neighbours = [own for own in drafts if own.block is draft.block]
    words = [
        file if any(own[0] != file for own in places) else "",
        sheet if any(own[0] == file and own[1] != sheet for own in places) else "",
        next(iter(draft.block.titles), "") if sum(own[:2] == (file, sheet) for own in places) > 1 else "",
        *(label for label in draft.labels if not all(label in own.labels for own in neighbours)),
    ]
    of_its_header = [draft.header.tag] if draft.header.stated and len(drafts) > 1 else []
    return ", ".join(dict.fromkeys(filter(None, words))) or ", ".join(of_its_header) or file


def names_of(drafts: list[Draft]) -> list[str]:
    """Runs that would have one name are numbered."""
    names = [_name(draft, drafts) for draft in drafts]
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return numbered
