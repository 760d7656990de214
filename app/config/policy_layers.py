"""The policy in force: the operator's defaults, then the repository's, key by key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from pydantic import BaseModel, ValidationError

from app.config.documents import Document, load_document
from app.config.policy import BUILT_IN_RUNNERS, POLICY_FILE, Policy
from app.config.values import problems
from app.domain.errors import Fault, FaultyFile

Key = tuple[str, ...]


@dataclass(frozen=True)
class Layer:
    """Policy keys, and the file that they came from."""

    document: Document
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Services:
    """The operator's services, which a policy may name."""

    runners: frozenset[str] = frozenset()
    cla: frozenset[str] = frozenset()


@dataclass(frozen=True)
class PolicyInForce:
    """With faults, `policy` is the operator's alone and serves only to report them."""

    policy: Policy
    # The file that set each dotted key. Keys that are absent have their defaults.
    origins: Mapping[str, str]
    faults: tuple[Fault, ...] = ()


def policy_file_layer(content: bytes) -> Layer:
    document = load_document(POLICY_FILE, content)
    if not isinstance(document.data or {}, dict):
        raise FaultyFile(document.fault((), "expected keys and values, such as `language: en`"))
    return Layer(document, document.data or {})


def resolve_policy(
    layers: Sequence[Layer], branch: str, locked: Sequence[str], services: Services | None
) -> PolicyInForce:
    """The first layer is the operator's. Without `services`, the names of services are not checked."""
    # Every branch's section is tried, so that a mistake shows before a pull request runs into it.
    patterns = [pattern for layer in layers for pattern in _sections(layer)]
    resolved = _resolve(layers, branch, locked, services)
    for result in (resolved, *(_resolve(layers, pattern, locked, services) for pattern in patterns)):
        if result.faults:
            return PolicyInForce(_resolve(layers[:1], branch, (), None).policy, {}, result.faults)
    return resolved


def check_locks(keys: Sequence[str]) -> None:
    for key in keys:
        section: Any = Policy()
        for step in key.split("."):
            if isinstance(section, BaseModel) and step not in type(section).model_fields:
                raise ValueError(f"{key} is not a key of the policy")
            section = getattr(section, step, None)


def _resolve(
    layers: Sequence[Layer], branch: str, locked: Sequence[str], services: Services | None
) -> PolicyInForce:
    merged: dict[str, Any] = {}
    places: dict[Key, tuple[Layer, Key]] = {}
    locks = [tuple(key.split(".")) for key in locked]
    for layer in layers:
        for prefix, key, value in _values_for(layer, branch):
            # A lock also covers the sections above it, or `ci: null` would clear a locked `ci.required`.
            if layer is layers[0] or not any(key[: len(lock)] == lock[: len(key)] for lock in locks):
                _put(merged, key, value)
                places[key] = layer, prefix

    def fault(location: Sequence[str | int], problem: str) -> Fault:
        related = (place for key, place in reversed(places.items()) if _overlap(key, location))
        layer, prefix = next(related, (layers[-1], ()))
        return layer.document.fault((*prefix, *location), problem)

    try:
        policy = Policy.model_validate(merged)
    except ValidationError as error:
        return PolicyInForce(Policy(), {}, tuple(fault(*found) for found in problems(error, Policy)))
    origins = {".".join(key): layer.document.path for key, (layer, _) in places.items()}
    unknown = _unknown_services(policy, services) if services else ()
    return PolicyInForce(policy, origins, tuple(fault(*found) for found in unknown))


def _sections(layer: Layer) -> dict[str, Mapping[str, Any]]:
    sections = layer.values.get("branches")
    items = sections.items() if isinstance(sections, dict) else ()
    return {str(pattern): values for pattern, values in items if isinstance(values, dict)}


def _values_for(layer: Layer, branch: str) -> Iterator[tuple[Key, Key, Any]]:
    yield from (((), key, value) for key, value in _leaves(layer.values))
    for pattern, values in _sections(layer).items():
        if pattern == branch or fnmatchcase(branch, pattern):
            yield from ((("branches", pattern), key, value) for key, value in _leaves(values))


def _leaves(values: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in values.items():
        key = (*above, str(name))
        if isinstance(value, dict) and value:
            yield from _leaves(value, key)
        elif value is not None or above:  # a section with nothing under it changes nothing
            yield key, value


def _put(tree: dict[str, Any], key: Key, value: Any) -> None:
    for step in key[:-1]:
        if not isinstance(tree.get(step), dict):
            tree[step] = {}
        tree = tree[step]
    if value == {}:
        tree.setdefault(key[-1], {})
    else:
        tree[key[-1]] = value


def _overlap(key: Key, location: Sequence[str | int]) -> bool:
    return all(one == other for one, other in zip(key, location, strict=False))


def _unknown_services(policy: Policy, services: Services) -> Iterator[tuple[Key, str]]:
    named: list[tuple[Key, str, frozenset[str]]] = [
        (("ci", "pipelines", name, "runner"), pipeline.runner, BUILT_IN_RUNNERS | services.runners)
        for name, pipeline in policy.ci.pipelines.items()
    ]
    if policy.cla.service:
        named.append((("cla", "service"), policy.cla.service, services.cla))
    for key, name, known in named:
        if name not in known:
            yield (
                key,
                f"{'.'.join(key)}: the operator has no {name}; there is {', '.join(sorted(known)) or 'none'}",
            )
