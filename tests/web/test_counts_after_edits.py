"""What is kept from one edit to the next must never change who is reclassified."""

import sys

import pytest

from scoreform.adapting.drafting import Edit, adapt
from scoreform.adapting.patterns import Patterns
from scoreform.reference.evaluator import Evaluator
from tests.support import defined, text_of

BODY = """
    settings:
      scale: {label: Scale, value: 2, range: 1 to 4}
    questions:
      age: {ask: Age, unit: years, range: 0 to 99}
      fever: {ask: Fever, optional: yes}
      cells: {ask: Cells, unit: /uL, range: 1 to 900}
    calculated:
      load: {formula: scale * ln(cells)}
    points:
      older: {if: age >= 45, add: 2}
      fever: {if: fever, add: 1}
      many: %s
    results:
      high: {from: 4, action: Refer.}
      low: {action: Wait.}
    if_undecided: Ask a clinician.
"""
COUNTED, SAMPLED = BODY % "{if: load > 8, add: 3}", BODY % "{add: load / 3}"
EDITS = [
    {"results.high.from:0": "3"},
    {"results.high.from:0": "5"},
    {"settings.scale.value:0": "3"},
    {"points.older.if:0": "60"},
    {"undo": "settings.scale.value"},
    {"undo": "points.older.if"},
]


def forget():
    for name, module in list(sys.modules.items()):
        for member in vars(module).values() if name.startswith("scoreform.adapting") else ():
            if hasattr(member, "cache_clear"):
                member.cache_clear()


def counts(page):
    html = page.client.get(f"{page.url}?wait").text
    assert "Reclassified: <strong>" in html
    return html.partition('id="reclassified"')[2].partition('<div class="panel')[0]


def test_each_edit_and_undo_gives_the_counts_of_a_fresh_comparison(opened):
    # The scores have the same id and the same names, and take turns.
    bodies = COUNTED, SAMPLED, SAMPLED.replace("ln(", "sqrt(")

    def shown(before_each):
        pages, found = [opened({"score.yaml": text_of(body)}) for body in bodies], []
        for edit in EDITS:
            for page in pages:
                before_each()
                found.append(counts(page.type(edit)))
        return found

    kept = shown(lambda: None)
    assert kept == shown(forget)
    assert kept[-3:] == kept[3:6]  # All is undone but the second cut-off.
    assert all(one != other for one, other in zip(kept, kept[3:], strict=False))


@pytest.mark.parametrize("body", [COUNTED, SAMPLED], ids=["counted", "sampled"])
def test_each_case_fares_as_it_does_with_evaluators_that_share_nothing(body):
    base = defined(body)
    for key, to in [
        ("results.high.from", "3"),
        ("settings.scale.value", "3"),
        ("calculated.load.formula", "scale * ln(cells + 50)"),
        ("points.older.if", "age >= 60"),
        ("points.older.add", "3"),
    ]:
        edited = adapt(base, [Edit(key, to, "Test")], id="ours").definition
        old, new = Evaluator(base.program), Evaluator(edited.program)
        cases = list(Patterns(base.program, edited.program).compared())
        assert any(case.before != case.after for case in cases)
        for case in cases:
            answers = case.witnesses[0]
            assert (case.before, case.after) == (old.evaluate(answers), new.evaluate(answers))
