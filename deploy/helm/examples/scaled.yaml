# Replicas that follow the lag of Seldon's topics, which spread each stream over all partitions.
token: {secret: driftsight-token}
reference: {url: s3://monitoring/gate.ref}
state: {url: s3://monitoring/state}
envFrom:
  - secretRef: {name: driftsight-s3}  # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION
settings:
  brokers: kafka.kafka:9092
  topic: seldon.vision.model.gate.inputs
  stream-header: x-camera-id
  features-topic: gate-features
  checkpoint-seconds: 30

serviceMonitor: {enabled: true, labels: {release: prometheus}}
autoscaling:
  enabled: true
  prometheus: http://prometheus-operated.monitoring:9090
  maxReplicas: 4
