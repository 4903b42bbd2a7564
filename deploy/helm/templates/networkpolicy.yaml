{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "driftsight.metadata" (list . "" dict) }}
spec:
  podSelector:
    matchLabels: {{- include "driftsight.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ .Values.port }}}]
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: {{ prepend (.Values.networkPolicy.namespaces | default list) .Release.Namespace | uniq | toJson }}
    {{- /* A policy covers the whole pod, and must not cut the model off. */}}
    {{- range .Values.inference.containers }}
    {{- range .ports }}
    - ports: [{port: {{ .containerPort }}, protocol: {{ .protocol | default "TCP" }}}]
    {{- end }}
    {{- end }}
{{- end }}
