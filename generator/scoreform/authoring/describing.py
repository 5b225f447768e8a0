"""A score in words and tables, for someone who does not read YAML."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scoreform.definition.library import ScoreLike, library_ids, load
from scoreform.expressions.nodes import Expression, to_text
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import UNKNOWN
from scoreform.i18n.words import Words
from scoreform.program.nodes import Measurement, Question
from scoreform.releasing.release import prepare

WordedRow = tuple[str, str, str]


@dataclass(frozen=True)
class WordedTable:
    header: WordedRow
    rows: tuple[WordedRow, ...]


@dataclass(frozen=True)
class Description:
    id: str
    version: str
    title: str
    status: str
    use_for: str
    not_for: str | None
    source: str
    accuracy: tuple[str, ...]
    about: tuple[tuple[str, str], ...]
    """The same and more, as headings with their texts."""
    tables: tuple[WordedTable, ...]
    notes: tuple[str, ...]


def library() -> list[Description]:
    return [show(name) for name in library_ids()]


def show(score: ScoreLike) -> Description:
    definition = load(score)
    words = Words(prepare(definition).localisations[0])
    own = words.program.about
    tables: dict[WordedRow, Iterable[WordedRow]] = {
        ("Question", "Asks", "Answers"): _questions(words),
        ("Value", "When", "Is"): _values(words),
        ("Item", "When", "Points"): (
            row for item in words.program.items for row in _points(words, item)
        ),
        ("Result", "When", "Action"): _results(words),
    }
    listed = (WordedTable(header, tuple(rows)) for header, rows in tables.items())
    return Description(
        id=own.id,
        version=own.version,
        title=own.title,
        status=own.status,
        use_for=own.use_for,
        not_for=own.not_for,
        source=own.source,
        accuracy=own.accuracy,
        about=tuple(words.about()),
        tables=tuple(table for table in listed if table.rows),
        notes=definition.score.attributed_notes,
    )


def _questions(words: Words) -> Iterator[WordedRow]:
    for name, question in words.program.questions.items():
        only_if = f" Only if: {words.condition(question.ask_if)}." if question.ask_if else ""
        yield name, question.ask + only_if, answers_to(question)


def answers_to(question: Question) -> str:
    if isinstance(question, Measurement):
        answers = [f"{question.range} {question.unit or ''}".strip()]
        answers += (f"or in {unit}" for unit in question.other_units)
        answers += ["or a date of birth"] if question.from_birth_date else []
    else:
        answers = list(question.answers)
    if question.optional:
        given = question.if_unknown
        answers.append(UNKNOWN if given is None else f"{UNKNOWN} (counts as {given})")
    return ", ".join(answers)


def _branches(words: Words, name: str, label: str) -> Iterator[WordedRow]:
    """A first-match list, read from the top."""
    for place, (condition, then) in enumerate(words.program.formulas[name].branches):
        when = words.condition(condition) if condition else "Otherwise" if place else ""
        yield "" if place else label, when, to_text(then)


def _values(words: Words) -> Iterator[WordedRow]:
    score = words.program
    for name, setting in score.settings.items():
        yield f"{name}: {setting.label}", f"Set by the site, {setting.range}", plain(setting.value)
    for name in words.program.order:
        if name in score.calculated:
            yield from _branches(words, name, f"{name}: {words.name(name)}")
        elif name in score.formulas and name not in score.items:
            yield from _branches(words, name, name)


def _points(words: Words, name: str) -> Iterator[WordedRow]:
    item = words.program.items[name]
    rows = list(_branches(words, name, item.label))
    if item.table:
        rows[-1] = ("", words.condition(item.table[-1]), rows[-1][2])
    yield from (row for row in rows if row[1:] != ("Otherwise", "0"))
    if item.if_unknown is not None:
        yield "", "Not known", plain(item.if_unknown)


def _results(words: Words) -> Iterator[WordedRow]:
    score, say = words.program.decision, words.localised.say

    def when(condition: Expression | None) -> str:
        return words.condition(condition) if condition else "Otherwise"

    if score.applies_if and score.if_not_applicable:
        yield (
            say("words.not_applicable"),
            f"Unless: {when(score.applies_if)}",
            score.if_not_applicable,
        )
    for condition, name in score.branches:
        yield score.results[name].label, when(condition), score.results[name].action
    if score.if_undecided and score.name in words.program.uncertain:
        yield say("words.undecided"), "Unknown answers leave it open", score.if_undecided
