from datetime import timedelta

import jsonschema
import pytest
import yaml

from app.config.documents import Document
from app.config.old_robots import ASCEND_FILE, CANN_FILE, old_robot_layer
from app.config.policy import Policy, policy_schema
from app.config.policy_layers import Layer, Services, policy_file_layer, resolve_policy
from app.domain.errors import FaultyFile


def resolve(text, *, operator=None, branch="main", locked=()):
    content = text.encode() if isinstance(text, str) else text
    layers = [Layer(Document("settings", {}, None), operator or {}), policy_file_layer(content)]
    return resolve_policy(layers, branch, locked, Services(runners=frozenset({"farm"})))


def test_the_repository_overrides_the_operator_key_by_key_and_a_branch_the_repository():
    text = "votes: {lgtm: 2}\nbranches:\n  release/*: {votes: {approve: 2}}\n"
    operator = {"language": "en", "votes": {"lgtm": 3, "self_approval": True}}
    main, release = (resolve(text, operator=operator, branch=name) for name in ("main", "release/1"))
    assert (main.policy.language, main.policy.votes.lgtm, main.policy.votes.self_approval) == ("en", 2, True)
    assert (main.policy.votes.approve, release.policy.votes.approve) == (1, 2)
    assert (main.origins["language"], main.origins["votes.lgtm"]) == ("settings", ".menshen.yaml")


def test_a_name_that_looks_like_a_number_stays_as_it_was_typed():
    text = """
        freezes: [{branches: [1.10], reason: RC}]
        branches: {1.1: {votes: {lgtm: 2}}, 1.10: {votes: {lgtm: 3}, merge: {milestone: 2.20}}}
    """
    older, newer = (resolve(text, branch=name).policy for name in ("1.1", "1.10"))
    assert (older.votes.lgtm, newer.votes.lgtm) == (2, 3)
    assert (newer.freezes[0].branches, newer.merge.milestone) == (("1.10",), "2.20")


@pytest.mark.parametrize(
    "text", ["votes: {lgtm: 0}", "branches: {main: {votes: {lgtm: 0}}}", "votes: {}", "votes:"]
)
@pytest.mark.parametrize("lock", ["votes", "votes.lgtm"])
def test_a_locked_key_cannot_be_changed(text, lock):
    assert resolve(text, operator={"votes": {"lgtm": 2}}, locked=[lock]).policy.votes.lgtm == 2


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbfci:\r\n  settle: 1m30s\r\n",
        "ci:\n  settle: 90 S\n".encode("utf-16"),
        b"---\nci: {settle: 1.5m}",
    ],
)
def test_the_file_as_editors_save_it(content):
    assert resolve(content).policy.ci.settle == timedelta(seconds=90)


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("language: en\nvotes:\n  lgmt: 2\n", 3, "votes.lgmt: unknown key; did you mean lgtm?"),
        ("ci:\n  pipelines:\n    a: {runer: farm}\n", 3, "did you mean runner?"),
        ("ci:\n  pipelines:\n    a: {runner: mine}\n", 3, "the operator has no mine"),
        ("ci:\n  pipelines:\n    a: {runner: labels}\n", 3, "needs accounts"),
        ("ci: {settle: 30}", 1, "with its unit"),
        ("votes: {approve: 0}", 1, "greater than or equal to 1"),
        ("cla: {service: 'http://mine.example'}", 1, "the operator has no"),
        ("branches:\n  release/*:\n    votes: {lgtm: many}\n", 3, "valid integer"),
        ("votes: {lgtm: 2}\nvotes: {approve: 1}\n", 2, "appears twice"),
        ("votes:\n\tlgtm: 2\n", 2, "spaces, not tabs"),
        ("- votes\n", 1, "expected keys and values"),
        ("# 策略\n".encode("gbk"), 1, "save it as UTF-8"),
        ("a: &a [*a]\n", 1, "aliases expanded"),
        ("a: " + "[" * 40 + "]" * 40, 1, "levels"),
        ("#" * 2_000_000, 1, "larger than"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_named_with_its_line(text, line, problem):
    try:
        (fault,) = resolve(text).faults
    except FaultyFile as error:
        fault = error.fault
    assert (fault.path, fault.line) == (".menshen.yaml", line)
    assert problem in fault.problem


def test_the_schema_agrees_with_the_loader():
    good = "ci: {settle: 5s}\nlabels: {blocking: [later, {name: x}]}\nbranches: {r: {votes: {lgtm: 2}}}"
    jsonschema.validate(yaml.safe_load(good), policy_schema())
    assert resolve(good).faults == ()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"branches": {"r": {"votes": {"lgmt": 2}}}}, policy_schema())


