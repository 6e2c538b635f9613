global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Compose gives the service's name one address for each worker.
  - job_name: textseam
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 6066
