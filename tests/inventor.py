"""Made-up definitions of every shape that the language allows."""

import json

from scoreform import ScoreformError, api
from scoreform.definition.document import parse_document

NAMES = ["a", "b2", "name", "label", "div", "today", "mod", "type", "x_y", "true", "position", "if"]
TEXTS = [
    "Plain",
    "=1+1",
    "> 10",
    "${other}",
    "<b>",
    'it’s "so"',
    "2*3*4",
    "{x}",
    "سعال",
    "- a_b #",
    "0",
]
ACTIONS = [text for text in TEXTS if "{" not in text]
COLOURS = ["red", "orange", "yellow", "green", "blue", "grey"]
NUMBERS = ["-3", "-1.5", "-1", "0", "0.1", "0.25", "0.3", "1", "1.005", "2", "3", "7"]


class Inventor:
    """Draws on what it has made so far, so that most definitions are valid."""

    def __init__(self, random):
        self.random = random
        self.pick = random.choice
        self.numbers, self.tests, self.answers = {}, [], {}

    def sometimes(self, share=0.3):
        return self.random.random() < share

    def some_of(self, share=0.3, **keys):
        return {key: value for key, value in keys.items() if self.sometimes(share)}

    def texts(self, *keys):
        return self.some_of(**{key: self.pick(TEXTS) for key in keys})

    def question(self, name):
        keys = {"ask": self.pick(TEXTS), "optional": self.pick(["yes", "no"])}
        keys |= self.texts("label", "hint", "source")
        if (self.numbers or self.tests) and self.sometimes(0.25):
            keys["ask_if"] = self.condition()
        kind = self.pick(["yes/no", "choice", "whole", "decimal"])
        if kind == "yes/no":
            answer = self.pick(["yes", "no"])
            self.tests.append(name)
        elif kind == "choice":
            keys["choices"] = dict(
                zip(("main", "0", "no"), self.random.sample(TEXTS, 3), strict=True)
            )
            answer = self.pick(list(keys["choices"]))
            self.tests.append(f"{name} is {answer}")
        else:
            low, answer = self.pick([-5, 0, 1, 1]), "2"
            keys |= {"range": f"{low} to 20", "unit": self.pick(["u", "%", "*"])}
            keys |= {"whole": "yes"} if kind == "whole" else self.some_of(decimals=self.pick("012"))
            if self.sometimes():
                keys["other_units"] = {
                    "°F": "value * 2" if kind == "whole" else "(value - 32) / 1.8"
                }
            if self.sometimes(0.15):
                keys["from_birth_date"] = self.pick(["years", "months"])
            self.numbers[name] = ["2", "3", "7", "10.5", "18"]
        if kind in ("yes/no", "choice"):
            self.answers[name] = list(keys.get("choices", ["yes", "no"]))
        if "ask_if" in keys:
            keys["if_not_asked"] = self.pick([answer, "unknown"])
        if keys["optional"] == "yes" and self.sometimes():
            keys["if_unknown"] = answer
        return keys

    def formula(self, depth=2):
        if not self.numbers or self.sometimes(0.15):
            return self.pick(NUMBERS)
        if not depth or self.sometimes():
            return self.pick(list(self.numbers))
        a, b = self.formula(depth - 1), self.formula(depth - 1)
        shapes = [
            f"({a} + {b})",
            f"({a} - {b})",
            f"({a} * {b})",
            f"({a} / 3)",
            f"-({a})",
            f"({a})^2",
        ]
        shapes += [f"min({a}, {b})", f"max({a}, {b})", f"sqrt(abs({a}) + 1)", f"logistic({a} / 9)"]
        shapes += [
            f"exp({a} / 50)",
            f"floor({a} * 0.7)",
            f"round({a} / 2)",
            f"round({a}, 1)",
            f"({a} / (abs({b}) + 1))",
        ]
        if len(self.numbers) > 3:  # Too many inputs for a table, so paper hands it to the phone.
            shapes += [f"({' + '.join(self.numbers)})"] * 4
        return self.pick([*shapes, f"{self.pick(['ln', 'log2', 'log10'])}(abs({a}) + 1)"])

    def condition(self, depth=2):
        if depth and self.sometimes(0.35):
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            return self.pick([f"({a} and {b})", f"({a} or {b})", f"not {a}"])
        if self.tests and (not self.numbers or self.sometimes(0.4)):
            return self.pick(self.tests)
        name = self.pick(list(self.numbers))
        limit = self.formula(1) if self.sometimes(0.15) else self.pick(self.numbers[name])
        if self.sometimes(0.05):
            return f"{self.pick(NUMBERS)} <= {name} < {limit}"
        if self.sometimes(0.1):
            name = self.formula()
        return f"{name} {self.pick(['<', '<=', '>', '>=', '<', '>', '=', '!='])} {limit}"

    def cases(self, key):
        def value():
            return self.formula() if self.sometimes(0.2) else self.pick(NUMBERS)

        tested = [
            {"if": self.condition(), key: value(), **self.texts("source")}
            for _ in range(self.pick([1, 1, 2]))
        ]
        return tested + ([{key: value()}] if key == "value" or self.sometimes() else [])

    def calculated(self, name):
        keys = {"label": self.pick(TEXTS), "show": self.pick(["yes", "no"])}
        if self.sometimes(0.2):
            keys["formula"] = self.condition()
            self.tests.append(name)
            return keys
        keys |= {"cases": self.cases("value")} if self.sometimes() else {"formula": self.formula()}
        keys |= self.texts("unit", "hint", "source")
        keys |= self.some_of(0.15, decimals=self.pick("013"), percent="yes")
        self.numbers[name] = NUMBERS[3:]
        return keys

    def item(self, name):
        shape = self.pick(["add", "if", "table", "cases", "cases"])
        if shape == "table" and self.answers:
            by = self.pick(list(self.answers))
            keys = {"by": by, "table": {answer: self.pick(NUMBERS) for answer in self.answers[by]}}
        elif shape == "if":
            keys = {"if": self.condition(), "add": self.pick(NUMBERS)}
        else:
            keys = {"add": self.formula()} if shape == "add" else {"cases": self.cases("add")}
        keys |= self.texts("hint", "source")
        if self.sometimes(0.2):
            keys["if_unknown"] = self.pick(NUMBERS)
        if self.sometimes(0.2):
            self.numbers[f"points.{name}"] = ["0", "1"]
        return {"label": self.pick(TEXTS), **keys}

    def screens(self, questions):
        listed = list(questions)[: self.pick([1, 2])]
        are_yes_no = all(self.answers.get(name) == ["yes", "no"] for name in listed)
        checklist = {"checklist": "yes"} if are_yes_no else {}
        return {"first": {"title": self.pick(TEXTS), "questions": listed, **checklist}}

    def record(self):
        keys = {"ask": self.pick(TEXTS), "optional": self.pick(["yes", "no"]), **self.texts("hint")}
        if self.sometimes():
            return {"site": {**keys, "choices": {"north": "North", "south": "South"}}}
        return {"extra": {**keys, "type": self.pick(["text", "number", "date", "yes_no"])}}

    def definition(self):
        names = self.random.sample(NAMES, 9)
        data = {"format": "1", "id": "any", "version": "1.10", "status": "local"}
        data |= {key: self.pick(TEXTS) for key in ("title", "source", "use_for")}
        data |= self.texts("not_for", "accuracy", "notes", "issued_by")
        actions = self.random.sample(ACTIONS, 5)
        data["if_undecided"] = actions.pop()
        data["questions"] = {n: self.question(n) for n in names[: self.random.randint(1, 5)]}
        data |= self.some_of(screens=self.screens(data["questions"]), record=self.record())
        if self.sometimes(0.2):
            keys = self.texts("label", "hint", "source")
            data["settings"] = {names[5]: {"value": "2", "range": "1 to 3", **keys}}
            self.numbers[names[5]] = ["2"]
        data["calculated"] = {n: self.calculated(n) for n in names[6 : 6 + self.pick([0, 1, 2])]}
        if self.sometimes(0.2):
            data |= {"applies_if": self.condition(), "if_not_applicable": actions.pop()}
        data["points"] = {name: self.item(name) for name in names[: self.pick([0, 1, 2, 3, 4])]}
        data["rules"] = [
            {
                "if": self.condition(),
                "result": self.pick(["high", "mid"]),
                "stop": self.pick(["yes", "no"]),
                **self.texts("source"),
            }
            for _ in range(self.pick([0, 0, 1, 2]))
        ]
        if data["points"]:
            self.numbers = {
                "total": ["0", "0.3", "1", "2"],
                **dict(list(self.numbers.items())[-1:]),
            }
            if self.sometimes(0.4):
                data["calculated"][names[8]] = {"formula": f"total / {self.pick(['3', '-7'])}"}
                data["probability"] = f"logistic({names[8]} + {self.formula(0)} / 50)"
                self.numbers["probability"] = ["0.5", "0.555", "0.6"]
        data["results"] = {
            name: {
                "label": self.pick(TEXTS),
                "action": actions.pop(),
                **self.texts("source"),
                **self.some_of(0.5, colour=self.pick(COLOURS), also_if_worse="yes"),
                **self.some_of(0.1, test_anyway="0.25"),
            }
            for name in ("high", "mid", "low")
        }
        data["results"]["high"]["if"] = self.condition(1)
        if data["points"] and self.sometimes():
            data["results"]["mid"]["from"] = self.pick(NUMBERS)
        else:
            data["results"]["mid"]["if"] = self.condition(1)
        return data


def invented(random):
    """The first that passes `check`. Each one before it was refused with a place and a fix."""
    for _ in range(300):
        text = json.dumps(Inventor(random).definition(), indent=1, ensure_ascii=False)
        try:
            definition = api.load(parse_document(text, "any.yaml"))
            api.check(definition)
        except ScoreformError as error:
            problems = error.problems
        else:
            return definition
        assert all(problem.line and problem.fix for problem in problems), problems
    raise AssertionError("No definition was accepted.")
