# The command guide: one entry for each command, and one for each group of people who may use one.
heading_command: {en: Command, zh: 命令}
heading_who: {en: Who, zh: 谁可以用}
heading_effect: {en: Effect, zh: 作用}

who_anyone: {en: anyone, zh: 任何人}
who_participant: {en: "the author, members", zh: 作者、仓库成员}
who_stakeholder: {en: "the author, owners, people who can push", zh: 作者、模块负责人、有推送权限的人}
who_author_or_pusher: {en: "the author, people who can push", zh: 作者、有推送权限的人}
who_maintainer: {en: "committers and people who can push, but not the author", zh: 作者以外的 committer、有推送权限的人}
who_admin: {en: repository admins, zh: 仓库管理员}
who_reviewer: {en: "reviewers, committers", zh: reviewer、committer}
who_committer: {en: committers, zh: committer}
who_keeper: {en: branch keepers, zh: 分支守护者}
who_starter: {en: "the author and members, unless the policy says otherwise", zh: 作者、仓库成员（策略可调整）}

lgtm: {en: Says that you have reviewed your modules., zh: 表示你负责的模块已审查通过。}
approve: {en: "Asks for the merge, and is an lgtm too.", zh: 同意合入，同时计为 lgtm。}
hold: {en: Stops the merge until it is lifted., zh: 暂缓合入，直至解除。}
merge: {en: "Gives the keeper's consent, also during a freeze.", zh: 分支守护者同意合入，冻结期间也可放行。}
compile: {en: Starts CI. A pipeline's own name works too., zh: 启动流水线，也可直接评论流水线名称。}
retry: {en: "Runs the failed jobs again, or one of them.", zh: 重试所有失败任务，或指定的一个。}
stop: {en: Stops CI., zh: 停止流水线。}
override: {en: Waives one pipeline for this commit., zh: 对当前提交豁免一条流水线。}
review: {en: Runs the code review again., zh: 重新进行代码审查。}
review dismiss:
  en: Marks a finding, or the `summary`, as incorrect. The author cannot dismiss one that blocks.
  zh: 驳回有误的问题或摘要（`summary`）。作者不能驳回阻塞问题。
check-pr: {en: "Checks everything afresh, and says what is missing.", zh: 重新检查所有条件，并列出缺少的项。}
check-cla: {en: Checks the CLA again., zh: 重新检查 CLA。}
check-issue: {en: Looks for linked issues again., zh: 重新检查关联的 issue。}
remove-needs-issue: {en: Waives the linked issue., zh: 豁免关联 issue 的要求。}
squash: {en: Merges this one as a single commit., zh: 本 PR 以压缩方式合入。}
rebase: {en: Merges this one by rebasing., zh: 本 PR 以变基方式合入。}
kind: {en: Adds the label `kind/<name>`., zh: 添加标签 `kind/<name>`。}
priority: {en: Adds the label `priority/<name>`., zh: 添加标签 `priority/<name>`。}
sig: {en: Adds the label `sig/<name>`., zh: 添加标签 `sig/<name>`。}
label: {en: Adds labels that the gate does not depend on., zh: 添加与合入条件无关的标签。}
assign: {en: "Assigns people, or yourself.", zh: 指派负责人，默认为自己。}
cc: {en: Requests reviews., zh: 邀请他人审查。}
cherry-pick:
  en: Opens a backport to each branch once this has merged. `/cherry-pick cancel` withdraws the request.
  zh: 本 PR 合入后，向各分支创建同步 PR。`/cherry-pick cancel` 可撤回请求。
help: {en: Shows this table., zh: 显示本表。}
