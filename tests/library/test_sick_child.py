from itertools import product

import pytest

from scoreform import ScoreformError, api


@pytest.fixture(scope="module")
def imci():
    return api.load("child-imci-who")


def child(imci, **signs):
    """A boy of 12 months and 10 kg, with only these signs."""
    return api.evaluate(imci, {**imci.program.examples[0], **signs})


def test_dehydration_needs_two_signs_of_its_row(imci):
    states = ["calm", "restless", "lethargic"]
    pinches, drinks = ["at_once", "slowly", "very_slowly"], ["normally", "eagerly", "poorly"]
    for state, eyes, pinch, drink in product(range(3), [0, 2], range(3), range(3)):
        grades = state, eyes, pinch, drink
        expected = "severe" if grades.count(2) >= 2 else "some" if grades.count(0) <= 2 else "none"
        found = child(
            imci,
            diarrhoea=True,
            long_diarrhoea=False,
            blood_in_stool=False,
            restless=states[state] == "restless",
            lethargic=states[state] == "lethargic",
            sunken_eyes=bool(eyes),
            skin_pinch=pinches[pinch],
            drinking=drinks[drink],
        )
        assert found.results["dehydration"] == expected, grades


def test_a_dose_follows_the_weight_and_is_never_guessed(imci):
    def action(weight):
        signs = {"fever": True, "stiff_neck": False, "long_fever": False}
        found = child(imci, **signs, malaria_test="positive", age=48, weight=weight)
        return next(action for action in found.actions if "artemether" in action)

    assert "20/120 mg, 1 tablet" in action(14.9)
    assert "20/120 mg, 2 tablet" in action(15)
    assert "not known" in action(25)
    assert "not known" in action(None)


def test_a_child_with_oedema_is_still_weighed_for_a_dose(imci):
    found = child(imci, oedema=True, fever=True, stiff_neck=True, long_fever=False, weight=8)

    assert (found.results["wasting"], found.calculated["z"]) == ("oedema", None)
    assert any("ceftriaxone, 800 mg" in action for action in found.actions)


FEVER = {"fever": True, "stiff_neck": False, "long_fever": False, "malaria_test": "positive"}
COUGH = dict.fromkeys(["stridor", "indrawing", "wheeze", "long_cough", "oximeter"], False) | {
    "cough": True,
    "respiratory_rate": 30,
}
DRY = dict.fromkeys(["long_diarrhoea", "blood_in_stool", "restless"], False) | {
    "diarrhoea": True,
    "sunken_eyes": True,
    "skin_pinch": "very_slowly",
    "drinking": "poorly",
}


@pytest.mark.parametrize(
    ("signs", "said", "not_said"),
    [
        (FEVER | {"stiff_neck": True, "convulsions": True}, "ceftriaxone", "ampicillin"),
        (FEVER | {"convulsions": True}, "Inject ampicillin", "ceftriaxone"),
        (FEVER | COUGH | {"oximeter": True, "oxygen": 80}, "artesunate", "artemether"),
        (COUGH | {"indrawing": True, "muac": 100}, "inject ampicillin", "amoxicillin"),
        (COUGH | {"indrawing": True, "height": None}, "amoxicillin", "ampicillin"),
        (COUGH | {"respiratory_rate": 0}, "Open the airway", "soothe"),
        (DRY | {"muac": 100}, "Refer urgently to hospital.", "Plan C"),
        (DRY, "Start fluids by Plan C", "to hospital"),
    ],
)
def test_of_two_treatments_that_conflict_only_one_is_given(imci, signs, said, not_said):
    actions = " ".join(child(imci, **signs).actions)

    assert said in actions
    assert not_said not in actions


def test_a_weight_that_is_too_high_for_the_age_gives_no_dose(imci):
    signs = FEVER | {"stiff_neck": True, "age": 6, "height": None}

    assert child(imci, **signs, weight=16.4).calculated["ceftriaxone"] == 1640
    with pytest.raises(ScoreformError, match="too high for the age"):
        child(imci, **signs, weight=28)


@pytest.mark.parametrize("sign", [{"stridor": True}, {"respiratory_rate": 5}])
def test_a_breathing_emergency_does_not_wait_for_the_answers_on_nutrition(imci, sign):
    given = {**imci.program.examples[0], **COUGH, **sign}
    del given["oedema"]

    assert "refer urgently" in api.evaluate(imci, given).actions[0].lower()
