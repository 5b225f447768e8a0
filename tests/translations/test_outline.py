"""The outline, which `show`, `diff`, the pack and the local page all read."""

import pytest

from scoreform.definition.library import load
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.outline import outline
from scoreform.i18n.words import Words
from scoreform.program.nodes import Node

AULD = "tb-hiv-auld"


def test_a_line_has_its_words_and_the_keys_at_which_they_are_written():
    entries = {e.reference: e for e in outline(Words(LocalisedScore(load(AULD).program)))}
    anaemia, moderate = entries["Item “Severe anaemia”"], entries["Result “Moderate risk”"]
    assert [(line.when, line.then) for line in anaemia.lines] == [("Haemoglobin below 8 g/dL", "3")]
    assert set(anaemia.terms) == {("points", "anaemia", "add"), ("points", "anaemia", "if")}
    assert moderate.terms["results", "moderate", "from"].words == "a total of 2 or more"


def test_a_kind_of_node_without_words_is_not_left_out_silently():
    program = load(AULD).program.with_nodes([Node(name="new")])
    with pytest.raises(NotImplementedError, match="no words for a Node"):
        outline(Words(LocalisedScore(program)))
