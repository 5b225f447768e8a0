"""Proofs that a mutant changes nothing, whatever has been entered.

Every field may be empty or hold any value of its type, whether it is shown or hidden. Two forms
behave alike if they accept the same answers, show the same questions, notes and figures, and store
the same outputs. While a refused value stands in a field, only the result and the total count:
the form cannot be finished, and shows no other number.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import z3

from scoreform.engines.xform import FormNode
from tests.mutation import arithmetic
from tests.mutation.arithmetic import (
    BLANK,
    DATE,
    NAN,
    NUMBER,
    ON_JAVAROSA,
    Arithmetic,
    Curve,
    Term,
    Value,
    compared,
    either,
    in_detail,
    text,
)
from tests.mutation.mutants import FINE_ROUNDING, Mutant
from tests.mutation.report import Status
from tests.mutation.rows import ALWAYS_NOTICED, Rows, is_output
from tests.mutation.syntax import Tree, parse, walk

# What Enketo does. Web Forms does neither, so each is left open.
_READS_HIDDEN = z3.And(z3.Not(ON_JAVAROSA), z3.Bool("reads hidden answers"))
_STORES_NAN = z3.And(z3.Not(ON_JAVAROSA), z3.Bool("stores NaN"))
_EFFORT = 2_000_000
"""In the solver's own steps, so that a busy machine proves what a quiet one does."""
_MOST_ROUNDS = 40
_MOST_MILLISECONDS = 30_000


@dataclass(frozen=True)
class _Row:
    """One row of a form, as a function of all that has been entered."""

    is_shown: Term
    value: Value
    """As other rows read it."""
    is_refused: Term
    sums: Arithmetic


class _Search:
    """For entries that show a difference. That there are none is the proof."""

    def __init__(
        self, given: list[Term], sums: list[Arithmetic], learnt: dict[Term, list[Term]]
    ) -> None:
        self.sums = sums
        results = dict.fromkeys(curve.result for each in sums for curve in each.curves)
        self._learnt = learnt
        self.solver = z3.SimpleSolver()
        self.solver.set(rlimit=_EFFORT, timeout=_MOST_MILLISECONDS)
        self.solver.add(*given, *(fact for each in sums for fact in each.facts))
        self.solver.add(*(fact for result in results for fact in learnt.get(result, ())))

    def verdict(self, curves: Sequence[Curve] = (), rounds: int = 0) -> Status | None:
        if not self._finds_nothing(curves, rounds, ON_JAVAROSA):
            return None
        return (
            Status.EQUIVALENT
            if self._finds_nothing(curves, rounds)
            else Status.EQUIVALENT_ON_JAVAROSA
        )

    def _finds_nothing(self, curves: Sequence[Curve], rounds: int, *assumed: Term) -> bool:
        """A find that rests on a wrong value of a curve is ruled out for the next round."""
        while (found := self.solver.check(*assumed)) == z3.sat and rounds:
            model, rounds = self.solver.model(), rounds - 1
            facts = {curve.result: curve.facts_against(model) for curve in curves}
            if not any(facts.values()):
                break
            for result, new in facts.items():
                self._learnt.setdefault(result, []).extend(new)
                self.solver.add(*new)
        return bool(found == z3.unsat)


