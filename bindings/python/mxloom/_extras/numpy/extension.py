"""The operators of neural networks, which NumPy lacks."""

from __future__ import annotations

from mxloom._extras.numpy.classic import either
from mxloom._extras.numpy.operators import Size, Tensor, apply, lengths, require_c_order

__all__ = [
    "activation", "arange_like", "batch_dot", "batch_flatten", "batch_norm", "cast",
    "constraint_check", "convolution", "deconvolution", "dropout", "embedding", "erf", "erfinv",
    "fully_connected", "gamma", "gammaln", "gather_nd", "layer_norm", "leaky_relu", "log_softmax",
    "multibox_detection", "multibox_prior", "multibox_target", "nonzero", "one_hot", "pick",
    "pooling", "relu", "reshape", "reshape_like", "rnn", "roi_pooling", "sequence_mask",
    "shape_array", "sigmoid", "slice", "smooth_l1", "softmax", "topk",
]  # fmt: skip

activation = either("Activation")
arange_like = either("contrib.arange_like")
batch_dot = either("batch_dot")
batch_flatten = either("Flatten")
batch_norm = either("BatchNorm")
cast = either("Cast")
convolution = either("Convolution")
deconvolution = either("Deconvolution")
dropout = either("Dropout")
embedding = either("Embedding")
erf = either("erf")
erfinv = either("erfinv")
fully_connected = either("FullyConnected")
gamma = either("gamma")
gammaln = either("gammaln")
gather_nd = either("gather_nd")
layer_norm = either("LayerNorm")
leaky_relu = either("LeakyReLU")
log_softmax = either("log_softmax")
multibox_detection = either("contrib.MultiBoxDetection")
multibox_prior = either("contrib.MultiBoxPrior")
multibox_target = either("contrib.MultiBoxTarget")
one_hot = either("one_hot")
pick = either("pick")
pooling = either("Pooling")
relu = either("relu")
reshape_like = either("reshape_like")
rnn = either("RNN")
roi_pooling = either("ROIPooling")
sequence_mask = either("SequenceMask")
shape_array = either("shape_array")
sigmoid = either("sigmoid")
slice = either("slice")
smooth_l1 = either("smooth_l1")
softmax = either("softmax")
topk = either("topk")


def reshape(
    a: Tensor, newshape: Size, reverse: bool = False, order: str = "C", out: Tensor = None
) -> Tensor:
    """A copy in another shape, which may have these codes.

    -1 is inferred, -2 copies a length, -3 drops a 1, -4 copies the rest, -5 merges two lengths,
    and -6 splits one into the next two. With `reverse` they are matched from the last axis.
    """
    require_c_order(order)
    return apply("_npx_reshape", a, newshape=lengths(newshape), reverse=reverse, out=out)


def nonzero(a: Tensor) -> Tensor:
    """A row with the position of each element that is not zero."""
    return apply("_npx_nonzero", a)


def constraint_check(x: Tensor, msg: str = "Constraint violated.") -> Tensor:
    """A true scalar, or a ValueError with the message if any element is false."""
    return apply("_npx_constraint_check", x, msg=msg)
