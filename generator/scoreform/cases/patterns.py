"""The ways in which a score can treat a patient, each with patients who show it.

Questions that feed one item or one test form a factor, such as weight and height. A factor's
pattern is all that the rest of the score can see of it: its points, its tests' truth, and any rule
for unknowns that was applied. The decision space is every combination of the factors' patterns.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from math import prod
from random import Random
from typing import Self, TypeVar

from scoreform.cases.levels import Levels, any_value, levels_of
from scoreform.cases.solving import Aim, around
from scoreform.expressions.nodes import (
    Comparison,
    Expression,
    Is,
    Variable,
    names,
    operands,
    walk,
)
from scoreform.program.answers import Answer, Answers
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Truth, Values
from scoreform.system.errors import Problem, ScoreformError

T = TypeVar("T")

MOST_COMBINATIONS = 1_024
"""Of one factor's answers. Beyond it they are sampled."""

_MOST_BACKGROUNDS = 24
_SOLVED_AT_RANDOM = 12
_MOST_SOLVED = 400
"""Ways onto one threshold, however many measurements its formula reads."""


@dataclass(frozen=True)
class Pattern:
    variants: list[Answers]
    """Answers to the factor's questions that all give this pattern, the plainest first."""
    values: Values
    """What the evaluator makes of the first."""

    @property
    def answers(self) -> Answers:
        return self.variants[0]


@dataclass(frozen=True)
class Factor:
    questions: tuple[str, ...]
    items: tuple[str, ...]
    patterns: list[Pattern]
    complete: bool
    """False if the combinations of its answers were too many, and were sampled."""
    decides: bool
    """A rule, a result or `applies_if` tests it directly."""
    contradictions: list[Answers]
    """Answers that a check refuses."""

    def starting_with(self, answers: Answers) -> Self:
        """With the patterns first that agree with these answers."""

        def differs(pattern: Pattern) -> bool:
            return any(answers.get(name, own) != own for name, own in pattern.answers.items())

        return replace(self, patterns=sorted(self.patterns, key=differs))


def factors_of(program: Program, most: int = MOST_COMBINATIONS) -> list[Factor]:
    evaluator = Evaluator(without_gates(program))
    watched = watched_in(program)
    behind = {seen: program.questions_for(names(seen)) for seen in watched}
    early = (name for name in program.order if not program.waits_for_scoring([name]))
    together = [*behind.values(), *(program.questions_for([name]) for name in early)]
    direct, computed = set(walk(*_decisive(program))), computed_tests(evaluator.program)
    random, factors = Random(0), []
    for group in connected(program.questions, together):
        own = [seen for seen, questions in behind.items() if questions and questions[0] in group]
        factors.append(_factor(evaluator, group, own, direct, computed, most, random))
    return factors


def without_gates(program: Program) -> Program:
    """The same score, but asking every question whatever came before."""
    opened = (
        replace(
            decision, applies_if=None, rules=tuple(r._replace(stop=False) for r in decision.rules)
        )
        for decision in program.decisions.values()
    )
    return program.with_nodes([*program.nodes.values(), *opened])


