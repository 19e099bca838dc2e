"""The model-written corpus and the generator that renders it."""
