"""The worked examples of an adaptation's base, run on the adaptation."""

from dataclasses import dataclass

from scoreform.definition.adaptations.applying import Adapted, examples_through
from scoreform.definition.loading import Definition
from scoreform.program.answers import parse_answers, with_unknowns
from scoreform.reference.evaluator import Evaluator
from scoreform.releasing.examples import differences


@dataclass(frozen=True)
class InheritedExample:
    owner: str
    case: str
    differences: tuple[str, ...]
    """Empty if it still holds."""

    def __str__(self) -> str:
        return f"{self.case} ({self.owner}): {' '.join(self.differences) or 'it holds.'}"


def inherited_examples(definition: Definition) -> list[InheritedExample]:
    """Run the base's examples. One that differs is reported, and is not an error."""
    if not isinstance(definition, Adapted):
        return []
    program, evaluator = definition.program, Evaluator(definition.program)
    found = []
    for owner, example, given in examples_through(definition.base):
        answers, faults = parse_answers(program.questions, given)
        causes = [f"{name}: {faults[name].cause}" for name in program.questions if name in faults]
        if not causes:
            outcome = evaluator.evaluate(with_unknowns(program, answers))
            causes = [
                cause for _, cause, _ in differences(definition.program, example.expect, outcome)
            ]
        found.append(InheritedExample(owner, example.case, tuple(causes)))
    return found
