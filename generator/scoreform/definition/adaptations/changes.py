"""Making an adaptation's changes in a copy of its base."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from scoreform.definition.adaptations.schema import (
    LISTS,
    SECTIONS,
    Adaptation,
    Change,
    entry_of,
    is_logic,
    is_table_file,
    one_line,
    parse_key,
    split_key,
)
from scoreform.definition.declarations import declared_types
from scoreform.definition.document import Document, dotted, value_at
from scoreform.definition.loading import Definition
from scoreform.definition.schema import NOT_FINGERPRINTED, Score, with_default_labels
from scoreform.definition.table_files import with_table_rows
from scoreform.definition.tree import YamlNode
from scoreform.definition.validation import validate
from scoreform.expressions.types import TypeEnvironment
from scoreform.program.nodes import Key
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError, did_you_mean

_FIXED_KEYS = (
    *("format", "id", "version", "language", "languages", "adapted_from", "examples"),
    *NOT_FINGERPRINTED,
)
_REQUIRED_KEYS = [name for name, field in Score.model_fields.items() if field.is_required()]


def _without_files(root: YamlNode) -> YamlNode:
    for table in root.entries("tables").values():
        table.children.pop("file", None)
    return root


class AdaptedTree:
    """A copy of the base to make changes in. Keys and list numbers are always the base's."""

    def __init__(self, adaptation: Adaptation, document: Document, base: Definition) -> None:
        self.adaptation, self.document, self.base = adaptation, document, base
        self.name = base.score.id
        self.keys = [parse_key(change.target) for change in adaptation.changes]
        self.own = YamlNode.of(document.data, document)
        self.original = YamlNode.of(base.document.data)
        self.root = YamlNode.of(base.document.data, base.document)
        self.logic_keys: list[Key] = []

    def make_changes(self) -> Iterator[Problem]:
        for place, change in enumerate(self.adaptation.changes):
            try:
                self._change(place, change, self.keys[place])
            except InvalidValueError as error:
                problem = self.document.problem(("changes", place), error.cause, error.fix)
                yield replace(problem, place=change.target)
        self._rearrange_screens()

    def _change(self, place: int, change: Change, key: Key) -> None:
        self._check_allowed(place, key)
        parent = self._parent_of(key)
        new = self.own.find(("changes", place, "to"))
        if not change.add:
            self._check_was(change, key)
        if new is None:
            del parent.children[key[-1]]
        elif change.add and isinstance(key[-1], int):
            self._add_numbered(place, change, key, parent, new)
        elif change.add:
            self._add_named(change, key, parent, new)
        elif self._base_means(key, change.to) and not is_table_file(key):
            return
        else:
            parent.children[key[-1]] = new
        if new and is_table_file(key):  # It is read anew, even if its name is the same.
            parent.children.pop("rows", None)
        elif key[0] == "tables" and key[2:] == ("rows",):
            parent.children.pop("file", None)
        if is_logic(key, is_replaced=bool(change.set and self.original.find(key))):
            self.logic_keys.append(key)
            self._credit(key, new)

    def _check_allowed(self, place: int, key: Key) -> None:
        if key[0] in _FIXED_KEYS:
            is_own = key[0] in Adaptation.model_fields and key[0] != "format"
            fix = f"Write '{key[0]}:' outside 'changes'." if is_own else "Remove it."
            raise InvalidValueError(f"'{key[0]}' cannot be changed in this way.", fix)
        if key[0] == "uses" and key[2:] not in (("title",), ("use_for",), ("not_for",)):
            fix = "Only the title, use_for and not_for of a used score can be reworded."
            raise InvalidValueError("This records which scores were brought in.", fix)
        if key[0] not in (known := Score.keys()):
            raise InvalidValueError(f"A score has no '{key[0]}'.", did_you_mean(str(key[0]), known))
        mine = self._claim(place)
        for earlier, other in enumerate(map(self._claim, range(place))):
            if mine[: len(other)] == other[: len(mine)]:
                cause = f"Change {earlier + 1} has changed '{dotted(self.keys[earlier])}' already."
                raise InvalidValueError(cause, "Join the two changes into one.")

    def _claim(self, place: int) -> Key:
        """The key that a change alters. Adding to a list does not alter the entry at that place."""
        key = self.keys[place]
        if is_table_file(key):
            return (*key[:2], "rows")
        is_inserted = self.adaptation.changes[place].add and isinstance(key[-1], int)
        return (*key[:-1], f"new {place}") if is_inserted else key

    def _parent_of(self, key: Key) -> YamlNode:
        outer, own = split_key(key)
        if len(own) == 2 and (owner := self.root.find(outer)):
            owner.children.setdefault(own[0], YamlNode(list if own[0] in LISTS else dict))
        parent = self.root.find(key[:-1])
        if parent is None or parent.kind is not (list if isinstance(key[-1], int) else dict):
            raise self._absent(key)
        return parent

    def _absent(self, key: Key) -> InvalidValueError:
        around, depth = self.original, 0
        while inner := around.children.get(key[depth]):
            around, depth = inner, depth + 1
        if around.kind is dict:
            fix = did_you_mean(str(key[depth]), map(str, around.children))
        elif around.kind is list:
            fix = f"Give the number of an entry, from 1 to {len(around.children)}."
        else:
            fix = f"'{dotted(key[:depth])}' is a single value: end the key there."
        return InvalidValueError(f"{self.name} has no '{dotted(key[: depth + 1])}'.", fix)

    def _check_was(self, change: Change, key: Key) -> None:
        is_numbered = isinstance(key[-1], int)
        holds = change.was is None or self._base_means(key, change.was)
        if (old := self.original.find(key)) is None:
            if change.drop or is_numbered or not holds:
                raise self._absent(key)
        elif not holds:
            cause = f"{self.name} says '{one_line(old.value())}', not '{one_line(change.was)}'."
            fix = "Decide whether your change still stands. If it does, correct 'was'."
            raise InvalidValueError(cause, fix)
        elif change.was is None and (change.set or is_numbered):
            cause = "'was' is missing. It stops the build if the base should change."
            fix = f"Add 'was:' with what {self.name} says: {one_line(old.value())}"
            raise InvalidValueError(cause, fix)

    def _base_means(self, key: Key, value: Any) -> bool:
        """Whether the base would be the same score with this value: 2.0 for 2, say."""
        # Compared as text, because the order of questions and of results matters.
        if (old := self.original.find(key)) and repr(old.value()) == repr(value):
            return True
        if is_table_file(key):  # A score does not keep the name, so any would mean the same.
            return False
        trial, key = self._part_around(key)
        try:
            before = self._meaning(trial)
            if (parent := trial.find(key[:-1])) is None:
                return False
            parent.children[key[-1]] = YamlNode.of(value)
            return self._meaning(trial) == before
        except ScoreformError:
            return False

    def _part_around(self, key: Key) -> tuple[YamlNode, Key]:
        """The base, cut down to one entry and to what every score must have, and the key there."""
        data, section = self.base.document.data, str(key[0])
        part = {name: data[name] for name in (*_REQUIRED_KEYS, section) if name in data}
        if key[1:] and section in (*SECTIONS, "classifications") and section not in LISTS:
            part[section] = {n: entry for n, entry in data.get(section, {}).items() if n == key[1]}
        if section == "tables" and key[2:] not in ((), ("rows",)):  # One row is enough.
            place = key[3] if key[2] == "rows" else 0
            if row := value_at(data, (*key[:2], "rows", place)):
                part[section] = {key[1]: {**part[section][key[1]], "rows": [row]}}
                key = (*key[:3], 0, *key[4:]) if key[2] == "rows" else key
        return YamlNode.of(part), key

    def _meaning(self, part: YamlNode) -> str:
        with_table_rows(_without_files(part), Document({}, self.name))
        data = with_default_labels(part.value(), self.base.document.data.get("questions"))
        return repr(validate(Score, Document(data, self.name), self._types).data())

    @cached_property
    def _types(self) -> TypeEnvironment:
        return declared_types(self.base.document.data)

    def _add_numbered(
        self, place: int, change: Change, key: Key, parent: YamlNode, new: YamlNode
    ) -> None:
        length = len((self.original.find(key[:-1]) or YamlNode(list)).children)
        if int(key[-1]) > length or change.before or change.after:
            fix = f"Number it from 1 (first) to {length + 1} (last), without 'before' or 'after'."
            raise InvalidValueError("There is no such place in the list.", fix)
        # Just ahead of the base's entry, and behind any that earlier changes have put there.
        number = int(key[-1]) - 1 / (place + 2)
        parent.insert(sum(other < number for other in parent.children), number, new)

    def _add_named(self, change: Change, key: Key, parent: YamlNode, new: YamlNode) -> None:
        names = list(parent.children)
        neighbour = change.before or change.after
        if key[-1] in names:
            raise InvalidValueError(f"{self.name} has this already.", "Use 'set' to change it.")
        if neighbour and neighbour not in names:
            cause = f"There is no '{neighbour}' to put it next to."
            raise InvalidValueError(cause, did_you_mean(neighbour, names))
        if not neighbour and split_key(key)[1][:-1] == ("results",):
            fix = f"Give 'before' with the next milder result: {', '.join(names)}."
            raise InvalidValueError("A new result needs its place in the order of urgency.", fix)
        place = names.index(neighbour) + bool(change.after) if neighbour else len(names)
        parent.insert(place, key[-1], new)

    def _credit(self, key: Key, new: YamlNode | None) -> None:
        """Name the adaptation as the source of a number that it changed."""
        outer, own = split_key(key)
        if own[0] in (*SECTIONS, "classifications") and own[1:]:
            entry = entry_of(key)
        elif not (entry := outer):
            return
        node = new if key == entry else self.root.find(entry)
        if (*entry, "source") in self.keys or (node and "use" in node.children):
            return
        if node and node.kind is dict and not (node is new and "source" in node.children):
            node.children["source"] = YamlNode.of(f"Adapted in {self.adaptation.id}")

    def _rearrange_screens(self) -> None:
        """A dropped question leaves its screen. A new one joins a screen that it falls within."""
        screens, order = self.root.entries("screens"), list(self.root.entries("questions"))
        before = self.base.score.questions
        for name, screen in list(screens.items()):
            listed = screen.children.get("questions")
            if listed is None or any(
                key[:2] in [("screens",), ("screens", name)] for key in self.keys
            ):
                continue
            names = [node.text for node in listed.children.values()]
            kept = [question for question in names if question in order or question not in before]
            if not kept:
                del screens[name]
            elif kept[0] in order and kept[-1] in order:
                within = order[order.index(kept[0]) : order.index(kept[-1]) + 1]
                if [question for question in within if question in kept] == kept:
                    listed.children = YamlNode.of(within).children
