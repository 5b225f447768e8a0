"""What the last screen says, and when: the action first, then the result, numbers and reasons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

from scoreform.expressions.nodes import Expression
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import NO, YES
from scoreform.i18n.words import Words
from scoreform.logic.compile import Logic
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
from scoreform.program.display import display_of, has_fixed_values
from scoreform.program.nodes import DRAWS, NOT_APPLICABLE, UNDECIDED, Colour, Decision, Item
from scoreform.program.program import Program


class Renderer(Protocol):
    """How a target writes text in one language. It keeps the marks that it has added itself."""

    @property
    def words(self) -> Words: ...

    def say(self, phrase: str, /, **values: str) -> str: ...

    def bold(self, text: str) -> str: ...

    def coloured(self, text: str, colour: Colour) -> str: ...

    def value_of(self, field: Field) -> str: ...

    def paragraphs(self, *texts: str) -> str: ...


Wording = Callable[[Renderer], str | None]


class Note(NamedTuple):
    name: str
    text: Wording
    shown: Term
    hint: Wording | None = None


class Section(NamedTuple):
    name: str
    heading: Wording | None
    shown: Term
    parts: list[Note | Section]


def result_view(program: Program, logic: Logic, steps: Steps) -> Section:
    """What it needs beyond the score's own steps is added to `steps`."""
    views = [_View(program, logic, steps, decision) for decision in program.decisions.values()]
    parts: list[Note | Section] = [note for view in views for note in view.actions()]
    for view in views:
        parts += view.details()
    shown = any_of(*(filled(view.result) for view in views))
    return Section("result__screen", lambda r: r.say("form.result"), shown, parts)


