"""Aggregation methods on sparse vote arrays. Nothing here knows of spaCy."""
