"""The controls with which a user explains a table, and the rows that they stand in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from hashlib import sha256
from typing import Any, Self

from scoreform.expressions.numbers import parse_number
from scoreform.system.errors import InvalidValueError

Entry = dict[str, Any]
"""One entry under `columns` in a mapping file."""


@dataclass(frozen=True)
class Control:
    """A list to choose from or, without `options`, a box to type in."""

    name: str
    label: str
    value: str
    options: Mapping[str, str] | None = None
    is_open: bool = False
    """Nothing is worked out until it is answered."""
    note: str = ""
    is_aside: bool = False
    """Its note only helps to choose, and is no warning."""
    suggested: str = ""
    """It is taken only when the user presses the row's button."""
    more_in: str = ""
    """The ID of a long list of further options, which the page holds once for all its controls."""

    def refused(self, why: str) -> Self:
        return replace(self, is_open=True, note=why)


@dataclass
class Row:
    """All that is asked about one column."""

    column: Control
    details: list[Control] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    """What the user has taken to be so, which must be read with the figures."""

    @property
    def controls(self) -> list[Control]:
        return [self.column, *self.details]

    @property
    def is_open(self) -> bool:
        return any(control.is_open for control in self.controls)

    @property
    def suggestions(self) -> dict[str, str]:
        return {c.name: c.suggested for c in self.details if c.suggested and not c.value}

    def add(self, control: Control) -> Control:
        self.details.append(control)
        return control

    def add_numbers(self, box: Control, most: int = 1) -> list[Decimal]:
        """Add a box, and give the numbers in it. It gives none if it is refused."""
        parts = box.value.replace(", ", " ").split() if most > 1 else [box.value] * bool(box.value)
        try:
            numbers = list(map(parse_number, parts[:most]))
        except InvalidValueError as error:
            box, numbers = box.refused(f"{error.cause} {error.fix}"), []
        self.add(box)
        return numbers


@dataclass(frozen=True)
class Controls:
    """Makes controls. Each holds what the user chose, or else its default."""

    chosen: Mapping[str, str]
    scope: tuple[str, ...]
    """What they are about, so that the meaning of one column's code never passes to another's."""

    def within(self, *scope: str) -> Self:
        return replace(self, scope=(*self.scope, *scope))

    def select(self, key: str, label: str, options: Mapping[str, str], default: str) -> Control:
        """The option "" stands for no answer yet."""
        name = self._name(key)
        value = self.chosen.get(name, default)
        value = value if value in options else ""
        return Control(name, label, value, options, is_open=not value)

    def box(self, key: str, label: str, default: str, is_needed: bool = True) -> Control:
        name = self._name(key)
        value = self.chosen.get(name, default).strip()
        return Control(name, label, value, is_open=is_needed and not value)

    def _name(self, key: str) -> str:
        # A browser alters line breaks in a name, and a heading may hold some.
        return f"{self.scope[0]}-{sha256(repr((self.scope, key)).encode()).hexdigest()[:12]}"
