# Logs to the release `gate` in the namespace `vision`, installed with ../helm/examples/kserve.yaml.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: gate
  namespace: vision
spec:
  predictor:
    model:
      modelFormat: {name: onnx}
      protocolVersion: v2
      storageUri: pvc://models/gate
    logger:
      mode: all
      url: http://gate-driftsight.vision.svc:8700/
      metadataHeaders: [X-Camera-Id]
