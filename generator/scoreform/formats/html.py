"""HTML from the Jinja2 templates. Every value is escaped, and a missing one is an error."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scoreform.system.resources import TEMPLATES


@cache
def environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, /, **values: object) -> str:
    return environment().get_template(template).render(values)
