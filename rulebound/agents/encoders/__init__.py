"""Small transformer encoders, run with ONNX Runtime."""
