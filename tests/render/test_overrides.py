import pytest

from app.render.templates import override_faults, render_comment


@pytest.fixture
def notice(tmp_path):
    (tmp_path / "comments").mkdir()
    return tmp_path / "comments/notice.md.j2"


def test_a_template_saved_on_windows_gives_the_same_comment(notice, tmp_path):
    notice.write_text("## 提示\n{{ who }}\n", "utf-8-sig", newline="\r\n")
    assert list(override_faults(tmp_path)) == []
    assert render_comment("notice", "zh", tmp_path, who="ann") == "## 提示\nann"


@pytest.mark.parametrize(
    ("content", "said"),
    [("提示".encode("gbk"), ":1: not UTF-8"), (b"\n{% endif %}", ":2: Encountered unknown tag")],
)
def test_one_that_could_never_be_used_is_a_fault(notice, tmp_path, content, said):
    notice.write_bytes(content)
    (fault,) = override_faults(tmp_path)
    assert f"notice.md.j2{said}" in str(fault)
