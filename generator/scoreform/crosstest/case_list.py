"""A stand-in for the list of cases that Central keeps, since JavaRosa itself makes no entities."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from io import StringIO
from typing import Self

from defusedxml.ElementTree import fromstring

from scoreform.engines.xform import XForm

_SAVE_TO = "{http://www.opendatakit.org/xforms/entities}saveto"
_TRUE = ("1", "true")

Case = Mapping[str, str]
"""A row of the list: `name`, which is the entity's ID, `label`, `__version` and its properties."""


@dataclass(frozen=True)
class Submission:
    """A submission as a server reads it."""

    values: Mapping[str, str]
    """By field. A hidden one is absent."""
    entity: Mapping[str, str]
    """The attributes of its entity, such as `dataset`, `id` and `create`."""
    saved: Mapping[str, str]
    """The entity's label and properties."""

    @classmethod
    def parse(cls, xml: str, form: XForm) -> Self:
        root = fromstring(xml)
        values = {e.tag.rpartition("}")[2]: e.text or "" for e in root.iter() if not len(e)}
        saved = {
            node.bind[_SAVE_TO]: values.get(name, "")
            for name, node in form.nodes.items()
            if _SAVE_TO in node.bind
        }
        entity = root.find("{*}meta/{*}entity")
        if entity is None:
            return cls(values, {}, saved)
        return cls(values, entity.attrib, {"label": entity.findtext("{*}label", ""), **saved})

    @property
    def effect(self) -> str:
        """What it does to the list: `create`, `update`, or nothing."""
        return " and ".join(a for a in ("create", "update") if self.entity.get(a) in _TRUE)

    def applied_to(self, case: Case) -> Case:
        version = int(case.get("__version", 0)) + 1
        return {**case, "name": self.entity.get("id", ""), **self.saved, "__version": str(version)}


def as_csv(cases: Iterable[Case]) -> bytes:
    """The list as a phone gets it."""
    rows = list(cases)
    columns = dict.fromkeys(["name", "label", *(column for row in rows for column in row)])
    text = StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
