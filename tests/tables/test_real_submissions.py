"""What the phone's engine submits, laid out as Central exports it."""

import csv
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest

from scoreform.building.bundle import build
from scoreform.crosstest.entering import Entering
from scoreform.definition.library import load
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm
from scoreform.program.answers import example_answers
from scoreform.tables.batch import batch
from tests.embedding.hosts import MAPPING, Phone, embedded


def flattened(element, groups=()):
    for child in element:
        path = (*groups, child.tag.rpartition("}")[2])
        yield from flattened(child, path) if len(child) else [("-".join(path), child.text)]


@pytest.mark.slow
@pytest.mark.parametrize("score_id", ["tb-hiv-auld", "tbm-full-dong"])
def test_the_forms_own_submissions_are_found_to_be_right(score_id, tmp_path):
    (built,) = build(score_id, out=tmp_path)
    form = XForm.parse((built.folder / f"{score_id}.xml").read_text("utf-8"), score_id)
    record, program = JavaRosaRecord(form, Watch(frozenset(), frozenset())), load(score_id).program
    rows = []
    for answers in example_answers(program):
        record.start_again()
        for name, answer in answers.items():
            for field, text in Entering(program).entries(name, answer).items():
                record.store(field, text)
        rows.append(dict(flattened(fromstring(record.submission()))))
    with (tmp_path / "export.csv").open("w", newline="", encoding="utf-8") as file:
        export = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        export.writeheader()
        export.writerows(rows)

    done = batch(score_id, tmp_path / "export.csv", tmp_path / "out.csv", builds=tmp_path)

    assert (done.problems, done.fingerprints) == ({}, (built.fingerprint,))
    assert sum(done.results.values()) == len(program.examples) * len(program.decisions)


@pytest.mark.slow
def test_a_host_forms_own_submission_is_read_member_by_member(tmp_path):
    embedded(tmp_path, mapping=MAPPING)
    phone = Phone(tmp_path / "out.xlsx")
    phone.answer(village="Hill")
    phone.go_to({"/data/member": 0})
    phone.answer(card="A", gender="1", signs="c f", tested="1", hb="70")
    phone.go_to({"/data/member": 1})
    phone.answer(card="B", gender="2", signs="none", tested="0")
    members = [dict(flattened(one)) for one in fromstring(phone.submission()).iterfind("{*}member")]
    header = [*members[0] | members[1]]
    rows = [[*header, "PARENT_KEY"], *([*map(one.get, header), "uuid:1"] for one in members)]
    with ZipFile(tmp_path / "export.zip", "w") as packed:
        packed.writestr("household.csv", "village,total,KEY\nHill,2,uuid:1")
        lines = (",".join(cell or "" for cell in row) for row in rows)
        packed.writestr("household-member.csv", "\n".join(lines))

    done = batch(tmp_path / "score.yaml", tmp_path / "export.zip", tmp_path / "out.csv")

    assert (done.problems, done.results) == ({}, {"high": 1, "undecided": 1})
