import json
import subprocess

from app.demo.service import MENSHEN
from tests.git_helpers import Checkout


def menshen(folder, *arguments):
    return subprocess.run([*MENSHEN, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def simulate(checkout, *arguments):
    done = menshen(
        checkout.path, "simulate", "HEAD^..HEAD", "--author", "ann", "--format", "json", *arguments
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_simulate_gives_labels_modules_and_blockers(checkout):
    checkout.commit({"OWNERS": "approvers: [bob]\n", "db/OWNERS": "approvers: [cai]\n"})
    checkout.commit({"db/a.sql": "", "main.py": ""})
    partly = simulate(checkout, "--comment", "Cai:/approve", "--comment", "ann:/lgtm")
    assert partly["labels"] == []
    assert [(module["name"], module["met"]) for module in partly["modules"]] == [
        ("db", True),
        ("repo-local/checkout", False),
    ]
    assert [blocker["kind"] for blocker in partly["blockers"]] == ["no_ci", "votes"]
    assert [reply["to"] for reply in partly["replies"]] == [["ann"]]
    whole = simulate(checkout, "--comment", "bob:/approve", "--ci", "passed")
    assert (whole["labels"], whole["blockers"]) == (["approved", "ci-pipeline-passed", "lgtm"], [])


def test_simulate_with_a_community_repository(checkout, tmp_path):
    community = Checkout(tmp_path / "community")
    sig = "name: shop\nrepositories: [{repo: [acme/shop], committers: [{gitcode_id: bob}]}]\n"
    community.commit({"sigs/shop/sig-info.yaml": sig})
    checkout.commit({})
    checkout.commit({"main.py": ""})
    where = ("--community", str(community.path), "--name", "acme/shop")
    assert simulate(checkout, *where, "--comment", "cai:/approve")["labels"] == []
    assert "approved" in simulate(checkout, *where, "--comment", "bob:/approve")["labels"]


def test_check_reads_the_files_as_they_are_on_disk(checkout):
    checkout.commit({".menshen.yaml": "language: en\n"})
    assert menshen(checkout.path, "check").returncode == 0
    (checkout.path / ".menshen.yaml").write_text("langauge: en\n")
    (checkout.path / "OWNERS").write_text("approvers: [bob\n")
    done = menshen(checkout.path.parent, "check", "--repo", "checkout")
    assert done.returncode == 1
    assert ".menshen.yaml:1: langauge: unknown key; did you mean language?" in done.stdout
    assert "OWNERS:2" in done.stdout


def test_check_says_what_the_bot_s_account_lacks(unserved, people):
    repository = unserved.repository({"OWNERS": "approvers: [bob]\n"})

    def check(**forge):
        service = unserved.new_service(forge=forge)
        service.write_settings()
        return service.command("check")

    sound = check()
    assert sound.returncode == 0, sound.stdout + sound.stderr
    assert f"{repository}: no webhook points to" in sound.stdout
    assert unserved.service.data_dir.stat().st_mode & 0o077 == 0, "its mirrors are for this account alone"
    assert "forges.main.token: refused" in check(token="not-the-token").stdout
    weak = check(token=people.dee.token, repositories=[repository, "nobody/nothing"])
    assert weak.returncode == 1
    assert "dee cannot push" in weak.stdout
    assert "sees nothing that matches nobody/nothing" in weak.stdout
