"""Typing a document by a pydantic model, with every problem at its line."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from scoreform.definition.document import MOST_PROBLEMS, Document
from scoreform.program.nodes import Key
from scoreform.system.errors import InvalidValueError, Problem, did_you_mean

NEEDS_KEYS = "This must hold keys.", "Write lines of 'key: value' under it, indented."


class Part(BaseModel):
    """Some keys of a YAML file. Frozen, and strict about which keys there are."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def keys(cls) -> dict[str, str]:
        """Each key as it is written, with its description."""
        fields = cls.model_fields.items()
        return {field.alias or name: field.description or "" for name, field in fields}

    def filled(self) -> Iterator[tuple[str, str, Any]]:
        """The attribute, the written key and the value of each key that has one."""
        for name, key in _written_keys(type(self)).items():
            if (value := getattr(self, name)) is not None:
                yield name, key, value

    def data(self) -> dict[str, Any]:
        """Plain text, lists and mappings that validate to an equal part."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    def require(self, holds: object, cause: str, fix: str) -> Self:
        if not holds:
            raise InvalidValueError(cause, fix)
        return self


@cache
def _written_keys(model: type[Part]) -> dict[str, str]:
    return {name: field.alias or name for name, field in model.model_fields.items()}


P = TypeVar("P", bound=Part)


def validate(model: type[P], document: Document, context: object = None) -> P:
    problems = list(document.problems)
    try:
        part = model.model_validate(document.data, context=context)
    except ValidationError as error:
        found = error.errors(include_url=False)[: MOST_PROBLEMS + 1]
        problems += (_problem(model, document, details) for details in found)
    document.refuse_any(problems)
    return part


def _problem(model: type[Part], document: Document, details: ErrorDetails) -> Problem:
    location = details["loc"]
    key = tuple(step for step in location if not _is_marker(step))
    context = details.get("ctx", {})
    match details["type"]:
        case _ if isinstance(error := context.get("error"), InvalidValueError):
            cause, fix = error.cause, error.fix
        case "missing":
            cause = f"'{key[-1]}' is missing."
            fix = f"Add '{key[-1]}:'. {_keys_around(model, location).get(str(key[-1]), '')}".strip()
        case "extra_forbidden":
            cause = f"'{key[-1]}' is not a key here."
            fix = did_you_mean(str(key[-1]), _keys_around(model, location))
        case "dict_type" if key[-1:] == ("choices",):
            cause, fix = (
                "Each choice needs a name and a label.",
                "Write {mild: Mild, severe: Severe}.",
            )
        case "dict_type" | "model_type":
            cause, fix = NEEDS_KEYS
        case "tuple_type" | "list_type":
            cause, fix = "This must be a list.", "Start each entry on a new line with '- '."
        case "too_short":
            cause, fix = f"This needs {context['min_length']} or more entries.", "Add to it."
        case "too_long":
            cause, fix = f"This has over {context['max_length']} entries.", "Use fewer."
        case _:
            cause, fix = f"{details['msg']}.", ""
    return document.problem(key, cause, fix)


def _is_marker(step: str | int) -> bool:
    """Pydantic's own steps in a location: `[key]`, and a union's tag such as `[ChoiceSpec]`."""
    return isinstance(step, str) and step.startswith("[") and step.endswith("]")


def _keys_around(model: type[Part], location: Key) -> dict[str, str]:
    """The keys of the innermost part on the way to `location`."""
    candidates = [model]
    for step in location[:-1]:
        tagged = [part for part in candidates if step == f"[{part.__name__}]"]
        if _is_marker(step):
            candidates = tagged or candidates
        elif len(candidates) == 1 and (inner := _inner_parts(candidates[0]).get(str(step))):
            candidates = inner
    return candidates[0].keys()


@cache
def _inner_parts(model: type[Part]) -> dict[str, list[type[Part]]]:
    fields = model.model_fields.items()
    return {field.alias or name: list(_parts_in(field.annotation)) for name, field in fields}


def _parts_in(annotation: Any) -> Iterator[type[Part]]:
    if isinstance(annotation, type) and issubclass(annotation, Part):
        yield annotation
    for argument in get_args(annotation):
        yield from _parts_in(argument)
