import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from scoreform.definition.library import load
from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from tests.derive.studies import drawn

METHODS = ["optimal", "stepwise", "lasso", "firth", "skj", "tree", "logistic"]
COMMAND = ("derive", "study.csv", "--outcome", "tb", "--out", "new.yaml")


def clinic(people=400, **more):
    random = np.random.default_rng(0)
    cough, hb = random.random(people) < 0.4, random.normal(11, 2.5, people).round(1)
    xray = random.choice(["Clear", "Miliary", "Other"], people)
    tb = drawn(random, 2.0 * cough + 2.5 * (hb < 9) + 3 * (xray == "Miliary") - 3.5)
    return pl.DataFrame({"tb": tb.astype(int), "cough": 1 * cough, "hb": hb, "xray": xray, **more})


@pytest.fixture
def run(cli, tmp_path):
    def run(table, *options):
        table.write_csv(tmp_path / "study.csv")
        return cli(*COMMAND, *options)

    return run


@pytest.mark.parametrize("method", METHODS)
def test_the_written_definition_is_the_fitted_model(cli, run, method):
    found = run(clinic(), "--method", method, "--json").json
    assert found["auroc"] > 0.7
    assert cli("check", "new.yaml").status == 0
    assert cli("batch", "new.yaml", "study.csv", "--out", "scored.csv").status == 0
    scored = pl.read_csv("scored.csv")
    if method == "tree":
        high = [leaf for leaf in found["tables"]["leaves"] if leaf["result"] == "high"]
        assert (scored["result"] == "high").sum() == sum(leaf["people"] for leaf in high)
    else:
        risk = scored["probability"].to_numpy()
        assert risk.mean() == pytest.approx(scored["tb"].mean(), abs=1e-4)
        unshrunk = np.log(risk / (1 - risk)) / found["shrinkage"]
        fitted = GLM(scored["tb"].to_numpy(), np.ones(400), Binomial(), offset=unshrunk).fit()
        assert -fitted.llf / 400 == pytest.approx(found["log_loss"], abs=5e-5)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["optimal", "firth", "skj", "tree"])
def test_headings_of_any_spelling_build_at_once(cli, run, method):
    table = clinic().with_columns(pl.col("xray").replace({"Miliary": "<5 ${a}", "Other": "2"}))
    names = {"cough": "Total", "hb": "1ère Hb (g/dL) <script>", "xray": "Рентген"}
    assert run(table.rename(names), "--method", method).status == 0
    asked = {question.ask for question in load("new.yaml").score.questions.values()}
    assert {names["hb"], names["xray"]} <= asked <= set(names.values())
    assert cli("build", "new.yaml").status == 0


def test_the_report_keeps_headings_as_text_and_gives_their_mapping(run, tmp_path):
    run(clinic().rename({"hb": "<script>"}))
    report = (tmp_path / "new-report.html").read_text(encoding="utf-8")
    assert "<script>" not in report
    assert "under_script_over: &lt;script&gt;" in report


def test_it_is_marked_as_derived_and_not_validated(run):
    run(clinic())
    score = load("new.yaml").score
    assert (score.id, score.status) == ("new", "derived")
    assert "not externally validated" in score.not_for


def test_an_unknown_answer_leaves_the_result_open(cli, run):
    run(clinic(), "--items", "3")
    found = cli("evaluate", "new.yaml", "cough=no", "xray=clear", "hb=unknown", "--json").json
    assert (found["result"], found["total"]) == ("undecided", None)


def test_the_command_in_the_notes_makes_the_same_file_again(cli, run, tmp_path):
    table = clinic().with_columns(pl.when(pl.int_range(400) % 9 > 0).then("cough"))
    run(table, "--cut", "hb=8,9.5", "--sign", "hb=-", "--require", "xray", "--seed", "7")
    first = (tmp_path / "new.yaml").read_bytes()
    noted = load("new.yaml").score.notes[1].removeprefix("Made with: scoreform ")
    assert cli(*noted.split(), "--out", "new.yaml").status == 0
    assert (tmp_path / "new.yaml").read_bytes() == first


def test_an_edited_definition_is_not_overwritten(run, tmp_path):
    run(clinic())
    edited = (tmp_path / "new.yaml").read_bytes().replace(b"ask: cough", b"ask: Coughing?")
    (tmp_path / "new.yaml").write_bytes(edited)
    assert "not an earlier output" in run(clinic()).err
    assert (tmp_path / "new.yaml").read_bytes() == edited


