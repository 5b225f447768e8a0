import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from scoreform import api
from scoreform.cli import application

OTHER_NAMES = {"list": "library", "schema": "json_schema"}
ONLY_COMMANDS = {"serve", "install-engines"}


def test_each_command_is_a_function():
    commands = get_command(application()).commands.keys() - ONLY_COMMANDS
    assert {OTHER_NAMES.get(name, name) for name in commands} <= set(dir(api))


def test_each_name_loads_is_typed_and_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
    typed = Path(api.__file__).read_text("utf-8").partition("if TYPE_CHECKING:")[2]
    for name in api.__all__:
        assert callable(getattr(api, name))
        assert re.search(rf"as {name}\n|  {name} = ", typed)
        assert f"{name}(" in manual


@pytest.mark.slow
def test_a_script_without_a_main_guard_can_cross_test(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        'from scoreform import api\nprint(api.crosstest("tb-symptoms-who").mismatches)'
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path).split() == [b"0"]
