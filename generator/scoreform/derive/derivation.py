"""The `derive` verb."""

import re
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from scoreform.accuracy.counts import Counts
from scoreform.definition.document import parse_document, to_yaml
from scoreform.definition.loading import Definition, define
from scoreform.definition.scalars import ID_PATTERN, MAX_TEXT
from scoreform.derive import odds, probabilities, tables, validation
from scoreform.derive.drafting import Draft
from scoreform.derive.methods import Fitter, fitter
from scoreform.derive.models import Model, Records, Scorecard, Tree
from scoreform.derive.naming import label, slug
from scoreform.derive.options import Options, flag
from scoreform.derive.reading import read_study
from scoreform.derive.splits import Split, cross_validation, other_splits
from scoreform.derive.study import Study, plain, significant
from scoreform.derive.validation import Discrimination, Fold, MethodComparison
from scoreform.releasing.examples import require_examples_to_pass
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.progress import Progress, silently
from scoreform.tables.table import simple_name

EXTRA = ("sklearn", "scipy", "firthmodels", "imblearn", "threadpoolctl")
EVENTS_PER_ITEM = 10
FEWEST_IN_BAND = 5
IMPUTATION_SLACK = 0.02


@dataclass(frozen=True)
class Derivation:
    definition: Definition
    method: str
    command: str
    people: int
    cases: int
    log_loss: float
    """On the training rows, as fitted: before any shrinking or change of prevalence."""
    shrinkage: float | None
    """What the fitted log odds were multiplied by. None for a tree or a hidden disease."""
    prevalence: float | None
    """That of the options, at which the probabilities hold. Otherwise they hold at the study's."""
    probability_note: str
    """Those two in words."""
    fit_seconds: float
    """Of the final fit alone."""
    cutoff: float | None
    """The lowest total of the result `high`. A tree has none."""
    accuracy: Discrimination | None
    """Out of sample. None for a score made of the very tests that would have to judge it."""
    held_out_risks: Counts | None
    """As fitted: not shrunk, and at the study's share of cases."""
    tables: Mapping[str, Records]
    """`points`, `by_items`, `sites`, `odds_ratios`, `unadjusted_odds_ratios` and the method's."""
    comparison: tuple[MethodComparison, ...]
    left_out: Mapping[str, str]
    renamed: Mapping[str, str]
    """The column behind each question that could not take its name."""
    warnings: tuple[str, ...]


def derive(
    data: Path | str,
    options: Options,
    *,
    mapping: Path | str | None = None,
    encoding: str | None = None,
    id: str = "derived-score",
    progress: Progress = silently,
) -> Derivation:
    """Fit a score, and measure it on held-out people. `derive.saving.save` writes it."""
    if not all(map(find_spec, EXTRA)):
        cause = "Deriving a score needs libraries that are not installed."
        raise ScoreformError(Problem(cause, 'In the clone, run: pip install ".[derive]"'))
    from threadpoolctl import threadpool_limits

    data, mapping = Path(data), Path(mapping) if mapping else None
    fit = fitter(options)  # First, since the limit reaches only the libraries that are loaded.
    # The matrices are small, so more threads would spend their time waiting for each other.
    with threadpool_limits(1, "blas"):
        return _derive(data, mapping, encoding, options, fit, id, progress)


