"""Conditions in words, so that a threshold is written once and no label repeats it."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from scoreform.expressions.nodes import (
    NEGATED,
    And,
    Comparison,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    to_text,
    walk,
)
from scoreform.expressions.numbers import plain
from scoreform.expressions.reasons import has_alternatives
from scoreform.expressions.types import NO
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.nodes import (
    PLACEHOLDER,
    Calculated,
    Choice,
    Decision,
    Given,
    Probability,
    Sum,
    YesNo,
)
from scoreform.program.program import Program, Threshold

RELATIONS = {
    "<": "below",
    "<=": "or_less",
    ">": "above",
    ">=": "or_more",
    "=": "exactly",
    "!=": "other_than",
}


def filled_in(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


@dataclass(frozen=True)
class Words:
    localised: LocalisedScore
    number: Callable[[Decimal], str] = plain

    @property
    def program(self) -> Program:
        return self.localised.program

    def name(self, name: str) -> str:
        """What people call a node."""
        node = self.program.nodes[name]
        if isinstance(node, Sum | Probability):
            return self.localised.say("words.probability" if node.percent else "words.total")
        return self.with_stem(name) if name in self._twins else node.label

    def with_stem(self, question: str) -> str:
        """`Has anyone at home had: Cough`"""
        stem, label = self.program.stem_of(question), self.program.nodes[question].label
        return self.localised.say("words.answered", name=stem, answer=label) if stem else label

    @cached_property
    def _twins(self) -> set[str]:
        """The questions that share a label, which only their stems tell apart."""
        labels = Counter(question.label for question in self.program.questions.values())
        return {name for name, q in self.program.questions.items() if labels[q.label] > 1}

    def answer(self, name: str, value: Given) -> str:
        """`Male`, `No` or `37.5 °C`."""
        if isinstance(value, Decimal):
            return self.with_unit(name, self.figure(name, value))
        node = self.program.nodes[name]
        if isinstance(node, Decision):
            return self.result(name, value)
        own = node.choices.get(value) if isinstance(node, Choice) else None
        return own or self.localised.say(f"words.{value}")

    def action(
        self,
        decision: str,
        result: str,
        figures: Mapping[str, str],
        fill: Callable[[str, Mapping[str, str]], str] = filled_in,
    ) -> str:
        """With its values filled in. One that `figures` lacks is unknown: it says what to check."""
        own = self.program.decisions[decision]
        values = {
            name: figures.get(name) or self.localised.say("form.no_value", names=self._inputs(name))
            for name in own.values_in(result)
        }
        return fill(own.action(result), values)

    def _inputs(self, name: str) -> str:
        return ", ".join(map(self.name, self.program.questions_for([name])))

    def result(self, decision: str, result: str) -> str:
        """The label of a result, `undecided` or `not_applicable`."""
        own = self.program.decisions[decision].results.get(result)
        return own.label if own else self.localised.say(f"words.{result}")

    def figure(self, name: str, value: Decimal) -> str:
        return self.number(value * 100 if self.program.nodes[name].percent else value)

    def with_unit(self, name: str, figure: str, say: Callable[..., str] | None = None) -> str:
        node, say = self.program.nodes[name], say or self.localised.say
        if node.percent:
            return say("words.percent", number=figure)
        return say("words.quantity", number=figure, unit=node.unit) if node.unit else figure

    def limit(self, threshold: Threshold) -> str:
        """`above 37.5 °C`"""
        name, operator, value = threshold
        return self.localised.say(f"words.{RELATIONS[operator]}", value=self.answer(name, value))

    def band(self, lower: Threshold, upper: Threshold) -> str:
        """`25 to under 45 years`"""
        start = "above" if lower.operator == ">" else "from"
        end = "under" if upper.operator == "<" else "to"
        low, high = self.figure(lower.name, lower.value), self.answer(upper.name, upper.value)
        return self.localised.say(f"words.{start}_{end}", low=low, high=high)

    def condition(self, condition: Expression, holds: bool = True) -> str:
        """`Temperature above 37.5 °C`, or with `holds` false, its opposite."""
        say = self.localised.say
        if holds and (own := self.program.wordings.get(condition)):
            limits = {limit.name: limit for limit in self.program.limits_in(condition)}
            return PLACEHOLDER.sub(
                lambda f: self.limit(limits[f[1]]) if f[1] in limits else f[0], own
            )
        match condition:
            case Not(operand):
                return self.condition(operand, not holds)
            case Variable(name):
                return self.name(name) if holds else self._answered(name, NO)
            case Is(name, choice) if holds:
                return self._answered(name, choice)
            case Is(name, choice):
                others = [other for other in self.program.nodes[name].answers if other != choice]
                if len(others) == 1:
                    return self._answered(name, others[0])
                limit = say("words.other_than", value=self.answer(name, choice))
                return say("words.answered", name=self.name(name), answer=limit)
            case Comparison(operator, left, right):
                operator = operator if holds else NEGATED[operator]
                if threshold := self.program.threshold(Comparison(operator, left, right)):
                    return self._limited(threshold.name, self.limit(threshold))
                limit = say(f"words.{RELATIONS[operator]}", value=self._formula(right))
                return say("words.limited", name=self._formula(left), limit=limit)
        assert isinstance(condition, And | Or)
        if holds and (ends := self._ends(condition)):
            return self._limited(ends[0].name, self.band(*ends))
        parts = [
            f"({self.condition(part, holds)})"
            if isinstance(part, And | Or | Not) and self._is_compound(part, holds)
            else self.condition(part, holds)
            for part in condition.operands
        ]
        return f" {say('words.and' if isinstance(condition, And) == holds else 'words.or')} ".join(
            parts
        )

    def earned(self, name: str) -> str:
        """An item's label, with the threshold that its label leaves out."""
        item = self.program.items[name]
        if not item.earned_if:
            return item.label
        if item.earned_if in self.program.wordings:
            return self.condition(item.earned_if)
        if has_alternatives(item.earned_if):
            return item.label  # The condition would name signs that are absent.
        if not any(isinstance(node, Comparison) for node in walk(item.earned_if)):
            return item.label
        reason = self.condition(item.earned_if)
        if reason.startswith(item.label):
            return reason
        return self.localised.say("words.explained", name=item.label, reason=reason)

    def _is_compound(self, condition: Expression, holds: bool) -> bool:
        if isinstance(condition, Not):
            return self._is_compound(condition.operand, not holds)
        return isinstance(condition, And | Or) and not (holds and self._ends(condition))

    def _ends(self, condition: And | Or) -> tuple[Threshold, Threshold] | None:
        """The lower and the upper threshold of `25 <= age < 45`."""
        found = [self.program.threshold(part) for part in condition.operands]
        lower = [t for t in found if t and t.operator in (">", ">=")]
        upper = [t for t in found if t and t.operator in ("<", "<=")]
        is_band = isinstance(condition, And) and len(found) == 2 and len(lower) == len(upper) == 1
        return (lower[0], upper[0]) if is_band and lower[0].name == upper[0].name else None

    def _answered(self, name: str, answer: str) -> str:
        node = self.program.nodes[name]
        if isinstance(node, YesNo | Calculated) and node.if_no and answer == NO:
            return node.if_no
        return self.localised.say(
            "words.answered", name=self.name(name), answer=self.answer(name, answer)
        )

    def _limited(self, name: str, limit: str) -> str:
        return self.localised.say("words.limited", name=self.name(name), limit=limit)

    def _formula(self, formula: Expression) -> str:
        return self.name(formula.name) if isinstance(formula, Variable) else to_text(formula)

    def about(self) -> list[tuple[str, str]]:
        """What every output says of the score: headings, each with its text."""
        score, say = self.program.about, self.localised.say
        status, published, adapted = score.status, score.accuracy, score.adapted_from
        lines = [("use_for", score.use_for), ("not_for", score.not_for), ("source", score.source)]
        lines.append(("adapted_from", adapted))
        lines.append(("status", say(f"words.status_{status}")))
        accuracy = " ".join(published) or say("words.no_accuracy")
        lines.append(("accuracy", say("words.adapted_accuracy") if adapted else accuracy))
        for part in score.parts:
            limits = (
                f"{say(f'words.{key}')}: {text}"
                for key, text in (("use_for", part.use_for), ("not_for", part.not_for))
                if text
            )
            used = " ".join(
                [part.source.rstrip(".") + ".", *limits, say(f"words.status_{part.status}")]
            )
            lines.append(("includes", say("words.answered", name=part.title, answer=used)))
        state, by, on = self.localised.approval
        lines.append(("approval", say(f"words.approval_{state}", by=by, on=on)))
        if not self.localised.reviewed:
            lines.append(("translation", say("words.not_reviewed")))
        return [(say(f"words.{heading}"), text) for heading, text in lines if text]
