"""The processor that a transformer runs on."""

import torch

from ..errors import CrowdCorefError, first_line, show


def find_device(name: str | None) -> torch.device:
    """None stands for spaCy's: the CPU, unless `spacy.require_gpu` was called."""
    if name is None:
        from thinc.api import get_torch_default_device

        return get_torch_default_device()
    try:
        return torch.device(name)
    except (RuntimeError, TypeError):
        raise CrowdCorefError(
            f"unknown device {show(name)}; use cpu, cuda, cuda:N or mps"
        ) from None


def working_device(name: str | None) -> torch.device:
    device = find_device(name)
    try:
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # each of torch's back ends raises its own
        raise CrowdCorefError(
            f"device {show(str(device))} is not available ({first_line(error)}); "
            "install a build of torch for it, or use cpu"
        ) from error
    return device
