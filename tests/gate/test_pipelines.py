import re
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from app.domain.ci import Cause, PipelineState
from app.domain.facts import Remark, ReviewFacts
from app.domain.pull import Comment, HistoryEntry, HistoryKind
from tests.gate.scene import DOCS, EARLIER, START, Scene, approved, check
from tests.gate.test_conditions import review

COMPILE = {"runner": "farm", "jobs": ["build", "test"], "aliases": ["rebuild"], "deadline": "2h"}


def built(make=Scene, **pipeline):
    return make(ci={"pipelines": {"compile": COMPILE | pipeline}})


def state(scene):
    return scene.verdict.pipelines[0].state


def requested(scene):
    return [[job.name for job in run.requested] for run in scene.facts.ci.runs]


@pytest.mark.parametrize(
    ("checks", "expected", "blockers", "label"),
    [
        ([], (), ["no_ci"], None),
        ([check(state="skipped")], (), ["no_ci"], None),
        ([check("menshen/gate")], (), ["no_ci"], None),
        ([check(), check("lint", "skipped")], ("menshen/gate",), [], "passed"),
        ([check(), check("lint", "running")], (), ["ci_running"], "running"),
        ([check(), check("lint", "failed")], (), ["ci_failed_on_forge"], "failed"),
        ([check()], ("lint",), ["ci_missing"], None),
        ([check("test [py3]")], ("test [py3]", "test *"), [], "passed"),
    ],
)
def test_the_forge_s_checks_are_each_judged_by_themselves(checks, expected, blockers, label):
    scene = approved().ci(checks=tuple(checks), expected_checks=expected)
    assert scene.blockers == blockers
    assert scene.labels - {"lgtm", "approved"} == ({f"ci-pipeline-{label}"} if label else set())


def test_without_required_ci_only_a_bad_result_blocks():
    assert "ci: {required: false}" in approved().ci(checks=()).reasons
    assert approved(ci={"required": False}).ci(checks=()).blockers == []
    assert not approved(ci={"required": False}).ci(checks=(check(state="failed"),)).verdict.ready


def test_the_merge_but_not_the_label_waits_for_further_checks():
    scene = approved()
    scene.ci(newest_check_seen_at=scene.now)
    assert scene.blockers == ["settling"]
    assert "ci-pipeline-passed" in scene.labels
    assert scene.decision.changes_at == scene.now + timedelta(seconds=30)
    assert scene.later(seconds=30).blockers == []


def test_only_the_named_accounts_may_report():
    scene = approved(ci={"accounts": ["jenkins"]})
    assert scene.ci(checks=(check(reporter="ann"),)).blockers == ["no_ci"]
    assert scene.ci(checks=(check(reporter="jenkins"),)).blockers == []


def test_a_check_of_the_previous_head_is_awaited_only_if_its_account_counts():
    scene = approved(ci={"accounts": ["jenkins"]}).ci(checks=(check(reporter="jenkins"),))
    assert scene.ci(previous_checks=(check("coverage", reporter="other"),)).blockers == []
    assert scene.ci(previous_checks=(check("lint", reporter="jenkins"),)).blockers == ["ci_missing"]


def test_by_default_only_a_pass_that_a_comment_can_renew_expires():
    assert approved().later(days=9).blockers == []
    assert approved(ci={"expires_after": "72h"}).later(days=9).blockers == ["ci_expired_on_forge"]
    assert state(Scene().ci(checks=(check(handle="1"),)).later(days=9)) is PipelineState.EXPIRED


def test_restarting_the_forge_s_checks_voids_the_old_pass_first():
    scene = approved().ci(checks=(check(handle="1"),))
    assert scene.say("ann", "/compile") == ""
    assert scene.blockers == ["ci_running"]
    assert scene.ci(checks=(check(handle="1", id="second"),)).blockers == []


