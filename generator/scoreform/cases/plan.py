"""Which patients the cross-test tries, and what it may then claim."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice
from random import Random

from scoreform.cases import sampling
from scoreform.cases.boundaries import Boundaries
from scoreform.cases.branches import Reached, down_each_branch, past_the_rules
from scoreform.cases.patterns import MOST_COMBINATIONS, Factor, factors_of
from scoreform.cases.rows import through_every_row
from scoreform.cases.side_by_side import Visits
from scoreform.cases.space import Space, space_of
from scoreform.expressions.nodes import RESULT
from scoreform.program.answers import Answers, example_answers
from scoreform.program.parts import only
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator
from scoreform.system.errors import Problem, ScoreformError

BUDGET = 10_000
"""The largest decision space that is tried in full unless `exhaustive` is asked for."""
LARGEST_SPACE = 100_000_000

_BACKGROUNDS_TRIED = 60
_PATTERNS_COMPARED = 32
_MOST_STOPS = 600
_CASES_FOR_OWN_TESTS = 120
_ANSWERS_IN_PAIRS = 150_000
"""In all the cases for pairs. Two questions of 100 choices already have 10,000 pairs."""
_MOST_IN_A_VISIT, _SAMPLE_IN_A_VISIT = 1_000, 150
"""Cases of one classification for one purpose. A long form takes milliseconds for each."""


@dataclass(frozen=True)
class Plan:
    listed: dict[str, list[Answers]]
    """The cases other than the decision space, by what they are for."""
    space: Space
    sweeps: bool
    """Whether every case of `space` is tried."""
    rows_missed: tuple[str, ...] = ()

    @property
    def exhaustive(self) -> bool:
        return self.sweeps and self.space.complete

    def cases(self) -> Iterator[Answers]:
        for cases in self.listed.values():
            yield from cases
        if self.sweeps:
            yield from self.space.cases()

    def sample(self, size: int) -> "Plan":
        """The examples and about `size` of the other cases, for a slow engine."""
        others = [
            c for purpose, cases in self.listed.items() if purpose != "examples" for c in cases
        ]
        random = Random(0)
        # In runs of two, which keeps a changed answer after the one that it changes.
        runs = sorted(random.sample(range(len(others) // 2), min(size, len(others)) // 2))
        drawn = [case for run in runs for case in others[2 * run : 2 * run + 2]]
        return Plan(
            {"examples": self.listed.get("examples", []), "sample": drawn}, self.space, False
        )


def plan_for(program: Program, exhaustive: bool = False) -> Plan:
    evaluator = Evaluator(program)
    is_alone = list(program.decisions) == [RESULT]
    plan = _for_one(program, exhaustive) if is_alone else _side_by_side(evaluator, exhaustive)
    patients = chain([plan.space.plainest()], plan.listed.get("random", ()), plan.cases())
    rows, missed = through_every_row(evaluator, patients)
    listed = {**plan.listed, "examples": example_answers(program), "rows": rows}
    listed = {purpose: cases for purpose, cases in listed.items() if cases}
    return replace(plan, listed=listed, rows_missed=tuple(missed))


def _side_by_side(evaluator: Evaluator, exhaustive: bool) -> Plan:
    """Each decision's own cases. Its patterns are all tried if it would sweep them alone."""
    program, visits = evaluator.program, Visits(evaluator)
    by_purpose: dict[str, list[list[Answers]]] = {"examples": [], "patterns": []}
    complete = True
    for name in (name for name in program.order if name in program.decisions):
        own = _for_one(part := only(program, name), exhaustive)
        patterns = own.space.cases() if own.sweeps else [own.space.plainest(), *own.space.stops]
        visits.is_faithful = True
        by_purpose["patterns"].append(visits.real(name, chain([own.space.plainest()], patterns)))
        complete &= own.exhaustive and visits.is_faithful
        for purpose, cases in own.listed.items():
            kept = cases if exhaustive else _thinned(part, cases)
            complete &= len(kept) == len(cases)
            by_purpose.setdefault(purpose, []).append(visits.real(name, kept))
    listed = {purpose: list(visits.together(lists)) for purpose, lists in by_purpose.items()}
    return Plan(listed, Space([], listed.pop("patterns"), [], complete), sweeps=True)


