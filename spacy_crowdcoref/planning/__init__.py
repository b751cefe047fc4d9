"""Forecasts of a corpus's quality and cost, from a pilot."""
