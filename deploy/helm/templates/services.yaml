apiVersion: v1
kind: Service
{{ include "driftsight.metadata" (list . "" dict) }}
spec:
  selector: {{- include "driftsight.selector" . | nindent 4 }}
  ports:
    - {name: http-driftsight, port: {{ .Values.port }}}
    {{- range .Values.inference.containers }}
    {{- range .ports }}
    - name: {{ .name | default (print "port-" .containerPort) | quote }}
      port: {{ .containerPort }}
      protocol: {{ .protocol | default "TCP" }}
    {{- end }}
    {{- end }}
---
{{- /* Lists every pod: one that is not ready, as in a Kafka outage, is the one that Prometheus must see. */}}
apiVersion: v1
kind: Service
{{ include "driftsight.metadata" (list . "-metrics" (dict "app.kubernetes.io/component" "metrics")) }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "driftsight.selector" . | nindent 4 }}
  ports:
    - {name: http-metrics, port: {{ .Values.port }}}
