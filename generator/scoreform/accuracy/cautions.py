"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreform.accuracy.analysis import (
    IN_POSITIVE_GROUP,
    IN_UNSEEN_GROUP,
    UNSPOKEN_FOR,
    Analysis,
    Blindness,
)
from scoreform.accuracy.cutoffs import performance
from scoreform.accuracy.outcomes import RowStatus
from scoreform.accuracy.wording import counted, percent
from scoreform.expressions.nodes import PROBABILITY

_RARER, _MUCH_RARER = 0.9, 2 / 3
_FAR = 2
"""How many times higher or lower the odds of a positive outcome may be than the score's."""
_FEW_POSITIVE, _FEW_MISSED = 30, 5
_MANY_LEFT_OUT = 0.05
_USE_THE_DRAW = (
    "To find out, get the outcome of a random share of those below the cut-off ('test_anyway' in "
    "the score's file)."
)
_WHY_BLIND = {
    Blindness.NONE_BELOW: "Nobody{drawn} below the cut-off has an outcome",
    Blindness.NONE_OF_LOWEST: "Nobody{drawn} among the lowest scorers has an outcome",
    Blindness.NONE_OF_SOME: "In a large group below the cut-off, nobody{drawn} has an outcome",
    Blindness.ONLY_POSITIVES: "Only positive outcomes are recorded",
    Blindness.PICKED: (
        "Outcomes are much rarer below the cut-off, and more often positive than above it. Those "
        "people were probably picked because they seemed ill"
    ),
}


def cautions(analysis: Analysis, in_force: float | None) -> tuple[str, ...]:
    """The warnings for a report, the most serious first."""
    own = analysis.scale.caution_at(in_force)
    return (
        *_of_blindness(analysis),
        *_of_the_outcome(analysis),
        *([f"The score itself warns against the cut-off in force. {own}"] if own else []),
        *_of_who_has_an_outcome(analysis),
        *_of_few_missed(analysis),
        *_of_prevalence(analysis),
        *_of_numbers(analysis),
        *_of_rows(analysis),
    )


def _of_blindness(analysis: Analysis) -> Iterator[str]:
    if analysis.blindness is Blindness.NONE_IN_GROUPS:
        yield (
            "No sensitivity can be stated. The share with an outcome differs by "
            f"{analysis.split_by(IN_UNSEEN_GROUP)}, and {analysis.people(IN_UNSEEN_GROUP):,} "
            "people are in groups where nobody with a like score has one. Other groups cannot "
            "stand for them, because their prevalence may differ. Get outcomes in every group, "
            "on both sides of the cut-off, or review only the groups that have them."
        )
    elif analysis.blindness is Blindness.ONLY_POSITIVES_IN_GROUPS:
        yield (
            "No sensitivity can be stated. The share with an outcome differs by "
            f"{analysis.split_by(IN_POSITIVE_GROUP)}, and in some groups nearly every outcome is "
            "positive. Record the negative outcomes too, and group only by what was known before "
            "the test."
        )
    elif analysis.blindness:
        is_drawn = analysis.cohort.is_drawn
        why = _WHY_BLIND[analysis.blindness].format(drawn=" who was drawn" * is_drawn)
        cure = "Collect the outcomes of those who are drawn." if is_drawn else _USE_THE_DRAW
        if analysis.blindness is Blindness.ONLY_POSITIVES:
            cure = "Record the negative outcomes too."
        yield (
            f"No sensitivity can be stated. {why}, so these data cannot show who is missed. {cure}"
        )


def _of_the_outcome(analysis: Analysis) -> Iterator[str]:
    for question in analysis.cohort.answers_as_outcome:
        yield (
            f"The outcome is, or seems to include, the score's own answer '{question}'. "
            "A score that is judged by what it was told looks better than it is. Use an "
            "outcome that was found apart from the score, or only the people who were scored "
            "before that answer was known."
        )


def _of_who_has_an_outcome(analysis: Analysis) -> Iterator[str]:
    if analysis.is_blind or not analysis.is_weighted:
        return
    if unseen := analysis.people(UNSPOKEN_FOR):
        reach = analysis.people(UNSPOKEN_FOR & ~analysis.below)
        in_group = " in their group" * bool(analysis.people(IN_UNSEEN_GROUP))
        yield (
            f"The figures leave out {counted(unseen, 'person', 'people')}, because nobody with "
            f"their result and a like score has an outcome{in_group}. Of them, {reach:,} reach "
            "the cut-off."
        )
    if columns := analysis.split_by():
        yield (
            f"Among people with a like score, the share with an outcome differs by {columns}. "
            "So the figures are corrected within each group, and then added up."
        )
    if analysis.cohort.is_drawn or not analysis.people(~analysis.below):
        return
    below, above = (analysis.n(s) / analysis.people(s) for s in (analysis.below, ~analysis.below))
    stands_for = analysis.used["stands_for"].to_numpy()
    if min(below, above) < _RARER * max(below, above):
        where = f"{percent(below)} have one below the cut-off, and {percent(above)} above it"
    elif not columns and stands_for.min() < _MUCH_RARER * stands_for.max():
        where = f"from {percent(1 / stands_for.max())} to {percent(1 / stands_for.min())} have one"
    else:
        return
    yield (
        f"Outcomes are rarer at some scores than at others: {where}. Every figure is corrected "
        "for this, by taking those without an outcome to be like the others with their score. "
        "That fails if people were picked for a test because they seemed ill. A random draw "
        "avoids it ('test_anyway' in the score's file)."
    )


