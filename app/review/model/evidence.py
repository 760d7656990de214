"""Cutting the code that leads point to into snippets, as many as there is room for."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from app.review.context import ReviewContext
from app.review.model.leads import CALLERS, Lead
from app.review.model.listing import clip, indentation, safe_lines
from app.review.model.outline import enclosing, outline
from app.review.model.shapes import Snippet
from app.review.source import Source

DEFINITION_LINES = 24
ASKED_FOR_LINES = 80
SNIPPET_WIDTH = 200
SMALLEST_TOKENS = 40
MAX_MEMBERS = 80

_NO_USE = re.compile(r"\s*(#(?!\s*define)|//|/?\*|import |from |(async )?def |class |[\w.]+,?$|.*`)")
_PASSED_ON = re.compile(r"\s*self\._?(\w+) = \1$")
_MEMBER = re.compile(r"\bdef (\w+)|\bself\.(\w+)(?:: [^=\n]+)? = |^ {4}(\w+)(?: = |: )", re.MULTILINE)
_CLOSES = re.compile(r"^\s*\}|;\s*(//.*|/\*.*)?$")
# Inside a definition though not indented: brackets, preprocessor conditions and labels.
_BELONGS = re.compile(r"\s*([{})\]]|#\s*(if|el|endif)|\w+:$)")
_DOCSTRING = re.compile(r'(?<=:\n)( *"""\s*[^\n"]+)\n.*?"""', re.DOTALL)


class Evidence:
    def __init__(self, context: ReviewContext, leads: Iterable[Lead]) -> None:
        """Reads at once every file that it will be asked about."""
        self._cache = context.cache
        self._sources = {file.path: file.new for file in context.files if file.new}
        self._sources |= context.head.read({lead.place.path for lead in leads} - self._sources.keys())

    def snippets(
        self,
        leads: Iterable[Lead],
        tokens: int,
        shown: Mapping[str, Sequence[range]],
        lines: int = DEFINITION_LINES,
    ) -> list[Snippet]:
        """None that the prompt has already."""
        seen = defaultdict(list, {path: list(spans) for path, spans in shown.items()})
        chosen: list[Snippet] = []
        callers: Counter[str] = Counter()
        for lead in leads:
            source, line = self._sources.get(lead.place.path), lead.place.line
            if tokens < SMALLEST_TOKENS:
                break
            if not source or not source.text or line > len(source.lines):
                continue
            if lead.role == "does not define":
                span, snippet = range(0), self._members(source, lead)
            elif any(line in span for span in seen[source.path]) or not self._tells(source, lead, callers):
                continue
            else:
                span, snippet = self._snippet(source, lead, lines)
            if snippet and snippet.tokens <= tokens and snippet not in chosen:
                tokens -= snippet.tokens
                callers[lead.name] += lead.role == "uses"
                seen[source.path].append(span)
                chosen.append(snippet)
        return chosen

    def _tells(self, source: Source, lead: Lead, callers: Counter[str]) -> bool:
        """The search goes by single lines, so it also finds comments and local variables."""
        text = source.lines[lead.place.line - 1]
        if lead.role == "uses":
            return callers[lead.name] < CALLERS and not _NO_USE.match(text)
        if lead.role == "mentions" or not text[:1].isspace() or source.path.endswith((".h", ".hpp")):
            return True
        if "self." in text:
            return not _PASSED_ON.match(text)
        around = enclosing(outline(source, self._cache), lead.place.line)
        is_local = around and around.kind in ("function", "method", "test") and around.short_name != lead.name
        return not is_local or (around is not None and around.line == lead.place.line)

    def _snippet(self, source: Source, lead: Lead, most: int) -> tuple[range, Snippet]:
        lines, line, reason = safe_lines(source), lead.place.line, f"{lead.role} {lead.name}"
        if lead.role in ("defines", "resembles"):
            span = _extent(lines, line, most * 3)
        else:
            span = range(1, min(most, len(lines)) + 1) if lead.role == "begins" else _around(lines, line)
        if lines[line - 1][:1].isspace() and source.language == "python":
            symbol = enclosing(outline(source, self._cache), line)
            if owner := symbol and (symbol.owner if symbol.short_name == lead.name else symbol.name):
                reason += f", in {owner}"
        text = textwrap.dedent("\n".join(clip(lines[number - 1], SNIPPET_WIDTH) for number in span))
        rows = [f" {row}" for row in _DOCSTRING.sub(r'\1"""', text).split("\n") if row.strip()]
        return span, Snippet(
            source.path, span.start, reason, "\n".join(rows[:most] + [" …"] * (len(rows) > most))
        )

    def _members(self, source: Source, lead: Lead) -> Snippet | None:
        classes = [symbol for symbol in outline(source, self._cache) if symbol.kind == "class"]
        if not (owner := enclosing(classes, lead.place.line)):
            return None
        body = safe_lines(source)[owner.line - 1 : owner.end_line]
        names = sorted({"".join(groups) for groups in _MEMBER.findall("\n".join(body))})
        if len(names) > MAX_MEMBERS or any(
            re.search(rf"self\.{lead.name}\b[^=(]*=[^=]", row) for row in body
        ):
            return None
        first = next((row for row in body if row.lstrip().startswith("class ")), "")
        text = f" {clip(first.strip(), SNIPPET_WIDTH)}\n     # inherited members aside: {', '.join(names)}"
        return Snippet(source.path, owner.line, f"does not define {lead.name}", text)


def _around(lines: Sequence[str], line: int) -> range:
    """A few lines on each side, but not past a blank one."""
    start = end = line
    while start > max(line - 2, 1) and lines[start - 2].strip():
        start -= 1
    while end < min(line + 4, len(lines)) and lines[end].strip():
        end += 1
    return range(start, end + 1)


def _extent(lines: Sequence[str], line: int, most: int) -> range:
    """A definition's lines, by their indentation, which needs no parser."""
    start, depth = line, indentation(lines[line - 1])
    if lines[line - 1].lstrip().startswith("}"):  # the name of a typedef comes last
        above = (n for n in range(line - 1, max(line - most, 0), -1) if "typedef" in lines[n - 1])
        return range(next(above, line), line + 1)
    while start > 1 and lines[start - 2].lstrip().startswith(("@", "template")):
        start -= 1
    end = line
    for number, text in enumerate(lines[line : line + most], start=line + 1):
        last = lines[end - 1]
        if indentation(last) <= depth and _CLOSES.search(last):
            break
        if text.strip():
            if indentation(text) <= depth and not _BELONGS.match(text):
                break
            end = number
    return range(start, end + 1)
