"""An outcome as people are shown it. The reference for the form's result screen."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from scoreform.expressions.numbers import Span
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.display import display_of, figure
from scoreform.program.nodes import UNDECIDED
from scoreform.reference.evaluator import Outcome, Verdict, rounded


def actions(localised: LocalisedScore, name: str, verdict: Verdict) -> list[str]:
    """What the decision of this name says to do, in the order in which it is shown."""
    decision = localised.program.decisions[name]
    sure = decision.in_any_case(verdict.possible)
    first = [localised.say("form.in_any_case", action=decision.action(sure))] if sure else []
    return [*first, decision.action(verdict.result)] if verdict.result else []


def explanation(words: Words, outcome: Outcome) -> Iterator[str]:
    """Each result and its reasons, line by line."""
    program, say = words.program, words.localised.say
    shown = [name for name, value in program.calculated.items() if value.show]
    for name, verdict in outcome.verdicts.items():
        decision = program.decisions[name]
        yield say("form.result_is", result=words.result(name, verdict.result or UNDECIDED))
        yield from (say("form.needed", name=words.name(needed)) for needed in verdict.needed)
        if verdict.result == UNDECIDED:
            yield from (say("form.maybe", result=words.result(name, r)) for r in verdict.possible)
        for value in decision.total, decision.probability, *shown:
            if value and outcome.values[value] is not None:
                answer = _shown(words, value, outcome)
                yield say("words.answered", name=words.name(value), answer=answer)
        yield from (say("form.because", reason=words.condition(part)) for part in verdict.reasons)
        items = [item.name for item in program.items_of(decision) if verdict.scored]
        yield from _points(words, items, outcome)
        for assumed in outcome.assumed:
            label, value = words.name(assumed), _shown(words, assumed, outcome)
            if assumed in program.questions:
                yield say("form.assumed", name=label, value=value)
            elif assumed in items:
                yield say("form.assumed_points", name=label, points=value)


def _points(words: Words, items: Iterable[str], outcome: Outcome) -> Iterator[str]:
    say = words.localised.say
    for name in items:
        if (points := outcome.exact(name)) is None:
            yield say("form.open", name=words.name(name))
        elif rounded(points):
            yield say("form.earned", name=words.earned(name), points=_shown(words, name, outcome))


def _shown(words: Words, name: str, outcome: Outcome) -> str:
    value = outcome.values[name]
    if isinstance(value, str) or (name in words.program.place and isinstance(value, Decimal)):
        return words.answer(name, value)
    display = display_of(words.program, name)
    ends = [words.with_unit(name, figure(end, display)) for end in outcome.span(name) or ()]
    return (
        words.localised.say("words.from_to", low=ends[0], high=ends[1])
        if type(value) is Span
        else ends[0]
    )
