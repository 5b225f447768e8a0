"""The command, on registers and on exports."""

import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest
from openpyxl import Workbook, load_workbook

from scoreform.releasing.release import prepare
from scoreform.tables import writing
from scoreform.tables.batch import batch
from tests.files.system import mode, posix_only
from tests.support import text_of

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
MANUAL = (EXAMPLES.parent / "registers.md").read_text("utf-8")
ADDED = "total,total_min,total_max,probability,result,problem"
BODY = """
    questions:
      cough: {ask: Cough}
      hb: {ask: Haemoglobin, unit: g/dL, range: 2 to 22, optional: yes}
    points:
      cough: {if: cough, add: 2}
      anaemia: {if: hb < 8, add: 3}
    results:
      high: {from: 2, action: Test.}
      low: {action: Reassure.}
    if_undecided: Measure it.
"""


@pytest.fixture
def run(cli):
    Path("score.yaml").write_text(text_of(BODY))

    def run(table, *options, data="data.csv", out="out.csv"):
        if table is not None:
            Path(data).write_bytes(table.encode())
        return cli("batch", "score.yaml", data, "--out", out, *options)

    return run


def written(*columns):
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]


def test_every_cell_comes_out_as_it_went_in(run):
    header = "\ufeffid,,id,Cough,HB"
    rows = ['007,"a,\n""b""", é ,YES,07.50', "1e5,=1+1,NA,n,", "1.10,,,no,12"]
    outputs = ["5,5,5,,high,", ",0,3,,undecided,", "0,0,0,,low,"]
    assert run("\n".join([header, *rows])).status == 0
    lines = map(",".join, zip([header, *rows], [ADDED, *outputs], strict=True))
    assert Path("out.csv").read_bytes().decode() == "\n".join(lines) + "\n"


def test_problems_are_counted_and_no_cell_reaches_the_terminal(run):
    table = "name,cough,hb\nAmina,Banda,80\nAmina,no,80\nAmina,yes,\n"
    done = run(table)
    assert done.status == 1
    assert "2  hb: outside 2 to 22 g/dL" in done.out
    assert not any(cell in done.out + done.err for cell in ("Amina", "Banda", "80"))
    summary = run(table, "--json").json
    assert (summary["rows"], summary["results"], summary["unscored"]) == (3, {"high": 1}, 2)


def test_the_tables_own_total_and_result_are_kept_under_other_names(run):
    done = run("cough,hb,total,Result,stored_total\nyes,9,99,positive,x\n")
    assert written("stored_total_6", "stored_Result", "stored_total", "total", "result") == [
        ("99", "positive", "x", "2", "high")
    ]
    assert "kept as stored_total_6, stored_Result" in done.out


def test_a_table_without_rows_gives_its_header(run):
    assert run("cough,hb").status == 0
    assert Path("out.csv").read_text() == f"cough,hb,{ADDED}\n"


def test_two_columns_for_one_question_are_refused(run):
    assert "2 columns are called 'cough'" in run("cough,Cough,hb\nyes,no,9\n").err


def test_in_a_spreadsheet_text_stays_text_and_numbers_stay_numbers(run):
    book = Workbook()
    book.active.append(["id", "note", "cough", "hb"])
    book.active.append(["007", "=1+1", "yes", 7.5])
    book.active["B2"].data_type = "s"
    book.save("data.xlsx")
    assert run(None, data="data.xlsx", out="out.xlsx").status == 0
    cells = [(cell.value, cell.data_type) for cell in load_workbook("out.xlsx").active[2]]
    assert cells[:5] == [("007", "s"), ("=1+1", "s"), ("yes", "s"), (7.5, "n"), (5, "n")]


def test_what_a_spreadsheet_cannot_hold_is_refused(run, monkeypatch):
    assert "Column 3 has a control character" in run("cough,hb,x\nno,9,\x07", out="out.xlsx").err
    monkeypatch.setattr(writing, "MAX_XLSX_CELLS", 10)
    assert "the limit for xlsx" in run("cough,hb\nno,9\nno,9\n", out="out.xlsx").err
    assert not Path("out.xlsx").exists()


def test_parquet_comes_out_with_its_types(run):
    table = pl.DataFrame({"cough": [True, False], "hb": [7.5, None], "visits": [[1], [2, 3]]})
    table.write_parquet("data.parquet")
    assert run(None, data="data.parquet", out="out.parquet").status == 0
    out = pl.read_parquet("out.parquet")
    assert out[table.columns].equals(table)
    assert out["result"].to_list() == ["high", "undecided"]
    assert "only Parquet can hold" in run(None, data="data.parquet").err


