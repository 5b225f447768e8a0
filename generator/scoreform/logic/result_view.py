"""What the last screen says, and when: the action first, then the result, numbers and reasons."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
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
from scoreform.program.advice import Advice, advice_of
from scoreform.program.display import display_of, has_fixed_values
from scoreform.program.nodes import (
    DRAWS,
    NOT_APPLICABLE,
    UNDECIDED,
    Calculated,
    Colour,
    Decision,
    Item,
)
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

    def fill(self, text: str, values: Mapping[str, str]) -> str: ...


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
    figures = _Figures(program, steps)
    views = {name: _View(program, logic, figures, d) for name, d in program.decisions.items()}
    parts: list[Note | Section] = [note for view in views.values() for note in view.draw()]
    said: dict[str, Term] = {}
    for advice in advice_of(program):
        view, earlier = views[advice.decision], said.get(advice.action, False)
        is_given = view.is_given(advice)
        parts += view.advise(advice, all_of(is_given, negation(earlier)))
        said[advice.action] = any_of(earlier, is_given) if len(views) > 1 else False
    for view in views.values():
        parts += view.details()
    for value in program.calculated.values():
        parts += figures.of_calculated(value) if value.show else ()
    for name in filter(program.questions.__contains__, logic.assumed):
        parts.append(Note(f"assumed__{name}", partial(_assumed, name), logic.assumed[name]))
    shown = any_of(*(filled(view.result) for view in views.values()))
    return Section("result__screen", lambda r: r.say("form.result"), shown, parts)


def advice_row(decision: Decision, advice: Advice, unknown: Collection[str] = ()) -> str:
    """The name of the note that gives an action, when these of its values are unknown."""
    is_result = advice.result in decision.results
    kind = "at_least" if advice.in_any_case else "result" if is_result else "note"
    quoted = enumerate(decision.values_in(advice.result), 1)
    lacking = "".join(str(place) for place, name in quoted if name in unknown)
    return f"{kind}__{decision.prefix}{advice.result}{f'__without{lacking}' if lacking else ''}"


def subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (chosen for size in range(len(names) + 1) for chosen in combinations(names, size))


class _Figures:
    """Rounds numbers for the screen, each once."""

    def __init__(self, program: Program, steps: Steps) -> None:
        self.program, self.steps = program, steps
        self._shown: dict[Field, Field] = {}

    def of(self, name: str, field: Field) -> Field:
        if field not in self._shown:
            display, is_typed = display_of(self.program, name), name in self.program.questions
            self._shown[field] = shown(self.steps, field, display, is_typed)
        return self._shown[field]

    def note(self, name: str, row: str, ends: list[str], is_shown: Term) -> Note:
        figures = [self.of(name, Field(end)) for end in ends]

        def text(renderer: Renderer) -> str:
            words, say = renderer.words, renderer.say
            *low, high = (words.with_unit(name, renderer.value_of(f), say) for f in figures)
            value = say("words.from_to", low=low[0], high=high) if low else high
            return say("words.answered", name=words.name(name), answer=value)

        return Note(row, text, is_shown, lambda renderer: renderer.words.program.nodes[name].hint)

    def of_calculated(self, value: Calculated) -> Iterator[Note]:
        field, row = Field(value.field), f"show__{value.field}"
        for answer in value.answers:
            yield Note(
                f"{row}__{answer}", partial(_answered, value.name, answer), equals(field, answer)
            )
        if not value.answers:
            yield self.note(value.name, row, [value.field], filled(field))


class _View:
    """The part of the screen that is about one decision."""

    def __init__(
        self, program: Program, logic: Logic, figures: _Figures, decision: Decision
    ) -> None:
        self.program, self.logic, self.figures, self.decision = program, logic, figures, decision
        self.is_alone = len(program.decisions) == 1 and not decision.prefix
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

    def draw(self) -> Iterator[Note]:
        if drawn := self.drawn():
            yield self.note(
                "note", "test_anyway", lambda r: r.bold(r.say("form.test_anyway")), drawn
            )

    def is_given(self, advice: Advice) -> Term:
        if not advice.in_any_case:
            return self.gives(advice.result)
        possible, order = self.grounds.possible, list(self.grounds.possible)
        milder = any_of(*(possible[other] for other in order[order.index(advice.result) + 1 :]))
        return all_of(self.gives(UNDECIDED), possible[advice.result], negation(milder))

    def advise(self, advice: Advice, is_given: Term) -> Iterator[Note]:
        """One note for each set of the action's values that can be unknown."""
        program, logic = self.program, self.logic
        quoted = self.decision.values_in(advice.result)
        figures = {name: self.figures.of(name, logic.values[name]) for name in quoted}
        # Collect keeps a refused value when the user swipes back, and no dose may rest on one.
        known = {
            name: all_of(
                filled(logic.values[name]),
                *(logic.answered[q] for q in program.questions_for([name])),
            )
            for name in quoted
        }
        for unknown in subsets(quoted):
            tests = (negation(test) if name in unknown else test for name, test in known.items())
            given = {name: figure for name, figure in figures.items() if name not in unknown}
            row = advice_row(self.decision, advice, unknown)
            yield Note(row, partial(self.advice, advice, given), all_of(is_given, *tests))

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
        return equals(self.figures.steps.add(fields.TEST_ANYWAY, term, about, is_text=True), YES)

    def details(self) -> Iterator[Note | Section]:
        decision, grounds = self.decision, self.grounds
        told = [*decision.results, *[UNDECIDED] * bool(grounds.possible)]
        told += [NOT_APPLICABLE] * bool(decision.if_not_applicable)
        for result in () if self.is_alone else told:
            yield self.note("verdict", result, partial(self.verdict, result), self.gives(result))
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
        applies = all_of(self.is_alone or filled(self.result), applies)
        for rule, parts in enumerate(grounds.by_rule, 1):
            for place, (part, holds) in enumerate(parts.items(), 1):
                is_why = all_of(applies, holds)
                yield self.note("rule", f"{rule}__{place}", partial(_because, part), is_why)
        points = [note for item in self.program.items_of(decision) for note in self.item(item)]
        yield from self.section("points", lambda r: r.say("form.points"), grounds.scored, points)
        for name, applied in self.logic.assumed.items():
            if self.program.owner.get(name) == decision.name:
                row = f"assumed__{self.program.nodes[name].field}"
                yield Note(row, partial(_assumed, name), all_of(grounds.scored, applied))

    def numbers(self) -> Iterator[Note]:
        terms = {step.name: step.term for step in self.logic.steps}
        for name in filter(None, (self.decision.total, self.decision.probability)):
            node = self.program.nodes[name]
            exact, (low, high) = Field(node.field), fields.range_fields(node)
            yield self.figures.note(name, f"note__{node.field}", [node.field], filled(exact))
            if terms.get(low, exact) != exact:
                is_range = all_of(negation(filled(exact)), filled(Field(low)))
                yield self.figures.note(name, f"note__{node.field}_range", [low, high], is_range)

    def item(self, item: Item) -> Iterator[Note]:
        points = Field(item.field)
        figure = self.figures.of(item.name, points)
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

    def label(self, result: str, renderer: Renderer) -> str:
        label, own = renderer.words.result(self.decision.name, result), self.decision.results
        return renderer.coloured(label, own[result].colour) if result in own else label

    def advice(self, advice: Advice, figures: Mapping[str, Field], renderer: Renderer) -> str:
        values = {name: renderer.value_of(figure) for name, figure in figures.items()}
        action = renderer.words.action(advice.decision, advice.result, values, renderer.fill)
        if advice.in_any_case:
            return renderer.bold(renderer.say("form.in_any_case", action=action))
        if not self.is_alone:
            return renderer.bold(action)
        verdict = renderer.say("form.result_is", result=self.label(advice.result, renderer))
        return renderer.paragraphs(renderer.bold(action), verdict)

    def verdict(self, result: str, renderer: Renderer) -> str:
        title = renderer.words.name(self.decision.name)
        return renderer.say("words.answered", name=title, answer=self.label(result, renderer))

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
    if name in words.program.sums:
        return renderer.say("form.prorated")
    if item := words.program.items.get(name):
        points = plain(item.if_unknown or ZERO)
        return renderer.say("form.assumed_points", name=item.label, points=points)
    value = words.program.questions[name].if_unknown
    assert value is not None
    return renderer.say("form.assumed", name=words.name(name), value=words.answer(name, value))
