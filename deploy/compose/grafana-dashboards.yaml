apiVersion: 1
providers:
  - name: driftsight
    type: file
    options: {path: /etc/dashboards}
