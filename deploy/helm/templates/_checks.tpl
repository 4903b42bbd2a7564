{{- /* Why two replicas must not run at once. Empty if they may. */}}
{{- define "driftsight.whyAlone" -}}
{{- $settings := include "driftsight.settings" . | fromYaml -}}
{{- if not (or .Values.state.url (eq .Values.state.accessMode "ReadWriteMany")) -}}
They must share their state: set state.url to an object store, or state.accessMode to ReadWriteMany.
{{- else if index $settings "features-topic" -}}
{{- else if or (index $settings "open-ingest") (not $settings.topic) -}}
Frames that come over HTTP reach any of them: set settings.brokers and settings.features-topic.
{{- else if not .Values.keyedByStream -}}
Set settings.features-topic or, if every record has its stream as the key, keyedByStream.
{{- end }}
{{- end }}

{{- /* What the schema cannot say, or not with the way out. */}}
{{- define "driftsight.check" -}}
{{- $name := include "driftsight.name" . }}
{{- $settings := include "driftsight.settings" . | fromYaml }}
{{- with .Values }}
  {{- if or (gt (len $name) 55) (not (regexMatch "^[a-z][a-z0-9-]*$" $name)) }}
    {{- fail "Services are named after the release: start its name with a letter, and use no dots and at most 44 characters." }}
  {{- end }}
  {{- if not .image.repository }}
    {{- fail "Set image.repository. No image is published: build the Dockerfile, and push it to your registry." }}
  {{- end }}
  {{- if not .token.secret }}
    {{- fail "Set token.secret to the name of a Secret that holds the service's token. docs/deploy.md shows how to make one." }}
  {{- end }}
  {{- if or (eq (empty .reference.url) (empty .reference.volume)) (ne (empty .reference.volume) (empty .reference.path)) }}
    {{- fail "Set either reference.url, or reference.volume and reference.path." }}
  {{- end }}
  {{- if and .state.url .state.claim }}
    {{- fail "Set state.url or state.claim, not both." }}
  {{- end }}

  {{- range $key, $value := dict "reference" "reference" "state" "state" "port" "port" "token" "token.secret" "token-file" "token.secret" }}
    {{- if hasKey $settings $key }}
      {{- fail (printf "The chart sets settings.%s. Use the value %s." $key $value) }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := $settings }}
    {{- if or (regexMatch "(password|token|secret)$" $key) (and (eq $key "kafka") (regexMatch `(?i)password|passphrase|secret|key\.pem|jaas|oauthbearer\.config` (toJson $value))) }}
      {{- fail (printf "settings.%s would put a secret in a ConfigMap. Give DRIFTSIGHT_%s in env, with a secretKeyRef." $key ($key | upper | replace "-" "_")) }}
    {{- end }}
  {{- end }}

  {{- $several := or .autoscaling.enabled (kindIs "invalid" .replicas) (gt (int .replicas) 1) }}
  {{- if and $several (include "driftsight.whyAlone" $) }}
    {{- fail (print "Several replicas would split a stream's frames. " (include "driftsight.whyAlone" $)) }}
  {{- end }}
  {{- if .autoscaling.enabled }}
    {{- if not (and .autoscaling.prometheus .serviceMonitor.enabled $settings.topic) }}
      {{- fail "autoscaling reads the Kafka lag from Prometheus: set settings.topic, serviceMonitor.enabled and autoscaling.prometheus." }}
    {{- else if .inference.containers }}
      {{- fail "autoscaling would size your model by the monitor's lag. Set replicas to null, and scale by the model's load." }}
    {{- else if gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas) }}
      {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." }}
    {{- end }}
  {{- end }}

  {{- $target := pick $settings "retrain-webhook" "retrain-topic" "retrain-command" "retrain-dry-run" | values | compact }}
  {{- if and .alertmanagerConfig.enabled (not (or $target (contains "DRIFTSIGHT_RETRAIN_WEBHOOK" (toJson .env)))) }}
    {{- fail "alertmanagerConfig needs somewhere to ask for retraining: set settings.retrain-webhook, retrain-topic, retrain-command or retrain-dry-run." }}
  {{- end }}
  {{- range .inference.containers }}
    {{- range .ports }}
      {{- if eq (int .containerPort) (int $.Values.port) }}
        {{- fail "An inference container has the monitor's port. Set the value port to a free one." }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
