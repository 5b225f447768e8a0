"""What someone should hear while they change a number, though the change may well be right."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from scoreform.accuracy.terms import Terms
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.expressions.numbers import Span, plain
from scoreform.program.bounds import Bounds
from scoreform.program.nodes import Decision, Key
from scoreform.program.program import Program

_SLIP_FACTOR = 3
"""A missing decimal point or a doubled digit changes a number by more than this factor."""


def likely_slip(was: Decimal, to: Decimal, usual: Span | None = None) -> str | None:
    """Why a new threshold, dose or number of points looks like a slip in typing."""
    old, new = plain(was), plain(to)
    if usual and usual.low <= was <= usual.high and not usual.low <= to <= usual.high:
        return f"{new} is outside the usual readings, {usual}."
    if was * to < 0:
        return f"{new} has another sign than {old}."
    if was and to and max(to / was, was / to) > _SLIP_FACTOR:
        return f"{new} is far {'above' if to > was else 'below'} {old}, which stood here."
    return None


def cautions(base: Definition, adapted: Definition) -> dict[str, list[str]]:
    """By the key of the cut-off or the setting that each is about."""
    found: dict[str, list[str]] = {}
    for key, text in (*_lost_results(base.program, adapted.program), *_own_cautions(adapted)):
        found.setdefault(dotted(key), []).append(text)
    return found


def _lost_results(old: Program, new: Program) -> Iterator[tuple[Key, str]]:
    """Loading lets a result pass if any value of the settings reaches it."""
    if not new.settings:
        return
    before, after = _at_its_settings(old), _at_its_settings(new)
    for name, decision in new.decisions.items():
        had = _reached(before, old.decisions[name]) if name in old.decisions else set()
        if not (lost := [r for r in decision.results if r in had - _reached(after, decision)]):
            continue
        labels = " or ".join(f"“{decision.results[result].label}”" for result in lost)
        text = f"With these numbers nobody can get {labels}, whatever their answers."
        read = new.dependencies([name])
        moved = [s for n, s in new.settings.items() if n in read and s != old.settings.get(n)]
        yield from (((*setting.key, "value"), text) for setting in moved)
        yield from (((*decision.key, "results", r, "if"), text) for r in lost if not moved)


def _at_its_settings(program: Program) -> Bounds:
    fixed = (replace(s, range=Span(s.value, s.value)) for s in program.settings.values())
    return Bounds(program.with_nodes([*program.nodes.values(), *fixed]))


def _reached(bounds: Bounds, decision: Decision) -> set[str]:
    return {result for result, boxes in bounds.reached(decision.branches, {}) if boxes}


def _own_cautions(definition: Definition) -> Iterator[tuple[Key, str]]:
    """The review's cautions go with the lowest cut-off, and a note with a setting that it names."""
    score = definition.score
    for decision in definition.program.decisions.values():
        cutoffs = [result for result, test in decision.own_conditions.items() if test]
        for result in cutoffs[-1:]:
            cutoff = decision.results[result].from_
            key = (*decision.key, "results", result, "if" if cutoff is None else "from")
            for caution in Terms.of(definition, decision, result).cautions:
                if caution.from_ is None or cutoff is None or cutoff >= caution.from_:
                    yield key, caution.say
    for name, setting in definition.program.settings.items():
        named = re.compile(rf"\b{name.replace('_', '[_ ]')}\b", re.IGNORECASE)
        yield from (((*setting.key, "value"), note) for note in score.notes if named.search(note))
