"""The paths through a C or C++ function, leaving out those that its own conditions contradict."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from app.review.syntax.cpp_expressions import (
    NULLS,
    arguments,
    assignments,
    expression_of,
    implied,
    integer,
    is_assertion,
    is_constant,
    never_returns,
    operands,
    sides,
    statements,
    tested,
)
from app.review.syntax.cpp_function import Function, may_write
from app.review.syntax.cpp_tree import Node

# A search that has tried this many states gives up, and finds nothing more.
MAX_STATES = 1500
_BRANCHES = ("preproc_if", "preproc_ifdef", "preproc_elif")
_NAME = re.compile(r"[A-Za-z_]\w*")

Facts = Mapping[str, bool]


@dataclass(eq=False)
class Step:
    """A simple statement or a condition. With no node it is the function's end, or a mere junction."""

    node: Node | None = None
    # With the value that the condition has on that way, if it is one.
    next: list[tuple["Step", bool | None]] = field(default_factory=list)


@dataclass(frozen=True)
class _Targets:
    break_to: Step
    continue_to: Step
    switch: Step | None = None


class Flow:
    def __init__(self, function: Function) -> None:
        self.end = Step()
        self._steps: dict[Node, Step] = {}
        self._labels: dict[str, Step] = {}
        self.start = self._link(function.body, self.end, _Targets(self.end, self.end))
        conditions = (step.node for step in self._steps.values() if step.node and len(step.next) > 1)
        self._tests = Counter(subject for node in conditions for subject in _subjects(node))
        self._effects: dict[Step, tuple[set[str], dict[str, bool]]] = {}

    def step_of(self, node: Node) -> Step | None:
        """None inside a lambda, which runs at some other time."""
        if node.enclosing("lambda_expression"):
            return None
        return next((self._steps[each] for each in (node, *node.ancestors()) if each in self._steps), None)

    def after(self, start: Step, stop: Callable[[Node], bool], given: Facts | None = None) -> Iterator[Step]:
        """The steps that can follow `start`, up to and including those that `stop`."""
        known = self._apply(start, _enclosing_facts(start.node)) | dict(given or {})
        stack = list(self._successors(start, known))
        seen: set[tuple[Step, frozenset[tuple[str, bool]]]] = set()
        while stack and len(seen) < MAX_STATES:
            step, facts = stack.pop()
            if (state := (step, frozenset(facts.items()))) in seen:
                continue
            seen.add(state)
            yield step
            if not (step.node and stop(step.node)):
                stack += self._successors(step, self._apply(step, facts))

    def _successors(self, step: Step, facts: dict[str, bool]) -> Iterator[tuple[Step, dict[str, bool]]]:
        for following, truth in step.next:
            if truth is None or not step.node:
                yield following, facts
            elif evaluate(step.node, facts) in (truth, None):
                learned = implied(step.node, truth)
                yield following, facts | {key: way for key, way in learned.items() if self._tests[key] > 1}

    def _apply(self, step: Step, facts: Facts) -> dict[str, bool]:
        if step not in self._effects:
            self._effects[step] = self._effect_of(step.node) if step.node else (set(), {})
        changed, learned = self._effects[step]
        return {key: way for key, way in facts.items() if changed.isdisjoint(_names(key))} | learned

    def _effect_of(self, node: Node) -> tuple[set[str], dict[str, bool]]:
        changed = {name.code for name in node.find("identifier") if may_write(name)}
        changed |= {each.children[-1].code for each in node.find("field_expression") if may_write(each)}
        learned = {}
        for target, value in assignments(node):
            changed |= {target.code}
            if self._tests[target.code] and (truth := _literal_truth(value)) is not None:
                learned[target.code] = truth
        if is_assertion(call := expression_of(node)):
            learned |= {
                key: way for key, way in implied(arguments(call)[0], True).items() if self._tests[key]
            }
        return changed, learned

    def _step(self, node: Node, *following: tuple[Step, bool | None]) -> Step:
        self._steps[node] = Step(node, list(following))
        return self._steps[node]

    def _sequence(self, nodes: list[Node], after: Step, targets: _Targets) -> Step:
        for node in reversed(nodes):
            after = self._link(node, after, targets)
        return after

    def _link(self, node: Node, after: Step, targets: _Targets) -> Step:
        """The first step of a statement that goes on to `after`."""
        match node.kind:
            case "compound_statement" | "else_clause" | "preproc_else":
                return self._sequence(node.children, after, targets)
            case "if_statement":
                return self._branches(node, after, targets)
            case kind if kind in _BRANCHES:
                other = node.get("alternative")
                then = self._sequence(
                    [each for each in node.children[1:] if each is not other], after, targets
                )
                otherwise = self._link(other, after, targets) if other else after
                truth = "ifndef" not in node.code[:8]
                return self._step(node.children[0], (then, truth), (otherwise, not truth))
            case (
                "for_statement"
                | "while_statement"
                | "do_statement"
                | "for_range_loop"
                | "function_definition"
            ):
                return self._loop(node, after, targets)
            case "switch_statement":
                switch = self._step(node["condition"])
                self._link(node["body"], after, _Targets(after, targets.continue_to, switch))
                return switch
            case "case_statement":
                first = self._sequence(node.children[bool(node.get("value")) :], after, targets)
                if targets.switch:
                    targets.switch.next.append((first, None))
                return first
            case "labeled_statement":
                label = self._labels.setdefault(node.children[0].code, Step())
                label.next.append((self._sequence(node.children[1:], after, targets), None))
                return label
            case "goto_statement":
                return self._step(node, (self._labels.setdefault(node["label"].code, Step()), None))
            case "break_statement":
                return self._step(node, (targets.break_to, None))
            case "continue_statement":
                return self._step(node, (targets.continue_to, None))
            case "try_statement":
                return self._link(node["body"], after, targets)
        return (
            self._step(node)
            if node.kind == "return_statement" or never_returns(node)
            else self._step(node, (after, None))
        )

    def _branches(self, node: Node, after: Step, targets: _Targets) -> Step:
        """A chain of `else if` can be longer than Python recurses."""
        chain = [node]
        while (other := chain[-1].get("alternative")) and [c.kind for c in other.children] == [
            "if_statement"
        ]:
            chain.append(other.children[0])
        otherwise = self._link(other, after, targets) if other else after
        for branch in reversed(chain):
            then = self._link(branch["consequence"], after, targets)
            otherwise = self._step(branch["condition"], (then, True), (otherwise, False))
        return otherwise

    def _loop(self, node: Node, after: Step, targets: _Targets) -> Step:
        """Every loop is taken to run at least once: whether it can be skipped is seldom visible here."""
        condition, update = node.get("condition"), node.get("update")
        test = self._step(condition) if condition else Step()
        again = self._step(update, (test, None)) if update else test
        body = self._sequence(
            statements(node.children[-1] if node.kind != "do_statement" else node["body"]),
            again,
            _Targets(after, again, targets.switch),
        )
        endless = _literal_truth(condition) if condition else node.kind == "for_statement" or None
        test.next += [
            (step, truth) for step, truth in ((body, True), (after, False)) if endless in (truth, None)
        ]
        first = body if node.kind == "do_statement" or not condition else Step(condition, [(body, True)])
        start = node.get("initializer") or node.get("right")
        return self._step(start, (first, None)) if start else first


