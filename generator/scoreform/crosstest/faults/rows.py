"""A built form's rows: their expressions, what reads what, and which of them anyone sees."""

from scoreform.crosstest.faults.planting import COLUMNS
from scoreform.crosstest.faults.syntax import parse
from scoreform.engines.xform import XForm
from scoreform.expressions.nodes import RESULT, TOTAL

ALWAYS_NOTICED = (RESULT, TOTAL)
"""With a refused value in a field, the form cannot be finished, and only these two count."""


def is_output(name: str) -> bool:
    """Whether a calculation is stored for others to use, or is a figure on the screen."""
    return "__" not in name or name.startswith("shown__")


class Rows:
    def __init__(self, form: XForm) -> None:
        self.form = form
        self.order = form.dependencies(form.nodes)
        """Each after those that it reads."""
        self.trees = {
            name: {column: parse(node.written(column)) for column in COLUMNS if column in node.bind}
            for name, node in form.nodes.items()
        }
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
