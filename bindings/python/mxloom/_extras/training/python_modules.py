"""Modules without parameters, whose passes are written in Python."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from typing import Any

from mxloom import io, nd
from mxloom._api.module import BaseModule

__all__ = ["PythonLossModule", "PythonModule"]


class PythonModule(BaseModule):
    """A subclass has `_compute_output_shapes`, the passes, and the getters of their results."""

    def __init__(
        self,
        data_names: Sequence[str],
        label_names: Sequence[str] | None,
        output_names: Sequence[str],
        logger: Any = logging,
    ) -> None:
        super().__init__(logger)
        self.logger = logger
        self._data_names, self._output_names = list(data_names), list(output_names)
        self._label_names = None if label_names is None else list(label_names)
        self._data_shapes: Any = None
        self._label_shapes: Any = None
        self._output_shapes: Any = None

    data_names = property(lambda self: self._data_names)
    output_names = property(lambda self: self._output_names)
    data_shapes = property(lambda self: self._data_shapes)
    label_shapes = property(lambda self: self._label_shapes)
    output_shapes = property(lambda self: self._output_shapes)

    def bind(
        self,
        data_shapes: Any,
        label_shapes: Any = None,
        for_training: bool = True,
        inputs_need_grad: bool = False,
        force_rebind: bool = False,
        shared_module: Any = None,
        grad_req: Any = "write",
    ) -> None:
        if self.binded and not force_rebind:
            self.logger.warning("the module is already bound, so bind does nothing")
            return
        if grad_req != "write":
            raise AssertionError("a PythonModule can only write its gradients")
        data, labels = (
            shapes
            and [each if isinstance(each, io.DataDesc) else io.DataDesc(*each) for each in shapes]
            for shapes in (data_shapes, label_shapes)
        )
        if (names := [desc.name for desc in data]) != self._data_names:
            raise AssertionError(f"the data is called {names}, not {self._data_names}")
        self._data_shapes, self._label_shapes = data, labels
        self._output_shapes = self._compute_output_shapes()
        vars(self).update(binded=True, for_training=for_training, inputs_need_grad=inputs_need_grad)

    def _compute_output_shapes(self) -> list[tuple[str, tuple[int, ...]]]:
        raise NotImplementedError(f"{type(self).__name__} has no _compute_output_shapes")

    def get_params(self) -> Any:
        return {}, {}

    def init_params(self, *args: Any, **settings: Any) -> None:
        self.params_initialized = True

    def init_optimizer(self, *args: Any, **settings: Any) -> None:
        vars(self).update(optimizer_initialized=True)

    def update(self) -> None:
        """There is no parameter to update."""

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        if self._label_shapes:
            eval_metric.update(labels, self.get_outputs())


class PythonLossModule(PythonModule):
    """Passes its scores on. `grad_func` gives their gradient, from the scores and the labels."""

    def __init__(
        self,
        name: str = "pyloss",
        data_names: Sequence[str] = ("data",),
        label_names: Sequence[str] = ("softmax_label",),
        logger: Any = logging,
        grad_func: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        if len(data_names) != 1 or len(label_names) != 1:
            raise AssertionError("a loss has one input and one label")
        super().__init__(data_names, label_names, [f"{name}_output"], logger)
        self._name, self._grad_func = name, grad_func
        self._scores: Any = None
        self._labels: Any = None
        self._scores_grad: Any = None

    def _compute_output_shapes(self) -> list[tuple[str, tuple[int, ...]]]:
        return [(self._output_names[0], self._data_shapes[0][1])]

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        self._scores = data_batch.data[0]
        if self.for_training if is_train is None else is_train:
            self._labels = data_batch.label[0]

    def get_outputs(self, merge_multi_context: bool = True) -> Any:
        return [self._scores if merge_multi_context else [self._scores]]

    def backward(self, out_grads: Any = None) -> None:
        if out_grads is not None:
            raise AssertionError("a loss takes no gradient of its output")
        self._backward_impl()

    def _backward_impl(self) -> None:
        if not self._grad_func:
            raise NotImplementedError("a loss needs a grad_func, or its own _backward_impl")
        gradient = self._grad_func(self._scores, self._labels)
        self._scores_grad = gradient if isinstance(gradient, nd.NDArray) else nd.array(gradient)

    def get_input_grads(self, merge_multi_context: bool = True) -> Any:
        return [self._scores_grad if merge_multi_context else [self._scores_grad]]

    def install_monitor(self, mon: Any) -> None:
        """There is no executor to watch."""
