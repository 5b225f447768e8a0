"""One decision of a program as a program of its own."""

from dataclasses import replace

from scoreform.program.nodes import Choice, Decision, Node, Question
from scoreform.program.program import Program


def only(program: Program, name: str) -> Program:
    """What this decision reads and quotes. Another decision that it reads becomes a question."""
    if len(program.decisions) == 1 and not program.decision.prefix:
        return program
    decision = program.decisions[name]
    own = [*decision.reads, *decision.quoted, decision.total, decision.probability]
    read = program.own_dependencies(filter(None, own)) | {name}
    read |= {n for n, check in program.checks.items() if read >= {*program.questions_for([n])}}
    read |= program.own_dependencies(read - {name})
    nodes = [program.nodes[other] for other in program.order if other in read]
    part = program.with_nodes(
        _as_question(program, node) if isinstance(node, Decision) and node is not decision else node
        for node in sorted(nodes, key=lambda node: _place(program, node))
    )
    screens = {
        own: replace(screen, questions=kept)
        for own, screen in program.screens.items()
        if (kept := tuple(filter(read.__contains__, screen.questions)))
    }
    return replace(part, screens=screens, examples=program.examples)


def _place(program: Program, node: Node) -> int:
    """As the program lists them, but with each decision where its answer is first known."""
    if isinstance(node, Question | Decision):
        return program.order.index(node.name) - len(program.nodes)
    return list(program.nodes).index(node.name)


def _as_question(program: Program, decision: Decision) -> Choice:
    choices = {name: result.label for name, result in decision.results.items()}
    return Choice(
        name=decision.name,
        label=decision.label,
        ask=decision.label,
        optional=decision.name in program.uncertain,
        answers=(*reversed(choices), *decision.answers[len(choices) :]),
        choices=choices,
    )
