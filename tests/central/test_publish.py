import csv
import logging
import re
from dataclasses import replace
from pathlib import Path

import pytest

from scoreform.central import publishing
from scoreform.central.xform import fields_of
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form
from tests.central.conftest import NEW_CUT_OFF
from tests.central.stand_in import PASSWORD, TOKEN, Fault, Version

WHOLE_AGE = {"0 to 120": "0 to 120, whole: yes"}
NO_VILLAGE = {'  village: {ask: "From the village?"}\n': "", ", village]": "]"}


pytestmark = pytest.mark.usefixtures("central")


def test_a_form_goes_up_as_a_draft_that_is_the_built_form_with_a_stamp(publish, central):
    run = publish("--json", tested=True)

    release = prepare("score.yaml")
    form, version = central.forms["made-up"], f"1-{release.fingerprint}"
    assert (run.status, form.published, list(central.forms)) == (0, [], ["made-up"])
    assert form.draft.xml == score_form(release.localisations).xml.replace(version, f"{version}.1")
    assert run.json["cases"] > 0
    assert run.json["forms"][0]["state"] == "draft"
    assert central.changes == ["POST /v1/projects/7/forms"]


def test_releasing_publishes_the_draft_that_was_tried(publish, central):
    publish()
    tried = central.forms["made-up"].draft

    assert "was released" in publish("--release").out
    assert central.forms["made-up"].published == [tried]


@pytest.mark.parametrize("is_encrypted", [False, True])
@pytest.mark.parametrize("options", [[], ["--release"]])
def test_a_second_run_changes_nothing(publish, central, options, is_encrypted):
    central.is_encrypted = is_encrypted
    publish(*options)
    changes = central.changes

    assert "is already" in publish(*options).out
    assert central.changes == changes


def test_a_rollback_gets_a_fresh_version(publish, central):
    publish("--release")
    publish("--release", edits=NEW_CUT_OFF)
    run = publish("--release")

    first, second, third = central.forms["made-up"].published
    assert third.version == first.version.removesuffix(".1") + ".2" != second.version
    assert third.xml.replace(third.version, first.version) == first.xml
    assert "refuses a version that it has seen" in run.out


def test_submissions_are_scored_by_the_definition_that_was_on_the_phone(publish, central, cli):
    for edits in None, NEW_CUT_OFF:
        mark = publish("--release", "--json", edits=edits).json["fingerprint"]
        central.forms["made-up"].submit(cough="yes", age="30.0", village="no", fingerprint=mark)

    cli("download", "score.yaml", "--out", "visits.csv")
    cli("batch", "score.yaml", "visits.csv", "--out", "scored.csv")

    with Path("scored.csv").open(encoding="utf-8-sig") as scored:
        assert [row["result"] for row in csv.DictReader(scored)] == ["low", "high"]


def test_a_form_that_was_edited_on_central_is_not_taken_for_ours(publish, central):
    publish()
    form = central.forms["made-up"]
    ours = form.draft.xml
    form.draft = Version(ours.replace("Go home.", "Stay."))

    publish("--release")

    assert [version.xml for version in form.published] == [ours]


def test_a_dry_run_explains_and_changes_nothing(publish, central):
    publish("--release")
    changes = central.changes

    run = publish("--release", "--dry-run", "--accept-losses", edits=NO_VILLAGE)

    assert "would be released" in run.out
    assert "'village' is no longer in the form" in run.out
    assert central.changes == changes


def test_a_changed_type_is_explained_before_central_can_refuse_it(publish, central):
    publish("--release")
    changes = central.changes

    run = publish("--accept-losses", edits=WHOLE_AGE)

    assert run.status == 1
    assert "'age' was a decimal and is now a whole number" in run.err
    assert central.changes == changes


def test_a_removed_field_cannot_return_as_another_type(publish):
    publish("--release")
    publish("--release", "--accept-losses", edits=NO_VILLAGE)

    run = publish(edits={'village?"': 'village?", range: 0 to 9'})

    assert "'village' was text and is now a decimal" in run.err


def test_a_type_may_change_until_the_form_is_released(publish, central):
    publish()

    assert publish(edits=WHOLE_AGE).status == 0
    assert central.forms["made-up"].draft.fields["/first/age"] == "int"


