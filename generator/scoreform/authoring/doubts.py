"""Logic that is allowed, but that its author may not have meant."""

from collections.abc import Iterator
from itertools import combinations
from random import Random

from scoreform.cases import patterns
from scoreform.cases.levels import levels_of
from scoreform.expressions.nodes import names, to_text
from scoreform.expressions.numbers import plain
from scoreform.program.answers import Answers, example_answers
from scoreform.program.nodes import Decision
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator


def doubts(program: Program) -> Iterator[str]:
    for decision in program.decisions.values():
        yield from _applied_when_unknown(program, decision)
        yield from _mild_before_urgent(decision)
    yield from _ages_in_two_ways(program)


def _applied_when_unknown(program: Program, decision: Decision) -> Iterator[str]:
    """A worked example of it shows that the author knows."""
    test = decision.applies_if
    if test is None or program.uncertain.isdisjoint(names(test)):
        return
    evaluator = Evaluator(program)

    def is_unknown_for(answers: Answers) -> bool:
        outcome = evaluator.evaluate(answers)
        is_decided = outcome.verdicts[decision.name].result is not None
        return is_decided and evaluator.truth(test, outcome.values) is None

    levels = {name: levels_of(program, name).coarse for name in program.questions}
    plainest = {name: answers[0] for name, answers in levels.items()}
    read = {name: levels[name] for name in program.questions_for(names(test))}
    # An example of another classification leaves these questions out, and shows nothing.
    for typed, answers in zip(program.examples, example_answers(program), strict=True):
        says_unknown = any(answers.get(name) is None for name in read.keys() & typed)
        if says_unknown and is_unknown_for(answers):
            return
    tried = patterns.combinations(read, patterns.MOST_COMBINATIONS, Random(0))
    if any(is_unknown_for({**plainest, **answers}) for answers in tried):
        yield (
            f"'applies_if: {to_text(test)}' can be unknown, and the actions are then given as if"
            " it were true. If that is unsafe, move the condition to the results' 'if'. If it is"
            " right, add an example of it."
        )


def _mild_before_urgent(decision: Decision) -> Iterator[str]:
    for (first, mild), (later, urgent) in combinations(decision.results.items(), 2):
        if urgent.colour == "red" and mild.colour in ("yellow", "green"):
            yield (
                f"The {mild.colour} result '{first}' stands above the red result '{later}'. The"
                " first that is true wins, so list the most severe first."
            )
            return


def _ages_in_two_ways(program: Program) -> Iterator[str]:
    ages = (q for q in program.measurements.values() if q.from_birth_date and not q.whole)
    for name, operator, limit in (found for age in ages for found in program.thresholds[age.name]):
        if operator not in ("<", ">="):
            yield (
                f"A typed {plain(limit)}.5 and a date of birth give different answers to"
                f" '{name} {operator} {plain(limit)}'. Give the question 'whole: yes'."
            )
