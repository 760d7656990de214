"""Six months of a large community, written straight into the tables."""

import random
from datetime import UTC, datetime, timedelta

from sqlalchemy import insert

from app.domain.ci import Job, JobState, PipelineState, PipelineStatus
from app.domain.event import Event, EventKind
from app.domain.memory import Memory, Sighting
from app.domain.pull import PullRef, PullRequest, PullState, RepositoryRef
from app.domain.review import FileStatus, FileVerdict, Finding, Point, Priority, Review, Summary
from app.domain.text import Phrase, message
from app.domain.verdict import Awaited, Blocker, DiscountedVote, ModuleVerdict, Tally, Verdict
from app.store import runs, tables

DAYS, OPEN_SHARE, BATCH = 180, 0.04, 2000
PEOPLE = [f"dev{number}" for number in range(400)]
JOBS = ("build-x86", "build-arm", "unit-tests", "static-check", "smoke-test", "docs")
RULES = [f"{area}.rule-{n}" for area in ("python", "cpp", "markdown", "skill.kernels") for n in range(15)]
VERBS, NOUNS = (
    ("Fix", "Add", "Speed up", "修复", "新增"),
    ("tiling", "the allocator", "MatMul", "算子", "graph mode"),
)
CODE = ("def scale(values, factor):", "    total = sum(values)", "    return total / len(factor)  # the mean")
BLOCKERS = {
    Awaited.REVIEW: message("blocker.votes", module="ops/math", count=1, command="/approve"),
    Awaited.CI: message("blocker.ci_running", jobs=JOBS[:2]),
    Awaited.AUTHOR: message("blocker.ci_failed", jobs=JOBS[2:3], retry="/retry"),
    Awaited.MERGE: message("blocker.paused", reason="the release is being cut"),
}


