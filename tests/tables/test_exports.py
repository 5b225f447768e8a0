"""Exports as servers give them: zip files, repeats, edited records and embedded scores."""

import csv
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from scoreform.accuracy.assessment import review
from scoreform.formats.xlsx import workbook
from scoreform.releasing.release import prepare
from scoreform.reporting.command import report
from scoreform.system.errors import ScoreformError
from scoreform.tables.batch import batch
from tests.support import text_of

BODY = """
    questions:
      cough: {ask: Cough}
      weight: {ask: Weight, unit: kg, range: 2 to 200}
    points:
      cough: {if: cough, add: 2}
      light: {if: weight < 40, add: 1}
    results:
      high: {from: 2, action: Test.}
      low: {action: Reassure.}
"""
OLD = "0123456789ab"


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """The fingerprint of score.yaml. The earlier version `OLD` did not ask for the weight."""
    monkeypatch.chdir(tmp_path)
    Path("score.yaml").write_text(text_of(BODY))
    Path("build/made-up/definitions").mkdir(parents=True)
    old = "\n".join(line for line in BODY.splitlines() if "weight" not in line)
    Path(f"build/made-up/definitions/{OLD}.yaml").write_text(text_of(old.replace("m: 2", "m: 1")))
    return prepare("score.yaml").fingerprint


def table(*lines, name="data.csv"):
    Path(name).write_text("\n".join(lines))
    return name


def zipped(files):
    with ZipFile("data.zip", "w", ZIP_DEFLATED) as packed:
        for name, lines in files.items():
            packed.writestr(name, "\n".join(lines))
    return "data.zip"


def scored(data, *columns, mapping=None):
    if mapping:
        Path("map.yaml").write_text(f"format: 1\n{mapping}")
    batch("score.yaml", data, "out.csv", mapping and "map.yaml")
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]


def fates(reviewed):
    return {those.fate.value: those.rows for those in reviewed.intake.fates}


def test_centrals_zip_is_read_without_its_attachments(mark):
    data = zipped(
        {
            "form - audit.csv": ["instance ID,event", "uuid:1,form start"],
            "media/list.csv": ["cough,weight,result,fingerprint", "no,50,low,x"],
            "form.csv": ["a-cough,a-weight,result,fingerprint,KEY", f"yes,30,high,{mark},uuid:1"],
        }
    )
    assert scored(data, "total", "problem") == [("3", "")]


def test_a_zip_that_is_longer_than_a_block_loses_no_row(mark):
    rows = [f'{n},"one\ntwo",yes,30' for n in range(200_000)]
    data = zipped({"form.csv": ["id,note,cough,weight", *rows]})
    assert scored(data, "id") == [(str(n),) for n in range(200_000)]


def test_a_damaged_zip_is_refused(mark):
    data = Path(zipped({"form.csv": ["cough,weight", *(f"yes,{n}" for n in range(2, 200))]}))
    content = data.read_bytes()
    data.write_bytes(content[:60] + bytes(30) + content[90:])
    with pytest.raises(ScoreformError, match=r"form\.csv in this zip file is damaged"):
        scored(data)


@pytest.fixture
def households(mark):
    """The host has its own `cough`, coded 1 and 2, and its own `weight_unit`."""
    ours = ["embedded__made_up", "made_up__cough", "weight", "visit_date", "result", "fingerprint"]
    header = ",".join(f"score__made_up-{name}" for name in ours)

    def member(key, id, cough, weight, result, lab):
        own = f"made-up 1 {mark},{cough},{weight},2025-01-31,{result},{mark}" if result else ",,,,,"
        return f"{id},{2 - (cough == 'yes')},lb,{lab},{own},{key},{key}/member[{id}]"

    return {
        "home.csv": [
            "SubmissionDate,place-village,weight,meta-instanceID,KEY,Status,ReviewState,Edits",
            "2025-02-03,Hill,99,uuid:a,uuid:a,,approved,0",
            "2025-02-03,Lake,99,uuid:b,uuid:b,,rejected,0",
            "2025-02-03,Lake,99,uuid:x,uuid:c,,edited,1",
        ],
        "home-animal.csv": ["weight,PARENT_KEY,KEY", "300,uuid:a,uuid:a/animal[1]"],
        "home-member.csv": [
            f"number,cough,weight_unit,lab_result,{header},PARENT_KEY,KEY",
            member("uuid:b", 1, "yes", 50, "high", "positive"),
            member("uuid:a", 2, "yes", 30, "high", "positive"),
            member("uuid:a", 3, "no", 30, "low", "negative"),
            member("uuid:a", 4, "no", "", "", ""),
            member("uuid:c", 5, "no", 50, "low", "negative"),
        ],
    }


