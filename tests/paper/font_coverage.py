"""Which characters the bundled fonts hold. After adding a font, run this file."""

import json
from itertools import groupby

from fontTools.ttLib import TTFont

from scoreform.targets.paper.fonts import COVERAGE, FONTS


def coverage():
    found = {}
    for regular in sorted(FONTS.glob("*-Regular.ttf")):
        family = regular.stem.removesuffix("-Regular")
        weights = [set(TTFont(path).getBestCmap()) for path in FONTS.glob(f"{family}-*.ttf")]
        codes = enumerate(sorted(set.intersection(*weights)))
        runs = [[code for _, code in run] for _, run in groupby(codes, lambda c: c[1] - c[0])]
        found[family] = " ".join(f"{run[0]:X}-{run[-1]:X}" for run in runs)
    return found


if __name__ == "__main__":
    COVERAGE.write_text(json.dumps(coverage(), indent=2) + "\n")
