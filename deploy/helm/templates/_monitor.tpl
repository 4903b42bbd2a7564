{{- /* The service's YAML file. Releases of one name in two namespaces must not share a consumer group. */}}
{{- define "driftsight.settings" -}}
{{- $group := printf "driftsight.%s.%s" .Release.Namespace .Release.Name }}
{{- $settings := dict "host" "0.0.0.0" "model" .Release.Name "group" $group }}
{{- range $key, $value := .Values.settings }}
  {{- if not (kindIs "invalid" $value) }}{{ $_ := set $settings $key $value }}{{ end }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{- define "driftsight.container" -}}
{{- with .Values -}}
name: driftsight
image: {{ printf "%s:%s" .image.repository (.image.tag | default $.Chart.AppVersion) | quote }}
{{- /* As flags, which no stray variable overrides. */}}
args:
  - serve
  - --config=/etc/driftsight/settings.yaml
  - --port={{ .port }}
  - {{ print "--reference=" (.reference.url | default (print "/reference/" .reference.path)) | quote }}
  - {{ print "--state=" (.state.url | default "/data/state") | quote }}
env:
  - name: DRIFTSIGHT_TOKEN
    valueFrom:
      secretKeyRef: {name: {{ quote .token.secret }}, key: {{ quote .token.key }}}
  {{- with .env }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with .envFrom }}
envFrom: {{- toYaml . | nindent 2 }}
{{- end }}
ports:
  - {name: driftsight, containerPort: {{ .port }}}
livenessProbe:
  httpGet: {path: /healthz, port: driftsight}
  initialDelaySeconds: 120
  timeoutSeconds: 5
  failureThreshold: 6
{{- if .inference.containers }}
{{- /* A readiness probe would take the model out of service with Kafka, and a startup probe would hold it back. */}}
restartPolicy: Always
{{- else }}
readinessProbe:
  httpGet: {path: /readyz, port: driftsight}
  periodSeconds: 5
  timeoutSeconds: 5
lifecycle:
  {{- /* Frames keep coming until every node has heard that the pod is going, and KServe's logger never retries. */}}
  preStop: {exec: {command: [sleep, "5"]}}
{{- end }}
resources: {{- toYaml .resources | nindent 2 }}
securityContext: {{- toYaml .securityContext | nindent 2 }}
volumeMounts:
  - {name: driftsight-settings, mountPath: /etc/driftsight, readOnly: true}
  - {name: driftsight-tmp, mountPath: /tmp}
  {{- if .reference.volume }}
  {{- /* The whole volume: with a subPath, a new reference would go unseen. */}}
  - {name: driftsight-reference, mountPath: /reference, readOnly: true}
  {{- end }}
  {{- if not .state.url }}
  - {name: driftsight-state, mountPath: /data}
  {{- end }}
  {{- with .volumeMounts }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}
{{- end }}
