"""cuDNN's handle on a GPU, and the choice of a convolution's algorithm."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mxloom_runtime.backends.arguments import ConvolutionSizes, WindowAxis
from mxloom_runtime.backends.cuda.libraries.descriptors import Descriptors
from mxloom_runtime.backends.cuda.libraries.handle import Handle
from mxloom_runtime.backends.cuda.libraries.interface import Library, LibraryError
from mxloom_runtime.core.arrays import DType

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu

MOST_ELEMENTS = 2**31 - 1
MOST_TERMS = 1 << 22
"""cuDNN sums over a batch in float32, which stops being accurate beyond this."""
MOST_WORKSPACE = 1 << 30
_MOST_PREPARED = 4096
_DIRECTIONS = {
    "Forward": ("Fwd", "FWD", (0, 1, 2)),
    "BackwardData": ("BwdData", "BWD_DATA", (1, 2, 0)),
    "BackwardFilter": ("BwdFilter", "BWD_FILTER", (0, 2, 1)),
}
"""How cuDNN spells each in types and in constants, and its order of data, weight and output."""

T = TypeVar("T")


class Cudnn(Handle):
    def __init__(self, gpu: Gpu, library: Library) -> None:
        super().__init__(gpu, library, "Create")
        self._cached = lru_cache(_MOST_PREPARED)(self._prepare)

    def _use(self, stream: Any) -> None:
        self.library.call("SetStream", self.raw, stream)

    def prepared(self, prepare: Callable[..., T], dtype: DType, *key: Hashable) -> T:
        """The cached result of `prepare(self, descriptors, *key)`."""
        found: T = self._cached(prepare, dtype, *key)
        return found

    def _prepare(self, prepare: Callable[..., Any], dtype: DType, *key: Hashable) -> Any:
        return self.gpu.call(prepare, self, Descriptors(self.library, dtype), *key)

    def supports(self, function: str, *arguments: Any) -> bool:
        """Makes the call, and says whether cuDNN took its settings."""
        c = self.library.constants
        try:
            self.call(function, *arguments)
        except LibraryError as error:
            if c.CUDNN_STATUS_BAD_PARAM <= error.status < c.CUDNN_STATUS_INTERNAL_ERROR:
                return False
            raise
        return True


class Algorithm(NamedTuple):
    operands: tuple[Any, ...]
    """The descriptors of the two inputs and of the result."""
    convolution: Any
    number: int
    workspace: int


def choose_algorithm(
    cudnn: Cudnn, make: Descriptors, direction: str, sizes: ConvolutionSizes
) -> Algorithm | None:
    """The first of cuDNN's suggestions that is deterministic. Timing them would not be.

    FFTs are left out, since they spread one NaN or infinity over a whole image.
    """
    if not all(map(_is_covered, sizes.window)):
        return None
    ffi, c = cudnn.library.ffi, cudnn.library.constants
    in_types, in_constants, order = _DIRECTIONS[direction]
    *ffts, most = (
        getattr(c, f"CUDNN_CONVOLUTION_{in_constants}_ALGO_{name}")
        for name in ("FFT", "FFT_TILING", "COUNT")
    )
    *tensors, convolution = make.convolution(sizes)
    operands = tuple(tensors[at] for at in order)
    problem = *operands[:2], convolution, operands[2]
    count, size = ffi.new("int *"), ffi.new("size_t *")
    found = ffi.new(f"cudnnConvolution{in_types}AlgoPerf_t[]", most)
    if not cudnn.supports(f"GetConvolution{direction}Algorithm_v7", *problem, most, count, found):
        return None
    for each in found[0 : count[0]]:
        if each.status or each.determinism != c.CUDNN_DETERMINISTIC or each.algo in ffts:
            continue
        # The suggestion may be for another math type than the descriptor's, so ask again.
        fits = cudnn.supports(f"GetConvolution{direction}WorkspaceSize", *problem, each.algo, size)
        if fits and size[0] <= MOST_WORKSPACE:
            return Algorithm(operands, convolution, each.algo, size[0])
    return None


def _is_covered(axis: WindowAxis) -> bool:
    """A deconvolution's `target_shape` may leave room for one more step than it has."""
    room = axis.size + 2 * axis.pad - (axis.kernel - 1) * axis.dilate - 1
    return axis.steps == 1 + room // axis.stride


def is_aligned(array: Any) -> bool:
    """cuDNN's fastest kernels load 16 bytes at a time, and a view may start anywhere."""
    return not array.address % 16
