"""The shares of a cross-test that the workers run. They import no more than this needs."""

import math
from typing import TypeVar

from scoreform.cases.plan import Plan
from scoreform.cases.space import Space
from scoreform.crosstest.scenarios import steps_of
from scoreform.crosstest.session import FormSession, Job, RunTally
from scoreform.program.answers import Answers

T = TypeVar("T")


def try_listed(job: Job, plan: Plan, with_space: bool, share: int, shares: int) -> RunTally:
    def part_of(listed: list[T]) -> list[T]:
        # An even number, which keeps a changed answer after the one that it changes.
        size = 2 * math.ceil(len(listed) / shares / 2)
        return listed[share * size : (share + 1) * size]

    with FormSession(job) as session:
        for purpose, cases in plan.listed.items():
            session.run(purpose, part_of(cases))
        if with_space:
            session.run("patterns", part_of(list(plan.space.cases())))
        for purpose, step in part_of(list(steps_of(session.expectation, plan))):
            for mismatch in step(session):
                session.tally.count(purpose, mismatch)
        return session.tally


def try_share(job: Job, space: Space, start: int, stop: int) -> RunTally:
    with FormSession(job) as session:
        session.run("patterns", space.cases(start, stop))
        return session.tally


def try_context(job: Job, cases: list[Answers]) -> RunTally:
    with FormSession(job) as session:
        session.run("surroundings", cases)
        return session.tally
