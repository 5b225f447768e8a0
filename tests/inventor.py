"""Made-up definitions of every shape that the language allows."""

import json
from itertools import product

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
BANDS = [
    ["under 3", "3 to under 7", "7 or more"],
    ["2 to 7", "above 7 to 18"],
    ["1 or less", "above 1"],
]
NUMBERS = ["-3", "-1.5", "-1", "0", "0.1", "0.25", "0.3", "1", "1.005", "2", "3", "7"]


class Inventor:
    """Draws on what it has made so far, so that most definitions are valid."""

    def __init__(self, random, is_visit):
        self.random, self.is_visit = random, is_visit
        self.pick = random.choice
        self.numbers, self.tests, self.answers = {}, [], {}
        self.keys = {}
        """What a table can be looked up by, with its answers."""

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
            keys |= self.texts("if_no")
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
                keys["from_birth_date"] = self.pick(["years", "months", "days"])
            offered = [*keys.get("other_units", ()), *["birth_date"] * ("from_birth_date" in keys)]
            keys |= self.some_of(first_unit=self.pick(offered)) if offered else {}
            keys |= self.some_of(
                0.12, usual="2 to 15", too_low=self.pick([str(low), "3"]), too_high="18"
            )
            self.numbers[name] = ["2", "3", "7", "10.5", "18"]
            self.keys[name] = None
        if kind in ("yes/no", "choice"):
            self.answers[name] = self.keys[name] = list(keys.get("choices", ["yes", "no"]))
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
            {
                "if": self.condition(),
                key: value(),
                **self.texts("source", *["say"] * (key == "add")),
            }
            for _ in range(self.pick([1, 1, 2]))
        ]
        return tested + ([{key: value()}] if key == "value" or self.sometimes() else [])

    def calculated(self, name):
        keys = {"label": self.pick(TEXTS), "show": self.pick(["yes", "no"])}
        if self.sometimes(0.2):
            keys["formula"] = self.condition()
            self.tests.append(name)
            return keys | ({"if_no": f"Not {name}"} if self.sometimes(0.7) else {})
        keys |= {"cases": self.cases("value")} if self.sometimes() else {"formula": self.formula()}
        keys |= self.texts("unit", "hint", "source")
        keys |= self.some_of(0.15, decimals=self.pick("013"), percent="yes")
        self.numbers[name], self.keys[name] = NUMBERS[3:], None
        return keys

    def item(self, name):
        shape = self.pick(["add", "if", "table", "cases", "cases"])
        if shape == "table" and self.answers:
            by = self.pick(list(self.answers))
            keys = {"by": by, "table": {answer: self.pick(NUMBERS) for answer in self.answers[by]}}
        elif shape == "if":
            keys = {"if": self.condition(), "add": self.pick(NUMBERS), **self.texts("say")}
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
        checklist |= {"stem": "no"} if self.sometimes() else {}
        return {"first": {"title": self.pick(TEXTS), "questions": listed, **checklist}}

    def record(self):
        keys = {"ask": self.pick(TEXTS), "optional": self.pick(["yes", "no"]), **self.texts("hint")}
        if self.sometimes():
            return {"site": {**keys, "choices": {"north": "North", "south": "South"}}}
        if self.sometimes():
            typed = {"barcode": "yes", "pattern": "TB-[0-9]{4}", "example": "TB-0123"}
            return {"client_id": keys | typed}
        return {"extra": {**keys, "type": self.pick(["text", "number", "date", "yes_no"])}}

    def table(self, name):
        by = self.random.sample(list(self.keys), min(len(self.keys), self.pick([1, 1, 2])))
        keys = {"by": by, **self.texts("label", "source")}
        axes = []
        for key in by:
            if self.keys[key]:
                axes.append(self.keys[key])
            elif "interpolate" not in keys and self.sometimes():
                keys["interpolate"] = key
                axes.append(self.pick([["-5", "2", "3", "20"], ["1", "4", "7", "10", "13"]]))
            else:
                axes.append(self.pick(BANDS))
        cells = (dict(zip(by, cell, strict=True)) for cell in product(*axes))
        keys["rows"] = [{**cell, "n": self.pick(NUMBERS)} for cell in cells]
        shown = self.texts("label", "unit") | self.some_of(decimals="2")
        self.numbers[f"{name}.n"] = NUMBERS[3:]
        return {**keys, "columns": {"n": shown}}

    def questionnaire(self):
        self.tests.append("q1 is often")
        return {
            "ask": self.pick(TEXTS),
            "choices": {"never": "Never", "some": "Sometimes", "often": "Often"},
            "points": {"never": "0", "some": "1", "often": "3"},
            "items": {"q1": "First", "q2": "Second", "q3": "Third"},
            **self.pick([{}, {"prorate": "1"}, {"prorate": "2", "round": "yes"}]),
        }

    def action(self, text):
        quoted = [name for name in self.numbers if self.sometimes(0.1)][:2]
        return text + "".join(f" {{{name}}} x" for name in quoted)

    def scoring(self, items, calculated=None):
        """Points and results. Only the score's own may add to `calculated`."""
        outer, actions = dict(self.numbers), self.random.sample(ACTIONS, 5)
        data = {"if_undecided": self.action(actions.pop())}
        if self.sometimes(0.2 if calculated is not None else 0.5):
            data["applies_if"] = self.condition()
            if calculated is not None or self.sometimes():
                data["if_not_applicable"] = actions.pop()
        data["points"] = {name: self.item(name) for name in items}
        data["rules"] = [
            {
                "if": self.condition(),
                "result": self.pick(["high", "mid"]),
                "stop": self.pick(["yes", "no"]),
                **self.texts("source", "say"),
            }
            for _ in range(self.pick([0, 0, 1, 2]))
        ]
        if items:
            self.numbers = {
                "total": ["0", "0.3", "1", "2"],
                **dict(list(self.numbers.items())[-1:]),
            }
            if self.sometimes(0.4):
                share = f"total / {self.pick(['3', '-7'])}"
                if calculated is not None:
                    calculated["share"], share = {"formula": share}, "share"
                data["probability"] = f"logistic({share} + {self.formula(0)} / 50)"
                self.numbers["probability"] = ["0.5", "0.555", "0.6"]
        results = data["results"] = {
            name: {
                "label": self.pick(TEXTS),
                "action": self.action(actions.pop()),
                **self.texts("source"),
                **self.some_of(0.5, colour=self.pick(COLOURS), also_if_worse="yes"),
                **self.some_of(0.1 * (calculated is not None), test_anyway="0.25"),
            }
            for name in ("high", "mid", "low")
        }
        results["high"] |= {"if": self.condition(1), **self.texts("say")}
        is_cutoff = items and self.sometimes()
        results["mid"] |= {"from": self.pick(NUMBERS)} if is_cutoff else {"if": self.condition(1)}
        if calculated is None and self.sometimes():
            del results["low"]["action"]
        self.numbers = outer
        return data

    def definition(self):
        names = self.random.sample(NAMES, 9)
        data = {"format": "1", "id": "any", "version": "1.10", "status": "local"}
        data |= {key: self.pick(TEXTS) for key in ("title", "source", "use_for")}
        data |= self.texts("not_for", "accuracy", "notes", "issued_by")
        data["questions"] = {n: self.question(n) for n in names[: self.random.randint(1, 5)]}
        data |= self.some_of(screens=self.screens(data["questions"]), record=self.record())
        data |= self.some_of(laboratory="no", record_position="yes")
        if self.sometimes(0.15):
            check = {"require": self.condition(1), "message": self.pick(TEXTS)}
            data["checks"] = {"sense": check | self.texts("source")}
        if self.sometimes(0.2):
            keys = self.texts("label", "hint", "source")
            data["settings"] = {names[5]: {"value": "2", "range": "1 to 3", **keys}}
            self.numbers[names[5]] = ["2"]
        data["calculated"] = {n: self.calculated(n) for n in names[6 : 6 + self.pick([0, 1, 2])]}
        data |= {"tables": {"t": self.table("t")}} if self.sometimes() else {}
        if self.is_visit:
            data["classifications"] = {}
            for name in ("one", "two")[: self.pick([1, 2, 2])]:
                keys = self.scoring(names[: self.pick([0, 0, 2])]) | self.texts("title", "source")
                if "if_not_applicable" in keys or self.sometimes():
                    keys["for_everyone"] = "yes"
                data["classifications"][name] = keys
                self.tests.append(f"result.{name} is {self.pick(['high', 'low'])}")
            if self.sometimes(0.15):
                data["classifications"]["used"] = {"use": "tb-symptoms-who"}
            if self.sometimes(0.15):
                data["questionnaires"] = {"mood": self.questionnaire() | {"classification": "one"}}
            if self.sometimes(0.5):
                return data
        elif self.sometimes(0.1):
            data["questionnaires"] = {"mood": self.questionnaire()}
        return data | self.scoring(names[: self.pick([0, 1, 2, 3, 4])], data["calculated"])


