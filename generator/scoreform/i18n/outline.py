"""A score put into words, as entries with lines.

`show`, `diff`, the pack and the local page each lay this outline out in their own way. A new kind
of node gets its words here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from scoreform.expressions.nodes import Constant, Expression, to_text
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import UNKNOWN
from scoreform.i18n.words import Words
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    UNDECIDED,
    Calculated,
    Colour,
    Decision,
    FirstMatch,
    Item,
    Key,
    Measurement,
    Node,
    Probability,
    Question,
    Setting,
    Sum,
)

EntryKind = Literal[
    "Setting", "Question", "Calculated", "Probability", "Item", "Scope", "Rule", "Result", "Other"
]
"""`Scope` says who a decision applies to. `Other` is what to do when it gives no result."""
OTHERWISE = "Otherwise"


@dataclass(frozen=True)
class Stated:
    """A number, a formula or a condition, with the key at which it is written."""

    key: Key
    expression: Expression
    words: str
    percent: bool = False


@dataclass(frozen=True)
class Line:
    """One statement, as a sentence and as two cells of a table. It may lack either form."""

    sentence: tuple[str | Stated, ...] = ()
    when: str = ""
    then: str = ""


@dataclass(frozen=True)
class OutlineEntry:
    """A question, an item, a rule, a result or the like."""

    kind: EntryKind
    key: Key
    label: str
    lines: tuple[Line, ...]
    name: str = ""
    """As expressions call it."""
    hint: str | None = None
    colour: Colour | None = None
    action: tuple[Key, str] | None = None

    @property
    def terms(self) -> dict[Key, Stated]:
        return {p.key: p for line in self.lines for p in line.sentence if isinstance(p, Stated)}

    @property
    def reference(self) -> str:
        """`Rule 2` or `Item “Severe anaemia”`."""
        step = self.key[-1]
        return f"{self.kind} {step + 1}" if isinstance(step, int) else f"{self.kind} “{self.label}”"


def outline(words: Words) -> list[OutlineEntry]:
    """The entries of every node, in the program's order of nodes."""
    return [entry for node in words.program.nodes.values() for entry in _entries(words, node)]


def answers_to(question: Question) -> str:
    """What may be typed as its answer."""
    answers = list(question.answers)
    if isinstance(question, Measurement):
        answers = [f"{question.range} {question.unit or ''}".strip()]
        answers += (f"or in {unit}" for unit in question.other_units)
        answers += ["or a date of birth"] if question.from_birth_date else []
    if question.optional:
        given = question.if_unknown
        stand_in = plain(given) if isinstance(given, Decimal) else given
        answers.append(f"{UNKNOWN} (counts as {stand_in})" if stand_in else UNKNOWN)
    return ", ".join(answers)


def _entries(words: Words, node: Node) -> Iterator[OutlineEntry]:
    def entry(kind: EntryKind, *lines: Line, hint: str | None = None) -> OutlineEntry:
        return OutlineEntry(kind, node.key, node.label, lines, node.name, hint)

    match node:
        case Setting():
            value = _formula((*node.key, "value"), Constant(node.value))
            sentence = value, f" (from {node.range})"
            line = Line(sentence, f"Set by the site, {node.range}", value.words)
            yield entry("Setting", line, hint=node.hint)
        case Question() if node.ask_if:
            when = _condition(words, (*node.key, "ask_if"), node.ask_if)
            asks = f"{node.ask} Only if: {when.words}."
            yield entry("Question", Line(("Asked only if ", when), asks, answers_to(node)))
        case Question():
            yield entry("Question", Line((), node.ask, answers_to(node)))
        case Calculated() if node.written_cases:
            yield entry("Calculated", *_branches(words, node, "Take", "value"))
        case Calculated():
            formula = _formula((*node.key, "formula"), node.branches[0].then)
            start = "Yes if " if node.answers else "Take "
            yield entry("Calculated", Line((start, formula), then=formula.words))
        case Probability():
            yield entry("Probability", Line(then=to_text(node.branches[0].then)))
        case Item():
            yield entry("Item", *_points(words, node))
        case Decision():
            yield from _decision(words, node)
        case Sum():
            pass  # Its items say all that there is to say.
        case _:
            raise NotImplementedError(f"The outline has no words for a {type(node).__name__}.")


