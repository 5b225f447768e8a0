"""The commands as Python functions. None prints, and each raises `ScoreformError` on bad input.

A name is imported when it is first used, so that scoring one person does not load Polars.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

_HOMES = {
    "DeriveOptions": "derive.options:Options",
    "Edit": "adapting.drafting:Edit",
    "PaperOptions": "targets.paper.documents:PaperOptions",
    "Patients": "adapting.people:Patients",
    "Register": "tables.columns:Register",
    "accuracy": "accuracy.assessment:review",
    "adapt": "adapting.drafting:adapt",
    "approve": "adapting.approving:approve",
    "batch": "tables.batch:batch",
    "build": "building.bundle:build",
    "check": "authoring.checking:check",
    "crosstest": "embedding.any_form:crosstest",
    "derive": "derive.derivation:derive",
    "diff": "adapting.diff:diff",
    "download": "central.downloading:download",
    "embed": "embedding.command:embed",
    "evaluate": "authoring.scoring:evaluate",
    "json_schema": "authoring.checking:json_schema",
    "library": "authoring.describing:library",
    "load": "definition.library:load",
    "new": "authoring.checking:new",
    "pack": "adapting.pack:pack",
    "publish": "central.publishing:publish",
    "report": "reporting.command:report",
    "save_derived": "derive.saving:save",
    "score_rows": "tables.scoring:score_rows",
    "show": "authoring.describing:show",
    "translations": "translating.command:translations",
    "upgrade": "adapting.upgrading:upgrade",
    "write_accuracy_report": "accuracy.report:write_report",
}

if TYPE_CHECKING:
    from scoreform.accuracy.assessment import review
    from scoreform.accuracy.report import write_report
    from scoreform.adapting.approving import approve as approve
    from scoreform.adapting.diff import diff as diff
    from scoreform.adapting.drafting import Edit as Edit
    from scoreform.adapting.drafting import adapt as adapt
    from scoreform.adapting.pack import pack as pack
    from scoreform.adapting.people import Patients as Patients
    from scoreform.adapting.upgrading import upgrade as upgrade
    from scoreform.authoring.checking import check as check
    from scoreform.authoring.checking import json_schema as json_schema
    from scoreform.authoring.checking import new as new
    from scoreform.authoring.describing import library as library
    from scoreform.authoring.describing import show as show
    from scoreform.authoring.scoring import evaluate as evaluate
    from scoreform.building.bundle import build as build
    from scoreform.central.downloading import download as download
    from scoreform.central.publishing import publish as publish
    from scoreform.definition.library import load as load
    from scoreform.derive.derivation import derive as derive
    from scoreform.derive.options import Options
    from scoreform.derive.saving import save
    from scoreform.embedding.any_form import crosstest as crosstest
    from scoreform.embedding.command import embed as embed
    from scoreform.reporting.command import report as report
    from scoreform.tables.batch import batch as batch
    from scoreform.tables.columns import Register as Register
    from scoreform.tables.scoring import score_rows as score_rows
    from scoreform.targets.paper.documents import PaperOptions as PaperOptions
    from scoreform.translating.command import translations as translations

    write_accuracy_report = write_report
    accuracy = review
    DeriveOptions = Options
    save_derived = save
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"scoreform.api has no '{name}'")
        return resolve_name(f"scoreform.{_HOMES[name]}")

    def __dir__() -> list[str]:
        return __all__
