"""Turns a model into the graph that `Encoder` runs: pixels in, pooled taps out, and nothing after them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from driftsight.errors import DriftsightError, first_line
from driftsight.features.encoder import PIXELS
from driftsight.features.graphs.image_input import ImageInput
from driftsight.features.graphs.stock import stock_model
from driftsight.features.graphs.taps import Tap, check_names, choose, describe, trunk
from driftsight.features.graphs.topology import cut, dominators, opset
from driftsight.features.runtime import open_session
from driftsight.settings import EncoderOptions

# Protocol buffers hold no more than 2 GiB.
LARGEST_MODEL_BYTES = 2 * 10**9


@dataclass(frozen=True)
class PreparedGraph:
    model: onnx.ModelProto
    taps: list[Tap]
    size: tuple[int, int]
    scaling: str


def prepare_graph(options: EncoderOptions) -> PreparedGraph:
    names = list(dict.fromkeys(options.taps))
    if is_onnx_file(options.encoder):
        model = load_model(Path(options.encoder))
    else:
        model = stock_model(options.encoder, options.full_encoder)
        names = names or [value.name for value in model.graph.output]
    image = ImageInput.of(model, options.size)
    chains = dominators(model.graph, image.name)
    check_names(names, chains)
    candidates = names or trunk(model.graph, chains)
    try:
        taps = _probe(model, image, candidates, options)
    except DriftsightError:
        # Some exports declare a free batch size, and yet have a batch of one traced into them.
        image = replace(image, fixed_batch=image.fixed_batch or 1)
        taps = _probe(model, image, candidates, options)
    if not names:
        taps = choose(taps)
    elif unfit := set(names) - {tap.name for tap in taps}:
        raise DriftsightError(
            f"The tensor {min(unfit)!r} is not a feature map, tokens or a vector per picture."
        )

    model = cut(model, [tap.name for tap in taps])
    image.feed_from_pixels(model, options)
    del model.graph.output[:]
    for index, tap in enumerate(taps):
        _add_pooled_output(model, tap, f"driftsight/tap{index}", options.pooling)
    return PreparedGraph(model, taps, image.size, image.scaling(options))


def is_onnx_file(encoder: str) -> bool:
    return Path(encoder).is_file() or Path(encoder).suffix.lower() == ".onnx"


def unpooled_name(output: str) -> str:
    """References keep these names, and the heat maps rely on them."""
    return f"{output}/floats"


def load_model(path: Path) -> onnx.ModelProto:
    if not path.is_file():
        raise DriftsightError(f"{path} does not exist.")
    try:
        model = onnx.load(path, format="protobuf")
    except Exception as error:  # Errors of protobuf, of onnx's checker and of the file system.
        raise DriftsightError(f"{path} is not a readable ONNX model: {first_line(error)}") from None
    if sum(len(tensor.raw_data) for tensor in model.graph.initializer) > LARGEST_MODEL_BYTES:
        raise DriftsightError(f"{path} has more than 2 GB of weights. Export its first layers alone.")
    return model


def _probe(model: onnx.ModelProto, image: ImageInput, names: list[str], options: EncoderOptions) -> list[Tap]:
    """Run the model once: real shapes are more reliable than inferred ones."""
    if not names:
        return []
    probe = cut(model, names)
    image.feed_from_pixels(probe, options)
    session = open_session(probe.SerializeToString(), optimise=False)
    batch, (width, height) = image.fixed_batch or 2, image.size
    try:
        outputs = session.run(None, {PIXELS: np.zeros((batch, height, width, 3), np.uint8)})
    except Exception as error:  # Its errors share no base class.
        raise DriftsightError(
            f"The model does not run on {width}x{height} pictures; --size sets another. {first_line(error)}"
        ) from None
    described = (
        describe(name, output.shape, batch, width / height)
        for name, output in zip(names, outputs, strict=True)
        if isinstance(output, np.ndarray) and output.dtype.kind == "f" and output.size
    )
    return [tap for tap in described if tap]


def _add_pooled_output(model: onnx.ModelProto, tap: Tap, output: str, pooling: str) -> None:
    graph, floats = model.graph, unpooled_name(output) if tap.pooled_axes else output
    nodes = [helper.make_node("Cast", [tap.name], [floats], to=TensorProto.FLOAT)]
    if tap.pooled_axes == (2, 3):  # Much faster than a general reduction.
        op = "GlobalMaxPool" if pooling == "max" else "GlobalAveragePool"
        nodes.append(helper.make_node(op, [floats], [f"{output}/pooled"]))
        nodes.append(helper.make_node("Flatten", [f"{output}/pooled"], [output]))
    elif tap.pooled_axes:
        op = "ReduceMax" if pooling == "max" else "ReduceMean"
        if opset(model) < 18:
            nodes.append(helper.make_node(op, [floats], [output], axes=tap.pooled_axes, keepdims=0))
        else:
            graph.initializer.append(
                numpy_helper.from_array(np.array(tap.pooled_axes, np.int64), f"{output}/axes")
            )
            nodes.append(helper.make_node(op, [floats, f"{output}/axes"], [output], keepdims=0))
    graph.node.extend(nodes)
    graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, [None, tap.channels]))