def test_only_an_earlier_output_is_overwritten(run):
    table = "cough,hb\nno,9\n"
    Path("notes.csv").write_text("my,notes\n")
    assert "is being read" in run(table, out="./data.csv").err
    assert "not an earlier output" in run(table, out="notes.csv").err
    assert "End the name in .csv" in run(table, out="score.yaml").err
    assert (Path("data.csv").read_text(), Path("notes.csv").read_text()) == (table, "my,notes\n")
    assert [run(table).status, run("cough,hb\nyes,9\n").status] == [0, 0]
    assert written("result") == [("high",)]


def test_an_output_that_someone_has_worked_on_is_kept(run):
    run("cough,hb\nno,9\n")
    edited = Path("out.csv").read_text().replace("low", "LOW")
    Path("out.csv").write_text(edited)
    assert (run(None).status, Path("out.csv").read_text()) == (1, edited)
    assert (run(None, "--overwrite").status, written("result")) == (0, [("low",)])


def test_a_misspelt_entry_does_not_leave_its_column_unconverted(run):
    Path("map.yaml").write_text("format: 1\ncolumns: {cuogh: {formula: hb > 1}}")
    assert "Did you mean 'cough'" in run("cough,hb\nno,9\n", "--map", "map.yaml").err


def test_a_fault_late_in_the_file_leaves_the_earlier_output_as_it_was(run):
    run("cough,hb\nno,9\n")
    assert "line 500002" in run("cough,hb\n" + "yes,9\n" * 500_000 + "yes,9,5\n").err
    assert written("result") == [("low",)]
    left = {path.name for path in Path().iterdir()}
    assert left == {"score.yaml", "data.csv", "out.csv", ".scoreform.json"}


def test_codes_one_and_two_give_a_draft_that_must_be_filled_in(run):
    table = "cough,haemoglobin level\n1,9\n2,9\n"
    assert "data-mapping.yaml: This is a draft" in run(table).err
    draft = Path("data-mapping.yaml")
    assert "This is empty" in run(table, "--map", draft).err
    assert not Path("out.csv").exists()

    filled = draft.read_text().replace('"1":', '"1": no').replace('"2":', '"2": yes')
    filled = filled.replace('from:  # Perhaps "haemoglobin level".', "from: haemoglobin level")
    draft.write_text(filled)
    assert run(table).status == 1
    assert draft.read_text() == filled
    assert run(table, "--map", draft).status == 0
    assert written("result") == [("low",), ("high",)]


def test_no_row_is_scored_from_a_column_coded_one_and_two(run):
    assert "column cough: The table is coded 1 and 2" in run("cough,hb\n1,9\n2,9\n").err
    assert not Path("out.csv").exists()


def test_words_that_are_not_understood_give_a_draft_too(run):
    assert "Say what the codes mean" in run("cough,hb\noui,9\nnon,9\n").out
    assert '"non":\n      "oui":' in Path("data-mapping.yaml").read_text()


def test_progress_is_reported_up_to_the_last_row(tmp_path):
    seen = []
    done = batch(
        "tb-hiv-auld",
        EXAMPLES / "made-up-register.csv",
        tmp_path / "out.tsv",
        progress=lambda *step: seen.append(step),
    )
    assert (done.rows, done.unscored, seen[-1][:2]) == (600, 3, ("Scoring", 600))


def test_the_manual_shows_what_the_command_prints(cli):
    done = cli("batch", "tb-hiv-auld", EXAMPLES / "made-up-register.csv", "--out", "scored.csv")
    assert done.out.startswith("Wrote 600 rows")
    assert done.out in MANUAL


def test_the_manuals_mapping_reads_a_table_with_its_own_columns(cli):
    Path("map.yaml").write_text(MANUAL.split("```yaml\n")[1].split("```")[0])
    Path("data.csv").write_text(
        "Coughing?,sex,Fever (tick),weight,Hb (g/L),Xpert,ever smoked,night sweats,weight loss,"
        "height\nno,1,,999,79,detected,no,no,no,170\n"
    )
    cli("batch", "tb-hiv-auld", "data.csv", "--out", "out.csv", "--map", "map.yaml")
    # Male 1 and anaemia 3. Temperature (6) and BMI (2) are unknown.
    assert written("total_min", "total_max") == [("4", "12")]


CENTRAL = "SubmissionDate,a-cough,b__c-hb_known,b__c-hb,total,total_min,result,fingerprint,KEY"
KOBO = "start;a/cough;b__c/hb_known;b__c/hb;total;total_min;result;fingerprint;_uuid"
OLD = "0123456789ab"


def keep_old_definition(body):
    folder = Path("build/made-up/definitions")
    folder.mkdir(parents=True)
    (folder / f"{OLD}.yaml").write_text(text_of(body))


