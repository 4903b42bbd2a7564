{{- if not .Values.serviceAccount.name }}
apiVersion: v1
kind: ServiceAccount
{{ include "driftsight.metadata" (list . "" dict) }}
  annotations: {{- toYaml .Values.serviceAccount.annotations | nindent 4 }}
automountServiceAccountToken: false
{{- end }}
