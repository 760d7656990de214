"""A review for a terminal, for scripts, and for code-scanning tools."""

import json
import re
from collections import Counter
from dataclasses import asdict
from urllib.parse import quote

from typer import style

from app.domain.review import FileStatus, Finding, Priority, Review, Summary
from app.domain.text import Language, Phrase

MAX_NOTES = 20

_COLOURS = {Priority.P0: "red", Priority.P1: "red", Priority.P2: "yellow", Priority.P3: "cyan"}
_LEVELS = {Priority.P0: "error", Priority.P1: "error", Priority.P2: "warning", Priority.P3: "note"}
# Reviewed text must not be able to move the cursor or reorder a line.
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STATUSES = {
    FileStatus.CLEAN: Phrase("with nothing found", "未发现问题"),
    FileStatus.FINDINGS: Phrase("with findings", "有问题"),
    FileStatus.PARTIAL: Phrase("partly reviewed", "部分审查"),
    FileStatus.SKIPPED: Phrase("skipped", "已跳过"),
}
_RISKS = {"high": "高", "medium": "中", "low": "低", "unknown": "未知"}


def as_terminal(review: Review, language: Language) -> str:
    def say(en: str, zh: str) -> str:
        return Phrase(en, zh).in_language(language)

    lines = [style(say("Summary", "变更摘要"), bold=True)]
    lines += map(_plain, _summary_lines(review.summary, language))
    if not review.files:
        return "\n".join(lines)
    lines += ["", style(say("Code review", "代码审查"), bold=True)]
    for finding in review.findings:
        lines += [*_finding_lines(finding, language), ""]
    notes = [(file, file.note) for file in review.files if file.note]
    for file, note in sorted(notes, key=lambda pair: pair[0].status)[:MAX_NOTES]:
        status = _STATUSES[file.status].in_language(language)
        lines.append(style(_plain(f"{file.path}: {status} ({note.in_language(language)})"), dim=True))
    lines += _model_lines(review, language)
    statuses = Counter(file.status for file in review.files)
    files = [(statuses[status], words) for status, words in _STATUSES.items() if statuses[status]]
    lines.append(
        say(
            "Files: " + ", ".join(f"{count} {words.en}" for count, words in files),
            "文件：" + "，".join(f"{count} 个{words.zh}" for count, words in files),
        )
    )
    counts = "  ".join(f"{p} × {sum(f.priority == p for f in review.findings)}" for p in Priority)
    risk = say(f"Overall risk: {review.risk}", f"总体风险：{_RISKS[review.risk]}")
    return "\n".join([*lines, style(f"{counts}  {risk}", bold=True)])


def as_json(review: Review, language: Language) -> str:
    def say(phrase: Phrase | None) -> str | None:
        return phrase.in_language(language) if phrase else None

    return _dump(
        {
            "base": review.base,
            "head": review.head,
            "summary": "\n".join(_summary_lines(review.summary, language)),
            "risk": review.risk,
            "findings": [
                vars(f) | {"message": say(f.message), "remedy": say(f.remedy)} for f in review.findings
            ],
            "files": [
                vars(file) | {"note": say(file.note), "remark": say(file.remark)} for file in review.files
            ],
            "failed_checks": review.failed,
            "skills": review.skills,
            "skill_faults": [str(fault) for fault in review.skill_faults],
            "model": asdict(review.model) if review.model else None,
        }
    )


def as_sarif(review: Review, language: Language) -> str:
    rules = [{"id": rule} for rule in sorted({finding.rule for finding in review.findings})]
    notifications = [
        {
            "level": "warning",
            "message": {"text": file.note.in_language(language)},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(file.path)}}}],
        }
        for file in review.files
        if file.note and file.status == FileStatus.PARTIAL
    ]
    run = {
        "tool": {"driver": {"name": "Menshen", "rules": rules}},
        "invocations": [
            {"executionSuccessful": not review.failed, "toolExecutionNotifications": notifications}
        ],
        "results": [_sarif_result(finding, language) for finding in review.findings],
    }
    return _dump(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def _sarif_result(finding: Finding, language: Language) -> dict[str, object]:
    artifact = {"uri": quote(finding.path)}
    region = {"startLine": finding.line, "endLine": finding.end_line}
    sentences = (phrase.in_language(language) for phrase in (finding.message, finding.remedy) if phrase)
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.priority],
        "message": {"text": " ".join(sentences)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"menshen/v1": finding.id},
        "properties": {"priority": finding.priority, "confidence": finding.confidence},
    }
    if finding.suggestion is not None:
        replacement = {"deletedRegion": region, "insertedContent": {"text": finding.suggestion}}
        result["fixes"] = [
            {"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}
        ]
    return result


def _summary_lines(summary: Summary, language: Language) -> list[str]:
    colon = Phrase(": ", "：").in_language(language)
    return [
        summary.paragraph.in_language(language),
        *(
            f"- {p.label.in_language(language)}{colon}{p.detail.in_language(language)}"
            for p in summary.changes
        ),
    ]


def _model_lines(review: Review, language: Language) -> list[str]:
    remarks = [f"{file.path}: {file.remark.in_language(language)}" for file in review.files if file.remark]
    lines = [*remarks[:MAX_NOTES], *(f"⚠️ {fault}" for fault in review.skill_faults)]
    if review.skills:
        lines.append(f"🧩 {', '.join(review.skills)}")
    if use := review.model:
        read = f"{use.files_read}/{use.files_read + use.files_unread}"
        cost = Phrase(
            "{name} read {read} files: {calls} calls, {tokens:,} tokens",
            "{name} 阅读了 {read} 个文件：{calls} 次调用，{tokens:,} 个 token",
        )
        lines.append(
            cost.format(name=use.name, read=read, calls=use.usage.calls, tokens=use.usage.tokens).in_language(
                language
            )
        )
    return list(map(_plain, lines))


def _finding_lines(finding: Finding, language: Language) -> list[str]:
    badge = style(finding.priority, fg=_COLOURS[finding.priority], bold=True)
    place = style(_plain(f"{finding.path}:{finding.line}"), bold=True)
    lines = [f"{badge} {place} {style(f'{finding.rule} ({finding.confidence})', dim=True)}"]
    lines.append(f"   {_plain(finding.message.in_language(language))}")
    for number, line in enumerate(finding.quote.split("\n") if finding.quote else (), start=finding.line):
        lines.append(style(f"{number:>7} │ ", dim=True) + _plain(line))
    for line in finding.suggestion.split("\n") if finding.suggestion else ():
        lines.append(style(f"{'+':>7} │ {_plain(line)}", fg="green"))
    if finding.remedy:
        lines.append(f"   → {_plain(finding.remedy.in_language(language))}")
    return lines


def _plain(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def _dump(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2)
