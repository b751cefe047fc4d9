"""Cutting a long topic into passages, and stitching their results together."""
