"""The rule on replacing files, through the commands."""

from pathlib import Path

import pytest

SCORE = "tb-symptoms-who"


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (f"crosstest {SCORE} --report r.html", "r.html"),
        (f"pack {SCORE} --out p.pdf", "p.pdf"),
        (f"adapt {SCORE} --id ours", "ours.yaml"),
        ("new ours", "ours.yaml"),
        (f"build {SCORE}", f"build/{SCORE}/card-en.pdf"),
    ],
)
def test_a_command_runs_again_until_its_output_is_edited(cli, monkeypatch, command, file):
    assert [cli(*command.split()).status for _ in range(2)] == [0, 0]
    Path(file).write_text("mine")
    for work in "embedding.any_form.crosstest", "adapting.pack.pack", "building.bundle.bundles":
        monkeypatch.setattr(f"scoreform.{work}", lambda *_, **__: pytest.fail("The work began"))
    run = cli(*command.split())
    assert (run.status, Path(file).name in run.err, Path(file).read_text()) == (1, True, "mine")