def test_columns_that_describe_nobody_are_left_out_with_a_reason(run):
    rows = np.arange(400)
    table = clinic(
        fold=rows % 5,
        serial=np.random.default_rng(0).permutation(400) + 1000,
        who=[f"Person {row}" for row in rows],
        seen=[f"2025-01-{1 + row % 9:02}" for row in rows],
        skin_fold=rows % 23,
    )
    found = run(table, "--json")
    assert found.json["left_out"].keys() == {"fold", "serial", "who", "seen"}
    assert "like an ID" in found.json["left_out"]["serial"]
    assert "Person" not in found.out


def test_a_column_can_be_excluded(run):
    run(clinic(), "--exclude", "Cough")
    assert "cough" not in load("new.yaml").score.questions


def test_a_table_as_people_type_it_gives_the_same_score(cli, run, tmp_path):
    expected = run(clinic(), "--json").json["tables"]
    typed = clinic().with_columns(
        pl.col("tb").replace_strict({1: "Positive", 0: "negative "}),
        pl.col("cough").replace_strict({1: "Yes", 0: "NO"}),
    )
    text = typed.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
    (tmp_path / "study.csv").write_bytes(f"Clinic study\r\n\r\n{text}".encode("utf-8-sig"))
    assert cli(*COMMAND, "--json").json["tables"] == expected


def test_rows_with_no_outcome_are_counted_and_left_out(run):
    found = run(clinic().with_columns(pl.when(pl.int_range(400) >= 30).then("tb")), "--json").json
    assert found["people"] == 370
    assert "Left out, with no outcome: 30 of the people." in found["warnings"]


def with_cell(column, text):
    cell = pl.when(pl.int_range(400) == 6).then(pl.lit(text))
    return clinic().with_columns(cell.otherwise(pl.col(column).cast(str)).alias(column))


def test_a_name_typed_among_the_categories_reaches_no_output(run, tmp_path):
    said = run(with_cell("xray", "Amina Yusuf"), "--method", "logistic").out
    assert "Taken as unknown in 'xray'" in said
    written = "".join(path.read_text("utf-8") for path in tmp_path.glob("new*"))
    assert "xray" in written
    assert "amina" not in (said + written).lower()


def test_someone_in_the_table_twice_is_refused(run):
    twice = clinic().with_columns(client_id=pl.int_range(400) // 2)
    assert "200 of the rows repeat an earlier ID" in run(twice).err
    assert run(twice, "--exclude", "client_id").status == 0


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (clinic(20), [], "Too few events"),
        (clinic().clear(), [], "no rows"),
        (clinic().with_columns(treated=pl.col("tb")), [], "leaks. These alone have an AUROC near"),
        (clinic().with_columns(dose=pl.when(pl.col("tb") == 0).then("hb")), [], "'dose' (1.00)"),
        (clinic().with_columns(pl.col("tb") + 1), [], "--positive"),
        (with_cell("tb", "unclear"), ["--positive", "1"], "and one other value"),
        (with_cell("hb", "<4"), [], "column hb: There is no plain number in data row 7"),
        (with_cell("hb", "999"), [], "A code for a missing value"),
        (with_cell("cough", "9"), [], "A code for a missing value"),
        (clinic(), ["--exclude", "couhg"], "Did you mean 'cough'?"),
        (clinic(), ["--cut", "hb=80"], "does not divide"),
        (clinic(), ["--sign", "xray=+"], "no direction"),
        (clinic(), ["--require", "hb", "--exclude", "hb"], "rule it out"),
        (clinic().with_columns(place=pl.col("tb")), ["--site", "place"], "too few events"),
        (clinic().select("tb", id=pl.int_range(400)), [], "No column can be a predictor"),
    ],
)
def test_a_misleading_table_gets_a_plain_message(run, tmp_path, table, options, message):
    found = run(table, *options)
    assert found.status == 1
    assert message in found.err
    assert [path.name for path in tmp_path.iterdir()] == ["study.csv"]


@pytest.mark.parametrize(
    "options",
    [
        ["--smote"],
        ["--penalty", "lasso"],
        ["--sensitivity", "90"],
        ["--items", "0"],
        ["--cut", "8"],
        ["--cut", "hb=8", "--cut", "hb=11"],
    ],
)
def test_options_that_make_no_sense_are_wrong_usage(run, options):
    assert run(clinic(), *options).status == 2


def test_without_the_extra_it_says_how_to_install_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "firthmodels", None)
    assert 'pip install ".[derive]"' in run(clinic()).err


