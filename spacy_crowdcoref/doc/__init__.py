"""A topic as a spaCy Doc, and back."""
