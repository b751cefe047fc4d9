"""CorefUD CoNLL-U: coreference as `Entity=` brackets in the MISC column."""
