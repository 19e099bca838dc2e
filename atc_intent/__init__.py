"""Instructions, call signs and values from air traffic control transcripts."""

import os

# ONNX Runtime would report to its maker, and keep an identifier of the machine. Triton's backends inherit this.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
