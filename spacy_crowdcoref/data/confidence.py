"""What a result's confidence is taken to mean, wherever it is shown or acted on."""

# A decision with less confidence is unsure: it is marked in pages, and campaigns review it.
UNSURE_BELOW = 0.7
