"""The network as a thinc model, which serialises as safetensors and never as a pickle."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.torch
import torch
from thinc.api import ArgsKwargs, Model, PyTorchWrapper_v3

from .network import Network
from .options import AutoencoderOptions


def wrap(network: Network) -> Model[Any, Any]:
    """Takes a `Batch`'s fields and gives an `Encoded`'s, as arrays."""
    return PyTorchWrapper_v3(
        network,
        device=torch.device("cpu"),
        serialize_model=_serialize,
        deserialize_model=_deserialize,
        convert_inputs=_convert_inputs,
        convert_outputs=_convert_outputs,
    )


def rebuild(weights: dict[str, torch.Tensor], options: AutoencoderOptions) -> Network:
    """The network's shape depends on the data that it was fitted on, so the weights give it."""
    network = Network(len(weights["overall.own"]), len(weights["context_mean"]), options)
    network.load_state_dict(weights)
    return network


def _convert_inputs(model: Model[Any, Any], arrays: Any, is_train: bool) -> tuple[Any, Any]:
    # Thinc's own conversion asks for gradients of the indices too, which torch refuses.
    return ArgsKwargs(tuple(map(torch.from_numpy, arrays)), {}), lambda gradients: None


def _convert_outputs(model: Model[Any, Any], passed: Any, is_train: bool) -> tuple[Any, Any]:
    _, outputs = passed

    def backwards(gradients: Any) -> ArgsKwargs:
        # Complexity and reliability are constants in the variants that do without them.
        learned = [place for place, output in enumerate(outputs) if output.requires_grad]
        tensors = [torch.from_numpy(gradients[place]) for place in learned]
        return ArgsKwargs(([outputs[place] for place in learned],), {"grad_tensors": tensors})

    return tuple(output.detach().numpy() for output in outputs), backwards


def _serialize(network: Network) -> bytes:
    options = np.frombuffer(json.dumps(asdict(network.options)).encode(), dtype=np.uint8)
    return safetensors.torch.save({**network.state_dict(), "options": torch.tensor(options)})


def _deserialize(placeholder: Network, data: bytes, device: torch.device) -> Network:
    weights = safetensors.torch.load(data)
    options = json.loads(weights.pop("options").numpy().tobytes())
    return rebuild(weights, AutoencoderOptions.parse(options))
