"""The spaCy components, saved pipelines, the corpus reader and the scorer."""
