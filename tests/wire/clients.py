"""Messages as real clients make them. Each maker returns a `Sent`, for Kafka, HTTP or the decoder."""

import base64
import gzip
import io
import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import numpy as np
import tritonclient.grpc as triton_grpc
import tritonclient.http as triton_http
from cloudevents.core.bindings import http as event_http
from cloudevents.core.bindings import kafka as event_kafka
from cloudevents.core.v1.event import CloudEvent
from PIL import Image
from tritonclient.grpc import service_pb2
from tritonclient.grpc._utils import _get_inference_request
from tritonclient.utils import np_to_triton_dtype

from driftsight.service.wire.messages import Message

ARRIVAL = 1_800_000_000.0
IMAGENET = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_TYPED_FIELDS = {"u": "uint_contents", "i": "int64_contents", "f": "fp32_contents", "O": "bytes_contents"}


@dataclass(frozen=True)
class Sent:
    value: bytes
    headers: dict[str, str] = field(default_factory=dict)
    key: str | None = None
    # Empty for HTTP.
    topic: str = ""

    def with_headers(self, headers):
        return replace(self, headers=self.headers | headers)

    def on(self, topic, key=None):
        return replace(self, topic=topic, key=key)

    def gzipped(self):
        return replace(self, value=gzip.compress(self.value, 6, mtime=0))

    def record_headers(self):
        return [(name, value.encode()) for name, value in self.headers.items()]

    def message(self, **fields):
        headers = {name.lower(): value for name, value in self.record_headers()}
        return Message(
            "m", self.value, headers, self.key and self.key.encode(), self.topic, ARRIVAL, **fields
        )


def pixels_of(image):
    return np.asarray(Image.open(io.BytesIO(image)).convert("RGB"))


def normalised(pixels):
    """Frames x height x width x 3, as torchvision feeds them to a model."""
    return np.ascontiguousarray(
        ((np.float32(pixels) / 255 - IMAGENET[0]) / IMAGENET[1]).transpose(0, 3, 1, 2)
    )


def b64(data):
    return base64.b64encode(data).decode()


def strings(items):
    return np.array(list(items), dtype=object)


def as_json(document):
    return Sent(
        json.dumps(document, default=np.ndarray.tolist).encode(), {"content-type": "application/json"}
    )


def v1_images(images):
    return as_json({"instances": [{"image": {"b64": b64(image)}} for image in images]})


def v1_predictions(outputs):
    return as_json({"predictions": outputs})


def v2_http(tensors, binary=True, request_id="", parameters=None):
    """tritonclient's request for a dictionary of arrays."""
    inputs = _inputs(triton_http, tensors, binary_data=binary)
    body, json_size = triton_http.InferenceServerClient.generate_request_body(
        inputs, request_id=request_id, parameters=parameters
    )
    return Sent(body, {"Inference-Header-Content-Length": str(json_size)} if json_size else {})


def v2_response(tensors, request_id=None):
    """As MLServer writes it, with null for what is unset."""
    outputs = [
        {
            "name": name,
            "shape": array.shape,
            "datatype": _datatype(array),
            "parameters": None,
            "data": array.ravel(),
        }
        for name, array in tensors.items()
    ]
    unset = {"model_version": None, "parameters": None}
    return as_json({"model_name": "gate", "id": request_id, **unset, "outputs": outputs})


def v2_protobuf(tensors, raw=True, request_id="", parameters=None):
    """tritonclient's gRPC request. It sends only raw contents, so typed ones come from its schema."""
    unused = dict.fromkeys(("sequence_id", "sequence_start", "sequence_end", "priority"), 0)
    request = _get_inference_request(
        model_name="gate",
        inputs=_inputs(triton_grpc, tensors),
        model_version="",
        request_id=request_id,
        outputs=None,
        timeout=None,
        parameters=parameters,
        **unused,
    )
    if not raw:
        del request.raw_input_contents[:]
        for tensor, array in zip(request.inputs, tensors.values(), strict=True):
            getattr(tensor.contents, _TYPED_FIELDS[array.dtype.kind]).extend(array.ravel().tolist())
    return Sent(request.SerializeToString(deterministic=True))


def v2_protobuf_response(tensors, request_id=""):
    response = service_pb2.ModelInferResponse(model_name="gate", id=request_id)
    for name, array in tensors.items():
        response.outputs.add(name=name, datatype=_datatype(array), shape=array.shape)
        response.raw_output_contents.append(array.tobytes())
    return Sent(response.SerializeToString())


