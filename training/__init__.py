import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before any script loads onnxruntime, which would report to its maker
