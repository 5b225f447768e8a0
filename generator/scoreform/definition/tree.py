"""A document as a tree that can be edited, in which every value keeps its file and line."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from scoreform.definition.document import Document
from scoreform.program.nodes import Key

Line = tuple[Path | str, int]


class TidyRows(list[Any]):
    """A table's tidied rows. They may be thousands, so the copies of a score share them."""

    origins: dict[Key, Line]


@dataclass(eq=False)
class YamlNode:
    """A list's entries keep the numbers that they came with, whatever is added or dropped."""

    kind: type
    """`str`, `list` or `dict`."""
    text: str = ""
    children: dict[Any, "YamlNode"] = field(default_factory=dict)
    line: Line | None = None

    @classmethod
    def of(cls, value: Any, document: Document | None = None, key: Key = ()) -> "YamlNode":
        """Make a tree of `value`, which `document` holds at `key`."""
        line = document.origins.get(key) if document else None
        if isinstance(value, str):
            return YamlNode(str, value, line=line)
        if isinstance(value, TidyRows):
            return SharedRows(value, key, line)
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return YamlNode(
            type(value),
            children={step: cls.of(inner, document, (*key, step)) for step, inner in entries},
            line=line,
        )

    def find(self, key: Key) -> "YamlNode | None":
        if not key:
            return self
        child = self.children.get(key[0])
        return child and child.find(key[1:])

    def entries(self, name: str) -> dict[Any, "YamlNode"]:
        """The entries under the key `name`, or none if that key is absent."""
        return self.children[name].children if name in self.children else {}

    def section(self, name: str, kind: type = dict) -> dict[Any, "YamlNode"]:
        """The children of a child, which is added if it is absent."""
        return self.children.setdefault(name, YamlNode(kind)).children

    def insert(self, place: int, step: object, child: "YamlNode") -> None:
        entries = list(self.children.items())
        entries.insert(place, (step, child))
        self.children = dict(entries)

    def value(self) -> Any:
        if self.kind is dict:
            return {step: child.value() for step, child in self.children.items()}
        return self.text if self.kind is str else [c.value() for c in self.children.values()]

    def origins(self, key: Key) -> dict[Key, Line]:
        """Of this node, which stands at `key`, and of all within it."""
        found = {key: self.line} if self.line else {}
        for place, (step, child) in enumerate(self.children.items()):
            found |= child.origins((*key, place if self.kind is list else step))
        return found

    def document(self, file: Path | str) -> Document:
        return Document(self.value(), file, self.origins(()))


class SharedRows(YamlNode):
    """It makes nodes of the rows only when one of them is asked for."""

    def __init__(self, rows: TidyRows, key: Key, line: Line | None) -> None:
        self.kind, self.line, self._rows, self._key = list, line, rows, key

    @cached_property
    def children(self) -> dict[Any, YamlNode]:  # type: ignore[override]
        rows = list(self._rows)
        return YamlNode.of(rows, Document({}, "", self._rows.origins), self._key).children

    @property
    def is_untouched(self) -> bool:
        return "children" not in vars(self)

    def value(self) -> Any:
        return self._rows if self.is_untouched else super().value()

    def origins(self, key: Key) -> dict[Key, Line]:
        return self._rows.origins if self.is_untouched else super().origins(key)
