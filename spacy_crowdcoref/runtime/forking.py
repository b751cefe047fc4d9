"""Keeps torch usable in the child processes of `nlp.pipe(n_process=...)`."""

import os
from functools import cache

import torch


@cache
def survive_fork() -> None:
    """A forked child hangs on its parent's thread pool, unless it keeps to one thread."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
