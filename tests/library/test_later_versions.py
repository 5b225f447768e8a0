from io import BytesIO

from scoreform import api
from scoreform.web.app import application
from tests.support import text_of

OURS = "format: 1\nid: ours\nversion: 1\nadapts: {}\ntitle: Ours\n"
LATER = "This uses version 1 of sepsis-qsofa, and a later version corrects it. Version 2: Shock"


def test_a_visit_is_told_of_a_later_version_of_a_score_that_it_uses(tmp_path):
    (file := tmp_path / "visit.yaml").write_text(
        text_of("classifications: {sepsis: {use: sepsis-qsofa}}")
    )
    (remark,) = api.check(file).remarks

    assert remark.startswith(LATER)
    assert remark.endswith(f"To move on, write 'use: sepsis-qsofa@2' in {file}")


def test_the_local_page_tells_of_it_only_while_there_is_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client = application(80, tmp_path / "work").test_client()

    def page(base):
        upload = {"files": [(BytesIO(OURS.format(base).encode()), "ours.yaml")]}
        return client.post("/open", data=upload, follow_redirects=True).text

    assert LATER in page("sepsis-qsofa")
    assert "a later version" not in page("sepsis-qsofa@2")


def test_an_adaptation_in_the_library_is_a_base_like_any_other(cli, tmp_path):
    cli("adapt", "tb-hiv-auld-no-hb", "--id", "ours", "--lang", "en", "--lang", "fr")

    assert "adapts: tb-hiv-auld-no-hb@1" in (tmp_path / "ours.yaml").read_text("utf-8")
    assert cli("check", "ours.yaml").status == 0
    assert "latest version of tb-hiv-auld-no-hb" in cli("upgrade", "ours.yaml").err
