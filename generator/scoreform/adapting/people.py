"""Two scores on one register: who moves, and what becomes of the tests and the missed cases.

Only counts leave this module.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from scoreform.accuracy import wording
from scoreform.accuracy.assessment import review
from scoreform.accuracy.findings import Cutoff
from scoreform.accuracy.intervals import Estimate
from scoreform.accuracy.scale import Scale
from scoreform.accuracy.terms import PLAIN_WORD
from scoreform.adapting.moves import Classified, MoveCounts, Ranking
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RESULT
from scoreform.program.fields import LAB_RESULT
from scoreform.program.nodes import Decision
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.columns import MappingLike, Register
from scoreform.tables.records import counts_in_words, counts_of, set_aside
from scoreform.tables.scoring import PROBLEM, possible_field, score_rows
from scoreform.tables.source import SourceLike

_SENTENCE_END = re.compile(r"(?<=\.) ")


@dataclass(frozen=True)
class Patients:
    """A register, and where its outcomes are, as `accuracy` takes them."""

    data: SourceLike
    mapping: MappingLike | None = None
    outcome: str | None = None
    lab: SourceLike | None = None
    encoding: str | None = None
    lab_encoding: str | None = None
    lab_mapping: MappingLike | None = None

    @property
    def has_outcomes(self) -> bool:
        return bool(self.outcome or self.lab)


@dataclass(frozen=True)
class LocalAccuracy:
    n: int
    """People whom the score applies to, and whose outcome is known."""
    auroc: Estimate | None
    in_force: Cutoff
    cautions: tuple[str, ...]

    def figures(self, word: str) -> dict[str, str]:
        """Each in words, with its 95% interval."""
        cutoff, shown = self.in_force, wording.with_interval
        return {
            "People with a known outcome": f"{self.n:,}",
            "Cases found among them": wording.value(cutoff.true_positives, "{:,}".format),
            "Cases missed among them": wording.value(cutoff.false_negatives, "{:,}".format),
            f"People {word} per 1,000": shown(cutoff.tested, wording.per_1000),
            "Missed per 1,000": shown(cutoff.missed, wording.per_1000),
            "Sensitivity": shown(cutoff.sensitivity, wording.percent),
            "Specificity": shown(cutoff.specificity, wording.percent),
            "Area under the ROC curve": shown(self.auroc, wording.area),
        }


@dataclass(frozen=True)
class Effect:
    """What one score does on the register: how many it tests, and how accurate it is."""

    tested_from: str
    """The label of the mildest result that counts as tested."""
    tested: int
    """The undecided count as tested if they could have that result."""
    accuracy: LocalAccuracy | None
    word: str
    """The score's own word for what is done for them."""

    def figures(self, word: str) -> dict[str, str]:
        return {
            f"Counted as {word}": f"{self.tested_from} or above",
            f"People {word}": f"{self.tested:,}",
            **(self.accuracy.figures(word) if self.accuracy else {}),
        }


@dataclass(frozen=True)
class People:
    file: str
    people: MoveCounts
    before: Effect
    after: Effect
    cautions: tuple[str, ...]

    def figures(self) -> Iterator[tuple[str, str, str]]:
        word = self.after.word if self.after.word == self.before.word else PLAIN_WORD
        after = self.after.figures(word)
        return ((name, was, after[name]) for name, was in self.before.figures(word).items())


