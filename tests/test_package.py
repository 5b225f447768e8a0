"""Rules for the package as a whole: what it imports, and what it calls its classes."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "generator" / "scoreform"


@cache
def statements():
    """The imports and the classes, each with its file."""
    return [
        (path.relative_to(PACKAGE), node)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef)
    ]


def imports():
    """Each file with the dotted name of something that it imports from another package."""
    for path, node in statements():
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for name in (module + alias.name for alias in node.names):
                if name.split(".")[0] not in {*sys.stdlib_module_names, "scoreform"}:
                    yield path, name


def normalised(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_the_declared_dependencies_are_those_that_are_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    required = set(map(normalised, project["dependencies"]))
    for_derive = set(map(normalised, project["optional-dependencies"]["derive"]))
    installed = packages_distributions()
    importers = defaultdict(set)
    for path, name in imports():
        top = name.split(".")[0]
        # One that is for another platform is not installed, and goes by its module's name.
        importers[normalised(installed.get(top, [top])[0])].add(path.parts[0])
    assert set(importers) == required | for_derive
    assert {folder for name in for_derive for folder in importers[name]} == {"derive"}


def test_no_private_name_is_imported_from_another_package():
    assert [(path, name) for path, name in imports() if re.search(r"\._(?!_)", name)] == []


def test_no_public_class_name_is_defined_twice():
    homes = defaultdict(list)
    for path, node in statements():
        # A class inside a function is not public.
        if isinstance(node, ast.ClassDef) and not node.col_offset and node.name[0] != "_":
            homes[node.name].append(str(path))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
