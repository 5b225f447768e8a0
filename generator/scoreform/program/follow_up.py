"""Linked follow-up: who goes on the list of cases, and the names that the two forms share."""

from dataclasses import dataclass
from typing import Literal

from scoreform.program.nodes import Decision

SeenBy = Literal["site", "owner"]

CASE_ID = "case_id"
"""In both forms: the entity's uuid, which links a follow-up to its screening record."""
NEEDS_TEST = "needs_test"
"""In the screening form: `yes` or `no`, on practice records too."""

STATUS = "status"
"""A property of the list."""
OPEN, CLOSED = "open", "closed"

# Of the follow-up form.
NOT_LISTED = "not_listed"
SCREENED_ON = "screened_on"
STOP_REASON = "stop_reason"
CASE_STATUS = "case_status"
PENDING = "pending"
"""The laboratory result while it is awaited."""
KEEP_OPEN = "none"
STOP_REASONS = ("died", "moved", "refused", "lost", "not_needed", "duplicate")


@dataclass(frozen=True)
class FollowUp:
    results: tuple[str, ...]
    """Those that need a test, as `Decision.result_name` writes them."""
    undecided: bool
    """Whether it is enough that one of them is still possible."""
    seen_by: SeenBy
    carried: tuple[str, ...]
    """The names of the totals that go on the list."""

    def results_of(self, decision: Decision) -> list[str]:
        return [own for own in decision.answers if decision.result_name(own) in self.results]


def list_name(score_id: str) -> str:
    """Every version of a score shares one list, so that open cases outlast a new release."""
    return f"{score_id}-cases"


def earlier_field(carried: str) -> str:
    """The follow-up form's copy of a property such as `total_min`."""
    return f"earlier_{carried}"
