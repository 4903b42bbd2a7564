# The monitor in the model's own pod. The model posts a copy of each frame to it over loopback.
token: {secret: driftsight-token}
reference:
  volume: {persistentVolumeClaim: {claimName: models, readOnly: true}}
  path: gate.ref
settings:
  open-ingest: 127.0.0.1/32

inference:
  containers:
    - name: model
      image: registry.example.com/gate:1
      ports:
        - {name: http, containerPort: 8080}
      env:
        - {name: MONITOR_URL, value: "http://127.0.0.1:8700/v1/frames"}
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}

serviceMonitor: {enabled: true, labels: {release: prometheus}}
networkPolicy: {enabled: true}
