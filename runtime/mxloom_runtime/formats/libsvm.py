"""LibSVM text: on each line a label, and then `column:value` for each stored entry."""

from __future__ import annotations

from array import array
from pathlib import Path

import numpy as np

from mxloom_runtime.abi import services
from mxloom_runtime.core.arrays import Array, Csr
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats.records import text_lines


def read(source: str, width: int) -> tuple[Array, Csr]:
    """The labels and the rows of a file, or of a folder's files in the order of their names."""
    path = Path(source)
    labels, values, columns, ends = array("f"), array("f"), array("q"), array("q", [0])
    for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
        for number, line in text_lines(str(file)):
            if not (cells := line.partition("#")[0].split()):
                continue
            services.poll()
            try:
                label, row = _parsed(cells, width)
            except ValueError as error:
                raise MXNetError(f"{file}, line {number}: {error}"[:400]) from None
            labels.append(label)
            columns.extend(row)
            values.extend(row.values())
            ends.append(len(values))
    if not labels:
        raise MXNetError(f"{source} has no samples")
    rows = Csr(np.array(columns), np.array(ends), np.array(values), (len(labels), width))
    return np.array(labels), rows


def _parsed(cells: list[str], width: int) -> tuple[float, dict[int, float]]:
    # A label may have a weight, and be followed by a query's id. MXNet uses neither.
    label = float(cells[0].partition(":")[0])
    pairs = [cell.partition(":") for cell in cells[1:] if not cell.startswith("qid:")]
    row = dict(sorted((int(column), float(v) if colon else 1.0) for column, colon, v in pairs))
    if len(row) < len(pairs):
        raise ValueError("a column is given twice")
    for column in (min(row), max(row)) if row else ():
        if not 0 <= column < width:
            raise ValueError(f"there is no column {column} among {width}, which count from 0")
    return label, row