def compare_people(
    before: Definition, after: Definition, patients: Patients
) -> tuple[People | None, dict[str, MoveCounts]]:
    """For the scores' own result, and for each classification that some row can be scored for."""
    questions = {**before.score.questions, **after.score.questions}
    register = Register(
        patients.data, patients.mapping, questions, before, encoding=patients.encoding
    )
    kept = {"aside": set_aside(register)}
    old, new = (
        register.collect(score_rows(definition, register.first_sent, kept, details=True))
        for definition in (before, after)
    )
    aside = counts_of(new["aside"])
    old, new = (rows.filter(pl.col("aside").is_null()) for rows in (old, new))
    tallies = {
        decision.classification or "": _tally(Ranking(earlier, decision), old, new)
        for name, decision in after.program.decisions.items()
        if (earlier := before.program.decisions.get(name))
    }
    tally = tallies.pop("", None)
    moved = {name: own for name, own in tallies.items() if own.patterns}
    if not (tally.patterns if tally else moved):
        cause = " ".join(["No row can be scored.", *new[PROBLEM].head(1)])
        fix = "Run 'scoreform batch' to see why."
        raise ScoreformError(Problem(cause, fix, register.table.path))
    if not tally:
        return None, moved

    effects = _effect(before, old, patients), _effect(after, new, patients)
    was, now = (effect.accuracy.cautions if effect.accuracy else () for effect in effects)
    cautions = list(_side_by_side(was, now))
    cautions += register.notes
    if aside:
        cautions.append(f"Rows that do not count: {counts_in_words(aside)}.")
    if left_out := len(new) - tally.patterns:
        rows = wording.counted(left_out, "row")
        cautions.append(f"{rows} could not be scored. 'scoreform batch' says why.")
    if not patients.has_outcomes:
        cautions.append("No outcomes were given (--outcome or --lab), so missed cases are unknown.")
    return People(register.table.path.name, tally, *effects, tuple(dict.fromkeys(cautions))), moved


def _side_by_side(was: Sequence[str], now: Sequence[str]) -> Iterator[str]:
    """Each caution once. What holds for only one of the scores is marked, as in the table."""
    later = [_SENTENCE_END.split(caution) for caution in now if caution not in was]
    for caution in was:
        old = _SENTENCE_END.split(caution)
        if caution in now:
            yield caution
        elif new := next((other for other in later if other[-1] == old[-1]), None):
            later.remove(new)
            both: list[str] = []
            while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
                both.insert(0, old.pop())
                new.pop()
            yield " ".join(["Was:", *old, "Now:", *new, *["Both:"] * bool(both), *both])
        else:
            yield f"Was: {caution}"
    yield from (" ".join(["Now:", *new]) for new in later)


def _tally(ranking: Ranking, old: pl.DataFrame, new: pl.DataFrame) -> MoveCounts:
    pairs = pl.DataFrame(
        {"old": _verdicts(ranking.before, old), "new": _verdicts(ranking.after, new)}
    )
    return ranking.tally(
        (_verdict(was), _verdict(now), people)
        for was, now, people in pairs.group_by("old", "new").len().sort("old", "new").rows()
        if was[RESULT] or now[RESULT]
    )


def _verdicts(decision: Decision, rows: pl.DataFrame) -> pl.Series:
    possible = (
        pl.col(possible_field(name, decision)).alias(possible_field(name))
        for name in decision.results
    )
    return rows.select(pl.col(decision.field).alias(RESULT), *possible).to_struct()


def _verdict(row: dict[str, str | None]) -> Classified:
    prefix = possible_field("")
    possible = (name.removeprefix(prefix) for name in row if name != RESULT and row[name])
    return Classified(row[RESULT], tuple(possible))


def _effect(definition: Definition, rows: pl.DataFrame, patients: Patients) -> Effect:
    scale = Scale.of(definition, rows, None)
    tested = rows.select(scale.places()["may_test"].sum()).item()
    accuracy = None
    if patients.has_outcomes:
        outcome = patients.outcome or LAB_RESULT
        found = review(
            definition,
            patients.data,
            outcome,
            mapping=patients.mapping,
            lab=patients.lab,
            lab_mapping=patients.lab_mapping,
            encoding=patients.encoding,
            lab_encoding=patients.lab_encoding,
            by=(),
        )
        overall = found.overall
        accuracy = LocalAccuracy(overall.n, overall.auroc, overall.in_force, found.cautions)
    label = definition.score.results[scale.tested_from].label
    return Effect(label, tested, accuracy, scale.terms.word)
