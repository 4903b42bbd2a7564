# One replica reads a topic, with all that leads from drift to a retraining job.
token: {secret: driftsight-token}
reference:
  volume: {persistentVolumeClaim: {claimName: models, readOnly: true}}
  path: gate.ref
settings:
  brokers: kafka.kafka:9092
  topic: frames
  retrain-webhook: http://airflow.airflow:8080/api/v2/dags/retrain_gate/dagRuns
  retrain-format: airflow3
  retrain-user: driftsight
env:
  - name: DRIFTSIGHT_RETRAIN_SECRET
    valueFrom: {secretKeyRef: {name: driftsight-airflow, key: password}}

# kube-prometheus-stack selects by the name of its own release.
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
alertmanagerConfig: {enabled: true}
dashboards: {enabled: true}
networkPolicy: {enabled: true, namespaces: [monitoring]}
