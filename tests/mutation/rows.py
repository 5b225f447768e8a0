"""A built form's rows: their expressions, what reads what, and which of them anyone sees."""

from scoreform.engines.xform import XForm
from scoreform.expressions.nodes import RESULT, TOTAL
from scoreform.program import nodes
from scoreform.program.program import Program
from tests.mutation.mutants import expressions_of
from tests.mutation.syntax import DATE_PARTS, NotModelledError, parse, walk

ALWAYS_NOTICED = (RESULT, TOTAL)
"""With a refused value in a field, the form cannot be finished, and only these two count."""
_NODES = (
    *(nodes.Setting, nodes.YesNo, nodes.Choice, nodes.Measurement),
    *(nodes.Calculated, nodes.Item, nodes.Probability, nodes.Sum, nodes.Decision),
)


def require_modelled(program: Program) -> None:
    for name, node in program.nodes.items():
        if type(node) not in _NODES:
            raise NotModelledError(f"Mutation testing cannot model {type(node).__name__} '{name}'.")
        if isinstance(node, nodes.Sum | nodes.Decision) and node.field not in ALWAYS_NOTICED:
            raise NotModelledError(
                f"Mutation testing models one total and one result, not '{name}'."
            )


def is_output(name: str) -> bool:
    """Whether a calculation is stored for others to use, or is a figure on the screen."""
    return "__" not in name or name.startswith(("shown__", "worked_out__"))


class Rows:
    def __init__(self, form: XForm) -> None:
        self.form = form
        self.order = form.dependencies(form.nodes)
        """Each after those that it reads."""
        self.trees = {
            name: {column: parse(written) for column, written in expressions_of(node).items()}
            for name, node in form.nodes.items()
        }
        for name, trees in self.trees.items():
            for part, _ in (found for tree in trees.values() for found in walk(tree)):
                if part.word == "format-date" and part.operands[1].word not in DATE_PARTS:
                    raise NotModelledError(f"Mutation testing cannot model the date in '{name}'.")
        self._behind: dict[str, set[str]] = {}
        for name in self.order:
            read = set(form.reads(name)) - {name}
            self._behind[name] = read.union(*(self._behind[other] for other in read))

    def after(self, row: str) -> list[str]:
        """The rows that it can affect, in order."""
        return [name for name in self.order if row in self._behind[name]]

    def dependencies(self, rows: list[str]) -> list[str]:
        """These rows and all that can affect them, in order."""
        reached = set(rows).union(*(self._behind[row] for row in rows))
        return [name for name in self.order if name in reached]