@lru_cache(maxsize=1)
def flow_of(function: Function) -> Flow:
    return Flow(function)


def evaluate(condition: Node, facts: Facts) -> bool | None:
    """None if the facts do not settle it."""
    node = condition.bare
    if not facts:
        return None
    if node.kind == "unary_expression" and node.operator == "!":
        inner = evaluate(node.children[0], facts)
        return None if inner is None else not inner
    if node.kind == "binary_expression" and node.operator in ("&&", "||"):
        values = {evaluate(part, facts) for part in operands(node, node.operator)}
        decisive = node.operator == "||"
        return decisive if decisive in values else facts.get(node.code) if None in values else not decisive
    subject, way = tested(node)
    if subject in facts:
        return facts[subject] == way
    return not way if "==" in subject and _equals_another_constant(node, facts) else None


def _equals_another_constant(comparison: Node, facts: Facts) -> bool:
    if comparison.operator not in ("==", "!="):
        return False
    compared = {side.code for side in sides(comparison) if not is_constant(side)}
    equalities = (key for key, truth in facts.items() if truth and "==" in key and not key.islower())
    return len(compared) == 1 and any(compared < set(key.split("==")) for key in equalities)


def _subjects(condition: Node) -> set[str]:
    parts = condition.find("binary_expression")
    joined = [side for part in parts if part.operator in ("&&", "||") for side in part.children]
    return {tested(each)[0] for each in (condition, *joined)}


def _literal_truth(value: Node) -> bool | None:
    if value.bare.code in ("true", "TRUE", "false", "FALSE", *NULLS):
        return value.bare.code.lower() == "true"
    return None if (number := integer(value)) is None else bool(number)


def _enclosing_facts(node: Node | None) -> dict[str, bool]:
    facts: dict[str, bool] = {}
    for branch in node.ancestors() if node else ():
        if node and branch.kind == "if_statement" and not branch["condition"].contains(node):
            truth = branch["consequence"].contains(node)
            facts |= implied(branch["condition"], truth)
    return facts


@lru_cache(maxsize=4096)
def _names(subject: str) -> list[str]:
    return _NAME.findall(subject)
