"""From files and bytes to features: sources, decoding, and the ONNX encoder."""
