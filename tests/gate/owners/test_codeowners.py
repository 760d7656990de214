import pytest

from tests.gate.owners.helpers import ROOT, assert_blocks, committers, load, only_module

GITHUB, GITEA = ".github/CODEOWNERS", ".gitea/CODEOWNERS"


@pytest.mark.parametrize(
    ("pattern", "owned", "unowned"),
    [
        ("*.sql", ["a.sql", "db/a.sql", "a\nb.sql"], ["a.sqlx", "asql", "A.SQL"]),
        ("logs", ["logs", "logs/a", "x/logs/y/a"], ["logs2/a", "mylogs"]),
        ("logs/", ["logs/a", "x/logs/a"], ["logs"]),
        ("/lib", ["lib", "lib/x/a"], ["x/lib/a", "library"]),
        ("lib/x.c", ["lib/x.c"], ["y/lib/x.c"]),
        ("guide/*", ["guide/a"], ["guide/deep/a", "x/guide/a"]),
        ("/*", ["a"], ["x/a"]),
        ("src/*/", ["src/x/a", "src/x/y/a"], ["src/a"]),
        ("**/traces", ["traces/a", "x/y/traces/z/a"], ["xtraces/a"]),
        ("src/**", ["src/a", "src/x/a"], ["src", "x/src/a"]),
        ("a/**/b", ["a/b", "a/x/y/b/c"], ["a/xb"]),
        ("/a**b", ["axb"], ["a/b"]),
        ("v?.c++", ["v1.c++", "v一.c++"], ["v/.c++", "v1.cc"]),
        (r"my\ docs/", ["my docs/a"], ["my/a"]),
        (r"/app/\[id\]/", ["app/[id]/a"], ["app/i/a"]),
        ("/文档/c#", ["文档/c#/a"], ["文档/c"]),
    ],
)
def test_githubs_patterns(pattern, owned, unowned):
    modules = load({GITHUB: f"{pattern} @ann"}).modules(owned + unowned)
    found = {module.name: set(paths) for module, paths in modules.items()}
    assert found == {pattern: set(owned), ROOT: set(unowned)}


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([], {ROOT: "root"}),
        (["a.lock", "a.c"], {ROOT: "root"}),
        (["db/a"], {"/db/": "acme/data dee"}),
        (["db/contrib/a"], {"/db/contrib": "PUSHERS"}),
        (["mail/a"], {"/mail/": ""}),
    ],
)
def test_on_github_the_last_match_wins(paths, expected):
    lines = ["* @Root", "/db/ @dan", "/db/\t@dee\u3000@Acme/Data # not @eve", "/db/contrib"]
    lines += ["!*.lock @lee", "*.[ch] @cy", "/mail/ mo@example.test"]
    ownership = load({GITHUB: "\ufeff" + "\r\n".join(lines)})
    assert committers(ownership, *paths) == expected
    assert [warning.line for warning in ownership.warnings] == [5, 6, 7]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("web/a.go", {r".*\.go": "gil"}),
        ("main.go", {r".*\.go": "gil", "!web/.*": "acme/core"}),
        ("web/ago", {ROOT: "PUSHERS"}),
        ("web/a b#c", {"/web/a b#c": "sam"}),
        ("web/x", {ROOT: "PUSHERS"}),
        ("web/x/y", {ROOT: "PUSHERS"}),
    ],
)
def test_on_gitea_every_match_applies(path, expected):
    lines = [r".*\\.go @gil#comment", "!web/.* @acme/core", r"/web/a\ b\#c sam", "web/x"]
    assert committers(load({GITEA: "\n".join(lines)}), path) == expected


def test_a_team_is_kept_apart_from_logins():
    people = only_module(load({GITHUB: "* @ann @acme/core"}), "a").committers
    assert (people.logins, people.teams) == ({"ann"}, {"acme/core"})


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        (GITHUB, "* @root\n/keys/ kim\n", "2: kim is not an owner"),
        (GITHUB, "* @ann,@bo\n", "1: @ann,@bo is not an owner"),
        (GITHUB, "* @root\n[Docs][2] @doc\n/docs/\n", "2: GitLab's [sections]"),
        (GITHUB, "# 注释\n/文档/ @doc".encode("gbk"), "2: not UTF-8"),
        (GITHUB, "* @root".encode("utf-16"), "1: not UTF-8"),
        (GITHUB, "#" * 4_000_000, "1: the file is larger than 3 MiB"),
        (GITEA, ".* @root\n(src @ann\n", "2: (src is not a regular expression"),
        (GITEA, "docs/ @doc\n", "1: docs/ matches no file"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_broken_file_blocks(path, text, fault):
    assert_blocks(load({path: text}), f"{path}:{fault}")
