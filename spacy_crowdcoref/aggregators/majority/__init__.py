"""Majority voting."""