@pytest.mark.parametrize(
    ("result", "text"), [("passed", "/compile"), ("failed", "retry"), ("running", "stop")]
)
def test_where_the_forge_cannot_restart_checks_the_reply_says_what_to_configure(result, text):
    assert "ci.pipelines" in Scene().ci(checks=(check(state=result),)).say("ann", text)


def test_compile_starts_one_run_however_often_it_is_said():
    scene = built()
    assert "Comment `/compile`" in scene.reasons
    assert scene.say("ann", "rebuild") == ""
    assert "already running" in scene.say("bob", "/compile")
    assert requested(scene) == [["build", "test"]]
    assert state(scene.report(build="passed")) is PipelineState.RUNNING
    assert state(scene.report(test="passed")) is PipelineState.PASSED


def test_a_compile_beside_a_vote_that_awaits_its_proof_runs_once():
    scene = built()
    comment = Comment("1", "bob", "/approve\n/compile", scene.now)
    assert scene.given(remarks=(Remark(comment, stored_at=scene.now),)).decide().runs == ()
    assert len(scene.later(seconds=6).decide().runs) == 1
    assert state(scene.report(build="passed", test="failed")) is PipelineState.FAILED


def test_a_retry_runs_only_what_failed():
    scene = built(jobs=["build", "test", "lint"])
    scene.say("ann", "compile")
    scene.report(build="passed", test="failed", lint="failed")
    (notice,) = scene.decide().notices
    assert notice.to == ("ann",)
    assert "`build`, `test`, `lint`" in scene.say("ann", "retry nonsense")
    assert "no failed job" in scene.say("ann", "retry build")
    scene.say("ann", "retry TEST")
    assert state(scene) is PipelineState.RUNNING
    assert state(scene.report(test="passed")) is PipelineState.FAILED
    scene.say("ann", "/retry")
    assert requested(scene)[1:] == [["test"], ["lint"]]
    assert state(scene.report(lint="passed")) is PipelineState.PASSED


def test_a_job_that_never_reports_is_a_time_out():
    scene = built(approved)
    scene.say("ann", "compile")
    assert scene.report(build="passed").decide().changes_at == scene.now + timedelta(hours=2)
    assert scene.later(hours=2).blockers == ["ci_timed_out"]
    assert "ci-pipeline-failed" in scene.labels


def test_stop_and_a_push_each_stop_the_run():
    scene = built()
    assert "No pipeline is running" in scene.say("ann", "stop")
    scene.say("ann", "compile\nstop")
    assert state(scene) is PipelineState.STOPPED
    scene.say("ann", "compile")
    assert state(scene.pull(head="c" * 40)) is PipelineState.WAITING
    assert [bool(run.stopped_at) for run in scene.facts.ci.runs] == [True, True]


def test_a_pass_that_is_all_that_is_missing_is_renewed_once():
    scene = built()
    scene.say("ann", "compile")
    scene.report(build="passed", test="passed").later(hours=72)
    assert scene.labels == {"ci-pipeline-expired"}
    assert "compile again" in scene.reasons
    scene.say("bob", "/approve")
    assert [run.cause for run in scene.facts.ci.runs] == [Cause.COMMAND, Cause.EXPIRY]
    assert scene.report(build="passed", test="passed").later(hours=72).blockers == ["ci_expired"]
    assert len(scene.facts.ci.runs) == 2


def test_a_pass_expires_when_the_target_has_moved_far_enough():
    scene = Scene(ci={"expires_after_commits": 10})
    (build,) = scene.verdict.pipelines[0].builds
    assert state(scene.ci(target_moved={build: 9})) is PipelineState.PASSED
    assert state(scene.ci(target_moved={build: 10})) is PipelineState.EXPIRED
    copied = check(id="carried into a re-run")
    assert state(scene.ci(checks=(copied, check("lint", at=scene.now)))) is PipelineState.EXPIRED
    assert state(scene.ci(checks=(check(at=scene.now),))) is PipelineState.PASSED


