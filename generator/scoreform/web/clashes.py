"""Two tabs that change one box. Neither text is dropped until the user has chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from scoreform.web.boxes import Typed, key_of
from scoreform.web.sentences import tidy


class Clash(NamedTuple):
    """What a tab typed without having seen what the box holds."""

    box: str
    text: str
    tab: str

    @property
    def name(self) -> str:
        return f"{self.box} {self.tab}"


@dataclass(frozen=True)
class Clashes:
    waiting: tuple[Clash, ...] = ()
    written: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The tab that last wrote each box, and its text. A tab's typing runs ahead of its page."""

    def sifted(self, held: Typed, sent: Typed, seen: Typed, tab: str) -> tuple[Typed, Self]:
        """What may be written of `sent`. `seen` is what the tab showed before it was changed."""
        new = tuple(
            Clash(box, text, tab)
            for box, text in sent.items()
            if box in held and box in seen
            if tidy(held[box]) not in (tidy(seen[box]), tidy(text))
            if self.written.get(box) != (tab, held[box])
        )
        # What a button sends with a box, as Undo does, stands or falls with that box.
        keys, boxes = {key_of(clash.box) for clash in new}, {clash.box for clash in new}
        safe = {
            box: text
            for box, text in sent.items()
            if box not in boxes and (box in seen or key_of(box) not in keys)
        }
        written = {box: (tab, text) for box, text in safe.items() if held.get(box, text) != text}
        earlier = (
            clash
            for clash in self.waiting
            if not (clash.tab == tab and clash.box in sent)
            and tidy(clash.text) != tidy(safe.get(clash.box, held[clash.box]))
        )
        return safe, replace(self, waiting=(*earlier, *new), written={**self.written, **written})

    def named(self, name: str) -> Clash | None:
        return next((clash for clash in self.waiting if clash.name == name), None)

    def without(self, settled: Clash) -> Self:
        return replace(self, waiting=tuple(clash for clash in self.waiting if clash != settled))

    def typed_in(self, tab: str) -> Typed:
        """A tab goes on showing its own text, so that nothing changes under the typing."""
        return {clash.box: clash.text for clash in self.waiting if clash.tab == tab}
