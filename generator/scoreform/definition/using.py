"""`use`: another score, copied into a visit as one of its classifications."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from scoreform.definition.compiler import given_by
from scoreform.definition.declarations import qualified, question_kind
from scoreform.definition.document import Document
from scoreform.definition.loading import Definition
from scoreform.definition.reviewing import reviews_in
from scoreform.definition.schema import Score
from scoreform.definition.tree import YamlNode
from scoreform.expressions.nodes import (
    POINTS,
    PROBABILITY,
    RESULT,
    TOTAL,
    Expression,
    Is,
    Variable,
    rewritten,
    to_text,
)
from scoreform.expressions.numbers import parse_span
from scoreform.expressions.parser import parse
from scoreform.expressions.types import UNKNOWN
from scoreform.program.nodes import PLACEHOLDER, Key
from scoreform.system.errors import InvalidValueError, ScoreformError, did_you_mean

_SHARED = ("settings", "record", "questions", "tables", "calculated", "checks")
_SCORING = (
    "applies_if",
    "if_not_applicable",
    "points",
    "prorate",
    "probability",
    "rules",
    "results",
    "if_undecided",
)
_EXPRESSIONS = ("if", "ask_if", "applies_if", "formula", "value", "add", "probability", "require")
_WITH_PLACEHOLDERS = ("action", "if_undecided", "if_not_applicable", "say")
_MEANING = ("unit", "if_unknown", "too_low", "too_high")
"""The keys in which a visit's own question must agree with that of a score which it uses."""
_ASKED = ("questions", "record")
_AS_PUBLISHED = ("ask", "hint", "choices")
"""If a visit's own question differs in one of these, it has adapted the score."""


def with_used_scores(
    root: YamlNode, document: Document, load: Callable[[str, Key], Definition]
) -> list[Definition]:
    """Returns the scores that were brought in. `load` opens the one that is named at a key."""
    visit = _Visit(root, document)
    used = []
    for name, node in list(root.entries("classifications").items()):
        if node.kind is dict and "use" in node.children:
            key = ("classifications", name, "use")
            used.append(definition := load(node.children["use"].text.strip(), key))
            visit.take_in(name, node, definition)
    return used


