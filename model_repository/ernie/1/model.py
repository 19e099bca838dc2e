from atc_intent.serving.engine_model import TritonPythonModel  # noqa: F401
