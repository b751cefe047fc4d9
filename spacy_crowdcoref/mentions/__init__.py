"""Finding the mentions that annotators are offered."""
