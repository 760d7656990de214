"""The comments as a list of permitted commands, and what the gate says back."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from app.config.policy import Policy
from app.domain.facts import Facts, Remark
from app.domain.pull import Access, Stance
from app.domain.text import Message, message
from app.domain.verdict import Action, AuditRecord, Notice, Order
from app.gate import commands
from app.gate.commands import Command, Who
from app.gate.parser import Invocation, parse
from app.gate.roles import Roles

# More comments with commands than this from one person get no replies and start nothing.
MAX_COMMENTS, RATE_WINDOW = 30, timedelta(minutes=10)


@dataclass(frozen=True)
class Said:
    remark: Remark
    invocation: Invocation
    # The forge's own button said it, not a typed command.
    by_button: bool = False

    @property
    def author(self) -> str:
        return self.remark.comment.author

    @property
    def command(self) -> Command:
        return self.invocation.command

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.invocation.arguments

    @property
    def cancel(self) -> bool:
        return self.invocation.cancel


def pipeline_words(policy: Policy) -> frozenset[str]:
    pipelines = policy.ci.pipelines.items()
    return frozenset(word for name, pipeline in pipelines for word in (name, *pipeline.aliases))


def commands_in(remark: Remark, policy: Policy) -> list[Command]:
    parsed = parse(remark.comment.body, pipeline_words(policy))
    return [item.command for item in parsed if isinstance(item, Invocation)]


class Conversation:
    """Lasting commands are replayed from the start at every decision. One-off ones run while new."""

    def __init__(self, facts: Facts, policy: Policy, roles: Roles) -> None:
        self._facts, self._roles = facts, roles
        self._replies: dict[Remark, list[Message]] = defaultdict(list)
        self._waiting: dict[str, datetime] = {}
        self._silenced: set[str] = set()
        self.orders: list[Order] = []
        self._heard = list(self._read(policy))
        self._permitted = [said for said in self._heard if self._permit(said)]

    def all(self, *wanted: Command) -> list[Said]:
        return [said for said in self._permitted if said.command in wanted]

    def new(self, *wanted: Command) -> list[Said]:
        """A comment that waits will be new again at the next decision, and must not act twice."""
        ready = (said for said in self.all(*wanted) if said.remark.comment.id not in self._waiting)
        return [said for said in ready if self._is_new(said.remark)]

    def reply(self, said: Said, *messages: Message) -> None:
        if not said.by_button:
            self._say(said.remark, *messages)

    def order(self, said: Said, action: Action, *subjects: str) -> None:
        self.orders.append(Order(action, said.remark.comment.id, said.author, subjects))

    def acknowledge(self, said: Said) -> None:
        """For a command whose effect would not show at once."""
        if said.remark.comment.stance is None:
            self.order(said, Action.ACKNOWLEDGE)

    def wait(self, said: Said, until: datetime) -> None:
        """Holds back the reply, because what it depends on may be about to arrive."""
        if self._is_new(said.remark):
            self._waiting[said.remark.comment.id] = until

    @property
    def waits_until(self) -> datetime | None:
        return min(self._waiting.values(), default=None)

    @property
    def handled(self) -> frozenset[str]:
        new = (remark.comment.id for remark in self._facts.remarks if not remark.handled)
        return frozenset(new).difference(self._waiting)

    def notices(self) -> Iterator[Notice]:
        for remark, messages in self._replies.items():
            if remark.comment.id not in self._waiting and not remark.comment.by_bot:
                yield Notice(f"reply-{remark.comment.id}", (remark.comment.author,), tuple(messages))

    def records(self) -> Iterator[AuditRecord]:
        for said in self._heard:
            if self._is_new(said.remark) and said.remark.comment.id not in self._waiting:
                typed = message("audit.typed", text=str(said.invocation)[:500])
                reasons = (typed, *self._replies.get(said.remark, ()))
                commit = said.remark.comment.head or self._facts.pull.head
                yield AuditRecord(said.author, said.command.name, commit, reasons)

    def _is_new(self, remark: Remark) -> bool:
        return not remark.handled and remark.comment.id not in self._silenced

    def _say(self, remark: Remark, *messages: Message) -> None:
        if self._is_new(remark):
            self._replies[remark] += [item for item in messages if item not in self._replies[remark]]

    def _read(self, policy: Policy) -> Iterator[Said]:
        words = pipeline_words(policy)
        recent: dict[str, deque[datetime]] = defaultdict(lambda: deque(maxlen=MAX_COMMENTS))
        for remark in self._facts.remarks:
            comment = remark.comment
            if comment.stance is Stance.APPROVED:
                meaning = commands.APPROVE if policy.votes.approve_button == "approve" else commands.LGTM
                yield Said(remark, Invocation(meaning), by_button=True)
            if not (parsed := parse(comment.body, words)):
                continue
            times = recent[comment.author]
            if len(times) == MAX_COMMENTS and comment.created_at - times[0] < RATE_WINDOW:
                self._silenced.add(comment.id)
            times.append(comment.created_at)
            if len(times) == MAX_COMMENTS and comment.created_at - times[0] < RATE_WINDOW:
                self._say(remark, message("reply.too_fast", limit=MAX_COMMENTS))
            for item in parsed:
                if isinstance(item, Invocation):
                    yield Said(remark, item)
                else:
                    self._say(remark, item)

    def _permit(self, said: Said) -> bool:
        comment, command = said.remark.comment, said.command
        if comment.by_bot:
            return command.who is Who.STARTER and not comment.edited  # the pipeline must still name it
        restricts = said.cancel != (command is commands.HOLD) and command in _GUARDS
        # Anyone who can push can edit another's comment, so an edited one can only make merging harder.
        if comment.edited and not restricts and not said.by_button:
            self.reply(said, message("reply.edited", command=f"/{command.name}"))
            return False
        unknown = self._roles.access(said.author) is Access.UNKNOWN
        holds = command is commands.HOLD and self._roles.objects_as_owner(said.author)
        if holds or self._roles.permits(command.who, said.author) or (unknown and restricts):
            return True
        key = "reply.unknown_access" if unknown else f"reply.only_{command.who}"
        self.reply(said, message(key, command=f"/{command.name}"))
        return False


_GUARDS = (commands.LGTM, commands.APPROVE, commands.MERGE, commands.HOLD)
