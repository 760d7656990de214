import re

from tests.community import NO_CI


def test_a_hundred_modules_stay_readable_and_keep_their_pairs(stage):
    owners = "* @bob\n" + "".join(f"/m{number}/ @cai\n" for number in range(100))
    links = [{"label": "Build *farm*", "url": "https://ci.example.test/{owner}/{repo}?pr={number}"}]
    scene = stage("github", NO_CI, {".github/CODEOWNERS": owners}, links=links)
    pr = scene.open({f"m{number}/notes.txt": "Hello\n" for number in range(100)})
    status = pr.comment("status")
    shown, folded = status.split("<details>")
    assert len(shown.splitlines()) < 35
    assert "More modules need votes: 95" in shown and "90 more modules" in folded
    assert re.findall(r"\(\d+/\d+\)", status) == ["(0/1)"] * 200
    assert status.count("@cai") == 1
    assert rf"[Build \*farm\*](https://ci.example.test/{scene.repository}?pr={pr.pull.number})" in status
    assert re.search(r"\[\.github/CODEOWNERS\]\(http\S+/main/\.github/CODEOWNERS\)", status)


def test_the_operator_s_template_replaces_ours_and_still_prints_others_text_as_text(stage, tmp_path):
    (tmp_path / "ours/comments").mkdir(parents=True)
    template = "{{ pull.title }}\n{% for blocker in verdict.blockers %}- {{ t(blocker.message) }}{% endfor %}"
    (tmp_path / "ours/comments/status.md.j2").write_text(template)
    scene = stage("github", NO_CI, templates_dir=tmp_path / "ours")
    pr = scene.open(title="Ask @bob <b>now</b>")
    assert pr.comment("status").startswith("Ask @\u200bbob &lt;b&gt;now&lt;/b&gt;\n- ")
    assert "needs 1 more `/approve`" in pr.comment("status")
    assert "Code review" in pr.comment("review")
