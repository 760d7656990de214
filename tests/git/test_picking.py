import itertools

import pytest

from app.git.diff import changed_paths
from app.git.landing import find_landing
from app.git.picking import Pick, pick

LINES = "".join(f"line {number}\n" for number in range(20))
FIXED = LINES.replace("line 3\n", "line three\n")


class Project:
    """`main` has moved on from `v1`, and `fix` has two commits by two people."""

    def __init__(self, checkout):
        self.git, self.commit, self.repository = checkout.git, checkout.commit, checkout.repository
        self._days = itertools.count(1)
        self.commit({"a.txt": LINES})
        self.git("branch", "v1")
        self.base = self.commit({"newer.txt": "Only for main.\n"})
        self.git("switch", "-c", "fix")
        self.first = self.write("ann", {"a.txt": FIXED}, "Spell it\n\nSigned-off-by: ann <ann@example.test>")
        self.head = self.write("cai", {"说明.bin": b"\0\1"}, "Explain it")
        self.git("switch", "main")

    def write(self, name, files, message):
        self.commit(files, message)
        author, date = (
            f"--author={name} <{name}@example.test>",
            f"--date=2020-01-{next(self._days):02}T12:00Z",
        )
        self.git("commit", "--amend", "--no-edit", author, date)
        return self.git("rev-parse", "HEAD")

    def land(self, method, earlier=()):
        if method != "fast-forward":
            self.commit({"meanwhile.txt": "Only for main.\n"})
        steps = {
            "fast-forward": [("merge", "--ff-only", "fix")],
            "merge": [("merge", "--no-edit", "fix")],
            "squash": [("merge", "--squash", "fix"), ("commit", "-m", "All of it\n\nApproved-by: bob")],
            "rebase": [("cherry-pick", "main..fix")],
            "reworded rebase": [("cherry-pick", "main..fix"), ("commit", "--amend", "-m", "Explain it (#7)")],
        }
        for step in steps[method]:
            self.git(*step)
        return find_landing(self.repository, self.git("rev-parse", "main"), self.head, {self.base, *earlier})

    def on_v1(self, files):
        self.git("switch", "v1")
        return self.commit(files)


@pytest.fixture
def project(checkout):
    return Project(checkout)


@pytest.mark.parametrize(
    ("method", "authors"),
    [
        ("squash", ["ann"]),
        ("merge", ["ann"]),
        ("rebase", ["ann", "cai"]),
        ("reworded rebase", ["ann", "cai"]),
        ("fast-forward", ["ann", "cai"]),
    ],
)
def test_the_change_and_its_authors_carry_over_however_it_was_merged(project, method, authors):
    landing = project.land(method)
    assert [commit.sha for commit in landing.commits] == [project.first, project.head]
    picked = pick(project.repository, landing, "v1", "Spell and explain")
    assert changed_paths(project.repository, "v1", picked.commits[-1]) == ["a.txt", "说明.bin"]
    made = project.repository.commits("v1", picked.commits[-1])
    assert [commit.author_name for commit in made] == authors
    assert "Signed-off-by: ann" in made[0].message and "Approved-by" not in made[0].message
    assert made[-1].message.endswith(f"(cherry picked from commit {landing.after})")
    assert len(made) == 2 or "Co-authored-by: cai <cai@example.test>" in made[0].message


def test_a_pull_request_stacked_on_another_leaves_the_others_commit_behind(project):
    project.commit({"meanwhile.txt": "Only for main.\n"})
    project.git("cherry-pick", project.first)
    other = project.git("rev-parse", "main")
    project.git("cherry-pick", project.head)
    landing = find_landing(project.repository, project.git("rev-parse", "main"), project.head, {other})
    assert changed_paths(project.repository, landing.before, landing.after) == ["说明.bin"]


def test_a_fast_forward_that_had_merged_its_target_in_leaves_the_targets_commits_behind(project):
    tip = project.commit({"meanwhile.txt": "Only for main.\n"})
    project.git("switch", "fix")
    project.git("merge", "--no-edit", "main")
    head = project.git("rev-parse", "fix")
    landing = find_landing(project.repository, head, head, {project.base, tip})
    assert changed_paths(project.repository, landing.before, landing.after) == ["a.txt", "说明.bin"]
    assert find_landing(project.repository, head, head, ()) is None


def test_it_follows_a_file_that_has_another_name_on_the_branch(project):
    landing = project.land("squash")
    tip = project.on_v1({"a.txt": None, "old/a.txt": LINES})
    (commit,) = pick(project.repository, landing, tip, "").commits
    assert project.git("show", f"{commit}:old/a.txt") == FIXED.strip()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.txt": LINES.replace("line 3\n", "line drei\n")}, Pick(conflicts=("a.txt",))),
        ({"a.txt": None, "说明.bin": b"\0\2"}, Pick(conflicts=("a.txt", "说明.bin"))),
        ({"a.txt": FIXED, "说明.bin": b"\0\1"}, Pick()),
    ],
)
def test_nothing_is_made_for_a_conflict_or_for_what_is_already_there(project, files, expected):
    landing = project.land("rebase")
    assert pick(project.repository, landing, project.on_v1(files), "") == expected


def test_a_branch_that_began_after_the_merge_has_the_change_even_once_those_lines_move_on(project):
    landing = project.land("squash")
    later = project.commit({"a.txt": FIXED.replace("three", "III")})
    assert pick(project.repository, landing, later, "") == Pick()
