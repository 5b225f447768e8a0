"""The boxes that say who goes on the list of cases for follow-up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scoreform.definition.loading import Definition
from scoreform.i18n.follow_up_words import SEEN_BY
from scoreform.program.fields import SITE
from scoreform.system.errors import InvalidValueError

FOLLOW_UP = "follow_up"
_UNDECIDED, _SEEN_BY = f"{FOLLOW_UP}:undecided", f"{FOLLOW_UP}:seen_by"


@dataclass(frozen=True)
class FollowUpBoxes:
    """They make one change, to the whole of `follow_up`."""

    results: Mapping[str, str]
    """The label of each result that can be ticked."""
    may_be_undecided: frozenset[str]
    seen_by: Mapping[str, str]
    stated: Mapping[str, Any]
    """What the score says, if anything."""
    key: str = FOLLOW_UP

    @classmethod
    def of(cls, definition: Definition) -> "FollowUpBoxes":
        score, program = definition.score, definition.program
        results = [
            (name, decision.result_name(own), f"{decision.label}: " * bool(decision.prefix), result)
            for name, decision in program.decisions.items()
            for own, result in decision.results.items()
        ]
        site = program.record.get(SITE)
        has_sites = site and (site.choices or site.choices_file) and not site.optional
        return cls(
            {own: title + result.label for _, own, title, result in results},
            frozenset(own for name, own, *_ in results if name in program.uncertain),
            {who: words for who, words in SEEN_BY.items() if who != "site" or has_sites},
            score.follow_up.data() if score.follow_up else {},
        )

    @property
    def initial(self) -> dict[str, str]:
        listed = self.stated.get("for", ())
        return {
            **{self.box_of(result): "yes" * (result in listed) for result in self.results},
            _UNDECIDED: self.stated.get("undecided", ""),
            _SEEN_BY: self.stated.get("seen_by", ""),
        }

    @property
    def value(self) -> dict[str, Any] | None:
        return self._keys(self.initial)

    def box_of(self, result: str) -> str:
        return f"{FOLLOW_UP}:for:{result}"

    def ticked(self, typed: Mapping[str, str]) -> list[str]:
        return [result for result in self.results if typed[self.box_of(result)]]

    def asks_of_undecided(self, typed: Mapping[str, str]) -> bool:
        return not self.may_be_undecided.isdisjoint(self.ticked(typed))

    def written(self, typed: Mapping[str, str]) -> dict[str, Any] | None:
        """None if nobody is followed up."""
        keys = self._keys(typed)
        if keys and keys != self.value:
            if "undecided" not in keys and self.asks_of_undecided(typed):
                raise InvalidValueError("Choose whether undecided people go on the list.")
            if "seen_by" not in keys:
                raise InvalidValueError("Choose who sees a case.")
        return keys

    def _keys(self, typed: Mapping[str, str]) -> dict[str, Any] | None:
        keys = {
            "for": self.ticked(typed),
            "undecided": typed[_UNDECIDED],
            "seen_by": typed[_SEEN_BY],
            "carry": self.stated.get("carry"),
        }
        return {key: value for key, value in keys.items() if value} if keys["for"] else None
