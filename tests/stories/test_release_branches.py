from datetime import UTC, datetime, timedelta

import yaml

from tests.community import NO_CI
from tests.releasing import branch_off


def frozen(**freeze):
    return NO_CI | {"freezes": [{"branches": ["v*"], "reason": "RC2 is being tested", **freeze}]}


def test_a_keeper_lets_one_fix_through_a_freeze(community, people):
    repository = community.repository(policy=frozen(until="2999-01-01T18:00+08:00"))
    branch_off(people.bob, repository, "v1")
    fix, feature = community.open(repository, target="v1"), community.open(repository, target="v1")
    elsewhere = community.open(repository)
    for pr in (fix, feature, elsewhere):
        pr.say(people.bob, "/approve")
    elsewhere.expect_merged()
    fix.expect_blocked("`v1` is frozen until 2999-01-01 18:00", "RC2 is being tested")
    assert "admin" in fix.ask(people.cai, "/merge")

    fix.say(people.admin, "/merge")
    fix.expect_merged()
    feature.expect_blocked("is frozen")


def test_what_waited_merges_by_itself_when_the_freeze_ends(community, people):
    repository = community.repository(policy=frozen())
    branch_off(people.bob, repository, "v1")
    pr = community.open(repository, target="v1")
    pr.say(people.bob, "/approve")
    pr.expect_blocked("`v1` is frozen: RC2 is being tested")

    until = (datetime.now(UTC) + timedelta(seconds=5)).replace(microsecond=0)
    people.bob.commit(repository, "v1", {".menshen.yaml": yaml.safe_dump(frozen(until=until.isoformat()))})
    pr.expect_merged()
    assert datetime.fromisoformat(people.ann.api("GET", pr.pull.path)["merged_at"]) >= until


def test_a_branch_is_paused_while_the_service_is_down_and_what_waited_merges_afterwards(unserved, people):
    repository = unserved.repository(policy=NO_CI)
    branch_off(people.bob, repository, "v1")
    with unserved.served():
        service = unserved.service
        pr, elsewhere = unserved.open(repository, target="v1"), unserved.open(repository)
        pr.expect_status("(0/1)")
        service.stop()
        paused = service.command(
            "pause", repository.upper(), "--branch", "v1", "--reason", "The build is red"
        )
        assert (
            paused.stdout == f"Paused merging into v1 of main:{repository}. Open pull requests affected: 1.\n"
        )
        service.start()
        pr.expect_status("paused: The build is red")
        for story in (pr, elsewhere):
            story.say(people.bob, "/approve")
        elsewhere.expect_merged()
        pr.expect_blocked("The build is red")

        wrong = service.command("resume", repository)
        assert wrong.returncode == 2 and f"Still paused: v1 of main:{repository}" in wrong.stderr
        assert service.command("resume", repository, "--branch", "v1").returncode == 0
        pr.expect_merged()