def _derive(
    data: Path,
    mapping: Path | None,
    encoding: str | None,
    options: Options,
    fit: Fitter,
    id: str,
    progress: Progress,
) -> Derivation:
    reading = read_study(data, mapping, options, encoding)
    study = reading.study
    # Separate streams, so that the score does not depend on how it is then tested.
    fitting, splitting, testing, pooling = np.random.default_rng(options.seed).spawn(4)

    progress("Fitting", 0, 1)
    start = time.perf_counter()
    found = fit(study, fitting)
    seconds = time.perf_counter() - start
    if not found.model.predictors:
        cause = "No predictor tells the outcomes apart in a direction that is allowed."
        raise ScoreformError(Problem(cause, "Check --sign, or add predictors.", data))
    details = found.details()
    progress("Fitting", 1, 1)

    def refitted(splits: Sequence[Split]) -> list[Fold]:
        return validation.refit(study, fit, splits, testing, progress) if study.predictors else []

    # The shrinkage always comes from cross-validation, whatever measures the accuracy.
    how, splits = cross_validation(study, splitting)
    folds, factor = [], None
    if isinstance(found.model, Scorecard) and not options.test:
        folds = refitted(splits)
        factor = probabilities.shrinkage(study, folds)
    if other := other_splits(study, options, splitting):
        (how, splits), folds = other, []
    folds = folds or refitted(splits)
    finish = partial(probabilities.adjusted, factor=factor, options=options)
    model = finish(found.model)
    accuracy = validation.accuracy(study, model, folds, how, finish) if folds else None
    comparison: tuple[MethodComparison, ...] = ()
    if options.compare:
        from scoreform.derive.compare import compare

        comparison = compare(study, folds, options, testing, progress)

    study = study.with_tests_if_empty(options.test)
    draft, command = Draft(study, model), _command(data, mapping, encoding, options)
    cautions = list(_cautions(study, model, accuracy, options))
    about = list(_of_the_probability(study, model, factor, options))
    notes = [f"Made with: {command}", *about, *cautions]
    header = _header(id, data, study, options, accuracy, notes)
    definition = define(parse_document(to_yaml(header | draft.keys()), f"{id}.yaml"))
    require_examples_to_pass(definition)
    columns = {name: study.predictors[index].column for index, name in draft.names.items()}
    described = {
        "points": tables.points(study, model),
        "by_items": tables.by_items(found, folds),
        "sites": tables.sites(reading.site_names, folds),
        **details,
    }
    if not options.test:
        cuts = odds.cuts_of(model)
        described["unadjusted_odds_ratios"] = odds.unadjusted(study, cuts)
        if "odds_ratios" not in details:
            described["odds_ratios"] = odds.adjusted(study, cuts, pooling)
    return Derivation(
        definition=definition,
        method=options.method,
        command=command,
        people=len(study.outcome),
        cases=int(study.outcome.sum()),
        log_loss=found.model.log_loss,
        shrinkage=factor,
        prevalence=options.prevalence,
        probability_note=" ".join(about),
        fit_seconds=seconds,
        cutoff=model.cutoff if isinstance(model, Scorecard) else None,
        accuracy=accuracy,
        held_out_risks=validation.held_out_risks(study, folds) if folds else None,
        tables={name: table for name, table in described.items() if table},
        comparison=comparison,
        left_out=reading.left_out,
        renamed={name: column for name, column in columns.items() if name != simple_name(column)},
        warnings=(*cautions, *found.warnings, *reading.warnings),
    )


def id_for(out: Path) -> str:
    stem = slug(out.stem, longest=40).replace("_", "-")
    return stem if re.fullmatch(ID_PATTERN, stem) else f"derived-{stem or 'score'}"


def _of_the_probability(
    study: Study, model: Model, factor: float | None, options: Options
) -> Iterator[str]:
    if isinstance(model, Tree):
        return
    if factor is None:
        yield "The probability is not shrunk, and may be too extreme for new people."
        return
    share = _percent(study.outcome.mean())
    if options.prevalence:
        yield (
            f"The probability is for people of whom {_percent(options.prevalence)} have the"
            f" outcome. In the table, {share} do."
        )
    else:
        yield (
            f"The probability is for people of whom {share} have the outcome, as in the table."
            " If cases and controls were sampled apart, it is wrong: derive it with --prevalence."
        )
    if factor < 1:
        yield f"Its log odds are shrunk by a factor of {factor}, to allow for overfitting."


def _percent(share: float) -> str:
    return f"{plain(significant(100 * share, 3))}%"


