"""Sparse embeddings, pixel shuffling and deformable convolutions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, PreconditionError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.fields import parameter
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.spatial import Convolution, HasAxes
from mxloom_runtime.training.gluon.terms import Term


class SparseEmbedding(Block):
    weight = parameter("weight")
    _fields = ("_kwargs",)

    def __init__(
        self,
        weight_initializer: Any,
        prefix: str | None,
        params: ParameterDict | None,
        **settings: Any,
    ) -> None:
        super().__init__(prefix, params)
        self._kwargs = {**settings, "sparse_grad": True}
        weight = self.params.get(
            "weight",
            shape=(settings["input_dim"], settings["output_dim"]),
            init=weight_initializer,
            dtype=settings["dtype"],
            stype="row_sparse",
            grad_stype="row_sparse",
        )
        self.register_parameter("weight", weight)

    def _summary(self) -> str:
        return "{input_dim} -> {output_dim}, {dtype}".format_map(self._kwargs)

    def forward(self, args: Sequence[Any]) -> Any:
        ids = self.sole(args)
        if not isinstance(ids.value, NDArray):
            raise BadTypeError(f"'{self.name}' fetches rows from a store, so it takes no symbol")
        return ids.apply(
            "Embedding", Term(self.weight.row_sparse_data(ids.value)), **self._kwargs
        ).value


class _PixelShuffle(HasAxes, HybridBlock):
    _fields = ("_factors",)

    def __init__(self, factor: Shape, **common: Any) -> None:
        super().__init__(**common)
        self._factors = self._per_axis("factor", factor)

    def _summary(self) -> str:
        return str(self._factors if self.rank > 1 else self._factors[0])

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        # In these shapes 0 keeps an axis, -4 splits one, -3 joins two and -2 keeps the rest.
        x = self.sole(args).apply("Reshape", shape=(0, -4, -1, math.prod(self._factors), -2))
        # The factors' axis moves past each spatial axis in turn, and leaves one factor in it.
        for axis, factor in enumerate(self._factors, 2):
            x, before = x.apply("SwapAxis", dim1=axis, dim2=axis + 1), (0,) * axis
            if axis <= self.rank:
                x = x.apply("Reshape", shape=(*before, 0, -4, factor, -1, -2))
            x = x.apply("Reshape", shape=(*before, -3, -2))
        return x.value


class PixelShuffle1D(_PixelShuffle):
    rank = 1


class PixelShuffle2D(_PixelShuffle):
    rank = 2


class PixelShuffle3D(_PixelShuffle):
    rank = 3


class DeformableConvolution(Convolution):
    """An ordinary convolution of the input gives the offsets."""

    rank = 2
    operator = "_contrib_DeformableConvolution"
    weight, bias = (
        parameter("deformable_conv_weight"),
        parameter("deformable_conv_bias", optional=True),
    )
    _values_per_tap: ClassVar[int] = 2

    def __init__(self, offset_use_bias: bool, **rest: Any) -> None:
        self._offset_use_bias = offset_use_bias
        super().__init__(**rest)
        if self.settings["layout"] != "NCHW":
            raise PreconditionError(f"{type(self).__name__} has only the layout NCHW")

    def _hint(self) -> str:
        return "deformable_conv"

    @property
    def _taps(self) -> int:
        return int(math.prod(self.settings["kernel"]) * self.settings["num_deformable_group"])

    def _declare_weights(self, **initializers: Any) -> None:
        own = [initializers[f"{kind}_initializer"] for kind in ("weight", "bias")]
        offsets = [initializers[f"offset_{kind}_initializer"] for kind in ("weight", "bias")]
        count = self._values_per_tap * self._taps
        self._declare_filters("offset_", count, self._offset_use_bias, *offsets)
        self._declare_filters(
            "deformable_conv_", self._channels, not self.settings["no_bias"], *own
        )

    def hybrid_forward(self, F: str, args: Sequence[Any], params: Mapping[str, Any]) -> Any:  # noqa: N803
        """MXNet takes both weights before both biases."""
        order = ("offset_weight", "deformable_conv_weight", "offset_bias", "deformable_conv_bias")
        if order[0] not in params:
            args, params = args[:1], {**dict(zip(order, args[1:], strict=False)), **params}
        return self.compute(args, self._complete(params))

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        count = 1 + self._offset_use_bias
        settings = {"num_filter": self._values_per_tap * self._taps, "no_bias": count == 1}
        offsets = x.apply("Convolution", *own[:count], **{**self.settings, **settings})
        return super()._applied(x, [*self._displacements(offsets), *own[count:]])

    def _displacements(self, offsets: Term) -> list[Term]:
        return [offsets]


class ModulatedDeformableConvolution(DeformableConvolution):
    operator = "_contrib_ModulatedDeformableConvolution"
    _values_per_tap = 3

    def _hint(self) -> str:
        return "modulated_deformable_conv"

    def _displacements(self, offsets: Term) -> list[Term]:
        split = 2 * self._taps
        shifts = offsets.apply("slice_axis", axis=1, begin=0, end=split)
        mask = offsets.apply("slice_axis", axis=1, begin=split, end=None)
        return [shifts, mask.apply("sigmoid") * 2]
