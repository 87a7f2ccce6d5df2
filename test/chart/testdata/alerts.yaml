rule_files: [../../../charts/inlay/files/alerts.yaml]
tests:
  - name: a healthy install is quiet
    interval: 1m
    input_series:
      - {series: 'inlay_certificate_expiry_timestamp_seconds{pod="a"}', values: 7776000x420}
      - {series: 'inlay_certificate_expiry_timestamp_seconds{pod="starting"}', values: 0x420}
      - {series: 'inlay_reviews_total{webhook="pods", outcome="refused"}', values: 3x420}
      - {series: 'inlay_pods{namespace="a", config="b", state="missed"}', values: 0x420}
      - {series: 'inlay_config_status{namespace="a", config="b", condition="Ready", reason="Applied"}', values: 1x420}
      - {series: 'inlay_config_status{namespace="a", config="c", condition="Stalled", reason="Paused"}', values: 1x420}
      - {series: 'inlay_zuul_last_run_timestamp_seconds{namespace="a", config="b", outcome="Applied"}', values: 1x420}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 7h, exp_samples: []}

  - name: everything is wrong
    interval: 1m
    input_series:
      - {series: inlay_certificate_expiry_timestamp_seconds, values: 86400x420}
      - {series: 'inlay_reviews_total{webhook="pods", outcome="refused"}', values: 0+1x420}
      - {series: 'inlay_review_duration_seconds_bucket{webhook="pods", le="2"}', values: 0x420}
      - {series: 'inlay_review_duration_seconds_bucket{webhook="pods", le="+Inf"}', values: 0+1x420}
      - {series: 'inlay_pods{namespace="a", config="b", state="missed"}', values: 1x420}
      - {series: 'inlay_config_status{namespace="a", config="b", condition="Stalled", reason="RolledBack"}', values: 1x420}
      - {series: 'inlay_config_status{namespace="a", config="c", condition="Stalled", reason="PodsBehind"}', values: 1x420}
      - {series: 'inlay_promise_background_scans_total{result="reader"}', values: _x400 1x20}
      - {series: 'inlay_pods{namespace="a", config="b", state="stale"}', values: 1x420}
      - {series: 'inlay_zuul_last_run_timestamp_seconds{namespace="a", config="b", outcome="RolledBack"}', values: 1x420}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="InlayDown"})
        eval_time: 7h
        exp_samples: [{labels: "{}", value: 9}]

  - name: no replica has a certificate
    interval: 1m
    input_series:
      - {series: inlay_certificate_expiry_timestamp_seconds, values: 0x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="InlayDown"}', value: 1}]
