"""Sums over channels, in two passes, so that a few large channels still fill the GPU."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.cuda.launches import Launches
from mxloom_runtime.core.arrays import Array

_WANTED_BLOCKS, _MOST_PARTS, _LEAST_PER_BLOCK = 1024, 256, 4096


class ChannelSums(Launches):
    def _moments(
        self,
        layout: Layout,
        x: Array,
        y: Array | None = None,
        y_means: Array | None = None,
        shifted: bool = False,
    ) -> tuple[Array, int]:
        """The partial sums, and the number of blocks that share a channel."""
        by_size = layout.outer * layout.inner // _LEAST_PER_BLOCK
        parts = max(min(_WANTED_BLOCKS // layout.channels, _MOST_PARTS, by_size), 1)
        moments = self.scratch("moments", (layout.channels, parts, 2), np.dtype(np.float64))
        self.channel_moments(
            x=x, y=y, y_means=y_means, moments=moments, layout=layout, parts=parts, shifted=shifted
        )
        return moments, parts

    def sum_channels(self, *, sums: Array, data: Array, layout: Layout) -> None:
        moments, parts = self._moments(layout, data)
        self.total_channels(
            sums=sums, moments=moments, channels=layout.channels, parts=parts, divisor=1
        )

    def average_rows(self, *, means: Array, data: Array, rows: int, length: int) -> None:
        moments, parts = self._moments(Layout(1, rows, length), data)
        self.total_channels(sums=means, moments=moments, channels=rows, parts=parts, divisor=length)

    def batch_statistics(
        self,
        *,
        data: Array,
        mean: Array,
        inverse: Array,
        moving_mean: Array,
        moving_variance: Array,
        layout: Layout,
        momentum: float,
        eps: float,
    ) -> None:
        moments, parts = self._moments(layout, data, data, shifted=True)
        self.total_statistics(
            data=data,
            moments=moments,
            mean=mean,
            inverse=inverse,
            moving_mean=moving_mean,
            moving_variance=moving_variance,
            layout=layout,
            parts=parts,
            momentum=momentum,
            eps=eps,
        )

    def batch_norm_backward(
        self,
        *,
        gradient: Array,
        data: Array,
        mean: Array,
        inverse: Array,
        scale: Array,
        of_data: Array | None = None,
        of_gamma: Array | None = None,
        of_beta: Array | None = None,
        layout: Layout,
        uses_batch: bool,
        fix_gamma: bool,
    ) -> None:
        moments, parts = self._moments(layout, gradient, data, mean)
        means = self.scratch("means", (layout.channels, 2), mean.dtype)
        self.total_gradients(
            means=means,
            moments=moments,
            inverse=inverse,
            of_gamma=of_gamma,
            of_beta=of_beta,
            layout=layout,
            parts=parts,
            fix_gamma=fix_gamma,
        )
        if of_data is not None:
            self.scale_channels_backward(
                result=of_data,
                gradient=gradient,
                data=data,
                mean=mean,
                inverse=inverse,
                scale=scale,
                means=means if uses_batch else None,
                layout=layout,
            )
