"""Builds the graph that a reference carries. Only `fit` imports this, and with it the onnx package."""
