import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from app.gate.owners.resolve import is_community_file, is_ownership_file
from tests.gate.owners.helpers import ROOT, committers, load, only_module

FILES = {
    "OWNERS": "approvers: [a]",
    "lib/OWNERS": "approvers: [a]",
    ".github/CODEOWNERS": "* @a",
    ".gitea/CODEOWNERS": ".* @a",
    "CODEOWNERS": "lib/a @a",
    "docs/CODEOWNERS": "lib/a @a",
}


@pytest.mark.parametrize(
    ("dialect", "winner", "loser"),
    [
        ("github", "OWNERS", ".github/CODEOWNERS"),
        ("github", ".github/CODEOWNERS", "CODEOWNERS"),
        ("github", "CODEOWNERS", "docs/CODEOWNERS"),
        ("github", ".gitea/CODEOWNERS", "lib/OWNERS"),
        ("gitea", "docs/CODEOWNERS", ".gitea/CODEOWNERS"),
        ("gitea", ".gitea/CODEOWNERS", ".github/CODEOWNERS"),
        ("gitea", ".github/CODEOWNERS", "lib/OWNERS"),
    ],
)
def test_one_source_wins_and_the_other_is_reported(dialect, winner, loser):
    ownership = load({winner: FILES[winner], loser: FILES[loser]}, dialect=dialect)
    module = only_module(ownership, "lib/a")
    assert (module.source, module.committers.logins) == (winner, {"a"})
    assert [warning.path for warning in ownership.warnings] == [loser]


@pytest.mark.parametrize(("listed", "approver"), [("acme/app", "sig"), ("acme/other", "a")])
def test_the_community_wins_where_it_lists_the_repository(listed, approver):
    sig = f"committers: [{{gitcode_id: sig}}]\nrepositories: [{{repo: [{listed}]}}]"
    ownership = load(FILES, community={"sigs/x/sig-info.yaml": sig})
    assert committers(ownership, "a") == {ROOT: approver}
    assert ownership.community_source is (approver == "sig")


@pytest.mark.parametrize("paths", [[], ["a", "b/c"]])
def test_without_files_those_who_can_push_decide(paths):
    assert committers(load({}), *paths) == {ROOT: "PUSHERS"}


def test_a_folder_cannot_take_the_root_modules_name():
    ownership = load({"OWNERS": "approvers: [a]", f"{ROOT}/OWNERS": "approvers: [b]"})
    assert committers(ownership, f"{ROOT}/x", "a") == {ROOT: "a", f"{ROOT} (2)": "a b"}


def test_which_files_are_read():
    others = ["MYOWNERS", "lib/OWNERS_ALIASES", "lib/CODEOWNERS", "OWNERS.md", "x/my-sig-info.yaml"]
    community = ["x/sigs/y/sig-info.yaml", "org-info.yaml"]
    paths = [*FILES, "OWNERS_ALIASES", *community, *others]
    assert list(filter(is_ownership_file, paths)) == [*FILES, "OWNERS_ALIASES"]
    assert list(filter(is_community_file, paths)) == community


KEYS = "approvers filters files options aliases repositories repo committers entry_configs path sigs name <<"
WORDS = st.sampled_from([*KEYS.split(), "acme/app", "", "*", "("])
DOCUMENTS = st.recursive(WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8)


@given(
    st.sampled_from([*FILES, "OWNERS_ALIASES", "sig-info.yaml", "org-info.yaml"]),
    DOCUMENTS.map(yaml.safe_dump) | st.text("a/*?\\[]!#@ (\n") | st.binary(),
)
def test_whatever_a_file_holds_every_path_gets_a_module(path, content):
    files = {"lib/OWNERS": "approvers: [a]", path: content}
    modules = load(files, community=files).modules(["a", "lib/a"])
    assert set().union(*modules.values()) == {"a", "lib/a"}
    assert len({module.name for module in modules}) == len(modules)
