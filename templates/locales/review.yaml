colon: {en: ": ", zh: "："}
comma: {en: ", ", zh: "，"}
full_stop: {en: ". ", zh: "。"}

summary: {en: Summary, zh: 变更摘要}
main_changes: {en: Main changes, zh: 主要改动}
summary_hint:
  en: Incorrect? Comment `/review dismiss summary`.
  zh: 摘要有误？请评论 `/review dismiss summary`。

title: {en: Code review, zh: 代码审查}
counts:
  en: "**Findings** in {head:code}: P0 × {P0}, P1 × {P1}, P2 × {P2}, P3 × {P3}"
  zh: "**问题统计**（{head:code}）：P0 × {P0}，P1 × {P1}，P2 × {P2}，P3 × {P3}"
running:
  en: "Still running: {checks:code}. This comment will be updated."
  zh: "仍在运行：{checks:code}，完成后将更新本评论。"
failed:
  en: "Did not finish: {checks:code}. Their files are only partly reviewed."
  zh: "未能完成：{checks:code}，相关文件仅完成部分审查。"
findings: {en: Findings, zh: 已上报问题}
confidence: {en: "confidence {value}", zh: "置信度 {value}"}
remedy: {en: "Remedy: ", zh: 建议：}
fixed: {en: "✅ Fixed ({count})", zh: "✅ 已修复（{count}）"}
dismissed: {en: "Dismissed ({count})", zh: "已驳回（{count}）"}
more: {en: "…and {count} more.", zh: "……另有 {count} 项。"}
full_review: {en: See the full review, zh: 查看完整结果}

files: {en: "File by file ({count})", zh: "逐文件结果（{count}）"}
file_clean: {en: nothing found, zh: 未发现问题}
file_findings: {en: "findings: {count}", zh: "{count} 个问题"}
file_partial: {en: partly reviewed, zh: 部分审查}
file_skipped: {en: skipped, zh: 已跳过}
checks:
  en: "Checks run: {checks}."
  zh: "已运行的检查：{checks}。"

model_unread:
  en: "The model did not read {count} of {total} files in full. Each is marked below."
  zh: "{total} 个文件中有 {count} 个未被模型完整阅读，已在下方逐一标注。"
model_read:
  en: "Files read by {name:code}: {count}. The remarks on files and the `model.*` findings are its words, and may be wrong."
  zh: "{name:code} 阅读了 {count} 个文件。逐文件说明及 `model.*` 问题由模型生成，可能有误。"
skills:
  en: "Skills used in this review: {names:code}"
  zh: "本次 Review 已使用自定义 Skill：{names:code}"
skill_fault:
  en: "A skill was left out. {place:code}: {problem}"
  zh: "有 Skill 未能加载。{place:code}：{problem}"

risk_high:
  en: "**Overall risk: high.** Deal with the P0 and P1 findings before merging."
  zh: "**总体风险：高**。建议合入前先处理 P0、P1 问题。"
risk_medium:
  en: "**Overall risk: medium.** Look at the P2 findings before merging."
  zh: "**总体风险：中**。建议合入前确认 P2 问题。"
risk_low:
  en: "**Overall risk: low.** The checks found nothing above P3; they do not prove the logic right."
  zh: "**总体风险：低**。检查未发现 P0–P2 问题，但这不代表逻辑已被验证。"
risk_unknown:
  en: "**Overall risk: not known**, since some checks have not finished."
  zh: "**总体风险：未知**。部分检查尚未完成。"

kind: {en: Kind, zh: 类型}
count: {en: Count, zh: 数量}
blocking: {en: Blocking, zh: 阻塞}
advisory: {en: Advisory, zh: 建议}
blocks:
  en: "Blocks the merge: findings of {priority} or graver must be fixed, or dismissed by a reviewer."
  zh: "阻塞合入：{priority} 及以上的问题须修复，或由检视人驳回。"
blocks_unfinished:
  en: Blocks the merge until every check has finished.
  zh: 阻塞合入：须等所有检查完成。
passes:
  en: "Does not block: no finding is {priority} or graver."
  zh: "不阻塞合入：没有 {priority} 及以上的问题。"
comment_only: {en: Comment only, zh: 仅评论}
review_hint:
  en: Incorrect? Comment `/review dismiss` and the finding's id. Comment `/review` to run it again.
  zh: 误报？请评论 `/review dismiss` 加问题的 id。评论 `/review` 可重新审查。
finding_hint:
  en: Incorrect? Comment `/review dismiss {id}`.
  zh: 误报？请评论 `/review dismiss {id}`。
