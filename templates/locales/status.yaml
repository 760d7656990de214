# The status comment.
ready: {en: All conditions are met., zh: 已满足所有合入条件。}
merged:
  en: "Merged into {target:code}."
  zh: "已合入 {target:code}。"
needed: {en: "Still needed before it merges:", zh: 合入前还需要：}
ask: {en: "You can ask: ", zh: 可以联系：}
advises:
  en: Menshen only comments in this repository. It sets no labels and does not merge.
  zh: 门神在本仓库仅发表评论，不设置标签，也不执行合入。
module: {en: Module, zh: 模块}
more_modules: {en: "{count} more modules", zh: "其余 {count} 个模块"}
unlisted_modules: {en: "{count} more are not listed here.", zh: "另有 {count} 个未列出。"}
tip:
  en: Reviewers comment `/lgtm`. Committers comment `/approve`, which asks for the merge and is an lgtm too.
  zh: reviewer 评论 `/lgtm` 表示审查通过；committer 评论 `/approve` 表示同意合入，同时计为 lgtm。
discounted: {en: Votes that no longer count, zh: 已失效的投票}
sign: {en: Sign the CLA, zh: 前往签署 CLA}
pipeline: {en: Pipeline, zh: 流水线}
job: {en: Job, zh: 任务}
state: {en: State, zh: 状态}
duration: {en: Duration, zh: 耗时}
optional: {en: optional, zh: 非必需}
more_jobs: {en: "{count} more", zh: "另有 {count} 个"}
ci_commands: {en: "You can comment: ", zh: 可用命令：}
commands: {en: Commands, zh: 命令说明}
help: {en: Comment `/help` for the commands, zh: 评论 `/help` 查看命令}
details: {en: Details, zh: 详情}
welcome:
  en: "Welcome, {who:code}, and thank you for your first pull request here! This is how it gets merged:"
  zh: "欢迎 {who:code}，感谢你在本仓库提交第一个 PR！合入步骤如下："
welcome_cla:
  en: "**Sign.** The CLA section below says whether anything is missing."
  zh: "**签署协议。** 是否需要签署见下方 CLA 一节。"
welcome_ci:
  en: "**Pass CI.** The label `ci-pipeline-passed` appears when it has. This comment says if you must start it."
  zh: "**通过 CI。** 通过后会出现 `ci-pipeline-passed` 标签；如需手动启动，本评论会提示。"
welcome_review:
  en: "**Get votes.** Ask the people in the table. Once `lgtm` and `approved` are on, it merges by itself."
  zh: "**获得投票。** 请联系表中的负责人；获得 `lgtm` 和 `approved` 标签后将自动合入。"
check_passed: {en: All conditions are met, zh: 已满足所有合入条件}
check_pending: {en: Not ready; see the status comment, zh: 尚未满足合入条件，详见状态评论}
summary_dismissed:
  en: "## Summary\n\n{who:code} dismissed this summary as incorrect."
  zh: "## 变更摘要\n\n{who:code} 认为摘要有误，已将其驳回。"
