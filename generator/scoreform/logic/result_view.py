"""What the last screen says, and when: the actions, the result and why. The rest is on request."""

from __future__ import annotations

import math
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
    ONE,
    ZERO,
    Field,
    Steps,
    Term,
    added,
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
    Result,
)
from scoreform.program.program import Program

_COUNTED_GROUPS, _MOST_IN_A_GROUP = 8, 16
"""Of a visit's actions. Each group lengthens a chain of steps, and a large one is slow."""
_MOST_NEEDED, _MOST_SOURCES = 8, 12
"""More names than these do not fit one line."""


class Renderer(Protocol):
    """How a target writes text in one language. It keeps the marks that it has added itself."""

    @property
    def words(self) -> Words: ...

    def say(self, phrase: str, /, **values: str) -> str: ...

    def bold(self, text: str) -> str: ...

    def heading(self, *texts: str) -> str: ...

    def shape(self, colour: Colour | None) -> str: ...

    def joined(self, *texts: str) -> str: ...

    def only_if(self, shown: Term, name: str, text: str) -> str:
        """Words that come and go within a line. `name` is theirs in every language.

        `shown` must hold no < or >, which pyxform escapes twice in a label.
        """

    def value_of(self, field: Field) -> str: ...

    def paragraphs(self, *texts: str) -> str: ...

    def fill(self, text: str, values: Mapping[str, str]) -> str: ...


Wording = Callable[[Renderer], str | None]


class Note(NamedTuple):
    name: str
    text: Wording
    shown: Term
    hint: Wording | None = None
    result: Result | None = None
    """Whose picture and sound go with it."""


class Section(NamedTuple):
    name: str
    shown: Term
    parts: list[Note | Section]


class ResultView(NamedTuple):
    shown: Term
    glance: list[Note | Section]
    details: list[Note | Section]


def result_view(program: Program, logic: Logic, steps: Steps) -> ResultView:
    """What it needs beyond the score's own steps is added to `steps`."""
    figures = _Figures(program, steps)
    views = {name: _View(program, logic, figures, d) for name, d in program.decisions.items()}
    glance: list[Note | Section] = [note for view in views.values() for note in view.draw()]
    glance += _actions(program, views, steps)
    glance += (part for view in views.values() for part in view.grounds_at_a_glance())
    for name, age in logic.ages.items():
        field = steps.add(f"worked_out__{name}", age, "The age that the date of birth gives")
        glance.append(Note(f"age__{name}", partial(_value, name, [field]), filled(field)))
    for value in program.calculated.values():
        glance += figures.of_calculated(value) if value.show else ()
    for name in filter(program.questions.__contains__, logic.assumed):
        glance.append(Note(f"assumed__{name}", partial(_assumed, name), logic.assumed[name]))
    shown = any_of(*(filled(view.result) for view in views.values()))
    return ResultView(shown, glance, [part for view in views.values() for part in view.details()])


def _actions(program: Program, views: Mapping[str, _View], steps: Steps) -> Iterator[Note]:
    """Most urgent first, and an identical action once. A visit's are counted as they come."""
    said: dict[str, Term] = {}
    counts: list[Term] = [ZERO]
    ones: list[Term] = []
    listed = advice_of(program)
    together = min(math.ceil(len(listed) / _COUNTED_GROUPS), _MOST_IN_A_GROUP)
    for place, advice in enumerate(listed, 1):
        view, earlier = views[advice.decision], said.get(advice.action, False)
        is_given = view.is_given(advice)
        is_new, number = all_of(is_given, negation(earlier)), None
        if is_visit(program):
            said[advice.action] = any_of(earlier, is_given)
            ones.append(choose(is_new, ONE, ZERO))
            # Counting on from the last full group of actions keeps the chain of steps short.
            start = (place - 1) // together * together
            counted = added([counts[start], *ones[start:]])
            number = steps.add(f"actions__{place}", counted, "The actions so far")
            counts.append(number)
        yield from view.advise(advice, is_new, number)


def is_visit(program: Program) -> bool:
    return any(decision.prefix for decision in program.decisions.values())


def action_names_the_needed(program: Program) -> bool:
    """Otherwise each question that an undecided result needs has a line of its own."""
    return not is_visit(program) and len(program.uncertain & {*program.questions}) <= _MOST_NEEDED


