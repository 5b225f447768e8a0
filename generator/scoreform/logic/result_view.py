"""The last screen: the action first, then the result, the numbers, and what earned the points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from scoreform.definition.scalars import plain
from scoreform.definition.schema import DRAWS, NOT_APPLICABLE, UNDECIDED
from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL, Expression
from scoreform.expressions.types import NO, YES
from scoreform.logic.compile import Logic
from scoreform.logic.lists import literals
from scoreform.logic.shown import shown
from scoreform.logic.terms import (
    ZERO,
    Field,
    Steps,
    Term,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    negation,
    rounded,
)
from scoreform.program import fields
from scoreform.program.answers import stand_in
from scoreform.program.display import display_of, has_fixed_values
from scoreform.program.program import Program
from scoreform.targets.xlsform.labels import (
    LabelRenderer,
    Markup,
    bold,
    coloured,
    paragraphs,
    reference,
)
from scoreform.targets.xlsform.rows import Label, SurveyRow, group, note, phrase

_RESULT = Field(fields.RESULT)
_IS_UNDECIDED = equals(_RESULT, UNDECIDED)


class ResultView:
    def __init__(self, graph: Program, logic: Logic) -> None:
        self.graph = graph
        self.score = graph.score
        self.logic = logic
        self.steps = Steps()
        """What the screen needs beyond the score's own steps."""
        rows = [*self._actions(), *self._open_questions(), *self._numbers(), *self._reasons()]
        self.rows = group("result__screen", rows, phrase("form.result"), filled(_RESULT))

    def _actions(self) -> Iterator[SurveyRow]:
        score, possible = self.score, self.logic.reasons.possible
        if drawn := self._drawn():
            yield note("note__test_anyway", lambda v: bold(v.say("form.test_anyway")), drawn)
        for name in score.results:
            yield note(f"result__{name}", partial(_result, name), equals(_RESULT, name))
        if score.applies_if:
            applies_not = equals(_RESULT, NOT_APPLICABLE)
            yield note(f"note__{NOT_APPLICABLE}", partial(_no_result, NOT_APPLICABLE), applies_not)
        if not possible:
            return
        order = list(possible)
        for name in self.graph.sure_actions:
            milder = any_of(*(possible[other] for other in order[order.index(name) + 1 :]))
            is_mildest = all_of(_IS_UNDECIDED, possible[name], negation(milder))
            yield note(f"at_least__{name}", partial(_in_any_case, name), is_mildest)
        yield note(f"note__{UNDECIDED}", partial(_no_result, UNDECIDED), _IS_UNDECIDED)

    def _drawn(self) -> Term:
        drawn = any_of(
            *(
                all_of(equals(_RESULT, name), call("<", Field(fields.DRAW), share * DRAWS))
                for name, result in self.score.results.items()
                if (share := result.test_anyway)
            )
        )
        if drawn is False:
            return False
        term = choose(filled(_RESULT), choose(drawn, YES, NO))
        about = "Whether this person is drawn to be tested whatever the result says"
        return equals(self.steps.add(fields.TEST_ANYWAY, term, about, is_text=True), YES)

    def _open_questions(self) -> Iterator[SurveyRow]:
        reasons = self.logic.reasons
        rows = [
            note(f"needed__{q}", partial(_needed, q), when) for q, when in reasons.needed.items()
        ]
        rows += (
            note(f"maybe__{r}", partial(_maybe, r), when) for r, when in reasons.possible.items()
        )
        yield from _section("section__undecided", rows, None, _IS_UNDECIDED)

    def _numbers(self) -> Iterator[SurveyRow]:
        steps = {step.name: step for step in self.logic.steps}
        for name in (TOTAL, PROBABILITY):
            if name not in self.graph.reads:
                continue
            yield self._number(name, f"note__{name}", [name], filled(Field(name)))
            low, high = f"{name}_min", f"{name}_max"
            if low in steps and steps[low].term != Field(name):
                is_range = all_of(negation(filled(Field(name))), filled(Field(low)))
                yield self._number(name, f"note__{name}_range", [low, high], is_range)
        for name, value in self.score.calculated.items():
            if value.show and self.graph.vocabulary.answers[name]:
                for answer in YES, NO:
                    label = partial(_answered, name, answer)
                    yield note(f"show__{name}__{answer}", label, equals(Field(name), answer))
            elif value.show:
                yield self._number(name, f"show__{name}", [name], filled(Field(name)))

    def _number(self, name: str, row: str, ends: list[str], relevant: Term) -> SurveyRow:
        display = display_of(self.graph, name)
        figures = [reference(shown(self.steps, Field(end), display)) for end in ends]

        def label(voice: LabelRenderer) -> str:
            calculated = voice.edition.score.calculated.get(name)
            unit = calculated.unit if calculated else None
            percent = bool(display and display.percent)
            *low, high = (voice.quantity(figure, unit, percent) for figure in figures)
            value = voice.say("words.from_to", low=low[0], high=high) if low else high
            return voice.say("words.answered", name=voice.words.name(name), answer=value)

        def hint(voice: LabelRenderer) -> str | None:
            calculated = voice.edition.score.calculated.get(name)
            return calculated.hint if calculated else None

        return note(row, label, relevant, hint)

    def _reasons(self) -> Iterator[SurveyRow]:
        applies = not self.score.applies_if or negation(equals(_RESULT, NOT_APPLICABLE))
        for rule, parts in enumerate(self.logic.reasons.by_rule, 1):
            for place, (part, holds) in enumerate(parts.items(), 1):
                yield note(
                    f"rule__{rule}__{place}", partial(_because, part), all_of(applies, holds)
                )
        rows = [row for item in self.score.points for row in self._item(item)]
        yield from _section("section__points", rows, phrase("form.points"), self.logic.scored)
        for name, applied in self.logic.assumed.items():
            is_item = name.startswith(POINTS)
            row = f"assumed__{name.replace('.', '_')}"
            yield note(
                row, partial(_assumed, name), all_of(not is_item or self.logic.scored, applied)
            )

    def _item(self, item: str) -> Iterator[SurveyRow]:
        points = Field(fields.points_field(item))
        figure = reference(shown(self.steps, points, display_of(self.graph, POINTS + item)))
        values = literals(self.graph.branches[POINTS + item])
        values += [self.score.points[item].if_unknown or ZERO] if values else []
        if has_fixed_values(self.graph, POINTS + item):
            above = max(values) > 0 and call(">", points, ZERO)
            earned = any_of(above, min(values) < 0 and call("<", points, ZERO))
        else:
            earned = all_of(filled(points), call(">", rounded(call("abs", points)), ZERO))
        yield note(f"earned__{item}", partial(_earned, item, figure), earned)
        if POINTS + item in self.graph.uncertain:
            yield note(f"open__{item}", partial(_open, item), negation(filled(points)))