class Prover:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._entered = {name: _entered(node) for name, node in rows.form.nodes.items()}
        self._built: dict[str, _Row] = {}
        for name in rows.order:
            self._built[name] = self._row(name, rows.trees[name], self._built)
        self._limited = [name for name, trees in rows.trees.items() if "constraint" in trees]
        self._is_valid = z3.Not(z3.Or(*(self._built[name].is_refused for name in self._limited)))
        self._learnt: dict[Term, list[Term]] = {}

    def forget(self) -> None:
        """Drop the bounds found so far, so that no proof depends on how the work was shared out."""
        self._learnt.clear()

    def verdict_on(self, mutant: Mutant) -> Status | None:
        """None says only that no proof was found."""
        trees = {**self.rows.trees[mutant.row], mutant.column: parse(mutant.expression)}
        changed = {mutant.row: self._row(mutant.row, trees, self._built)}
        # Most often the row itself never differs, or the rows that read it do not.
        if proved := self._search_in(mutant.row, changed).verdict():
            return proved
        detailed = self._search_in(mutant.row, changed)
        for name in self.rows.after(mutant.row):
            if not changed.keys().isdisjoint(self.rows.form.reads(name)):
                changed[name] = self._row(name, self.rows.trees[name], self._built | changed)
                if self._search_in(name, changed).verdict() is Status.EQUIVALENT:
                    del changed[name]

        noticed = z3.Or(*(self._noticed(name, row) for name, row in changed.items()))
        anywhere = self._search(noticed, changed, self._limited)
        if mutant.moves_a_rounding:
            anywhere.solver.add(*(fact for sums in anywhere.sums for fact in sums.grids))
        if proved := anywhere.verdict():
            return proved
        detailed.solver.add(*in_detail(detailed.sums))
        rounds = 1 if mutant.kind == FINE_ROUNDING else _MOST_ROUNDS
        return detailed.verdict() or anywhere.verdict(self._curves_read_by(changed), rounds)

    def _curves_read_by(self, changed: Mapping[str, _Row]) -> list[Curve]:
        """Not those that only decide whether a group around them is shown."""
        trees = (tree for name in changed for tree in self.rows.trees[name].values())
        read = [part.field for tree in trees for part, _ in walk(tree) if part.field]
        rows = [*changed.values(), *(self._built[name] for name in self.rows.dependencies(read))]
        return [curve for row in rows for curve in row.sums.curves]

    def _noticed(self, name: str, changed: _Row) -> Term:
        in_showing, in_value, in_refusing = _differences(self._built[name], changed)
        if name in ALWAYS_NOTICED:
            return in_value
        if self.rows.form.nodes[name].control:
            return z3.Or(in_refusing, z3.And(self._is_valid, in_showing))
        return is_output(name) and z3.And(self._is_valid, in_value)

    def _search_in(self, name: str, changed: Mapping[str, _Row]) -> _Search:
        return self._search(z3.Or(*_differences(self._built[name], changed[name])), changed, [])

    def _search(self, difference: Term, changed: Mapping[str, _Row], also: list[str]) -> _Search:
        involved = self.rows.dependencies([*changed, *also])
        rows = [*changed.values(), *(self._built[name] for name in involved)]
        given = [difference, *(self._entered[name][1] for name in involved)]
        return _Search(given, [row.sums for row in rows], self._learnt)

    def _row(self, name: str, trees: Mapping[str, Tree], rows: Mapping[str, _Row]) -> _Row:
        entered, sums = self._entered[name][0], Arithmetic()

        def evaluate(column: str) -> Term:
            return column not in trees or _meaning(trees[column], entered, rows, sums)

        groups = self.rows.form.groups_around(name)
        is_shown = z3.And(evaluate("relevant"), *(rows[group].is_shown for group in groups))
        if "calculate" in trees:
            value = evaluate("calculate")
            value = either(z3.And(value.kind == NAN, z3.Not(_STORES_NAN)), text(""), value)
        else:
            value = either(z3.Or(is_shown, _READS_HIDDEN), entered, text(""))
        is_refused = z3.And(is_shown, entered.kind != BLANK, z3.Not(evaluate("constraint")))
        return _Row(is_shown, value, is_refused, sums)


def _differences(built: _Row, changed: _Row) -> Iterable[Term]:
    yield built.is_shown != changed.is_shown
    yield built.value.differs_from(changed.value)
    yield built.is_refused != changed.is_refused


def _entered(node: FormNode) -> tuple[Value, Term]:
    """What a field holds, and the limits that its type sets to that."""
    type = node.bind.get("type")
    number = (z3.Real if type == "decimal" else z3.Int)(node.name)
    value = Value(z3.Int(f"kind of {node.name}"), number)
    kinds = [text(choice).kind for choice in node.choices] or [DATE if type == "date" else NUMBER]
    return value, z3.Or(*(value.kind == kind for kind in (BLANK, *kinds)))


def _meaning(tree: Tree, own: Value, rows: Mapping[str, _Row], sums: Arithmetic) -> Term:
    """A `Value`, or the truth of a condition."""
    if tree.kind == "number":
        return arithmetic.number(tree.word)
    if tree.kind == "text":
        return text(tree.word[1:-1])
    if tree.kind == "field":
        return rows[tree.field].value if tree.field else own
    operands = [_meaning(operand, own, rows, sums) for operand in tree.operands]
    match tree.word:
        case "(":
            return operands[0]
        case "true" | "false":
            return z3.BoolVal(tree.word == "true")
        case "and" | "or" | "not":
            return {"and": z3.And, "or": z3.Or, "not": z3.Not}[tree.word](*operands)
        case "if":
            return either(*operands)
        case "=" | "!=" | "<" | "<=" | ">" | ">=":
            return compared(tree.word, *operands)
        case "format-date":
            return sums.date_part(operands[0], tree.operands[1].word)
    return sums.applied(tree.word, operands)
