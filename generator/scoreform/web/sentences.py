"""The outline as sentences, with a box for each number that a programme may change."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice

from scoreform.adapting.cautions import likely_slip
from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.document import dotted
from scoreform.expressions.nodes import (
    Comparison,
    Constant,
    Expression,
    Variable,
    rewritten,
    to_text,
)
from scoreform.expressions.numbers import Span, parse_number, plain
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.outline import (
    MOST_ROWS,
    EntryKind,
    OutlineEntry,
    Stated,
    outline,
    without_wordings,
)
from scoreform.i18n.table_words import rows_in_words, tables_in
from scoreform.i18n.words import Words
from scoreform.program.nodes import Probability, Setting, Sum
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError
from scoreform.web.following import FollowUpBoxes

_HEADINGS: dict[str, tuple[EntryKind, ...]] = {
    "Settings": ("Setting",),
    "Results and actions": ("Result", "Other"),
    "Points": ("Item", "Prorating"),
    "Rules, which decide before the points": ("Rule",),
    "Who is asked and scored": ("Scope", "Question"),
    "Calculated values": ("Calculated",),
    "Checks across answers": ("Check",),
    "Doses and other tables": ("Table",),
}
_ONLY_WITH_A_BOX: tuple[EntryKind, ...] = ("Question", "Calculated")
_TITLES: dict[str | int, str] = {
    "if_undecided": "If missing answers leave it undecided",
    "if_not_applicable": "If the score does not apply",
}
_HOLE = "\0"
"""Marks where a box goes in a sentence. No text of a definition can hold it."""


_PERCENTAGES = Span(Decimal(0), Decimal(100))


def tidy(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class Box:
    name: str
    value: str
    scale: int = 1
    """100 if a share is shown as a percentage."""
    limits: Span | None = None
    """Like `usual` and `value`, in the numbers that are shown."""
    usual: Span | None = None
    is_free: bool = False
    """Programmes differ widely in it, so no number looks like a slip."""

    def __str__(self) -> str:
        return self.value

    def number(self, typed: Mapping[str, str]) -> Decimal:
        sign = "%" * (self.scale == 100)
        if not (text := typed[self.name].strip().removesuffix(sign)):
            raise InvalidValueError("Type a number.")
        number, limits = parse_number(text), self.limits or (_PERCENTAGES if sign else None)
        if limits and not limits.low <= number <= limits.high and text != self.value:
            low, high = (plain(end) + sign for end in limits)
            raise InvalidValueError(f"Type a number from {low} to {high}.")
        return number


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

    @property
    def initial(self) -> dict[str, str]:
        return {box.name: box.value for box in self.boxes}

    def slips(self, typed: Mapping[str, str], original: Mapping[str, str]) -> Iterator[str]:
        """Each new number is also held against the `original`, or small steps would hide a slip."""
        for box in self.boxes:
            if not box.is_free and (number := box.number(typed)) != Decimal(box.value):
                earlier = box.value, original.get(box.name, box.value)
                found = (likely_slip(Decimal(was), number, box.usual) for was in earlier)
                yield from islice(filter(None, found), 1)

    def written(self, typed: Mapping[str, str]) -> str:
        """Its value with the numbers typed. Raises `InvalidValueError` for what is no number."""
        numbers = (box.number(typed) / box.scale for box in self.boxes)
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
    place: str
    """As translations name it."""

    @property
    def initial(self) -> dict[str, str]:
        return {self.key: self.value}

    def written(self, typed: Mapping[str, str]) -> str:
        if not (text := tidy(typed[self.key])):
            is_action = self.label == "Action"
            raise InvalidValueError(
                "Say what the health worker is to do." if is_action else "Type the text."
            )
        return self.value if text == tidy(self.value) else text


Part = EditableValue | Wording | FollowUpBoxes
"""What one change alters. Each takes a reason of its own."""
EditableLine = tuple[str | EditableValue, ...]


@dataclass(frozen=True)
class EditableRow:
    """One entry of the page."""

    key: str
    title: str
    lines: tuple[EditableLine, ...] = ()
    wordings: tuple[Wording, ...] = ()
    hint: str | None = None
    colour: str | None = None
    follow_up: FollowUpBoxes | None = None

    @property
    def fields(self) -> list[EditableValue]:
        return [part for line in self.lines for part in line if isinstance(part, EditableValue)]

    @property
    def parts(self) -> list[Part]:
        return [*self.fields, *self.wordings, *filter(None, [self.follow_up])]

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
    if entry.kind == "Setting":
        lines = (_setting(words.program, words.program.settings[entry.name]),)
    if entry.kind == "Table":
        lines = _table(words, entry.name) or lines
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
        actions = (Wording(key, "Action", _as_written(key, entry.action[1]), key),)
    return EditableRow(dotted(entry.key), title, lines, actions, entry.hint, entry.colour)


def _setting(program: Program, setting: Setting) -> EditableLine:
    """A share that feeds a probability is typed in percent, as the probability is."""
    feeds = setting.name in program.dependencies(program.of_kind(Probability))
    scale = 100 if feeds and setting.range.low >= 0 and setting.range.high <= 1 else 1
    key, sign = dotted((*setting.key, "value")), "%" * (scale == 100)
    low, high = limits = Span(*(end * scale for end in setting.range))
    box = Box(f"{key}:0", plain(setting.value * scale), scale, limits, is_free=True)
    value = EditableValue(key, Constant(setting.value), (box,), (box,))
    return value, f"{sign} (from {plain(low)}{sign} to {plain(high)}{sign})"


def _table(words: Words, first: str) -> tuple[EditableLine, ...]:
    """A box for each cell. Nothing for a long table, which the outline sums up."""
    table = words.program.lookups[first].table
    columns = tables_in(words.program)[table.name]
    if len(table.written_rows) > MOST_ROWS:
        return ()
    lines: list[EditableLine] = []
    for row, (band, _) in enumerate(rows_in_words(words, columns)):
        line: list[str | EditableValue] = []
        for column in columns:
            heading = column.name.partition(".")[2]
            key = dotted((*column.key, "rows", table.written_rows[row], heading))
            box = Box(f"{key}:0", plain(column.cells[row]))
            line.append(f"{'; ' if line else band + '. '}{column.label}: ")
            line.append(EditableValue(key, Constant(column.cells[row]), (box,), (box,)))
            line += [f" {column.unit}"] if column.unit else []
        lines.append(tuple(line))
    return tuple(lines)


def _editable(words: _WordsWithHoles, term: Stated) -> EditableValue | str:
    """A term with a box for each of its numbers, or only its words if it has none to change."""
    key, expression = dotted(term.key), term.expression
    if isinstance(expression, Constant):
        scale, is_free = 100 if term.percent else 1, term.percent or term.key[-1] == "from"
        box = Box(f"{key}:0", plain(expression.value * scale), scale, is_free=is_free)
        return EditableValue(key, expression, (box,), (box,))
    values: dict[str, Decimal] = {}
    subjects: dict[str, str] = {}

    def mark(number: Constant, subject: Expression | None) -> Expression:
        marked = _Marked(number.value)
        marked.hole = f"{_HOLE}{key}:{len(values)}{_HOLE}"
        values[marked.hole] = number.value
        subjects[marked.hole] = subject.name if isinstance(subject, Variable) else ""
        is_named = isinstance(subject, Variable) and subject.name not in words.program.settings
        return Constant(marked) if is_named else Variable(marked.hole)

    with_holes = _with_numbers(expression, mark)
    if not values:
        return term.words
    sentence, boxes = words.condition(with_holes), {}
    for hole, value in values.items():
        scale = words.scales.get(hole, 1)
        subject = words.program.nodes.get(subjects[hole])
        boxes[hole] = Box(
            hole.strip(_HOLE),
            plain(value * scale),
            scale,
            usual=getattr(subject, "usual", None),
            is_free=isinstance(subject, Sum | Probability),
        )
    pieces = (boxes.get(p, p) for p in re.split(f"({_HOLE}.+?{_HOLE})", sentence) if p)
    return EditableValue(key, expression, tuple(boxes.values()), tuple(pieces))
