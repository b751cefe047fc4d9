"""Records, their validation, and the views derived from them."""
