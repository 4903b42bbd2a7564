{{- if not (or .Values.state.url .Values.state.claim) }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "driftsight.metadata" (list . "-state" dict) }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.state.accessMode }}]
  {{- with .Values.state.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.state.size }}}
{{- end }}
