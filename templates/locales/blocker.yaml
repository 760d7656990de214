# What stands between a pull request and its merge. Each gives the reason and the remedy.
broken_file:
  en: "{place:code} is broken, so nothing can merge: {problem}. A pull request that only repairs it needs `/approve` from a repository admin."
  zh: "{place:code} 有误，所有 PR 都无法合入：{problem}。请提交一个只修复该文件的 PR，由仓库管理员 `/approve`。"
breaks_file:
  en: "This change would leave {place:code} broken: {problem}. Please fix it."
  zh: "合入后 {place:code} 将无法使用：{problem}。请修正。"
repair:
  en: This repairs a broken policy or ownership file, and needs `/approve` from a repository admin.
  zh: 本 PR 修复有误的策略或权限文件，需要仓库管理员 `/approve`。
draft:
  en: This is work in progress. Take `[WIP]` out of the title, or mark it ready for review.
  zh: 本 PR 仍是草稿。请去掉标题中的 `[WIP]`，或将其标记为可审查。
conflicts:
  en: "It conflicts with {target:code} in {paths:code}. Rebase it, or merge {target:code} into it."
  zh: "与 {target:code} 存在冲突：{paths:code}。请变基，或合并 {target:code}。"
open_threads:
  en: The forge will not merge while review threads are open. Please resolve them.
  zh: 仍有未解决的检视意见，平台不允许合入。请先解决。
hold:
  en: "{who:code} has put it on hold. They, or a committer, can lift that with `/hold cancel`."
  zh: "{who:code} 已暂缓合入。本人或 committer 可用 `/hold cancel` 解除。"
hold_because:
  en: "{who:code} has put it on hold: {reason}. They, or a committer, can lift that with `/hold cancel`."
  zh: "{who:code} 已暂缓合入：{reason}。本人或 committer 可用 `/hold cancel` 解除。"
changes_requested:
  en: "{who:code} has requested changes. That stands until they approve or vote, or the review is dismissed."
  zh: "{who:code} 要求修改。需由其本人批准或投票，或撤销该检视。"
needs_issue:
  en: "No issue is linked. Link one, as with `Fixes #12` in the description; or a committer can comment `/remove-needs-issue`."
  zh: "尚未关联 issue。请关联（例如在描述中写 `Fixes #12`），或由 committer 评论 `/remove-needs-issue`。"
votes:
  en: "{module:code} needs {count} more {command:code}."
  zh: "{module:code} 还需要 {count} 个 {command:code}。"
too_few_voters:
  en: "{module:code} needs {count} more {command:code}, but too few people besides the author can give it. Name more owners on the target branch; or, as a solo maintainer, put `votes: {{self_approval: true}}` in `.menshen.yaml` there."
  zh: "{module:code} 还需要 {count} 个 {command:code}，但除作者外有权投票的人不够。请在目标分支补充负责人；独自维护的仓库可在目标分支的 `.menshen.yaml` 中写入 `votes: {{self_approval: true}}`。"
too_few_pushers:
  en: "{module:code} needs {count} more {command:code} from someone other than the author who can push. A solo maintainer can put `votes: {{self_approval: true}}` in `.menshen.yaml` on the target branch."
  zh: "{module:code} 还需要 {count} 个 {command:code}，须来自作者以外有推送权限的人。独自维护的仓库可在目标分支的 `.menshen.yaml` 中写入 `votes: {{self_approval: true}}`。"
more_modules:
  en: "More modules need votes: {count}. See the table."
  zh: "另有 {count} 个模块缺少投票，详见下表。"
keeper:
  en: "It needs `/merge` from a keeper of the branch: {who:code}."
  zh: "需要分支守护者评论 `/merge`：{who:code}。"
keeper_admin:
  en: It needs `/merge` from a keeper. The branch has none, so a repository admin stands in.
  zh: 需要分支守护者评论 `/merge`。该分支未配置守护者，由仓库管理员代行。
frozen:
  en: "{target:code} is frozen: {reason}. `/merge` from a keeper (or an admin, if it has none) lets this one through."
  zh: "{target:code} 已冻结：{reason}。分支守护者（未配置时为管理员）评论 `/merge` 可放行本 PR。"
frozen_until:
  en: "{target:code} is frozen until {until}: {reason}. `/merge` from a keeper (or an admin, if it has none) lets this one through."
  zh: "{target:code} 冻结至 {until}：{reason}。分支守护者（未配置时为管理员）评论 `/merge` 可放行本 PR。"
label_missing:
  en: "It needs the label {label:code}."
  zh: "需要标签 {label:code}。"
