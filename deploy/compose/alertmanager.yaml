route:
  receiver: nobody
  routes:
    - receiver: retraining
      matchers: [alertname="DriftsightRetrainingAdvised"]
      group_by: [model]
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 5m
receivers:
  - name: nobody  # Alerts still show on Alertmanager's page.
  - name: retraining
    webhook_configs:
      - url: http://driftsight:8000/v1/alerts
        http_config:
          authorization: {credentials_file: /data/token}
