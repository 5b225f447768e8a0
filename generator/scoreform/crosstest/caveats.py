"""What a cross-test left out, in the words of its first line."""

from collections.abc import Collection, Iterable, Iterator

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
    yield from named("the reworded texts of {}", reworded)
    yield from named("the added texts of {}", comparison.added)
    yield from named("the missing hints or messages of {}", comparison.without_help)
    yield from named("the changes to {}", comparison.changed)
    yield from named("the missing rows {}", comparison.missing)
    reached = (r for r in _results(program, program.decisions) if tally.results[r])
    yield from named(
        "the screens of the results {}", (r for r in reached if r not in tally.screens_read)
    )
    yield from left_out_of_plan(program, plan, tally, program.decisions)


def _results(program: Program, compared: Collection[str]) -> list[str]:
    decisions = (d for name, d in program.decisions.items() if name in compared)
    return [decision.result_name(own) for decision in decisions for own in decision.results]


def left_out_of_plan(
    program: Program, plan: Plan, tally: RunTally, compared: Collection[str]
) -> Iterator[str]:
    """`compared` names the decisions that the form has."""
    unreached = (result for result in _results(program, compared) if not tally.results[result])
    yield from named("results that no case reached ({})", unreached)
    yield from named("the rows {}, which no case reached", plan.rows_missed)
    if not plan.exhaustive:
        yield "combinations of answers outside the sample that was tried"


def named(phrase: str, names: Iterable[str]) -> Iterator[str]:
    if listed := list(dict.fromkeys(names)):
        more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
        yield phrase.format(", ".join(listed[:_MOST_NAMED]) + more)
