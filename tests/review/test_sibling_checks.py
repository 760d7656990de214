"""Conventions learned from the repository and its history."""

from app.review.cache import Cache
from app.review.checks.co_change import co_change
from app.review.checks.listed_paths import listed_paths
from app.review.checks.sibling_entries import sibling_entries
from app.review.checks.sibling_files import sibling_files
from app.review.checks.sibling_folders import sibling_folders
from app.review.context import load_context
from tests.review.conftest import commit_change

BOARDS = ["ant", "bee", "cat", "dog", "eel"]


def driver(name, boards, profiles=None):
    calls = "".join(f'  table.Support("{board}", options);\n' for board in boards)
    files = {f"drivers/{name}/src/{name}_init.cpp": f"void Init() {{\n{calls}}}\n"}
    return files | {f"drivers/{name}/src/profiles/{b}/main.ini": name for b in profiles or boards}


def listing(start, line, names, end=""):
    return start + "".join(line.format(name) for name in names) + end


def test_a_new_member_lacks_the_folder_that_its_siblings_have(findings_of):
    [finding] = findings_of(sibling_folders, driver("fan", BOARDS), driver("fan", [*BOARDS, "fox"], BOARDS))
    assert (finding.line, finding.priority) == (7, "P2")
    assert finding.message.en == (
        "`fox` has no `drivers/fan/src/profiles/fox/`. Of its 5 siblings here, 5 have one, "
        "such as `drivers/fan/src/profiles/ant/`."
    )
    assert not findings_of(sibling_folders, driver("fan", BOARDS), driver("fan", [*BOARDS, "fox"]))


def test_no_convention_no_finding(findings_of):
    some = BOARDS[:3]
    assert not findings_of(
        sibling_folders, driver("fan", BOARDS, some), driver("fan", [*BOARDS, "fox"], some)
    )


def test_with_few_siblings_other_components_give_the_evidence(findings_of):
    others = {path: text for number in range(6) for path, text in driver(f"d{number}", ["fox"]).items()}
    after = driver("fan", ["ant", "fox"], ["ant"])
    [finding] = findings_of(sibling_folders, others | driver("fan", ["ant"]), after)
    assert "Of the 6 other files that register it so, 6 have one" in finding.message.en


def test_a_new_enum_member_is_missing_from_a_switch(findings_of):
    kinds = [board.upper() for board in BOARDS]

    def files(members, cases):
        return {
            "kind.h": listing("enum Kind {\n", "  {},\n", members, "};\n"),
            "name.c": listing("switch (k) {\n", "  case Kind::{}:\n    return 1;\n", cases, "}\n"),
        }

    [finding] = findings_of(sibling_entries, files(kinds, kinds), files([*kinds, "FOX"], kinds))
    assert finding.message.en.startswith(
        "`FOX` is not in the list at `name.c:2`, which has 5 of its 5 siblings"
    )
    assert not findings_of(sibling_entries, files(kinds, kinds), files([*kinds, "FOX"], ["FOX", *kinds]))


def test_a_new_key_is_missing_from_the_other_language(findings_of):
    before = {f"locales/{language}.yaml": listing("", "{}: text\n", BOARDS) for language in ("en", "zh")}
    [finding] = findings_of(
        sibling_entries, before, {"locales/en.yaml": before["locales/en.yaml"] + "fox: a\n"}
    )
    assert "`locales/zh.yaml:1`" in finding.message.en


def test_a_new_source_file_is_not_built(findings_of):
    before = {f"src/{board}.c": board for board in BOARDS}
    before["CMakeLists.txt"] = listing("add_library(a\n", "  src/{}.c\n", BOARDS, ")\n")
    [finding] = findings_of(sibling_files, before, {"src/fox.c": "fox"})
    assert (finding.rule, finding.path) == ("sibling.unlisted", "src/fox.c")
    listed = {"src/fox.c": "fox", "CMakeLists.txt": before["CMakeLists.txt"].replace(")", "src/fox.c)")}
    assert not findings_of(sibling_files, before, listed)


def test_a_new_folder_lacks_the_file_that_the_others_have(findings_of):
    before = {f"ops/{board}/{name}": board for board in BOARDS for name in (f"{board}.c", f"{board}.json")}
    [finding] = findings_of(sibling_files, before, {"ops/fox/fox.c": "fox"})
    assert finding.message.en.startswith("The new folder `ops/fox/` has no `fox.json`. Of the 5 folders")


def test_listed_paths_are_read_the_way_their_neighbours_are(findings_of):
    rules = listing("paths:\n", "  - work/repo/ops/{}/\n", BOARDS)
    before = {f"ops/{board}/a.c": board for board in [*BOARDS, "fox", "gnu"]} | {"rules.yaml": rules}
    added = "  - work/ops/fox/\n  - work/repo/ops/gnu/\n  - work/repo/ops/hen/\n"
    prefix, dead = findings_of(listed_paths, before, {"rules.yaml": rules + added})
    assert (prefix.line, prefix.suggestion) == (7, "  - work/repo/ops/fox/")
    assert (dead.line, dead.rule) == (9, "sibling.dead-path")


def test_a_deleted_file_is_still_built(findings_of):
    before = {"lib/CMakeLists.txt": "add_library(a\n  src/a.c b.c)\n", "lib/src/a.c": "a", "lib/b.c": "b"}
    [finding] = findings_of(listed_paths, before, {"lib/src/a.c": None})
    assert (finding.rule, finding.path, finding.line) == ("build.removed-file", "lib/CMakeLists.txt", 2)


def test_files_that_always_change_together(checkout, tmp_path):
    def messages(after):
        context = load_context(checkout.repository, commit_change(checkout, {}, after), Cache(tmp_path))
        return [finding.message.en for finding in co_change.run(context, context.files)]

    checkout.commit({})
    for number in range(8):
        checkout.commit({"api.yaml": f"v: {number}", "api.md": str(number), "loner.txt": str(number // 2)})
    assert messages({"api.yaml": "v: 8", "api.md": "8"}) == []
    assert messages({"api.yaml": "v: 9"}) == [
        "`api.md` changed with this file in 9 of its last 9 commits, but not this time."
    ]
