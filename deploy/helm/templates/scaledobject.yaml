{{- if .Values.autoscaling.enabled }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
{{ include "driftsight.metadata" (list . "" dict) }}
spec:
  scaleTargetRef: {name: {{ include "driftsight.name" . }}}
  minReplicaCount: {{ int .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ int .Values.autoscaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        {{- /* Lag is near 0 whenever there are enough replicas, and each change is a rebalance. */}}
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 600}]
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote .Values.autoscaling.prometheus }}
        query: sum(max by (topic, partition) (driftsight_kafka_lag_records{job="{{ include "driftsight.job" . }}"}))
        threshold: {{ int .Values.autoscaling.lagPerReplica | quote }}
        {{- /* In a Kafka outage there is no lag to read, which is no reason to scale down. */}}
        ignoreNullValues: "false"
{{- end }}