def old(own=None, shared=None, branch="master", operator=None):
    files = {path: text.encode() for path, text in (shared or {}).items()}
    layer = old_robot_layer(own and own.encode(), files, "infra:", "Acme/shop", branch, operator or Policy())
    return layer and Policy.model_validate(layer.values)


def test_cann_s_file_inherits_from_the_organisation_s_and_defaults_to_two_lgtm():
    assert old() is None
    assert old("default_merge_method: rebase").votes.lgtm == 2
    organisation = "lgtm_need_nums: 3\nblock_labels: [{label: needs-issue}, {label: later, operator: 'a, B'}]"
    policy = old("approve_need_nums: 2", {CANN_FILE: organisation})
    assert (policy.votes.lgtm, policy.votes.approve, policy.issue.required) == (3, 2, True)
    assert [(label.name, label.set_by) for label in policy.labels.blocking] == [("later", ("a", "b"))]


CENTRAL = """
configs:
- repos: [acme/other]
  lgtm_need_nums: 1
- repos: [acme/Shop]
  lgtm_need_nums: 3
  branch_configs:
  - is_default: true
    labels:
    - {label: lgtm, person: robot}
    - {label: acme-cla/yes, person: robot}
    - {label: ci-pipeline-passed, person: "robot,builder"}
  - branch: v2
    merge_method: merge
    labels: [{label: keeper_approved, person: robot}]
"""


def test_ascend_s_central_file_keeps_every_label_that_it_required():
    master, release = (old(shared={ASCEND_FILE: CENTRAL}, branch=name) for name in ("master", "v2"))
    assert master.votes.lgtm == 3
    assert master.ci.pipelines["compile"].accounts == ("robot", "builder")
    assert [label.name for label in master.labels.required] == ["acme-cla/yes"]
    assert (release.votes.keeper, release.merge.method) == (True, "merge")
    own_cla = old(shared={ASCEND_FILE: CENTRAL}, operator=Policy(cla={"service": "signing"}))
    assert (own_cla.cla.prefix, own_cla.labels.required) == ("acme", ())


def test_the_operator_s_docs_pipeline_stands_in_for_its_own_label_and_not_for_the_build():
    docs = {"runner": "docs", "labels": {"passed": "docs-ok"}}
    rules = "require_labels: [{label: ci-pipeline-passed, operator: ci}, {label: docs-ok, operator: ci}]"
    policy = old(rules, operator=Policy(ci={"pipelines": {"docs": docs}}))
    assert (policy.ci.pipelines["compile"].runner, policy.labels.required) == ("labels", ())
    assert old(rules, operator=Policy(ci={"pipelines": {"build": {"runner": "farm"}}})).ci.pipelines == {}


@pytest.mark.parametrize("pattern", ["!", "src\\", "[z-a]"])
def test_a_path_pattern_that_cannot_be_matched_is_a_fault(pattern):
    (fault,) = resolve(yaml.safe_dump({"ci": {"pipelines": {"build": {"paths": [pattern]}}}})).faults
    assert "ci.pipelines.build.paths.0" in fault.problem


def test_a_broken_old_file_is_a_fault_and_not_a_default():
    with pytest.raises(FaultyFile, match=r"infra:\.infra/robot\.yaml:2: lgtm_need_nums"):
        old(shared={CANN_FILE: "\nlgtm_need_nums: two"})
