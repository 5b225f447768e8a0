"""What differs between two definitions, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from scoreform.adapting.doses import changed_cells
from scoreform.adapting.wording import (
    WordedValue,
    WrittenEntry,
    WrittenKeys,
    sentence,
    title,
)
from scoreform.definition.adaptations.schema import (
    is_logic,
    is_table_file,
    one_line,
    parse_key,
    split_key,
)
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Amendment
from scoreform.program.nodes import Key

_Found = tuple[Key, str, str | None, str | None]
"""A key, what people call it, and its words before and after."""


@dataclass(frozen=True)
class Difference:
    key: str
    what: str
    before: str | None
    after: str | None
    why: str
    """The reason that an adaptation gives, if there is one."""
    is_logic: bool

    def __str__(self) -> str:
        if self.before is None:
            return f"{self.what}, new: {self.after}"
        now = "is now left out" if self.after is None else f"is now “{self.after}”"
        return f"{self.what}: was “{self.before}”, {now}"


def differences(first: Definition, second: Definition) -> list[Difference]:
    before, after = first.score, second.score
    old, new = WrittenKeys(first), WrittenKeys(second)
    earlier, later = old.sections(), new.sections()
    found = [
        found
        for section in later | earlier
        for found in _in_section(section, earlier.get(section, []), later.get(section, []))
    ]
    found += changed_cells(first.program, second.program)
    reasons = [
        amendment
        for origin in after.adapted_from
        if origin not in before.adapted_from
        for amendment in origin.changes
    ]
    unlisted = {"id", "version"}
    if before.adapted_from != after.adapted_from:  # These follow from the changes themselves.
        unlisted |= {key for key in ("status", "accuracy") if not _why((key,), reasons)}
    own = _in_keys((), "", old.top(), new.top())
    found += (difference for difference in own if difference[0][0] not in unlisted)
    return [
        Difference(dotted(key), what, was, now, _why(key, reasons), is_logic(key))
        for key, what, was, now in found
    ]


def _in_section(section: Key, old: list[WrittenEntry], new: list[WrittenEntry]) -> Iterator[_Found]:
    pairs = _paired_rules(old, new) if section[-1] == "rules" else _paired_by_name(old, new)
    for first, second in pairs:
        if first and second:
            yield from _in_keys(second.key, f"{second.name}, ", first.keys, second.keys)
        elif entry := first or second:
            words = entry.summary() or (
                "yes or no" if section == ("questions",) else "for everyone"
            )
            yield entry.key, entry.name, words if first else None, words if second else None
    if section[-1] in ("questions", "results"):
        shared = {entry.key for entry in old} & {entry.key for entry in new}
        was, now = ([str(e.key[-1]) for e in listed if e.key in shared] for listed in (old, new))
        within = f" of {section[1]}" if section[1:] else ""
        if was != now:
            yield (
                section,
                f"Order of the {section[-1]}{within}",
                ", ".join(was),
                ", ".join(now),
            )


def _paired_by_name(
    old: list[WrittenEntry], new: list[WrittenEntry]
) -> Iterator[tuple[WrittenEntry | None, ...]]:
    earlier, later = ({entry.key: entry for entry in listed} for listed in (old, new))
    return ((earlier.get(key), later.get(key)) for key in later | earlier)


def _paired_rules(
    old: list[WrittenEntry], new: list[WrittenEntry]
) -> Iterator[tuple[WrittenEntry | None, ...]]:
    was, now = ([repr(rule.keys["if"].data) for rule in rules] for rules in (old, new))
    for _, start, end, new_start, new_end in SequenceMatcher(None, was, now).get_opcodes():
        yield from zip_longest(old[start:end], new[new_start:new_end])


def _in_keys(
    outer: Key, prefix: str, old: Mapping[str, WordedValue], new: Mapping[str, WordedValue]
) -> Iterator[_Found]:
    changed = [key for key in {**new, **old} if _written(old.get(key)) != _written(new.get(key))]
    for key in changed:
        if outer and key == "source" and any(is_logic((*outer, other)) for other in changed):
            continue
        sides = old.get(key), new.get(key)
        was, now = (said.words if said else None for said in sides)
        if was == now:
            was, now = (one_line(said.data) if said else None for said in sides)
        elif key == "cases" and was and now:
            was, now = _cases_apart(was, now), _cases_apart(now, was)
        yield (*outer, key), sentence(prefix + title(key)), was, now


def _cases_apart(cases: str, others: str) -> str:
    """In a long table, only the cases that differ. Their order matters, so a gap is marked."""
    pairs = zip_longest(cases.split("; "), others.split("; "))
    shown = ("…" if case == other else case for case, other in pairs if case)
    return "; ".join(case for case, _ in groupby(shown))


def _written(said: WordedValue | None) -> str:
    return repr(said and said.data)


def _why(key: Key, reasons: list[Amendment]) -> str:
    """The reasons given for a key. A rule gets those of all rules, as numbers may shift."""
    outer, own = split_key(key)
    steps = (*outer, "rules") if own[0] == "rules" else key[:4] if key[0] == "tables" else key
    keys = (parse_key(reason.key) for reason in reasons)
    keyed = zip(
        ((*k[:2], "rows") if is_table_file(k) else k for k in keys),
        (r.why for r in reasons),
        strict=True,
    )
    whys = (why for other, why in keyed if other[: len(steps)] == steps[: len(other)])
    return " ".join(dict.fromkeys(whys))
