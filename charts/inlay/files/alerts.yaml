groups:
  - name: inlay
    rules:
      - alert: InlayDown
        expr: absent(inlay_certificate_expiry_timestamp_seconds > 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of Inlay is serving, so pods that use it cannot be created.
      - alert: InlayCertificateExpiring
        expr: min(inlay_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: Inlay's certificate expires within a week. Run inlay status to see why it was not renewed.
      - alert: InlayRefusingPods
        expr: sum(rate(inlay_reviews_total{webhook="pods", outcome="refused"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Inlay keeps refusing pods. Run inlay status -A to find the config.
      - alert: InlaySlowReviews
        expr: histogram_quantile(0.99, sum by (le) (rate(inlay_review_duration_seconds_bucket{webhook="pods"}[10m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Reviews of pods take over a second.
      - alert: InlayRolloutFailed
        expr: max by (namespace, config, reason) (inlay_config_status{reason=~"CheckFailed|RolledBack|Halted"})
        labels: {severity: warning}
        annotations:
          summary: "A change of {{ $labels.namespace }}/{{ $labels.config }} ended as {{ $labels.reason }}. Run inlay rollout status."
      - alert: InlayRolloutStalled
        expr: >-
          max by (namespace, config, reason)
          (inlay_config_status{condition="Stalled", reason!~"CheckFailed|RolledBack|Halted|Paused"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.config }} is stalled: {{ $labels.reason }}. Run inlay rollout status."
      - alert: InlayPodsMissed
        expr: max by (namespace, config) (inlay_pods{state="missed"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} pods in {{ $labels.namespace }} run without {{ $labels.config }}."
      - alert: InlayPodsStale
        expr: max by (namespace, config) (inlay_pods{state="stale"}) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} pods in {{ $labels.namespace }} run with an old version of {{ $labels.config }}."
      - alert: InlayPromiseReadsDependencies
        # A series that has just appeared has no increase yet.
        expr: >-
          sum(increase(inlay_promise_background_scans_total{result="reader"}[1h])) > 0 or
          sum(inlay_promise_background_scans_total{result="reader"} unless inlay_promise_background_scans_total offset 1h) > 0
        labels: {severity: warning}
        annotations:
          summary: A Promise that was admitted before its images were read needs static dependencies. Run inlay promise audit.
      - alert: InlayZuulUpdateFailed
        expr: max by (namespace, config, outcome) (inlay_zuul_last_run_timestamp_seconds{outcome=~"Refused|Failed|RolledBack|Unconfirmed"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last config-update of {{ $labels.namespace }}/{{ $labels.config }} ended as {{ $labels.outcome }}."
