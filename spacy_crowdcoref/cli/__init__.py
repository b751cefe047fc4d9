"""The `crowdcoref` command: parsing and printing only."""
