"""Making the forge show the verdict: labels, the status comment and the commit status."""

from app.config.forge_settings import Mode
from app.domain.pull import PullRequest
from app.domain.verdict import Verdict
from app.render.translations import translate
from app.service import status_comment
from app.service.comments import digest, put_comment
from app.service.gather import Gathered
from app.service.observe import Observation
from app.service.runtime import Runtime
from app.store import posts, pulls

STATUS, COMMIT_STATUS = "status", "commit-status"


def publish(runtime: Runtime, seen: Observation, gathered: Gathered, verdict: Verdict) -> None:
    mode = runtime.mode_of(seen.pull.ref.repository)
    if mode is Mode.GATE:
        _labels(seen, verdict)
    # The merge that is about to follow rewrites the comment. If it is refused, the next look does.
    about_to_merge = mode is Mode.GATE and not verdict.blockers and seen.memory.merging is None
    if mode is not Mode.SHADOW and not about_to_merge:
        _status_comment(runtime, seen, gathered, verdict)
    if mode is Mode.GATE and seen.forge.capabilities.commit_statuses:
        _commit_status(runtime, seen, gathered, verdict)


def is_newcomer(runtime: Runtime, pull: PullRequest, gathered: Gathered) -> bool:
    """No earlier pull request that we know of, no rights here, and no commit in the target's history."""
    with runtime.database.read() as connection:
        if pull.author in gathered.facts.pushers or pulls.has_earlier(connection, pull):
            return False
    git = runtime.mirror_of(pull.ref.repository).repository
    address = git.run("log", "-1", "--format=<%ae>", pull.head).decode(errors="replace").strip()
    return not git.run("log", "-1", "--format=%H", "-F", "-i", f"--author={address}", gathered.placement.tip)


def _labels(seen: Observation, verdict: Verdict) -> None:
    pull = seen.pull
    if unwanted := verdict.unwanted_labels & pull.labels:
        seen.forge.remove_labels(pull.ref, unwanted)
    if missing := verdict.labels - pull.labels:
        seen.forge.add_labels(pull.ref, missing)


def _status_comment(runtime: Runtime, seen: Observation, gathered: Gathered, verdict: Verdict) -> None:
    ref = seen.pull.ref
    with runtime.database.read() as connection:
        mentioned = posts.mentioned(connection, ref)
    gates = runtime.mode_of(ref.repository) is Mode.GATE
    to_ask = status_comment.people_to_ask(verdict) if gates and not seen.pull.draft else ()
    to_mention = frozenset(to_ask) - mentioned

    def render(mentions: frozenset[str]) -> str:
        newcomer = bool(seen.memory.newcomer)
        return status_comment.render(runtime, seen.pull, gathered.rules, verdict, newcomer, mentions)

    # A mention gives way to the plain name at the next edit, but is no reason for one.
    plain = render(frozenset())
    if (
        put_comment(runtime, ref, STATUS, render(to_mention) if to_mention else plain, same_as=plain)
        and to_mention
    ):
        with runtime.database.write() as connection:
            posts.add_mentions(connection, ref, to_mention)


def _commit_status(runtime: Runtime, seen: Observation, gathered: Gathered, verdict: Verdict) -> None:
    """Its text is the same until the verdict turns, so that a vote costs no call here."""
    ref, wanted = seen.pull.ref, digest(f"{verdict.head} {verdict.ready}")
    with runtime.database.read() as connection:
        post = posts.load(connection, ref, COMMIT_STATUS)
    if post and post.digest == wanted:
        return
    with runtime.database.write() as connection:
        posts.save(connection, ref, COMMIT_STATUS, None, None)
    text = translate(
        gathered.rules.policy.language, "status.check_passed" if verdict.ready else "status.check_pending"
    )
    url = runtime.page_url(ref) or seen.forge.pull_url(ref)
    seen.forge.set_status(ref.repository.name, verdict.head, verdict.ready, text, url)
    with runtime.database.write() as connection:
        posts.save(connection, ref, COMMIT_STATUS, None, wanted)
