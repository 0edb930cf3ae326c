"""One rank of a job that trains a perceptron. The other languages' examples can join it.

mxloom launch -n 4 distributed.py -- DATA.csv LABELS.csv PREFIX

A sample has four numbers and one of three classes. Rank N saves as PREFIX-rankN.
"""

import sys

import mxloom as mx

data, labels, prefix = sys.argv[1:]
store = mx.kv.create("dist_sync")
batches = mx.io.CSVIter(
    data, (4,), 4, label_csv=labels, num_parts=store.num_workers, part_index=store.rank
)

net = mx.sym.tanh(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=8, name="hidden"))
net = mx.sym.FullyConnected(net, num_hidden=3, name="scores")
model = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
mx.random.seed(store.rank)
model.fit(
    batches,
    kvstore=store,
    optimizer_params={"learning_rate": 0.25, "momentum": 0.5},
    initializer=mx.init.Xavier(),
    num_epoch=5,
)
model.save_checkpoint(f"{prefix}-rank{store.rank}", 5)
