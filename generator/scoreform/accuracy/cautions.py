"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from scoreform.accuracy.analysis import Analysis
from scoreform.accuracy.outcomes import RowStatus
from scoreform.accuracy.wording import counted, percent

_MUCH_RARER = 2 / 3
_FEW_POSITIVE = 30
_MANY_LEFT_OUT = 0.05
_USE_THE_DRAW = "To find out, test a random share of them ('test_anyway' in the score's file)."


def cautions(analysis: Analysis) -> tuple[str, ...]:
    """The warnings for a report, the most serious first."""
    return (*_of_who_was_tested(analysis), *_of_numbers(analysis), *_of_rows(analysis))


def _of_who_was_tested(analysis: Analysis) -> Iterator[str]:
    if analysis.is_blind:
        is_drawn = analysis.cohort.is_weighted
        yield (
            "No sensitivity can be stated. Nobody "
            + ("drawn from " if is_drawn else "")
            + (
                "among the lowest scorers"
                if analysis.n(~pl.col("may_test"))
                else "below the cut-off"
            )
            + " has an outcome, so these data cannot show who is missed. "
            + ("Collect the outcomes of those who are drawn." if is_drawn else _USE_THE_DRAW)
        )
        return

    def known(those: pl.Expr) -> float | None:
        """The share of these people that the figures speak for."""
        people = analysis.people(those)
        return (
            float(analysis.counts.size[analysis.chosen(those)].sum()) / people if people else None
        )

    must, may = pl.col("must_test"), pl.col("may_test")
    above, below, undecided = known(must), known(~may), known(may & ~must)
    if above is None:
        return
    for share, where in (below, "below the cut-off"), (undecided, "among the undecided"):
        if share is not None and share < _MUCH_RARER * above:
            yield (
                f"Outcomes are much rarer {where}: {percent(share)} have one, against "
                f"{percent(above)} above the cut-off. "
                + (
                    _verification_bias(analysis)
                    if share is below
                    else "The figures speak less for them."
                )
            )
    if below is not None and above < _MUCH_RARER * below:
        yield (
            f"Outcomes are much rarer above the cut-off: {percent(above)} have one, against "
            f"{percent(below)} below it. The figures understate how many are tested and found."
        )


def _verification_bias(analysis: Analysis) -> str:
    counts, positive = analysis.counts, analysis.counts.positive
    if not positive.any():
        return _USE_THE_DRAW
    sizes = counts.people * analysis.used["weight_by_result"].to_numpy()
    found = np.average(analysis.chosen(pl.col("may_test"))[positive], weights=sizes[positive])
    return (
        "The figures therefore flatter the sensitivity, and overstate the share that is tested. "
        "If people without an outcome are like the others with their result, the sensitivity of "
        f"the score as it stands is {percent(found)}. {_USE_THE_DRAW}"
    )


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
    if lab and lab.unmatched_ids > _MANY_LEFT_OUT * (lab.matched_ids + lab.unmatched_ids):
        yield f"The register lacks {counted(lab.unmatched_ids, 'ID')} of the lab file."
    if lab and (close := lab.unmatched_but_for_zeros):
        yield f"{counted(close, 'ID')} of the lab file would match but for leading zeros."
