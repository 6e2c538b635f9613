# Workers are scraped as job="textseam". docs/operation.md says what to do about each alert.
groups:
  - name: textseam
    rules:
      - alert: TextseamNoWorkerReady
        expr: absent(textseam_ready == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is ready, so records are waiting in Kafka.

      - alert: TextseamWorkerNotReady
        expr: textseam_ready == 0 or up{job="textseam"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."

      - alert: TextseamWorkerRestarting
        expr: changes(process_start_time_seconds{job="textseam"}[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."

      - alert: TextseamFallingBehind
        expr: |
          sum by (job) (textseam_lag_records + textseam_backlog_sentences) > 10000
          and
          sum by (job) (delta(textseam_lag_records[10m]) + delta(textseam_backlog_sentences[10m])) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Much input is waiting, and the workers are not catching up.

      - alert: TextseamSlowDivisions
        expr: |
          histogram_quantile(0.99,
            sum by (job, le) (rate(textseam_division_latency_seconds_bucket[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One division point in a hundred takes more than a second.

      - alert: TextseamDeadLetters
        expr: sum by (job) (increase(textseam_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Records are being refused. The dead-letter topic has each cause.

      - alert: TextseamIncompleteReports
        expr: |
          sum by (job) (increase(textseam_reports_total{verdict="incomplete"}[30m]))
            / sum by (job) (increase(textseam_reports_total[30m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one document in twenty is never finished by its client.

      - alert: TextseamDetectorFailures
        expr: sum by (job) (increase(textseam_detector_failures_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: The model failed on a document, which was therefore not judged.

      - alert: TextseamSendRetries
        expr: rate(textseam_send_retries_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Kafka keeps rejecting what {{ $labels.instance }} writes."

      - alert: TextseamRebuildingOften
        expr: rate(textseam_evictions_total[5m]) > 1 and rate(textseam_rebuilds_total[5m]) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The active documents of {{ $labels.instance }} do not fit its memory budget."

      - alert: TextseamRebalancingOften
        expr: increase(textseam_rebalances_total[30m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps being given new partitions."
