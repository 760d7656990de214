"""Relative links that lead nowhere: newly written ones, and old ones whose target the change takes away."""

import html
import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, check
from app.review.context import ChangedFile, ReviewContext, Snapshot
from app.review.source import Source, language_of
from app.review.syntax.markdown import Link, anchor_key, parse

DEAD = Rule(
    "markdown.dead-link",
    Priority.P3,
    0.9,
    Phrase(
        "The link `{target}` leads to `{path}`, which does not exist.",
        "链接 `{target}` 指向的 `{path}` 不存在。",
    ),
    Phrase("Correct the link, or add the file.", "请修正链接，或补上该文件。"),
)
MISPLACED = Rule(
    DEAD.id, DEAD.priority, 0.95, DEAD.message, Phrase("Link to `{better}`.", "请改为 `{better}`。")
)
NO_ANCHOR = Rule(
    "markdown.dead-anchor",
    Priority.P3,
    0.8,
    Phrase(
        "The link `{target}` names no heading or anchor in `{path}`.",
        "链接 `{target}` 在 `{path}` 中没有对应的标题或锚点。",
    ),
    Phrase("Use the heading's present text.", "请按现有标题修正锚点。"),
)

MAX_PER_FILE = 10
# Inbound links are looked for only when this many files or fewer go away.
MAX_REMOVED = 200
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.|.*[{}$*<>]")
# A site generator makes these addresses from a file of another name.
_PUBLISHED = (".md", ".rst", ".mdx", ".ipynb", "/index.md", "/README.md")


@check("markdown.links")
def links(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Finding]:
    pages = {
        file.path: (file.old, file.new) for file in files if file.new and file.new.language == "markdown"
    }
    removed = [f.old.path for f in context.change.files if f.old and (f.renamed or not f.new)]
    if 0 < len(removed) <= MAX_REMOVED:
        names = {spelling(posixpath.basename(path)) for path in removed for spelling in (str, quote)}
        mentions = set(context.head.paths_mentioning(_distinctive(names, removed), ["*.md"]))
        unchanged = mentions - {file.path for file in context.change.files}
        pages |= {path: (source, source) for path, source in context.head.read(sorted(unchanged)).items()}
    for old, new in pages.values():
        yield from _newly_dead(context, old, new, removed)


def _distinctive(names: set[str], removed: list[str]) -> set[str]:
    """Hundreds of pages link to some README.md; only those that also name its folder can mean this one."""
    folders = {"/".join(path.split("/")[-2:]) for path in removed if path.endswith("/README.md")}
    return names - {"README.md", "CMakeLists.txt"} | folders


def _newly_dead(
    context: ReviewContext, old: Source | None, new: Source, removed: list[str]
) -> Iterator[Finding]:
    if old is new and not any(posixpath.basename(path) in unquote(new.text) for path in removed):
        return
    page = parse(new)
    faults = [(link, rule) for link in page.apparent_links() if (rule := _fault(link, new, context.head))]
    if old and faults:
        suspects = {link.target for link, _ in faults}
        known = {
            k.target
            for k in parse(old).apparent_links()
            if k.target in suspects and _fault(k, old, context.base)
        }
        faults = [(link, rule) for link, rule in faults if link.target not in known]
    for link, rule in [fault for fault in faults if page.is_shown(fault[0])][:MAX_PER_FILE]:
        path = _resolve(link, new.path)
        if rule is DEAD and (better := _intended(context, path, new.path)):
            better += "".join(link.target.partition("#")[1:])
            fixed = new.lines[link.line - 1].replace(link.target, better)
            fix = fixed if new.lines[link.line - 1].count(link.target) == 1 else None
            yield MISPLACED.at(
                new.path, link.line, suggestion=fix, target=link.target, path=path, better=better
            )
        else:
            yield rule.at(new.path, link.line, target=link.target, path=path)


def _fault(link: Link, page: Source, snapshot: Snapshot) -> Rule | None:
    address, _, anchor = link.target.partition("#")
    # In `a[i](x)` and the like, what is in the brackets looks like no path.
    if _ELSEWHERE.match(link.target) or (address and not re.search(r"/|\.[A-Za-z]\w{0,7}$", address)):
        return None
    path = _resolve(link, page.path)
    if address and not _exists(path, snapshot):
        # From the root, or outside the repository, it may be a page of the forge or of a published site.
        if address.startswith("/"):
            return (
                DEAD
                if snapshot.exists(path.split("/")[0]) and posixpath.splitext(path)[1] not in ("", ".html")
                else None
            )
        return DEAD if not path.startswith("..") or path.endswith(".md") else None
    if not anchor or language_of(path) != "markdown" or re.fullmatch(r"L\d+(-L?\d+)?|top|readme", anchor):
        return None
    target = snapshot.read([path]).get(path) if address else page
    # A page that includes other text, or documents an API by directive, has headings that we cannot see.
    if not target or re.search(r"\[\[autodoc\]\]|^::: |\{include\}|--8<--", target.text, re.MULTILINE):
        return None
    key = unquote(anchor).removeprefix("user-content-")
    spellings = {anchor_key(key), anchor_key(re.sub(r"[-_]\d+$", "", key))}
    return None if spellings & parse(target).anchors else NO_ANCHOR


def _resolve(link: Link, page: str) -> str:
    written = re.sub(r"\\(?=[^\w\s])", "", link.target.partition("#")[0].partition("?")[0])
    address = unquote(re.sub(r"&\w+;", lambda entity: html.unescape(entity[0]), written))
    if not address:
        return page
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), address)).lstrip("/")


def _exists(path: str, snapshot: Snapshot) -> bool:
    stem = path.removesuffix(".html")
    return snapshot.exists(path) or any(stem + ending in snapshot.tree for ending in _PUBLISHED)


def _intended(context: ReviewContext, path: str, page: str) -> str | None:
    """Where the file was moved to, or the only file of that name."""
    moved = [
        file.path for file in context.change.files if file.renamed and file.old and file.old.path == path
    ]
    ending = "/" + posixpath.basename(path).casefold()
    namesakes = moved or [each for each in context.head.tree if f"/{each}".casefold().endswith(ending)]
    if len(namesakes) != 1:
        return None
    return posixpath.relpath(f"/{namesakes[0]}", posixpath.dirname(f"/{page}")).replace(" ", "%20")
