from tests.community import NO_CI


def name(pr):
    return f"{pr.pull.repository}#{pr.pull.number}"


def merged_at(pr):
    return pr.author.api("GET", pr.pull.path)["merged_at"]


def test_a_chain_across_two_repositories_merges_in_order_though_approved_in_reverse(community, people):
    plugin, framework = community.repository(policy=NO_CI), community.repository(policy=NO_CI)
    compatible = community.open(plugin, title="Accept both output shapes")
    removal = community.open(framework, title="Drop the patch", body=f"Depends-On: {compatible.pull.url}")
    complete = community.open(
        plugin, title="Keep one shape", body=f"顺序：\r\ndepends-on：{name(removal).upper()}\r\n"
    )
    for pr, needed in ((complete, name(removal).upper()), (removal, name(compatible))):
        pr.say(people.bob, "/approve")
        pr.expect_labels("lgtm", "approved")
        pr.expect_blocked(f"`{needed}`, which has not merged yet")

    compatible.say(people.bob, "/approve")
    complete.expect_merged()
    assert merged_at(compatible) <= merged_at(removal) <= merged_at(complete)


def test_every_member_of_a_cycle_reports_it_until_one_breaks_it(community, people):
    repository = community.repository(policy=NO_CI)
    first = community.open(repository, body="Depends-On: #2")
    first.expect_status("there is no such pull request")
    second = community.open(repository, body="Depends-On: #3")
    first.expect_status("has not merged yet")
    third = community.open(repository, body="Depends-On: #1")
    first.expect_status(" → ".join(map(name, (first, second, third, first))))
    second.expect_status("cycle")
    third.expect_status("cycle")

    people.ann.edit(third.pull, body="It stands alone.")
    for pr in (first, second):
        pr.expect_status("has not merged yet")


def test_a_dependency_closed_unmerged_blocks_until_the_line_is_taken_out(community, people):
    repository = community.repository(policy=NO_CI)
    needed = community.open(repository)
    pr = community.open(repository, body=f"Depends-On: {name(needed)}")
    pr.say(people.bob, "/approve")
    pr.expect_status("has not merged yet")
    people.ann.close(needed.pull)
    pr.expect_status("closed without merging")
    assert not pr.merged
    people.ann.edit(pr.pull, body="It stands alone.")
    pr.expect_merged()


def test_a_public_pull_request_tells_nothing_of_a_private_one_but_by_merging(community, people):
    public, secret = community.repository(policy=NO_CI), community.repository(policy=NO_CI, private=True)
    done, dropped = community.open(secret), community.open(secret)
    waiting = community.open(secret, title="Close the hole", body=f"Depends-On: {public}#1")
    done.say(people.bob, "/approve")
    done.expect_comment("thanks")
    people.ann.close(dropped.pull)
    probes = [
        name(done),
        name(dropped),
        name(waiting),
        f"{secret}#99",
        f"{community.name}/none#1",
        "other/site#1",
    ]
    pr = community.open(public, body="\n".join(f"Depends-On: {probe}" for probe in probes))
    waiting.expect_status("cycle")
    lines = pr.ask(people.eve, "/check-pr").splitlines()
    told = [line.replace(probe, "") for probe in probes for line in lines if f"`{probe}`" in line]
    assert len(told) == len(probes) and len(set(told)) == 1

    people.ann.edit(waiting.pull, body="It stands alone.")
    people.ann.edit(pr.pull, body=f"Depends-On: {name(waiting)}")
    pr.say(people.bob, "/approve")
    pr.expect_blocked("Its state is not shown here")
    waiting.say(people.bob, "/approve")
    pr.expect_merged()
    assert not any("Close the hole" in comment.body for comment in pr.comments)
