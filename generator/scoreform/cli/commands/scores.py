"""`list`, `show`, `new`, `check`, `schema` and `evaluate`."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from scoreform.cli.terminal import (
    WRITING,
    JsonOption,
    ScoreArgument,
    assignments,
    print_json,
    print_table,
)
from scoreform.system.errors import Problem, ScoreformError

if TYPE_CHECKING:
    from scoreform.program.answers import Answer
    from scoreform.program.nodes import Question

app = typer.Typer()

_WIDTH = 100


@app.command("list", rich_help_panel=WRITING)
def list_library(as_json: JsonOption = False) -> None:
    """List the library's scores."""
    from scoreform.authoring.describing import library

    scores = library()
    if as_json:
        hidden = ("about", "tables", "notes")
        print_json([{k: v for k, v in vars(s).items() if k not in hidden} for s in scores])
        return
    for score in scores:
        typer.secho(f"{score.id}: {score.title}", bold=True)
        _print_facts(score.about[:-1])  # A library score has no approval.
        typer.echo()
    typer.echo("See one in full with: scoreform show ID")


@app.command(rich_help_panel=WRITING)
def show(score: ScoreArgument, as_json: JsonOption = False) -> None:
    """Show a score in words: its limits, questions, points and results."""
    from scoreform.authoring import describing

    described = describing.show(score)
    if as_json:
        print_json(described)
        return
    typer.secho(f"{described.title} ({described.id}, version {described.version})", bold=True)
    _print_facts(described.about)
    title = ""
    for table in described.tables:
        typer.echo()
        if table.title != title:
            typer.secho(title := table.title, bold=True)
        print_table(table.header, table.rows)
    typer.echo()
    _print_facts(("Note", note) for note in described.notes)


def _print_facts(facts: Iterable[tuple[str, str]]) -> None:
    for heading, text in facts:
        typer.echo(textwrap.fill(f"  {heading}: {text}", _WIDTH, subsequent_indent="    "))


@app.command(rich_help_panel=WRITING)
def new(
    id: Annotated[str, typer.Argument(metavar="ID", help="Such as tb-screen-2.")],
    as_json: JsonOption = False,
) -> None:
    """Write a commented starter definition, ID.yaml."""
    from scoreform.authoring import checking

    path = checking.new(id)
    if as_json:
        print_json({"file": path})
        return
    typer.echo(f"Wrote {path}. Edit it, then run: scoreform check {path}")


@app.command(rich_help_panel=WRITING)
def check(
    scores: Annotated[list[str], typer.Argument(metavar="SCORE...", help="Library ids or paths.")],
    as_json: JsonOption = False,
) -> None:
    """Check definitions, and run their examples."""
    from scoreform.authoring import checking

    passed = []
    problems: list[Problem] = []
    for score in scores:
        try:
            passed.append(checked := checking.check(score))
        except ScoreformError as error:
            problems += error.problems
            continue
        if not as_json:
            typer.echo(f"{checked.id}: no problem found. Examples passed: {checked.examples}.")
            for remark in checked.remarks:
                typer.echo(f"  Note: {remark}")
    if problems:
        raise ScoreformError(*problems)
    if as_json:
        print_json({"scores": passed, "problems": []})


@app.command(rich_help_panel=WRITING)
def schema(as_json: JsonOption = False) -> None:
    """Print the JSON Schema of a definition, for editors."""
    from scoreform.authoring.checking import json_schema

    print_json(json_schema())


@app.command(rich_help_panel=WRITING)
def evaluate(
    score: ScoreArgument,
    answers: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE...", help="Such as cough=yes or weight=unknown."),
    ] = None,
    language: Annotated[str | None, typer.Option("--lang", help="A language such as fr.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Score one person, with the reasons. At a terminal, it asks for what is missing."""
    from scoreform.authoring import scoring

    ask = _ask if sys.stdin.isatty() and not as_json else None
    evaluation = scoring.evaluate(score, assignments(answers), language=language, ask=ask)
    if as_json:
        print_json(evaluation)
        return
    if evaluation.actions:
        typer.secho("\n".join(evaluation.actions) + "\n", bold=True)
    typer.echo("\n".join(evaluation.reasons))


def _ask(name: str, question: Question) -> Answer:
    from scoreform.authoring.scoring import is_unusual
    from scoreform.i18n.outline import answers_to
    from scoreform.program.answers import parse_answer
    from scoreform.system.errors import InvalidValueError

    if question.hint:
        typer.echo(question.hint)
    while True:
        try:
            answer = parse_answer(
                question, typer.prompt(f"{question.ask} [{answers_to(question)}]")
            )
        except InvalidValueError as error:
            typer.echo(f"{error.cause} {error.fix}")
            continue
        if not is_unusual(question, answer) or typer.confirm("That is unusual. Is it right?"):
            return answer
