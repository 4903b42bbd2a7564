global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files: [/etc/prometheus/rules.yaml]
scrape_configs:
  - job_name: driftsight
    static_configs: [{targets: ["driftsight:8000"]}]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
