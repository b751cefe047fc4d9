"""Made-up crowds."""
