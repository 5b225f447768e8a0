"""`scoreform derive`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from scoreform.cli.terminal import (
    DATA,
    EncodingOption,
    JsonOption,
    print_json,
    print_table,
    progress_bars,
)
from scoreform.derive.options import Direction, Method, Options, Penalty, Validation
from scoreform.system.errors import ScoreformError

if TYPE_CHECKING:
    from scoreform.derive.derivation import Derivation

app = typer.Typer()

T = TypeVar("T")

COLUMNS, CUTOFF, METHODS, ACCURACY = "Columns", "The cut-off", "For some methods", "Accuracy"
_OF_A_RATIO = ("term", "against", "odds_ratio", "low", "high")


def _option(panel: str | None, help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def _switch(panel: str, name: str, help: str) -> Any:
    return _option(panel, help, None, name)


Names = list[str] | None


@app.command(rich_help_panel=DATA)
def derive(
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A table: CSV, a spreadsheet, Stata, SPSS or Parquet."),
    ],
    out: Annotated[Path, _option(None, "The definition. Its report goes beside it.", "FILE")],
    outcome: Annotated[str | None, _option(None, "What to predict: yes or no.", "COLUMN")] = None,
    method: Annotated[Method, _option(None, "How to fit the score.")] = Options.method,
    items: Annotated[int | None, _option(None, "At most this many. 5 for optimal.", "N")] = None,
    positive: Annotated[str | None, _option(COLUMNS, "The outcome's yes.", "VALUE")] = None,
    mapping: Annotated[Path | None, _option(COLUMNS, "A mapping file.", "FILE", "--map")] = None,
    predictor: Annotated[Names, _option(COLUMNS, "Use only these. Repeat it.", "COLUMN")] = None,
    exclude: Annotated[Names, _option(COLUMNS, "Leave it out. Repeat it.", "COLUMN")] = None,
    require: Annotated[Names, _option(COLUMNS, "Force it into the score.", "COLUMN")] = None,
    sign: Annotated[Names, _option(COLUMNS, "Its direction: + or -.", "COLUMN=+")] = None,
    cut: Annotated[Names, _option(COLUMNS, "Cut it only at these.", "COLUMN=8,11")] = None,
    categorical: Annotated[Names, _option(COLUMNS, "Its values are categories.", "COLUMN")] = None,
    real: Annotated[Names, _option(COLUMNS, "Its far values are not codes.", "COLUMN")] = None,
    count: Annotated[str | None, _option(COLUMNS, "The people in each row.", "COLUMN")] = None,
    complete_cases: Annotated[
        bool, _switch(COLUMNS, "--complete-cases", "Drop incomplete rows; do not impute.")
    ] = False,
    prevalence: Annotated[
        float | None, _option(CUTOFF, "For case-control data: the true share of cases.", "SHARE")
    ] = None,
    sensitivity: Annotated[
        float, _option(CUTOFF, "Find this share of the cases.", "SHARE")
    ] = Options.sensitivity,
    from_risk: Annotated[float | None, _option(CUTOFF, "Or act from this risk.", "SHARE")] = None,
    direction: Annotated[Direction, _option(METHODS, "stepwise.")] = Options.direction,
    p_value: Annotated[float, _option(METHODS, "stepwise: the bar.", "P")] = Options.p_value,
    penalty: Annotated[Penalty, _option(METHODS, "logistic.")] = Options.penalty,
    miss_cost: Annotated[
        float | None, _option(METHODS, "tree: false alarms that one missed case is worth.", "N")
    ] = None,
    test: Annotated[Names, _option(METHODS, "latent-class: a test. Repeat it.", "COLUMN")] = None,
    prior: Annotated[
        Names, _option(METHODS, "latent-class: as in smear.specificity=0.98,1.", "INTERVAL")
    ] = None,
    independent: Annotated[
        bool, _switch(METHODS, "--independent", "latent-class: no shared random effect.")
    ] = False,
    risk_model: Annotated[
        bool, _switch(METHODS, "--risk-model", "latent-class: write it, not the points.")
    ] = False,
    validation: Annotated[
        Validation, _option(ACCURACY, "How people are held out.")
    ] = Options.validation,
    site: Annotated[str | None, _option(ACCURACY, "Or hold out each site.", "COLUMN")] = None,
    compare: Annotated[
        bool, _switch(ACCURACY, "--compare", "Set eleven other models beside the score.")
    ] = False,
    smote: Annotated[bool, _switch(ACCURACY, "--smote", "Oversample for those models.")] = False,
    seed: Annotated[int, _option(ACCURACY, "For every random step.", "N")] = Options.seed,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a new score from a study's table, and measure it on held-out people."""
    try:
        options = Options(
            outcome=outcome,
            positive=positive,
            method=method,
            items=items,
            predictor=predictor or (),
            exclude=exclude or (),
            categorical=categorical or (),
            real=real or (),
            require=require or (),
            sign=_pairs(sign, {"+": 1, "-": -1}.__getitem__, "--sign cough=+"),
            cut=_pairs(cut, _numbers, "--cut haemoglobin=8,11"),
            count=count,
            complete_cases=complete_cases,
            prevalence=prevalence,
            sensitivity=sensitivity,
            from_risk=from_risk,
            direction=direction,
            p_value=p_value,
            penalty=penalty,
            miss_cost=miss_cost,
            test=test or (),
            prior=_pairs(prior, _interval, "--prior smear.specificity=0.98,1"),
            independent=independent,
            risk_model=risk_model,
            validation=validation,
            site=site,
            compare=compare,
            smote=smote,
            seed=seed,
        )
    except ScoreformError as error:
        raise typer.BadParameter(str(error)) from None

    from scoreform.derive import derivation, saving

    saving.outputs(out)  # A file that is in the way is refused before the long work.
    with progress_bars() as progress:
        found = derivation.derive(
            data,
            options,
            mapping=mapping,
            encoding=encoding,
            id=derivation.id_for(out),
            progress=progress,
        )
    report = saving.save(found, out)
    if as_json:
        facts = {k: v for k, v in vars(found).items() if k not in ("definition", "held_out_risks")}
        auroc = found.accuracy and found.accuracy.auroc
        print_json({"out": out, "report": report, "auroc": auroc, **facts})
    else:
        _show(found)
        typer.echo(f"\nWrote {out} and {report}. Word its questions and actions before any use.")


