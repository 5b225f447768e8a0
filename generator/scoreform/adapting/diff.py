"""Comparing two scores: what differs, and who gets another result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scoreform.adapting.changes import Difference, differences
from scoreform.adapting.inherited import InheritedExample, inherited_examples
from scoreform.adapting.joint import mismatch
from scoreform.adapting.moves import MoveCounts
from scoreform.adapting.reclassification import Reclassification, reclassification
from scoreform.definition.library import ScoreLike, load

if TYPE_CHECKING:
    from scoreform.adapting.people import Patients, People


@dataclass(frozen=True)
class Diff:
    before: str
    after: str
    changes: tuple[Difference, ...]
    warnings: tuple[str, ...]
    """What to look at first, such as people who move to a less urgent result."""
    reclassification: Reclassification | None
    """None if the two scores mean different things by one question. A warning says so."""
    data: People | None
    differing_examples: tuple[InheritedExample, ...]


def diff(before: ScoreLike, after: ScoreLike, patients: Patients | None = None) -> Diff:
    old, new = load(before), load(after)
    patterns = people = None
    if reason := mismatch(old.program, new.program):
        warnings = [f"Nobody's results can be compared, because {reason}"]
    else:
        patterns = reclassification(old, new)
        if patients:
            from scoreform.adapting.people import compare_people  # Polars is slow to load.

            people = compare_people(old, new, patients)
        warnings = list(_warnings(patterns, people))
    return Diff(
        f"{old.score.id}, version {old.score.version}",
        f"{new.score.id}, version {new.score.version}",
        tuple(differences(old, new)),
        tuple(warnings),
        patterns,
        people,
        tuple(example for example in inherited_examples(new) if example.differences),
    )


def _warnings(patterns: Reclassification, people: People | None) -> Iterator[str]:
    tallies = {"fully answered patterns": patterns.fully_answered}
    if patterns.with_unknowns != patterns.fully_answered:
        tallies["patterns when answers may be unknown"] = patterns.with_unknowns
    if people:
        tallies[f"people in {people.file}"] = people.people
    for warning, count in _WARNINGS.items():
        those = (
            f"{count(t):,} of {t.patterns:,} {what}" for what, t in tallies.items() if count(t)
        )
        if listed := "; ".join(those):
            yield f"{warning}: {listed}."
    if patterns.is_sample:
        yield (
            "There are too many patterns to try them all, so the counts are of a sample, and a"
            " rare move may be missing. Compare the two scores on a register as well."
        )


_WARNINGS: dict[str, Callable[[MoveCounts], int]] = {
    "Some move to a less urgent result": lambda tally: tally.less_urgent,
    "Some move to a result that may be less urgent, or to none": lambda tally: tally.unclear,
    "Some stay undecided, but lose the action that they got in any case": lambda t: t.lost_action,
}
