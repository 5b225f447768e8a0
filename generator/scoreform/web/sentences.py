"""The outline as sentences, with a box for each number that a programme may change."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from scoreform.adapting.drafting import key_of_text
from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.definition.marks import texts_of
from scoreform.expressions.nodes import (
    Comparison,
    Constant,
    Expression,
    Variable,
    rewritten,
    to_text,
)
from scoreform.expressions.numbers import parse_number, plain
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.outline import EntryKind, OutlineEntry, Stated, outline, without_wordings
from scoreform.i18n.words import Words
from scoreform.program.program import Program

_HEADINGS: dict[str, tuple[EntryKind, ...]] = {
    "Settings": ("Setting",),
    "Results and actions": ("Result", "Other"),
    "Points": ("Item", "Prorating"),
    "Rules, which decide before the points": ("Rule",),
    "Who is asked and scored": ("Scope", "Question"),
    "Calculated values": ("Calculated",),
    "Checks across answers": ("Check",),
    "Tables, which this page cannot change": ("Table",),
}
_ONLY_WITH_A_BOX: tuple[EntryKind, ...] = ("Question", "Calculated")
_TITLES: dict[str | int, str] = {
    "if_undecided": "If missing answers leave it undecided",
    "if_not_applicable": "If the score does not apply",
}
_HOLE = "\0"
"""Marks where a box goes in a sentence. No text of a definition can hold it."""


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
        return _as_written(self.key, to_text(self.expression))

    def written(self, typed: Mapping[str, str]) -> str:
        """Its value with the numbers typed. Raises `InvalidValueError` for what is no number."""
        numbers = (parse_number(typed[box.name]) / box.scale for box in self.boxes)
        changed = _with_numbers(self.expression, lambda _, __: Constant(next(numbers)))
        return _as_written(self.key, to_text(changed))


def _as_written(key: str, text: str) -> str:
    """Inside a classification, its own `total.danger` is written `total`."""
    outer, _ = split_key(parse_key(key))
    return re.sub(rf"\b(total|probability|points)\.{outer[1]}\b", r"\1", text) if outer else text


@dataclass(frozen=True)
class Wording:
    key: str
    label: str
    value: str


EditableLine = tuple[str | EditableValue, ...]


@dataclass(frozen=True)
class EditableRow:
    """One entry of the page. The user gives one reason for all that they change in it."""

    key: str
    title: str
    lines: tuple[EditableLine, ...] = ()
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
        """A box's label for screen readers: the whole sentence that it stands in."""
        line = next(line for line in self.lines if box in _pieces(line))
        return "".join("(this number)" if piece == box else str(piece) for piece in _pieces(line))


def in_words(line: EditableLine) -> str:
    return "".join(map(str, _pieces(line)))


def _pieces(line: EditableLine) -> list[str | Box]:
    return [
        piece
        for part in line
        for piece in (part.pieces if isinstance(part, EditableValue) else [part])
    ]


def sections(program: Program) -> dict[str, list[EditableRow]]:
    """The outline's entries as rows, by their heading."""
    words = _WordsWithHoles(LocalisedScore(without_wordings(program)))
    rows: dict[str, dict[EntryKind, list[EditableRow]]] = {"": {}}
    for entry in outline(words):
        row = _row(words, entry)
        if row.fields or entry.kind not in _ONLY_WITH_A_BOX:
            rows.setdefault(entry.within, {}).setdefault(entry.kind, []).append(row)
    shown = {
        f"{within}: {head.lower()}" if within else head: [r for k in kinds for r in own.get(k, ())]
        for within, own in rows.items()
        for head, kinds in _HEADINGS.items()
    }
    return {heading: those for heading, those in shown.items() if those}


def other_texts(definition: Definition, rows: Iterable[EditableRow]) -> list[EditableRow]:
    """A row for each text that has no box in `rows`, except the title and the units."""
    score = definition.score
    boxed = {text.key for row in rows for text in row.wordings}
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
        case ["classifications", name, *inner]:
            return f"{name.capitalize()}: {_name_of_text('.'.join(inner))}"
        case [section, name, *_, last] if section != "record":
            kind = "Item" if section == "points" else section.removesuffix("s").capitalize()
            return f"{kind} “{name}”: {'wording' if last == 'ask' else last}"
        case steps:
            return " ".join(steps).capitalize()


def _with_numbers(
    expression: Expression, swap: Callable[[Constant, Expression | None], Expression]
) -> Expression:
    """Swap a lone number, or each threshold. `swap` also gets what that is compared with."""

    def change(node: Expression) -> Expression:
        match node:
            case Comparison(_, left, Constant() as right):
                return replace(node, right=swap(right, left))
            case Comparison(_, Constant() as left, right):
                return replace(node, left=swap(left, right))
        return node

    if isinstance(expression, Constant):
        return swap(expression, None)
    return rewritten(expression, change)


class _Marked(Decimal):
    """A threshold whose place in the sentence is kept for a box."""

    hole: str


@dataclass(frozen=True)
class _WordsWithHoles(Words):
    scales: dict[str, int] = field(default_factory=dict)
    """For each hole so far: 100 if its number is shown as a percentage, or else 1."""

    def name(self, name: str) -> str:
        return name if name.startswith(_HOLE) else super().name(name)

    def figure(self, name: str, value: Decimal) -> str:
        if not isinstance(value, _Marked):
            return super().figure(name, value)
        self.scales[value.hole] = int(super().figure(name, Decimal(1)))
        return value.hole


def _row(words: _WordsWithHoles, entry: OutlineEntry) -> EditableRow:
    lines = tuple(
        tuple(
            _editable(words, part) if isinstance(part, Stated) else part for part in line.sentence
        )
        for line in entry.lines
        if line.sentence
    )
    title = (
        f"{replace(entry, within='').reference}: {entry.label}"
        if entry.kind == "Rule"
        else entry.label
    )
    if entry.kind == "Other":
        title = _TITLES[entry.key[-1]]
    actions: tuple[Wording, ...] = ()
    if entry.action:
        key = dotted(entry.action[0])
        actions = (Wording(key, "Action", _as_written(key, entry.action[1])),)
    return EditableRow(dotted(entry.key), title, lines, actions, entry.hint, entry.colour)


def _editable(words: _WordsWithHoles, term: Stated) -> EditableValue | str:
    """A term with a box for each of its numbers, or only its words if it has none to change."""
    key, expression = dotted(term.key), term.expression
    if isinstance(expression, Constant):
        scale = 100 if term.percent else 1
        box = Box(f"{key}:0", plain(expression.value * scale), scale)
        return EditableValue(key, expression, (box,), (box,))
    values: dict[str, Decimal] = {}

    def mark(number: Constant, subject: Expression | None) -> Expression:
        marked = _Marked(number.value)
        marked.hole = f"{_HOLE}{key}:{len(values)}{_HOLE}"
        values[marked.hole] = number.value
        is_named = isinstance(subject, Variable) and subject.name not in words.program.settings
        return Constant(marked) if is_named else Variable(marked.hole)

    with_holes = _with_numbers(expression, mark)
    if not values:
        return term.words
    sentence, boxes = words.condition(with_holes), {}
    for hole, value in values.items():
        scale = words.scales.get(hole, 1)
        boxes[hole] = Box(hole.strip(_HOLE), plain(value * scale), scale)
    pieces = (boxes.get(p, p) for p in re.split(f"({_HOLE}.+?{_HOLE})", sentence) if p)
    return EditableValue(key, expression, tuple(boxes.values()), tuple(pieces))
