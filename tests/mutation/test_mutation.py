"""Which mutants are made, which can be proved equivalent, and that the rest are killed."""

from dataclasses import replace
from functools import cache

import pytest

from scoreform.cases.plan import plan_for
from scoreform.crosstest.session import Job
from scoreform.definition.library import library_ids, load
from scoreform.engines.xform import XForm
from scoreform.program.nodes import Calculated
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import score_form
from tests.mutation.mutants import mutants_of
from tests.mutation.proof import Prover
from tests.mutation.report import Status
from tests.mutation.rows import Rows, require_modelled
from tests.mutation.run import run_mutants
from tests.mutation.syntax import NotModelledError, Place
from tests.mutation.tester import MutantTester
from tests.support import defined

NOT_MODELLED = ("child-imci-who", "child-wasting-who", "tb-hiv-auld-no-hb", "tb-hiv-visit")
"""The prover knows neither tables nor several classifications."""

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


def test_each_part_of_an_expression_gets_its_mutants():
    form = form_with(points="if(${x} > 7.5 and not(${known} = 'no'), 2, '')")
    assert {mutant.expression for mutant in mutants_of(form, "points")} == {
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


def test_a_mutant_changes_one_expression_of_the_xml_and_nothing_else():
    form = form_with(points="${x} * 2")
    mutants = mutants_of(form, "x")
    assert {"relevance", "constraint"} <= {mutant.kind for mutant in mutants}
    for mutant in mutants:
        mutated = XForm.parse(mutant.applied_to(form).xml, "")
        assert mutated.nodes["x"].written(mutant.column) == mutant.expression
        mutated.nodes["x"].bind[mutant.column] = form.nodes["x"].bind[mutant.column]
        assert mutated.nodes == form.nodes


def verdict(built, changed, **other_rows):
    form = form_with(row__1=built, **other_rows or {"output": "${row__1}"})
    mutant = mutants_of(form, "row__1")[0]
    return Prover(Rows(form)).verdict_on(
        replace(mutant, place=Place(0, len(built)), becomes=changed)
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
def test_what_can_never_differ_is_proved_equivalent(built, changed):
    assert verdict(built, changed) is Status.EQUIVALENT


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
def test_what_can_differ_is_not_proved_equivalent(built, changed):
    assert verdict(built, changed) is None


def test_a_proof_uses_the_limits_of_a_question_and_the_bounds_of_a_function():
    assert verdict("if(${known} = 'yes' and log(${x}) > 2.4, 1, 0)", "0") is Status.EQUIVALENT


def test_a_refused_value_counts_for_the_result_alone():
    assert verdict("if(${known} = 'yes' and ${x} > 10, 1, 0)", "0") is Status.EQUIVALENT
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
def test_a_guard_that_enketo_needs_is_not_called_equivalent_everywhere(built, changed):
    assert verdict(built, changed) is Status.EQUIVALENT_ON_JAVAROSA


@pytest.mark.slow
def test_every_mutant_in_a_small_score_is_killed_or_proved_equivalent():
    heard = []
    report = run_mutants(FEVER, progress=lambda _, *counts: heard.append(counts))
    made = len(report.statuses)
    assert not report.survived
    assert 0.8 * made < report.counts[Status.KILLED] < made
    assert heard[-1] == (made, made)
    # The total is 0 or 2, so a cut-off of 1 does the same as one of 2.
    (slip,) = (m for m in report.statuses if m.row == "result" and ">= [2 → 1]" in m.change)
    assert report.statuses[slip] is Status.EQUIVALENT


@pytest.mark.slow
def test_without_the_cases_at_thresholds_a_slipped_threshold_survives():
    report = run_mutants(FEVER, plan=replace(plan_for(FEVER.program), listed={}))
    for change in "[> → >=] 37.5", "[37.5 → 37.4]", "[37.5 → 37.6]":
        assert any(m.row == "points_fever" and change in m.change for m in report.survived)
        assert change in str(report)


@pytest.mark.parametrize(
    "expression",
    [
        "floor(${x})",
        "pulldata('growth', 'median', 'age', ${n})",
        "instance('growth')/root/item[age = ${n}]/median",
        "${n} mod 2",
        "if(${n} mod 2 = 0, 1, 0)",
        "-${n}",
        "format-date(${n}, '%a')",
    ],
)
def test_xpath_that_is_not_modelled_is_refused(expression):
    with pytest.raises(NotModelledError):
        Rows(form_with(output=expression))


def test_a_second_decision_and_a_new_kind_of_node_are_refused():
    class LookUp(Calculated):
        pass

    program = FEVER.program
    for node in replace(program.decision, name="malaria"), LookUp(name="median", branches=()):
        with pytest.raises(NotModelledError, match=node.name):
            require_modelled(program.with_nodes([*program.nodes.values(), node]))


@cache
def job_for(score):
    release = prepare(score)
    form = XForm.parse(score_form(release.localisations).xml, score)
    return Job(form, release.localisations, fingerprint=release.fingerprint)


@pytest.mark.slow
def test_a_form_that_already_fails_is_refused():
    job = job_for("tb-symptoms-who@1")
    broken = replace(job, form=mutants_of(job.form, "points_cough")[0].applied_to(job.form))
    with pytest.raises(ScoreformError, match="every mutant would seem to be killed"):
        MutantTester(broken, plan_for(load("tb-symptoms-who@1").program))


@pytest.mark.slow
def test_nothing_that_javarosa_kills_can_be_proved_equivalent():
    """The prover's picture of the engine, against the engine."""
    score = "sepsis-qsofa@1"
    job = job_for(score)
    tester = MutantTester(job, plan_for(load(score).program))
    mutants = [mutant for row in job.form.nodes for mutant in mutants_of(job.form, row)]
    proved = [mutant for mutant in mutants if tester.prover.verdict_on(mutant)]
    assert len(proved) > 30
    for mutant in proved:
        assert not tester.fails(replace(job, form=mutant.applied_to(job.form)), tester.steps), (
            mutant
        )


@pytest.mark.slow
@pytest.mark.parametrize("score", [id for id in library_ids() if id not in NOT_MODELLED])
def test_no_mutant_in_version_1_of_the_library_survives(score):
    report = run_mutants(f"{score}@1")
    assert not report.survived, str(report)
    assert report.counts[Status.KILLED] > 0.7 * len(report.statuses)
