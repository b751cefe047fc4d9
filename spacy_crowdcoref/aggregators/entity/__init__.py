"""The entity model: votes are evidence about entities, not links. See docs/entity.md."""
