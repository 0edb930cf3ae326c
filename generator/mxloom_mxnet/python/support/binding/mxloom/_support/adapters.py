"""Gives values the form that Python programs expect, and takes the forms that they use."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mxloom._api.errors import BY_KIND
from mxloom._support.objects import Object

_NODE_ATTRIBUTES = ("ctx_group", "lr_mult", "wd_mult", "force_mirroring", "mirror_stage")
_BATCH_FIELDS = ("label", "pad", "index", "bucket_key", "provide_data", "provide_label")


def numpy_type(name: str) -> Any:
    return np.dtype(name).type


def frontend(name: str) -> Any:
    return importlib.import_module(f"mxloom.{name}")


def frontend_name(namespace: Any) -> Any:
    return getattr(namespace, "__name__", namespace).rpartition(".")[2]


def named_inputs(inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """An operator with any number of inputs also takes them by name, in the order given."""
    names = [name for name, value in kwargs.items() if isinstance(value, Object)]
    return (*inputs, *map(kwargs.pop, names))


def node_attributes(attr: Any, kwargs: Mapping[str, Any], ignores_settings: bool = False) -> Any:
    """`attr` as text, with the attributes that were given as keyword arguments."""
    given = {}
    for name, value in kwargs.items():
        if name in _NODE_ATTRIBUTES or (name.startswith("__") and name.endswith("__")):
            given[name] = value
        elif name == "out" and value is None:
            continue
        elif isinstance(value, Object) or not ignores_settings:
            raise BY_KIND["type"](f"got an unexpected keyword argument '{name}'")
    if not (given or isinstance(attr, Mapping)):
        return attr
    given = {**(attr or {}), **given}
    return {name: str(value) for name, value in given.items() if value is not None}


def as_log_handler(value: Any) -> Any:
    """Anything with `info` and `warning` is a logger, such as the module `logging`."""
    if not (hasattr(value, "info") and hasattr(value, "warning")):
        return value
    return lambda level, message: getattr(value, level)(message)


def as_batch(value: Any) -> Any:
    """Anything with a `data` attribute is a batch, such as a named tuple."""
    if isinstance(value, Object) or not isinstance(getattr(value, "data", None), list | tuple):
        return value
    # A tuple's `index` is a method, not a field.
    fields = {name: getattr(value, name, None) for name in _BATCH_FIELDS}
    fields = {name: field for name, field in fields.items() if not callable(field)}
    return frontend("io").DataBatch(value.data, **fields)


def as_desc(value: Any) -> Any:
    return frontend("io").DataDesc(*value) if type(value) is tuple else value


def next_batch(method: Callable[[], Any]) -> Any:
    try:
        return as_batch(method())
    except StopIteration:
        return None


def as_iterator(value: Any) -> Any:
    """Anything iterable with `provide_data` is an iterator, whatever it inherits from."""
    if isinstance(value, Object) or not hasattr(value, "provide_data"):
        return value
    return frontend("_support.foreign").ForeignIterator(value)


def as_dataset(value: Any) -> Any:
    """Anything with a length and items is a dataset, such as a list."""
    is_dataset = isinstance(value, frontend("gluon.data").Dataset)
    if is_dataset or not (hasattr(value, "__getitem__") and hasattr(value, "__len__")):
        return value
    return frontend("_support.foreign").ForeignDataset(value)


def as_column(value: Any) -> Any:
    return value if isinstance(value, Object | np.ndarray) else as_dataset(value)


def as_sampler(value: Any) -> Any:
    if isinstance(value, Object) or not isinstance(value, Iterable):
        return value
    return frontend("_support.foreign").ForeignSampler(value)


def as_store(value: Any) -> Any:
    """A `KVStoreBase` of the program's own, or the name of one, as a store of the runtime."""
    if isinstance(value, Object) or value is None:
        return value
    return frontend("_extras.store_idioms").adapted(value)


def boxed(sample: Any) -> Any:
    """NumPy's numbers as arrays without axes, which keep their dtype across the ABI."""
    if type(sample) in (list, tuple):
        return type(sample)(map(boxed, sample))
    return np.asarray(sample) if isinstance(sample, np.number | np.bool_) else sample


def unboxed(sample: Any) -> Any:
    if type(sample) in (list, tuple):
        return type(sample)(map(unboxed, sample))
    return sample[()] if isinstance(sample, np.ndarray) and not sample.ndim else sample


# Partials, since a lambda cannot be pickled.


def on_value(function: Any) -> Any:
    return partial(_call_on_value, function) if callable(function) else function


def on_fields(function: Any) -> Any:
    return on_value(partial(_call_on_fields, function)) if callable(function) else function


def _call_on_value(function: Any, value: Any) -> Any:
    return boxed(function(unboxed(value)))


def _call_on_fields(function: Any, sample: Any) -> Any:
    return function(*sample) if isinstance(sample, tuple) else function(sample)
