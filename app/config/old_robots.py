"""The files of the Ascend and CANN robots, read as policy where a repository has no .menshen.yaml."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from app.config.documents import Document, load_document
from app.config.policy import MergeMethod, Policy
from app.config.policy_layers import Layer
from app.config.values import problems
from app.domain.errors import FaultyFile

CANN_FILE = ".infra/robot.yaml"
ASCEND_FILE = "config/bot-review-config.yaml"
DEFAULT_LGTM, DEFAULT_APPROVE = 2, 1


class _Lenient(BaseModel):
    """Other services read these files too, so keys that we do not know are no mistake."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _LabelRule(_Lenient):
    label: str
    operator: str | None = None
    person: str | None = None

    @property
    def accounts(self) -> list[str]:
        names = (self.operator or self.person or "").replace("，", ",").split(",")
        return [name.strip() for name in names if name.strip()]


class _Rules(_Lenient):
    lgtm_need_nums: int | None = None
    approve_need_nums: int | None = None
    default_merge_method: MergeMethod | None = None
    require_labels: list[_LabelRule] | None = None
    block_labels: list[_LabelRule] | None = None


class _Branch(_Lenient):
    branch: str | None = None
    is_default: bool = False
    merge_method: MergeMethod | None = None
    labels: list[_LabelRule] | None = None


class _Entry(_Rules):
    repos: list[str]
    branch_configs: list[_Branch] | None = None


class _Central(_Lenient):
    configs: list[_Entry]


def old_robot_layer(
    own_file: bytes | None,
    shared: Mapping[str, bytes],
    shared_prefix: str,
    repository: str,
    branch: str,
    operator: Policy,
) -> Layer | None:
    """`shared` is the organisation's infrastructure repository, named by its prefix. Raises `FaultyFile`."""
    found: list[tuple[Document, _Rules]] = []
    if CANN_FILE in shared:
        found.append(_read(shared_prefix + CANN_FILE, shared[CANN_FILE], _Rules))
    if ASCEND_FILE in shared:
        document, central = _read(shared_prefix + ASCEND_FILE, shared[ASCEND_FILE], _Central)
        if rules := _ascend_rules(central, repository, branch):
            found.append((document, rules))
    if own_file is not None:
        found.append(_read(CANN_FILE, own_file, _Rules))
    if not found:
        return None
    # A field that a narrower file leaves unset is inherited from the wider one.
    inherited = {name: value for _, rules in found for name, value in rules if value is not None}
    return Layer(found[-1][0], _as_policy(_Rules(**inherited), operator))


_Model = TypeVar("_Model", bound=BaseModel)


def _read(path: str, content: bytes, model: type[_Model]) -> tuple[Document, _Model]:
    document = load_document(path, content)
    try:
        return document, model.model_validate(document.data or {})
    except ValidationError as error:
        raise FaultyFile(document.fault(*next(problems(error, model)))) from None


def _ascend_rules(central: _Central, repository: str, branch: str) -> _Rules | None:
    names = (repository.lower(), repository.lower().split("/")[0])
    entries = (entry for name in names for entry in central.configs if name in map(str.lower, entry.repos))
    if (entry := next(entries, None)) is None:
        return None
    branches = entry.branch_configs or []
    named = [item for item in branches if item.branch and fnmatchcase(branch, item.branch)]
    chosen = next(iter(named + [item for item in branches if item.is_default]), _Branch())
    return _Rules(
        lgtm_need_nums=entry.lgtm_need_nums,
        approve_need_nums=entry.approve_need_nums,
        default_merge_method=chosen.merge_method,
        require_labels=chosen.labels,
    )


def _as_policy(rules: _Rules, operator: Policy) -> dict[str, Any]:
    """A label that Menshen can now decide becomes that condition. Any other stays another system's."""
    votes: dict[str, Any] = {
        "lgtm": DEFAULT_LGTM if rules.lgtm_need_nums is None else rules.lgtm_need_nums,
        "approve": max(rules.approve_need_nums or 0, DEFAULT_APPROVE),
    }
    required = [label.model_dump() for label in operator.labels.required]
    blocking = [label.model_dump() for label in operator.labels.blocking]
    policy: dict[str, Any] = {"votes": votes, "labels": {"required": required, "blocking": blocking}}
    if rules.default_merge_method:
        policy["merge"] = {"method": rules.default_merge_method}
    gating = [pipeline for pipeline in operator.ci.pipelines.values() if pipeline.gates]
    builds = any(pipeline.runner != "docs" for pipeline in gating)
    decided = {"lgtm", "approved", *(pipeline.labels.passed for pipeline in gating)}
    for rule in rules.require_labels or ():
        if rule.label == "keeper_approved":
            votes["keeper"] = True
        elif rule.label.endswith("-cla/yes") and operator.cla.required:
            policy["cla"] = {"prefix": rule.label.removesuffix("-cla/yes")}
        elif rule.label == "ci-pipeline-passed":
            policy["ci"] = {"required": True}
            if rule.accounts and not builds:
                pipeline = {"runner": "labels", "accounts": rule.accounts, "aliases": ["rebuild"]}
                policy["ci"]["pipelines"] = {"compile": pipeline}
            elif operator.ci.pipelines and not builds:  # naming any pipeline turns the forge's checks off
                policy["ci"]["pipelines"] = {"checks": {"runner": "checks"}}
        elif rule.label not in decided:
            required.append({"name": rule.label, "set_by": rule.accounts})
    for rule in rules.block_labels or ():
        if rule.label == "needs-issue":
            policy["issue"] = {"required": True}
        else:
            blocking.append({"name": rule.label, "set_by": rule.accounts})
    return policy
