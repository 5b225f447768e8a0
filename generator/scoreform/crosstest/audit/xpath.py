"""What an XPath expression names: rows, functions, lists and constants. Nothing is evaluated."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

_QUOTED = r"""'[^']*'|"[^"]*\""""
_NAME = r"[^\W\d][\w.-]*(?::[\w.-]+)?"
_TOKEN = re.compile(
    rf"""(?P<list>instance\s*\(\s*(?:{_QUOTED})\s*\))
    |(?P<current>current\s*\(\s*\))
    |(?P<constant>{_QUOTED}|\d+\.?\d*|\.\d+)
    |(?P<function>{_NAME})(?=\s*\()
    |(?P<step>\.\.?|{_NAME})
    |\S""",
    re.VERBOSE,
)
_OPERATORS = ("and", "or", "div", "mod")


class PathStep(NamedTuple):
    """One step of a path into the form's own fields."""

    token: re.Match[str]
    path: str
    """Where the path has led so far."""
    is_last: bool
    start: int
    """Where the path begins in the expression."""


def steps(expression: str, own: str) -> Iterator[PathStep]:
    """`own` is the path of the row that holds the expression."""
    context: str | None = own
    at: str | None = None  # None is anywhere in a list.
    outer: list[tuple[str | None, str | None]] = []
    after_slash = after_operand = False
    start = 0
    for token in _TOKEN.finditer(expression):
        text, kind = token[0], token.lastgroup
        if not (after_slash or (after_operand and text == "/")):
            start = token.start()
        if after_operand and text in _OPERATORS:
            kind = None
        elif kind == "step":
            at = _stepped(at if after_slash else context, text)
            if at is not None:
                is_last = not expression[token.end() :].lstrip().startswith("/")
                yield PathStep(token, at, is_last, start)
        elif kind in ("list", "current"):
            at = own if kind == "current" else None
        elif text == "/" and not after_operand:
            at = ""
        elif text == "[":
            outer.append((context, at))
            context = at
        elif text == "]" and outer:
            context, at = outer.pop()
        after_slash = text == "/"
        after_operand = text in (")", "]") or kind not in (None, "function")


def _stepped(start: str | None, step: str) -> str | None:
    if start is None or step == ".":
        return start
    return start.rpartition("/")[0] if step == ".." else f"{start}/{step}"


def renamed(expression: str, own: str, name_of: Callable[[str], str | None]) -> str:
    """With each step called as `name_of` its path says."""
    for token, path, *_ in reversed(list(steps(expression, own))):
        if token[0] not in (".", "..") and (name := name_of(path)):
            expression = expression[: token.start()] + name + expression[token.end() :]
    return expression


def as_written(expression: str, own: str, name_of: Callable[[str], str | None]) -> str:
    """With `${name}` for each plain path to another row. A path that leads nowhere stays."""
    for token, path, is_last, start in reversed(list(steps(expression, own))):
        if is_last and path != own and expression[start] != "]" and (name := name_of(path)):
            expression = f"{expression[:start]}${{{name}}}{expression[token.end() :]}"
    return re.sub(r"(?<=\() | (?=[,)])", "", " ".join(expression.split()))


def functions(expression: str) -> list[str]:
    return [name for name in _tokens(expression, "function") if name not in _OPERATORS]


def lists(expression: str) -> list[str]:
    """The names in `instance('name')`."""
    return [name for call in _tokens(expression, "list") for name in texts(call.partition("(")[2])]


def texts(expression: str) -> list[str]:
    return [found[1:-1] for found in _tokens(expression, "constant") if found[0] in "'\""]


def numbers(expression: str) -> set[Decimal]:
    """Also those in quotes."""
    constants = (found.strip("'\"") for found in _tokens(expression, "constant"))
    return {Decimal(c) for c in constants if re.fullmatch(r"-?\d{0,9}\.?\d{1,9}", c)}


def rounded_to(expression: str) -> int | None:
    """The decimal places, if the whole expression is one call of round()."""
    depth, outer = 0, ""  # It leaves out the first argument, and all in inner brackets.
    for token in _TOKEN.finditer(expression):
        depth -= token[0] == ")"
        if depth == 0 or (depth == 1 and (token[0] == "," or "," in outer)):
            outer += token[0]
        depth += token[0] == "("
    call = re.fullmatch(r"round\((?:,(\d{1,2}))?\)", outer)
    return int(call[1] or 0) if call else None


def _tokens(expression: str, kind: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(expression) if token.lastgroup == kind]