def _pairs(texts: Iterable[str] | None, read: Callable[[str], T], example: str) -> dict[str, T]:
    found: dict[str, T] = {}
    try:
        for name, value in (text.rsplit("=", 1) for text in texts or ()):
            if found.setdefault(name, given := read(value.strip())) != given:
                raise typer.BadParameter(f"'{name}' is given twice. Write it like this: {example}")
    except (KeyError, ValueError):
        raise typer.BadParameter(f"Write it like this: {example}") from None
    return found


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _interval(text: str) -> tuple[float, float]:
    low, high = _numbers(text)
    return low, high


def _show(found: "Derivation") -> None:
    from scoreform.derive.report import comparison_table, shown

    names = ("tests", "latent_classes", "points", "leaves", "by_items", "sites")
    in_brief = ("auroc", "auprc", "f1", "f2", "kappa", "mcc")
    ratios = [{key: row[key] for key in _OF_A_RATIO} for row in found.tables.get("odds_ratios", ())]
    tables = [
        *(found.tables.get(name) for name in names),
        ratios,
        comparison_table(found, in_brief),
    ]
    for header, *rows in map(shown, filter(None, tables)):
        print_table(header, rows)
        typer.echo()
    score = found.definition.score
    if found.cutoff is not None:
        typer.echo(f"Higher risk from a total of {found.cutoff:g}.")
    typer.echo(f"{score.accuracy[0]} Not externally validated.")
    if found.probability_note:
        typer.echo(found.probability_note)
    for column, why in found.left_out.items():
        typer.echo(f"Left out '{column}': {why}.")
    for warning in found.warnings:
        typer.echo(f"Note: {warning}")
