"""Against other programs' results on public data."""

import numpy as np
import pytest

from scoreform.definition.library import load
from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from tests.support import study_data


def test_firth_matches_logistf():
    found = derive(study_data("sex2.csv"), Options(outcome="case", method="firth"))
    logistf = [0.120254, -1.105981, -0.068817, 2.268875, -2.111408, -0.788317, 3.096013]
    ours = [row["coefficient"] for row in found.tables["coefficients"]]
    assert ours == pytest.approx(logistf, abs=1e-5)


@pytest.mark.slow
def test_baiks_odds_ratios_are_near_table_2(tmp_path):
    """The public file has 20 more people than the paper, and less complete HIV records."""
    mapping = tmp_path / "count.yaml"
    mapping.write_text(
        "format: 1\ncolumns:\n  symptoms: {formula: cough + fever + weight_loss + night_sweats}\n"
    )
    options = Options(outcome="tb", method="lasso")
    tables = derive(study_data("baik-south-africa.csv"), options, mapping=mapping).tables
    table_2 = {
        "age_group: [25,35)": [(2.3, 1.64, 3.23), (2.66, 1.72, 4.11)],
        "age_group: [45,55)": [(1.6, 1.15, 2.24), (1.28, 0.84, 1.97)],
        "symptoms: 2": [(2.27, 1.72, 3.00), (1.92, 1.40, 2.64)],
        "symptoms: 4 or more": [(14.84, 9.52, 23.12), (10.00, 6.08, 16.46)],
        "diabetes: yes": [(1.11, 0.62, 1.99), (2.02, 0.92, 4.42)],
        "over_14_days: yes": [(3.02, 2.41, 3.79), (2.41, 1.83, 3.16)],
    }
    for place, name in enumerate(["unadjusted_odds_ratios", "odds_ratios"]):
        ours = {row["term"]: (row["odds_ratio"], row["low"], row["high"]) for row in tables[name]}
        for term, published in table_2.items():
            assert ours[term] == pytest.approx(published[place], rel=0.11)


def test_the_latent_classes_match_randomlca():
    tests = ["Q.wave", "History", "LDH", "CPK"]
    options = Options(method="latent-class", test=tests, count="freq", independent=True)
    tables = derive(study_data("myocardial-tests.csv"), options).tables
    sensitivity, specificity = np.reshape([row["estimate"] for row in tables["tests"]], (4, 2)).T
    assert sensitivity == pytest.approx([0.767, 0.791, 0.828, 1], abs=1e-3)
    assert 1 - specificity == pytest.approx([0, 0.195, 0.027, 0.196], abs=1e-3)
    (classes,) = tables["latent_classes"]
    assert classes["prevalence"] == pytest.approx(0.458, abs=1e-3)
    assert classes["log_likelihood"] == pytest.approx(-180.70, abs=0.005)


@pytest.mark.parametrize(
    ("table", "fasterrisk"), [("mammo", 0.46302), ("breastcancer", 0.08263), ("mtoto", 0.19759)]
)
def test_optimal_fits_as_well_as_fasterrisk(table, fasterrisk):
    found = derive(study_data(f"derive/{table}.csv"), Options(outcome="y", items=5))
    assert found.log_loss <= fasterrisk


def test_the_librarys_derived_score_is_what_its_command_makes(cli):
    published = load("tb-child-smith").score
    command = published.notes[0].removeprefix("Made with: scoreform ").split()
    found = cli(command[0], study_data(command[1]), *command[2:], "--json").json
    made = load(found["out"]).program

    def logic(program):
        items = {item.branches for item in program.items.values()}
        return items, program.decision.branches

    # The library's version keeps the probability from before the shrinking.
    slope = load(found["out"]).score.data()["probability"].removeprefix("logistic(").split()[0]
    assert "0.53767 * total" in published.data()["probability"]
    assert float(slope) == pytest.approx(0.53767 * found["shrinkage"], abs=1e-5)
    assert logic(made) == logic(load("tb-child-smith").program)
    assert f"AUROC was {found['auroc']:.2f}" in published.accuracy[0]
