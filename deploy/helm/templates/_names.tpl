{{- define "driftsight.name" -}}
{{- if contains "driftsight" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-driftsight{{ end }}
{{- end }}

{{- /* Prometheus's job label. The rules and dashboards look for "driftsight" in it. */}}
{{- define "driftsight.job" -}}
{{ .Release.Namespace }}/{{ include "driftsight.name" . }}
{{- end }}

{{- define "driftsight.url" -}}
http://{{ include "driftsight.name" . }}.{{ .Release.Namespace }}.svc:{{ .Values.port }}
{{- end }}

{{- define "driftsight.selector" -}}
app.kubernetes.io/name: driftsight
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- /* Takes a list: the root, a suffix for the name, and further labels. */}}
{{- define "driftsight.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "driftsight.name" $root }}{{ index . 1 }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{- merge (include "driftsight.selector" $root | fromYaml) (index . 2 | default dict) | toYaml | nindent 4 }}
{{- end }}
