"""Which questions share a screen, on any kind of phone."""

from collections.abc import Mapping

from scoreform.expressions.nodes import names
from scoreform.program import fields
from scoreform.program.program import Program

_ROWS_ON_A_SCREEN = 4


def screens(program: Program) -> Mapping[str, list[str]]:
    """The questions of each screen. Those that `screens` leaves out join their neighbours.

    Nothing here reads a threshold or a text, so changing one never moves a field.
    """
    chosen = {q: name for name, screen in program.screens.items() for q in screen.questions}
    gates = {gate.after for gate in program.gates}
    grouped: dict[str, list[str]] = {}
    neighbours: list[str] = []
    for name, question in program.questions.items():
        if name in chosen:
            grouped.setdefault(chosen[name], []).append(name)
            neighbours = []
            continue
        together = [*neighbours, name]
        fits = (
            neighbours
            and program.place[name] not in gates
            and program.dependencies(names(question.ask_if)).isdisjoint(neighbours)
            and len({other in program.measurements for other in together}) == 1
            and sum(len([*fields.fields_of(program.questions[other])]) for other in together)
            <= _ROWS_ON_A_SCREEN
        )
        if not fits:
            neighbours = grouped[f"screen__{name}"] = []
        neighbours.append(name)
    return grouped
