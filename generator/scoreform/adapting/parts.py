"""The part of each of two scores that decides one result, so that results are counted apart."""

from dataclasses import replace
from typing import NamedTuple

from scoreform.expressions.nodes import names
from scoreform.program.nodes import Decision, Node
from scoreform.program.parts import only
from scoreform.program.program import Program


class Parts(NamedTuple):
    before: Program
    after: Program
    is_exact: bool = True
    """False if a question whose `ask_if` reads another result is taken as always asked."""


def alike_decisions(old: Program, new: Program) -> set[str]:
    """Those in which nothing differs, nor in anything that they read at any remove."""
    old, new = _unquoted(old), _unquoted(new)
    shared = old.decisions.keys() & new.decisions.keys()
    return {name for name in shared if _behind(old, name) == _behind(new, name)}


def parts_to_compare(old: Program, new: Program, name: str) -> Parts:
    """Another decision that it reads counts as one question, unless that one differs too."""
    programs = old, new = _unquoted(old), _unquoted(new)
    read = {other for p in programs for other in _behind(p, name) if other in p.decisions} - {name}
    if not read or read <= alike_decisions(old, new):
        return Parts(only(old, name), only(new, name))
    parts, is_exact = [], True
    for program in programs:
        nodes = _behind(program, name)
        for own, question in program.questions.items():
            if own in nodes and program.waits_for_scoring(names(question.ask_if)):
                nodes[own], is_exact = replace(question, ask_if=None), False
        parts.append(program.with_nodes(nodes.values()))
    return Parts(parts[0], parts[1], is_exact)


def _unquoted(program: Program) -> Program:
    """A value in an action decides nothing, so it must not split the patterns."""
    if not program.quoted:
        return program
    plain = (replace(decision, quoted=()) for decision in program.decisions.values())
    return program.with_nodes([*program.nodes.values(), *plain])


def _behind(program: Program, decision: str) -> dict[str, Node]:
    found, waiting = set(), [decision]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += program.reads[name]
            if isinstance(node := program.nodes[name], Decision):
                waiting += filter(None, [node.total, node.probability, *program.waits_for[name]])
    return {name: node for name, node in program.nodes.items() if name in found}