def named_sources(program: Program, decision: Decision) -> list[Item]:
    """The items that one line names when they give points. A formula's terms are no reasons."""
    items = program.items_of(decision)
    is_plain = len(items) <= _MOST_SOURCES and all(item.literals for item in items)
    return [i for i in items if is_plain and max([*i.literals, i.if_unknown or ZERO]) > 0]


def advice_row(decision: Decision, advice: Advice, unknown: Collection[str]) -> str:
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
        text = partial(_value, name, figures)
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
        self.is_alone = not is_visit(program)
        self.grounds = logic.decisions[decision.name]
        self.result = Field(decision.field)
        self.is_needed = dict(self.grounds.needed)
        for name, when in self.grounds.needed.items() if action_names_the_needed(program) else ():
            self.is_needed[name] = figures.steps.flag(f"lacks__{name}", when, f"{name} is needed")

    def note(self, kind: str, name: str, text: Wording, shown: Term) -> Note:
        return Note(f"{kind}__{self.decision.prefix}{name}", text, shown)

    def section(self, name: str, shown: Term, notes: Iterable[Note]) -> list[Section]:
        section = Section(f"section__{self.decision.prefix}{name}", shown, list(notes))
        return [section] if section.parts else []

    def gives(self, result: str) -> Term:
        return equals(self.result, result)

    def draw(self) -> Iterator[Note]:
        if drawn := self.drawn():
            yield self.note(
                "note", "test_anyway", lambda r: r.heading(r.say("form.test_anyway")), drawn
            )

    def is_given(self, advice: Advice) -> Term:
        if not advice.in_any_case:
            return self.gives(advice.result)
        possible, order = self.grounds.possible, list(self.grounds.possible)
        milder = any_of(*(possible[other] for other in order[order.index(advice.result) + 1 :]))
        return all_of(self.gives(UNDECIDED), possible[advice.result], negation(milder))

    def advise(self, advice: Advice, is_given: Term, number: Field | None) -> Iterator[Note]:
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
            text = partial(self.advice, advice, given, number)
            result = self.decision.results.get(advice.result)
            yield Note(row, text, all_of(is_given, *tests), result=result)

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

    def grounds_at_a_glance(self) -> Iterator[Note | Section]:
        decision, grounds = self.decision, self.grounds
        told = [*decision.results, *[UNDECIDED] * bool(grounds.possible)]
        told += [NOT_APPLICABLE] * bool(decision.if_not_applicable)
        for result in told:
            note = self.note("verdict", result, partial(self.verdict, result), self.gives(result))
            own = None if decision.action(result) else decision.results.get(result)
            yield note._replace(result=own)
        if not action_names_the_needed(self.program):
            yield from self.section("needed", self.gives(UNDECIDED), self.needed())
        applies = not decision.applies_if or negation(self.gives(NOT_APPLICABLE))
        applies = all_of(self.is_alone or filled(self.result), applies)
        for rule, parts in enumerate(grounds.by_rule, 1):
            for place, (part, holds) in enumerate(parts.items(), 1):
                is_why = all_of(applies, holds)
                yield self.note("rule", f"{rule}__{place}", partial(_because, part), is_why)
        yield from self.numbers()
        items = named_sources(self.program, decision)
        if sources := {item.name: _adds_points(item) for item in items}:
            is_shown = all_of(grounds.scored, any_of(*sources.values()))
            yield self.note("sources", "of_points", partial(_sources, sources), is_shown)
        for name, applied in self.logic.assumed.items():
            if self.program.owner.get(name) == decision.name:
                row = f"assumed__{self.program.nodes[name].field}"
                yield Note(row, partial(_assumed, name), all_of(grounds.scored, applied))

    def needed(self) -> Iterator[Note]:
        for name, when in self.is_needed.items():
            yield self.note("needed", name, partial(_about, "form.needed", name), when)

    def details(self) -> Iterator[Section]:
        still_open = list(self.needed()) if action_names_the_needed(self.program) else []
        for result, when in self.grounds.possible.items():
            still_open.append(self.note("maybe", result, partial(self.maybe, result), when))
        yield from self.section(UNDECIDED, self.gives(UNDECIDED), still_open)
        points = [note for item in self.program.items_of(self.decision) for note in self.item(item)]
        yield from self.section("points", self.grounds.scored, points)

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

    def shape(self, result: str, renderer: Renderer) -> str:
        own = self.decision.results.get(result)
        return "" if result == NOT_APPLICABLE else renderer.shape(own.colour if own else None)

    def label(self, result: str, renderer: Renderer) -> str:
        label = renderer.words.result(self.decision.name, result)
        return renderer.joined(self.shape(result, renderer), label)

    def advice(
        self, advice: Advice, figures: Mapping[str, Field], number: Field | None, renderer: Renderer
    ) -> str:
        values = {name: renderer.value_of(figure) for name, figure in figures.items()}
        action = renderer.words.action(advice.decision, advice.result, values, renderer.fill)
        if advice.in_any_case:
            action = renderer.say("form.in_any_case", action=action)
        needed = self.is_needed
        if advice.result == UNDECIDED and needed and action_names_the_needed(self.program):
            action = renderer.joined(_needed(needed, renderer), action)
        shape = self.shape(advice.result, renderer)
        return renderer.heading(self.number(advice, number, renderer), shape, action)

    def number(self, advice: Advice, number: Field | None, renderer: Renderer) -> str:
        """A lone score has two actions only while it is undecided, and one holds in any case."""
        if number:
            return renderer.fill("{number}.", {"number": renderer.value_of(number)})
        if advice.result != UNDECIDED:
            return "1." if advice.in_any_case else ""
        sure = any_of(*(self.is_given(a) for a in advice_of(self.program) if a.in_any_case))
        return "" if sure is False else renderer.only_if(sure, "second", "2.")

    def verdict(self, result: str, renderer: Renderer) -> str:
        if self.is_alone:
            label = renderer.words.result(self.decision.name, result)
            return renderer.say("form.result_is", result=renderer.bold(label))
        title = renderer.words.name(self.decision.name)
        return renderer.say("words.answered", name=title, answer=self.label(result, renderer))

    def maybe(self, result: str, renderer: Renderer) -> str:
        return renderer.say("form.maybe", result=self.label(result, renderer))


