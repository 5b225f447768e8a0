"""An outcome as people are shown it. The reference for the form's result screen."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal

from scoreform.definition.scalars import Span, plain
from scoreform.definition.schema import NOT_APPLICABLE, UNDECIDED
from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.display import Display, display_of
from scoreform.reference.evaluator import Outcome, compare, rounded

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)


def figure(value: Decimal, display: Display | None) -> str:
    """A number as it is shown, in percent where that applies, without the sign or unit."""
    if display is None:
        return plain(value)
    scale, step = 100 if display.percent else 1, display.step
    settled = _HALF_UP.quantize(_HALF_UP.multiply(value, scale), step.scaleb(-6))
    near, true = _HALF_UP.quantize(settled, step), rounded(value) * scale
    if display.percent and near in (0, 100):
        return f"< {plain(step)}" if near == 0 else f"> {plain(100 - step)}"
    for _, operator, limit in display.thresholds:
        verdicts = {compare(operator, Span(x, x), Span(limit, limit)) for x in (near, true)}
        if len(verdicts) > 1:
            return plain(near + step if true > near else near - step)
    return plain(near)


def actions(edition: LocalisedScore, outcome: Outcome) -> list[str]:
    """What to do, in the order in which it is shown."""
    score = edition.score
    if outcome.result == NOT_APPLICABLE:
        return [score.if_not_applicable or ""]
    if outcome.result != UNDECIDED:
        return [score.results[outcome.result].action] if outcome.result else []
    least = score.in_any_case(outcome.possible)
    first = [edition.say("form.in_any_case", action=score.results[least].action)] if least else []
    return [*first, score.if_undecided or ""]


def explanation(words: Words, outcome: Outcome) -> Iterator[str]:
    """The result and its reasons, line by line."""
    score, say = words.edition.score, words.edition.say
    result = score.results.get(outcome.result or "")
    yield say("form.result_is", result=result.label if result else say(f"words.{outcome.result}"))
    yield from (say("form.needed", name=words.name(name)) for name in outcome.needed)
    if outcome.result == UNDECIDED:
        yield from (say("form.maybe", result=score.results[r].label) for r in outcome.possible)
    for name in TOTAL, PROBABILITY, *(n for n, value in score.calculated.items() if value.show):
        if outcome.values.get(name) is not None:
            yield say("words.answered", name=words.name(name), answer=_shown(words, name, outcome))
    yield from (say("form.because", reason=words.condition(part)) for part in outcome.reasons)
    if outcome.scored:
        yield from _points(words, outcome)
    for name in outcome.assumed:
        label, value = words.name(name), _shown(words, name, outcome)
        if name in score.questions:
            yield say("form.assumed", name=label, value=value)
        elif outcome.scored:
            yield say("form.assumed_points", name=label, points=value)


def _points(words: Words, outcome: Outcome) -> Iterator[str]:
    say = words.edition.say
    for item in words.edition.score.points:
        name = POINTS + item
        if (points := outcome.exact(name)) is None:
            yield say("form.open", name=words.name(name))
        elif rounded(points):
            yield say("form.earned", name=words.earned(item), points=_shown(words, name, outcome))


def _shown(words: Words, name: str, outcome: Outcome) -> str:
    value = outcome.values[name]
    if isinstance(value, str) or (name in words.graph.place and isinstance(value, Decimal)):
        return words.answer(name, value)
    display = display_of(words.graph, name)
    ends = [words.with_unit(name, figure(end, display)) for end in outcome.span(name) or ()]
    return (
        words.edition.say("words.from_to", low=ends[0], high=ends[1])
        if type(value) is Span
        else ends[0]
    )
