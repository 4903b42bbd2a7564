{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "driftsight.metadata" (list . "" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: metrics
      {{- include "driftsight.selector" . | nindent 6 }}
  endpoints:
    - port: http-metrics
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "driftsight.job" . | quote }}}
{{- end }}