class _Visit:
    def __init__(self, root: YamlNode, document: Document) -> None:
        self.root, self.document = root, document
        self.own = {section: set(root.entries(section)) for section in _SHARED}
        self.brought: dict[tuple[str, str], tuple[str, object]] = {}
        """For each section and name, the score that brought it in, and what it says."""

    def refuse(self, name: str, cause: str, fix: str) -> NoReturn:
        raise ScoreformError(self.document.problem(("classifications", name, "use"), cause, fix))

    def take_in(self, name: str, node: YamlNode, used: Definition) -> None:
        score, line = used.score, node.children.pop("use").line
        renames = {old: new.text for old, new in node.entries("rename").items()}
        self._check(name, node, used, renames)
        node.children.pop("rename", None)
        renamer = _Renamer(name, renames)
        data = score.data()

        def placed(value: Any) -> YamlNode:
            return replace(YamlNode.of(value), line=line)

        new, is_reworded = [], False
        limit = node.children.get("applies_if")
        for section in _SHARED:
            for old, keys in data.get(section, {}).items():
                entry, keys = renames.get(old, old), renamer.renamed(keys, inside=None)
                if section == "checks" and limit:
                    keys["require"] = f"not ({limit.text}) or ({keys['require']})"
                stem = used.program.stem_of(old) if section == "questions" else None
                if self._is_new(name, score.id, section, entry, keys, stem):
                    self.root.section(section)[entry] = placed(keys)
                    new += [entry] * (section == "questions")
                elif section == "questions" and entry in self.own[section]:
                    mine = self.root.entries(section)[entry].value()
                    is_reworded |= any(mine.get(key) != keys.get(key) for key in _AS_PUBLISHED)
        for screen, keys in data.get("screens", {}).items():
            asked = [q for q in (renames.get(q, q) for q in keys["questions"]) if q in new]
            if asked:
                self.root.section("screens")[f"{name}_{screen}"] = placed(
                    {**keys, "questions": asked}
                )

        parts = {name: {"title": data["title"], "source": data["source"]}} if score.results else {}
        for own in parts.values():
            own |= renamer.renamed({key: data[key] for key in _SCORING if key in data}, inside="")
        for other, keys in data.get("classifications", {}).items():
            if not keys.pop("for_everyone", False) and "applies_if" in data:
                keys["applies_if"] = _both(data["applies_if"], keys.get("applies_if"))
            parts[f"{name}_{other}"] = renamer.renamed(keys, inside=other)
        self._place(name, node, {own: placed(keys) for own, keys in parts.items()})
        for other, review in reviews_in(score).items():
            told = {key: value for key, value in review.data().items() if key != "classifications"}
            mine = self.root.children.setdefault("review", YamlNode(dict))
            reviews = mine.section("classifications")
            reviews.setdefault(f"{name}_{other}" if other else name, placed(told))
        credits = _credits(used, is_reworded)
        for key, listed in ("uses", credits), ("examples", renamer.examples(score)):
            entries = self.root.section(key, list)
            entries |= {(name, place): placed(entry) for place, entry in enumerate(listed)}

    def _check(
        self, name: str, node: YamlNode, used: Definition, renames: Mapping[str, str]
    ) -> None:
        score = used.score
        if "rename" in node.children and node.children["rename"].kind is not dict:
            self.refuse(name, "'rename' must hold keys.", "Write 'rename: {old_name: new_name}'.")
        beside = {"title", "rename", "applies_if", "for_everyone", "source"}
        if extra := node.children.keys() - beside:
            cause = f"'{min(extra)}' cannot stand beside 'use'."
            self.refuse(name, cause, "To change the score, adapt it and use the adaptation.")
        language = self.root.children.get("language")
        if score.language != (language.text if language else "en"):
            self.refuse(
                name,
                f"{score.id} is written in '{score.language}'.",
                "Write the visit in that language.",
            )
        known = [entry for section in _SHARED for entry in getattr(score, section)]
        if strangers := renames.keys() - known:
            self.refuse(
                name, f"{score.id} has no '{min(strangers)}'.", did_you_mean(min(strangers), known)
            )

    def _is_new(
        self, name: str, id: str, section: str, entry: str, keys: dict[str, Any], stem: str | None
    ) -> bool:
        apart = f"keep them apart with 'rename: {{{entry}: {name}_{entry}}}' beside 'use'."
        if entry in self.own[section]:
            mine = self.root.entries(section)[entry].value()
            if section in _ASKED:
                if section == "questions" and (key := _first_difference(mine, keys)):
                    cause = f"This file's '{entry}' and that of {id} differ in {key}."
                    self.refuse(name, cause, f"Make them agree, or {apart}")
                return False
            self.refuse(
                name,
                f"This file and {id} each have their own '{entry}'.",
                f"Rename yours, or {apart}",
            )
        said = {key: value for key, value in keys.items() if key != "source"}, stem
        earlier, theirs = self.brought.setdefault((section, entry), (name, said))
        if theirs != said:
            here = (
                f"Define '{entry}' under '{section}' in this file, or"
                if section in _ASKED
                else "To go on,"
            )
            self.refuse(
                name,
                f"'{entry}' is not the same in '{earlier}' and in '{name}'.",
                f"{here} {apart}",
            )
        return earlier == name

    def _place(self, name: str, node: YamlNode, parts: dict[str, YamlNode]) -> None:
        """The visit's own title wins, and its `applies_if` narrows each part."""
        listed = self.root.entries("classifications")
        if taken := parts.keys() & listed.keys() - {name}:
            self.refuse(name, f"It brings a classification '{min(taken)}'.", "Rename yours.")
        limit = node.children.pop("applies_if", None)
        for own, part in parts.items():
            part.children |= {
                key: value
                for key, value in node.children.items()
                if own == name or key == "for_everyone"
            }
            if limit and "if_not_applicable" in part.children:
                # That action is meant for those whom the score itself leaves out.
                cause = f"'{own}' has an 'applies_if' with an action, so it cannot take another."
                self.refuse(
                    name, cause, "Adapt the score's own 'applies_if', and use the adaptation."
                )
            if limit:
                theirs = part.children.get("applies_if")
                text = _both(limit.text, theirs.text if theirs else None)
                part.children["applies_if"] = replace(limit, text=text)
        entries = [
            pair for own in listed.items() for pair in (parts.items() if own[0] == name else [own])
        ]
        self.root.children["classifications"].children = dict(entries)


