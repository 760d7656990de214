# Why a vote does not count.
retargeted:
  en: The target branch has changed since this was written. Please comment again.
  zh: 评论之后目标分支已变更，请重新评论。
unproved:
  en: Menshen cannot tell which commit this was written for, so it does not count. Please comment again.
  zh: 门神无法确认该评论针对的是哪个提交，不予计入。请重新评论。
lost_commit:
  en: "This was for {commit:code}, which can no longer be compared with the present change. Please comment again."
  zh: "该评论针对 {commit:code}，已无法与当前变更比对。请重新评论。"
changed:
  en: "This was for {commit:code}, and {modules:code} has changed since. Please look again."
  zh: "该评论针对 {commit:code}，此后 {modules:code} 已有改动。请重新审查。"
