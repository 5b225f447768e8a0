"""The commands as Python functions. None prints, and each raises `ScoreformError` on bad input.

A name is imported when it is first used, so that scoring one person does not load Polars.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

_HOMES = {
    "DeriveOptions": "derive.options:Options",
    "Edit": "review.adapting:Edit",
    "PaperOptions": "paper.documents:PaperOptions",
    "Patients": "review.people:Patients",
    "Register": "register.columns:Register",
    "accuracy": "accuracy.review:review",
    "adapt": "review.adapting:adapt",
    "approve": "review.approving:approve",
    "batch": "register.batch:batch",
    "build": "bundle:build",
    "check": "authoring:check",
    "crosstest": "crosstest.run:crosstest",
    "derive": "derive.derivation:derive",
    "diff": "review.diff:diff",
    "download": "central.downloading:download",
    "evaluate": "scoring:evaluate",
    "json_schema": "authoring:json_schema",
    "library": "describing:library",
    "load": "definition.library:load",
    "new": "authoring:new",
    "pack": "review.pack:pack",
    "plant_faults": "crosstest.faults:plant_faults",
    "publish": "central.publishing:publish",
    "save_derived": "derive.saving:save",
    "score_rows": "register.scoring:score_rows",
    "show": "describing:show",
    "translations": "translating.verb:translations",
    "upgrade": "review.upgrading:upgrade",
    "write_accuracy_report": "accuracy.report:write_report",
}

if TYPE_CHECKING:
    from scoreform.accuracy.report import write_report
    from scoreform.accuracy.review import review
    from scoreform.authoring import check as check
    from scoreform.authoring import json_schema as json_schema
    from scoreform.authoring import new as new
    from scoreform.bundle import build as build
    from scoreform.central.downloading import download as download
    from scoreform.central.publishing import publish as publish
    from scoreform.crosstest.faults import plant_faults as plant_faults
    from scoreform.crosstest.run import crosstest as crosstest
    from scoreform.definition.library import load as load
    from scoreform.derive.derivation import derive as derive
    from scoreform.derive.options import Options
    from scoreform.derive.saving import save
    from scoreform.describing import library as library
    from scoreform.describing import show as show
    from scoreform.paper.documents import PaperOptions as PaperOptions
    from scoreform.register.batch import batch as batch
    from scoreform.register.columns import Register as Register
    from scoreform.register.scoring import score_rows as score_rows
    from scoreform.review.adapting import Edit as Edit
    from scoreform.review.adapting import adapt as adapt
    from scoreform.review.approving import approve as approve
    from scoreform.review.diff import diff as diff
    from scoreform.review.pack import pack as pack
    from scoreform.review.people import Patients as Patients
    from scoreform.review.upgrading import upgrade as upgrade
    from scoreform.scoring import evaluate as evaluate
    from scoreform.translating.verb import translations as translations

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
