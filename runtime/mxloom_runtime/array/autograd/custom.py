"""Records a computation whose gradient the host gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.operators.kernel import Kernel


class _HostGradient(Kernel):
    """The host's function is in `Call.saved`, so freeing the graph releases it."""

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        with scope.entered(scope.changed(recording=False)):
            results = call.saved([NDArray(each.copy(), call.context) for each in gradients])
        subject = f"{self.settings['name']}.backward"
        if len(results) != len(inputs):
            raise PreconditionError(f"{subject} gave {len(results)} gradients, not {len(inputs)}")
        for result, array in zip(results, inputs, strict=True):
            if result and result.shape != array.shape:
                cause = f"{subject} gave a gradient of shape "
                raise PreconditionError(cause, result.shape, " for an input of ", array.shape)
        pairs = zip(results, inputs, strict=True)
        return [result and result.dense().astype(array.dtype) for result, array in pairs]


def record_custom(
    name: str,
    inputs: Sequence[NDArray],
    outputs: Sequence[NDArray],
    backward: Callable[[list[NDArray]], Sequence[NDArray | None]],
) -> list[NDArray]:
    # New arrays, since an output may be an input, or one that the host's function holds.
    results = [output.detach() for output in outputs]
    if results:
        call = imperative.new_call(results[0].context)
        call.saved = backward
        tape.record(name, _HostGradient({"name": name}), call, inputs, results)
    return results
