import pytest

from tests.gate.owners.helpers import ROOT, assert_blocks, committers, load, only_module, spell

FENCE = "options: {no_parent_owners: true}\n"
TREE = {
    "OWNERS_ALIASES": "aliases:\n  DB-Team: [Dan, '@dee']\n  ui: {uma, uri}\n  idle:\n  all: [ui, al]\n",
    "OWNERS": "approvers: [root]\nreviewers: [rev]\nemeritus_approvers: [old]\nlabels: [area/All]\n",
    "db/OWNERS": "approvers: [db-team]\nrequired_reviewers: [dba]\nlabels: [area/db]\n",
    "db/keys/OWNERS": FENCE + "approvers: ['007', no]\n",
    "db/keys/old/OWNERS": "approvers: [kim]\n",
    "ui/OWNERS": "approvers: [UI, idle]\n",
    "open/OWNERS": FENCE + "reviewers: [rita]\n",
    "nested/OWNERS": "approvers: [all]\n",
    "typo/OWNERS": FENCE + "approvers: ['ann bo']\n",
    "api/OWNERS": FENCE + r"filters: {'\.proto$': {approvers: [pat]}, '^v2/': {approvers: [val]}}",
    "api/v2/OWNERS": "approvers: [vic]\n",
    "euler/OWNERS": "maintainers: [max]\ncommitters: [cam]\n",
    "op/OWNERS": "approvers: [opal]\nfiles:\n  api.h: {approvers: [ada]}\n",
    "shared/OWNERS": "filters:\n  a$: &a {approvers: [ann]}\n  b$: {<<: *a, labels: [b]}\n",
}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("setup.py", {ROOT: "root"}),
        ("db/deep/er/wal.py", {"db": "dan dee root"}),
        ("db/OWNERS", {"db": "dan dee root"}),
        ("db-tools/x", {ROOT: "root"}),
        ("DB/x", {ROOT: "root"}),
        ("db/keys/x", {"db/keys": "007 no"}),
        ("db/keys/old/x", {"db/keys/old": "007 kim no"}),
        ("ui/x", {"ui": "root uma uri"}),
        ("open/x", {"open": "root"}),
        ("nested/x", {"nested": "al root"}),
        ("typo/x", {"typo": "ann bo"}),
        ("api/a.proto", {r"api (\.proto$)": "pat"}),
        ("api/\udcff\n.proto", {r"api (\.proto$)": "pat"}),
        ("api/notes.txt", {ROOT: "root"}),
        ("api/v2/a.py", {"api/v2 (^v2/ in /api/)": "val vic"}),
        ("euler/x", {"euler": "cam max root"}),
        ("op/api.h", {"op": "opal root", "op/api.h": "ada"}),
        ("shared/b", {"shared (b$)": "ann root"}),
    ],
)
def test_who_may_approve(path, expected):
    assert committers(load(TREE), path) == expected


def test_reviewers_and_labels_take_their_own_walk():
    module = only_module(load(TREE), "db/keys/x")
    assert (spell(module.reviewers), module.labels) == ("dba rev", ("area/All", "area/db"))
    assert module.source == "db/keys/OWNERS"


def test_an_owner_of_documents_does_not_cover_the_code_beside_them():
    ownership = load({"OWNERS": r"filters: {'.*': {approvers: [root]}, '\.md$': {approvers: [doc]}}"})
    assert committers(ownership, "README.md", "run.py") == {ROOT: "root", rf"{ROOT} (\.md$)": "doc root"}


def test_nobody_can_approve_an_unowned_file_or_an_empty_change():
    assert committers(load({"db/OWNERS": "approvers: [dan]"}), "setup.py") == {ROOT: ""}
    assert committers(load(TREE)) == {ROOT: ""}


@pytest.mark.parametrize(
    ("path", "needs_votes"), [("jobs/x", True), ("jobs/new/x", False), ("jobs/own/x", True), ("x/y", True)]
)
def test_unowned_subfolders_may_be_freed(path, needs_votes):
    files = {
        "OWNERS": "approvers: [root]",
        "jobs/OWNERS": "options: {auto_approve_unowned_subfolders: yes}\napprovers: [jo]",
        "jobs/own/OWNERS": "approvers: [owen]",
    }
    assert only_module(load(files), path).needs_votes is needs_votes


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("db/OWNERS", "approvers:\n  - a\n - b\n", "3: not valid YAML"),
        ("db/OWNERS", "set noparent\n", "1: the file must hold `key: value` lines"),
        ("db/OWNERS", "reviewers: [a]\napprovers: b\n", "2: approvers must be a list"),
        ("db/OWNERS", "approvers:\n- a\n- b: c\n", "3: approvers must hold plain text"),
        (
            "db/OWNERS",
            FENCE + "aprovers: [a]\n",
            "2: the key aprovers is not known here; did you mean approvers",
        ),
        ("db/OWNERS", "options:\nno_parent_owners: true\n", "2: the key no_parent_owners is not known here"),
        ("db/OWNERS", "options:\n  no_parent_owners: ture\n", "2: no_parent_owners must be true or false"),
        ("db/OWNERS", "approvers: [a]\nApprovers: [b]\n", "2: the key approvers appears twice"),
        ("db/OWNERS", "filters:\n  a: {}\n  (?!x): {}\n", "3: (?!x) is not a regular expression"),
        ("OWNERS_ALIASES", "aliases:\n  team: ann\n", "2: team must be a list"),
        ("OWNERS_ALIASES", "team: [ann]\n", "1: the aliases must stand under"),
    ],
)
def test_a_broken_file_blocks(path, text, fault):
    assert_blocks(load({"OWNERS": "approvers: [root]", path: text}), f"{path}:{fault}")


def test_untidy_files_work_and_are_reported():
    ownership = load(
        {"OWNERS": "approvers:\n- root\n- acme/core\nnotes: x\nfilters: {a: {approvers: [a]}}\n"}
    )
    assert only_module(ownership, "a").committers.logins == {"root", "acme/core"}
    assert sorted(warning.line for warning in ownership.warnings) == [3, 4, 5]
