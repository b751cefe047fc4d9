"""A resolver: a small trained head on a frozen transformer. It uses torch, and no spaCy."""
