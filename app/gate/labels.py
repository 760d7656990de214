"""Labels: ours are output, and another system's count only from its own accounts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from app.config.policy import PipelineLabels, Policy
from app.domain.facts import Facts
from app.domain.pull import HistoryEntry, HistoryKind
from app.domain.text import message
from app.domain.verdict import Awaited, Blocker

LGTM, APPROVED, KEEPER_APPROVED = "lgtm", "approved", "keeper_approved"
HOLD, NEEDS_ISSUE = "hold", "needs-issue"
METHODS = {"squash": "merge/squash", "rebase": "merge/rebase"}

_GREEN, _AMBER, _RED = "#2da44e", "#d4a72c", "#cf222e"
_CI = PipelineLabels()
COLOURS = {
    **dict.fromkeys((LGTM, APPROVED, KEEPER_APPROVED, _CI.passed), _GREEN),
    **dict.fromkeys((_CI.running, _CI.expired, NEEDS_ISSUE), _AMBER),
    **dict.fromkeys((_CI.failed, HOLD), _RED),
}


@dataclass
class LabelPlan:
    on: set[str] = field(default_factory=set)
    off: set[str] = field(default_factory=set)

    def set(self, name: str, wanted: object) -> None:
        (self.on if wanted else self.off).add(name)


def cla_labels(policy: Policy, facts: Facts) -> tuple[str, str]:
    prefix = policy.cla.prefix or facts.pull.ref.repository.owner.lower()
    return f"{prefix}-cla/yes", f"{prefix}-cla/no"


def is_protected(name: str, policy: Policy) -> bool:
    """Whether the gate depends on the label, so that no command may touch it."""
    protected = {*COLOURS, *METHODS.values(), *outside_labels(policy)}
    protected.update(label for pipeline in policy.ci.pipelines.values() for _, label in pipeline.labels)
    return name.lower() in map(str.lower, protected) or name.lower().endswith(("-cla/yes", "-cla/no"))


def outside_labels(policy: Policy) -> set[str]:
    """Those that the policy names as another system's."""
    followed = (pipeline.labels for pipeline in policy.ci.pipelines.values() if pipeline.runner == "labels")
    return {
        *(label.name for label in (*policy.labels.required, *policy.labels.blocking)),
        *(name for labels in followed for name in (labels.running, labels.passed, labels.failed)),
    }


def changes_to(name: str, history: Sequence[HistoryEntry]) -> list[HistoryEntry]:
    kinds = (HistoryKind.LABELLED, HistoryKind.UNLABELLED)
    return [entry for entry in history if entry.kind in kinds and entry.subject == name]


def setting_of(name: str, facts: Facts) -> HistoryEntry | None:
    """The entry that put a label on, if it is on and the forge has recorded that."""
    changes = changes_to(name, facts.history)
    on = name in facts.pull.labels and changes and changes[-1].kind is HistoryKind.LABELLED
    return changes[-1] if on else None


def remove_forged(name: str, accounts: Collection[str], facts: Facts, plan: LabelPlan) -> None:
    if (entry := setting_of(name, facts)) and entry.actor not in accounts:
        plan.off.add(name)


def outside_blockers(facts: Facts, policy: Policy, plan: LabelPlan) -> Iterator[Blocker]:
    for label in policy.labels.required:
        if not label.set_by:
            if label.name not in facts.pull.labels:
                yield Blocker(Awaited.REVIEW, message("blocker.label_missing", label=label.name))
        elif not (entry := setting_of(label.name, facts)) or entry.actor not in label.set_by:
            remove_forged(label.name, label.set_by, facts, plan)
            yield Blocker(Awaited.REVIEW, message("blocker.label_from", label=label.name, who=label.set_by))
    for label in policy.labels.blocking:
        theirs = [entry for entry in changes_to(label.name, facts.history) if entry.actor in label.set_by]
        entry = setting_of(label.name, facts)
        if (
            label.name == HOLD
            and HOLD in facts.pull.labels
            and not (entry and entry.actor == facts.own_login)
        ):
            plan.off.discard(HOLD)  # the policy lets people set it by hand too
        # Only the accounts that may set it can take it off again.
        if theirs and theirs[-1].kind is HistoryKind.LABELLED:
            plan.on.add(label.name)
            yield Blocker(Awaited.AUTHOR, message("blocker.label_held", label=label.name, who=label.set_by))
        elif label.name in facts.pull.labels and label.name not in plan.off:
            yield Blocker(Awaited.AUTHOR, message("blocker.label_blocks", label=label.name))
