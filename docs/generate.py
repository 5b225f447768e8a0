"""Write the pages that come from the library and from the model: `python -m docs.generate`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from scoreform.authoring.checking import json_schema
from scoreform.authoring.describing import Description, library
from scoreform.definition import schema as model
from scoreform.definition.library import load
from scoreform.i18n.translation import available_languages

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `python -m docs.generate`. Do not edit. -->"

PARTS = {
    "The top of the file": model.Score,
    "Under `settings`": model.SettingSpec,
    "Under `record`": model.EntrySpec,
    "Under `follow_up`": model.FollowUpSpec,
    "Under `questions`": model.YesNoSpec,
    "A question with choices also has": model.ChoiceSpec,
    "A question for a number also has": model.MeasurementSpec,
    "Under `questionnaires`": model.QuestionnaireSpec,
    "Under `checks`": model.CheckSpec,
    "Under `tables`": model.TableSpec,
    "Under a table's `columns`": model.ColumnSpec,
    "Under `screens`": model.ScreenSpec,
    "Under `calculated`": model.CalculatedSpec,
    "In a calculated value's `cases`": model.ValueCase,
    "Under `points`": model.ItemSpec,
    "In an item's `cases`": model.PointsCase,
    "In `rules`": model.RuleSpec,
    "Under `results`": model.ResultSpec,
    "Under `classifications`": model.ClassificationSpec,
    "In `examples`": model.Example,
    "Under an example's `expect`": model.Expected,
}


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def library_page() -> Iterator[str]:
    scores = library()
    noted_by = defaultdict(list)
    for score in scores:
        for note in score.notes:
            noted_by[note].append(score.id)
    shared = {note: ids for note, ids in noted_by.items() if len(ids) > 2}

    yield "# The library"
    yield (
        "`scoreform show tb-hiv-auld` prints that score's questions, points, actions and notes. "
        "This page helps you to choose a score. **No clinician has reviewed the library.** "
        "The actions are scoreform's own wording, and the translations are model-translated."
    )
    yield (
        "If the status is `secondary`, check the numbers against the original. "
        "A `derived` score is not externally validated. "
        "`scoreform check tb-hiv-auld@1` says what was corrected after version 1. "
        "Read also [the notes that many scores share](#shared-notes)."
    )
    for score in scores:
        yield f"## {score.id}"
        languages = ", ".join(available_languages(load(score.id)))
        yield f"**{score.title}** (version {score.version}, {score.status}; {languages})"
        yield bullets([*facts(score), *(note for note in score.notes if note not in shared)])
    yield "## Shared notes"
    yield bullets(f"{note} ({', '.join(ids)})" for note, ids in shared.items())


def facts(score: Description) -> Iterator[str]:
    yield f"**For:** {score.use_for}"
    if score.not_for:
        yield f"**Not for:** {score.not_for}"
    yield f"**Source:** {score.source}"
    for accuracy in score.accuracy:
        yield f"**Accuracy:** {accuracy}"


def keys_page() -> Iterator[str]:
    yield "# The keys of a definition"
    yield (
        "Required keys are in bold. [The definition](definition.md) explains them with examples. "
        "Most entries also take `source`, which says where their numbers come from."
    )
    for heading, part in PARTS.items():
        shared = model.YesNoSpec.keys() if part in (model.ChoiceSpec, model.MeasurementSpec) else {}
        required = {f.alias or name for name, f in part.model_fields.items() if f.is_required()}
        yield f"## {heading}"
        yield bullets(
            f"**`{key}`**: {meaning}" if key in required else f"`{key}`: {meaning}"
            for key, meaning in part.keys().items()
            if key not in shared and (key != "source" or key in required)
        )


def pages() -> dict[str, str]:
    return {
        "library.md": "\n\n".join([NOTICE, *library_page()]) + "\n",
        "keys.md": "\n\n".join([NOTICE, *keys_page()]) + "\n",
        "definition.schema.json": json.dumps(json_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_bytes(text.encode())
