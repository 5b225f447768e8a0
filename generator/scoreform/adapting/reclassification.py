"""Which kinds of patient get another result, each with an example in words."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from heapq import nsmallest
from operator import itemgetter

from scoreform.adapting.joint import mismatch
from scoreform.adapting.moves import DIRECTIONS, Classified, Direction, MoveCounts, Ranking
from scoreform.adapting.parts import parts_to_compare
from scoreform.adapting.patterns import Compared, Patterns
from scoreform.definition.declarations import qualified
from scoreform.definition.library import ScoreLike, load
from scoreform.expressions.nodes import RESULT, names
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO, YES
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.answers import Answers, answer_text
from scoreform.program.nodes import Decision
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome
from scoreform.system.errors import Problem, ScoreformError

MOST_EXAMPLES = 15

_Verdicts = tuple[Classified, Classified]
"""Before and after."""


@dataclass(frozen=True)
class MovedPatient:
    description: str
    """What sets this patient apart. Every other answer is no, or earns nothing."""
    answers: dict[str, str]
    """As `evaluate` takes them."""
    total_before: str
    total_after: str
    before: str
    after: str
    direction: Direction

    @property
    def totals(self) -> str:
        same = self.total_before == self.total_after
        return self.total_after if same else f"{self.total_after} (was {self.total_before})"


@dataclass(frozen=True)
class Reclassification:
    fully_answered: MoveCounts
    with_unknowns: MoveCounts
    """Every pattern, the fully answered ones included."""
    is_sample: bool
    """There were too many patterns to count, so a count of 0 proves nothing."""
    examples: tuple[MovedPatient, ...]
    """Those who move to a less urgent result come first."""


def reclassification(
    before: ScoreLike, after: ScoreLike, classification: str = ""
) -> Reclassification:
    """Of one classification that both scores have, or else of their own result."""
    old, new = load(before).program, load(after).program
    if reason := mismatch(old, new):
        fix = "Keep the question as it was. Another unit can be offered with 'other_units'."
        raise ScoreformError(Problem(f"The patterns cannot be compared: {reason}", fix))
    name = qualified(RESULT, classification)
    if name not in old.decisions.keys() & new.decisions.keys():
        fix = "Name a classification that both have."
        raise ScoreformError(Problem(f"One of the scores has no '{name}'.", fix))
    parts = parts_to_compare(old, new, name)
    patterns = Patterns(parts.before, parts.after)
    ranking = Ranking(old.decisions[name], new.decisions[name])
    compared = [(_verdicts(name, case), case) for case in patterns.compared()]
    return Reclassification(
        ranking.tally((*pair, case.patterns) for pair, case in compared if case.fully_answered),
        ranking.tally((*pair, case.patterns) for pair, case in compared),
        patterns.is_sample or not parts.is_exact,
        tuple(_examples(patterns, ranking, compared)),
    )


def _verdicts(decision: str, case: Compared) -> _Verdicts:
    old, new = case.before.verdicts[decision], case.after.verdicts[decision]
    return Classified(old.result, old.possible), Classified(new.result, new.possible)


def _examples(
    patterns: Patterns, ranking: Ranking, compared: list[tuple[_Verdicts, Compared]]
) -> Iterator[MovedPatient]:
    """The kinds of move take turns, so that a common one does not crowd out the others."""
    turns: Counter[Hashable] = Counter()
    moved = []
    for verdicts, case in compared:
        if direction := ranking.direction(*verdicts):
            for answers in case.witnesses:
                turns[kind := (verdicts, case.fully_answered)] += 1
                rank = DIRECTIONS.index(direction), not case.fully_answered, turns[kind]
                moved.append((rank, verdicts, case, answers, direction))
    first = nsmallest(MOST_EXAMPLES, moved, key=itemgetter(0))
    for _, (old, new), case, answers, direction in first:
        asked = {*case.before.asked, *case.after.asked}
        given = {name: answers[name] for name in patterns.joint.place if name in asked}
        yield MovedPatient(
            ", ".join(_traits(patterns, given)) or "No finding",
            {name: answer_text(answer) for name, answer in given.items()},
            _total(ranking.before, case.before),
            _total(ranking.after, case.after),
            old.label(ranking.before),
            new.label(ranking.after),
            direction,
        )


def _total(decision: Decision, outcome: Outcome) -> str:
    span = outcome.span(decision.total)
    return str(Span(round(span.low, 2), round(span.high, 2))) if span else "none"


def _traits(patterns: Patterns, given: Answers) -> Iterator[str]:
    outcomes = patterns.outcomes(given)
    programs = [side.program for side in patterns.sides]
    for part in patterns.parts:
        read = [names(*side.watching(part.questions)) for side in patterns.sides]
        earned = {
            program.items[name].label: None
            for program, outcome, watched in zip(programs, outcomes, read, strict=True)
            for name in watched
            if name in program.items and outcome.exact(name)
        }
        asked = [name for name in part.questions if name in given]
        unknown = [name for name in asked if given[name] is None]
        steers = any(
            not {*watched} <= p.items.keys() for p, watched in zip(programs, read, strict=True)
        )
        shown = asked if earned or steers or part.may_be_refused else unknown
        said = ", ".join(_answered(programs, name, given) for name in shown if given[name] != NO)
        if said and earned and len(asked) > 1:
            yield f"{', '.join(earned)} ({said})"
        elif said or earned:
            yield said or ", ".join(earned)


def _answered(programs: list[Program], name: str, given: Answers) -> str:
    answer = given[name]
    offering = (g for g in programs[::-1] if name in g.place)
    program = max(offering, key=lambda g: answer in (g.nodes[name].answers))
    words = Words(LocalisedScore(program))
    if answer is None or answer == YES:
        return words.name(name) if answer else f"{words.name(name)} unknown"
    assert isinstance(answer, str | Decimal)
    return f"{words.name(name)}: {words.answer(name, answer)}"
