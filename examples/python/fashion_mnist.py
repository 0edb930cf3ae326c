"""Trains a multilayer perceptron on Fashion-MNIST and saves it, or scores a saved one.

mxloom run fashion_mnist.py [--data DIR] [--epochs N] [--save PREFIX | --score PREFIX]

A checkpoint is PREFIX-symbol.json and PREFIX-0000.params.
"""

import argparse
import sys
from pathlib import Path

import mxloom as mx

BATCH_SIZE = 100


def batches(folder: Path, part: str, shuffle: bool) -> mx.io.DataIter:
    images = folder / f"{part}-images-idx3-ubyte.gz"
    labels = folder / f"{part}-labels-idx1-ubyte.gz"
    if not (images.exists() and labels.exists()):
        sys.exit(
            f"Fashion-MNIST is not in {folder}. Install Debian's dataset-fashion-mnist, or put the "
            "four .gz files of github.com/zalandoresearch/fashion-mnist in DIR and pass --data DIR."
        )
    return mx.io.MNISTIter(images, labels, batch_size=BATCH_SIZE, shuffle=shuffle, flat=True)


def perceptron() -> mx.sym.Symbol:
    net = mx.sym.var("data")
    net = mx.sym.relu(mx.sym.FullyConnected(net, num_hidden=128, name="fc1"))
    net = mx.sym.relu(mx.sym.FullyConnected(net, num_hidden=64, name="fc2"))
    net = mx.sym.FullyConnected(net, num_hidden=10, name="fc3")
    return mx.sym.SoftmaxOutput(net, name="softmax")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--save", metavar="PREFIX", default="fashion-mlp")
    parser.add_argument("--score", metavar="PREFIX")
    options = parser.parse_args()

    test = batches(options.data, "t10k", shuffle=False)
    if options.score:
        model = mx.mod.Module.load(options.score, 0)
        model.bind(test.provide_data, test.provide_label, for_training=False)
    else:
        mx.random.seed(1)
        model = mx.mod.Module(perceptron())
        model.fit(
            batches(options.data, "train", shuffle=True),
            optimizer="adam",
            optimizer_params={"learning_rate": 0.001},
            initializer=mx.init.Xavier(),
            num_epoch=options.epochs,
        )
        model.save_checkpoint(options.save, 0)
    print(f"test accuracy {model.score(test, 'acc')[0].value:.4f}")


if __name__ == "__main__":
    main()
