import pytest

from tests.gate.owners.helpers import ROOT, assert_blocks, committers, load, only_module, spell

SIG, ORG, OTHER = "acme/sigs/core/sig-info.yaml", "acme/org-info.yaml", "acme/sigs/web/sig-info.yaml"
COMMUNITY = {
    ORG: "sigs:\n- sig_name: Core\n  maintainers: [{gitcode_id: Max}]\n",
    "elsewhere/org-info.yaml": "sigs:\n- sig_name: core\n  maintainers: [{gitcode_id: eve}]\n",
    OTHER: "name: web\nrepositories:\n- repo: [acme/site]\n  committers: [{gitcode_id: wes}]\n",
    SIG: """\
name: core
mentors: [{gitcode_id: mentor}]
committers: [{gitcode_id: sid}]
reviewers: [{gitcode_id: sig-reviewer}]
repositories:
- repo: [acme/tools]
  committers: []
- repo: [ACME／App]
  committers: [{gitcode_id: Ｒob, name: Rob}]
  reviewers: [{gitcode_id: rev}]
  entry_configs:
  - path: [src, ./docs/]
    committers: [{gitcode_id: sam}]
  - path: [src/net]
    committers: [{gitcode_id: ned}]
  - path: ["*/*/api/*.h"]
    committers: [{gitcode_id: ada}]
  - path: [tests, src/tests]
    reviewers: [{gitcode_id: tess}]
  branch_configs:
  - branch: [main, 1.10]
    branch_keeper: [{gitcode_id: Kim}]
  - branch: [1.10]
    committers: [{gitcode_id: bea}]
    branch_keeper: [{gitcode_id: kay}]
    entry_configs:
    - path: [docs]
      committers: [{gitcode_id: dot}]
""",
}


@pytest.mark.parametrize(
    ("branch", "path", "expected"),
    [
        ("main", "setup.py", {ROOT: "rob"}),
        ("main", "src2/a", {ROOT: "rob"}),
        ("main", "src/a", {"src": "sam"}),
        ("main", "docs/a/b", {"docs": "sam"}),
        ("main", "src/net/a", {"src/net": "ned"}),
        ("main", "ops/add/api/a.h", {"*/*/api/*.h": "ada"}),
        ("main", "ops/add/x/api/a.h", {ROOT: "rob"}),
        ("main", "src/net/api/a.h", {"src/net": "ned", "*/*/api/*.h": "ada"}),
        ("main", "tests/a", {"tests": "rob"}),
        ("main", "src/tests/a", {"src": "sam", "src/tests": "rob"}),
        ("1.10", "setup.py", {ROOT: "bea"}),
        ("1.10", "docs/a", {"docs": "dot"}),
        ("1.10", "src/a", {ROOT: "bea", "src": "sam"}),
        ("1.1", "setup.py", {ROOT: "rob"}),
    ],
)
def test_who_may_approve(branch, path, expected):
    assert committers(load({}, community=COMMUNITY, branch=branch), path) == expected


def test_an_empty_list_inherits_the_sig_and_its_maintainers():
    module = only_module(load({}, community=COMMUNITY, repository="acme/tools"), "a")
    assert (spell(module.committers), spell(module.reviewers), module.source) == (
        "max sid",
        "sig-reviewer",
        SIG,
    )


@pytest.mark.parametrize(("path", "reviewers"), [("a", "rev"), ("src/a", ""), ("tests/a", "tess")])
def test_a_level_with_its_own_committers_inherits_no_reviewers(path, reviewers):
    assert spell(only_module(load({}, community=COMMUNITY), path).reviewers) == reviewers


@pytest.mark.parametrize(("branch", "keepers"), [("main", {"kim"}), ("1.10", {"kim", "kay"}), ("dev", set())])
def test_keepers(branch, keepers):
    assert load({}, community=COMMUNITY, branch=branch).keepers == keepers


def test_a_repository_in_two_sigs_needs_both():
    community = COMMUNITY | {OTHER: COMMUNITY[OTHER].replace("acme/site", "acme/app")}
    assert committers(load({}, community=community), "a") == {ROOT: "rob", f"{ROOT} (2)": "wes"}


def test_an_untidy_file_works_and_is_reported():
    text = """\
approvers: [{gitcode_id: eve}]
reviewers: NA
repositories:
- repo: acme/app
  committers: [{gitcode-id: ann}, bo]
  entry_configs:
  - path: ["*"]
    committers: [{gitcode_id: cy}]
  - path: [keys]
    committers: [{name: Kim}]
"""
    ownership = load({}, community={SIG: text})
    assert committers(ownership, "a", "x/y", "keys/a") == {"*": "cy", "keys": ""}
    assert [warning.line for warning in ownership.warnings] == [1, 10]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("repositories:\n- repo: [acme/app\n", "3: not valid YAML"),
        ("repositories:\n- repo: [acme/app]\n  commiters: [a]\n", "3: the key commiters is not known here"),
        (
            "repositories:\n- repo: [acme/app]\nentry_configs: []\n",
            "3: the key entry_configs is not known here",
        ),
        ("repositories:\n- repo: acme/app, acme/b\n", "2: acme/app, acme/b is not a repository"),
        ("repositories:\n- repo: [app]\n", "2: app has no owner"),
    ],
)
def test_a_broken_sig_blocks_its_repositories_and_no_other_sigs(text, fault):
    community = COMMUNITY | {SIG: text}
    ownership = load({"OWNERS": "approvers: [stale]"}, community=community)
    assert_blocks(ownership, f"{SIG}:{fault}")
    assert ownership.community_source
    assert committers(load({}, community=community, repository="acme/site"), "a") == {"repo-acme/site": "wes"}


@pytest.mark.parametrize(
    ("repository", "blocked"), [("acme/site", True), ("acme/unlisted", True), ("acme/app", False)]
)
def test_a_broken_sig_may_govern_what_it_mentions_and_what_nobody_lists(repository, blocked):
    community = COMMUNITY | {"acme/sigs/new/sig-info.yaml": "repo: [Acme/Site, acme/app-two"}
    assert bool(load({}, community=community, repository=repository).faults) is blocked


def test_a_broken_organisation_blocks_only_those_who_inherit_its_maintainers():
    community = COMMUNITY | {ORG: "sigs: ["}
    assert_blocks(load({}, community=community, repository="acme/tools"), f"{ORG}:2: not valid YAML")
    assert committers(load({}, community=community), "a") == {ROOT: "rob"}
