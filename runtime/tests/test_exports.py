"""Every function of the spec has an implementation that takes its arguments."""

import inspect

import pytest

import mxloom_runtime.generated.exports  # noqa: F401
from mxloom_runtime.abi.catalog import catalog


@pytest.mark.parametrize("export", catalog.exports.values(), ids=catalog.exports)
def test_the_runtime_agrees_with_the_spec(export):
    arguments = dict.fromkeys(param.name for param in export.params)
    if export.operator:
        inspect.signature(catalog.load(export.target)).bind(export.operator, arguments)
        return
    if export.role == "function":
        inspect.signature(catalog.load(export.target)).bind(**arguments)
        return
    owner = catalog.load(export.owner)
    if owner.__name__ == "BaseModule" and export.role != "constructor":
        owner = catalog.load("training.module.module.Module")
    if export.role == "constructor":
        inspect.signature(owner).bind(**arguments)
    elif export.role in ("getter", "setter"):
        source = "".join(
            inspect.getsource(base) for base in owner.__mro__[:-1] if base.__module__ != "abc"
        )
        assert (
            hasattr(owner, export.target)
            or f".{export.target}" in source
            or f" {export.target}:" in source
        )
    else:
        delegates = owner.__name__ == "BucketingModule" and not hasattr(owner, export.target)
        method = getattr(
            catalog.load("training.module.module.Module") if delegates else owner, export.target
        )
        inspect.signature(method).bind(*[None] * (export.role == "method"), **arguments)
