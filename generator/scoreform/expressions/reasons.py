"""The parts of a condition that can each be why it holds."""

from collections.abc import Iterator
from typing import NamedTuple

from scoreform.expressions.nodes import And, Arithmetic, Expression, Not, Or, operands, walk


class Reason(NamedTuple):
    """A part with no "or" in it, and when it is why the whole condition holds."""

    part: Expression
    given: tuple[Expression, ...] = ()
    """These hold too. In `fits or (fever and (rash or pain))`, a rash needs the fever."""
    unless: tuple[Expression, ...] = ()
    """None of these holds. They come first, and may guard a formula against dividing by zero."""


def reasons_for(condition: Expression) -> list[Reason]:
    def split(reason: Reason) -> Iterator[Reason]:
        part, given, unless = reason
        if not has_alternatives(part):
            yield reason
            return
        is_either, inner = _opened(part)
        for place, each in enumerate(inner):
            if not is_either:
                yield from split(Reason(each, (*given, part), unless))
            elif any(isinstance(node, Arithmetic) for node in walk(each)):
                yield from split(Reason(each, given, (*unless, *inner[:place])))
            else:
                yield from split(Reason(each, given, unless))

    found = split(Reason(condition))
    return [r._replace(given=tuple(g for g in r.given if g != condition)) for r in found]


def has_alternatives(condition: Expression) -> bool:
    is_either, inner = _opened(condition)
    return is_either or any(map(has_alternatives, inner))


def _opened(condition: Expression) -> tuple[bool, tuple[Expression, ...]]:
    """Whether one of its parts is enough, and the parts, with any `not` moved onto them."""
    match condition:
        case Not(Not(inner)):
            return False, (inner,)
        case Not(And(parts) | Or(parts) as inner):
            return isinstance(inner, And), tuple(map(Not, parts))
        case And() | Or():
            return isinstance(condition, Or), operands(condition)
    return False, ()
