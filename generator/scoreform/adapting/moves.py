"""Moves from one result to another, and whether each is towards more or less urgent care."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision

Direction = Literal["less urgent", "unclear", "more urgent"]
DIRECTIONS: tuple[Direction, ...] = ("less urgent", "unclear", "more urgent")
"""In the order in which a reviewer needs to see them."""

_OTHER_LABELS = {
    UNDECIDED: "Undecided",
    NOT_APPLICABLE: "Does not apply",
    None: "Cannot be entered",
}


class Classified(NamedTuple):
    result: str | None
    """None if the score would not accept the answers."""
    possible: tuple[str, ...]
    """Most severe first."""

    def label(self, decision: Decision) -> str:
        if least := decision.in_any_case(self.possible):
            return f"Undecided, at least {decision.results[least].label}"
        return _OTHER_LABELS.get(self.result) or decision.results[self.result or ""].label


@dataclass(frozen=True)
class Move:
    before: str
    after: str
    direction: Direction
    count: int


@dataclass(frozen=True)
class MoveCounts:
    patterns: int
    """How many were compared. With data, they are people."""
    reclassified: int
    """Those whose result differs. The next three add up to it."""
    less_urgent: int
    unclear: int
    more_urgent: int
    still_undecided: int
    """Those who are undecided under both, but get a different action in any case."""
    lost_action: int
    """Those of `still_undecided` who had an action in any case, and now have none or another."""
    moves: tuple[Move, ...]
    """Of the reclassified and of `still_undecided`."""


@dataclass(frozen=True)
class Ranking:
    before: Decision
    after: Decision

    def direction(self, old: Classified, new: Classified) -> Direction | None:
        """None if the person is treated as before."""
        before, after = self.before.in_any_case(old.possible), self.after.in_any_case(new.possible)
        if old.result == new.result and before == after:
            return None
        if not (old.possible and new.possible):
            return "unclear"
        ends = {self._of_results(old.possible[end], new.possible[end]) for end in (0, -1)} - {None}
        if not ends and bool(before) != bool(after):
            return "more urgent" if after else "less urgent"
        return ends.pop() if len(ends) == 1 else "unclear"

    def _of_results(self, old: str, new: str) -> Direction | None:
        """By the order of each score that has both results."""
        if old == new:
            return None
        orders = (list(decision.results) for decision in (self.before, self.after))
        rises = {o.index(new) < o.index(old) for o in orders if old in o and new in o}
        return "unclear" if len(rises) != 1 else "more urgent" if rises.pop() else "less urgent"

    def tally(self, counted: Iterable[tuple[Classified, Classified, int]]) -> MoveCounts:
        moves: Counter[tuple[str, str, Direction]] = Counter()
        by_direction: Counter[Direction] = Counter()
        compared = lost_action = 0
        for old, new, count in counted:
            compared += count
            if direction := self.direction(old, new):
                moves[old.label(self.before), new.label(self.after), direction] += count
                by_direction[direction] += count * (old.result != new.result)
                if old.result == new.result and self.before.in_any_case(old.possible):
                    lost_action += count
        listed = (Move(*move, count) for move, count in moves.most_common())
        return MoveCounts(
            patterns=compared,
            reclassified=by_direction.total(),
            less_urgent=by_direction["less urgent"],
            unclear=by_direction["unclear"],
            more_urgent=by_direction["more urgent"],
            still_undecided=moves.total() - by_direction.total(),
            lost_action=lost_action,
            moves=tuple(sorted(listed, key=lambda move: DIRECTIONS.index(move.direction))),
        )
