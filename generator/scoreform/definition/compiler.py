"""From the YAML schema to a `Program`. Every shorthand ends here."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from scoreform.definition.schema import (
    ChoiceSpec,
    Example,
    ItemSpec,
    MeasurementSpec,
    Score,
)
from scoreform.definition.validation import Part
from scoreform.expressions.nodes import POINTS, PROBABILITY, RESULT, TOTAL, Constant, Expression, Is
from scoreform.expressions.types import UNKNOWN, TypeEnvironment, ValueType
from scoreform.program.about import About, RecordField, Screen
from scoreform.program.answers import parse_answer
from scoreform.program.nodes import (
    Branch,
    Calculated,
    Choice,
    Decision,
    Given,
    Item,
    Measurement,
    Node,
    Probability,
    Question,
    Result,
    Rule,
    Setting,
    Sum,
    YesNo,
)
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError


def compile_score(score: Score) -> Program:
    """For a score whose parts have passed `faults_in_parts`."""
    nodes = [*_settings(score), *_questions(score), *_calculated(score), *_scoring(score)]
    recorded = "ask hint type choices optional"
    return Program(
        nodes={node.name: node for node in nodes},
        about=_about(score),
        screens={n: Screen(s.title, s.questions, s.checklist) for n, s in score.screens.items()},
        record={n: RecordField(**_copied(entry, recorded)) for n, entry in score.record.items()},
        examples=tuple(given_by(score)),
    )


def _about(score: Score) -> About:
    status, accuracy, is_adapted = score.standing
    return About(
        **_copied(score, "id version title source use_for not_for issued_by"),
        status=status,
        accuracy=accuracy,
        adapted_from=score.adapted_from[0].title if is_adapted else None,
    )


def _copied(part: Part, keys: str) -> dict[str, Any]:
    """The keys that mean the same in the program as in the file."""
    return {key: getattr(part, key) for key in keys.split()}


def _settings(score: Score) -> Iterator[Setting]:
    for name, spec in score.settings.items():
        yield Setting(name=name, key=("settings", name), **_copied(spec, "label hint value range"))


def bare_questions(score: Score) -> dict[str, Question]:
    """Without the answers that stand in for others, so that those can be checked against them."""
    questions: dict[str, Question] = {}
    for name, spec in score.questions.items():
        keys = _copied(spec, "ask hint optional ask_if")
        keys |= {"name": name, "key": ("questions", name), "label": spec.name_for_people}
        if isinstance(spec, MeasurementSpec):
            own = _copied(spec, "range unit decimals whole other_units from_birth_date")
            questions[name] = Measurement(**keys, **own)
        elif isinstance(spec, ChoiceSpec):
            questions[name] = Choice(**keys, choices=spec.choices, answers=spec.answers)
        else:
            questions[name] = YesNo(**keys)
    return questions


def _questions(score: Score) -> Iterator[Question]:
    for name, question in bare_questions(score).items():
        spec = score.questions[name]
        skipped, unknown = (stand_in(question, t) for t in (spec.if_not_asked, spec.if_unknown))
        yield replace(question, if_not_asked=skipped, if_unknown=unknown)


def _calculated(score: Score) -> Iterator[Calculated]:
    types: dict[str, ValueType] = dict.fromkeys([*score.settings, *score.calculated])
    types |= dict.fromkeys([TOTAL, PROBABILITY, *(POINTS + name for name in score.points)])
    types |= {name: question.answers or None for name, question in bare_questions(score).items()}
    formulas = {name: spec.formula for name, spec in score.calculated.items() if spec.formula}
    answers = TypeEnvironment(types).with_conditions(formulas).answers
    for name, spec in score.calculated.items():
        cases = tuple(Branch(case.if_, case.value) for case in spec.cases)
        yield Calculated(
            name=name,
            key=("calculated", name),
            answers=answers[name] or (),
            branches=(Branch(None, spec.formula),) if spec.formula else cases,
            written_cases=len(cases),
            **_copied(spec, "label hint unit percent decimals show"),
        )


def _scoring(score: Score) -> Iterator[Node]:
    """The items, the probability, the total and the decision."""
    items = [_item(name, spec) for name, spec in score.points.items()]
    total = TOTAL if items else None
    yield from items
    if score.probability:
        formula = (Branch(None, score.probability),)
        yield Probability(name=PROBABILITY, key=(PROBABILITY,), branches=formula, total=total)
    if total:
        yield Sum(name=total, key=("points",), items=tuple(item.name for item in items))
    shown = "label action colour also_if_worse test_anyway from_"
    yield Decision(
        name=RESULT,
        answers=tuple(score.results),
        results={name: Result(**_copied(spec, shown)) for name, spec in score.results.items()},
        branches=(
            *(Branch(rule.if_, rule.result) for rule in score.rules),
            *(Branch(r.condition, name) for name, r in score.results.items() if r.condition),
            Branch(None, score.mildest),
        ),
        rules=tuple(Rule(rule.if_, rule.stop) for rule in score.rules),
        total=total,
        probability=PROBABILITY if score.probability else None,
        **_copied(score, "applies_if if_not_applicable if_undecided"),
    )


def _item(name: str, spec: ItemSpec) -> Item:
    branches: list[Branch[Expression]]
    table = tuple(Is(spec.by, answer) for answer in spec.table) if spec.by else ()
    if table:
        branches = [Branch(answer, Constant(spec.table[answer.choice])) for answer in table]
        branches[-1] = Branch(None, branches[-1].then)
    elif spec.add:
        branches = [Branch(spec.if_, spec.add)]
    else:
        branches = [Branch(case.if_, case.add) for case in spec.cases]
    if branches[-1].condition:
        branches.append(Branch(None, Constant(Decimal(0))))
    return Item(
        name=POINTS + name,
        short_name=name,
        key=("points", name),
        branches=tuple(branches),
        written_cases=len(spec.cases),
        earned_if=spec.if_,
        table=table,
        **_copied(spec, "label hint if_unknown"),
    )


def stand_in(question: Question, text: str | None) -> Given | None:
    """The value that `if_unknown` or `if_not_asked` gives, or None for unknown."""
    if text is None or text.lower() == UNKNOWN:
        return None
    answer = parse_answer(question, text)
    if not isinstance(answer, str | Decimal):
        raise InvalidValueError(f"'{text}' cannot stand in.", "Give a number in the main unit.")
    return answer


def given_by(score: Score) -> list[dict[str, str]]:
    """Each example's answers, with those that it takes over through `like`."""
    by_case: dict[str | None, dict[str, str]] = {}

    def given(example: Example) -> dict[str, str]:
        by_case[example.case] = {**by_case.get(example.like, {}), **example.given}
        return by_case[example.case]

    return [given(example) for example in score.examples]
