{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- if not $rules.groups }}
  {{- fail "The chart's files/rules.yaml must be a link to deploy/prometheus/rules.yaml. Clone with `git -c core.symlinks=true`." }}
{{- end }}
{{- /* The operator shows an AlertmanagerConfig only the alerts that have its namespace as a label. */}}
{{- $withNamespace := "(%s) * on (model) group_right ()\n  group by (model, namespace) (last_over_time(driftsight_reference_info[1d]))" }}
{{- range $rules.groups }}
  {{- range .rules }}
    {{- if eq (toString .alert) "DriftsightRetrainingAdvised" }}
      {{- $_ := set . "expr" (printf $withNamespace .expr) }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "driftsight.metadata" (list . "" .Values.prometheusRule.labels) }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
