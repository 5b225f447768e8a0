"""Nothing that a health worker reads is false, ambiguous or unfinished."""

import pytest

from scoreform import ScoreformError, api
from scoreform.api import crosstest
from tests.support import defined, text_of

SCORE = """
    questions:
      fits: {ask: Fits}
      fever: {ask: Fever}
      rash: {ask: Rash}
      pulse: {ask: Pulse, range: 0 to 200, whole: yes}
      xray: {ask: X-ray, optional: yes, choices: {clear: Clear, cavity: Cavity}}
    points:
      xray: {by: xray, table: {clear: 0, cavity: 2}}
      unwell: {if: fever or pulse > 120, add: 1}
    rules:
      - {if: fits or (fever and rash) or pulse = 0 or 600 / pulse > 20, result: high}
    results:
      high: {from: 3, action: Refer and test.}
      mid: {from: 1, action: Test.}
      low: {action: Give water.}
    if_undecided: Get an X-ray.
"""
WELL = {"fits": "no", "fever": "no", "rash": "no", "pulse": "80", "xray": "clear"}


def changed(old, new):
    assert old in SCORE
    return defined(SCORE.replace(old, new))


@pytest.mark.parametrize(
    ("marked", "fever", "first"),
    [
        (None, "yes", []),
        ("action: Test.", "yes", ["In any case: Test."]),
        ("action: Test.", "no", []),
        ("action: Give water.", "no", ["In any case: Give water."]),
        ("action: Give water.", "yes", []),
    ],
)
def test_in_any_case_is_said_only_of_the_mildest_result_and_only_if_marked(marked, fever, first):
    score = changed(marked, f"{marked}, also_if_worse: yes") if marked else defined(SCORE)
    found = api.evaluate(score, WELL | {"fever": fever, "xray": "unknown"})
    assert list(found.actions) == [*first, "Get an X-ray."]


def test_a_child_who_may_need_tb_treatment_is_not_told_to_treat_another_cause():
    questions = api.load("tb-child-who-b@1").score.questions
    child = dict.fromkeys(questions, "no") | {"age": 4, "rapid_test": "negative", "hiv": None}
    found = api.evaluate(
        "tb-child-who-b@1", child | {"cough_over_two_weeks": True, "fever_over_two_weeks": True}
    )
    assert found.actions == ("Test for HIV. If you can't, ask a clinician to decide today.",)


@pytest.mark.parametrize(
    ("answers", "because"),
    [
        ({"fits": "yes", "fever": "yes"}, ["Fits"]),
        ({"fits": "yes", "fever": "yes", "rash": "yes"}, ["Fits", "Fever and Rash"]),
        ({"pulse": "0"}, ["Pulse exactly 0"]),
    ],
)
def test_because_names_only_the_signs_that_were_present(answers, because):
    reasons = api.evaluate(defined(SCORE), WELL | answers).reasons
    assert [line for line in reasons if "Because" in line] == [f"Because: {b}" for b in because]
    assert not any("above 120" in line for line in reasons)


def test_the_phone_gives_the_same_reasons():
    assert crosstest(changed("action: Test.", "action: Test., also_if_worse: yes")).mismatches == 0


@pytest.mark.parametrize(
    ("old", "new", "place"),
    [
        ("cavity: Cavity", "cavity: clear.", "questions.xray.choices.cavity"),
        ("cavity: Cavity", "cavity: Don't know", "questions.xray.choices.cavity"),
        ("Give water.", "'Give ${tabs} tablets.'", "results.low.action"),
        ("Give water.", "'Give {number of tablets}.'", "results.low.action"),
        ("Get an X-ray.", "Count {{ pulse }} again.", "if_undecided"),
        ("ask: Rash", "ask: 'Rash at a pulse of ${pulse}'", "questions.rash.ask"),
    ],
)
def test_twin_choices_and_placeholders_are_refused_but_still_load(old, new, place):
    score = changed(old, new)
    for command in api.check, api.build, lambda score: api.evaluate(score, WELL):
        with pytest.raises(ScoreformError) as refusal:
            command(score)
        assert [(p.place, bool(p.line and p.fix)) for p in refusal.value.problems] == [
            (place, True)
        ]


@pytest.mark.parametrize(
    ("source", "wrong", "cause"),
    [
        ("Cavity", "fr Clear", "also stands at questions.xray.choices.clear"),
        ("Cavity", "Ne sait pas", "also stands at form.unknown"),
        ("Give water.", "FR test", "are both translated as"),
        ("Get an X-ray.", "fr Test.", "are both translated as"),
        ("Rash", "fr Fever", "are both translated as"),
        ("Give water.", "Donnez {comprimés}.", "printed as it stands"),
    ],
)
def test_a_translation_must_keep_apart_what_the_source_does(cli, tmp_path, source, wrong, cause):
    (tmp_path / "s.yaml").write_text(text_of(SCORE) + "languages: [en, fr]\n")
    cli("translations", "s.yaml", "--lang", "fr", "--update")
    po = tmp_path / "translations" / "made-up.fr.po"
    empty = po.read_text("utf-8")

    def check(**instead):
        lines = empty.splitlines()
        for place, line in enumerate(lines):
            if line.startswith("msgid") and (text := line[7:-1]):
                lines[place + 1] = f'msgstr "{instead.get(text, f"fr {text}")}"'
        po.write_text("\n".join(lines), "utf-8")
        return cli("check", "s.yaml")

    assert check().status == 0
    refused = check(**{source: wrong})
    assert refused.status == 1
    assert cause in " ".join(refused.err.split())
    assert "made-up.fr.po, line" in refused.err


@pytest.mark.parametrize(("links", "is_named"), [(20, False), (45, True)])
def test_a_chain_too_long_for_enketo_is_named(links, is_named):
    chain = "".join(f"  v{n + 1}: {{formula: v{n} + 1}}\n" for n in range(links))
    score = defined(
        "questions:\n  v0: {ask: Pulse, range: 0 to 200, whole: yes}\n"
        f"calculated:\n{chain}"
        f"results:\n  high: {{if: v{links} > 120, action: Refer.}}\n  low: {{action: Go home.}}\n"
    )
    assert any("Enketo" in remark for remark in api.check(score).remarks) == is_named


def test_a_treatment_is_not_given_because_nobody_knows_whether_it_applies():
    score = defined("""
        questions: {allergic: {ask: Allergic, optional: yes}}
        classifications:
          tablets: {applies_if: not allergic, results: {give: {action: Give 3 tablets.}}}
    """)
    with pytest.raises(ScoreformError, match="With 'allergic' unknown, its one result would be"):
        api.check(score)
