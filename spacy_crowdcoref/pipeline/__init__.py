"""The spaCy side: Docs, reading and writing, embeddings, and the component."""
