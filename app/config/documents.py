"""Reading the YAML files that users write, within limits, and naming the line of each mistake."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from app.domain.errors import Fault, FaultyFile

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 32
MAX_VALUES = 200_000  # with aliases expanded
_NUMBERS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float")
_HINTS = {
    rb"^ *\t": "indent with spaces, not tabs",
    rb"(^|[:,\[-])\s*\*[.*/]": "put a pattern that starts with * in quotes",
}


@dataclass(frozen=True)
class Document:
    path: str
    data: Any
    root: yaml.Node | None

    def fault(self, location: Sequence[str | int], problem: str) -> Fault:
        """`location` is the keys and indexes that lead to the value; the last one found gives the line."""
        node, line = self.root, 0
        for step in location:
            if isinstance(node, yaml.MappingNode):
                found = [(key, value) for key, value in node.value if key.value == step]
                if found:
                    line, node = found[0][0].start_mark.line, found[0][1]
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return Fault(self.path, line + 1, problem)


class _AsWritten:
    """A number where text is wanted must stay as it was typed: the branch 1.10 is not 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Int(_AsWritten, int): ...


class _Float(_AsWritten, float): ...


class _Loader(yaml.CSafeLoader):
    def number(self, node: Any) -> _AsWritten:
        whole = node.tag.endswith(":int")
        number = _Int(self.construct_yaml_int(node)) if whole else _Float(self.construct_yaml_float(node))
        number.text = node.value
        return number


for _tag in _NUMBERS:
    _Loader.add_constructor(_tag, _Loader.number)


def load_document(path: str, content: bytes, *, text_only: bool = False) -> Document:
    """With `text_only` every scalar stays a string, so that a login such as `007` or `no` survives."""
    if len(content) > MAX_BYTES:
        raise FaultyFile(Fault(path, 1, f"the file is larger than {MAX_BYTES // 1024} KiB"))
    loader = yaml.CBaseLoader(content) if text_only else _Loader(content)
    try:
        _check_limits(path, content)
        root = loader.get_single_node()
        _check_keys(path, root)
        return Document(path, loader.construct_document(root) if root else None, root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        text = b"".join(content.split(b"\n")[line - 1 : line])
        problem = next((hint for slip, hint in _HINTS.items() if re.search(slip, text)), error.problem)
        raise FaultyFile(Fault(path, line, f"not valid YAML: {problem}")) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise FaultyFile(Fault(path, line, f"not UTF-8 text ({error.reason}); save it as UTF-8")) from None
    except ValueError as error:
        raise FaultyFile(Fault(path, 1, f"not valid YAML: {error}")) from None


def _check_limits(path: str, content: bytes) -> None:
    """Counts on the event stream, before anything is built."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > MAX_VALUES or len(opened) > MAX_DEPTH:
            problem = f"more than {MAX_VALUES:,} values with aliases expanded, or over {MAX_DEPTH} levels"
            raise FaultyFile(Fault(path, event.start_mark.line + 1 if event.start_mark else 1, problem))


def _check_keys(path: str, node: yaml.Node | None) -> None:
    """YAML keeps only the last of a repeated key, which would silently drop a rule."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_keys(path, item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise FaultyFile(Fault(path, key.start_mark.line + 1, f"the key {key.value} appears twice"))
            seen.add(str(key.value))
            if key.tag in _NUMBERS:  # 1.1 and 1.10 are two keys
                key.tag = yaml.resolver.Resolver.DEFAULT_SCALAR_TAG
            _check_keys(path, value)
