"""An earlier output is checked before the work, and again before it is replaced."""

import os

import pytest

from scoreform.system.errors import ScoreformError
from scoreform.system.files import Output


def test_an_edit_during_the_work_is_kept_though_its_size_is_the_same(tmp_path):
    path = tmp_path / "scored.csv"
    Output(path, "batch").write("low")
    os.utime(path, (0, 0))
    output = Output(path, "batch")
    path.write_text("mid")
    with pytest.raises(ScoreformError, match="not an earlier output"):
        output.write("new")
    assert path.read_text() == "mid"
