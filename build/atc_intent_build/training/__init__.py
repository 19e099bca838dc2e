"""From examples to a release."""
