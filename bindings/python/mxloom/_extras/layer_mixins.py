"""The Python values that some of MXNet's layers take, and the private parts that they have."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from mxloom._extras.block_mixins import BlockMixin, constructor_parameters
from mxloom._extras.parameter_mixins import Readable
from mxloom._support import objects
from mxloom._support.blocks import BlockIdioms
from mxloom._support.calls import call
from mxloom._support.objects import Object

if TYPE_CHECKING:
    from mxloom._api.types import RecurrentCell

_ACTIVATIONS = ("activation", "recurrent_activation")


class LossMixin(BlockMixin):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # MXNet's losses lack these two names, so a program's own loss may use them for anything.
        for name in ("weight", "batch_axis"):
            declared = getattr(cls, name)
            if cls._overrides is not None and declared is getattr(cls, f"_{name}"):
                setattr(cls, name, Readable(declared.fget))

    def _adapted(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("batch_axis", 0) is None:
            given = given | {"batch_axis": 0}
        return super()._adapted(given)


class CellMixin(BlockMixin):
    def _construct(self, key: str, *arguments: Any) -> None:
        """An activation may be a block, which becomes a child."""
        given = dict(zip(constructor_parameters(self._class_id), arguments[1:], strict=True))
        blocks = {k: given[k] for k in _ACTIVATIONS if isinstance(given.get(k), BlockIdioms)}
        super()._construct(key, arguments[0], *(given | dict.fromkeys(blocks, "tanh")).values())
        for name, block in blocks.items():
            call("Block.register_child", self, block, f"_{name}")
        if "base_cell" in given and self._overrides is not None:
            vars(self)["base_cell"] = given[
                "base_cell"
            ]  # Subclasses format `repr` from `__dict__`.

    def _get_activation(self, F: Any, inputs: Any, activation: Any, **kwargs: Any) -> Any:
        if isinstance(activation, str):
            return F.Activation(inputs, act_type=activation, **kwargs)
        return activation(inputs)


class RecurrentLayerMixin(Object):
    def _unfuse(self) -> RecurrentCell:
        return call(f"{objects._classes[self._class_id].__name__}.unfuse", self)


class LambdaMixin(Object):
    def __repr__(self) -> str:
        if self._disposed or "_func_name" not in vars(self):
            return super().__repr__()
        return f"{type(self).__name__}({vars(self)['_func_name']})"

    def _construct(self, key: str, *arguments: Any) -> None:
        super()._construct(key, *arguments)
        if name := getattr(arguments[1], "__name__", None):
            self._func_name = name


class ResNetMixin(BlockMixin):
    def _adapted(self, given: dict[str, Any]) -> dict[str, Any]:
        """MXNet takes the class of the units."""
        if callable(given["block"]):
            given = given | {"block": partial(_unit, given["block"])}
        return super()._adapted(given)


def _unit(cls: Any, channels: int, stride: int, downsample: bool, in_channels: int) -> Any:
    return cls(channels, stride, downsample, in_channels=in_channels, prefix="")
