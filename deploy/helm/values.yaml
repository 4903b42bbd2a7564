# One release watches one model. docs/deploy.md explains the choices, and examples/ has a file for each setup.

image:
  repository: ""  # Required. No image is published: build the Dockerfile, and push it.
  tag: ""         # Default: the chart's appVersion.

token:
  secret: ""  # Required. The name of a Secret that holds the service's token.
  key: token

# Required: a url, or a volume and a path.
reference:
  url: ""     # s3://BUCKET/KEY, or gs://, az:// or abfs://
  volume: {}  # Any volume source, such as {persistentVolumeClaim: {claimName: models}}
  path: ""    # The file in that volume.

# With no url and no claim, the chart makes a claim, which outlives the release.
state:
  url: ""                    # s3://BUCKET/FOLDER, or gs://, az:// or abfs://
  claim: ""                  # A PersistentVolumeClaim of your own.
  accessMode: ReadWriteOnce  # The claim's. Only ReadWriteMany can be shared.
  size: 2Gi
  storageClass: ""

# The service's YAML file: any flag of `driftsight serve`, less its dashes.
# model is the release's name by default, and group is driftsight.NAMESPACE.RELEASE.
settings: {}

# Several replicas need shared state, and either settings.features-topic or keyedByStream.
replicas: 1           # null leaves the count to an autoscaler of your own.
keyedByStream: false  # Your word that all frames come from Kafka, each with its stream as the key.

# Scales on the Kafka lag, through KEDA. Needs serviceMonitor.
autoscaling:
  enabled: false
  prometheus: ""       # Its URL.
  minReplicas: 1
  maxReplicas: 4       # Replicas beyond the topic's partitions stay idle.
  lagPerReplica: 1000  # Records.

# Your inference containers, as in a pod. With any, the monitor runs as their sidecar.
inference:
  containers: []

port: 8700  # Not 8000, which Triton takes in the same pod.

# For the Prometheus Operator. Give each the labels that your Prometheus or Alertmanager selects by.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
prometheusRule:  # The rules cover all models, so enable them in one release.
  enabled: false
  labels: {}
alertmanagerConfig:  # Sends DriftsightRetrainingAdvised to this service.
  enabled: false
  labels: {}

# ConfigMaps for Grafana's sidecar. The dashboards show all models, so enable them in one release.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"

# Lets only this namespace, and those listed, reach the monitor.
networkPolicy:
  enabled: false
  namespaces: [monitoring]

serviceAccount:
  name: ""         # One of your own. By default the chart makes one, with no rights.
  annotations: {}  # For that one, as a cloud's workload identity needs.

# For the monitor's container, as in any container. Secrets come in through these.
env: []
envFrom: []
volumeMounts: []
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {cpu: "2", memory: 2Gi}  # The CPU limit sets the number of threads.
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}

# For the pod.
volumes: []
podLabels: {}
podAnnotations: {}
podSpec:  # Any further field, such as imagePullSecrets, nodeSelector or tolerations.
  terminationGracePeriodSeconds: 60
  securityContext:
    fsGroup: 65532  # Lets the monitor write to its claim.
    fsGroupChangePolicy: OnRootMismatch
