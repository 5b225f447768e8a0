"""Planted faults: which are planted, which can be proved harmless, and that the rest are caught."""

from dataclasses import replace
from functools import cache

import pytest

from scoreform.cases.plan import plan_for
from scoreform.crosstest.faults import Fate, plant_faults
from scoreform.crosstest.faults.planting import faults_in
from scoreform.crosstest.faults.proof import Prover
from scoreform.crosstest.faults.rows import Rows
from scoreform.crosstest.faults.syntax import Place
from scoreform.crosstest.faults.trial import Trial
from scoreform.crosstest.session import Job
from scoreform.definition.library import library_ids, load
from scoreform.engines.workers import workers
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import score_form
from tests.support import defined

FEVER = defined("""
    questions:
      temperature: {ask: Temperature, range: 30 to 43, decimals: 1}
    points:
      fever: {if: temperature > 37.5, add: 2}
    results:
      refer: {from: 2, action: Refer.}
      home: {action: Go home.}
""")


def form_with(**expressions):
    """`x` is a number from 1 to 10, hidden unless `known` is yes. `n` is a whole number."""
    binds = {
        "known": 'type="string"',
        "x": 'type="decimal" relevant=" /d/known  = \'yes\'" constraint=". &gt;= 1 and . &lt;= 10"',
        "n": 'type="int"',
    }
    for name, text in expressions.items():
        xpath = text.replace("${", " /d/").replace("}", " ").replace("<", "&lt;")
        binds[name] = f'type="string" calculate="{xpath}"'
    choices = "<item><value>yes</value></item><item><value>no</value></item>"
    xml = f"""<html><head><model>
        <instance><d>{"".join(f"<{name}/>" for name in binds)}</d></instance>
        {"".join(f'<bind nodeset="/d/{name}" {bind}/>' for name, bind in binds.items())}
        </model></head><body>
        <select1 ref="/d/known">{choices}</select1><input ref="/d/x"/><input ref="/d/n"/>
        </body></html>"""
    return XForm.parse(xml, "made-up.xml")


def test_each_part_of_an_expression_gets_its_faults():
    form = form_with(points="if(${x} > 7.5 and not(${known} = 'no'), 2, '')")
    assert {fault.expression for fault in faults_in(form, "points")} == {
        "if(true(), 2, '')",
        "if(false(), 2, '')",
        "if(${x} > 7.5 or not(${known} = 'no'), 2, '')",
        "if(true() and not(${known} = 'no'), 2, '')",
        "if(${x} > 7.5 and true(), 2, '')",
        "if(${x} >= 7.5 and not(${known} = 'no'), 2, '')",
        "if(${x} <= 7.5 and not(${known} = 'no'), 2, '')",
        "if(${x} > 7.4 and not(${known} = 'no'), 2, '')",
        "if(${x} > 7.6 and not(${known} = 'no'), 2, '')",
        "if(${x} > 7.5 and (${known} = 'no'), 2, '')",
        "if(${x} > 7.5 and not(${known} != 'no'), 2, '')",
        "if(${x} > 7.5 and not(${known} = 'WRONG'), 2, '')",
        "if(${x} > 7.5 and not(${known} = 'no'), 1, '')",
        "if(${x} > 7.5 and not(${known} = 'no'), 3, '')",
        "if(${x} > 7.5 and not(${known} = 'no'), 2, 0)",
    }


def test_a_fault_changes_one_expression_of_the_xml_and_nothing_else():
    form = form_with(points="${x} * 2")
    faults = faults_in(form, "x")
    assert {"relevance", "constraint"} <= {fault.kind for fault in faults}
    for fault in faults:
        planted = XForm.parse(fault.planted_in(form).xml, "")
        assert planted.nodes["x"].written(fault.column) == fault.expression
        planted.nodes["x"].bind[fault.column] = form.nodes["x"].bind[fault.column]
        assert planted.nodes == form.nodes


def verdict(built, changed, **other_rows):
    form = form_with(row__1=built, **other_rows or {"output": "${row__1}"})
    fault = faults_in(form, "row__1")[0]
    return Prover(Rows(form)).verdict_on(
        replace(fault, place=Place(0, len(built)), becomes=changed)
    )


@pytest.mark.parametrize(
    ("built", "changed"),
    [
        ("if(${n} > 3, 1, 0)", "if(${n} >= 4, 1, 0)"),
        ("if(${n} != '' and ${n} > 3, 1, 0)", "if(${n} > 3, 1, 0)"),
        ("round(${n} * 7, 8)", "${n} * 7"),
        ("if(round((${n} - 3) * 0.1, 8) > 0, 1, 0)", "if((${n} - 3) * 0.1 > 0, 1, 0)"),
        ("if(${n} < 0, 0 - ${n}, ${n})", "if(${n} <= 0, 0 - ${n}, ${n})"),
    ],
)
def test_what_can_never_differ_is_proved_harmless(built, changed):
    assert verdict(built, changed) is Fate.HARMLESS


