{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "driftsight.metadata" (list $ (print "-dashboard-" (base $path | trimSuffix ".json")) $.Values.dashboards.labels) }}
data:
  {{- /* Grafana's sidecar puts everyone's files in one folder. */}}
  driftsight-{{ base $path }}: {{ $.Files.Get $path | quote }}
{{- else }}
{{- fail "The chart's files/dashboards must be a link to dashboards/. Clone with `git -c core.symlinks=true`." }}
{{- end }}
{{- end }}
