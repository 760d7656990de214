# Answers to commands, and the few other comments that the gate posts.
too_long:
  en: "This comment is over {limit} characters, so no command in it has run. Please give the command by itself."
  zh: "评论超过 {limit} 个字符，其中的命令均未执行。请单独发送命令。"
too_many:
  en: "This comment has over {limit} commands, so none has run."
  zh: "评论中的命令超过 {limit} 条，均未执行。"
too_fast:
  en: "That is {limit} comments with commands in ten minutes. For a while, further ones will get no reply and start nothing."
  zh: "十分钟内已有 {limit} 条含命令的评论。稍后的命令将暂不回复，也不会启动任务。"
swallowed:
  en: "{text:code} has not run, because it is part of a quotation or of HTML. Leave a blank line above it."
  zh: "{text:code} 位于引用或 HTML 之中，未执行。请在其上方空一行。"
near_miss:
  en: "{text:code} is not a command. Did you mean {meant:code}?"
  zh: "{text:code} 不是有效命令，是否想输入 {meant:code}？"
needs_space:
  en: "{command:code} has not run. Put a space or a line break after it."
  zh: "{command:code} 未执行。请在命令之后加空格或换行。"
one_a_line:
  en: "{first:code} and {second:code} share a line with other text, so neither has run. Give each a line of its own."
  zh: "{first:code} 和 {second:code} 与其他文字写在同一行，均未执行。请每条命令单独一行。"
usage:
  en: "Write it as {usage:code}."
  zh: "用法：{usage:code}。"
edited:
  en: "{command:code} is in an edited comment, so it does not count. Please write it in a new one."
  zh: "{command:code} 所在的评论被编辑过，不予生效。请重新发一条评论。"
unknown_access:
  en: "{command:code} does not count, because the forge will not tell Menshen your permissions. The operator can run `menshen check` to see what its account lacks."
  zh: "平台未向门神提供你的权限信息，{command:code} 暂不生效。运维人员可运行 `menshen check` 查看机器人账号缺少的权限。"
only_participant:
  en: "{command:code} is for the author and the repository's members."
  zh: "只有作者和仓库成员可以使用 {command:code}。"
only_stakeholder:
  en: "{command:code} is for the author, the owners of the changed files, and people who can push."
  zh: "只有作者、相关模块的负责人和有推送权限的人可以使用 {command:code}。"
only_author_or_pusher:
  en: "{command:code} is for the author and people who can push."
  zh: "只有作者和有推送权限的人可以使用 {command:code}。"
only_maintainer:
  en: "{command:code} is for committers and people who can push, other than the author."
  zh: "只有作者以外的 committer 或有推送权限的人可以使用 {command:code}。"
only_admin:
  en: "{command:code} is for the repository's admins."
  zh: "只有仓库管理员可以使用 {command:code}。"
only_keeper:
  en: "`/merge` is for the keepers of this branch: {keepers:code}."
  zh: "只有该分支的守护者可以使用 `/merge`：{keepers:code}。"
no_keepers:
  en: "`/merge` is for branch keepers, and this branch has none, so in a freeze an admin stands in. `/approve` is what asks for a merge."
  zh: "`/merge` 仅供分支守护者使用，该分支未配置守护者，冻结期间由管理员代行。同意合入请使用 `/approve`。"
only_starter:
  en: "You may not control this pipeline. The policy allows: {who:code}."
  zh: "你无权操作该流水线。策略允许：{who:code}。"
own_vote:
  en: "{command:code} does not count, because authors cannot vote on their own pull request."
  zh: "作者不能为自己的 PR 投票，{command:code} 不予计入。"
cannot_push:
  en: "{command:code} does not count, because only people who can push to this repository may vote."
  zh: "只有对本仓库有推送权限的人才能投票，{command:code} 不予计入。"
not_an_owner:
  en: "{command:code} does not count, because you are not a reviewer or committer of any module that this changes."
  zh: "你不是本 PR 所涉模块的 reviewer 或 committer，{command:code} 不予计入。"
not_a_member:
  en: "{command:code} does not count. The ownership file names you, but you are not a member of this repository."
  zh: "权限文件中有你的名字，但你不是本仓库的成员，{command:code} 不予计入。"
rules_broken:
  en: "{command:code} cannot be counted while a policy or ownership file is broken. Only an admin's vote on its repair counts."
  zh: "策略或权限文件有误，{command:code} 暂无法计入。目前只接受管理员对修复 PR 的投票。"
counts_as_lgtm:
  en: You are a reviewer here and not a committer, so your `/approve` counts as `/lgtm`.
  zh: 你是 reviewer 而非 committer，`/approve` 按 `/lgtm` 计入。
no_vote:
  en: "You have no {command:code} to withdraw. To stop the merge, use `/hold`."
  zh: "你没有可撤销的 {command:code}。如需阻止合入，请使用 `/hold`。"
