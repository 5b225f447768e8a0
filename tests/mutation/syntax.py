"""The XPath of a built form as trees that know where in the text each part stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

_TOKEN = re.compile(r"'[^']*'|\$\{[^}]*\}|-?\d+(?:\.\d+)?|[a-z][a-z\d-]*|[<>!]=|\S")
_LEVELS = ("or", "and", "= !=", "< <= > >=", "+ -", "* div")
_BINDING = {operator: n for n, level in enumerate(_LEVELS) for operator in level.split()}
FUNCTIONS = frozenset(
    {"if", "not", "true", "false", "number", "format-date", "round", "int"}
    | {"abs", "min", "max", "pow", "sqrt", "exp", "log", "log10"}
)
"""Those that `mutants`, `ranking` and `proof` model. Teach all three before you add one."""
DATE_PARTS = {"'%Y'": 9999, "'%n'": 12, "'%e'": 31}
"""The formats of `format-date` that are modelled, and the highest value of each."""


class NotModelledError(NotImplementedError):
    """A wrong model could prove a mutant equivalent that is not, so nothing is guessed."""


class Place(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Tree:
    kind: Literal["number", "text", "field", "operator", "function", "brackets"]
    word: str
    """As written: `37.5`, `'yes'`, `${age}`, `<=` or `round`."""
    word_at: Place
    at: Place
    operands: tuple["Tree", ...] = ()

    @property
    def field(self) -> str:
        """The name in `${name}`. It is empty for `.`, and for all that is not a field."""
        return self.word[2:-1] if self.kind == "field" else ""


def parse(expression: str) -> Tree:
    """Fields are written as in a spreadsheet."""
    parser = _Parser(expression)
    tree = parser.operation()
    parser.require(not parser.next, parser.next)
    return tree


def walk(tree: Tree) -> Iterator[tuple[Tree, Tree | None]]:
    """Each part, with the part that holds it."""
    waiting: list[tuple[Tree, Tree | None]] = [(tree, None)]
    while waiting:
        part, holder = waiting.pop()
        yield part, holder
        waiting += ((operand, part) for operand in reversed(part.operands))


class _Parser:
    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.waiting = [(m[0], Place(*m.span())) for m in _TOKEN.finditer(expression)][::-1]

    @property
    def next(self) -> str:
        return self.waiting[-1][0] if self.waiting else ""

    def require(self, is_modelled: object, word: str) -> None:
        if not is_modelled:
            raise NotModelledError(f"Mutation testing cannot model '{word}' in {self.expression}")

    def operation(self, at_least: int = 0) -> Tree:
        left = self.operand()
        while _BINDING.get(self.next, -1) >= at_least:
            word, place = self.waiting.pop()
            right = self.operation(_BINDING[word] + 1)
            left = Tree("operator", word, place, Place(left.at.start, right.at.end), (left, right))
        return left

    def operand(self) -> Tree:
        word, place = self.waiting.pop()
        if word == "(":
            return Tree("brackets", word, place, *self.up_to_bracket(place))
        if self.next == "(":
            self.require(word in FUNCTIONS, word)
            self.waiting.pop()
            return Tree("function", word, place, *self.up_to_bracket(place))
        self.require(word == "." or re.fullmatch(r"\$\{.+|'.+|-?\d.*", word, re.DOTALL), word)
        if word[0] in "$.":
            return Tree("field", word, place, place)
        return Tree("text" if word[0] == "'" else "number", word, place, place)

    def up_to_bracket(self, opening: Place) -> tuple[Place, tuple[Tree, ...]]:
        operands = []
        while self.next != ")":
            operands.append(self.operation())
            self.require(self.next in (",", ")"), self.next)
            if self.next == ",":
                self.waiting.pop()
        return Place(opening.start, self.waiting.pop()[1].end), tuple(operands)
