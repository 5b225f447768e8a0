"""An outcome as people are shown it. The reference for the form's result screen."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from scoreform.expressions.numbers import Span
from scoreform.i18n.words import Words
from scoreform.program.advice import Advice, advice_of
from scoreform.program.display import display_of, figure
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome, Verdict, rounded


def is_given(advice: Advice, decision: Decision, verdict: Verdict) -> bool:
    sure = decision.in_any_case(verdict.possible)
    return advice.result == (sure if advice.in_any_case else verdict.result)


def advice_given(program: Program, verdicts: Mapping[str, Verdict]) -> list[Advice]:
    """Most urgent first, and an identical action once."""
    found: dict[str, Advice] = {}
    for advice in advice_of(program):
        if is_given(advice, program.decisions[advice.decision], verdicts[advice.decision]):
            found.setdefault(advice.action, advice)
    return list(found.values())


def known_values(program: Program, advice: Advice, outcome: Outcome) -> dict[str, Decimal]:
    """Those in its action that are known, and rest on no question that is still unanswered."""
    quoted = program.decisions[advice.decision].values_in(advice.result)
    return {
        name: value
        for name in quoted
        if (value := outcome.exact(name)) is not None
        and program.dependencies([name]).isdisjoint(outcome.unanswered)
    }


def earning(items: Iterable[str], outcome: Outcome) -> Iterator[str]:
    """Those of these items that are known to add to the total."""
    return (name for name in items if (outcome.exact(name) or 0) > 0)


def worded(words: Words, advice: Advice, outcome: Outcome) -> str:
    known = known_values(words.program, advice, outcome).items()
    figures = {name: figure(value, display_of(words.program, name)) for name, value in known}
    action = words.action(advice.decision, advice.result, figures)
    return words.localised.say("form.in_any_case", action=action) if advice.in_any_case else action


def actions(words: Words, outcome: Outcome) -> list[str]:
    """What to do, in the order in which it is shown."""
    return [
        worded(words, advice, outcome) for advice in advice_given(words.program, outcome.verdicts)
    ]


def verdict_line(words: Words, decision: Decision, result: str) -> str:
    label, say = words.result(decision.name, result), words.localised.say
    if len(words.program.decisions) > 1 or decision.prefix:
        return say("words.answered", name=decision.label, answer=label)
    return say("form.result_is", result=label)


def explanation(words: Words, outcome: Outcome) -> Iterator[str]:
    """Each result and its reasons, line by line."""
    program, say = words.program, words.localised.say
    for name, decision in program.decisions.items():
        verdict = outcome.verdicts[name]
        if verdict.result is None or (
            verdict.result == NOT_APPLICABLE and not decision.if_not_applicable
        ):
            continue
        yield verdict_line(words, decision, verdict.result)
        yield from (say("form.needed", name=words.name(needed)) for needed in verdict.needed)
        if verdict.result == UNDECIDED:
            yield from (say("form.maybe", result=words.result(name, r)) for r in verdict.possible)
        yield from _values(words, [decision.total, decision.probability], outcome)
        yield from [say("form.prorated")] * (decision.total in outcome.assumed)
        yield from (say("form.because", reason=words.condition(part)) for part in verdict.reasons)
        items = [item.name for item in program.items_of(decision) if verdict.scored]
        yield from _points(words, items, outcome)
        for item in filter(outcome.assumed.__contains__, items):
            yield say(
                "form.assumed_points", name=words.name(item), points=_shown(words, item, outcome)
            )
    yield from _values(words, [n for n, value in program.calculated.items() if value.show], outcome)
    for name in filter(program.questions.__contains__, outcome.assumed):
        yield say("form.assumed", name=words.name(name), value=_shown(words, name, outcome))


def _values(words: Words, names: Iterable[str | None], outcome: Outcome) -> Iterator[str]:
    for name in names:
        if name and outcome.values[name] is not None:
            answer = _shown(words, name, outcome)
            yield words.localised.say("words.answered", name=words.name(name), answer=answer)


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
