"""MXNet's first interface for training, over a Module."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from mxloom import initializer as initializers
from mxloom import io, metric, module, nd
from mxloom._api import model

__all__ = ["FeedForward"]


def _names(inputs: Sequence[Any] | None) -> list[str]:
    return [desc[0] for desc in inputs or ()]


def _unwrapped(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else arrays


@contextmanager
def _without_labels() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the labels are called")
        yield


class FeedForward:
    """A graph, or a function from a bucket's key to one, with its values and its optimizer.

    Further keyword arguments are the optimizer's settings.
    """

    def __init__(
        self,
        symbol: Any,
        ctx: Any = None,
        num_epoch: int | None = None,
        epoch_size: int | None = None,
        optimizer: Any = "sgd",
        initializer: Any = None,
        numpy_batch_size: int = 128,
        arg_params: Mapping[str, Any] | None = None,
        aux_params: Mapping[str, Any] | None = None,
        allow_extra_params: bool = False,
        begin_epoch: int = 0,
        **kwargs: Any,
    ) -> None:
        is_graph = hasattr(symbol, "list_arguments")
        self.symbol: Any = symbol if is_graph else None
        self.sym_gen: Any = None if is_graph else symbol
        self.ctx, self.num_epoch, self.epoch_size = ctx, num_epoch, epoch_size
        self.optimizer, self.kwargs, self.begin_epoch = optimizer, kwargs, begin_epoch
        self.initializer = initializer or initializers.Uniform(0.01)
        self.arg_params, self.aux_params = arg_params, aux_params
        self.numpy_batch_size, self.allow_extra_params = numpy_batch_size, allow_extra_params

    def _iterator(self, X: Any, y: Any, is_train: bool) -> Any:
        if not isinstance(X, np.ndarray | nd.NDArray):
            if not hasattr(X, "provide_data"):
                raise TypeError(f"X must be an iterator or an array, not {type(X).__name__}")
            return X
        if y is None and is_train:
            raise ValueError("an array of samples needs its labels in y")
        labels = np.zeros(len(X)) if y is None else y.reshape(-1) if y.shape[1:] == (1,) else y
        size = min(len(X), self.numpy_batch_size)
        return io.NDArrayIter(X, labels, size, is_train, "roll_over" if is_train else "pad")

    def _module(self, data: Any, contexts: Any, **settings: Any) -> Any:
        if self.sym_gen:
            self.symbol = self.sym_gen(data.default_bucket_key)
        inputs = _names(data.provide_data)
        labels = [
            name
            for name in self.symbol.list_arguments()
            if name in _names(data.provide_label) or (name.endswith("label") and name not in inputs)
        ]
        if not self.sym_gen:
            return module.Module(self.symbol, inputs, labels, context=contexts, **settings)
        return module.BucketingModule(
            lambda key: module.BucketGraph(self.sym_gen(key), inputs, labels),
            data.default_bucket_key,
            context=contexts,
            **settings,
        )

    def _predictor(self, data: Any) -> Any:
        if self.arg_params is None:
            raise AssertionError("the model has no values; fit it, or load it")
        predictor = self._module(data, self.ctx[0] if isinstance(self.ctx, list) else self.ctx)
        with _without_labels():
            predictor.bind(data.provide_data, None, for_training=False)
        predictor.set_params(self.arg_params, self.aux_params or {})
        return predictor

    def fit(
        self,
        X: Any,
        y: Any = None,
        eval_data: Any = None,
        eval_metric: Any = "acc",
        epoch_end_callback: Any = None,
        batch_end_callback: Any = None,
        kvstore: Any = "local",
        logger: Any = None,
        work_load_list: Sequence[float] | None = None,
        monitor: Any = None,
        eval_end_callback: Any = None,
        eval_batch_end_callback: Any = None,
    ) -> None:
        """Trains from `begin_epoch` to `num_epoch`. `eval_data` may be samples and labels."""
        data = self._iterator(X, y, is_train=True)
        if isinstance(eval_data, tuple | list):
            arrays = (np.array(each) if isinstance(each, list) else each for each in eval_data)
            eval_data = self._iterator(next(arrays), next(arrays), is_train=False)
        trained = self._module(data, self.ctx, logger=logger, work_load_list=work_load_list)
        trained.fit(
            io.ResizeIter(data, self.epoch_size, False) if self.epoch_size else data,
            eval_data,
            eval_metric,
            epoch_end_callback,
            batch_end_callback,
            kvstore,
            self.optimizer,
            self.kwargs,
            eval_end_callback,
            eval_batch_end_callback,
            self.initializer,
            self.arg_params,
            self.aux_params,
            allow_missing=True,
            begin_epoch=self.begin_epoch,
            num_epoch=self.num_epoch,
            monitor=monitor,
        )
        self.arg_params, self.aux_params = trained.get_params()

    def predict(
        self, X: Any, num_batch: int | None = None, return_data: bool = False, reset: bool = True
    ) -> Any:
        """The outputs as NumPy arrays, and with `return_data` also the inputs and the labels."""
        data = self._iterator(X, None, is_train=False)
        predictor = self._predictor(data)
        if reset:
            data.reset()
        parts = []
        for batch in itertools.islice(data, num_batch):
            with _without_labels():  # A new bucket is bound here.
                key = getattr(batch, "bucket_key", None)
                predictor.forward(io.DataBatch(batch.data, bucket_key=key))
            groups = [predictor.get_outputs(), *([batch.data, batch.label or []] * return_data)]
            kept = slice(-batch.pad if batch.pad else None)
            parts.append([[array.asnumpy()[kept] for array in group] for group in groups])
        joined = [
            _unwrapped([np.concatenate(arrays) for arrays in zip(*group, strict=True)])
            for group in zip(*parts, strict=True)
        ]
        return tuple(joined) if return_data else _unwrapped(joined)

    def score(
        self,
        X: Any,
        eval_metric: Any = "acc",
        num_batch: int | None = None,
        batch_end_callback: Any = None,
        reset: bool = True,
    ) -> Any:
        """The metric's value over an iterator."""
        data, measured = self._iterator(X, None, is_train=False), metric.create(eval_metric)
        self._predictor(data).score(data, measured, num_batch, batch_end_callback, reset=reset)
        return measured.get()[1]

    def save(self, prefix: str, epoch: int | None = None, remove_amp_cast: bool = True) -> None:
        """Writes a checkpoint, by default under `num_epoch`."""
        if (epoch := self.num_epoch if epoch is None else epoch) is None:
            raise AssertionError("a checkpoint needs an epoch")
        model.save_checkpoint(prefix, epoch, self.symbol, self.arg_params, self.aux_params)

    @classmethod
    def load(cls, prefix: str, epoch: int, ctx: Any = None, **kwargs: Any) -> Self:
        """The model of a checkpoint, which goes on from that epoch."""
        symbol, arg_params, aux_params = model.load_checkpoint(prefix, epoch)
        values: dict[str, Any] = {"arg_params": arg_params, "aux_params": aux_params}
        return cls(symbol, ctx, begin_epoch=epoch, **values, **kwargs)

    @classmethod
    def create(
        cls,
        symbol: Any,
        X: Any,
        y: Any = None,
        ctx: Any = None,
        num_epoch: int | None = None,
        epoch_size: int | None = None,
        optimizer: Any = "sgd",
        initializer: Any = None,
        eval_data: Any = None,
        eval_metric: Any = "acc",
        epoch_end_callback: Any = None,
        batch_end_callback: Any = None,
        kvstore: Any = "local",
        logger: Any = None,
        work_load_list: Sequence[float] | None = None,
        eval_end_callback: Any = None,
        eval_batch_end_callback: Any = None,
        **kwargs: Any,
    ) -> Self:
        """A new model that has been fitted."""
        fitted = cls(symbol, ctx, num_epoch, epoch_size, optimizer, initializer, **kwargs)
        hooks = epoch_end_callback, batch_end_callback
        last = None, eval_end_callback, eval_batch_end_callback
        fitted.fit(X, y, eval_data, eval_metric, *hooks, kvstore, logger, work_load_list, *last)
        return fitted
