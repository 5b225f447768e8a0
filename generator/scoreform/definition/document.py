"""YAML as plain text, lists and mappings, with the line of every key.

YAML's own typing is left out on purpose: it turns `no` into false and `1.10` into 1.1, and lets a
repeated key win. The schema gives each scalar its type instead.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import yaml

from scoreform.program.nodes import Key
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_text

MAX_BYTES = 8_000_000
MAX_DEPTH = 20
MAX_VALUES = 200_000
"""Counted with every alias written out."""
MOST_PROBLEMS = 100


_SYNTAX_FIXES = {
    "mapping values": "Put text that holds ': ' in double quotes, and check the indentation.",
    "nesting": f"Nest at most {MAX_DEPTH} deep.",
    "tab": "Indent with spaces, not tabs.",
    "cannot start any token": "Quote text that starts with % or @, and use no tabs or ``` lines.",
}
_GENERAL_FIX = (
    "Line the key up with its neighbours, close every bracket and quote, and put text that holds"
    " : , { } [ ] or starts with a sign in double quotes."
)


@dataclass(frozen=True)
class Document:
    data: dict[str, Any]
    file: Path | str
    origins: Mapping[Key, tuple[Path | str, int]] = field(default_factory=dict)
    """The file and line of each key. An adapted score's keys come from several files."""
    problems: tuple[Problem, ...] = ()
    """Slips that did not stop the reading, to be reported with those that validation finds."""

    def problem(self, key: Key, cause: str, fix: str = "") -> Problem:
        """A problem at the line of `key`, or of the nearest key around it."""
        enclosing = (key[:length] for length in range(len(key), -1, -1))
        origins = (self.origins[outer] for outer in enclosing if outer in self.origins)
        file, line = next(origins, (self.file, None))
        return Problem(cause, fix, file, line, dotted(key))

    def refuse_any(self, problems: list[Problem]) -> None:
        """Raise them, if there are any, in the order of their lines."""
        first = sorted(problems[:MOST_PROBLEMS], key=lambda problem: problem.line or 0)
        if len(problems) > MOST_PROBLEMS:
            first.append(Problem("There are more problems.", "Correct these first.", self.file))
        if first:
            raise ScoreformError(*first)


def dotted(key: Key) -> str:
    """A key as users write it. Places in a list count from 1."""
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in key)


def value_at(data: Any, key: Key) -> Any:
    """None if there is no such key."""
    for step in key:
        if isinstance(data, list):
            data = data[step] if isinstance(step, int) and step < len(data) else None
        else:
            data = data.get(step) if isinstance(data, dict) else None
    return data


def read_document(path: Path) -> Document:
    return parse_document(read_text(path, MAX_BYTES), path)


def parse_document(text: str, file: Path | str) -> Document:
    spaced = text.replace("\xa0", " ")  # Text pasted from a document brings no-break spaces.
    try:
        return _Reader(yaml.parse(spaced, yaml.CBaseLoader), file).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        fixes = (fix for sign, fix in _SYNTAX_FIXES.items() if sign in str(error.problem))
        cause = f"This is not valid YAML: {error.problem}."
        raise ScoreformError(Problem(cause, next(fixes, _GENERAL_FIX), file, line)) from error
    except (yaml.YAMLError, UnicodeError) as error:
        problem = Problem("It holds characters that are not text.", "Save it as UTF-8 text.", file)
        raise ScoreformError(problem) from error


def to_yaml(data: Mapping[str, Any]) -> str:
    """Text that `parse_document` reads back as the same data."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    # Scalars are read as text, so `yes` and `7` need no quotes.
    yaml_implicit_resolvers = {}  # noqa: RUF012

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_multi_representer(list, _Dumper.represent_list)  # A table's rows are a kind of list.


class _Reader:
    def __init__(self, events: Iterator[yaml.Event], file: Path | str) -> None:
        self.events = events
        self.file = file
        self.origins: dict[Key, tuple[Path | str, int]] = {}
        self.problems: list[Problem] = []
        self.anchors: dict[str, Any] = {}
        self.values = 0

    def document(self) -> Document:
        roots = [
            (event, self.value(event, ()))
            for event in self.events
            if isinstance(event, yaml.NodeEvent)
        ]
        if len(roots) > 1:
            self.refuse(roots[1][0], "A second document starts here.", "Remove the '---' line.")
        if not roots or not isinstance(roots[0][1], dict):
            problem = Problem("It holds no keys.", "Write lines of 'key: value'.", self.file)
            raise ScoreformError(problem)
        return Document(roots[0][1], self.file, self.origins, tuple(self.problems))

    def value(self, event: yaml.NodeEvent, key: Key) -> Any:
        self.count(event, len(key))
        self.origins.setdefault(key, (self.file, _line(event)))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                cause = f"Nothing above is marked &{event.anchor}."
                self.refuse(event, cause, "Put text that starts with * in double quotes.")
            return self.copy(self.anchors[event.anchor], event, len(key))
        if tag := getattr(event, "tag", None):
            self.refuse(event, f"'{tag}' is a YAML tag.", "Put text that starts with ! in quotes.")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.MappingStartEvent):
            value = self.mapping(event, key)
        else:
            value = [self.value(item, (*key, place)) for place, item in enumerate(self.children())]
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def mapping(self, start: yaml.MappingStartEvent, key: Key) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        children = self.children()
        for event in children:
            if not isinstance(event, yaml.ScalarEvent):
                self.refuse(event, "A key must be plain text.", "Put the text in double quotes.")
            name, inner = event.value, (*key, event.value)
            _, first_line = self.origins.setdefault(inner, (self.file, _line(event)))
            value = self.value(next(children), inner)
            if name in entries:
                cause = f"'{name}' is written twice; the first is on line {first_line}."
                self.note(event, key, cause, "Keep one, or give the other another name.")
            elif start.flow_style and value == "":
                cause = f"'{name}' has no value: inside {{ }} a comma starts a new key."
                fix = (
                    "Write decimals with a point, text with commas in quotes, and ': ' after keys."
                )
                self.note(event, key, cause, fix)
            else:
                entries[name] = value
        if isinstance(entries.get("<<"), dict):
            return {**entries.pop("<<"), **entries}
        return entries

    def children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self.events), yaml.NodeEvent):
            yield event

    def copy(self, value: Any, alias: yaml.Event, depth: int) -> Any:
        self.count(alias, depth)
        if isinstance(value, dict):
            return {name: self.copy(inner, alias, depth + 1) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.copy(inner, alias, depth + 1) for inner in value]
        return value

    def count(self, event: yaml.Event, depth: int) -> None:
        self.values += 1
        if depth > MAX_DEPTH:
            self.refuse(event, f"This is nested more than {MAX_DEPTH} deep.", "Flatten it.")
        if self.values > MAX_VALUES:
            cause = f"With its aliases written out, the file holds over {MAX_VALUES:,} values."
            self.refuse(event, cause, "Use fewer aliases, or split the file.")

    def note(self, event: yaml.Event, key: Key, cause: str, fix: str) -> None:
        self.problems.append(Problem(cause, fix, self.file, _line(event), dotted(key)))

    def refuse(self, event: yaml.Event, cause: str, fix: str) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, self.file, _line(event)))


def _line(event: yaml.Event) -> int:
    assert event.start_mark is not None
    return int(event.start_mark.line) + 1
