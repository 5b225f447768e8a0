"""YAML as people save and mistype it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoreform import ScoreformError
from scoreform.definition.document import parse_document, read_document, to_yaml
from scoreform.definition.library import library_ids, load
from scoreform.definition.loading import define
from scoreform.system.resources import SCORES

AULD = (SCORES / "tb-hiv-auld.yaml").read_text("utf-8")


def problems_in(text):
    with pytest.raises(ScoreformError) as refusal:
        define(parse_document(text, "score.yaml"))
    return refusal.value.problems


def test_scalars_stay_as_they_were_typed():
    data = parse_document("a: no\nb: 1.10\nc: 012\nd: ~\ne: 2020-01-01", "x").data
    assert data == {"a": "no", "b": "1.10", "c": "012", "d": "~", "e": "2020-01-01"}


def test_a_repeated_key_names_both_lines():
    (problem,) = parse_document("a: 1\nb: 2\na: 3", "x").problems
    assert (problem.line, "line 1" in problem.cause) == (3, True)


def test_a_decimal_comma_in_braces_is_not_read_as_37():
    (problem,) = problems_in(AULD.replace("{temperature: 37.5,", "{temperature: 37,5,"))
    assert "decimals with a point" in problem.fix


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("title: TB: a score", "double quotes"),
        ("questions:\n\tcough: x", "tabs"),
        ("```yaml\nformat: 1", "```"),
        ("title: *bold*", "quotes"),
        ("title: !important", "quotes"),
        ("a: 1\n---\nb: 2", "Remove"),
        ("just text", "key: value"),
        ("", "key: value"),
        ("a: \x00", "UTF-8"),
    ],
)
def test_broken_yaml_gets_advice(text, advice):
    assert advice in problems_in(text)[0].fix


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(tmp_path):
    path = tmp_path / "saved in Notepad é.yaml"
    path.write_bytes(AULD.replace("\n", "\r\n").replace("id: ", "id:\xa0").encode("utf-8-sig"))
    assert load(path).score == load("tb-hiv-auld").score


def test_another_encoding_is_named_with_its_line(tmp_path):
    path = tmp_path / "score.yaml"
    path.write_bytes("format: 1\nunit: °C".encode("cp1252"))
    with pytest.raises(ScoreformError, match="line 2: This is not UTF-8"):
        read_document(path)


def test_aliases_and_merges_are_written_out():
    data = parse_document("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "x").data
    assert data["b"] == {"p": "1", "q": "3"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 30 + "]" * 30, "nested more than 20"),
        ("a: " + "[" * 100_000, "nesting"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "aliases",
        ),
        ("a: &a [*a]", "Nothing above"),
    ],
    ids=["deep", "deeper", "exploding", "circular"],
)
def test_a_file_past_the_limits_is_refused(text, cause):
    assert cause in problems_in(text)[0].cause


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "score.yaml"
    path.write_text("#" * 9_000_000)
    with pytest.raises(ScoreformError, match="larger than the limit"):
        load(path)


@pytest.mark.parametrize("name", library_ids())
def test_the_resolved_definition_reads_back_as_the_same_score(name):
    definition = load(name)
    assert (
        define(parse_document(definition.resolved(), "x")).score.data() == definition.score.data()
    )


TEXT = st.text(
    st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\xa0"), max_size=30
)


@given(st.dictionaries(TEXT, TEXT, min_size=1))
def test_any_text_survives_writing_and_reading(data):
    assert parse_document(to_yaml(data), "x").data == data


@given(st.data())
def test_a_damaged_definition_is_read_or_refused_with_a_place(data):
    text = AULD
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text(" \n:-{}[],&*#'\"0.9ax<=é\t", max_size=4))
        text = text[:start] + noise + text[start + data.draw(st.integers(0, 30)) :]
    try:
        assert define(parse_document(text, "score.yaml")).score.questions
    except ScoreformError as error:
        refusal = error
        assert all(p.file == "score.yaml" and p.line and p.fix for p in refusal.problems)


JUNK = st.recursive(
    st.sampled_from(["", "x", "1", "yes", "total", "0 to 1", "a.b", "[Choice]"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["if", "x", "[key]"]), inner)
    ),
)


@given(st.data())
def test_any_value_under_any_key_is_read_or_refused(data):
    document = parse_document(AULD, "score.yaml")
    *way, last = data.draw(st.sampled_from([key for key in document.origins if key]))
    parent = document.data
    for step in way:
        parent = parent[step]
    parent[last] = data.draw(JUNK)
    try:
        assert define(document).score.results
    except ScoreformError as error:
        refusal = error
        assert all(problem.line for problem in refusal.problems)
