"""What the model's review costs in prompt tokens, and what reaches the model. A scripted server answers.

    python -m benchmarks.model_tokens django
    python -m benchmarks.model_tokens cases --repos DIR bugs.json ordinary.json

Tokens are o200k_base, so this needs tiktoken; LiteLLM ships the encoding, for TIKTOKEN_CACHE_DIR.
Case files are those of review_score.py.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tiktoken

from app.cli.review_model import LocalAccount
from app.clients.model import ModelClient
from app.config.model_settings import ModelSettings
from app.config.review_policy import ReviewPolicy
from app.demo.model_server import ModelServer, Request
from app.domain.change import Change
from app.domain.review import Review
from app.git.diff import changed_files
from app.git.repository import Repository
from app.review.context import Snapshot
from app.review.engine import Reviewer
from app.review.model.reader import ModelReader
from app.review.secrets import mask_secrets
from app.review.source import Source
from app.review.syntax.symbols import symbols_of
from benchmarks.django_workload import SIZES, Workload, load_workload
from benchmarks.model_script import talkative
from benchmarks.review_score import find_repository, label


def tokens(requests: Sequence[Request]) -> int:
    encoding = tiktoken.get_encoding("o200k_base")
    return sum(len(encoding.encode_ordinary(request.text)) for request in requests)


@dataclass
class Bench:
    server: ModelServer
    reviewer: Reviewer
    scratch: Path
    policy: ReviewPolicy

    def review(self, repository: Repository, change: Change, pull: str) -> tuple[Review, list[Request]]:
        """With default settings. Reviews of the same `pull` share their answers."""
        settings = ModelSettings(base_url=self.server.url, name="scripted")
        account = LocalAccount(self.scratch / pull, settings.tokens_per_pull)
        with closing(ModelClient(settings)) as client:
            reader = ModelReader(settings, client, account)
            return self.reviewer.review(repository, change, self.policy, model=reader), self.server.take()


@contextmanager
def bench(policy: ReviewPolicy) -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ModelServer(talkative) as server,
        closing(Reviewer(Path(scratch) / "cache")) as reviewer,
    ):
        yield Bench(server, reviewer, Path(scratch), policy)


def measure_django(run: Bench, workload: Workload) -> None:
    for size in SIZES:
        change = workload.change(workload.files(size))
        review, requests = run.review(workload.repository, change, str(size))
        calls = Counter(request.purpose for request in requests)
        parts = {
            purpose: (count, tokens([r for r in requests if r.purpose == purpose]))
            for purpose, count in calls.items()
        }
        assert review.model
        print(f"{size} files: {review.model.files_read} read, {tokens(requests):,} tokens")
        print(f"  calls and tokens: {parts}")
        print(
            f"  added lines that reached the model: {added_lines_seen(workload.repository, change, requests)}"
        )
    files = workload.files(30)
    costs = []
    for number, (path, text) in enumerate(files.items()):
        for place, pushed in enumerate(one_line_more(workload, path, text)):
            line = f"pushed_{number}_{place} = True"
            change = workload.change(files | {path: pushed.replace(b"PUSHED", line.encode())})
            requests = run.review(workload.repository, change, "30")[1]
            assert any(line in request.user for request in requests), path
            costs.append(tokens(requests))
    median = statistics.median(costs)
    print(f"One-line push, at {len(costs)} places in 30 files: median {median:,.0f}, max {max(costs):,}")
    moved = workload.commit(workload.base, workload.files(60, skip=300))
    requests = run.review(workload.repository, workload.change(files, moved), "30")[1]
    print(f"Rebase over 60 other changed files: {len(requests)} calls")


def one_line_more(workload: Workload, path: str, text: bytes) -> Iterator[bytes]:
    """At the end of the file, and within its largest change."""
    yield text + b"PUSHED\n"
    hunk = max(workload.change({path: text}).files[0].hunks, key=lambda hunk: len(hunk.new))
    lines, at = text.split(b"\n"), hunk.new.start - 1 + len(hunk.new) // 2
    indent = re.split(rb"\S", next((line for line in lines[at:] if line.strip()), b""))[0]
    yield b"\n".join([*lines[:at], indent + b"# PUSHED", *lines[at:]])


def added_lines_seen(repository: Repository, change: Change, requests: Sequence[Request]) -> str:
    sources = Snapshot(repository, change.head).read(file.path for file in change.files)
    seen = [
        number in shown
        for file in change.files
        if (shown := lines_shown(sources[file.path], requests)) is not None
        for number in file.added_lines
    ]
    return f"{sum(seen):,} of {len(seen):,}"


def lines_shown(source: Source, requests: Sequence[Request]) -> set[int]:
    """Counted from the prompts' headings, and only where the text is the file's own."""
    shown, lines = set(), mask_secrets(source.text).split("\n")
    for request in requests:
        number = 0
        for row in request.changes.get(source.path, "").split("\n") if request.purpose == "find" else ():
            if heading := re.match(r"@@ line (\d+)", row):
                number = int(heading[1])
            elif row[:1] in (" ", "+"):
                if row[1:].rstrip() == lines[number - 1].rstrip():
                    shown.add(number)
                number += 1
    return shown


def needed_lines(source: Source, first: int, last: int) -> set[int]:
    """The faulty lines and their functions, found by the checks' parsers, or in a script by its last line."""
    spans = [(s.line, s.end_line) for s in symbols_of(source) if s.kind not in ("class", "variable", "type")]
    if source.language in ("shell", "cmake"):
        starts = [
            n
            for n, line in enumerate(source.lines, 1)
            if re.match(r"function\b|macro\b|(?!end)\w+ *\(\)", line)
        ]
        ends = [n for n, line in enumerate(source.lines, 1) if re.match(r"\}|endfunction|endmacro", line)]
        spans = [(start, min((end for end in ends if end > start), default=start)) for start in starts]
    around = [span for span in spans if span[0] <= last and first <= span[1]]
    numbers = {number for start, end in [(first, last), *around] for number in range(start, end + 1)}
    return {number for number in numbers if source.lines[number - 1].strip()}


