"""A score as sentences, with a box for each number that a programme may change."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from scoreform.adapting.drafting import key_of_text
from scoreform.definition.compiler import compile_score
from scoreform.definition.loading import Definition
from scoreform.definition.marks import texts_of
from scoreform.definition.schema import CalculatedSpec, ItemSpec, ResultSpec, Score
from scoreform.expressions.nodes import (
    And,
    Comparison,
    Constant,
    Expression,
    Not,
    Or,
    Variable,
    to_text,
)
from scoreform.expressions.numbers import parse_number, plain
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words

_HOLE = "\0"
"""Around a box's place in a sentence. No text of a definition can hold it."""


@dataclass(frozen=True)
class Box:
    name: str
    value: str
    scale: int = 1
    """100 if a share is shown as a percentage."""

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class EditableValue:
    """One key of the score, whose numbers are in boxes."""

    key: str
    expression: Expression
    boxes: tuple[Box, ...]
    pieces: tuple[str | Box, ...]

    @property
    def value(self) -> str:
        return to_text(self.expression)

    def written(self, typed: Mapping[str, str]) -> str:
        """Its value with the numbers typed. Raises `InvalidValueError` for what is no number."""
        numbers = (parse_number(typed[box.name]) / box.scale for box in self.boxes)
        return to_text(_with_numbers(self.expression, lambda _, __: Constant(next(numbers))))


@dataclass(frozen=True)
class Wording:
    key: str
    label: str
    value: str


Line = tuple[str | EditableValue, ...]


@dataclass(frozen=True)
class EditableRow:
    """The parts that one reason covers."""

    key: str
    title: str
    lines: tuple[Line, ...] = ()
    wordings: tuple[Wording, ...] = ()
    hint: str | None = None
    colour: str | None = None

    @property
    def fields(self) -> list[EditableValue]:
        return [part for line in self.lines for part in line if isinstance(part, EditableValue)]

    @property
    def parts(self) -> list[EditableValue | Wording]:
        return [*self.fields, *self.wordings]

    @property
    def box_names(self) -> list[str]:
        numbers = (box.name for part in self.fields for box in part.boxes)
        return [*numbers, *(wording.key for wording in self.wordings)]

    def describe(self, box: Box) -> str:
        """Its sentence, for someone who cannot see the words around it."""
        line = next(line for line in self.lines if box in _pieces(line))
        return "".join("(this number)" if piece == box else str(piece) for piece in _pieces(line))


def in_words(line: Line) -> str:
    return "".join(map(str, _pieces(line)))


def _pieces(line: Line) -> list[str | Box]:
    return [
        piece
        for part in line
        for piece in (part.pieces if isinstance(part, EditableValue) else [part])
    ]


def sections(score: Score) -> dict[str, list[EditableRow]]:
    """Rows by their heading."""
    say = _Sentences(score)
    rows = {
        "Settings": say.settings(),
        "Results and actions": say.results(),
        "Points": (say.item(name, item) for name, item in score.points.items()),
        "Rules, which decide before the points": say.rules(),
        "Who is asked and scored": say.gates(),
        "Calculated values": (say.calculated(*entry) for entry in score.calculated.items()),
    }
    shown = {head: [r for r in those if r.lines or r.wordings] for head, those in rows.items()}
    return {heading: those for heading, those in shown.items() if those}


def other_texts(definition: Definition) -> list[EditableRow]:
    """A row for each text that has no box in `sections`, short of the title and the units."""
    score = definition.score
    boxed = {text.key for rows in sections(score).values() for row in rows for text in row.wordings}
    keys = {key_of_text(definition, place): text for place, text in texts_of(score).items()}
    return [
        EditableRow(key, _name_of_text(key), wordings=(Wording(key, "Text", text),))
        for key, text in keys.items()
        if key not in (*boxed, "title") and not key.endswith(".unit")
    ]


def _name_of_text(key: str) -> str:
    match key.replace("_", " ").split("."):
        case ["use for"]:
            return "Who it is for"
        case ["not for"]:
            return "Who it is not for"
        case ["notes", *_]:
            return "A note on the original"
        case [section, name, *_, last] if section != "record":
            kind = "Item" if section == "points" else section.removesuffix("s").capitalize()
            return f"{kind} “{name}”: {'wording' if last == 'ask' else last}"
        case steps:
            return " ".join(steps).capitalize()


def _with_numbers(
    expression: Expression, swap: Callable[[Constant, Expression | None], Expression]
) -> Expression:
    """Swap a lone number, or each threshold. `swap` also gets what that is compared with."""
    match expression:
        case Constant():
            return swap(expression, None)
        case Comparison(_, left, Constant() as right):
            return replace(expression, right=swap(right, left))
        case Comparison(_, Constant() as left, right):
            return replace(expression, left=swap(left, right))
        case Not(operand):
            return Not(_with_numbers(operand, swap))
        case And(parts) | Or(parts):
            return replace(expression, operands=tuple(_with_numbers(p, swap) for p in parts))
    return expression


class _Marked(Decimal):
    """A threshold that is worded as a hole."""

    hole: str


@dataclass(frozen=True)
class _WordsWithHoles(Words):
    scales: dict[str, int] = field(default_factory=dict)
    """Of each hole of a threshold that has been worded."""

    def name(self, name: str) -> str:
        return name if name.startswith(_HOLE) else super().name(name)

    def figure(self, name: str, value: Decimal) -> str:
        if not isinstance(value, _Marked):
            return super().figure(name, value)
        self.scales[value.hole] = int(super().figure(name, Decimal(1)))
        return value.hole


