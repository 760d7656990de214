"""Rules that more than one check reports, in the same words, so that a fault is told once."""

from app.domain.review import Priority
from app.domain.text import Phrase
from app.review.check import Rule

UNDEFINED = Rule(
    "python.undefined-name",
    Priority.P1,
    0.9,
    Phrase(
        "`{name}` is not defined here, so this line raises NameError.",
        "`{name}` 在此处未定义，执行到这一行会抛出 NameError。",
    ),
    Phrase("Define or import it, or correct the name.", "请定义或导入该名称，或更正拼写。"),
)
BAD_CALL = Rule(
    "python.call-mismatch",
    Priority.P1,
    0.85,
    Phrase(
        "This call to `{callee}` does not fit its signature: {reason}.",
        "对 `{callee}` 的调用与其签名不符：{reason_zh}。",
    ),
    Phrase("Update the call, or keep the signature compatible.", "请更新调用，或保持签名兼容。"),
)