class _View:
    """The part of the screen that is about one decision."""

    def __init__(self, program: Program, logic: Logic, steps: Steps, decision: Decision) -> None:
        self.program, self.logic, self.steps, self.decision = program, logic, steps, decision
        self.grounds = logic.decisions[decision.name]
        self.result = Field(decision.field)

    def note(self, kind: str, name: str, text: Wording, shown: Term) -> Note:
        return Note(f"{kind}__{self.decision.prefix}{name}", text, shown)

    def section(
        self, name: str, heading: Wording | None, shown: Term, notes: Iterable[Note]
    ) -> list[Section]:
        section = Section(f"section__{self.decision.prefix}{name}", heading, shown, list(notes))
        return [section] if section.parts else []

    def gives(self, result: str) -> Term:
        return equals(self.result, result)

    def actions(self) -> Iterator[Note]:
        decision, possible = self.decision, self.grounds.possible
        if drawn := self.drawn():
            yield self.note(
                "note", "test_anyway", lambda r: r.bold(r.say("form.test_anyway")), drawn
            )
        for name in decision.results:
            yield self.note("result", name, partial(self.advice, name), self.gives(name))
        if decision.applies_if:
            advice = partial(self.advice, NOT_APPLICABLE)
            yield self.note("note", NOT_APPLICABLE, advice, self.gives(NOT_APPLICABLE))
        if not possible:
            return
        order = list(possible)
        for name in decision.sure_actions:
            milder = any_of(*(possible[other] for other in order[order.index(name) + 1 :]))
            is_mildest = all_of(self.gives(UNDECIDED), possible[name], negation(milder))
            yield self.note("at_least", name, partial(self.in_any_case, name), is_mildest)
        yield self.note("note", UNDECIDED, partial(self.advice, UNDECIDED), self.gives(UNDECIDED))

    def drawn(self) -> Term:
        drawn = any_of(
            *(
                all_of(self.gives(name), call("<", Field(fields.DRAW), share * DRAWS))
                for name, result in self.decision.results.items()
                if (share := result.test_anyway)
            )
        )
        if drawn is False:
            return False
        term = choose(filled(self.result), choose(drawn, YES, NO))
        about = "Whether this person is drawn to be tested whatever the result says"
        return equals(self.steps.add(fields.TEST_ANYWAY, term, about, is_text=True), YES)

    def details(self) -> Iterator[Note | Section]:
        decision, grounds = self.decision, self.grounds
        still_open = [
            *(
                self.note("needed", q, partial(_about, "form.needed", q), when)
                for q, when in grounds.needed.items()
            ),
            *(
                self.note("maybe", r, partial(self.maybe, r), when)
                for r, when in grounds.possible.items()
            ),
        ]
        yield from self.section(UNDECIDED, None, self.gives(UNDECIDED), still_open)
        yield from self.numbers()
        applies = not decision.applies_if or negation(self.gives(NOT_APPLICABLE))
        for rule, parts in enumerate(grounds.by_rule, 1):
            for place, (part, holds) in enumerate(parts.items(), 1):
                is_why = all_of(applies, holds)
                yield self.note("rule", f"{rule}__{place}", partial(_because, part), is_why)
        points = [note for item in self.program.items_of(decision) for note in self.item(item)]
        yield from self.section("points", lambda r: r.say("form.points"), grounds.scored, points)
        for name, applied in self.logic.assumed.items():
            is_shown = all_of(name not in self.program.items or grounds.scored, applied)
            yield Note(
                f"assumed__{self.program.nodes[name].field}", partial(_assumed, name), is_shown
            )

    def numbers(self) -> Iterator[Note]:
        terms = {step.name: step.term for step in self.logic.steps}
        for name in filter(None, (self.decision.total, self.decision.probability)):
            node = self.program.nodes[name]
            exact, (low, high) = Field(node.field), fields.range_fields(node)
            yield self.number(name, f"note__{node.field}", [node.field], filled(exact))
            if terms.get(low, exact) != exact:
                is_range = all_of(negation(filled(exact)), filled(Field(low)))
                yield self.number(name, f"note__{node.field}_range", [low, high], is_range)
        for name, value in self.program.calculated.items():
            field = Field(value.field)
            for answer in value.answers if value.show else ():
                text = partial(_answered, name, answer)
                yield Note(f"show__{value.field}__{answer}", text, equals(field, answer))
            if value.show and not value.answers:
                yield self.number(name, f"show__{value.field}", [value.field], filled(field))

    def number(self, name: str, row: str, ends: list[str], is_shown: Term) -> Note:
        display = display_of(self.program, name)
        figures = [shown(self.steps, Field(end), display) for end in ends]

        def text(renderer: Renderer) -> str:
            words, say = renderer.words, renderer.say
            *low, high = (words.with_unit(name, renderer.value_of(f), say) for f in figures)
            value = say("words.from_to", low=low[0], high=high) if low else high
            return say("words.answered", name=words.name(name), answer=value)

        return Note(row, text, is_shown, lambda renderer: renderer.words.program.nodes[name].hint)

    def item(self, item: Item) -> Iterator[Note]:
        points = Field(item.field)
        figure = shown(self.steps, points, display_of(self.program, item.name))
        if has_fixed_values(self.program, item.name):
            values = [*item.literals, item.if_unknown or ZERO]
            above = max(values) > 0 and call(">", points, ZERO)
            earned = any_of(above, min(values) < 0 and call("<", points, ZERO))
        else:
            earned = all_of(filled(points), call(">", rounded(call("abs", points)), ZERO))
        yield self.note("earned", item.short_name, partial(_earned, item.name, figure), earned)
        if item.name in self.program.uncertain:
            text = partial(_about, "form.open", item.name)
            yield self.note("open", item.short_name, text, negation(filled(points)))

    def action(self, result: str, renderer: Renderer) -> str:
        return renderer.words.program.decisions[self.decision.name].action(result)

    def label(self, result: str, renderer: Renderer) -> str:
        label, own = renderer.words.result(self.decision.name, result), self.decision.results
        return renderer.coloured(label, own[result].colour) if result in own else label

    def advice(self, result: str, renderer: Renderer) -> str:
        verdict = renderer.say("form.result_is", result=self.label(result, renderer))
        return renderer.paragraphs(renderer.bold(self.action(result, renderer)), verdict)

    def in_any_case(self, result: str, renderer: Renderer) -> str:
        return renderer.bold(renderer.say("form.in_any_case", action=self.action(result, renderer)))

    def maybe(self, result: str, renderer: Renderer) -> str:
        return renderer.say("form.maybe", result=self.label(result, renderer))


def _about(phrase: str, name: str, renderer: Renderer) -> str:
    return renderer.say(phrase, name=renderer.words.name(name))


def _answered(name: str, answer: str, renderer: Renderer) -> str:
    words = renderer.words
    return renderer.say("words.answered", name=words.name(name), answer=words.answer(name, answer))


def _because(part: Expression, renderer: Renderer) -> str:
    return renderer.say("form.because", reason=renderer.words.condition(part))


def _earned(item: str, figure: Field, renderer: Renderer) -> str:
    name = renderer.words.earned(item)
    return renderer.say("form.earned", name=name, points=renderer.value_of(figure))


def _assumed(name: str, renderer: Renderer) -> str:
    words = renderer.words
    if item := words.program.items.get(name):
        points = plain(item.if_unknown or ZERO)
        return renderer.say("form.assumed_points", name=item.label, points=points)
    value = words.program.questions[name].if_unknown
    assert value is not None
    return renderer.say("form.assumed", name=words.name(name), value=words.answer(name, value))
