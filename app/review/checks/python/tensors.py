"""Slips with PyTorch that Python itself lets pass."""

import ast
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule
from app.review.checks.python._calls import definitions
from app.review.checks.python._code import Code, code_check
from app.review.checks.python._known import is_tensor
from app.review.syntax.python import Function, dotted, last_name, statements
from app.review.syntax.python_tree import parameters, string_of, text

DEVICE_AS_TEXT = Rule(
    "python.device-compared-with-text",
    Priority.P2,
    0.75,
    Phrase(
        "`{device}` is a `torch.device`, which never equals the string `{value}`.",
        "`{device}` 是 `torch.device` 对象，永远不等于字符串 `{value}`。",
    ),
    Phrase("Compare `{device}.type`.", "请改为比较 `{device}.type`。"),
)
NO_SUPER = Rule(
    "python.module-not-initialised",
    Priority.P1,
    0.85,
    Phrase(
        "`{name}` derives from `nn.Module` but never calls its `__init__`, so it cannot hold "
        "parameters or be called.",
        "`{name}` 继承自 `nn.Module` 却没有调用其 `__init__`，无法持有参数，也无法被调用。",
    ),
    Phrase("Call `super().__init__()` first.", "请先调用 `super().__init__()`。"),
)
GRADIENT_COUNT = Rule(
    "python.gradient-count",
    Priority.P1,
    0.8,
    Phrase(
        "`backward` returns {returned} gradients, but `forward` takes {taken} inputs, and autograd "
        "needs one for each.",
        "`backward` 返回 {returned} 个梯度，而 `forward` 有 {taken} 个输入，autograd 要求一一对应。",
    ),
    Phrase("Return None for each input that has no gradient.", "请为不需要梯度的输入各返回一个 None。"),
)
SAVED_TENSORS = Rule(
    "python.saved-tensors",
    Priority.P1,
    0.85,
    Phrase(
        "`backward` unpacks `{unpacked}`, but `forward` saves `{saved}` on line {line}.",
        "`backward` 解包的是 `{unpacked}`，而 `forward` 在第 {line} 行保存的是 `{saved}`。",
    ),
    Phrase("Unpack as many as were saved, in the same order.", "请按保存时的个数和顺序解包。"),
)
_DEVICE_TYPES = {"cpu", "cuda", "npu", "meta", "xpu", "mps"}


@code_check("python.tensors")
def tensors(code: Code) -> Iterator[Finding]:
    module = code.module
    if "torch" not in module.source.text:
        return
    for test in code.each(ast.Compare):
        match test:
            case ast.Compare(ast.Attribute(owner, "device") as device, [ast.Eq() | ast.NotEq()], [value]):
                if string_of(value) in _DEVICE_TYPES and dotted(owner) != "self" and is_tensor(module, owner):
                    yield code.report(
                        DEVICE_AS_TEXT, device, f"{text(device)}.type", device=device, value=value
                    )
    for owner_class in code.each(ast.ClassDef):
        bases, methods = [dotted(base) for base in owner_class.bases], definitions(owner_class)
        setup, forward, backward = (methods.get(name) for name in ("__init__", "forward", "backward"))
        if (
            bases in (["nn.Module"], ["torch.nn.Module"])
            and setup
            and "__init__" not in map(last_name, module.find(ast.Call, setup))
        ):
            yield code.report(NO_SUPER, setup, name=owner_class.name)
        if (
            isinstance(forward, Function)
            and isinstance(backward, Function)
            and list(parameters(forward))[:1] == ["ctx"]
        ):
            yield from _gradients(code, forward, backward)
            yield from _saved(code, forward, backward)


def _gradients(code: Code, forward: Function, backward: Function) -> Iterator[Finding]:
    # Spare Nones are allowed, and an input with a default may never be passed.
    taken = sum(default is None for default in parameters(forward).values()) - 1
    for node in statements(backward.body):
        match node:
            case ast.Return(ast.Tuple(values)) if len(values) < taken and not code.module.find(
                ast.Starred, node
            ):
                yield code.report(GRADIENT_COUNT, node, returned=len(values), taken=taken)


def _saved(code: Code, forward: Function, backward: Function) -> Iterator[Finding]:
    module = code.module
    saves = [call for call in module.find(ast.Call, forward) if last_name(call) == "save_for_backward"]
    if len(saves) != 1 or module.find(ast.Starred, *saves):
        return
    saved = [text(value) for value in saves[0].args]
    for node in statements(backward.body):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Attribute(_, "saved_tensors")) if not module.find(
                ast.Starred, node
            ):
                unpacked = [text(target) for target in targets]
                if len(unpacked) != len(saved) or (unpacked != saved and sorted(unpacked) == sorted(saved)):
                    yield code.report(
                        SAVED_TENSORS,
                        node,
                        unpacked=", ".join(unpacked),
                        saved=", ".join(saved),
                        line=saves[0].lineno,
                    )
