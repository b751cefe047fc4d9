"""The earlier name of `tables`."""

from .tables import write_rows

__all__ = ["write_rows"]