def _thinned(program: Program, cases: list[Answers]) -> list[Answers]:
    """An even sample, with each answer beside each verdict that it had among them all."""
    if len(cases) <= _MOST_IN_A_VISIT:
        return cases
    evaluator = Evaluator(program)
    seen: set[object] = set()
    kept, stride = [], len(cases) // _SAMPLE_IN_A_VISIT
    for place, case in enumerate(cases):
        verdict = evaluator.evaluate(case).verdict
        facts = {(*answer, verdict.possible, verdict.rule) for answer in case.items()}
        if place % stride == 0 or not facts <= seen:
            kept.append(case)
            seen |= facts
    return kept


def _for_one(program: Program, exhaustive: bool) -> Plan:
    evaluator, random = Evaluator(program), Random(0)
    factors = factors_of(program, 2**16 if exhaustive else MOST_COMBINATIONS)
    space = space_of(evaluator, factors)
    if exhaustive and space.size > LARGEST_SPACE:
        cause = f"There are {space.size:,} patterns, over the limit of {LARGEST_SPACE:,}."
        raise ScoreformError(Problem(cause, "Leave out --exhaustive.", program.about.id))
    is_whole = (exhaustive or space.size <= BUDGET) and space.complete
    reaching = [] if is_whole else list(down_each_branch(evaluator, factors, random))
    if (passing := past_the_rules(evaluator, reaching)) and _is_ruled(evaluator, space.plainest()):
        factors = [factor.starting_with(passing) for factor in factors]
        space = space_of(evaluator, factors)
    sweeps = exhaustive or space.size <= BUDGET
    patients = sampling.at_random(program, space, random)
    # With many rules, nearly everyone meets one, and it would hide the points and the cut-offs.
    if passing and 4 * sum(not _is_ruled(evaluator, each) for each in patients) < len(patients):
        patients += [{**patient, **passing} for patient in patients[: len(patients) // 3]]
    boundaries = Boundaries(evaluator, [space.plainest(), *patients])
    pairs = sampling.with_every_pair(evaluator, space, random)
    most_pairs = None if exhaustive else _ANSWERS_IN_PAIRS // max(len(program.questions), 1)
    listed: dict[str, list[Answers]] = {
        "examples": [],
        "thresholds": _in_full(evaluator, space, factors, reaching, random),
        "contradictions": [
            {**space.plainest(), **answers}
            for factor in factors
            for answers in factor.contradictions
        ],
        "changes": list(_changed_to_unknown(space, factors)),
        "boundaries": [
            *boundaries.of_results(),
            *boundaries.of_probability(),
            *boundaries.of_figures(),
            *_each_item_alone(evaluator, space),
            *_unknown_but_not_needed(evaluator, factors, patients),
        ],
        "pairs": list(islice(pairs, most_pairs)),
        "random": patients,
    }
    if not is_whole:
        listed["boundaries"] += sampling.at_each_total(evaluator, space)
        listed["branches"] = [*space.stops[:_MOST_STOPS], *(each.patient for each in reaching)]
    return Plan(listed, space, sweeps)


def _is_ruled(evaluator: Evaluator, patient: Answers) -> bool:
    return evaluator.evaluate(patient).verdict.rule is not None


def _in_full(
    evaluator: Evaluator,
    space: Space,
    factors: list[Factor],
    reaching: list[Reached],
    random: Random,
) -> list[Answers]:
    """Every variant of each factor, on backgrounds against which its patterns make a difference.

    The cases of one background stand together, since an engine is quickest at small changes.
    """
    drawn = (space.draw(random) for _ in range(_BACKGROUNDS_TRIED))
    plainest, others = space.plainest(), [*space.stops[:_BACKGROUNDS_TRIED], *drawn]
    by_background: dict[int, list[Answers]] = {}
    for factor in factors:
        variants = [variant for pattern in factor.patterns for variant in pattern.variants]
        own = [each for each in reaching if not each.questions.isdisjoint(factor.questions)]
        backgrounds = [plainest]
        if factor.decides:
            # Each condition that reads it has its own copy of the test, which could be wrong.
            each_test = (case for each in own for case in each.beside(factor.questions))
            backgrounds += islice(each_test, _CASES_FOR_OWN_TESTS // len(variants))
            backgrounds += _telling(
                evaluator, factor, [plainest, *(r.patient for r in own), *others]
            )
        for key, background in {id(each): each for each in backgrounds}.items():
            by_background.setdefault(key, []).extend({**background, **v} for v in variants)
    return list(chain(*by_background.values()))


def _telling(evaluator: Evaluator, factor: Factor, backgrounds: list[Answers]) -> Iterator[Answers]:
    """Each that gives two patterns different verdicts for the first time."""
    patterns = factor.patterns[:_PATTERNS_COMPARED]
    alike = set(combinations(range(len(patterns)), 2))
    for background in backgrounds:
        found = (evaluator.evaluate({**background, **p.answers}).verdict for p in patterns)
        verdicts = [(verdict.possible, verdict.rule, verdict.scored) for verdict in found]
        told_apart = {(one, other) for one, other in alike if verdicts[one] != verdicts[other]}
        if told_apart:
            yield background
        if not (alike := alike - told_apart):
            return


def _each_item_alone(evaluator: Evaluator, space: Space) -> Iterator[Answers]:
    """Where the plainest patient has points, each pattern is also tried on one who has fewest."""

    def scoring(case: Answers) -> int:
        outcome = evaluator.evaluate(case)
        return sum(outcome.exact(item) != 0 for item in evaluator.program.items)

    quiet = plainest = space.plainest()
    for factor in space.free:
        quiet = min(
            ({**quiet, **p.answers} for p in factor.patterns[:_PATTERNS_COMPARED]), key=scoring
        )
    if scoring(quiet) < scoring(plainest):
        yield from (
            {**quiet, **p.answers}
            for factor in space.free
            for p in factor.patterns[:_PATTERNS_COMPARED]
        )


def _unknown_but_not_needed(
    evaluator: Evaluator, factors: list[Factor], patients: list[Answers]
) -> Iterator[Answers]:
    """Someone is undecided for want of one answer, and must not be asked for another as well."""
    for factor in (factor for factor in factors if len(factor.questions) > 1):
        gaps = {
            (place, tuple(name for name, answer in variant.items() if answer is None)): variant
            for place, pattern in enumerate(factor.patterns[:_PATTERNS_COMPARED])
            for variant in pattern.variants
            if None in variant.values() and None not in pattern.answers.values()
        }
        for (_, unknown), variant in islice(gaps.items(), _PATTERNS_COMPARED):
            for case in ({**patient, **variant} for patient in patients[:_BACKGROUNDS_TRIED]):
                needed = evaluator.evaluate(case).verdict.needed
                if needed and not {*unknown} <= {*needed}:
                    yield case
                    break


def _changed_to_unknown(space: Space, factors: list[Factor]) -> Iterator[Answers]:
    """A measurement is entered and then withdrawn, which leaves it behind in a hidden field."""
    plainest = space.plainest()
    for factor in factors:
        variants = [variant for pattern in factor.patterns for variant in pattern.variants]
        optional = [name for name in factor.questions if any(v[name] is None for v in variants)]
        for name in optional:
            for pattern in factor.patterns[:8]:
                if not isinstance(pattern.answers[name], str | None):
                    yield {**plainest, **pattern.answers}
                    yield {**plainest, **pattern.answers, name: None}
