"""Rules that read the value in a span that the models found."""
