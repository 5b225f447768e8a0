import pytest
from babel.messages.pofile import read_po as read_with_babel

from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.library import load
from scoreform.definition.texts import score_texts
from scoreform.i18n.localised import WORDING
from scoreform.i18n.po import read_po
from scoreform.i18n.texts import fixed_texts
from scoreform.i18n.translation import available_languages
from scoreform.releasing.release import prepare
from scoreform.system.resources import SCORES
from scoreform.targets.xlsform.forms import score_form

SHIPPED = {
    "tb-hiv-auld": ["en", "ar", "fr", "pt", "sw"],
    "tb-empiric-baik": ["en", "ar", "fr", "pt", "sw"],
    "tb-hiv-auld-no-hb": ["en", "ar", "fr", "pt", "sw"],
    "tb-hiv-visit": ["en", "fr"],
    "child-wasting-who": ["en", "fr"],
    "child-imci-who": ["en", "fr"],
    "tbm-screen-dong": ["en", "vi"],
    "hcv-hiv-buyze": ["en", "km"],
}
FILES = sorted([*WORDING.glob("*.po"), *SCORES.glob("translations/*.po")])


def own_texts(definition):
    """Not those that come, already translated, from a score that it adapts or uses."""
    others = *lineage(definition)[:-1], *definition.used
    brought = {text.source for other in others for text in score_texts(other.score)}
    return [text for text in score_texts(definition.score) if text.source not in brought]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_shipped_file_is_in_step_with_its_texts_and_says_how_it_was_made(path):
    *score, language = path.stem.split(".")
    texts = own_texts(load(*score)) if score else fixed_texts()

    file = read_po(path, language)

    assert {(m.place, m.source) for m in file.messages} == {(t.place, t.source) for t in texts}
    assert "Model-translated" in " ".join(file.header.comments)
    with path.open("rb") as plain:
        assert len(read_with_babel(plain, abort_invalid=True)) == len(texts)


@pytest.mark.slow_except("tb-hiv-auld", "tb-empiric-baik")
@pytest.mark.parametrize(("score", "languages"), SHIPPED.items())
def test_a_score_makes_a_form_in_its_languages_and_none_counts_as_reviewed(score, languages):
    english, *others = localisations = prepare(score, languages).localisations

    assert list(available_languages(load(score))) == languages
    assert english.reviewed
    assert not any(localised.reviewed for localised in others)
    assert score_form(localisations).xml.count("<translation ") == len(languages)


@pytest.mark.parametrize(
    ("language", "negation"),
    [("fr", "Ne commencez pas"), ("pt", "Não inicie"), ("sw", "Usianzishe"), ("ar", "لا تبدأ")],
)
def test_high_risk_still_forbids_preventive_therapy(language, negation):
    (localised,) = prepare("tb-hiv-auld", [language]).localisations

    decisions = localised.program.decisions
    assert negation in decisions["result"].results["high"].action
    assert negation in decisions["result.serious"].results["serious"].action
