"""Builds of definitions near the limits of size."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Comparison, in_turns, process, report
from benchmarks.made_up import chart_as_cases, large_definition, many_choices, many_rules

AULD = "tb-hiv-auld@1"


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def build(score):
            return process("scoreform", "build", score, cwd=folder)

        def convert(path):
            form = folder / "build" / path.stem / f"{path.stem}.xlsx"
            return process("xls2xform", form, folder / "peer.xml")

        for path in chart_as_cases(folder), many_choices(folder, 100):
            built, auld = in_turns(partial(build, path), partial(build, AULD))
            yield Comparison(f"build {path.stem}", built, f"build {AULD}", auld, at_most=8)
        for path, most in (large_definition(folder, 200), 6), (many_rules(folder, 100), 10):
            built, peer = in_turns(partial(build, path), partial(convert, path))
            yield Comparison(f"build {path.stem}", built, "xls2xform", peer, at_most=most)


if __name__ == "__main__":
    sys.exit(report(measure()))