label_from:
  en: "It needs the label {label:code}, set by {who:code}."
  zh: "需要由 {who:code} 添加标签 {label:code}。"
label_held:
  en: "The label {label:code} blocks it, until {who:code} takes that off."
  zh: "标签 {label:code} 阻止合入，需由 {who:code} 移除。"
label_blocks:
  en: "The label {label:code} blocks it, until that is taken off."
  zh: "标签 {label:code} 阻止合入，移除后方可合入。"
review_running:
  en: The code review has not finished. If it seems stuck, comment `/review`.
  zh: 代码审查尚未完成。如长时间无结果，请评论 `/review`。
review_failed:
  en: "The code review could not finish {checks:code}. Comment `/review` to run it again."
  zh: "代码审查未能完成 {checks:code}。请评论 `/review` 重新运行。"
findings:
  en: "Blocking findings in the code review: {count} ({ids:code}). Fix them, or ask a committer for `/review dismiss <id>`."
  zh: "代码审查有 {count} 个阻塞问题（{ids:code}）。请修复，或请 committer 评论 `/review dismiss <id>`。"
no_ci:
  en: "No CI result has passed for this commit. If the repository has no CI, put `ci: {{required: false}}` in `.menshen.yaml` on the target branch."
  zh: "当前提交还没有通过的 CI 结果。如果仓库没有 CI，请在目标分支的 `.menshen.yaml` 中写入 `ci: {{required: false}}`。"
ci_waiting:
  en: "{pipeline:code} has not run on this commit. Comment {command:code} to start it."
  zh: "{pipeline:code} 尚未在当前提交上运行。请评论 {command:code} 启动。"
ci_missing:
  en: "No result yet from {jobs:code}. If it will not run on this commit, an admin can `/override {pipeline} <reason>`."
  zh: "{jobs:code} 尚无结果。如果它不会在当前提交上运行，管理员可评论 `/override {pipeline} <原因>`。"
ci_running:
  en: "CI is running: {jobs:code}."
  zh: "CI 正在运行：{jobs:code}。"
ci_failed:
  en: "CI failed: {jobs:code}. Push a fix, or comment {retry:code}."
  zh: "CI 未通过：{jobs:code}。请推送修复，或评论 {retry:code} 重试。"
ci_failed_on_forge:
  en: "CI failed: {jobs:code}. Push a fix, or run it again where it ran."
  zh: "CI 未通过：{jobs:code}。请推送修复，或到 CI 系统中重新运行。"
ci_stopped:
  en: "{pipeline:code} was stopped. Comment {command:code} to start it again."
  zh: "{pipeline:code} 已停止。请评论 {command:code} 重新启动。"
ci_timed_out:
  en: "CI timed out, with no result from {jobs:code}. Comment {retry:code}."
  zh: "CI 超时，{jobs:code} 未上报结果。请评论 {retry:code} 重试。"
ci_timed_out_on_forge:
  en: "CI timed out, with no result from {jobs:code}. Run it again where it ran, or an admin can `/override {pipeline} <reason>`."
  zh: "CI 超时，{jobs:code} 未上报结果。请到 CI 系统中重新运行，或由管理员评论 `/override {pipeline} <原因>`。"
ci_expired:
  en: "The pass of {pipeline:code} has expired. Please compile again: comment {command:code}."
  zh: "{pipeline:code} 的通过结果已过期，请重新编译：评论 {command:code}。"
ci_expired_on_forge:
  en: The CI pass has expired. Please compile again, where it ran or by pushing a rebase.
  zh: CI 的通过结果已过期，请重新编译：到 CI 系统中重新运行，或变基后推送。
docs_failed:
  en: "{pipeline:code} failed. The code review lists what to fix in the Markdown files."
  zh: "{pipeline:code} 未通过。Markdown 文件中需要修改之处见代码审查。"
settling:
  en: Everything has passed. It will merge in a moment, unless another check appears.
  zh: 所有条件均已满足。稍候如无新的检查出现，即自动合入。
paused:
  en: "Merging into this branch is paused: {reason}. It will merge by itself when an admin resumes."
  zh: "该分支已暂停合入：{reason}。管理员恢复后将自动合入。"
merge_refused:
  en: "The forge refused to merge: {reason}. Once that is mended, comment `/check-pr`."
  zh: "平台拒绝合入：{reason}。处理后请评论 `/check-pr`。"
forge_behind:
  en: The forge has announced a push that it does not show yet. This clears in a few seconds.
  zh: 平台已通知有新的推送，但尚未同步完成，几秒后自动恢复。
