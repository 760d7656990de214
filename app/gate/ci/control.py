"""Starting, retrying and stopping runs. An id follows from its cause, so deciding twice starts one run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from app.config.policy import Ci
from app.domain.ci import Cause, Job, JobState, PipelineState, PipelineStatus, Run
from app.domain.facts import Facts
from app.domain.pull import Access
from app.domain.text import Message, message
from app.gate.ci import runners
from app.gate.ci.status import pipelines_of, runs_of, status_of
from app.gate.commands import COMPILE, OVERRIDE, RETRY, STOP
from app.gate.conversation import Conversation, Said
from app.gate.roles import Roles
from app.gate.votes import answer_doubt, doubt

MAX_NAMED = 20


class Control:
    def __init__(self, facts: Facts, ci: Ci, roles: Roles, conversation: Conversation, now: datetime) -> None:
        self._facts, self._ci, self._roles, self._conversation, self._now = (
            facts,
            ci,
            roles,
            conversation,
            now,
        )
        self._pipelines = pipelines_of(ci)
        self._words = {word: name for name, item in self._pipelines.items() for word in (*item.aliases, name)}
        self._waivers = dict(self._overrides())
        self.changed_runs: dict[str, Run] = {}

    def statuses(self) -> tuple[PipelineStatus, ...]:
        return tuple(map(self._status, self._pipelines))

    def follow_pushes(self) -> None:
        for run in self._facts.ci.runs:
            if not runners.is_current(run, self._facts) and run.runner != "checks":
                self._stop_run(run)
        pull = self._facts.pull
        for name, pipeline in self._pipelines.items():
            wanted = pipeline.start == "auto" and not pull.draft and self._may_start(pull.author, name)
            if (
                wanted
                and self._is_ours(name)
                and (status := self._status(name)).state is PipelineState.WAITING
            ):
                seed = f"{pull.target} {self._facts.ci.head_since} {len(runs_of(name, self._facts))}"
                self._start(status, Cause.PUSH, pull.author, seed)

    def obey_commands(self) -> None:
        act = {COMPILE: self._compile, RETRY: self._retry, STOP: self._stop}
        for said in self._conversation.new(*act):
            names = self._addressed(said)
            # Another system hears these commands itself, and would be talked over.
            if not (ours := [name for name in names if self._pipelines[name].runner != "labels"]):
                continue
            reply: Message | None
            if not (allowed := [name for name in ours if self._may_start(said.author, name, said)]):
                reply = message("reply.only_starter", who=self._pipelines[ours[0]].started_by)
            elif not self._vouches_for_head(said, allowed):
                reply = message("reply.pushed_since", command=f"/{said.command.name}")
            else:
                reply = act[said.command](said, [self._status(name) for name in allowed])
            if reply is None:
                self._conversation.acknowledge(said)
            elif ours == names:
                self._conversation.reply(said, reply)

    def renew_expired(self) -> bool:
        """Once for each head. The caller knows that nothing else is missing."""
        renewable = [
            status
            for status in self.statuses()
            if status.gates and status.state is PipelineState.EXPIRED and status.startable
            if self._pipelines[status.name].runner != "labels"
            if not any(run.cause is Cause.EXPIRY for run in runs_of(status.name, self._facts))
        ]
        for status in renewable:
            self._start(status, Cause.EXPIRY, "", status.attempt)
        return bool(renewable)

    def _compile(self, said: Said, statuses: Sequence[PipelineStatus]) -> Message | None:
        idle = (PipelineState.RUNNING, PipelineState.SKIPPED)
        startable = [status for status in statuses if status.state not in idle and self._can_start(status)]
        for status in startable:
            self._start(status, Cause.COMMAND, said.author, said.remark.comment.id)
        if startable:
            return None
        first = statuses[0]
        if first.state in idle:
            return message(f"reply.{first.state}", pipeline=first.name)
        docs = self._pipelines[first.name].runner == "docs"
        return message("reply.docs_by_itself" if docs else "reply.cannot_control")

    def _retry(self, said: Said, statuses: Sequence[PipelineStatus]) -> Message | None:
        wanted = " ".join(said.arguments).lower()
        if wanted in self._words and not _jobs_named(wanted, statuses):
            statuses, wanted = [s for s in statuses if s.name == self._words[wanted]], ""
        if wanted and not _jobs_named(wanted, statuses):
            known = [job.name for status in statuses for job in status.jobs]
            known += [job for pipeline in self._pipelines.values() for job in pipeline.jobs]
            if wanted not in map(str.lower, known):
                jobs = tuple(dict.fromkeys(known or self._pipelines))[:MAX_NAMED]
                return message("reply.unknown_job", job=wanted[:80], jobs=jobs)
        reply: Message | None = message("reply.nothing_failed")
        for status in statuses:
            failed = [job for job in status.jobs if job.state not in (JobState.PASSED, JobState.SKIPPED)]
            failed = [job for job in failed if wanted in ("", job.name.lower())]
            if not self._is_ours(status.name):  # the forge's other checks may well be running still
                failed = [job for job in failed if job.finished or status.state is PipelineState.TIMED_OUT]
            if failed and status.state is PipelineState.RUNNING:
                reply = reply and message("reply.running", pipeline=status.name)
            elif failed and not (self._is_ours(status.name) or all(job.handle for job in failed)):
                reply = reply and message("reply.cannot_control")
            elif failed:
                self._start(status, Cause.RETRY, said.author, said.remark.comment.id, only=failed)
                reply = None
        return reply

    def _stop(self, said: Said, statuses: Sequence[PipelineStatus]) -> Message | None:
        reply: Message | None = message("reply.nothing_running")
        for status in statuses:
            running = [job for job in status.jobs if job.state is JobState.RUNNING]
            queued = [run for run in runs_of(status.name, self._facts) if runners.is_queued(run)]
            if self._is_ours(status.name) and status.state is PipelineState.RUNNING:
                self._stop_run(runs_of(status.name, self._facts)[-1])
                reply = None
            elif queued and running:
                self._record(replace(queued[-1], stopped_at=self._now))
                reply = None
            elif any(job.handle for job in running):
                # The forge started these, so there is no run yet to carry the request.
                cancellable = [job for job in running if job.handle]
                run = self._new_run(
                    status.name, Cause.COMMAND, said.author, said.remark.comment.id, cancellable
                )
                self._record(replace(run, sent_at=self._now, stopped_at=self._now))
                reply = None
            elif running and not self._is_ours(status.name):
                reply = reply and message("reply.cannot_control")
        return reply

    def _overrides(self) -> Iterable[tuple[str, Message]]:
        for said in self._conversation.all(OVERRIDE):
            word, *reason = said.arguments
            if word.lower() not in self._words:
                self._reply_unknown(said, word)
            elif objection := doubt(said, self._facts):
                answer_doubt(self._conversation, said, objection, self._now)
            elif said.remark.comment.head != self._facts.pull.head:
                self._conversation.reply(said, message("reply.pushed_since", command="/override"))
            elif not said.remark.deleted and not said.remark.missing:
                if said in self._conversation.new(OVERRIDE):  # it shows only while the pipeline blocks
                    self._conversation.acknowledge(said)
                note = message("ci.overridden_by", who=said.author, reason=" ".join(reason)[:200])
                yield self._words[word.lower()], note

    def _addressed(self, said: Said) -> list[str]:
        """The pipelines that a command is meant for."""
        word = said.arguments[0].lower() if said.arguments and said.command is not RETRY else None
        if word in self._words:
            return [self._words[word]]
        if word not in (None, "all"):
            self._reply_unknown(said, said.arguments[0])
            return []
        if said.command is COMPILE and word is None and COMPILE.name in self._words:
            return [self._words[COMPILE.name]]
        # A bare /compile leaves out pipelines that do not gate, since those are asked for by name.
        everything = word == "all" or said.command is not COMPILE
        names = [name for name, pipeline in self._pipelines.items() if everything or pipeline.gates]
        return names or list(self._pipelines)

    def _reply_unknown(self, said: Said, word: str) -> None:
        reply = message("reply.unknown_pipeline", pipeline=word[:80], pipelines=tuple(self._pipelines))
        self._conversation.reply(said, reply)

    def _status(self, name: str) -> PipelineStatus:
        return status_of(name, self._facts, self._ci, self._waivers.get(name), self._now)

    def _is_ours(self, name: str) -> bool:
        """Whether its runs begin only when we ask."""
        return self._pipelines[name].runner not in ("checks", "labels", "docs")

    def _can_start(self, status: PipelineStatus) -> bool:
        return self._is_ours(status.name) or any(job.handle for job in status.jobs)

    def _may_start(self, login: str, name: str, said: Said | None = None) -> bool:
        groups = {
            "anyone": True,
            "author": self._roles.is_author(login),
            "members": self._roles.is_member(login),
            "pushers": self._roles.access(login) >= Access.PUSH,
        }
        person = not (said and said.remark.comment.by_bot)
        allowed = self._pipelines[name].started_by
        return any(person and groups[entry] if entry in groups else entry == login for entry in allowed)

    def _vouches_for_head(self, said: Said, names: Sequence[str]) -> bool:
        """Where the author may not start a build, somebody else's word covers only the commit they saw."""
        pull, head = self._facts.pull, said.remark.comment.head
        trusted = said.command is STOP or all(self._may_start(pull.author, name) for name in names)
        return head == pull.head or (head is None and trusted)

    def _start(
        self, status: PipelineStatus, cause: Cause, login: str, seed: str, only: Sequence[Job] = ()
    ) -> None:
        pipeline = self._pipelines[status.name]
        if not self._is_ours(status.name):
            jobs = [job for job in only or status.jobs if job.handle]
            self._record(self._new_run(status.name, cause, login, seed, jobs))
            return
        names = [job.name for job in only] or pipeline.jobs or (status.name,)
        run = self._new_run(status.name, cause, login, seed, [Job(name, JobState.WAITING) for name in names])
        # A job that is left out keeps its result; one that never had a result has failed.
        others = (job for job in status.jobs if only and job not in only)
        kept = (job if job.finished else replace(job, state=JobState.FAILED) for job in others)
        self._record(replace(run, kept=tuple(kept)))

    def _new_run(self, name: str, cause: Cause, login: str, seed: str, jobs: Sequence[Job]) -> Run:
        pull, pipeline = self._facts.pull, self._pipelines[name]
        return Run(
            id=sha256(f"{pull.ref.key} {pull.head} {name} {cause} {seed}".encode()).hexdigest()[:20],
            pipeline=name,
            runner=pipeline.runner,
            head=pull.head,
            target=pull.target,
            target_head=pull.target_head,
            cause=cause,
            requested_by=login,
            requested_at=self._now,
            deadline_seconds=pipeline.deadline.total_seconds(),
            requested=tuple(jobs),
        )

    def _stop_run(self, run: Run) -> None:
        if runners.state_of(run, self._now) is PipelineState.RUNNING:
            self._record(replace(run, stopped_at=self._now))

    def _record(self, run: Run) -> None:
        """Later commands in the same decision see what earlier ones did."""
        self.changed_runs[run.id] = run
        runs = {known.id: known for known in self._facts.ci.runs} | {run.id: run}
        self._facts = replace(self._facts, ci=replace(self._facts.ci, runs=tuple(runs.values())))


def _jobs_named(name: str, statuses: Sequence[PipelineStatus]) -> bool:
    return any(job.name.lower() == name for status in statuses for job in status.jobs)
