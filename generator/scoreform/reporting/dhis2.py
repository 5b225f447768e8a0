"""The counts as a DHIS2 data value set, under a ministry's own identifiers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import polars as pl

from scoreform.definition.document import read_document
from scoreform.definition.scalars import Verbatim, matching
from scoreform.definition.schema import Format, key
from scoreform.definition.validation import Part, validate
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.reporting.counts import NO_SITE
from scoreform.reporting.monthly import MonthlyReport
from scoreform.reporting.visits import site_key
from scoreform.system.errors import Problem, did_you_mean

_UID = "[A-Za-z][A-Za-z0-9]{10}"
_UID_FIX = "Copy its 11 letters and digits from DHIS2."
_LEAVE_OUT = "leave out"

Uid = Annotated[str, matching(_UID, "an identifier", _UID_FIX)]
OrgUnit = Annotated[
    str,
    matching(
        f"{_UID}|{_LEAVE_OUT}", "an organisation unit", f"{_UID_FIX} Or write '{_LEAVE_OUT}'."
    ),
]
Operand = Annotated[
    str,
    matching(
        rf"{_UID}(\.{_UID})?",
        "a data element",
        f"{_UID_FIX} A category option combination may follow, after a full stop.",
    ),
]


class _Identifiers(Part):
    format: Format = key("The version of this file format: 1.")
    data_set: Uid | None = key("The data set that the counts belong to.", None)
    attribute_option_combo: Uid | None = key(
        "For a data set with attributes, such as a partner.", None
    )
    sites: Mapping[Verbatim, OrgUnit] = key("Each site's organisation unit.", min_length=1)
    counts: Mapping[Verbatim, Operand] = key("Each count's data element.", min_length=1)


class Dhis2:
    def __init__(self, path: Path) -> None:
        self._document = read_document(path)
        self._ids = validate(_Identifiers, self._document)

    def data_value_set(self, report: MonthlyReport) -> dict[str, object]:
        """For `POST /api/dataValueSets`. A count that is not known is not sent, and 0 is."""
        units = self._org_units(report)
        self._document.refuse_any([*self._site_problems(units), *self._count_problems(report)])
        # DHIS2 keeps one value for each of these keys, so two sites of one unit are added up here.
        values: Counter[tuple[str, str, str]] = Counter()
        for row in report.rows:
            if row.period and (unit := units[row.site or NO_SITE]) and unit != _LEAVE_OUT:
                counts = row.by_name()
                for name, operand in self._ids.counts.items():
                    # A result such as `undecided` is in the report only if somebody has it.
                    absent = 0 if _any_result_beside(name, counts) else None
                    if (count := counts.get(name, absent)) is not None:
                        values[row.period.replace("-", ""), unit, operand] += count
        sent = [self._data_value(*place, count) for place, count in sorted(values.items())]
        return ({"dataSet": self._ids.data_set} if self._ids.data_set else {}) | {
            "dataValues": sent
        }

    def _data_value(self, period: str, unit: str, operand: str, count: int) -> dict[str, str]:
        element, _, combination = operand.partition(".")
        value = {
            "dataElement": element,
            "period": period,
            "orgUnit": unit,
            "categoryOptionCombo": combination,
            "attributeOptionCombo": self._ids.attribute_option_combo,
            "value": str(count),
        }
        return {name: text for name, text in value.items() if text}

    def _org_units(self, report: MonthlyReport) -> dict[str, str | None]:
        sites = [counts.site or NO_SITE for counts in report.sites]
        units = dict(zip(_keys(list(self._ids.sites)), self._ids.sites.values(), strict=True))
        return {site: units.get(key) for site, key in zip(sites, _keys(sites), strict=True)}

    def _site_problems(self, units: Mapping[str, str | None]) -> Iterator[Problem]:
        """A site that is passed over could be a misspelt one, whose counts would then be short."""
        if unlisted := [site for site, unit in units.items() if not unit]:
            cause = f"These sites have visits, and are not listed: {', '.join(unlisted)}."
            fix = f"Give each its organisation unit, which several may share, or '{_LEAVE_OUT}'."
            yield self._document.problem(("sites",), cause, fix)
        seen: dict[str, str] = {}
        for (site, unit), same in zip(
            self._ids.sites.items(), _keys(list(self._ids.sites)), strict=True
        ):
            if seen.setdefault(same, unit) != unit:
                cause = "This site is listed above in other letters, with another unit."
                yield self._document.problem(("sites", site), cause, "Keep one of the two.")

    def _count_problems(self, report: MonthlyReport) -> Iterator[Problem]:
        known = [*report.total.by_name()]
        kinds = dict.fromkeys(_kind(name) for name in known if name.startswith("result."))
        known += (f"{kind}.{result}" for kind in kinds for result in (UNDECIDED, NOT_APPLICABLE))
        users: dict[str, str] = {}
        for name, operand in self._ids.counts.items():
            other = users.setdefault(operand, name)
            if name not in known:
                cause = f"The report has no count '{name}'."
                yield self._document.problem(("counts", name), cause, did_you_mean(name, known))
            elif other != name and not (_kind(name) == _kind(other) and _kind(name) in kinds):
                cause = f"'{other}' has this identifier too, so people would be counted twice."
                fix = "Only results of one classification can be added together."
                yield self._document.problem(("counts", name), cause, fix)


def _keys(sites: list[str]) -> list[str]:
    return pl.select(site_key(pl.lit(pl.Series(sites)))).to_series().to_list()


def _kind(name: str) -> str:
    """`result.fever` for `result.fever.malaria`."""
    return name.rpartition(".")[0]


def _any_result_beside(name: str, counts: Mapping[str, int | None]) -> bool:
    return any(count is not None and _kind(n) == _kind(name) for n, count in counts.items())
