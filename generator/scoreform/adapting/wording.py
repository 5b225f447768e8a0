"""The keys that a definition has written, each with its words from the outline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scoreform.definition.adaptations.schema import SCORING_SECTIONS, SECTIONS, is_logic, one_line
from scoreform.definition.loading import Definition
from scoreform.definition.schema import NOT_FINGERPRINTED
from scoreform.expressions.nodes import Constant
from scoreform.i18n.follow_up_words import SEEN_BY, followed_results
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.outline import outline
from scoreform.i18n.words import Words
from scoreform.program.nodes import Key

_NOT_IN_OUTLINE = {"record": "Recorded", "screens": "Screen"}
_ALL_SECTIONS = (*SECTIONS, "classifications", *_NOT_IN_OUTLINE)
_TITLES = {
    "if": "when",
    "add": "points",
    "from": "cut-off",
    "ask": "wording",
    "ask_if": "asked when",
    "optional": "may be unknown",
    "whole": "whole numbers only",
    "stop": "ends the form",
    "by": "scores",
    "table": "points",
    "use_for": "for",
    "require": "must hold",
    "say": "said as",
    "uses": "scores used",
    "prorate": "prorating",
    "applies_if": "applies when",
    "undecided": "undecided people too",
    "carry": "carries",
}


@dataclass(frozen=True)
class WordedValue:
    data: object
    """The value as it is written. Two definitions are compared by this, not by the words."""
    words: str


@dataclass(frozen=True)
class WrittenEntry:
    """A question, an item, a result or the like."""

    key: Key
    name: str
    keys: Mapping[str, WordedValue]

    def source(self, otherwise: str) -> str:
        """The entry's own source. That of a single case is part of the case's words."""
        return self.keys["source"].words if "source" in self.keys else otherwise

    def summary(self, logic_only: bool = False) -> str:
        wanted = (
            (key, said)
            for key, said in self.keys.items()
            if key not in ("label", "source") and (is_logic((*self.key, key)) or not logic_only)
        )
        return sentence(
            "; ".join(f"{title(key)}: {said.words.rstrip('.')}" for key, said in wanted)
        )


def title(key: str) -> str:
    return _TITLES.get(key, key.replace("_", " "))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


class WrittenKeys:
    def __init__(self, definition: Definition) -> None:
        self._data = definition.score.data()
        self._words = Words(LocalisedScore(definition.program))
        self._outline = {entry.key: entry for entry in outline(self._words)}
        self._terms = {key: t for e in self._outline.values() for key, t in e.terms.items()}

    def top(self) -> dict[str, WordedValue]:
        """The keys at the top of the file that are not sections."""
        others = (*_ALL_SECTIONS, "follow_up", "examples", "adapted_from", *NOT_FINGERPRINTED)
        return self._values((), {k: data for k, data in self._data.items() if k not in others})

    def sections(self) -> dict[Key, list[WrittenEntry]]:
        """The entries of each section, those inside classifications included."""
        found: dict[Key, list[WrittenEntry]] = {}
        for section in _ALL_SECTIONS:
            found[section,] = list(self._entries((section,), self._data.get(section, {})))
        for name, own in self._data.get("classifications", {}).items():
            for section in SCORING_SECTIONS:
                inner = "classifications", name, section
                found[inner] = list(self._entries(inner, own.get(section, {})))
        key: Key = ("follow_up",)
        own = self._data.get("follow_up")
        found[key] = [WrittenEntry(key, "Linked follow-up", self._values(key, own))] if own else []
        return found

    def _entries(self, section: Key, parts: Any) -> Iterator[WrittenEntry]:
        for step, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
            key, apart = (*section, step), tuple[str, ...]()
            if section == ("classifications",):
                name, apart = f"Classification “{part['title']}”", SCORING_SECTIONS
            elif kind := _NOT_IN_OUTLINE.get(str(section[0])):
                name = f"{kind} “{step}”"
            else:
                name, apart = self._outline[key].reference, ("rows",)
            own = {inner: data for inner, data in part.items() if inner not in apart}
            yield WrittenEntry(key, name, self._values(key, own))

    def _values(self, outer: Key, part: Mapping[str, Any]) -> dict[str, WordedValue]:
        return {k: WordedValue(data, self._worded((*outer, k), data)) for k, data in part.items()}

    def _worded(self, key: Key, data: Any) -> str:
        if key in self._terms:
            return self._terms[key].words
        match key[-1]:
            case "result":
                return self._outline[key[:-1]].label
            case "by" if key[0] == "tables":
                return ", ".join(map(self._words.name, data))
            case "for":
                return ", ".join(followed_results(self._words).values())
            case "seen_by":
                return SEEN_BY[data].lower()
            case "prorate":
                return str(self._outline[key].lines[0].sentence[0])
            case "uses":
                return "; ".join(f"{u['id']}, version {u['version']} ({u['status']})" for u in data)
            case "by":
                return self._words.name(data)
            case "cases":
                return "; ".join(self._case((*key, n), case) for n, case in enumerate(data))
            case "choices":
                return ", ".join(data.values())
            case "table" | "other_units":
                return ", ".join(f"{name} = {text}" for name, text in data.items())
        if isinstance(data, list):
            return (" " if key[-1] in ("notes", "accuracy") else ", ").join(data)
        return one_line(data)

    def _case(self, key: Key, case: Mapping[str, str]) -> str:
        when = self._terms.get((*key, "if"))
        then = self._terms[*key, "add" if "add" in case else "value"]
        value = then.words if isinstance(then.expression, Constant) else f"({then.words})"
        said = f"{value} if {when.words}" if when else f"otherwise {value}"
        return f"{said} [{case['source']}]" if "source" in case else said
