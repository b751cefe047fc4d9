"""The mention-pair annotation model."""
