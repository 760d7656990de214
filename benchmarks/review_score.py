"""Score the reviewer on commits of real repositories.

    python benchmarks/review_score.py --repos DIR bugs.json ordinary.json

A case file is a JSON list. Each case has `repo` (owner/name) and `commit`, and may have `base` (otherwise
the first parent). A case with `path`, `lines` and `what` is a known bug; any other measures noise.
A finding near a bug is printed beside the bug's description: only reading both tells whether it is a hit.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from app.domain.change import Change
from app.domain.review import Finding
from app.git.diff import changed_files
from app.git.repository import Repository
from app.review.cache import Cache
from app.review.check import all_checks
from app.review.context import load_context

NEAR_LINES = 2
Record = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    case: Record
    findings: list[Record]
    seconds: float
    cpu_seconds: float
    model: Record | None


def find_repository(folder: Path, name: str) -> Path:
    flat = name.replace("/", "+")
    for candidate in (folder / flat / "repo", folder / flat, folder / name):
        if candidate.is_dir():
            return candidate
    raise FileNotFoundError(f"no copy of {name} in {folder}")


def review_with_command(path: Path, base: str, head: str, cache: Path, config: Path | None) -> Record:
    program = Path(sys.executable).with_name("menshen")
    command = [str(program), "review", f"{base}..{head}", "--repo", str(path)]
    command += ["--config", str(config)] if config else []
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    done = subprocess.run([*command, "--format", "json"], capture_output=True, check=True, env=environment)
    return dict(json.loads(done.stdout))


def review_with_checks(path: Path, base: str, head: str, cache: Path, patterns: list[str]) -> list[Record]:
    repository = Repository(path)
    change = Change(base, head, changed_files(repository, base, head))
    context = load_context(repository, change, Cache(cache))
    findings = []
    for check in all_checks():
        files = [file for file in context.files if check.reads(file.path)]
        if files and any(fnmatch(check.name, pattern) for pattern in patterns):
            findings += [result for result in check.run(context, files) if isinstance(result, Finding)]
    return [vars(finding) | {"message": finding.message.en} for finding in findings]


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def review(case: Record, repositories: Path, checks: list[str] | None, config: Path | None) -> Outcome:
    """Each case starts with an empty cache."""
    path = find_repository(repositories, case["repo"])
    head = case["commit"]
    base = case.get("base") or Repository(path).resolve(f"{head}^1")
    if not base:
        raise LookupError("the commit or its parent is not in this copy")
    with tempfile.TemporaryDirectory() as cache:
        started, cpu_started = time.perf_counter(), cpu_seconds()
        if checks:
            result: Record = {"findings": review_with_checks(path, base, head, Path(cache), checks)}
        else:
            result = review_with_command(path, base, head, Path(cache), config)
        times = time.perf_counter() - started, cpu_seconds() - cpu_started
        return Outcome(case, result["findings"], *times, result.get("model"))


def label(case: Record) -> str:
    return f"{case['repo']}@{case['commit'][:10]}"


def describe(finding: Record) -> str:
    return "{priority} {rule} {path}:{line} {message}".format(**finding)


def is_near(finding: Record, case: Record) -> bool:
    first, last = case["lines"]
    overlaps = finding["line"] <= last + NEAR_LINES and finding["end_line"] >= first - NEAR_LINES
    return bool(finding["path"] == case["path"] and overlaps)


def print_hits(outcomes: list[Outcome], verbose: bool) -> None:
    located = 0
    for outcome in outcomes:
        case = outcome.case
        near = [finding for finding in outcome.findings if is_near(finding, case)]
        located += bool(near)
        if near or verbose:
            print(f"{'NEAR' if near else 'MISS'} {label(case)} {case['path']}:{case['lines']} {case['what']}")
            for finding in outcome.findings if verbose else near:
                print(f"  {'=>' if finding in near else '  '} {describe(finding)}")
    print(f"Bugs with a finding within {NEAR_LINES} lines: {located} of {len(outcomes)}")


def print_noise(outcomes: list[Outcome], verbose: bool) -> None:
    by_rule = defaultdict(list)
    for outcome in outcomes:
        for finding in outcome.findings:
            by_rule[finding["rule"]].append((label(outcome.case), finding))
    for rule, found in sorted(by_rule.items()):
        print(f"{rule}: {len(found)} findings on {len({commit for commit, _ in found})} commits")
        for commit, finding in found if verbose else ():
            print(f"    {commit} {describe(finding)}")
    for name, lightest in (("a P0-P2 finding", "P2"), ("any finding", "P3")):
        count = sum(any(found["priority"] <= lightest for found in each.findings) for each in outcomes)
        print(f"Ordinary commits with {name}: {count} of {len(outcomes)} ({count / len(outcomes):.1%})")


def print_times(outcomes: list[Outcome]) -> None:
    for name, times in (
        ("Wall", [outcome.seconds for outcome in outcomes]),
        ("CPU", [outcome.cpu_seconds for outcome in outcomes]),
    ):
        deciles = statistics.quantiles(times, n=10, method="inclusive") if len(times) > 1 else times * 9
        print(f"{name} seconds: p50 {deciles[4]:.2f}, p90 {deciles[8]:.2f}, max {max(times):.2f}")
    slowest = sorted(outcomes, key=lambda outcome: -outcome.cpu_seconds)[:3]
    print(f"Slowest: {', '.join(label(each.case) for each in slowest)}; load {os.getloadavg()[0]:.1f}")


def print_model_use(uses: list[Record]) -> None:
    for name in ("prompt_tokens", "answer_tokens", "calls"):
        counts = [use["usage"][name] for use in uses]
        print(
            f"Model {name.replace('_', ' ')}: median {statistics.median(counts):,.0f}, total {sum(counts):,}"
        )
    read, unread = (sum(use[name] for use in uses) for name in ("files_read", "files_unread"))
    print(f"Files that the model read: {read} of {read + unread}")


def is_chosen(case: Record, words: list[str] | None) -> bool:
    text = f"{case['repo']}@{case['commit']} {case.get('path', '')}"
    return not words or any(word in text for word in words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="case files")
    parser.add_argument("--repos", type=Path, required=True, help="holds owner/name or owner+name[/repo]")
    parser.add_argument("--config", type=Path, help="a menshen.yaml, to score the model that it names too")
    parser.add_argument("--check", action="append", help="run only checks like 'cpp.*', in this process")
    parser.add_argument("--case", action="append", help="only cases whose repo, commit or path has this")
    parser.add_argument("--verbose", "-v", action="store_true", help="print every finding and every miss")
    options = parser.parse_args()
    for file in options.files:
        print(f"== {file}")
        outcomes = []
        for case in json.loads(file.read_text()):
            if is_chosen(case, options.case):
                try:
                    outcomes.append(review(case, options.repos, options.check, options.config))
                except Exception as error:
                    print(f"NOT SCORED {label(case)}: {error!r}", flush=True)
        if bugs := [outcome for outcome in outcomes if "lines" in outcome.case]:
            print_hits(bugs, options.verbose)
        if ordinary := [outcome for outcome in outcomes if "lines" not in outcome.case]:
            print_noise(ordinary, options.verbose)
        if outcomes:
            print_times(outcomes)
        if uses := [outcome.model for outcome in outcomes if outcome.model]:
            print_model_use(uses)


if __name__ == "__main__":
    main()
