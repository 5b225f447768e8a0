"""Separate processes that add to one file at the same moment."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
import yaml

from scoreform.releasing.release import prepare

SCORE = "tb-hiv-auld"


@pytest.mark.slow_except("approvals")
@pytest.mark.parametrize(
    ("call", "file", "key"),
    [
        ("approve(score, fingerprint, by)", f"approvals/{SCORE}.yaml", "approvals"),
        ("translations(score, ['fr'], reviewed_by=by)", "translations/fr.reviews.yaml", "reviews"),
    ],
    ids=["approvals", "reviews"],
)
def test_no_record_is_lost(tmp_path, call, file, key):
    script = f"""if True:
        import sys
        from scoreform.api import approve
        from scoreform.api import translations
        score, fingerprint = {SCORE!r}, {prepare(SCORE).fingerprint!r}
        input("ready\\n")
        for turn in range(5):
            by = f"{{sys.argv[1]}} {{turn}}"
            {call}
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path, "bufsize": 0}
    with ExitStack() as stack:
        commands = ([sys.executable, "-c", script, name] for name in "ABCD")
        runs = [stack.enter_context(subprocess.Popen(command, **pipes)) for command in commands]
        for run in runs:
            run.stdout.readline()
        for run in runs:
            run.stdin.write(b"\n")
    assert [run.returncode for run in runs] == [0] * 4
    recorded = sorted(each["by"] for each in yaml.safe_load((tmp_path / file).read_text())[key])
    assert recorded == [f"{name} {turn}" for name in "ABCD" for turn in range(5)]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / file]
