{{- include "driftsight.check" . }}
{{- $name := include "driftsight.name" . -}}
apiVersion: apps/v1
kind: Deployment
{{ include "driftsight.metadata" (list . "" dict) }}
spec:
  {{- if not (or .Values.autoscaling.enabled (kindIs "invalid" .Values.replicas)) }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- if include "driftsight.whyAlone" . }}
    {{- /* A rolling update runs two replicas for a while. */}}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    {{- /* Spelt out, so that Helm owns it and can remove it in an upgrade to Recreate. */}}
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels: {{- include "driftsight.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "driftsight.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/settings: {{ include "driftsight.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ .Values.serviceAccount.name | default $name | quote }}
      {{- with .Values.podSpec }}{{ toYaml . | nindent 6 }}{{ end }}
      {{- with .Values.inference.containers }}
      containers: {{- toYaml . | nindent 8 }}
      {{- /* A sidecar starts before the model and stops after it, and so gets its last frames. */}}
      initContainers:
      {{- else }}
      containers:
      {{- end }}
        - {{ include "driftsight.container" . | indent 10 | trim }}
      volumes:
        - {name: driftsight-settings, configMap: {name: {{ $name }}}}
        - {name: driftsight-tmp, emptyDir: {}}
        {{- with .Values.reference.volume }}
        - name: driftsight-reference
          {{- toYaml . | nindent 10 }}
        {{- end }}
        {{- if not .Values.state.url }}
        - name: driftsight-state
          persistentVolumeClaim: {claimName: {{ .Values.state.claim | default (print $name "-state") | quote }}}
        {{- end }}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