def test_the_default_method_loads_no_heavy_library(tmp_path):
    clinic().write_csv(tmp_path / "study.csv")
    command = [sys.executable, "-X", "importtime", "-m", "scoreform", *COMMAND]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "numpy" in imports.stderr
    assert not {"sklearn", "scipy", "statsmodels"} & set(imports.stderr.split())


def test_a_site_is_scored_by_a_fit_to_the_others(cli, run):
    table = clinic(900, town=np.repeat(["North", "South", "West"], 300))
    north, *_ = run(table, "--site", "town", "--json").json["tables"]["sites"]
    run(table[300:].drop("town"))
    table[:300].write_csv("north.csv")
    cli("batch", "new.yaml", "north.csv", "--out", "scored.csv")
    scored = pl.read_csv("scored.csv")
    assert north["auroc"] == pytest.approx(roc_auc_score(scored["tb"], scored["total"]))


def test_tests_alone_give_their_accuracy_and_a_score_of_their_results(cli, tmp_path):
    # The expected counts of 10,000 people: half are ill, and each test is right 90% of the time.
    (tmp_path / "t.csv").write_text(
        "a,b,c,n\n1,1,1,3650\n0,0,0,3650\n1,1,0,450\n1,0,1,450\n0,1,1,450\n"
        "1,0,0,450\n0,1,0,450\n0,0,1,450\n"
    )
    command = "derive t.csv --method latent-class --test a --test b --test c --count n --out t.yaml"
    assert "cannot settle their own accuracy" in cli(*command.split()).err
    found = cli(*command.split(), "--independent", "--json").json
    assert [row["estimate"] for row in found["tables"]["tests"]] == pytest.approx([0.9] * 6, 1e-3)
    assert [row["points"] for row in found["tables"]["points"]] == [1, 1, 1]
    assert (found["cutoff"], found["accuracy"]) == (2, None)


def noise(path, tests=()):
    random = np.random.default_rng(0)
    columns = {f"number_{n}": random.normal(size=600) for n in range(6)}
    columns |= {f"answer_{n}": 1.0 * (random.random(600) < 0.4) for n in range(14)}
    columns["answer_0"][:100] = np.nan
    ill = random.random(600) < 0.3
    results = {test: ill ^ (random.random(600) < 0.1) for test in tests} or {"y": ill}
    pl.DataFrame(columns | results).write_csv(path / "noise.csv")
    return path / "noise.csv"


@pytest.mark.parametrize(
    "options",
    [
        {},
        *(pytest.param({"method": method}, marks=pytest.mark.slow) for method in METHODS[1:]),
        pytest.param({"validation": "bootstrap"}, marks=pytest.mark.slow),
        pytest.param({"method": "latent-class", "test": ("a", "b", "c")}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_on_pure_noise_the_auroc_is_near_a_half(tmp_path, options):
    tests = options.get("test", ())
    found = derive(noise(tmp_path, tests), Options(outcome=None if tests else "y", **options))
    assert found.accuracy.auroc == pytest.approx(0.5, abs=0.06)
    assert "no better than chance" in found.warnings[0]


@pytest.fixture
def small_forests(monkeypatch):
    monkeypatch.setattr("scoreform.derive.compare.FOREST_TREES", 20)


@pytest.mark.slow
@pytest.mark.usefixtures("small_forests")
def test_the_eleven_models_find_nothing_in_noise_even_with_smote(tmp_path):
    chosen = [f"{kind}_{n}" for kind in ("number", "answer") for n in range(3)]
    found = derive(
        noise(tmp_path), Options(outcome="y", predictor=chosen, compare=True, smote=True)
    )
    assert [one.measures["auroc"] for one in found.comparison] == pytest.approx(
        [0.5] * 12, abs=0.07
    )


@pytest.mark.slow
@pytest.mark.usefixtures("small_forests")
def test_oversampling_leaves_the_probabilities_at_the_true_prevalence(run):
    table = clinic(idle=np.arange(400) % 2).filter((pl.col("tb") == 0) | (pl.int_range(400) < 150))
    found = run(table, "--compare", "--smote", "--json").json
    assert len(found["comparison"]) == 12
    for model in found["comparison"]:
        assert model["measures"]["mean_risk"] == pytest.approx(table["tb"].mean(), abs=0.04)
        assert model["measures"]["auroc"] > 0.75
        assert min(model["importance"], key=model["importance"].get) == "idle"
