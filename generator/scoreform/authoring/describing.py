"""A score in words and tables, for someone who does not read YAML."""

from collections.abc import Iterator
from dataclasses import dataclass

from scoreform.definition.library import ScoreLike, library_ids, load
from scoreform.i18n.follow_up_words import follow_up_in_words
from scoreform.i18n.outline import OTHERWISE, EntryKind, OutlineEntry, outline
from scoreform.i18n.words import Words
from scoreform.releasing.release import prepare

WordedRow = tuple[str, str, str]

_VALUES = "Value", "When", "Is"
_TABLES: dict[WordedRow, dict[EntryKind, str]] = {
    ("Question", "Asks", "Answers"): {"Question": "{name}"},
    ("Check", "Must hold", "Message"): {"Check": "{label}"},
    _VALUES: {
        "Table": "{label}",
        "Setting": "{name}: {label}",
        "Calculated": "{name}: {label}",
        "Probability": "{name}",
    },
    ("Item", "When", "Points"): {"Item": "{label}", "Prorating": "{label}"},
    ("Result", "When", "Action"): dict.fromkeys(("Scope", "Rule", "Result", "Other"), "{label}"),
}
"""Each table's header, with the kinds of entry that it lists and how it names them."""


@dataclass(frozen=True)
class WordedTable:
    header: WordedRow
    rows: tuple[WordedRow, ...]
    title: str = ""
    """That of the classification which it belongs to."""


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
    """Who it is for, its source, status and approval, as headings with their texts."""
    tables: tuple[WordedTable, ...]
    notes: tuple[str, ...]


def library() -> list[Description]:
    return [show(name) for name in library_ids()]


def show(score: ScoreLike) -> Description:
    definition = load(score)
    words = Words(prepare(definition).localisations[0])
    own = words.program.about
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
        tables=tuple(_tables(words)),
        notes=definition.score.attributed_notes,
    )


def _tables(words: Words) -> Iterator[WordedTable]:
    parts: dict[str, list[OutlineEntry]] = {"": []}
    for entry in outline(words):
        parts.setdefault(entry.classification, []).append(entry)
    for entries in filter(None, parts.values()):
        yield from _tables_of(words, entries)
    if lines := list(follow_up_in_words(words)):
        rows = tuple(("" if n else "List of cases", *line) for n, line in enumerate(lines))
        yield WordedTable(("Follow-up", "What", "Is"), rows)


def _tables_of(words: Words, entries: list[OutlineEntry]) -> Iterator[WordedTable]:
    for header, captions in _TABLES.items():
        listed = [entry for entry in entries if entry.kind in captions]
        if header == _VALUES:  # A value comes after those that it reads.
            listed.sort(key=lambda entry: words.program.order.index(entry.name))
        if rows := tuple(row for entry in listed for row in _rows(entry, captions[entry.kind])):
            yield WordedTable(header, rows, entries[0].within)


def _rows(entry: OutlineEntry, caption: str) -> Iterator[WordedRow]:
    for place, line in enumerate(entry.lines):
        adds_nothing = entry.kind == "Item" and (line.when, line.then) == (OTHERWISE, "0")
        if (line.when or line.then) and not adds_nothing:
            first = "" if place else caption.format(name=entry.name, label=entry.label)
            yield first, line.when, line.then
