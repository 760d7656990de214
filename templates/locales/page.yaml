# The dashboard. An entry is inline Markdown: code spans and emphasis.
name: {en: Menshen, zh: 门神}
skip: {en: Skip to the content, zh: 跳到正文}
sections: {en: Sections, zh: 导航}
nav_overview: {en: Overview, zh: 概览}
nav_pulls: {en: Pull requests, zh: 合并请求}
nav_repositories: {en: Repositories, zh: 仓库}
nav_shadow: {en: Shadow report, zh: 影子模式报告}
nav_quality: {en: Review quality, zh: 审查质量}
nav_ci: {en: CI, zh: CI}
nav_operations: {en: Operations, zh: 运维}
nav_deliveries: {en: Deliveries, zh: 事件投递}
nav_commands: {en: Commands, zh: 命令说明}
nav_api: {en: API, zh: API 文档}
theme: {en: Theme, zh: 主题}
theme_auto: {en: System, zh: 跟随系统}
theme_light: {en: Light, zh: 浅色}
theme_dark: {en: Dark, zh: 深色}
pages: {en: Pages, zh: 分页}
previous: {en: Previous, zh: 上一页}
next: {en: Next, zh: 下一页}
page_number: {en: "Page {number}", zh: "第 {number} 页"}
apply: {en: Apply, zh: 应用}
go_back: {en: Go back, zh: 返回}
open_on_forge: {en: "Open on {forge}", zh: "在 {forge} 中打开"}
none_so_far: {en: None so far., zh: 暂无。}
none_in_period: {en: None in this period., zh: 该时段内没有记录。}
offline: {en: "Menshen is not answering, so this page may be out of date.", zh: 门神没有响应，本页内容可能已过时。}
unsure:
  en: "The forge is not answering, so repositories whose access cannot be confirmed are hidden for now."
  zh: 代码托管平台未响应，无法确认权限的仓库暂时隐藏。

# Time
unit_days: {en: "{count}d", zh: "{count} 天"}
unit_hours: {en: "{count}h", zh: "{count} 小时"}
unit_minutes: {en: "{count}m", zh: "{count} 分钟"}
unit_seconds: {en: "{count}s", zh: "{count} 秒"}
ago: {en: "{span} ago", zh: "{span}前"}
just_now: {en: just now, zh: 刚刚}
last_days: {en: "Last {count} days", zh: "最近 {count} 天"}

# Signing in
sign_in: {en: Sign in, zh: 登录}
sign_out: {en: Sign out, zh: 退出}
sign_in_with: {en: "Sign in with {forge}", zh: "使用 {forge} 登录"}
sign_in_why:
  en: "Sign in to see your private repositories and what waits for your vote, and to dismiss findings."
  zh: 登录后可以查看你有权限的私有仓库和等待你投票的 PR，也可以驳回误报。
no_oauth:
  en: "Signing in through the forge is not set up here. The operator can turn it on with `dashboard.oauth` in the settings."
  zh: "尚未启用平台账号登录。运维人员可在配置的 `dashboard.oauth` 中启用。"
operator_hint:
  en: "Do you run this service? `menshen sign-in-link` prints a link that signs you in as an admin."
  zh: "如果你是运维人员，运行 `menshen sign-in-link` 即可获得管理员登录链接。"
operator: {en: Operator, zh: 管理员}