@pytest.mark.parametrize(("first", "expected"), [("passed", "expired"), ("failed", "passed")])
def test_a_pass_that_a_retry_keeps_is_as_far_behind_the_target_as_it_was(first, expected):
    scene = Scene(ci={"expires_after_commits": 10, "pipelines": {"compile": COMPILE}})
    scene.say("ann", "compile")
    scene.report(build=first, test="failed")
    scene.ci(target_moved=dict.fromkeys(scene.verdict.pipelines[0].builds, 10)).say("ann", "retry")
    assert state(scene.report(**dict.fromkeys(requested(scene)[-1], "passed"))) == expected


def test_a_rerun_of_the_forge_s_checks_that_waits_its_turn_says_so_and_can_be_stopped():
    scene = approved().ci(checks=(check(handle="1/1"),)).later(hours=72)
    assert scene.verdict.pipelines[0].note.key == "ci.queued"
    assert scene.say("ann", "stop") == ""
    assert (scene.blockers, len(scene.facts.ci.runs)) == (["ci_expired"], 1)


@pytest.mark.parametrize("filters", [{"paths": ["*.cpp"]}, {"branches": ["release/*"]}])
def test_a_pipeline_whose_filter_matches_nothing_is_skipped(filters):
    scene = built(approved, **filters)
    assert (state(scene), scene.blockers) == (PipelineState.SKIPPED, [])


@pytest.mark.parametrize(
    ("who", "details", "policy", "starts"),
    [
        ("dee", {}, {}, True),
        ("eve", {}, {}, False),
        ("dee", {"head": EARLIER}, {}, False),
        ("dee", {"head": None}, {}, True),
        ("bob", {"head": None}, {"started_by": ["bob"]}, False),
        ("bob", {}, {"started_by": ["bob"]}, True),
        ("bob", {"by_bot": True}, {}, False),
        ("sync-bot", {"by_bot": True}, {"started_by": ["author", "sync-bot"]}, True),
    ],
)
def test_who_may_start_a_pipeline(who, details, policy, starts):
    scene = built(**policy)
    scene.say(who, "compile", **details)
    assert bool(requested(scene)) is starts


def test_an_automatic_pipeline_starts_once_for_each_head_of_a_trusted_author():
    scene = built(start="auto")
    for head in ("c", "c", "d"):
        scene.pull(head=head * 40).decide()
    assert len(requested(scene)) == 2
    assert built(start="auto", started_by=["bob"]).decide().runs == ()
    assert built(start="auto").pull(draft=True).decide().runs == ()


def test_an_automatic_pipeline_runs_again_when_the_policy_gains_a_job():
    scene = built(start="auto")
    scene.decide()
    scene.report(build="passed", test="passed").policy = built(start="auto", jobs=["build", "lint"]).policy
    scene.decide()
    assert requested(scene) == [["build", "test"], ["build", "lint"]]


@pytest.mark.parametrize("name", ["test", "merge", "review"])
def test_a_pipeline_that_shares_its_name_with_a_command_can_be_started(name):
    def started(text):
        scene = Scene(ci={"pipelines": {"compile": COMPILE, name: {"runner": "farm"}}})
        scene.say("ann", text or re.findall("Comment `(.*?)`", scene.reasons)[1])
        return [run.pipeline for run in scene.facts.ci.runs]

    assert started(name) == started(None) == [name]
    assert started(f"/{name}") == ([name] if name == "test" else [])


def test_an_unknown_pipeline_gets_the_valid_names():
    assert "There is: `compile`" in built().say("ann", "/compile nightly")


