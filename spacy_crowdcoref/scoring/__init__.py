"""Coreference metrics."""