def _condition(words: Words, key: Key, condition: Expression) -> Stated:
    return Stated(key, condition, words.condition(condition))


def _formula(key: Key, formula: Expression) -> Stated:
    return Stated(key, formula, to_text(formula))


def _branches(words: Words, node: FirstMatch, start: str, value_key: str) -> Iterator[Line]:
    """The branches that were written, without the 0 that an item gets when none holds."""
    for place, (condition, formula) in enumerate(node.branches[: node.written_cases or 1]):
        key = node.key_of(place)
        then = _formula((*key, value_key), formula)
        sentence = f"Or else {start.lower()} " if place else f"{start} ", then
        if condition:
            when = _condition(words, (*key, "if"), condition)
            yield Line((*sentence, " if ", when), when.words, then.words)
        else:
            yield Line(sentence, OTHERWISE if place else "", then.words)


def _points(words: Words, item: Item) -> Iterator[Line]:
    if item.table:
        for answer, (_, formula) in zip(item.table, item.branches, strict=True):
            points = _formula((*item.key, "table", answer.choice), formula)
            sentence = "Add ", points, f" for {words.answer(answer.name, answer.choice)}"
            yield Line(sentence, words.condition(answer), points.words)
    else:
        yield from _branches(words, item, "Add", "add")
    if item.if_unknown is not None:
        points = _formula((*item.key, "if_unknown"), Constant(item.if_unknown))
        yield Line(("Add ", points, " if it is unknown"), "Not known", points.words)


def _decision(words: Words, decision: Decision) -> Iterator[OutlineEntry]:
    """Its entries, in the order in which they are tried."""

    def other(result: str, when: str | None) -> Iterator[OutlineEntry]:
        if action := decision.action(result):
            key, label = (*decision.key, f"if_{result}"), words.result(decision.name, result)
            lines = (Line((), when, action),) if when else ()
            yield OutlineEntry("Other", key, label, lines, action=(key, action))

    if decision.applies_if:
        when = _condition(words, (*decision.key, "applies_if"), decision.applies_if)
        yield OutlineEntry("Scope", when.key, "The score applies", (Line(("Only if ", when)),))
        yield from other(NOT_APPLICABLE, f"Unless: {when.words}")
    for place, rule in enumerate(decision.rules):
        key, result = decision.key_of(place), decision.results[decision.branches[place].then]
        when = _condition(words, (*key, "if"), rule.condition)
        line = Line(("If ", when), when.words, result.action)
        yield OutlineEntry("Rule", key, result.label, (line,))
    for name, result in decision.results.items():
        key = (*decision.key, "results", name)
        lines, action = tuple(_result(words, decision, name, key)), (*key, "action")
        yield OutlineEntry(
            "Result", key, result.label, lines, colour=result.colour, action=(action, result.action)
        )
    can_be_open = decision.name in words.program.uncertain
    yield from other(UNDECIDED, "Unknown answers leave it open" if can_be_open else None)


def _result(words: Words, decision: Decision, name: str, key: Key) -> Iterator[Line]:
    result = decision.results[name]
    conditions = {then: test for test, then in decision.branches[len(decision.rules) :]}
    if name not in conditions:
        yield Line(("Given by a rule",))
    elif not (condition := conditions[name]):
        yield Line(("Everyone else",), OTHERWISE, result.action)
    elif result.from_ is None:
        when = _condition(words, (*key, "if"), condition)
        yield Line((when,), when.words, result.action)
    else:
        total = f"a total of {plain(result.from_)} or more"
        cutoff = Stated((*key, "from"), Constant(result.from_), total)
        yield Line(("A total of ", cutoff, " or more"), words.condition(condition), result.action)
    if share := result.test_anyway:
        drawn = Stated((*key, "test_anyway"), Constant(share), plain(share), percent=True)
        yield Line((drawn, "% are drawn at random, and tested all the same"))