# Stages
awaited_review: {en: Waiting for review, zh: 等待审查}
awaited_ci: {en: Waiting for CI, zh: 等待 CI}
awaited_author: {en: Waiting for author, zh: 等待作者}
awaited_merge: {en: Waiting to merge, zh: 等待合入}
party_review: {en: Review, zh: 审查}
party_ci: {en: CI, zh: CI}
party_author: {en: Author, zh: 作者}
party_merge: {en: Merge, zh: 合入}
hint_review: {en: Votes are missing, zh: 还缺少投票}
hint_ci: {en: "Running, or not started", zh: 运行中或尚未启动}
hint_author: {en: "A failure, a conflict or a hold", zh: 有失败、冲突或被暂缓}
hint_merge: {en: "Ready, paused or frozen", zh: 已就绪、已暂停或冻结中}
state_open: {en: Open, zh: 进行中}
state_merged: {en: Merged, zh: 已合入}
state_closed: {en: Closed, zh: 已关闭}
state_all: {en: All, zh: 全部}
left_alone: {en: Not taken up, zh: 未接管}
ci_waiting: {en: not started, zh: 未开始}
ci_running: {en: running, zh: 运行中}
ci_passed: {en: passed, zh: 通过}
ci_failed: {en: failed, zh: 失败}
ci_stopped: {en: stopped, zh: 已停止}
ci_timed_out: {en: timed out, zh: 超时}
ci_expired: {en: expired, zh: 已过期}
ci_skipped: {en: skipped, zh: 已跳过}
ci_overridden: {en: overridden, zh: 已豁免}
modules_met: {en: "{met}/{total} approved", zh: "{met}/{total} 模块通过"}

# The overview
merges: {en: Merges, zh: 合入数量}
time_to_merge: {en: Median time to merge, zh: 合入耗时（中位数）}
pass_rate: {en: CI jobs passed, zh: CI 任务通过率}
no_figures: {en: Nothing in this period., zh: 该时段内没有数据。}
stalest: {en: Longest without activity, zh: 最久没有动静}
all_open: {en: All open pull requests, zh: 全部进行中的 PR}
no_open: {en: No pull request is open., zh: 没有进行中的 PR。}
none_taken_up: {en: Menshen has not taken up any yet., zh: 门神还没有接管任何 PR。}
see_why: {en: See what to do, zh: 查看如何处理}
left_alone_count:
  en: "Open from before Menshen came, and left alone until somebody acts on them: {count}."
  zh: "另有 {count} 个接入前的 PR，有人操作后才会接管。"
nothing_visible: {en: No repository to show, zh: 没有可显示的仓库}
nothing_visible_stranger:
  en: No public repository is connected. Sign in to see those that you can read on the forge.
  zh: 尚未接入公开仓库。登录后可以查看你有权限的仓库。
nothing_visible_member:
  en: Your account cannot read any of the repositories that are connected.
  zh: 你的账号无权访问已接入的任何仓库。
none_found: {en: No repository found yet, zh: 尚未发现仓库}
none_found_why:
  en: "The first look takes a moment. If this stays, run `menshen check`: the token may be wrong, or `repositories` may match nothing."
  zh: "首次扫描需要片刻。如果一直如此，请运行 `menshen check`：令牌可能有误，或 `repositories` 没有匹配到仓库。"
connect: {en: Connect your first repository, zh: 接入第一个仓库}
connect_token:
  en: "Make an account for the bot on GitCode, Gitea or GitHub, add it to your repositories, and create a token for it."
  zh: 在 GitCode、Gitea 或 GitHub 上为机器人创建账号，将其加入仓库，并生成访问令牌。
connect_settings:
  en: "Put this in `menshen.yaml`:"
  zh: "将以下内容写入 `menshen.yaml`："
connect_check:
  en: "Run `menshen check`, then restart `menshen serve`. When you like what you see here, change the mode to `gate`."
  zh: "运行 `menshen check`，然后重启 `menshen serve`。确认效果后，把 mode 改为 `gate`。"
connect_demo:
  en: "Only looking? `menshen demo` plays it all on a local Gitea."
  zh: "只想先看看？`menshen demo` 会在本机的 Gitea 上完整演示一遍。"

