typed: {en: "{text:code}", zh: "{text:code}"}
merged:
  en: "Merged into {target:code} by {method}, approved by {approvers:code}."
  zh: "以 {method} 方式合入 {target:code}，批准人：{approvers:code}。"
unseen_head:
  en: The gate had not judged this commit.
  zh: 门禁尚未评估该提交。
paused:
  en: "Paused merging into {branch:code}: {reason}"
  zh: "暂停合入 {branch:code}：{reason}"
resumed:
  en: "Resumed merging into {branch:code}."
  zh: "恢复合入 {branch:code}。"