class _Sentences:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.words = _WordsWithHoles(LocalisedScore(compile_score(score)))

    def number(self, key: str, value: Decimal, scale: int = 1) -> EditableValue:
        box = Box(f"{key}:0", plain(value * scale), scale)
        return EditableValue(key, Constant(value), (box,), (box,))

    def formula(self, key: str, formula: Expression) -> EditableValue | str:
        return (
            self.number(key, formula.value) if isinstance(formula, Constant) else to_text(formula)
        )

    def condition(self, key: str, condition: Expression) -> EditableValue | str:
        values: dict[str, Decimal] = {}

        def mark(number: Constant, subject: Expression | None) -> Expression:
            marked = _Marked(number.value)
            marked.hole = f"{_HOLE}{key}:{len(values)}{_HOLE}"
            values[marked.hole] = number.value
            is_named = isinstance(subject, Variable) and subject.name not in self.score.settings
            return Constant(marked) if is_named else Variable(marked.hole)

        sentence = self.words.condition(_with_numbers(condition, mark))
        boxes = {}
        for hole, value in values.items():
            scale = self.words.scales.get(hole, 1)
            boxes[hole] = Box(hole.strip(_HOLE), plain(value * scale), scale)
        pieces = (boxes.get(p, p) for p in re.split(f"({_HOLE}.+?{_HOLE})", sentence) if p)
        return (
            EditableValue(key, condition, tuple(boxes.values()), tuple(pieces))
            if boxes
            else sentence
        )

    def settings(self) -> Iterator[EditableRow]:
        for name, setting in self.score.settings.items():
            key = f"settings.{name}"
            line = self.number(f"{key}.value", setting.value), f" (from {setting.range})"
            yield EditableRow(key, setting.label, (line,), hint=setting.hint)

    def results(self) -> Iterator[EditableRow]:
        for name, result in self.score.results.items():
            key = f"results.{name}"
            action = Wording(f"{key}.action", "Action", result.action)
            lines = tuple(self._reached(name, result))
            yield EditableRow(key, result.label, lines, (action,), colour=result.colour)
        for key, title, text in (
            ("if_undecided", "If missing answers leave it undecided", self.score.if_undecided),
            ("if_not_applicable", "If the score does not apply", self.score.if_not_applicable),
        ):
            if text:
                yield EditableRow(key, title, wordings=(Wording(key, "Action", text),))

    def _reached(self, name: str, result: ResultSpec) -> Iterator[Line]:
        key = f"results.{name}"
        if result.from_ is not None:
            yield "A total of ", self.number(f"{key}.from", result.from_), " or more"
        elif result.if_:
            yield (self.condition(f"{key}.if", result.if_),)
        else:
            yield ("Everyone else" if name == self.score.mildest else "Given by a rule",)
        if result.test_anyway:
            share = self.number(f"{key}.test_anyway", result.test_anyway, 100)
            yield share, "% are drawn at random, and tested all the same"

    def item(self, name: str, item: ItemSpec) -> EditableRow:
        key = f"points.{name}"
        lines = list(self._cases(key, "add", [(c.if_, c.add) for c in item.cases], "Add "))
        if item.add:
            when = (" if ", self.condition(f"{key}.if", item.if_)) if item.if_ else ()
            lines.append(("Add ", self.formula(f"{key}.add", item.add), *when))
        for choice, points in item.table.items():
            answer = self.words.answer(item.by or "", choice)
            lines.append(("Add ", self.number(f"{key}.table.{choice}", points), f" for {answer}"))
        if item.if_unknown is not None:
            points_if_unknown = self.number(f"{key}.if_unknown", item.if_unknown)
            lines.append(("Add ", points_if_unknown, " if it is unknown"))
        return EditableRow(key, item.label, tuple(lines))

    def _cases(
        self, key: str, name: str, cases: Sequence[tuple[Expression | None, Expression]], verb: str
    ) -> Iterator[Line]:
        for place, (condition, then) in enumerate(cases, 1):
            case = f"{key}.cases.{place}"
            start = verb if place == 1 else f"Or else {verb.lower()}"
            when = (" if ", self.condition(f"{case}.if", condition)) if condition else ()
            yield start, self.formula(f"{case}.{name}", then), *when

    def rules(self) -> Iterator[EditableRow]:
        for place, rule in enumerate(self.score.rules, 1):
            title = f"Rule {place}: {self.score.results[rule.result].label}"
            line = "If ", self.condition(f"rules.{place}.if", rule.if_)
            yield EditableRow(f"rules.{place}", title, (line,))

    def gates(self) -> Iterator[EditableRow]:
        if applies_if := self.score.applies_if:
            line = "Only if ", self.condition("applies_if", applies_if)
            yield EditableRow("applies_if", "The score applies", (line,))
        for name, question in self.score.questions.items():
            key = f"questions.{name}"
            when = question.ask_if and self.condition(f"{key}.ask_if", question.ask_if)
            if isinstance(when, EditableValue):
                yield EditableRow(key, question.name_for_people, (("Asked only if ", when),))

    def calculated(self, name: str, value: CalculatedSpec) -> EditableRow:
        """Without lines, unless it has a number to change."""
        key = f"calculated.{name}"
        lines = list(self._cases(key, "value", [(c.if_, c.value) for c in value.cases], "Take "))
        if isinstance(value.formula, Comparison | And | Or | Not):
            lines.append(("Yes if ", self.condition(f"{key}.formula", value.formula)))
        row = EditableRow(key, value.label, tuple(lines))
        return row if row.fields else replace(row, lines=())
