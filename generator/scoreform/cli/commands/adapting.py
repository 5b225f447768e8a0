"""`scoreform adapt`, `diff`, `upgrade`, `pack` and `approve`"""

from __future__ import annotations

import sys
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scoreform.cli.terminal import (
    MINISTRY,
    EncodingOption,
    JsonOption,
    LabEncodingOption,
    LanguageOption,
    ScoreArgument,
    print_json,
    print_table,
    progress_bars,
)

if TYPE_CHECKING:
    from scoreform.adapting.diff import Diff
    from scoreform.adapting.drafting import Drafted, Edit
    from scoreform.adapting.moves import MoveCounts
    from scoreform.adapting.people import Patients
    from scoreform.adapting.reclassification import Reclassification
    from scoreform.definition.adaptations.schema import Operation
    from scoreform.definition.loading import Definition
    from scoreform.definition.schema import Confirmation

app = typer.Typer()

DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="FILE", help="A register of real patients.")
]
MapOption = Annotated[
    Path | None, typer.Option("--map", metavar="FILE", help="A mapping for its columns.")
]
OutcomeOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that says who had the disease.")
]
LabOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lab results, if they are in another file.")
]

_EXAMPLES_SHOWN = 6


@app.command(rich_help_panel=MINISTRY)
def adapt(
    score: ScoreArgument,
    id: Annotated[
        str | None, typer.Option("--id", help="The id of your version, as in tb-hiv-ourland.")
    ] = None,
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="As in results.moderate.from=3."),
    ] = None,
    adds: Annotated[
        list[str] | None,
        typer.Option("--add", metavar="KEY=ENTRY", help='As in "questions.x={ask: Diabetes}".'),
    ] = None,
    drops: Annotated[
        list[str] | None, typer.Option("--drop", metavar="KEY", help="As in points.smoked.")
    ] = None,
    why: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="The reason: one for all, or one for each --set."),
    ] = None,
    confirm: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A text that is still true, as in use_for."),
    ] = None,
    languages: LanguageOption = None,
    title: Annotated[str | None, typer.Option(help="A title of your own.")] = None,
    issued_by: Annotated[str | None, typer.Option(help="Your ministry or programme.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, the id and .yaml.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    keys: Annotated[bool, typer.Option("--keys", help="Only list the usual keys.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a file that holds your changes to a score. With no options, it asks for them."""
    from scoreform.adapting import drafting as adapting
    from scoreform.adapting.diff import diff
    from scoreform.definition.library import load

    base = load(score)
    if keys:
        usual = adapting.adaptable(base)
        lines = (f"{key} = {now}" for key, now in usual.items())  # A table would break long keys.
        return print_json(usual) if as_json else typer.echo("\n".join(lines))
    edits = _edits(sets or [], adds or [], drops or [], why or [])
    is_asking = id is None and out is None
    if is_asking:
        if as_json or not sys.stdin.isatty():
            raise typer.BadParameter(f"Name your version, as in --id {base.score.id}-ourland.")
        edits = edits or _ask_for_edits(base)
        id = typer.prompt("An id for your version", f"{base.score.id}-local")
    out = out or Path(f"{id}.yaml")
    write = partial(
        adapting.adapt,
        base,
        id=id or out.stem,
        languages=languages or (),
        title=title,
        issued_by=issued_by,
        out=out,
    )
    drafted = write(edits, confirm=confirm or (), overwrite=overwrite)
    if is_asking and drafted.stale:
        rewordings, confirmations = _ask_about_texts(drafted)
        confirmations += drafted.definition.adaptation.confirmed
        drafted = write([*edits, *rewordings], confirm=confirmations, overwrite=True)
    found = diff(base, drafted.definition)
    stale = [text.problem(drafted.definition) for text in drafted.stale]
    if as_json:
        return print_json({"file": out, **_as_json(found), "stale_texts": stale})
    _print_changes(found)
    if stale:
        typer.secho(f"\nWrote {out}. Before it can be built, see to these texts:", bold=True)
        return typer.echo("\n".join(map(str, stale)))
    return typer.echo(f"\nWrote {out}. Give it to diff, pack or build as the score.")


def _edits(sets: list[str], adds: list[str], drops: list[str], why: list[str]) -> list[Edit]:
    from scoreform.adapting.drafting import Edit, typed_value

    if unfinished := [option for option in (*sets, *adds) if "=" not in option]:
        fix = 'Put it in double quotes, as in --set "points.anaemia.if=haemoglobin < 9".'
        raise typer.BadParameter(f"'{unfinished[0]}' is not KEY=VALUE. {fix}")
    count = len(sets) + len(adds) + len(drops)
    if count and len(why) != 1 and not len(why) == len(sets) == count:
        raise typer.BadParameter("Give one --why for all the changes, or one for each --set.")
    edits = []
    reasons = iter(why * count)
    valued: dict[Operation, list[str]] = {"set": sets, "add": adds}
    for operation, options in valued.items():
        for key, _, text in (option.partition("=") for option in options):
            edits.append(Edit(key.strip(), typed_value(key, text), next(reasons), operation))
    return [*edits, *(Edit(key, None, next(reasons), "drop") for key in drops)]


def _ask_for_edits(base: Definition) -> list[Edit]:
    from scoreform.adapting.drafting import Edit, adapt, adaptable
    from scoreform.system.errors import ScoreformError

    usual = {str(n): entry for n, entry in enumerate(adaptable(base).items(), 1)}
    print_table(["", "Key", "Now"], ((number, *entry) for number, entry in usual.items()))
    edits: dict[str, Edit] = {}
    question = "\nThe number of a line to change, or Enter to finish"
    while number := typer.prompt(question, "", show_default=False).strip():
        if number not in usual:
            typer.echo(f"Type a number from 1 to {len(usual)}.")
            continue
        key, now = usual[number]
        edits[key] = Edit(key, typer.prompt(f"{key} is {now}. New value"), typer.prompt("Why"))
        try:
            adapt(base, list(edits.values()), id=f"{base.score.id[:40].rstrip('-_')}-trial")
        except ScoreformError as error:
            typer.echo(f"{error}\nChoose the line again, or another, to put this right.")
    return list(edits.values())


def _ask_about_texts(drafted: Drafted) -> tuple[list[Edit], list[Confirmation]]:
    from scoreform.adapting.drafting import Edit, key_of_text
    from scoreform.releasing.stale_texts import NOT_IN_ANY_CASE

    definition = drafted.definition
    edited = {change.target for change in definition.adaptation.changes}
    edits: dict[str, Edit] = {}
    confirmations = []
    for text in drafted.stale:
        place = text.confirmation.text
        is_in_own_language = text.language == definition.score.language
        if place in edits:
            continue
        if typer.confirm(f"\n{place}: {text}\nIs it still true?"):
            confirmations.append(text.confirmation)
        elif text.is_of_action_in_any_case:
            edits[place] = Edit(place, None, NOT_IN_ANY_CASE, "drop")
        elif text.is_of_wording and is_in_own_language and place not in edited:
            key = key_of_text(definition.base, place)
            edits[place] = Edit(key, typer.prompt("New wording"), typer.prompt("Why"))
    return list(edits.values()), confirmations


@app.command(rich_help_panel=MINISTRY)
def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="The score as it was.")],
    after: Annotated[str, typer.Argument(metavar="B", help="The score as it would be.")],
    data: DataOption = None,
    mapping: MapOption = None,
    outcome: OutcomeOption = None,
    lab: LabOption = None,
    encoding: EncodingOption = None,
    lab_encoding: LabEncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what differs between two scores, and who would get another result."""
    from scoreform.adapting.diff import diff

    found = diff(before, after, _patients(data, mapping, outcome, lab, encoding, lab_encoding))
    if as_json:
        print_json(_as_json(found))
    else:
        _print_changes(found)
        _print_moves(found)


@app.command(rich_help_panel=MINISTRY)
def upgrade(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An adaptation of a library score.")],
    version: Annotated[str | None, typer.Option(help="Its new version. Default: one up.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the differences.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Move an adaptation on to the latest version of its base, and show what changes."""
    from scoreform.adapting.upgrading import upgrade

    done = upgrade(file, version=version, dry_run=dry_run)
    if as_json:
        print_json({**vars(done), "diff": _as_json(done.diff)})
        return
    becomes = "would become" if dry_run else "is now"
    typer.echo(
        f"{done.file} {becomes} version {done.version}, on {done.adapts}. It needs approving."
    )
    typer.echo("\n".join(done.corrections) + "\n")
    _print_changes(done.diff)
    _print_moves(done.diff)


def _patients(
    data: Path | None,
    mapping: Path | None,
    outcome: str | None,
    lab: Path | None,
    encoding: str | None,
    lab_encoding: str | None,
) -> Patients | None:
    if data is None:
        if mapping or outcome or lab:
            raise typer.BadParameter("--map, --outcome and --lab need --data.")
        return None
    from scoreform.adapting.people import Patients

    return Patients(data, mapping, outcome, lab, encoding, lab_encoding)


def _as_json(found: Diff) -> dict[str, object]:
    """The output of `diff --json`, with the counts of fully answered patterns at the top level."""
    document = asdict(found)
    document["classifications"] = {n: _flat(own) for n, own in document["classifications"].items()}
    return _flat(document)


def _flat(document: dict[str, Any]) -> dict[str, object]:
    patterns = document.pop("reclassification") or {"patterns": None, "reclassified": None}
    return {**patterns.pop("fully_answered", {}), **patterns, **document}


def _print_changes(found: Diff) -> None:
    typer.echo(f"What changed from {found.before} to {found.after}")
    for change in found.changes:
        typer.echo(f"- {change}" + (f"\n  Why: {change.why}" if change.why else ""))
    if not found.changes:
        typer.echo("- Nothing.")
    for warning in found.warnings:
        typer.secho(f"\nWarning: {warning}", bold=True)
    if found.differing_examples:
        typer.echo("\nWorked examples of the base that now differ:")
        typer.echo("\n".join(f"- {example}" for example in found.differing_examples))


def _print_moves(found: Diff) -> None:
    if found.reclassification:
        _print_patterns(found.reclassification)
    if data := found.data:
        _print_tally(f"people in {data.file}", data.people)
        typer.echo()
        print_table(["", "Was", "Now"], data.figures())
        for caution in data.cautions:
            typer.echo(f"- {caution}")
    for own in found.classifications.values():
        typer.secho(f"\n{own.title}", bold=True)
        if own.reclassification:
            _print_patterns(own.reclassification)
        if own.remark:
            typer.echo(own.remark)
        if own.people:
            _print_tally("people in the register", own.people)


def _print_patterns(patterns: Reclassification) -> None:
    _print_tally("fully answered patterns", patterns.fully_answered)
    if patterns.with_unknowns != patterns.fully_answered:
        _print_tally("patterns when answers may be unknown", patterns.with_unknowns)
    if examples := patterns.examples[:_EXAMPLES_SHOWN]:
        typer.echo("\nFor example (every other answer is no, or earns nothing):")
        print_table(
            ["Patient", "Total", "Was", "Now"],
            ([e.description, e.totals, e.before, e.after] for e in examples),
        )


def _print_tally(what: str, tally: MoveCounts) -> None:
    typer.echo(f"\nReclassified: {tally.reclassified:,} of {tally.patterns:,} {what}.")
    if tally.still_undecided:
        typer.echo(f"Another {tally.still_undecided:,} stay undecided, with another first action.")
    if tally.moves:
        rows = ([m.before, m.after, m.direction, f"{m.count:,}"] for m in tally.moves)
        print_table(["Was", "Now", "Direction", "How many"], rows)


@app.command(rich_help_panel=MINISTRY)
def pack(
    score: ScoreArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, <id>-pack-<fingerprint>.pdf.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="SCORE", help="The score in use. By default, the base.")
    ] = None,
    languages: LanguageOption = None,
    data: DataOption = None,
    mapping: MapOption = None,
    outcome: OutcomeOption = None,
    lab: LabOption = None,
    encoding: EncodingOption = None,
    lab_encoding: LabEncodingOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write one PDF with all that a committee needs in order to sign."""
    from scoreform.adapting.pack import pack, pack_name, pack_output
    from scoreform.releasing.release import prepare

    if out is None:
        release = prepare(score, languages)
        out = Path(pack_name(release.definition.score.id, release.fingerprint))
    pack_output(out, overwrite)  # A file that is in the way is refused before the long work.
    patients = _patients(data, mapping, outcome, lab, encoding, lab_encoding)
    with progress_bars() as progress:
        made = pack(
            score, against=against, languages=languages, patients=patients, progress=progress
        )
    file = made.save(out, overwrite)
    if as_json:
        facts = {"file": file, "fingerprint": made.fingerprint, "pages": made.pages}
        return print_json({**facts, "crosstest": made.crosstest})
    typer.echo(f"Wrote {file}: {made.pages} pages, fingerprint {made.fingerprint}.")
    return typer.echo("Once it is signed, record that with 'scoreform approve'.")


@app.command(rich_help_panel=MINISTRY)
def approve(
    score: ScoreArgument,
    by: Annotated[str, typer.Option(prompt="Approved by", help="The person or committee.")],
    fingerprint: Annotated[
        str, typer.Option(prompt="Fingerprint on the signed pack", help="From the signed pack.")
    ],
    on: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="By default, today.")
    ] = None,
    languages: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record who approved a fingerprint. Any later edit voids the approval."""
    from scoreform.adapting.approving import approve

    done = approve(score, fingerprint, by, on.date() if on else None, languages)
    if as_json:
        return print_json(done)
    typer.echo(f"{done.by} approved {done.score}, fingerprint {done.fingerprint}, on {done.on}.")
    return typer.echo(f"Keep {done.file}, and build again so that the outputs say so.")
