"""What differs between a score and its adaptation, value by value, however it was written."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import zip_longest
from typing import Any, NamedTuple

from scoreform.definition.adaptations.schema import SECTIONS, one_line, split_key
from scoreform.definition.declarations import scoring_key
from scoreform.definition.document import dotted
from scoreform.definition.schema import Confirmation, Score
from scoreform.definition.validation import Part
from scoreform.program.nodes import Key

_COMPARED = (
    *SECTIONS,
    *("applies_if", "probability", "prorate", "classifications", "screens", "record"),
    *("use_for", "not_for", "if_not_applicable", "if_undecided"),
)
_MOST_CELLS = 5
"""With more changed cells, a table's rows count as one alteration."""


class Alteration(NamedTuple):
    key: Key
    """With list entries numbered as they are in the base."""
    new_key: Key
    was: str | None
    to: str | None

    def confirming(self, place: str, says: str) -> Confirmation:
        return Confirmation.model_construct(
            text=place, says=says, change=dotted(self.key), was=self.was, to=self.to
        )

    def is_named_by(self, confirmation: Confirmation) -> bool:
        named = confirmation.change, confirmation.was, confirmation.to
        return named == (dotted(self.key), self.was, self.to)


def alterations(base: Score, adapted: Score) -> list[Alteration]:
    old, new = (
        _without_sources({key: data[key] for key in _COMPARED if key in data}, ())
        for data in (base.data(), adapted.data())
    )
    return list(_compared(old, new, (), ()))


def reordering(base: Score, adapted: Score) -> list[Alteration]:
    """The order of the results, if it differs. No single value shows that."""
    found = []
    for name, scoring in adapted.scorings.items():
        was, to = (", ".join(each.results) for each in (base.scorings.get(name, scoring), scoring))
        key = (*scoring_key(name), "results")
        found += [Alteration(key, key, was, to)] * (was != to)
    return found


def _without_sources(value: Any, key: Key) -> Any:
    _, own = split_key(key)
    if own[2:3] in (("choices",), ("table",), ("rows",)):
        return value
    if isinstance(value, list):
        return [_without_sources(inner, (*key, place)) for place, inner in enumerate(value)]
    if not isinstance(value, dict):
        return value
    kept = (name for name in value if name != "source" or len(own) < 2)
    return {name: _without_sources(value[name], (*key, name)) for name in kept}


def _compared(old: Any, new: Any, key: Key, new_key: Key) -> Iterator[Alteration]:
    if old == new:
        return
    if key[:1] == ("tables",) and key[2:] == ("rows",):
        cells = list(_compared_lists(old, new, key, new_key))
        is_few = len(cells) <= _MOST_CELLS
        yield from cells if is_few else [Alteration(key, new_key, _digest(old), _digest(new))]
    elif isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _compared(old.get(name), new.get(name), (*key, name), (*new_key, name))
    elif isinstance(old, list) and isinstance(new, list):
        yield from _compared_lists(old, new, key, new_key)
    else:
        yield Alteration(key, new_key, old and one_line(old), new and one_line(new))


def _compared_lists(old: list[Any], new: list[Any], key: Key, new_key: Key) -> Iterator[Alteration]:
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for was, now in zip_longest(range(start, end), range(new_start, new_end)):
            yield from _compared(
                None if was is None else old[was],
                None if now is None else new[now],
                (*key, end if was is None else was),
                (*new_key, new_end if now is None else now),
            )


def _digest(rows: list[Any]) -> str:
    """Short enough to quote in a confirmation, and different for any other rows."""
    return f"{len(rows)} rows ({sha256(one_line(rows).encode()).hexdigest()[:12]})"


def values_in(value: object, key: Key = ()) -> Iterator[tuple[Key, object]]:
    """Each text, number, range and expression of a score, with its key. No table's rows."""
    if isinstance(value, Part):
        for _, name, inner in value.filled():
            if name in _COMPARED if isinstance(value, Score) else name != "rows":
                yield from values_in(inner, (*key, name))
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield from values_in(inner, (*key, name))
    elif type(value) is tuple:
        for place, inner in enumerate(value):
            yield from values_in(inner, (*key, place))
    elif value is not None:
        yield key, value
