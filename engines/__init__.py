"""The parts that know nothing of Django: models, servers and text."""

import os

# onnxruntime reports to Microsoft unless this is set before it loads. The converter's process inherits it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
