"""Which mentions are worth a further person's answer."""
