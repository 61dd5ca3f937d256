"""Which of a block's columns are outlets, where their headers alone do not tell."""

from dataclasses import replace

from sorbkit.tables.column_runs.axes import FEWEST_POINTS
from sorbkit.tables.column_runs.blocks import Block
from sorbkit.tables.column_runs.headers import AXES, Header, Role, header_of
from sorbkit.tables.meaning.headers import key, name_and_unit, quantity_of
from sorbkit.tables.meaning.vocabulary import Statistic, is_replicate, statistic


def with_named_numbers(block: Block) -> Block:
    """Bare numbers over the outlets are values of what the title names, as under `Effect of bed height (cm)`."""
    names = [title.rpartition(" of ")[2] for title in block.titles]
    name = next((own for own in names if header_of([own]).role is Role.FACT), None)
    headers = [
        header_of([name, own.text]) if name and own.text.replace(".", "").isdecimal() else own for own in block.headers
    ]
    return replace(block, headers=headers)


def with_curves(block: Block) -> Block:
    """`Co (mg/L)` is the feed and `Biochar` a label, unless their numbers rise from next to nothing."""
    headers = list(block.headers)
    for at, header in enumerate(headers):
        is_cobalt = header.fact == "c0" and name_and_unit(header.text)[0] == "Co"
        if is_cobalt or (header.role is Role.LABEL and quantity_of(header.text) == "material"):
            values = block.numbers(at).values.dropna()
            is_curve = values.nunique() >= FEWEST_POINTS and values.iloc[0] < values.max() / 4
            if is_curve and is_cobalt and values.value_counts().median() < FEWEST_POINTS:
                headers[at] = Header(header.text, Role.OUTLET, header.unit, tag="Co")
            elif is_curve and not is_cobalt and (values % 1).any():
                headers[at] = Header(header.text, Role.UNNAMED, tag=header.text)
    return replace(block, headers=headers)


def outlets_of(block: Block) -> list[int]:
    """The columns of the surest kind that the block has."""
    headers = block.headers
    kinds = (
        [
            at
            for at, own in enumerate(headers)
            if own.role is Role.OUTLET and (own.is_named or own.solute or own.stated)
        ],
        *(
            [at for at, own in enumerate(headers) if own.role is role]
            for role in (Role.OUTLET, Role.REMOVAL, Role.UNNAMED)
        ),
    )
    for columns in kinds:
        read = {at: block.numbers(at) for at in columns}
        if found := [at for at, own in read.items() if (own.values.notna() | own.limits).sum() >= FEWEST_POINTS]:
            is_mean = [at for at in found if statistic(headers[at].tag) is Statistic.MEAN]
            return [at for at in found if not (is_mean and is_replicate(headers[at].tag))]
    return []


def panels_of(block: Block, outlets: list[int]) -> list[range]:
    """Tables that stand side by side without a gap: an axis after an outlet starts another, if an outlet follows."""
    headers, starts = block.headers, [0]
    axes = [at for at, own in enumerate(headers) if own.role in AXES]
    for at in axes[1:]:
        is_again = key(headers[at].text) == key(headers[axes[0]].text) or headers[at].role is headers[axes[0]].role
        has_own = any(starts[-1] <= own < at for own in outlets) and any(own >= at - axes[0] for own in outlets)
        if is_again and has_own:
            leads_alike = [own.role for own in headers[at - axes[0] : at]] == [own.role for own in headers[: axes[0]]]
            if leads_alike or outlets[-1] > at:
                starts.append(at - axes[0] if leads_alike else at)
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(headers)], strict=True)]
