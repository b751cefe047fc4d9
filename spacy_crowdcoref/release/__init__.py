"""A corpus ready to publish: its parts, its files and its data card."""
