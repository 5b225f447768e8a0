"""Starting a definition, and checking it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreform.adapting.inherited import inherited_examples
from scoreform.authoring.doubts import doubts
from scoreform.definition.library import ScoreLike, later_versions, library_ids
from scoreform.definition.scalars import ID_FIX, ID_PATTERN
from scoreform.definition.schema import Score
from scoreform.i18n.table_words import tables_in
from scoreform.i18n.translation import Translation
from scoreform.logic.compile import compile_logic
from scoreform.logic.result_view import result_view
from scoreform.logic.terms import LONGEST_CHAIN, Steps, longest_chain
from scoreform.program.program import Program
from scoreform.releasing.fitness import require_fit_for_use, unconfirmed_texts
from scoreform.releasing.release import Release, prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import write_file
from scoreform.system.resources import TEMPLATES


@dataclass(frozen=True)
class Checked:
    id: str
    fingerprint: str
    examples: int
    remarks: tuple[str, ...]
    """Worth a look, but no reason to stop a build."""


def new(id: str, folder: Path | str = ".") -> Path:
    """Write a commented starter file, `<id>.yaml`."""
    id = id.removesuffix(".yaml")
    if not re.fullmatch(ID_PATTERN, id):
        raise ScoreformError(Problem(f"'{id}' cannot be an id.", ID_FIX))
    if id in library_ids():
        fix = "Choose another id. To change a library score, use 'scoreform adapt'."
        raise ScoreformError(Problem(f"The library already has '{id}'.", fix))
    path = Path(folder, f"{id}.yaml")
    write_file(path, (TEMPLATES / "starter.yaml").read_text("utf-8").replace("{id}", id))
    return path


def check(score: ScoreLike) -> Checked:
    """Check a definition, its translations and its examples. Raises `ScoreformError`."""
    release = prepare(score)
    require_fit_for_use(release)
    own = release.definition.score
    return Checked(own.id, release.fingerprint, len(own.examples), tuple(remarks(release)))


def remarks(release: Release) -> Iterator[str]:
    definition, score = release.definition, release.definition.score
    yield from map(str, later_versions(definition))
    for localised in release.localisations:
        yield from map(str, Translation(definition, localised.language).unused())
    for text in unconfirmed_texts(release):
        yield f"{text.confirmation.text} was approved as it stands, but {text}"
    differing = (example for example in inherited_examples(definition) if example.differences)
    yield from (f"An example of the base now differs. {example}" for example in differing)
    if not (score.examples or score.adapted_from):
        yield "It has no examples, so nothing shows that it matches its source."
    yield from doubts(definition.program)
    if (chain := _longest_chain(definition.program)) > LONGEST_CHAIN:
        yield (
            f"Do not open this form in Enketo (KoboToolbox's web form). It has a chain of {chain}"
            f" calculations, and in Chrome or Edge Enketo can show a wrong result beyond"
            f" {LONGEST_CHAIN}. Use ODK Collect or ODK Web Forms, or have fewer values and"
            " stop rules that each depend on the one before."
        )
    for part in () if score.follow_up else definition.used:
        if part.score.follow_up:
            yield (
                f"{part.score.id} has linked follow-up, which 'use' does not bring in. To keep a"
                " list of cases, add 'follow_up' to this file."
            )
    used = definition.program.used | {
        name for name, value in score.calculated.items() if value.show
    }
    for name in *score.questions, *score.settings, *score.calculated:
        if name not in used:
            yield f"Nothing uses '{name}'. Was an item left out?"
    for name, columns in tables_in(definition.program).items():
        if used.isdisjoint(column.name for column in columns):
            yield f"Nothing uses the table '{name}'. Read it as {columns[0].name}, or remove it."


def _longest_chain(program: Program) -> int:
    logic, display = compile_logic(program), Steps()
    result_view(program, logic, display)
    return longest_chain([*logic.steps, *display.listed])


def json_schema() -> dict[str, Any]:
    """For editors, to complete and check the keys of a definition."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Score.model_json_schema()}