def kserve(
    sent, event_id="e-17", kind="request", topic="", structured=False, time=ARRIVAL - 60, copied=None, **more
):
    """The CloudEvents SDK's event with the attributes of KServe's logger. `copied` is its metadata."""
    content_type = sent.headers.get("content-type", "application/octet-stream")
    attributes = {
        "id": event_id,
        "source": "http://localhost:9081/",
        "type": f"org.kubeflow.serving.inference.{kind}",
        "time": datetime.fromtimestamp(time, UTC),
        "datacontenttype": content_type,
        "inferenceservicename": "gate",
        "component": "predictor",
        "metadata": json.dumps({name: [value] for name, value in (copied or {}).items()}),
    }
    is_json = structured and content_type == "application/json" and sent.value.startswith(b"{")
    event = CloudEvent(attributes | more, json.loads(sent.value) if is_json else sent.value)
    binding = event_kafka if topic else event_http
    made = (binding.to_structured_event if structured else binding.to_binary_event)(event)
    if topic:
        return Sent(
            made.value, {name: value.decode() for name, value in made.headers.items()}, made.key, topic
        )
    return Sent(made.body, dict(made.headers))


def seldon(sent, request_id="r1", side="inputs"):
    keyed = sent.on(f"seldon.plant.model.gate.{side}", f"3.gates.{request_id}")
    return keyed.with_headers({"pipeline": "gates", "x-request-id": request_id})


def mlserver(sent, request_id="r1"):
    return sent.on("mlserver-input", request_id).with_headers({"mlserver-model": "gate"})


def mlserver_response(tensors, request_id="r1"):
    event = {"Ce-Specversion": "0.3", "Ce-Type": "io.seldon.serving.inference.response", "Ce-Id": request_id}
    return v2_response(tensors, request_id).on("mlserver-output", request_id).with_headers(event)


def _datatype(array):
    return np_to_triton_dtype(array.dtype)


def _inputs(client, tensors, **options):
    inputs = [client.InferInput(name, list(array.shape), _datatype(array)) for name, array in tensors.items()]
    for tensor, array in zip(inputs, tensors.values(), strict=True):
        tensor.set_data_from_numpy(array, **options)
    return inputs


def _stacked(images):
    return np.stack([pixels_of(image) for image in images])


def _floats(images):
    return {"pixels": normalised(_stacked(images))}


def _in_base64(images):
    return {"image": strings(b64(image) for image in images)}


# Each makes a request from encoded images of one size.
IMAGE_FORMATS = {
    "V1, base64": v1_images,
    "V1, base64, gzip": lambda images: v1_images(images).gzipped(),
    "CloudEvent, binary, V1": lambda images: kserve(v1_images(images)),
    "CloudEvent, structured, V1": lambda images: kserve(v1_images(images), structured=True),
    "CloudEvent, structured, v2 binary": lambda images: kserve(
        v2_http({"image": strings(images)}), structured=True
    ),
    "v2 JSON, base64": lambda images: v2_http(_in_base64(images), binary=False),
    "v2 binary, image": lambda images: v2_http({"image": strings(images)}),
    "Protobuf, raw, image": lambda images: seldon(v2_protobuf({"image": strings(images)})),
    "Protobuf, typed, image": lambda images: seldon(v2_protobuf({"image": strings(images)}, raw=False)),
}
TENSOR_FORMATS = {
    "v2 binary, UINT8": lambda images: v2_http({"pixels": _stacked(images)}),
    "v2 binary, FP32": lambda images: v2_http(_floats(images)),
    "v2 binary, FP16": lambda images: v2_http({"pixels": normalised(_stacked(images)).astype("f2")}),
    "v2 binary, UINT8, gzip": lambda images: v2_http({"pixels": _stacked(images)}).gzipped(),
    "v2 binary, FP32, gzip": lambda images: v2_http(_floats(images)).gzipped(),
    "Protobuf, raw, UINT8": lambda images: seldon(v2_protobuf({"pixels": _stacked(images)})),
    "Protobuf, raw, FP32": lambda images: seldon(v2_protobuf(_floats(images))),
    "Protobuf, typed, UINT8": lambda images: seldon(v2_protobuf({"pixels": _stacked(images)}, raw=False)),
    "Protobuf, typed, FP32": lambda images: seldon(v2_protobuf(_floats(images), raw=False)),
    "V1, JSON numbers, UINT8": lambda images: as_json({"instances": _stacked(images)}),
    "v2, JSON numbers, UINT8": lambda images: mlserver(v2_http({"pixels": _stacked(images)}, binary=False)),
    "v2, JSON numbers, FP32": lambda images: v2_http(_floats(images), binary=False),
}
FORMATS = IMAGE_FORMATS | TENSOR_FORMATS
