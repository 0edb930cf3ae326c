"""One optimizer step for many weights on a GPU, with one launch per 48 weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Formula, UpdateOperands
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.gpu import Gpu
from mxloom_runtime.backends.cuda.launches import THREADS, Launches, grid_for
from mxloom_runtime.core.arrays import Array


def can_batch(formula: Formula, arrays: Sequence[Any]) -> bool:
    """A float16 weight may have a float32 master copy, which only the unbatched update handles."""
    dtypes = {array.dtype.name for array in arrays}
    return (
        f"{formula.cuda_name}_many" in sources.kernels()
        and dtypes in ({"float32"}, {"float64"})
        and all(array.size for array in arrays)
        and len({(array.gpu, array.address) for array in arrays}) == len(arrays)
    )


class BatchedUpdates:
    def __init__(
        self, formula: Formula, weights: Sequence[UpdateOperands], settings: Array
    ) -> None:
        """Each run reads `settings`, which has a row for each weight."""
        self._names, self._settings = formula.settings, settings
        self._tables: list[tuple[Array, list[int]]] = []
        by_gpu: dict[Gpu, list[int]] = {}
        for position, operands in enumerate(weights):
            weight: Any = operands.own[0]
            by_gpu.setdefault(weight.gpu, []).append(position)
        self._programs = [Launches(gpu) for gpu in by_gpu]
        for program, positions in zip(self._programs, by_gpu.values(), strict=True):
            for start in range(0, len(positions), sources.MOST_WEIGHTS):
                some = positions[start : start + sources.MOST_WEIGHTS]
                table = _add_launch(program, formula.cuda_name, [weights[at] for at in some])
                self._tables.append((table, some))

    def run(self) -> None:
        for table, positions in self._tables:
            rows = self._settings[positions]
            table["settings"][0, : rows.shape[1]] = rows[0]
            for field, name in (("rates", "lr"), ("decays", "wd")):
                if name in self._names:
                    table[field][0, : len(rows)] = rows[:, self._names.index(name)]
        for program in self._programs:
            program.run()


def _add_launch(program: Launches, kernel: str, weights: Sequence[UpdateOperands]) -> Array:
    table, tiles, held = np.zeros(1, sources.UPDATES), 0, []
    table["weights"] = len(weights)
    for at, ((weight, *states), gradients, _) in enumerate(weights):
        arrays: list[Any] = [weight, _add_total(program, weight, gradients), *states]
        table["arrays"][0, at, : len(arrays)] = [array.address for array in arrays]
        table["counts"][0, at], table["first_tiles"][0, at] = weight.size, tiles
        tiles += grid_for(("tiles", weight.size, 1))[0]
        held += arrays
    program.launch(f"{kernel}_many", table, held, (tiles, THREADS), varies=True)
    for (weight, *_), _, copies in weights:
        _add_copies(program, weight, copies)
    return table


def _add_total(program: Launches, weight: Any, gradients: Sequence[Any]) -> Any:
    gpu, terms = weight.gpu, list(gradients)
    if len(terms) == 1 and terms[0].gpu is gpu:
        return terms[0]
    for at, gradient in enumerate(gradients):
        if gradient.gpu is not gpu:
            terms[at] = program.scratch(f"term {at}", weight.shape, weight.dtype)
            program.then(gpu.copy_across, terms[at], gradient)
    total = np.empty_like(weight)
    program.add_sum(total, terms)
    return total


def _add_copies(program: Launches, weight: Any, copies: Sequence[Any]) -> None:
    program.add_copies(weight, [copy for copy in copies if copy.gpu is weight.gpu])
    for copy in copies:
        if copy.gpu is not weight.gpu:
            program.then(copy.gpu.copy_across, copy, weight)
