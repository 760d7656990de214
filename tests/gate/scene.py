"""A pull request for the pure gate. It starts ready but for its votes, and each test changes one thing."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from app.config.policy import Policy
from app.domain.ci import Job, JobState
from app.domain.facts import CiFacts, Facts, Remark
from app.domain.ownership import Module, People
from app.domain.pull import Access, Comment, PullRef, PullRequest, PullState, RepositoryRef
from app.gate.decide import decide
from app.render.translations import plain

START = datetime(2030, 1, 1, tzinfo=UTC)
HEAD, EARLIER = "b" * 40, "a" * 40
ENGINE = Module(
    "engine", People(frozenset({"rae"})), People(frozenset({"ann", "bob", "cai"})), "engine/OWNERS"
)
DOCS = Module("docs", People(), People(frozenset({"dot"})), "docs/OWNERS")
ACCESS = {
    **dict.fromkeys(("ann", "bob", "cai", "pat"), Access.PUSH),
    **dict.fromkeys(("rae", "dot", "dee", "kim"), Access.MEMBER),
    "root": Access.ADMIN,
    "eve": Access.STRANGER,
}


def check(name="tests", state="passed", at=START, **more):
    return Job(name, JobState(state), reported_at=at, **{"id": f"{name}-1"} | more)


class Scene:
    """Ann is the author. Pat can push but owns nothing, Dee is a member, and Eve is a stranger."""

    def __init__(self, **policy):
        self.policy = Policy.model_validate(policy)
        self.now = START + timedelta(minutes=5)
        ref = PullRef(RepositoryRef("main", "Acme/shop"), 7)
        pull = PullRequest(ref, "Add coupons", "", "ann", PullState.OPEN, HEAD, "main", START, START)
        ci = CiFacts(START, checks=(check(),), newest_check_seen_at=START)
        self.facts = Facts(pull, ci, {ENGINE: ("engine/run.py",)}, access=ACCESS)
        self.decision = None

    def given(self, **facts):
        self.facts = replace(self.facts, **facts)
        return self

    def pull(self, **changes):
        return self.given(pull=replace(self.facts.pull, **changes))

    def ci(self, **changes):
        return self.given(ci=replace(self.facts.ci, **changes))

    def later(self, **duration):
        self.now += timedelta(**duration)
        return self

    def say(self, author, body, *, deleted=False, missing=False, **details):
        """Returns what the bot answers, in English."""
        self.later(minutes=1)
        number = str(len(self.facts.remarks) + 1)
        details = {"head": self.facts.pull.head, "target": self.facts.pull.target} | details
        remark = Remark(
            Comment(number, author, body, self.now, **details), START, None, False, deleted, missing
        )
        self.given(remarks=(*self.facts.remarks, remark))
        replies = [notice for notice in self.decide().notices if notice.key == f"reply-{number}"]
        return " ".join(plain("en", said) for notice in replies for said in notice.messages)

    def decide(self):
        """Decides, and stores the outcome as the worker would."""
        self.decision = decide(self.facts, self.policy, self.now)
        handled = self.decision.handled
        remarks = (replace(r, handled=True) if r.comment.id in handled else r for r in self.facts.remarks)
        runs = {run.id: run for run in (*self.facts.ci.runs, *self.decision.runs)}
        self.given(objecting_owners=self.decision.objecting_owners)
        self.given(remarks=tuple(remarks)).ci(runs=tuple(runs.values()))
        return self.decision

    def report(self, **states):
        """Jobs of the latest run report."""
        *earlier, run = self.facts.ci.runs
        reports = (Job(name, JobState(state), self.now, self.now) for name, state in states.items())
        return self.ci(runs=(*earlier, replace(run, sent_at=self.now, reports=(*run.reports, *reports))))

    @property
    def verdict(self):
        return self.decide().verdict

    @property
    def blockers(self):
        return [blocker.message.key.partition(".")[2] for blocker in self.verdict.blockers]

    @property
    def reasons(self):
        return " ".join(plain("en", blocker.message) for blocker in self.verdict.blockers)

    @property
    def labels(self):
        return set(self.verdict.labels)


def approved(**policy):
    scene = Scene(**policy)
    scene.say("bob", "/approve")
    return scene
