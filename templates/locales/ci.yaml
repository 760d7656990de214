# States of pipelines and jobs, and the notes beside them.
waiting: {en: ⚪ not started, zh: ⚪ 未开始}
running: {en: 🟡 running, zh: 🟡 运行中}
passed: {en: ✅ passed, zh: ✅ 通过}
failed: {en: ❌ failed, zh: ❌ 失败}
stopped: {en: ⏹️ stopped, zh: ⏹️ 已停止}
timed_out: {en: ❌ timed out, zh: ❌ 超时}
expired: {en: ⌛ expired, zh: ⌛ 已过期}
skipped: {en: ⏭️ skipped, zh: ⏭️ 跳过}
overridden: {en: ⚠️ overridden, zh: ⚠️ 已豁免}
overridden_by:
  en: "Waived for this commit by {who:code}: {reason}"
  zh: "{who:code} 已对当前提交豁免：{reason}"
filtered: {en: It does not apply to these files or this branch., zh: 不适用于本次变更的文件或目标分支。}
no_docs: {en: There are no documents to check., zh: 没有需要检查的文档文件。}
docs_findings:
  en: "Findings in Markdown files: {count}."
  zh: "Markdown 文件中有 {count} 个问题。"
docs_unread:
  en: The Markdown checks did not finish. Comment `/review`.
  zh: Markdown 检查未能完成，请评论 `/review`。
queued: {en: Waiting for a free machine., zh: 正在等待空闲的构建机。}
runner_down:
  en: "The runner is not answering ({error}). Menshen keeps trying."
  zh: "runner 未响应（{error}），门神会继续重试。"
runner_refused:
  en: "The runner did not take it ({error})."
  zh: "runner 未接受该任务（{error}）。"
target_moved:
  en: "The target branch has gained {count} or more commits since."
  zh: "此后目标分支已新增至少 {count} 个提交。"
