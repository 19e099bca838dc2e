"""Turns a release into TensorRT plans, and checks them before they serve. Nothing here needs torch."""
