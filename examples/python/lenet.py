"""Trains LeNet on Fashion-MNIST. Its head is a softmax that is written here, as a custom operator.

mxloom run lenet.py [--data DIR] [--epochs N] [--batches N] [--gpu]

With --batches, training and validation each stop after so many batches of an epoch.
"""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mxloom as mx

Arrays = Sequence[mx.nd.NDArray]


class SoftmaxLoss(mx.operator.CustomOp):
    """A softmax whose gradient is that of the cross-entropy, summed over the batch."""

    def forward(
        self, is_train: bool, req: Any, in_data: Arrays, out_data: Arrays, aux: Arrays
    ) -> None:
        self.assign(out_data[0], req[0], mx.nd.softmax(in_data[0]))

    def backward(
        self,
        req: Any,
        out_grad: Arrays,
        in_data: Arrays,
        out_data: Arrays,
        in_grad: Arrays,
        aux: Arrays,
    ) -> None:
        truth = mx.nd.one_hot(in_data[1], depth=out_data[0].shape[1])
        self.assign(in_grad[0], req[0], out_data[0] - truth)


@mx.operator.register("softmax_loss")
class SoftmaxLossProp(mx.operator.CustomOpProp):
    def __init__(self) -> None:
        super().__init__(need_top_grad=False)

    def list_arguments(self) -> list[str]:
        return ["data", "label"]

    def infer_shape(self, in_shape: Any) -> Any:
        scores = in_shape[0]
        return [scores, scores[:1]], [scores], []

    def create_operator(self, ctx: mx.Context, in_shapes: Any, in_dtypes: Any) -> SoftmaxLoss:
        return SoftmaxLoss()


def lenet() -> mx.sym.Symbol:
    net, labels = mx.sym.var("data"), mx.sym.var("softmax_label")
    with mx.name.Prefix("lenet_"):
        for filters in (20, 50):
            net = mx.sym.tanh(mx.sym.Convolution(net, kernel=(5, 5), num_filter=filters))
            net = mx.sym.Pooling(net, pool_type="max", kernel=(2, 2), stride=(2, 2))
        net = mx.sym.tanh(mx.sym.FullyConnected(mx.sym.flatten(net), num_hidden=500))
        scores = mx.sym.FullyConnected(net, num_hidden=10)
        return mx.sym.Custom(scores, labels, op_type="softmax_loss")


def initialize(name: str, array: mx.nd.NDArray) -> None:
    array[:] = 0 if name.endswith("bias") else mx.random.normal(scale=0.1, shape=array.shape)


def batches(options: argparse.Namespace, part: str, size: int) -> mx.io.DataIter:
    images = options.data / f"{part}-images-idx3-ubyte.gz"
    labels = options.data / f"{part}-labels-idx1-ubyte.gz"
    if not (images.exists() and labels.exists()):
        sys.exit(f"{options.data} lacks the data. Install Debian's dataset-fashion-mnist.")
    whole = mx.io.MNISTIter(images, labels, batch_size=size)
    return whole if options.batches is None else mx.io.ResizeIter(whole, options.batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batches", type=int)
    parser.add_argument("--gpu", action="store_true")
    options = parser.parse_args()

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    train, validation = batches(options, "train", 128), batches(options, "t10k", 16)
    mx.random.seed(1)
    model = mx.mod.Module(lenet(), context=mx.gpu() if options.gpu else mx.cpu())
    model.fit(
        train,
        eval_data=validation,
        eval_metric=["ce", "acc"],
        initializer=initialize,
        # The gradient is not divided by the batch size, so the rate is small.
        optimizer_params={"learning_rate": 0.0002, "momentum": 0.9, "rescale_grad": 1},
        batch_end_callback=mx.callback.Speedometer(128, 100),
        num_epoch=options.epochs,
    )


if __name__ == "__main__":
    main()