@pytest.mark.parametrize("mapping", [None, "columns: {cough: {codes: {1: yes, 2: no}}}"])
def test_each_member_of_a_household_is_scored_beside_its_record(households, mapping):
    rows = scored(zipped(households), "place-village", "total", "problem", mapping=mapping)
    assert [(village, total, problem[:20]) for village, total, problem in rows] == [
        ("Lake", "2", ""),
        ("Hill", "3", ""),
        ("Hill", "1", ""),
        ("Hill", "", ""),
        ("Lake", "0", "edited on the server"),
    ]


def test_members_take_their_site_and_review_state_from_the_household(households):
    Path("map.yaml").write_text("format: 1\ncolumns: {site: village}")
    counted = report("score.yaml", zipped(households), mapping="map.yaml")
    assert [(r.site, r.period, r.screened, r.results, r.positive) for r in counted.rows] == [
        ("Hill", "2025-01", 2, {"high": 1, "low": 1}, 1),
        ("Lake", "2025-01", 1, {"high": None, "low": None}, 0),
    ]
    assert counted.left_out == {"not_screened": 1, "rejected": 1}
    reviewed = review("score.yaml", "data.zip")
    assert fates(reviewed) == {"positive": 1, "negative": 2, "not_screened": 1, "rejected": 1}
    assert "1 record was edited on the server" in reviewed.cautions[-1]


def test_a_repeat_without_its_records_is_not_counted(households):
    with pytest.raises(ScoreformError, match="Give the whole export"):
        report("score.yaml", table(*households["home-member.csv"]))
    del households["home.csv"][2]
    with pytest.raises(ScoreformError, match="belong to no record"):
        report("score.yaml", zipped(households))


def test_a_repeat_within_a_repeat_has_both_parents(mark):
    files = {
        "f.csv": ["site,meta-instanceID,KEY", "Hill,uuid:a,uuid:a"],
        "f-shed.csv": ["roof,PARENT_KEY,KEY", "none,uuid:a,uuid:a/shed[1]"],
        "f-hut.csv": [
            "roof,PARENT_KEY,KEY",
            "tin,uuid:a,uuid:a/g/hut[1]",
            "mud,uuid:a,uuid:a/g/hut[2]",
        ],
        "f-bed.csv": ["cough,weight,PARENT_KEY,KEY", "no,9,uuid:a/g/hut[2],uuid:a/g/hut[2]/bed[1]"],
    }
    assert scored(zipped(files), "site", "roof", "total") == [("Hill", "mud", "1")]


def test_of_two_embedded_scores_the_one_that_is_given_is_read(mark):
    header = (
        "score__other/embedded__other,score__other/cough,score__other/result,"
        "score__other/fingerprint,score__made_up/embedded__made_up,score__made_up/made_up__cough,"
        "score__made_up/weight,score__made_up/made_up__result,score__made_up/made_up__fingerprint"
    )
    for written in header, header.replace("score__other/", "").replace("score__made_up/", ""):
        data = table(f"{written},_uuid", f"x,no,low,{OLD},x,yes,50,high,{mark},u")
        assert scored(data, "result", "problem") == [("high", "")]


def test_kobos_workbook_has_a_sheet_for_each_repeat(mark):
    sheets = {
        "Homes": [
            ["g.site", "visit_date", "_uuid", "_validation_status", "_index"],
            ["Hill", "2025-01-02", "a", "validation_status_approved", 1],
            ["Lake", "2025-01-02", "b", "validation_status_not_approved", 2],
        ],
        "member": [
            [
                "member.tb.cough",
                "member.tb.weight",
                "_index",
                "_parent_table_name",
                "_parent_index",
            ],
            ["yes", 50, 1, "Homes", 2],
            ["no", 50, 2, "Homes", 1],
        ],
    }
    Path("data.xlsx").write_bytes(workbook(sheets))
    named = "columns: {site: g.site, cough: member.tb.cough, weight: member.tb.weight}"
    for mapping in named, f"sheet: member\n{named}":
        rows = scored("data.xlsx", "g.site", "result", mapping=mapping)
        assert rows == [("Lake", "high"), ("Hill", "low")]
    counted = report("score.yaml", "data.xlsx", mapping="map.yaml")
    assert ([row.site for row in counted.rows], counted.left_out) == (["Hill"], {"rejected": 1})