def linked(definition, data, random):
    """Half of those that have a follow-up form get a list of cases."""
    program = definition.program
    has_id = "client_id" not in program.record or not program.record["client_id"].optional
    if not (program.has_laboratory and has_id) or random.random() < 0.5:
        return definition
    results = [d.result_name(r) for d in program.decisions.values() for r in list(d.results)[:1]]
    results += (name for name in program.result_names if name.endswith("not_applicable"))
    results += ["mid"] * ("results" in data and random.random() < 0.5)
    data["follow_up"] = {
        "for": results,
        "undecided": random.choice(["yes", "no"]),
        "seen_by": "owner",
        "carry": list(program.sums),
    }
    return api.load(parse_document(json.dumps(data, indent=1, ensure_ascii=False), "any.yaml"))


def invented(random):
    """The first that passes `check`. Each one before it was refused with a place and a fix."""
    is_visit = random.random() < 0.35
    for _ in range(2_000):
        text = json.dumps(Inventor(random, is_visit).definition(), indent=1, ensure_ascii=False)
        try:
            definition = api.load(parse_document(text, "any.yaml"))
            api.check(definition)
        except ScoreformError as error:
            problems = error.problems
        else:
            return linked(definition, json.loads(text), random)
        assert all(problem.line and problem.fix for problem in problems), problems
    raise AssertionError("No definition was accepted.")
