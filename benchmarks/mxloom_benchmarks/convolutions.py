"""The convolutions that are timed beside the kernel libraries."""

from __future__ import annotations

from typing import Any, NamedTuple

from mxloom_benchmarks.workload import Workload, samples, seeded


class Convolutions(NamedTuple):
    channels: int
    side: int
    layers: list[tuple[int, int, int, int]]
    """The filters, kernel, stride and groups of each."""

    def arrays(self) -> list[Any]:
        """The image, and then each weight."""
        arrays, channels = [samples(1, self.channels, self.side, self.side)], self.channels
        for filters, kernel, _, groups in self.layers:
            arrays.append(seeded((filters, channels // groups, kernel, kernel)))
            channels = filters
        return arrays

    def workload(self, mx: Any) -> Workload:
        net = mx.sym.var("data")
        for filters, kernel, stride, groups in self.layers:
            window = {"kernel": (kernel,) * 2, "stride": (stride,) * 2, "pad": (kernel // 2,) * 2}
            net = mx.sym.Convolution(
                net, num_filter=filters, num_group=groups, no_bias=True, **window
            )
        executor = net.bind(mx.cpu(), list(map(mx.nd.array, self.arrays())))
        return Workload(executor.forward, lambda: executor.outputs[0].asnumpy())


def _inverted_residual(channels: int, side: int) -> Convolutions:
    wide = 6 * channels
    return Convolutions(channels, side, [(wide, 1, 1, 1), (wide, 3, 1, wide), (channels, 1, 1, 1)])


CASES = {
    "7 x 7, stride 2, 3 to 64 channels, side 224": Convolutions(3, 224, [(64, 7, 2, 1)]),
    "3 x 3, 64 channels, side 56": Convolutions(64, 56, [(64, 3, 1, 1)]),
    "3 x 3, 512 channels, side 7": Convolutions(512, 7, [(512, 3, 1, 1)]),
    "3 x 3, stride 2, 256 channels, side 28": Convolutions(256, 28, [(256, 3, 2, 1)]),
    "1 x 1, 256 to 64 channels, side 56": Convolutions(256, 56, [(64, 1, 1, 1)]),
    "1 x 1, 512 to 2048 channels, side 7": Convolutions(512, 7, [(2048, 1, 1, 1)]),
    "Depthwise 3 x 3, 144 channels, side 56": Convolutions(144, 56, [(144, 3, 1, 144)]),
    "MobileNetV2 block, 24 channels, side 56": _inverted_residual(24, 56),
    "MobileNetV2 block, 160 channels, side 7": _inverted_residual(160, 7),
}
