import sqlite3

import httpx
import pytest

from app.demo.ci_server import CiServer
from tests.community import Community

DOCS_LABELS = {"running": "docs-running", "passed": "docs-success", "failed": "docs-failed"}


@pytest.fixture(scope="module")
def farm():
    with CiServer("the farm's secret") as server:
        yield server


@pytest.fixture(scope="module")
def community(gitea, people, farm, tmp_path_factory):
    runners = {"farm": {"url": farm.url, "secret": farm.secret, "max_automatic": 1}}
    with Community(gitea, people, tmp_path_factory.mktemp("community")).served(runners=runners) as served:
        yield served


def policy(expires_after="72h", **pipeline):
    compile_ = {"runner": "farm", "jobs": ["build", "test"]} | pipeline
    pipelines = {"compile": compile_, "docs": {"runner": "docs", "labels": DOCS_LABELS}}
    return {"ci": {"expires_after": expires_after, "pipelines": pipelines}}


def requests_for(farm, pr):
    return [
        r for r in farm.requests if (r["repository"], r["number"]) == (pr.pull.repository, pr.pull.number)
    ]


def request(farm, pr, count):
    """Waits until the farm has had exactly so many requests for the pull request, and returns the last."""
    pr.expect(lambda: len(requests_for(farm, pr)) >= count, f"request {count}")
    assert len(requests_for(farm, pr)) == count
    return requests_for(farm, pr)[-1]


def finish(farm, run, **states):
    return [farm.report(run, job, states.get(job, "passed")).json()["status"] for job in run["jobs"]]


def test_compile_docs_skipped_votes_the_pass_expires_compile_again_and_merge(community, people, farm):
    pr = community.open(community.repository(policy=policy("6s") | {"votes": {"lgtm": 2}}))
    pr.expect_status("There are no documents to check", "skipped", "Comment `/compile`")
    pr.say(people.bob, "/approve")
    pr.say(people.ann, "compile")
    run = request(farm, pr, 1)
    assert (run["action"], run["head"], run["jobs"]) == ("start", pr.head, ["build", "test"])
    pr.expect_labels("approved", "docs-success", "ci-pipeline-running")
    assert "already running" in pr.ask(people.bob, "compile")
    finish(farm, run)
    pr.expect_labels("approved", "docs-success", "ci-pipeline-passed")

    pr.expect_labels("approved", "docs-success", "ci-pipeline-expired")
    pr.expect_status("Please compile again")
    pr.say(people.ann, "compile")
    pr.say(people.cai, "/approve")
    again = request(farm, pr, 2)
    pr.expect_blocked("CI is running")
    finish(farm, again)
    pr.expect_merged()


def test_fail_retry_one_job_and_pass(community, people, farm):
    pr = community.open(community.repository(policy=policy()))
    pr.say(people.bob, "/approve\n/compile")
    first = request(farm, pr, 1)
    finish(farm, first, test="failed")
    pr.expect_comment(f"ci-compile-{first['run_id']}", "@ann", "`test`")
    pr.expect_status("❌ failed", f"[test]({farm.url}", "`/retry`")
    assert finish(farm, first) == ["ignored", "ignored"]
    assert "`build`, `test`" in pr.ask(people.ann, "retry lint")

    pr.say(people.ann, "retry test")
    second = request(farm, pr, 2)
    assert (second["action"], second["jobs"]) == ("retry", ["test"])
    assert (
        farm.report(second | {"callback_token": first["callback_token"]}, "test", "passed").status_code == 401
    )
    assert httpx.post(second["callback_url"], data={"state": "passed"}, trust_env=False).status_code == 401
    assert "must be one of: test" in farm.report(second, "build", "passed").text
    pr.expect_blocked("CI is running")
    finish(farm, second)
    pr.expect_merged()
    with sqlite3.connect(community.service.data_dir / "menshen.db") as database:
        assert database.execute("SELECT name FROM job_results WHERE flaky").fetchall() == [("test",)]
        counted = database.execute("SELECT sum(passed), sum(finished) FROM job_days").fetchall()
        assert counted == database.execute("SELECT sum(passed), count(*) FROM job_results").fetchall()


def test_a_push_stops_the_old_run_whose_report_then_changes_nothing(community, people, farm):
    pr = community.open(community.repository(policy=policy()))
    pr.say(people.ann, "compile")
    old = request(farm, pr, 1)
    pr.push({"more.txt": "More\n"})
    stop = request(farm, pr, 2)
    assert (stop["action"], stop["run_id"]) == ("stop", old["run_id"])
    assert finish(farm, old) == ["ignored", "ignored"]
    pr.expect_blocked("has not run on this commit")


def test_a_runner_that_is_down_is_reported_and_tried_again(community, people, farm):
    pr = community.open(community.repository(policy=policy()))
    farm.outage = 503
    try:
        pr.say(people.ann, "compile")
        pr.expect_status("The runner is not answering (HTTP 503)")
    finally:
        farm.outage = None
    finish(farm, request(farm, pr, 1))
    pr.expect_labels("docs-success", "ci-pipeline-passed")


def test_a_silent_job_times_out_and_an_admin_can_override(community, people, farm):
    pr = community.open(community.repository(policy=policy(deadline="2s")))
    pr.say(people.bob, "/approve\ncompile")
    pr.expect_status("CI timed out")
    pr.say(people.admin, "/override compile the farm is being moved")
    pr.expect_merged()
    pr.expect_status("the farm is being moved")


def test_automatic_runs_wait_for_a_free_machine(community, people, farm):
    repository = community.repository(policy=policy(start="auto"))
    first = community.open(repository)
    run = request(farm, first, 1)
    second = community.open(repository)
    second.expect_status("Waiting for a free machine")
    assert requests_for(farm, second) == []
    finish(farm, run)
    finish(farm, request(farm, second, 1))


def test_the_docs_pipeline_fails_on_a_dead_link(community, people):
    pr = community.open(community.repository(policy=policy()), {"guide.md": "See [this](missing.md).\n"})
    pr.expect_labels("docs-failed")
    pr.push({"missing.md": "# Here\n"})
    pr.expect_labels("docs-success")


def test_another_system_s_labels_are_the_ci(community, people):
    pipelines = {"compile": {"runner": "labels", "accounts": ["cai"]}}
    pr = community.open(community.repository(policy={"ci": {"pipelines": pipelines}}))
    pr.say(people.bob, "/approve")
    pr.expect_labels("lgtm", "approved")
    people.cai.add_label(pr.pull, "ci-pipeline-running")
    people.ann.add_label(pr.pull, "ci-pipeline-passed")
    pr.expect_labels("lgtm", "approved", "ci-pipeline-running")
    people.cai.add_label(pr.pull, "ci-pipeline-passed")
    pr.expect_merged()
