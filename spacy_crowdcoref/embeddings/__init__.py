"""Vectors for tokens and mentions: encoders, their precision and device, and the cache."""
