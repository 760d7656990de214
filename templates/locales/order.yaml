# Why a pull request with Depends-On lines is blocked.
waiting:
  en: "It depends on {pull:code}, which has not merged yet. It will go on by itself after that."
  zh: "依赖的 {pull:code} 尚未合入，待其合入后本 PR 将自动继续。"
unseen:
  en: "It depends on {pull:code}, which is private, elsewhere, or not a pull request that Menshen serves. Its state is not shown here: this one merges once that has merged and all else is met."
  zh: "依赖的 {pull:code} 为私有 PR、位于其他平台或不在门神的服务范围内，此处不显示其状态。待其合入且其余条件均满足后，本 PR 将自动合入。"
closed:
  en: "It depends on {pull:code}, which was closed without merging. Reopen that, or change the `Depends-On` line."
  zh: "依赖的 {pull:code} 已关闭且未合入。请重新打开该 PR，或修改描述中的 `Depends-On`。"
missing:
  en: "It depends on {pull:code}, but there is no such pull request. Change the `Depends-On` line."
  zh: "依赖的 {pull:code} 不存在或不是 PR，请修改描述中的 `Depends-On`。"
cycle:
  en: "Its dependencies form a cycle: {path:code}. Take one of the `Depends-On` lines out."
  zh: "依赖关系成环：{path:code}。请删除其中一条 `Depends-On`。"
unreadable:
  en: "{line:code} does not say which pull request it means. Write `Depends-On: owner/repo#12`, or give the pull request's address."
  zh: "无法识别 {line:code} 所指的 PR。请写成 `Depends-On: owner/repo#12`，或填写 PR 的地址。"
too_many:
  en: "The description has more than {limit} dependencies. Keep those that it needs directly."
  zh: "描述中的依赖超过 {limit} 个，请只保留直接依赖。"
too_long:
  en: "The description is over {limit} characters, too long to read its `Depends-On` lines. Shorten it."
  zh: "描述超过 {limit} 个字符，无法读取其中的 `Depends-On`，请精简。"
