"""A score put into words, as entries with lines.

`show`, `diff`, the pack and the local page each lay this outline out in their own way. A new kind
of node gets its words here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from scoreform.expressions.nodes import Constant, Expression, to_text
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import UNKNOWN
from scoreform.i18n.table_words import rows_in_words, summary_in_words, tables_in
from scoreform.i18n.words import Words
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    UNDECIDED,
    Calculated,
    Check,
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
from scoreform.program.program import Program

EntryKind = Literal[
    "Setting",
    "Question",
    "Check",
    "Table",
    "Calculated",
    "Probability",
    "Item",
    "Prorating",
    "Scope",
    "Rule",
    "Result",
    "Other",
]
"""`Scope` says who a decision applies to. `Other` is what to do when it gives no result."""
OTHERWISE = "Otherwise"
MOST_ROWS = 30
"""A longer table is summarised."""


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
    within: str = ""
    """The title of the classification that it belongs to."""

    @property
    def classification(self) -> str:
        return _classification(self.key)

    @property
    def terms(self) -> dict[Key, Stated]:
        return {p.key: p for line in self.lines for p in line.sentence if isinstance(p, Stated)}

    @property
    def reference(self) -> str:
        """`Rule 2` or `Item “Severe anaemia”`."""
        step = self.key[-1]
        own = f"{self.kind} {step + 1}" if isinstance(step, int) else f"{self.kind} “{self.label}”"
        return f"{self.within}: {own}" if self.within else own


def outline(words: Words) -> list[OutlineEntry]:
    """The entries of every node, in the program's order of nodes."""
    program = words.program
    literal = replace(words, localised=replace(words.localised, program=without_wordings(program)))
    titles = {_classification(d.key): d.label for d in program.decisions.values() if d.prefix}
    return [
        replace(
            entry,
            lines=tuple(_with_wording(words, line) for line in entry.lines),
            within=titles.get(entry.classification, ""),
        )
        for node in program.nodes.values()
        for entry in _entries(literal, node)
    ]


def without_wordings(program: Program) -> Program:
    """A reviewer must see each condition itself, which `say` would hide."""
    return replace(program, wordings={}) if program.wordings else program


def _with_wording(words: Words, line: Line) -> Line:
    for part in line.sentence:
        if isinstance(part, Stated) and part.expression in words.program.wordings:
            return replace(line, when=f"{line.when} (said as “{words.condition(part.expression)}”)")
    return line


def _classification(key: Key) -> str:
    return str(key[1]) if key[:1] == ("classifications",) else ""


def answers_to(question: Question) -> str:
    """What may be typed as its answer."""
    answers = list(question.answers)
    if isinstance(question, Measurement):
        answers = [f"{question.range} {question.unit or ''}".strip()]
        answers += (f"or in {unit}" for unit in question.other_units)
        answers += ["or a date of birth"] if question.from_birth_date else []
        answers += question.beyond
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
            asks = f"{_asks(words, node)} Only if: {when.words}."
            yield entry("Question", Line(("Asked only if ", when), asks, answers_to(node)))
        case Question():
            yield entry("Question", Line((), _asks(words, node), answers_to(node)))
        case Check():
            when = _condition(words, (*node.key, "require"), node.require)
            line = Line(("Answers are refused unless ", when), when.words, node.message)
            yield OutlineEntry("Check", node.key, str(node.key[-1]), (line,), node.name)
        case Lookup() if node is (columns := tables_in(words.program)[node.table.name])[0]:
            lines = tuple(_table(words, columns))
            yield OutlineEntry("Table", node.key, node.table.label, lines, node.name)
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
        case Sum() if rule := node.prorated:
            missing = f"Up to {rule.up_to} of the questionnaire's {len(rule.items)} are not known"
            mean = "Each counts as the mean of the others" + ", with the sum rounded" * rule.rounds
            line = Line((f"{missing}: {mean.lower()}",), missing, mean)
            yield OutlineEntry("Prorating", (*node.key[:-1], "prorate"), "Missing answers", (line,))
        case Sum() | Lookup():
            pass  # A total's items, or a table's first column, say all that there is to say.
        case _:
            raise NotImplementedError(f"The outline has no words for a {type(node).__name__}.")


def _asks(words: Words, question: Question) -> str:
    asks = asked_in_full(words.program, question)
    if isinstance(question, Measurement) and question.usual:
        return f"{asks} (to be confirmed outside {question.usual})"
    return asks


def asked_in_full(program: Program, question: Question) -> str:
    """With the title of its screen, without which a questionnaire's item is no question."""
    stem = program.stem_of(question.name)
    return f"{stem} {question.ask}" if stem and stem.endswith(("?", ":", "؟")) else question.ask


def _table(words: Words, columns: list[Lookup]) -> Iterator[Line]:
    is_long = len(columns[0].cells) > MOST_ROWS
    rows = [summary_in_words(words, columns)] if is_long else list(rows_in_words(words, columns))
    if not is_long and any(axis.interpolated for axis in columns[0].table.axes):
        rows.append(("Between two rows", "Interpolated"))
    if not columns[0].is_total:
        rows.append(("Beyond the table", "Not known"))
    return (Line((f"{when}. {then}",), when, then) for when, then in rows)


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
        label = "It applies" if decision.prefix else "The score applies"
        # Where there is an action for the others, its line gives the condition.
        cells = (
            ()
            if decision.if_not_applicable
            else (f"Only if: {when.words}", "Otherwise nothing is said")
        )
        yield OutlineEntry("Scope", when.key, label, (Line(("Only if ", when), *cells),))
        yield from other(NOT_APPLICABLE, f"Unless: {when.words}")
    for place, rule in enumerate(decision.rules):
        key, result = decision.key_of(place), decision.results[decision.branches[place].then]
        when = _condition(words, (*key, "if"), rule.condition)
        line = Line(("If ", when), when.words, result.action)
        yield OutlineEntry("Rule", key, result.label, (line,))
    for name, result in decision.results.items():
        key = (*decision.key, "results", name)
        lines = tuple(_result(words, decision, name, key))
        action = ((*key, "action"), result.action) if result.action else None
        yield OutlineEntry("Result", key, result.label, lines, colour=result.colour, action=action)
    can_be_open = decision.name in words.program.uncertain
    yield from other(UNDECIDED, "Unknown answers leave it open" if can_be_open else None)


def _result(words: Words, decision: Decision, name: str, key: Key) -> Iterator[Line]:
    result = decision.results[name]
    conditions = decision.own_conditions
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
