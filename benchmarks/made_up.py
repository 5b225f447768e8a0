"""Definitions of any size, for timing. Their numbers mean nothing."""

from collections.abc import Iterable
from itertools import count, product
from pathlib import Path
from random import Random

from scoreform.adapting.drafting import adapt
from scoreform.definition.document import to_yaml
from scoreform.i18n.localised import WORDING
from scoreform.system.resources import SCORES


def large_definition(folder: Path, items: int) -> Path:
    """A mix of yes/no questions, choices and measurements, a fifth of them optional."""
    random = Random(items)
    questions, points = {}, {}
    for number in range(1, items + 1):
        name, add = f"finding_{number}", str(random.choice([-1, 1, 1, 2, 3]))
        questions[name] = {"ask": f"Finding {number}", "optional": "no" if number % 5 else "yes"}
        if number % 4 == 0:
            questions[name] |= {"unit": "mg/L", "range": "0 to 100", "decimals": "1"}
            points[name] = {"if": f"{name} >= {random.randint(5, 95)}", "add": add}
        elif number % 7 == 0:
            questions[name]["choices"] = {"absent": "Absent", "mild": "Mild", "severe": "Severe"}
            points[name] = {"by": name, "table": {"absent": "0", "mild": "1", "severe": "2"}}
        else:
            points[name] = {"if": name, "add": add}
    definition = {
        "format": "1",
        "id": f"made-up-{items}",
        "version": "1",
        "title": f"A made-up score of {items} items",
        "source": "Made up for timing",
        "status": "local",
        "use_for": "Nobody.",
        "questions": questions,
        "points": points,
        "results": {
            "high": {"from": str(items * 2 // 3), "colour": "red", "action": "Refer."},
            "low": {"colour": "green", "action": "Review."},
        },
        "if_undecided": "Ask again.",
    }
    path = folder / f"made-up-{items}.yaml"
    path.write_text(to_yaml(definition), "utf-8")
    return path


def in_ten_languages(folder: Path, score: str) -> Path:
    """Its five shipped languages, and the French again under five other codes."""
    copies = ["de", "es", "it", "nl", "ro"]
    (folder / "translations").mkdir(exist_ok=True)
    for french in SCORES / "translations" / f"{score}.fr.po", WORDING / "fr.po":
        for code in copies:
            text = french.read_text("utf-8").replace("Language: fr", f"Language: {code}")
            (folder / "translations" / french.name.replace("fr.", f"{code}.")).write_text(
                text, "utf-8"
            )
    path = folder / "ten-languages.yaml"
    adapt(score, id=path.stem, languages=["en", "fr", "pt", "sw", "ar", *copies], out=path)
    return path


def _written(folder: Path, id: str, **sections: object) -> Path:
    about = {"format": "1", "id": id, "version": "1", "title": id, "status": "local"}
    about |= {"source": "Made up for timing", "use_for": "Nobody."}
    path = folder / f"{id}.yaml"
    path.write_text(to_yaml(about | sections), "utf-8")
    return path


def many_rules(folder: Path, rules: int) -> Path:
    """Each reads two questions of its own. A fifth of those are optional."""
    questions = {
        f"sign_{n}": {"ask": f"Sign {n}", "optional": "no" if n % 5 else "yes"}
        for n in range(2 * rules)
    }
    listed = [
        {"if": f"sign_{2 * n} and sign_{2 * n + 1}", "result": "high" if n % 2 else "middle"}
        for n in range(rules)
    ]
    results = {name: {"action": f"Act on {name}."} for name in ("high", "middle", "low")}
    sections = {"questions": questions, "rules": listed, "results": results}
    return _written(folder, f"rules-{rules}", **sections, if_undecided="Ask again.")


def many_choices(folder: Path, choices: int) -> Path:
    """Three questions, each with points for every choice."""
    offered = {f"place_{n}": f"Place {n}" for n in range(choices)}
    earned = {name: str(n % 5) for n, name in enumerate(offered)}
    return _written(
        folder,
        f"choices-{choices}",
        questions={name: {"ask": name.title(), "choices": offered} for name in "abc"},
        points={name: {"by": name, "table": earned} for name in "abc"},
        results={"high": {"from": "3", "action": "Refer."}, "low": {"action": "Review."}},
    )


def chart_as_cases(folder: Path) -> Path:
    """A risk chart of 700 cells, written as lists of cases in place of a table."""

    def bands(name: str, limits: range) -> list[str]:
        return [*(f"{name} < {limit}" for limit in limits), ""]

    def cases(conditions: Iterable[tuple[str, ...]], values: Iterable[str]) -> list[dict[str, str]]:
        joined = [" and ".join(filter(None, parts)) for parts in conditions]
        listed = [{"if": test, "value": value} for test, value in zip(joined, values, strict=False)]
        return [*listed[:-1], {"value": listed[-1]["value"]}]

    cells = list(product(bands("sbp", range(120, 200, 20)), bands("bmi", range(20, 40, 5))))
    groups = product(("man", "not man"), ("smoker", "not smoker"), bands("age", range(45, 75, 5)))
    blocks = {
        f"block_{n}": {"cases": cases(cells, (str(n % 7 * 2 + k // 2) for k in count()))}
        for n in range(28)
    }
    return _written(
        folder,
        "chart-as-cases",
        questions={
            "man": {"ask": "Man"},
            "smoker": {"ask": "Smoker"},
            "age": {"ask": "Age", "range": "40 to 74", "whole": "yes"},
            "sbp": {"ask": "Pressure", "range": "70 to 270", "whole": "yes"},
            "weight": {"ask": "Weight", "range": "25 to 200", "decimals": "1"},
            "height": {"ask": "Height", "range": "120 to 210", "decimals": "0"},
        },
        calculated={
            "bmi": {"formula": "weight / (height / 100)^2"},
            **blocks,
            "risk": {"cases": cases(groups, blocks), "show": "yes"},
        },
        results={"high": {"if": "risk >= 20", "action": "Treat."}, "low": {"action": "Review."}},
    )
