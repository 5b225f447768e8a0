"""Comparing two scores: what differs, and who gets another result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from scoreform.adapting.changes import Difference, differences
from scoreform.adapting.doses import changed_actions
from scoreform.adapting.inherited import InheritedExample, inherited_examples
from scoreform.adapting.joint import mismatch
from scoreform.adapting.moves import MoveCounts
from scoreform.adapting.parts import alike_decisions
from scoreform.adapting.reclassification import Reclassification, reclassification
from scoreform.definition.declarations import qualified
from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RESULT
from scoreform.i18n.follow_up_words import followed_results
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words

if TYPE_CHECKING:
    from scoreform.adapting.people import Patients, People


@dataclass(frozen=True)
class ClassificationDiff:
    title: str
    state: Literal["same", "changed", "new", "dropped"]
    """Of all that decides its result."""
    reclassification: Reclassification | None = None
    """Counted only if it is changed."""
    people: MoveCounts | None = None
    has_other_doses: bool = False

    @property
    def remark(self) -> str:
        doses = " The doses or other numbers in its actions may differ." * self.has_other_doses
        return (_REMARKS[self.state] + doses).strip()


_REMARKS = {
    "same": "The same people get each result.",
    "changed": "",
    "new": "It is new.",
    "dropped": "It is left out now.",
}


@dataclass(frozen=True)
class Diff:
    before: str
    after: str
    changes: tuple[Difference, ...]
    warnings: tuple[str, ...]
    """What to look at first, such as people who move to a less urgent result."""
    reclassification: Reclassification | None
    """Of the score's own result. None if one has none, or if a question means two things."""
    data: People | None
    differing_examples: tuple[InheritedExample, ...]
    classifications: Mapping[str, ClassificationDiff]


def diff(before: ScoreLike, after: ScoreLike, patients: Patients | None = None) -> Diff:
    old, new = load(before), load(after)
    changes = tuple(differences(old, new))
    doses = list(changed_actions(old.program, new.program, changes))
    patterns = people = None
    parts: dict[str, ClassificationDiff] = {}
    if reason := mismatch(old.program, new.program):
        warnings = [f"Nobody's results can be compared, because {reason}"]
    else:
        moved: Mapping[str, MoveCounts] = {}
        if patients:
            from scoreform.adapting.people import compare_people  # Polars is slow to load.

            people, moved = compare_people(old, new, patients)
        warnings = []
        has_own = [RESULT in each.program.decisions for each in (old, new)]
        if all(has_own):
            patterns = reclassification(old, new)
            warnings += _warnings(
                patterns, people.people if people else None, people.file if people else ""
            )
        elif any(has_own):
            warnings.append("Only one of the two has a result of its own, so that is not compared.")
        dosed = {name for name, _ in doses}
        alike = alike_decisions(old.program, new.program)
        for name in {**new.score.classifications, **old.score.classifications}:
            own = _classification(old, new, name, alike)
            parts[name] = own = replace(
                own, people=moved.get(name), has_other_doses=qualified(RESULT, name) in dosed
            )
            found = [*_warnings(own.reclassification, own.people)] if own.reclassification else []
            if own.state == "dropped":
                found.append("It is left out, so nobody gets its actions.")
            elif patients and own.state == "changed" and not own.people:
                found.append("No row of the register can be scored for it.")
            warnings += (f"{own.title}: {warning}" for warning in found)
    warnings += (warning for _, warning in doses)
    warnings += _no_longer_followed(old, new)
    return Diff(
        f"{old.score.id}, version {old.score.version}",
        f"{new.score.id}, version {new.score.version}",
        changes,
        tuple(warnings),
        patterns,
        people,
        tuple(example for example in inherited_examples(new) if example.differences),
        parts,
    )


def _no_longer_followed(old: Definition, new: Definition) -> Iterator[str]:
    was, now = (followed_results(Words(LocalisedScore(each.program))) for each in (old, new))
    lost = [label for name, label in was.items() if name not in now]
    before, after = old.program.follow_up, new.program.follow_up
    if before and after and before.undecided and not after.undecided:
        lost.append("some who are undecided")
    if lost:
        yield f"These no longer go on the follow-up list: {'; '.join(lost)}."


def _classification(
    old: Definition, new: Definition, name: str, alike: set[str]
) -> ClassificationDiff:
    if name not in new.score.classifications:
        return ClassificationDiff(old.score.classifications[name].title, "dropped")
    title = new.score.classifications[name].title
    if name not in old.score.classifications:
        return ClassificationDiff(title, "new")
    if qualified(RESULT, name) in alike:
        return ClassificationDiff(title, "same")
    return ClassificationDiff(title, "changed", reclassification(old, new, name))


def _warnings(
    patterns: Reclassification, people: MoveCounts | None, file: str = "the register"
) -> Iterator[str]:
    tallies = {"fully answered patterns": patterns.fully_answered}
    if patterns.with_unknowns != patterns.fully_answered:
        tallies["patterns when answers may be unknown"] = patterns.with_unknowns
    if people:
        tallies[f"people in {file}"] = people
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
