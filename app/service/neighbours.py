"""Finding the community and infrastructure repositories that govern a repository."""

from app.domain.errors import MenshenError
from app.domain.pull import PullRequest, RepositoryRef
from app.forges.errors import NotFound
from app.git.mirror import MissingRef
from app.service.rules import Neighbours, Rules, RuleSource, Snapshot
from app.service.runtime import Runtime


def rules_of(runtime: Runtime, ref: RepositoryRef, branch: str, tip: str) -> Rules:
    return rule_source(runtime, ref).read(tip, branch)


def rules_after_closing(runtime: Runtime, pull: PullRequest) -> Rules:
    repository, branch = pull.ref.repository, pull.target
    mirror = runtime.mirror_of(repository)
    try:
        tip = mirror.tip(branch) or mirror.fetch_branch(branch)
    except MissingRef:  # deleting a branch closes the pull requests that aim at it
        branch = runtime.repository(repository).default_branch
        tip = mirror.fetch_branch(branch)
    return rules_of(runtime, repository, branch, tip)


def rule_source(runtime: Runtime, ref: RepositoryRef, *, fresh: bool = False) -> RuleSource:
    forge = runtime.forge_of(ref)
    names = (forge.settings.community_repository, forge.settings.infrastructure_repository)
    neighbours = Neighbours(*(_snapshot(runtime, ref, name, fresh) if name else None for name in names))
    git = runtime.mirror_of(ref).repository
    return RuleSource(runtime.settings, ref.name, git, neighbours, forge.capabilities.codeowners_dialect)


def _snapshot(runtime: Runtime, beside: RepositoryRef, template: str, fresh: bool) -> Snapshot | None:
    ref = RepositoryRef(beside.forge, template.replace("{owner}", beside.owner))
    mirror = runtime.mirror_of(ref)

    def fetch() -> str | None:
        try:
            return mirror.fetch_branch(runtime.repository(ref).default_branch)
        except MissingRef:  # it is empty
            return None
        except NotFound:
            if template == ref.name:
                raise MenshenError(f"the settings name {ref.name}, which the token cannot see") from None
            return None

    # Once stored, a repository that cannot be fetched is an error, and never a reason to do without it.
    tip = runtime.directory.recall(("tip", ref), fetch, fresh=fresh)
    if tip and not mirror.repository.path.exists():
        tip = runtime.directory.recall(("tip", ref), fetch, fresh=True)
    return Snapshot(ref.name, mirror.repository, tip) if tip else None
