"""The parts of the Open Inference Protocol's schema that carry tensors.

Its generated modules need gRPC, and clash with any other copy in the process, such as tritonclient's.
"""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_COMMON = {
    1: "string model_name",
    2: "string model_version",
    3: "string id",
    4: "repeated Entry parameters",
}
MESSAGES = {
    "ModelInferRequest": _COMMON | {5: "repeated Tensor inputs", 7: "repeated bytes raw_input_contents"},
    "ModelInferResponse": _COMMON | {5: "repeated Tensor outputs", 6: "repeated bytes raw_output_contents"},
    "Tensor": {
        1: "string name",
        2: "string datatype",
        3: "repeated int64 shape",
        4: "repeated Entry parameters",
        # A Contents, left packed until it is wanted.
        5: "bytes contents",
    },
    "Contents": {
        1: "repeated bool bool_contents",
        2: "repeated int32 int_contents",
        3: "repeated int64 int64_contents",
        4: "repeated uint32 uint_contents",
        5: "repeated uint64 uint64_contents",
        6: "repeated float fp32_contents",
        7: "repeated double fp64_contents",
        8: "repeated bytes bytes_contents",
    },
    "Entry": {1: "string key", 2: "Parameter value"},
    "Parameter": {
        1: "bool bool_param",
        2: "int64 int64_param",
        3: "string string_param",
        4: "double double_param",
        5: "uint64 uint64_param",
    },
}


def _build() -> descriptor_pool.DescriptorPool:
    # Version 2 of the syntax tells a field that is zero from one that is absent, as a oneof does.
    file, kinds = descriptor_pb2.FileDescriptorProto(name="inference"), descriptor_pb2.FieldDescriptorProto
    for message_name, fields in MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in fields.items():
            *repeated, kind, name = declaration.split()
            label = kinds.LABEL_REPEATED if repeated else kinds.LABEL_OPTIONAL
            added = message.field.add(name=name, number=number, label=label)
            if kind in MESSAGES:
                added.type, added.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                added.type = kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


def _message_classes(*names: str) -> list[Any]:
    pool = _build()
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names]


InferRequest, InferResponse, TypedContents = _message_classes(
    "ModelInferRequest", "ModelInferResponse", "Contents"
)
