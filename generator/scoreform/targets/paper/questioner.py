"""Which questions a made-up patient would be asked."""

from collections.abc import Mapping

from scoreform.cases.lifelike import Written
from scoreform.expressions.nodes import Expression, names
from scoreform.program.program import Program
from scoreform.targets.paper.conditions import Conditions
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import NeedsPhoneError, Test, Value, Values


class Questioner:
    def __init__(self, program: Program) -> None:
        self.program, self.formulas = program, Formulas(program)
        self.conditions = Conditions(self.formulas)
        self.gates = [
            gate
            for gate in program.gates
            if program.sums.keys().isdisjoint(program.own_dependencies(names(gate.stops_if)))
        ]
        self._tests: dict[Expression, Test] = {}

    def asked(self, answers: Written, results: Mapping[str, Value]) -> Written | None:
        """Their answers. None if they fail a check, or if it takes a phone to tell."""
        try:
            return self._asked(answers, results)
        except NeedsPhoneError:
            return None

    def _asked(self, answers: Written, results: Mapping[str, Value]) -> Written | None:
        program, asked = self.program, {}
        values: dict[str, Value] = {**dict.fromkeys(program.questions), **results}
        stopped: set[str] = set()
        for place, (name, question) in enumerate(program.questions.items()):
            gates = (gate for gate in self.gates if gate.after == place)
            stopped.update(gate.decision for gate in gates if self._truth(gate.stops_if, values))
            if program.askers[name] and stopped.issuperset(program.askers[name]):
                continue
            is_asked = self._truth(question.ask_if, values) if question.ask_if else True
            if is_asked:
                asked[name] = values[name] = answers[name]
            elif is_asked is False:
                values[name] = question.if_not_asked
            if values[name] is None:
                values[name] = question.if_unknown
        verdicts = (self._truth(check.require, values) for check in program.checks.values())
        return None if False in verdicts else asked

    def _truth(self, condition: Expression, values: Values) -> bool | None:
        if condition not in self._tests:
            self._tests[condition] = self.conditions.test(condition)
        try:
            return self._tests[condition].holds(values)
        except NeedsPhoneError:
            if any(values.get(name) is None for name in self.formulas.inputs(condition)):
                raise
        try:
            return bool(self.formulas.function(condition)(values))
        except (ArithmeticError, ValueError):
            raise NeedsPhoneError from None
