"""Columns that must not become predictors."""

import numpy as np
import polars as pl
import pytest

from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from scoreform.system.errors import ScoreformError

ROW = np.arange(400)
"""The first 80 are cases."""


@pytest.fixture
def run(tmp_path):
    def run(columns, **options):
        table = pl.DataFrame({"tb": ROW < 80, "cough": (ROW < 50) | (ROW % 4 == 0), **columns})
        table.fill_nan(None).write_csv(tmp_path / "study.csv")
        return derive(tmp_path / "study.csv", Options(outcome="tb", items=2, **options))

    return run


def ward(rows):
    return np.where(np.isin(ROW, rows), "chest", np.where(ROW % 2, "east", "west"))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (ward(range(20)), "'x' is 'chest', 20 of 20 people have it, against 16% of the others"),
        (ward([*range(24), 399]), "'x' is 'chest', 24 of 25 people"),
        (ward(range(300, 400)), "'x' is 'chest', 0 of 100 people"),
        (ROW < 15, "'x' is 'yes', 15 of 15 people"),
        (np.where(ROW < 20, np.nan, ROW % 37), "'x' is blank, 20 of 20 people"),
    ],
)
def test_a_category_that_gives_the_outcome_away_stops_the_run(run, column, message):
    with pytest.raises(ScoreformError, match=message):
        run({"x": column})


@pytest.mark.parametrize(
    "rows", [range(4), range(380, 400), [*range(24), *range(394, 400)], range(78, 250)], ids=str
)
def test_chance_and_a_strong_sign_are_no_leak(run, rows):
    assert run({"x": ward(rows)}).people == 400


def test_every_leak_is_named_at_once(run):
    with pytest.raises(ScoreformError, match=r"(?s)'culture'.*'ward'.*'treated'"):
        run({"ward": ward(range(20)), "treated": ROW < 15, "culture": ROW < 80})


def test_a_telling_category_that_was_named_gets_a_warning(run):
    found = run({"xray": ward(range(20))}, require=["xray"])
    assert "xray" in found.definition.score.questions
    assert any("gives the outcome away" in warning for warning in found.warnings)


METADATA = [
    *("SubmitterName", "Edits", "FormVersion", "AttachmentsPresent", "DeviceID", "meta-audit"),
    *("_submitted_by", "__version__", "_status", "username", "record__username"),
    *("intro/enumerator", "Interviewer name", "redcap_data_access_group"),
]


def test_who_sent_a_record_is_never_a_predictor(run):
    worker = np.where((ROW < 60) | (ROW % 9 == 0), "amina", "juma")
    clinical = dict.fromkeys(("hiv_status", "drug_user", "end_stage", "status"), ROW % 3 == 0)
    found = run(dict.fromkeys(METADATA, worker) | clinical)
    assert list(found.left_out) == METADATA
    assert "amina" not in str(found.tables)
    with pytest.raises(ScoreformError, match="cannot be a predictor: it describes the record"):
        run({"SubmitterName": worker}, require=["SubmitterName"])


def test_every_bad_column_is_named_at_once(run):
    coded = np.where(ROW == 5, 999, 60 + ROW % 37)
    typed = np.where(ROW == 7, "<4", (ROW % 23).astype(str))
    outcome = np.where(ROW == 9, "maybe", np.where(ROW < 80, "yes", "no"))
    with pytest.raises(ScoreformError) as refusal:
        run({"pulse": coded, "hb": typed, "systolic": coded, "tb": outcome})
    places = {problem.place for problem in refusal.value.problems}
    assert places == {"column tb", "column pulse", "column hb", "column systolic"}