def connected(members: Iterable[str], links: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """The members, in order, in the smallest groups that keep each link's members together."""
    group_of = {member: {member} for member in members}
    for link in links:
        merged = set().union(*(group_of[member] for member in link))
        group_of |= dict.fromkeys(merged, merged)
    return list(
        dict.fromkeys(tuple(m for m in group_of if m in group) for group in group_of.values())
    )


def watched_in(program: Program) -> list[Expression]:
    """The points, tests and numbers through which answers reach the total and the result."""
    late = [name for name in program.formulas if program.waits_for_scoring([name])]
    waiting = [Variable(item) for item in program.items] + _decisive(program)
    waiting += (part for name in late for part in program.formulas[name].expressions)
    waiting += map(Variable, program.quoted)
    watched = []
    for expression in waiting:
        is_atom = isinstance(expression, Variable | Is | Comparison)
        if is_atom and not program.waits_for_scoring(names(expression)):
            watched.append(expression)
        else:
            waiting += operands(expression)
    return list(dict.fromkeys(watched))


def _decisive(program: Program) -> list[Expression]:
    tests = (t for d in program.decisions.values() for t in (d.applies_if, *d.tests))
    return [test for test in tests if test]


def _factor(
    evaluator: Evaluator,
    questions: tuple[str, ...],
    watched: list[Expression],
    direct: set[Expression],
    computed: list[Comparison],
    most: int,
    random: Random,
) -> Factor:
    program = evaluator.program
    levels = {name: levels_of(program, name) for name in questions}
    coarse = list(
        combinations({name: level.coarse for name, level in levels.items()}, most, random)
    )
    solved = _solved(evaluator, computed, coarse, random)
    variants = chain(coarse, _beside_thresholds(levels, random), solved)
    items = tuple(w.name for w in watched if isinstance(w, Variable) and w.name in program.items)

    found: dict[Hashable, Pattern] = {}
    seen, refused = set(), list[Answers]()
    for place, answers in enumerate(variants):
        if (key := tuple(answers.values())) in seen:
            continue
        seen.add(key)
        outcome = evaluator.evaluate(answers)
        if outcome.contradicted:
            refused.append(answers)
            continue
        assumed = tuple(name for name in outcome.assumed if name in questions or name in items)
        views = [view(evaluator, expression, outcome.values) for expression in watched]
        # A continuous term has a value for every answer, so only the coarse ones count apart.
        if (
            place >= len(coarse)
            and found
            and (*views, assumed) not in found
            and is_continuous(program, watched)
        ):
            next(iter(found.values())).variants.append(answers)
        else:
            found.setdefault((*views, assumed), Pattern([], outcome.values)).variants.append(
                answers
            )

    decides = any(expression in direct for expression in watched)
    complete = prod(len(level.coarse) for level in levels.values()) <= most
    if not found:
        cause = f"No answers to {', '.join(questions)} were found that pass its checks."
        raise ScoreformError(Problem(cause, "Correct 'checks'.", program.about.id))
    return Factor(questions, items, list(found.values()), complete, decides, refused)


def is_continuous(program: Program, watched: list[Expression]) -> bool:
    numbers = (
        w.name for w in watched if isinstance(w, Variable) and not program.nodes[w.name].answers
    )
    return any(name in program.place or not has_fixed_values(program, name) for name in numbers)


def view(evaluator: Evaluator, watched: Expression, values: Values) -> Hashable:
    if isinstance(watched, Variable):
        return values[watched.name]
    return truth_of(evaluator, watched, values)


def truth_of(evaluator: Evaluator, test: Expression | None, values: Values) -> Truth:
    try:
        return test is None or evaluator.truth(test, values)
    except ArithmeticError:  # A test that another one guards.
        return None


def combinations(levels: dict[str, list[Answer]], most: int, random: Random) -> Iterator[Answers]:
    """All of them or, beyond `most`, the uniform ones with each single change, and a sample."""
    if prod(map(len, levels.values())) <= most:
        yield from (dict(zip(levels, chosen, strict=True)) for chosen in product(*levels.values()))
        return
    for place in range(2):
        uniform = {name: answers[place % len(answers)] for name, answers in levels.items()}
        yield from ({**uniform, name: a} for name, answers in levels.items() for a in answers)
    for _ in range(most // 2):
        yield {name: random.choice(answers) for name, answers in levels.items()}


def _at_most(most: int, listed: list[T], random: Random) -> list[T]:
    return random.sample(listed, most) if len(listed) > most else listed


def _beside_thresholds(levels: dict[str, Levels], random: Random) -> Iterator[Answers]:
    for name, level in levels.items():
        if level.fine:
            others = {n: other.coarse[: 1 if n == name else None] for n, other in levels.items()}
            backgrounds = list(combinations(others, _MOST_BACKGROUNDS, random))
            for background in _at_most(4 * _MOST_BACKGROUNDS, backgrounds, random):
                yield from ({**background, name: answer} for answer in level.fine)


def _solved(
    evaluator: Evaluator, computed: list[Comparison], coarse: list[Answers], random: Random
) -> Iterator[Answers]:
    """Several ways onto each threshold of a computed number, since only some trip a phone up."""
    program = evaluator.program
    questions = {name: program.questions[name] for name in coarse[0]}
    numbers = {name: q for name, q in questions.items() if isinstance(q, Measurement)}
    known = [answers for answers in coarse if None not in answers.values()]
    for test in computed if numbers else ():
        read = [name for name in program.questions_for(names(test)) if name in numbers]
        if program.waits_for_scoring(names(test)) or not read:
            continue
        backgrounds = random.sample(known, min(len(known), _MOST_BACKGROUNDS))
        for _ in range(_SOLVED_AT_RANDOM if len(read) > 1 else 0):
            drawn = {name: any_value(numbers[name], random) for name in read}
            backgrounds.append({**random.choice(known), **drawn})
        tried, needed = set(), program.dependencies(names(test))
        # Solving takes many steps, so it works out no more than the test reads.
        solver = Evaluator(
            program.with_nodes(n for n in program.nodes.values() if n.name in needed)
        )
        ways = _at_most(_MOST_SOLVED, list(product(backgrounds, read)), random)
        for background, name in ways:
            if (key := tuple({**background, name: None}.values())) not in tried:
                tried.add(key)
                yield from around(solver, Aim(test.left, test.right), background, name)


def computed_tests(program: Program) -> list[Comparison]:
    """The comparisons other than those of an answer with a number."""
    nodes = dict.fromkeys(
        walk(*(condition for _, condition in program.conditions()), *program.band_limits)
    )
    tests = ((node, program.threshold(node)) for node in nodes if isinstance(node, Comparison))
    return [
        test for test, threshold in tests if not (threshold and threshold.name in program.place)
    ]
