from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scoreform.expressions.nodes import to_text
from scoreform.expressions.parser import parse
from scoreform.reference.evaluator import number
from scoreform.system.errors import InvalidValueError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * 4", "14"),
        ("10 - 4 - 3", "3"),
        ("24 / 4 / 2", "3"),
        ("-2^2", "-4"),
        ("(-2)^2", "4"),
        ("2^3^2", "512"),
        ("2^-1", "0.5"),
        ("0.1 + 0.2", "0.3"),
        ("3 × 2 − 1", "5"),
        ("min(3, 1, 2) + max(1, 5) + abs(-2)", "8"),
        ("sqrt(16) + log10(1000) + log2(8) + ln(1) + exp(0)", "11"),
        ("logistic(0)", "0.5"),
        ("logistic(-999999999)", "0"),
    ],
)
def test_arithmetic_is_as_at_school(text, value):
    assert round(number(parse(text), {}), 20) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a or b and not c", "a or (b and (not c))"),
        ("25 <= age < 45", "25 <= age and age < 45"),
        ("max(points.a, points.b) >= 3", "points.a >= 3 or points.b >= 3"),
        ("max(points.a, points.b) < 3", "points.a < 3 and points.b < 3"),
        (
            "min(points.a, points.b) = 0",
            "(points.a >= 0 and points.b >= 0) and (points.a <= 0 or points.b <= 0)",
        ),
        ("sex is not male", "not (sex is male)"),
        ("Age ≥ 50 AND Fever", "age >= 50 and fever"),
    ],
)
def test_conditions_mean_what_they_say(text, meaning):
    assert parse(text) == parse(meaning)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("temperature > 37,5", "decimals with a point"),
        ("probability >= 40%", "40% is 0.4"),
        ("a == 1", "single ="),
        ("a => 1", ">="),
        ("a && b", "'and'"),
        ("sex = 'male'", "sex is male"),
        ("${age} > 1", "without ${ }"),
        ("weight > 50 kg", "without units"),
        ("log(x)", "ln, log2 or log10"),
        ("sqr(x)", "Did you mean 'sqrt'?"),
        ("(a + b", "close every bracket"),
        ("min(a)", "comma"),
        ("__import__('os')", "Use one of"),
        ("(" * 900 + "1" + ")" * 900, "calculated values"),
        ("+".join("1" * 900), "calculated values"),
    ],
    ids=lambda text: text[:30],
)
def test_a_slip_is_met_with_what_to_type(text, advice):
    with pytest.raises(InvalidValueError) as refusal:
        parse(text)
    assert advice in refusal.value.fix


TOKENS = "a b 1 0.5 -2 + - * / ^ ( ) ( ) , < >= = != and or not is min ln points.a 1e5 . é"


@given(st.lists(st.sampled_from(TOKENS.split()), max_size=9).map(" ".join) | st.text(max_size=20))
@example("a - (b - 1) / (a * -b) ^ - - 2")
@example("not (a or b) and (a and b)")
def test_any_text_is_refused_or_prints_back_to_the_same_tree(text):
    try:
        tree = parse(text)
    except InvalidValueError as error:
        refusal = error
        assert refusal.fix
    else:
        assert parse(to_text(tree)) == tree
