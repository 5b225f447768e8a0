"""The register sheet's columns, named as `batch` reads them."""

import math
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from scoreform.expressions.types import YES_NO
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Measurement
from scoreform.targets.paper.booklet import Booklet

_LETTER_WIDTH, _NARROWEST, _WIDEST = 0.61, 5, 20
"""In ems, like every width here."""


class RegisterColumn(NamedTuple):
    name: str
    label: str
    allowed: str = ""
    room: float = _NARROWEST
    """For handwriting."""
    stem: str | None = None

    @property
    def width(self) -> float:
        """A long name is broken after an underscore, and no other word if that can be helped."""
        words = re.split(r"[\s_-]", f"{self.name} {self.label} {self.allowed}")
        letters = max(min(len(self.name), 12), *map(len, words))
        return min(max(letters * _LETTER_WIDTH + 0.5, self.room), _WIDEST)


def register_sheets(booklet: Booklet, width: float) -> list[list[RegisterColumn]]:
    """Columns that do not fit go on further sheets, each of which starts with the client's ID."""
    client, *others = _columns(booklet)
    needed, room = sum(column.width for column in others), width - client.width
    share = needed / math.ceil(needed / room)
    sheets, used = [[client]], 0.0
    for column in others:
        if used >= share or used + column.width > room:
            sheets.append([client])
            used = 0
        sheets[-1].append(column)
        used += column.width
    return sheets


def under_stems(columns: list[RegisterColumn]) -> Iterator[tuple[str | None, float]]:
    """The title over each run of columns, with the run's share of the width in percent."""
    whole = sum(column.width for column in columns)
    for stem, run in groupby(columns, lambda column: column.stem):
        yield stem, round(100 * sum(column.width for column in run) / whole, 2)


def _columns(booklet: Booklet) -> Iterator[RegisterColumn]:
    say, program = booklet.say, booklet.program
    recorded = {
        fields.CLIENT_ID: RegisterColumn(fields.CLIENT_ID, say("form.client_id"), room=7),
        fields.SITE: RegisterColumn(fields.SITE, say("form.site")),
        VISIT_DATE: RegisterColumn(VISIT_DATE, say("form.visit_date"), say("paper.date_order"), 8),
    }
    for name, entry in program.record.items():
        allowed = " / ".join(YES_NO if entry.type == "yes_no" else entry.choices)
        ours = recorded.get(name, RegisterColumn(name, ""))
        recorded[name] = ours._replace(label=entry.ask, allowed=allowed or ours.allowed)
    yield from recorded.values()
    for name, question in program.questions.items():
        stem = program.stem_of(name)
        if isinstance(question, Measurement):
            yield RegisterColumn(
                name,
                question.label,
                " / ".join(filter(None, [question.unit, *question.beyond])),
                stem=stem,
            )
        else:
            yield RegisterColumn(
                name, question.label, _codes(booklet, name, question.answers), stem=stem
            )
    # Not `total` and `result`: `batch` adds those, and the two can then be compared.
    for decision in program.decisions.values():
        stem = decision.label if booklet.is_visit else None
        if decision.total:
            name = f"paper_{program.nodes[decision.total].field}"
            yield RegisterColumn(name, say("words.total"), stem=stem)
        yield RegisterColumn(f"paper_{decision.field}", say("paper.result"), stem=stem)
    if program.has_laboratory:
        yield RegisterColumn("lab_result", say("form.lab_result"), "positive / negative")


def _codes(booklet: Booklet, name: str, answers: tuple[str, ...]) -> str:
    """What to type, each with its meaning unless that is plain to see."""
    labels = {answer: booklet.words.answer(name, answer) for answer in answers}
    return " / ".join(
        code if label.lower().startswith(code.replace("_", " ")) else f"{code} ({label})"
        for code, label in labels.items()
    )
