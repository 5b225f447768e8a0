"""A review's numbers as people read them."""

from collections.abc import Callable
from math import inf

from scoreform.accuracy.goals import Goal
from scoreform.accuracy.intervals import Estimate
from scoreform.program.nodes import PLACEHOLDER, Result

NOT_KNOWN = "–"


def percent(share: float) -> str:
    """Rounding never turns some into none or into all."""
    if 0 < round(share, 9) < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < round(share, 9) < 1 else f"{abs(share):.1%}"


def per_1000(share: float) -> str:
    return "<0.1" if 0 < share < 0.0001 else people(1000 * share)


def people(number: float) -> str:
    if number == inf:
        return "∞"
    return f"{number:.1f}" if 0 < number < 9.95 else f"{number:,.0f}"


def decimal(number: float, places: int = 2) -> str:
    return "∞" if number == inf else f"{number:z,.{places}f}".replace("-", "−")


def area(number: float) -> str:
    return decimal(number, 3)


def p_value(p: float) -> str:
    return ("p < 0.001" if p < 0.001 else f"p = {p:.3f}").replace(" ", "\N{NO-BREAK SPACE}")


def value(figure: Estimate | float | None, form: Callable[[float], str]) -> str:
    if figure is None:
        return NOT_KNOWN
    return form(figure.value if isinstance(figure, Estimate) else figure)


def interval(estimate: Estimate, form: Callable[[float], str]) -> str:
    return f"{form(estimate.low).removesuffix('%')} to {form(estimate.high)}"


def with_interval(estimate: Estimate | None, form: Callable[[float], str]) -> str:
    return f"{form(estimate.value)} ({interval(estimate, form)})" if estimate else NOT_KNOWN


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def action(result: Result) -> str:
    """A value in it, such as a dose, differs from person to person."""
    return PLACEHOLDER.sub("…", result.action)


def aim(goal: Goal, word: str) -> str:
    figure = goal.value or 0
    return {
        "min_sensitivity": f"Find at least {100 * figure:g}% of those who are positive",
        "max_tests": f"At most {figure:g} in 1,000 are {word}",
        "risk": f"People are {word} from a risk of {100 * figure:g}%",
        "youden": "Weigh sensitivity and specificity alike (Youden's index)",
    }[goal.kind]
