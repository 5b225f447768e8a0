"""The made-up patients of a wall chart or a training sheet, read back with their working."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from scoreform.crosstest.paper.text import MisprintError, Reader, every, first, says, text_of, the
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO
from scoreform.program.nodes import Given, YesNo
from scoreform.targets.paper.page import DASH


class Working(NamedTuple):
    """What the paper says that one decision comes to."""

    result: str
    total: Span | None
    points: Mapping[str, Span | None]
    actions: tuple[str, ...] | None
    """None in a wall chart's example, which gives only the result."""
    maybe: tuple[str, ...]


class Worked(NamedTuple):
    answers: Mapping[str, Given | None]
    decisions: Mapping[str, Working]


def worked_patients(read: Reader, parts: Mapping[str, Reader], page: Element) -> Iterator[Worked]:
    def worked(element: Element, answers: Mapping[str, Given | None]) -> Worked:
        rows = {row.get("data-name", ""): row for row in every(element, "worked")}
        if rows.keys() != parts.keys():
            raise MisprintError("The key does not give each result of each patient.")
        in_key = element.get("class") == "answer"
        return Worked(answers, {name: _working(parts[name], rows[name], in_key) for name in rows})

    for example in every(page, "example"):
        answers: dict[str, Given | None] = dict.fromkeys(read.program.of_kind(YesNo), NO)
        for given in every(example, "given"):
            named = read.words.name(name := given.get("data-name", ""))
            (text,) = read.filled("words.answered", text_of(given), "answer", name=named)
            answers[name] = read.value(name, text)
        yield worked(example, answers)
    patients = [p for table in every(page, "patients") for p in _patients(read, table)]
    key = [rows for table in every(page, "key") for rows in every(table, "answer")]
    if len(key) != len(patients):
        raise MisprintError("The key does not have one line for each patient.")
    yield from map(worked, key, patients)


def _patients(read: Reader, table: Element) -> Iterator[dict[str, Given | None]]:
    """A dash stands for a question that is not asked."""
    rows = {name: row[1:] for row in table if (name := row.get("data-name"))}
    for cells in zip(*rows.values(), strict=True):
        texts = zip(rows, map(text_of, cells), strict=True)
        yield {name: read.value(name, text) for name, text in texts if text != DASH}


def _working(read: Reader, element: Element, in_key: bool) -> Working:
    result, total = the(element, "result"), text_of(first(element, "total"))
    name = result.get("data-result", "")
    if not says(result, read.result_label(name)):
        raise MisprintError(f"'{text_of(result)}' is not the result '{name}'.")
    earned = every(element, "earned")
    points = {part.get("data-name", ""): read.span(text_of(part[-1])) for part in earned}
    actions, maybe = (tuple(map(text_of, every(element, part))) for part in ("action", "maybe"))
    return Working(
        name, read.span(total) if total else None, points, actions if in_key else None, maybe
    )
