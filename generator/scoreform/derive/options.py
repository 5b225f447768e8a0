"""What can be asked of a derivation. The command line imports this, so it stays light."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, fields
from math import log
from typing import Literal

from scoreform.system.errors import Problem, ScoreformError

Method = Literal["optimal", "stepwise", "lasso", "firth", "skj", "tree", "logistic", "latent-class"]
Direction = Literal["backward", "forward", "both"]
Penalty = Literal["ridge", "lasso", "elastic-net"]
Validation = Literal["cross-validation", "bootstrap"]

MEASURES = ("sensitivity", "specificity")
DEFAULT_ITEMS = 5
MOST_ITEMS = 15

_SHARES = ("prevalence", "sensitivity", "from_risk", "p_value")
_ONLY_FOR: Mapping[str, tuple[Method, ...]] = {
    "items": ("optimal", "stepwise", "latent-class"),
    "require": ("optimal", "stepwise", "latent-class"),
    "sign": ("optimal", "latent-class"),
    "cut": ("optimal", "stepwise", "lasso", "skj", "tree", "latent-class"),
    "direction": ("stepwise",),
    "p_value": ("stepwise",),
    "penalty": ("logistic",),
    "miss_cost": ("tree",),
    "sensitivity": ("optimal", "stepwise", "lasso", "firth", "skj", "logistic", "latent-class"),
    "prevalence": ("optimal", "stepwise", "lasso", "firth", "skj", "tree", "logistic"),
    "test": ("latent-class",),
    "prior": ("latent-class",),
    "independent": ("latent-class",),
    "risk_model": ("latent-class",),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command's option of the same name."""

    outcome: str | None = None
    positive: str | None = None
    method: Method = "optimal"
    items: int | None = None

    predictor: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    real: Sequence[str] = ()
    """Columns whose far values are true ones, and no codes for missing."""
    require: Sequence[str] = ()
    sign: Mapping[str, int] = field(default_factory=dict)
    cut: Mapping[str, Sequence[float]] = field(default_factory=dict)
    count: str | None = None
    complete_cases: bool = False
    prevalence: float | None = None
    """Where the score will be used, if cases and controls were sampled apart."""

    sensitivity: float = 0.9
    from_risk: float | None = None

    direction: Direction = "backward"
    p_value: float = 0.01
    penalty: Penalty = "ridge"
    miss_cost: float | None = None
    test: Sequence[str] = ()
    prior: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """95% intervals, under keys such as `smear.specificity`."""
    independent: bool = False
    risk_model: bool = False

    validation: Validation = "cross-validation"
    site: str | None = None
    compare: bool = False
    smote: bool = False
    seed: int = 1

    def __post_init__(self) -> None:
        if problems := [Problem(cause, fix) for wrong, cause, fix in self._faults() if wrong]:
            raise ScoreformError(*problems)

    def changed(self) -> dict[str, object]:
        """The options that differ from their defaults."""
        values = {one.name: (getattr(self, one.name), one.default) for one in fields(self)}
        return {
            name: value
            for name, (value, default) in values.items()
            if value != default and (not isinstance(value, Sized) or len(value))
        }

    def prevalence_shift(self, share_of_cases: float) -> float:
        """From a sample's log odds to the population's. Sampling by outcome moves all alike."""
        if self.prevalence is None:
            return 0
        return log(self.prevalence / (1 - self.prevalence) * (1 - share_of_cases) / share_of_cases)

    def prior_names(self) -> list[str]:
        return [f"{test}.{measure}" for measure in MEASURES for test in self.test]

    def _faults(self) -> list[tuple[object, str, str]]:
        latent, changed = self.method == "latent-class", self.changed()
        items = DEFAULT_ITEMS if self.items is None else self.items
        shares = {name: getattr(self, name) for name in _SHARES}
        return [
            *(
                (
                    name in changed and self.method not in methods,
                    f"{flag(name)} means nothing to the method {self.method}.",
                    f"Leave it out, or use --method {' or '.join(methods)}.",
                )
                for name, methods in _ONLY_FOR.items()
            ),
            *(
                (
                    share is not None and not 0 < share < 1,
                    f"{flag(name)} must be between 0 and 1.",
                    "Write 5% as 0.05.",
                )
                for name, share in shares.items()
            ),
            *(
                (
                    one in changed and other in changed,
                    f"{flag(one)} and {flag(other)} are two ways to make the same choice.",
                    "Give one of them.",
                )
                for one, other in [
                    ("sensitivity", "from_risk"),
                    ("miss_cost", "from_risk"),
                    ("validation", "site"),
                ]
            ),
            *(
                (
                    not 0 <= low < high <= 1,
                    f"The prior for {name} must go upwards, between 0 and 1.",
                    "Write it like smear.specificity=0.98,1.",
                )
                for name, (low, high) in self.prior.items()
            ),
            (not latent and not self.outcome, "No outcome is named.", "Add --outcome COLUMN."),
            (
                latent and (self.outcome or self.compare or len(self.test) < 2),
                "The method latent-class needs two or more tests, and no --outcome or --compare.",
                "Name each test's column with --test.",
            ),
            (
                len(set(self.test)) < len(self.test),
                "A test is named twice.",
                "Name each one once.",
            ),
            (self.smote and not self.compare, "--smote is part of --compare.", "Add --compare."),
            (
                not 1 <= items <= MOST_ITEMS,
                f"--items must be from 1 to {MOST_ITEMS}.",
                "For a model with more, use --method logistic.",
            ),
            (
                self.require and len(self.require) > items,
                f"{len(self.require)} predictors are required, but only {items} items allowed.",
                "Raise --items.",
            ),
            (
                self.miss_cost is not None and not 0 < self.miss_cost <= 10_000,
                "--miss-cost must be above 0 and at most 10,000.",
                "Say how many false alarms one missed case is worth.",
            ),
            (self.seed < 0, "--seed cannot be negative.", "Use a whole number from 0."),
        ]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
