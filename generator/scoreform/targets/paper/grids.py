"""Items whose shape suits a grid: a questionnaire's, and an early-warning score's."""

from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from scoreform.program.nodes import Choice
from scoreform.program.program import Program
from scoreform.targets.paper.bands import bands_of
from scoreform.targets.paper.sheet import Answered, Band, SheetItem, Within, leaves

_FEWEST_QUESTIONS = 2
_MOST_CHOICES = 7
_FEWEST_SIGNS, _FEWEST_BANDS = 2, 3
_MOST_COLUMNS = 9
_MOST_SCALES = 4


class SignScale(NamedTuple):
    """An item's bands on one question, for people who gave these answers to others."""

    given: tuple[Answered, ...]
    bands: tuple[tuple[Band, Decimal], ...]

    @property
    def name(self) -> str:
        return self.bands[0][0].name

    @property
    def sides(self) -> list[Decimal]:
        """Each band's points, made negative where it lies below the band that earns least."""
        points = [points for _, points in self.bands]
        normal = points.index(min(points))
        normal += normal == len(points) - 1
        is_measured = isinstance(self.bands[0][0], Within)
        return [-n if is_measured and at < normal else n for at, n in enumerate(points)]

    def under(self, column: Decimal) -> list[Band]:
        bands = zip(self.bands, self.sides, strict=True)
        return [band for (band, _), side in bands if side == column]

    def points_for(self, answer: str) -> Decimal:
        return next(points for band, points in self.bands if band.holds({self.name: answer}))


class Block(NamedTuple):
    """Items that are laid out together."""

    layout: str
    """`signs`, `questionnaire` or `list`."""
    items: Sequence[SheetItem]
    scales: dict[str, list[SignScale]]

    @property
    def columns(self) -> list[Decimal]:
        """Of signs: 3, 2, 1, 0, 1, 2, 3, with the first three negative."""
        scales = (scale for item in self.items for scale in self.scales[item.name])
        return sorted({side for scale in scales for side in scale.sides})


def blocks_of(program: Program, items: Sequence[SheetItem]) -> list[Block]:
    scales = {item.name: _scales(program, item) for item in items}
    signs = [
        item
        for item in items
        if scales[item.name] and all(n >= 0 for s in scales[item.name] for _, n in s.bands)
    ]
    banded = sum(
        scale.name in program.measurements and len(scale.bands) >= _FEWEST_BANDS
        for item in signs
        for scale in scales[item.name][:1]
    )
    blocks = [Block("signs", signs, scales)]
    if banded < max(_FEWEST_SIGNS, len(signs) / 2) or len(blocks[0].columns) > _MOST_COLUMNS:
        blocks, signs = [], []

    def shape(item: SheetItem) -> Hashable:
        """Equal for the items of one questionnaire."""
        own = scales[item.name]
        question = program.questions[own[0].name] if len(own) == 1 and not own[0].given else None
        if isinstance(question, Choice) and len(question.choices) <= _MOST_CHOICES:
            return program.stem_of(question.name), tuple(question.choices.values())
        return item.name

    for _, alike in groupby((item for item in items if item not in signs), shape):
        run = list(alike)
        if len(run) >= _FEWEST_QUESTIONS:
            blocks.append(Block("questionnaire", run, scales))
        elif blocks and blocks[-1].layout == "list":
            blocks[-1] = blocks[-1]._replace(items=[*blocks[-1].items, *run])
        else:
            blocks.append(Block("list", run, scales))
    return blocks


def _scales(program: Program, item: SheetItem) -> list[SignScale]:
    """None at all unless they give just what the item's lines give, with or without an answer."""
    plain = [leaf for leaf in leaves(item) if isinstance(leaf, Answered | Within)]
    read = list(dict.fromkeys(leaf.name for leaf in plain))
    if not read or len(plain) < len([*leaves(item)]) or {*read} - program.questions.keys():
        return []
    name, *others = sorted(read, key=lambda name: name not in program.measurements)
    if others and name not in program.measurements:
        return []
    if any(other in program.measurements or other in program.uncertain for other in others):
        return []
    # A question that is skipped has no answer to choose a band or a scale by.
    if len(others) > 2 or any(program.questions[each].ask_if for each in read):
        return []
    tests = [line.test for line in item.lines if line.test]
    points = [line.points for line in item.lines if isinstance(line.points, Decimal)]
    points += [Decimal(0)] * (len(points) == 1)

    if not others and len(tests) == len(item.lines) > 1:
        return [SignScale((), tuple(zip(plain, points, strict=True)))]

    def split(given: dict[str, str], left: Sequence[str]) -> Iterator[SignScale]:
        if not left:
            bands = tuple((band, points[at]) for band, at in bands_of(program, name, tests, given))
            verdicts = [test.holds({**given, name: None}) for test in tests] + [True]
            cases = zip(points[: verdicts.index(True) + 1], verdicts, strict=False)
            allowed = [number for number, holds in cases if holds is not False]
            earned = [number for _, number in bands]
            same = (min(earned), max(earned)) == (min(allowed), max(allowed))
            yield SignScale((), bands if same or name not in program.uncertain else ())
            return
        alike: dict[tuple[SignScale, ...], list[str]] = {}
        for answer in program.nodes[left[0]].answers:
            alike.setdefault(tuple(split({**given, left[0]: answer}, left[1:])), []).append(answer)
        for scales, answers in alike.items():
            own = (Answered(left[0], tuple(answers)),) if len(alike) > 1 else ()
            yield from (scale._replace(given=(*own, *scale.given)) for scale in scales)

    scales = list(split({}, others))
    fit = len(scales) <= _MOST_SCALES and all(len(scale.bands) > 1 for scale in scales)
    return scales if fit else []
