# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy worker raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="textseam"}', values: 1x60}
      - {series: 'textseam_ready{job="textseam"}', values: 1x60}
      - {series: 'textseam_lag_records{job="textseam"}', values: 900000-10000x60}
      - {series: 'textseam_backlog_sentences{job="textseam"}', values: 10x60}
      - {series: 'textseam_dead_letters_total{job="textseam"}', values: 3x60}
      - {series: 'textseam_reports_total{job="textseam",verdict="clean"}', values: 0+100x60}
      - {series: 'textseam_reports_total{job="textseam",verdict="incomplete"}', values: 0+1x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1h, exp_samples: []}

  - name: a worker with every fault raises all eleven
    interval: 1m
    input_series:
      - {series: 'textseam_ready{job="textseam"}', values: 0x60}
      - {series: 'process_start_time_seconds{job="textseam"}', values: 0+60x60}
      - {series: 'textseam_lag_records{job="textseam"}', values: 0+1000x60}
      - {series: 'textseam_backlog_sentences{job="textseam"}', values: 10x60}
      - {series: 'textseam_division_latency_seconds_bucket{job="textseam",le="1"}', values: 0+9x60}
      - {series: 'textseam_division_latency_seconds_bucket{job="textseam",le="5"}', values: 0+10x60}
      - {series: 'textseam_division_latency_seconds_bucket{job="textseam",le="+Inf"}', values: 0+10x60}
      - {series: 'textseam_dead_letters_total{job="textseam"}', values: 0+1x60}
      - {series: 'textseam_reports_total{job="textseam",verdict="clean"}', values: 0+9x60}
      - {series: 'textseam_reports_total{job="textseam",verdict="incomplete"}', values: 0+1x60}
      - {series: 'textseam_detector_failures_total{job="textseam"}', values: 0+1x60}
      - {series: 'textseam_send_retries_total{job="textseam"}', values: 0+1x60}
      - {series: 'textseam_evictions_total{job="textseam"}', values: 0+100x60}
      - {series: 'textseam_rebuilds_total{job="textseam"}', values: 0+100x60}
      - {series: 'textseam_rebalances_total{job="textseam"}', values: 0+1x60}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples: [{labels: "{}", value: 11}]