@pytest.mark.parametrize(("header", "separator"), [(CENTRAL, ","), (KOBO, ";")])
def test_each_row_of_an_export_is_checked_by_the_definition_that_it_names(run, header, separator):
    keep_old_definition(BODY.replace("from: 2", "from: 3"))
    new = prepare("score.yaml").fingerprint
    rows = [
        f"t,yes,yes,9.125,2.0,2,low,{OLD},k",
        f"t,yes,yes,9,2,2,high,{new},k",
        f"t,no,no,,,0,undecided,{new},k",
        f"t,yes,yes,9,2,2,high,{OLD},k",
        f"t,yes,yes,9,999,2,high,{new},k",
        f"t,yes,no,,2,2,high,{new},k",
        f"t,,yes,9,2,2,high,{new},k",
        "t,yes,yes,9,2,2,high,ffffffffffff,k",
        "t,yes,yes,9,2,2,high,../../score,k",
    ]
    done = run("\n".join([header, *rows]).replace(",", separator), "--json")
    cough = header.split(separator)[1]
    assert written("stored_result", "result", "problem") == [
        ("low", "low", ""),
        ("high", "high", ""),
        ("undecided", "undecided", ""),
        ("high", "low", "result: the stored value differs from this one"),
        ("high", "high", "total: the stored value differs from this one"),
        ("high", "high", "total: the stored value differs from this one"),
        ("high", "", f"{cough}: blank or unknown, but an answer is needed"),
        ("high", "", "fingerprint: no definition ffffffffffff was found, so give its build folder"),
        ("high", "", "fingerprint: blank or unreadable"),
    ]
    assert (done.status, done.json["differing"], done.json["unscored"]) == (1, 3, 3)


def test_a_question_that_the_export_left_out_is_not_taken_for_unknown(run):
    keep_old_definition(BODY.replace("hb", "old_hb"))
    run(f"{CENTRAL}\nt,yes,,,2,2,high,{OLD},k\n")
    advice = "export again with 'Include fields not in the published Form', or use download"
    assert written("result", "problem") == [("", f"old_hb: no such column, so {advice}")]


def test_a_field_that_moved_between_groups_is_read_from_either_column(run):
    new = prepare("score.yaml").fingerprint
    rows = f'yes,,9,high,{new}\n"",no,9,low,{new}\n'
    assert run(f"a/cough,b/cough,hb,result,fingerprint\n{rows}").status == 0


@posix_only
@pytest.mark.parametrize("out", ["out.csv", "out.xlsx", "out.parquet"])
def test_the_output_is_private_and_can_be_written_again(run, out):
    for table in "cough,hb\nno,9\n", "cough,hb\nyes,7\n":
        assert run(table, out=out).status == 0
    assert mode(out) == 0o600


@posix_only
def test_a_draft_mapping_is_private_and_is_not_written_through_a_link(run):
    run("cough,hb\n1,9\n2,9\n")
    draft = Path("data-mapping.yaml")
    assert mode(draft) == 0o600
    draft.unlink()
    draft.symlink_to("elsewhere.yaml")
    assert "coded 1 and 2" in run(None).err
    assert (draft.is_symlink(), draft.exists()) == (True, False)


@contextmanager
def half_way(out, rows, pattern, *launcher):
    """A run that has begun to fill a file. Its temporary files go in this folder too."""
    Path("data.csv").write_text("cough,hb\n" + "no,7.5\n" * rows)
    command = [*launcher, sys.executable, "-m", "scoreform", "batch", "score.yaml", "data.csv"]
    environment = os.environ | {"TMPDIR": str(Path.cwd())}
    with subprocess.Popen([*command, "--out", out], env=environment) as process:
        while not (begun := [path for path in Path().glob(pattern) if path.stat().st_size]):
            assert process.poll() is None
            time.sleep(0.01)
        assert mode(begun[0]) == 0o600
        yield process


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize(
    ("name", "left"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGHUP", 0), ("SIGKILL", 1)]
)
def test_a_run_that_is_stopped_half_way_leaves_the_earlier_output(run, name, left):
    run("cough,hb\nyes,9\n")
    before = Path("out.csv").read_bytes()
    with half_way("out.csv", 20_000_000, "*.part") as process:
        process.send_signal(getattr(signal, name))
    assert Path("out.csv").read_bytes() == before
    assert len(list(Path().glob("*.part"))) == left


@pytest.mark.slow
@posix_only
def test_hanging_up_twice_leaves_no_rows_in_a_spreadsheets_temporary_file(run):
    with half_way("out.xlsx", 20_000, "openpyxl.*") as process:
        process.send_signal(signal.SIGHUP)
        time.sleep(0.001)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 129
    assert {path.name for path in Path().iterdir() if path.is_file()} == {"score.yaml", "data.csv"}


@pytest.mark.slow
@posix_only
def test_under_nohup_a_hang_up_does_not_stop_the_run(run):
    with half_way("out.csv", 5_000_000, "*.part", "nohup") as process:
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, Path("out.csv").read_bytes().count(b"\n")) == (0, 5_000_001)
