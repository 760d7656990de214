"""Commands that do one thing once, and leave the verdict alone."""

import re
from collections import Counter

from app.config.policy import Policy
from app.domain.facts import Facts
from app.domain.pull import Access
from app.domain.review import Finding
from app.domain.text import message
from app.domain.verdict import Action
from app.gate import commands
from app.gate.ci.runners import DOCS_RULES
from app.gate.conversation import Conversation, Said
from app.gate.labels import is_protected
from app.gate.roles import Roles

REVIEWS_AN_HOUR = 5
MAX_SUBJECTS = 10
SUMMARY = "summary"


def take_requests(facts: Facts, policy: Policy, roles: Roles, conversation: Conversation) -> None:
    for said in conversation.new(commands.KIND, commands.PRIORITY, commands.SIG, commands.LABEL):
        _label(said, policy, roles, conversation)
    for said in conversation.new(commands.ASSIGN, commands.CC):
        _people(said, conversation)
    take_review_requests(facts, policy, roles, conversation)


def take_review_requests(facts: Facts, policy: Policy, roles: Roles, conversation: Conversation) -> None:
    asked = Counter(facts.review.requests)
    for said in conversation.new(commands.REVIEW):
        asked[said.author] += 1
        if asked[said.author] > REVIEWS_AN_HOUR:
            conversation.reply(said, message("reply.review_rate", limit=REVIEWS_AN_HOUR))
        else:
            conversation.order(said, Action.REVIEW)
            conversation.acknowledge(said)
    for said in conversation.new(commands.DISMISS):
        wanted = said.arguments[0].strip("`").lower()
        findings = facts.review.review.findings if facts.review.review else ()
        finding = next((item for item in findings if item.id == wanted), None)
        if finding is None and wanted != SUMMARY:
            ids = (SUMMARY, *(item.id for item in findings))[:MAX_SUBJECTS]
            conversation.reply(said, message("reply.unknown_finding", id=wanted[:40], ids=ids))
        elif finding and can_block(finding, policy) and not roles.is_maintainer(said.author):
            conversation.reply(said, message("reply.blocking_finding"))
        else:
            conversation.order(said, Action.DISMISS, wanted)
            conversation.acknowledge(said)


def can_block(finding: Finding, policy: Policy) -> bool:
    docs_gate = any(item.runner == "docs" and item.gates for item in policy.ci.pipelines.values())
    grave = policy.review.blocks_at is not None and finding.priority <= policy.review.blocks_at
    return grave or (docs_gate and finding.rule.startswith(DOCS_RULES))


def _label(said: Said, policy: Policy, roles: Roles, conversation: Conversation) -> None:
    prefix = "" if said.command is commands.LABEL else f"{said.command.name}/"
    names = [prefix + word for word in said.arguments[:MAX_SUBJECTS]]
    # Some forges take a list of names in one string, so a comma could smuggle in a second label.
    if not names or not all(re.fullmatch(r"\w[\w./:+-]{0,49}", name) for name in names):
        conversation.reply(said, message("reply.bad_label"))
    elif protected := tuple(name for name in names if is_protected(name, policy)):
        conversation.reply(said, message("reply.protected_label", labels=protected))
    elif said.cancel:
        conversation.order(said, Action.REMOVE_LABELS, *names)
    else:
        may_create = roles.access(said.author) >= Access.PUSH
        conversation.order(said, Action.ADD_LABELS if may_create else Action.ADD_KNOWN_LABELS, *names)


def _people(said: Said, conversation: Conversation) -> None:
    words = re.split(r"[\s,、]+", " ".join(said.arguments).lower().replace("@", " "))
    logins = [word for word in words if word][:MAX_SUBJECTS] or [said.author]
    if not all(re.fullmatch(r"\w[\w.-]*", login, re.ASCII) for login in logins):
        conversation.reply(said, message("reply.usage", usage=f"/{said.command.name} {said.command.usage}"))
    elif said.command is commands.ASSIGN:
        conversation.order(said, Action.UNASSIGN if said.cancel else Action.ASSIGN, *logins)
    else:
        conversation.order(said, Action.WITHDRAW_REQUESTS if said.cancel else Action.REQUEST_REVIEWS, *logins)
