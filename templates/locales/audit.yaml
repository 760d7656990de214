typed: {en: "{text:code}", zh: "{text:code}"}
merged:
  en: "Merged into {target:code} by {method}, approved by {approvers:code}."
  zh: "以 {method} 方式合入 {target:code}，批准人：{approvers:code}。"
backported:
  en: "Opened #{number}, a backport to {target:code}."
  zh: "已创建同步到 {target:code} 的 #{number}。"
unseen_head:
  en: The gate had not judged this commit.
  zh: 门禁尚未评估该提交。
paused:
  en: "Paused merging into {branch:code}: {reason}"
  zh: "暂停合入 {branch:code}：{reason}"
resumed:
  en: "Resumed merging into {branch:code}."
  zh: "恢复合入 {branch:code}。"
dismissed:
  en: "Dismissed {id:code} on the dashboard."
  zh: "在控制台驳回了 {id:code}。"
replayed:
  en: "Replayed delivery {number}."
  zh: "重放了投递 {number}。"