no_hold: {en: It is not on hold., zh: 本 PR 未被暂缓。}
hold_remains:
  en: "The hold by {holders:code} stays. Only they, or a committer other than the author, can lift it."
  zh: "{holders:code} 的暂缓仍然有效，只有本人或作者以外的 committer 可以解除。"
no_method:
  en: "{command:code} was not in force."
  zh: "当前并未指定 {command:code}。"
bad_label:
  en: "Give one or more labels, each of up to 50 letters, digits and `_ . / : + -`."
  zh: "请给出标签名，每个不超过 50 个字符，可包含文字、数字和 `_ . / : + -`。"
protected_label:
  en: "The gate depends on {labels:code}, so no command can set or remove it."
  zh: "{labels:code} 关系到合入条件，不能通过命令添加或移除。"
unknown_label:
  en: "The repository has no label {labels:code}. Someone who can push may create it with the same command."
  zh: "仓库中没有标签 {labels:code}。有推送权限的人可用同一命令创建。"
forge_refused:
  en: "The forge refused: {reason}"
  zh: "平台拒绝了该操作：{reason}"
review_rate:
  en: "You have asked for {limit} reviews in the last hour. Please try again later."
  zh: "你在一小时内已请求 {limit} 次审查，请稍后再试。"
unknown_finding:
  en: "The review has no finding {id:code}. It has: {ids:code}."
  zh: "审查结果中没有 {id:code}。可用的编号：{ids:code}。"
blocking_finding:
  en: That finding blocks the merge, so only a committer other than the author can dismiss it.
  zh: 该问题会阻止合入，只有作者以外的 committer 可以驳回。
unknown_pipeline:
  en: "There is no pipeline {pipeline:code}. There is: {pipelines:code}."
  zh: "没有名为 {pipeline:code} 的流水线。可用的有：{pipelines:code}。"
unknown_job:
  en: "There is no job {job:code}. There is: {jobs:code}."
  zh: "没有名为 {job:code} 的任务。可用的有：{jobs:code}。"
running:
  en: "{pipeline:code} is already running. Wait for it, or comment `/stop` first."
  zh: "{pipeline:code} 正在运行。请等待结果，或先评论 `/stop`。"
skipped:
  en: "{pipeline:code} is skipped, since it does not apply to this change."
  zh: "{pipeline:code} 不适用于本次变更，已跳过。"
docs_by_itself:
  en: The docs pipeline runs with the code review. Comment `/review` to run both again.
  zh: 文档流水线随代码审查一同运行。评论 `/review` 可重新运行。
cannot_control:
  en: The forge gives Menshen no way to start or stop these checks. Use the CI system's own page, or name a pipeline with a runner under `ci.pipelines` in `.menshen.yaml`.
  zh: 平台不支持由门神启动或停止这些检查。请到 CI 系统中操作，或在 `.menshen.yaml` 的 `ci.pipelines` 中配置带 runner 的流水线。
nothing_failed:
  en: There is no failed job to retry. `/compile` runs everything.
  zh: 没有可重试的失败任务。如需全部重新运行，请评论 `/compile`。
nothing_running: {en: No pipeline is running., zh: 当前没有正在运行的流水线。}
pushed_since:
  en: "{command:code} has not run, because it may have been written for an earlier commit. Please repeat it."
  zh: "{command:code} 可能针对的是更早的提交，未执行。请重新评论。"
ready: {en: All conditions are met., zh: 已满足所有合入条件。}
not_ready: {en: "It cannot merge yet:", zh: 暂时还不能合入：}
no_cla_needed: {en: This repository asks for no CLA., zh: 本仓库不要求签署 CLA。}
no_issue_needed: {en: No linked issue is needed., zh: 无需关联 issue。}
linked:
  en: "Linked: {issues:code}."
  zh: "已关联：{issues:code}。"
help: {en: "These are the commands. Give each on a line of its own.", zh: 可用命令如下，每条命令单独一行。}
reminder:
  en: This has everything but its votes. Could you take a look?
  zh: 本 PR 仅差投票即可合入，烦请审查。
closed:
  en: This pull request is no longer open, so the command has no effect.
  zh: 本 PR 已关闭或已合入，命令不再生效。
thanks:
  en: "Merged into {target:code}. Thank you for your contribution!"
  zh: "已合入 {target:code}，感谢你的贡献！"
wrong_head:
  en: "⚠️ Menshen asked to merge {asked:code} into {asked_target:code}, but the forge merged {got:code} into {target:code}, which has not passed the gate. Merging into {target:code} is paused until an admin has looked at it."
  zh: "⚠️ 门神请求将 {asked:code} 合入 {asked_target:code}，但平台实际将未通过门禁的 {got:code} 合入了 {target:code}。{target:code} 已暂停合入，请管理员核查。"
set_aside:
  en: "Menshen keeps failing on this pull request and has set the work aside; its admins can see why on the dashboard. Comment {command:code} to try again."
  zh: "门神处理本 PR 时多次失败，已暂时搁置，管理员可在控制台查看原因。评论 {command:code} 可重试。"
