"""Which questions need a note on when to ask them, and on what stands in for their answer."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from scoreform.program.nodes import Given, Measurement
from scoreform.program.program import Program
from scoreform.targets.paper.bands import pieces
from scoreform.targets.paper.conditions import Conditions
from scoreform.targets.paper.sheet import (
    PHONE,
    SKIPPED,
    Answered,
    Asking,
    FlowStep,
    NeedsPhoneError,
    Sheet,
    Strip,
    Test,
    Values,
    Within,
    leaves,
    names_in,
    names_read,
)

_MOST_TRIED = 2_000


def askings_for(conditions: Conditions, sheet: Sheet) -> tuple[Asking, ...]:
    """The last question first, since its note can make an earlier question matter."""
    program = conditions.program
    for name, question in reversed([*program.questions.items()]):
        about = [leaf for leaf in sheet.leaves if name in names_read(leaf)]
        asking = Asking(name, if_unknown=question.if_unknown)
        if about and question.ask_if:
            only_if, stand_in = conditions.test(question.ask_if), question.if_not_asked
            if stand_in is not None and all(
                isinstance(leaf, Answered | Within) and not leaf.holds({name: stand_in})
                for leaf in about
            ):
                stand_in = SKIPPED
            if not _goes_without_saying(program, sheet, name, only_if):
                asking = replace(asking, only_if=only_if, if_not_asked=stand_in)
        if about and asking != Asking(name):
            sheet = replace(sheet, askings=(asking, *sheet.askings))
    return sheet.askings


def _goes_without_saying(program: Program, sheet: Sheet, name: str, only_if: Test) -> bool:
    """Whether the answer can make no difference to anyone who is not asked."""
    if name in names_in(*(asking.only_if for asking in sheet.askings)):
        # It decides what else is asked, so it can matter to anyone whom this part is for.
        if sheet.quoted or not sheet.excluded:
            return False
        later = FlowStep(Answered(name, ()), PHONE)
        sheet = replace(sheet, flow=(later,))
    if not all(isinstance(leaf, Answered | Within) for leaf in leaves(only_if)):
        return False
    tried = {read: list(_samples(program, sheet, only_if, read)) for read in names_in(only_if)}
    if math.prod(map(len, tried.values())) > _MOST_TRIED:
        return False
    try:
        for answers in product(*tried.values()):
            values: Values = defaultdict(lambda: None, zip(tried, answers, strict=True))
            if not (only_if.holds(values) or _is_settled(sheet, name, values)):
                return False
    except NeedsPhoneError:
        return False
    return True


def _samples(program: Program, sheet: Sheet, only_if: Test, name: str) -> Iterator[Given | None]:
    question = program.questions[name]
    yield from [None] if name in program.uncertain else []
    if isinstance(question, Measurement):
        about = (leaf for leaf in leaves(only_if, *sheet.leaves) if isinstance(leaf, Within))
        limits = (limit.value for leaf in about if leaf.name == name for limit in leaf.limits)
        yield from (value for _, value in pieces(question, limits))
    yield from question.answers
    yield from [] if question.if_not_asked is None else [question.if_not_asked]


def _is_settled(sheet: Sheet, name: str, values: Values) -> bool:
    """Whether all that reads this name is answered, or never reached, with these values alone."""

    def is_open(test: Test | None) -> bool:
        # A table's answer can change between two of the values that are tried, unless it has none.
        is_plain = all(
            isinstance(leaf, Answered | Within)
            or (isinstance(leaf, Strip) and name in names_in(leaf))
            for leaf in leaves(test)
        )
        return bool(test and (not is_plain or test.holds(values) is None))

    def settled(steps: Sequence[FlowStep], later: bool) -> bool:
        for step in steps:
            taken = None if is_open(step.test) else step.is_taken(values)
            if taken is None and name in names_in(step.test):
                return False
            inner = () if taken is False or isinstance(step.then, str) else step.then
            if not settled(inner, later=True):
                return False
            if taken:
                return True
        return later

    is_scored = name in names_in(*sheet.quoted) or any(
        name in names_in(line.points) or (name in names_in(line.test) and is_open(line.test))
        for item in sheet.items
        for line in item.lines
    )
    first = [*filter(None, [sheet.excluded]), *sheet.flow]
    return settled(first, later=not is_scored and settled(sheet.results, later=True))
