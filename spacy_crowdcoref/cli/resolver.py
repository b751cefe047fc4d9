"""`crowdcoref resolve` and `train-resolver`."""

from .flags import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
