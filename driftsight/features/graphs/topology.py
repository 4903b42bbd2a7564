"""Which tensors of an ONNX graph depend on which."""

from collections.abc import Iterator

import onnx

# Their outputs describe a tensor, and carry none of its values.
_SHAPE_OPS = ("Shape", "Size")


def inputs_of(node: onnx.NodeProto) -> Iterator[str]:
    """A node's inputs, with those that the bodies of If and Loop take from outside."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from inputs_of(inner)


def fed_inputs(graph: onnx.GraphProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in graph.initializer}
    return [value for value in graph.input if value.name not in weights]


def dominators(graph: onnx.GraphProto, image: str) -> dict[str, list[str]]:
    """For each tensor that the image alone yields, those that every path to it passes, itself last."""
    chains = {image: [image]}
    needs_more = {value.name for value in fed_inputs(graph)} - {image}
    for node in graph.node:
        inputs = list(inputs_of(node))
        if needs_more.intersection(inputs):
            needs_more.update(filter(None, node.output))
        elif node.op_type not in _SHAPE_OPS and (sources := [chains[i] for i in inputs if i in chains]):
            shared = [step[0] for step in zip(*sources, strict=False) if len(set(step)) == 1]
            chains |= {output: [*shared, output] for output in node.output if output}
    return chains


def cut(model: onnx.ModelProto, outputs: list[str]) -> onnx.ModelProto:
    """A copy of the model with only what `outputs` need."""
    needed, nodes = set(outputs), []
    for node in reversed(model.graph.node):
        if needed.intersection(filter(None, node.output)):
            needed.update(inputs_of(node))
            nodes.append(node)
    graph = onnx.helper.make_graph(
        nodes[::-1],
        "encoder",
        [value for value in fed_inputs(model.graph) if value.name in needed],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [tensor for tensor in model.graph.initializer if tensor.name in needed],
    )
    # Before IR version 4, weights had to be listed as inputs too.
    return onnx.helper.make_model(
        graph,
        ir_version=max(model.ir_version, 4),
        opset_imports=model.opset_import,
        functions=model.functions,
    )


def opset(model: onnx.ModelProto) -> int:
    return next(int(entry.version) for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
