reference: /data/invoices.ref
state: /data/state
host: 0.0.0.0
token-file: /data/token
brokers: kafka:19092
topic: frames
thumbnails: true
retrain-dry-run: true
