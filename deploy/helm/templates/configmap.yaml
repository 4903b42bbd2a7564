apiVersion: v1
kind: ConfigMap
{{ include "driftsight.metadata" (list . "" dict) }}
data:
  settings.yaml: | {{- include "driftsight.settings" . | nindent 4 }}