def _adds_points(item: Item) -> Term:
    points, values = Field(item.field), sorted({*item.literals, item.if_unknown or ZERO})
    return any_of(*(equals(points, value) for value in values if value > 0))


def _listed(
    phrase: str, shown: Mapping[str, Term], text: Callable[[str], str], renderer: Renderer
) -> list[str]:
    """A phrase whose {name} is those of some nodes that are shown, with + between them."""
    tests, key = list(shown.values()), phrase.removeprefix("form.")
    before, _, after = renderer.words.localised.say(phrase, name="\0").partition("\0")
    parts = [renderer.only_if(any_of(*tests), f"{key}__before", before)]
    for place, (name, test) in enumerate(shown.items(), 1):
        parts.append(renderer.only_if(test, f"{key}_{name}", text(name)))
        if later := tests[place:]:
            parts.append(renderer.only_if(all_of(test, any_of(*later)), "plus", "+"))
    return [*parts, renderer.only_if(any_of(*tests), f"{key}__after", after)]


def _needed(needed: Mapping[str, Term], renderer: Renderer) -> str:
    listed = _listed("form.needed", needed, renderer.words.name, renderer)
    return renderer.joined(*listed, renderer.only_if(any_of(*needed.values()), "dash", "–"))


def _sources(sources: Mapping[str, Term], renderer: Renderer) -> str:
    return renderer.joined(*_listed("form.sources", sources, renderer.words.earned, renderer))


def _value(name: str, figures: Sequence[Field], renderer: Renderer) -> str:
    words, say = renderer.words, renderer.say
    *low, high = (words.with_unit(name, renderer.value_of(f), say) for f in figures)
    value = say("words.from_to", low=low[0], high=high) if low else high
    return say("words.answered", name=words.name(name), answer=value)


def _about(phrase: str, name: str, renderer: Renderer) -> str:
    return renderer.say(phrase, name=renderer.words.name(name))


def _answered(name: str, answer: str, renderer: Renderer) -> str:
    words = renderer.words
    return renderer.say("words.answered", name=words.name(name), answer=words.answer(name, answer))


def _because(part: Expression, renderer: Renderer) -> str:
    return renderer.say("form.because", reason=renderer.words.condition(part))


def _earned(item: str, figure: Field, renderer: Renderer) -> str:
    name = renderer.words.earned(item)
    return renderer.say("form.adds", name=name, points=renderer.value_of(figure))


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
