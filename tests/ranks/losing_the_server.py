"""Rank 0 exits without its exit handlers, while rank 1 still pulls."""

import os

import mxloom as mx

store = mx.kv.create("dist_async")
store.init(0, value := mx.nd.ones(1))
while store.rank:
    store.pull(0, value)
os._exit(0)
