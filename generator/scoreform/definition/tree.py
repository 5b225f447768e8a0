"""A document as a tree that can be edited, in which every value keeps its file and line."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from scoreform.definition.document import Document
from scoreform.program.nodes import Key

Line = tuple[Path | str, int]


@dataclass(eq=False)
class YamlNode:
    """A list's entries keep the numbers that they came with, whatever is added or dropped."""

    kind: type
    """`str`, `list` or `dict`."""
    text: str = ""
    children: dict[Any, "YamlNode"] = field(default_factory=dict)
    line: Line | None = None

    @classmethod
    def of(cls, value: Any, document: Document | None = None, key: Key = ()) -> Self:
        """Make a tree of `value`, which `document` holds at `key`."""
        line = document.origins.get(key) if document else None
        if isinstance(value, str):
            return cls(str, value, line=line)
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return cls(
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

    def document(self, file: Path | str) -> Document:
        origins: dict[Key, Line] = {}
        waiting: list[tuple[Key, YamlNode]] = [((), self)]
        while waiting:
            key, node = waiting.pop()
            if node.line:
                origins[key] = node.line
            for place, (step, child) in enumerate(node.children.items()):
                waiting.append(((*key, place if node.kind is list else step), child))
        return Document(self.value(), file, origins)