@pytest.mark.parametrize(
    ("edits", "loss"),
    [(NO_VILLAGE, "'village' is no longer"), ({"first:": "second:"}, "'age' moves to another")],
)
def test_fields_drop_out_of_exports_only_by_consent(publish, central, edits, loss):
    publish("--release")

    refused = publish(edits=edits)
    assert (refused.status, central.forms["made-up"].draft) == (1, None)
    assert loss in refused.err

    assert loss in publish("--accept-losses", edits=edits).out
    assert central.forms["made-up"].draft


def test_the_forms_own_working_fields_come_and_go_without_a_question(publish, central):
    publish("--release", edits={"results:": "rules: [{if: age > 90, result: high}]\nresults:"})

    assert publish().status == 0
    form = central.forms["made-up"]
    assert form.published[0].fields.keys() - form.draft.fields.keys()


def test_a_forgotten_language_does_not_drop_out_unnoticed(publish, central):
    publish("--lang", "en", "--lang", "fr", score="tb-hiv-auld")

    assert "unless you add --lang fr" in publish("--release", score="tb-hiv-auld").err
    assert central.forms["tb-hiv-auld"].published == []


def test_a_draft_made_by_hand_is_replaced_only_by_consent(publish, central):
    publish()
    form = central.forms["made-up"]
    theirs = form.draft = Version(form.draft.xml.replace(form.draft.version, "March"))

    assert "A draft made by hand, version March" in publish().err
    assert form.draft is theirs
    assert publish("--accept-losses").status == 0
    assert form.draft is not theirs


def test_a_closed_form_is_pointed_out(publish, central):
    publish("--release")
    central.forms["made-up"].state = "closed"

    assert "closed on Central" in publish("--release", edits=NEW_CUT_OFF).out


def test_the_follow_up_form_is_kept_in_step_once_it_is_there(publish, central):
    publish("--release", "--follow-up")
    publish("--release", edits={"title: A made-up": "title: A new"})

    assert "Follow-up: A new score" in central.forms["made-up-follow-up"].published[-1].xml


def test_neither_form_is_released_if_central_refuses_one(publish, central):
    publish("--follow-up")
    central.faults.append(Fault("POST .*follow-up/draft", 500))

    assert publish("--release", edits=NEW_CUT_OFF).status == 1
    assert [form.published for form in central.forms.values()] == [[], []]


def test_a_form_that_fails_the_cross_test_never_leaves(publish, central, monkeypatch):
    def with_a_wrong_threshold(localisations):
        form = score_form(localisations)
        return replace(form, xml=re.sub(r"&gt; 60\b", "&gt;= 60", form.xml))

    monkeypatch.setattr(publishing, "score_form", with_a_wrong_threshold)

    run = publish(tested=True)

    assert (run.status, central.requests) == (1, [])
    assert "The form was not used" in run.err


def test_a_score_that_fails_its_own_example_never_leaves(publish, central):
    example = "{case: Old, given: {cough: no, age: 70, village: no}, expect: {result: high}}"

    run = publish(edits={"results:": f"examples: [{example}]\nresults:"}, tested=True)

    assert (run.status, central.requests) == (1, [])
    assert "the result is low, not high" in run.err


@pytest.mark.parametrize("request_", ["POST .*/forms", "POST .*/publish"])
def test_after_a_time_out_running_it_again_finishes_the_job(publish, central, request_):
    central.faults.append(Fault(request_, stall=True, times=1))

    assert "did not answer within 0.5 seconds" in publish("--release", "--timeout", "0.5").err
    assert publish("--release").status == 0
    assert len(central.forms["made-up"].published) == 1


def test_the_password_and_the_token_are_left_nowhere(publish, central, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)

    run = publish("--json")

    assert "/v1/sessions" in caplog.text
    for secret in PASSWORD, TOKEN:
        assert secret not in run.out + run.err + caplog.text + "".join(central.requests)
    assert not (tmp_path / "token.toml").exists()
    assert not central.is_logged_in


def test_the_fields_of_a_library_form_are_read_as_central_reads_them():
    xml = score_form(prepare("hcv-hiv-buyze").localisations).xml

    assert fields_of(xml) == Version(xml).fields
    assert fields_of(xml)["/person/age_birth_date"] == "date"


def test_an_earlier_version_goes_up_as_it_was_and_the_later_one_is_named(publish, central):
    run = publish(score="sepsis-qsofa@1")

    assert "1-eef86a5513e6" in central.forms["sepsis-qsofa"].draft.xml
    assert "a later version corrects it" in run.out + run.err