# The list
search: {en: Search, zh: 搜索}
search_hint: {en: "Search by title, author or #number", zh: "搜索标题、作者或 #编号"}
repository: {en: Repository, zh: 仓库}
all_repositories: {en: All repositories, zh: 全部仓库}
filter_author: {en: Author, zh: 作者}
filter_voter: {en: Needs vote of, zh: 待投票人}
filter_target: {en: Target branch, zh: 目标分支}
filter_branch: {en: Branch, zh: 分支}
filter_state: {en: State, zh: 状态}
filter_days: {en: Period, zh: 时段}
filter_outcome: {en: Outcome, zh: 结果}
whose: {en: Whose, zh: 范围}
everyones: {en: Everyone's, zh: 所有人的}
my_vote: {en: Waiting for my vote, zh: 等待我投票}
mine: {en: Mine, zh: 我提交的}
no_match: {en: No pull request matches., zh: 没有符合条件的 PR。}
clear_filters: {en: Clear the filters, zh: 清除筛选条件}

# A pull request
opened: {en: opened, zh: 创建于}
why_not: {en: Why it is not merged, zh: 为什么还没有合入}
was_closed: {en: It was closed without merging., zh: 已关闭，未合入。}
left_alone_means:
  en: "This pull request is from before Menshen came. Comment `/check-pr` on it, and Menshen takes it up."
  zh: "该 PR 创建于门神接入之前。在 PR 中评论 `/check-pr` 即可接管。"
stuck:
  en: "Menshen's work on this pull request keeps failing, so this page may be out of date. An admin can see why under Operations."
  zh: 门神处理该 PR 时持续出错，本页内容可能不是最新的。管理员可在“运维”中查看原因。
votes: {en: Votes, zh: 投票}
file_count: {en: "Files: {count}", zh: "{count} 个文件"}
no_ci: {en: No CI has reported on this commit., zh: 当前提交还没有 CI 结果。}
runs: {en: Runs that Menshen started, zh: 门神启动的运行记录}
cause_command: {en: by command, zh: 命令触发}
cause_retry: {en: a retry, zh: 重试}
cause_push: {en: after a push, zh: 推送触发}
cause_expiry: {en: after its pass expired, zh: 过期后重跑}
no_review: {en: The review has not finished yet., zh: 审查尚未完成。}
old_review: {en: This review is of an earlier commit., zh: 这是对较早提交的审查结果。}
still_running: {en: "Still running: {checks:code}.", zh: "仍在运行：{checks:code}。"}
dismiss: {en: Dismiss, zh: 驳回}
dismissed_by: {en: "Dismissed by {who}", zh: "已被 {who} 驳回"}
files: {en: File by file, zh: 逐文件结果}
file_clean: {en: nothing found, zh: 未发现问题}
file_findings: {en: has findings, zh: 发现问题}
file_partial: {en: partly reviewed, zh: 部分审查}
file_skipped: {en: skipped, zh: 已跳过}
model_use:
  en: "{name:code} has spent {tokens} tokens on this pull request. The remarks on files and the `model.*` findings are its words, and may be wrong."
  zh: "{name:code} 在该 PR 上共消耗 {tokens} 个 token。逐文件说明及 `model.*` 问题由模型生成，可能有误。"
backport_asked: {en: asked for, zh: 已请求}
backport_opening: {en: being opened, zh: 正在创建}
backport_open: {en: open, zh: 待合入}
backport_merged: {en: merged, zh: 已合入}
backport_closed: {en: closed, zh: 已关闭}
backport_conflict: {en: conflicts, zh: 存在冲突}
backport_present: {en: already there, zh: 已包含}
backport_no_branch: {en: no such branch, zh: 分支不存在}
backport_untraceable: {en: to be done by hand, zh: 需手动同步}
backport_refused: {en: refused by the forge, zh: 被平台拒绝}
history: {en: Audit trail, zh: 审计记录}
no_history: {en: Nothing has happened yet., zh: 还没有记录。}
action_command: {en: commented, zh: 评论了命令}
action_verdict: {en: judged, zh: 作出判定}
action_merged: {en: merged it, zh: 完成合入}
action_merged_outside: {en: merged it outside the gate, zh: 在门禁之外合入}
action_wrong_head: {en: raised an alarm, zh: 发出告警}
action_backport: {en: opened a backport, zh: 创建了同步 PR}
action_closed: {en: saw it closed, zh: 记录了关闭}
action_review_requested: {en: asked for a review, zh: 请求重新审查}
action_review_dismiss: {en: dismissed, zh: 执行了驳回}
action_pause: {en: paused merging, zh: 暂停了合入}
action_resume: {en: resumed merging, zh: 恢复了合入}
action_replay: {en: replayed, zh: 执行了重放}
action_retry_job: {en: retried, zh: 重试了任务}
action_sign_in: {en: signed in, zh: 登录}
action_token_made: {en: made a token, zh: 创建了令牌}
action_token_revoked: {en: revoked a token, zh: 吊销了令牌}

# A repository
by_awaited:
  en: Open pull requests, by what they wait for
  zh: 进行中的 PR，按等待的环节统计
private: {en: private, zh: 私有}
paused: {en: paused, zh: 已暂停}
swept: {en: Last sweep, zh: 最近扫描}
mode_shadow: {en: shadow, zh: 影子模式}
mode_review: {en: comments only, zh: 仅评论}
mode_shadow_means:
  en: "Shadow mode: Menshen decides and reviews, and writes nothing to the forge."
  zh: 影子模式：门神照常判定和审查，但不向平台写入任何内容。
mode_review_means:
  en: Menshen only comments here. It sets no labels and does not merge.
  zh: 门神在本仓库仅发表评论，不设置标签，也不执行合入。
rules_loading:
  en: Fetching the repository to read its policy. This page will update itself.
  zh: 正在拉取仓库以读取策略，本页会自动更新。
rules_unreadable:
  en: "The policy cannot be read just now. The branch may be empty, or the forge may be down."
  zh: 暂时无法读取策略。分支可能为空，或平台不可用。
policy: {en: Policy in force, zh: 当前生效的策略}
setting: {en: Key, zh: 配置项}
value: {en: Value, zh: 值}
origin: {en: From, zh: 来源}
origin_default: {en: default, zh: 默认值}
defaults: {en: Left at their defaults, zh: 使用默认值的配置项}
origin_operator: {en: operator, zh: 运维配置}
locked: {en: locked, zh: 已锁定}
faults: {en: Faults, zh: 配置错误}
hidden_faults: {en: "In a repository that you cannot read: {count}.", zh: "有 {count} 处位于你无权访问的仓库中。"}
faults_mean:
  en: Nothing merges into this branch until these are mended.
  zh: 修复之前，该分支上的 PR 都无法合入。
no_faults: {en: The policy and ownership files have no faults., zh: 策略和负责人文件均无错误。}
warnings: {en: Warnings, zh: 警告}
who_owns: {en: "Who owns this path?", zh: 这个路径由谁负责？}
path: {en: Path, zh: 路径}
look_up: {en: Look up, zh: 查询}
committers: {en: Committers, zh: Committer}
reviewers: {en: Reviewers, zh: Reviewer}
keepers: {en: Branch keepers, zh: 分支守护者}
pushers: {en: anyone who can push, zh: 有推送权限的人}
no_owners_file: {en: no ownership file, zh: 没有负责人文件}
owners_hidden:
  en: The owners are listed in a repository that you cannot read.
  zh: 负责人名单位于你无权访问的仓库中。

# The shadow report
shadow_since: {en: "watched since {day}", zh: "自 {day} 起观察"}
agreed: {en: Both would merge, zh: 双方都会合入}
only_theirs: {en: Only the present robot, zh: 仅现有机器人会合入}
only_theirs_means:
  en: "Merged, though Menshen would have waited for these"
  zh: 已被合入，而门神仍会等待以下条件
only_ours: {en: Only Menshen, zh: 仅门神会合入}
only_ours_means:
  en: "Still open, though Menshen would merge them now"
  zh: 尚未合入，而门神现在就会合入
lost_votes: {en: Votes a switch would lose, zh: 切换后失效的投票}
lost_votes_means: {en: These people would have to comment again, zh: 这些人需要重新评论}
merged_by: {en: "merged by {who}", zh: "由 {who} 合入"}
unjudged:
  en: "Older open pull requests that nobody has acted on: {count}. Their votes are not listed; expect to give them again."
  zh: "另有 {count} 个较早的 PR 尚无人操作，其投票未在此列出，切换后通常需要重新投票。"

# Review quality and CI
findings_shown: {en: Findings shown, zh: 上报的问题}
shown: {en: Shown, zh: 上报}
fixed: {en: Fixed, zh: 已修复}
dismissed: {en: Dismissed, zh: 已驳回}
share_fixed: {en: Share fixed, zh: 修复率}
tokens_by_day:
  en: "Tokens by day, in {calls} calls"
  zh: "每日 token 消耗，共 {calls} 次调用"
tokens: {en: Tokens spent, zh: Token 消耗}
by_rule: {en: By rule, zh: 按规则}
by_skill: {en: By skill, zh: 按 Skill}
rule: {en: Rule, zh: 规则}
skill: {en: Skill, zh: Skill}
no_findings: {en: No findings in this period., zh: 该时段内没有发现问题。}
jobs_finished: {en: Jobs finished, zh: 完成的任务}
flaky_passes: {en: Passed on a re-run, zh: 重跑后通过}
slowest_job: {en: Slowest job, zh: 最慢的任务}
slowest: {en: Slow jobs, zh: 耗时最长的任务}
slowest_means: {en: Among those that report when they start, zh: 仅统计上报了开始时间的任务}
flakiest: {en: Flaky jobs, zh: 不稳定的任务}
flakiest_means: {en: "Failed, then passed on the same commit", zh: 同一提交上先失败后通过}
most_failing: {en: Jobs that fail most, zh: 失败最多的任务}
job_runs: {en: Runs, zh: 运行次数}
mean: {en: Mean, zh: 平均耗时}
longest: {en: longest, zh: 最长}
times: {en: Times, zh: 次数}

# Operations
health: {en: Health, zh: 运行状况}
no_worker:
  en: "No worker is alive, so nothing is being reviewed or merged. Start `menshen worker`."
  zh: "没有存活的 worker，审查与合入均已停止。请启动 `menshen worker`。"
workers: {en: Workers, zh: Worker}
workers_alive: {en: Workers alive, zh: 存活的 worker}
alive: {en: alive, zh: 运行中}
last_seen: {en: last seen, zh: 最后心跳}
queues: {en: Queues, zh: 队列}
queue: {en: Queue, zh: 队列}
queue_gate: {en: Commands and merges, zh: 命令与合入}
queue_review: {en: Reviews, zh: 代码审查}
queue_chores: {en: Sweeps and other chores, zh: 扫描及其他任务}
queue_age: {en: Longest wait, zh: 最长等待}
due: {en: Due, zh: 待处理}
in_hand: {en: Running, zh: 处理中}
failed_work: {en: Failed work, zh: 失败的任务}
no_failures: {en: Nothing is failing., zh: 没有失败的任务。}
set_aside: {en: set aside, zh: 已搁置}
retrying: {en: will be tried again, zh: 稍后自动重试}
retry: {en: Retry, zh: 重试}
pauses: {en: Pauses, zh: 暂停项}
pause_merging: {en: Pause merging, zh: 暂停合入}
pause_means: {en: "Votes, reviews and CI go on", zh: 投票、审查和 CI 不受影响}
all_branches: {en: All branches, zh: 全部分支}
reason: {en: "Reason, shown on the pull requests", zh: 原因（会显示在 PR 上）}
pause: {en: Pause, zh: 暂停}
resume: {en: Resume, zh: 恢复}
paused_by:
  en: "{who} paused merging into {branch:code}: {reason}"
  zh: "{who} 暂停了向 {branch:code} 的合入：{reason}"
paused_all_by:
  en: "{who} paused merging into every branch: {reason}"
  zh: "{who} 暂停了所有分支的合入：{reason}"
budget: {en: Calls left on the forge, zh: 平台调用余量}
calls_left: {en: "{left} of {limit}", zh: "剩余 {left}，限额 {limit}"}
no_limit: {en: No limit is set., zh: 未设置限额。}
no_forge: {en: No forge is connected., zh: 尚未接入代码托管平台。}
told_to_wait: {en: The forge has asked us to wait for, zh: 平台要求暂停调用，剩余}
admin_actions: {en: What admins did, zh: 管理操作记录}
event: {en: Event, zh: 事件}
event_pull: {en: Pull request changed, zh: PR 变更}
event_labels: {en: Labels changed, zh: 标签变更}
event_comment: {en: Comment, zh: 评论}
event_comment_deleted: {en: Comment deleted, zh: 评论删除}
event_review: {en: Review, zh: 审查意见}
event_check: {en: CI result, zh: CI 结果}
event_push: {en: Push, zh: 推送}
event_sweep: {en: Found by the sweep, zh: 扫描发现}
event_replay: {en: Replay, zh: 重放}
sender: {en: Sender, zh: 触发人}
received: {en: Received, zh: 接收时间}
all_outcomes: {en: All outcomes, zh: 全部结果}
outcome_waiting: {en: waiting, zh: 待处理}
outcome_processed: {en: processed, zh: 已处理}
outcome_passed_on: {en: passed on, zh: 已分发}
outcome_left_alone: {en: left alone, zh: 未接管}
outcome_echo: {en: our own echo, zh: 自身回显}
replay: {en: Replay, zh: 重放}
no_deliveries: {en: No deliveries., zh: 没有投递记录。}
delivery_number: {en: "Delivery {number}", zh: "投递 {number}"}
payload: {en: Payload, zh: 请求内容}
payload_masked: {en: Secrets are masked, zh: 敏感信息已隐藏}
no_payload: {en: No payload is stored for this one., zh: 该投递没有保存请求内容。}
done_dismiss: {en: Dismissed. The review comment will follow., zh: 已驳回，审查评论稍后更新。}
done_replay: {en: Replayed., zh: 已重放。}
done_retry: {en: It will run again now., zh: 已安排立即重试。}
done_pause: {en: Merging is paused., zh: 已暂停合入。}
done_resume: {en: Merging is resumed., zh: 已恢复合入。}

# The guides
commands_title: {en: How a pull request gets merged, zh: 如何合入一个 PR}
commands_lead:
  en: "Type a command in a comment on the pull request, at the start of a line. One comment can hold several."
  zh: 在 PR 的评论中输入命令，命令须位于行首。一条评论可以包含多个命令。
step_open:
  en: "**Open it** Menshen reviews the change, and keeps one comment up to date with what is still needed."
  zh: "**提交 PR** 门神会审查变更，并在一条评论中持续更新还缺少什么。"
step_ci:
  en: "**Pass CI** If you have to start it yourself, that comment gives the command."
  zh: "**通过 CI** 如需手动启动，该评论会给出对应的命令。"
step_votes:
  en: "**Get votes** Each module needs `/lgtm` and `/approve` from its owners. Then it merges by itself."
  zh: "**获得投票** 每个模块都获得负责人的 `/lgtm` 和 `/approve` 后，自动合入。"
api_lead:
  en: "Every page's data is also JSON, under the same rules of access. Public repositories need no token; `menshen token create` makes one for the rest."
  zh: "每个页面的数据都可以通过 JSON 获取，权限规则与页面相同。公开仓库无需令牌；其余情况可用 `menshen token create` 创建。"
api_body: {en: body, zh: 请求体}
api_types: {en: Types, zh: 数据类型}

# Refusals. The API gives the English text.
status_400: {en: Something in the request is wrong, zh: 请求有误}
status_401: {en: Not signed in, zh: 未登录}
status_403: {en: Not allowed, zh: 没有权限}
status_404: {en: Not found, zh: 未找到}
status_405: {en: Not possible here, zh: 不支持该操作}
status_409: {en: Things have changed, zh: 状态已改变}
status_413: {en: Too large, zh: 请求过大}
status_414: {en: Too long, zh: 地址过长}
status_422: {en: Something in the request is wrong, zh: 请求有误}
status_500: {en: Something went wrong, zh: 出错了}
status_502: {en: Signing in failed, zh: 登录失败}
status_503: {en: Please try again in a moment, zh: 请稍后重试}
error_not_found:
  en: "There is nothing here, or the forge has not confirmed that you can read its repository."
  zh: 内容不存在，或平台未能确认你有权访问所在的仓库。
error_sign_in_first: {en: Sign in first., zh: 请先登录。}
error_admins_only:
  en: This is for the admins that the operator has listed.
  zh: 仅限运维配置中列出的管理员。
error_bad_token: {en: "The token is wrong, expired or revoked.", zh: 令牌错误、已过期或已被吊销。}
error_bad_link:
  en: "This link has been used or has expired. `menshen sign-in-link` prints another."
  zh: "该链接已被使用或已过期。运行 `menshen sign-in-link` 可生成新链接。"
error_stale_form:
  en: The CSRF token is missing or is from another session. Reload the page and try again.
  zh: CSRF 令牌缺失或已失效，请刷新页面后重试。
error_stale_sign_in:
  en: "This sign-in was not started in this browser at this address, or it took too long. Please start again."
  zh: 本次登录不是在当前浏览器和地址发起的，或已超时。请重新登录。
error_sign_in_declined: {en: The forge did not grant access., zh: 平台未授予访问权限。}
error_sign_in_failed:
  en: The forge did not complete the sign-in. The service's log says why.
  zh: 平台未能完成登录，原因见服务日志。
error_bad_request: {en: The request cannot be taken as it is., zh: 无法处理该请求。}
error_nul_in_address: {en: The address holds a NUL character., zh: 地址中含有 NUL 字符。}
error_long_address: {en: An address may have 16 KiB., zh: 地址不能超过 16 KiB。}
error_large_body: {en: A request's body may have 16 KiB., zh: 请求体不能超过 16 KiB。}
error_wrong_method: {en: This address does not take that HTTP method., zh: 该地址不接受这种 HTTP 方法。}
error_our_fault:
  en: The fault is Menshen's, and the service's log has the details.
  zh: 这是门神自身的故障，详情见服务日志。
error_no_finding: {en: The latest review has no such finding., zh: 最新的审查结果中没有该问题。}
error_no_branch:
  en: That is neither the default branch nor the target of an open pull request.
  zh: 该分支既不是默认分支，也不是任何进行中 PR 的目标分支。
error_not_shadow:
  en: "Menshen keeps the gate in this repository, so there is no other robot to compare with."
  zh: 门神已接管本仓库的门禁，没有可比较的机器人。
error_pull_ended: {en: The pull request is no longer open., zh: 该 PR 已合入或已关闭。}
error_not_stakeholder:
  en: "Only the author, an owner of a changed module, or someone who can push may dismiss a finding."
  zh: 只有作者、相关模块的负责人或有推送权限的人可以驳回。
error_blocking_finding:
  en: "This finding blocks the merge, so only a committer other than the author can dismiss it."
  zh: 该问题阻塞合入，只能由作者以外的 committer 驳回。
error_rules_loading:
  en: "The repository is still being fetched, to read who may do this."
  zh: 正在拉取仓库以确认权限。
error_not_served: {en: That repository is no longer served., zh: 该仓库已不在服务范围内。}
error_not_failed: {en: That work is no longer failing., zh: 该任务已不再失败。}
error_not_paused: {en: There is no such pause., zh: 没有对应的暂停项。}
error_bad_branch:
  en: "Give a branch's exact name, or leave it empty for every branch."
  zh: 请填写完整的分支名，或留空表示全部分支。
error_database_down: {en: The database is not answering., zh: 数据库未响应。}
error_forge_down: {en: The forge is not answering., zh: 代码托管平台未响应。}
