{{- if .Values.alertmanagerConfig.enabled }}
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
{{ include "driftsight.metadata" (list . "" .Values.alertmanagerConfig.labels) }}
spec:
  route:
    receiver: retraining
    matchers:
      - {name: alertname, matchType: "=", value: DriftsightRetrainingAdvised}
      - {name: model, matchType: "=", value: {{ (include "driftsight.settings" . | fromYaml).model | quote }}}
    groupBy: [model]
    groupWait: 10s
    groupInterval: 1m
    {{- /* The service asks once for each episode, so a repeat only makes up for a call that was lost. */}}
    repeatInterval: 5m
  receivers:
    - name: retraining
      webhookConfigs:
        - url: {{ include "driftsight.url" . }}/v1/alerts
          sendResolved: true
          httpConfig:
            authorization:
              type: Bearer
              credentials: {name: {{ quote .Values.token.secret }}, key: {{ quote .Values.token.key }}}
{{- end }}