def _section(
    name: str, rows: list[SurveyRow], label: Label | None, relevant: Term
) -> list[SurveyRow]:
    """A group within the screen."""
    start, *rest = group(name, rows, label, relevant)
    return [replace(start, appearance=""), *rest] if rows else []


def _result(name: str, voice: LabelRenderer) -> str:
    result = voice.edition.score.results[name]
    label = coloured(result.label, result.colour)
    return paragraphs(bold(result.action), voice.say("form.result_is", result=label))


def _no_result(name: str, voice: LabelRenderer) -> str:
    score = voice.edition.score
    action = score.if_undecided if name == UNDECIDED else score.if_not_applicable
    verdict = voice.say("form.result_is", result=voice.say(f"words.{name}"))
    return paragraphs(bold(action or ""), verdict)


def _in_any_case(name: str, voice: LabelRenderer) -> str:
    return bold(voice.say("form.in_any_case", action=voice.edition.score.results[name].action))


def _needed(question: str, voice: LabelRenderer) -> str:
    return voice.say("form.needed", name=voice.words.name(question))


def _maybe(name: str, voice: LabelRenderer) -> str:
    result = voice.edition.score.results[name]
    return voice.say("form.maybe", result=coloured(result.label, result.colour))


def _answered(name: str, answer: str, voice: LabelRenderer) -> str:
    words = voice.words
    return voice.say("words.answered", name=words.name(name), answer=words.answer(name, answer))


def _because(part: Expression, voice: LabelRenderer) -> str:
    return voice.say("form.because", reason=voice.words.condition(part))


def _earned(name: str, figure: Markup, voice: LabelRenderer) -> str:
    return voice.say("form.earned", name=voice.words.earned(name), points=figure)


def _open(item: str, voice: LabelRenderer) -> str:
    return voice.say("form.open", name=voice.words.name(POINTS + item))


def _assumed(name: str, voice: LabelRenderer) -> str:
    score, words = voice.edition.score, voice.words
    if question := score.questions.get(name):
        value = stand_in(question, question.if_unknown)
        assert value is not None
        return voice.say("form.assumed", name=words.name(name), value=words.answer(name, value))
    points = plain(score.points[name.removeprefix(POINTS)].if_unknown or ZERO)
    return voice.say("form.assumed_points", name=words.name(name), points=points)
