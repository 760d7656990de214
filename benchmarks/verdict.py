"""The verdict for 10,000 changed files under 1,000 OWNERS files, from the files' bytes to the decision.

python -m benchmarks.verdict
"""

import time
from datetime import UTC, datetime
from statistics import median

from app.config.policy import Policy
from app.domain.facts import CiFacts, Facts, Remark
from app.domain.pull import Access, Comment, PullRef, PullRequest, PullState, RepositoryRef
from app.gate.decide import decide
from app.gate.owners.resolve import load_ownership

VOTERS = 50


def time_verdict(folders: int, files_each: int) -> float:
    now = datetime.now(UTC)
    places = [f"area{n % 40}/part{n}" for n in range(folders)]
    owners = {"OWNERS": b"approvers: [root]\n"} | {
        f"{place}/OWNERS": f"approvers: [dev{n}, dev{n + 1}]\nreviewers: [dev{n + 2}]\n".encode()
        for n, place in enumerate(places)
    }
    paths = [f"{place}/src/file{n}.cpp" for place in places for n in range(files_each)]
    voters = [*(f"dev{n}" for n in range(VOTERS - 1)), "root"]
    remarks = tuple(
        Remark(Comment(str(n), who, "/approve", now, head="h"), now) for n, who in enumerate(voters)
    )
    pull = PullRequest(
        PullRef(RepositoryRef("main", "a/b"), 1), "", "", "ann", PullState.OPEN, "h", "main", now, now
    )

    began = time.perf_counter()
    ownership = load_ownership(owners, repository="a/b", branch="main", community=None, dialect="github")
    facts = Facts(pull, CiFacts(now), ownership.modules(paths), remarks, dict.fromkeys(voters, Access.PUSH))
    verdict = decide(facts, Policy(), now).verdict
    seconds = time.perf_counter() - began
    assert len(verdict.modules) == folders and "approved" in verdict.labels
    return seconds


if __name__ == "__main__":
    for count in (100, 1000):
        taken = median(time_verdict(count, 10) for _ in range(5))
        print(f"{count * 10:,} files under {count:,} OWNERS files, {VOTERS} votes: {taken:.2f} s")
