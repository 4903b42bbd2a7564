# The whole loop on one machine, with generated traffic. docs/deploy.md says what to look at.
name: driftsight

x-driftsight: &driftsight
  build: ../..
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  volumes:
    - data:/data
    - ./sample.py:/etc/driftsight/sample.py:ro
    - ./driftsight.yaml:/etc/driftsight/settings.yaml:ro

services:
  prepare:
    <<: *driftsight
    entrypoint: [python, /etc/driftsight/sample.py, prepare, /data]

  driftsight:
    <<: *driftsight
    command: [serve, --config=/etc/driftsight/settings.yaml]
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    stop_grace_period: 1m
    depends_on:
      prepare: {condition: service_completed_successfully}
      kafka: {condition: service_healthy}

  scanners:
    <<: *driftsight
    entrypoint: [python, /etc/driftsight/sample.py, send, "kafka:19092"]
    init: true
    depends_on: [driftsight]

  kafka:
    image: apache/kafka:4.0.0
    ports: ["127.0.0.1:9092:9092"]
    # The monitor's state names offsets, so the topic must last as long as it does.
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_RETENTION_HOURS: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:19092", --list]
      start_period: 2m

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/rules.yaml:/etc/prometheus/rules.yaml:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yaml:/etc/alertmanager/alertmanager.yml:ro
      - data:/data:ro
    depends_on:
      prepare: {condition: service_completed_successfully}

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/fleet.json
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/driftsight.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/driftsight.yaml:ro
      - ../../dashboards:/etc/dashboards:ro

volumes:
  data:
  kafka:
