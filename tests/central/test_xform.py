"""A host's XML may differ from that of a score's own form."""

from scoreform.central import xform
from scoreform.formats.xlsx import workbook
from scoreform.targets.xlsform.rows import to_xform

SHEETS = {
    "survey": [
        ["type", "name", "label::A (en)", "label::B (fr)", "image::A (en)", "choice_filter"],
        ["begin_repeat", "member", "Member", "Membre"],
        ["integer", "age", "Age", "Âge", "age.png"],
        ["end_repeat"],
        ["select_one_external towns", "town", "Town", "Ville", "", "state = 'a'"],
    ],
    "external_choices": [["list_name", "name", "label", "state"], ["towns", "b", "B", "a"]],
    "settings": [["form_id", "name", "auto_send"], ["home", "house", "true"]],
}
XML, _ = to_xform(workbook(SHEETS), "home")


def test_its_fields_and_files_are_found():
    assert xform.files_of(XML) == {"age.png", "itemsets.csv"}
    assert xform.fields_of(XML) == {
        "/member": "repeat",
        "/member/age": "int",
        "/town": "string",
        "/meta": "structure",
        "/meta/instanceID": "string",
    }


def test_it_gets_a_version_and_a_key_and_keeps_its_settings():
    changed = xform.with_key(xform.with_version(XML, r'"A" & \1'), "a2V5")

    assert (xform.version_of(changed), xform.own_key_of(changed)) == (r'"A" & \1', "a2V5")
    assert (changed.count("<submission"), changed.count('auto-send="true"')) == (1, 1)
    assert not xform.is_same(changed, XML)
    assert xform.is_same(changed, xform.with_key(XML, "a2V5"))