def _cautions(
    study: Study, model: Model, accuracy: Discrimination | None, options: Options
) -> Iterator[str]:
    if accuracy and accuracy.auroc_ci[0] <= 0.5:
        yield "On held-out people this score did no better than chance. Do not use it."
    events = int(min(study.outcome.sum(), (1 - study.outcome).sum()))
    if events < EVENTS_PER_ITEM * len(model.predictors):
        yield (
            f"Few events: {events} for {len(model.predictors)} predictors, where"
            f" {EVENTS_PER_ITEM} each is the usual least. Another sample would give other points."
        )
    if rare := [
        row["item"] for row in tables.points(study, model) if row["people"] in range(FEWEST_IN_BAND)
    ]:
        yield f"Fewer than {FEWEST_IN_BAND} people stand behind: {'; '.join(map(str, rare))}."
    if isinstance(model, Scorecard) and options.from_risk is not None:
        lowest, at_cutoff = model.risks(np.array([model.training[0].min(), model.cutoff]))
        if not lowest < options.from_risk <= at_cutoff:
            yield (
                f"A risk of {_percent(options.from_risk)} does not divide these people: all are"
                f" {'above' if lowest >= options.from_risk else 'below'} it. The cut-off stands at"
                f" a risk of {_percent(at_cutoff)} instead."
            )
    elif isinstance(model, Scorecard) and not options.test:
        totals = model.totals(study.values[study.outcome == 1])
        if (missed := (totals < model.cutoff).mean()) > 1 - options.sensitivity + IMPUTATION_SLACK:
            yield (
                f"No cut-off finds {options.sensitivity:.0%} of the cases without referring"
                f" everyone. This one misses {missed:.0%} of them."
            )


def _header(
    id: str,
    data: Path,
    study: Study,
    options: Options,
    accuracy: Discrimination | None,
    notes: Sequence[str],
) -> dict[str, object]:
    target = label(options.outcome or f"the disease behind {', '.join(options.test)}")
    measured = "Its accuracy has not been measured."
    if accuracy:
        sensitivity, specificity = (
            f"{value:.0%} (95% CI {low:.0%} to {high:.0%})"
            for value, (low, high) in [
                (accuracy.sensitivity, accuracy.sensitivity_ci),
                (accuracy.specificity, accuracy.specificity_ci),
            ]
        )
        measured = (
            f"AUROC {accuracy.auroc:.2f}, sensitivity {sensitivity}, specificity {specificity}"
            f"{' against any positive test' * bool(options.test)}, by {accuracy.how}."
        )
    review = (
        "The questions are the table's headings, their ranges come from its values, and the"
        " actions are placeholders. A clinician must word them and add units."
    )
    return {
        "format": "1",
        "id": id,
        "version": "1",
        "title": f"Derived score for {target}",
        "source": f"Derived from {len(study.outcome):,} people in {label(data.name)},"
        f" by scoreform's method {options.method}",
        "status": "derived",
        "use_for": "Research, in people like those it was derived from.",
        "not_for": "Routine care. It is not externally validated.",
        "accuracy": measured,
        "notes": [label(note, MAX_TEXT) for note in (review, *notes)],
    }


def _command(data: Path, mapping: Path | None, encoding: str | None, options: Options) -> str:
    """With the files' names only, since the definition will be shared."""
    words = ["scoreform", "derive", data.name, *(["--map", mapping.name] if mapping else [])]
    words += ["--encoding", encoding] if encoding else []
    for name, value in options.changed().items():
        if value is True:
            words.append(flag(name))
            continue
        texts = value if isinstance(value, list | tuple) else [value]
        if isinstance(value, Mapping):
            texts = [
                f"{key}={'+-'[of < 0] if name == 'sign' else ','.join(map(plain, of))}"
                for key, of in value.items()
            ]
        words += (word for text in texts for word in (flag(name), str(text)))
    return shlex.join(words)
