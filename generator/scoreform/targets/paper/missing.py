"""The simplest instruction for a missing answer that is exact for one score."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from scoreform.expressions.nodes import Expression, Variable, names
from scoreform.program.program import Program
from scoreform.targets.paper.bands import can_overlap
from scoreform.targets.paper.sheet import (
    HIGHEST_ITEM,
    PHONE,
    ByPhone,
    FlowStep,
    Found,
    IfMissing,
    PointsByPhone,
    PointsTable,
    Sheet,
    SheetItem,
    Shortcut,
    Strip,
    Within,
    fixed_points,
    leaves,
    names_in,
    names_read,
)

USE_IT = "missing_applies"
STOP = "missing_stop"
"""A box or row that cannot be answered always leaves the person undecided."""
BOTH_WAYS = "missing_both_ways"
ADD_TWICE = "missing_twice"
"""The totals without and with the points in doubt settle it."""
EVERY_TOTAL = "missing_total"
ANY_POINTS = "missing_line"
"""A result also looks at the points of one line."""
ANY_TOTAL = "missing_table"
RULES = (USE_IT, STOP, BOTH_WAYS, ADD_TWICE, EVERY_TOTAL, ANY_POINTS, ANY_TOTAL)

_MOST_SHORTCUTS = 3


def if_missing(program: Program, sheet: Sheet) -> IfMissing | None:
    """None if no answer that matters can be missing."""
    noted = {asking.name for asking in sheet.askings if asking.only_if}
    always_there = {
        name
        for name, question in program.questions.items()
        if question.ask_if and name not in noted and not question.optional
    }

    def missing(*parts: object) -> set[str]:
        found: set[str] = set()
        for leaf in leaves(*parts):
            if isinstance(leaf, ByPhone) or (
                isinstance(leaf, Strip) and _reads_part_table(program, leaf.condition)
            ):
                found.update(names(leaf.condition))
            elif isinstance(leaf, Found) and _reads_part_table(program, Variable(leaf.table.name)):
                found.add(leaf.table.name)
            found.update((program.questions.keys() - always_there) & {*names_read(leaf)})
        return found & program.uncertain

    steps = list(_every_step([*sheet.flow, *sheet.results]))
    doubtful = [place for place, step in enumerate(steps) if missing(step.test)]
    items = [
        item
        for item in sheet.items
        if item.name in program.uncertain and (missing(item) or PointsByPhone() in leaves(item))
    ]
    rules = [USE_IT] if missing(sheet.excluded) else []
    sure_actions = program.decision.sure_actions if doubtful or items else ()
    if doubtful:
        ends = [step.then for step in steps]
        differ = all(ends[place] not in ends[place + 1 :] for place in doubtful)
        rules.append(STOP if differ and not (items or sure_actions or PHONE in ends) else BOTH_WAYS)
    is_plain = bool(items) and not doubtful and _only_adds(program, sheet, items)
    shortcuts: tuple[Shortcut, ...] = ()
    if is_plain:
        behind = [program.questions_for(missing(item)) for item in items]
        listed = [name for some in behind for name in some if name in program.uncertain]
        shortcuts = _shortcuts(sheet, items) if len(listed) == len({*listed}) else ()
    if len(items) > bool(shortcuts):
        rules.append(ADD_TWICE if is_plain else EVERY_TOTAL)
    tested = names_in(*(step.test for step in steps))
    if any(item.name in tested or HIGHEST_ITEM in tested for item in items):
        rules.append(ANY_POINTS)
    if any(isinstance(leaf, PointsTable) and missing(leaf) for leaf in leaves(*items)):
        rules.append(ANY_TOTAL)
    if not (rules or shortcuts):
        return None
    return IfMissing(tuple(rules), shortcuts, sure_actions, is_plain and bool(sure_actions))


def _reads_part_table(program: Program, expression: Expression) -> bool:
    """Whether it reads a table that lacks a row for some people."""
    read = program.dependencies(names(expression))
    return any(name in read and not node.is_total for name, node in program.lookups.items())


def _every_step(steps: Sequence[FlowStep]) -> Iterator[FlowStep]:
    for step in steps:
        yield step
        yield from () if isinstance(step.then, str) else _every_step(step.then)


def _only_adds(program: Program, sheet: Sheet, items: Sequence[SheetItem]) -> bool:
    """Whether a missing answer can only add points, and more points only make the result worse."""
    bands = [row.test for row in sheet.results]
    if sheet.rounding or sheet.prorated or can_overlap(sheet.total, bands):
        return False
    if not all(map(fixed_points, sheet.items)):
        return False
    starts = [
        band.lower.value if isinstance(band, Within) and band.lower else Decimal("-Infinity")
        for band in bands
    ]
    ranks = [program.decision.answers.index(str(row.then)) for row in sheet.results]
    in_order = all(a > b for a, b in pairwise(starts)) and all(a < b for a, b in pairwise(ranks))
    return in_order and all(_is_all_or_nothing(program, item) for item in items)


def _is_all_or_nothing(program: Program, item: SheetItem) -> bool:
    """Whether, when it cannot be scored, it could be anything from 0 to its most."""
    read = {*names_in(item)}
    are_bands = len(read) == 1 and item.lines[-1].test is not None
    are_bands &= not any(program.measurements[n].beyond for n in read & program.measurements.keys())
    return min(fixed_points(item)) == 0 and (len(item.lines) == 1 or are_bands)


def _shortcuts(sheet: Sheet, items: Sequence[SheetItem]) -> tuple[Shortcut, ...]:
    by_most: dict[Decimal, list[str]] = {}
    for item in items:
        by_most.setdefault(max(fixed_points(item)), []).append(item.name)
    if len(by_most) > _MOST_SHORTCUTS or len(items) > 2 * _MOST_SHORTCUTS:
        return ()
    return tuple(
        Shortcut(tuple(listed), tuple(_still_sure(sheet.results, most)))
        for most, listed in by_most.items()
    )


def _still_sure(rows: Sequence[FlowStep], most: Decimal) -> Iterator[FlowStep]:
    """The part of each band that so many more points would not lift into the next."""
    for place, row in enumerate(rows):
        band = row.test
        assert isinstance(band, Within)
        if not (place and band.upper):
            yield row
            continue
        upper = band.upper._replace(value=band.upper.value - most)
        rest = Within(band.name, band.lower, upper)
        if not band.lower or band.lower.value < upper.value or rest.holds({band.name: upper.value}):
            yield FlowStep(rest, row.then)
