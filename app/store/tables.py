"""Every table. A `pull` column holds `PullRef.key`, and a `repository` column `RepositoryRef.key`."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from app.domain.backport import Origin
from app.domain.ci import Job, Run
from app.domain.event import Event
from app.domain.facts import Remark
from app.domain.memory import Memory
from app.domain.pull import PullRequest
from app.domain.review import Finding, Review
from app.domain.text import Message
from app.domain.verdict import Notice, Order, Verdict
from app.store.columns import Moment, Serial, Stored, Words

metadata = MetaData()

jobs = Table(
    "jobs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    # Empty while it runs, unless it must run once more, and for work that has been set aside.
    Column("due_at", Moment, index=True),
    Column("sent_at", Moment),
    Column("lease", Text),
    Column("lease_until", Moment, index=True),
    Column("attempts", Integer, nullable=False, default=0),
    Column("error", Words),
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("forge", Text, nullable=False),
    Column("delivery_id", Words, nullable=False),
    Column("repository", Words, nullable=False),
    Column("pull", Words),
    Column("event", Stored(Event), nullable=False),
    Column("body", LargeBinary),
    Column("received_at", Moment, nullable=False, index=True),
    # Empty until a worker has taken it in.
    Column("outcome", Text),
    UniqueConstraint("forge", "delivery_id", name="uq_deliveries_delivery"),
    Index("ix_deliveries_pull", "pull", "outcome"),
    Index("ix_deliveries_outcome", "outcome", "id"),
)

forges = Table(
    "forges",
    metadata,
    Column("name", Text, primary_key=True),
    Column("login", Text),
    # A repository that is new to us was not there at this time, or we were not running before it.
    Column("listed_at", Moment, nullable=False),
)

repositories = Table(
    "repositories",
    metadata,
    Column("key", Text, primary_key=True),
    Column("private", Boolean, nullable=False),
    Column("default_branch", Text, nullable=False),
    # Empty for one that we only read, such as a community repository.
    Column("mode", Text),
    # When it came under this mode. What is older is left alone until a person acts on it.
    Column("since", Moment, nullable=False),
    Column("swept_at", Moment),
    # A digest of the webhook that we installed, and why installing failed.
    Column("installed", Text),
    Column("problem", Words),
)

pulls = Table(
    "pulls",
    metadata,
    Column("key", Text, primary_key=True),
    Column("repository", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("title", Words, nullable=False),
    Column("author", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("head", Text, nullable=False, index=True),
    Column("target", Text, nullable=False),
    Column("opened_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("merged_at", Moment),
    Column("pull", Stored(PullRequest), nullable=False),
    Column("memory", Stored(Memory), nullable=False),
    # These are empty for a pull request that we have seen but not taken up.
    Column("base", Text),
    Column("verdict", Stored(Verdict)),
    Column("awaited", Text),
    Column("follows_target", Boolean, nullable=False, default=False),
    Column("merge_at", Moment),
    Index("ix_pulls_branch", "repository", "state", "target"),
    Index("ix_pulls_stage", "state", "repository", "awaited"),
    Index("ix_pulls_updated", "updated_at"),
    Index("ix_pulls_state_updated", "state", "updated_at"),
    Index("ix_pulls_merged", "repository", "merged_at", "opened_at"),
    Index("ix_pulls_author", "author"),
)

wanted_votes = Table(
    "wanted_votes",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("login", Words, primary_key=True, index=True),
)

remarks = Table(
    "remarks",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("remark", Stored(Remark), nullable=False),
)

# What we have written on a pull request and keep up to date. A row is there before its first write is sent.
posts = Table(
    "posts",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("comment_id", Text),
    Column("digest", Text),
    Column("sent_at", Moment, nullable=False),
)

mentions = Table(
    "mentions",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("login", Words, primary_key=True),
)

# What the gate decided to do once on the forge.
errands = Table(
    "errands",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("pull", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("errand", Stored(Notice | Order), nullable=False),
    Column("done", Boolean, nullable=False, default=False),
    UniqueConstraint("pull", "key", name="uq_errands_key"),
)

runs = Table(
    "runs",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("pull", Text, nullable=False, index=True),
    Column("runner", Text, nullable=False),
    Column("run", Stored(Run), nullable=False),
    Column("attempted_at", Moment),
    Column("sent_at", Moment),
    Column("stopped_at", Moment),
    Column("error", Words),
    # Until the runner has nothing more to hear from us and nothing more to do.
    Column("active", Boolean, nullable=False, default=True),
    Index("ix_runs_active", "runner", "active"),
)

reports = Table(
    "reports",
    metadata,
    Column("run", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("finished", Boolean, nullable=False),
    Column("job", Stored(Job), nullable=False),
)

# Each finished job, from any kind of runner, for the figures on slow and flaky jobs.
job_results = Table(
    "job_results",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("head", Text, primary_key=True),
    Column("pipeline", Text, primary_key=True),
    Column("name", Words, primary_key=True),
    Column("finished_at", Moment, primary_key=True),
    Column("passed", Boolean, primary_key=True),
    Column("repository", Text, nullable=False),
    Column("seconds", Integer),
    # It passed after it had failed on the same commit.
    Column("flaky", Boolean, nullable=False),
)

# Each day's totals of job_results, so that no page need add them all up.
job_days = Table(
    "job_days",
    metadata,
    Column("day", Date, primary_key=True),
    Column("repository", Text, primary_key=True),
    Column("pipeline", Text, primary_key=True),
    Column("name", Words, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in ("finished", "passed", "flaky")),
    # How many told their duration, and the sum and the greatest of those.
    *(Column(name, BigInteger, nullable=False) for name in ("timed", "seconds", "longest")),
)

reviews = Table(
    "reviews",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("review", Stored(Review), nullable=False),
    Column("started_at", Moment, nullable=False),
)

findings = Table(
    "findings",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("repository", Text, nullable=False),
    Column("rule", Text, nullable=False),
    # Empty for the summary, which can be dismissed like a finding.
    Column("finding", Stored(Finding)),
    Column("found_at", Moment, nullable=False, index=True),
    Column("fixed", Boolean, nullable=False, default=False),
    Column("dismissed_by", Text),
    # Its inline comment: none, "sending", "posted" or "resolved".
    Column("inline", Text),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("repository", Text, nullable=False),
    Column("pull", Text),
    Column("actor", Words, nullable=False),
    Column("action", Text, nullable=False),
    Column("commit", Text, nullable=False),
    Column("reasons", Stored(tuple[Message, ...]), nullable=False),
    Index("ix_audit_pull", "pull", "id"),
    Index("ix_audit_actor", "actor", "action", "at"),
    Index("ix_audit_action", "action", "repository", "at"),
)
# Merged by somebody else while we had objections. A query gets the index only by using these very words.
OVERRULED = text("action = 'merged_outside' AND reasons <> '[]'")
Index(
    "ix_audit_overruled", audit.c.repository, audit.c.at, postgresql_where=OVERRULED, sqlite_where=OVERRULED
)

credentials = Table(
    "credentials",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Words, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("admin", Boolean, nullable=False),
    Column("forge", Text),
    Column("sealed", Text),
    Column("repositories", Stored(tuple[str, ...]), nullable=False),
)

pauses = Table(
    "pauses",
    metadata,
    # Either may be empty, which means all of them.
    Column("repository", Text, primary_key=True),
    Column("branch", Text, primary_key=True),
    Column("reason", Words, nullable=False),
    Column("paused_by", Text, nullable=False),
    Column("paused_at", Moment, nullable=False),
)

# One row for each `Backport`.
backports = Table(
    "backports",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("original", Text, nullable=False, index=True),
    Column("repository", Text, nullable=False),
    Column("target", Words, nullable=False),
    Column("asked_by", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("origin", Stored(Origin)),
    Column("branch", Text),
    Column("commits", Stored(tuple[str, ...]), nullable=False, default=()),
    Column("holds_branch", Boolean, nullable=False, default=False),
    Column("sent_at", Moment),
    Column("number", Integer),
    Column("details", Stored(tuple[str, ...]), nullable=False, default=()),
    Index("ix_backports_pull", "repository", "number"),
)

dependencies = Table(
    "dependencies",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("needs", Text, primary_key=True),
)

budgets = Table(
    "budgets",
    metadata,
    Column("key", Text, primary_key=True),
    Column("paused_until", Moment),
)

calls = Table(
    "calls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("budget", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("urgency", Integer, nullable=False),
    Index("ix_calls_budget", "budget", "at"),
)

# A row is there before its call is made, with the most that the call can cost as its prompt_tokens.
model_calls = Table(
    "model_calls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("pull", Text, nullable=False, index=True),
    Column("repository", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    Column("prompt_tokens", Integer, nullable=False),
    Column("answer_tokens", Integer, nullable=False, default=0),
    Column("seconds", Float, nullable=False, default=0),
)

model_answers = Table(
    "model_answers",
    metadata,
    Column("pull", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("answer", Words, nullable=False),
    Column("at", Moment, nullable=False, index=True),
)
