"""The tools' commonest explanations, in Chinese. Any other is quoted in their own words."""

import re

_CHINESE = {
    r"no arguments? provided for required parameters? (.+?)(?: of .*)?": r"缺少必需的参数 \1",
    r"missing a required (?:keyword-only )?argument: (.+)": r"缺少必需的参数 \1",
    r"argument (`.+?`) does not match any known parameter.*": r"没有名为 \1 的参数",
    r"got an unexpected keyword argument (.+)": r"没有名为 \1 的参数",
    r"too many positional arguments.*: expected (\d+), got (\d+)": r"最多接受 \1 个位置参数，实际传入 \2 个",
    r"too many positional arguments": "位置参数过多",
    r"multiple values (?:provided )?for (?:parameter|argument) (`.+?`).*": r"参数 \1 被传入了两次",
    r"object of type (`.+?`) has no attribute (`.+?`)": r"\1 类型的对象没有属性 \2",
    r"object of type (`.+?`) is not callable": r"\1 类型的对象不可调用",
    r"object of type (`.+?`) is not iterable": r"\1 类型的对象不可迭代",
    r"cannot subscript object of type (`.+?`).*": r"\1 类型的对象不支持下标访问",
    r"operator (`.+?`) is not supported .* type (`.+?`) and (`.+?`)": r"\2 与 \3 之间不支持 \1 运算",
    r"argument to \D*?(`.+?`) is incorrect: Expected (`.+?`), found (`.+?`)": r"\1 需要 \2，实际传入的是 \3",
}


def reasons(message: str) -> dict[str, str]:
    """Values for a rule's `{reason}` and `{reason_zh}`."""
    reason = message[:1].lower() + message[1:].rstrip(".")
    matches = (re.fullmatch(pattern, reason) for pattern in _CHINESE)
    chinese = next((match.expand(_CHINESE[match.re.pattern]) for match in matches if match), reason)
    return {"reason": reason, "reason_zh": chinese}