def measure_cases(run: Bench, cases: list[dict[str, Any]], repositories: Path, prompts: Path | None) -> None:
    costs, reached, unread = [], [], 0
    for case in cases:
        repository = Repository(find_repository(repositories, case["repo"]))
        head, base = case["commit"], repository.resolve(f"{case['commit']}^1") or ""
        title, _, description = repository.commits(base, head)[-1].message.partition("\n")
        change = Change(base, head, changed_files(repository, base, head), title, description)
        review, requests = run.review(repository, change, f"{head}-{len(costs)}")
        costs.append(tokens(requests))
        if review.model and review.model.files_unread:
            unread += 1
            notes = Counter(file.note.en for file in review.files if file.note and "model" in file.note.en)
            print(f"UNREAD {label(case)}: {dict(notes)}")
        if "lines" in case:
            source = Snapshot(repository, head).read([case["path"]])[case["path"]]
            needed = needed_lines(source, *case["lines"])
            missing = min((needed - lines_shown(source, [request]) for request in requests), key=len)
            reached.append(not missing)
            if missing:
                print(f"MISSED {label(case)} {case['path']}: {len(missing)} of {len(needed)} lines")
            if prompts:
                best = min(requests, key=lambda request: len(needed - lines_shown(source, [request])))
                (prompts / f"{head[:10]}-{case['lines'][0]}.txt").write_text(best.text)
    deciles = statistics.quantiles(costs, n=10, method="inclusive")
    print(f"Prompt tokens: median {deciles[4]:,.0f}, p90 {deciles[8]:,.0f}, max {max(costs):,}")
    print(f"Commits with every file read: {len(costs) - unread} of {len(costs)}")
    if reached:
        print(f"Faulty lines and their whole function in one prompt: {sum(reached)} of {len(reached)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workload", choices=["django", "cases"])
    parser.add_argument("files", nargs="*", type=Path, help="case files")
    parser.add_argument("--repos", type=Path, help="as for review_score.py")
    parser.add_argument("--prompts", type=Path, help="a folder to save each known bug's prompt in")
    parser.add_argument(
        "--skip-check", action="append", default=[], help="such as python.types, to save time"
    )
    options = parser.parse_intermixed_args()
    with bench(ReviewPolicy(ignore_rules=tuple(options.skip_check))) as run:
        if options.workload == "django":
            measure_django(run, load_workload())
        for file in options.files:
            print(f"== {file}")
            measure_cases(run, json.loads(file.read_text()), options.repos, options.prompts)


if __name__ == "__main__":
    main()