def _both(first: str, second: str | None) -> str:
    return f"({first}) and ({second})" if second else first


def _first_difference(mine: Any, theirs: dict[str, Any]) -> str | None:
    if question_kind(mine) != question_kind(theirs) or not isinstance(mine, dict):
        return "kind"
    if {*mine.get("choices", ())} != {*theirs.get("choices", ())}:
        return "choices"
    # Asking fewer people is safe only where the others stay unknown.
    skips_safely = "ask_if" not in theirs and mine.get("if_not_asked") in (None, UNKNOWN)
    for key in *_MEANING, *(() if skips_safely else ("ask_if", "if_not_asked")):
        if _meaning(mine.get(key), key) != _meaning(theirs.get(key), key):
            return key
    with suppress(InvalidValueError, KeyError, TypeError):
        own, published = parse_span(mine["range"]), parse_span(theirs["range"])
        if own.low < published.low or own.high > published.high:
            return "range"
    return None


def _meaning(written: Any, key: str) -> object:
    """Whatever its spaces and brackets. A slip in it is reported when the file is validated."""
    with suppress(InvalidValueError):
        if isinstance(written, str) and key in _EXPRESSIONS:
            return parse(written)
    return written


def _credits(used: Definition, is_reworded: bool) -> list[dict[str, Any]]:
    score, about = used.score, used.program.about
    named = [(score.id, score.version), *((o.id, o.version) for o in reversed(score.adapted_from))]
    own = {
        key: getattr(about, key)
        for key in ("id", "version", "title", "source", "status", "use_for", "not_for")
    }
    own = {key: str(value) for key, value in own.items() if value}
    if about.adapted_from or is_reworded:
        own["source"] = f"Adapted from: {about.source}"
        own["status"] = "local" if about.status == "published" else about.status
    return [
        {**own, "translations": [f"{id}@{version}" for id, version in named]},
        *(u.data() for u in score.uses),
    ]


@dataclass(frozen=True)
class _Renamer:
    """Gives the names of a used score their place in the visit."""

    name: str
    renames: Mapping[str, str]

    def reference(self, old: str, inside: str | None) -> str:
        """`inside` is the classification in which it is written, or None among the shared keys."""
        first, *rest = old.split(".")
        if first not in (RESULT, TOTAL, PROBABILITY, POINTS[:-1]):
            return ".".join([self.renames.get(first, first), *rest])
        if len(rest) > (first == POINTS[:-1]):
            return ".".join([first, f"{self.name}_{rest[0]}", *rest[1:]])
        return old if inside is not None and first != RESULT else qualified(old, self.name)

    def renamed(self, value: Any, inside: str | None, key: str = "") -> Any:
        def node(part: Expression) -> Expression:
            if isinstance(part, Variable | Is):
                return replace(part, name=self.reference(part.name, inside))
            return part

        if key in ("choices", "other_units", "columns", "table", "prorate") or key.startswith(
            "choice_"
        ):
            return value
        if key == "rows":
            return [{self.renames.get(c, c): cell for c, cell in row.items()} for row in value]
        if isinstance(value, list):
            return [self.renamed(inner, inside, key) for inner in value]
        if isinstance(value, dict):
            is_named = key in ("points", "results")
            return {
                k: self.renamed(inner, inside, "" if is_named else k) for k, inner in value.items()
            }
        if key in _EXPRESSIONS:
            return to_text(rewritten(parse(value), node))
        if key in _WITH_PLACEHOLDERS:
            return PLACEHOLDER.sub(lambda found: f"{{{self.reference(found[1], inside)}}}", value)
        return self.renames.get(value, value) if key in ("by", "interpolate") else value

    def examples(self, score: Score) -> Iterator[dict[str, Any]]:
        for example, given in zip(score.examples, given_by(score), strict=True):
            expect, written = example.expect, {}
            for key, own, others in (
                ("results", expect.result, expect.results),
                ("totals", expect.total, expect.totals),
            ):
                written[key] = {f"{self.name}_{other}": value for other, value in others.items()}
                written[key] |= {self.name: own} if own else {}
            if any(written.values()):
                yield {
                    "case": f"{example.case} ({self.name})",
                    "given": {self.renames.get(name, name): text for name, text in given.items()},
                    "expect": written,
                    "of": self.name,
                }
