"""What the cross-test needs of an ODK engine."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, Protocol, runtime_checkable

from scoreform.engines.xform import XForm

Reading = str | float | bool
"""Whether a field is shown, or its value: a number if it reads as one, `""` if empty or hidden."""


class Watch(NamedTuple):
    values: frozenset[str]
    """The fields whose values are read."""
    visible: frozenset[str]
    """The questions and notes whose visibility is read."""


class Record(Protocol):
    """One open form. Fields go by their names, and values by their text in a submission."""

    engine: str
    """The engine's name and version, for the report."""

    def start_again(self) -> None:
        """Begin a new, empty record."""

    def is_shown(self, field: str) -> bool: ...

    def is_required(self, field: str) -> bool: ...

    def enter(self, field: str, text: str) -> bool:
        """Answer a question as its user would, and say whether the form accepted that."""

    def store(self, field: str, text: str) -> None:
        """Put a value in, or with `""` take it out, whether or not the form would accept that."""

    def read(self) -> Mapping[str, Reading]:
        """Every watched field. The mapping holds only until the next call."""

    def reopen(self) -> None:
        """Save the record as a draft, and open that in a freshly loaded form."""

    def label(self, field: str, language: str | None) -> str:
        """Its label with the values filled in, in one of `XForm.languages`."""

    def close(self) -> None: ...


@runtime_checkable
class Loading(Protocol):
    """A record that can take many values and recompute once, as it does on opening a draft."""

    def load(self, texts: Mapping[str, str]) -> list[str]:
        """Returns the fields that are then shown, and would have refused their values."""


class Engine(Protocol):
    def __call__(self, form: XForm, watch: Watch, /) -> Record:
        """Raises `ScoreformError` if the engine is missing or refuses the form."""


@lru_cache(16_384)
def reading(text: str) -> str | float:
    text = text.removeprefix("\u200b")
    try:
        return float(text) if text[-1:].isdigit() and "_" not in text else text
    except ValueError:
        return text
