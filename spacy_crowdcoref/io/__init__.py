"""Reading and writing corpora, in any of the formats."""