@pytest.mark.parametrize(
    ("built", "changed"),
    [
        ("if(${x} > 3, 1, 0)", "if(${x} >= 4, 1, 0)"),  # 3.5
        ("if(${n} > 3, 1, 0)", "if(not(${n} <= 3), 1, 0)"),  # Unanswered.
        ("if(${x} > 9.999999, 1, 0)", "0"),
        ("if(log(${x}) > 2.3, 1, 0)", "0"),  # The logarithm of 10 is 2.3026.
        ("if(${n} * ${n} = 49, 1, 0)", "0"),
        ("if(round(${n} * 0.1, 8) = 0.3, 1, 0)", "if(${n} * 0.1 = 0.3, 1, 0)"),  # In binary.
        ("if(round(${n} * 0.1 - 0.3, 8) > 0, 1, 0)", "if(${n} * 0.1 - 0.3 > 0, 1, 0)"),
        ("if(${n} != '', max(${n}, 3), '')", "max(${n}, 3)"),  # JavaRosa skips the blank.
    ],
)
def test_what_can_differ_is_not_proved_harmless(built, changed):
    assert verdict(built, changed) is None


def test_a_proof_uses_the_limits_of_a_question_and_the_bounds_of_a_function():
    assert verdict("if(${known} = 'yes' and log(${x}) > 2.4, 1, 0)", "0") is Fate.HARMLESS


def test_a_refused_value_counts_for_the_result_alone():
    assert verdict("if(${known} = 'yes' and ${x} > 10, 1, 0)", "0") is Fate.HARMLESS
    assert verdict("if(${known} = 'yes' and ${x} > 10, 1, 0)", "0", result="${row__1}") is None


def test_a_working_step_may_differ_if_no_output_does():
    assert verdict("if(${n} > 3, 1, 0)", "if(${n} > 3, 1, 2)", output="if(${row__1} = 1, 5, 0)")
    assert not verdict("if(${n} > 3, 1, 0)", "if(${n} > 3, 1, 2)", output="${row__1} * 5")


@pytest.mark.parametrize(
    ("built", "changed"),
    [
        ("if(${known} = 'yes', ${x}, '')", "${x}"),
        ("if(${n} != '', ${n} + 1, '')", "${n} + 1"),
    ],
)
def test_a_guard_that_enketo_needs_is_not_called_harmless_everywhere(built, changed):
    assert verdict(built, changed) is Fate.HARMLESS_ON_JAVAROSA


def test_every_fault_in_a_small_score_is_caught_or_proved_harmless():
    heard = []
    report = plant_faults(FEVER, progress=lambda _, *counts: heard.append(counts))
    assert report.unexplained == 0
    assert report.planted == report.caught + report.equivalent
    assert report.equivalent == len(report.survivors) < report.planted / 5
    assert heard[-1] == (report.planted, report.planted)
    # The total is 0 or 2, so a cut-off of 1 does the same as one of 2.
    (slip,) = (s for s in report.survivors if "${total} >= [2 → 1]" in s.change)
    assert (slip.row, slip.column, slip.fate) == ("result", "calculate", Fate.HARMLESS)


def test_without_the_cases_at_thresholds_a_slipped_threshold_is_unexplained():
    report = plant_faults(FEVER, plan=replace(plan_for(FEVER.program), listed={}))
    unexplained = [s for s in report.survivors if s.fate is Fate.UNEXPLAINED]
    assert report.unexplained == len(unexplained)
    for change in "[> → >=] 37.5", "[37.5 → 37.4]", "[37.5 → 37.6]":
        assert any(s.row == "points_fever" and change in s.change for s in unexplained)
        assert change in str(report)


@cache
def job_for(score):
    release = prepare(score)
    form = XForm.parse(score_form(release.localisations).xml, score)
    return Job(form, release.localisations, fingerprint=release.fingerprint)


@pytest.mark.slow
def test_a_form_that_already_fails_is_refused():
    job = job_for("tb-symptoms-who")
    broken = replace(job, form=faults_in(job.form, "points_cough")[0].planted_in(job.form))
    with pytest.raises(ScoreformError, match="every fault would seem to be caught"):
        workers().submit(Trial, broken, plan_for(load("tb-symptoms-who").program)).result()


@pytest.mark.slow
def test_nothing_that_javarosa_catches_can_be_proved_harmless():
    """The prover's picture of the engine, against the engine."""
    score = "sepsis-qsofa"
    job = job_for(score)
    trial = Trial(job, plan_for(load(score).program))
    faults = [fault for row in job.form.nodes for fault in faults_in(job.form, row)]
    proved = [fault for fault in faults if trial.prover.verdict_on(fault)]
    assert len(proved) > 30
    for fault in proved:
        assert not trial.fails(replace(job, form=fault.planted_in(job.form)), trial.steps), fault


@pytest.mark.slow
@pytest.mark.parametrize("score", library_ids())
def test_no_fault_in_the_library_is_unexplained(score):
    report = plant_faults(score)
    assert report.unexplained == 0, str(report)
    assert report.caught > 0.7 * report.planted