class Filler:
    """A third of the pull requests are in the first repository, and the second is in shadow mode."""

    def __init__(self, repositories, pulls, audit_rows):
        self.repositories, self.pulls, self.entries = repositories, pulls, audit_rows // pulls
        self.random, self.now = random.Random(1), datetime.now(UTC)

    def fill(self, database):
        """Returns an open pull request with a large review."""
        weights = [1 / rank**1.2 for rank in range(1, len(self.repositories) + 1)]
        for first in range(1, self.pulls + 1, BATCH):
            rows = {table: [] for table in tables.metadata.sorted_tables}
            for number in range(first, min(first + BATCH, self.pulls + 1)):
                name = self.random.choices(self.repositories, weights)[0]
                ref = PullRef(RepositoryRef("main", name), number)
                for table, row in self._rows(ref):
                    rows[table].append(row)
            with database.write() as connection:
                runs.add_results(connection, rows.pop(tables.job_results))
                for table, batch in rows.items():
                    if batch:
                        connection.execute(insert(table), batch)
        return ref

    def _rows(self, ref):
        chance, key, repository = self.random, ref.key, ref.repository.key
        opened = self.now - timedelta(days=DAYS * (1 - ref.number / self.pulls), hours=1)
        ended = min(self.now, opened + timedelta(hours=chance.lognormvariate(2.5, 1)))
        is_open = (
            ref.number == self.pulls or chance.random() < OPEN_SHARE * 4 * (ref.number / self.pulls) ** 3
        )
        state = PullState.OPEN if is_open else chance.choices((PullState.MERGED, PullState.CLOSED), (9, 1))[0]
        head, title = (
            chance.randbytes(20).hex(),
            f"{chance.choice(VERBS)} {chance.choice(NOUNS)} {ref.number}",
        )
        pull = PullRequest(
            ref, title, chance.randbytes(300).hex(), chance.choice(PEOPLE), state, head, "main", opened, ended
        )
        verdict = self._verdict(pull, chance.choices(list(BLOCKERS), (10, 3, 5, 1))[0] if is_open else None)
        yield tables.pulls, {
            "key": key, "repository": repository, "number": ref.number, "title": title, "author": pull.author,
            "state": state, "head": head, "target": "main", "opened_at": opened, "updated_at": ended,
            "merged_at": ended if state is PullState.MERGED else None, "pull": pull,
            "memory": Memory(Sighting(head, "main", opened), checks=verdict.pipelines[0].jobs),
            "base": head, "verdict": verdict, "awaited": verdict.awaited if is_open else None,
        }  # fmt: skip
        yield from ((tables.wanted_votes, {"pull": key, "login": login}) for login in verdict.wanted_voters)
        yield from self._history(pull, verdict)
        yield from self._review(pull)

    def _verdict(self, pull, awaited):
        people, lacking = tuple(self.random.sample(PEOPLE, 6)), awaited is Awaited.REVIEW
        approvals = Tally((), 1, people[2:]) if lacking else Tally(people[1:2], 1)
        states = {Awaited.CI: "running", Awaited.AUTHOR: "failed"}
        jobs = tuple(
            Job(name, JobState(states.get(awaited, "passed") if index == 2 else "passed"),
                pull.created_at, pull.created_at + timedelta(minutes=self.random.randint(1, 40 - 6 * index)))
            for index, name in enumerate(JOBS)
        )  # fmt: skip
        lost = DiscountedVote(people[0], "/lgtm", message("votes.unproved"))
        return Verdict(
            head=pull.head,
            target="main",
            blockers=(Blocker(awaited, BLOCKERS[awaited]),) if awaited else (),
            modules=tuple(
                ModuleVerdict(name, 4, Tally(people[:1], 1), approvals, "OWNERS")
                for name in ("ops/math", "docs")
            ),
            discounted=(lost,) if self.random.random() < 0.2 else (),
            pipelines=(PipelineStatus("compile", PipelineState(states.get(awaited, "passed")), jobs=jobs),),
            labels=frozenset({"lgtm"}),
            unwanted_labels=frozenset(),
            merge_method="squash",
        )

    def _history(self, pull, verdict):
        chance, place = self.random, {"pull": pull.ref.key, "repository": pull.ref.repository.key}
        watched = pull.ref.repository.name == self.repositories[1] and pull.state is PullState.MERGED
        for index in range(self.entries):
            entry = {
                "actor": "",
                "action": "verdict",
                "reasons": tuple(chance.sample(list(BLOCKERS.values()), 2)),
            }
            if watched and index == self.entries - 1:
                unmet = entry["reasons"] if chance.random() < 0.05 else ()
                entry = {"actor": "old-robot", "action": "merged_outside", "reasons": unmet}
            elif index % 3 == 1:
                entry = {
                    "actor": chance.choice(PEOPLE),
                    "action": "lgtm",
                    "reasons": (message("audit.typed", text="/lgtm"),),
                }
            yield tables.audit, place | entry | {"at": pull.updated_at, "commit": pull.head}
        for job in verdict.pipelines[0].jobs:
            passed = chance.random() > 0.12
            yield tables.job_results, place | {
                "head": pull.head, "pipeline": "compile", "name": job.name, "finished_at": job.reported_at,
                "passed": passed, "seconds": job.seconds, "flaky": passed and chance.random() < 0.03,
            }  # fmt: skip
        for kind in (EventKind.PULL, EventKind.COMMENT):
            event = Event(
                f"{kind}-{pull.ref.number}",
                kind,
                pull.ref.repository.name,
                pull.author,
                number=pull.ref.number,
            )
            yield tables.deliveries, place | {
                "forge": "main", "delivery_id": event.id, "event": event, "received_at": pull.created_at,
                "body": b'{"action": "opened"}', "outcome": "processed",
            }  # fmt: skip

    def _review(self, pull):
        chance, place = self.random, {"pull": pull.ref.key, "repository": pull.ref.repository.key}
        large, said = pull.ref.number == self.pulls, Phrase("`factor` has no length.", "`factor` 没有长度。")
        paths = [f"ops/math/kernel_{index}.py" for index in range(108 if large else 3)]
        findings = tuple(
            Finding(chance.choice(RULES), chance.choice(list(Priority)), 0.9, path, 12, 12, said, said,
                    quote=f"{CODE[2]} {index}", id=f"{index:06x}", above=CODE[:2])
            for index, path in enumerate(paths[: 30 if large else 1])
        )  # fmt: skip
        files = tuple(FileVerdict(path, FileStatus.CLEAN, tuple(RULES[:20])) for path in paths)
        review = Review(pull.head, pull.head, Summary(said, (Point(said, said),)), findings, files)
        yield tables.reviews, {"pull": pull.ref.key, "review": review, "started_at": pull.created_at}
        for finding in findings:
            fate = 1 if pull.state is PullState.OPEN else chance.random()
            yield tables.findings, place | {
                "id": finding.id, "rule": finding.rule, "finding": finding, "found_at": pull.created_at,
                "fixed": fate < 0.6, "dismissed_by": pull.author if 0.6 <= fate < 0.7 else None,
            }  # fmt: skip
        spent = {"purpose": "find", "at": pull.created_at, "prompt_tokens": chance.randint(2000, 20000)}
        yield tables.model_calls, place | spent
