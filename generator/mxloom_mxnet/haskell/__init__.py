"""MXNet's names and habits in Haskell."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator.model import Library
from mxloom_generator.rendering import OutputFile, Templates
from mxloom_generator.targets.haskell import layout
from mxloom_generator.targets.haskell.idioms import Idioms
from mxloom_mxnet.haskell import expressions, positional


def _further_files(library: Library, templates: Templates) -> Iterator[OutputFile]:
    binding = f"bindings/haskell/src/{library.packages['haskell']}"
    driver = "conformance/drivers/haskell/Driver/Forms"
    values = {
        "forms": positional.forms(library),
        "floating": expressions.FLOATING,
        "broadcasting": expressions.BROADCASTING,
        "closers": layout.closers(library),
    }
    for path, template in (
        (f"{binding}/Op.hs", "op.hs.jinja"),
        (f"{binding}/Expr.hs", "expr.hs.jinja"),
        (f"{binding}/Idioms/Expression.hs", "expression.hs.jinja"),
        (f"{driver}/Operators.hs", "driver/operators.hs.jinja"),
        (f"{driver}/Objects.hs", "driver/objects.hs.jinja"),
    ):
        yield templates.file(path, template, **values)


IDIOMS = Idioms(
    module_names={"nd": "ND"},
    positional={"cpu", "gpu"},
    lengthy={f"BaseModule.{name}" for name in ("fit", "score", "predict", "iter_predict")},
    extras={
        "NDArray": {
            "Indexing": ("getAt", "setAt", "at", "range", "whole"),
            "Lists": ("fromArray", "fromList", "toList"),
        },
        "DataIter": {"Batches": ("foldBatches", "forBatches_")},
    },
    top_level=("Arithmetic", "Results"),
    public=("Custom", "Expr", "Op"),
    further_files=_further_files,
    driver_forms=("Objects", "Operators"),
)
