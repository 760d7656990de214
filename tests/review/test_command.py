"""`menshen review`, run as people run it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.git_helpers import Checkout

BROKEN = '{"a": 1,}\n'


@pytest.fixture
def menshen(checkout, tmp_path):
    def run(*arguments, cwd=checkout.path):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        command = [Path(sys.executable).with_name("menshen"), "review", *arguments]
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)

    return run


def paths(done):
    assert done.returncode == 0, done.stderr
    return [file["path"] for file in json.loads(done.stdout)["files"]]


def test_a_range_of_a_bare_repository_starts_at_the_merge_base(menshen, checkout, tmp_path):
    checkout.commit({"a.json": "{}"})
    checkout.git("switch", "-qc", "topic")
    checkout.commit({"a.json": BROKEN}, "Tune a")
    checkout.git("switch", "-q", "main")
    checkout.commit({"later.txt": "x"})
    checkout.git("clone", "-q", "--bare", ".", str(tmp_path / "bare"))
    done = menshen("main..topic", "--repo", tmp_path / "bare", "--format", "json")
    result = json.loads(done.stdout)
    assert paths(done) == ["a.json"]
    assert "Tune a" in result["summary"] and result["risk"] == "high"
    expected = {"rule": "data.syntax", "priority": "P1", "path": "a.json", "line": 1, "end_line": 1}
    assert result["findings"][0].items() >= expected.items()
    assert "no work tree" in menshen("--repo", tmp_path / "bare").stderr


def test_with_no_range_it_reads_what_is_not_pushed_and_writes_nothing(menshen, checkout, tmp_path):
    checkout.commit({"pushed.txt": "x", "sub/edited.txt": "x", ".gitignore": "ignored.txt"})
    Checkout(tmp_path / "remote").git("config", "core.bare", "true")
    checkout.git("remote", "add", "origin", str(tmp_path / "remote" / ".git"))
    checkout.git("push", "-q", "origin", "main")
    checkout.commit({"unpushed.txt": "x"})
    for name in ("sub/edited.txt", "staged.txt", "untracked.txt", "ignored.txt"):
        (checkout.path / name).write_text(name)
    checkout.git("add", "staged.txt")
    before = checkout.git("status", "--short"), checkout.git("count-objects")
    everything = ["staged.txt", "sub/edited.txt", "unpushed.txt", "untracked.txt"]
    assert paths(menshen("--format", "json", cwd=checkout.path / "sub")) == everything
    assert paths(menshen("--format", "json", "--staged")) == ["staged.txt"]
    assert (checkout.git("status", "--short"), checkout.git("count-objects")) == before


def test_as_a_hook_it_refuses_a_commit_with_a_grave_finding(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    hook = checkout.path / ".git" / "hooks" / "pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(
        f"#!/bin/sh\nexec '{Path(sys.executable).with_name('menshen')}' review --staged --fail-on P1\n"
    )
    hook.chmod(0o755)
    checkout.commit({"a.json": "{}"})
    (checkout.path / "a.json").write_text(BROKEN)
    with pytest.raises(AssertionError, match=r"P1 a\.json:1"):
        checkout.git("commit", "--all", "--message", "Break it")


def test_formats_and_exit_codes(menshen, checkout):
    checkout.commit({"文档.md": "甲,乙\x1b[2J\n"})
    sarif = menshen("HEAD", "--format", "sarif", "--fail-on", "p3")
    [result] = json.loads(sarif.stdout)["runs"][0]["results"]
    assert sarif.returncode == 1
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "%E6%96%87%E6%A1%A3.md"
    markdown = menshen("HEAD", "--format", "markdown", "--fail-on", "P2")
    assert markdown.returncode == 0
    assert all(heading in markdown.stdout for heading in ("变更摘要", "主要改动", "代码审查", "仅评论"))
    assert "\x1b" not in menshen("HEAD").stdout


def test_the_policy_is_the_targets_over_the_operators(menshen, checkout, tmp_path):
    (tmp_path / "settings.yaml").write_text("policy: {language: en}")
    checkout.commit({".menshen.yaml": "review: {ignore_paths: [old.json]}"})
    excuse = "review: {ignore_paths: ['*']}"
    checkout.commit(
        {".menshen.yaml": excuse, "old.json": BROKEN, "new.json": BROKEN, "menshen.yaml": "no: 1"}
    )
    output = menshen("HEAD^..HEAD", "--config", tmp_path / "settings.yaml").stdout
    assert "P1 new.json:1" in output and "old.json: skipped (ignored by the policy)" in output
    assert menshen("HEAD^..HEAD").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["main..nope"], "nope is not a commit"),
        (["--repo", "missing"], "missing"),
        (["--config", "x.yaml"], "x.yaml"),
    ],
)
def test_bad_input_is_one_line(menshen, checkout, arguments, complaint):
    checkout.commit({"a": "b"})
    done = menshen(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr and done.stderr.count("\n") == 1
