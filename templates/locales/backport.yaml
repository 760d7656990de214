# The table on the original.
title: {en: Backports, zh: 分支同步}
branch: {en: Branch, zh: 目标分支}
pull: {en: Pull request, zh: PR}
state: {en: State, zh: 状态}
none: {en: None is asked for., zh: 暂无同步请求。}
asked: {en: ⏳ Waits for this pull request to merge, zh: ⏳ 等待本 PR 合入}
original_closed: {en: "🚫 Not made, since this pull request was closed", zh: 🚫 本 PR 已关闭，未同步}
opening: {en: ⏳ Being opened, zh: ⏳ 正在创建}
open: {en: 🔍 Open, zh: 🔍 已创建，待合入}
merged: {en: ✅ Merged, zh: ✅ 已合入}
closed: {en: 🚫 Closed without merging, zh: 🚫 已关闭，未合入}
conflict: {en: ❌ Conflicts, zh: ❌ 存在冲突}
present: {en: ✅ The change is already there, zh: ✅ 该分支已包含此改动}
no_branch: {en: ❌ There is no such branch, zh: ❌ 分支不存在}
near_branch:
  en: "❌ There is no such branch. Did you mean {names:code}?"
  zh: "❌ 分支不存在，是否想写 {names:code}？"
untraceable:
  en: ❌ The history does not tell which commits the merge added, so pick them by hand
  zh: ❌ 无法从历史中确定本 PR 合入了哪些提交，请手动同步
refused:
  en: "❌ The forge refused it: {reason}"
  zh: "❌ 代码托管平台拒绝了请求：{reason}"
conflicts_on: {en: "Conflicts on {target:code}", zh: "与 {target:code} 的冲突"}
more_paths: {en: "and {count} more", zh: "另有 {count} 个文件"}
by_hand:
  en: "Resolve the conflicts, run `git add` and `git cherry-pick --continue`, then push and open a pull request to {target:code}."
  zh: "解决冲突后执行 `git add` 和 `git cherry-pick --continue`，再推送并向 {target:code} 提交 PR。"

# Replies.
not_made:
  en: "No backport was opened for these branches. The **Backports** table has the details."
  zh: "以下分支未创建同步 PR，详见“分支同步”表格。"
not_made_conflict: {en: "{target:code}: it conflicts in {paths:code}.", zh: "{target:code}：{paths:code} 存在冲突。"}
not_made_present: {en: "{target:code} already has the change.", zh: "{target:code} 已包含此改动。"}
not_made_no_branch: {en: "{target:code} is not a branch here.", zh: "分支 {target:code} 不存在。"}
not_made_untraceable: {en: "{target:code} has to be done by hand.", zh: "{target:code} 需要手动同步。"}
not_made_refused: {en: "{target:code}: the forge refused it.", zh: "{target:code}：代码托管平台拒绝了请求。"}
repeated:
  en: "The backport to {targets:code} was already asked for. The **Backports** table shows how it stands."
  zh: "此前已请求同步到 {targets:code}，进展见“分支同步”表格。"
not_waiting:
  en: Only a backport that has been asked for and not yet opened can be cancelled. To drop an open one, close its pull request.
  zh: 只能取消已请求但尚未创建的同步。如已创建，请直接关闭对应的 PR。
too_many:
  en: "Name at most {limit} branches at a time, each of at most {length} characters."
  zh: "一次最多指定 {limit} 个分支，每个分支名不超过 {length} 个字符。"
enough:
  en: "A pull request can have at most {limit} backports. `/cherry-pick cancel` clears those that were never opened."
  zh: "每个 PR 最多同步 {limit} 次。`/cherry-pick cancel` 可清除尚未创建的请求。"

# A backport's description and review.
of: {en: "Backport of ", zh: "同步自 "}
credit:
  en: " to {target:code}. Written by {author:mention}, and asked for by {asker:code}."
  zh: "，目标分支 {target:code}。原作者 {author:mention}，由 {asker:code} 发起。"
same:
  en: "This is the same change as its original, #{original}. The checks below ran against this branch, and no model was asked."
  zh: "本 PR 与原 PR #{original} 的改动完全一致。以下检查基于本分支运行，未调用模型。"
differs:
  en: "This is not the same change as its original, #{original}. It differs in {count} of its files: {paths:code}."
  zh: "本 PR 与原 PR #{original} 的改动不一致，有 {count} 个文件不同：{paths:code}。"
