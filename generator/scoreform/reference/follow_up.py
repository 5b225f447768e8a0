"""Who needs a test, according to `follow_up`."""

from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome


def reasons_to_test(program: Program, outcome: Outcome) -> set[str]:
    """The decisions whose verdicts call for a test. The random draw is not among them."""
    if not (follow_up := program.follow_up):
        return set()
    is_enough = any if follow_up.undecided else all
    return {
        name
        for name, verdict in outcome.verdicts.items()
        if verdict.result
        and is_enough(
            program.decisions[name].result_name(result) in follow_up.results
            for result in verdict.possible or [verdict.result]
        )
    }
