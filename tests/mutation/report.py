"""The status of each mutant."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from scoreform.engines.jvm import VERSION
from tests.mutation.mutants import Mutant


class Status(Enum):
    KILLED = "killed by the cross-test"
    EQUIVALENT = "equivalent on all three engines, proved by Z3"
    EQUIVALENT_ON_JAVAROSA = "equivalent on JavaRosa, proved by Z3; Enketo may differ"
    EQUIVALENT_BY_ENUMERATION = "equivalent on JavaRosa for every answer that can reach the row"
    SURVIVED = "survived: neither killed nor shown to be equivalent"


@dataclass(frozen=True)
class MutationReport:
    score: str
    statuses: Mapping[Mutant, Status]

    @property
    def counts(self) -> Counter[Status]:
        return Counter(self.statuses.values())

    @property
    def survived(self) -> list[Mutant]:
        return [mutant for mutant, status in self.statuses.items() if status is Status.SURVIVED]

    def __str__(self) -> str:
        lines = [f"{self.score}: {len(self.statuses):,} mutants, on {VERSION}"]
        lines += (f"{self.counts[status]:7,} {status.value}" for status in Status)
        lines += (f"        {m.row}, {m.column}: {m.change}" for m in self.survived)
        return "\n".join(lines)
