"""Functions with a gradient of their own, and the recorded graph as a symbol."""

from __future__ import annotations

from typing import Any

from mxloom._api.autograd import is_recording, is_training, pause
from mxloom._api.nd_ndarray import NDArray
from mxloom._api.sym_symbol import Symbol
from mxloom._support.calls import call

__all__ = ["Function", "NDArray", "Symbol", "get_symbol"]


class Function:
    """A computation whose subclass gives both `forward` and `backward`. Use an instance once."""

    saved_tensors: tuple[Any, ...] = ()
    _was_recorded = False

    def forward(self, *inputs: Any) -> Any:
        """Returns an array or several. Nothing in it is recorded."""
        raise NotImplementedError(f"{type(self).__name__} has no forward")

    def backward(self, *output_grads: Any) -> Any:
        """From the gradient of each output to that of each input."""
        raise NotImplementedError(f"{type(self).__name__} has no backward")

    def save_for_backward(self, *args: Any) -> None:
        """Keeps values in `saved_tensors`."""
        self.saved_tensors = args

    def __call__(self, *inputs: NDArray) -> Any:
        if self._was_recorded:
            # A second call would replace what the first saved for its gradient.
            raise AssertionError(f"make a new {type(self).__name__} for each recorded call")
        with pause(is_training()):
            result = self.forward(*inputs)
        if not is_recording():
            return result
        self._was_recorded = True
        name, outputs = type(self).__name__, _listed(result)
        recorded = call("autograd.record_custom", name, inputs, outputs, self._gradients)
        return recorded[0] if isinstance(result, NDArray) else type(result)(recorded)

    def _gradients(self, output_grads: list[NDArray]) -> list[Any]:
        return _listed(self.backward(*output_grads))


def _listed(arrays: Any) -> list[Any]:
    return list(arrays) if isinstance(arrays, list | tuple) else [arrays]


def get_symbol(x: NDArray) -> Symbol:
    """The recorded computation of an array. Each array that it read becomes a variable."""
    return call("autograd.recorded_graph", x)
