"""ONNX Runtime sessions that keep to one thread each and fail in words."""

import onnxruntime

from driftsight.errors import DriftsightError, first_line

CPU = "CPUExecutionProvider"


def find_provider(name: str) -> str:
    available: list[str] = onnxruntime.get_available_providers()
    by_short_name = {provider.removesuffix("ExecutionProvider").lower(): provider for provider in available}
    if provider := by_short_name.get(name.lower().removesuffix("executionprovider")):
        return provider
    raise DriftsightError(
        f"This ONNX Runtime has no provider {name!r}, only {', '.join(by_short_name)}. "
        "For cuda or tensorrt, install onnxruntime-gpu in place of onnxruntime."
    )


def open_session(graph: bytes, provider: str = CPU, optimise: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Whole frames run side by side, which wastes less CPU than splitting each layer. With one thread,
    # ONNX Runtime also makes no pool of its own to pin or spin.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=[provider], enable_fallback=False)
    except Exception as error:  # Its errors share no base class.
        raise DriftsightError(f"ONNX Runtime cannot load the model: {first_line(error)}") from None
    if provider not in session.get_providers():
        raise DriftsightError(f"{provider} did not start. Check its driver and libraries.")
    return session
