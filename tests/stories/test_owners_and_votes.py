import sqlite3
import subprocess
import time

from tests.community import NO_CI, Story

OWNERS = {
    "OWNERS": "approvers: [bob]\n",
    "docs/OWNERS": "options: {no_parent_owners: true}\napprovers: [dee]\n",
    "engine.txt": "".join(f"line {number}\n" for number in range(30)),
}


def git(folder, *arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.test"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def test_a_rebase_keeps_every_vote_and_a_fix_drops_only_its_own_module_s(community, people, tmp_path):
    repository = community.repository(OWNERS)
    pr = community.open(repository, {"engine.txt": OWNERS["engine.txt"] + "more\n", "docs/a.txt": "A\n"})
    pr.say(people.bob, "/approve")
    pr.say(people.dee, "/approve")
    pr.expect_labels("lgtm", "approved")

    people.bob.commit(repository, "main", {"engine.txt": "first\n" + OWNERS["engine.txt"]})
    git(tmp_path, "clone", "--branch", pr.branch, people.ann.git_url(repository), ".")
    git(tmp_path, "rebase", "origin/main")
    git(tmp_path, "push", "--force")
    pr.expect_status(pr.head[:8], "`bob` (1/1)", "`dee` (1/1)")

    pr.push({"docs/a.txt": "A \n"})
    pr.expect_status("`bob` (1/1)", "`docs` needs 1 more `/approve`", "`docs` has changed since")
    pr.report("success")
    pr.expect_blocked("`docs`")
    pr.say(people.dee, "/approve")
    pr.expect_merged()


def test_a_pull_request_cannot_give_itself_owners_or_a_policy(community, people):
    lax = {
        "OWNERS": "approvers: [cai]\n",
        ".menshen.yaml": "votes: {self_approval: true}\nci: {required: false}\n",
    }
    pr = community.open(community.repository(OWNERS), lax)
    assert "not a reviewer or committer" in pr.ask(people.cai, "/approve")
    assert "their own pull request" in pr.ask(people.ann, "/approve")
    pr.expect_blocked("No CI result")


def test_moving_a_file_out_of_a_module_needs_that_module_s_votes(community, people):
    repository = community.repository(OWNERS | {"docs/rules.txt": "The rules\n"}, policy=NO_CI)
    pr = community.open(repository, {"docs/rules.txt": None, "rules.txt": "The rules\n"})
    pr.say(people.bob, "/approve")
    pr.expect_blocked("`docs` needs")


def test_a_retarget_drops_votes_and_ci(community, people):
    repository = community.repository(policy={"votes": {"lgtm": 2}})
    people.bob.api("POST", f"/repos/{repository}/branches", new_branch_name="release")
    pr = community.open(repository)
    pr.report("success")
    pr.say(people.bob, "/approve")
    pr.expect_labels("approved", "ci-pipeline-passed")
    pr.report("pending", "slow build")
    time.sleep(1)  # Gitea counts in seconds
    people.ann.retarget(pr.pull, "release")
    pr.expect_labels()
    pr.report("success", "slow build")
    pr.expect_blocked("No CI result", "`/approve`")


def test_an_edit_grants_nothing_and_deleting_a_vote_withdraws_it(community, people):
    pr = community.open(community.repository())
    people.ann.edit_comment(pr.pull, pr.say(people.bob, "I will look tomorrow"), "/approve")
    vote = pr.say(people.cai, "/lgtm")
    pr.expect_labels("lgtm")
    people.cai.delete_comment(pr.pull, vote)
    pr.expect_labels()


def test_labels_set_by_hand_are_put_right(community, people):
    pr = community.open(community.repository(policy=NO_CI))
    for label in ("lgtm", "approved", "good first issue"):
        people.ann.add_label(pr.pull, label)
    pr.expect_labels("good first issue")
    pr.expect_blocked()


def test_the_forge_s_own_buttons(community, people):
    pr = community.open(community.repository(policy=NO_CI), {"a.txt": "Hello\n"})
    people.cai.request_changes(pr.pull, "Not like this")
    pr.expect_status("`cai` has requested changes")
    people.bob.comment_on_line(pr.pull, "a.txt", 1, "/approve")
    pr.expect_labels("lgtm", "approved")
    pr.expect_blocked("`cai` has requested changes")
    people.cai.approve(pr.pull)
    pr.expect_merged()


def test_a_newcomer_s_pull_request_from_a_fork(community, people):
    repository = community.repository(policy=NO_CI | {"cla": {"signers_file": "SIGNERS"}}, name="forked")
    fork = people.eve.fork(repository)
    people.eve.commit(fork, "fix", {"a.txt": "A\n"})
    pr = Story(
        community, people.eve, "fix", people.eve.open_pull(repository, "eve:fix", "Fix <b>it</b> @bob")
    )
    pr.expect_status("Welcome, `eve`", "No CLA has been signed")
    pr.say(people.bob, "/approve")
    pr.expect_labels("lgtm", "approved", f"{community.name}-cla/no")
    people.bob.commit(repository, "main", {"SIGNERS": "Eve <eve@example.test>\n"})
    pr.say(people.eve, "/check-cla")
    pr.expect_merged()


def test_a_broken_policy_blocks_until_an_admin_approves_its_repair(community, people):
    repository = community.repository({".menshen.yaml": "ci: {required: false}\nvotes:\n  lgmt: 1\n"})
    waiting = community.open(repository)
    waiting.say(people.bob, "/approve")
    waiting.expect_blocked("`.menshen.yaml:3`", "did you mean lgtm?")

    repair = community.open(repository, {".menshen.yaml": "ci: {required: no\n"})
    repair.expect_status("would leave `.menshen.yaml:2` broken")
    repair.push({".menshen.yaml": "ci: {required: false}\n"})
    repair.report("success")
    assert "Only an admin" in repair.ask(people.bob, "/approve")
    repair.say(people.admin, "/approve")
    repair.expect_merged()
    waiting.expect_merged()


def test_a_community_s_sig_info_and_the_old_robot_s_file_are_the_rules(unserved, people):
    sig = f"""
        name: shop
        repositories:
        - repo: [{unserved.name}/shop]
          committers: [{{gitcode_id: Eve}}, {{gitcode_id: bob}}]
          branch_configs: [{{branch: [main], branch_keeper: [{{gitcode_id: dee}}]}}]
    """
    unserved.repository({"acme/sigs/shop/sig-info.yaml": sig}, name="community")
    unserved.repository({".infra/robot.yaml": "block_labels: [{label: later}]\n"}, name="infrastructure")
    with unserved.served():
        pr = unserved.open(unserved.repository(name="shop"))
        pr.report("success")
        pr.say(people.eve, "/approve")
        pr.expect_status("(1/2)", "sig-info.yaml](", "`/merge` from a keeper")
        people.bob.add_label(pr.pull, "later")
        pr.say(people.bob, "/lgtm")
        pr.say(people.dee, "/merge")
        pr.expect_blocked("`later` blocks")
        people.bob.api("DELETE", f"{pr.pull.issue_path}/labels")
        pr.expect_merged()


def test_after_the_merge_the_issue_is_closed_and_the_milestone_set(community, people):
    policy = NO_CI | {"issue": {"required": True}, "merge": {"milestone": "v2"}}
    repository = community.repository(policy=policy)
    people.bob.api("POST", f"/repos/{repository}/branches", new_branch_name="release")
    people.bob.api("POST", f"/repos/{repository}/milestones", title="v2")
    issue = people.eve.api("POST", f"/repos/{repository}/issues", title="It is broken")["number"]
    pr = community.open(repository, target="release")
    pr.say(people.bob, "／APPROVE\r\n/kind bug\r\n/assign @cai")
    pr.expect_labels("needs-issue", "lgtm", "approved", "kind/bug")
    people.ann.edit(pr.pull, body=f"Fixes #{issue}")
    pr.expect_comment("thanks")
    merged = people.bob.api("GET", pr.pull.path)
    assert (merged["milestone"]["title"], merged["assignee"]["login"]) == ("v2", "cai")
    assert people.bob.api("GET", f"/repos/{repository}/issues/{issue}")["state"] == "closed"


def test_of_two_that_conflict_one_merges_and_the_other_is_told(community, people):
    repository = community.repository(policy=NO_CI)
    first, second = (community.open(repository, {"same.txt": text}) for text in ("one\n", "two\n"))
    third = community.open(repository)
    first.say(people.bob, "/approve")
    first.expect_merged()
    second.say(people.bob, "/approve")
    third.say(people.bob, "/approve")
    third.expect_merged()
    second.expect_blocked("conflicts with `main` in `same.txt`")


def test_the_forge_s_refusal_is_shown_and_branch_protection_can_require_the_gate(community, people):
    repository = community.repository(policy=NO_CI)
    rule = {"enable_status_check": True, "status_check_contexts": ["menshen/gate"], "required_approvals": 1}
    people.admin.api("POST", f"/repos/{repository}/branch_protections", rule_name="main", **rule)
    pr = community.open(repository)
    pr.say(people.bob, "/approve")
    pr.expect_status("The forge refused to merge", "approvals")
    people.cai.approve(pr.pull)
    pr.expect_merged()


def test_a_merge_by_hand_is_audited_with_what_it_lacked(community, people):
    pr = community.open(community.repository())
    pr.expect_status("(0/1)")
    pr.expect(lambda: people.bob.api("GET", pr.pull.path)["mergeable"], "Gitea to allow it")
    people.bob.api("POST", f"{pr.pull.path}/merge", Do="merge")
    pr.expect_status("Merged into")
    with sqlite3.connect(community.service.data_dir / "menshen.db") as database:
        ((actor, reasons),) = database.execute(
            "SELECT actor, reasons FROM audit WHERE action = 'merged_outside'"
        )
    assert actor == "bob"
    assert "blocker.votes" in reasons and "blocker.no_ci" in reasons
