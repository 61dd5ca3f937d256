"""Which table a title, a list of constants or a set of standards belongs to, by where it stands."""

from enum import IntEnum, auto

from sorbkit.tables.layout.canvas import Area, overlap

# A title stands at most this many rows above its table.
_FARTHEST_TITLE = 8
# With at most this many blank rows under it, a caption is nearer to the table below than to one beside it.
_NEAR = 2


class _Stands(IntEnum):
    """Where a caption stands to a table, from the surest sign that it belongs to it."""

    ON_TOP = auto()
    UNDER = auto()
    OVER = auto()
    BESIDE = auto()
    FAR_OVER = auto()
    ASKEW = auto()
    FAR_UNDER = auto()


def owner(own: Area, tables: list[Area]) -> int | None:
    """The position of the table that a caption is about: the one it stands over, or beside, or else under."""
    distances: dict[int, tuple[_Stands, int, int]] = {}
    for at, table in enumerate(tables):
        above, below = table.rows.start - own.rows.stop, own.rows.start - table.rows.stop
        aside = max(table.columns.start - own.columns.stop, own.columns.start - table.columns.stop, -1) + 1
        if overlap(own.rows, table.rows):
            distances[at] = (_Stands.BESIDE, aside, 0)
        elif 0 <= above <= _FARTHEST_TITLE:
            near = _Stands.ON_TOP if above == 0 else _Stands.OVER if above <= _NEAR else _Stands.FAR_OVER
            distances[at] = (_Stands.ASKEW if aside else near, above, aside)
        elif below >= 0 == aside:
            distances[at] = (_Stands.FAR_UNDER if below else _Stands.UNDER, below, 0)
    return min(distances, key=distances.__getitem__, default=None)


def _gaps(own: Area, table: Area) -> tuple[int | None, ...]:
    """How far it stands above a table, to its right, to its left and below it; None for a side that it is not on."""
    in_line, in_column = overlap(own.rows, table.rows), overlap(own.columns, table.columns)
    gaps = (
        (in_column, table.rows.start - own.rows.stop),
        (in_line, own.columns.start - table.columns.stop),
        (in_line, table.columns.start - own.columns.stop),
        (in_column, own.rows.start - table.rows.stop),
    )
    return tuple(gap if faces and gap >= 0 else None for faces, gap in gaps)


def paired(alike: list[Area], tables: list[Area]) -> dict[int, int] | None:
    """For each table, by position, which of several like things is its own; None if they follow no pattern.

    People keep to one side: above each table, say, or to its right. That is the side on which none is left over.
    """
    gaps = [[_gaps(own, table) for own in alike] for table in tables]
    patterns = []
    for side in range(len(gaps[0][0])):
        nearest = {
            table: min(near)
            for table, own in enumerate(gaps)
            if (near := [(gap, at) for at, sides in enumerate(own) if (gap := sides[side]) is not None])
        }
        if len({at for _, at in nearest.values()}) == len(alike):
            patterns.append(nearest)
    best = min(patterns, key=lambda own: (-len(own), sum(gap for gap, _ in own.values())), default=None)
    return {table: at for table, (_, at) in best.items()} if best else None
