# Needs Prometheus 2.42 or later, and a scrape job with `driftsight` in its name. docs/runbook.md has an entry
# for each alert. Three habits keep the alerts steady:
# - They drop `instance`, since streams move between replicas.
# - `keep_firing_for` bridges a rebalance or a restart, in which a stream has no series.
# - `or ALERTS{...}` keeps one that fires for as long as the monitor cannot see that it is over.
groups:
  - name: driftsight
    rules:
      - record: model_job:driftsight_replicas:count
        expr: count by (model, job) (driftsight_reference_info)

      # No replica can read Kafka, or none has answered lately. After a day, the model is taken to be gone for good.
      - record: model:driftsight_blind:group
        expr: |
          group by (model) (
            max by (model) (driftsight_kafka_readable) == 0
            or last_over_time(model_job:driftsight_replicas:count[1d])
              unless on (model) model_job:driftsight_replicas:count
          )

      # What the monitor says now is about the past.
      - record: model:driftsight_behind:group
        expr: group by (model) (driftsight_kafka_lag_seconds > 300 or model:driftsight_blind:group)

      # A stream keeps its last state for a week, but after a day of silence nobody needs to hear of it.
      - record: model_stream:driftsight_retired:group
        expr: group by (model, stream) (time() - driftsight_silent_at_timestamp_seconds > 24 * 3600)

      # Lag that --max-lag holds steady is no backlog.
      - record: model:driftsight_advising:group
        expr: |
          group by (model) (
            (driftsight_retraining_advised == 1 unless driftsight_camera_fault == 1)
              unless on (model, stream) model_stream:driftsight_retired:group
          ) unless (
            model:driftsight_behind:group
              unless on (model) rate(driftsight_sampled_out_messages_total[5m]) > 0
          )

      - alert: DriftsightSustainedDrift
        expr: |
          max by (model, stream) (
            (driftsight_drift_alarm == 1 unless driftsight_camera_fault == 1 unless driftsight_drift_harmless == 1)
              unless on (model, stream) model_stream:driftsight_retired:group
            or ALERTS{alertname="DriftsightSustainedDrift", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'The pictures of {{ $labels.stream }} have changed, so {{ $labels.model }} may be wrong on them.'
          description: >-
            {{ range printf "max by (property) (driftsight_property_shift{model=%q, stream=%q})" $labels.model $labels.stream
            | query | sortByLabel "property" }}Its {{ .Labels.property }} is {{ if gt .Value 0.0 }}up{{ else }}down{{ end }}.
            {{ end }}{{ with printf "driftsight_quality_estimate{model=%q, stream=%q}" $labels.model $labels.stream
            | query }}The model's quality on them is about {{ first . | value | printf "%.2f" }}.
            {{ end }}Look at its frames in the console, then undo the change, retrain, or accept it.
          dashboard: &stream-dashboard /d/driftsight-stream?var-model={{ urlquery $labels.model }}&var-stream={{ urlquery $labels.stream }}
          runbook: docs/runbook.md#driftsightsustaineddrift

      - alert: DriftsightHarmlessDrift
        expr: |
          max by (model, stream) (
            (driftsight_drift_alarm == 1 and driftsight_drift_harmless == 1)
              unless on (model, stream) model_stream:driftsight_retired:group
            or ALERTS{alertname="DriftsightHarmlessDrift", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: info
        annotations:
          summary: 'The pictures of {{ $labels.stream }} have changed, but {{ $labels.model }} is estimated to cope.'
          description: Nothing is urgent. It pages if the estimate falls, or can no longer be made.
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightharmlessdrift

      # Harm that no alarm tells of: it came slowly, or the change was accepted as a new baseline.
      - alert: DriftsightQualityLoss
        expr: |
          max by (model, stream) (
            (driftsight_drift_harmful == 1 unless driftsight_drift_alarm == 1)
              unless on (model, stream) model_stream:driftsight_retired:group
            or ALERTS{alertname="DriftsightQualityLoss", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.model }} is estimated to do worse on {{ $labels.stream }} than is tolerated.'
          description: There is no drift alarm. Check the model's answers on recent frames, and retrain if they are bad.
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightqualityloss

      - alert: DriftsightCameraFault
        expr: |
          max by (model, stream) (
            driftsight_camera_fault == 1 unless on (model, stream) model_stream:driftsight_retired:group
            or ALERTS{alertname="DriftsightCameraFault", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            The camera {{ $labels.stream }} is
            {{ with printf "driftsight_drift_cause_info{model=%q, stream=%q}" $labels.model $labels.stream
            | query }}{{ first . | label "reason" }}{{ else }}faulty{{ end }}.
          description: '{{ $labels.model }} gets no usable pictures from it. Send for maintenance; do not retrain.'
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightcamerafault

      - alert: DriftsightReferenceStale
        expr: |
          max by (model, stream) (
            driftsight_reference_stale == 1 unless on (model, stream) model_stream:driftsight_retired:group
            or ALERTS{alertname="DriftsightReferenceStale", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 15m
        keep_firing_for: 1h
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.stream }} has slowly moved away from the reference of {{ $labels.model }}.'
          description: Nothing is urgent. Fit a new reference on recent healthy frames when it suits you.
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightreferencestale

      # A few frames make no surge, so the share is of 20 at least. An alarm explains its own flagged frames,
      # and a stream is expected to differ until it has learned its baseline.
      - alert: DriftsightOodSurge
        expr: |
          max by (model, stream) (
            sum by (model, stream) (increase(driftsight_ood_frames_total[10m]))
              / clamp_min(sum by (model, stream) (increase(driftsight_frames_total[10m])), 20) > 0.25
              unless on (model, stream) max_over_time(driftsight_drift_alarm[10m]) == 1
              unless on (model, stream) max_over_time(driftsight_baseline_learning[10m]) == 1
            or ALERTS{alertname="DriftsightOodSurge", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'Over a quarter of the frames of {{ $labels.stream }} are unlike those that {{ $labels.model }} knows.'
          description: There is no drift alarm yet. Look at the unusual frames, and distrust the model's answers to them.
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightoodsurge

      # While the monitor is behind, the missing frames may be in the backlog.
      - alert: DriftsightStreamSilent
        expr: |
          max by (model, stream) (
            driftsight_stream_silent == 1 unless on (model) model:driftsight_behind:group
            or ALERTS{alertname="DriftsightStreamSilent", alertstate="firing"}
              and on (model) model:driftsight_behind:group
          ) unless model_stream:driftsight_retired:group
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.stream }} has stopped sending frames to {{ $labels.model }}.'
          description: Check the camera and what carries its frames. If it is retired, this alert ends after a day.
          dashboard: *stream-dashboard
          runbook: docs/runbook.md#driftsightstreamsilent

      # Over 10 of the last 20 minutes, since `for` would start again at each gap in advice that flaps.
      # Lag in seconds starts at 0 when a backlog is first read, so the wait must outlast its climb to `behind`.
      - alert: DriftsightRetrainingAdvised
        expr: |
          group by (model) (
            model:driftsight_advising:group and count_over_time(model:driftsight_advising:group[20m:1m]) > 10
            or ALERTS{alertname="DriftsightRetrainingAdvised", alertstate="firing"}
              and on (model) (model:driftsight_advising:group or model:driftsight_behind:group)
          )
        keep_firing_for: 10m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.model }} should be retrained.'
          description: Its pictures have changed and stayed changed, no camera fault explains it, and it is not known to be harmless.
          dashboard: /d/driftsight-fleet?var-model={{ urlquery $labels.model }}
          runbook: docs/runbook.md#driftsightretrainingadvised

      - alert: DriftsightRetrainingFailing
        expr: group by (model) (driftsight_retraining_pending == 1 or increase(driftsight_retraining_failures_total[10m]) > 0)
        for: 30m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The request to retrain {{ $labels.model }} does not get through.'
          description: The monitor keeps trying, and its log says why it fails. Check the target and its credentials.
          dashboard: &health-dashboard /d/driftsight-health?var-model={{ urlquery $labels.model }}
          runbook: docs/runbook.md#driftsightretrainingfailing

      - alert: DriftsightKafkaLag
        expr: |
          max by (model) (
            driftsight_kafka_lag_seconds > 300 unless on (model) model:driftsight_blind:group
            or ALERTS{alertname="DriftsightKafkaLag", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 10m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'The monitor of {{ $labels.model }} is over five minutes behind its topic.'
          description: Its alarms come that much later. Add replicas or CPU, or set --max-lag.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightkafkalag

      - alert: DriftsightKafkaUnreadable
        expr: min by (model) (driftsight_kafka_readable) == 0
        for: 10m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The monitor of {{ $labels.model }} cannot read from Kafka.'
          description: Its /readyz and its log say why. Alerts that fire are held until it can read again.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightkafkaunreadable

      # A process counts the gap as it starts, often before its first scrape, and `increase` would miss that.
      - alert: DriftsightRecordsLost
        expr: |
          group by (model, topic) (
            increase(driftsight_expired_records_total[10m]) > 0
            or driftsight_expired_records_total > 0
              and on (job, instance) time() - process_start_time_seconds < 600
          )
        keep_firing_for: 1h
        labels:
          severity: warning
        annotations:
          summary: 'Kafka dropped records of {{ $labels.topic }} before the monitor of {{ $labels.model }} read them.'
          description: Those frames were never judged. Lengthen the topic's retention, or shorten the lag.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightrecordslost

      # A stream beyond --max-streams is not watched at all, however small its share.
      - alert: DriftsightMessagesRejected
        expr: |
          max by (model, reason) (
            sum by (model, reason) (increase(driftsight_rejected_messages_total[10m])) >= 5
              unless sum by (model, reason) (increase(driftsight_rejected_messages_total{reason!="too_many_streams"}[10m]))
                < on (model) group_left () 0.01 * sum by (model) (increase(driftsight_frames_total[10m]))
            or ALERTS{alertname="DriftsightMessagesRejected", alertstate="firing"}
              and on (model) model:driftsight_blind:group
          )
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'The monitor of {{ $labels.model }} keeps rejecting messages as {{ $labels.reason }}.'
          description: They are not judged. The log names each, and `driftsight check` shows how they are read.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightmessagesrejected

      - alert: DriftsightReferenceRefused
        expr: max by (model) (driftsight_reference_refused) == 1
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The monitor of {{ $labels.model }} cannot use its reference file.'
          description: It goes on with the one in memory, but may not survive a restart. The log says why.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightreferencerefused

      # By its average, so that a process that crashes again and again counts too.
      - alert: DriftsightMonitorDown
        expr: avg_over_time(up{job=~".*driftsight.*"}[5m]) < 0.5 and up{job=~".*driftsight.*"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
          reason: unreachable
        annotations:
          summary: 'The monitor at {{ $labels.instance }} does not answer.'
          description: Unless other replicas have taken over, drift goes unseen. See why its process ends or does not start.
          dashboard: /d/driftsight-health
          runbook: docs/runbook.md#driftsightmonitordown

      # A checkpoint waits for the broker to take the results, so a broker's outage is no fault of the process.
      - alert: DriftsightMonitorDown
        expr: |
          group by (model, job, instance) (
            driftsight_reference_info
              unless on (job, instance) (
                time() - driftsight_checkpoint_timestamp_seconds < 300 or driftsight_kafka_readable == 0
              )
            or ALERTS{alertname="DriftsightMonitorDown", alertstate="firing", reason="stalled"}
              and on (model) model:driftsight_blind:group
              and on (job, instance) up == 1
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
          reason: stalled
        annotations:
          summary: 'The monitor of {{ $labels.model }} at {{ $labels.instance }} has stopped saving its state.'
          description: It reads no frames meanwhile. Its log says why; check that --state can be written and has room.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightmonitordown

      # One model's targets have left service discovery, and neither of the rules around this one says so.
      - alert: DriftsightMonitorDown
        expr: |
          group by (model) (
            last_over_time(model_job:driftsight_replicas:count[1d])
              unless on (model) model_job:driftsight_replicas:count
              unless on (job) up{job=~".*driftsight.*"} == 0
          ) and on () up{job=~".*driftsight.*"}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
          reason: missing
        annotations:
          summary: 'No monitor of {{ $labels.model }} is left.'
          description: Its drift goes unseen. If it was removed or renamed on purpose, silence this alert for a day.
          dashboard: *health-dashboard
          runbook: docs/runbook.md#driftsightmonitordown

      - alert: DriftsightMonitorDown
        expr: absent(up{job=~".*driftsight.*"})
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: critical
          reason: no_target
        annotations:
          summary: Prometheus scrapes no driftsight monitor.
          description: All drift goes unseen. Check that a monitor runs, and that its scrape job has driftsight in its name.
          dashboard: /d/driftsight-health
          runbook: docs/runbook.md#driftsightmonitordown
