"""Definitions of any size, for timing. Their numbers mean nothing."""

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