def _of_few_missed(analysis: Analysis) -> Iterator[str]:
    below = analysis.below
    missed = analysis.n(below & pl.col("is_positive"))
    is_sample = analysis.n(below) < _MUCH_RARER * analysis.people(below)
    if analysis.can_weigh and analysis.is_weighted and is_sample and missed < _FEW_MISSED:
        yield (
            f"The number missed rests on {counted(missed, 'positive person', 'positive people')} "
            f"among the {analysis.n(below):,} below the cut-off who have an outcome. One more "
            "would change it much, so go by the intervals."
        )


def _of_prevalence(analysis: Analysis) -> Iterator[str]:
    terms, counts = analysis.scale.terms, analysis.counts
    if not analysis.can_weigh:
        return
    if expected := terms.prevalence:
        claim = f"The score is {'set' if terms.prevalence_setting else 'made'} for a prevalence of"
    else:
        counts = counts.scored(analysis.used[PROBABILITY])
        counts = counts.where(np.isfinite(counts.score))
        if not counts.has_both_outcomes:
            return
        shares = counts.size_at(analysis.prevalence)
        expected, claim = float(shares @ counts.score), "The score's probabilities average"
    seen = performance(counts, np.ones(len(counts.score), bool)).ppv
    assert seen
    value, low, high = (analysis.prevalence,) * 3 if analysis.prevalence else seen
    smaller, larger = sorted((value, expected))
    if low <= expected <= high or larger * (1 - smaller) < _FAR * smaller * (1 - larger):
        return
    here = (
        "the stated prevalence is {}" if analysis.prevalence else "{} of these people are positive"
    )
    advice = [
        f"The numbers per 1,000 hold only at {percent(value)}. If people were chosen by their "
        "outcome, give your own prevalence with --prevalence."
    ] * (not analysis.prevalence)
    if terms.prevalence_setting:
        advice.append(
            f"If {percent(value)} is right, adapt the setting '{terms.prevalence_setting}'."
        )
    elif not terms.prevalence:
        advice.append(f"If {percent(value)} is right, the score's probabilities do not fit here.")
    yield " ".join([f"{claim} {percent(expected)}, but {here.format(percent(value))}.", *advice])


def _of_numbers(analysis: Analysis) -> Iterator[str]:
    positive = analysis.n(pl.col("is_positive"))
    if positive in (0, analysis.n()):
        yield (
            f"Nobody has a {'negative' if positive else 'positive'} outcome, so most figures "
            "cannot be worked out. A blank outcome is never taken as negative."
        )
    elif positive < _FEW_POSITIVE:
        yield (
            f"Only {counted(positive, 'person is', 'people are')} positive. "
            "Read the intervals, and do not move a cut-off on these data alone."
        )


def _of_rows(analysis: Analysis) -> Iterator[str]:
    intake = analysis.cohort.intake
    if unreadable := intake.count(RowStatus.UNREADABLE):
        yield f"{counted(unreadable, 'outcome')} could not be read, and cannot be used."
    for status, why in (
        (RowStatus.PROBLEM, "an answer is missing, unreadable or impossible"),
        (RowStatus.REPEATED_ID, "their IDs are repeated, so a lab result fits several visits"),
    ):
        if (rows := intake.count(status)) > _MANY_LEFT_OUT * intake.rows:
            yield f"The figures leave out {rows:,} of the {intake.rows:,} rows because {why}."
    for question, rows in intake.unasked.items():
        if rows == analysis.people():
            yield f"Nobody was asked '{question}'. That answer is unknown, so the total is a range."
            continue
        yield (
            f"A version of the form that did not ask '{question}' gave {counted(rows, 'row')}. "
            "That answer is unknown there, so the total is a range. To see how that version did, "
            "review its own definition, which is kept in the build folder."
        )
    if intake.rewritten:
        yield (
            f"{counted(intake.rewritten, 'record was', 'records were')} edited on the server, and "
            "may not hold the answers of the visit. 'scoreform download' gets their first versions."
        )
    lab = intake.lab
    yield from lab.cautions() if lab else ()
    if lab and lab.unmatched_ids > _MANY_LEFT_OUT * (lab.matched_ids + lab.unmatched_ids):
        yield f"The register lacks {counted(lab.unmatched_ids, 'ID')} of the lab file."
    if lab and (close := lab.unmatched_but_for_zeros):
        yield f"{counted(close, 'ID')} of the lab file would match but for leading zeros."
