"""Settings, fitting and applying: the one path from crowd labels to chains."""