def test_an_option_of_a_multiple_choice_is_no_question(mark):
    data = table("family;family/cough;weight;_uuid", "cough rash;1;50;u", "rash;0;50;v", ";;50;w")
    with pytest.raises(ScoreformError, match=r"(?s)no column 'cough'.*XML values and headers"):
        scored(data)
    mapping = "columns: {cough: {from: family, ticked: cough, options: [rash]}}"
    assert scored(data, "result", mapping=mapping) == [("high",), ("low",), ("",)]


def test_two_fields_of_one_name_that_disagree_are_not_merged(mark):
    data = table("cough,mother-weight,child-weight,meta-instanceID", "no,60,9,uuid:1")
    with pytest.raises(ScoreformError, match="no column 'weight'"):
        scored(data)
    with pytest.raises(ScoreformError, match="could be mother-weight or child-weight"):
        scored(data, mapping="columns: {weight: {from: weight}}")
    assert scored(data, "total", mapping="columns: {weight: child-weight}") == [("1",)]


@pytest.fixture
def edited(mark):
    """Each was told `high`. The second was edited to `low`, and the third to another site."""
    return table(
        "v-site,v-visit_date,q-cough,q-weight,result,fingerprint,lab_result,FormVersion,Edits,"
        "sent__site,sent__cough,sent__result,sent__fingerprint,sent__lab_result",
        f"Hill,2025-01-02,yes,50,high,{mark},negative,2,0,,,,,",
        f"Hill,2025-01-02,no,30,low,{mark},positive,1,1,Hill,yes,high,{OLD},",
        f"Hill,2025-01-02,yes,30,high,{mark},positive,1,2,Hll,yes,high,{OLD},",
    )


def test_an_edited_record_is_scored_as_it_was_at_the_visit(edited):
    assert scored(edited, "stored_result", "result", "total", "problem") == [
        ("high", "high", "2", ""),
        (
            "low",
            "high",
            "2",
            "result: an edit on the server changed it, and this is what the worker was told",
        ),
        ("high", "high", "2", ""),
    ]


def test_an_edit_corrects_the_site_and_the_outcome_but_not_the_result(edited):
    (row,) = report("score.yaml", edited).rows
    assert (row.site, row.results, row.positive) == ("Hill", {"high": 3, "low": 0}, 2)
    reviewed = review("score.yaml", edited)
    assert (reviewed.overall.positive, reviewed.at(2).tested.value) == (2, 1)


def test_the_forms_own_working_field_is_no_first_version(mark):
    data = table("cough,weight,first__sure,result,fingerprint", f"no,50,2,low,{mark}")
    assert scored(data, "result", "problem") == [("low", "")]


def test_kobos_edited_record_is_flagged(mark):
    data = table(
        "cough;weight;result;fingerprint;_uuid;meta/rootUuid",
        f"no;50;low;{mark};a;uuid:a",
        f"no;50;low;{mark};c;uuid:b",
    )
    assert [problem[:6] for (problem,) in scored(data, "problem")] == ["", "edited"]


def test_a_question_that_an_earlier_form_lacked_is_unknown_and_no_fault(mark):
    data = table(
        "cough,weight,lab_result,fingerprint",
        f"yes,,positive,{OLD}",
        f"no,,negative,{OLD}",
        f"no,30,negative,{mark}",
        f"yes,,positive,{mark}",
    )
    reviewed = review("score.yaml", data)
    assert fates(reviewed) == {"positive": 1, "negative": 2, "problem": 1}
    assert (reviewed.intake.unasked, reviewed.overall.n_with_range) == ({"weight": 2}, 2)
    assert any("did not ask 'weight' gave 2 rows" in caution for caution in reviewed.cautions)
