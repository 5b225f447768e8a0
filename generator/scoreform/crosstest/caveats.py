"""What a cross-test left out, in the words of its first line."""

from collections.abc import Iterable, Iterator

from scoreform.cases.plan import Plan
from scoreform.crosstest.comparison import FormComparison
from scoreform.crosstest.session import RunTally
from scoreform.program.program import Program

_MOST_NAMED = 12


def caveats(
    program: Program, plan: Plan, tally: RunTally, comparison: FormComparison
) -> Iterator[str]:
    """Each completes the words "Not checked:"."""
    yield from comparison.caveats
    reworded = (
        f"{row} in {' and '.join(languages)}" if any(languages) else row
        for row, languages in comparison.reworded.items()
    )
    yield from _named("the reworded texts of {}", reworded)
    yield from _named("the added texts of {}", comparison.added)
    yield from _named("the missing hints or messages of {}", comparison.without_help)
    yield from _named("the changes to {}", comparison.changed)
    yield from _named("the missing rows {}", comparison.missing)
    results = [d.result_name(own) for d in program.decisions.values() for own in d.results]
    reached = [result for result in results if tally.results[result]]
    yield from _named(
        "results that no case reached ({})",
        (r for r in results if r not in reached),
    )
    yield from _named(
        "the screens of the results {}", (r for r in reached if r not in tally.screens_read)
    )
    yield from _named("the rows {}, which no case reached", plan.rows_missed)
    if not plan.exhaustive:
        yield "combinations of answers outside the sample that was tried"


def _named(phrase: str, names: Iterable[str]) -> Iterator[str]:
    if listed := list(dict.fromkeys(names)):
        more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
        yield phrase.format(", ".join(listed[:_MOST_NAMED]) + more)
