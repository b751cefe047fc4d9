"""The spaCy side: Docs, embeddings, the component, its reader and its scorer."""
