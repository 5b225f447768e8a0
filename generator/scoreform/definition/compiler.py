"""From the YAML schema to a `Program`. Every shorthand ends here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from scoreform.definition.declarations import qualified, scoring_key
from scoreform.definition.schema import (
    ChoiceSpec,
    ClassificationSpec,
    Example,
    FollowUpSpec,
    ItemSpec,
    MeasurementSpec,
    Score,
    Scoring,
)
from scoreform.definition.tables import lookups_of
from scoreform.definition.validation import Part
from scoreform.expressions.nodes import (
    POINTS,
    PROBABILITY,
    RESULT,
    TOTAL,
    And,
    Constant,
    Expression,
    Is,
    Variable,
    names,
    rewritten,
)
from scoreform.expressions.numbers import LARGEST_NUMBER, Span
from scoreform.expressions.types import UNKNOWN, TypeEnvironment, ValueType
from scoreform.program.about import About, RecordField, Screen
from scoreform.program.answers import parse_answer
from scoreform.program.follow_up import FollowUp
from scoreform.program.lookup import STEP
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    PLACEHOLDER,
    TOO_HIGH,
    TOO_LOW,
    Branch,
    Calculated,
    Check,
    Choice,
    Decision,
    Given,
    Item,
    Key,
    Measurement,
    Node,
    Probability,
    Prorating,
    Question,
    Result,
    Rule,
    Setting,
    Sum,
    YesNo,
)
from scoreform.program.program import Program
from scoreform.program.units import unit_code
from scoreform.system.errors import InvalidValueError


def compile_score(score: Score) -> Program:
    """For a score whose parts have passed `faults_in_parts`."""
    nodes: dict[str, Node] = {n.name: n for n in (*_settings(score), *_questions(score))}
    nodes |= {node.name: node for node in _calculated(score)}
    keys = dict(nodes)
    for name, table in score.tables.items():
        nodes |= {node.name: node for node in lookups_of(name, table, keys)}
    for name, check in score.checks.items():
        nodes[f"check.{name}"] = Check(
            name=f"check.{name}", key=("checks", name), require=check.holds, message=check.message
        )
    wordings: dict[Expression, str] = {}
    for name, scoring in score.scorings.items():
        is_limited = isinstance(scoring, ClassificationSpec) and not scoring.for_everyone
        compiler = _Scoring(name, scoring, wordings, score.applies_if if is_limited else None)
        nodes |= {node.name: node for node in compiler.nodes()}
    numbers = {
        name for name, node in nodes.items() if not (node.answers or isinstance(node, Check))
    }
    for name, node in nodes.items():
        if isinstance(node, Decision):
            nodes[name] = replace(node, quoted=tuple(filter(numbers.__contains__, node.quoted)))
    recorded = "ask hint type choices optional choices_file barcode pattern example"
    return Program(
        nodes=nodes,
        about=_about(score),
        screens={
            name: Screen(**_copied(screen, "title questions checklist stem"))
            for name, screen in score.screens.items()
        },
        record={n: RecordField(**_copied(entry, recorded)) for n, entry in score.record.items()},
        examples=tuple(given_by(score)),
        wordings=wordings,
        has_laboratory=score.laboratory,
        records_position=score.record_position,
        follow_up=_follow_up(score.follow_up) if score.follow_up else None,
    )


def _follow_up(spec: FollowUpSpec) -> FollowUp:
    carried = tuple(dict.fromkeys(spec.carry))
    return FollowUp(spec.for_, bool(spec.undecided), spec.seen_by, carried)


def _about(score: Score) -> About:
    status, accuracy, is_adapted = score.standing
    return About(
        **_copied(score, "id version title source use_for not_for issued_by"),
        status=status,
        accuracy=accuracy,
        adapted_from=score.adapted_from[0].title if is_adapted else None,
        parts=tuple(
            About(
                **_copied(used, "id version title source status use_for not_for"),
                accuracy=(),
                issued_by=None,
                adapted_from=None,
            )
            for used in score.uses
        ),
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
        keys = _copied(spec, "ask hint optional ask_if image audio")
        keys |= {"name": name, "key": ("questions", name), "label": spec.name_for_people}
        if isinstance(spec, MeasurementSpec):
            own = _copied(spec, "range unit decimals whole other_units from_birth_date usual")
            is_other = spec.first_unit and spec.first_unit != spec.unit
            first = unit_code(spec.first_unit or "") if is_other else None
            questions[name] = Measurement(**keys, **own, first_unit=first, beyond=_beyond(spec))
        elif isinstance(spec, ChoiceSpec):
            questions[name] = Choice(
                **keys, **_copied(spec, "choices answers choice_audio"), images=spec.choice_images
            )
        else:
            questions[name] = YesNo(**keys, if_no=spec.if_no)
    return questions


def _beyond(spec: MeasurementSpec) -> dict[str, Span]:
    """A limit within the range leaves the rest of the range. One at its end leaves no bound."""
    low, high = spec.range
    found = {}
    if (limit := spec.too_low) is not None:
        found[TOO_LOW] = Span(low if low < limit else -LARGEST_NUMBER, limit - STEP)
    if (limit := spec.too_high) is not None:
        found[TOO_HIGH] = Span(limit + STEP, high if high > limit else LARGEST_NUMBER)
    return found


def _questions(score: Score) -> Iterator[Question]:
    for name, question in bare_questions(score).items():
        spec = score.questions[name]
        skipped, unknown = (stand_in(question, t) for t in (spec.if_not_asked, spec.if_unknown))
        yield replace(question, if_not_asked=skipped, if_unknown=unknown)


def _calculated(score: Score) -> Iterator[Calculated]:
    types: dict[str, ValueType] = dict.fromkeys([*score.settings, *score.calculated])
    types |= {name: question.answers or None for name, question in bare_questions(score).items()}
    formulas = {name: spec.formula for name, spec in score.calculated.items() if spec.formula}
    types = dict.fromkeys(names(*formulas.values())) | types
    answers = TypeEnvironment(types).with_conditions(formulas).answers
    for name, spec in score.calculated.items():
        cases = tuple(Branch(case.if_, case.value) for case in spec.cases)
        yield Calculated(
            name=name,
            key=("calculated", name),
            answers=answers[name] or (),
            branches=(Branch(None, spec.formula),) if spec.formula else cases,
            written_cases=len(cases),
            **_copied(spec, "label hint unit percent decimals show if_no"),
        )


@dataclass(frozen=True)
class _Scoring:
    """Compiles the points and results of one classification or, with no name, of the score."""

    name: str
    spec: Scoring
    wordings: dict[Expression, str]
    limit: Expression | None
    """The file's own `applies_if`, where it holds for this classification too."""

    @property
    def key(self) -> Key:
        return scoring_key(self.name)

    def own(self, name: str) -> str:
        return name if name == RESULT else qualified(name, self.name)

    def expression(self, written: Expression, say: str | None = None) -> Expression:
        found = rewritten(
            written, lambda n: Variable(self.own(n.name)) if isinstance(n, Variable) else n
        )
        if say:
            self.wordings[found] = self.text(say)
        return found

    def condition(self, written: Expression | None, say: str | None = None) -> Expression | None:
        return written and self.expression(written, say)

    def text(self, written: str | None) -> str:
        return PLACEHOLDER.sub(lambda found: f"{{{self.own(found[1])}}}", written or "")

    def nodes(self) -> Iterator[Node]:
        spec, key = self.spec, self.key
        items = [self.item(name, item) for name, item in spec.points.items()]
        total = self.own(TOTAL) if items else None
        probability = self.own(PROBABILITY) if spec.probability else None
        yield from items
        if probability and spec.probability:
            formula = (Branch(None, self.expression(spec.probability)),)
            yield Probability(
                name=probability, key=(*key, PROBABILITY), branches=formula, total=total
            )
        if total:
            prorated = None
            if rule := spec.prorate:
                averaged = tuple(self.own(POINTS + item) for item in rule.items)
                prorated = Prorating(averaged, rule.up_to, rule.round)
            listed = tuple(item.name for item in items)
            yield Sum(name=total, key=(*key, "points"), items=listed, prorated=prorated)
        yield self.decision(total, probability)

    def decision(self, total: str | None, probability: str | None) -> Decision:
        spec, shown = self.spec, "label colour also_if_worse test_anyway from_ image audio"
        results = {
            name: Result(action=self.text(result.action), **_copied(result, shown))
            for name, result in spec.results.items()
        }
        rules = tuple(Rule(self.expression(rule.if_, rule.say), rule.stop) for rule in spec.rules)
        own = ((self.condition(r.condition, r.say), name) for name, r in spec.results.items())
        others = self.text(spec.if_not_applicable), self.text(spec.if_undecided)
        limits = tuple(filter(None, (self.limit, self.condition(spec.applies_if))))
        actions = " ".join([*others, *(result.action for result in results.values())])
        return Decision(
            name=qualified(RESULT, self.name),
            key=self.key,
            label=spec.title,
            prefix=f"{self.name}__" if self.name else "",
            answers=(*results, *[NOT_APPLICABLE] * bool(limits)),
            results=results,
            branches=(
                *(
                    Branch(rule.condition, w.result)
                    for rule, w in zip(rules, spec.rules, strict=True)
                ),
                *(Branch(condition, name) for condition, name in own if condition),
                Branch(None, list(results)[-1]),
            ),
            rules=rules,
            applies_if=And(limits) if limits[1:] else next(iter(limits), None),
            if_not_applicable=others[0] or None,
            if_undecided=others[1] or None,
            total=total,
            probability=probability,
            quoted=tuple(dict.fromkeys(PLACEHOLDER.findall(actions))),
        )

    def item(self, name: str, spec: ItemSpec) -> Item:
        branches: list[Branch[Expression]]
        table = tuple(Is(spec.by, answer) for answer in spec.table) if spec.by else ()
        if table:
            branches = [Branch(answer, Constant(spec.table[answer.choice])) for answer in table]
            branches[-1] = Branch(None, branches[-1].then)
        else:
            cases = [(c.if_, c.say, c.add) for c in spec.cases]
            cases += [(spec.if_, spec.say, spec.add)] if spec.add else []
            branches = [
                Branch(self.condition(t, say), self.expression(add)) for t, say, add in cases
            ]
        if branches[-1].condition:
            branches.append(Branch(None, Constant(Decimal(0))))
        return Item(
            name=self.own(POINTS + name),
            short_name=name,
            key=(*self.key, "points", name),
            branches=tuple(branches),
            written_cases=len(spec.cases),
            earned_if=self.condition(spec.if_),
            table=table,
            **_copied(spec, "label hint if_unknown"),
        )


def stand_in(question: Question, text: str | None) -> Given | None:
    """The value that `if_unknown` or `if_not_asked` gives, or None for unknown."""
    if text is None or text.lower() == UNKNOWN:
        return None
    answer = parse_answer(question, text)
    if not isinstance(answer, Decimal if isinstance(question, Measurement) else str):
        raise InvalidValueError(f"'{text}' cannot stand in.", "Give a number in the main unit.")
    assert isinstance(answer, Given)
    return answer


def given_by(score: Score) -> list[dict[str, str]]:
    """Each example's answers, with those that it takes over through `like`."""
    by_case: dict[str | None, dict[str, str]] = {}

    def given(example: Example) -> dict[str, str]:
        by_case[example.case] = {**by_case.get(example.like, {}), **example.given}
        return by_case[example.case]

    return [given(example) for example in score.examples]