def test_an_admin_overrides_one_pipeline_for_one_commit_and_never_the_votes():
    scene = built()
    assert "admins" in scene.say("bob", "/override compile the farm is down")
    scene.say("root", "/override compile the farm is down")
    assert [order.action for order in scene.decision.orders] == ["acknowledge"]
    assert (state(scene), scene.blockers) == (PipelineState.OVERRIDDEN, ["votes"])
    assert state(scene.pull(head="c" * 40)) is PipelineState.WAITING


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([("ci", "running", 1), ("ci", "passed", 9)], PipelineState.PASSED),
        ([("ci", "running", 1), ("ci", "failed", 9)], PipelineState.FAILED),
        ([("ci", "passed", 9)], PipelineState.WAITING),
        ([("ci", "running", -1), ("ci", "passed", 9)], PipelineState.WAITING),
        ([("ann", "running", 1), ("ci", "passed", 9)], PipelineState.WAITING),
        ([("ci", "running", 1), ("ann", "passed", 9)], PipelineState.RUNNING),
        ([("ci", "running", 1), ("ci", "passed", 9), ("ci", "running", 9)], PipelineState.RUNNING),
    ],
)
def test_another_system_s_pass_counts_only_after_its_running_label_for_this_head(entries, expected):
    history = [
        HistoryEntry(HistoryKind.LABELLED, START + timedelta(seconds=after), who, f"ci-pipeline-{name}")
        for who, name, after in entries
    ]
    scene = built(runner="labels", accounts=["ci"]).given(history=tuple(history))
    scene.pull(labels=frozenset(entry.subject for entry in history))
    assert state(scene) is expected
    assert scene.say("eve", "compile") == ""
    assert (scene.decision.runs, scene.decision.orders, scene.labels) == ((), (), set())


def followed(*names):
    """Another system has set these labels, one a second."""
    history = tuple(
        HistoryEntry(HistoryKind.LABELLED, START + timedelta(seconds=after), "ci", f"ci-pipeline-{name}")
        for after, name in enumerate(names, 1)
    )
    scene = built(approved, runner="labels", accounts=["ci"]).given(history=history)
    return scene.pull(labels=frozenset({history[-1].subject}))


def test_another_system_s_old_pass_comes_off_so_that_it_can_set_a_new_one():
    scene = followed("running", "passed")
    assert "ci-pipeline-passed" not in scene.verdict.unwanted_labels
    assert "ci-pipeline-passed" in scene.ci(head_since=scene.now).verdict.unwanted_labels


def test_another_system_s_pass_gives_way_to_the_expired_label():
    scene = followed("running", "passed").later(hours=72)
    assert "ci-pipeline-passed" in scene.verdict.unwanted_labels
    assert scene.pull(labels=frozenset()).blockers == ["ci_expired"]
    assert "ci-pipeline-expired" in scene.labels


def test_the_remedy_is_the_bare_word_that_another_system_hears():
    assert "comment `retry`" in followed("running", "failed").reasons


def test_the_docs_pipeline_follows_the_markdown_checks():
    scene = Scene(ci={"pipelines": {"docs": {"runner": "docs"}}})
    assert state(scene) is PipelineState.SKIPPED
    assert state(scene.given(modules={DOCS: ("docs/guide.md",)})) is PipelineState.RUNNING
    assert state(scene.given(review=ReviewFacts(review("P1")))) is PipelineState.PASSED
    assert state(scene.given(review=ReviewFacts(review(failed=("markdown.links",))))) is PipelineState.FAILED


def test_the_state_diagram_in_the_docs_matches_the_code():
    def walk(*steps, **pipeline):
        scene = built(**pipeline)
        states = [state(scene)]
        for step in steps:
            scene.say("root", step) if isinstance(step, str) else step(scene)
            states.append(state(scene))
        return set(pairwise(states))

    def passes(scene):
        scene.report(build="passed", test="passed")

    def fails(scene):
        scene.report(build="passed", test="failed")

    def ages(scene):
        scene.later(days=4)

    seen = walk(
        "compile",
        fails,
        "retry",
        ages,
        "retry",
        "stop",
        "compile",
        passes,
        "compile",
        passes,
        ages,
        "compile",
    )
    seen |= walk("/override compile because") | {(PipelineState.WAITING, state(built(paths=["*.go"])))}
    drawn = re.findall(
        r"^ +(\w+) --> (\w+)", (Path(__file__).parents[2] / "docs/pipelines.md").read_text(), re.M
    )
    assert set(drawn) == seen
    assert {name for edge in drawn for name in edge} == set(PipelineState)
