# Takes the events of KServe's logger, as set up in ../../kserve/inferenceservice.yaml.
token: {secret: driftsight-token}
reference:
  volume: {persistentVolumeClaim: {claimName: models, readOnly: true}}
  path: gate.ref
settings:
  open-ingest: 10.244.0.0/16  # Your pods' network, since the logger sends no token.
  stream-header: X-Camera-Id

serviceMonitor: {enabled: true, labels: {release: prometheus}}
networkPolicy: {enabled: true}  # So that not every pod in that network can post frames.
