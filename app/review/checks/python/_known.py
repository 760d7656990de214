"""What well-known functions and methods do."""

import ast
import re

from app.review.syntax.python import dotted
from app.review.syntax.python_tree import Module, text


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# Methods of strings, arrays and tensors that return a new value and leave their object as it was.
PURE_METHODS = words(
    "strip lstrip rstrip lower upper removeprefix removesuffix splitlines rsplit startswith endswith zfill "
    "contiguous reshape view view_as reshape_as permute transpose squeeze unsqueeze flatten expand_as astype "
    "masked_fill clamp clamp_min clamp_max type_as index_select repeat_interleave tolist "
    "union intersection difference _replace with_suffix"
)
PURE_FUNCTIONS = words(
    "sorted reversed abs min max round len sum any all isinstance issubclass hasattr zip map filter "
    "abspath realpath normpath expanduser dirname basename deepcopy cat stack concatenate"
)
# Methods of lists, sets and dicts that change their object and return None.
MUTATORS = words("append extend insert remove add update discard clear sort reverse")
LOG_METHODS = words("debug info warning warn error exception critical fatal")
_TENSOR_MEMBERS = PURE_METHODS | words("shape numel dim grad data_ptr requires_grad is_contiguous")


def is_tensor(module: Module, value: ast.expr) -> bool:
    """Judged by its name, and by what else its function does with it."""
    if re.search(r"(tensor|weight|param|grad|data)$", dotted(value)):
        return True
    members = module.find(ast.Attribute, module.scope(value))
    return any(member.attr in _TENSOR_MEMBERS and text(member.value) == text(value) for member in members)


def differs_each_time(value: ast.expr) -> bool:
    return bool(re.search(r"\b(next|pop|read\w*|rand\w*|time)\(", text(value)))
