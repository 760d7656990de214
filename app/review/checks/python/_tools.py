"""Running Ruff and ty on copies of the sources, out of reach of the repository's own configuration."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from app.review.source import Source

TIME_LIMIT_SECONDS = 120
NEWEST_MINOR = 15
# A script's inline metadata can carry tool settings and dependencies to install.
_SCRIPT_METADATA = re.compile(r"^# /// script", re.MULTILINE)


# A class whose base is unknown may have any attribute, and most model code derives from this one.
_ANYTHING = "from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
_MODULE_MEMBERS = (
    "add_module apply bfloat16 buffers children compile cpu cuda double eval extra_repr float forward "
    "get_buffer get_parameter get_submodule half load_state_dict modules named_buffers named_children "
    "named_modules named_parameters npu parameters register_buffer register_forward_hook "
    "register_forward_pre_hook register_full_backward_hook register_module register_parameter requires_grad_ "
    "state_dict to to_empty train training type zero_grad _apply _buffers _load_from_state_dict _modules "
    "_parameters __call__ __init__"
)
_TORCH_STUBS = (
    Source("torch/__init__.pyi", "", f"{_ANYTHING}from . import nn as nn"),
    Source(
        "torch/nn/__init__.pyi",
        "",
        f"{_ANYTHING}class Module:\n" + "".join(f"    {name}: Any\n" for name in _MODULE_MEMBERS.split()),
    ),
)


@dataclass(frozen=True)
class Diagnostic:
    rule: str
    path: str
    # A line, and a count of characters from 0.
    start: tuple[int, int]
    end: tuple[int, int]
    message: str

    @property
    def line(self) -> int:
        return self.start[0]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="menshen-") as name:
        yield Path(name).resolve()


def write_sources(folder: Path, sources: Iterable[Source]) -> None:
    for source in sources:
        # Git itself stores a tree with such an entry.
        if not {"", ".", ".."} & set(source.path.split("/")):
            target = folder / source.path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_SCRIPT_METADATA.sub("#", source.text).encode())


def run_tool(command: Sequence[str], folder: Path) -> bytes:
    done = subprocess.run(
        command,
        cwd=folder,
        env={},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=TIME_LIMIT_SECONDS,
        check=True,
    )
    return done.stdout


def run_ruff(sources: Sequence[Source], codes: Iterable[str], minor: int = NEWEST_MINOR) -> list[Diagnostic]:
    """Syntax errors, as Python 3.`minor` sees them, come with any choice of codes."""
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    if not sources:
        return []
    options = "--isolated --no-cache --exit-zero --preview --no-respect-gitignore --output-format=json"
    choice = [f"--target-version=py3{minor}", f"--select={','.join(codes)}", "--config=exclude=[]"]
    with scratch_folder() as folder:
        write_sources(folder, sources)
        output = run_tool([find_ruff_bin(), "check", *options.split(), *choice, "."], folder)
    return [
        Diagnostic(
            item["code"] or item["name"],
            Path(item["filename"]).relative_to(folder).as_posix(),
            _position(item["location"]),
            _position(item["end_location"]),
            item["message"],
        )
        for item in json.loads(output)
    ]


def run_ty(
    sources: Iterable[Source], paths: Sequence[str], roots: Sequence[str], minor: int
) -> list[Diagnostic]:
    """Checks `paths`, which import from `sources` through `roots`. No installed package is visible."""
    from ty import find_ty_bin

    with scratch_folder() as folder:
        project = folder / "project"
        write_sources(project, sources)
        write_sources(folder / "stubs", _TORCH_STUBS)
        # Left to itself, ty would find the environment that it is installed in.
        (folder / f"empty/lib/python3.{minor}/site-packages").mkdir(parents=True)
        (folder / "empty/pyvenv.cfg").write_text(f"home = {folder}\nversion = 3.{minor}\n")
        present = [str(project / root) for root in roots if (project / root).is_dir()] + [
            str(folder / "stubs")
        ]
        (folder / "ty.toml").write_text(f"[environment]\nroot = {json.dumps(present, ensure_ascii=False)}\n")
        options = "--config-file=../ty.toml --python=../empty --python-platform=all --no-respect-ignore-files"
        command = [find_ty_bin(), "check", *options.split(), f"--python-version=3.{minor}", "--exit-zero"]
        output = run_tool([*command, "--output-format=gitlab", *(f"./{path}" for path in paths)], project)
    return [
        Diagnostic(
            item["check_name"],
            item["location"]["path"],
            _position(item["location"]["positions"]["begin"]),
            _position(item["location"]["positions"]["end"]),
            item["description"].removeprefix(f"{item['check_name']}: "),
        )
        for item in json.loads(output or b"[]")
    ]


def _position(place: dict[str, int]) -> tuple[int, int]:
    return place.get("row") or place["line"], place["column"] - 1
