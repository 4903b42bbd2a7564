# One replica reads a topic, with all that leads from drift to a retraining job.
token: {secret: driftsight-token}
reference:
  volume: {persistentVolumeClaim: {claimName: models, readOnly: true}}
  path: gate.ref
settings:
  brokers: kafka.kafka:9092
  topic: frames

# kube-prometheus-stack selects by the name of its own release.
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
alertmanagerConfig: {enabled: true}
dashboards: {enabled: true}
networkPolicy: {enabled: true, namespaces: [monitoring]}
