"""A cross-test's outcome for a clinician."""

from typing import TYPE_CHECKING

from scoreform.crosstest.run import CrossTest
from scoreform.formats.html import render
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.program.program import Program

if TYPE_CHECKING:
    from scoreform.crosstest.paper.check import PaperCheck

PURPOSES = {
    "patterns": "Every combination of scoring patterns and unknown answers",
    "examples": "The definition's worked examples",
    "thresholds": "Each item's own answers, and each threshold from below, on it and from above",
    "boundaries": "Totals and probabilities at the boundaries between results",
    "branches": "A patient sought for each rule and each result",
    "rows": "Every row of each table, and both sides of each band",
    "contradictions": "Answers that contradict each other: there must be no result",
    "pairs": "Pairs of answers",
    "random": "Patients drawn at random, the same ones each time",
    "sample": "A sample of the cases that a full run tries",
    "changes": "A measurement entered, then withdrawn and hidden",
    "edits": "The numbers in edited rows, tried as answers",
    "surroundings": "Other answers to the questions added around the score",
    "unanswered": "A required answer left out: there must be no result",
    "refused": "A value outside its limits: it must be refused",
    "screens": "The result screens, read in every language",
    "drafts": "A draft saved and opened again",
    "codes": "The other ways in which the form takes the same answer",
    "numbers": "Each code of the form, and the numbers in its formulas, tried as answers",
    "blanks": "An answer that the form does not require, left blank",
    "unfinished": "A required answer not yet given: no result must be shown",
    "repeats": "Several entries of a repeat, side by side",
    "draws": "The random draw of people to test anyway",
    "follow_up": "Who goes on the list of cases, and how the follow-up form picks and closes them",
}


LATER_SCREEN = (
    "This is no mismatch: it is on a later screen than the missing answer. "
    "A worker sees it on a web page, or by jumping ahead."
)

_OTHERS = {UNDECIDED: "Undecided", NOT_APPLICABLE: "The score does not apply"}


def verdict(test: CrossTest) -> str:
    """The first line. It says "no mismatch" only when nothing was left out."""
    tried = f"{test.cases:,} cases on {test.engine}"
    unchecked = "; ".join(test.caveats)
    if test.mismatches:
        failed = f"{tried}, {test.mismatches:,} MISMATCHED."
        return f"{failed} Not checked: {unchecked}." if unchecked else failed
    if unchecked:
        return f"PARTLY CHECKED. Not checked: {unchecked}. In the rest, {tried} agreed."
    return f"{tried}, no mismatch."


def coverage(test: CrossTest) -> str:
    if test.exhaustive:
        return f"All {test.patterns:,} combinations of scoring patterns were tried."
    if test.compared:
        return "Not every combination of scoring patterns was tried."
    if "patterns" in test.cases_by_purpose:
        return "Some items have too many answers to combine in full, so those were sampled."
    count = f"{test.patterns:,}" if test.patterns < 10**12 else "over a million million"
    return f"Scoring patterns combine in {count} ways, and not all were tried."


def report_page(program: Program, test: CrossTest, paper: "PaperCheck | None" = None) -> str:
    """It holds no time, so that two builds give the same bytes."""
    tried = [
        (PURPOSES[p], test.cases_by_purpose[p]) for p in PURPOSES if p in test.cases_by_purpose
    ]
    results = {
        decision.result_name(own): f"{decision.label}: {label}" if decision.prefix else label
        for decision in program.decisions.values()
        for own, label in {**{n: r.label for n, r in decision.results.items()}, **_OTHERS}.items()
        if own in decision.results or decision.result_name(own) in test.cases_by_result
    }
    return render(
        "crosstest.html",
        score=program.about,
        results=results,
        test=test,
        tried=tried,
        coverage=coverage(test),
        paper=paper,
        later_screen=LATER_SCREEN,
    )
