# Alert rules for Prometheus, for a scrape job named menshen.
groups:
  - name: menshen
    rules:
      - alert: MenshenDown
        expr: max(up{job="menshen"}) == 0 or max(menshen_workers) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No web process answers, or no worker is alive."}
      - alert: MenshenCommandsWaiting
        expr: max(menshen_queue_age_seconds{queue="gate"}) > 60
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Commands and merges have waited for over a minute."}
      - alert: MenshenQueueBehind
        expr: max by (queue) (menshen_queue_age_seconds{queue!="gate"}) > 900
        labels: {severity: warning}
        annotations: {summary: "The {{ $labels.queue }} queue is a quarter of an hour behind."}
      - alert: MenshenTokenRejected
        expr: max by (forge) (menshen_token_rejected) == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.forge }} rejects the token. Run menshen check."}
      - alert: MenshenWrongHeadMerged
        expr: max(increase(menshen_merges_total{by="wrong_head"}[1h])) > 0
        labels: {severity: critical}
        annotations: {summary: "The forge merged a commit that had not passed the gate. Its branch is paused."}
      - alert: MenshenWorkSetAside
        expr: max(menshen_jobs_set_aside) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Some work keeps failing. See Operations on the dashboard."}
