"""Whether everybody who wrote the commits has signed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from app.config.policy import Cla
from app.domain.change import Commit
from app.domain.text import Message, message

MAX_NAMED = 10
_SIGN_OFF = re.compile(r"^signed-off-by:[^<\n]*<([^>\n]+)>\s*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Signatures:
    # None when a look-up failed, which is neither a yes nor a no.
    signed: bool | None
    message: Message


def addresses(commit: Commit, policy: Cla) -> set[str]:
    author, committer = commit.author_email.lower(), commit.committer_email.lower()
    return {"author": {author}, "committer": {committer}, "both": {author, committer}}[policy.addresses]


def signers(text: str) -> set[str]:
    """Every address in a signers file, whatever stands around it on its line. A # starts a comment."""
    return set(re.findall(r"\w[\w.+%'\[\]-]*@[\w-]+(?:\.[\w-]+)*", re.sub("#.*", "", text).lower()))


def judge(commits: Iterable[Commit], policy: Cla, signed: Mapping[str, bool]) -> Signatures:
    owed = [commit for commit in commits if not (policy.dco and _signed_off(commit))]
    if not policy.service and not policy.signers_file:
        if owed:
            return Signatures(False, message("cla.no_sign_off", commits=_few(c.sha[:8] for c in owed)))
        return Signatures(True, message("cla.signed_off"))
    needed = {address for commit in owed for address in addresses(commit, policy)}
    if unsigned := [address or "<>" for address in needed if signed.get(address) is False]:
        return Signatures(False, message("cla.unsigned", addresses=_few(unsigned)))
    if unknown := needed - signed.keys():
        return Signatures(None, message("cla.unknown", addresses=_few(item or "<>" for item in unknown)))
    return Signatures(True, message("cla.signed"))


def _signed_off(commit: Commit) -> bool:
    return commit.is_merge or commit.author_email.lower() in map(str.lower, _SIGN_OFF.findall(commit.message))


def _few(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(items)[:MAX_NAMED])
