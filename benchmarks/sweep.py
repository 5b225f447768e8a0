"""The exhaustive cross-test, end to end, beside rxeval merely running the same form."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Comparison, Timing, call, in_turns, process, report
from scoreform.api import crosstest
from scoreform.cases.plan import plan_for
from scoreform.engines.xform import XForm
from scoreform.program.fields import entries
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form

SCORE = "tbm-screen-dong@1"
PEER_CASES = 10_000
"""The peer runs this many, and its time is scaled to the whole sweep."""


def measure():
    import rxeval

    release = prepare(SCORE)
    form = XForm.parse(score_form(release.localisations).xml, SCORE)
    space = plan_for(release.definition.program, exhaustive=True).space
    questions, held, changes = release.definition.program.questions, {}, []
    for case in space.cases(0, PEER_CASES):
        wanted = (entries(questions[name], answer).items() for name, answer in case.items())
        changed = {
            field: text for pairs in wanted for field, text in pairs if held.get(field) != text
        }
        held |= changed
        changes.append([(form.nodes[field].path, text) for field, text in changed.items()])

    def peer():
        # It has its cases ready made, and compares nothing.
        session = rxeval.Session(form.xml)
        for change in changes:
            for path, text in change:
                session.set(path, text)
            session.recompute()

    def peer_on_all():
        return Timing(call(peer).seconds * space.size / PEER_CASES)

    with tempfile.TemporaryDirectory() as folder:
        command, function, theirs = in_turns(
            lambda: process("scoreform", "crosstest", SCORE, "--exhaustive", cwd=Path(folder)),
            lambda: Timing(call(lambda: crosstest(SCORE, exhaustive=True)).seconds),
            peer_on_all,
        )
    for how, ours in ("whole process", command), ("from Python", function):
        rates = (
            f"{space.size / ours.seconds:,.0f} cases/s against {space.size / theirs.seconds:,.0f}"
        )
        job = f"crosstest --exhaustive, {space.size:,} cases, {how}"
        yield Comparison(job, ours, "rxeval", theirs, at_most=0.2, remark=rates)


if __name__ == "__main__":
    sys.exit(report(measure()))
