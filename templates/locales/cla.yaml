signed: {en: All authors of the commits have signed the CLA., zh: 所有提交者均已签署 CLA。}
signed_off: {en: Every commit is signed off by its author., zh: 所有提交均带有作者的 Signed-off-by。}
unsigned:
  en: "No CLA has been signed for {addresses:code}. Sign it, or correct the address in the commits, and then comment `/check-cla`."
  zh: "{addresses:code} 尚未签署 CLA。请签署，或更正提交中的邮箱，然后评论 `/check-cla`。"
no_sign_off:
  en: "{commits:code} lacks its author's `Signed-off-by` line. Add it with `git rebase --signoff`, and push."
  zh: "{commits:code} 缺少作者的 `Signed-off-by`。请用 `git rebase --signoff` 补上后推送。"
unknown:
  en: "The CLA service gave no answer for {addresses:code}. It will be asked again; `/check-cla` asks now."
  zh: "CLA 服务未返回 {addresses:code} 的结果，稍后会自动重试，也可评论 `/check-cla` 立即重试。"
