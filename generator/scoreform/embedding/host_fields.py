"""A host's fields, and which of them read which."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scoreform.engines.xform import REFERENCE, FormNode
from scoreform.program.graph import reachable

_RELATIVE = re.compile(r"(?<![\w.])\.(?!\d)|current\(|position\(")


@dataclass(frozen=True)
class HostField:
    """One that the score can read."""

    node: FormNode
    shown_if: tuple[str, ...]
    """The conditions that can hide it while the score is shown, as the sheet has them."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def type(self) -> str:
        return self.node.bind.get("type", "string")

    @property
    def is_select(self) -> bool:
        return self.node.control in ("select1", "select")

    @property
    def is_required(self) -> bool:
        return self.node.is_question and self.node.bind.get("required") == "true()"

    @property
    def is_awaited(self) -> bool:
        """Whether the score can tell that a blank here is still going to be filled in."""
        return self.is_required and len(self.shown_if) == len(self.repeatable_conditions)

    @property
    def repeatable_conditions(self) -> list[str]:
        """One that counts from its own row would mean something else in another."""
        return [test for test in self.shown_if if not _RELATIVE.search(_without_texts(test))]


def _without_texts(expression: str) -> str:
    return re.sub(r"'[^']*'|\"[^\"]*\"", "''", expression)


def names_in(node: FormNode) -> list[str]:
    """Those of the fields that it reads."""
    filtered_by = REFERENCE.findall(node.choice_filter)
    return [*re.findall(r"/([\w.-]+)(?![\w./-])", node.expressions), *filtered_by]


def behind(paths: Iterable[str], nodes: Mapping[str, FormNode]) -> list[FormNode]:
    """These nodes and all that can affect them, in the form's order."""
    by_name = {node.name: path for path, node in reversed(list(nodes.items()))}

    def causes(path: str) -> list[str]:
        if path not in nodes:
            return []
        return [path.rpartition("/")[0], *(by_name.get(n, "") for n in names_in(nodes[path]))]

    found = reachable(paths, causes)
    return [node for path, node in nodes.items() if path in found]
